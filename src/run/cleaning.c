#include "run/cleaning.h"

#include "base/alloc.h"
#include "base/thread.h"
#include "edit/source.h"
#include "formats/splats/packing.h"
#include "raster/raster.h"

/* A splat shows in a photo if its blending weights there sum to this many pixels. */
#define LEAST_PIXELS 0.02
#define USUAL_NEAR_PLANE 0.01
/* Masks are rarely exact, so a splat may lie outside this share of them. */
#define TOLERATED_SHARE 0.2

enum {
    MOST_PAIRS = 1 << 24, /* at once */
    SPLATS_PER_TASK = 1 << 14,
    HALF_COVERED = 128,
};

/* Counting the photos that show each splat. */

typedef struct sighting {
    device *dev;
    const splat_cloud *splats;
    buffer means, scales, rotations, opacities, colours;
    raster rast;
    planes scratch;
    float *weights;       /* of one view */
    uint32_t *counts;     /* of photos */
    uint32_t *last_photo; /* that was counted, plus one: a panorama has several views */
} sighting;

static void send_floats(device *dev, buffer *target, const float *values, size_t count)
{
    buffer_reserve(dev, target, count * sizeof *values);
    buffer_send(dev, target, 0, values, count * sizeof *values);
}

static bool send_splats(sighting *job, mote_error *err)
{
    const splat_cloud *splats = job->splats;
    size_t count = splats->header.count;
    float *sizes = allocate(count, 4 * sizeof *sizes, err);
    TRY(sizes);
    float *opacities = sizes + 3 * count;
    for (size_t i = 0; i < 3 * count; i++)
        sizes[i] = portable_expf(splats->scales[i]);
    for (size_t i = 0; i < count; i++)
        opacities[i] = alpha_of_logit(splats->opacities[i]);
    send_floats(job->dev, &job->means, splats->means, 3 * count);
    send_floats(job->dev, &job->scales, sizes, 3 * count);
    send_floats(job->dev, &job->rotations, splats->rotations, 4 * count);
    send_floats(job->dev, &job->opacities, opacities, count);
    buffer_reserve(job->dev, &job->colours, count * sizeof(float[3]));
    buffer_clear(job->dev, &job->colours, count * sizeof(float[3]));
    bool ok = device_wait(job->dev, err);
    free(sizes);
    return ok;
}

static bool count_view(sighting *job, const dataset_view *view, mote_error *err)
{
    const splat_header *header = &job->splats->header;
    camera cam = view->camera;
    cam.position = vec3_sub(cam.position, header->origin);
    raster_splats splats = {header->count,   &job->means,     &job->scales,
                            &job->rotations, &job->opacities, .colours = &job->colours};
    raster_options options = {header->near_plane > 0 ? header->near_plane : USUAL_NEAR_PLANE,
                              .antialiasing_filter = header->antialiasing_filter};
    raster_project(job->dev, &job->rast, &splats, &cam, options);
    TRY(raster_draw(job->dev, &job->rast, (colour){0}, MOST_PAIRS, err) &&
        raster_read_weights(job->dev, &job->rast, &job->scratch, job->weights, err));
    double least = LEAST_PIXELS / cam.width / cam.height;
    for (size_t i = 0; i < header->count; i++) {
        if (job->weights[i] >= least && job->last_photo[i] != view->photo + 1) {
            job->last_photo[i] = (uint32_t)view->photo + 1;
            job->counts[i]++;
        }
    }
    return true;
}

bool mark_well_seen(device *dev, const splat_cloud *splats, const dataset *data, uint32_t least,
                    bool *stays, mote_error *err)
{
    size_t count = splats->header.count;
    sighting job = {dev, splats, .weights = allocate(count, sizeof *job.weights, err),
                    .counts = allocate(count, sizeof *job.counts, err),
                    .last_photo = allocate(count, sizeof *job.last_photo, err)};
    bool ok = job.weights && job.counts && job.last_photo && send_splats(&job, err);
    for (size_t i = 0; ok && i < data->view_count; i++)
        ok = data->views[i].held_out || count_view(&job, &data->views[i], err);
    for (size_t i = 0; ok && i < count; i++)
        stays[i] = job.counts[i] >= least || splat_is_sky(&splats->header, splats->means + 3 * i);
    buffer *all[] = {&job.means, &job.scales, &job.rotations, &job.opacities, &job.colours};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        buffer_free(dev, all[i]);
    buffer_free(dev, &job.scratch.data);
    raster_free(dev, &job.rast);
    free(job.weights);
    free(job.counts);
    free(job.last_photo);
    return ok;
}

/* The visual hull. */

typedef struct mask_votes {
    uint32_t inside, outside;
} mask_votes;

typedef struct carving {
    const splat_cloud *splats;
    const camera *cam;
    image photo;
    mask_votes *votes;
} carving;

static bool vote(void *user, size_t task, mote_error *err)
{
    (void)err;
    const carving *job = user;
    const image *photo = &job->photo;
    const splat_header *header = &job->splats->header;
    for (size_t row = task * SPLATS_PER_TASK;
         row < MIN((task + 1) * SPLATS_PER_TASK, header->count); row++) {
        vec3 seen =
            camera_project(job->cam, vec3_add(header->origin, cloud_mean(job->splats, row)));
        if (!(seen.z > 0 && seen.x >= 0 && seen.x < photo->width && seen.y >= 0 &&
              seen.y < photo->height))
            continue;
        size_t pixel = (size_t)seen.y * photo->width + (size_t)seen.x;
        bool is_inside = photo->pixels[4 * pixel + 3] >= HALF_COVERED &&
                         (!photo->mask || photo->mask[pixel] >= HALF_COVERED);
        job->votes[row].inside += is_inside;
        job->votes[row].outside += !is_inside;
    }
    return true;
}

bool mark_within_masks(const splat_cloud *splats, const dataset *data, bool *stays, mote_error *err)
{
    if (!data->has_alpha && !(data->has_masks && data->mask_count))
        return FAIL_DATA(err,
                         "the photos of %s have no masks in use, and no alpha; add masks, or leave "
                         "out --within-masks",
                         data->source);
    size_t count = splats->header.count;
    carving job = {splats, .votes = allocate(count, sizeof *job.votes, err)};
    bool ok = job.votes;
    for (size_t i = 0; ok && i < data->view_count; i++) {
        const dataset_view *view = &data->views[i];
        if (view->held_out || (!view->has_alpha && !view->has_mask))
            continue;
        job.cam = &view->camera;
        ok = dataset_load_photo(data, i, &job.photo, err) &&
             parallel_for(divide_up(count, SPLATS_PER_TASK), vote, &job, err);
        image_free(&job.photo);
    }
    for (size_t i = 0; ok && i < count; i++) {
        mask_votes own = job.votes[i];
        stays[i] = own.inside && own.outside <= TOLERATED_SHARE * (own.inside + own.outside);
    }
    free(job.votes);
    return ok;
}
