libinternal_la_SOURCES += \
	%D%/export.c \
	%D%/gaussians.c %D%/gaussians.h \
	%D%/length.c %D%/length.h %D%/method.c %D%/method.h \
	%D%/model_file.c %D%/model_file.h \
	%D%/origin.c %D%/origin.h \
	%D%/schedule.c %D%/schedule.h \
	%D%/stored_camera.c %D%/stored_camera.h \
	%D%/trained_array.h
