unit_tests += %D%/bilateral_grid.test %D%/gain_trend.test %D%/poses.test
script_tests += %D%/corrections.sh %D%/sky.sh
check_PROGRAMS += %D%/photograph-yard
%C%_bilateral_grid_test_SOURCES = %D%/bilateral_grid.c $(kernel_harness)
%C%_gain_trend_test_SOURCES = %D%/gain_trend.c
%C%_poses_test_SOURCES = %D%/poses.c $(kernel_harness)
