/*
 * Blending with a work-item per tile. A tile's rows are vectors, and a splat visits only the rows
 * that it reaches and that still let light through. Within a tile u is the same in every row.
 */
#include "raster/footprint.h"

/* Pairs fetched together, so that their cache misses overlap; finished rows are noted as often. */
#define BATCH 32

typedef struct {
    float x, y, a, b, c, level;
    float red, green, blue;
    uint rows; /* a bit for each */
} tile_splat;

typedef struct {
    uint left, top, rows;
    uint first_pair, end_pair;
    size_t plane, origin;
    float8 centres_x;
    float8 start_light; /* zero in columns past the picture's edge */
} tile;

INLINE tile tile_of_item(raster_band band, global const uint *tile_starts)
{
    uint index = band.first_tile + get_global_id(0);
    tile t;
    t.left = index % band.tiles_across * TILE_WIDTH;
    t.top = index / band.tiles_across * TILE_HEIGHT;
    t.rows = min((uint)TILE_HEIGHT, band.height - t.top);
    t.first_pair = tile_starts[get_global_id(0)];
    t.end_pair = tile_starts[get_global_id(0) + 1];
    t.plane = (size_t)band.stride * band.height;
    t.origin = t.top * band.stride + t.left;
    t.centres_x = (float)t.left + (float8)(0.5f, 1.5f, 2.5f, 3.5f, 4.5f, 5.5f, 6.5f, 7.5f);
    t.start_light = t.centres_x < (float)band.width ? (float8)1.0f : (float8)0.0f;
    return t;
}

INLINE uint row_bits(uint first, uint last)
{
    return ~0U << first & ~0U >> (31 - last);
}

INLINE uint first_row_of(uint rows)
{
    return 31 - clz(rows & -rows);
}

INLINE uint end_row_of(uint rows)
{
    return 32 - clz(rows);
}

/* The rows among `rows` in which some pixel is not finished. */
INLINE uint rows_with_light(const float8 *light, uint rows)
{
    for (uint row = first_row_of(rows), end = end_row_of(rows); row < end; row++) {
        int8 lit = light[row] > 0.0f;
        long2 halves = as_long2(lit.lo | lit.hi);
        rows &= ~((uint)((halves.x | halves.y) == 0) << row);
    }
    return rows;
}

INLINE void fetch_batch(tile_splat *batch, uint count, uint open_rows, global const uint *keys,
                        global const uint *places, global const uint *owners,
                        global const footprint *footprints, global const float *colours)
{
    for (uint i = 0; i < count; i++) {
        size_t splat = owners[places[i]];
        footprint f = footprints[splat];
        global const float *colour = colours + 3 * splat;
        uint span = keys[i] >> KEY_TILE_BITS;
        uint rows = row_bits(span % (1 << KEY_ROW_BITS), span >> KEY_ROW_BITS) & open_rows;
        tile_splat s = {f.x, f.y, f.a, f.b, f.c, f.level, colour[0], colour[1], colour[2], rows};
        batch[i] = s;
    }
}

/* What a splat's alpha needs along the tile. */
typedef struct {
    float8 u;
    float8 top_v;  /* v in the tile's first row */
    float8 summit; /* level - u^2 */
} column_terms;

INLINE column_terms column_terms_of(const tile_splat *s, const tile *t)
{
    float8 dx = t->centres_x - s->x;
    column_terms terms;
    terms.u = dx * s->a;
    terms.top_v = fused(dx, s->b, s->c * ((float)t->top + 0.5f - s->y));
    terms.summit = fused(-terms.u, terms.u, s->level);
    return terms;
}

/* As floats, so that the row loops convert nothing. */
constant float row_numbers[TILE_HEIGHT] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                           11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                           22, 23, 24, 25, 26, 27, 28, 29, 30, 31};

KERNEL blend_forward(global const footprint *restrict footprints,
                     global const float *restrict colours, global const uint *restrict keys,
                     global const uint *restrict places, global const uint *restrict owners,
                     global const uint *restrict tile_starts, raster_band band, float4 background,
                     global float *restrict picture)
{
    tile t = tile_of_item(band, tile_starts);
    /* A finished pixel keeps its transmittance, negated: it then fails every later test. */
    float8 light[TILE_HEIGHT], red[TILE_HEIGHT], green[TILE_HEIGHT], blue[TILE_HEIGHT];
    for (uint row = 0; row < t.rows; row++) {
        light[row] = t.start_light;
        red[row] = green[row] = blue[row] = 0;
    }

    uint open_rows = row_bits(0, t.rows - 1);
    for (uint pair = t.first_pair; pair < t.end_pair && open_rows; pair += BATCH) {
        tile_splat batch[BATCH];
        uint count = min((uint)BATCH, t.end_pair - pair);
        fetch_batch(batch, count, open_rows, keys + pair, places + pair, owners, footprints,
                    colours);
        for (uint i = 0; i < count; i++) {
            tile_splat s = batch[i];
            if (!s.rows)
                continue;
            column_terms terms = column_terms_of(&s, &t);
            for (size_t row = first_row_of(s.rows), end = end_row_of(s.rows); row < end; row++) {
                float8 v = fused(row_numbers[row], s.c, terms.top_v);
                float8 weight = alpha_of(fused(-v, v, terms.summit)) * light[row];
                float8 left = light[row] - weight;
                int8 blends = left > MIN_TRANSMITTANCE;
                weight = blends ? weight : (float8)0.0f;
                light[row] = blends ? left : as_float8(as_int8(light[row]) | INT_MIN);
                red[row] = fused(weight, s.red, red[row]);
                green[row] = fused(weight, s.green, green[row]);
                blue[row] = fused(weight, s.blue, blue[row]);
            }
        }
        open_rows = rows_with_light(light, open_rows);
    }

    for (uint row = 0; row < t.rows; row++) {
        global float *out = picture + t.origin + row * band.stride;
        float8 left = magnitude(light[row]);
        GLOBAL8(out) = fused(left, background.x, red[row]);
        GLOBAL8(out + t.plane) = fused(left, background.y, green[row]);
        GLOBAL8(out + 2 * t.plane) = fused(left, background.z, blue[row]);
        GLOBAL8(out + 3 * t.plane) = 1.0f - left;
    }
}

/* Neighbouring lanes added, a's and b's interleaved by pairs as x86's horizontal add has them. */
INLINE float8 add_neighbours(float8 a, float8 b)
{
    return (float8)(a.s02, b.s02, a.s46, b.s46) + (float8)(a.s13, b.s13, a.s57, b.s57);
}

/* The sum of each vector's lanes. */
INLINE float4 sum_each(float8 a, float8 b, float8 c, float8 d)
{
    float8 halves = add_neighbours(add_neighbours(a, b), add_neighbours(c, d));
    return halves.lo + halves.hi;
}

typedef struct {
    float8 behind, d_red, d_green, d_blue;
} backward_row;

INLINE void backward_pair(const tile_splat *s, const tile *t, float8 *light, backward_row *pixels,
                          global float4 *sums)
{
    column_terms terms = column_terms_of(s, t);
    float8 au = terms.u * s->a;
    float8 sum_g = 0, sum_gv = 0, sum_gvv = 0, absolute_x = 0, absolute_y = 0;
    float8 d_red = 0, d_green = 0, d_blue = 0;
    for (size_t row = first_row_of(s->rows), end = end_row_of(s->rows); row < end; row++) {
        backward_row *p = &pixels[row];
        float8 v = fused(row_numbers[row], s->c, terms.top_v);
        float8 alpha = alpha_of(fused(-v, v, terms.summit));
        float8 weight = alpha * light[row];
        float8 left = light[row] - weight;
        int8 blends = left > MIN_TRANSMITTANCE;
        light[row] = blends ? left : (float8)0.0f;
        weight = blends ? weight : (float8)0.0f;

        float8 dot = fused(p->d_red, s->red, fused(p->d_green, s->green, p->d_blue * s->blue));
        float8 g = peel_splat(alpha, weight, dot, &p->behind);
        g = blends ? g : (float8)0.0f;
        float8 gv = g * v;
        sum_g += g;
        sum_gv += gv;
        sum_gvv = fused(gv, v, sum_gvv);
        absolute_x += magnitude(fused(g, au, gv * s->b));
        absolute_y += magnitude(gv);
        d_red = fused(weight, p->d_red, d_red);
        d_green = fused(weight, p->d_green, d_green);
        d_blue = fused(weight, p->d_blue, d_blue);
    }
    float8 sum_gu = sum_g * terms.u;
    sums[0] = sum_each(sum_g, sum_gu, sum_gv, sum_gu * terms.u);
    sums[1] = sum_each(sum_gv * terms.u, sum_gvv, absolute_x, absolute_y);
    sums[2] = sum_each(d_red, d_green, d_blue, 0.0f);
}

INLINE void clear_sums(global float4 *sums)
{
    sums[0] = sums[1] = sums[2] = 0.0f;
}

/* Writes a row of sums for every pair. Locked additions would cost more than the blending. */
KERNEL blend_backward(global const footprint *restrict footprints,
                      global const float *restrict colours, global const uint *restrict keys,
                      global const uint *restrict places, global const uint *restrict owners,
                      global const uint *restrict tile_starts, raster_band band,
                      global const float *restrict picture, global const float *restrict d_picture,
                      global float4 *restrict pair_sums)
{
    tile t = tile_of_item(band, tile_starts);
    if (t.first_pair == t.end_pair)
        return;
    float8 light[TILE_HEIGHT];
    backward_row pixels[TILE_HEIGHT];
    for (uint row = 0; row < t.rows; row++) {
        float8 gradient[3], behind = 0;
        UNROLL
        for (int channel = 0; channel < 3; channel++) {
            size_t at = channel * t.plane + t.origin + row * band.stride;
            gradient[channel] = t.start_light > 0.0f ? GLOBAL8(d_picture + at) : (float8)0.0f;
            behind = fused(gradient[channel], GLOBAL8(picture + at), behind);
        }
        backward_row start = {behind, gradient[0], gradient[1], gradient[2]};
        pixels[row] = start;
        light[row] = t.start_light;
    }

    uint open_rows = row_bits(0, t.rows - 1);
    uint pair = t.first_pair;
    for (; pair < t.end_pair && open_rows; pair += BATCH) {
        tile_splat batch[BATCH];
        uint count = min((uint)BATCH, t.end_pair - pair);
        fetch_batch(batch, count, open_rows, keys + pair, places + pair, owners, footprints,
                    colours);
        for (uint i = 0; i < count; i++) {
            global float4 *sums = pair_sums + (size_t)places[pair + i] * (CPU_SUM_ROW / 4);
            if (batch[i].rows)
                backward_pair(&batch[i], &t, light, pixels, sums);
            else
                clear_sums(sums);
        }
        open_rows = rows_with_light(light, open_rows);
    }
    for (; pair < t.end_pair; pair++)
        clear_sums(pair_sums + (size_t)places[pair] * (CPU_SUM_ROW / 4));
}
