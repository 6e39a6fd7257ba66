#include "dataset/photos/resample.h"

#include "dataset/photos/cubic.h"
#include "dataset/photos/mask.h"

enum {
    RUN = 64,               /* pixels that go through each stage together */
    WIDEST_PACKED_BOX = 16, /* whose sums fit 16 bits */
};

/*
 * Finds the source positions of a run of pixels. Separated from blending, this loop is vectorised.
 */
static void project_run(const camera *stored, const lens_model *lens, double zoom, uint32_t column,
                        uint32_t row, double *restrict x, double *restrict y)
{
    double step = 1 / (stored->fx * zoom);
    double first = (column + 0.5 - stored->cx) * step;
    double v = (row + 0.5 - stored->cy) / (stored->fy * zoom);
    for (int i = 0; i < RUN; i++)
        lens_project_perspective(lens, stored, first + i * step, v, &x[i], &y[i]);
}

static void blend_run(const image *photo, const cubic_table *table, const double *x,
                      const double *y, size_t count, uint8_t *out)
{
    const float *across[RUN], *down[RUN];
    uint8_t taps[RUN][TAPS][TAP_ROW_BYTES];
    for (size_t i = 0; i < count; i++) {
        int left, top;
        across[i] = cubic_locate(table, x[i], photo->width, &left);
        down[i] = cubic_locate(table, y[i], photo->height, &top);
        cubic_gather(photo, left, top, false, taps[i]);
    }
    for (size_t i = 0; i < count; i++)
        cubic_blend(taps[i], across[i], down[i], photo->has_alpha, out + i * 4);
}

bool resample_undistort(const image *photo, const camera *stored, const lens_model *lens,
                        double zoom, image *result, mote_error *err)
{
    TRY(image_create(result, photo->width, photo->height, err));
    result->has_alpha = photo->has_alpha;
    TRY(!photo->mask || mask_create(result, err));
    cubic_table table;
    cubic_fill_table(&table);
    for (uint32_t row = 0; row < photo->height; row++) {
        for (uint32_t column = 0; column < photo->width; column += RUN) {
            double x[RUN], y[RUN];
            project_run(stored, lens, zoom, column, row, x, y);
            size_t count = MIN(photo->width - column, RUN);
            size_t first = (size_t)row * photo->width + column;
            blend_run(photo, &table, x, y, count, result->pixels + first * 4);
            for (size_t i = 0; photo->mask && i < count; i++)
                result->mask[first + i] = mask_around(photo, x[i], y[i]);
        }
    }
    return true;
}

static inline void average_box(const uint8_t *corner, size_t stride, uint32_t factor, uint8_t *out)
{
    uint64_t red = 0, green = 0, blue = 0, alpha = 0;
    for (size_t y = 0; y < factor; y++) {
        const uint8_t *pixel = corner + y * stride;
        for (size_t x = 0; x < factor; x++, pixel += 4) {
            uint64_t weight = pixel[3];
            red += weight * pixel[0];
            green += weight * pixel[1];
            blue += weight * pixel[2];
            alpha += weight;
        }
    }
    if (!alpha)
        return;
    uint64_t area = (uint64_t)factor * factor;
    out[0] = (uint8_t)((red + alpha / 2) / alpha);
    out[1] = (uint8_t)((green + alpha / 2) / alpha);
    out[2] = (uint8_t)((blue + alpha / 2) / alpha);
    out[3] = (uint8_t)((alpha + area / 2) / area);
}

/*
 * The same bytes, much sooner, for a box that is opaque; false for any other. The four sums share a
 * word, and each is divided by multiplying with `inverse_area`, in units of 2^-32.
 */
static inline bool average_opaque_box(const uint8_t *corner, size_t stride, uint32_t factor,
                                      uint64_t inverse_area, uint8_t *out)
{
    uint64_t sums = 0, area = (uint64_t)factor * factor;
    for (size_t y = 0; y < factor; y++)
        for (size_t x = 0; x < factor; x++) {
            const uint8_t *at = corner + y * stride + 4 * x;
            uint64_t pixel = at[0] | at[1] << 8 | at[2] << 16 | (uint32_t)at[3] << 24;
            sums += (pixel | pixel << 24) & 0x00ff00ff00ff00ff;
        }
    if (sums >> 48 != 255 * area)
        return false;
    out[0] = (uint8_t)(((sums & 0xffff) + area / 2) * inverse_area >> 32);
    out[1] = (uint8_t)(((sums >> 32 & 0xffff) + area / 2) * inverse_area >> 32);
    out[2] = (uint8_t)(((sums >> 16 & 0xffff) + area / 2) * inverse_area >> 32);
    out[3] = 255;
    return true;
}

bool resample_reduce(const image *photo, uint32_t factor, image *result, mote_error *err)
{
    TRY(image_create(result, photo->width / factor, photo->height / factor, err));
    result->has_alpha = photo->has_alpha;
    size_t stride = (size_t)photo->width * 4;
    uint8_t *out = result->pixels;
    uint64_t inverse_area = divide_up(1ULL << 32, (uint64_t)factor * factor);
    for (size_t y = 0; y < result->height; y++)
        for (size_t x = 0; x < result->width; x++, out += 4) {
            const uint8_t *corner = photo->pixels + (y * stride + x * 4) * factor;
            if (factor > WIDEST_PACKED_BOX ||
                !average_opaque_box(corner, stride, factor, inverse_area, out))
                average_box(corner, stride, factor, out);
        }
    return !photo->mask || mask_reduce(photo, factor, result, err);
}
