libinternal_la_SOURCES += \
	%D%/bilateral_grid.c %D%/bilateral_grid.h \
	%D%/compose.c %D%/compose.h \
	%D%/exposure.c %D%/exposure.h \
	%D%/gain_trend.c %D%/gain_trend.h \
	%D%/imaging.c %D%/imaging.h \
	%D%/poses.c %D%/poses.h \
	%D%/settings.h \
	%D%/sky.c %D%/sky.h \
	%D%/sky_dome.c %D%/sky_dome.h \
	%D%/sky_map.c %D%/sky_map.h \
	%D%/sky_mask.c %D%/sky_mask.h \
	%D%/sky_survey.c %D%/sky_survey.h
