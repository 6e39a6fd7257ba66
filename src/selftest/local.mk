libinternal_la_SOURCES += \
	%D%/check_arithmetic.c \
	%D%/check_compose.c \
	%D%/check_grid.c \
	%D%/check_mlp.c \
	%D%/check_network.c \
	%D%/check_ops.c \
	%D%/check_raster.c \
	%D%/check_rays_cast.c \
	%D%/check_rays_composite.c \
	%D%/check_robust.c \
	%D%/check_surface.c \
	%D%/check_sfm.c \
	%D%/checks.c %D%/checks.h \
	%D%/first_use.c \
	%D%/path_choice.c %D%/path_choice.h \
	%D%/reference_encodings.c %D%/reference_encodings.h \
	%D%/reference_grid.c \
	%D%/reference_loss.c \
	%D%/reference_network.c %D%/reference_network.h \
	%D%/reference_ops.c %D%/reference_ops.h \
	%D%/reference_planes.c \
	%D%/reference_projection.c \
	%D%/reference_raster.c %D%/reference_raster.h \
	%D%/reference_rays.c %D%/reference_rays.h \
	%D%/reference_sift.c %D%/reference_sift.h \
	%D%/sample_method.c %D%/sample_method.h \
	%D%/sample_scene.c %D%/sample_scene.h \
	%D%/trial.c %D%/trial.h \
	%D%/workspace.c %D%/workspace.h
libcommand_la_SOURCES += %D%/selftest.c %D%/selftest.h
