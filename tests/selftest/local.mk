unit_tests += %D%/comparisons.test
script_tests += %D%/equal-bytes.sh %D%/optional-paths.sh %D%/selftest.sh
%C%_comparisons_test_SOURCES = %D%/comparisons.c $(kernel_harness)
EXTRA_DIST += %D%/every-kernel.sh %D%/recorded.sh

# Plants a fault in each kernel in turn, which takes some minutes.
check-selftest: all
	@$(test_environment) $(srcdir)/tests/run-tests $(srcdir)/%D%/every-kernel.sh
.PHONY: check-selftest
