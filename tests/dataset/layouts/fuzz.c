/* Fuzz targets for the files that hold poses, and for zips. */
#include "fuzz/fuzz.h"
#include "base/vfs.h"

#include "base/archive.h"
#include "dataset/layouts/detect.h"
#include "dataset/layouts/sample.h"
#include "dataset/open.h"

#include <string.h>

static void check_frame(const capture_frame *frame)
{
    const camera *pose = &frame->stored;
    assert_true(frame->name && frame->file);
    assert_true(!frame->found || path_is_file(frame->file));
    if (frame->fault)
        return;
    assert_null(capture_check_intrinsics(&frame->intrinsics));
    assert_true(vec3_length(pose->position) <= CAPTURE_MAX_COORDINATE);
    assert_close(vec3_dot(vec3_cross(pose->right, pose->down), pose->forward), 1, 1e-9);
}

static bool read_capture(const char *path, mote_error *err)
{
    raw_capture capture = {0};
    bool ok = layout_read(&capture, path, err);
    assert_true(!ok || (capture.frame_count && capture.source && capture.layout));
    for (size_t i = 0; ok && i < capture.frame_count; i++)
        check_frame(&capture.frames[i]);
    for (size_t i = 0; ok && i < capture.point_count; i++)
        assert_true(vec3_length(capture.points[i].position) <= CAPTURE_MAX_COORDINATE);
    capture_free(&capture);
    return ok;
}

/* What the poses say must also survive being fitted to the photos. */
static bool read_dataset(const char *path, mote_error *err)
{
    TRY(read_capture(path, err));
    mote_error ignored;
    dataset *data = dataset_open(&(dataset_params){.path = path}, &ignored);
    for (size_t i = 0; data && i < data->view_count; i++) {
        const camera *cam = &data->views[i].camera;
        assert_true(cam->width && cam->height && cam->fx > 0 && cam->fy > 0);
        assert_true(isfinite(cam->fx + cam->fy + cam->cx + cam->cy));
    }
    dataset_close(&data);
    return true;
}

static bool seed_colmap_binary(const char *folder, size_t index)
{
    sample_write_photos(folder);
    sample_write_colmap_binary(folder);
    return index == 0;
}

FUZZ_TARGET(colmap_binary,
            .files = {"sparse/0/cameras.bin", "sparse/0/images.bin", "sparse/0/points3D.bin"},
            .write_seed = seed_colmap_binary, .read = read_dataset);

static bool seed_colmap_text(const char *folder, size_t index)
{
    sample_write_photos(folder);
    sample_write_colmap_text(folder);
    if (index == 1) {
        fuzz_write_text(folder, "sparse/0/cameras.txt",
                        "1 OPENCV 8 6 9 9 4 3 0.1 0.01 0.001 0\r\n2 SIMPLE_RADIAL 8 6 9 4 3 0\r\n");
        fuzz_write_text(folder, "train_list.txt", "# training\nA.PNG\nimages\\b.png\n");
        fuzz_write_text(folder, "test_list.txt", "c\n");
        fuzz_write_text(
            folder, "sparse/0/coordinates.json",
            "{\"up\": [0, 0, 1], \"metres\": true, \"georeference\": \"WGS84 46.5 -91 160\", "
            "\"witness\": {\"photo\": \"gone.png\", \"position\": [1, 2, 3]}}");
    }
    return index < 2;
}

FUZZ_TARGET(colmap_text,
            .files = {"sparse/0/cameras.txt", "sparse/0/images.txt", "sparse/0/points3D.txt",
                      "train_list.txt", "test_list.txt", "sparse/0/coordinates.json"},
            .write_seed = seed_colmap_text, .read = read_dataset);

#define POSE "\"transform_matrix\": [[0, 0, 1, 4], [1, 0, 0, 5], [0, 1, 0, 6]]"

static bool seed_transforms(const char *folder, size_t index)
{
    sample_write_photos(folder);
    sample_write_transforms(folder);
    if (index == 1)
        fuzz_write_text(folder, "transforms.json",
                        "{ // comment\n\"camera_model\": \"OPENCV\", \"camera_angle_x\": 0.8, "
                        "\"k1\": 0.1, \"cx\": 4, \"train_filenames\": [\"a\"], \"test_filenames\": "
                        "[\"b.png\"], \"ply_file_path\": \"points.ply\", /* */ \"frames\": ["
                        "{\"file_path\": \"./images/a\", \"mask_path\": \"images/c.png\", " POSE
                        "},"
                        "{\"file_path\": \"C:\\\\old\\\\images\\\\B.png\", \"x_fov\": 50, "
                        "\"distortion_params\": [0.1, 0, 0, 0, 0, 0], " POSE "}]}");
    fuzz_write_text(folder, "points.ply",
                    "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\n"
                    "property float z\nend_header\n1 2 3\n");
    return index < 2;
}

FUZZ_TARGET(transforms, .files = {"transforms.json"}, .write_seed = seed_transforms,
            .read = read_dataset);

static bool seed_llff(const char *folder, size_t index)
{
    sample_write_photos(folder);
    sample_write_npy(folder, "poses_bounds.npy",
                     index ? (npy_style){2, true, true, true} : (npy_style){.version = 1});
    return index < 2;
}

FUZZ_TARGET(llff, .files = {"poses_bounds.npy"}, .write_seed = seed_llff, .read = read_dataset);

static bool seed_nsvf(const char *folder, size_t index)
{
    sample_write_photos(folder);
    sample_write_nsvf(folder);
    if (index == 1)
        fuzz_write_text(folder, "intrinsics.txt", "9 0 4 0\n0 9 3 0\n0 0 1 0\n0 0 0 1\n");
    return index < 2;
}

FUZZ_TARGET(nsvf, .files = {"intrinsics.txt", "pose/a.txt", "pose/b.txt", "pose/c.txt"},
            .write_seed = seed_nsvf, .read = read_dataset);

static bool seed_realitycapture(const char *folder, size_t index)
{
    sample_write_photos(folder);
    sample_write_realitycapture(folder);
    if (index == 1)
        fuzz_write_text(folder, "cameras.csv",
                        "sep=;\r\nName;x;y;z;yaw;pitch;roll;f_35mm;px_norm;k1\r\n;;;\r\n"
                        "\"A.jpg\";1,5;2;3;10;80;0;\"40,5\";0,01;-0,1\r\n"
                        "\"gone \"\"1\"\".jpg\";0;0;0;0;0;0;35;0;0\r\n");
    return index < 2;
}

FUZZ_TARGET(realitycapture, .files = {"cameras.csv"}, .write_seed = seed_realitycapture,
            .read = read_dataset);

static bool seed_metashape(const char *folder, size_t index)
{
    sample_write_photos(folder);
    sample_write_metashape(folder);
    if (index == 1)
        sample_write_metashape_with(
            folder,
            "<sensor id='0' type='fisheye'><property name='pixel_width' value='1'/><calibration "
            "class='adjusted'><resolution width='8' height='6'/><f>9</f><b2>0.1</b2><k1>0.1</k1>"
            "</calibration></sensor>",
            "<components><component id='0'><transform><rotation>0 0 1 1 0 0 0 1 0</rotation>"
            "<translation locked='false'>6378137 0 0</translation><scale>2</scale></transform>"
            "</component></components><reference>GEOGCS[]</reference><markers><marker>"
            "<reference z='1'/></marker></markers></chunk><chunk><cameras><camera label='x' "
            "enabled='false' master_id='0'/></cameras>");
    return index < 2;
}

FUZZ_TARGET(metashape, .files = {"cameras.xml"}, .write_seed = seed_metashape,
            .read = read_dataset);

static bool seed_opensfm(const char *folder, size_t index)
{
    sample_write_photos(folder);
    sample_write_opensfm(folder);
    if (index == 1) {
        sample_write_opensfm_with(folder,
                                  "{\"projection_type\": \"brown\", \"width\": 8, \"height\": 6, "
                                  "\"focal_x\": 1, \"focal_y\": 1, \"c_x\": 0.01, \"k1\": 0.1}",
                                  "\"reference_lla\": {\"latitude\": 1, \"longitude\": NaN}, ");
        fuzz_write_text(folder, "image_list.txt", "/old/images/a.png\nimages\\b.png\n");
        fuzz_write_text(folder, "mask_list.txt", "a.png images/c.png\n");
        fuzz_write_text(folder, "reconstruction.topocentric.json", "[]");
        fuzz_write_text(folder, "odm_georeferencing/coords.txt", "WGS84 UTM 15N\n500000 4000000\n");
    }
    return index < 2;
}

FUZZ_TARGET(opensfm,
            .files = {"reconstruction.json", "image_list.txt", "mask_list.txt",
                      "reconstruction.topocentric.json", "odm_georeferencing/coords.txt"},
            .write_seed = seed_opensfm, .read = read_dataset);

static bool seed_odm(const char *folder, size_t index)
{
    sample_write_photos(folder);
    sample_write_odm_with(folder, "{\"width\": 8, \"height\": 6, \"focal\": 1, \"k1\": 0.1}",
                          (vec3){577000, 5188000, 0});
    if (index == 1)
        fuzz_write_text(folder, "odm_georeferencing/coords.txt", "WGS84 UTM 15N\n577000 5188000\n");
    return index < 2;
}

FUZZ_TARGET(odm,
            .files = {"odm_report/shots.geojson", "cameras.json", "odm_georeferencing/coords.txt"},
            .write_seed = seed_odm, .read = read_dataset);

static bool seed_polycam(const char *folder, size_t index)
{
    sample_write_polycam(folder);
    return index == 0;
}

FUZZ_TARGET(polycam,
            .files = {"keyframes/corrected_cameras/a.json", "keyframes/corrected_cameras/b.json",
                      "keyframes/corrected_cameras/c.json"},
            .write_seed = seed_polycam, .read = read_dataset);

static bool seed_record3d(const char *folder, size_t index)
{
    sample_write_record3d(folder);
    if (index == 1)
        fuzz_write_text(folder, "metadata.json",
                        "{\"w\": 8, \"h\": 6, \"perFrameIntrinsicCoeffs\": [[9, 9, 4, 3], [9, NaN, "
                        "4, 3]], \"poses\": [[0, 0, 0, 1, 0, 0, 0], [0, 1, 0, 1, 2, 0, 0]]}");
    return index < 2;
}

FUZZ_TARGET(record3d, .files = {"metadata.json"}, .write_seed = seed_record3d,
            .read = read_dataset);

static bool seed_inria_cameras(const char *folder, size_t index)
{
    fuzz_write_text(folder, "cameras.json",
                    "[{\"img_name\": \"a\", \"width\": 8, \"height\": 6, \"fx\": 9, \"fy\": 9, "
                    "\"position\": [1, 2, 3], \"rotation\": [[0, 0, 1], [1, 0, 0], [0, 1, 0]]}]");
    return index == 0;
}

static bool read_cameras(const char *folder, mote_error *err)
{
    size_t count;
    camera *views =
        dataset_read_cameras(fuzz_path(folder, "cameras.json").text, 0, 0, &count, NULL, NULL, err);
    TRY(views);
    assert_true(count > 0);
    for (size_t i = 0; i < count; i++)
        assert_true(views[i].width && views[i].fx > 0 && capture_is_in_range(views[i].position));
    free(views);
    return true;
}

FUZZ_TARGET(inria_cameras, .files = {"cameras.json"}, .write_seed = seed_inria_cameras,
            .read = read_cameras);

static bool seed_loose_points(const char *folder, size_t index)
{
    sample_write_photos(folder);
    sample_write_transforms(folder);
    sample_write_colmap_text(fuzz_path(folder, "colmap/.").text);
    if (index == 1)
        fuzz_write_text(folder, "transforms.json",
                        "{\"fl_x\": 9, \"up\": [0, 0, 1], \"applied_scale\": 2, "
                        "\"applied_transform\": [[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0]], "
                        "\"frames\": [{\"file_path\": \"images/a.tif\", \"depth_file_path\": "
                        "\"images/b.png\", " POSE "}]}");
    if (index == 2)
        fuzz_write_text(folder, "init.ply",
                        "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\n"
                        "property float y\nproperty float z\nproperty float f_dc_0\n"
                        "property float f_dc_1\nproperty float f_dc_2\nend_header\n1 2 3 0 1 2\n");
    return index < 3;
}

FUZZ_TARGET(loose_points,
            .files = {"transforms.json", "colmap/sparse/0/images.txt",
                      "colmap/sparse/0/points3D.txt", "init.ply"},
            .write_seed = seed_loose_points, .read = read_dataset);

static bool seed_zip(const char *folder, size_t index)
{
    static const zip_style styles[] = {
        {.is_stored = true},
        {.prefix = "wrapper/", .has_folder_entries = true},
        {.prefix = "C:\\a\\..\\b\\", .has_backslashes = true},
    };
    TRY(index < COUNT_OF(styles));
    file_path contents = scratch_path("zip contents");
    sample_write_photos(contents.text);
    sample_write_colmap_text(contents.text);
    sample_zip(contents.text, fuzz_path(folder, "capture.zip").text, styles[index]);
    return true;
}

/* Whatever is listed can be named, and whatever can be read has the size that was stated. */
static void walk(const char *folder, int depth)
{
    folder_listing listing;
    mote_error ignored;
    folder_list(folder, &listing, &ignored);
    for (size_t i = 0; depth < 32 && i < listing.count; i++) {
        const char *name = listing.names[i];
        assert_true(name[0] && !strpbrk(name, "/\\") && strcmp(name, "..") != 0);
        file_path path;
        file_facts facts;
        if (!path_join(&path, folder, name, &ignored))
            continue;
        assert_true(file_describe(path.text, &facts));
        size_t size;
        char *bytes = file_read_all(path.text, 1 << 20, &size, &ignored);
        assert_true(!bytes || size == facts.size);
        free(bytes);
        walk(path.text, depth + 1);
    }
    folder_listing_free(&listing);
}

static bool read_zip(const char *folder, mote_error *err)
{
    file_path zip = fuzz_path(folder, "capture.zip");
    walk(zip.text, 0);
    bool ok = read_dataset(zip.text, err);
    archive_close_idle();
    return ok;
}

FUZZ_TARGET(zip, .files = {"capture.zip"}, .write_seed = seed_zip, .read = read_zip);
