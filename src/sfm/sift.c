#include "sfm/sift.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "device/program.h"

#include <string.h>

enum {
    MIN_OCTAVE_SIDE = 4 * SIFT_BORDER,
    PIXELS_PER_EXTREMUM = 64, /* for a first guess at their number */
};

#define MASK_MARGIN 2.0 /* sigmas */

static const program_spec pyramid_program = {"sfm/pyramid", .gpu_group_size = 256,
                                             .cpu_group_size = 1};
static const program_spec blur_program = {"sfm/blur", .gpu_group_size = 256, .cpu_group_size = 1};
static const program_spec describe_program = {"sfm/describe", .gpu_group_size = 128,
                                              .cpu_group_size = 1};

static double sigma_at(double level)
{
    return SIFT_SIGMA * portable_exp(level * (M_LN2 / SIFT_LEVELS));
}

static blur_taps taps_between(double from_sigma, double to_sigma)
{
    double variance = to_sigma * to_sigma - from_sigma * from_sigma;
    blur_taps taps = {.radius = (uint32_t)fmin(ceil(3.2 * sqrt(variance)), BLUR_MAX_RADIUS)};
    double weights[BLUR_MAX_RADIUS + 1] = {0}, total = -1;
    for (uint32_t k = 0; k <= taps.radius; k++) {
        weights[k] = portable_exp(-0.5 * k * k / variance);
        total += 2 * weights[k];
    }
    for (uint32_t k = 0; k <= taps.radius; k++)
        taps.weights[k] = (float)(weights[k] / total);
    return taps;
}

static void blur(sift *self, sift_plane from, sift_plane to, blur_taps taps)
{
    bool is_cpu = device_family(self->dev) == FAMILY_CPU;
    LAUNCH_GROUPS(program_get(self->dev, &blur_program), "blur_plane",
                  divide_up(from.width, is_cpu ? CPU_BLUR_WIDTH : GPU_BLUR_SIDE) *
                      divide_up(from.height, is_cpu ? CPU_BLUR_HEIGHT : GPU_BLUR_SIDE),
                  ARG_BUFFER(&self->pyramid), ARG_STRUCT(&from), ARG_UINT(to.first),
                  ARG_STRUCT(&taps));
}

/* Returns the floats that they take. A vector may run past the last. */
static uint64_t plan_octaves(sift *self, uint32_t width, uint32_t height)
{
    uint64_t floats = 0;
    for (self->octave_count = 0;
         self->octave_count < SIFT_MAX_OCTAVES && MIN(width, height) >= MIN_OCTAVE_SIDE;
         width /= 2, height /= 2) {
        uint32_t stride = (uint32_t)round_up(width, SIFT_ROW_ALIGNMENT);
        self->octaves[self->octave_count++] = (sift_plane){(uint32_t)floats, width, height, stride};
        floats += (uint64_t)SIFT_PLANES * stride * height;
    }
    return floats + SIFT_ROW_ALIGNMENT;
}

bool sift_build_pyramid(sift *self, const grey_photo *photo, bool doubles, mote_error *err)
{
    device *dev = self->dev;
    uint64_t floats = plan_octaves(self, photo->width << doubles, photo->height << doubles);
    if (floats > INT32_MAX)
        return FAIL_USAGE(err, "features cannot be found in %ux%u pixels; lower --feature-size",
                          photo->width, photo->height);
    TRY(buffer_expect_size(dev, floats * sizeof(float), "finding features", "--feature-size", err));
    size_t pixels = (size_t)photo->width * photo->height;
    buffer_reserve(dev, &self->pyramid, floats * sizeof(float));
    buffer_reserve(dev, &self->grey, pixels);
    buffer_send(dev, &self->grey, 0, photo->grey, pixels);
    program *code = program_get(dev, &pyramid_program);
    for (uint32_t i = 0; i < self->octave_count; i++) {
        sift_plane octave = self->octaves[i];
        if (i == 0) {
            sift_plane unblurred = sift_plane_of(octave, 1);
            LAUNCH_GROUPS(code, "load_grey", octave.height, ARG_BUFFER(&self->grey),
                          ARG_UINT(doubles), ARG_BUFFER(&self->pyramid), ARG_STRUCT(&unblurred));
            blur(self, unblurred, octave,
                 taps_between(SIFT_PHOTO_SIGMA * (1 + doubles), SIFT_SIGMA));
        } else {
            sift_plane twice_as_blurred = sift_plane_of(self->octaves[i - 1], SIFT_LEVELS);
            LAUNCH_GROUPS(code, "halve_plane", octave.height, ARG_BUFFER(&self->pyramid),
                          ARG_STRUCT(&twice_as_blurred), ARG_STRUCT(&octave));
        }
        for (uint32_t plane = 1; plane < SIFT_PLANES; plane++)
            blur(self, sift_plane_of(octave, plane - 1), sift_plane_of(octave, plane),
                 taps_between(sigma_at(plane - 1), sigma_at(plane)));
    }
    return true;
}

static bool count_extrema(sift *self, uint32_t capacity, uint32_t *count, mote_error *err)
{
    device *dev = self->dev;
    buffer_reserve(dev, &self->extrema, (uint64_t)capacity * sizeof(sift_extremum));
    buffer_reserve(dev, &self->extremum_count, sizeof *count);
    buffer_clear(dev, &self->extremum_count, sizeof *count);
    for (uint32_t i = 0; i < self->octave_count; i++)
        LAUNCH_GROUPS(program_get(dev, &pyramid_program), "find_extrema",
                      self->octaves[i].height - 2 * SIFT_BORDER, ARG_BUFFER(&self->pyramid),
                      ARG_STRUCT(&self->octaves[i]), ARG_UINT(i), ARG_BUFFER(&self->extrema),
                      ARG_UINT(capacity), ARG_BUFFER(&self->extremum_count));
    return buffer_read(dev, &self->extremum_count, 0, count, sizeof *count, err);
}

sift_extremum *sift_find_extrema(sift *self, uint32_t *count, mote_error *err)
{
    uint32_t capacity = self->octaves->width * self->octaves->height / PIXELS_PER_EXTREMUM + 1;
    if (!count_extrema(self, capacity, count, err) ||
        (*count > capacity && !count_extrema(self, *count, count, err)))
        return NULL;
    sift_extremum *extrema = allocate(*count, sizeof *extrema, err);
    if (extrema &&
        buffer_read(self->dev, &self->extrema, 0, extrema, *count * sizeof *extrema, err))
        return extrema;
    free(extrema);
    return NULL;
}

sift_keypoint sift_keypoint_of(const sift *self, const sift_extremum *extremum)
{
    return (sift_keypoint){
        sift_plane_of(self->octaves[extremum->octave], (uint32_t)lroundf(extremum->level)),
        extremum->x, extremum->y, .sigma = (float)sigma_at(extremum->level)};
}

bool sift_describe(sift *self, const sift_keypoint *keypoints, uint32_t count,
                   float (*directions)[2], descriptor *descriptors, mote_error *err)
{
    device *dev = self->dev;
    size_t slots = (size_t)count * MAX_DIRECTIONS;
    buffer_reserve(dev, &self->keypoints, count * sizeof *keypoints);
    buffer_reserve(dev, &self->directions, slots * sizeof *directions);
    buffer_reserve(dev, &self->descriptors, slots * sizeof *descriptors);
    buffer_send(dev, &self->keypoints, 0, keypoints, count * sizeof *keypoints);
    LAUNCH_GROUPS(program_get(dev, &describe_program), "describe_keypoints", count,
                  ARG_BUFFER(&self->pyramid), ARG_BUFFER(&self->keypoints),
                  ARG_BUFFER(&self->directions), ARG_BUFFER(&self->descriptors));
    return buffer_read(dev, &self->directions, 0, directions, slots * sizeof *directions, err) &&
           buffer_read(dev, &self->descriptors, 0, descriptors, slots * sizeof *descriptors, err);
}

/* An extremum, in the grey picture's pixels. */
typedef struct candidate {
    float rank, x, y, sigma;
    const sift_extremum *extremum;
} candidate;

static int compare_candidates(const void *first, const void *second)
{
    const candidate *a = first, *b = second;
    const float keys[][2] = {{b->rank, a->rank},
                             {a->y, b->y},
                             {a->x, b->x},
                             {a->extremum->level, b->extremum->level},
                             {a->sigma, b->sigma}};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (keys[i][0] != keys[i][1])
            return keys[i][0] < keys[i][1] ? -1 : 1;
    return 0;
}

static bool is_clear_of_mask(const grey_photo *photo, const candidate *at)
{
    if (!photo->colours.mask && !photo->colours.has_alpha)
        return true;
    for (int down = -1; down <= 1; down++)
        for (int right = -1; right <= 1; right++)
            TRY(grey_photo_shows(photo, at->x + right * MASK_MARGIN * at->sigma,
                                 at->y + down * MASK_MARGIN * at->sigma));
    return true;
}

/*
 * Those that are large and strong, which are the likeliest to be found in another photo. Two
 * extrema can lead to one peak. Returns how many are chosen.
 */
static uint32_t choose(const grey_photo *photo, bool doubles, const sift_extremum *extrema,
                       uint32_t count, uint32_t most, candidate *chosen)
{
    uint32_t shown = 0, kept = 0;
    for (const sift_extremum *at = extrema; at < extrema + count; at++) {
        float step = (float)(1U << at->octave), zoom = doubles ? 0.5F : 1;
        float sigma = (float)sigma_at(at->level) * step * zoom;
        chosen[shown] = (candidate){at->contrast * sigma, (at->x * step + 0.5F) * zoom,
                                    (at->y * step + 0.5F) * zoom, sigma, at};
        shown += is_clear_of_mask(photo, &chosen[shown]);
    }
    qsort(chosen, shown, sizeof *chosen, compare_candidates);
    for (uint32_t i = 0; i < shown && kept < most; i++)
        if (!kept || compare_candidates(&chosen[kept - 1], &chosen[i]) != 0)
            chosen[kept++] = chosen[i];
    return kept;
}

static feature feature_of(const grey_photo *photo, const candidate *at, uint8_t rank)
{
    double across = photo->extent[0] / photo->width, down = photo->extent[1] / photo->height;
    feature found = {(float)(at->x * across), (float)(at->y * down), (float)(at->sigma * across),
                     .rank = rank};
    memcpy(found.colour, grey_photo_colour(photo, at->x, at->y), sizeof found.colour);
    return found;
}

static bool describe(sift *self, const grey_photo *photo, const candidate *chosen, uint32_t count,
                     uint32_t most, feature_set *found, mote_error *err)
{
    size_t slots = (size_t)count * MAX_DIRECTIONS;
    sift_keypoint *keypoints = allocate(count, sizeof *keypoints, err);
    float(*directions)[2] = allocate(slots, sizeof *directions, err);
    descriptor *descriptors = allocate(slots, sizeof *descriptors, err);
    bool ok = keypoints && directions && descriptors &&
              feature_set_create(found, (uint32_t)MIN(slots, most), err);
    for (uint32_t i = 0; ok && i < count; i++)
        keypoints[i] = sift_keypoint_of(self, chosen[i].extremum);
    ok = ok && sift_describe(self, keypoints, count, directions, descriptors, err);
    found->count = 0;
    for (size_t i = 0; ok && i < slots && found->count < most; i++) {
        if (directions[i][0] == 0 && directions[i][1] == 0)
            continue;
        found->features[found->count] =
            feature_of(photo, &chosen[i / MAX_DIRECTIONS], i % MAX_DIRECTIONS);
        found->descriptors[found->count++] = descriptors[i];
    }
    free(keypoints);
    free(directions);
    free(descriptors);
    return ok;
}

bool sift_find_features(sift *self, const grey_photo *photo, bool doubles, uint32_t most,
                        feature_set *found, mote_error *err)
{
    *found = (feature_set){0};
    uint32_t count;
    TRY(sift_build_pyramid(self, photo, doubles, err));
    sift_extremum *extrema = sift_find_extrema(self, &count, err);
    candidate *chosen = extrema ? allocate(count, sizeof *chosen, err) : NULL;
    bool ok =
        chosen && describe(self, photo, chosen,
                           choose(photo, doubles, extrema, count, most, chosen), most, found, err);
    free(extrema);
    free(chosen);
    return ok;
}

void sift_free(sift *self)
{
    buffer *all[] = {&self->grey,      &self->pyramid,    &self->extrema,    &self->extremum_count,
                     &self->keypoints, &self->directions, &self->descriptors};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        buffer_free(self->dev, all[i]);
}
