unit_tests += %D%/library.test %D%/models.test %D%/networks.test %D%/raster.test %D%/start.test
script_tests += %D%/contents.sh %D%/installed.sh %D%/one-process.sh
EXTRA_DIST += %D%/0.1.0/mote.h %D%/client.c
%C%_library_test_SOURCES = %D%/library.c
%C%_models_test_SOURCES = %D%/models.c
%C%_networks_test_SOURCES = %D%/networks.c tests/support/selftest_checks.h $(kernel_harness)
%C%_raster_test_SOURCES = %D%/raster.c
%C%_start_test_SOURCES = %D%/start.c
check_PROGRAMS += %D%/train-all
%C%_train_all_SOURCES = %D%/train-all.c
%C%_train_all_LDADD = libinternal.la

# A program that uses the library needs the same sanitizers.
print-compiler:
	@echo $(CC) $(CFLAGS) $(LDFLAGS)
.PHONY: print-compiler
