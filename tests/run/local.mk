unit_tests += %D%/history.test %D%/length.test
script_tests += %D%/changes.sh %D%/damage.sh %D%/going-on.sh %D%/guard.sh %D%/moves.sh \
	%D%/released.sh
%C%_history_test_SOURCES = %D%/history.c
%C%_length_test_SOURCES = %D%/length.c
