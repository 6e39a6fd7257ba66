unit_tests += %D%/surfaces.test
%C%_surfaces_test_SOURCES = %D%/surfaces.c %D%/balls.c %D%/balls.h
unit_tests += %D%/repairs.test
%C%_repairs_test_SOURCES = %D%/repairs.c
script_tests += %D%/meshes.sh
EXTRA_DIST += %D%/other-readers.sh
check-meshes: all %D%/photograph-balls$(EXEEXT)
	$(test_environment) $(srcdir)/%D%/other-readers.sh
.PHONY: check-meshes
check_PROGRAMS += %D%/photograph-balls
%C%_photograph_balls_SOURCES = %D%/photograph-balls.c %D%/balls.c %D%/balls.h
