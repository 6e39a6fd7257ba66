/* What rays find voxels by. It is made from the register, and so is never stored. */
#include "device/program.h"
#include "methods/voxel/voxel.h"

static const program_spec index_program = {"methods/voxel/index", .gpu_group_size = 128,
                                           .cpu_group_size = 256};

static bool is_sound_side(int cells)
{
    return cells >= BLOCK_SIDE && cells <= VOXEL_MAX_RESOLUTION && cells % BLOCK_SIDE == 0;
}

static bool refuse(mote_error *err)
{
    return FAIL_DATA(err, "the voxels do not fit their lattice; use another checkpoint");
}

void voxel_find_live(voxel_model *model)
{
    voxel_scratch *work = &model->work;
    uint32_t blocks = (uint32_t)lattice_blocks(model->lattice), rows = model->host->registry.rows;
    program *code = program_get(model->host->dev, &index_program);
    LAUNCH(code, "clear_live", blocks, ARG_BUFFER(&work->blocks), ARG_UINT(blocks),
           ARG_BUFFER(&work->clearance.clearances));
    LAUNCH(code, "find_live", rows, ARG_BUFFER(&model->cells), ARG_BUFFER(&work->densities),
           ARG_UINT(rows), ARG_STRUCT(&model->lattice), ARG_BUFFER(&work->blocks));
}

bool voxel_index(voxel_model *model, mote_error *err)
{
    device *dev = model->host->dev;
    voxel_scratch *work = &model->work;
    lattice_shape lattice = model->lattice;
    if (work->is_indexed)
        return true;
    if (!is_sound_side(lattice.x) || !is_sound_side(lattice.y) || !is_sound_side(lattice.z) ||
        lattice_blocks(lattice) > VOXEL_MAX_BLOCKS)
        return refuse(err);
    uint32_t blocks = (uint32_t)lattice_blocks(lattice), rows = model->host->registry.rows, faults;
    program *code = program_get(dev, &index_program);
    buffer_reserve(dev, &work->blocks, (uint64_t)blocks * VOXEL_BLOCK_BYTES);
    buffer_reserve(dev, &work->densities, (rows + UINT64_C(1)) * sizeof(float));
    buffer_reserve(dev, &work->faults, sizeof faults);
    LAUNCH(code, "index_voxels", rows, ARG_BUFFER(&model->cells), ARG_BUFFER(&model->voxels),
           ARG_UINT(rows), ARG_UINT(blocks), ARG_BUFFER(&work->blocks),
           ARG_BUFFER(&work->densities), ARG_BUFFER(&work->faults));
    TRY(buffer_read(dev, &work->faults, 0, &faults, sizeof faults, err));
    if (faults)
        return refuse(err);
    clearance_reserve(dev, &work->clearance, blocks);
    LAUNCH(code, "seed_clearance", blocks, ARG_BUFFER(&work->blocks), ARG_UINT(blocks),
           ARG_STRUCT(&lattice), ARG_BUFFER(&work->clearance.seeds));
    clearance_spread(dev, &work->clearance, blocks,
                     (uint32_t[]){(uint32_t)lattice.x / BLOCK_SIDE,
                                  (uint32_t)lattice.y / BLOCK_SIDE,
                                  (uint32_t)lattice.z / BLOCK_SIDE});
    /* The seeds are spent, so their memory serves. */
    buffer_swap(&work->cluster_clearances, &work->clearance.seeds);
    uint32_t clusters = (uint32_t)lattice_clusters(lattice);
    LAUNCH(code, "pool_clearances", clusters, ARG_BUFFER(&work->clearance.clearances),
           ARG_STRUCT(&lattice), ARG_UINT(clusters), ARG_BUFFER(&work->cluster_clearances));
    voxel_find_live(model);
    model->host->index_bytes = voxel_index_bytes(lattice);
    work->is_indexed = device_check(dev, err);
    return work->is_indexed;
}
