/* From the stored anchors into a view's table, and from its gradients back to them. */
#include "methods/octree/table.h"
#include "ops/adam.h"

INLINE vfloat gather(global const float *column, const size_t anchors[LANES], uint width)
{
    float values[LANES];
    UNROLL
    for (uint lane = 0; lane < LANES; lane++)
        values[lane] = column[anchors[lane] * width];
    return PRIVATE_LANES(values);
}

/* The samples that fill the last block repeat the last anchor, faded to nothing. */
KERNEL octree_gather(global const float *restrict places, global const float *restrict anchors,
                     global const uint *restrict chosen, uint count, uint padded_count,
                     anchor_rows rows, level_rule rule, float direction_gain, float per_radius,
                     global float *restrict table)
{
    size_t sample = first_sample();
    if (sample >= padded_count)
        return;
    size_t from[LANES];
    float is_real[LANES];
    UNROLL
    for (uint lane = 0; lane < LANES; lane++) {
        is_real[lane] = sample + lane < count;
        from[lane] = chosen[sample + lane < count ? sample + lane : count - 1];
    }
    global float *own = lanes_in(table, rows.height, sample);
    for (uint column = 0; column < rows.trained; column++)
        ROW(own, column) = gather(anchors + column, from, rows.trained);

    vec3 position =
        make_vec3(gather(places, from, PLACE_WIDTH), gather(places + 1, from, PLACE_WIDTH),
                  gather(places + 2, from, PLACE_WIDTH));
    vec3 from_camera = from_eye(position, &rule);
    vfloat distance = sqrt(squared_distance(from_camera));
    vfloat level = gather(places + PLACE_LEVEL, from, PLACE_WIDTH);
    vfloat fade = PRIVATE_LANES(is_real);
    if (rule.fades) {
        vfloat due = due_level(from_camera, gather(places + PLACE_BIAS, from, PLACE_WIDTH), &rule);
        fade *= within(within(due + 1, 0.9999f, rule.top + 0.9999f) - level, 0.0f, 1.0f);
    }
    store_rows3(position, own, rows.position);
    store_rows3(vec3_scale(from_camera, quotient(direction_gain, distance)), own, rows.direction);
    ROW(own, rows.distance) = distance * per_radius;
    ROW(own, rows.level) = level;
    ROW(own, rows.fade) = fade;
}

/* It takes the chosen anchors if the update is sparse, and otherwise all. */
KERNEL octree_update(global float *restrict anchors, global float *restrict first_moments,
                     global float *restrict second_moments, global float *restrict stats,
                     global const uint *restrict starts, global const uint *restrict chosen,
                     uint count, global float *restrict gradients, anchor_rows rows,
                     anchor_update update, adam_rates rates)
{
    uint index = (uint)(get_global_id(0) / update.parts);
    uint part = (uint)(get_global_id(0) % update.parts);
    if (get_global_id(0) / update.parts >= count)
        return;
    size_t anchor = update.is_sparse ? chosen[index] : index;
    bool is_chosen = starts[anchor + 1] > starts[anchor];
    global const float *column = lanes_in(gradients, rows.gradient_height, starts[anchor]);
    size_t first = anchor * rows.trained, stride = (size_t)update.parts * LANES;
    for (lane_rows at = {(size_t)part * LANES, rows.trained}; has_rows(at); at.first += stride)
        adam_update(anchors + first, first_moments + first, second_moments + first, at,
                    is_chosen ? load_down(column, at) : (vfloat)0.0f, rates_of(at, &rows, &update),
                    rates);
    if (!is_chosen || !update.gathers_stats)
        return;
    uint width = rows.gradient_height - rows.stats;
    for (size_t stat = part; stat < width; stat += update.parts)
        stats[anchor * width + stat] += column[(rows.stats + stat) * MLP_BLOCK];
}

KERNEL octree_bound_sizes(global const float *restrict places, uint count, anchor_rows rows,
                          size_bound bound, global float *restrict anchors)
{
    lane_rows at = rows_of_item(count);
    if (!has_rows(at))
        return;
    vec3 ray = make_vec3(load_column(places, at, PLACE_WIDTH, 0) - bound.eye_x,
                         load_column(places, at, PLACE_WIDTH, 1) - bound.eye_y,
                         load_column(places, at, PLACE_WIDTH, 2) - bound.eye_z);
    vfloat distance = at_least(sqrt(vec3_dot(ray, ray)), bound.least_distance);
    vfloat most = LN_2 * logarithm2(bound.angle * distance);
    for (uint column = rows.scales + 3; column < rows.scales + ANCHOR_SCALES; column++)
        store_column(at_most(load_column(anchors, at, rows.trained, column), most), anchors, at,
                     rows.trained, column);
}
