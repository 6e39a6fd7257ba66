/*
 * Pairs each splat with the tiles that its ellipse reaches. In the gpu family, the splats that
 * reach any are listed and come in depth order, so a stable sort by tile completes the job. In the
 * cpu family all come as stored, which keeps every access near the last, and each tile is sorted by
 * depth afterwards.
 */
#define SCALAR_LANES
#include "ops/group_scan.h"
#include "raster/footprint.h"

typedef struct {
    int first_row, end_row; /* of tiles, within the band */
    int2 box_columns;       /* of pixels */
    bool fills_box; /* every tile of the bounding box is reached, as it is one tile wide or high */
    uint first_tile, last_tile; /* that box's corners, whatever the band */
    uint box_tiles;
} tile_extent;

/* The pixels whose centres lie from `low` to `high`, among 0 to size - 1. Empty if x >= y. */
INLINE int2 pixel_span(float low, float high, float size)
{
    return (int2)((int)within(low + (0.5f - SLACK), 0.0f, size),
                  (int)within(high + (0.5f + SLACK), 0.0f, size));
}

/* The columns that the ellipse covers in rows `first` to `last` of pixels. */
INLINE int2 swept_span(footprint f, int first, int last, float size)
{
    /* Heights run from -1 to 1 over the ellipse, which goes furthest right at its correlation. */
    float extent_x = quotient(f.reach, f.a);
    float inverse_extent_y = quotient(1.0f, f.extent_y);
    float inverse_c = quotient(1.0f, f.c);
    float correlation = -f.b * inverse_c * extent_x * inverse_extent_y;
    float drift = correlation * extent_x;
    float half_chord = f.reach * inverse_c * inverse_extent_y * extent_x;

    float from = ((float)first + (0.5f - SLACK) - f.y) * inverse_extent_y;
    float to = ((float)last + (0.5f + SLACK) - f.y) * inverse_extent_y;
    float low = within(-correlation, from, to), high = within(correlation, from, to);
    float low_chord = sqrt(at_least(fused(-low, low, 1.0f), 0.0f)) * half_chord;
    float high_chord = sqrt(at_least(fused(-high, high, 1.0f), 0.0f)) * half_chord;
    return pixel_span(fused(low, drift, f.x) - low_chord, fused(high, drift, f.x) + high_chord,
                      size);
}

/* False when the splat was culled, or its box holds no pixel. */
INLINE bool find_extent(tile_extent *extent, footprint f, raster_band band)
{
    if (f.reach == 0)
        return false;
    float extent_x = quotient(f.reach, f.a);
    int2 rows = pixel_span(f.y - f.extent_y, f.y + f.extent_y, band.height);
    int2 columns = pixel_span(f.x - extent_x, f.x + extent_x, band.width);
    uint top = (uint)rows.x / TILE_HEIGHT, bottom = (uint)(rows.y - 1) / TILE_HEIGHT;
    extent->first_row = max(top, band.first_row);
    extent->end_row = min(bottom + 1, band.end_row);
    extent->box_columns = columns;
    uint left = (uint)columns.x / TILE_WIDTH, right = (uint)(columns.y - 1) / TILE_WIDTH;
    extent->fills_box = (top == bottom) | (left == right);
    extent->first_tile = top * band.tiles_across + left;
    extent->last_tile = bottom * band.tiles_across + right;
    extent->box_tiles = (bottom - top + 1) * (right - left + 1);
    return rows.x < rows.y && columns.x < columns.y;
}

/* The tiles of one row that the splat reaches within the band: x up to, but not including, y. */
INLINE uint2 tiles_in_row(const tile_extent *extent, footprint f, int row, raster_band band)
{
    int last = min((row + 1) * TILE_HEIGHT, (int)band.height) - 1;
    int2 columns = extent->fills_box ? extent->box_columns
                                     : swept_span(f, row * TILE_HEIGHT, last, band.width);
    uint row_start = row * band.tiles_across;
    uint first = max(row_start + (uint)columns.x / TILE_WIDTH, band.first_tile);
    uint end = min(row_start + ((uint)columns.y + TILE_WIDTH - 1) / TILE_WIDTH, band.end_tile);
    return (uint2)(first, columns.x < columns.y ? max(first, end) : first);
}

INLINE uint splat_at(global const uint *order, size_t sorted)
{
#ifdef FAMILY_CPU
    (void)order;
    return sorted;
#else
    return order[sorted];
#endif
}

/* The keys of the depth sort, in the order in which the splats are stored. */
KERNEL bin_copy_depths(global const float *restrict keys, global const uint *restrict order,
                       uint count, global float *restrict depths)
{
    size_t sorted = get_global_id(0);
    if (sorted < count)
        depths[splat_at(order, sorted)] = keys[sorted];
}

INLINE uint count_pairs(footprint f, raster_band band)
{
    tile_extent extent;
    if (!find_extent(&extent, f, band))
        return 0;
    if (extent.fills_box & (extent.first_tile >= band.first_tile) &
        (extent.last_tile < band.end_tile))
        return extent.box_tiles;
    uint pairs = 0;
    for (int row = extent.first_row; row < extent.end_row; row++) {
        uint2 tiles = tiles_in_row(&extent, f, row, band);
        pairs += tiles.y - tiles.x;
    }
    return pairs;
}

/* The depths, in that order, tell what was culled for an eighth of the footprints' traffic. */
KERNEL bin_count(global const footprint *restrict footprints, global const float *restrict depths,
                 global const uint *restrict order, uint count, raster_band band,
                 global uint *restrict pair_counts)
{
    size_t sorted = get_global_id(0);
    if (sorted < count)
        pair_counts[sorted] =
            depths[sorted] < MAXFLOAT ? count_pairs(footprints[splat_at(order, sorted)], band) : 0;
}

/* For planning bands: how the number of pairs changes from each tile to the next. */
KERNEL bin_histogram(global const footprint *footprints, uint count, raster_band band,
                     global uint *steps)
{
    if (get_global_id(0) >= count)
        return;
    tile_extent extent;
    footprint f = footprints[get_global_id(0)];
    if (!find_extent(&extent, f, band))
        return;
    for (int row = extent.first_row; row < extent.end_row; row++) {
        uint2 tiles = tiles_in_row(&extent, f, row, band);
        if (tiles.x < tiles.y) {
            atomic_inc(&steps[tiles.x]);
            atomic_dec(&steps[tiles.y]);
        }
    }
}

#ifdef FAMILY_CPU
/* A pair's value is its place before sorting, where its sums will go; `owners` gives the splat. */
INLINE void emit_pair(uint place, uint key, uint splat, global uint *keys, global uint *values,
                      global uint *owners)
{
    keys[place] = key;
    values[place] = place;
    owners[place] = splat;
}

KERNEL bin_emit(global const footprint *restrict footprints, global const uint *restrict order,
                uint count, raster_band band, global const uint *restrict pair_starts,
                global uint *restrict keys, global uint *restrict values,
                global uint *restrict owners)
{
    size_t sorted = get_global_id(0);
    if (sorted >= count)
        return;
    uint place = pair_starts[sorted], end = pair_starts[sorted + 1];
    if (place == end)
        return;
    uint splat = splat_at(order, sorted);
    footprint f = footprints[splat];
    tile_extent extent;
    if (find_extent(&extent, f, band)) {
        /* Most splats have one tile or two, and are spared the loops' mispredicted branches. */
        if ((extent.box_tiles <= 2) & (extent.box_tiles == end - place)) {
            emit_pair(place, extent.first_tile - band.first_tile, splat, keys, values, owners);
            emit_pair(end - 1, extent.last_tile - band.first_tile, splat, keys, values, owners);
            return;
        }
        for (int row = extent.first_row; row < extent.end_row; row++) {
            uint2 tiles = tiles_in_row(&extent, f, row, band);
            for (uint tile = tiles.x; tile < tiles.y && place < end; tile++)
                emit_pair(place++, tile - band.first_tile, splat, keys, values, owners);
        }
    }
    /* Should a driver compile the count differently, the spare places go to no tile. */
    while (place < end)
        emit_pair(place++, band.end_tile - band.first_tile, splat, keys, values, owners);
}
#else
/*
 * Counts each splat's pairs, as stored. `block_counts` gets each block's splats that have any, and
 * after those of all blocks, each block's pairs.
 */
KERNEL bin_survey(global const footprint *restrict footprints, uint count, raster_band band,
                  global uint *restrict pair_counts, global uint *restrict block_counts)
{
    local uint words[GROUP_SCAN_WORDS];
    uint first = get_group_id(0) * GPU_LIST_BLOCK;
    uint listed = 0, pairs = 0;
    FOR_EACH_LANE (i, min(count - first, (uint)GPU_LIST_BLOCK)) {
        uint own = count_pairs(footprints[first + i], band);
        pair_counts[first + i] = own;
        listed += own != 0;
        pairs = add_sat(pairs, own);
    }
    group_scan(listed, words, &listed);
    local_barrier();
    group_scan(pairs, words, &pairs);
    if (get_local_id(0) == 0) {
        block_counts[get_group_id(0)] = listed;
        block_counts[get_num_groups(0) + get_group_id(0)] = pairs;
    }
}

#define LIST_RUN (GPU_LIST_BLOCK / GROUP_SIZE)

/*
 * Lists the splats that have pairs, still as stored, for the depth sort. `block_starts` is the scan
 * of the survey's counts; the length of the list is put after its total, so one read gets both.
 */
KERNEL bin_list(global const uint *restrict pair_counts, global const uint *restrict depths,
                uint count, global uint *restrict block_starts, global uint *restrict keys,
                global uint *restrict order)
{
    local uint words[GROUP_SCAN_WORDS];
    uint first = get_group_id(0) * GPU_LIST_BLOCK + get_local_id(0) * LIST_RUN;
    uint end = min(first + LIST_RUN, count), listed = 0;
    for (uint splat = first; splat < end; splat++)
        listed += pair_counts[splat] != 0;
    uint place = block_starts[get_group_id(0)] + group_scan(listed, words, &listed);
    for (uint splat = first; splat < end; splat++) {
        if (pair_counts[splat]) {
            keys[place] = depths[splat];
            order[place++] = splat;
        }
    }
    if (get_global_id(0) == 0)
        block_starts[2 * get_num_groups(0) + 1] = block_starts[get_num_groups(0)];
}

KERNEL bin_order_counts(global const uint *restrict stored_counts,
                        global const uint *restrict order, uint count,
                        global uint *restrict pair_counts)
{
    size_t sorted = get_global_id(0);
    if (sorted < count)
        pair_counts[sorted] = stored_counts[order[sorted]];
}

/* In depth order, the last splat whose pairs start at or before `place`. It is at least `low`. */
INLINE uint splat_of_pair(global const uint *pair_starts, uint place, uint low, uint count)
{
    uint high = pair_starts[low + 1] > place ? low + 1 : count;
    while (high - low > 1) {
        uint middle = low + (high - low) / 2;
        if (pair_starts[middle] <= place)
            low = middle;
        else
            high = middle;
    }
    return low;
}

#define EMIT_BLOCK (GPU_EMIT_RUN * GROUP_SIZE)

/*
 * An item takes a run of pairs, whatever splats they belong to, so a splat that fills the screen is
 * shared among thousands. A pair's value is its splat; `owners` is unused.
 */
KERNEL bin_emit(global const footprint *restrict footprints, global const uint *restrict order,
                uint count, raster_band band, global const uint *restrict pair_starts,
                global uint *restrict keys, global uint *restrict values,
                global const uint *restrict owners)
{
    (void)owners;
    local uint block_keys[SPREAD(EMIT_BLOCK)], block_values[SPREAD(EMIT_BLOCK)];
    uint first = get_group_id(0) * EMIT_BLOCK, run = get_local_id(0) * GPU_EMIT_RUN;
    uint length = min(pair_starts[count] - first, (uint)EMIT_BLOCK);
    footprint f = {0};
    tile_extent extent = {0};
    uint splat = 0, next_sorted = 0, splat_end = 0;
    uint row_end = 0,
         end_tile = 0; /* the place and the tile after the last row that was computed */
    for (uint i = run; i < min(run + GPU_EMIT_RUN, length); i++) {
        uint place = first + i;
        if (place >= splat_end) {
            uint sorted = splat_of_pair(pair_starts, place, next_sorted, count);
            next_sorted = sorted + 1;
            row_end = pair_starts[sorted];
            splat_end = pair_starts[next_sorted];
            splat = order[sorted];
            f = footprints[splat];
            find_extent(&extent, f, band);
        }
        for (; place >= row_end && extent.first_row < extent.end_row; extent.first_row++) {
            uint2 tiles = tiles_in_row(&extent, f, extent.first_row, band);
            row_end += tiles.y - tiles.x;
            end_tile = tiles.y;
        }
        /* Should a driver compile the count differently, the spare places go to no tile. */
        uint tile = place < row_end ? end_tile - (row_end - place) : band.end_tile;
        block_keys[SPREAD(i)] = tile - band.first_tile;
        block_values[SPREAD(i)] = splat;
    }
    local_barrier();
    FOR_EACH_LANE (i, length) {
        keys[first + i] = block_keys[SPREAD(i)];
        values[first + i] = block_values[SPREAD(i)];
    }
}
#endif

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
        if (keys[middle] < tile)
            low = middle + 1;
        else
            high = middle;
    }
    tile_starts[tile] = low;
}
