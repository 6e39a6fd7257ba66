libinternal_la_SOURCES += \
	%D%/sensor_depth.c %D%/sensor_depth.h %D%/sensor_points.c %D%/sensor_scale.c \
	%D%/capture.c %D%/capture.h %D%/capture_camera.c %D%/cut_outs.c %D%/cut_outs.h \
	%D%/dataset.c %D%/dataset.h \
	%D%/gps_fit.c %D%/gps_fit.h \
	%D%/findings.c %D%/findings.h %D%/holdout.c %D%/holdout.h %D%/load.c \
	%D%/manifest.c %D%/manifest.h %D%/open.c %D%/open.h %D%/photo_cache.c %D%/photo_cache.h \
	%D%/scene_frame.c %D%/scene_frame.h %D%/stereo_points.c %D%/stereo_points.h \
	%D%/stereo_depths.c %D%/stereo_depths.h %D%/stereo_views.c %D%/stereo_views.h %D%/up.c
