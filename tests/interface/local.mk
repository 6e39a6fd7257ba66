script_tests += %D%/installed.sh
EXTRA_DIST += %D%/client.c
