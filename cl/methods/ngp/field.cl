/* The two networks' inputs and activations, forward and backward. */
#include "base/harmonics.h"
#include "methods/ngp/layout.h"
#include "rays/table.h"

KERNEL activate_densities(uint padded_count, global float *table, field_rows rows)
{
    size_t first = get_global_id(0) * LANES;
    if (first >= padded_count)
        return;
    global float *sample = table + sample_start(rows.ray_inputs, first);
    ROW_LANES(sample, SAMPLE_THICKNESS) *=
        exponential(at_most(ROW_LANES(sample, rows.outputs), NGP_DENSEST));
}

/* A row of inputs for each ray. Without `pixels`, all take the first code. */
KERNEL encode_rays(global const ray *rays, uint count, global const ray_pixel *pixels,
                   global const float *codes, field_rows rows, global float *inputs)
{
    size_t index = get_global_id(0);
    if (index >= count)
        return;
    uint terms = rows.code - rows.ray_inputs, code_size = rows.colour - rows.code;
    global float *own = inputs + index * (terms + code_size);
    harmonic_terms basis = {harmonics(load_three(rays[index].direction), terms)};
    UNROLL
    for (uint i = 0; i < 16; i++)
        if (i < terms)
            own[i] = basis.terms[i];
    for (size_t i = 0; i < code_size; i++)
        own[terms + i] = codes[(pixels ? pixels[index].camera : 0) * (size_t)code_size + i];
}

/* A compiler would make these reads one gather instruction, which many processors run slowly. */
#ifdef FAMILY_CPU
#define READ_SINGLY volatile
#else
#define READ_SINGLY
#endif

INLINE vfloat gather_row(READ_SINGLY global const float *from, const size_t offsets[LANES])
{
    float values[LANES];
    UNROLL
    for (uint lane = 0; lane < LANES; lane++)
        values[lane] = from[offsets[lane]];
    return PRIVATE_LANES(values);
}

/*
 * Fills the kept samples from `first` to `end`, and pads their block with some that do nothing.
 * Only training needs their features.
 */
KERNEL gather_samples(global const kept_sample *restrict kept, uint first, uint end,
                      global const float *restrict marched, global const float *restrict inputs,
                      field_rows rows, uint with_features, global float *restrict table)
{
    uint at = first + get_global_id(0) * LANES, input_count = rows.colour - rows.ray_inputs;
    if (at >= divide_up(end, MLP_BLOCK) * MLP_BLOCK)
        return;
    size_t sources[LANES], of_rays[LANES];
    UNROLL
    for (uint lane = 0; lane < LANES; lane++) {
        global const kept_sample *own = kept + min(at + lane, end - 1);
        sources[lane] = sample_start(rows.ray_inputs, own->source);
        of_rays[lane] = (size_t)own->ray * input_count;
    }
    vint is_real = are_below(at, end);
    vfloat none = 0.0f;
    global float *sample = table + sample_start(rows.height, at);
    for (uint row = 0; row < rows.ray_inputs; row++) {
        if (row == rows.features && !with_features)
            row = rows.outputs;
        ROW_LANES(sample, row) = is_real ? gather_row(&ROW(marched, row), sources) : none;
    }
    /* A ray's samples lie together. */
    bool is_one_ray = of_rays[0] == of_rays[LANES - 1];
    for (uint row = 0; row < input_count; row++) {
        vfloat input =
            is_one_ray ? (vfloat)inputs[of_rays[0] + row] : gather_row(inputs + row, of_rays);
        ROW_LANES(sample, rows.ray_inputs + row) = is_real ? input : none;
    }
}

/* Compositing gives gradients only to samples that belong to a ray, so all start with none. */
KERNEL activate_colours(uint padded_count, global float *table, field_rows rows)
{
    size_t first = get_global_id(0) * LANES;
    if (first >= padded_count)
        return;
    global float *sample = table + sample_start(rows.height, first);
    ROW_LANES(sample, rows.d_thickness) = 0.0f;
    for (uint row = rows.colour; row < rows.colour + 3; row++) {
        ROW_LANES(sample, row) = sigmoid(ROW_LANES(sample, row));
        ROW_LANES(sample, row + rows.to_gradient) = 0.0f;
    }
}

/* Leaves the gradients by both networks' outputs, for the colour network to add its own to. */
KERNEL activate_backward(uint padded_count, global float *table, field_rows rows,
                         density_penalties penalties)
{
    size_t first = get_global_id(0) * LANES;
    if (first >= padded_count)
        return;
    global float *sample = table + sample_start(rows.height, first);
    for (uint row = rows.colour; row < rows.colour + 3; row++) {
        vfloat colour = ROW_LANES(sample, row);
        ROW_LANES(sample, row + rows.to_gradient) *= colour * (1.0f - colour);
    }
    vfloat logarithm = ROW_LANES(sample, rows.outputs), none = 0.0f;
    vfloat thickness = ROW_LANES(sample, SAMPLE_THICKNESS);
    vint is_near =
        ROW_LANES(sample, SAMPLE_DISTANCE) < penalties.near_distance && logarithm > -10.0f;
    vfloat nudge = (is_near ? (vfloat)penalties.near : none) -
                   (logarithm < 0.0f ? (vfloat)penalties.lift : none);
    ROW_LANES(sample, rows.outputs + rows.to_gradient) =
        thickness > 0.0f ? fused(ROW_LANES(sample, rows.d_thickness), thickness, nudge) : none;
    for (uint row = rows.outputs + 1; row < rows.colour; row++)
        ROW_LANES(sample, row + rows.to_gradient) = none;
}

/* Each ray's gradient by its code and, unless `per_box` is zero, by its camera's pose. */
KERNEL gather_ray_gradients(global const ray *rays, uint count, global const kept_sample *kept,
                            global const float *table, field_rows rows, float per_box,
                            global float *by_ray)
{
    size_t index = get_global_id(0);
    if (index >= count)
        return;
    uint terms = rows.code - rows.ray_inputs, code_size = rows.colour - rows.code;
    global float *own = by_ray + index * (BY_CODE + code_size);
    for (uint i = 0; i < code_size; i++)
        own[BY_CODE + i] = 0;
    float4 d_origin = 0.0f, d_direction = 0.0f;
    harmonic_terms d_basis = {(float16)0.0f};
    for (uint at = rays[index].last_kept; at != NO_SAMPLE; at = kept[at].previous) {
        global const float *sample = table + sample_start(rows.height, at);
        for (uint i = 0; i < code_size; i++)
            own[BY_CODE + i] += ROW(sample, rows.code + rows.to_gradient + i);
        if (per_box == 0)
            continue;
        float4 d_place = load_three_rows(sample, rows.d_position) * per_box;
        d_origin += d_place;
        d_direction += d_place * ROW(sample, SAMPLE_DISTANCE);
        UNROLL
        for (uint i = 0; i < 16; i++)
            if (i < terms)
                d_basis.terms[i] += ROW(sample, rows.ray_inputs + rows.to_gradient + i);
    }
    float4 direction = load_three(rays[index].direction);
    d_direction += harmonics_gradient(direction, terms, d_basis.whole);
    store_pose_gradient(direction, d_origin, d_direction, own);
}
