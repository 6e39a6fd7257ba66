/*
 * Blending with a work-group per tile and a logical lane per pixel. Splats are fetched once per
 * tile, through local memory, and a tile stops when its last pixel does.
 */
#include "base/fixed_point.h"
#include "raster/footprint.h"

#define PIXELS (TILE_WIDTH * TILE_HEIGHT)
#define PIXELS_PER_ITEM (PIXELS / GROUP_SIZE)
/* Runs of 32 lanes cover 8x4 patches, which a splat tends to hit or miss as a whole. */
#define PATCH 32
#define PATCHES (PIXELS / PATCH)

#define FOR_EACH_OWN_PIXEL(own) for (uint own = 0; own < PIXELS_PER_ITEM; own++)

INLINE uint lane_of(uint own)
{
    return own * GROUP_SIZE + get_local_id(0);
}

INLINE uint2 pixel_in_tile(uint lane)
{
    uint patch = lane / PATCH;
    return (uint2)(patch % 2 * 8 + lane % 8, patch / 2 * 4 + lane % PATCH / 8);
}

INLINE uint2 tile_corner(raster_band band)
{
    uint tile = band.first_tile + get_group_id(0);
    return (uint2)(tile % band.tiles_across * TILE_WIDTH, tile / band.tiles_across * TILE_HEIGHT);
}

INLINE bool is_inside(uint2 pixel, raster_band band)
{
    return pixel.x < band.width && pixel.y < band.height;
}

/* Arranged for wide loads: the first two decide alpha, the last is needed only on a hit. */
typedef struct {
    float4 centre_a_b; /* the centre is relative to the centre of the tile's first pixel */
    float2 c_level;
    uint splat;
    float4 colour;
} tile_splat;

INLINE tile_splat fetch_splat(uint splat, uint2 corner, global const footprint *footprints,
                              global const float *colours)
{
    footprint f = footprints[splat];
    tile_splat s;
    s.centre_a_b = (float4)(f.x - (corner.x + 0.5f), f.y - (corner.y + 0.5f), f.a, f.b);
    s.c_level = (float2)(f.c, f.level);
    s.splat = splat;
    s.colour = (float4)(vload3(splat, colours), 0.0f);
    return s;
}

INLINE float2 whiten(float4 centre_a_b, float c, uint lane)
{
    float2 d = convert_float2(pixel_in_tile(lane)) - centre_a_b.xy;
    return (float2)(d.x * centre_a_b.z, fused(d.x, centre_a_b.w, d.y * c));
}

INLINE float power_at(local const tile_splat *s, uint lane)
{
    float2 c_level = s->c_level;
    float2 w = whiten(s->centre_a_b, c_level.x, lane);
    return fused(-w.y, w.y, fused(-w.x, w.x, c_level.y));
}

/* The count of finished pixels starts with those outside the picture. */
INLINE void start_count(local uint *finished, uint2 corner, raster_band band)
{
    if (get_local_id(0) == 0)
        *finished = PIXELS - min((uint)TILE_WIDTH, band.width - corner.x) *
                                 min((uint)TILE_HEIGHT, band.height - corner.y);
    local_barrier();
}

#define FORWARD_BATCH 256

KERNEL blend_forward(global const footprint *restrict footprints,
                     global const float *restrict colours, global const uint *restrict splats,
                     global const uint *restrict tile_starts, raster_band band, float4 background,
                     global float *restrict picture)
{
    local tile_splat batch[FORWARD_BATCH];
    local uint finished;
    uint2 corner = tile_corner(band);
    /* A finished pixel keeps its transmittance, negated. */
    float light[PIXELS_PER_ITEM];
    float4 colour[PIXELS_PER_ITEM];
    FOR_EACH_OWN_PIXEL (own) {
        light[own] = is_inside(corner + pixel_in_tile(lane_of(own)), band) ? 1.0f : -1.0f;
        colour[own] = 0.0f;
    }
    start_count(&finished, corner, band);

    uint end = tile_starts[get_group_id(0) + 1];
    for (uint pair = tile_starts[get_group_id(0)]; pair < end && finished < PIXELS;
         pair += FORWARD_BATCH) {
        uint count = min((uint)FORWARD_BATCH, end - pair);
        FOR_EACH_LANE (i, count)
            batch[i] = fetch_splat(splats[pair + i], corner, footprints, colours);
        local_barrier();
        FOR_EACH_OWN_PIXEL (own) {
            for (uint i = 0; i < count && light[own] > 0; i++) {
                float power = power_at(&batch[i], lane_of(own));
                if (!(power >= LOG2_MIN_ALPHA))
                    continue;
                float weight = alpha_of(power) * light[own];
                if (light[own] - weight > MIN_TRANSMITTANCE) {
                    colour[own] = fma((float4)weight, batch[i].colour, colour[own]);
                    light[own] -= weight;
                } else {
                    light[own] = -light[own];
                    atomic_inc(&finished);
                }
            }
        }
        local_barrier();
    }

    size_t plane = (size_t)band.stride * band.height;
    FOR_EACH_OWN_PIXEL (own) {
        uint2 pixel = corner + pixel_in_tile(lane_of(own));
        if (!is_inside(pixel, band))
            continue;
        global float *out = picture + pixel.y * band.stride + pixel.x;
        float left = magnitude(light[own]);
        out[0] = fused(left, background.x, colour[own].x);
        out[plane] = fused(left, background.y, colour[own].y);
        out[2 * plane] = fused(left, background.z, colour[own].z);
        out[3 * plane] = 1.0f - left;
    }
}

/*
 * The backward pass must sum eleven values per splat over the tile, and OpenCL 1.2 has no
 * shuffles. So it turns the work sideways, a round of splats at a time:
 *
 *   1. A lane per pixel walks the round and leaves two numbers for each splat: its weight and g.
 *   2. A lane per splat and place in a patch sums that place over all patches, in registers.
 *   3. A lane per splat and sum adds the places and makes one fixed-point addition.
 *
 * That is three barriers for eight splats, and the order of every sum is fixed.
 */
#define ROUND 8
#define BACKWARD_BATCH 64
/* A splat's weights, then its g. Step 2 leaves its sums in the slots that it has just read. */
#define SHARES (2 * PIXELS)

typedef struct {
    float light, behind; /* light is zero once the pixel is finished */
    float4 gradient;
} backward_pixel;

INLINE void leave_shares(backward_pixel *p, uint lane, local const tile_splat *round, uint count,
                         float least_light, local float *shares, local uint *finished)
{
    for (uint i = 0; i < count; i++) {
        float power = power_at(&round[i], lane);
        float weight = 0, g = 0;
        if (p->light > 0 && power >= LOG2_MIN_ALPHA) {
            float alpha = alpha_of(power);
            float left = p->light - alpha * p->light;
            if (left > MIN_TRANSMITTANCE) {
                float4 c = round[i].colour, d = p->gradient;
                weight = alpha * p->light;
                g = peel_splat(alpha, weight, fused(c.x, d.x, fused(c.y, d.y, c.z * d.z)),
                               &p->behind);
            }
            p->light = left > least_light ? left : 0.0f;
            if (p->light == 0)
                atomic_inc(finished);
        }
        shares[i * SHARES + lane] = weight;
        shares[i * SHARES + PIXELS + lane] = g;
    }
}

INLINE void sum_over_patches(local const tile_splat *s, uint place, local const float *gradients,
                             local float *shares)
{
    float4 centre_a_b = s->centre_a_b;
    float c = s->c_level.x;
    float sums[SCREEN_SUMS];
    UNROLL
    for (int i = 0; i < SCREEN_SUMS; i++)
        sums[i] = 0;
    UNROLL
    for (uint patch = 0; patch < PATCHES; patch++) {
        uint lane = patch * PATCH + place;
        float weight = shares[lane];
        if (weight == 0)
            continue;
        float g = shares[PIXELS + lane];
        float2 w = whiten(centre_a_b, c, lane);
        float gu = g * w.x, gv = g * w.y;
        sums[SUM_G] += g;
        sums[SUM_GU] += gu;
        sums[SUM_GV] += gv;
        sums[SUM_GUU] = fused(gu, w.x, sums[SUM_GUU]);
        sums[SUM_GUV] = fused(gu, w.y, sums[SUM_GUV]);
        sums[SUM_GVV] = fused(gv, w.y, sums[SUM_GVV]);
        sums[SUM_ABSOLUTE_X] += magnitude(fused(gu, centre_a_b.z, gv * centre_a_b.w));
        sums[SUM_ABSOLUTE_Y] += magnitude(gv);
        sums[SUM_ABSOLUTE_G] += magnitude(g);
        UNROLL
        for (int i = 0; i < 3; i++)
            sums[SUM_COLOUR + i] =
                fused(weight, gradients[i * PIXELS + lane], sums[SUM_COLOUR + i]);
    }
    UNROLL
    for (int i = 0; i < SCREEN_SUMS; i++)
        shares[i * PATCH + place] = sums[i];
}

/* `units` is how many fixed-point units make 1. */
KERNEL blend_backward(global const footprint *restrict footprints,
                      global const float *restrict colours, global const uint *restrict splats,
                      global const uint *restrict tile_starts, raster_band band,
                      global const float *restrict picture, global const float *restrict d_picture,
                      raster_detail detail, float units, global uint *screen_sums)
{
    local tile_splat batch[BACKWARD_BATCH];
    local float shares[ROUND * SHARES];
    local float gradients[3 * PIXELS];
    local uint finished;
    uint2 corner = tile_corner(band);
    size_t plane = (size_t)band.stride * band.height;
    backward_pixel pixels[PIXELS_PER_ITEM];
    FOR_EACH_OWN_PIXEL (own) {
        uint2 pixel = corner + pixel_in_tile(lane_of(own));
        bool inside = is_inside(pixel, band);
        float gradient[3], behind = 0;
        UNROLL
        for (int channel = 0; channel < 3; channel++) {
            size_t at = channel * plane + pixel.y * band.stride + pixel.x;
            gradient[channel] = inside ? d_picture[at] : 0.0f;
            behind = fused(gradient[channel], inside ? picture[at] : 0.0f, behind);
            gradients[channel * PIXELS + lane_of(own)] = gradient[channel];
        }
        pixels[own].light = inside ? 1.0f : 0.0f;
        pixels[own].behind = behind;
        pixels[own].gradient = (float4)(gradient[0], gradient[1], gradient[2], 0.0f);
    }
    start_count(&finished, corner, band);

    uint end = tile_starts[get_group_id(0) + 1];
    for (uint pair = tile_starts[get_group_id(0)]; pair < end && finished < PIXELS;
         pair += BACKWARD_BATCH) {
        uint fetched = min((uint)BACKWARD_BATCH, end - pair);
        FOR_EACH_LANE (i, fetched)
            batch[i] = fetch_splat(splats[pair + i], corner, footprints, colours);
        local_barrier();

        for (uint first = 0; first < fetched; first += ROUND) {
            local const tile_splat *round = batch + first;
            uint count = min((uint)ROUND, fetched - first);
            FOR_EACH_OWN_PIXEL (own)
                leave_shares(&pixels[own], lane_of(own), round, count, detail.least_light, shares,
                             &finished);
            local_barrier();

            FOR_EACH_LANE (lane, count * PATCH)
                sum_over_patches(&round[lane / PATCH], lane % PATCH, gradients,
                                 shares + lane / PATCH * SHARES);
            local_barrier();

            FOR_EACH_LANE (lane, count * SCREEN_SUMS) {
                uint i = lane / SCREEN_SUMS, which = lane % SCREEN_SUMS;
                if (which >= SUM_ABSOLUTE_X && !detail.with_absolute_sums)
                    continue;
                float sum = 0;
                /* Each lane starts at its own place, and so in its own bank. */
                for (uint place = 0; place < PATCH; place++)
                    sum += shares[i * SHARES + which * PATCH + (place + lane) % PATCH];
                fixed_add(screen_sums + 2 * ((size_t)round[i].splat * SCREEN_SUMS + which),
                          sum * units);
            }
            local_barrier();
        }
    }
}
