EXTRA_DIST += %D%/compile %D%/inexact.cl %D%/plain-bitcode %D%/run %D%/runtimes.sh \
	%D%/spills.cl %D%/under-oclgrind
check_LTLIBRARIES += %D%/oclgrind_shim.la
%C%_oclgrind_shim_la_SOURCES = %D%/oclgrind_shim.c
%C%_oclgrind_shim_la_LDFLAGS = -module -avoid-version -shared -rpath /nowhere
%C%_oclgrind_shim_la_LIBADD = -ldl

# "make check-portability ONLY='oclgrind dg2'" runs those parts.
check-portability: all %D%/oclgrind_shim.la
	@$(test_environment) $(srcdir)/%D%/run $(ONLY)
.PHONY: check-portability
