#include "dataset/checks/features.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "base/random.h"

#include <math.h>

enum {
    LEVELS = 4,
    PATCH_RADIUS = 13,
    MARGIN = PATCH_RADIUS + 2,
    BITS = 64 * ORB_WORDS,
    MAX_MATCH_DISTANCE = 72,
    ANGLE_BINS = 16,
    THUMBNAIL_SIDE = 64,
};

#define LEVEL_RATIO 0.75
/*
 * Between the gradients of two thumbnails. Passers-by and noise leave it higher; moving the camera,
 * lower.
 */
#define MIN_CORRELATION 0.5

typedef struct grey_image {
    int width, height;
    float *values;
} grey_image;

typedef struct corner {
    int x, y;
    float strength;
} corner;

static float at(const grey_image *grey, int x, int y)
{
    return grey->values[y * grey->width + x];
}

/* A box filter, whose boxes are whole pixels. */
static void shrink(const image *photo, grey_image *grey)
{
    for (int y = 0; y < grey->height; y++) {
        size_t top = (size_t)y * photo->height / (size_t)grey->height;
        size_t bottom = (size_t)(y + 1) * photo->height / (size_t)grey->height;
        for (int x = 0; x < grey->width; x++) {
            size_t left = (size_t)x * photo->width / (size_t)grey->width;
            size_t right = (size_t)(x + 1) * photo->width / (size_t)grey->width;
            uint32_t sum = 0;
            for (size_t row = top; row < bottom; row++)
                for (size_t column = left; column < right; column++)
                    sum += photo->pixels[4 * (row * photo->width + column) + 1];
            grey->values[y * grey->width + x] =
                (float)sum / (float)((bottom - top) * (right - left));
        }
    }
}

static void blur_line(float *values, int count, ptrdiff_t stride)
{
    float before = values[0];
    for (int i = 0; i + 1 < count; i++, values += stride) {
        float here = values[0];
        values[0] = 0.25F * (before + 2 * here + values[stride]);
        before = here;
    }
}

static void blur(grey_image *grey, int passes)
{
    while (passes--) {
        for (ptrdiff_t y = 0; y < grey->height; y++)
            blur_line(grey->values + y * grey->width, grey->width, 1);
        for (int x = 0; x < grey->width; x++)
            blur_line(grey->values + x, grey->height, grey->width);
    }
}

/* The Hessian's determinant, which peaks at blobs and corners and ignores edges. */
static float strength_at(const grey_image *grey, int x, int y)
{
    float twice = 2 * at(grey, x, y);
    float xx = at(grey, x - 2, y) + at(grey, x + 2, y) - twice;
    float yy = at(grey, x, y - 2) + at(grey, x, y + 2) - twice;
    float xy = at(grey, x - 1, y - 1) + at(grey, x + 1, y + 1) - at(grey, x - 1, y + 1) -
               at(grey, x + 1, y - 1);
    return xx * yy - xy * xy;
}

static bool is_peak(const grey_image *grey, int x, int y, float strength)
{
    for (int i = 0; i < 25; i++)
        TRY(i == 12 || strength > strength_at(grey, x + i % 5 - 2, y + i / 5 - 2));
    return true;
}

/* Keeps the strongest, in order. Returns how many there are. */
static uint32_t find_corners(const grey_image *grey, corner *best, uint32_t wanted)
{
    uint32_t count = 0;
    for (int y = MARGIN; y < grey->height - MARGIN; y++) {
        for (int x = MARGIN; x < grey->width - MARGIN; x++) {
            float strength = strength_at(grey, x, y);
            if (strength <= (count == wanted ? best[count - 1].strength : 1) ||
                !is_peak(grey, x, y, strength))
                continue;
            count = MIN(count + 1, wanted);
            uint32_t place = count - 1;
            for (; place && best[place - 1].strength < strength; place--)
                best[place] = best[place - 1];
            best[place] = (corner){x, y, strength};
        }
    }
    return count;
}

/* The direction of the patch's intensity centroid. */
static float orientation_of(const grey_image *grey, corner centre)
{
    float across = 0, down = 0;
    for (int y = -PATCH_RADIUS; y <= PATCH_RADIUS; y++) {
        for (int x = -PATCH_RADIUS; x <= PATCH_RADIUS; x++) {
            if (x * x + y * y > PATCH_RADIUS * PATCH_RADIUS)
                continue;
            across += (float)x * at(grey, centre.x + x, centre.y + y);
            down += (float)y * at(grey, centre.x + x, centre.y + y);
        }
    }
    return (float)portable_atan2(down, across);
}

typedef struct sample_point {
    float x, y;
} sample_point;

/* An oriented patch brightens along x, so the two points that a bit compares have the same x. */
static void make_pattern(sample_point pattern[2 * BITS])
{
    /* The label seeds the pattern: another would choose other pairs of photos. */
    uint64_t key = random_key(0, 0, "sketch");
    for (uint64_t bit = 0; bit < BITS; bit++) {
        float x = 0.9F * (2 * random_uniform(key, 3 * bit) - 1);
        for (uint64_t i = 0; i < 2; i++) {
            float y = sqrtf(1 - x * x) * (2 * random_uniform(key, 3 * bit + 1 + i) - 1);
            pattern[2 * bit + i] = (sample_point){PATCH_RADIUS * x, PATCH_RADIUS * y};
        }
    }
}

static orb_keypoint describe(const grey_image *grey, corner centre, const sample_point *pattern)
{
    float angle = orientation_of(grey, centre);
    float cosine = (float)portable_cos(angle), sine = (float)portable_sin(angle);
    orb_keypoint result = {.x = ((float)centre.x + 0.5F) / (float)grey->width,
                           .y = ((float)centre.y + 0.5F) / (float)grey->height,
                           .orientation = (uint8_t)(lrintf(angle * 128 / (float)M_PI) & 255)};
    for (int bit = 0; bit < BITS; bit++) {
        float values[2];
        for (int i = 0; i < 2; i++, pattern++)
            values[i] = at(grey, centre.x + (int)lrintf(cosine * pattern->x - sine * pattern->y),
                           centre.y + (int)lrintf(sine * pattern->x + cosine * pattern->y));
        result.bits[bit / 64] |= (uint64_t)(values[0] < values[1]) << bit % 64;
    }
    return result;
}

static bool is_masked(const image *photo, const orb_keypoint *centre)
{
    size_t x = (size_t)(centre->x * (float)photo->width),
           y = (size_t)(centre->y * (float)photo->height);
    return photo->mask && !photo->mask[y * photo->width + x];
}

bool orb_detect(const image *photo, orb_features *features, mote_error *err)
{
    static const uint32_t quotas[LEVELS] = {192, 144, 104, 72};
    grey_image grey = {.values =
                           allocate((uint64_t)ORB_IMAGE_SIDE * ORB_IMAGE_SIDE, sizeof(float), err)};
    TRY(grey.values);
    sample_point pattern[2 * BITS];
    make_pattern(pattern);
    features->count = 0;
    double scale = fmin((double)ORB_IMAGE_SIDE / MAX(photo->width, photo->height), 1);
    for (int level = 0; level < LEVELS; level++) {
        grey.width = (int)(photo->width * scale);
        grey.height = (int)(photo->height * scale);
        scale *= LEVEL_RATIO;
        if (MIN(grey.width, grey.height) <= 2 * MARGIN)
            break;
        shrink(photo, &grey);
        blur(&grey, 4);
        corner corners[ORB_MAX_KEYPOINTS];
        uint32_t count = find_corners(&grey, corners, quotas[level]);
        for (uint32_t i = 0; i < count; i++) {
            features->keypoints[features->count] = describe(&grey, corners[i], pattern);
            features->count += !is_masked(photo, &features->keypoints[features->count]);
        }
    }
    free(grey.values);
    return true;
}

/*
 * Counts the bits of all words at once, which is faster than popcount where that is no instruction.
 */
static uint32_t hamming_distance(const orb_keypoint *a, const orb_keypoint *b)
{
    uint64_t bytes = 0;
    for (int i = 0; i < ORB_WORDS; i++) {
        uint64_t bits = a->bits[i] ^ b->bits[i];
        bits -= bits >> 1 & 0x5555555555555555;
        bits = (bits & 0x3333333333333333) + (bits >> 2 & 0x3333333333333333);
        bytes += (bits + (bits >> 4)) & 0x0f0f0f0f0f0f0f0f;
    }
    uint64_t halves = (bytes + (bytes >> 8)) & 0x00ff00ff00ff00ff;
    return (uint32_t)(halves * 0x0001000100010001 >> 48);
}

typedef struct nearest {
    uint32_t index;
    uint32_t margin, second_margin; /* by which the distance falls short of BITS */
} nearest;

static void consider(nearest *found, uint32_t index, uint32_t margin)
{
    if (margin > found->margin)
        *found = (nearest){index, margin, found->margin};
    else if (margin > found->second_margin)
        found->second_margin = margin;
}

static uint32_t find_mutual(const orb_features *a, const orb_features *b, orb_match *matches)
{
    nearest for_a[ORB_MAX_KEYPOINTS] = {0}, for_b[ORB_MAX_KEYPOINTS] = {0};
    for (uint32_t i = 0; i < a->count; i++) {
        for (uint32_t j = 0; j < b->count; j++) {
            uint32_t margin = BITS - hamming_distance(&a->keypoints[i], &b->keypoints[j]);
            consider(&for_a[i], j, margin);
            consider(&for_b[j], i, margin);
        }
    }
    uint32_t count = 0;
    for (uint32_t i = 0; i < a->count; i++) {
        uint32_t best = BITS - for_a[i].margin, second = BITS - for_a[i].second_margin;
        if (best <= MAX_MATCH_DISTANCE && 10 * best < 9 * second &&
            for_b[for_a[i].index].index == i)
            matches[count++] = (orb_match){(uint16_t)i, (uint16_t)for_a[i].index};
    }
    return count;
}

static unsigned angle_bin(const orb_features *a, const orb_features *b, orb_match match)
{
    uint8_t angle_difference =
        (uint8_t)(a->keypoints[match.a].orientation - b->keypoints[match.b].orientation);
    return angle_difference * ANGLE_BINS / 256U;
}

uint32_t orb_find_matches(const orb_features *a, const orb_features *b,
                          orb_match matches[ORB_MAX_KEYPOINTS])
{
    uint32_t count = find_mutual(a, b, matches);
    uint32_t votes[ANGLE_BINS] = {0}; /* for a bin and the next */
    for (uint32_t i = 0; i < count; i++) {
        votes[angle_bin(a, b, matches[i])]++;
        votes[(angle_bin(a, b, matches[i]) - 1) % ANGLE_BINS]++;
    }
    unsigned best = 0;
    for (unsigned bin = 1; bin < ANGLE_BINS; bin++)
        best = votes[bin] > votes[best] ? bin : best;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if ((angle_bin(a, b, matches[i]) - best) % ANGLE_BINS < 2)
            matches[kept++] = matches[i];
    return kept;
}

bool photos_coincide(const image *a, const image *b)
{
    float values[2][THUMBNAIL_SIDE * THUMBNAIL_SIDE];
    int width = (int)MIN(MIN(a->width, b->width), THUMBNAIL_SIDE);
    int height = (int)MIN(MIN(a->height, b->height), THUMBNAIL_SIDE);
    grey_image first = {width, height, values[0]}, second = {width, height, values[1]};
    shrink(a, &first);
    shrink(b, &second);
    double shared = 0, own[2] = {0};
    for (int y = 1; y < height; y++) {
        for (int x = 1; x < width; x++) {
            for (int down = 0; down < 2; down++) {
                double p = at(&first, x, y) - at(&first, x - !down, y - down);
                double q = at(&second, x, y) - at(&second, x - !down, y - down);
                shared += p * q;
                own[0] += p * p;
                own[1] += q * q;
            }
        }
    }
    return shared >= MIN_CORRELATION * sqrt(own[0] * own[1]);
}
