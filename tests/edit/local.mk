unit_tests += %D%/edits.test
script_tests += %D%/cleaning.sh %D%/convert.sh
%C%_edits_test_SOURCES = %D%/edits.c %D%/drops.c %D%/fixture.c %D%/fixture.h %D%/moves.c \
	%D%/pictures.c
