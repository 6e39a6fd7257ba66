/* A Gaussian blur, down and then across, with a work-group per tile. Edge pixels repeat. */
#include "base/prelude.h"
#include "sfm/layout.h"

#define SIDE GPU_BLUR_SIDE
#define WIDE (SIDE + 2 * BLUR_MAX_RADIUS)

INLINE float convolve(local const float *middle, int step, const blur_taps *taps)
{
    float sum = taps->weights[0] * *middle;
    UNROLL
    for (int k = 1; k <= BLUR_MAX_RADIUS; k++)
        if (k <= (int)taps->radius)
            sum = fma(taps->weights[k], *(middle - k * step) + *(middle + k * step), sum);
    return sum;
}

KERNEL blur_plane(global float *pyramid, sift_plane from, uint to, blur_taps taps)
{
    local float tile[WIDE * WIDE], blurred_down[SIDE * WIDE];
    uint across = divide_up(from.width, SIDE), group = get_group_id(0);
    int left = (int)(group % across * SIDE), top = (int)(group / across * SIDE);
    uint unused_rows = BLUR_MAX_RADIUS - taps.radius;
    FOR_EACH_LANE (lane, (WIDE - 2 * unused_rows) * WIDE) {
        uint i = lane + unused_rows * WIDE;
        uint x = clamp(left + (int)(i % WIDE) - BLUR_MAX_RADIUS, 0, (int)from.width - 1);
        uint y = clamp(top + (int)(i / WIDE) - BLUR_MAX_RADIUS, 0, (int)from.height - 1);
        tile[i] = pyramid[from.first + y * from.stride + x];
    }
    local_barrier();
    FOR_EACH_LANE (i, SIDE * WIDE)
        blurred_down[i] = convolve(&tile[i + BLUR_MAX_RADIUS * WIDE], WIDE, &taps);
    local_barrier();
    FOR_EACH_LANE (i, SIDE * SIDE) {
        uint x = i % SIDE, y = i / SIDE;
        if (top + y < from.height)
            pyramid[to + (top + y) * from.stride + left + x] =
                convolve(&blurred_down[y * WIDE + x + BLUR_MAX_RADIUS], 1, &taps);
    }
}
