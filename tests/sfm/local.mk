unit_tests += %D%/features.test %D%/geometry.test
script_tests += %D%/solving.sh
check_PROGRAMS += %D%/compare-cameras %D%/photograph-site
%C%_features_test_SOURCES = %D%/features.c $(kernel_harness)
%C%_geometry_test_SOURCES = %D%/geometry.c $(kernel_harness)
