dist_bin_SCRIPTS = %D%/mote-device-report
EXTRA_DIST += %D%/bundle %D%/record-hashes

# After a change that is meant to alter models. See docs/portability.md.
record-hashes: all
	@$(test_environment) $(srcdir)/%D%/record-hashes ./mote $(srcdir)/cl/recorded
.PHONY: record-hashes

# make bundle [BUNDLE=FILE]. It leaves out the C library and MPI.
bundle_name = $(PACKAGE)-$(VERSION)-linux-$(host_cpu)
BUNDLE = $(bundle_name).tar.gz
bundle_folders = bindir=/bin datadir=/share mandir=/share/man docdir=/share/doc/mote \
	libdir=/unused includedir=/unused
loaded_libraries = echo $(DEFS) | grep -oE 'HAVE_(TIFF|HEIF|GEOTIFF)\b' | \
	sed 's/.*_TIFF/libtiff.so.6/; s/.*_HEIF/libheif.so.1/; s/.*_GEOTIFF/libgeotiff.so.5/'
bundle: all
	$(AM_V_GEN)set -e; umask 022; stage=$$(mktemp -d); trap 'rm -rf "$$stage"' EXIT; \
	root=$$stage/$(bundle_name); \
	$(MAKE) install DESTDIR="$$root" $(bundle_folders) >"$$stage/log" 2>&1 || \
	    { cat "$$stage/log" >&2; exit 1; }; \
	rm -r "$$root/unused" "$$root/share/man/man3"; \
	$(srcdir)/%D%/bundle "$$root" libclblast.so.1 $$($(loaded_libraries)); \
	tar -C "$$stage" --owner=0 --group=0 --sort=name -czf "$$stage/packed" $(bundle_name); \
	mv "$$stage/packed" "$(BUNDLE)"
.PHONY: bundle
