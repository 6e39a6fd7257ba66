#include "dataset/resample.h"

#include "base/alloc.h"

#include <string.h>

enum {
    TAPS = 4,
    TAP_ROW_BYTES = TAPS * 4,
    PHASES = 256, /* positions told apart between two pixels */
    RUN = 64,     /* pixels that go through each stage together */
};

typedef struct cubic_table {
    float weights[PHASES][TAPS];
} cubic_table;

/* Catmull and Rom's spline: it passes through the samples, so it blurs little. */
static void fill_table(cubic_table *table)
{
    for (int phase = 0; phase < PHASES; phase++) {
        float t = (float)phase / PHASES;
        float *weights = table->weights[phase];
        weights[0] = t * (t * (2 - t) - 1) / 2;
        weights[1] = (t * t * (3 * t - 5) + 2) / 2;
        weights[2] = t * (t * (4 - 3 * t) + 1) / 2;
        weights[3] = t * t * (t - 1) / 2;
    }
}

/* The first tap along one axis, and the weights from there on. */
static inline const float *locate(const cubic_table *table, double position, uint32_t size,
                                  int *first)
{
    double inside = position > 0 ? MIN(position, size) : 0;
    unsigned fixed = (unsigned)((inside + 0.5) * PHASES + 0.5);
    *first = (int)(fixed / PHASES) - 2;
    return table->weights[fixed % PHASES];
}

/* Beyond an edge, the edge pixel repeats. */
static inline void gather(const image *photo, int left, int top, uint8_t taps[TAPS][TAP_ROW_BYTES])
{
    int width = (int)photo->width;
    int height = (int)photo->height;
    if (left >= 0 && left + TAPS <= width && top >= 0 && top + TAPS <= height) {
        size_t stride = (size_t)width * 4;
        const uint8_t *corner = photo->pixels + (size_t)top * stride + (size_t)left * 4;
        for (size_t row = 0; row < TAPS; row++)
            memcpy(taps[row], corner + row * stride, TAP_ROW_BYTES);
        return;
    }
    for (int row = 0; row < TAPS; row++) {
        size_t y = (size_t)MIN(MAX(top + row, 0), height - 1);
        const uint8_t *line = photo->pixels + y * photo->width * 4;
        for (int i = 0; i < TAPS; i++) {
            size_t x = (size_t)MIN(MAX(left + i, 0), width - 1);
            memcpy(taps[row] + (size_t)i * 4, line + x * 4, 4);
        }
    }
}

static inline uint8_t to_byte(float value)
{
    int rounded = (int)(value + 0.5F);
    return (uint8_t)MIN(MAX(rounded, 0), 255);
}

/* Columns first, so that the compiler can take a whole row of taps at once. */
static inline void blend_opaque(uint8_t taps[TAPS][TAP_ROW_BYTES], const float *across,
                                const float *down, uint8_t *out)
{
    float columns[TAP_ROW_BYTES];
    for (int i = 0; i < TAP_ROW_BYTES; i++)
        columns[i] = down[0] * (float)taps[0][i] + down[1] * (float)taps[1][i] +
                     down[2] * (float)taps[2][i] + down[3] * (float)taps[3][i];
    float sums[4];
    for (int c = 0; c < 4; c++)
        sums[c] = across[0] * columns[c] + across[1] * columns[4 + c] + across[2] * columns[8 + c] +
                  across[3] * columns[12 + c];
    for (int c = 0; c < 3; c++)
        out[c] = to_byte(sums[c]);
    out[3] = 255;
}

/* Weighted by alpha, so that the colour of empty pixels does not bleed into an outline. */
static void blend_with_alpha(uint8_t taps[TAPS][TAP_ROW_BYTES], const float *across,
                             const float *down, uint8_t *out)
{
    float sums[3] = {0};
    float alpha = 0;
    for (size_t row = 0; row < TAPS; row++) {
        for (size_t i = 0; i < TAPS; i++) {
            const uint8_t *tap = taps[row] + i * 4;
            float weight = down[row] * across[i] * (float)tap[3];
            for (int c = 0; c < 3; c++)
                sums[c] += weight * (float)tap[c];
            alpha += weight;
        }
    }
    out[3] = to_byte(alpha);
    for (int c = 0; c < 3; c++)
        out[c] = out[3] ? to_byte(sums[c] / alpha) : 0;
}

/* Where a run of pixels finds its sources. Kept apart from blending, it becomes vector code. */
static void project_run(const camera *stored, const lens *glass, double zoom, uint32_t column,
                        uint32_t row, double *restrict x, double *restrict y)
{
    double step = 1 / (stored->fx * zoom);
    double first = (column + 0.5 - stored->cx) * step;
    double v = (row + 0.5 - stored->cy) / (stored->fy * zoom);
    for (int i = 0; i < RUN; i++)
        lens_project(glass, stored, first + i * step, v, &x[i], &y[i]);
}

static void blend_run(const image *photo, const cubic_table *table, const double *x,
                      const double *y, size_t count, uint8_t *out)
{
    const float *across[RUN], *down[RUN];
    uint8_t taps[RUN][TAPS][TAP_ROW_BYTES];
    for (size_t i = 0; i < count; i++) {
        int left, top;
        across[i] = locate(table, x[i], photo->width, &left);
        down[i] = locate(table, y[i], photo->height, &top);
        gather(photo, left, top, taps[i]);
    }
    for (size_t i = 0; i < count; i++) {
        if (photo->has_alpha)
            blend_with_alpha(taps[i], across[i], down[i], out + i * 4);
        else
            blend_opaque(taps[i], across[i], down[i], out + i * 4);
    }
}

bool resample_undistort(const image *photo, const camera *stored, const lens *glass, double zoom,
                        image *result, mote_error *err)
{
    TRY(image_create(result, photo->width, photo->height, err));
    result->has_alpha = photo->has_alpha;
    cubic_table table;
    fill_table(&table);
    for (uint32_t row = 0; row < photo->height; row++) {
        for (uint32_t column = 0; column < photo->width; column += RUN) {
            double x[RUN], y[RUN];
            project_run(stored, glass, zoom, column, row, x, y);
            blend_run(photo, &table, x, y, MIN(photo->width - column, RUN),
                      result->pixels + ((size_t)row * photo->width + column) * 4);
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

bool resample_reduce(const image *photo, uint32_t factor, image *result, mote_error *err)
{
    TRY(image_create(result, photo->width / factor, photo->height / factor, err));
    result->has_alpha = photo->has_alpha;
    size_t stride = (size_t)photo->width * 4;
    uint8_t *out = result->pixels;
    for (size_t y = 0; y < result->height; y++)
        for (size_t x = 0; x < result->width; x++, out += 4)
            average_box(photo->pixels + (y * stride + x * 4) * factor, stride, factor, out);
    return true;
}
