libinternal_la_SOURCES += \
	%D%/file.c %D%/file.h \
	%D%/grid_sums.c %D%/grid_sums.h \
	%D%/network.c %D%/network.h \
	%D%/passes.c %D%/passes.h \
	%D%/shape.c %D%/shape.h
