libinternal_la_SOURCES += \
	%D%/adjustment.c %D%/adjustment.h %D%/averaging.c %D%/averaging.h %D%/backdrop.c \
	%D%/backdrop.h %D%/block_system.c %D%/block_system.h %D%/buckets.c %D%/buckets.h \
	%D%/calibration.c %D%/calibration.h %D%/features.c %D%/features.h %D%/grey_photo.c \
	%D%/grey_photo.h %D%/intrinsics.c %D%/intrinsics.h %D%/mapper.c %D%/mapper.h %D%/matching.c \
	%D%/matching.h %D%/minimal.c %D%/minimal.h %D%/model_files.c %D%/model_files.h %D%/nearest.c \
	%D%/nearest.h %D%/pair_sample.c %D%/pair_sample.h %D%/polynomial.c %D%/polynomial.h \
	%D%/progress.h %D%/reconstruction.c %D%/reconstruction.h %D%/reduced_system.c \
	%D%/reduced_system.h %D%/resection.c %D%/resection.h %D%/residuals.c %D%/residuals.h \
	%D%/retrieval.c %D%/retrieval.h %D%/rotation.h %D%/sift.c %D%/sift.h %D%/tracks.c \
	%D%/tracks.h %D%/two_view.c %D%/two_view.h %D%/view_graph.c %D%/view_graph.h %D%/zoom.h \
	%D%/zoom_pairs.c %D%/zoom_tracks.c
