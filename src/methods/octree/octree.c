/* The octree method's table, its model file, and what it keeps in the register. */
#include "methods/octree/octree.h"

#include "base/alloc.h"

static const char *const file_settings[] = {
    "octree.level_mode",   "octree.appearance",        "octree.fork",
    "octree.feature_size", "octree.splats_per_anchor", "octree.hidden_width",
    "octree.colour_width", "octree.hidden_layers",     "octree.opacity_input",
    "octree.shape_input",  "octree.colour_input",      "octree.direction_gain",
    "octree.level_input",  "octree.feature_bank",      "octree.appearance_size",
    "octree.sky",          "octree.learn_vignetting",  "octree.predict_exposure",
};

static const model_format octree_format = {"mote octree model",     1, "places", file_settings,
                                           COUNT_OF(file_settings), 15};

/* What the host counts or allocates by. No value can harm a kernel. */
static bool is_valid(const octree_model *model)
{
    return cameras_are_sound(model->host->cameras, model->host->registry.photos) &&
           model->levels >= 1 && model->levels <= OCTREE_MAX_LEVELS && model->top_level >= 0 &&
           model->top_level < model->levels && model->frame.far > 0 && model->scene_radius > 0 &&
           model->near_plane > 0;
}

/* The viewpoint is in the register, and comes with the rest. */
static bool import_file(void *self, const char *file, viewpoint *view, mote_error *err)
{
    (void)view;
    octree_model *model = self;
    uint32_t drawable = STATE_MAX_ROWS / model->rows.splats - MLP_BLOCK;
    return model_file_load(&octree_format, file, drawable, &model->host->registry, err) &&
           (is_valid(model) ||
            FAIL_DATA(err, "%s describes no possible octree; export it from its run again", file));
}

#define NETWORK(name, id)                                                         \
    TRAINED_ARRAYS(name, model->networks[id].weights, 1, weight_count(model, id), \
                   weight_count(model, id))

static uint32_t weight_count(const octree_model *model, network_id id)
{
    return (uint32_t)mlp_weight_count(model->networks[id].shape);
}

static bool register_state(octree_model *model, mote_error *err)
{
    state_register *registry = &model->host->registry;
    uint32_t code = (uint32_t)model->settings.appearance_size;
    uint32_t width = (uint32_t)model->settings.colour_width;
    const state_array always[] = {
        {"scene_radius", TENSOR_F64, 1, 1, .on_host = &model->scene_radius},
        {"origin", TENSOR_F64, 1, 3, .on_host = &model->host->origin},
        {"up", TENSOR_F64, 1, 3, .on_host = &model->up},
        {"near_plane", TENSOR_F32, 1, 1, .on_host = &model->near_plane},
        {"octree", TENSOR_F64, 1, 3, .on_host = &model->frame},
        {"levels", TENSOR_I64, 1, 1, .on_host = &model->levels},
        {"top_level", TENSOR_I64, 1, 1, .on_host = &model->top_level},
        STORED_CAMERA_ARRAY(model->host->cameras),
        {"places", TENSOR_F32, STATE_MODEL_ROWS, PLACE_WIDTH, .on_device = &model->places},
        TRAINED_ARRAYS("anchors", model->anchors, STATE_MODEL_ROWS, model->rows.trained,
                       model->rows.trained),
        {"notes", TENSOR_F32, STATE_MODEL_ROWS, octree_stats_width(model), .training_only = true,
         .on_device = &model->stats},
        NETWORK("opacity_network", OPACITY_NETWORK),
        NETWORK("shape_network", SHAPE_NETWORK),
        NETWORK("colour_network", COLOUR_NETWORK),
    };
    const state_array bank[] = {NETWORK("bank_network", BANK_NETWORK)};
    const state_array appearance[] = {
        TRAINED_ARRAYS("appearance_codes", model->codes, STATE_PHOTO_ROWS, code, code),
        TRAINED_ARRAYS("appearance_weights", model->mixing, code, width, width),
    };
    return state_add(registry, always, COUNT_OF(always), err) &&
           (!model->settings.feature_bank || state_add(registry, bank, COUNT_OF(bank), err)) &&
           (!code || state_add(registry, appearance, COUNT_OF(appearance), err));
}

static void configure(void *self, const config *cfg, int64_t step)
{
    octree_model *model = self;
    config_read(cfg, &octree_section, step, &model->settings);
    model->host->settings = gaussian_step_settings(&model->settings.common);
    octree_free_scratch(model);
    model->has_reported_cap = false;
}

static bool set_up(void *self, method_host *host, const config *cfg, mote_error *err)
{
    octree_model *model = self;
    model->host = host;
    host->d_camera = &model->visible.raster.gradients.camera;
    host->level_count = &model->levels;
    configure(model, cfg, BASE_STEP);
    octree_lay_out(model);
    return register_state(model, err);
}

static void free_caches(void *self)
{
    octree_model *model = self;
    splat_cloud_free(&model->baked);
}

static const char *resolve_setting(const void *self, const char *name)
{
    const octree_model *model = self;
    (void)name; /* only octree.mlp takes "auto" */
    return octree_can_fuse(model) ? "fused" : "clblast";
}

static bool check(void *self, mote_error *err)
{
    octree_model *model = self;
    return method_check_appearance("octree", model->settings.appearance,
                                   model->settings.appearance_size, model->host->registry.photos,
                                   err) &&
           octree_check_networks(model, err);
}

uint32_t octree_cap(const octree_model *model)
{
    int64_t wanted = model->settings.max_anchors;
    /* The rasteriser counts splats as the register counts rows. */
    int64_t drawable = STATE_MAX_ROWS / model->rows.splats - MLP_BLOCK;
    return (uint32_t)MIN(wanted ? MIN(wanted, drawable) : drawable, model->host->memory.model_cap);
}

static bool is_growing(const void *self, const training_step *step)
{
    const octree_settings *settings = &((const octree_model *)self)->settings;
    return schedule_position(settings->common.schedule_steps, settings->common.scale_schedule,
                             step) < settings->refine_until;
}

const method_type octree_method = {
    .name = "octree",
    .size_unit = "anchors",
    .model_file = "model.safetensors",
    .own_format = &octree_format,
    .section = &octree_section,
    .presets = octree_presets,
    .selftest = &octree_selftest,
    .model_size = sizeof(octree_model),
    .set_up = set_up,
    .configure = configure,
    .free_scratch = octree_free_scratch,
    .costs = octree_costs,
    .start = octree_start,
    .import_file = import_file,
    .render = octree_render,
    .backward = octree_backward,
    .update = octree_update,
    .refine = octree_refine,
    .is_growing = is_growing,
    .batches = &octree_batches,
    .resolve_setting = resolve_setting,
    .check = check,
    .free_caches = free_caches,
    .read_drawn = octree_read_drawn,
    .offer_splats = octree_offer,
};
