#include "viewer/paint.h"

#include "base/alloc.h"
#include "geometry/quantile.h"

#define SOLID_ALPHA 0.25F
/* The share of the depths that is left beyond each end of the scale. */
#define OUTLYING_DEPTHS 0.02

enum {
    DEPTH_SAMPLES_ACROSS = 64
};

/* Far to near, with lightness rising evenly. The page's legend has the same colours. */
static const float depth_colours[][3] = {
    {28, 32, 84}, {38, 96, 148}, {52, 162, 150}, {168, 208, 110}, {255, 240, 190},
};

static void paint_planes(const drawn_frame *drawn, bool is_alpha, uint8_t *out)
{
    for (size_t y = 0; y < drawn->height; y++) {
        const float *red = frame_row(drawn, is_alpha ? PLANE_ALPHA : PLANE_RED, y);
        const float *green = frame_row(drawn, is_alpha ? PLANE_ALPHA : PLANE_GREEN, y);
        const float *blue = frame_row(drawn, is_alpha ? PLANE_ALPHA : PLANE_BLUE, y);
        for (size_t x = 0, width = drawn->width; x < width; x++, out += 4) {
            out[0] = sample_to_byte(red[x]);
            out[1] = sample_to_byte(green[x]);
            out[2] = sample_to_byte(blue[x]);
            out[3] = 255;
        }
    }
}

double paint_depth_at(const drawn_frame *drawn, size_t x, size_t y)
{
    float alpha = frame_row(drawn, PLANE_ALPHA, y)[x];
    return alpha >= SOLID_ALPHA ? frame_row(drawn, PLANE_DEPTH, y)[x] / alpha : NAN;
}

static depth_range find_range(const drawn_frame *drawn)
{
    float depths[DEPTH_SAMPLES_ACROSS * DEPTH_SAMPLES_ACROSS];
    size_t count = 0;
    for (size_t y = 0; y < drawn->height; y += divide_up(drawn->height, DEPTH_SAMPLES_ACROSS)) {
        for (size_t x = 0; x < drawn->width; x += divide_up(drawn->width, DEPTH_SAMPLES_ACROSS)) {
            depths[count] = (float)paint_depth_at(drawn, x, y);
            count += isnormal(depths[count]) && depths[count] > 0;
        }
    }
    if (!count)
        return (depth_range){0};
    size_t outlying = (size_t)(OUTLYING_DEPTHS * (double)count);
    return (depth_range){float_at_rank(depths, 1, count, outlying),
                         float_at_rank(depths, 1, count, count - 1 - outlying)};
}

/*
 * The scale is linear in inverse depth, so that a far background leaves the subject enough colours.
 */
static void paint_depth(const drawn_frame *drawn, depth_range range, uint8_t *out)
{
    const size_t spans = COUNT_OF(depth_colours) - 1;
    float farthest = 1 / range.far;
    float scale = 1 / (1 / range.near - farthest);
    for (size_t y = 0; y < drawn->height; y++) {
        const float *weighted = frame_row(drawn, PLANE_DEPTH, y);
        const float *alpha = frame_row(drawn, PLANE_ALPHA, y);
        for (size_t x = 0; x < drawn->width; x++, out += 4) {
            float place =
                sample_clamped((alpha[x] / weighted[x] - farthest) * scale) * (float)spans;
            size_t span = MIN((size_t)place, spans - 1);
            float share = place - (float)span;
            for (size_t channel = 0; channel < 3; channel++)
                out[channel] = (uint8_t)(sample_clamped(alpha[x]) *
                                         (depth_colours[span][channel] * (1 - share) +
                                          depth_colours[span + 1][channel] * share));
            out[3] = 255;
        }
    }
}

typedef struct bilinear_taps {
    size_t first, second;
    float share; /* of the second */
} bilinear_taps;

static bilinear_taps find_taps(size_t place, uint32_t large, uint32_t small)
{
    float at = MAX(((float)place + 0.5F) * (float)small / (float)large - 0.5F, 0);
    return (bilinear_taps){(size_t)at, MIN((size_t)at + 1, small - 1), at - floorf(at)};
}

static float blend(const uint8_t *row, bilinear_taps across)
{
    return (float)row[4 * across.first] * (1 - across.share) +
           (float)row[4 * across.second] * across.share;
}

static void enlarge(const image *small, image *large)
{
    uint8_t *out = large->pixels;
    for (size_t y = 0; y < large->height; y++) {
        bilinear_taps down = find_taps(y, large->height, small->height);
        const uint8_t *upper = small->pixels + 4 * down.first * small->width;
        const uint8_t *lower = small->pixels + 4 * down.second * small->width;
        for (size_t x = 0; x < large->width; x++) {
            bilinear_taps across = find_taps(x, large->width, small->width);
            for (size_t channel = 0; channel < 4; channel++)
                *out++ = (uint8_t)lrintf(blend(upper + channel, across) * (1 - down.share) +
                                         blend(lower + channel, across) * down.share);
        }
    }
}

bool paint_frame(const drawn_frame *drawn, const frame_request *wanted, image *picture,
                 depth_range *range, mote_error *err)
{
    TRY(image_create(picture, drawn->width, drawn->height, err));
    if (wanted->mode == FRAME_DEPTH) {
        *range = find_range(drawn);
        paint_depth(drawn, *range, picture->pixels);
    } else if (wanted->mode == FRAME_NORMAL) {
        frame_paint_normals(drawn, 4, picture->pixels);
    } else {
        paint_planes(drawn, wanted->mode == FRAME_ALPHA, picture->pixels);
    }
    bool ok = true;
    if (drawn->width != wanted->cam.width || drawn->height != wanted->cam.height) {
        image small = *picture;
        *picture = (image){0};
        ok = image_create(picture, wanted->cam.width, wanted->cam.height, err);
        if (ok)
            enlarge(&small, picture);
        image_free(&small);
    }
    picture->has_alpha = false;
    return ok;
}

void paint_background(image *photo, colour background)
{
    const float behind[] = {background.red, background.green, background.blue};
    size_t count = photo->has_alpha ? (size_t)photo->width * photo->height : 0;
    for (uint8_t *pixel = photo->pixels; count-- > 0; pixel += 4) {
        float alpha = (float)pixel[3] / 255;
        for (size_t channel = 0; channel < 3; channel++)
            pixel[channel] =
                sample_to_byte((float)pixel[channel] / 255 * alpha + behind[channel] * (1 - alpha));
        pixel[3] = 255;
    }
    photo->has_alpha = false;
}
