libinternal_la_SOURCES += \
	%D%/camera_path.c %D%/camera_path.h \
	%D%/clearance.c %D%/clearance.h \
	%D%/dataparser.c \
	%D%/film.c %D%/film.h \
	%D%/frame.c %D%/frame.h \
	%D%/job.c %D%/job.h \
	%D%/json_fields.c %D%/json_fields.h \
	%D%/map.c %D%/map.h \
	%D%/map_job.c %D%/map_job.h \
	%D%/map_plan.c %D%/map_plan.h \
	%D%/matroska.c %D%/matroska.h \
	%D%/mesh_frames.c %D%/mesh_frames.h \
	%D%/normals.c \
	%D%/options.h \
	%D%/sources.c %D%/sources.h \
	%D%/spline.c %D%/spline.h \
	%D%/tour.c \
	%D%/trajectory.h
