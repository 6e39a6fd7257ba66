unit_tests += %D%/adam.test %D%/hash_grid.test %D%/mlp.test %D%/planes.test \
	%D%/rows.test %D%/scan.test %D%/sort.test
%C%_scan_test_SOURCES = %D%/scan.c $(kernel_harness)
%C%_sort_test_SOURCES = %D%/sort.c $(kernel_harness)
%C%_rows_test_SOURCES = %D%/rows.c $(kernel_harness)
%C%_adam_test_SOURCES = %D%/adam.c $(kernel_harness)
%C%_planes_test_SOURCES = %D%/planes.c $(kernel_harness)
%C%_mlp_test_SOURCES = %D%/mlp.c tests/support/selftest_checks.h $(kernel_harness)
%C%_hash_grid_test_SOURCES = %D%/hash_grid.c tests/support/selftest_checks.h $(kernel_harness)
