/* The device memory of a step, a picture and a change of lattice. */
#include "base/alloc.h"
#include "base/number.h"
#include "methods/voxel/voxel.h"

enum {
    QUAD_BYTES = 4 * sizeof(float),
    BASIS_BYTES = 8 * sizeof(float),
    INDEX_BYTES_PER_BLOCK = VOXEL_BLOCK_BYTES + CLEARANCE_BYTES_PER_BLOCK,
    /* Two words and a count; the last byte more than covers the scan's own. */
    MARK_BYTES_PER_BLOCK = 2 * sizeof(uint64_t) + sizeof(uint32_t) + 1,
};

/* Enough to keep each kind of device busy. A picture does not depend on it. */
uint32_t voxel_picture_rays(kernel_family family)
{
    return family == FAMILY_CPU ? 1 << 15 : 1 << 17;
}

uint32_t voxel_smoothed_count(const voxel_settings *settings, uint32_t total)
{
    return (uint32_t)ceil(settings->tv_share * total);
}

void voxel_reserve_step(voxel_model *model)
{
    device *dev = model->host->dev;
    const voxel_settings *settings = &model->settings;
    voxel_scratch *work = &model->work;
    uint64_t rays = (uint64_t)settings->batch_rays, room = (uint64_t)settings->batch_touches;
    uint64_t voxels = voxel_smoothed_count(settings, model->host->registry.rows);
    uint64_t texels = voxel_smoothed_count(settings, voxel_texel_count(settings));
    rays_reserve(dev, &model->host->rays, (uint32_t)rays);
    buffer_reserve(dev, &work->touch_starts, (rays + 1) * sizeof(uint32_t));
    buffer_reserve(dev, &work->segments, rays * sizeof(voxel_segment));
    buffer_reserve(dev, &work->bases, rays * BASIS_BYTES);
    buffer_reserve(dev, &work->touches, room * sizeof(voxel_touch));
    buffer_reserve(dev, &work->smoothed, (voxels * VOXEL_QUADS + texels) * QUAD_BYTES);
    sorter_reserve(dev, &work->items, (uint32_t)(room + voxels + texels));
}

void voxel_free_step(voxel_model *model)
{
    device *dev = model->host->dev;
    voxel_scratch *work = &model->work;
    buffer *const all[] = {&work->touch_starts, &work->segments, &work->bases,
                           &work->touches,      &work->smoothed, &work->picture.data};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        buffer_free(dev, all[i]);
    host_free_scratch(model->host);
    sorter_free(dev, &work->items);
}

void voxel_free_scratch(void *self)
{
    voxel_model *model = self;
    device *dev = model->host->dev;
    voxel_scratch *work = &model->work;
    voxel_free_step(model);
    buffer_free(dev, &work->blocks);
    buffer_free(dev, &work->cluster_clearances);
    buffer_free(dev, &work->densities);
    buffer_free(dev, &work->faults);
    clearance_free(dev, &work->clearance);
    *work = (voxel_scratch){0};
}

/* A lattice's own memory is left out: it changes, and a resumed run must find the same costs. */
memory_costs voxel_costs(const void *self, kernel_family family, uint32_t width, uint32_t height)
{
    const voxel_model *model = self;
    const voxel_settings *settings = &model->settings;
    uint64_t rays = (uint64_t)settings->batch_rays;
    uint32_t texels = voxel_texel_count(settings);
    uint64_t smoothing_bytes = VOXEL_QUADS * QUAD_BYTES + SORT_BYTES_PER_ITEM;
    return (memory_costs){
        .fixed =
            planes_bytes(width, height, 4) +
            rays_bytes(MAX(rays, MIN(voxel_picture_rays(family), size_mul(width, height))),
                       (uint64_t)settings->photos_per_step) +
            (corrects_rays(&settings->corrections)
                 ? rays_gradient_bytes(rays, (uint64_t)settings->photos_per_step, 0)
                 : 0) +
            rays * (sizeof(uint32_t) + sizeof(voxel_segment) + BASIS_BYTES + 1) +
            (uint64_t)settings->batch_touches * (sizeof(voxel_touch) + SORT_BYTES_PER_ITEM) +
            (uint64_t)texels * 2 * QUAD_BYTES +
            (uint64_t)voxel_smoothed_count(settings, texels) * (QUAD_BYTES + SORT_BYTES_PER_ITEM),
        .per_row = state_row_bytes(&model->host->registry) + sizeof(float) +
                   (uint64_t)ceil(settings->tv_share * (double)smoothing_bytes),
        .widest_row = VOXEL_FLOATS * sizeof(float),
    };
}

uint64_t voxel_index_bytes(lattice_shape lattice)
{
    return lattice_blocks(lattice) * INDEX_BYTES_PER_BLOCK;
}

/* The old voxels and the new stand side by side where the mean squares were. */
bool voxel_has_room(const voxel_model *model, lattice_shape lattice, uint32_t rows)
{
    const method_host *host = model->host;
    uint64_t blocks = lattice_blocks(lattice),
             most_blocks = MAX(blocks, lattice_blocks(model->lattice));
    uint64_t needed = budget_needed(&host->costs, MAX(rows, host->registry.rows)) +
                      blocks * MARK_BYTES_PER_BLOCK + most_blocks * INDEX_BYTES_PER_BLOCK;
    return blocks <= VOXEL_MAX_BLOCKS && rows <= model->settings.max_voxels &&
           rows <= host->memory.model_cap && needed <= host->memory.budget &&
           blocks * VOXEL_BLOCK_BYTES <= host->memory.max_buffer;
}

bool voxel_check_memory(const voxel_model *model, mote_error *err)
{
    const method_host *host = model->host;
    const voxel_settings *settings = &model->settings;
    TRY(buffer_expect_size(host->dev, (uint64_t)voxel_texel_count(settings) * QUAD_BYTES,
                           "the background", "voxel.sphere_resolution or voxel.sphere_layers",
                           err) &&
        buffer_expect_size(host->dev, (uint64_t)settings->batch_touches * sizeof(voxel_touch),
                           "a batch", "voxel.batch_touches", err));
    uint64_t needed =
        budget_needed(&host->costs, host->registry.rows) + voxel_index_bytes(model->lattice);
    return needed <= host->memory.budget ||
           FAIL_USAGE(
               err,
               "a grid of %u voxels needs a memory budget of %s, not %s; raise --max-memory, "
               "or go back to a coarser stage with --from",
               host->registry.rows, format_size_roughly(needed).text,
               format_size_roughly(host->memory.budget).text);
}
