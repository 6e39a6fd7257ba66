/* Turns an 8-bit photo into the float planes that a render is compared with, and masks them. */
#include "base/maths.h"

/* Lanes past the end of the row repeat its last pixel. */
INLINE vint load_pixels(global const int *row, uint first, uint step, uint last)
{
    float words[LANES];
    UNROLL
    for (uint lane = 0; lane < LANES; lane++)
        words[lane] = as_float(row[min(first + lane * step, last)]);
    return as_vint(PRIVATE_LANES(words));
}

/* Laid over the background, then box-filtered by `factor`. It fills the rows' padding too. */
KERNEL photo_to_planes(global const int *restrict photo, uint photo_width, uint factor,
                       float4 background, uint height, uint stride, global float *restrict planes)
{
    uint at = (uint)get_global_id(0) * LANES;
    uint y = at / stride, x = at - y * stride;
    if (y >= height)
        return;
    vfloat sums[3] = {0.0f, 0.0f, 0.0f}, clearness = 0;
    for (uint row = y * factor; row < (y + 1) * factor; row++) {
        for (uint column = x * factor; column < (x + 1) * factor; column++) {
            vint pixels = load_pixels(photo + row * photo_width, column, factor, photo_width - 1);
            vfloat alpha = convert_vfloat(pixels >> 24 & 255);
            clearness += 255 - alpha;
            UNROLL
            for (int channel = 0; channel < 3; channel++)
                sums[channel] += convert_vfloat(pixels >> 8 * channel & 255) * alpha;
        }
    }
    float behind[3] = {background.x, background.y, background.z};
    global float *out = planes + at;
    UNROLL
    for (int channel = 0; channel < 3; channel++)
        GLOBAL_LANES(out + (size_t)channel * stride * height) = quotient(
            fused(clearness, 255 * behind[channel], sums[channel]), 255.0f * 255 * factor * factor);
}

/* A reduced pixel counts as little as the least of those in it, whose colour is mixed into it. */
INLINE float least_weight(global const uchar *mask, uint photo_width, uint factor, uint x, uint y)
{
    uint least = 255;
    for (uint row = y * factor; row < (y + 1) * factor; row++)
        for (uint column = x * factor; column < (x + 1) * factor; column++)
            least = min(least, (uint)mask[row * photo_width + column]);
    return least == 255 ? 1.0f : least * (1.0f / 255);
}

/* Blends each pixel, as far as it is masked, to the clamped stand-in or else to zero. */
KERNEL mask_planes(global const uchar *restrict mask, uint photo_width, uint factor, uint width,
                   uint height, uint stride, global const float *restrict stand_in,
                   uint has_stand_in, global float *restrict planes)
{
    uint at = (uint)get_global_id(0);
    uint y = at / stride, x = at - y * stride;
    if (y >= height || x >= width)
        return;
    float weight = least_weight(mask, photo_width, factor, x, y);
    if (weight == 1)
        return;
    for (int channel = 0; channel < 3; channel++) {
        size_t sample = (size_t)channel * stride * height + at;
        float other = has_stand_in ? clamp(stand_in[sample], 0.0f, 1.0f) : 0.0f;
        planes[sample] = fma(weight, planes[sample] - other, other);
    }
}
