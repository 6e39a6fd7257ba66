libinternal_la_SOURCES += \
	%D%/buffer.c %D%/buffer.h \
	%D%/cache_folder.c %D%/cache_folder.h \
	%D%/device.c %D%/device.h \
	%D%/device_list.c %D%/device_list.h \
	%D%/internal.h \
	%D%/kernel_source.c %D%/kernel_source.h \
	%D%/profile.c %D%/profile.h \
	%D%/program.c %D%/program.h \
	%D%/status.c
