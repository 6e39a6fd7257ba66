/* Finding features, and comparing their descriptors. */
#include "selftest/checks.h"
#include "selftest/reference_sift.h"
#include "sfm/nearest.h"

enum {
    BLOBS = 120,
    PIXELS_CHECKED = 150, /* of a plane */
    KEYPOINTS_CHECKED = 24,
};

static void release_sift(device *dev, void *object)
{
    (void)dev;
    sift_free(object);
}

static void release_pointer(device *dev, void *object)
{
    (void)dev;
    free(*(void **)object);
}

static grey_photo sample_blobs(workspace *space, uint32_t width, uint32_t height)
{
    size_t count = (size_t)width * height;
    double *sums = sample_reals(space, count, 124, 132);
    for (int blob = 0; blob < BLOBS; blob++) {
        double x = sample_real(space, 0, width), y = sample_real(space, 0, height);
        double sigma = sample_size(space, 1.2, 6), rise = sample_real(space, -70, 70);
        for (size_t row = 0; row < height; row++)
            for (size_t column = 0; column < width; column++)
                if (fabs((double)column - x) < 4 * sigma)
                    sums[row * width + column] +=
                        rise * exp(-(pow((double)column - x, 2) + pow((double)row - y, 2)) /
                                   (2 * sigma * sigma));
    }
    grey_photo photo = {width, height, .grey = lend_memory(space, count, 1)};
    for (size_t i = 0; i < count; i++)
        photo.grey[i] = sample_to_byte((float)(sums[i] / 255));
    return photo;
}

/* The photo as the first octave's size has it, before any blur. */
static const float *plain_first_plane(workspace *space, const grey_photo *photo, sift_plane plane)
{
    sift_plane own = {0, photo->width, photo->height, photo->width};
    float *grey = lend_memory(space, (size_t)own.width * own.height, sizeof *grey);
    for (size_t i = 0; i < (size_t)own.width * own.height; i++)
        grey[i] = (float)photo->grey[i] / 255;
    float *values = lend_memory(space, (size_t)plane.stride * plane.height, sizeof *values);
    double step = (double)own.width / plane.width;
    for (size_t y = 0; y < plane.height; y++)
        for (size_t x = 0; x < plane.width; x++)
            values[y * plane.stride + x] = (float)reference_plane_value(
                grey, own, ((double)x + 0.5) * step - 0.5, ((double)y + 0.5) * step - 0.5);
    return values;
}

static double blur_between(double from, double to)
{
    return sqrt(to * to - from * from);
}

static void expect_pyramid(trial *test, const sift *finder, const float *pyramid,
                           const grey_photo *photo, bool doubles)
{
    const float *unblurred = plain_first_plane(test->space, photo, finder->octaves[0]);
    for (uint32_t i = 0; i < finder->octave_count * SIFT_PLANES * PIXELS_CHECKED; i++) {
        uint32_t level = i / PIXELS_CHECKED % SIFT_PLANES,
                 octave = i / PIXELS_CHECKED / SIFT_PLANES;
        sift_plane first = finder->octaves[octave];
        int x = (int)(sample_bits(test->space) % first.width);
        int y = (int)(sample_bits(test->space) % first.height);
        double sigma = SIFT_SIGMA * exp2((double)level / SIFT_LEVELS), expected;
        if (level)
            expected = reference_blur(pyramid, sift_plane_of(first, level - 1), x, y,
                                      blur_between(sigma * exp2(-1.0 / SIFT_LEVELS), sigma));
        else if (octave)
            expected = reference_plane_value(
                pyramid, sift_plane_of(finder->octaves[octave - 1], SIFT_LEVELS), 2 * x, 2 * y);
        else
            expected = reference_blur(unblurred, first, x, y,
                                      blur_between(SIFT_PHOTO_SIGMA * (1 + doubles), sigma));
        expect_near(test, "a plane of the pyramid", i,
                    reference_plane_value(pyramid, sift_plane_of(first, level), x, y), expected,
                    1e-3);
    }
}

static const sift_extremum *nearest_extremum(const sift_extremum *all, uint32_t count,
                                             const sift_extremum *wanted)
{
    static const sift_extremum none = {NAN, NAN, NAN, NAN, 0};
    const sift_extremum *best = &none;
    double least = INFINITY;
    for (const sift_extremum *at = all; at < all + count; at++) {
        double distance = vec3_distance((vec3){at->x, at->y, at->level},
                                        (vec3){wanted->x, wanted->y, wanted->level});
        if (at->octave == wanted->octave && distance < least) {
            least = distance;
            best = at;
        }
    }
    return best;
}

/* Fills in keypoints from the reference's extrema, which come in a fixed order. Returns how many.
 */
static uint32_t expect_extrema(trial *test, sift *finder, const float *pyramid, sift_keypoint *keys)
{
    workspace *space = test->space;
    uint32_t count, expected = 0;
    sift_extremum **found = lend_object(space, sizeof(void *), release_pointer);
    *found = sift_find_extrema(finder, &count, &space->failure);
    workspace_require(space, *found);
    for (uint32_t octave = 0; octave < finder->octave_count; octave++) {
        sift_plane plane = finder->octaves[octave];
        uint32_t across = plane.width - 2 * SIFT_BORDER, down = plane.height - 2 * SIFT_BORDER;
        for (uint32_t i = 0; i < across * down * SIFT_LEVELS; i++) {
            sift_extremum plain;
            if (!reference_extremum(pyramid, plane, (int)(SIFT_BORDER + i % across),
                                    (int)(SIFT_BORDER + i / across % down),
                                    (int)(1 + i / across / down), &plain))
                continue;
            plain.octave = octave;
            const sift_extremum *own = nearest_extremum(*found, count, &plain);
            expect_near(test, "an extremum's x", expected, own->x, plain.x, 2e-3);
            expect_near(test, "its y", expected, own->y, plain.y, 2e-3);
            expect_near(test, "its level", expected, own->level, plain.level, 2e-3);
            expect_near(test, "its contrast", expected, own->contrast, plain.contrast, 1e-5);
            keys[expected++ % KEYPOINTS_CHECKED] = sift_keypoint_of(finder, &plain);
        }
    }
    expect_equal(test, "extrema", 0, count, expected);
    expect_between(test, "extrema of the reference", 0, expected, KEYPOINTS_CHECKED, INFINITY);
    return MIN(expected, KEYPOINTS_CHECKED);
}

static void expect_descriptors(trial *test, sift *finder, const float *pyramid,
                               const sift_keypoint *keys, uint32_t count)
{
    workspace *space = test->space;
    float directions[KEYPOINTS_CHECKED * MAX_DIRECTIONS][2];
    descriptor described[KEYPOINTS_CHECKED * MAX_DIRECTIONS];
    workspace_require(space,
                      sift_describe(finder, keys, count, directions, described, &space->failure));
    for (size_t i = 0; i < (size_t)count * MAX_DIRECTIONS; i++) {
        const sift_keypoint *key = &keys[i / MAX_DIRECTIONS];
        double angles[MAX_DIRECTIONS], values[DESCRIPTOR_SIZE];
        bool is_used = i % MAX_DIRECTIONS < reference_directions(pyramid, key, angles);
        double angle = angles[i % MAX_DIRECTIONS];
        expect_near(test, "a direction's cosine", i, directions[i][0], is_used * cos(angle), 2e-3);
        expect_near(test, "its sine", i, directions[i][1], is_used * sin(angle), 2e-3);
        if (!is_used)
            continue;
        reference_descriptor(pyramid, key, atan2f(directions[i][1], directions[i][0]), values);
        for (size_t k = 0; k < DESCRIPTOR_SIZE; k++)
            expect_near(test, "a descriptor's byte", i * DESCRIPTOR_SIZE + k, described[i].bytes[k],
                        values[k], 0.6);
    }
}

static void check_sift_with(trial *test, uint32_t width, uint32_t height, bool doubles)
{
    workspace *space = test->space;
    grey_photo photo = sample_blobs(space, width, height);
    sift *finder = lend_object(space, sizeof *finder, release_sift);
    finder->dev = space->dev;
    workspace_require(space, sift_build_pyramid(finder, &photo, doubles, &space->failure));
    const float *pyramid = fetch_bytes(space, &finder->pyramid, finder->pyramid.size);
    expect_pyramid(test, finder, pyramid, &photo, doubles);
    sift_keypoint keys[KEYPOINTS_CHECKED];
    expect_descriptors(test, finder, pyramid, keys, expect_extrema(test, finder, pyramid, keys));
}

void check_sift(trial *test)
{
    check_sift_with(test, 131, 35, true);
    check_sift_with(test, 77, 91, false);
}

static const uint32_t side_counts[][2] = {{131, 259}, {1, 1}, {0, 5}, {33, 3}};

typedef struct sample_search {
    descriptor_span sides[COUNT_OF(side_counts)][2];
    nearest_two *results[COUNT_OF(side_counts)][2];
} sample_search;

static void get_sides(void *user, size_t index, descriptor_span sides[2])
{
    const sample_search *sample = user;
    sides[0] = sample->sides[index][0];
    sides[1] = sample->sides[index][1];
}

static bool keep_results(void *user, size_t index, const nearest_two *const results[2],
                         mote_error *err)
{
    (void)err;
    const sample_search *sample = user;
    for (size_t side = 0; side < 2; side++)
        for (uint32_t i = 0; i < sample->sides[index][side].count; i++)
            sample->results[index][side][i] = results[side][i];
    return true;
}

/* Some repeat, which makes ties; and some have all their length in a few bytes. */
static descriptor_span sample_descriptors(workspace *space, uint32_t count)
{
    descriptor *all = lend_memory(space, count, sizeof *all);
    for (uint32_t i = 0; i < count; i++) {
        for (size_t k = 0; k < DESCRIPTOR_SIZE; k++)
            all[i].bytes[k] = i % 7 == 3 ? (k < 4) * DESCRIPTOR_MAX_BYTE : sample_bits(space) % 32;
        if (i % 11 == 10)
            all[i] = all[sample_bits(space) % i];
    }
    return (descriptor_span){all, count};
}

static void expect_nearest(trial *test, descriptor_span own, descriptor_span other,
                           const nearest_two *results)
{
    for (uint32_t i = 0; other.count && i < own.count; i++) {
        uint32_t best = 0, second = 0, index = 0;
        for (uint32_t k = 0; k < other.count; k++) {
            uint32_t product = 0;
            for (size_t byte = 0; byte < DESCRIPTOR_SIZE; byte++)
                product += (uint32_t)own.first[i].bytes[byte] * other.first[k].bytes[byte];
            index = product > best ? k : index;
            second = MAX(second, MIN(best, product));
            best = MAX(best, product);
        }
        expect_equal(test, "the nearest", i, results[i].best, NEAREST_KEY(best, index));
        expect_equal(test, "the next nearest", i, results[i].second, second << 16);
    }
}

void check_nearest(trial *test)
{
    workspace *space = test->space;
    sample_search sample;
    for (size_t i = 0; i < COUNT_OF(side_counts); i++) {
        for (size_t side = 0; side < 2; side++) {
            uint32_t count = MIN(side_counts[i][side], nearest_most_descriptors(space->dev));
            sample.sides[i][side] = sample_descriptors(space, count);
            sample.results[i][side] = lend_memory(space, count, sizeof(nearest_two));
        }
    }
    nearest_search search = {COUNT_OF(side_counts), get_sides, keep_results, &sample, ""};
    workspace_require(space,
                      nearest_find(space->dev, &search, &(sfm_progress){0}, &space->failure));
    for (size_t i = 0; i < COUNT_OF(side_counts); i++)
        for (size_t side = 0; side < 2; side++)
            expect_nearest(test, sample.sides[i][side], sample.sides[i][1 - side],
                           sample.results[i][side]);
}
