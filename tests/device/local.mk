unit_tests += %D%/arithmetic.test %D%/group_sizes.test %D%/launches.test %D%/programs.test
script_tests += %D%/cache.sh %D%/choice.sh %D%/driver-errors.sh %D%/free-memory.sh %D%/missing-drivers.sh %D%/report.sh %D%/tune.sh
device_fixture = %D%/fixture.c %D%/fixture.h
%C%_arithmetic_test_SOURCES = %D%/arithmetic.c $(kernel_harness)
%C%_programs_test_SOURCES = %D%/programs.c $(device_fixture)
%C%_launches_test_SOURCES = %D%/launches.c $(device_fixture)
%C%_group_sizes_test_SOURCES = %D%/group_sizes.c $(device_fixture)
%C%_programs_test_LDADD = $(LDADD) -ldl
%C%_launches_test_LDADD = $(LDADD) -ldl
%C%_group_sizes_test_LDADD = $(LDADD) -ldl
check_LTLIBRARIES += %D%/mock_icd.la
%C%_mock_icd_la_SOURCES = %D%/mock_icd.c
%C%_mock_icd_la_LDFLAGS = -module -avoid-version -shared -rpath /nowhere
EXTRA_DIST += %D%/mock.sh %D%/report-stand-in

# The long form: every work-group size that tuning can choose, in both kernel families.
check-tuning: all tests/cli/shim.la
	$(test_environment) MOTE_TEST_EXHAUSTIVE=1 $(srcdir)/%D%/tune.sh
.PHONY: check-tuning
