libinternal_la_SOURCES += \
	%D%/camera.c %D%/camera.h \
	%D%/capture.c \
	%D%/dataset.c \
	%D%/device.c %D%/device.h \
	%D%/footage.c %D%/footage.h \
	%D%/launch.c %D%/launch.h \
	%D%/model.c \
	%D%/mote.c \
	%D%/network.c \
	%D%/raster.c \
	%D%/splats.c %D%/splats.h \
	%D%/train.c \
	%D%/watch.c %D%/watch.h
libcommand_la_SOURCES += %D%/recorded.c %D%/recorded.h
