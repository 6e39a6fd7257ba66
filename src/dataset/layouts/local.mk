libinternal_la_SOURCES += \
	%D%/coordinates.c %D%/coordinates.h \
	%D%/advice.c %D%/colmap.c %D%/colmap_binary.c %D%/colmap_model.c %D%/colmap_model.h \
	%D%/colmap_text.c %D%/converted.c %D%/dataset_files.c %D%/dataset_files.h \
	%D%/detect.c %D%/detect.h %D%/finder.c %D%/finder.h %D%/frames.c %D%/frames.h \
	%D%/inria_cameras.c %D%/layout.c %D%/layout.h %D%/llff.c %D%/loose_points.c \
	%D%/mask_files.c %D%/mask_files.h %D%/metashape.c \
	%D%/metashape_sensor.c %D%/metashape_sensor.h %D%/name_table.c %D%/name_table.h \
	%D%/nsvf.c %D%/odm.c %D%/opensfm.c %D%/opensfm.h %D%/opensfm_camera.c %D%/polycam.c \
	%D%/realitycapture.c %D%/record3d.c %D%/split.c %D%/split.h \
	%D%/supplied.c %D%/supplied.h %D%/transforms.c %D%/transforms.h %D%/transforms_camera.c
