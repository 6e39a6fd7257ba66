/*
 * The depth at which a pixel is half covered. Unlike the blended depth, it does not float between
 * an outline and what lies behind. The splats in a narrow band about the half share it, so it is
 * continuous, and it gives way to the mean of a wider band where the two are close, so it is
 * smooth. A work-item takes a vector of pixels in one row, and walks their tile's pairs.
 */
#include "raster/footprint.h"

#define ITEMS_ACROSS (TILE_WIDTH / LANES)

/* Where rays meet a splat's plane. One that is seen edge on is kept within its own extent. */
INLINE vfloat depth_on_plane(global const float *plane, footprint f, float radius,
                             const raster_camera *cam, vfloat dx, float dy)
{
    float across = quotient(-plane[1], cam->fx), down = quotient(-plane[2], cam->fy);
    float facing = across * (f.x - cam->cx) + down * (f.y - cam->cy) - plane[3];
    if (!(facing > 0))
        return 0;
    float most = min(quotient(radius, cam->fx), 0.5f);
    vfloat change = within(quotient(across * dx + down * dy, (vfloat)facing), -most, most);
    return quotient((vfloat)quotient(plane[0], facing), 1.0f + change);
}

/* How much of the coverage from `before` to `after` lies in a band about half of the whole. */
INLINE vfloat share_of_band(float band, vfloat whole, vfloat before, vfloat after)
{
    vfloat from = (0.5f - band * 0.5f) * whole, to = (0.5f + band * 0.5f) * whole;
    return within(after, from, to) - within(before, from, to);
}

/* The extras are each splat's plane, or else the depth of its centre. */
KERNEL median_depth(global const footprint *restrict footprints,
                    global const float *restrict extras, uint has_planes,
                    global const float *restrict radii, global const uint *restrict splats,
                    global const uint *restrict tile_starts, raster_band band, raster_camera cam,
                    global float *restrict picture)
{
    uint own = get_global_id(0) / (ITEMS_ACROSS * TILE_HEIGHT), tile = band.first_tile + own;
    uint x = tile % band.tiles_across * TILE_WIDTH + get_global_id(0) % ITEMS_ACROSS * LANES;
    uint y = tile / band.tiles_across * TILE_HEIGHT + get_global_id(0) / ITEMS_ACROSS % TILE_HEIGHT;
    if (tile >= band.end_tile || x >= band.width || y >= band.height)
        return;
    size_t plane = (size_t)band.stride * band.height, at = (size_t)y * band.stride + x;
    vfloat columns = (float)x + 0.5f + convert_vfloat(LANE_NUMBERS);
    vfloat whole = columns < (float)band.width ? GLOBAL_LANES(picture + ALPHA_PLANE * plane + at)
                                               : (vfloat)0.0f;
    vfloat covered = 0, median = 0, mean = 0;
    for (uint pair = tile_starts[own]; pair < tile_starts[own + 1]; pair++) {
        size_t splat = splats[pair];
        footprint f = footprints[splat];
        float dy = (float)y + 0.5f - f.y;
        if (fabs(dy) > f.extent_y)
            continue;
        vfloat dx = columns - f.x, u = dx * f.a, v = fused(dx, f.b, f.c * dy);
        vfloat power = f.log2_opacity - u * u - v * v;
        if (!any_lane(power >= LOG2_MIN_ALPHA))
            continue;
        vfloat before = covered;
        covered += (1.0f - covered) * alpha_of(power);
        vfloat share = share_of_band(SMOOTHING_BAND, whole, before, covered);
        if (any_lane(share > 0.0f)) {
            vfloat depth = has_planes ? depth_on_plane(extras + PLANE_CHANNELS * splat, f,
                                                       radii[splat], &cam, dx, dy)
                                      : (vfloat)extras[splat];
            mean += share * depth;
            median += share_of_band(MEDIAN_BAND, whole, before, covered) * depth;
        }
        if (!any_lane(covered < (0.5f + SMOOTHING_BAND * 0.5f) * whole))
            break;
    }
    median *= 1 / MEDIAN_BAND;
    vfloat change = mean * (1 / SMOOTHING_BAND) - median;
    vfloat gap = quotient(change * cam.fx, median * SMOOTHING_REACH);
    GLOBAL_LANES(picture + FIRST_EXTRA_PLANE * plane + at) =
        median > 0.0f ? median + quotient(change, 1.0f + gap * gap * gap * gap) : (vfloat)0.0f;
}
