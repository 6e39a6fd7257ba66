libinternal_la_SOURCES += \
	%D%/camera.c %D%/camera.h \
	%D%/capture.c %D%/capture.h \
	%D%/colmap.c %D%/colmap.h \
	%D%/colmap_binary.c %D%/colmap_text.c \
	%D%/colmap_model.c %D%/colmap_model.h \
	%D%/dataset.c %D%/dataset.h \
	%D%/frames.c %D%/frames.h \
	%D%/holdout.c %D%/holdout.h \
	%D%/json_file.c %D%/json_file.h \
	%D%/layout.c %D%/layout.h \
	%D%/lens.c %D%/lens.h \
	%D%/manifest.c %D%/manifest.h \
	%D%/photo_cache.c %D%/photo_cache.h \
	%D%/resample.c %D%/resample.h \
	%D%/scene_frame.c %D%/scene_frame.h \
	%D%/transforms.c %D%/transforms.h \
	%D%/transforms_camera.c %D%/transforms_camera.h
