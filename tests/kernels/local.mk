unit_tests += \
	%D%/comparisons.test \
	%D%/scan.test \
	%D%/sort.test \
	%D%/rows.test \
	%D%/adam.test \
	%D%/planes.test \
	%D%/loss.test \
	%D%/raster.test \
	%D%/raster_exact.test

kernel_harness = %D%/harness.c %D%/harness.h
ops_fixture = $(kernel_harness) %D%/reference_ops.c %D%/reference_ops.h \
	%D%/reference_loss.c %D%/reference_loss.h
raster_fixture = $(ops_fixture) %D%/raster_fixture.c %D%/raster_fixture.h \
	%D%/reference_projection.c %D%/reference_projection.h \
	%D%/reference_raster.c %D%/reference_raster.h

%C%_comparisons_test_SOURCES = %D%/comparisons.c $(kernel_harness)
%C%_scan_test_SOURCES = %D%/scan.c $(ops_fixture)
%C%_sort_test_SOURCES = %D%/sort.c $(ops_fixture)
%C%_rows_test_SOURCES = %D%/rows.c $(kernel_harness)
%C%_adam_test_SOURCES = %D%/adam.c $(ops_fixture)
%C%_planes_test_SOURCES = %D%/planes.c $(ops_fixture)
%C%_loss_test_SOURCES = %D%/loss.c $(ops_fixture)
%C%_raster_test_SOURCES = %D%/raster.c $(raster_fixture)
%C%_raster_exact_test_SOURCES = %D%/raster_exact.c $(raster_fixture)
