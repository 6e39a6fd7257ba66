unit_tests += %D%/loss.test %D%/outliers.test
script_tests += %D%/robust.sh
%C%_loss_test_SOURCES = %D%/loss.c $(kernel_harness)
%C%_outliers_test_SOURCES = %D%/outliers.c
