unit_tests += %D%/features.test
%C%_features_test_SOURCES = %D%/features.c $(kernel_harness)
