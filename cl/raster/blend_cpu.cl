/*
 * Alpha blending (Kerbl et al. 2023, eq. 3) with a work-item per tile. A tile is a few strips, each
 * one vector wide, and a splat visits only those rows of a strip that it reaches and that have
 * unfinished pixels. Within a strip u is the same in every row.
 */
#define PLANES (COLOUR_CHANNELS + VARIANT / VARIANT_PER_PLANE)
#include "raster/footprint.h"

#define STRIPS (TILE_WIDTH / LANES)
/* Pairs fetched together, so that cache misses overlap. */
#define BATCH 32
/* Batches between searches for finished rows. */
#define SEARCH_EVERY 2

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
    float x, y; /* from the centre of the tile's first pixel */
    float a, b, c, log2_opacity;
    float channels[CHANNELS];
    uint end_span;
} tile_splat;

/* The rows of one strip that a splat reaches. */
typedef struct {
    uchar splat, strip, first_row, end_row;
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
    return (float)(strip * LANES) + (float8)(0, 1, 2, 3, 4, 5, 6, 7);
}

/* Zero in columns past the picture's edge. */
INLINE float8 start_transmittance(const tile *t, uint strip, raster_band band)
{
    return columns_of(strip) < (float)(band.width - t->left) ? (float8)LOWERED(1.0f) : (float8)0.0f;
}

INLINE uint4 all_rows(const tile *t)
{
    return (uint4)(0, 1, 2, 3) < t->strips ? (uint4)(~0U >> (32 - t->rows) % 32) : (uint4)0;
}

INLINE uint end_of_bits(uint bits)
{
    return 32 - clz(bits);
}

INLINE bool has_rows_left(uint4 rows)
{
    return (as_ulong2(rows).x | as_ulong2(rows).y) != 0;
}

/* The rows among `rows` in which some pixel is not finished. */
INLINE uint unfinished_rows(const float8 *transmittance, uint rows)
{
    int8 unfinished = 0;
    for (int row = (int)end_of_bits(rows) - 1; row >= 0; row--)
        unfinished = (unfinished << 1) - (transmittance[row] > 0.0f);
    int4 halves = unfinished.lo | unfinished.hi;
    return rows & (halves.x | halves.y | halves.z | halves.w);
}

INLINE uint4 unfinished_strips(float8 transmittance[STRIPS][TILE_HEIGHT], uint4 rows)
{
    return (uint4)(unfinished_rows(transmittance[0], rows.x),
                   unfinished_rows(transmittance[1], rows.y),
                   unfinished_rows(transmittance[2], rows.z),
                   unfinished_rows(transmittance[3], rows.w));
}

/* For each strip, the ellipse's top is in the low half of a vector and its bottom in the high. */
INLINE uint4 reached_rows(footprint f, float x, float y)
{
    const float8 side = (float8)((float4)-1.0f, (float4)1.0f);
    const float4 strip_starts = (float4)(0, 1, 2, 3) * LANES;
    float8 from = (float8)(strip_starts, strip_starts) - SLACK - x;
    float inverse_c = 1.0f / f.c, extent_x = f.reach / f.a;
    float bottom_dx = -f.b * inverse_c * extent_x * extent_x / f.extent_y;
    float8 dx = within(side * bottom_dx, from, from + (LANES - 1 + 2 * SLACK));
    float8 u = dx * f.a;
    float8 v_squared = fused(-u, u, f.reach * f.reach);
    float8 dy = fused(side, sqrt(at_least(v_squared, 0.0f)), -f.b * dx) * inverse_c;
    uint8 ends =
        as_uint8(convert_int8(within(dy + fused(side, SLACK, y + 1), 0.0f, (float)TILE_HEIGHT)));
    return v_squared.lo >= 0.0f && ends.lo < ends.hi
               ? (uint4)~0U << ends.lo & (uint4)~0U >> (32 - ends.hi)
               : (uint4)0;
}

/* u and v in a span's first row. Down a strip, u stays and v rises by c. */
INLINE float8 whiten(const tile_splat *s, span at, float8 *v)
{
    float8 dx = columns_of(at.strip) - s->x;
    *v = fused(dx, s->b, s->c * ((float)at.first_row - s->y));
    return dx * s->a;
}

#if VARIANT & VARIANT_SHARP
/* Under a narrow filter v^2 is too large for the recurrence below, so each row takes an exp2. */
typedef struct {
    float8 v, peak;
} strip_walk;

INLINE strip_walk start_walk(const tile_splat *s, span at)
{
    strip_walk walk;
    float8 u = whiten(s, at, &walk.v);
    walk.peak = fused(-u, u, s->log2_opacity);
    return walk;
}

INLINE float8 step_down(strip_walk *walk, float c, float bend)
{
    (void)bend;
    float8 power = fused(-walk->v, walk->v, walk->peak);
    walk->v += c;
    return RAISED(alpha_of(power));
}
#else
/*
 * Down a strip, a Gaussian is a product: each row's is the last one's times a ratio, and each ratio
 * the last one's times a constant. In the rows that a splat reaches, the classic dilation keeps v^2
 * below 200 even in the lanes that it misses, so with the headroom nothing underflows.
 */
typedef struct {
    float8 gaussian, ratio;
} strip_walk;

INLINE strip_walk start_walk(const tile_splat *s, span at)
{
    float8 v, u = whiten(s, at, &v);
    float8 peak = at_least(fused(-u, u, s->log2_opacity), LOG2_MIN_ALPHA - 1);
    strip_walk walk = {scaled_exp2(at_least(fused(-v, v, peak), -2.2f * HEADROOM), HEADROOM),
                       scaled_exp2(fused(v, -2 * s->c, -s->c * s->c), 0)};
    return walk;
}

/* Returns the raised alpha of the row that it leaves, which the caller must cap. */
INLINE float8 step_down(strip_walk *walk, float c, float bend)
{
    (void)c;
    float8 gaussian = walk->gaussian;
    walk->gaussian *= walk->ratio;
    walk->ratio = fused(walk->ratio, bend, walk->ratio);
    return gaussian >= RAISED(MIN_ALPHA) ? gaussian : (float8)0.0f;
}
#endif

typedef struct {
    strip_walk walks[BATCH * STRIPS];
    span spans[BATCH * STRIPS];
    tile_splat splats[BATCH];
    float bends[BATCH]; /* the constant of step_down(), less one */
    uint span_count;
} pair_batch;

/* All walks are started here, where their long chains of operations overlap. */
INLINE void fetch_batch(pair_batch *batch, uint count, const tile *t, uint4 open_rows,
                        global const uint *splats, global const footprint *footprints,
                        global const float *colours, global const float *extras)
{
    uint spans = 0;
    for (uint i = 0; i < BATCH; i += LANES)
        PRIVATE8(batch->bends + i) = 0.0f;
    for (uint i = 0; i < count; i++) {
        size_t splat = splats[i];
        footprint f = footprints[splat];
        tile_splat *s = &batch->splats[i];
        s->x = f.x - ((float)t->left + 0.5f);
        s->y = f.y - ((float)t->top + 0.5f);
        s->a = f.a;
        s->b = f.b;
        s->c = f.c;
        s->log2_opacity = f.log2_opacity;
        FOR_EACH_CHANNEL (channel)
            s->channels[channel] = load_splat_channel(colours, extras, splat, channel);
        uint4 reached = reached_rows(f, s->x, s->y) & open_rows;
        const uint rows[STRIPS] = {reached.x, reached.y, reached.z, reached.w};
        UNROLL
        for (uint strip = 0; strip < STRIPS; strip++) {
            span own = {i, strip, end_of_bits(rows[strip] & -rows[strip]) - 1,
                        end_of_bits(rows[strip])};
            batch->spans[spans] = own;
            spans += rows[strip] != 0;
        }
        s->end_span = spans;
        batch->bends[i] = -2 * f.c * f.c;
    }
    for (uint i = 0; i < count; i += LANES)
        PRIVATE8(batch->bends + i) = scaled_exp2(PRIVATE8(batch->bends + i), 0) - 1.0f;
    for (uint i = 0; i < spans; i++)
        batch->walks[i] = start_walk(&batch->splats[batch->spans[i].splat], batch->spans[i]);
    batch->span_count = spans;
}

INLINE bool is_search_due(const tile *t, uint pair)
{
    return (pair - t->first_pair) / BATCH % SEARCH_EVERY == SEARCH_EVERY - 1;
}

typedef struct {
    float8 channels[CHANNELS];
} forward_row;

/* A finished pixel keeps its transmittance, negated: it then fails every later test. */
INLINE void forward_span(const pair_batch *batch, uint index,
                         float8 transmittances[STRIPS][TILE_HEIGHT],
                         forward_row all_pixels[STRIPS][TILE_HEIGHT])
{
    span at = batch->spans[index];
    strip_walk walk = batch->walks[index];
    const tile_splat *s = &batch->splats[at.splat];
    float c = s->c, bend = batch->bends[at.splat], channels[CHANNELS];
    FOR_EACH_CHANNEL (i)
        channels[i] = s->channels[i];
    float8 *transmittance = transmittances[at.strip];
    forward_row *pixels = all_pixels[at.strip];
    size_t row = at.first_row;
    do {
        float8 weight = at_most(step_down(&walk, c, bend), RAISED(MAX_ALPHA)) * transmittance[row];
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

    uint4 open_rows = all_rows(&t);
    for (uint pair = t.first_pair; pair < t.end_pair && has_rows_left(open_rows); pair += BATCH) {
        pair_batch batch;
        uint count = min((uint)BATCH, t.end_pair - pair);
        fetch_batch(&batch, count, &t, open_rows, splats + pair, footprints, colours, extras);
        for (uint i = 0; i < batch.span_count; i++) {
            size_t later = splats[min(pair + BATCH + batch.spans[i].splat, t.end_pair - 1)];
            PREFETCH(footprints + later);
            PREFETCH(colours + 3 * later);
            forward_span(&batch, i, transmittance, pixels);
        }
        if (is_search_due(&t, pair))
            open_rows = unfinished_strips(transmittance, open_rows);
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

/* The two flags are constants, for which each call has its own code. */
typedef struct {
    float lowered_cutoff;
    bool with_absolute_sums, may_be_capped;
} backward_rules;

INLINE void backward_span(const pair_batch *batch, uint index, backward_rules rules,
                          float8 transmittances[STRIPS][TILE_HEIGHT],
                          backward_row all_pixels[STRIPS][TILE_HEIGHT], float8 sums[CPU_SUM_ROW])
{
    span at = batch->spans[index];
    strip_walk walk = batch->walks[index];
    const tile_splat *s = &batch->splats[at.splat];
    float8 v, u = whiten(s, at, &v), au = u * s->a;
    /* Running sums of g, and of those twice over, give its moments without a multiplication. */
    float8 sum_g = 0, second_sum = 0, third_sum = 0;
    float b = s->b, c = s->c, bend = batch->bends[at.splat], channels[CHANNELS];
    FOR_EACH_CHANNEL (i)
        channels[i] = s->channels[i];
    float8 last_v = v + c * (float)(at.end_row - at.first_row - 1);
    float8 *transmittance = transmittances[at.strip];
    size_t row = at.first_row;
    do {
        backward_row *p = &all_pixels[at.strip][row];
        float8 alpha = step_down(&walk, c, bend);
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
            v += c;
        }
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

    uint4 open_rows = all_rows(&t);
    uint pair = t.first_pair;
    float cutoff = LOWERED(detail.gradient_cutoff);
    for (; pair < t.end_pair && has_rows_left(open_rows); pair += BATCH) {
        pair_batch batch;
        uint count = min((uint)BATCH, t.end_pair - pair);
        fetch_batch(&batch, count, &t, open_rows, splats + pair, footprints, colours, extras);
        for (uint i = 0, first = 0; i < count; first = batch.splats[i++].end_span) {
            uint later = min(pair + BATCH + i, t.end_pair - 1);
            PREFETCH(footprints + splats[later]);
            PREFETCH(colours + 3 * (size_t)splats[later]);
            PREFETCH(pair_sums + (size_t)places[later] * QUADS);
            PREFETCH(pair_sums + (size_t)places[later] * QUADS + QUADS - 1);
            global float4 *sums = pair_sums + (size_t)places[pair + i] * QUADS;
            uint end = batch.splats[i].end_span;
            backward_rules general = {cutoff, detail.with_absolute_sums, true};
            backward_rules growing = {cutoff, true, false}, usual = {cutoff, false, false};
            if (first == end)
                clear_sums(sums);
            else if (batch.splats[i].log2_opacity > LOG2_UNCAPPED_OPACITY)
                backward_pair(&batch, first, end, general, transmittance, pixels, sums);
            else if (detail.with_absolute_sums)
                backward_pair(&batch, first, end, growing, transmittance, pixels, sums);
            else
                backward_pair(&batch, first, end, usual, transmittance, pixels, sums);
        }
        if (is_search_due(&t, pair))
            open_rows = unfinished_strips(transmittance, open_rows);
    }
    for (; pair < t.end_pair; pair++)
        clear_sums(pair_sums + (size_t)places[pair] * QUADS);
}
