#include "dataset/photos/mask.h"

#include "base/alloc.h"

#include <string.h>

/* Pixels along one axis, from `first` up to but not including `end`. */
typedef struct span {
    size_t first, end;
} span;

static size_t pixel_count(const image *picture)
{
    return (size_t)picture->width * picture->height;
}

bool mask_create(image *picture, mote_error *err)
{
    picture->mask = allocate(pixel_count(picture), 1, err);
    return picture->mask != NULL;
}

/* Those that a range touches by more than rounding; at least one. */
static span span_of(double from, double to, uint32_t size)
{
    const double slack = 1e-3;
    size_t first = from > 0 ? (size_t)MIN(from + slack, size - 1) : 0;
    size_t end = to > 0 ? (size_t)MIN(to + 1 - slack, size) : 0;
    return (span){first, MAX(end, first + 1)};
}

static uint8_t least_in(const image *picture, span across, span down)
{
    uint8_t least = 255;
    for (size_t y = down.first; y < down.end; y++)
        for (size_t x = across.first; x < across.end; x++)
            least = MIN(least, picture->mask[y * picture->width + x]);
    return least;
}

uint8_t mask_around(const image *picture, double x, double y)
{
    return least_in(picture, span_of(x - MASK_REACH, x + MASK_REACH, picture->width),
                    span_of(y - MASK_REACH, y + MASK_REACH, picture->height));
}

/* A pixel of the result spans `step_x` by `step_y` of the source's. */
static bool stretch(const image *source, double step_x, double step_y, image *result,
                    mote_error *err)
{
    TRY(mask_create(result, err));
    uint8_t *out = result->mask;
    for (uint32_t y = 0; y < result->height; y++) {
        span down = span_of(y * step_y, (y + 1) * step_y, source->height);
        for (uint32_t x = 0; x < result->width; x++)
            *out++ = least_in(source, span_of(x * step_x, (x + 1) * step_x, source->width), down);
    }
    return true;
}

bool mask_reduce(const image *picture, uint32_t factor, image *result, mote_error *err)
{
    return stretch(picture, factor, factor, result, err);
}

static bool is_opaque(const image *picture)
{
    for (size_t i = 0; picture->has_alpha && i < pixel_count(picture); i++)
        TRY(picture->pixels[i * 4 + 3] == 255);
    return true;
}

/*
 * Editors add an alpha channel that means nothing, and label maps mark what to keep with a 1 or a
 * colour. So the mask is alpha if that varies, else the brightest channel, scaled so that its
 * largest value is full.
 */
static bool interpret(image *drawn, bool is_inverted, mote_error *err)
{
    TRY(mask_create(drawn, err));
    bool by_colour = is_opaque(drawn);
    unsigned greatest = 1;
    for (size_t i = 0; i < pixel_count(drawn); i++) {
        const uint8_t *pixel = drawn->pixels + i * 4;
        drawn->mask[i] = by_colour ? MAX(pixel[0], MAX(pixel[1], pixel[2])) : pixel[3];
        greatest = MAX(greatest, drawn->mask[i]);
    }
    uint8_t weights[256];
    for (unsigned value = 0; value <= greatest; value++)
        weights[value] = (uint8_t)((is_inverted ? greatest - value : value) * 255 / greatest);
    for (size_t i = 0; i < pixel_count(drawn); i++)
        drawn->mask[i] = weights[drawn->mask[i]];
    return true;
}

/* From the mask of a picture as an EXIF orientation shows it, to that of the picture as stored. */
static bool undo_orientation(image *drawn, int orientation, mote_error *err)
{
    bool is_sideways = orientation >= IMAGE_EXIF_SIDEWAYS;
    bool flips_x = orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8;
    bool flips_y = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    image stored = {.width = is_sideways ? drawn->height : drawn->width,
                    .height = is_sideways ? drawn->width : drawn->height};
    TRY(mask_create(&stored, err));
    for (size_t y = 0; y < stored.height; y++) {
        for (size_t x = 0; x < stored.width; x++) {
            size_t u = flips_x ? stored.width - 1 - x : x, v = flips_y ? stored.height - 1 - y : y;
            stored.mask[y * stored.width + x] =
                drawn->mask[is_sideways ? u * drawn->width + v : v * drawn->width + u];
        }
    }
    image_free(drawn);
    *drawn = stored;
    return true;
}

bool mask_read(image *picture, const char *file, bool is_inverted, int orientation, double width,
               double height, mote_error *err)
{
    image drawn;
    TRY(image_read(file, &drawn, err));
    bool ok = interpret(&drawn, is_inverted, err) &&
              (orientation <= 1 || undo_orientation(&drawn, orientation, err)) &&
              stretch(&drawn, drawn.width / width, drawn.height / height, picture, err);
    image_free(&drawn);
    return ok;
}

bool mask_ensure(image *picture, mote_error *err)
{
    if (!picture->mask) {
        TRY(mask_create(picture, err));
        memset(picture->mask, 255, pixel_count(picture));
    }
    return true;
}

bool mask_take_alpha(image *picture, mote_error *err)
{
    TRY(mask_ensure(picture, err));
    for (size_t i = 0; i < pixel_count(picture); i++) {
        uint8_t *alpha = &picture->pixels[i * 4 + 3];
        picture->mask[i] = (uint8_t)((picture->mask[i] * *alpha + 127) / 255);
        *alpha = 255;
    }
    picture->has_alpha = false;
    return true;
}

bool mask_cut_out(image *picture, const image *outline, mote_error *err)
{
    picture->has_alpha = true;
    if (mask_hides_all(outline)) {
        TRY(mask_ensure(picture, err));
        memset(picture->mask, 0, pixel_count(picture));
        return true;
    }
    for (size_t i = 0; i < pixel_count(picture); i++) {
        uint8_t *alpha = &picture->pixels[i * 4 + 3];
        *alpha = (uint8_t)((outline->mask[i] * *alpha + 127) / 255);
    }
    return true;
}

static bool has_even_mask(const image *picture, uint8_t weight)
{
    TRY(picture->mask);
    for (size_t i = 0; i < pixel_count(picture); i++)
        TRY(picture->mask[i] == weight);
    return true;
}

bool mask_hides_all(const image *picture)
{
    return has_even_mask(picture, 0);
}

void mask_drop_if_full(image *picture)
{
    if (!has_even_mask(picture, 255))
        return;
    free(picture->mask);
    picture->mask = NULL;
}
