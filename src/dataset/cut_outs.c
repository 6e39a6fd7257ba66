#include "dataset/cut_outs.h"

#include "base/alloc.h"
#include "base/file_hash.h"
#include "base/thread.h"
#include "dataset/photos/mask.h"

enum {
    MOST_OUTLINES = 24,
    ALPHA_SAMPLES = 4,
    CELLS = 48,     /* each way; coarse enough to forgive lens distortion and ragged edges */
    RAY_STRIDE = 3, /* in cells */
    DEPTHS = 140,   /* from NEAREST_DEPTH to five times the distance of the focus */
};

#define NEAREST_DEPTH 0.2
#define DEPTH_RATIO 1.0233
#define LEAST_WITH_MASKS 0.9 /* of the photos */
#define LEAST_HIDDEN 0.1     /* of a photo */
#define LEAST_IN_HULL 0.8    /* of the rays through what is kept */

typedef struct outline {
    const capture_frame *frame;
    uint64_t file_hash;
    bool is_kept[CELLS][CELLS]; /* any of the cell */
} outline;

/* Those of an even sample of the photos that have masks. */
typedef struct outline_set {
    const dataset *data;
    size_t count;
    outline all[MOST_OUTLINES];
} outline_set;

static bool read_outline(void *user, size_t index, mote_error *err)
{
    outline *own = &((outline_set *)user)->all[index];
    const capture_frame *frame = own->frame;
    /* A cell takes the least of its pixels, so it is the inverse that tells whether any is kept. */
    image inverse = {.width = CELLS, .height = CELLS};
    bool ok = file_hash_chain(frame->mask, &own->file_hash, err) &&
              mask_read(&inverse, frame->mask, !frame->mask_hides,
                        frame->mask_is_upright ? frame->orientation : 1, CELLS, CELLS, err);
    for (size_t i = 0; ok && i < (size_t)CELLS * CELLS; i++)
        own->is_kept[i / CELLS][i % CELLS] = inverse.mask[i] < 128;
    image_free(&inverse);
    return ok;
}

static void choose_photos(outline_set *set)
{
    const dataset *data = set->data;
    size_t wanted = MIN(data->mask_count, MOST_OUTLINES);
    for (size_t i = 0, passed = 0; i < data->photo_count; i++) {
        const capture_frame *frame = &data->capture->frames[i];
        if (frame->mask && passed++ * wanted >= set->count * data->mask_count)
            set->all[set->count++].frame = frame;
    }
}

static bool hides_little(const outline_set *set, const outline *own)
{
    (void)set;
    size_t hidden = 0;
    for (size_t i = 0; i < (size_t)CELLS * CELLS; i++)
        hidden += !own->is_kept[i / CELLS][i % CELLS];
    return (double)hidden < LEAST_HIDDEN * CELLS * CELLS;
}

/* As with a bonnet, a tripod or an image circle. */
static bool has_twin(const outline_set *set, const outline *own)
{
    for (const outline *other = set->all; other < set->all + set->count; other++)
        if (other != own && other->file_hash == own->file_hash)
            return true;
    return false;
}

/* A place goes on to the left and the right, whatever is hidden above, below or within it. */
static bool reaches_both_sides(const outline_set *set, const outline *own)
{
    vec3 up = camera_from_world(&own->frame->stored, set->data->frame.up);
    bool is_sideways = fabs(up.x) > fabs(up.y);
    bool first = false, last = false;
    for (size_t i = 0; i < CELLS; i++) {
        first |= is_sideways ? own->is_kept[0][i] : own->is_kept[i][0];
        last |= is_sideways ? own->is_kept[CELLS - 1][i] : own->is_kept[i][CELLS - 1];
    }
    return first && last;
}

static bool holds_for_most(const outline_set *set,
                           bool (*test)(const outline_set *, const outline *))
{
    size_t count = 0;
    for (size_t i = 0; i < set->count; i++)
        count += test(set, &set->all[i]);
    return 2 * count > set->count;
}

/* The visual hull (Laurentini 1994): what a third of the photos show, and hardly any hides. */
static bool is_in_hull(const outline_set *set, vec3 point)
{
    size_t showing = 0, hiding = 0;
    for (const outline *own = set->all; own < set->all + set->count; own++) {
        const camera *cam = &own->frame->stored;
        vec3 seen = camera_project(cam, point);
        double x = seen.x / cam->width * CELLS, y = seen.y / cam->height * CELLS;
        if (seen.z > 0 && x >= 0 && x < CELLS && y >= 0 && y < CELLS)
            ++*(own->is_kept[(size_t)y][(size_t)x] ? &showing : &hiding);
    }
    return 3 * showing >= set->count && 10 * hiding <= showing;
}

static bool meets_hull(const outline_set *set, const camera *cam, size_t x, size_t y)
{
    vec3 ray = camera_ray(cam, ((double)x + 0.5) / CELLS * cam->width,
                          ((double)y + 0.5) / CELLS * cam->height);
    double depth = NEAREST_DEPTH * vec3_length(vec3_sub(set->data->frame.focus, cam->position));
    for (int i = 0; i < DEPTHS; i++) {
        if (is_in_hull(set, vec3_add_scaled(cam->position, ray, depth)))
            return true;
        depth *= DEPTH_RATIO;
    }
    return false;
}

/* Whether clearing all that is hidden would leave something for each kept pixel to show. */
static bool agree_on_a_subject(const outline_set *set)
{
    double rays = 0, hits = 0;
    for (const outline *own = set->all; own < set->all + set->count; own++) {
        for (size_t y = RAY_STRIDE / 2; y < CELLS; y += RAY_STRIDE) {
            for (size_t x = RAY_STRIDE / 2; x < CELLS; x += RAY_STRIDE) {
                rays += own->is_kept[y][x];
                hits += own->is_kept[y][x] && meets_hull(set, &own->frame->stored, x, y);
            }
        }
    }
    return hits > LEAST_IN_HULL * rays;
}

/* Sets *doubt to why the masks are no cut-outs, or to NULL. */
static bool find_doubt(const dataset *data, const char **doubt, mote_error *err)
{
    *doubt = "some photos have none";
    if ((double)data->mask_count < LEAST_WITH_MASKS * (double)data->photo_count)
        return true;
    *doubt = "the lens is very wide";
    for (size_t i = 0; i < data->photo_count; i++)
        if (data->capture->frames[i].is_wide)
            return true;
    outline_set *set = allocate(1, sizeof *set, err);
    TRY(set);
    set->data = data;
    choose_photos(set);
    bool ok = parallel_for(set->count, read_outline, set, err);
    *doubt = !ok || holds_for_most(set, hides_little)  ? "they hide little or nothing"
             : holds_for_most(set, has_twin)           ? "they do not move with the view"
             : holds_for_most(set, reaches_both_sides) ? "what they keep runs from side to side"
             : !agree_on_a_subject(set)                ? "they do not outline one subject"
                                                       : NULL;
    free(set);
    return ok;
}

static bool choose_use(dataset *data, const mote_log *log, mote_error *err)
{
    const char *doubt;
    data->masks = MASKS_USE;
    if (!data->mask_count)
        return true;
    TRY(find_doubt(data, &doubt, err));
    if (doubt) {
        notice(log,
               "taking the masks to cover things to ignore, since %s; if they cut out a subject, "
               "set data.masks=empty",
               doubt);
    } else {
        data->masks = MASKS_EMPTY;
        notice(log, "taking the masks to cut out a subject, with nothing around it; if they cover "
                    "things to ignore, set data.masks=use");
    }
    return true;
}

/* A photo that cannot be read is refused when it is loaded. */
static bool is_partly_transparent(const char *file)
{
    image photo = {0};
    mote_error found_on_loading;
    bool is_read = image_read(file, &photo, &found_on_loading);
    size_t count = is_read ? (size_t)photo.width * photo.height : 0, clear = 0;
    for (size_t i = 0; i < count; i++)
        clear += photo.pixels[4 * i + 3] < 128;
    image_free(&photo);
    return (double)clear > LEAST_HIDDEN * (double)count;
}

/* Many programs save an alpha channel that is opaque all over. */
static bool alpha_cuts_out(const dataset *data)
{
    for (size_t i = 0, tried = 0; i < data->view_count; i++) {
        const dataset_view *view = &data->views[i];
        if (!view->has_alpha || view->held_out || i * ALPHA_SAMPLES < tried * data->view_count)
            continue;
        if (is_partly_transparent(views_frame_to_load(data, view->photo)->file))
            return true;
        tried++;
    }
    return false;
}

bool cut_outs_apply(dataset *data, const mote_log *log, mote_error *err)
{
    TRY(data->masks != MASKS_AUTO || choose_use(data, log, err));
    data->is_cut_out = alpha_cuts_out(data);
    for (size_t i = 0; data->masks == MASKS_EMPTY && i < data->view_count; i++)
        if (data->capture->frames[data->views[i].photo].mask)
            data->is_cut_out = data->has_alpha = data->views[i].has_alpha = true;
    return true;
}
