/*
 * Copies a dataset four ways, to measure corrections by. Held-out photos are never spoilt.
 * usage: spoil-dataset DATASET FOLDER [DOWNSCALE]
 *
 *     clean.json      as it was
 *     poses.json      each camera turned by half a degree and shifted by 1% of the scene's radius
 *     exposure.json   each photo's exposure changed by up to 0.7 stop, and its red and blue by 10%
 *     figures.json    two figures pasted over a tenth of every third photo
 */
#include "base/alloc.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/number.h"
#include "base/random.h"
#include "base/text.h"
#include "base/thread.h"
#include "dataset/open.h"
#include "formats/camera_json.h"
#include "imaging/poses.h"

#include <stdio.h>

#define TURN (0.5 * M_PI / 180)
#define SHIFT 0.01
#define MOST_STOPS 0.7
#define MOST_TINT 0.1

enum {
    CENTRING_ROUNDS = 20
};

typedef struct copy_job {
    const dataset *data;
    const char *folder;
} copy_job;

static uint8_t exposed(uint8_t srgb, double gain)
{
    double value = srgb / 255.0;
    double light = value <= 0.04045 ? value / 12.92 : pow((value + 0.055) / 1.055, 2.4);
    light = MIN(light * gain, 1);
    value = light <= 0.0031308 ? light * 12.92 : 1.055 * pow(light, 1 / 2.4) - 0.055;
    return (uint8_t)lround(255 * value);
}

static void change_exposure(image *photo, const double gains[3])
{
    for (size_t channel = 0; channel < 3; channel++) {
        uint8_t curve[256];
        for (size_t i = 0; i < COUNT_OF(curve); i++)
            curve[i] = exposed((uint8_t)i, gains[channel]);
        for (size_t i = 0; i < (size_t)photo->width * photo->height; i++)
            photo->pixels[4 * i + channel] = curve[photo->pixels[4 * i + channel]];
    }
}

/* From -1 to 1, and of mean zero over the training photos: none could reveal a shared error. */
static double error_share(const dataset *data, size_t view, const char *purpose)
{
    uint64_t key = random_key(0, 0, purpose);
    double sum = 0;
    for (size_t i = 0; i < data->view_count; i++)
        sum += data->views[i].held_out ? 0 : random_uniform(key, i);
    return 2 *
           (random_uniform(key, view) - sum / (double)(data->view_count - data->held_out_count));
}

typedef struct figure_part {
    double x, y, half_width, half_height; /* of an ellipse, in the figure's heights */
    uint64_t cloth;
} figure_part;

#define FIGURE_AREA 0.19
#define FIGURE_SHARE 0.05

/* Its clothes have random colours, with folds. `side` is the half of the photo that it is in. */
static void paste_figure(image *photo, uint64_t key, int side)
{
    static const figure_part parts[] = {{-0.06, 0.75, 0.055, 0.25, 1},
                                        {0.06, 0.75, 0.055, 0.25, 1},
                                        {0, 0.35, 0.14, 0.23, 2},
                                        {0, 0.07, 0.07, 0.07, 3}};
    double width = photo->width, height = photo->height;
    double size = sqrt(FIGURE_SHARE * width * height / FIGURE_AREA);
    double middle =
        side * width / 2 + 0.14 * size + random_uniform(key, 0) * (width / 2 - 0.28 * size);
    double top = random_uniform(key, 1) * (height - size);
    for (size_t row = 0; row < photo->height; row++) {
        for (size_t column = 0; column < photo->width; column++) {
            double x = ((double)column - middle) / size, y = ((double)row - top) / size;
            uint8_t *pixel = photo->pixels + 4 * (row * photo->width + column);
            for (const figure_part *part = parts; part < parts + COUNT_OF(parts); part++) {
                double u = (x - part->x) / part->half_width, v = (y - part->y) / part->half_height;
                if (u * u + v * v > 1)
                    continue;
                double shade = 0.85 - 0.25 * u * u + 0.15 * sin(70 * y + 9 * sin(25 * x));
                for (size_t c = 0; c < 3; c++)
                    pixel[c] = (uint8_t)(255 * shade *
                                         (0.6 * random_uniform(key, 4 * part->cloth + 3) +
                                          0.4 * random_uniform(key, 4 * part->cloth + c)));
                pixel[3] = 255;
            }
        }
    }
}

/* Names sort by their number, so all copies have their photos in one order. */
#define PHOTO_NAME "photos/%06zu%s.png"
#define EXPOSED "-exposed"
#define VISITED "-visited"

static bool write_photo(const copy_job *job, size_t view, const char *tag, const image *photo,
                        mote_error *err)
{
    file_path file;
    return path_format(&file, err, "%s/" PHOTO_NAME, job->folder, view, tag) &&
           image_write_png(file.text, photo, err);
}

static bool write_visited(const copy_job *job, size_t view, mote_error *err)
{
    image photo = {0};
    bool ok = dataset_load_photo(job->data, view, &photo, err);
    for (int side = 0; ok && view % 3 == 1 && side < 2; side++)
        paste_figure(&photo, random_key((uint64_t)side, view, "figures"), side);
    ok = ok && write_photo(job, view, VISITED, &photo, err);
    image_free(&photo);
    return ok;
}

static bool copy_photo(void *user, size_t view, mote_error *err)
{
    const copy_job *job = user;
    image photo = {0};
    bool ok =
        dataset_load_photo(job->data, view, &photo, err) && write_photo(job, view, "", &photo, err);
    if (ok && !job->data->views[view].held_out) {
        double gain = exp2(MOST_STOPS * error_share(job->data, view, "exposure errors"));
        double red = 1 + MOST_TINT * error_share(job->data, view, "red errors");
        double blue = 1 + MOST_TINT * error_share(job->data, view, "blue errors");
        change_exposure(&photo, (double[]){gain * red, gain, gain * blue});
        ok = write_photo(job, view, EXPOSED, &photo, err) && write_visited(job, view, err);
    }
    image_free(&photo);
    return ok;
}

static vec3 random_vector(uint64_t key, uint64_t index)
{
    return (vec3){random_normal(key, 3 * index), random_normal(key, 3 * index + 1),
                  random_normal(key, 3 * index + 2)};
}

/*
 * The errors have their full sizes but share no motion. A shared one would be the same capture in
 * other coordinates: no training photo shows it, and it would only misplace the held-out cameras.
 */
static void draw_pose_errors(const dataset *data, photo_pose *errors)
{
    uint64_t key = random_key(0, 0, "pose errors");
    const scene_frame *frame = &data->frame;
    for (size_t i = 0; i < data->view_count; i++) {
        const camera *cam = &data->views[i].camera;
        double distance = vec3_length(vec3_sub(frame->focus, cam->position));
        if (!data->views[i].held_out)
            errors[i] = (photo_pose){.delta = {vec3_scale(random_vector(key, 2 * i), SHIFT),
                                               vec3_scale(random_vector(key, 2 * i + 1), TURN)},
                                     .position = vec3_scale(cam->position, 1 / frame->radius),
                                     .forward = cam->forward,
                                     .parallax_sum = distance > 0 ? frame->radius : 0,
                                     .parallax_weight = distance};
    }
    for (int round = 0; round < CENTRING_ROUNDS; round++) {
        poses_remove_shared_motion(errors, data->view_count);
        for (size_t i = 0; i < data->view_count; i++)
            errors[i].delta =
                (pose_delta){vec3_scale(vec3_unit(errors[i].delta.translation), SHIFT),
                             vec3_scale(vec3_unit(errors[i].delta.rotation), TURN)};
    }
}

static bool write_and_free(const copy_job *job, const char *name, text_buffer *text,
                           mote_error *err)
{
    file_path file;
    bool ok = text_check(text, err) && path_join(&file, job->folder, name, err) &&
              file_write_all(file.text, text_string(text), text->length, err);
    text_free(text);
    return ok;
}

/* `errors` may be NULL. `tag` chooses the training photos. */
static bool write_cameras(const copy_job *job, const char *name, const photo_pose *errors,
                          const char *tag, mote_error *err)
{
    const dataset *data = job->data;
    text_buffer json = {0};
    text_add(&json, "{%s\"test_filenames\": [",
             data->point_count ? "\"ply_file_path\": \"points.ply\", " : "");
    for (size_t i = 0, listed = 0; i < data->view_count; i++)
        if (data->views[i].held_out)
            text_add(&json, "%s\"" PHOTO_NAME "\"", listed++ ? ", " : "", i, "");
    text_add(&json, "], \"frames\": [\n");
    for (size_t i = 0; i < data->view_count; i++) {
        camera cam = data->views[i].camera;
        if (errors)
            cam =
                pose_apply(&cam, errors[i].delta, (pose_space){.scene_radius = data->frame.radius});
        text_add(&json, "{\"file_path\": \"" PHOTO_NAME "\", ", i,
                 data->views[i].held_out ? "" : tag);
        camera_json_add(&json, &cam);
        text_add(&json, "}%s\n", i + 1 < data->view_count ? "," : "]}");
    }
    return write_and_free(job, name, &json, err);
}

static bool write_points(const copy_job *job, mote_error *err)
{
    text_buffer ply = {0};
    text_add(&ply,
             "ply\nformat ascii 1.0\nelement vertex %zu\n"
             "property double x\nproperty double y\nproperty double z\n"
             "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n",
             job->data->point_count);
    for (size_t i = 0; i < job->data->point_count; i++) {
        const dataset_point *point = &job->data->points[i];
        text_add(&ply, "%.17g %.17g %.17g %d %d %d\n", point->position.x, point->position.y,
                 point->position.z, point->colour[0], point->colour[1], point->colour[2]);
    }
    return write_and_free(job, "points.ply", &ply, err);
}

static bool write_copies(copy_job *job, mote_error *err)
{
    file_path photos;
    photo_pose *errors = allocate(job->data->view_count, sizeof *errors, err);
    TRY(errors);
    draw_pose_errors(job->data, errors);
    bool ok = path_join(&photos, job->folder, "photos", err) && folder_create(photos.text, err) &&
              parallel_for(job->data->view_count, copy_photo, job, err) && write_points(job, err) &&
              write_cameras(job, "clean.json", NULL, "", err) &&
              write_cameras(job, "poses.json", errors, "", err) &&
              write_cameras(job, "exposure.json", NULL, EXPOSED, err) &&
              write_cameras(job, "figures.json", NULL, VISITED, err);
    free(errors);
    return ok;
}

int main(int argc, char **argv)
{
    int64_t downscale = 1;
    if (argc < 3 || argc > 4 || (argc == 4 && !parse_integer(argv[3], &downscale)) ||
        downscale < 1 || downscale > IMAGE_MAX_SIDE) {
        fputs("usage: spoil-dataset DATASET FOLDER [DOWNSCALE]\n", stderr);
        return 2;
    }
    mote_error err;
    dataset *data =
        dataset_open(&(dataset_params){.path = argv[1], .downscale = (uint32_t)downscale}, &err);
    bool ok = data && write_copies(&(copy_job){data, argv[2]}, &err);
    dataset_close(&data);
    if (!ok)
        fprintf(stderr, "spoil-dataset: %s\n", err.message);
    return !ok;
}
