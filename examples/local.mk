# mote-device-report looks for it there, from its own folder.
helperexecdir = $(bindir)/../libexec/mote
helperexec_PROGRAMS = %D%/demo-scene
%C%_demo_scene_SOURCES = %D%/demo-scene.c %D%/demo-scene.h %D%/demo-scene-paint.c \
	%D%/demo-scene-trace.c
# It shares no code with the library, so it checks the library's conventions from outside.
%C%_demo_scene_LDADD = -lpng

examplesdir = $(docdir)/examples
dist_examples_DATA = %D%/cells.mk %D%/embed.c %D%/fit-image.c %D%/fit-sdf.c
dist_examples_SCRIPTS = %D%/cells-parallel %D%/cells-slurm %D%/distil.py %D%/lr-sweep \
	%D%/video-to-web
