libinternal_la_SOURCES += \
	%D%/reference_grid.c %D%/reference_grid.h \
	%D%/reference_loss.c %D%/reference_loss.h \
	%D%/reference_ops.c %D%/reference_ops.h \
	%D%/reference_projection.c %D%/reference_projection.h \
	%D%/reference_raster.c %D%/reference_raster.h \
	%D%/reference_splat.c %D%/reference_splat.h \
	%D%/sample_scene.c %D%/sample_scene.h \
	%D%/workspace.c %D%/workspace.h
