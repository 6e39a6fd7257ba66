libinternal_la_SOURCES += \
	%D%/camera.c %D%/camera.h \
	%D%/dataset.c \
	%D%/device.c %D%/device.h \
	%D%/launch.c %D%/launch.h \
	%D%/model.c %D%/model.h \
	%D%/model_data.c \
	%D%/mote.c \
	%D%/network.c \
	%D%/recorded.c %D%/recorded.h
