/* A code is the same for all of a view's anchors, so as an input it only shifts the biases. */
#define SCALAR_LANES
#include "methods/octree/layout.h"
#include "ops/adam.h"

/* The mean of a run of photos' codes. */
KERNEL octree_choose_code(global const float *restrict codes, uint first_photo, uint photos,
                          uint size, global float *restrict code)
{
    size_t element = get_global_id(0);
    if (element >= size)
        return;
    float sum = 0;
    for (size_t photo = first_photo; photo < first_photo + photos; photo++)
        sum += codes[photo * size + element];
    code[element] = quotient(sum, (float)photos);
}

KERNEL octree_apply_code(global const float *restrict code, global const float *restrict mixing,
                         appearance_layout layout, global const float *restrict weights,
                         global float *restrict coded)
{
    size_t weight = get_global_id(0);
    if (weight >= layout.weight_count)
        return;
    float sum = weights[weight];
    if (weight >= layout.first_bias && weight < layout.first_bias + layout.width)
        for (size_t element = 0; element < layout.size; element++)
            sum = fma(code[element], mixing[element * layout.width + weight - layout.first_bias],
                      sum);
    coded[weight] = sum;
}

KERNEL octree_update_code(global float *codes, global float *code_firsts,
                          global float *code_seconds, uint photo, float code_rate,
                          global float *mixing, global float *mixing_firsts,
                          global float *mixing_seconds, float mixing_rate, appearance_layout layout,
                          global const float *d_weights, adam_rates rates)
{
    size_t element = get_global_id(0);
    if (element >= layout.size)
        return;
    size_t own = (size_t)photo * layout.size + element;
    float d_code = 0;
    for (size_t unit = 0; unit < layout.width; unit++) {
        size_t weight = element * layout.width + unit;
        float d_bias = d_weights[layout.first_bias + unit];
        d_code = fma(mixing[weight], d_bias, d_code);
        adam_update(mixing, mixing_firsts, mixing_seconds, (lane_rows){weight, weight + 1},
                    codes[own] * d_bias, mixing_rate, rates);
    }
    adam_update(codes, code_firsts, code_seconds, (lane_rows){own, own + 1}, d_code, code_rate,
                rates);
}
