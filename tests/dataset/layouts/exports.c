/* What Metashape, OpenSfM, ODM, Polycam, Record3D and Inria's trainer write. */
#include "dataset/capture.h"
#include "dataset/fixture.h"
#include "dataset/layouts/groups.h"
#include "dataset/layouts/sample.h"
#include "dataset/open.h"
#include "geometry/lens.h"

#include <string.h>

#define SENSOR(type, terms)                                                                   \
    "<sensor id='0' type='" type "'><resolution width='40' height='30'/>"                     \
    "<calibration class='initial'><f>1</f></calibration><calibration class='adjusted'>" terms \
    "</calibration></sensor>"
#define SMALL_SENSOR                        \
    "<sensor id='0'><resolution width='8' " \
    "height='6'/><calibration><f>9</f></calibration></sensor>"
#define CAMERA(type, members) \
    "{\"projection_type\": \"" type "\", \"width\": 40, \"height\": 30" members "}"
#define SMALL_CAMERA "{\"width\": 8, \"height\": 6, \"focal\": 1.125}"
#define AT(x) "<transform>1 0 0 " #x " 0 1 0 0 0 0 1 0 0 0 0 1</transform>"

static void put_photos(void)
{
    put_photo("images/a.png", 40, 30, 99);
    put_photo("images/b.png", 40, 30, 99);
    put_photo("images/c.png", 40, 30, 99);
}

/* The dataset must give the views of the sample in COLMAP's form, with this camera. */
static void assert_same_as_colmap(const char *colmap_camera)
{
    dataset *data = must_open((dataset_params){0});
    put_sample("", sample_write_colmap_text);
    put_photos();
    put_text("sparse/0/cameras.txt", "1 %s\n", colmap_camera);
    dataset *wanted = must_open((dataset_params){0});
    assert_int_equal(data->view_count, wanted->view_count);
    for (size_t i = 0; i < data->view_count; i++) {
        const camera *a = &data->views[i].camera, *b = &wanted->views[i].camera;
        assert_true(a->width == b->width && a->height == b->height);
        assert_close(fabs(a->fx - b->fx) + fabs(a->fy - b->fy), 0, 1e-9);
        assert_close(fabs(a->cx - b->cx) + fabs(a->cy - b->cy), 0, 1e-9);
        assert_vec3(a->position, b->position.x, b->position.y, b->position.z, 1e-9);
        assert_vec3(a->right, b->right.x, b->right.y, b->right.z, 1e-9);
        assert_vec3(a->forward, b->forward.x, b->forward.y, b->forward.z, 1e-9);
        double first[LENS_MAX_NUMBERS] = {0}, second[LENS_MAX_NUMBERS] = {0};
        lens_list_numbers(&data->capture->frames[data->views[i].photo].intrinsics.lens, first);
        lens_list_numbers(&wanted->capture->frames[wanted->views[i].photo].intrinsics.lens, second);
        assert_memory_equal(first, second, sizeof first);
    }
    dataset_close(&data);
    dataset_close(&wanted);
}

static void metashape_lenses_are_colmaps(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {
        {SENSOR("frame", "<f>45</f><cx>1.5</cx><cy>-0.5</cy><b1>2</b1><k1>-0.1</k1><k2>0.05</k2>"
                         "<k3>0.01</k3><p1>0.004</p1><p2>-0.002</p2>"),
         "FULL_OPENCV 40 30 47 45 21.5 14.5 -0.1 0.05 -0.002 0.004 0.01 0 0 0"},
        {SENSOR("frame", "<fx>47</fx><fy>45</fy><cx>21.5</cx><cy>14.5</cy><k1>-0.1</k1>"
                         "<p1>0.004</p1><p2>-0.002</p2>"),
         "OPENCV 40 30 47 45 21.5 14.5 -0.1 0 0.004 -0.002"},
        {SENSOR("fisheye", "<f>16</f><k1>0.02</k1><k4>0.001</k4><p1>0.004</p1>"),
         "THIN_PRISM_FISHEYE 40 30 16 16 20 15 0.02 0 0 0.004 0 0.001 0 0"},
        {"<sensor id='0' type='spherical'><resolution width='40' height='30'/></sensor>",
         "EQUIRECTANGULAR 40 30 40 30"},
        {"<sensor id='0'><resolution width='40' height='30'/><property name='pixel_width' "
         "value='0.125'/><property name='focal_length' value='6'/></sensor>",
         "SIMPLE_PINHOLE 40 30 48 20 15"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        start_dataset();
        put_photos();
        sample_write_metashape_with(dataset_path("").text, pairs[i][0], "");
        assert_same_as_colmap(pairs[i][1]);
    }
}

static void opensfm_lenses_are_colmaps(void **state)
{
    (void)state;
    static const char *const pairs[][2] = {
        {CAMERA("perspective", ", \"focal\": 1.125, \"k1\": -0.1, \"k2\": 0.05"),
         "RADIAL 40 30 45 20 15 -0.1 0.05"},
        {CAMERA("brown", ", \"focal_x\": 1.175, \"focal_y\": 1.125, \"c_x\": 0.0375, \"c_y\": "
                         "-0.0125, \"k1\": -0.1, \"k2\": 0.05, \"k3\": 0.01, \"p1\": 0.004, "
                         "\"p2\": -0.002"),
         "FULL_OPENCV 40 30 47 45 21.5 14.5 -0.1 0.05 0.004 -0.002 0.01 0 0 0"},
        {CAMERA("fisheye", ", \"focal\": 0.4, \"k1\": 0.02, \"k2\": 0.001"),
         "RADIAL_FISHEYE 40 30 16 20 15 0.02 0.001"},
        {CAMERA("fisheye624", ", \"focal_x\": 0.4, \"focal_y\": 0.4, \"k1\": 0.02, \"k4\": 0.001, "
                              "\"p1\": 0.004, \"s0\": 0.002, \"s2\": 0.003"),
         "THIN_PRISM_FISHEYE 40 30 16 16 20 15 0.02 0 0.004 0 0 0.001 0.002 0.003"},
        {CAMERA("dual", ", \"focal\": 1.125, \"transition\": 1"), "SIMPLE_PINHOLE 40 30 45 20 15"},
        {CAMERA("spherical", ""), "EQUIRECTANGULAR 40 30 40 30"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        start_dataset();
        put_photos();
        sample_write_opensfm_with(dataset_path("").text, pairs[i][0], "");
        assert_same_as_colmap(pairs[i][1]);
        start_dataset();
        put_photos();
        sample_write_odm_with(dataset_path("").text, pairs[i][0], (vec3){0});
        assert_same_as_colmap(pairs[i][1]);
    }
}

/* The terms that COLMAP has no place for, against Agisoft's formula. */
static void metashape_skew_and_k4(void **state)
{
    (void)state;
    start_dataset();
    put_photos();
    sample_write_metashape_with(dataset_path("").text,
                                SENSOR("frame", "<f>45</f><b1>2</b1><b2>3</b2><k4>0.5</k4>"), "");
    dataset *data = must_open((dataset_params){0});
    const capture_frame *frame = &data->capture->frames[0];
    double u, v, radial = 1 + 0.5 * pow(0.3 * 0.3 + 0.2 * 0.2, 4);
    assert_true(lens_project(&frame->intrinsics.lens, &frame->stored, (vec3){0.3, 0.2, 1}, &u, &v));
    assert_close(u, 20 + radial * (0.3 * 47 + 0.2 * 3), 1e-12);
    assert_close(v, 15 + radial * 0.2 * 45, 1e-12);
    assert_true(frame->zoom > 1);
    dataset_close(&data);
}

static dataset *open_metashape(const char *more)
{
    sample_write_metashape_with(dataset_path("").text, SMALL_SENSOR, more);
    return must_open((dataset_params){0});
}

static void metashape_worlds(void **state)
{
    (void)state;
#define TURNED                                                                              \
    "<transform><rotation>0 -1 0 1 0 0 0 0 1</rotation><translation>10 20 30</translation>" \
    "<scale>2</scale></transform>"
    static const char *const turned[] = {
        TURNED,
        "<components><component id='0'>" TURNED "</component></components>"
        "<transform><scale>7</scale></transform>"
        "<scalebars><scalebar><reference d='1' enabled='true'/></scalebar></scalebars>",
        TURNED "<scalebars><scalebar><reference d='1' enabled='false'/></scalebar></scalebars>"};
    put_sample("", sample_write_metashape);
    for (size_t i = 0; i < COUNT_OF(turned); i++) {
        dataset *data = open_metashape(turned[i]);
        assert_vec3(data->views[0].camera.position, 18, 20, 32, 1e-9);
        assert_true(data->is_metric == (i == 1) && !data->georeference.kind);
        dataset_close(&data);
    }

#define MARKER "<marker><reference x='1' y='2' z='3'/></marker>"
    dataset *data = open_metashape(TURNED "<markers>" MARKER MARKER MARKER "</markers>");
    assert_true(data->is_metric && data->stated_up.z == 1);
    dataset_close(&data);
    /* This transform is that of another component than the cameras'. */
    data = open_metashape("<components active_id='1'><component id='0'/></components>" TURNED
                          "<markers>" MARKER MARKER MARKER "</markers>");
    sample_check(data, 1e-9);
    assert_false(data->is_metric);
    dataset_close(&data);

    /* The axes point east, north and up at 45 degrees north and 90 east, 100 metres high. */
    put_text("init.ply", "ply\nformat ascii 1.0\nelement vertex 1\nproperty double x\n"
                         "property double y\nproperty double z\nend_header\n"
                         "-5 4517590.87885 4487348.40887\n");
    data = open_metashape(
        "<transform><rotation>-1 0 0 0 -0.70710678119 0.70710678119 0 0.70710678119 0.70710678119"
        "</rotation><translation>0 4517661.58953 4487419.11954</translation></transform>");
    const georeference *place = &data->georeference;
    assert_true(place->kind == GEOREFERENCE_TOPOCENTRIC && data->is_metric);
    assert_true(place->latitude == 45 && place->longitude == 90 && place->altitude == 0);
    assert_vec3(data->stated_up, 0, 0, 1, 0);
    assert_vec3(data->views[0].camera.position, 0, -4, 101, 1e-4);
    assert_int_equal(data->point_count, 1);
    assert_vec3(data->points[0].position, 5, 0, 0, 1e-4);
    vec3 forward = data->views[0].camera.forward;
    dataset_close(&data);
    data = open_metashape("");
    assert_vec3(data->views[0].camera.forward, forward.x, forward.y, forward.z, 1e-9);
    dataset_close(&data);
}

static void put_chunk(const char *cameras, const char *more)
{
    put_text("project.xml",
             "<document><chunk><sensors>" SMALL_SENSOR "</sensors><cameras>%s</cameras>%s</chunk>"
             "</document>",
             cameras, more);
}

static void metashape_cameras_that_are_left_out(void **state)
{
    (void)state;
    /* clang-format off */
    static const char cameras[] =
        "<group label='100MEDIA'>"
        "<camera sensor_id='0' component_id='0' label='a'>" AT(1) "</camera></group>"
        "<group label='101MEDIA'><group/>"
        "<camera sensor_id='0' component_id='0' label='a'>" AT(2) "</camera></group>"
        "<camera sensor_id='0' component_id='1' label='D:\\old\\b.JPG'>" AT(3) "</camera>"
        "<camera sensor_id='0' label='lost'/><camera type='keyframe'>" AT(4) "</camera>"
        "<camera sensor_id='0' label='off' enabled='false'>" AT(5) "</camera>";
    /* clang-format on */
    start_dataset();
    put_photo("100MEDIA/a.jpg", 8, 6, 0);
    put_photo("101MEDIA/a.jpg", 8, 6, 0);
    put_photo("b.jpg", 8, 6, 0);
    put_chunk(cameras, "<components><component id='0'/><component id='1'/></components>");
    dataset *data = must_open((dataset_params){0});
    assert_true(data->photo_count == 2 && data->views[1].camera.position.x == 2);
    assert_string_equal(data->views[1].name, "101MEDIA/a.jpg");
    assert_holds(notices(), "b.JPG (its component is not aligned with the largest), "
                            "lost (it was not aligned), off (it is disabled)");
    dataset_close(&data);

    put_chunk(cameras, "<components><component id='0'>" TURNED "</component><component id='1'>"
                       "<transform><translation>0 0 9</translation></transform></component>"
                       "</components>");
    data = must_open((dataset_params){0});
    assert_int_equal(data->photo_count, 3);
    assert_vec3(data->views[2].camera.position, 3, 0, 9, 0);
    dataset_close(&data);
}

static void metashape_faults(void **state)
{
    (void)state;
    static const char *const sensors[][2] = {
        {SENSOR("cylindrical", ""), "mote lacks the sensor type \"cylindrical\""},
        {SENSOR("frame", "<f>45</f><p3>0.5</p3>"), "mote lacks the lens terms p3 and p4"},
        {SENSOR("frame", "<f>45,5</f>"), "line 3: <f> does not hold 1 number"},
        {SENSOR("frame", ""), "the focal length is zero"},
        {"<sensor id='1'/>", "\"sensor_id\" names no sensor"},
        {"<sensor>", "bad XML (mismatched tag)"},
    };
    put_sample("", sample_write_metashape);
    for (size_t i = 0; i < COUNT_OF(sensors); i++) {
        sample_write_metashape_with(dataset_path("").text, sensors[i][0], "");
        assert_bad_data("cameras.xml", sensors[i][1]);
    }
    put_text("cameras.xml", "<document>\n<chunk><sensors>");
    assert_bad_data("cameras.xml, line 2: the file is truncated");
    put_text("cameras.xml", "<document><chunk/></document>");
    assert_bad_data("no aligned cameras");
    put_text("cameras.xml", "<!DOCTYPE d [<!ENTITY a 'a'>]><document><chunk/>&a;</document>");
    assert_bad_data("DOCTYPE");
    text_buffer deep = {0};
    text_add(&deep, "<document><chunk>");
    for (int i = 0; i < 100; i++)
        text_add(&deep, "<group>");
    put_bytes("cameras.xml", deep.data, deep.length);
    text_free(&deep);
    assert_bad_data("nested 64 deep");
    remove_file("cameras.xml");
    put_text("survey.psx", "<document/>");
    assert_bad_data("survey.psx is a project", "Export Cameras");
}

static void odm_projects(void **state)
{
    (void)state;
    start_dataset();
    sample_write_photos(dataset_path("").text);
    sample_write_opensfm_with(
        dataset_path("opensfm/.").text, SMALL_CAMERA,
        "\"shots\": {\"x.png\": {}}}, {"
        "\"reference_lla\": {\"latitude\": 46.5, \"longitude\": -92, \"altitude\": 3}, ");
    put_text(
        "opensfm/image_list.txt",
        "/datasets/code/images/a.png\r\n../elsewhere/b.png\r\n/datasets/code/images/c.png\r\n");
    put_text("opensfm/mask_list.txt", "a.png /datasets/code/sky/first one.png\n");
    put_photo("sky/first one.png", 8, 6, 255);
    move_file("images/b.png", "elsewhere/b.png");
    static const char *const paths[] = {"", "opensfm", "opensfm/reconstruction.json"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        dataset *data = must_open((dataset_params){.path = paths[i]});
        sample_check(data, 1e-9);
        assert_holds(notices(), "2 separate reconstructions: using the largest, with 3 of their 4");
        const georeference *place = &data->georeference;
        assert_true(data->mask_count == 1 && data->point_count == 1 && data->is_metric);
        assert_memory_equal(data->points[0].colour, "\12\24\36", 3);
        assert_true(place->kind == GEOREFERENCE_TOPOCENTRIC && place->latitude == 46.5 &&
                    place->longitude == -92 && place->altitude == 3);
        dataset_close(&data);
    }
    put_text("opensfm/reconstruction.topocentric.json", "[]");
    put_text("odm_georeferencing/coords.txt", "WGS84 UTM 15S\n576705 5188170\n1 2 3\n");
    dataset *data = must_open((dataset_params){0});
    assert_true(data->georeference.kind == GEOREFERENCE_PROJECTED &&
                data->georeference.epsg == 32715);
    assert_vec3(data->georeference.offset, 576705, 5188170, 0, 0);
    dataset_close(&data);
    sample_write_photos(dataset_path("opensfm/undistorted/.").text);
    sample_write_opensfm(dataset_path("opensfm/undistorted/.").text);
    data = must_open((dataset_params){.path = "opensfm/undistorted"});
    assert_int_equal(data->georeference.epsg, 32715);
    dataset_close(&data);

    sample_write_opensfm_with(dataset_path("").text, CAMERA("dual", ", \"focal\": 1"), "");
    assert_bad_data("shot a.png, camera \"v2 one\": mote lacks the projection \"dual\"");
    put_text("reconstruction.json", "[]");
    assert_bad_data("no reconstruction with \"shots\"");
}

static void opensfm_references(void **state)
{
    (void)state;
    static const struct {
        const char *members;
        double latitude;
    } references[] = {{"'latitude': 52.5, 'longitude': 13, 'altitude': 0", 52.5},
                      {"'latitude': 0, 'longitude': 0, 'altitude': 0", 0},
                      {"'latitude': 52.5, 'longitude': NaN", 0}};
    put_sample("", sample_write_opensfm);
    for (size_t i = 0; i < COUNT_OF(references); i++) {
        put_text("reference_lla.json", "{%s}", references[i].members);
        dataset *data = must_open((dataset_params){0});
        assert_true(data->georeference.latitude == references[i].latitude &&
                    data->is_metric == (i == 0));
        dataset_close(&data);
    }
}

static void odm_reports(void **state)
{
    (void)state;
    start_dataset();
    sample_write_photos(dataset_path("").text);
    sample_write_odm_with(dataset_path("").text, SMALL_CAMERA, (vec3){577000, 5188000, 0});
    dataset *data = must_open((dataset_params){.path = "odm_report/shots.geojson"});
    assert_true(data->is_metric && data->georeference.epsg == 32615 && data->stated_up.z == 1);
    assert_vec3(data->georeference.offset, 577000, 5187996, 0, 0);
    assert_vec3(data->views[1].camera.position, -3.5, 4.25, 2, 0);
    dataset_close(&data);
    put_text("odm_georeferencing/coords.txt", "WGS84 UTM 15N\r\n577000 5188000\r\n");
    data = must_open((dataset_params){0});
    sample_check(data, 1e-9);
    dataset_close(&data);

    /* An older report, from just west of zone 56's edge but on its grid, south of the equator. */
    remove_file("odm_georeferencing/coords.txt");
    put_text(
        "odm_report/shots.geojson",
        "{'features': [{'geometry': {'coordinates': [149.99, -33.87, 9]}, 'properties': "
        "{'filename': 'a.png', 'rotation': [0, 0, 0], 'translation': [221570, 6248190, 9]}}]}");
    data = must_open((dataset_params){0});
    assert_int_equal(data->georeference.epsg, 32756);
    dataset_close(&data);
    put_text("cameras.json", "{}");
    assert_bad_data("feature 1: \"camera\" names none of those in", "cameras.json");
    remove_file("cameras.json");
    assert_bad_data("shots.geojson needs the lenses in");
}

static void a_folder_of_photos_leads_to_the_poses_above_it(void **state)
{
    (void)state;
    put_sample("", sample_write_metashape);
    move_file("cameras.xml", "survey.xml");
    assert_refused(try_open((dataset_params){.path = "images"}), MOTE_ERROR_DATA,
                   "try the folder above it");
    put_sample("", sample_write_polycam);
    assert_refused(try_open((dataset_params){.path = "keyframes/corrected_images"}),
                   MOTE_ERROR_DATA, "try the folder above it");
}

static void put_turned_photo(const char *name, uint8_t orientation)
{
    char exif[] = "\xff\xe1\0\42Exif\0\0MM\0*\0\0\0\10\0\1\1\22\0\3\0\0\0\1\0?\0\0\0\0\0";
    exif[29] = (char)orientation;
    image photo;
    text_buffer plain = {0}, tagged = {0};
    assert_ok(image_create(&photo, 8, 6, &test_error) &&
              image_encode_jpeg(&photo, 90, &plain, &test_error));
    text_add_bytes(&tagged, plain.data, 2);
    text_add_bytes(&tagged, exif, sizeof exif);
    text_add_bytes(&tagged, plain.data + 2, plain.length - 2);
    put_bytes(name, tagged.data, tagged.length);
    image_free(&photo);
    text_free(&plain);
    text_free(&tagged);
}

static void opensfm_masks_are_drawn_on_upright_photos(void **state)
{
    (void)state;
    /* The mask keeps the top left pixel of the upright photo, which is this one as it is stored. */
    static const struct {
        uint8_t orientation;
        uint32_t mask_width, x, y;
    } turns[] = {{1, 8, 0, 0}, {3, 8, 7, 5}, {6, 6, 0, 5}, {8, 6, 7, 0}, {6, 8, 0, 0}};
    put_sample("", sample_write_opensfm);
    for (size_t i = 0; i < COUNT_OF(turns); i++) {
        image mask, photo;
        assert_ok(image_create(&mask, turns[i].mask_width, 14 - turns[i].mask_width, &test_error));
        mask.pixels[0] = 255;
        put_image("masks/a.png.png", &mask);
        put_turned_photo("images/a.png", turns[i].orientation);
        dataset *data = must_open((dataset_params){0});
        assert_ok(dataset_load_photo(data, 0, &photo, &test_error));
        for (uint32_t k = 0; k < 48; k++)
            assert_int_equal(photo.mask[k], k == 8 * turns[i].y + turns[i].x ? 255 : 0);
        image_free(&photo);
        dataset_close(&data);
    }
}

static void polycam_borders_and_depths(void **state)
{
    (void)state;
    put_sample("", sample_write_polycam);
    put_photo("keyframes/depth/a.png", 4, 3, 0);
    put_photo("keyframes/confidence/a.png", 4, 3, 0);
    /* A border on the left, and a black object that reaches the right edge. */
    image photo;
    assert_ok(image_create(&photo, 400, 300, &test_error));
    for (size_t i = 0; i < (size_t)400 * 300; i++)
        memset(photo.pixels + 4 * i, i % 400 < 3 || i % 400 >= 300 ? 5 : 150, 3);
    put_image("keyframes/corrected_images/a.png", &photo);
    dataset *data = must_open((dataset_params){.path = "keyframes"});
    assert_true(data->is_metric && data->depth_unit == 0.001 && data->confidence_count == 1);
    assert_string_equal(data->views[0].depth_file, dataset_path("keyframes/depth/a.png").text);
    assert_ok(dataset_load_photo(data, 0, &photo, &test_error));
    for (size_t x = 0; x < 400; x++)
        assert_int_equal(photo.mask[(size_t)400 * 150 + x], x < 5 || x >= 390 ? 0 : 255);
    image_free(&photo);
    dataset_close(&data);

    move_file("keyframes/corrected_images", "keyframes/images");
    move_file("keyframes/corrected_cameras", "keyframes/cameras");
    data = must_open((dataset_params){0});
    assert_true(data->photo_count == 3 && !data->has_masks);
    assert_holds(notices(), "has no corrected cameras");
    dataset_close(&data);
    put_text("keyframes/cameras/b.json", "{'width': 8}");
    assert_bad_data("b.json: \"fx\" is missing");
}

static void record3d_files_and_changing_focus(void **state)
{
    (void)state;
    put_sample("scan", sample_write_record3d);
    move_file("scan/rgb", "scan/rgbd");
    remove_file("scan/metadata.json");
    put_text("scan/metadata",
             "{'w': 8, 'h': 6, 'K': [9, 0, 0, 0, 9, 0, 4, 3, 1], 'poses': [[0, 0, 0, 1, 0, 0, 0], "
             "[0, 0, 0, 1, 1, 0, 0]], 'perFrameIntrinsicCoeffs': [[9, 9, 4, 3], [10, 11, 5, 2]]}");
    put_text("scan/rgbd/1.depth", "bvx2");
    put_text("scan/rgbd/1.conf", "bvx2");
    sample_zip(dataset_path("scan").text, dataset_path("scan.r3d").text, (zip_style){0});
    dataset *data = must_open((dataset_params){.path = "scan.r3d"});
    const camera *second = &data->views[1].camera;
    assert_true(second->fx == 10 && second->fy == 11 && second->cx == 5 && second->cy == 2);
    assert_vec3(second->forward, 0, 0, -1, 0);
    assert_true(data->is_metric && data->depth_unit == 1 && !data->views[0].depth_file);
    assert_holds(data->views[1].confidence_file, "/scan.r3d/rgbd/1.conf");
    dataset_close(&data);
    put_text("scan/metadata", "{'w': 8, 'h': 6, 'K': [9, 0, 0, 0, 9, 0, 4, 3, 1]}");
    assert_bad_data("has no \"poses\"", "mote prepare");
}

static void an_older_run_keeps_the_dataset_that_a_new_layout_would_hide(void **state)
{
    (void)state;
    put_sample("", sample_write_metashape);
    dataset *data = must_open((dataset_params){.is_first_edition = true});
    assert_string_equal(data->layout, "metashape");
    dataset_close(&data);
    sample_write_photos(dataset_path("converted/.").text);
    sample_write_transforms(dataset_path("converted/.").text);
    for (int is_first = 0; is_first < 2; is_first++) {
        data = must_open((dataset_params){.is_first_edition = is_first});
        assert_string_equal(data->layout, is_first ? "transforms.json" : "metashape");
        dataset_close(&data);
    }
}

static void inrias_cameras_keep_their_order(void **state)
{
    (void)state;
#define OPTICS "'width': 30, 'height': 20, 'fx': 40, 'fy': 41"
    start_dataset();
    put_text("cameras.json",
             "[{'img_name': 'z', " OPTICS ", 'position': [1, 2, 3], 'rotation': [[0, 0, 1], "
             "[1, 0, 0], [0, 1, 0]]}, {'img_name': 'm', " OPTICS ", 'position': [NaN, 0, 0], "
             "'rotation': [[1, 0, 0], [0, 1, 0], [0, 0, 1]]}, {'img_name': 'a', " OPTICS
             ", 'position': [4, 5, 6], 'rotation': [[1, 0, 0], [0, 1, 0], [0, 0, 1]]}]");
    size_t count;
    camera *views = dataset_read_cameras(dataset_path("cameras.json").text, 0, 0, &count, NULL,
                                         NULL, &test_error);
    assert_ok(views);
    assert_int_equal(count, 2);
    assert_true(views->width == 30 && views->fy == 41 && views->cx == 15 && views->cy == 10);
    assert_vec3(views[0].forward, 1, 0, 0, 0);
    assert_vec3(views[0].right, 0, 1, 0, 0);
    assert_vec3(views[1].position, 4, 5, 6, 0);
    free(views);
}

/* Each has four cameras, 3 from the upright axis at height 1, that look at the origin. */
static void the_cases_stand_in_a_ring(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        vec3 up;
    } cases[] = {{"metashape-xml", {0, 0, 1}},
                 {"opensfm", {0, 0, 1}},
                 {"polycam-raw", {0, 1, 0}},
                 {"record3d", {0, 1, 0}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        file_path path;
        assert_ok(path_format(&path, &test_error, "%s/tests/dataset/layouts/cases/%s",
                              getenv("MOTE_SOURCE_DIR"), cases[i].name));
        dataset *data = dataset_open(&(dataset_params){.path = path.text}, &test_error);
        assert_ok(data);
        assert_int_equal(data->view_count, 4);
        for (size_t k = 0; k < data->view_count; k++) {
            const camera *cam = &data->views[k].camera;
            assert_close(vec3_dot(cam->position, cases[i].up), 1, 1e-6);
            assert_vec3(camera_project(cam, (vec3){0}), 32, 24, sqrt(10), 1e-5);
            assert_close(vec3_dot(cam->down, cases[i].up), -3 / sqrt(10), 1e-6);
        }
        dataset_close(&data);
    }
}

int run_export_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(metashape_lenses_are_colmaps),
        cmocka_unit_test(opensfm_lenses_are_colmaps),
        cmocka_unit_test(metashape_skew_and_k4),
        cmocka_unit_test(metashape_worlds),
        cmocka_unit_test(metashape_cameras_that_are_left_out),
        cmocka_unit_test(metashape_faults),
        cmocka_unit_test(odm_projects),
        cmocka_unit_test(opensfm_references),
        cmocka_unit_test(odm_reports),
        cmocka_unit_test(a_folder_of_photos_leads_to_the_poses_above_it),
        cmocka_unit_test(opensfm_masks_are_drawn_on_upright_photos),
        cmocka_unit_test(polycam_borders_and_depths),
        cmocka_unit_test(record3d_files_and_changing_focus),
        cmocka_unit_test(an_older_run_keeps_the_dataset_that_a_new_layout_would_hide),
        cmocka_unit_test(inrias_cameras_keep_their_order),
        cmocka_unit_test(the_cases_stand_in_a_ring),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
