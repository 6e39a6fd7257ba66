/* The encodings that have nothing to train, and their gradients by the inputs. */
#include "base/harmonics.h"
#include "ops/encoding_layout.h"
#include "ops/table.h"

/* Less the nearest whole turn, so from -1 to 1. No bit is lost. */
INLINE vfloat within_a_turn(vfloat half_turns)
{
    vfloat turns = 0.5f * magnitude(half_turns);
    vfloat whole = turns < 0x1p23f ? (turns + 0x1p23f) - 0x1p23f : turns;
    return 2.0f * (half_turns < 0.0f ? whole - turns : turns - whole);
}

/* The positional encoding of NeRF (Mildenhall et al. 2020). */
KERNEL encode_frequencies(uint inputs, uint frequencies, uint padded_count, global float *table,
                          encoding_rows rows)
{
    size_t first = get_global_id(0) * LANES;
    if (first >= padded_count)
        return;
    global float *sample = table + sample_start(rows.height, first);
    for (uint input = 0, row = rows.features; input < inputs; input++) {
        vfloat angle = ROW_LANES(sample, rows.inputs + input);
        for (uint k = 0; k < frequencies; k++, row += 2, angle *= 2.0f) {
            angle = within_a_turn(angle);
            vfloat size = magnitude(angle), sine = sine_of_half_turns(at_most(size, 1.0f - size));
            ROW_LANES(sample, row) = angle < 0.0f ? -sine : sine;
            ROW_LANES(sample, row + 1) = sine_of_half_turns(0.5f - size);
        }
    }
}

/* The features are each other's derivatives. */
KERNEL frequencies_backward(uint inputs, uint frequencies, uint padded_count, global float *table,
                            encoding_rows rows)
{
    size_t first = get_global_id(0) * LANES;
    if (first >= padded_count)
        return;
    global float *sample = table + sample_start(rows.height, first);
    for (uint input = 0, at = 0; input < inputs; input++) {
        vfloat sum = 0.0f;
        float rate = 3.14159265f;
        for (uint k = 0; k < frequencies; k++, at += 2, rate *= 2) {
            global float *pair = &ROW(sample, rows.features + at);
            global float *d_pair = &ROW(sample, rows.d_features + at);
            vfloat slope = ROW_LANES(pair, 1) * ROW_LANES(d_pair, 0) -
                           ROW_LANES(pair, 0) * ROW_LANES(d_pair, 1);
            sum = fused(slope, rate, sum);
        }
        ROW_LANES(sample, rows.d_inputs + input) = sum;
    }
}

/* One over the vector's length comes last. A zero vector stays zero, and has zero there. */
INLINE float4 unit_direction(global const float *sample, uint row)
{
    float4 given = load_three_rows(sample, row), sizes = as_float4(as_int4(given) & 0x7fffffff);
    float longer = sizes.x > sizes.y ? sizes.x : sizes.y;
    float longest = sizes.z > longer ? sizes.z : longer;
    if (longest < 0x1p-100f)
        return given * 0.0f;
    /* So that no square overflows or vanishes. */
    given = (float4)(quotient(given.xyz, longest), quotient(1.0f, longest));
    return quotient(given, sqrt(dot_three(given, given)));
}

/* In these two, an item takes one sample in either family. */
KERNEL encode_harmonics(uint terms, uint padded_count, global float *table, encoding_rows rows)
{
    if (get_global_id(0) >= padded_count)
        return;
    global float *sample = table + sample_start(rows.height, get_global_id(0));
    harmonic_terms basis = {harmonics(unit_direction(sample, rows.inputs), terms)};
    UNROLL
    for (uint i = 0; i < 16; i++)
        if (i < terms)
            ROW(sample, rows.features + i) = basis.terms[i];
}

KERNEL harmonics_backward(uint terms, uint padded_count, global float *table, encoding_rows rows)
{
    if (get_global_id(0) >= padded_count)
        return;
    global float *sample = table + sample_start(rows.height, get_global_id(0));
    harmonic_terms d_basis;
    UNROLL
    for (uint i = 0; i < 16; i++)
        d_basis.terms[i] = i < terms ? ROW(sample, rows.d_features + i) : 0;
    float4 direction = unit_direction(sample, rows.inputs);
    float4 gradient = harmonics_gradient(direction, terms, d_basis.whole);
    store_three_rows((gradient - direction * dot_three(gradient, direction)) * direction.w, sample,
                     rows.d_inputs);
}
