script_tests += %D%/selftest.sh
EXTRA_DIST += %D%/every-kernel.sh

# Plants a fault in each kernel in turn, which takes some minutes.
check-selftest: all
	@$(test_environment) $(srcdir)/tests/run $(srcdir)/%D%/every-kernel.sh
.PHONY: check-selftest
