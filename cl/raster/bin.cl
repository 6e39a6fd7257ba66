/*
 * Pairs each splat with exactly the tiles that its ellipse reaches. Splats come in depth order
 * and each emits its tiles in reading order, so a stable sort by tile alone completes the job.
 */
#define SCALAR_LANES
#include "raster/footprint.h"

/* In pixels, against rounding. */
#define SLACK 0.02f

/* The ellipse as a chord that slides along one screen axis and lies along the other. */
typedef struct {
    float centre, chord_centre;
    float inverse_extent; /* along the sliding axis, where -1 to 1 then spans the ellipse */
    float drift;          /* of the chord's middle, from the centre to the end */
    float half_chord;     /* at the centre */
    float peak;           /* where the chord's upper end goes furthest */
} sweep;

typedef struct {
    sweep down, across;
    int first_row, end_row; /* of tiles, within the band */
} outline;

/* The pixels whose centres lie from `low` to `high`, among 0 to size - 1. Empty if x >= y. */
INLINE int2 pixel_span(float low, float high, float size)
{
    return (int2)((int)within(low + (0.5f - SLACK), 0.0f, size),
                  (int)within(high + (0.5f + SLACK), 0.0f, size));
}

/* What the chord covers while it slides over pixels `first` to `last`. */
INLINE int2 swept_span(const sweep *s, int first, int last, float size)
{
    float from = ((float)first + (0.5f - SLACK) - s->centre) * s->inverse_extent;
    float to = ((float)last + (0.5f + SLACK) - s->centre) * s->inverse_extent;
    float low = within(-s->peak, from, to), high = within(s->peak, from, to);
    float low_chord = sqrt(at_least(fused(-low, low, 1.0f), 0.0f)) * s->half_chord;
    float high_chord = sqrt(at_least(fused(-high, high, 1.0f), 0.0f)) * s->half_chord;
    return pixel_span(fused(low, s->drift, s->chord_centre) - low_chord,
                      fused(high, s->drift, s->chord_centre) + high_chord, size);
}

/* False when the splat was culled, or covers no row of pixels. */
INLINE bool trace_outline(outline *shape, footprint f, raster_band band)
{
    int2 rows = pixel_span(f.y - f.extent_y, f.y + f.extent_y, band.height);
    if (f.reach == 0 || rows.x >= rows.y)
        return false;
    shape->first_row = max((uint)rows.x / TILE_HEIGHT, band.first_tile / band.tiles_across);
    shape->end_row =
        min((uint)(rows.y - 1) / TILE_HEIGHT, (band.end_tile - 1) / band.tiles_across) + 1;

    float extent_x = f.reach / f.a;
    float inverse_extent_y = 1.0f / f.extent_y;
    float inverse_c = 1.0f / f.c;
    float correlation = -f.b * inverse_c * extent_x * inverse_extent_y;
    float narrowing = f.reach * inverse_c * inverse_extent_y; /* sqrt(1 - correlation^2) */
    sweep down = {f.y,        f.x, inverse_extent_y, correlation * extent_x, narrowing * extent_x,
                  correlation};
    sweep across = {
        f.x, f.y, 1.0f / extent_x, correlation * f.extent_y, narrowing * f.extent_y, correlation};
    shape->down = down;
    shape->across = across;
    return true;
}

/* The tiles of one row that the splat reaches within the band: x up to, but not including, y. */
INLINE uint2 tiles_in_row(const outline *shape, int row, raster_band band)
{
    int last = min((row + 1) * TILE_HEIGHT, (int)band.height) - 1;
    int2 columns = swept_span(&shape->down, row * TILE_HEIGHT, last, band.width);
    uint row_start = row * band.tiles_across;
    uint first = max(row_start + (uint)columns.x / TILE_WIDTH, band.first_tile);
    uint end = min(row_start + ((uint)columns.y + TILE_WIDTH - 1) / TILE_WIDTH, band.end_tile);
    return (uint2)(first, columns.x < columns.y ? max(first, end) : first);
}

KERNEL bin_count(global const footprint *restrict footprints, global const uint *restrict order,
                 uint count, raster_band band, global uint *restrict pair_counts)
{
    size_t rank = get_global_id(0);
    if (rank >= count)
        return;
    outline shape;
    uint pairs = 0;
    if (trace_outline(&shape, footprints[order[rank]], band)) {
        for (int row = shape.first_row; row < shape.end_row; row++) {
            uint2 tiles = tiles_in_row(&shape, row, band);
            pairs += tiles.y - tiles.x;
        }
    }
    pair_counts[rank] = pairs;
}

/* For planning bands: how the number of pairs changes from each tile to the next. */
KERNEL bin_tally(global const footprint *footprints, uint count, raster_band band,
                 global uint *steps)
{
    outline shape;
    if (get_global_id(0) >= count || !trace_outline(&shape, footprints[get_global_id(0)], band))
        return;
    for (int row = shape.first_row; row < shape.end_row; row++) {
        uint2 tiles = tiles_in_row(&shape, row, band);
        if (tiles.x < tiles.y) {
            atomic_inc(&steps[tiles.x]);
            atomic_dec(&steps[tiles.y]);
        }
    }
}

INLINE uint reached_rows(const outline *shape, uint tile, int row, raster_band band)
{
#ifdef FAMILY_CPU
    int left = (tile - row * band.tiles_across) * TILE_WIDTH;
    int2 span = swept_span(&shape->across, left, left + TILE_WIDTH - 1, band.height);
    int first = clamp(span.x - row * TILE_HEIGHT, 0, TILE_HEIGHT - 1);
    int last = clamp(span.y - 1 - row * TILE_HEIGHT, first, TILE_HEIGHT - 1);
    return (uint)(first | last << KEY_ROW_BITS) << KEY_TILE_BITS;
#else
    return 0;
#endif
}

/*
 * A pair's value is its splat. In the cpu family it is instead the pair's place before sorting,
 * where its gradient sums will go, and `owners` gives the splat.
 */
INLINE void emit_pair(uint place, uint key, uint splat, global uint *keys, global uint *values,
                      global uint *owners)
{
    keys[place] = key;
#ifdef FAMILY_CPU
    values[place] = place;
    owners[place] = splat;
#else
    values[place] = splat;
#endif
}

KERNEL bin_emit(global const footprint *restrict footprints, global const uint *restrict order,
                uint count, raster_band band, global const uint *restrict pair_starts,
                global uint *restrict keys, global uint *restrict values,
                global uint *restrict owners)
{
    size_t rank = get_global_id(0);
    if (rank >= count)
        return;
    uint place = pair_starts[rank], end = pair_starts[rank + 1];
    uint splat = order[rank];
    outline shape;
    if (place < end && trace_outline(&shape, footprints[splat], band)) {
        for (int row = shape.first_row; row < shape.end_row; row++) {
            uint2 tiles = tiles_in_row(&shape, row, band);
            for (uint tile = tiles.x; tile < tiles.y && place < end; tile++)
                emit_pair(place++, (tile - band.first_tile) | reached_rows(&shape, tile, row, band),
                          splat, keys, values, owners);
        }
    }
    /* Should a driver compile the count differently, the spare places go to no tile. */
    while (place < end)
        emit_pair(place++, band.end_tile - band.first_tile, splat, keys, values, owners);
}

/* Where each tile's pairs start in the sorted keys, and where the last tile's end. */
KERNEL bin_find_tiles(global const uint *restrict keys, uint pairs, uint tiles,
                      global uint *restrict tile_starts)
{
    uint tile = get_global_id(0);
    if (tile > tiles)
        return;
    uint low = 0, high = pairs;
    while (low < high) {
        uint middle = low + (high - low) / 2;
        if (key_tile(keys[middle]) < tile)
            low = middle + 1;
        else
            high = middle;
    }
    tile_starts[tile] = low;
}
