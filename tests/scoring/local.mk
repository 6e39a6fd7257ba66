unit_tests += %D%/colour_fit.test
%C%_colour_fit_test_SOURCES = %D%/colour_fit.c
