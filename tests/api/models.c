/* Datasets from memory, and what can be done with a model. */
#include "support/support.h"

#include "base/alloc.h"
#include "base/vfs.h"
#include "dataset/open.h"
#include "formats/depth_image.h"
#include "mote/host.h"

#include <math.h>
#include <string.h>

enum {
    SIDE = 24,
    PIXELS = SIDE * SIDE,
    ROW = 7,
    COUNT = ROW * ROW,
    PHOTOS = 4,
};

/* A slope of flat splats, on the plane z = 0.75 x. */
typedef struct slope {
    float means[COUNT][3], scales[COUNT][3], rotations[COUNT][4], opacities[COUNT], sh[COUNT][3];
} slope;

static mote_splats make_slope(slope *own)
{
    for (size_t i = 0; i < COUNT; i++) {
        size_t row = i / ROW;
        float x = (float)(i % ROW) / 3 - 1, y = (float)row / 3 - 1;
        memcpy(own->means[i], (float[]){x, y, 0.75F * x}, sizeof own->means[i]);
        memcpy(own->scales[i], (float[]){-1.3F, -1.3F, -9}, sizeof own->scales[i]);
        memcpy(own->rotations[i], (float[]){3, 0, -1, 0}, sizeof own->rotations[i]);
        memcpy(own->sh[i], (float[]){x, y, i % 2 ? 1 : -1}, sizeof own->sh[i]);
        own->opacities[i] = 3;
    }
    return (mote_splats){
        COUNT, 0, *own->means, *own->scales, *own->rotations, own->opacities, .sh = *own->sh};
}

static mote_model *create_slope(void)
{
    slope own;
    mote_splats splats = make_slope(&own);
    mote_model *model = mote_model_create(&splats, NULL, &test_error);
    assert_ok(model);
    return model;
}

static mote_camera camera_at(double x)
{
    return (mote_camera){SIDE,
                         SIDE,
                         SIDE,
                         SIDE,
                         SIDE / 2.0,
                         SIDE / 2.0,
                         {{1, 0, 0, x}, {0, 1, 0, 0}, {0, 0, 1, -6}}};
}

/* Photos of the slope. The second is held out. */
typedef struct shoot {
    uint8_t pixels[PHOTOS][PIXELS * 4];
    mote_photo photos[PHOTOS];
    double points[COUNT][3];
} shoot;

static mote_capture photograph(shoot *own)
{
    mote_model *model = create_slope();
    for (size_t i = 0; i < PHOTOS; i++) {
        float drawn[PIXELS * 4];
        own->photos[i] =
            (mote_photo){camera_at(0.6 - 0.4 * (double)i), own->pixels[i], .held_out = i == 1};
        assert_ok(mote_model_render(model, &own->photos[i].camera, NULL, drawn, &test_error));
        for (size_t k = 0; k < COUNT_OF(drawn); k++)
            own->pixels[i][k] = k % 4 == 3 ? UINT8_MAX : sample_to_byte(drawn[k]);
    }
    const mote_splats *splats = mote_model_splats(model, &test_error);
    assert_ok(splats);
    for (size_t i = 0; i < (size_t)3 * COUNT; i++)
        own->points[i / 3][i % 3] = splats->means[i];
    mote_model_close(&model);
    return (mote_capture){own->photos, PHOTOS, *own->points, .point_count = COUNT,
                          .up = {0, -1, 0}};
}

static file_path write_photos(const char *name)
{
    static shoot own;
    mote_capture capture = photograph(&own);
    assert_ok(mote_dataset_write(scratch_path(name).text, &capture, &test_error));
    return scratch_path(name);
}

static void a_dataset_from_memory_loses_nothing(void **unused)
{
    (void)unused;
    static shoot own;
    static uint8_t mask[PIXELS], colours[COUNT][3] = {[5] = {1, 2, 3}};
    static float depths[PIXELS] = {[1] = 2.5F};
    mote_capture capture = photograph(&own);
    memset(mask, UINT8_MAX, PIXELS - 1);
    own.pixels[3][7] = 100;
    own.photos[2].mask = mask;
    own.photos[2].depth = depths;
    own.points[5][0] = 0.123456789012345;
    capture.point_colours = *colours;
    file_path folder = scratch_path("whole");
    assert_ok(mote_dataset_write(folder.text, &capture, &test_error));

    mote_dataset *views =
        mote_dataset_open(&(mote_dataset_params){.path = folder.text}, &test_error);
    assert_ok(views);
    assert_int_equal(mote_dataset_view_count(views), PHOTOS);
    for (size_t i = 0; i < PHOTOS; i++) {
        uint8_t pixels[PIXELS * 4];
        const mote_view *view = mote_dataset_view(views, i);
        assert_ok(mote_dataset_read(views, i, pixels, &test_error));
        assert_memory_equal(pixels, own.pixels[i], sizeof pixels);
        assert_int_equal(view->held_out, i == 1);
        assert_true(view->camera.fx == SIDE && view->camera.cy == SIDE / 2.0);
        for (size_t k = 0; k < 12; k++)
            assert_true(view->camera.camera_to_world[k / 4][k % 4] ==
                        own.photos[i].camera.camera_to_world[k / 4][k % 4]);
    }
    mote_dataset_close(&views);

    /* Training alone sees the rest. */
    dataset *data = dataset_open(&(dataset_params){.path = folder.text}, &test_error);
    image photo;
    depth_image depth;
    assert_ok(data && dataset_load_photo(data, 2, &photo, &test_error) &&
              depth_image_read(data->views[2].depth_file, 1, &depth, &test_error));
    assert_memory_equal(photo.mask, mask, sizeof mask);
    assert_memory_equal(depth.values, depths, sizeof depths);
    assert_true(data->point_count == COUNT && data->points[5].position.x == own.points[5][0] &&
                data->points[5].colour[2] == 3 && data->frame.up.y == -1);
    free(depth.values);
    image_free(&photo);
    dataset_close(&data);
}

static void a_bad_capture_writes_nothing(void **unused)
{
    (void)unused;
    static shoot own;
    mote_capture capture = photograph(&own);
    file_path taken = scratch_path("taken"), vacant = scratch_path("vacant");
    scratch_text("taken/transforms.json", "mine");
    assert_refused(mote_dataset_write(taken.text, &capture, &test_error), MOTE_ERROR_USAGE,
                   "not empty");
    assert_refused(mote_dataset_write(vacant.text, &(mote_capture){0}, &test_error),
                   MOTE_ERROR_USAGE, "needs photos");
    own.photos[3].camera.fx = 0;
    assert_refused(mote_dataset_write(vacant.text, &capture, &test_error), MOTE_ERROR_USAGE,
                   "photo 3: the camera");
    own.photos[2].pixels = NULL;
    assert_refused(mote_dataset_write(vacant.text, &capture, &test_error), MOTE_ERROR_USAGE,
                   "photo 2 has no pixels");
    assert_false(path_exists(vacant.text) || path_exists(scratch_path("taken/images").text));
}

static void splats_are_read_and_set(void **unused)
{
    (void)unused;
    slope own;
    make_slope(&own);
    mote_model *model = create_slope();
    mote_splats *splats = mote_model_splats(model, &test_error);
    assert_ok(splats);
    assert_int_equal(splats->count, COUNT);
    assert_memory_equal(splats->means, own.means, sizeof own.means);
    assert_memory_equal(splats->rotations, own.rotations, sizeof own.rotations);
    assert_memory_equal(splats->sh, own.sh, sizeof own.sh);

    splats->count = 2;
    splats->opacities[1] = -1;
    splats->origin[2] = 4;
    file_path file = scratch_path("two.ply");
    assert_ok(mote_model_set_splats(model, splats, &test_error) &&
              mote_model_export(model, file.text, NULL, &test_error));
    splats->sh_degree = 1;
    assert_refused(mote_model_set_splats(model, splats, &test_error), MOTE_ERROR_USAGE, "degree 0");
    assert_ok(mote_model_set_splats(model, &(mote_splats){0}, &test_error));
    assert_int_equal(mote_model_describe(model, &test_error)->size, 0);
    mote_model_close(&model);

    model = mote_model_open(&(mote_model_params){.path = file.text}, &test_error);
    assert_ok(model && (splats = mote_model_splats(model, &test_error)));
    assert_true(splats->count == 2 && splats->opacities[1] == -1 && splats->means[2] == 3.25);
    const mote_model_info *info = mote_model_describe(model, &test_error);
    assert_ok(info);
    assert_true(info->step == -1 && info->size == 2 && isnan(info->seconds));
    assert_string_equal(info->method, "splat");
    assert_string_equal(info->file, file.text);
    mote_model_close(&model);
}

static void depths_and_normals_are_the_plane_s(void **unused)
{
    (void)unused;
    float depths[PIXELS], alone[PIXELS], normals[PIXELS][3];
    mote_model *model = create_slope();
    mote_camera lens = camera_at(0);
    assert_ok(mote_model_render_surface(model, &lens, depths, *normals, &test_error) &&
              mote_model_render_surface(model, &lens, alone, NULL, &test_error));
    assert_memory_equal(alone, depths, sizeof depths);
    for (size_t x = SIDE / 2 - 2; x < SIDE / 2 + 2; x++) {
        size_t at = PIXELS / 2 + x;
        assert_close(depths[at], 6 / (1 - 0.75 * ((double)x + 0.5 - lens.cx) / lens.fx), 0.02);
        assert_close(normals[at][0], 0.6, 0.01);
        assert_close(normals[at][1], 0, 0.01);
        assert_close(normals[at][2], -0.8, 0.01);
    }
    assert_true(depths[0] == 0 && normals[0][2] == 0);
    mote_model_close(&model);
}

static void a_model_is_scored_on_the_held_out_photo(void **unused)
{
    (void)unused;
    file_path folder = write_photos("scored");
    mote_model *model = create_slope();
    assert_refused(mote_model_score(model, &(mote_score_params){0}, &test_error), MOTE_ERROR_USAGE,
                   "names no dataset");
    const mote_scores *scores =
        mote_model_score(model, &(mote_score_params){.dataset = folder.text}, &test_error);
    assert_ok(scores);
    assert_true(scores->held_out && scores->view_count == 1 && scores->views->width == SIDE);
    assert_string_equal(scores->views->name, "images/000001.png");
    assert_true(scores->mean.psnr > 55 && scores->mean.ssim > 0.999);

    assert_ok(mote_model_set_splats(model, &(mote_splats){0}, &test_error));
    assert_ok(scores = mote_model_score(model, &(mote_score_params){0}, &test_error));
    assert_true(scores->mean.psnr < 20);
    file_path photos = scratch_path("scored/images");
    assert_refused(
        mote_model_score(model, &(mote_score_params){.images = photos.text}, &test_error),
        MOTE_ERROR_USAGE, "dataset's own pictures");
    mote_model_close(&model);
}

static bool stop_after_two(void *user, const char *unit, int64_t done, int64_t total)
{
    (void)user;
    assert_string_equal(unit, "frame");
    assert_int_equal(total, 5);
    return done < 2;
}

static bool call_with(__typeof__(mote_export) *call, const char *output, const char *option,
                      const char *other)
{
    file_path model = scratch_path("slope.ply"), path = scratch_path(output);
    return call(&(mote_model_params){.path = model.text},
                &(mote_output){path.text, (const char *const[]){option, other, NULL},
                               .report = call == mote_render ? stop_after_two : NULL},
                &test_error);
}

static void files_are_rendered_and_exported_with_options(void **unused)
{
    (void)unused;
    mote_model *model = create_slope();
    assert_ok(mote_model_export(model, scratch_path("slope.ply").text, NULL, &test_error));
    assert_refused(mote_model_export(model, scratch_path("slope.ply").text, "points", &test_error),
                   MOTE_ERROR_USAGE, "holds splats");
    mote_model_close(&model);

    assert_ok(call_with(mote_render, "film", "orbit=5", "size=24x24"));
    assert_true(path_exists(scratch_path("film/00001.png").text));
    assert_false(path_exists(scratch_path("film/00002.png").text));
    write_photos("guarded");
    assert_refused(call_with(mote_render, "guarded/images", "orbit=5", "size=24x24"),
                   MOTE_ERROR_USAGE, "dataset's own pictures");

    assert_ok(call_with(mote_export, "few.ply", "keep=10", "recentre"));
    model =
        mote_model_open(&(mote_model_params){.path = scratch_path("few.ply").text}, &test_error);
    assert_ok(model);
    assert_int_equal(mote_model_describe(model, &test_error)->size, 10);
    mote_model_close(&model);
    static const char *const mistakes[][2] = {{"recenter", "did you mean --recentre"},
                                              {"--keep=3", "dashes"},
                                              {"keep", "needs a value"},
                                              {"level=1", "takes no value"},
                                              {"orbit=3", "unknown option"}};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        assert_refused(call_with(mote_export, "no.ply", mistakes[i][0], NULL), MOTE_ERROR_USAGE,
                       mistakes[i][1]);
}

static mote_action look(void *user, mote_model *model)
{
    static float pixels[4 * PIXELS * 4], normals[4 * PIXELS * 3];
    int64_t *calls = user;
    const mote_model_info *info = mote_model_describe(model, &test_error);
    assert_ok(info);
    assert_int_equal(info->step, (*calls)++);
    bool is_field = strcmp(info->method, "ngp") == 0 || strcmp(info->method, "voxel") == 0;
    assert_true(is_field == !mote_model_splats(model, &test_error));
    mote_camera lens = mote_model_camera(model, 0, 2 * SIDE, 2 * SIDE);
    assert_ok(mote_model_render(model, &lens, NULL, pixels, &test_error) &&
              mote_model_render_surface(model, &lens, pixels, normals, &test_error) &&
              mote_model_export(model, scratch_path("live").text, is_field ? "safetensors" : "ply",
                                &test_error));
    const mote_scores *scores = mote_model_score(model, &(mote_score_params){0}, &test_error);
    assert_ok(scores);
    assert_true(scores->held_out);
    assert_refused(mote_model_set_splats(model, &(mote_splats){0}, &test_error), MOTE_ERROR_USAGE,
                   "training");
    return MOTE_GO_ON;
}

/* Returns its last checkpoint. */
static char *train(const char *recipe, const mote_host *host, void *user, size_t *size)
{
    file_path photos = scratch_path("trained"), run = scratch_path("run"), file;
    assert_ok(
        folder_tree_remove(run.text, &test_error) &&
        path_format(&file, &test_error, "%s/tests/cli/%s.ini", getenv("MOTE_SOURCE_DIR"), recipe));
    mote_train_params params = {
        photos.text, run.text, .config_file = file.text, .user = user,
        .settings =
            (const char *const[]){"train.steps=3", "memory.budget=1G", "data.cache_size=1M", NULL}};
    assert_ok(mote_train_hosted(NULL, &params, host, NULL, &test_error));
    char *bytes = file_read_all(scratch_path("run/checkpoints/step-000000003.safetensors").text,
                                UINT32_MAX, size, &test_error);
    assert_ok(bytes);
    return bytes;
}

static void watching_a_training_does_not_alter_it(void **unused)
{
    (void)unused;
    static const char *const recipes[] = {"small", "small-octree", "small-ngp", "small-voxel"};
    write_photos("trained");
    for (size_t i = 0; i < COUNT_OF(recipes); i++) {
        int64_t calls = 0;
        size_t sizes[2];
        char *alone = train(recipes[i], &(mote_host){0}, &calls, &sizes[0]);
        char *watched = train(recipes[i], &(mote_host){.watch = look}, &calls, &sizes[1]);
        assert_int_equal(calls, 3);
        assert_int_equal(sizes[0], sizes[1]);
        assert_memory_equal(alone, watched, sizes[0]);
        free(alone);
        free(watched);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_dataset_from_memory_loses_nothing),
        cmocka_unit_test(a_bad_capture_writes_nothing),
        cmocka_unit_test(splats_are_read_and_set),
        cmocka_unit_test(depths_and_normals_are_the_plane_s),
        cmocka_unit_test(a_model_is_scored_on_the_held_out_photo),
        cmocka_unit_test(files_are_rendered_and_exported_with_options),
        cmocka_unit_test(watching_a_training_does_not_alter_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
