#include "device/program.h"
#include "raster/raster.h"

static const program_spec median_program = {"raster/median_depth", .gpu_group_size = 256,
                                            .cpu_group_size = 1};

void raster_find_median_depth(device *dev, raster *rast)
{
    binning *bins = &rast->bins;
    uint64_t tile_pixels = device_family(dev) == FAMILY_CPU ? CPU_TILE_WIDTH * CPU_TILE_HEIGHT
                                                            : GPU_TILE_WIDTH * GPU_TILE_HEIGHT;
    for (size_t i = 0; i < bins->band_count; i++) {
        const raster_band *band = &bins->bands[i].band;
        binning_load(dev, bins, i);
        LAUNCH(program_get(dev, &median_program), "median_depth",
               lane_items(dev, (band->end_tile - band->first_tile) * tile_pixels),
               ARG_BUFFER(&bins->footprints), ARG_BUFFER(rast->splats.extras),
               ARG_UINT(!rast->splats.with_depth), ARG_BUFFER(&rast->radii),
               ARG_BUFFER(binning_splats(dev, bins)), ARG_BUFFER(&bins->tile_starts),
               ARG_STRUCT(band), ARG_STRUCT(&rast->camera), ARG_BUFFER(&rast->picture.data));
    }
}
