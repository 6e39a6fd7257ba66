unit_tests += %D%/basics.test %D%/files.test %D%/portable_math.test
%C%_basics_test_SOURCES = %D%/basics.c
%C%_files_test_SOURCES = %D%/files.c
%C%_portable_math_test_SOURCES = %D%/portable_math.c
