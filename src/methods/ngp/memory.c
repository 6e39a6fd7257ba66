/* The device memory of a step and of a picture. None of it depends on what the rays meet. */
#include "base/alloc.h"
#include "methods/ngp/ngp.h"

enum {
    /* Enough to keep each kind of device busy. A picture does not depend on it. */
    CPU_PICTURE_ROOM = 1 << 15,
    GPU_PICTURE_ROOM = 1 << 18,
    PICTURE_ROOM_PER_PIXEL = 8,
    LEAST_ROOM_PER_RAY = 2,
};

/* Half as much again, because the number of rays is only an estimate. */
uint32_t ngp_training_room(const ngp_settings *settings)
{
    return (uint32_t)round_up((uint64_t)settings->batch_samples * 3 / 2, MLP_BLOCK);
}

uint32_t ngp_picture_room(kernel_family family, uint32_t width, uint32_t height)
{
    uint64_t most = family == FAMILY_CPU ? CPU_PICTURE_ROOM : GPU_PICTURE_ROOM;
    uint64_t wanted = size_mul(size_mul(width, height), PICTURE_ROOM_PER_PIXEL);
    return (uint32_t)round_up(MIN(wanted, most), MLP_BLOCK);
}

uint32_t ngp_most_rays(uint32_t room)
{
    return room / LEAST_ROOM_PER_RAY;
}

static uint64_t ray_input_bytes(const ngp_model *model, uint64_t rays)
{
    return rays * (model->rows.colour - model->rows.ray_inputs) * sizeof(float);
}

void ngp_reserve(ngp_model *model, uint32_t room)
{
    device *dev = model->host->dev;
    ngp_scratch *work = &model->work;
    uint32_t rays = ngp_most_rays(room);
    rays_reserve(dev, &model->host->rays, rays);
    samples_reserve(dev, &work->samples, rays, room);
    buffer_reserve(dev, &work->marched, mlp_table_bytes(model->rows.ray_inputs, room));
    buffer_reserve(dev, &work->kept, mlp_table_bytes(model->rows.height, room));
    buffer_reserve(dev, &work->ray_inputs, ray_input_bytes(model, rays));
}

void ngp_free_scratch(void *self)
{
    ngp_model *model = self;
    device *dev = model->host->dev;
    ngp_scratch *work = &model->work;
    buffer *const all[] = {&work->marched,
                           &work->kept,
                           &work->codes,
                           &work->ray_inputs,
                           &work->picture.data,
                           &work->seen,
                           &work->chosen,
                           &work->probe_starts,
                           &work->density_total,
                           &model->table.sums,
                           &model->networks[DENSITY_NETWORK].sums,
                           &model->networks[RADIANCE_NETWORK].sums};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        buffer_free(dev, all[i]);
    host_free_scratch(model->host);
    samples_free(dev, &work->samples);
    clearance_free(dev, &work->clearance);
    hash_grid_free(dev, &model->grid);
    mlp_scratch_free(dev, &work->networks);
    free(work->sent_codes);
    *work = (ngp_scratch){0};
}

static uint64_t network_bytes(const ngp_model *model, kernel_family family)
{
    mlp_scratch_bytes most = {0};
    uint64_t weights = 0;
    for (size_t id = 0; id < NGP_NETWORKS; id++) {
        mlp_scratch_bytes own = mlp_scratch_for(family, model->shapes[id]);
        most = (mlp_scratch_bytes){MAX(most.units, own.units), MAX(most.partials, own.partials)};
        weights += mlp_weight_count(model->shapes[id]);
    }
    /* Values, two moments, averages and sums. */
    return most.units + most.partials + 5 * weights * sizeof(float);
}

static uint64_t occupancy_bytes(const ngp_model *model)
{
    /* Densities; the occupied, seen and chosen cells; the counts of probes, and their scan. */
    return (uint64_t)ngp_blocks(model) * (BLOCK_CELLS * sizeof(float) + 3 * sizeof(uint64_t) +
                                          sizeof(uint32_t) + 1 + CLEARANCE_BYTES_PER_BLOCK);
}

memory_costs ngp_costs(const void *self, kernel_family family, uint32_t width, uint32_t height)
{
    const ngp_model *model = self;
    const ngp_settings *settings = &model->settings;
    const state_register *registry = &model->host->registry;
    uint32_t room = MAX(ngp_training_room(settings), ngp_picture_room(family, width, height));
    uint64_t rays = ngp_most_rays(room), photos = (uint64_t)settings->photos_per_step;
    uint64_t code_size = (uint64_t)settings->appearance_size;
    bool learns_photos = code_size || corrects_rays(&settings->corrections);
    uint64_t sums = ngp_features(settings) * hash_grid_sum_bytes(family);
    return (memory_costs){
        .fixed = planes_bytes(width, height, 4) + rays_bytes(rays, photos) +
                 samples_bytes(rays, room) + ray_input_bytes(model, rays) +
                 mlp_table_bytes(model->rows.ray_inputs + model->rows.height, room) +
                 (learns_photos ? rays_gradient_bytes(rays, photos, code_size) : 0) +
                 network_bytes(model, family) + occupancy_bytes(model),
        .per_row = state_row_bytes(registry) + sums,
        .widest_row = sums,
    };
}
