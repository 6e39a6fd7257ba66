/* A new lattice: a bit for each cell, and then voxels for those that are marked. */
#include "base/alloc.h"
#include "device/program.h"
#include "methods/voxel/voxel.h"

static const program_spec cells_program = {"methods/voxel/cells", .gpu_group_size = 64,
                                           .cpu_group_size = 64};

static program *cells_code(const voxel_model *model)
{
    return program_get(model->host->dev, &cells_program);
}

static uint32_t blocks_of(const cell_marks *marks)
{
    return (uint32_t)lattice_blocks(marks->lattice);
}

#define ARG_MARKED_LATTICE(marks) ARG_STRUCT(&(marks)->lattice), ARG_UINT(blocks_of(marks))

static void dilate(const voxel_model *model, cell_marks *marks, bool goes_both_ways)
{
    buffer_reserve(model->host->dev, &marks->spare, blocks_of(marks) * sizeof(uint64_t));
    for (uint32_t axis = 0; axis < 3; axis++) {
        LAUNCH(cells_code(model), "dilate_marks", blocks_of(marks), ARG_BUFFER(&marks->words),
               ARG_MARKED_LATTICE(marks), ARG_UINT(axis), ARG_UINT(goes_both_ways),
               ARG_BUFFER(&marks->spare));
        buffer_swap(&marks->words, &marks->spare);
    }
}

static camera pruning_camera(const voxel_model *model, uint32_t photo, lattice_shape lattice)
{
    camera cam = camera_restored((const stored_camera *)model->host->cameras + photo);
    double scale =
        model->settings.prune_pixels * MAX(lattice.x, lattice.y) / MAX(cam.width, cam.height);
    return camera_scaled(&cam, fmin(scale, 1));
}

/* The old grid is traced in the new one's steps, so no dense grid is ever made. */
static bool mark_by_weight(voxel_model *model, cell_marks *marks, mote_error *err)
{
    device *dev = model->host->dev;
    const voxel_settings *settings = &model->settings;
    ray_batch *batch = &model->host->rays;
    ray_region region = voxel_region(model, NULL);
    trace_params plan = voxel_trace_params(model);
    plan.step = (float)(settings->step_size * model->lattice.z / marks->lattice.z);
    plan.min_transmittance = (float)settings->prune_transmittance;
    for (uint32_t photo = 0; photo < model->host->registry.photos; photo++) {
        camera cam = pruning_camera(model, photo, marks->lattice);
        uint32_t pixels = cam.width * cam.height, at_once = voxel_picture_rays(device_family(dev));
        for (uint32_t first = 0; first < pixels; first += at_once) {
            rays_cast_into_picture(dev, batch, first, MIN(pixels - first, at_once), &cam, &region);
            LAUNCH(cells_code(model), "mark_by_weight", batch->count, ARG_BUFFER(&batch->rays),
                   ARG_UINT(batch->count), ARG_STRUCT(&plan), ARG_INDEX(model),
                   ARG_STRUCT(&marks->lattice),
                   ARG_FLOAT(settings->prune_weight / marks->lattice.z), ARG_BUFFER(&marks->words));
            TRY(device_wait(dev, err));
        }
    }
    /* From the cell below each sample to all eight around it. */
    dilate(model, marks, false);
    return true;
}

static void mark_dense(const voxel_model *model, cell_marks *marks, double least_density)
{
    LAUNCH(cells_code(model), "mark_dense", blocks_of(marks), ARG_STRUCT(&model->lattice),
           ARG_INDEX(model), ARG_MARKED_LATTICE(marks), ARG_FLOAT(least_density),
           ARG_BUFFER(&marks->words));
}

static bool mark_survivors(voxel_model *model, cell_marks *marks, mote_error *err)
{
    const voxel_settings *settings = &model->settings;
    TRY(voxel_index(model, err));
    if (settings->prune_by == PRUNE_BY_WEIGHT)
        TRY(mark_by_weight(model, marks, err));
    else
        mark_dense(model, marks, settings->prune_density);
    for (int64_t round = 0; round < settings->dilations; round++)
        dilate(model, marks, true);
    return true;
}

bool voxel_mark_cells(voxel_model *model, lattice_shape lattice, cell_marks *marks, mote_error *err)
{
    device *dev = model->host->dev;
    voxel_free_marks(dev, marks);
    marks->lattice = lattice;
    uint32_t blocks = blocks_of(marks);
    buffer_reserve(dev, &marks->words, blocks * sizeof(uint64_t));
    buffer_reserve(dev, &marks->starts, (blocks + UINT64_C(1)) * sizeof(uint32_t));
    /* A radius of two takes in the whole box. */
    double radius = model->settings.scene == SCENE_FORWARD ? 2 : 1 + sqrt(3) / lattice.x;
    if (model->host->registry.rows)
        TRY(mark_survivors(model, marks, err));
    else
        LAUNCH(cells_code(model), "mark_ball", blocks, ARG_MARKED_LATTICE(marks), ARG_FLOAT(radius),
               ARG_BUFFER(&marks->words));
    LAUNCH(cells_code(model), "count_marks", blocks, ARG_BUFFER(&marks->words), ARG_UINT(blocks),
           ARG_BUFFER(&marks->starts));
    scan_in_place(dev, &marks->starts, blocks, &marks->scan);
    return scan_read_total(dev, &marks->starts, blocks, &marks->count, err);
}

uint64_t *voxel_find_showing(voxel_model *model, double least_density, mote_error *err)
{
    if (!voxel_index(model, err))
        return NULL;
    device *dev = model->host->dev;
    cell_marks marks = {.lattice = model->lattice};
    uint64_t size = blocks_of(&marks) * sizeof(uint64_t), *words = allocate(size, 1, err);
    buffer_reserve(dev, &marks.words, size);
    mark_dense(model, &marks, least_density);
    dilate(model, &marks, true);
    bool ok = words && buffer_read(dev, &marks.words, 0, words, size, err);
    voxel_free_marks(dev, &marks);
    if (ok)
        return words;
    free(words);
    return NULL;
}

void voxel_free_marks(device *dev, cell_marks *marks)
{
    buffer_free(dev, &marks->words);
    buffer_free(dev, &marks->spare);
    buffer_free(dev, &marks->starts);
    scan_scratch_free(dev, &marks->scan);
    *marks = (cell_marks){0};
}

static void list_cells(voxel_model *model, const cell_marks *marks)
{
    LAUNCH(cells_code(model), "list_marks", blocks_of(marks), ARG_BUFFER(&marks->words),
           ARG_BUFFER(&marks->starts), ARG_UINT(blocks_of(marks)), ARG_BUFFER(&model->cells));
}

static void fog(const voxel_model *model, const buffer *values, uint32_t rows, uint32_t width)
{
    LAUNCH(cells_code(model), "set_densities", rows, ARG_BUFFER(values), ARG_UINT(rows),
           ARG_UINT(width), ARG_FLOAT(model->settings.first_density));
}

void voxel_fill_marked(voxel_model *model, const cell_marks *marks)
{
    voxel_free_scratch(model);
    state_allocate(&model->host->registry, marks->count);
    model->lattice = marks->lattice;
    list_cells(model, marks);
    fog(model, &model->voxels, marks->count, VOXEL_FLOATS);
    fog(model, &model->texels, voxel_texel_count(&model->settings), 4);
}

bool voxel_set_densities(voxel_model *model, const uint64_t *words, double density, mote_error *err)
{
    device *dev = model->host->dev;
    uint64_t size = lattice_blocks(model->lattice) * sizeof *words;
    uint32_t rows = model->host->registry.rows;
    buffer marks = {0};
    buffer_reserve(dev, &marks, size);
    bool ok = buffer_write(dev, &marks, 0, words, size, err);
    LAUNCH(cells_code(model), "set_marked_densities", rows, ARG_BUFFER(&marks),
           ARG_BUFFER(&model->cells), ARG_UINT(rows), ARG_FLOAT(density),
           ARG_BUFFER(&model->voxels));
    buffer_free(dev, &marks);
    return ok;
}

void voxel_resample_marked(voxel_model *model, const cell_marks *marks)
{
    device *dev = model->host->dev;
    uint64_t size = (uint64_t)marks->count * VOXEL_FLOATS * sizeof(float);
    buffer old_voxels = {0};
    buffer_swap(&old_voxels, &model->voxels);
    buffer_free(dev, &model->voxel_squares);
    buffer_free(dev, &model->cells);
    buffer_reserve(dev, &model->cells, marks->count * sizeof(uint32_t));
    buffer_reserve(dev, &model->voxels, size);
    list_cells(model, marks);
    LAUNCH(cells_code(model), "resample_voxels", marks->count, ARG_STRUCT(&model->lattice),
           ARG_INDEX(model), ARG_BUFFER(&old_voxels), ARG_STRUCT(&marks->lattice),
           ARG_BUFFER(&model->cells), ARG_UINT(marks->count), ARG_BUFFER(&model->voxels));
    buffer_free(dev, &old_voxels);
    voxel_free_scratch(model);
    buffer_reserve(dev, &model->voxel_squares, size);
    model->host->registry.rows = marks->count;
    model->lattice = marks->lattice;
}
