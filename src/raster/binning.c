#include "raster/binning.h"

#include "base/alloc.h"
#include "device/program.h"
#include "device/spares.h"

#define NO_BAND SIZE_MAX

static const program_spec bin_program = {"raster/bin", .gpu_group_size = 128, .cpu_group_size = 32};
static const program_spec tile_sort_program = {"raster/tile_sort", .gpu_group_size = 1,
                                               .cpu_group_size = 1};

static uint32_t tiles_across(kernel_family family, uint32_t width)
{
    return (uint32_t)divide_up(width, family == FAMILY_CPU ? CPU_TILE_WIDTH : GPU_TILE_WIDTH);
}

uint64_t binning_tile_count(kernel_family family, uint32_t width, uint32_t height)
{
    return tiles_across(family, width) *
           divide_up(height, family == FAMILY_CPU ? CPU_TILE_HEIGHT : GPU_TILE_HEIGHT);
}

static uint32_t list_blocks(const binning *bins)
{
    return (uint32_t)MAX(divide_up(bins->splat_count, GPU_LIST_BLOCK), 1);
}

void binning_reserve(device *dev, binning *bins, uint32_t splat_count)
{
    bins->splat_count = bins->listed_count = splat_count;
    bins->is_counting = false;
    buffer_reserve(dev, &bins->footprints, size_mul(splat_count, FOOTPRINT_WIDTH * sizeof(float)));
    if (device_family(dev) == FAMILY_CPU) {
        buffer_reserve(dev, &bins->by_depth.keys, size_mul(splat_count, sizeof(float)));
    } else {
        /* As large as pair_starts, with which one of its arrays changes places. */
        sorter_reserve(dev, &bins->by_depth, splat_count + 1);
        buffer_reserve(dev, &bins->block_starts,
                       size_mul(list_blocks(bins) + 1, 2 * sizeof(uint32_t)));
    }
    buffer_reserve(dev, &bins->pair_starts, size_add(splat_count, 1) * sizeof(uint32_t));
}

static void count_pairs(device *dev, binning *bins, const raster_band *band)
{
    LAUNCH(program_get(dev, &bin_program), "bin_count", bins->listed_count,
           ARG_BUFFER(&bins->footprints), ARG_BUFFER(&bins->by_depth.keys),
           ARG_BUFFER(&bins->by_depth.values), ARG_UINT(bins->listed_count), ARG_STRUCT(band),
           ARG_BUFFER(&bins->pair_starts));
    scan_in_place(dev, &bins->pair_starts, bins->listed_count, &bins->scan);
}

/* Leaves each splat's count of pairs in pair_starts, as stored. */
static void list_splats(device *dev, binning *bins, const raster_band *whole)
{
    program *code = program_get(dev, &bin_program);
    sorter *list = &bins->by_depth;
    uint32_t blocks = list_blocks(bins);
    LAUNCH_GROUPS(code, "bin_survey", blocks, ARG_BUFFER(&bins->footprints),
                  ARG_UINT(bins->splat_count), ARG_STRUCT(whole), ARG_BUFFER(&bins->pair_starts),
                  ARG_BUFFER(&bins->block_starts));
    scan_in_place(dev, &bins->block_starts, 2 * blocks, &bins->scan);
    LAUNCH_GROUPS(code, "bin_list", blocks, ARG_BUFFER(&bins->pair_starts), ARG_BUFFER(&list->keys),
                  ARG_UINT(bins->splat_count), ARG_BUFFER(&bins->block_starts),
                  ARG_BUFFER(&list->spare_keys), ARG_BUFFER(&list->values));
    buffer_swap(&list->keys, &list->spare_keys);
}

/* After the sort, those counts spare a picture of one band from being counted again. */
static void order_counts(device *dev, binning *bins)
{
    LAUNCH(program_get(dev, &bin_program), "bin_order_counts", bins->listed_count,
           ARG_BUFFER(&bins->pair_starts), ARG_BUFFER(&bins->by_depth.values),
           ARG_UINT(bins->listed_count), ARG_BUFFER(&bins->by_depth.spare_keys));
    buffer_swap(&bins->pair_starts, &bins->by_depth.spare_keys);
    scan_in_place(dev, &bins->pair_starts, bins->listed_count, &bins->scan);
}

static bool add_band(binning *bins, band_plan plan, mote_error *err)
{
    band_plan *bands =
        grow_array(bins->bands, &bins->band_capacity, bins->band_count + 1, sizeof *bands, err);
    TRY(bands);
    bins->bands = bands;
    plan.band.first_row = plan.band.first_tile / plan.band.tiles_across;
    plan.band.end_row = (uint32_t)divide_up(plan.band.end_tile, plan.band.tiles_across);
    bands[bins->band_count++] = plan;
    return true;
}

/* steps[t] is the number of pairs in tile t less that in the tile before. */
static bool cut_bands(binning *bins, const raster_band *whole, const uint32_t *steps,
                      uint32_t max_pairs, mote_error *err)
{
    band_plan plan = {*whole, 0};
    uint32_t in_tile = 0;
    for (uint32_t tile = 0; tile < whole->end_tile; tile++) {
        in_tile += steps[tile];
        if (plan.pairs && size_add(plan.pairs, in_tile) > max_pairs) {
            plan.band.end_tile = tile;
            TRY(add_band(bins, plan, err));
            plan = (band_plan){*whole, 0};
            plan.band.first_tile = tile;
        }
        plan.pairs += in_tile;
    }
    return add_band(bins, plan, err);
}

static bool plan_many_bands(device *dev, binning *bins, const raster_band *whole,
                            uint32_t max_pairs, mote_error *err)
{
    uint64_t size = size_add(whole->end_tile, 1) * sizeof(uint32_t);
    buffer_clear(dev, &bins->tile_starts, size);
    LAUNCH(program_get(dev, &bin_program), "bin_histogram", bins->splat_count,
           ARG_BUFFER(&bins->footprints), ARG_UINT(bins->splat_count), ARG_STRUCT(whole),
           ARG_BUFFER(&bins->tile_starts));
    uint32_t *steps = allocate(size, 1, err);
    bool ok = steps && buffer_read(dev, &bins->tile_starts, 0, steps, size, err) &&
              cut_bands(bins, whole, steps, max_pairs, err);
    free(steps);
    return ok;
}

static void reserve_pairs(device *dev, binning *bins, uint32_t max_pairs)
{
    uint32_t needed = 0;
    for (size_t i = 0; i < bins->band_count; i++)
        needed = MAX(needed, bins->bands[i].pairs);
    /* Some room to spare, so that few pictures have to allocate. */
    if (needed > bins->pair_capacity)
        bins->pair_capacity = (uint32_t)MAX(needed, MIN(size_add(needed, needed / 8), max_pairs));
    sorter_reserve(dev, &bins->by_tile, bins->pair_capacity);
    if (device_family(dev) == FAMILY_CPU)
        buffer_reserve(dev, &bins->owners, size_mul(bins->pair_capacity, sizeof(uint32_t)));
}

static raster_band whole_picture(kernel_family family, const planes *picture)
{
    raster_band whole = {
        .width = picture->width,
        .height = picture->height,
        .stride = picture->stride,
        .tiles_across = tiles_across(family, picture->width),
        .end_tile = (uint32_t)binning_tile_count(family, picture->width, picture->height),
    };
    whole.end_row = whole.end_tile / whole.tiles_across;
    return whole;
}

void binning_count(device *dev, binning *bins, const planes *picture)
{
    if (bins->is_counting)
        return;
    bins->is_counting = true;
    raster_band whole = whole_picture(device_family(dev), picture);
    buffer_reserve(dev, &bins->tile_starts, size_add(whole.end_tile, 1) * sizeof(uint32_t));
    if (device_family(dev) == FAMILY_CPU) {
        count_pairs(dev, bins, &whole);
        buffer_request(dev, &bins->pair_starts, size_mul(bins->splat_count, sizeof(uint32_t)),
                       &bins->counted.total, sizeof bins->counted.total);
    } else {
        list_splats(dev, bins, &whole);
        buffer_request(dev, &bins->block_starts, size_mul(list_blocks(bins), 2 * sizeof(uint32_t)),
                       &bins->counted, sizeof bins->counted);
    }
}

/* The pairs may have been given all that the model leaves of the budget. */
static uint32_t room_beside_spares(const device *dev, const binning *bins, uint32_t max_pairs)
{
    uint32_t least = MIN(max_pairs, bins->splat_count);
    return max_pairs -
           (uint32_t)MIN(divide_up(spares_claim(dev), SORT_BYTES_PER_ITEM), max_pairs - least);
}

bool binning_plan(device *dev, binning *bins, const planes *picture, uint32_t max_pairs,
                  mote_error *err)
{
    kernel_family family = device_family(dev);
    raster_band whole = whole_picture(family, picture);
    max_pairs = room_beside_spares(dev, bins, max_pairs);
    bins->band_count = 0;
    bins->loaded_band = NO_BAND;
    binning_count(dev, bins, picture);
    TRY(buffer_await(dev, err));
    uint32_t pairs = bins->counted.total;
    if (family == FAMILY_GPU) {
        bins->listed_count = MIN(bins->counted.listed, bins->splat_count);
        pairs -= pairs < UINT32_MAX ? bins->counted.listed : 0; /* a scan stops there */
        sorter_sort(dev, &bins->by_depth, bins->listed_count, DEPTH_KEY_BITS);
    }
    if (pairs <= max_pairs)
        TRY(add_band(bins, (band_plan){whole, pairs}, err));
    else
        TRY(plan_many_bands(dev, bins, &whole, max_pairs, err));
    if (family == FAMILY_GPU && bins->band_count == 1)
        order_counts(dev, bins);
    reserve_pairs(dev, bins, max_pairs);
    return true;
}

static uint32_t bits_to_hold(uint32_t value)
{
    uint32_t bits = 0;
    for (; value; value >>= 1)
        bits++;
    return bits;
}

void binning_load(device *dev, binning *bins, size_t band)
{
    if (bins->loaded_band == band)
        return;
    bins->loaded_band = band;
    const band_plan *plan = &bins->bands[band];
    uint32_t tiles = plan->band.end_tile - plan->band.first_tile;
    if (bins->band_count > 1)
        count_pairs(dev, bins, &plan->band);
    program *code = program_get(dev, &bin_program);
    uint64_t emitters =
        device_family(dev) == FAMILY_CPU ? bins->splat_count : divide_up(plan->pairs, GPU_EMIT_RUN);
    LAUNCH(code, "bin_emit", emitters, ARG_BUFFER(&bins->footprints),
           ARG_BUFFER(&bins->by_depth.values), ARG_UINT(bins->listed_count),
           ARG_STRUCT(&plan->band), ARG_BUFFER(&bins->pair_starts), ARG_BUFFER(&bins->by_tile.keys),
           ARG_BUFFER(&bins->by_tile.values), ARG_BUFFER(&bins->owners));
    sorter_sort(dev, &bins->by_tile, plan->pairs, bits_to_hold(tiles));
    LAUNCH(code, "bin_find_tiles", tiles + 1, ARG_BUFFER(&bins->by_tile.keys),
           ARG_UINT(plan->pairs), ARG_UINT(tiles), ARG_BUFFER(&bins->tile_starts));
    if (device_family(dev) == FAMILY_CPU)
        LAUNCH_GROUPS(program_get(dev, &tile_sort_program), "sort_tiles", tiles,
                      ARG_BUFFER(&bins->by_depth.keys), ARG_BUFFER(&bins->owners),
                      ARG_BUFFER(&bins->tile_starts), ARG_BUFFER(&bins->by_tile.keys),
                      ARG_BUFFER(&bins->by_tile.values), ARG_BUFFER(&bins->by_tile.spare_keys),
                      ARG_BUFFER(&bins->by_tile.spare_values));
}

void binning_copy_depths(device *dev, const binning *bins, buffer *depths)
{
    buffer_reserve(dev, depths, size_mul(bins->splat_count, sizeof(float)));
    LAUNCH(program_get(dev, &bin_program), "bin_copy_depths", bins->listed_count,
           ARG_BUFFER(&bins->by_depth.keys), ARG_BUFFER(&bins->by_depth.values),
           ARG_UINT(bins->listed_count), ARG_BUFFER(depths));
}

const buffer *binning_splats(const device *dev, const binning *bins)
{
    return device_family(dev) == FAMILY_CPU ? &bins->by_tile.keys : &bins->by_tile.values;
}

void binning_free(device *dev, binning *bins)
{
    buffer_free(dev, &bins->footprints);
    sorter_free(dev, &bins->by_depth);
    buffer_free(dev, &bins->pair_starts);
    sorter_free(dev, &bins->by_tile);
    buffer_free(dev, &bins->owners);
    buffer_free(dev, &bins->tile_starts);
    buffer_free(dev, &bins->block_starts);
    scan_scratch_free(dev, &bins->scan);
    free(bins->bands);
    *bins = (binning){0};
}

/* Slices. */

enum {
    /*
     * For each group that a launch may have: pairs in all, and in any one tile. With the fewest
     * groups, either takes under half a second at 200 ns a pair, or at 2 us a pair in one group.
     */
    PAIRS_PER_GROUP = 512,
    TILE_PAIRS_PER_GROUP = 32,
    /* Bounds on the loop iterations that a pair costs, were none unrolled. */
    GPU_ITERATIONS_PER_LANE = 32,
    CPU_ITERATIONS = 256,
};

/* Only the device knows how deep its tiles are, and asking would cost a wait. */
static uint32_t deepest_possible_tile(const band_plan *band, uint32_t splat_count)
{
    return MIN(band->pairs, splat_count);
}

slice_plan slices_plan(const band_plan *band, uint32_t splat_count, slice_limits limits)
{
    uint64_t parts =
        MAX(divide_up(band->pairs, size_mul(limits.launch_groups, PAIRS_PER_GROUP)), 1);
    uint64_t length = MIN(size_mul(limits.launch_groups, TILE_PAIRS_PER_GROUP), UINT32_MAX);
    if (limits.loop_limit) {
        uint32_t lanes_per_item = GPU_TILE_WIDTH * GPU_TILE_HEIGHT / limits.group_size;
        length =
            MIN(length, MAX(limits.loop_limit / (lanes_per_item * GPU_ITERATIONS_PER_LANE), 1));
    }
    uint64_t count = MAX(parts, divide_up(deepest_possible_tile(band, splat_count), length));
    return (slice_plan){{.parts = (uint32_t)parts, .max_length = (uint32_t)length},
                        (uint32_t)count};
}

bool slices_check_whole(const band_plan *band, uint32_t splat_count, const device_info *info,
                        mote_error *err)
{
    /* A splat's own loops run over its tiles. */
    uint64_t tiles = band->band.end_tile - band->band.first_tile;
    uint64_t iterations =
        MAX(size_mul(deepest_possible_tile(band, splat_count), CPU_ITERATIONS), 8 * tiles);
    if (info->loop_limit && iterations > info->loop_limit)
        return FAIL(
            err, MOTE_ERROR_DEVICE,
            "%s cuts long loops short, so the cpu kernels cannot draw this picture on it; use "
            "-s device.kernels=gpu, or choose another device with -d",
            info->name);
    return true;
}
