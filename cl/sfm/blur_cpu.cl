/* A Gaussian blur, down and then across, with a work-item per block. Edge pixels repeat. */
#include "base/lanes.h"
#include "sfm/layout.h"

/* Enough sums at once to hide the latency of each. */
#define VECTORS 4
#define RUN (VECTORS * LANES)
#define MARGIN 16

/* The columns from `first` to `end` of one row. */
INLINE void blur_down(global const float *pixels, sift_plane plane, int y, int first, int end,
                      const blur_taps *taps, float *row)
{
    for (int x = first; x < end; x += RUN, row += RUN) {
        float8 sums[VECTORS];
        global const float *middle = pixels + (size_t)y * plane.stride + x;
        UNROLL
        for (size_t i = 0; i < VECTORS; i++)
            sums[i] = taps->weights[0] * GLOBAL8(middle + i * LANES);
        for (int k = 1; k <= (int)taps->radius; k++) {
            global const float *above = middle - (size_t)min(k, y) * plane.stride;
            global const float *below =
                middle + (size_t)min(k, (int)plane.height - 1 - y) * plane.stride;
            UNROLL
            for (size_t i = 0; i < VECTORS; i++)
                sums[i] = fma((float8)taps->weights[k],
                              GLOBAL8(above + i * LANES) + GLOBAL8(below + i * LANES), sums[i]);
        }
        UNROLL
        for (size_t i = 0; i < VECTORS; i++)
            PRIVATE8(row + i * LANES) = sums[i];
    }
}

INLINE void blur_across(const float *row, int count, const blur_taps *taps, global float *result)
{
    for (int x = 0; x < count; x += RUN) {
        float8 sums[VECTORS];
        UNROLL
        for (size_t i = 0; i < VECTORS; i++)
            sums[i] = taps->weights[0] * PRIVATE8(row + x + i * LANES);
        for (int k = 1; k <= (int)taps->radius; k++) {
            UNROLL
            for (size_t i = 0; i < VECTORS; i++)
                sums[i] = fma((float8)taps->weights[k],
                              PRIVATE8(row + x + i * LANES - k) + PRIVATE8(row + x + i * LANES + k),
                              sums[i]);
        }
        UNROLL
        for (size_t i = 0; i < VECTORS; i++)
            GLOBAL8(result + x + i * LANES) = sums[i];
    }
}

KERNEL blur_plane(global float *pyramid, sift_plane from, uint to, blur_taps taps)
{
    uint across = divide_up(from.width, CPU_BLUR_WIDTH), block = get_global_id(0);
    int left = (int)(block % across * CPU_BLUR_WIDTH),
        top = (int)(block / across * CPU_BLUR_HEIGHT);
    int remaining = (int)from.width - left, count = min(remaining, CPU_BLUR_WIDTH);
    int first = max(left - MARGIN, 0), end = left + min(remaining, CPU_BLUR_WIDTH + MARGIN);
    float room[MARGIN + CPU_BLUR_WIDTH + MARGIN + RUN] = {0};
    float *row = room + MARGIN;
    for (int y = top; y < min(top + CPU_BLUR_HEIGHT, (int)from.height); y++) {
        blur_down(pyramid + from.first, from, y, first, end, &taps, row + first - left);
        for (int k = 1; left == 0 && k <= BLUR_MAX_RADIUS; k++)
            row[-k] = row[0];
        for (int x = remaining; x < count + BLUR_MAX_RADIUS; x++)
            row[x] = row[remaining - 1];
        blur_across(row, count, &taps, pyramid + to + (size_t)y * from.stride + left);
    }
}
