libinternal_la_SOURCES += \
	%D%/compact.c \
	%D%/frame.c \
	%D%/index.c \
	%D%/marks.c \
	%D%/memory.c \
	%D%/presets.c \
	%D%/seed.c \
	%D%/selftest/cells.c \
	%D%/selftest/lattice.c \
	%D%/selftest/picture.c \
	%D%/selftest/reference.c %D%/selftest/reference.h \
	%D%/selftest/sample.c \
	%D%/selftest/step.c \
	%D%/settings.c %D%/settings.h \
	%D%/stages.c \
	%D%/step.c \
	%D%/svox2.c \
	%D%/trace.c \
	%D%/voxel.c %D%/voxel.h
