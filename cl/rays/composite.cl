/* Compositing, with a work-item for each ray: which samples show, their sum, and its gradient. */
#define SCALAR_LANES
#include "loss/ray_loss.h"

/* Thinning makes no sample thicker than this. */
#define THICKEST_THINNED 0.25f

/*
 * Takes each ray through its run of new samples, until it is opaque. A faint sample is kept with a
 * chance in proportion to its thickness, and is then as much thicker, so the mean stays right.
 * The picks go to the start of the run.
 */
KERNEL cull_samples(global ray *rays, uint count, global const uint *runs, culling rules,
                    global float *table, uint height, global kept_sample *picks,
                    global uint *pick_counts)
{
    uint index = get_global_id(0);
    if (index >= count)
        return;
    uint first = runs[index], end = runs[index + 1], next = first;
    pick_counts[index] = 0;
    if (first == end)
        return;
    float transmittance = rays[index].transmittance, carry = rays[index].carry;
    float least = at_most(quotient(rules.thinning, transmittance), THICKEST_THINNED);
    for (uint sample = first; sample < end && transmittance >= rules.min_transmittance; sample++) {
        global float *thickness = &ROW(table + sample_start(height, sample), SAMPLE_THICKNESS);
        if (*thickness < least) {
            carry += quotient(*thickness, least);
            if (carry < 1)
                continue;
            carry -= 1;
            *thickness = least;
        }
        picks[next].source = sample;
        picks[next].weight = absorb(&transmittance, *thickness);
        picks[next++].transmittance_behind = transmittance;
        least =
            at_most(quotient(rules.thinning, at_least(transmittance, 1e-30f)), THICKEST_THINNED);
    }
    rays[index].transmittance = transmittance;
    rays[index].carry = carry;
    rays[index].is_terminated |= !(transmittance >= rules.min_transmittance);
    pick_counts[index] = next - first;
}

/* Appends the picks to the kept samples, from `first` on and short of `limit`. */
KERNEL keep_samples(global ray *rays, uint count, global const uint *runs,
                    global const kept_sample *picks, global const uint *pick_starts, uint first,
                    uint limit, global kept_sample *kept)
{
    uint index = get_global_id(0);
    if (index >= count)
        return;
    uint at = first + pick_starts[index], end = first + pick_starts[index + 1];
    if (at == end)
        return;
    global ray *own = rays + index;
    uint previous = own->last_kept;
    for (global const kept_sample *pick = picks + runs[index]; at < min(end, limit); pick++) {
        kept[at].source = pick->source;
        kept[at].ray = index;
        kept[at].previous = previous;
        kept[at].weight = pick->weight;
        kept[at].transmittance_behind = pick->transmittance_behind;
        previous = at++;
    }
    own->last_kept = previous;
    if (end > limit)
        own->is_dropped = own->is_terminated = 1;
}

/* Adds the latest picks to a picture's rays: their colours, or with a scale their depths. */
KERNEL blend_samples(global ray *rays, uint count, global const uint *pick_starts,
                     global const kept_sample *kept, global const float *table, sample_rows rows,
                     float depth_scale)
{
    uint index = get_global_id(0);
    if (index >= count || pick_starts[index] == pick_starts[index + 1])
        return;
    float4 sum = load_three(rays[index].colour);
    for (uint at = pick_starts[index]; at < pick_starts[index + 1]; at++) {
        global const float *sample = table + sample_start(rows.height, at);
        float4 value = ROW(sample, SAMPLE_DISTANCE) * rays[index].axial * depth_scale;
        if (depth_scale == 0)
            value = load_three_rows(sample, rows.colour);
        sum = fma((float4)kept[at].weight, value, sum);
    }
    store_three(sum, rays[index].colour);
}

INLINE float log_distance_of(global const float *sample, ray_loss rules)
{
    return rules.distortion > 0 ? log_distance(ROW(sample, SAMPLE_DISTANCE)) : 0.0f;
}

/* The gradients are those of the sum over rays. */
KERNEL differentiate_rays(global const ray *rays, uint count, global const kept_sample *kept,
                          global float *table, sample_rows rows, RAY_LOSS_PARAMETERS)
{
    uint index = get_global_id(0);
    if (index >= count)
        return;
    global const ray *own = rays + index;
    float4 sum = 0.0f;
    float2 moments = 0.0f; /* of the weights, and of those times log distances */
    for (uint at = own->last_kept; at != NO_SAMPLE; at = kept[at].previous) {
        global const float *sample = table + sample_start(rows.height, at);
        sum = fma((float4)kept[at].weight, load_three_rows(sample, rows.colour), sum);
        moments += kept[at].weight * (float2)(1.0f, log_distance_of(sample, rules));
    }

    float weight = own->is_dropped ? 0.0f : pixels[index].weight;
    ray_weights weights = {weight, 1, 1, false};
    ray_gradients loss =
        ray_loss_backward(index, sum, own->transmittance, weights, RAY_LOSS_ARGUMENTS);
    float4 d_sum = loss.d_colour;
    float behind = own->transmittance * dot_three(loss.d_pixel, loss.background);
    for (uint at = own->last_kept; at != NO_SAMPLE; at = kept[at].previous) {
        global float *sample = table + sample_start(rows.height, at);
        float log_distance = log_distance_of(sample, rules);
        /* The sums over the samples in front, less those over the samples behind. */
        moments -= 2 * kept[at].weight * (float2)(1.0f, log_distance);
        float d_weight = dot_three(d_sum, load_three_rows(sample, rows.colour)) +
                         2 * weight * rules.distortion * (log_distance * moments.x - moments.y);
        ROW(sample, rows.d_thickness) = kept[at].transmittance_behind * d_weight - behind;
        store_three_rows(kept[at].weight * d_sum, sample, rows.d_colour);
        behind = fma(kept[at].weight, d_weight, behind);
    }
}
