/*
 * From the networks' outputs straight to footprints, and back. An item takes every splat of its
 * anchors. Splats are numbered as the rows of a table are laid out, so lanes store side by side.
 */
#include "methods/dropout.h"
#include "methods/octree/table.h"
#include "raster/projection.h"

typedef struct {
    global float *own;
    vec3 position, unit;
    vfloat bounds[3], fade;
} anchor;

INLINE anchor load_anchor(global float *table, const anchor_rows *rows, size_t sample)
{
    anchor found;
    found.own = lanes_in(table, rows->height, sample);
    vec3 logs = load_rows3(found.own, rows->scales);
    found.position = load_rows3(found.own, rows->position);
    found.unit = make_vec3(exponential(logs.x), exponential(logs.y), exponential(logs.z));
    UNROLL
    for (int i = 0; i < 3; i++)
        found.bounds[i] = exponential(ROW(found.own, rows->scales + 3 + i));
    found.fade = ROW(found.own, rows->fade);
    return found;
}

INLINE lane_rows splat_rows(size_t sample, uint k, const anchor_rows *rows)
{
    size_t first = (sample / MLP_BLOCK * rows->splats + k) * MLP_BLOCK + sample % MLP_BLOCK;
    lane_rows at = {first, first + LANES};
    return at;
}

INLINE vfloat hyperbolic_tangent(vfloat x)
{
    return fused(2.0f, sigmoid(2 * x), -1.0f);
}

INLINE vec3 times(vec3 a, vec3 b)
{
    return make_vec3(a.x * b.x, a.y * b.y, a.z * b.z);
}

typedef struct {
    splat_shape shape;
    vec3 offset;
    vfloat shares[3]; /* of the anchor's bounds */
} decoded;

/* A neural Gaussian of Scaffold-GS (Lu et al. 2024): mean = position + offset * scale. */
INLINE decoded decode_shape(const anchor *from, const anchor_rows *rows, uint k, vfloat opacity)
{
    uint first = rows->shapes + SHAPE_OUTPUTS * k;
    decoded splat;
    splat.offset = times(load_rows3(from->own, 3 * k), from->unit);
    splat.shape.mean = vec3_add(from->position, splat.offset);
    UNROLL
    for (int i = 0; i < 3; i++) {
        splat.shares[i] = sigmoid(ROW(from->own, first + i));
        splat.shape.scales[i] = splat.shares[i] * from->bounds[i];
    }
    splat.shape.rotation =
        unit_rotation(ROW(from->own, first + 3), load_rows3(from->own, first + 4));
    splat.shape.opacity = opacity;
    return splat;
}

INLINE uint count_lanes(vfloat counts)
{
    float values[LANES];
    PRIVATE_LANES(values) = counts;
    float sum = 0;
    UNROLL
    for (int lane = 0; lane < LANES; lane++)
        sum += values[lane];
    return (uint)sum;
}

INLINE vfloat one_if(vint truth)
{
    return truth ? (vfloat)1.0f : (vfloat)0.0f;
}

/* A channel of a hue that turns from blue, by two sevenths of the circle for each level. */
INLINE vfloat level_tint(vfloat level, int channel)
{
    vfloat turns = fused(level, -2.0f / 7, 0.62f - quotient((float)channel, 3));
    return within(6 * magnitude(turns - floor(turns) - 0.5f) - 1, 0.15f, 1.0f);
}

INLINE void store_colours(const anchor *from, const anchor_rows *rows, uint k, bool tints,
                          global float *colours, lane_rows at)
{
    vfloat own[3];
    UNROLL
    for (int i = 0; i < 3; i++)
        own[i] = sigmoid(ROW(from->own, rows->colours + 3 * k + i));
    vfloat shade = fused(own[0] + own[1] + own[2], 0.2f, 0.4f);
    UNROLL
    for (int i = 0; i < 3; i++) {
        if (tints)
            own[i] = shade * level_tint(ROW(from->own, rows->level), i);
        store_column(own[i], colours, at, 3, i);
    }
}

KERNEL octree_project(global float *restrict table, uint padded_count, anchor_rows rows,
                      raster_camera cam, crop_slabs crop, dropout_rule dropout, uint tints,
                      global float *restrict footprints, global float *restrict radii,
                      global float *restrict depths, global float *restrict colours,
                      volatile global uint *counts)
{
    size_t sample = first_sample();
    if (sample >= padded_count)
        return;
    anchor from = load_anchor(table, &rows, sample);
    vfloat kept = 0.0f, drawn = 0.0f;
    for (uint k = 0; k < rows.splats; k++) {
        lane_rows at = splat_rows(sample, k, &rows);
        vfloat opacity = hyperbolic_tangent(ROW(from.own, rows.opacities + k)) * from.fade;
        if (!any_lane(opacity > 0.0f)) {
            store_culled(at, footprints, radii, depths);
            continue;
        }
        splat_shape shape = decode_shape(&from, &rows, k, opacity).shape;
        shape.opacity = is_in_crop(shape.mean, &crop) ? opacity : (vfloat)0.0f;
        if (dropout.share > 0)
            shape.opacity = is_dropped(dropout, at) ? (vfloat)0.0f : shape.opacity;
        store_projection(&shape, &cam, at, footprints, radii, depths);
        vint shows = load_column(radii, at, 1, 0) > 0.0f;
        store_colours(&from, &rows, k, tints, colours, at);
        kept += one_if(opacity > 0.0f);
        drawn += one_if(shows);
    }
    atomic_add(counts + COUNT_KEPT, count_lanes(kept));
    atomic_add(counts + COUNT_DRAWN, count_lanes(drawn));
}

INLINE vec3 usable3(vec3 gradient, vint shows)
{
    return make_vec3(usable(gradient.x, shows), usable(gradient.y, shows),
                     usable(gradient.z, shows));
}

INLINE void clear_rows(global float *lanes, uint first, uint count)
{
    for (uint row = first; row < first + count; row++)
        ROW(lanes, row) = 0.0f;
}

/* What a splat adds to its anchor's gradients and statistics. */
typedef struct {
    vec3 d_unit;
    vfloat d_bounds[3], opacity;
    vec3 camera_translation, camera_rotation;
} anchor_sums;

INLINE void size_gradients(const decoded *splat, const shape_gradient *d, vint shows, vint is_kept,
                           float volume_penalty, global float *d_sizes, anchor_sums *total)
{
    const vfloat *sizes = splat->shape.scales;
    vfloat d_volume = usable(volume_penalty * sizes[0] * sizes[1] * sizes[2], is_kept);
    UNROLL
    for (int i = 0; i < 3; i++) {
        vfloat d_log_scale = usable(d->scales[i] * sizes[i], shows) + d_volume;
        total->d_bounds[i] += d_log_scale;
        ROW(d_sizes, i) = d_log_scale * (1.0f - splat->shares[i]);
    }
}

INLINE void colour_gradients(const vfloat sums[SCREEN_SUMS], vint shows, global float *outputs)
{
    UNROLL
    for (int i = 0; i < 3; i++) {
        vfloat value = sigmoid(ROW(outputs, i));
        ROW(outputs, i) = usable(sums[SUM_COLOUR + i] * value * (1.0f - value), shows);
    }
}

/* Replaces the networks' outputs by their gradients. `d_camera` has a row a sample, or is null. */
KERNEL octree_project_back(global float *restrict table, uint padded_count, anchor_rows rows,
                           raster_camera cam, global const float *restrict radii,
                           global const screen_sum *restrict screen_sums, float sum_unit,
                           splat_penalties rules, screen_metric metric,
                           global const uint *restrict counts, global float *restrict gradients,
                           global float *restrict d_camera)
{
    size_t sample = first_sample();
    if (sample >= padded_count)
        return;
    anchor from = load_anchor(table, &rows, sample);
    global float *d_own = lanes_in(gradients, rows.gradient_height, sample);
    float per_kept = quotient(1.0f, (float)max(counts[COUNT_KEPT], 1U));
    const vec3 zero = make_vec3(0.0f, 0.0f, 0.0f);
    anchor_sums total = {zero, {0.0f, 0.0f, 0.0f}, 0.0f, zero, zero};
    for (uint k = 0; k < rows.splats; k++) {
        uint first_shape = rows.shapes + SHAPE_OUTPUTS * k, stat = rows.stats + STAT_SPLATS + 2 * k;
        vfloat tangent = hyperbolic_tangent(ROW(from.own, rows.opacities + k));
        vint is_kept = tangent * from.fade > 0.0f;
        if (!any_lane(is_kept)) {
            clear_rows(from.own, rows.opacities + k, 1);
            clear_rows(from.own, first_shape, SHAPE_OUTPUTS);
            clear_rows(from.own, rows.colours + 3 * k, 3);
            clear_rows(d_own, 3 * k, 3);
            clear_rows(d_own, stat, 2);
            continue;
        }
        lane_rows at = splat_rows(sample, k, &rows);
        vint shows = load_column(radii, at, 1, 0) > 0.0f;
        decoded splat = decode_shape(&from, &rows, k, tangent * from.fade);
        vfloat sums[SCREEN_SUMS];
        load_sums(sums, screen_sums, sum_unit, at);
        shape_gradient d = project_sums_back(&splat.shape, &cam, sums);

        vfloat d_tangent = usable(quotient(d.log_opacity, tangent), shows) +
                           usable(rules.opacity * per_kept * from.fade, is_kept);
        ROW(from.own, rows.opacities + k) = d_tangent * fused(-tangent, tangent, 1.0f);
        size_gradients(&splat, &d, shows, is_kept, rules.volume * per_kept,
                       from.own + (size_t)first_shape * MLP_BLOCK, &total);
        ROW(from.own, first_shape + 3) = usable(d.rotation_w, shows);
        store_rows3(usable3(d.rotation_v, shows), from.own, first_shape + 4);
        colour_gradients(sums, shows, from.own + (size_t)(rows.colours + 3 * k) * MLP_BLOCK);
        store_rows3(usable3(times(d.mean, from.unit), shows), d_own, 3 * k);
        total.d_unit = vec3_add(total.d_unit, usable3(times(d.mean, splat.offset), shows));

        ROW(d_own, stat) = usable(screen_gradient_norm(&d, metric), shows);
        ROW(d_own, stat + 1) = one_if(shows);
        total.opacity += usable(splat.shape.opacity, is_kept);
        if (d_camera) {
            total.camera_translation =
                vec3_add(total.camera_translation, usable3(d.camera_translation, shows));
            total.camera_rotation =
                vec3_add(total.camera_rotation, usable3(d.camera_rotation, shows));
        }
    }
    store_rows3(total.d_unit, d_own, rows.scales);
    store_rows3(make_vec3(total.d_bounds[0], total.d_bounds[1], total.d_bounds[2]), d_own,
                rows.scales + 3);
    ROW(d_own, rows.stats + STAT_VISITS) = 1.0f;
    ROW(d_own, rows.stats + STAT_OPACITY) = total.opacity;
    if (d_camera) {
        lane_rows at = {sample, sample + LANES};
        vint is_real = from.fade > 0.0f;
        store_gradient3(total.camera_translation, is_real, d_camera, at, CAMERA_GRADIENT_WIDTH, 0);
        store_gradient3(total.camera_rotation, is_real, d_camera, at, CAMERA_GRADIENT_WIDTH, 3);
    }
}
