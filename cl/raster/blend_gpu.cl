/*
 * Blending with a work-group per tile and a logical lane per pixel. Splats are fetched once per
 * tile, through local memory, and a tile stops when its last pixel does.
 */
#include "base/fixed_point.h"
#include "raster/patches.h"

#define PIXELS_PER_ITEM (PIXELS / GROUP_SIZE)
#define FORWARD_BATCH 256

#define FOR_EACH_OWN_PIXEL(own) for (uint own = 0; own < PIXELS_PER_ITEM; own++)

INLINE uint lane_of(uint own)
{
    return own * GROUP_SIZE + get_local_id(0);
}

/* What one launch does of a tile. */
typedef struct {
    uint2 corner;
    uint first_pair, end_pair;
    bool is_first, is_last;
} tile_slice;

INLINE tile_slice slice_of_group(raster_band band, raster_slice slice,
                                 global const uint *tile_starts)
{
    uint tile = band.first_tile + get_group_id(0), row = tile / band.tiles_across;
    uint start = tile_starts[get_group_id(0)], pairs = tile_starts[get_group_id(0) + 1] - start;
    ulong batches = pairs / slice.parts / FORWARD_BATCH + 1;
    ulong length = min(batches * FORWARD_BATCH, (ulong)slice.max_length);
    tile_slice t;
    t.corner = (uint2)((tile - row * band.tiles_across) * TILE_WIDTH, row * TILE_HEIGHT);
    t.first_pair = start + (uint)min(slice.index * length, (ulong)pairs);
    t.end_pair = start + (uint)min((slice.index + 1) * length, (ulong)pairs);
    t.is_first = slice.index == 0;
    t.is_last = t.end_pair == start + pairs;
    return t;
}

INLINE bool is_inside(uint2 pixel, raster_band band)
{
    return pixel.x < band.width && pixel.y < band.height;
}

/* Arranged for wide loads: the colour is needed only on a hit. */
typedef struct {
    float4 centre_a_b; /* the centre is relative to the centre of the tile's first pixel */
    float c, level;
    uint splat;
    float4 colour;
} tile_splat;

/* Returns the open patches that the splat reaches. If there are none, it is not stored. */
INLINE uint fetch_splat(local tile_splat *s, uint splat, uint2 corner, uint open_patches,
                        global const footprint *footprints, global const float *colours)
{
    footprint f = footprints[splat];
    float3 colour = vload3(splat, colours);
    float2 centre = (float2)(f.x - (corner.x + 0.5f), f.y - (corner.y + 0.5f));
    uint patches = reached_patches(f, centre) & open_patches;
    if (patches) {
        s->centre_a_b = (float4)(centre, f.a, f.b);
        s->c = f.c;
        s->level = f.level;
        s->splat = splat;
        s->colour = (float4)(colour, 0.0f);
    }
    return patches;
}

INLINE float2 whiten(float4 centre_a_b, float c, uint lane)
{
    float2 d = convert_float2(pixel_in_tile(lane)) - centre_a_b.xy;
    return (float2)(d.x * centre_a_b.z, fused(d.x, centre_a_b.w, d.y * c));
}

INLINE float power_at(local const tile_splat *s, uint lane)
{
    float2 w = whiten(s->centre_a_b, s->c, lane);
    return fused(-w.y, w.y, fused(-w.x, w.x, s->level));
}

/* A pixel is its colour so far, and then its transmittance, which is negated when it finishes. */
INLINE float4 blend_round(float4 pixel, uint lane, local const tile_splat *round, uint hits,
                          local tile_progress *progress)
{
    while (hits) {
        local const tile_splat *s = round + take_first_hit(&hits);
        float power = power_at(s, lane);
        if (!(power >= LOG2_MIN_ALPHA))
            continue;
        float weight = alpha_of(power) * pixel.w;
        if (pixel.w - weight > MIN_TRANSMITTANCE) {
            pixel = (float4)(fma((float3)weight, s->colour.xyz, pixel.xyz), pixel.w - weight);
        } else {
            pixel.w = -pixel.w;
            finish_pixel(progress, lane);
            hits = 0;
        }
    }
    return pixel;
}

/* Between a tile's slices, its pixels wait in the picture as they are. */
KERNEL blend_forward(global const footprint *restrict footprints,
                     global const float *restrict colours, global const uint *restrict splats,
                     global const uint *restrict tile_starts, raster_band band, raster_slice slice,
                     float4 background, global float *restrict picture)
{
    local tile_splat batch[FORWARD_BATCH];
    local uint2 reached[FORWARD_BATCH / ROUND];
    local tile_progress progress;
    tile_slice t = slice_of_group(band, slice, tile_starts);
    if (!t.is_first && t.first_pair == t.end_pair)
        return;
    size_t plane = (size_t)band.stride * band.height;
    float4 pixels[PIXELS_PER_ITEM];
    open_all_pixels(&progress);
    FOR_EACH_OWN_PIXEL (own) {
        uint2 at = t.corner + pixel_in_tile(lane_of(own));
        pixels[own] = (float4)(0.0f, 0.0f, 0.0f, is_inside(at, band) ? 1.0f : -1.0f);
        if (!t.is_first && is_inside(at, band)) {
            global const float *in = picture + at.y * band.stride + at.x;
            pixels[own] = (float4)(in[0], in[plane], in[2 * plane], in[3 * plane]);
        }
        if (pixels[own].w < 0)
            finish_pixel(&progress, lane_of(own));
    }
    local_barrier();

    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Branch): another item has set it */
    for (uint pair = t.first_pair, count; pair < t.end_pair && progress.open_patches;
         pair += count) {
        count = min((uint)FORWARD_BATCH, t.end_pair - pair);
        FOR_EACH_LANE (i, FORWARD_BATCH)
            ((local uchar *)reached)[i] =
                i < count ? fetch_splat(&batch[i], splats[pair + i], t.corner,
                                        progress.open_patches, footprints, colours)
                          : 0;
        local_barrier();
        FOR_EACH_OWN_PIXEL (own) {
            uint lane = lane_of(own);
            for (uint first = 0; first < count && pixels[own].w > 0; first += ROUND)
                pixels[own] =
                    blend_round(pixels[own], lane, batch + first,
                                hits_of_patch(reached[first / ROUND], lane / PATCH), &progress);
        }
        local_barrier();
    }

    FOR_EACH_OWN_PIXEL (own) {
        uint2 at = t.corner + pixel_in_tile(lane_of(own));
        if (!is_inside(at, band))
            continue;
        float4 pixel = pixels[own];
        float left = magnitude(pixel.w);
        if (t.is_last)
            pixel = (float4)(fma((float3)left, background.xyz, pixel.xyz), 1.0f - left);
        global float *out = picture + at.y * band.stride + at.x;
        out[0] = pixel.x;
        out[plane] = pixel.y;
        out[2 * plane] = pixel.z;
        out[3 * plane] = pixel.w;
    }
}

/*
 * The backward pass must sum a dozen values per splat over the tile, and OpenCL 1.2 has no
 * shuffles. So it turns the work sideways, a round of splats at a time:
 *
 *   1. A lane per pixel leaves two numbers for each splat that reaches its patch: its weight and g.
 *   2. A lane per splat and place in a patch sums that place over those patches, in registers.
 *   3. A lane per splat and sum adds the places and makes one fixed-point addition.
 *
 * That is three barriers for eight splats. No sum depends on where in a round its splat falls.
 */
/* With no more than this, three groups fit in 64 KiB of local memory. */
#define BACKWARD_BATCH 40
#define BACKWARD_ROUNDS (BACKWARD_BATCH / ROUND)
/* A splat's weights, then its g. Step 2 leaves its sums in the slots that it has just read. */
#define SHARES (2 * PIXELS)

typedef struct {
    float light, behind; /* light is zero once the pixel is finished */
    float4 gradient;
} backward_pixel;

INLINE backward_pixel start_backward(global const float *picture, global const float *d_picture,
                                     global const float *carried, size_t at, size_t plane,
                                     bool is_first)
{
    backward_pixel p = {
        1.0f, 0.0f,
        (float4)(d_picture[at], d_picture[at + plane], d_picture[at + 2 * plane], 0.0f)};
    if (is_first) {
        p.behind = fused(p.gradient.z, picture[at + 2 * plane],
                         fused(p.gradient.y, picture[at + plane], p.gradient.x * picture[at]));
    } else {
        p.light = carried[at];
        p.behind = carried[at + plane];
    }
    return p;
}

INLINE void leave_shares(backward_pixel *p, uint lane, local const tile_splat *round, uint hits,
                         float least_light, local float *shares, local tile_progress *progress)
{
    while (hits) {
        uint i = take_first_hit(&hits);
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
                finish_pixel(progress, lane);
        }
        shares[i * SHARES + lane] = weight;
        shares[i * SHARES + PIXELS + lane] = g;
    }
}

INLINE void sum_over_patches(local const tile_splat *s, uint patches, uint place,
                             bool with_absolute_sums, local const float *gradients,
                             local float *shares)
{
    float4 centre_a_b = s->centre_a_b;
    float c = s->c;
    float sums[SCREEN_SUMS];
    UNROLL
    for (int i = 0; i < SCREEN_SUMS; i++)
        sums[i] = 0;
    for (uint hits = patches << (32 - PATCHES); hits;) {
        uint lane = (PATCHES - 1 - take_first_hit(&hits)) * PATCH + place;
        float weight = shares[lane], g = shares[PIXELS + lane];
        if (weight == 0)
            continue;
        float2 w = whiten(centre_a_b, c, lane);
        float gu = g * w.x, gv = g * w.y;
        sums[SUM_G] += g;
        sums[SUM_GU] += gu;
        sums[SUM_GV] += gv;
        sums[SUM_GUU] = fused(gu, w.x, sums[SUM_GUU]);
        sums[SUM_GUV] = fused(gu, w.y, sums[SUM_GUV]);
        sums[SUM_GVV] = fused(gv, w.y, sums[SUM_GVV]);
        UNROLL
        for (int i = 0; i < 3; i++)
            sums[SUM_COLOUR + i] =
                fused(weight, gradients[i * PIXELS + lane], sums[SUM_COLOUR + i]);
        if (with_absolute_sums) {
            sums[SUM_ABSOLUTE_X] += magnitude(fused(gu, centre_a_b.z, gv * centre_a_b.w));
            sums[SUM_ABSOLUTE_Y] += magnitude(gv);
        }
    }
    UNROLL
    for (int i = 0; i < SCREEN_SUMS; i++)
        if (i < SUM_ABSOLUTE_X || with_absolute_sums)
            shares[i * PATCH + place] = sums[i];
}

/*
 * Neighbouring lanes read the quads in different orders, and so from different banks. That only
 * swaps the operands of additions, which changes no bit.
 */
INLINE float sum_over_places(local const float4 *quads, uint lane)
{
#define PAIR(first) (quads[(first) ^ lane % 8] + quads[((first) + 1) ^ lane % 8])
    float4 sum = (PAIR(0) + PAIR(2)) + (PAIR(4) + PAIR(6));
    return (sum.x + sum.y) + (sum.z + sum.w);
}

/* The first round from `round` on that reaches an open patch, or BACKWARD_ROUNDS. */
INLINE uint next_round(local const uint2 *reached, uint round, uint open_patches)
{
    while (round < BACKWARD_ROUNDS &&
           !((reached[round].x | reached[round].y) & open_patches * IN_EACH_BYTE))
        round++;
    return round;
}

/*
 * `units` is how many fixed-point units make 1. Between a tile's slices, its pixels wait in the two
 * planes of `carried`, which may be null if there is only one slice.
 */
KERNEL blend_backward(global const footprint *restrict footprints,
                      global const float *restrict colours, global const uint *restrict splats,
                      global const uint *restrict tile_starts, raster_band band, raster_slice slice,
                      global const float *restrict picture, global const float *restrict d_picture,
                      raster_detail detail, float units, global float *restrict carried,
                      global uint *screen_sums)
{
    local tile_splat batch[BACKWARD_BATCH];
    local float4 share_quads[ROUND * SHARES / 4];
    local float gradients[3 * PIXELS];
    local uint2 reached[BACKWARD_ROUNDS];
    local tile_progress progress;
    local float *shares = (local float *)share_quads;
    local uchar *patches_of = (local uchar *)reached;
    tile_slice t = slice_of_group(band, slice, tile_starts);
    if (t.first_pair == t.end_pair)
        return;
    size_t plane = (size_t)band.stride * band.height;
    backward_pixel pixels[PIXELS_PER_ITEM];
    open_all_pixels(&progress);
    FOR_EACH_OWN_PIXEL (own) {
        uint lane = lane_of(own);
        uint2 at = t.corner + pixel_in_tile(lane);
        backward_pixel p = {0.0f, 0.0f, (float4)0.0f};
        if (is_inside(at, band))
            p = start_backward(picture, d_picture, carried, at.y * band.stride + at.x, plane,
                               t.is_first);
        if (p.light == 0)
            finish_pixel(&progress, lane);
        gradients[lane] = p.gradient.x;
        gradients[PIXELS + lane] = p.gradient.y;
        gradients[2 * PIXELS + lane] = p.gradient.z;
        pixels[own] = p;
    }
    local_barrier();

    /* Step 1 changes the shared one, so all items go by a copy from before it. */
    /* NOLINTNEXTLINE(clang-analyzer-core.uninitialized.Assign): another item has set it */
    uint open_patches = progress.open_patches;
    for (uint pair = t.first_pair, count; pair < t.end_pair && open_patches; pair += count) {
        count = min((uint)BACKWARD_BATCH, t.end_pair - pair);
        FOR_EACH_LANE (i, BACKWARD_BATCH)
            patches_of[i] = i < count ? fetch_splat(&batch[i], splats[pair + i], t.corner,
                                                    open_patches, footprints, colours)
                                      : 0;
        local_barrier();

        for (uint round = 0; round < BACKWARD_ROUNDS;) {
            uint first = round * ROUND;
            uint2 open_reached = reached[round] & open_patches * IN_EACH_BYTE;
            FOR_EACH_OWN_PIXEL (own)
                leave_shares(&pixels[own], lane_of(own), batch + first,
                             hits_of_patch(open_reached, lane_of(own) / PATCH), detail.least_light,
                             shares, &progress);
            local_barrier();

            FOR_EACH_LANE (lane, ROUND * PATCH) {
                uint i = lane / PATCH, patches = patches_of[first + i] & open_patches;
                if (patches && detail.with_absolute_sums)
                    sum_over_patches(&batch[first + i], patches, lane % PATCH, true, gradients,
                                     shares + i * SHARES);
                else if (patches)
                    sum_over_patches(&batch[first + i], patches, lane % PATCH, false, gradients,
                                     shares + i * SHARES);
            }
            local_barrier();

            FOR_EACH_LANE (lane, ROUND * SCREEN_SUMS) {
                uint i = lane / SCREEN_SUMS, which = lane % SCREEN_SUMS;
                if (!(patches_of[first + i] & open_patches) ||
                    (which >= SUM_ABSOLUTE_X && !detail.with_absolute_sums))
                    continue;
                float sum = sum_over_places(share_quads + (i * SHARES + which * PATCH) / 4, lane);
                fixed_add(screen_sums + 2 * ((size_t)batch[first + i].splat * SCREEN_SUMS + which),
                          sum * units);
            }
            open_patches = progress.open_patches;
            round = next_round(reached, round + 1, open_patches);
            local_barrier();
        }
    }

    FOR_EACH_OWN_PIXEL (own) {
        uint2 at = t.corner + pixel_in_tile(lane_of(own));
        if (!t.is_last && is_inside(at, band)) {
            carried[at.y * band.stride + at.x] = pixels[own].light;
            carried[at.y * band.stride + at.x + plane] = pixels[own].behind;
        }
    }
}
