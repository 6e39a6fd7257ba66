libinternal_la_SOURCES += \
	%D%/binning.c %D%/binning.h \
	%D%/median_depth.c \
	%D%/raster.c %D%/raster.h
