/* Coarse to fine: the first grid, and each next one at the largest resolution that fits. */
#include "base/alloc.h"
#include "base/number.h"
#include "methods/voxel/voxel.h"

#include <inttypes.h>

enum {
    FIRST_RAYS = 256, /* the first step finds out how many fit */
    FIND_LIVE_EVERY = 256,
};

/* Resolutions here are in blocks. */
static bool try_resolution(voxel_model *model, int64_t side, cell_marks *marks, bool *fits,
                           mote_error *err)
{
    lattice_shape lattice = voxel_lattice_at(model, side * BLOCK_SIDE);
    *fits = voxel_has_room(model, lattice, 0);
    TRY(!*fits || voxel_mark_cells(model, lattice, marks, err));
    *fits = *fits && voxel_has_room(model, lattice, marks->count);
    return true;
}

/* Marks the cells of the largest from `least` to `wanted` that fits, or sets `found` to zero. */
static bool search(voxel_model *model, int64_t least, int64_t wanted, cell_marks *marks,
                   int64_t *found, mote_error *err)
{
    int64_t good = least - 1, bad = wanted + 1;
    bool fits = false;
    for (int64_t side = wanted; bad - good > 1; side = (good + bad) / 2) {
        TRY(try_resolution(model, side, marks, &fits, err));
        *(fits ? &good : &bad) = side;
    }
    *found = good < least ? 0 : good;
    return fits || !*found || try_resolution(model, good, marks, &fits, err);
}

static int64_t in_blocks(int64_t resolution)
{
    return (resolution + BLOCK_SIDE - 1) / BLOCK_SIDE;
}

static void report_shortfall(const voxel_model *model, int64_t step, int64_t wanted)
{
    const method_host *host = model->host;
    lattice_shape lattice = model->lattice;
    const char *other_limit =
        model->settings.max_voxels < host->memory.model_cap ? "voxel.max_voxels and " : "";
    if (lattice_blocks(voxel_lattice_at(model, wanted * BLOCK_SIDE)) > VOXEL_MAX_BLOCKS)
        other_limit = "the limit of 2^31 cells and ";
    notice(host->log,
           "step %" PRId64 ": a resolution of %" PRId64
           " does not fit %sthe memory budget of %s, so "
           "the grid is %dx%dx%d",
           step, wanted * BLOCK_SIDE, other_limit, format_size_roughly(host->memory.budget).text,
           lattice.x, lattice.y, lattice.z);
}

bool voxel_start(void *self, const dataset *data, photo_cache *photos, uint64_t seed,
                 mote_error *err)
{
    voxel_model *model = self;
    cell_marks marks = {0};
    int64_t wanted = in_blocks(model->settings.first_resolution), found;
    voxel_place(model, data);
    model->ray_count = FIRST_RAYS;
    bool ok =
        voxel_check_memory(model, err) && search(model, 1, wanted, &marks, &found, err) &&
        (found || FAIL_USAGE(err, "a memory budget of %s holds no grid at all; raise --max-memory",
                             format_size_roughly(model->host->memory.budget).text));
    if (ok)
        voxel_fill_marked(model, &marks);
    if (ok && found < wanted)
        report_shortfall(model, 0, wanted);
    voxel_free_marks(model->host->dev, &marks);
    bool is_seeded = model->settings.scene == SCENE_360 && model->settings.start_points;
    return ok && (!is_seeded || voxel_seed(model, data, photos, seed, err)) &&
           device_check(model->host->dev, err);
}

/* In the mean training photo, at the distance of the box's centre. */
static double pixels_across_box(const voxel_model *model)
{
    const method_host *host = model->host;
    const stored_camera *cameras = host->cameras;
    double pixel_sizes = 0;
    for (uint32_t i = 0; i < host->registry.photos; i++)
        pixel_sizes += vec3_length(vec3_sub(cameras[i].position, host->origin)) / cameras[i].fx;
    return 2 * model->frame.unit * host->registry.photos / pixel_sizes;
}

static int64_t resolution_of_stage(const voxel_model *model, int64_t stage)
{
    const voxel_settings *settings = &model->settings;
    double most = (double)settings->last_resolution;
    if (settings->cells_per_pixel > 0 && settings->scene != SCENE_FORWARD)
        most = fmin(most, fmax(settings->cells_per_pixel * pixels_across_box(model),
                               (double)settings->first_resolution));
    return stage + 1 == settings->stages ? (int64_t)most
                                         : MIN(settings->first_resolution << stage, (int64_t)most);
}

static bool begin_next_stage(voxel_model *model, int64_t step, mote_error *err)
{
    cell_marks marks = {0};
    int64_t wanted = in_blocks(resolution_of_stage(model, ++model->stage)), found;
    int64_t present = in_blocks(MAX(model->lattice.x, model->lattice.y));
    voxel_free_step(model);
    bool ok = search(model, MIN(present, wanted), wanted, &marks, &found, err);
    if (ok && found && marks.count)
        voxel_resample_marked(model, &marks);
    if (ok && found && !marks.count)
        notice(model->host->log,
               "step %" PRId64 ": pruning would leave no voxel, so the grid stays as it is; train "
               "for more steps, or lower voxel.prune_%s",
               step, model->settings.prune_by == PRUNE_BY_WEIGHT ? "weight" : "density");
    else if (ok && found < wanted)
        report_shortfall(model, step, wanted);
    voxel_free_marks(model->host->dev, &marks);
    return ok;
}

bool voxel_refine(void *self, const training_step *step, mote_error *err)
{
    voxel_model *model = self;
    const voxel_settings *settings = &model->settings;
    int64_t done = voxel_schedule_step(settings, step) + 1;
    if (!step->is_timed &&
        model->stage < MIN(done / settings->upsample_every, settings->stages - 1))
        TRY(begin_next_stage(model, step->index + 1, err));
    else if ((step->index + 1) % FIND_LIVE_EVERY == 0)
        voxel_find_live(model);
    return device_check(model->host->dev, err);
}
