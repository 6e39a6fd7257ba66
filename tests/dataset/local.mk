unit_tests += \
	%D%/camera.test \
	%D%/captures.test \
	%D%/colmap.test \
	%D%/gps_fit.test \
	%D%/lenses.test \
	%D%/manifest.test \
	%D%/cut_outs.test \
	%D%/masks.test \
	%D%/photo_cache.test \
	%D%/photos.test \
	%D%/real_data.test \
	%D%/sensor_depth.test \
	%D%/stereo_points.test \
	%D%/supplied.test \
	%D%/transforms.test \
	%D%/views.test
script_tests += %D%/checks.sh %D%/georeference.sh %D%/settings.sh %D%/up.sh
dataset_fixture = %D%/fixture.c %D%/fixture.h
%C%_camera_test_SOURCES = %D%/camera.c $(dataset_fixture)
%C%_captures_test_SOURCES = %D%/captures.c $(dataset_fixture)
%C%_gps_fit_test_SOURCES = %D%/gps_fit.c $(dataset_fixture)
%C%_colmap_test_SOURCES = %D%/colmap.c $(dataset_fixture)
%C%_transforms_test_SOURCES = %D%/transforms.c $(dataset_fixture)
%C%_views_test_SOURCES = %D%/views.c $(dataset_fixture)
%C%_photos_test_SOURCES = %D%/photos.c $(dataset_fixture)
%C%_lenses_test_SOURCES = %D%/lenses.c $(dataset_fixture)
%C%_cut_outs_test_SOURCES = %D%/cut_outs.c $(dataset_fixture)
%C%_masks_test_SOURCES = %D%/masks.c $(dataset_fixture)
%C%_photo_cache_test_SOURCES = %D%/photo_cache.c $(dataset_fixture)
%C%_supplied_test_SOURCES = %D%/supplied.c $(dataset_fixture)
%C%_manifest_test_SOURCES = %D%/manifest.c $(dataset_fixture)
%C%_sensor_depth_test_SOURCES = %D%/sensor_depth.c
%C%_stereo_points_test_SOURCES = %D%/stereo_points.c $(dataset_fixture)
%C%_real_data_test_SOURCES = %D%/real_data.c $(dataset_fixture)

# "make check-colmap [COLMAP=PROGRAM]" compares the camera models with COLMAP's undistorter.
check_PROGRAMS += %D%/against_colmap
%C%_against_colmap_SOURCES = %D%/against_colmap.c
EXTRA_DIST += %D%/against-colmap %D%/lens-samples.txt
.PHONY: check-colmap
check-colmap: %D%/against_colmap
	$(srcdir)/%D%/against-colmap ./%D%/against_colmap $(COLMAP)
EXTRA_DIST += %D%/cases %D%/spoil.sh
