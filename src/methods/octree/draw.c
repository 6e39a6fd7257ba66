/* From the anchors to a picture, and from the screen sums back to the anchors. */
#include "base/alloc.h"
#include "base/portable_math.h"
#include "device/program.h"
#include "methods/octree/octree.h"

#include <math.h>

/* In pixels: what the screen filter and whole radii add to a splat's reach. */
#define FRUSTUM_MARGIN 3

enum {
    GPU_UPDATE_PARTS = 32
};

static const program_spec select_program = {"methods/octree/select", .gpu_group_size = 256,
                                            .cpu_group_size = 64};
static const program_spec anchors_program = {"methods/octree/anchors", .gpu_group_size = 128,
                                             .cpu_group_size = 1};
static const program_spec splats_program = {"methods/octree/splats", .gpu_group_size = 64,
                                            .cpu_group_size = 1};

void octree_free_scratch(void *self)
{
    octree_model *model = self;
    device *dev = model->host->dev;
    visible_anchors *visible = &model->visible;
    buffer *all[] = {&visible->starts,    &visible->chosen, &visible->table,
                     &visible->gradients, &visible->code,   &visible->coded_weights,
                     &visible->colours,   &visible->counts, &model->summed};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        buffer_free(dev, all[i]);
    for (size_t id = 0; id < NETWORK_COUNT; id++) {
        buffer_free(dev, &model->networks[id].gradients);
        buffer_free(dev, &model->networks[id].summed);
    }
    scan_scratch_free(dev, &visible->scan);
    mlp_scratch_free(dev, &visible->networks);
    raster_free(dev, &visible->raster);
    host_free_scratch(model->host);
}

static uint64_t network_bytes(const octree_model *model, kernel_family family)
{
    const octree_settings *settings = &model->settings;
    mlp_scratch_bytes most = {0};
    /* Values, two moments, the gradient, perhaps a coded copy, and in a batch the sum. */
    uint64_t copies = model->host->batch > 1 ? 6 : 5;
    uint64_t floats = 3 * (uint64_t)settings->appearance_size *
                      (model->host->registry.photos + (uint64_t)settings->colour_width + 1);
    for (size_t id = 0; id < octree_network_count(model); id++) {
        mlp_scratch_bytes own = mlp_scratch_for(family, model->networks[id].shape);
        most = (mlp_scratch_bytes){MAX(most.units, own.units), MAX(most.partials, own.partials)};
        floats += copies * mlp_weight_count(model->networks[id].shape);
    }
    return floats * sizeof(float) + most.units + most.partials;
}

/*
 * A view may choose every anchor. For the budget, a pair is one for each of an anchor's splats.
 * Refinement frees the view's memory, and takes less.
 */
memory_costs octree_costs(const void *self, kernel_family family, uint32_t width, uint32_t height)
{
    const octree_model *model = self;
    const state_register *registry = &model->host->registry;
    const anchor_rows *rows = &model->rows;
    raster_costs drawing = raster_costs_for(family, width, height, 0);
    uint64_t in_view = 2 * sizeof(uint32_t) + rows->height * sizeof(float) +
                       rows->splats * (drawing.per_splat + 3 * sizeof(float));
    if (registry->for_training)
        in_view += rows->gradient_height * sizeof(float) + RASTER_CAMERA_BYTES;
    uint64_t in_batch = model->host->batch > 1 ? octree_summed_row_bytes(model) : 0;
    return (memory_costs){
        .fixed = drawing.fixed + network_bytes(model, family) + MLP_BLOCK * in_view,
        .per_row = state_row_bytes(registry) + in_view + in_batch,
        .per_pair = rows->splats * drawing.per_pair,
        /* With a margin for the last block. */
        .widest_row =
            MAX(rows->height * sizeof(float), rows->splats * drawing.widest_splat_row) * 65 / 64,
        .widest_pair = rows->splats * drawing.widest_pair_row,
    };
}

double octree_level_shift(const octree_settings *settings)
{
    static const double shifts[] = {[LEVELS_ROUND] = 0.5,
                                    [LEVELS_FLOOR] = 0,
                                    [LEVELS_CEIL] = 1,
                                    [LEVELS_PROGRESSIVE] = 1,
                                    [LEVELS_OFF] = INFINITY};
    return shifts[settings->level_mode];
}

static level_rule rule_for(const octree_model *model, vec3 eye, uint32_t level_count,
                           double extra_levels)
{
    return (level_rule){
        (float)eye.x,
        (float)eye.y,
        (float)eye.z,
        .log2_far = (float)(portable_log2(model->frame.far) +
                            extra_levels * portable_log2((double)model->settings.fork)),
        .per_doubling = (float)(1 / portable_log2((double)model->settings.fork)),
        .shift = (float)octree_level_shift(&model->settings),
        .top = (float)(level_count ? MIN(level_count - 1, model->top_level) : model->top_level),
        .fades = model->settings.level_mode == LEVELS_PROGRESSIVE,
    };
}

static frustum frustum_of(const camera *cam, double near_plane)
{
    const vec3 normals[FRUSTUM_PLANES] = {
        {0, 0, 1},
        {cam->fx, 0, cam->cx + FRUSTUM_MARGIN},
        {-cam->fx, 0, cam->width - cam->cx + FRUSTUM_MARGIN},
        {0, cam->fy, cam->cy + FRUSTUM_MARGIN},
        {0, -cam->fy, cam->height - cam->cy + FRUSTUM_MARGIN},
    };
    frustum volume = {.height = {(float)-near_plane}};
    for (size_t i = 0; i < FRUSTUM_PLANES; i++) {
        vec3 normal = camera_to_world(cam, vec3_unit(normals[i]));
        volume.x[i] = (float)normal.x;
        volume.y[i] = (float)normal.y;
        volume.z[i] = (float)normal.z;
    }
    return volume;
}

/* Waits for their count, so that all later work is sized by the visible anchors. */
static bool choose_anchors(octree_model *model, const camera *cam, const level_rule *rule,
                           mote_error *err)
{
    device *dev = model->host->dev;
    visible_anchors *visible = &model->visible;
    uint32_t count = model->host->registry.rows;
    frustum volume = frustum_of(cam, model->near_plane);
    program *code = program_get(dev, &select_program);
    buffer_reserve(dev, &visible->starts, size_add(count, 1) * sizeof(uint32_t));
    buffer_reserve(dev, &visible->chosen, size_mul(count, sizeof(uint32_t)));
    LAUNCH(code, "octree_select", count, ARG_BUFFER(&model->places),
           ARG_BUFFER(&model->anchors.values), ARG_UINT(count), ARG_STRUCT(&model->rows),
           ARG_STRUCT(rule), ARG_STRUCT(&volume), ARG_BUFFER(&visible->starts));
    scan_in_place(dev, &visible->starts, count, &visible->scan);
    LAUNCH(code, "octree_list_chosen", count, ARG_BUFFER(&visible->starts), ARG_UINT(count),
           ARG_BUFFER(&visible->chosen));
    TRY(scan_read_total(dev, &visible->starts, count, &visible->count, err));
    visible->padded_count = (uint32_t)round_up(visible->count, MLP_BLOCK);
    return true;
}

static void gather(octree_model *model, const level_rule *rule)
{
    device *dev = model->host->dev;
    visible_anchors *visible = &model->visible;
    buffer_reserve(dev, &visible->table, mlp_table_bytes(model->rows.height, visible->count));
    LAUNCH(program_get(dev, &anchors_program), "octree_gather",
           lane_items(dev, visible->padded_count), ARG_BUFFER(&model->places),
           ARG_BUFFER(&model->anchors.values), ARG_BUFFER(&visible->chosen),
           ARG_UINT(visible->count), ARG_UINT(visible->padded_count), ARG_STRUCT(&model->rows),
           ARG_STRUCT(rule), ARG_FLOAT(model->settings.direction_gain),
           ARG_FLOAT(1 / model->scene_radius), ARG_BUFFER(&visible->table));
}

static void project(octree_model *model, const camera *cam, const render_request *request)
{
    device *dev = model->host->dev;
    visible_anchors *visible = &model->visible;
    raster *rast = &visible->raster;
    uint32_t splats = visible->padded_count * model->rows.splats;
    crop_slabs crop = crop_slabs_of(request->crop, model->host->origin);
    dropout_rule dropout = gaussian_dropout(&model->settings.common, request->step);
    buffer_reserve(dev, &visible->colours, size_mul(splats, 3 * sizeof(float)));
    buffer_reserve(dev, &visible->counts, SPLAT_COUNTS * sizeof(uint32_t));
    buffer_clear(dev, &visible->counts, SPLAT_COUNTS * sizeof(uint32_t));
    raster_begin(dev, rast,
                 &(raster_splats){.count = splats,
                                  .colours = &visible->colours,
                                  .with_depth = request->wants_depth},
                 cam,
                 (raster_options){.near_plane = model->near_plane,
                                  .pixel_stride = request->pixel_stride,
                                  .alpha_cutoff = gaussian_alpha_cutoff(&model->settings.common,
                                                                        request->step)});
    LAUNCH(program_get(dev, &splats_program), "octree_project",
           lane_items(dev, visible->padded_count), ARG_BUFFER(&visible->table),
           ARG_UINT(visible->padded_count), ARG_STRUCT(&model->rows), ARG_STRUCT(&rast->camera),
           ARG_STRUCT(&crop), ARG_STRUCT(&dropout), ARG_UINT(request->levels.tints),
           ARG_BUFFER(&rast->bins.footprints), ARG_BUFFER(&rast->radii),
           ARG_BUFFER(&rast->bins.by_depth.keys), ARG_BUFFER(&visible->colours),
           ARG_BUFFER(&visible->counts));
}

const planes *octree_draw(octree_model *model, const render_request *request, int64_t photo,
                          double extra_levels, mote_error *err)
{
    const method_host *host = model->host;
    camera cam = *request->cam;
    cam.position = vec3_sub(cam.position, host->origin);
    level_rule rule = rule_for(model, cam.position, request->levels.count, extra_levels);
    if (!choose_anchors(model, &cam, &rule, err))
        return NULL;
    gather(model, &rule);
    octree_decode(model, photo);
    project(model, &cam, request);
    uint64_t room =
        budget_pair_room(&host->costs, &host->memory, host->registry.rows, device_facts(host->dev));
    uint32_t max_pairs = (uint32_t)MIN(room * model->rows.splats, (uint64_t)host->memory.max_pairs);
    raster *rast = &model->visible.raster;
    if (!raster_draw(host->dev, rast, request->background, max_pairs, err))
        return NULL;
    if (request->wants_depth && request->wants_median)
        raster_find_median_depth(host->dev, rast);
    return &rast->picture;
}

bool octree_read_drawn(void *self, uint32_t *splats, mote_error *err)
{
    const octree_model *model = self;
    return buffer_read(model->host->dev, &model->visible.counts, COUNT_DRAWN * sizeof *splats,
                       splats, sizeof *splats, err);
}

void octree_project_back(octree_model *model, const training_step *step)
{
    device *dev = model->host->dev;
    visible_anchors *visible = &model->visible;
    raster *rast = &visible->raster;
    const octree_settings *settings = &model->settings;
    splat_penalties rules = {(float)(settings->volume_reg / portable_pow(model->scene_radius, 3)),
                             (float)settings->common.opacity_reg};
    screen_metric metric = gaussian_screen_metric(&settings->common, settings->grow_reference_size,
                                                  step, &rast->picture);
    bool with_camera = imaging_refines_poses(&model->host->imaging);
    buffer_reserve(dev, &visible->gradients,
                   mlp_table_bytes(model->rows.gradient_height, visible->count));
    if (with_camera)
        raster_reserve_camera(dev, rast, visible->padded_count);
    LAUNCH(program_get(dev, &splats_program), "octree_project_back",
           lane_items(dev, visible->padded_count), ARG_BUFFER(&visible->table),
           ARG_UINT(visible->padded_count), ARG_STRUCT(&model->rows), ARG_STRUCT(&rast->camera),
           ARG_BUFFER(&rast->radii), ARG_BUFFER(&rast->screen_sums), ARG_FLOAT(rast->sum_unit),
           ARG_STRUCT(&rules), ARG_STRUCT(&metric), ARG_BUFFER(&visible->counts),
           ARG_BUFFER(&visible->gradients), ARG_BUFFER(&rast->gradients.camera));
    if (with_camera)
        raster_total_camera(dev, rast, visible->padded_count);
}

anchor_update octree_anchor_update(const octree_model *model, const octree_schedule *plan)
{
    bool is_cpu = device_family(model->host->dev) == FAMILY_CPU;
    return (anchor_update){(float)plan->offsets_rate,
                           (float)plan->scales_rate,
                           (float)plan->feature_rate,
                           .is_sparse = model->settings.common.sparse_adam,
                           .gathers_stats = plan->gathers_stats,
                           .parts = is_cpu ? 1 : GPU_UPDATE_PARTS};
}

void octree_update_anchors(octree_model *model, const octree_schedule *plan)
{
    device *dev = model->host->dev;
    const visible_anchors *visible = &model->visible;
    anchor_update update = octree_anchor_update(model, plan);
    uint32_t count = update.is_sparse ? visible->count : model->host->registry.rows;
    LAUNCH(program_get(dev, &anchors_program), "octree_update", size_mul(count, update.parts),
           ARG_TRAINED(model->anchors), ARG_BUFFER(&model->stats), ARG_BUFFER(&visible->starts),
           ARG_BUFFER(&visible->chosen), ARG_UINT(count), ARG_BUFFER(&visible->gradients),
           ARG_STRUCT(&model->rows), ARG_STRUCT(&update), ARG_STRUCT(&plan->common.adam));
}

void octree_bound_sizes(octree_model *model, const camera *cam)
{
    double pixels = gaussian_max_pixels(&model->settings.common, cam);
    if (pixels == 0)
        return;
    uint32_t count = model->host->registry.rows;
    vec3 eye = vec3_sub(cam->position, model->host->origin);
    size_bound bound = {(float)eye.x, (float)eye.y, (float)eye.z, (float)(pixels / cam->fx),
                        model->near_plane};
    LAUNCH(program_get(model->host->dev, &anchors_program), "octree_bound_sizes",
           lane_items(model->host->dev, count), ARG_BUFFER(&model->places), ARG_UINT(count),
           ARG_STRUCT(&model->rows), ARG_STRUCT(&bound), ARG_BUFFER(&model->anchors.values));
}
