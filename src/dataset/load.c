/* From a photo's file to the pictures of its views. */
#include "base/alloc.h"
#include "dataset/dataset.h"
#include "dataset/photos/black_border.h"
#include "dataset/photos/mask.h"
#include "dataset/photos/resample.h"

enum {
    CHEAPEST_FACTOR = 8, /* the reduction at which decoding is cheapest */
    CIRCLE_MARGIN = 2,   /* pixels by which interpolation reaches out */
};

/* A decoded photo with its mask, before it is resampled to views. */
typedef struct source {
    const capture_frame *frame;
    image picture;
    uint32_t factor; /* by which it has been reduced */
} source;

/* Frees the picture and puts *next in its place. Returns `made`. */
static bool replace(image *picture, const image *next, bool made)
{
    image_free(picture);
    *picture = *next;
    return made;
}

/* Gives `target`, which has the size of the photo's picture, the mask in the frame's file. */
static bool read_mask(const dataset *data, const capture_frame *original, const source *photo,
                      image *target, mote_error *err)
{
    const camera *stored = &photo->frame->stored;
    return mask_read(target, original->mask, original->mask_hides != (data->masks == MASKS_INVERT),
                     original->mask_is_upright ? original->orientation : 1,
                     (double)stored->width / photo->factor, (double)stored->height / photo->factor,
                     err);
}

static bool cut_out(const dataset *data, const capture_frame *original, source *photo,
                    mote_error *err)
{
    image outline = {.width = photo->picture.width, .height = photo->picture.height};
    bool ok = read_mask(data, original, photo, &outline, err) &&
              mask_cut_out(&photo->picture, &outline, err);
    image_free(&outline);
    return ok;
}

static bool add_masks(const dataset *data, const capture_frame *original, source *photo,
                      mote_error *err)
{
    const camera *stored = &photo->frame->stored;
    bool is_cut_out = original->mask && data->masks == MASKS_EMPTY;
    TRY(!original->mask || is_cut_out || read_mask(data, original, photo, &photo->picture, err));
    if (black_border_is_possible(data->capture, original)) {
        camera reduced = camera_reduced(stored, photo->factor);
        TRY(black_border_mask(original, &reduced, &photo->picture, err));
        mask_drop_if_full(&photo->picture);
    }
    TRY(!data->alpha_is_mask || !photo->picture.has_alpha || mask_take_alpha(&photo->picture, err));
    return !is_cut_out || cut_out(data, original, photo, err);
}

/* The decoder may reduce by any divisor of `factor`. Free the picture even after a failure. */
static bool decode(const dataset *data, size_t view, uint32_t factor, source *photo,
                   mote_error *err)
{
    size_t index = data->views[view].photo;
    const capture_frame *frame = photo->frame = views_frame_to_load(data, index);
    const image *picture = &photo->picture;
    TRY((data->keeps_stored_colours ? image_read_reduced : image_read_srgb)(
        frame->file, factor, &photo->picture, &photo->factor, err));
    if (picture->width != frame->stored.width / photo->factor ||
        picture->height != frame->stored.height / photo->factor ||
        picture->has_alpha != frame->has_alpha)
        return FAIL_DATA(err,
                         "%s has changed since the dataset was opened; restore it, or start again",
                         frame->file);
    return add_masks(data, &data->capture->frames[index], photo, err);
}

static bool reduce_to(source *photo, uint32_t factor, mote_error *err)
{
    uint32_t rest = factor / photo->factor;
    image next = {0};
    photo->factor = factor;
    return rest == 1 ||
           replace(&photo->picture, &next, resample_reduce(&photo->picture, rest, &next, err));
}

static bool undistort(source *photo, mote_error *err)
{
    const capture_frame *frame = photo->frame;
    camera stored = camera_reduced(&frame->stored, photo->factor);
    image next = {0};
    return frame->zoom == 0 ||
           replace(&photo->picture, &next,
                   resample_undistort(&photo->picture, &stored, &frame->intrinsics.lens,
                                      frame->zoom, &next, err));
}

/*
 * Undistorting first lets the reduction hide the interpolation's slight blur. A decoder's own
 * reduction is not exactly the box filter that data.downscale promises, so only data.max_size uses
 * it.
 */
static bool load_perspective(const dataset *data, size_t view, image *picture, mote_error *err)
{
    const view_resampling *how = &data->resampling[view];
    source photo = {0};
    bool ok = decode(data, view, how->is_capped ? how->factor : 1, &photo, err) &&
              undistort(&photo, err) && reduce_to(&photo, how->factor, err);
    *picture = photo.picture;
    return ok;
}

static bool warp_views(const dataset *data, const source *photo, size_t first, size_t count,
                       image *pictures, mote_error *err)
{
    const capture_frame *frame = photo->frame;
    camera stored = camera_reduced(&frame->stored, photo->factor);
    double circle = frame->circle > 0 ? fmax(frame->circle / photo->factor - CIRCLE_MARGIN, 1) : 0;
    lens_camera source_camera = lens_camera_of(&frame->intrinsics.lens, &stored, circle);
    for (size_t i = 0; i < count; i++)
        TRY(warp_photo(&photo->picture, &source_camera, &data->views[first + i].camera,
                       data->resampling[first + i].has_gaps, &pictures[i], err));
    return true;
}

/* Half of the reduction is done first, cheaply. The warp's own filter does the rest. */
static bool load_warped(const dataset *data, size_t first, size_t count, image *pictures,
                        mote_error *err)
{
    uint32_t early = MAX(data->resampling[first].factor / 2, 1);
    source photo = {0};
    bool ok = decode(data, first, early, &photo, err) && reduce_to(&photo, early, err) &&
              warp_views(data, &photo, first, count, pictures, err);
    image_free(&photo.picture);
    return ok;
}

static bool needs_warp(const dataset *data, size_t photo)
{
    const capture_frame *frame = views_frame_to_load(data, photo);
    return data->capture->frames[photo].is_wide ||
           (frame->intrinsics.lens.kind != LENS_PERSPECTIVE && (frame->zoom > 0 || frame->is_wide));
}

bool dataset_load_views(const dataset *data, size_t first, size_t count, image *pictures,
                        mote_error *err)
{
    for (size_t i = 0; i < count; i++)
        pictures[i] = (image){0};
    bool ok = needs_warp(data, data->views[first].photo)
                  ? load_warped(data, first, count, pictures, err)
                  : load_perspective(data, first, pictures, err);
    for (size_t i = 0; i < count; i++)
        (ok ? mask_drop_if_full : image_free)(&pictures[i]);
    return ok;
}

bool dataset_load_photo(const dataset *data, size_t view, image *photo, mote_error *err)
{
    return dataset_load_views(data, view, 1, photo, err);
}

bool dataset_check_photo(const dataset *data, size_t view, mote_error *err)
{
    source photo = {0};
    bool ok = decode(data, view, CHEAPEST_FACTOR, &photo, err);
    image_free(&photo.picture);
    return ok;
}
