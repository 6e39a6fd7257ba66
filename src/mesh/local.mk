libinternal_la_SOURCES += \
	%D%/atlas.c %D%/atlas.h %D%/cameras.c %D%/cameras.h %D%/depth_maps.c %D%/depth_maps.h \
	%D%/draw.c %D%/draw.h %D%/export.c %D%/export.h %D%/marching_cubes.c %D%/marching_cubes.h \
	%D%/paint.c %D%/paint.h %D%/edit_effect.c %D%/edit_effect.h %D%/repair.c %D%/repair.h \
	%D%/simplify.c %D%/simplify.h %D%/solid.c %D%/solid.h %D%/source.h \
	%D%/topology.c %D%/topology.h %D%/tsdf.c %D%/tsdf.h
