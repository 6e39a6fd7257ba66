/*
 * Chooses views of a capture that lie away from the path of its photos.
 * usage: far-views DATASET held-out|cameras
 *
 *     held-out   the names of an eighth of the photos, for data.holdout: the highest, or if all
 *                are about level, those at one end
 *     cameras    a transforms.json of eight places where no photo was taken
 */
#include "base/alloc.h"
#include "dataset/open.h"
#include "formats/camera_json.h"
#include "geometry/matrix.h"

#include <stdio.h>

#define DEGREE (M_PI / 180)
/* A capture has several heights if the pitches of most of its cameras span this. */
#define SEVERAL_HEIGHTS (15 * DEGREE)
#define FIELD_OF_VIEW (45 * DEGREE)

enum {
    WIDTH = 400,
    HEIGHT = 300,
};

static vec3 longest_axis(const dataset *data)
{
    symmetric scatter = {0};
    for (size_t i = 0; i < data->view_count; i++)
        symmetric_add_outer(&scatter, vec3_sub(data->views[i].camera.position, data->frame.centre),
                            1);
    return symmetric_decompose(&scatter).axes[2];
}

static double pitch(const dataset *data, size_t view)
{
    return asin(fmax(-1, fmin(1, -vec3_dot(data->views[view].camera.forward, data->frame.up))));
}

static bool print_held_out(const dataset *data, mote_error *err)
{
    size_t count = data->view_count;
    double *places = allocate(2 * count, sizeof *places, err);
    TRY(places);
    double *sorted = places + count;
    for (size_t i = 0; i < count; i++)
        sorted[i] = places[i] = pitch(data, i);
    if (quantile_nearest(sorted, count, 0.9) - quantile_nearest(sorted, count, 0.1) <
        SEVERAL_HEIGHTS) {
        vec3 axis = longest_axis(data);
        for (size_t i = 0; i < count; i++)
            sorted[i] = places[i] = vec3_dot(data->views[i].camera.position, axis);
    }
    double least = quantile_nearest(sorted, count, 0.875);
    for (size_t i = 0, listed = 0; i < count; i++)
        if (places[i] > least && dataset_starts_photo(data, i))
            printf("%s%s", listed++ ? "," : "", dataset_photo_name(data, data->views[i].photo));
    puts("");
    free(places);
    return true;
}

static void print_cameras(const dataset *data)
{
    const scene_frame *frame = &data->frame;
    const camera *middle = &data->views[data->view_count / 2].camera;
    double distance = fmax(vec3_distance(middle->position, frame->focus), frame->radius);
    /* The level direction in which that photo's camera stands, also if it looks straight down. */
    vec3 back = vec3_unit(vec3_cross(middle->right, frame->up));
    vec3 side = vec3_cross(frame->up, back);
    const struct {
        double elevation, azimuth, distance, zoom;
    } places[] = {
        {89, 0, 1.5 * distance, 1},     /* above */
        {89, 0, 10 * frame->radius, 2}, /* from ten radii */
        {35, 20, 3 * distance, 1},      /* afar */
        {-10, 0, distance, 1},          /* below */
        {45, -40, distance, 1},         /* high, to one side */
        {10, 50, 0.8 * distance, 1},    /* low, to the other */
        {20, 10, 0.5 * distance, 1},    /* near */
        {30, 0, distance, 6},           /* zoomed in */
    };
    text_buffer json = {0};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        double elevation = places[i].elevation * DEGREE, azimuth = places[i].azimuth * DEGREE;
        vec3 level = vec3_add_scaled(vec3_scale(back, cos(azimuth)), side, sin(azimuth));
        vec3 towards =
            vec3_add_scaled(vec3_scale(level, cos(elevation)), frame->up, sin(elevation));
        camera cam = camera_looking_at(vec3_add_scaled(frame->focus, towards, places[i].distance),
                                       frame->focus, frame->up, FIELD_OF_VIEW / places[i].zoom,
                                       WIDTH, HEIGHT);
        text_add(&json, "%s{\"file_path\": \"%zu.png\", ", i ? ",\n" : "", i);
        camera_json_add(&json, &cam);
        text_add(&json, "}");
    }
    printf("{\"frames\": [\n%s]}\n", text_string(&json));
    text_free(&json);
}

int main(int argc, char **argv)
{
    bool wants_cameras = argc == 3 && !strcmp(argv[2], "cameras");
    if (!wants_cameras && (argc != 3 || strcmp(argv[2], "held-out") != 0)) {
        fputs("usage: far-views DATASET held-out|cameras\n", stderr);
        return 2;
    }
    mote_error err;
    dataset *data = dataset_open(&(dataset_params){.path = argv[1], .holdout = "none"}, &err);
    if (data && wants_cameras)
        print_cameras(data);
    bool ok = data && (wants_cameras || print_held_out(data, &err));
    dataset_close(&data);
    if (!ok)
        fprintf(stderr, "far-views: %s\n", err.message);
    return !ok;
}
