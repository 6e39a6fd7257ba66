/* The model as an .npz in the layout of svox2, the authors' program. */
#include "base/alloc.h"
#include "base/half.h"
#include "formats/npz.h"
#include "methods/voxel/voxel.h"

#include <inttypes.h>

enum {
    HARMONICS = 9,
    SH_BASIS_TYPE = 1,
    VOXELS_AT_ONCE = 8192,
    MOST_ARRAYS = 16,
};

/* As voxel_block in cl/methods/voxel/lattice.h. */
typedef struct indexed_block {
    uint64_t cells;
    uint32_t first_row, live;
} indexed_block;
_Static_assert(sizeof(indexed_block) == VOXEL_BLOCK_BYTES, "the index is read as it lies");

typedef struct svox2_job {
    const voxel_model *model;
    indexed_block *blocks;
    float (*voxels)[VOXEL_FLOATS]; /* VOXELS_AT_ONCE of them */
    uint64_t clamped;
} svox2_job;

/* Each cascade's slices across x follow those of the one before. */
static int32_t link_at(const svox2_job *job, size_t slice, size_t y, size_t z)
{
    lattice_shape lattice = job->model->lattice;
    size_t across = (size_t)lattice.x / BLOCK_SIDE, up = (size_t)lattice.y / BLOCK_SIDE;
    size_t x = slice % (size_t)lattice.x,
           layer = (slice / (size_t)lattice.x * (size_t)lattice.z + z) / BLOCK_SIDE;
    const indexed_block *block =
        &job->blocks[(layer * up + y / BLOCK_SIDE) * across + x / BLOCK_SIDE];
    uint64_t own = UINT64_C(1) << ((z % BLOCK_SIDE * BLOCK_SIDE + y % BLOCK_SIDE) * BLOCK_SIDE +
                                   x % BLOCK_SIDE);
    if (!(block->cells & own))
        return -1;
    return (int32_t)block->first_row + __builtin_popcountll(block->cells & (own - 1));
}

static bool fetch_links(void *user, uint32_t first, uint32_t count, void *slices, mote_error *err)
{
    (void)err;
    const svox2_job *job = user;
    int32_t *link = slices;
    for (size_t x = first; x < first + count; x++)
        for (size_t y = 0; y < (size_t)job->model->lattice.y; y++)
            for (size_t z = 0; z < (size_t)job->model->lattice.z; z++)
                *link++ = link_at(job, x, y, z);
    return true;
}

static bool fetch_outer_links(void *user, uint32_t first, uint32_t count, void *slices,
                              mote_error *err)
{
    const svox2_job *job = user;
    return fetch_links(user, first + (uint32_t)job->model->lattice.x, count, slices, err);
}

/* The voxel at `index` of a run, for going through that in order. NULL after a failure. */
static const float *voxel_in_run(svox2_job *job, uint32_t first, uint32_t count, uint32_t index,
                                 mote_error *err)
{
    const voxel_model *model = job->model;
    size_t each = sizeof *job->voxels;
    bool ok = index % VOXELS_AT_ONCE ||
              buffer_read(model->host->dev, &model->voxels, (first + index) * each, job->voxels,
                          MIN(count - index, VOXELS_AT_ONCE) * each, err);
    return ok ? job->voxels[index % VOXELS_AT_ONCE] : NULL;
}

static bool fetch_densities(void *user, uint32_t first, uint32_t count, void *slices,
                            mote_error *err)
{
    for (uint32_t i = 0; i < count; i++) {
        const float *voxel = voxel_in_run(user, first, count, i, err);
        TRY(voxel);
        ((float *)slices)[i] = voxel[VOXEL_DENSITY];
    }
    return true;
}

/* svox2 has each channel's constant term before its others. */
static bool fetch_harmonics(void *user, uint32_t first, uint32_t count, void *slices,
                            mote_error *err)
{
    static const size_t channels[] = {VOXEL_RED, VOXEL_GREEN, VOXEL_BLUE};
    svox2_job *job = user;
    uint16_t *half = slices;
    for (uint32_t i = 0; i < count; i++) {
        const float *voxel = voxel_in_run(job, first, count, i, err);
        TRY(voxel);
        for (size_t channel = 0; channel < COUNT_OF(channels); channel++) {
            for (size_t term = 0; term < HARMONICS; term++) {
                float value = voxel[term ? channels[channel] + term - 1 : VOXEL_BASE + channel];
                job->clamped += !(fabsf(value) <= LARGEST_HALF);
                *half++ = half_from_float(value);
            }
        }
    }
    return true;
}

/* No column of texels is left out. */
static bool fetch_background_links(void *user, uint32_t first, uint32_t count, void *slices,
                                   mote_error *err)
{
    (void)err;
    const svox2_job *job = user;
    uint32_t height = (uint32_t)job->model->settings.sphere_resolution;
    for (uint32_t i = 0; i < count * height; i++)
        ((uint32_t *)slices)[i] = first * height + i;
    return true;
}

static bool fetch_texels(void *user, uint32_t first, uint32_t count, void *slices, mote_error *err)
{
    const voxel_model *model = ((const svox2_job *)user)->model;
    uint64_t column = (uint64_t)model->settings.sphere_layers * 4 * sizeof(float);
    return buffer_read(model->host->dev, &model->texels, first * column, slices, count * column,
                       err);
}

static bool write_arrays(svox2_job *job, const char *file, mote_error *err)
{
    static const int64_t basis_type = SH_BASIS_TYPE;
    const voxel_model *model = job->model;
    const voxel_settings *settings = &model->settings;
    trace_params plan = voxel_trace_params(model);
    uint32_t height = (uint32_t)plan.spheres.height, layers = (uint32_t)plan.spheres.layers;
    uint32_t x = (uint32_t)plan.lattice.x, y = (uint32_t)plan.lattice.y,
             z = (uint32_t)plan.lattice.z;
    npz_array arrays[MOST_ARRAYS] = {
        {"radius", 'f', 4, {3}, .data = plan.radius},
        {"center", 'f', 4, {3}, .data = plan.centre},
        {"links", 'i', 4, {x, y, z}, .fetch = fetch_links},
        {"density_data", 'f', 4, {plan.rows, 1}, .fetch = fetch_densities},
        {"sh_data", 'f', 2, {plan.rows, 3 * HARMONICS}, .fetch = fetch_harmonics},
        {"basis_type", 'i', 8, .data = &basis_type},
        /* svox2 leaves these to its dataset reader and its options. */
        {"scene_origin", 'f', 8, {3}, .data = &model->host->origin},
        {"scene_axes", 'f', 8, {3, 3}, .data = model->frame.axes},
        {"scene_unit", 'f', 8, .data = &model->frame.unit},
        {"step_size", 'f', 8, .data = &settings->step_size},
        {"near_clip", 'f', 8, .data = &settings->near_plane},
    };
    npz_array *end = arrays;
    while (end->name)
        end++;
    if (plan.closing_grey >= 0)
        *end++ = (npz_array){"background_brightness", 'f', 4, .data = &plan.closing_grey};
    if (settings->scene == SCENE_FORWARD)
        *end++ = (npz_array){"ndc_coeffs", 'f', 8, {2}, .data = model->frame.ndc};
    if (plan.lattice.cascades > 1)
        *end++ = (npz_array){"outer_links",
                             'i',
                             4,
                             {x * (uint32_t)(plan.lattice.cascades - 1), y, z},
                             .fetch = fetch_outer_links};
    if (settings->scene == SCENE_360) {
        *end++ = (npz_array){
            "background_links", 'i', 4, {2 * height, height}, .fetch = fetch_background_links};
        *end++ = (npz_array){
            "background_data", 'f', 4, {2 * height * height, layers, 4}, .fetch = fetch_texels};
    }
    return npz_write(file, arrays, (size_t)(end - arrays), job, err);
}

bool voxel_write_svox2(void *self, const char *file, mote_error *err)
{
    voxel_model *model = self;
    TRY(voxel_index(model, err));
    uint64_t blocks = lattice_blocks(model->lattice);
    svox2_job job = {model, .blocks = allocate(blocks, sizeof *job.blocks, err),
                     .voxels = allocate(VOXELS_AT_ONCE, sizeof *job.voxels, err)};
    bool ok = job.blocks && job.voxels &&
              buffer_read(model->host->dev, &model->work.blocks, 0, job.blocks,
                          blocks * sizeof *job.blocks, err) &&
              write_arrays(&job, file, err);
    if (ok && job.clamped)
        notice(model->host->log,
               "%s: %" PRIu64 " harmonics are too large for half floats, and were clamped; "
               "a checkpoint keeps them",
               file, job.clamped);
    if (ok && model->lattice.cascades > 1)
        notice(model->host->log,
               "%s: svox2 has no cascades, and would draw only the first; for that program, train "
               "with voxel.cascades=1",
               file);
    free(job.blocks);
    free(job.voxels);
    return ok;
}
