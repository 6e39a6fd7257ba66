#include "dataset/sensor_depth.h"

#include "base/alloc.h"
#include "base/thread.h"
#include "formats/depth_image.h"

/* By which a map's shape may differ from its photo's. */
#define ASPECT_TOLERANCE 0.05
/* ARKit's confidence runs up to this, and some programs stretch it to a byte. */
#define ARKIT_CONFIDENCE 2

enum {
    MAX_PIXELS = 1 << 26, /* of all maps: 512 MiB */
};

typedef struct loading {
    const dataset *data;
    sensor_depths *depths;
    mote_error *problems; /* for each map; the status is MOTE_OK if there is none */
} loading;

static float value_at(const depth_image *picture, double across, double down)
{
    size_t x = MIN((size_t)(across * picture->width), picture->width - 1);
    size_t y = MIN((size_t)(down * picture->height), picture->height - 1);
    return picture->values[y * picture->width + x];
}

static float full_confidence(const depth_image *confidence)
{
    float most = 0;
    for (size_t i = 0; i < (size_t)confidence->width * confidence->height; i++)
        most = fmaxf(most, confidence->values[i]);
    return confidence->is_real        ? fmaxf(most, 1)
           : most <= ARKIT_CONFIDENCE ? ARKIT_CONFIDENCE
                                      : fmaxf(most, UINT8_MAX);
}

/* By the nearest pixel, since a blend of two depths lies on no surface. */
static void resample(const dataset *data, const depth_image *depth, const depth_image *confidence,
                     sensor_map *map)
{
    const dataset_view *view = &data->views[map->view];
    const capture_frame *frame = &data->capture->frames[view->photo];
    camera cam = camera_stretched(&view->camera, map->width, map->height);
    float unit = depth->is_real || data->depth_unit == 0 ? 1 : (float)data->depth_unit;
    float full = full_confidence(confidence);
    sensed_pixel *pixel = map->pixels;
    for (uint32_t row = 0; row < map->height; row++) {
        for (uint32_t column = 0; column < map->width; column++, pixel++) {
            vec3 ray = {(column + 0.5 - cam.cx) / cam.fx, (row + 0.5 - cam.cy) / cam.fy, 1};
            double x, y;
            if (!lens_project(&frame->intrinsics.lens, &frame->stored, ray, &x, &y) ||
                !(x >= 0 && y >= 0 && x < frame->stored.width && y < frame->stored.height))
                continue;
            x /= frame->stored.width, y /= frame->stored.height;
            float value = value_at(depth, x, y);
            float sure = confidence->values ? sample_clamped(value_at(confidence, x, y) / full) : 1;
            /* Kinects mark what they could not measure with the largest number. */
            if (value > 0 && value < CAPTURE_MAX_COORDINATE &&
                (depth->is_real || value < UINT16_MAX))
                *pixel = (sensed_pixel){unit * value, sure * sure};
        }
    }
}

static bool read_like_photo(const char *file, const camera *photo, depth_image *picture,
                            mote_error *err)
{
    double aspect = (double)photo->width / photo->height;
    TRY(depth_image_read(file, aspect, picture, err));
    return fabs(picture->width / aspect / picture->height - 1) <= ASPECT_TOLERANCE ||
           FAIL_DATA(err,
                     "%s is %ux%u, which is not the shape of its photo of %ux%u; turn or crop it "
                     "to match",
                     file, picture->width, picture->height, photo->width, photo->height);
}

static bool load_map(void *user, size_t index, mote_error *err)
{
    const loading *job = user;
    sensor_map *map = &job->depths->maps[index];
    const dataset_view *view = &job->data->views[map->view];
    const capture_frame *frame = &job->data->capture->frames[view->photo];
    mote_error *problem = &job->problems[index];
    if (!view->depth_file)
        return true;
    depth_image depth = {0}, confidence = {0};
    bool ok = true;
    if (frame->is_wide) {
        error_set(problem, MOTE_ERROR_DATA, "%s is for a fisheye or a panorama", view->depth_file);
    } else if (read_like_photo(view->depth_file, &frame->stored, &depth, problem) &&
               (!view->confidence_file ||
                read_like_photo(view->confidence_file, &frame->stored, &confidence, problem))) {
        double pixels = (double)view->camera.width * view->camera.height;
        double most = fmin((double)depth.width * depth.height,
                           (double)MAX_PIXELS / (double)job->depths->count);
        double scale = fmin(sqrt(most / pixels), 1);
        map->width = (uint32_t)fmax(round(view->camera.width * scale), 2);
        map->height = (uint32_t)fmax(round(view->camera.height * scale), 2);
        ok = (map->pixels = allocate((uint64_t)map->width * map->height, sizeof *map->pixels, err));
        if (ok)
            resample(job->data, &depth, &confidence, map);
    } else if (strncmp(problem->message, OUT_OF_MEMORY, strlen(OUT_OF_MEMORY)) == 0) {
        *err = *problem;
        ok = false;
    }
    free(depth.values);
    free(confidence.values);
    return ok;
}

static void report_problems(const loading *job, const mote_log *log)
{
    const mote_error *first = NULL;
    size_t count = 0;
    for (size_t i = job->depths->count; i-- > 0;)
        if (job->problems[i].status != MOTE_OK)
            first = &job->problems[i], count++;
    if (first)
        notice(log, "leaving out %zu depth map%s: %s", count, count == 1 ? "" : "s",
               first->message);
}

static size_t count_usable(const sensor_depths *depths)
{
    size_t count = 0;
    for (size_t i = 0; i < depths->count; i++)
        count += depths->maps[i].pixels != NULL;
    return count;
}

bool sensor_depths_load(sensor_depths *depths, const dataset *data, photo_cache *photos,
                        const mote_log *log, mote_error *err)
{
    *depths = (sensor_depths){.maps = allocate(data->view_count, sizeof *depths->maps, err)};
    TRY(depths->maps);
    for (size_t view = 0; view < data->view_count; view++)
        if (!data->views[view].held_out)
            depths->maps[depths->count++].view = view;
    loading job = {data, depths, allocate(depths->count, sizeof *job.problems, err)};
    bool ok = job.problems && parallel_for(depths->count, load_map, &job, err);
    if (ok)
        report_problems(&job, log);
    free(job.problems);
    /* A phone's poses and depths are in the same metres. */
    TRY(ok &&
        (!count_usable(depths) || (data->is_metric && data->depth_unit > 0 && !data->point_count) ||
         sensor_fit_scale(depths, data, photos, log, err)));
    depths->usable_count = count_usable(depths);
    if (depths->usable_count)
        announce(log, "using the depth maps of %zu of %zu training views", depths->usable_count,
                 depths->count);
    return true;
}

void sensor_depths_free(sensor_depths *depths)
{
    for (size_t i = 0; i < depths->count; i++)
        free(depths->maps[i].pixels);
    free(depths->maps);
    *depths = (sensor_depths){0};
}

const sensed_pixel *sensor_map_at(const sensor_map *map, const dataset *data, vec3 point,
                                  double *depth)
{
    const camera *cam = &data->views[map->view].camera;
    vec3 seen = camera_project(cam, point);
    double x = seen.x / cam->width * map->width, y = seen.y / cam->height * map->height;
    *depth = seen.z;
    return map->pixels && seen.z > 0 && x >= 0 && y >= 0 && x < map->width && y < map->height
               ? &map->pixels[(size_t)y * map->width + (size_t)x]
               : NULL;
}
