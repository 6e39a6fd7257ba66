/*
 * Alpha blending (Kerbl et al. 2023, eq. 3) with a work-group per tile and a logical lane per
 * pixel. Splats are fetched once per tile, through local memory, and a tile stops when its last
 * pixel does.
 */
#define PLANES (COLOUR_CHANNELS + VARIANT)
#include "base/fixed_point.h"
#include "base/shuffle.h"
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

/* Arranged for wide loads: the channels are needed only on a hit. */
typedef struct {
    float4 centre_a_b; /* the centre is relative to the centre of the tile's first pixel */
    float c, log2_opacity;
    uint splat;
    float channels[(CHANNELS + 3) / 4 * 4] __attribute__((aligned(16)));
} tile_splat;

/* Returns the open patches that the splat reaches. If there are none, it is not stored. */
INLINE uint fetch_splat(local tile_splat *s, uint splat, uint2 corner, uint open_patches,
                        global const footprint *footprints, global const float *colours,
                        global const float *extras)
{
    footprint f = footprints[splat];
    float channels[CHANNELS];
    FOR_EACH_CHANNEL (i)
        channels[i] = load_splat_channel(colours, extras, splat, i);
    float2 centre = (float2)(f.x - (corner.x + 0.5f), f.y - (corner.y + 0.5f));
    uint patches = reached_patches(f, centre) & open_patches;
    if (patches) {
        s->centre_a_b = (float4)(centre, f.a, f.b);
        s->c = f.c;
        s->log2_opacity = f.log2_opacity;
        s->splat = splat;
        FOR_EACH_CHANNEL (i)
            s->channels[i] = channels[i];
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
    return fused(-w.y, w.y, fused(-w.x, w.x, s->log2_opacity));
}

typedef struct {
    float channels[CHANNELS];
    float transmittance; /* negated when the pixel finishes */
} forward_pixel;

INLINE forward_pixel blend_round(forward_pixel pixel, uint lane, local const tile_splat *round,
                                 uint hits, local tile_progress *progress)
{
    while (hits) {
        local const tile_splat *s = round + take_first_hit(&hits);
        float power = power_at(s, lane);
        if (!(power >= LOG2_MIN_ALPHA))
            continue;
        float weight = alpha_of(power) * pixel.transmittance;
        if (pixel.transmittance - weight > MIN_TRANSMITTANCE) {
            FOR_EACH_CHANNEL (i)
                pixel.channels[i] = fma(weight, s->channels[i], pixel.channels[i]);
            pixel.transmittance -= weight;
        } else {
            pixel.transmittance = -pixel.transmittance;
            finish_pixel(progress, lane);
            hits = 0;
        }
    }
    return pixel;
}

/* Between a tile's slices, the picture holds its pixels' running sums and transmittances. */
KERNEL blend_forward(global const footprint *restrict footprints,
                     global const float *restrict colours, global const float *restrict extras,
                     global const uint *restrict splats, global const uint *restrict tile_starts,
                     raster_band band, raster_slice slice, float4 background,
                     global float *restrict picture)
{
    local tile_splat batch[FORWARD_BATCH];
    local uint2 reached[FORWARD_BATCH / ROUND];
    local tile_progress progress;
    tile_slice t = slice_of_group(band, slice, tile_starts);
    if (!t.is_first && t.first_pair == t.end_pair)
        return;
    size_t plane = (size_t)band.stride * band.height;
    forward_pixel pixels[PIXELS_PER_ITEM];
    open_all_pixels(&progress);
    FOR_EACH_OWN_PIXEL (own) {
        uint2 at = t.corner + pixel_in_tile(lane_of(own));
        FOR_EACH_CHANNEL (i)
            pixels[own].channels[i] = 0;
        pixels[own].transmittance = is_inside(at, band) ? 1.0f : -1.0f;
        if (!t.is_first && is_inside(at, band)) {
            global const float *in = picture + at.y * band.stride + at.x;
            FOR_EACH_CHANNEL (i)
                pixels[own].channels[i] = in[plane_of(i) * plane];
            pixels[own].transmittance = in[ALPHA_PLANE * plane];
        }
        if (pixels[own].transmittance < 0)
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
                                        progress.open_patches, footprints, colours, extras)
                          : 0;
        local_barrier();
        FOR_EACH_OWN_PIXEL (own) {
            uint lane = lane_of(own);
            for (uint first = 0; first < count && pixels[own].transmittance > 0; first += ROUND)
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
        forward_pixel pixel = pixels[own];
        float left = magnitude(pixel.transmittance);
        global float *out = picture + at.y * band.stride + at.x;
        FOR_EACH_CHANNEL (i)
            out[plane_of(i) * plane] =
                t.is_last ? fma(left, background_of(background, i), pixel.channels[i])
                          : pixel.channels[i];
        out[ALPHA_PLANE * plane] = t.is_last ? 1.0f - left : pixel.transmittance;
    }
}

/*
 * The backward pass must sum a dozen values per splat over the tile. It transposes the work,
 * a round of splats at a time:
 *
 *   1. A lane per pixel stores two numbers for each splat that reaches its patch: its weight and g.
 *   2. A lane per splat and place in a patch sums that place over those patches, in registers.
 *   3. A lane per splat and sum adds the places and makes one fixed-point addition.
 *
 * That is three barriers for eight splats, or two where shuffles join step 3 to step 2. No sum
 * depends on that, or on where in a round its splat falls.
 */
/* With no more than this, three groups that blend colour alone fit in 64 KiB of local memory. */
#define BACKWARD_BATCH 40
#define BACKWARD_ROUNDS (BACKWARD_BATCH / ROUND)
/* A splat's weights, then its g. Step 2 stores its sums, at most 16, where it has just read. */
#define TERMS (2 * PIXELS)

typedef struct {
    float transmittance, behind; /* the first is zero once the pixel is finished */
    float gradient[CHANNELS];
} backward_pixel;

INLINE backward_pixel start_backward(global const float *picture, global const float *d_picture,
                                     global const float *carried, size_t at, size_t plane,
                                     bool is_first)
{
    backward_pixel p;
    float whole = load_gradient(p.gradient, picture + at, d_picture + at, plane);
    p.transmittance = is_first ? 1.0f : carried[at];
    p.behind = is_first ? whole : carried[at + plane];
    return p;
}

INLINE void store_terms(backward_pixel *p, uint lane, local const tile_splat *round, uint hits,
                        float gradient_cutoff, local float *terms, local tile_progress *progress)
{
    while (hits) {
        uint i = take_first_hit(&hits);
        float power = power_at(&round[i], lane);
        float weight = 0, g = 0;
        if (p->transmittance > 0 && power >= LOG2_MIN_ALPHA) {
            float alpha = alpha_of(power);
            float left = p->transmittance - alpha * p->transmittance;
            if (left > MIN_TRANSMITTANCE) {
                float channels[CHANNELS];
                FOR_EACH_CHANNEL (channel)
                    channels[channel] = round[i].channels[channel];
                weight = alpha * p->transmittance;
                g = log_alpha_gradient(quotient(alpha, alpha - 1.0f), weight,
                                       dot_with_gradient(channels, p->gradient), &p->behind);
                g = alpha < MAX_ALPHA ? g : 0.0f;
            }
            p->transmittance = left > gradient_cutoff ? left : 0.0f;
            if (p->transmittance == 0)
                finish_pixel(progress, lane);
        }
        terms[i * TERMS + lane] = weight;
        terms[i * TERMS + PIXELS + lane] = g;
    }
}

INLINE bool is_summed(uint which, bool with_absolute_sums)
{
    return with_absolute_sums || which < SUM_ABSOLUTE_X ||
           (EXTRA_CHANNELS > 0 && which >= SUM_EXTRA);
}

INLINE void sum_over_patches(local const tile_splat *s, uint patches, uint place,
                             bool with_absolute_sums, local const float *gradients,
                             local const float *terms, float sums[SCREEN_SUMS])
{
    float4 centre_a_b = s->centre_a_b;
    float c = s->c;
    for (uint hits = patches << (32 - PATCHES); hits;) {
        uint lane = (PATCHES - 1 - take_first_hit(&hits)) * PATCH + place;
        float weight = terms[lane], g = terms[PIXELS + lane];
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
        FOR_EACH_CHANNEL (i)
            sums[sum_of(i)] = fused(weight, gradients[i * PIXELS + lane], sums[sum_of(i)]);
        if (with_absolute_sums) {
            sums[SUM_ABSOLUTE_X] += magnitude(fused(gu, centre_a_b.z, gv * centre_a_b.w));
            sums[SUM_ABSOLUTE_Y] += magnitude(gv);
        }
    }
}

/* What steps 2 and 3 need of a round. */
typedef struct {
    local const tile_splat *splats;
    local const uchar *patches;
    uint open_patches;
    bool with_absolute_sums;
    local const float *gradients;
    local float *terms;
    float units;
} round_work;

INLINE uint patches_in_round(const round_work *work, uint splat)
{
    return work->patches[splat] & work->open_patches;
}

/* Step 2. */
INLINE void sum_place(const round_work *work, uint lane, float sums[SCREEN_SUMS])
{
    uint i = lane / PATCH, patches = patches_in_round(work, i);
    UNROLL
    for (int which = 0; which < SCREEN_SUMS; which++)
        sums[which] = 0;
    if (patches && work->with_absolute_sums)
        sum_over_patches(work->splats + i, patches, lane % PATCH, true, work->gradients,
                         work->terms + i * TERMS, sums);
    else if (patches)
        sum_over_patches(work->splats + i, patches, lane % PATCH, false, work->gradients,
                         work->terms + i * TERMS, sums);
}

INLINE bool is_wanted(const round_work *work, uint splat, uint which)
{
    return patches_in_round(work, splat) && is_summed(which, work->with_absolute_sums);
}

INLINE void add_screen_sum(const round_work *work, uint splat, uint which, float sum,
                           global uint *screen_sums)
{
    size_t cell = (size_t)work->splats[splat].splat * SCREEN_SUMS + which;
    fixed_add(screen_sums + 2 * cell, sum * work->units);
}

#ifndef SHUFFLE_XOR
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

/* Steps 2 and 3. */
INLINE void sum_round(const round_work *work, global uint *screen_sums)
{
    FOR_EACH_LANE (lane, ROUND * PATCH) {
        float sums[SCREEN_SUMS];
        sum_place(work, lane, sums);
        UNROLL
        for (int which = 0; which < SCREEN_SUMS; which++)
            if (is_wanted(work, lane / PATCH, which))
                work->terms[lane / PATCH * TERMS + which * PATCH + lane % PATCH] = sums[which];
    }
    local_barrier();

    FOR_EACH_LANE (lane, ROUND * SCREEN_SUMS) {
        uint i = lane / SCREEN_SUMS, which = lane % SCREEN_SUMS;
        local const float4 *quads = (local const float4 *)(work->terms + i * TERMS + which * PATCH);
        if (is_wanted(work, i, which))
            add_screen_sum(work, i, which, sum_over_places(quads, lane), screen_sums);
    }
}
#else
/*
 * One level of the tree, which leaves each lane half as many sums: of two lanes `mask` apart, the
 * lower takes the even ones and the upper the odd. Both take a last one that has no partner.
 */
#define HALVE(count, mask)                                                                      \
    UNROLL                                                                                      \
    for (int k = 0; 2 * k < (count); k++) {                                                     \
        float even = sums[2 * k], odd = sums[2 * k + 1 < (count) ? 2 * k + 1 : 2 * k];          \
        sums[k] = (lane & (mask) ? odd : even) + SHUFFLE_XOR(lane & (mask) ? even : odd, mask); \
    }

/* The levels come in the order of sum_over_places(), so every bit is the same. */
INLINE void sum_round(const round_work *work, global uint *screen_sums)
{
    for (uint own = 0; own < ROUND * PATCH / GROUP_SIZE; own++) {
        uint lane = lane_of(own);
        float sums[SCREEN_SUMS];
        sum_place(work, lane, sums);
        HALVE(SCREEN_SUMS, 4)
        HALVE((SCREEN_SUMS + 1) / 2, 8)
        HALVE((SCREEN_SUMS + 3) / 4, 16)
        HALVE((SCREEN_SUMS + 7) / 8, 1)
        HALVE(1, 2)
        uint which = lane % PATCH / 4 + lane % 4 * 8;
        if (which < SCREEN_SUMS && is_wanted(work, lane / PATCH, which))
            add_screen_sum(work, lane / PATCH, which, sums[0], screen_sums);
    }
}
#endif

/* The first round from `round` on that reaches an open patch, or BACKWARD_ROUNDS. */
INLINE uint next_round(local const uint2 *reached, uint round, uint open_patches)
{
    while (round < BACKWARD_ROUNDS &&
           !((reached[round].x | reached[round].y) & open_patches * IN_EACH_BYTE))
        round++;
    return round;
}

/*
 * `units` is how many fixed-point units make 1. Between a tile's slices, its pixels are kept in the
 * two planes of `carried`, which may be null if there is only one slice.
 */
KERNEL blend_backward(global const footprint *restrict footprints,
                      global const float *restrict colours, global const float *restrict extras,
                      global const uint *restrict splats, global const uint *restrict tile_starts,
                      raster_band band, raster_slice slice, global const float *restrict picture,
                      global const float *restrict d_picture, raster_detail detail, float units,
                      global float *restrict carried, global uint *screen_sums)
{
    local tile_splat batch[BACKWARD_BATCH];
    local float4 term_quads[ROUND * TERMS / 4];
    local float gradients[CHANNELS * PIXELS];
    local uint2 reached[BACKWARD_ROUNDS];
    local tile_progress progress;
    local float *terms = (local float *)term_quads;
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
        backward_pixel p = {0.0f, 0.0f, {0.0f}};
        if (is_inside(at, band))
            p = start_backward(picture, d_picture, carried, at.y * band.stride + at.x, plane,
                               t.is_first);
        if (p.transmittance == 0)
            finish_pixel(&progress, lane);
        FOR_EACH_CHANNEL (i)
            gradients[i * PIXELS + lane] = p.gradient[i];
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
                                                    open_patches, footprints, colours, extras)
                                      : 0;
        local_barrier();

        for (uint round = 0; round < BACKWARD_ROUNDS;) {
            uint first = round * ROUND;
            uint2 open_reached = reached[round] & open_patches * IN_EACH_BYTE;
            FOR_EACH_OWN_PIXEL (own)
                store_terms(&pixels[own], lane_of(own), batch + first,
                            hits_of_patch(open_reached, lane_of(own) / PATCH),
                            detail.gradient_cutoff, terms, &progress);
            local_barrier();

            round_work work = {batch + first, patches_of + first,
                               open_patches,  detail.with_absolute_sums,
                               gradients,     terms,
                               units};
            sum_round(&work, screen_sums);
            open_patches = progress.open_patches;
            round = next_round(reached, round + 1, open_patches);
            local_barrier();
        }
    }

    FOR_EACH_OWN_PIXEL (own) {
        uint2 at = t.corner + pixel_in_tile(lane_of(own));
        if (!t.is_last && is_inside(at, band)) {
            carried[at.y * band.stride + at.x] = pixels[own].transmittance;
            carried[at.y * band.stride + at.x + plane] = pixels[own].behind;
        }
    }
}

/* Only splats that were not culled can have had anything added. */
KERNEL blend_clear_sums(global const float *restrict radii, uint count,
                        global screen_sum *restrict screen_sums)
{
    size_t first = get_group_id(0) * GPU_LIST_BLOCK;
    uint splats = min(count - first, (size_t)GPU_LIST_BLOCK);
    FOR_EACH_LANE (i, splats * SCREEN_SUMS)
        if (radii[first + i / SCREEN_SUMS] != 0)
            screen_sums[first * SCREEN_SUMS + i] = 0;
}
