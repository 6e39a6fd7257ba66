/* The colour that each visible splat shows to one eye. */
#include "methods/splat/harmonics.h"

INLINE float dot16(float16 a, float16 b)
{
    float8 eight = fma(a.lo, b.lo, a.hi * b.hi);
    float4 four = eight.lo + eight.hi;
    float2 two = four.lo + four.hi;
    return two.x + two.y;
}

KERNEL shade(global const float *restrict means, global const float *restrict sh,
             global const float *restrict radii, uint count, shading light,
             global float *restrict colours)
{
    size_t splat = get_global_id(0);
    if (splat >= count || radii[splat] == 0)
        return;
    float16 basis = harmonics(sight_line(means, splat, light), light);
    UNROLL
    for (uint channel = 0; channel < 3; channel++) {
        float colour = dot16(basis, load_channel(sh, splat, channel)) + 0.5f;
        colours[3 * splat + channel] = colour < 0 ? 0.0f : colour;
    }
}

/*
 * Leaves d_colours as the gradient before the clamp. The coefficients' own gradient is that times
 * the harmonics, and is formed only where it is applied. Moving a splat also turns its sight line.
 */
KERNEL shade_backward(global const float *restrict means, global const float *restrict sh,
                      global const float *restrict radii, uint count, shading light,
                      global const float *restrict colours, global float *restrict d_colours,
                      global float *restrict d_means)
{
    size_t splat = get_global_id(0);
    if (splat >= count || radii[splat] == 0)
        return;
    float d_colour[3];
    UNROLL
    for (uint channel = 0; channel < 3; channel++) {
        size_t at = 3 * splat + channel;
        d_colours[at] = d_colour[channel] = colours[at] > 0 ? d_colours[at] : 0.0f;
    }
    if (light.coefficients == 1)
        return;
    float16 weights = 0;
    UNROLL
    for (uint channel = 0; channel < 3; channel++)
        weights += d_colour[channel] * load_channel(sh, splat, channel);
    float4 line = sight_line(means, splat, light);
    float4 d_line = harmonics_gradient(line, light, weights);
    float radial = fma(line.x, d_line.x, fma(line.y, d_line.y, line.z * d_line.z));
    float4 d_mean = (d_line - line * radial) * line.w;
    d_means[3 * splat] += d_mean.x;
    d_means[3 * splat + 1] += d_mean.y;
    d_means[3 * splat + 2] += d_mean.z;
}
