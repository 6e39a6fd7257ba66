libinternal_la_SOURCES += \
	%D%/box.h \
	%D%/camera.c %D%/camera.h %D%/georeference.c %D%/georeference.h %D%/kd_sort.c \
	%D%/harmonic_fit.c %D%/harmonic_fit.h \
	%D%/kd_tree.c %D%/kd_tree.h %D%/lens.c %D%/lens.h %D%/matrix.c %D%/matrix.h \
	%D%/placement.c %D%/placement.h \
	%D%/plane.c %D%/plane.h %D%/quantile.c %D%/quantile.h %D%/quaternion.c %D%/quaternion.h \
	%D%/similarity.c %D%/similarity.h %D%/utm.c %D%/utm.h %D%/vec3.h
