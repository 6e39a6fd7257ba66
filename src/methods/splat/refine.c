/* What follows a step's update: the strategy, the rebuilding of rows, and the lowering of
 * opacities. */
#include "methods/splat/refine.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "device/program.h"

#include <inttypes.h>

enum {
    NOTE_PATH_EVERY = 4 /* views, which come in a new order in each epoch */
};

static const program_spec refine_program = {"methods/splat/refine", .gpu_group_size = 256,
                                            .cpu_group_size = 64};

refinement refinement_begin(splat_model *model)
{
    uint32_t count = model->host->registry.rows;
    refinement work = {.model = model, .dev = model->host->dev, .old_count = count};
    splat_free_scratch(model);
    buffer_reserve(work.dev, &work.actions, size_mul(count, sizeof(uint32_t)));
    buffer_reserve(work.dev, &work.starts, size_add(count, 1) * sizeof(uint32_t));
    buffer_reserve(work.dev, &work.spare, size_add(count, 1) * sizeof(uint32_t));
    sorter_reserve(work.dev, &work.sort, count);
    return work;
}

bool refinement_total(refinement *work, buffer *counts, uint32_t *total, mote_error *err)
{
    scan_in_place(work->dev, counts, work->old_count, &work->scan);
    return scan_read_total(work->dev, counts, work->old_count, total, err);
}

void refinement_arrange(refinement *work, const training_step *step)
{
    const splat_model *model = work->model;
    uint32_t count = work->old_count;
    buffer_reserve(work->dev, &work->sources, size_mul(work->new_count, sizeof(uint32_t)));
    if (!model->settings.spatial_order)
        return;
    program *code = program_get(work->dev, &refine_program);
    /* Unlike the origin, a camera is sure to be near the subject. */
    vec3 eye = vec3_sub(step->cam->position, model->host->origin);
    morton_frame frame = {(float)eye.x, (float)eye.y, (float)eye.z,
                          (float)(2 * model->scene_radius)};
    const buffer *order = &work->sort.values;
    LAUNCH(code, "refine_morton_keys", count, ARG_BUFFER(&model->means.values), ARG_UINT(count),
           ARG_STRUCT(&frame), ARG_BUFFER(&work->sort.keys), ARG_BUFFER(order));
    sorter_sort(work->dev, &work->sort, count, MORTON_KEY_BITS);
    LAUNCH(code, "refine_sort_counts", count, ARG_BUFFER(order), ARG_BUFFER(&work->starts),
           ARG_UINT(count), ARG_BUFFER(&work->spare));
    scan_in_place(work->dev, &work->spare, count, &work->scan);
    LAUNCH(code, "refine_unsort_starts", count, ARG_BUFFER(order), ARG_BUFFER(&work->spare),
           ARG_UINT(count), ARG_BUFFER(&work->starts));
}

void refinement_end(refinement *work)
{
    buffer *all[] = {&work->actions, &work->starts, &work->spare, &work->sources};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        buffer_free(work->dev, all[i]);
    sorter_free(work->dev, &work->sort);
    scan_scratch_free(work->dev, &work->scan);
}

uint32_t refinement_limit(refinement *work, uint64_t wanted, double pace, const training_step *step)
{
    splat_model *model = work->model;
    const splat_settings *settings = &model->settings;
    uint64_t paced = gaussian_growth_limit(&settings->common, step, work->old_count, pace);
    uint32_t cap = splat_cap(model);
    if (MIN(wanted, paced) > cap && !model->has_reported_cap) {
        const char *cap_setting = settings->max_gs_num ? "splat.max_gs_num" : "splat.mcmc_cap";
        gaussian_report_cap(model->host, step, cap,
                            cap == model->host->memory.model_cap ? NULL : cap_setting);
        model->has_reported_cap = true;
    }
    return (uint32_t)MIN(paced, cap);
}

static void lower_opacities(splat_model *model, const char *kernel, double amount)
{
    device *dev = model->host->dev;
    uint32_t count = model->host->registry.rows;
    LAUNCH(program_get(dev, &refine_program), kernel, count, ARG_BUFFER(&model->opacities.values),
           ARG_UINT(count), ARG_FLOAT(amount));
}

static void reset_opacity(splat_model *model)
{
    device *dev = model->host->dev;
    trained_array *opacities = &model->opacities;
    /* A splat below 1/255 is not drawn, so it would have no gradient to recover by. */
    double limit = MIN(MAX(2 * model->settings.cull_alpha_thresh, 0.01), 0.999);
    lower_opacities(model, "limit_opacity", portable_log(limit / (1 - limit)));
    buffer_clear(dev, &opacities->first_moments, opacities->first_moments.size);
    buffer_clear(dev, &opacities->second_moments, opacities->second_moments.size);
}

static bool apply_strategy(splat_model *model, const training_step *step,
                           const splat_schedule *plan, mote_error *err)
{
    TRY(model->settings.strategy == STRATEGY_MCMC ? splat_relocate(model, step, err)
                                                  : splat_densify(model, step, plan, err));
    if (plan->opacity_decay > 0)
        lower_opacities(model, "decay_opacity", plan->opacity_decay);
    if (model->host->registry.rows == 0)
        notice(model->host->log,
               "step %" PRId64 ": every splat was culled, so the model is empty; check the poses, "
               "or lower splat.cull_alpha_thresh",
               step->number);
    return true;
}

bool splat_refine(void *self, const training_step *step, mote_error *err)
{
    splat_model *model = self;
    splat_schedule plan = splat_schedule_at(&model->settings, step);
    if (model->settings.common.max_screen_size > 0 && multiples_in_step(step, NOTE_PATH_EVERY))
        splat_note_path(model, step->cam, step->next_cam);
    if (plan.gathers_stats)
        model->views_in_stats += step_views(step);
    if (plan.cull_gradient > 0 && model->host->registry.rows)
        TRY(splat_cull_idle(model, step, &plan, err));
    if (plan.refines && model->host->registry.rows)
        TRY(apply_strategy(model, step, &plan, err));
    if (plan.resets_opacity)
        reset_opacity(model);
    if (model->settings.strategy == STRATEGY_MCMC)
        splat_add_noise(model, step, &plan);
    return device_check(model->host->dev, err);
}
