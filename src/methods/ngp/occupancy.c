/* Updating the cascades by which rays skip empty space. */
#include "base/alloc.h"
#include "device/program.h"
#include "methods/ngp/ngp.h"

/* A field that is the same everywhere, as it is at first, counts as occupied. */
#define SHARE_OF_MEAN 0.99

static const program_spec occupancy_program = {"methods/ngp/occupancy", .gpu_group_size = 64,
                                               .cpu_group_size = 256};

static bool send_seen(ngp_model *model, mote_error *err)
{
    buffer *seen = &model->work.seen;
    uint64_t size = ngp_blocks(model) * sizeof(uint64_t);
    bool is_current = model->seen && model->seen_cameras == model->host->camera_changes;
    if (is_current && seen->size)
        return true;
    if (!is_current) {
        free(model->seen);
        model->seen = ngp_find_seen(model, err);
        model->seen_cameras = model->host->camera_changes;
    }
    buffer_reserve(model->host->dev, seen, size);
    return model->seen && buffer_write(model->host->dev, seen, 0, model->seen, size, err);
}

static bool probe(ngp_model *model, probe_plan plan, uint64_t key, mote_error *err)
{
    device *dev = model->host->dev;
    ngp_scratch *work = &model->work;
    program *code = program_get(dev, &occupancy_program);
    uint32_t blocks = ngp_blocks(model), room = ngp_training_room(&model->settings), total;
    ngp_reserve(model, room);
    buffer_reserve(dev, &work->chosen, blocks * sizeof(uint64_t));
    buffer_reserve(dev, &work->probe_starts, (blocks + UINT64_C(1)) * sizeof(uint32_t));
    LAUNCH(code, "choose_probes", blocks, ARG_BUFFER(&work->seen), ARG_BUFFER(&model->occupied),
           ARG_UINT(blocks), ARG_STRUCT(&plan), ARG_BUFFER(&work->chosen),
           ARG_BUFFER(&work->probe_starts));
    scan_in_place(dev, &work->probe_starts, blocks, &work->samples.scan);
    TRY(scan_read_total(dev, &work->probe_starts, blocks, &total, err));
    for (uint32_t first = 0; first < total; first += room) {
        uint32_t count = MIN(total - first, room);
        LAUNCH(code, "place_probes", blocks, ARG_BUFFER(&work->chosen),
               ARG_BUFFER(&work->probe_starts), ARG_UINT(blocks), ARG_UINT(first), ARG_UINT(count),
               ARG_STRUCT(&model->cascades), ARG_ULONG(key), ARG_BUFFER(&work->marched),
               ARG_UINT(model->rows.ray_inputs));
        ngp_find_densities(model, TRAINED_WEIGHTS, count);
        LAUNCH(code, "absorb_probes", blocks, ARG_BUFFER(&work->chosen),
               ARG_BUFFER(&work->probe_starts), ARG_UINT(blocks), ARG_UINT(first), ARG_UINT(count),
               ARG_FLOAT(model->settings.occupancy_decay), ARG_BUFFER(&work->marched),
               ARG_UINT(model->rows.ray_inputs), ARG_BUFFER(&model->densities));
    }
    return true;
}

static bool mark(ngp_model *model, mote_error *err)
{
    device *dev = model->host->dev;
    buffer *total = &model->work.density_total;
    program *code = program_get(dev, &occupancy_program);
    uint32_t central = ngp_blocks_in_cascade(model);
    int64_t units;
    buffer_reserve(dev, total, sizeof units);
    buffer_clear(dev, total, sizeof units);
    LAUNCH(code, "total_density", central, ARG_BUFFER(&model->densities), ARG_UINT(central),
           ARG_BUFFER(total));
    TRY(buffer_read(dev, total, 0, &units, sizeof units, err));
    model->mean_density = (double)units / DENSITY_UNITS / central / BLOCK_CELLS;
    double threshold =
        MIN(model->settings.occupancy_threshold, SHARE_OF_MEAN * model->mean_density);
    LAUNCH(code, "mark_occupied", ngp_blocks(model), ARG_BUFFER(&model->densities),
           ARG_BUFFER(&model->work.seen), ARG_UINT(ngp_blocks(model)), ARG_FLOAT(threshold),
           ARG_BUFFER(&model->occupied));
    model->work.has_clearance = false;
    return device_check(dev, err);
}

void ngp_absorb_samples(ngp_model *model)
{
    const ngp_scratch *work = &model->work;
    LAUNCH(program_get(model->host->dev, &occupancy_program), "absorb_samples", work->kept_count,
           ARG_BUFFER(&work->kept), ARG_UINT(work->kept_count), ARG_STRUCT(&model->rows),
           ARG_STRUCT(&model->cascades), ARG_BUFFER(&model->densities));
}

bool ngp_update_occupancy(ngp_model *model, uint32_t empty_period, uint32_t occupied_period,
                          uint64_t key, mote_error *err)
{
    probe_plan plan = {(uint32_t)model->occupancy_updates++, empty_period, occupied_period,
                       model->settings.guided_probes};
    return send_seen(model, err) && probe(model, plan, key, err) && mark(model, err);
}
