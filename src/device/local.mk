libinternal_la_SOURCES += \
	%D%/buffer.c %D%/buffer.h \
	%D%/cache_folder.c %D%/cache_folder.h \
	%D%/choice.c \
	%D%/device.c %D%/device.h \
	%D%/free_memory.c \
	%D%/gemm.c %D%/gemm.h \
	%D%/info.c %D%/info.h \
	%D%/internal.h \
	%D%/kernel_source.c %D%/kernel_source.h \
	%D%/list.c %D%/list.h \
	%D%/missing_driver.c %D%/missing_driver.h \
	%D%/optional_paths.c %D%/optional_paths.h \
	%D%/program.c %D%/program.h \
	%D%/program_build.c %D%/program_build.h \
	%D%/program_cache.c %D%/program_cache.h \
	%D%/spares.c %D%/spares.h \
	%D%/status.c %D%/status.h \
	%D%/tuning.c %D%/tuning.h
libcommand_la_SOURCES += %D%/tuner.c %D%/tuner.h
