/* Adaptive density control (Kerbl et al. 2023, section 5.2): clone, split and cull. */
#define SCALAR_LANES
#include "base/random.h"
#include "base/vec3.h"
#include "methods/splat/layout.h"
#include "ops/layout.h"

/* The flags of a splat's action. Its rows come in this order. */
#define KEEPS_ITSELF 1
#define ADDS_CLONE 2
#define ADDS_HALVES 4
/* It would be kept if it were not allowed to grow. */
#define SURVIVES_UNGROWN 8

INLINE uint rows_before_halves(uint action)
{
    return ((action & KEEPS_ITSELF) != 0) + ((action & ADDS_CLONE) != 0);
}

INLINE uint rows_of(uint action)
{
    return rows_before_halves(action) + (action & ADDS_HALVES ? 2 : 0);
}

INLINE uint ungrown(uint action)
{
    return action & SURVIVES_UNGROWN ? KEEPS_ITSELF | SURVIVES_UNGROWN : 0;
}

/* Also fills a sort that puts the largest mean gradient first. */
KERNEL densify_decide(global const float *log_scales, global const float *logits,
                      global const float *stats, uint count, refine_rules rules,
                      global uint *actions, global uint *row_counts, global uint *gradient_keys,
                      global uint *order)
{
    size_t splat = get_global_id(0);
    if (splat >= count)
        return;
    float3 log_size = vload3(splat, log_scales);
    float size = exponential(at_least(log_size.x, at_least(log_size.y, log_size.z)));
    global const float *own = stats + splat * STATS_WIDTH;
    float views = at_least(own[STAT_VIEWS], 1.0f), scarcity = quotient(rules.few_views, views);
    float gradient = quotient(own[STAT_GRADIENT_SUM], views * fma(scarcity, scarcity, 1.0f));
    float screen_size = own[STAT_SCREEN_SIZE], opacity = sigmoid(logits[splat]);
    /*
     * For a splat of any size, a view's squared gradient follows the squared error that removing it
     * would cause. Its neighbours make up more easily for a faint one.
     */
    float saliency = quotient(opacity * own[STAT_GRADIENT_SUM] * own[STAT_GRADIENT_SUM], views);

    bool grows = gradient > rules.grow_gradient;
    bool clones = grows && size <= rules.split_size;
    bool splits = (grows && !clones) || screen_size > rules.split_screen_size;
    /* Culling tests what growth would leave. Halves keep the parent's screen size. */
    bool alive = opacity >= rules.cull_opacity && screen_size <= rules.cull_screen_size &&
                 !(saliency < rules.cull_saliency);
    bool survives = alive && size <= rules.cull_size;
    bool halves_survive = alive && quotient(size, rules.shrink) <= rules.cull_size;

    uint action = (survives && !splits ? KEEPS_ITSELF : 0) | (survives && clones ? ADDS_CLONE : 0) |
                  (halves_survive && splits ? ADDS_HALVES : 0) | (survives ? SURVIVES_UNGROWN : 0);
    actions[splat] = action;
    row_counts[splat] = rows_of(action);
    gradient_keys[splat] = ~as_uint(gradient);
    order[splat] = splat;
}

KERNEL densify_count_extras(global const uint *actions, global const uint *order, uint count,
                            global uint *extras)
{
    size_t sorted = get_global_id(0);
    if (sorted < count)
        extras[sorted] = rows_of(actions[order[sorted]]) - rows_of(ungrown(actions[order[sorted]]));
}

/* `extras` has been scanned. Splats grow in sorted order, as far as there is room. */
KERNEL densify_limit(global const uint *order, global const uint *extras, uint count, uint room,
                     global uint *actions, global uint *row_counts)
{
    size_t sorted = get_global_id(0);
    if (sorted >= count)
        return;
    uint splat = order[sorted];
    if (extras[sorted + 1] > room)
        actions[splat] = ungrown(actions[splat]);
    row_counts[splat] = rows_of(actions[splat]);
}

KERNEL densify_map(global const uint *actions, global const uint *starts, uint count,
                   global uint *sources)
{
    uint splat = get_global_id(0);
    if (splat >= count)
        return;
    uint action = actions[splat];
    for (uint i = 0; i < rows_of(action); i++)
        sources[starts[splat] + i] = i == 0 && action & KEEPS_ITSELF ? splat : splat | ROW_IS_NEW;
}

/* To a point sampled from the parent's Gaussian. */
INLINE float3 sampled_offsets(float3 size, ulong key, ulong half_index)
{
    return size * (float3)(random_normal(key, 3 * half_index),
                           random_normal(key, 3 * half_index + 1),
                           random_normal(key, 3 * half_index + 2));
}

/* One along the longest axis, and zero along the others. */
INLINE float3 longest_axis(float3 size)
{
    return size.x >= size.y && size.x >= size.z ? (float3)(1, 0, 0)
           : size.y >= size.z                   ? (float3)(0, 1, 0)
                                                : (float3)(0, 0, 1);
}

/* The halves are copies so far. Each moves within its parent, and shrinks. */
KERNEL densify_split(global const uint *actions, global const uint *starts, uint count, ulong key,
                     refine_rules rules, global const float *rotations, global float *means,
                     global float *log_scales, global float *logits)
{
    size_t parent = get_global_id(0);
    if (parent >= count || !(actions[parent] & ADDS_HALVES))
        return;
    for (uint side = 0; side < 2; side++) {
        size_t row = starts[parent] + rows_before_halves(actions[parent]) + side;
        float3 log_size = vload3(row, log_scales);
        float3 size =
            (float3)(exponential(log_size.x), exponential(log_size.y), exponential(log_size.z));
        float3 offsets, shrinks = 1;
        if (rules.splits_along_axis) {
            /* Together the two keep the parent's spread, and its transmittance. */
            shrinks = longest_axis(size);
            float apart = sqrt(1 - quotient(1, rules.shrink * rules.shrink));
            offsets = shrinks * size * (side ? apart : -apart);
            float transmittance = at_least(sigmoid(-logits[row]), 1e-3f);
            float opacity = 1 - exponential(0.5f * rules.shrink * LN_2 * logarithm2(transmittance));
            logits[row] = logit(within(opacity, 1e-4f, 0.999f));
        } else {
            offsets = sampled_offsets(size, key, 2 * (ulong)parent + side);
        }
        lane_rows rows = {row, row + 1};
        vec3 axes[3];
        rotated_axes(load_rotation(rotations, rows), axes);
        vec3 mean = vec3_add(load_vec3(means, rows), vec3_scale(axes[0], offsets.x));
        mean = vec3_add(vec3_add(mean, vec3_scale(axes[1], offsets.y)),
                        vec3_scale(axes[2], offsets.z));
        vstore3((float3)(mean.x, mean.y, mean.z), row, means);
        vstore3(log_size - shrinks * (LN_2 * logarithm2(rules.shrink)), row, log_scales);
    }
}
