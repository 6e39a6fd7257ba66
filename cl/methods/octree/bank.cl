/* Scaffold-GS's feature bank (Lu et al. 2024): a feature, mixed with itself at half and quarter
 * resolution. */
#include "methods/octree/table.h"

INLINE void load_shares(global float *own, const anchor_rows *rows, vfloat shares[BANK_OUTPUTS])
{
    vec3 logits = load_rows3(own, rows->bank);
    vfloat most = at_least(at_least(logits.x, logits.y), logits.z);
    vec3 powers = make_vec3(exponential(logits.x - most), exponential(logits.y - most),
                            exponential(logits.z - most));
    vfloat sum = powers.x + powers.y + powers.z;
    shares[0] = quotient(powers.x, sum);
    shares[1] = quotient(powers.y, sum);
    shares[2] = quotient(powers.z, sum);
}

INLINE uint source_row(const anchor_rows *rows, uint element, int part)
{
    return rows->feature + (element << (BANK_OUTPUTS - 1 - part)) % rows->feature_size;
}

KERNEL octree_mix(global float *table, uint padded_count, anchor_rows rows)
{
    if (first_sample() >= padded_count)
        return;
    global float *own = lanes_in(table, rows.height, first_sample());
    vfloat shares[BANK_OUTPUTS];
    load_shares(own, &rows, shares);
    for (uint element = 0; element < rows.feature_size; element++) {
        vfloat sum = 0.0f;
        UNROLL
        for (int part = 0; part < BANK_OUTPUTS; part++)
            sum = fused(shares[part], ROW(own, source_row(&rows, element, part)), sum);
        ROW(own, rows.inputs + element) = sum;
    }
}

/* Replaces the bank's outputs by their gradients. */
KERNEL octree_mix_back(global float *table, uint padded_count, anchor_rows rows,
                       global float *gradients)
{
    if (first_sample() >= padded_count)
        return;
    global float *own = lanes_in(table, rows.height, first_sample());
    global float *d_own = lanes_in(gradients, rows.gradient_height, first_sample());
    vfloat shares[BANK_OUTPUTS], d_share[BANK_OUTPUTS] = {0.0f, 0.0f, 0.0f};
    load_shares(own, &rows, shares);
    for (uint element = 0; element < rows.feature_size; element++)
        ROW(d_own, rows.feature + element) = 0.0f;
    for (uint element = 0; element < rows.feature_size; element++) {
        vfloat d_mixture = ROW(d_own, rows.inputs + element);
        UNROLL
        for (int part = 0; part < BANK_OUTPUTS; part++) {
            uint source = source_row(&rows, element, part);
            ROW(d_own, source) += shares[part] * d_mixture;
            d_share[part] += ROW(own, source) * d_mixture;
        }
    }
    vfloat mean = shares[0] * d_share[0] + shares[1] * d_share[1] + shares[2] * d_share[2];
    UNROLL
    for (int part = 0; part < BANK_OUTPUTS; part++)
        ROW(own, rows.bank + part) = shares[part] * (d_share[part] - mean);
}
