/* Growing, splitting and culling splats, and resetting their opacity. */
#include "base/alloc.h"
#include "base/random.h"
#include "cl/methods/splat/layout.h"
#include "device/program.h"
#include "methods/splat/splat.h"

#include <inttypes.h>
#include <math.h>

static const program_spec refine_program = {"methods/splat/refine", .gpu_group_size = 256,
                                            .cpu_group_size = 64};

typedef struct refinement {
    device *dev;
    program *code;
    uint32_t old_count, new_count;
    buffer fates, starts, extras, sources;
    sorter by_need;
    scan_scratch scan;
} refinement;

static refine_rules rules_for(const splat_model *model, const splat_schedule *plan)
{
    const splat_settings *settings = &model->settings;
    bool culls_by_screen = plan->culls_large && plan->uses_screen_size;
    return (refine_rules){
        .grow_gradient = (float)settings->densify_grad_thresh,
        .split_size = (float)(settings->densify_size_thresh * model->scene_radius),
        .split_screen_size = plan->uses_screen_size ? (float)settings->split_screen_size : INFINITY,
        .shrink = (float)settings->split_shrink,
        .cull_opacity = (float)settings->cull_alpha_thresh,
        .cull_size = plan->culls_large ? (float)(settings->cull_scale_thresh * model->scene_radius)
                                       : INFINITY,
        .cull_screen_size = culls_by_screen ? (float)settings->cull_screen_size : INFINITY,
    };
}

static bool total_rows(refinement *work, buffer *rows, uint32_t *total, mote_error *err)
{
    scan_in_place(work->dev, rows, work->old_count, &work->scan);
    return scan_read_total(work->dev, rows, work->old_count, total, err);
}

/* What room there is goes to the splats with the largest gradients. */
static bool limit_growth(refinement *work, uint32_t cap, mote_error *err)
{
    uint32_t count = work->old_count;
    uint32_t extra;
    buffer_reserve(work->dev, &work->extras, size_add(count, 1) * sizeof(uint32_t));
    sorter_sort(work->dev, &work->by_need, count, NEED_KEY_BITS);
    LAUNCH(work->code, "refine_count_extras", count, ARG_BUFFER(&work->fates),
           ARG_BUFFER(&work->by_need.values), ARG_UINT(count), ARG_BUFFER(&work->extras));
    TRY(total_rows(work, &work->extras, &extra, err));
    uint32_t survivors = work->new_count - extra;
    LAUNCH(work->code, "refine_limit", count, ARG_BUFFER(&work->by_need.values),
           ARG_BUFFER(&work->extras), ARG_UINT(count), ARG_UINT(cap - MIN(cap, survivors)),
           ARG_BUFFER(&work->fates), ARG_BUFFER(&work->starts));
    return total_rows(work, &work->starts, &work->new_count, err);
}

static void report_cap(splat_model *model, int64_t step)
{
    bool by_budget = splat_cap(model) == model->host->memory.model_cap;
    if (!model->has_reported_cap)
        notice(model->host->log,
               "step %" PRId64 ": growth stops at the cap of %u splats, %s; training goes on", step,
               splat_cap(model),
               by_budget ? "the most that the memory budget holds (memory.model_cap)"
                         : "as splat.max_gs_num asks");
    model->has_reported_cap = true;
}

static bool rebuild(splat_model *model, refinement *work, const training_step *step,
                    const refine_rules *rules, mote_error *err)
{
    device *dev = work->dev;
    uint32_t count = work->old_count;
    buffer_reserve(dev, &work->fates, size_mul(count, sizeof(uint32_t)));
    buffer_reserve(dev, &work->starts, size_add(count, 1) * sizeof(uint32_t));
    sorter_reserve(dev, &work->by_need, count);
    LAUNCH(work->code, "refine_decide", count, ARG_BUFFER(&model->scales.values),
           ARG_BUFFER(&model->opacities.values), ARG_BUFFER(&model->growth), ARG_UINT(count),
           ARG_STRUCT(rules), ARG_BUFFER(&work->fates), ARG_BUFFER(&work->starts),
           ARG_BUFFER(&work->by_need.keys), ARG_BUFFER(&work->by_need.values));
    TRY(total_rows(work, &work->starts, &work->new_count, err));
    if (work->new_count > splat_cap(model)) {
        report_cap(model, step->index);
        TRY(limit_growth(work, splat_cap(model), err));
    }

    buffer_reserve(dev, &work->sources, size_mul(work->new_count, sizeof(uint32_t)));
    LAUNCH(work->code, "refine_map", count, ARG_BUFFER(&work->fates), ARG_BUFFER(&work->starts),
           ARG_UINT(count), ARG_BUFFER(&work->sources));
    state_gather(&model->host->registry, &work->sources, work->new_count);
    LAUNCH(work->code, "refine_split", count, ARG_BUFFER(&work->fates), ARG_BUFFER(&work->starts),
           ARG_UINT(count), ARG_ULONG(random_key(step->seed, step->views_seen, "split")),
           ARG_FLOAT(log(model->settings.split_shrink)), ARG_BUFFER(&model->rotations.values),
           ARG_BUFFER(&model->means.values), ARG_BUFFER(&model->scales.values));
    buffer_clear(dev, &model->growth, model->growth.size);
    return true;
}

static bool grow_and_cull(splat_model *model, const training_step *step, const splat_schedule *plan,
                          mote_error *err)
{
    device *dev = model->host->dev;
    splat_free_scratch(model);
    refinement work = {.dev = dev,
                       .code = program_get(dev, &refine_program),
                       .old_count = model->host->registry.rows};
    refine_rules rules = rules_for(model, plan);
    bool ok = rebuild(model, &work, step, &rules, err);
    buffer_free(dev, &work.fates);
    buffer_free(dev, &work.starts);
    buffer_free(dev, &work.extras);
    buffer_free(dev, &work.sources);
    sorter_free(dev, &work.by_need);
    scan_scratch_free(dev, &work.scan);
    if (ok && work.new_count == 0)
        notice(model->host->log,
               "step %" PRId64 ": every splat was culled, so the model is empty; check the poses, "
               "or lower splat.cull_alpha_thresh",
               step->index);
    return ok;
}

static void reset_opacity(splat_model *model)
{
    device *dev = model->host->dev;
    trained_array *opacities = &model->opacities;
    /* A splat below 1/255 is not drawn, so it would have no gradient to recover by. */
    double limit = MIN(MAX(2 * model->settings.cull_alpha_thresh, 0.01), 0.999);
    LAUNCH(program_get(dev, &refine_program), "limit_opacity", model->host->registry.rows,
           ARG_BUFFER(&opacities->values), ARG_UINT(model->host->registry.rows),
           ARG_FLOAT(log(limit / (1 - limit))));
    buffer_clear(dev, &opacities->first_moments, opacities->first_moments.size);
    buffer_clear(dev, &opacities->second_moments, opacities->second_moments.size);
}

bool splat_refine(void *self, const training_step *step, mote_error *err)
{
    splat_model *model = self;
    splat_schedule plan = splat_schedule_at(&model->settings, step);
    if (plan.refines && model->host->registry.rows)
        TRY(grow_and_cull(model, step, &plan, err));
    if (plan.resets_opacity)
        reset_opacity(model);
    return device_check(model->host->dev, err);
}
