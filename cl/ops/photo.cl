/* Turns an 8-bit photo into the float planes that a render is compared with, and masks them. */
#include "base/maths.h"
#include "ops/photo_layout.h"

/* Lanes past the end of the row repeat its last pixel. */
INLINE vint load_pixels(global const int *row, uint first, uint step, uint last)
{
    float words[LANES];
    UNROLL
    for (uint lane = 0; lane < LANES; lane++)
        words[lane] = as_float(row[min(first + lane * step, last)]);
    return as_vint(PRIVATE_LANES(words));
}

/* Laid over the background, then sampled. It fills the rows' padding too. */
KERNEL photo_to_planes(global const int *restrict photo, uint photo_width, photo_sampling sampling,
                       float4 background, uint height, uint stride, global float *restrict planes)
{
    uint at = (uint)get_global_id(0) * LANES;
    uint y = at / stride, x = at - y * stride;
    if (y >= height)
        return;
    vfloat sums[3] = {0.0f, 0.0f, 0.0f}, clearness = 0;
    uint left = sampling.left + x * sampling.step, top = sampling.top + y * sampling.step;
    for (uint row = top; row < top + sampling.box; row++) {
        for (uint column = left; column < left + sampling.box; column++) {
            vint pixels =
                load_pixels(photo + row * photo_width, column, sampling.step, photo_width - 1);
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
        GLOBAL_LANES(out + (size_t)channel * stride * height) =
            quotient(fused(clearness, 255 * behind[channel], sums[channel]),
                     255.0f * 255 * sampling.box * sampling.box);
}

/* A reduced pixel counts as little as the least of those in it, whose colour is mixed into it. */
INLINE float least_weight(global const uchar *corner, uint photo_width, uint box)
{
    uint least = 255;
    for (uint row = 0; row < box; row++)
        for (uint column = 0; column < box; column++)
            least = min(least, (uint)corner[row * photo_width + column]);
    return least == 255 ? 1.0f : least * (1.0f / 255);
}

/* Blends each pixel, as far as it is masked, to the clamped stand-in or else to zero. */
KERNEL mask_planes(global const uchar *restrict mask, uint photo_width, photo_sampling sampling,
                   uint width, uint height, uint stride, global const float *restrict stand_in,
                   uint has_stand_in, global float *restrict planes)
{
    uint at = (uint)get_global_id(0);
    uint y = at / stride, x = at - y * stride;
    if (y >= height || x >= width)
        return;
    float weight =
        least_weight(mask + SAMPLED_CORNER(sampling, photo_width, x, y), photo_width, sampling.box);
    if (weight == 1)
        return;
    for (int channel = 0; channel < 3; channel++) {
        size_t sample = (size_t)channel * stride * height + at;
        float other = has_stand_in ? clamp(stand_in[sample], 0.0f, 1.0f) : 0.0f;
        planes[sample] = fma(weight, planes[sample] - other, other);
    }
}
