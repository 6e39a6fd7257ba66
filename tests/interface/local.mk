script_tests += %D%/installed.sh
EXTRA_DIST += %D%/client.c
unit_tests += %D%/start.test
%C%_start_test_SOURCES = %D%/start.c
