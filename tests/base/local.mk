unit_tests += %D%/basics.test %D%/files.test
%C%_basics_test_SOURCES = %D%/basics.c
%C%_files_test_SOURCES = %D%/files.c
