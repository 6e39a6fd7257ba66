#include "raster/slices.h"

#include "base/alloc.h"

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
        return FAIL(err, MOTE_ERROR_DEVICE,
                    "%s cuts long loops short, so the cpu kernels cannot draw this view on it; use "
                    "-s device.kernels=gpu, or choose another device with -d",
                    info->name);
    return true;
}
