#include "sfm/grey_photo.h"

#include "base/alloc.h"
#include "dataset/photos/mask.h"

#include <string.h>

enum {
    HALF_SHOWN = 128
};

/* BT.709's luma over black, in 256ths of a level. */
static uint32_t luma(const uint8_t *pixel)
{
    uint32_t sum = 54U * pixel[0] + 183U * pixel[1] + 19U * pixel[2];
    return pixel[3] == UINT8_MAX ? sum : sum * pixel[3] / UINT8_MAX;
}

/* The sum of a row's values up to a place along it, from their running sums. */
static double sum_before(const double *sums, double place, uint32_t count)
{
    uint32_t whole = MIN((uint32_t)place, count - 1);
    return sums[whole] + (place - whole) * (sums[whole + 1] - sums[whole]);
}

/* Each pixel is the mean over its area. `sums` has room for a row of the colours, and one more. */
static void reduce_row(const grey_photo *photo, uint32_t y, double *sums)
{
    const image *from = &photo->colours;
    double across = (double)from->width / photo->width, down = (double)from->height / photo->height;
    double top = y * down, bottom = fmin(top + down, from->height);
    memset(sums, 0, (from->width + 1) * sizeof *sums);
    for (uint32_t row = (uint32_t)top; row < bottom; row++) {
        double share = fmin(row + 1, bottom) - fmax(row, top);
        const uint8_t *pixels = from->pixels + (size_t)4 * row * from->width;
        for (size_t x = 0; x < from->width; x++)
            sums[x + 1] += share * luma(pixels + 4 * x);
    }
    for (uint32_t x = 0; x < from->width; x++)
        sums[x + 1] += sums[x];
    double scale = 1 / (256 * across * down);
    for (uint32_t x = 0; x < photo->width; x++) {
        double sum = sum_before(sums, (x + 1) * across, from->width) -
                     sum_before(sums, x * across, from->width);
        photo->grey[(size_t)y * photo->width + x] = (uint8_t)(sum * scale + 0.5);
    }
}

static bool make_grey(grey_photo *photo, mote_error *err)
{
    const image *from = &photo->colours;
    size_t count = (size_t)photo->width * photo->height;
    photo->grey = allocate(count, 1, err);
    TRY(photo->grey);
    if (count == (size_t)from->width * from->height) {
        for (size_t i = 0; i < count; i++)
            photo->grey[i] = (uint8_t)((luma(from->pixels + 4 * i) + 128) >> 8);
        return true;
    }
    double *sums = allocate(from->width + 1, sizeof *sums, err);
    TRY(sums);
    for (uint32_t y = 0; y < photo->height; y++)
        reduce_row(photo, y, sums);
    free(sums);
    return true;
}

bool grey_photo_load(grey_photo *photo, const grey_request *request, mote_error *err)
{
    *photo = (grey_photo){0};
    image *colours = &photo->colours;
    uint32_t factor = 1, done;
    while (MAX(request->width, request->height) / (2 * factor) >= request->longest_side &&
           MIN(request->width, request->height) >= 2 * factor)
        factor *= 2;
    TRY(image_read_srgb(request->file, factor, colours, &done, err));
    TRY(!request->mask ||
        mask_read(colours, request->mask, request->mask_hides, 1, (double)request->width / done,
                  (double)request->height / done, err));
    double scale = fmin((double)request->longest_side / MAX(colours->width, colours->height), 1);
    photo->width = (uint32_t)fmax(round(colours->width * scale), 1);
    photo->height = (uint32_t)fmax(round(colours->height * scale), 1);
    photo->extent[0] = (double)colours->width * done;
    photo->extent[1] = (double)colours->height * done;
    return make_grey(photo, err);
}

void grey_photo_free(grey_photo *photo)
{
    image_free(&photo->colours);
    free(photo->grey);
    *photo = (grey_photo){0};
}

static size_t pixel_at(const grey_photo *photo, double x, double y)
{
    const image *colours = &photo->colours;
    double column = MIN(MAX(x * colours->width / photo->width, 0), colours->width - 1);
    double row = MIN(MAX(y * colours->height / photo->height, 0), colours->height - 1);
    return (size_t)row * colours->width + (size_t)column;
}

bool grey_photo_shows(const grey_photo *photo, double x, double y)
{
    size_t pixel = pixel_at(photo, x, y);
    return photo->colours.pixels[4 * pixel + 3] >= HALF_SHOWN &&
           (!photo->colours.mask || photo->colours.mask[pixel] >= HALF_SHOWN);
}

const uint8_t *grey_photo_colour(const grey_photo *photo, double x, double y)
{
    return photo->colours.pixels + 4 * pixel_at(photo, x, y);
}

static uint64_t column_difference(const grey_photo *photo, uint32_t a, uint32_t b)
{
    uint64_t sum = 0;
    for (const uint8_t *row = photo->grey; row < photo->grey + (size_t)photo->width * photo->height;
         row += photo->width)
        sum += (uint64_t)abs(row[a] - row[b]);
    return sum;
}

/* Across the seam, it must change less than it does over a few degrees on each side. */
bool grey_photo_wraps_round(const grey_photo *photo)
{
    uint32_t last = photo->width - 1, step = photo->width / 32;
    return 3 * column_difference(photo, 0, last) <
           column_difference(photo, 0, step) + column_difference(photo, last, last - step);
}
