/*
 * Alpha blending (Kerbl et al. 2023, eq. 3) with a work-item per tile. A tile is a few strips, each
 * one vector wide, and a splat visits only those rows of a strip that it reaches and that have
 * unfinished pixels. Within a strip u is the same in every row.
 */
#define PLANES (COLOUR_CHANNELS + VARIANT)
#include "raster/footprint.h"

#define STRIPS (TILE_WIDTH / LANES)
/* Pairs fetched together, so that cache misses overlap. Finished rows are found as often. */
#define BATCH 32

/*
 * An alpha is kept with this many doublings to spare, and a transmittance with as many fewer, so
 * their product is a plain weight. See step_down().
 */
#define HEADROOM 100
#define RAISED(x) ((x)*0x1p100f)
#define LOWERED(x) ((x)*0x1p-100f)

/* Below this opacity no alpha is capped, whatever the rounding. */
#define LOG2_UNCAPPED_OPACITY (-0.01f)

typedef struct {
    int first, end;
} row_range;

/* The rows of one strip that a splat reaches. It is put together as a word, lowest byte first. */
typedef union {
    struct {
        uchar splat, strip, first_row, end_row;
    };
    int word;
} span;

typedef struct {
    uint left, top, rows, strips;
    uint first_pair, end_pair;
    size_t plane, origin;
} tile;

INLINE tile tile_of_item(raster_band band, global const uint *tile_starts)
{
    uint index = band.first_tile + get_global_id(0);
    tile t;
    t.left = index % band.tiles_across * TILE_WIDTH;
    t.top = index / band.tiles_across * TILE_HEIGHT;
    t.rows = min((uint)TILE_HEIGHT, band.height - t.top);
    t.strips = min((uint)STRIPS, divide_up(band.width - t.left, LANES));
    t.first_pair = tile_starts[get_global_id(0)];
    t.end_pair = tile_starts[get_global_id(0) + 1];
    t.plane = (size_t)band.stride * band.height;
    t.origin = t.top * band.stride + t.left;
    return t;
}

INLINE float8 columns_of(uint strip)
{
    return (float)(strip * LANES) + convert_float8(LANE_NUMBERS);
}

/* Zero in columns past the picture's edge. */
INLINE float8 start_transmittance(const tile *t, uint strip, raster_band band)
{
    return columns_of(strip) < (float)(band.width - t->left) ? (float8)LOWERED(1.0f) : (float8)0.0f;
}

INLINE void open_all_rows(row_range open[STRIPS], const tile *t)
{
    for (uint strip = 0; strip < STRIPS; strip++) {
        open[strip].first = 0;
        open[strip].end = strip < t->strips ? t->rows : 0;
    }
}

/* Narrows each strip's rows to those with unfinished pixels, and returns whether any are left. */
INLINE bool close_finished_rows(row_range open[STRIPS], float8 transmittance[STRIPS][TILE_HEIGHT])
{
    bool has_rows_left = false;
    for (uint strip = 0; strip < STRIPS; strip++) {
        row_range *rows = &open[strip];
        while (rows->first < rows->end && !any_lane(transmittance[strip][rows->first] > 0.0f))
            rows->first++;
        while (rows->first < rows->end && !any_lane(transmittance[strip][rows->end - 1] > 0.0f))
            rows->end--;
        has_rows_left |= rows->first < rows->end;
    }
    return has_rows_left;
}

/* Eight footprints, whose centres are from that of the tile's first pixel. */
typedef struct {
    float8 x, y, a, b, c, log2_opacity, reach, extent_y;
} footprint_lanes;

INLINE footprint_lanes gather_footprints(global const footprint *footprints,
                                         const uint splats[LANES], const tile *t)
{
    float8 rows[LANES], v[FOOTPRINT_WIDTH];
    UNROLL
    for (uint lane = 0; lane < LANES; lane++)
        rows[lane] = GLOBAL8(footprints + splats[lane]);
    transpose_eight(rows, v);
    footprint_lanes f = {v[0] - ((float)t->left + 0.5f),
                         v[1] - ((float)t->top + 0.5f),
                         v[2],
                         v[3],
                         v[4],
                         v[5],
                         v[6],
                         v[7]};
    return f;
}

/* Each lane's span in each strip, as a word without its splat, or zero for none. */
INLINE void find_spans(int8 words[STRIPS], const footprint_lanes *f, const row_range open[STRIPS])
{
    float8 inverse_c = 1.0f / f->c, extent_x = f->reach / f->a;
    float8 bottom_dx = -f->b * inverse_c * extent_x * extent_x / f->extent_y;
    UNROLL
    for (int strip = 0; strip < STRIPS; strip++) {
        float8 from = (strip * LANES - SLACK) - f->x, v_squared;
        int8 ends[2]; /* at the ellipse's top, and its bottom */
        UNROLL
        for (int i = 0; i < 2; i++) {
            float side = i ? 1.0f : -1.0f;
            float8 dx = within(side * bottom_dx, from, from + (LANES - 1 + 2 * SLACK));
            float8 u = dx * f->a;
            v_squared = fused(-u, u, f->reach * f->reach);
            float8 dy = fused(side, sqrt(at_least(v_squared, 0.0f)), -f->b * dx) * inverse_c;
            ends[i] = convert_int8(within(dy + (f->y + (1 + side * SLACK)),
                                          (float)open[strip].first, (float)open[strip].end));
        }
        words[strip] = v_squared >= 0.0f && ends[0] >= 0 && ends[0] < ends[1]
                           ? strip << 8 | ends[0] << 16 | ends[1] << 24
                           : (int8)0;
    }
}

typedef struct {
    float x, y, a, b, c, log2_opacity;
} tile_splat;

/* u and v in a span's first row. Down a strip, u stays and v rises by c. */
INLINE float8 whiten(const tile_splat *s, span at, float8 *v)
{
    float8 dx = columns_of(at.strip) - s->x;
    *v = fused(dx, s->b, s->c * ((float)at.first_row - s->y));
    return dx * s->a;
}

/*
 * Down a strip, a Gaussian is a product: each row's is the last one's times a ratio, and each ratio
 * the last one's times a constant, the bend. With the headroom, nothing underflows as long as |v|
 * stays below this.
 */
#define FURTHEST_V 14.7f
/* Of u or v. A lane with a larger u is never visible, and starts at zero. */
#define VISIBLE_REACH 3.0f

/*
 * Under a filter narrower than the classic one, a long thin splat can pass that bound in lanes that
 * it reaches further down, or a ratio can overflow. Such a splat takes an exp2 in each row.
 */
INLINE int8 are_steep(const footprint_lanes *f)
{
    float8 across = at_most(2 * VISIBLE_REACH / f->a, LANES - 1 + 2 * SLACK);
    float8 v = fused(magnitude(f->b), across, VISIBLE_REACH);
    return v > FURTHEST_V || f->c * fused(2, v, f->c) > HEADROOM;
}

typedef struct {
    float8 gaussian, ratio;
} strip_walk;

INLINE strip_walk start_walk(const tile_splat *s, span at)
{
    float8 v, u = whiten(s, at, &v);
    int8 is_visible = magnitude(u) <= VISIBLE_REACH;
    float8 gaussian = scaled_exp2(fused(-v, v, fused(-u, u, s->log2_opacity)), HEADROOM);
    float8 ratio = scaled_exp2(fused(v, -2 * s->c, -s->c * s->c), 0);
    strip_walk walk = {is_visible ? gaussian : (float8)0.0f, is_visible ? ratio : (float8)0.0f};
    return walk;
}

/* Returns the raised alpha of the row that it leaves, which the caller must cap. */
INLINE float8 step_down(strip_walk *walk, float bend)
{
    float8 gaussian = walk->gaussian;
    walk->gaussian *= walk->ratio;
    walk->ratio *= bend;
    return gaussian >= RAISED(MIN_ALPHA) ? gaussian : (float8)0.0f;
}

/* The same for a steep splat. */
INLINE float8 alpha_at(const tile_splat *s, float8 u, float8 v)
{
    return RAISED(alpha_of(fused(-v, v, fused(-u, u, s->log2_opacity))));
}

typedef struct {
    strip_walk walks[BATCH * STRIPS];
    span spans[BATCH * STRIPS];
    footprint_lanes footprints[BATCH / LANES];
    float bends[BATCH]; /* zero for a steep splat */
    float channels[BATCH][CHANNELS];
    uint first_spans[BATCH + 1];
} pair_batch;

#define OF_SPLAT(field) (((const float *)&batch->footprints[splat / LANES].field)[splat % LANES])

INLINE tile_splat splat_in(const pair_batch *batch, uint splat)
{
    tile_splat s = {OF_SPLAT(x), OF_SPLAT(y), OF_SPLAT(a),
                    OF_SPLAT(b), OF_SPLAT(c), OF_SPLAT(log2_opacity)};
    return s;
}

/* All walks are started here, where their long chains of operations overlap. */
INLINE void fetch_batch(pair_batch *batch, uint count, const tile *t, const row_range open[STRIPS],
                        global const uint *splats, global const footprint *footprints,
                        global const float *colours, global const float *extras)
{
    int8 words[BATCH / LANES][STRIPS];
    for (uint first = 0; first < count; first += LANES) {
        uint own[LANES];
        UNROLL
        for (uint lane = 0; lane < LANES; lane++)
            own[lane] = splats[first + lane < count ? first + lane : first];
        footprint_lanes f = batch->footprints[first / LANES] =
            gather_footprints(footprints, own, t);
        PRIVATE8(batch->bends + first) =
            are_steep(&f) ? (float8)0.0f : scaled_exp2(-2 * f.c * f.c, 0);
        find_spans(words[first / LANES], &f, open);
    }
    uint spans = 0;
    for (uint i = 0; i < count; i++) {
        FOR_EACH_CHANNEL (channel)
            batch->channels[i][channel] = load_splat_channel(colours, extras, splats[i], channel);
        batch->first_spans[i] = spans;
        UNROLL
        for (uint strip = 0; strip < STRIPS; strip++) {
            int word = ((const int *)&words[i / LANES][strip])[i % LANES];
            batch->spans[spans].word = word | i;
            spans += word != 0;
        }
    }
    batch->first_spans[count] = spans;
    for (uint i = 0; i < spans; i++) {
        tile_splat s = splat_in(batch, batch->spans[i].splat);
        batch->walks[i] = start_walk(&s, batch->spans[i]);
    }
}

typedef struct {
    float8 channels[CHANNELS];
} forward_row;

/* A finished pixel keeps its transmittance, negated: it then fails every later test. */
INLINE void forward_span(const pair_batch *batch, uint index, bool is_steep,
                         float8 transmittances[STRIPS][TILE_HEIGHT],
                         forward_row all_pixels[STRIPS][TILE_HEIGHT])
{
    span at = batch->spans[index];
    strip_walk walk = batch->walks[index];
    tile_splat s = splat_in(batch, at.splat);
    float8 v, u = whiten(&s, at, &v);
    float bend = batch->bends[at.splat], channels[CHANNELS];
    FOR_EACH_CHANNEL (i)
        channels[i] = batch->channels[at.splat][i];
    float8 *transmittance = transmittances[at.strip];
    forward_row *pixels = all_pixels[at.strip];
    size_t row = at.first_row;
    do {
        float8 alpha = is_steep ? alpha_at(&s, u, v) : step_down(&walk, bend);
        float8 weight = at_most(alpha, RAISED(MAX_ALPHA)) * transmittance[row];
        v += s.c;
        float8 left = fused(weight, -LOWERED(1.0f), transmittance[row]);
        int8 blends = left > LOWERED(MIN_TRANSMITTANCE);
        weight = blends ? weight : (float8)0.0f;
        transmittance[row] = blends ? left : as_float8(as_int8(transmittance[row]) | INT_MIN);
        FOR_EACH_CHANNEL (i)
            pixels[row].channels[i] = fused(weight, channels[i], pixels[row].channels[i]);
    } while (++row < at.end_row);
}

KERNEL blend_forward(global const footprint *restrict footprints,
                     global const float *restrict colours, global const float *restrict extras,
                     global const uint *restrict splats, global const uint *restrict tile_starts,
                     raster_band band, float4 background, global float *restrict picture)
{
    tile t = tile_of_item(band, tile_starts);
    float8 transmittance[STRIPS][TILE_HEIGHT];
    forward_row pixels[STRIPS][TILE_HEIGHT];
    for (uint strip = 0; strip < t.strips; strip++) {
        for (uint row = 0; row < t.rows; row++) {
            transmittance[strip][row] = start_transmittance(&t, strip, band);
            FOR_EACH_CHANNEL (i)
                pixels[strip][row].channels[i] = 0;
        }
    }

    row_range open[STRIPS];
    open_all_rows(open, &t);
    for (uint pair = t.first_pair; pair < t.end_pair && close_finished_rows(open, transmittance);
         pair += BATCH) {
        pair_batch batch;
        uint count = min((uint)BATCH, t.end_pair - pair);
        fetch_batch(&batch, count, &t, open, splats + pair, footprints, colours, extras);
        for (uint i = 0; i < batch.first_spans[count]; i++) {
            size_t later = splats[min(pair + BATCH + batch.spans[i].splat, t.end_pair - 1)];
            PREFETCH(footprints + later);
            PREFETCH(colours + 3 * later);
            if (batch.bends[batch.spans[i].splat] == 0)
                forward_span(&batch, i, true, transmittance, pixels);
            else
                forward_span(&batch, i, false, transmittance, pixels);
        }
    }

    for (uint row = 0; row < t.rows; row++) {
        for (uint strip = 0; strip < t.strips; strip++) {
            global float *out = picture + t.origin + row * band.stride + strip * LANES;
            forward_row p = pixels[strip][row];
            float8 left = RAISED(magnitude(transmittance[strip][row]));
            FOR_EACH_CHANNEL (i)
                GLOBAL8(out + plane_of(i) * t.plane) =
                    fused(left, background_of(background, i), p.channels[i]);
            GLOBAL8(out + ALPHA_PLANE * t.plane) = 1.0f - left;
        }
    }
}

/* Neighbouring lanes added, a's and b's interleaved by pairs as x86's horizontal add has them. */
INLINE float8 add_neighbours(float8 a, float8 b)
{
    return (float8)(a.s02, b.s02, a.s46, b.s46) + (float8)(a.s13, b.s13, a.s57, b.s57);
}

/* The sum of the lanes of each of four vectors. */
INLINE float4 sum_each(const float8 *four)
{
    float8 halves =
        add_neighbours(add_neighbours(four[0], four[1]), add_neighbours(four[2], four[3]));
    return halves.lo + halves.hi;
}

typedef struct {
    float8 behind;
    float8 gradient[CHANNELS];
} backward_row;

/* The common splats have calls of their own, in which the flags are constants. */
typedef struct {
    float lowered_cutoff;
    bool with_absolute_sums, may_be_capped, is_steep;
} backward_rules;

INLINE void backward_span(const pair_batch *batch, uint index, backward_rules rules,
                          float8 transmittances[STRIPS][TILE_HEIGHT],
                          backward_row all_pixels[STRIPS][TILE_HEIGHT], float8 sums[CPU_SUM_ROW])
{
    span at = batch->spans[index];
    strip_walk walk = batch->walks[index];
    tile_splat s = splat_in(batch, at.splat);
    float8 v, u = whiten(&s, at, &v), au = u * s.a;
    /* Running sums of g, and of those twice over, give its moments without a multiplication. */
    float8 sum_g = 0, second_sum = 0, third_sum = 0;
    float b = s.b, c = s.c, bend = batch->bends[at.splat], channels[CHANNELS];
    FOR_EACH_CHANNEL (i)
        channels[i] = batch->channels[at.splat][i];
    float8 last_v = v + c * (float)(at.end_row - at.first_row - 1);
    float8 *transmittance = transmittances[at.strip];
    size_t row = at.first_row;
    do {
        backward_row *p = &all_pixels[at.strip][row];
        float8 alpha = rules.is_steep ? alpha_at(&s, u, v) : step_down(&walk, bend);
        if (rules.may_be_capped)
            alpha = at_most(alpha, RAISED(MAX_ALPHA));
        float8 odds = alpha / (alpha - RAISED(1.0f));
        float8 weight = alpha * transmittance[row];
        float8 left = fused(weight, -LOWERED(1.0f), transmittance[row]);
        int8 blends = left > LOWERED(MIN_TRANSMITTANCE);
        transmittance[row] = left > rules.lowered_cutoff ? left : (float8)0.0f;
        weight = blends ? weight : (float8)0.0f;

        float8 g =
            log_alpha_gradient(odds, weight, dot_with_gradient(channels, p->gradient), &p->behind);
        if (rules.may_be_capped)
            blends &= alpha < RAISED(MAX_ALPHA);
        g = blends ? g : (float8)0.0f;
        third_sum += second_sum;
        second_sum += sum_g;
        sum_g += g;
        FOR_EACH_CHANNEL (i)
            sums[sum_of(i)] = fused(weight, p->gradient[i], sums[sum_of(i)]);
        if (rules.with_absolute_sums) {
            sums[SUM_ABSOLUTE_X] =
                fused(magnitude(g), magnitude(fused(v, b, au)), sums[SUM_ABSOLUTE_X]);
            sums[SUM_ABSOLUTE_Y] += magnitude(g * v);
        }
        v += c;
    } while (++row < at.end_row);
    /* For the row that is n before the last, those two hold n and n (n - 1) / 2 times its g. */
    float8 sum_gv = fused(second_sum, -c, sum_g * last_v);
    sums[SUM_GVV] +=
        fused(fused(second_sum, -c, sum_gv), last_v, c * c * fused(third_sum, 2, second_sum));
    float8 sum_gu = sum_g * u;
    sums[SUM_G] += sum_g;
    sums[SUM_GU] += sum_gu;
    sums[SUM_GV] += sum_gv;
    sums[SUM_GUU] = fused(sum_gu, u, sums[SUM_GUU]);
    sums[SUM_GUV] = fused(sum_gv, u, sums[SUM_GUV]);
}

#define QUADS (CPU_SUM_ROW / 4)

INLINE void backward_pair(const pair_batch *batch, uint first_span, uint end_span,
                          backward_rules rules, float8 transmittance[STRIPS][TILE_HEIGHT],
                          backward_row pixels[STRIPS][TILE_HEIGHT], global float4 *out)
{
    float8 sums[CPU_SUM_ROW];
    UNROLL
    for (int i = 0; i < CPU_SUM_ROW; i++)
        sums[i] = 0;
    for (uint i = first_span; i < end_span; i++)
        backward_span(batch, i, rules, transmittance, pixels, sums);
    UNROLL
    for (int i = 0; i < QUADS; i++)
        out[i] = sum_each(sums + 4 * i);
}

INLINE void clear_sums(global float4 *sums)
{
    UNROLL
    for (int i = 0; i < QUADS; i++)
        sums[i] = 0.0f;
}

INLINE backward_row start_backward(global const float *picture, global const float *d_picture,
                                   size_t plane, float8 transmittance)
{
    backward_row start;
    float8 whole = load_gradient(start.gradient, picture, d_picture, plane);
    /* A row's padding may hold anything. */
    start.behind = transmittance > 0.0f ? whole : (float8)0.0f;
    FOR_EACH_CHANNEL (i)
        start.gradient[i] = transmittance > 0.0f ? start.gradient[i] : (float8)0.0f;
    return start;
}

/* Writes a row of sums for every pair. Atomic additions would cost more than the blending. */
KERNEL blend_backward(global const footprint *restrict footprints,
                      global const float *restrict colours, global const float *restrict extras,
                      global const uint *restrict splats, global const uint *restrict places,
                      global const uint *restrict tile_starts, raster_band band,
                      global const float *restrict picture, global const float *restrict d_picture,
                      raster_detail detail, global float4 *restrict pair_sums)
{
    tile t = tile_of_item(band, tile_starts);
    if (t.first_pair == t.end_pair)
        return;
    float8 transmittance[STRIPS][TILE_HEIGHT];
    backward_row pixels[STRIPS][TILE_HEIGHT];
    for (uint row = 0; row < t.rows; row++) {
        for (uint strip = 0; strip < t.strips; strip++) {
            size_t at = t.origin + row * band.stride + strip * LANES;
            transmittance[strip][row] = start_transmittance(&t, strip, band);
            pixels[strip][row] =
                start_backward(picture + at, d_picture + at, t.plane, transmittance[strip][row]);
        }
    }

    row_range open[STRIPS];
    open_all_rows(open, &t);
    uint pair = t.first_pair;
    float cutoff = LOWERED(detail.gradient_cutoff);
    for (; pair < t.end_pair && close_finished_rows(open, transmittance); pair += BATCH) {
        pair_batch batch;
        uint count = min((uint)BATCH, t.end_pair - pair);
        fetch_batch(&batch, count, &t, open, splats + pair, footprints, colours, extras);
        for (uint i = 0; i < count; i++) {
            uint later = min(pair + BATCH + i, t.end_pair - 1);
            PREFETCH(footprints + splats[later]);
            PREFETCH(colours + 3 * (size_t)splats[later]);
            PREFETCH(pair_sums + (size_t)places[later] * QUADS);
            PREFETCH(pair_sums + (size_t)places[later] * QUADS + QUADS - 1);
            global float4 *sums = pair_sums + (size_t)places[pair + i] * QUADS;
            uint first = batch.first_spans[i], end = batch.first_spans[i + 1];
            backward_rules general = {cutoff, detail.with_absolute_sums, true, batch.bends[i] == 0};
            backward_rules growing = {cutoff, true, false, false};
            backward_rules usual = {cutoff, false, false, false};
            if (first == end)
                clear_sums(sums);
            else if (general.is_steep || splat_in(&batch, i).log2_opacity > LOG2_UNCAPPED_OPACITY)
                backward_pair(&batch, first, end, general, transmittance, pixels, sums);
            else if (detail.with_absolute_sums)
                backward_pair(&batch, first, end, growing, transmittance, pixels, sums);
            else
                backward_pair(&batch, first, end, usual, transmittance, pixels, sums);
        }
    }
    for (; pair < t.end_pair; pair++)
        clear_sums(pair_sums + (size_t)places[pair] * QUADS);
}
