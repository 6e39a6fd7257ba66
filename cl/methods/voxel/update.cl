/*
 * RMSprop on what a step has touched. The items are sorted by key, and the first of each key adds
 * up the rest in their order. So sums are floats, repeat exactly, and lose no small gradient.
 */
#include "methods/voxel/lattice.h"

/* These keep denormals away, on which some devices are slow and others differ. */
#define LEAST_GRADIENT 1e-18f
#define LEAST_SQUARE 1e-36f
#define PREFETCH_AHEAD 24

#define DEFINE_RMSPROP(name, type)                                                               \
    INLINE type name(type gradient, type *mean_square, float blend)                              \
    {                                                                                            \
        gradient =                                                                               \
            gradient < LEAST_GRADIENT && gradient > -LEAST_GRADIENT ? (type)0.0f : gradient;     \
        type before = *mean_square, square = gradient * gradient;                                \
        type after = before < LEAST_SQUARE ? square : fma(square - before, (type)blend, before); \
        *mean_square = after;                                                                    \
        return quotient(gradient, sqrt(after) + 1e-8f);                                          \
    }
DEFINE_RMSPROP(direction_of_quad, float4)
DEFINE_RMSPROP(direction_of_channel, float8)

INLINE float4 descend_quad(global float4 *value, global float4 *mean_square, float4 gradient,
                           float4 rates, float blend)
{
    float4 square = *mean_square;
    float4 moved = fma(direction_of_quad(gradient, &square, blend), -rates, *value);
    *mean_square = square;
    *value = moved;
    return moved;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): it misses writes through a struct */
INLINE void descend_channel(global float *values, global float *mean_squares, float8 gradient,
                            rmsprop_step update)
{
    float8 square = GLOBAL8(mean_squares);
    GLOBAL8(values) = fma(direction_of_channel(gradient, &square, update.blend),
                          (float8)-update.harmonic_rate, GLOBAL8(values));
    GLOBAL8(mean_squares) = square;
}

INLINE float4 gradient_of(global const voxel_touch *touch)
{
    return (float4)(touch->gradient[0], touch->gradient[1], touch->gradient[2], touch->gradient[3]);
}

KERNEL update_touched(global const uint *restrict keys, global const uint *restrict values,
                      uint count, global const voxel_touch *restrict touches,
                      global const float8 *restrict bases, global const float4 *restrict smoothed,
                      rmsprop_step update, global float *restrict voxels,
                      global float *restrict voxel_squares, global float *restrict densities,
                      global float4 *restrict texels, global float4 *restrict texel_squares,
                      lattice_shape lattice, global const uint *restrict cells,
                      global voxel_block *blocks)
{
    uint first = get_global_id(0);
    if (first >= count)
        return;
#ifdef FAMILY_CPU
    uint ahead = min(first + PREFETCH_AHEAD, count - 1);
    size_t later = (size_t)min(keys[ahead], update.rows) * VOXEL_FLOATS;
    PREFETCH(touches + (values[ahead] & ~FROM_SMOOTHING));
    PREFETCH(voxels + later);
    PREFETCH(voxels + later + VOXEL_DENSITY);
    PREFETCH(voxel_squares + later);
    PREFETCH(voxel_squares + later + VOXEL_DENSITY);
#endif
    uint key = keys[first];
    if ((first > 0 && keys[first - 1] == key) || key >= update.rows + update.texels)
        return;

    const float4 of_base = (float4)((float3)CONSTANT_HARMONIC, 1.0f);
    bool is_voxel = key < update.rows;
    float8 red = 0.0f, green = 0.0f, blue = 0.0f;
    float4 base = 0.0f;
    for (uint item = first; item < count && keys[item] == key; item++) {
        uint source = values[item] & ~FROM_SMOOTHING;
        if (source == values[item]) {
            float4 gradient = gradient_of(touches + source);
            base = fma(gradient, of_base, base);
            if (!is_voxel)
                continue;
            float8 basis = bases[touches[source].ray];
            red = fma((float8)gradient.x, basis, red);
            green = fma((float8)gradient.y, basis, green);
            blue = fma((float8)gradient.z, basis, blue);
        } else if (is_voxel) {
            global const float *pull = (global const float *)(smoothed + source);
            red += GLOBAL8(pull + VOXEL_RED);
            green += GLOBAL8(pull + VOXEL_GREEN);
            blue += GLOBAL8(pull + VOXEL_BLUE);
            base += smoothed[source + VOXEL_QUADS - 1];
        } else {
            base += smoothed[source];
        }
    }

    if (!is_voxel) {
        descend_quad(texels + (key - update.rows), texel_squares + (key - update.rows), base,
                     (float4)((float3)update.texel_colour_rate, update.texel_density_rate),
                     update.blend);
        return;
    }
    global float *voxel = voxels + (size_t)key * VOXEL_FLOATS;
    global float *squares = voxel_squares + (size_t)key * VOXEL_FLOATS;
    descend_channel(voxel + VOXEL_RED, squares + VOXEL_RED, red, update);
    descend_channel(voxel + VOXEL_GREEN, squares + VOXEL_GREEN, green, update);
    descend_channel(voxel + VOXEL_BLUE, squares + VOXEL_BLUE, blue, update);
    bool was_dense = voxel[VOXEL_DENSITY] > 0;
    float density =
        descend_quad((global float4 *)(voxel + VOXEL_BASE), (global float4 *)(squares + VOXEL_BASE),
                     base, (float4)((float3)update.colour_rate, update.density_rate), update.blend)
            .w;
    densities[key + 1] = density;
    if (density > 0 && !was_dense)
        mark_live(blocks, sides_of(lattice), cells[key]);
}
