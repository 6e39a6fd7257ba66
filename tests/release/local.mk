script_tests += %D%/bundle.sh %D%/tarball.sh
EXTRA_DIST += %D%/as-a-user %D%/bare-root %D%/installs.sh %D%/readme

# make check-installs DATA=DATASET
check-installs:
	@$(test_environment) $(srcdir)/%D%/installs.sh "$(DATA)"

# As root: make check-readme ROOT=FOLDER VIDEO=FILE [MIRROR=URL] [SUITE=NAME]
check-readme:
	@MIRROR="$(MIRROR)" SUITE="$(SUITE)" $(srcdir)/%D%/readme "$(ROOT)" "$(VIDEO)"

# As root: make check-bundle ROOT=FOLDER DATA=DATASET [MIRROR=URL] [SUITE=NAME]
check-bundle: bundle
	@MIRROR="$(MIRROR)" SUITE="$(SUITE)" $(srcdir)/%D%/bare-root "$(ROOT)" "$(BUNDLE)" "$(DATA)"
.PHONY: check-bundle check-installs check-readme
print-distfiles:
	@printf '%s\n' $(DISTFILES) | sed 's|^$(srcdir)/||'
.PHONY: print-distfiles
