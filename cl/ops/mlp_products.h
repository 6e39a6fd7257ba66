/*
 * The two products that a layer is made of, shared among a work-group's items. Hidden units lie
 * near the processor: in local memory, or for the cpu family in a scratch that stays in its cache.
 */
#ifndef MOTE_CL_OPS_MLP_PRODUCTS_H
#define MOTE_CL_OPS_MLP_PRODUCTS_H

#include "base/prelude.h"
#include "ops/layout.h"

/* A span is the samples that a lane multiplies at once, and a strip those that it sums at once. */
#ifdef FAMILY_CPU
#define NEAR global
#define SPAN 16
#define STRIP 8
#define PATCH_INPUTS 3
#define PATCH_OUTPUTS 4
typedef float16 span;
typedef float8 strip;
typedef float4 patch_row;
/* Unrolled, the sums no longer fit in the registers. */
#define INNER_LOOP _Pragma("unroll 1")
#else
#define NEAR local
#define SPAN 4
#define STRIP 4
#define PATCH_INPUTS 2
#define PATCH_OUTPUTS 2
typedef float4 span;
typedef float4 strip;
typedef float2 patch_row;
#define INNER_LOOP
#endif

typedef union {
    patch_row whole;
    float each[PATCH_OUTPUTS];
} patch_parts;

typedef struct __attribute__((packed, aligned(4))) {
    patch_row whole;
} loose_row;

/* The rows that a lane makes at once. */
#define STACK 4

/* And the spans. Where each is one register, a stack is too few sums to keep the multipliers busy.
 */
#if defined(FAMILY_CPU) && defined(__AVX512F__)
#define ABREAST 4
#else
#define ABREAST 1
#endif

/* Rows of a table, or of hidden units. After inlining, which they are is a constant. */
typedef struct {
    bool is_near;
    global float *far_start;
    NEAR float *near_start;
    uint count, pitch;
} rows;

#define LOAD(type, from, row, sample)                                                           \
    ((from).is_near ? *(NEAR const type *)((from).near_start + (row) * (from).pitch + (sample)) \
                    : *(global const type *)((from).far_start + (row)*MLP_BLOCK + (sample)))

INLINE void store_span(span value, rows to, size_t row, uint sample)
{
    if (to.is_near)
        *(NEAR span *)(to.near_start + row * to.pitch + sample) = value;
    else
        *(global span *)(to.far_start + row * MLP_BLOCK + sample) = value;
}

INLINE float strip_sum(strip all)
{
#if STRIP == 8
    float4 quad = all.lo + all.hi;
#else
    float4 quad = all;
#endif
    return (quad.x + quad.z) + (quad.y + quad.w);
}

/* What is done with a product. All but the first two carry a gradient back through the weights. */
typedef enum {
    KEEP_LINEAR,
    RECTIFY,
    BACK_THROUGH_RECTIFIER, /* in place of the units, where those are positive */
    BACK_TO_INPUTS,
    ADD_TO_INPUTS,
} ending;

INLINE span finish(span sum, ending how, rows to, size_t row, uint sample)
{
    if (how == RECTIFY)
        return sum < 0.0f ? (span)0.0f : sum;
    if (how == BACK_THROUGH_RECTIFIER)
        return LOAD(span, to, row, sample) > 0.0f ? sum : (span)0.0f;
    return how == ADD_TO_INPUTS ? LOAD(span, to, row, sample) + sum : sum;
}

/* A stack that passes the last row repeats it, and stores it once. */
INLINE void multiply_stack(rows from, global const float *weights, bool has_biases, ending how,
                           rows to, uint first, uint sample)
{
    bool goes_back = how >= BACK_THROUGH_RECTIFIER;
    size_t per_term = goes_back ? 1 : to.count, per_row = goes_back ? from.count : 1;
    global const float *factors[STACK];
    span sums[STACK][ABREAST];
    UNROLL
    for (uint i = 0; i < STACK; i++) {
        factors[i] = weights + min(first + i, to.count - 1) * per_row;
        UNROLL
        for (uint k = 0; k < ABREAST; k++)
            sums[i][k] = has_biases && !goes_back ? factors[i][from.count * per_term] : 0.0f;
    }
    INNER_LOOP
    for (size_t term = 0; term < from.count; term++) {
        UNROLL
        for (uint k = 0; k < ABREAST; k++) {
            span value = LOAD(span, from, term, sample + k * SPAN);
            UNROLL
            for (uint i = 0; i < STACK; i++)
                sums[i][k] = fma(value, (span)factors[i][term * per_term], sums[i][k]);
        }
    }
    UNROLL
    for (uint i = 0; i < STACK * ABREAST; i++) {
        uint row = first + i / ABREAST, at = sample + i % ABREAST * SPAN;
        if (row < to.count)
            store_span(finish(sums[i / ABREAST][i % ABREAST], how, to, row, at), to, row, at);
    }
}

INLINE void multiply(rows from, global const float *weights, bool has_biases, ending how, rows to,
                     uint samples)
{
#ifdef FAMILY_CPU
    for (uint sample = 0; sample < samples; sample += ABREAST * SPAN)
        for (uint first = 0; first < to.count; first += STACK)
            multiply_stack(from, weights, has_biases, how, to, first, sample);
#else
    uint spans = samples / SPAN;
    FOR_EACH_LANE (lane, divide_up(to.count, STACK) * spans)
        multiply_stack(from, weights, has_biases, how, to, lane / spans * STACK,
                       lane % spans * SPAN);
#endif
}

INLINE void accumulate(global float *total, float part, bool is_first)
{
    *total = is_first ? part : *total + part;
}

INLINE void sum_bias_gradients(rows deltas, uint samples, bool is_first, global float *d_biases)
{
    FOR_EACH_LANE (output, deltas.count) {
        strip sum = 0.0f;
        for (uint sample = 0; sample < samples; sample += STRIP)
            sum += LOAD(strip, deltas, (size_t)output, sample);
        accumulate(d_biases + output, strip_sum(sum), is_first);
    }
}

/* strip_sum() of each of a patch's outputs. */
INLINE patch_row strip_sums(const strip all[PATCH_OUTPUTS])
{
#ifdef FAMILY_CPU
    float8 first = (float8)(all[0].lo, all[2].lo) + (float8)(all[0].hi, all[2].hi);
    float8 second = (float8)(all[1].lo, all[3].lo) + (float8)(all[1].hi, all[3].hi);
    float16 quads = (float16)(first, second);
    float8 pairs = quads.s018945cd + quads.s23ab67ef;
    return pairs.even + pairs.odd;
#else
    return (float2)(strip_sum(all[0]), strip_sum(all[1]));
#endif
}

/* The patch's outputs lie `step` apart. What passes the last input or output repeats it. */
INLINE void sum_patch(rows inputs, rows deltas, uint samples, bool is_first, uint input,
                      uint output, uint step, global float *d_weights)
{
    strip sums[PATCH_INPUTS][PATCH_OUTPUTS];
    UNROLL
    for (uint i = 0; i < PATCH_INPUTS * PATCH_OUTPUTS; i++)
        sums[i % PATCH_INPUTS][i / PATCH_INPUTS] = 0.0f;
    for (size_t sample = 0; sample < samples; sample += STRIP) {
        UNROLL
        for (uint i = 0; i < PATCH_INPUTS * PATCH_OUTPUTS; i++) {
            size_t row = min(input + i % PATCH_INPUTS, inputs.count - 1);
            size_t column = min(output + i / PATCH_INPUTS * step, deltas.count - 1);
            strip *sum = &sums[i % PATCH_INPUTS][i / PATCH_INPUTS];
            *sum = fma(LOAD(strip, inputs, row, sample), LOAD(strip, deltas, column, sample), *sum);
        }
    }
    UNROLL
    for (uint i = 0; i < PATCH_INPUTS; i++) {
        if (input + i >= inputs.count)
            continue;
        global float *totals = d_weights + (size_t)(input + i) * deltas.count + output;
        patch_parts parts = {strip_sums(sums[i])};
#ifdef FAMILY_CPU
        if (output + PATCH_OUTPUTS <= deltas.count) {
            global loose_row *all = (global loose_row *)totals;
            all->whole = is_first ? parts.whole : all->whole + parts.whole;
            continue;
        }
#endif
        UNROLL
        for (size_t k = 0; k < PATCH_OUTPUTS; k++)
            if (output + k * step < deltas.count)
                accumulate(totals + k * step, parts.each[k], is_first);
    }
}

/* Adds these samples' part of a layer's gradient. A weight always falls to the same lane. */
INLINE void sum_weight_gradients(rows inputs, rows deltas, uint samples, bool has_biases,
                                 bool is_first, global float *d_weights)
{
#ifdef FAMILY_CPU
    for (uint input = 0; input < inputs.count; input += PATCH_INPUTS)
        for (uint output = 0; output < deltas.count; output += PATCH_OUTPUTS)
            sum_patch(inputs, deltas, samples, is_first, input, output, 1, d_weights);
#else
    /* Neighbouring lanes take neighbouring outputs, which lie in different banks. */
    uint across = divide_up(deltas.count, PATCH_OUTPUTS);
    FOR_EACH_LANE (lane, divide_up(inputs.count, PATCH_INPUTS) * across)
        sum_patch(inputs, deltas, samples, is_first, lane / across * PATCH_INPUTS, lane % across,
                  across, d_weights);
#endif
    if (has_biases)
        sum_bias_gradients(deltas, samples, is_first,
                           d_weights + (size_t)inputs.count * deltas.count);
}

#endif
