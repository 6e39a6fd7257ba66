/* The default strategy: growing splats by their gradients, and culling the faint and the large. */
#include "base/alloc.h"
#include "base/random.h"
#include "device/program.h"
#include "methods/splat/refine.h"

#include <math.h>

/* While culling by gradient would keep less than this share, its threshold is relaxed. */
#define LEAST_KEPT 0.78
#define RELAXATION 0.7F
#define MOST_RELAXATIONS 40

static const program_spec densify_program = {"methods/splat/densify", .gpu_group_size = 256,
                                             .cpu_group_size = 64};

static refine_rules rules_for(const splat_model *model, const training_step *step,
                              const splat_schedule *plan)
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
        .few_views = (float)gaussian_few_views(&settings->common, step),
        .splits_along_axis = settings->split_mode == SPLIT_LONG_AXIS,
    };
}

/* When not all can grow, those with the largest gradients do. */
static bool limit_growth(refinement *work, program *code, uint32_t limit, mote_error *err)
{
    uint32_t count = work->old_count;
    uint32_t extra;
    sorter_sort(work->dev, &work->sort, count, GRADIENT_KEY_BITS);
    LAUNCH(code, "densify_count_extras", count, ARG_BUFFER(&work->actions),
           ARG_BUFFER(&work->sort.values), ARG_UINT(count), ARG_BUFFER(&work->spare));
    TRY(refinement_total(work, &work->spare, &extra, err));
    uint32_t survivors = work->new_count - extra;
    LAUNCH(code, "densify_limit", count, ARG_BUFFER(&work->sort.values), ARG_BUFFER(&work->spare),
           ARG_UINT(count), ARG_UINT(limit - MIN(limit, survivors)), ARG_BUFFER(&work->actions),
           ARG_BUFFER(&work->starts));
    return refinement_total(work, &work->starts, &work->new_count, err);
}

static bool decide(refinement *work, const refine_rules *rules, mote_error *err)
{
    splat_model *model = work->model;
    program *code = program_get(work->dev, &densify_program);
    uint32_t count = work->old_count;
    LAUNCH(code, "densify_decide", count, ARG_BUFFER(&model->scales.values),
           ARG_BUFFER(&model->opacities.values), ARG_BUFFER(&model->stats), ARG_UINT(count),
           ARG_STRUCT(rules), ARG_BUFFER(&work->actions), ARG_BUFFER(&work->starts),
           ARG_BUFFER(&work->sort.keys), ARG_BUFFER(&work->sort.values));
    return refinement_total(work, &work->starts, &work->new_count, err);
}

/* The splats that stay can make up for only so many at a time. */
static bool limit_culling(refinement *work, refine_rules rules, mote_error *err)
{
    for (int i = 0; i < MOST_RELAXATIONS && work->new_count < LEAST_KEPT * work->old_count; i++) {
        rules.cull_saliency *= RELAXATION;
        TRY(decide(work, &rules, err));
    }
    return true;
}

static bool rebuild(refinement *work, const training_step *step, const refine_rules *rules,
                    mote_error *err)
{
    splat_model *model = work->model;
    program *code = program_get(work->dev, &densify_program);
    uint32_t count = work->old_count;
    TRY(decide(work, rules, err) &&
        (rules->cull_saliency == 0 || limit_culling(work, *rules, err)));
    uint32_t limit =
        refinement_limit(work, work->new_count, model->settings.common.max_growth, step);
    if (work->new_count > limit)
        TRY(limit_growth(work, code, limit, err));

    refinement_arrange(work, step);
    LAUNCH(code, "densify_map", count, ARG_BUFFER(&work->actions), ARG_BUFFER(&work->starts),
           ARG_UINT(count), ARG_BUFFER(&work->sources));
    state_gather(&model->host->registry, &work->sources, work->new_count);
    LAUNCH(code, "densify_split", count, ARG_BUFFER(&work->actions), ARG_BUFFER(&work->starts),
           ARG_UINT(count), ARG_ULONG(random_key(step->seed, step->views_seen, "split")),
           ARG_STRUCT(rules), ARG_BUFFER(&model->rotations.values),
           ARG_BUFFER(&model->means.values), ARG_BUFFER(&model->scales.values),
           ARG_BUFFER(&model->opacities.values));
    return true;
}

static void clear_stats(splat_model *model)
{
    buffer_clear(model->host->dev, &model->stats, model->stats.size);
    model->views_in_stats = 0;
}

static bool apply(splat_model *model, const training_step *step, const refine_rules *rules,
                  mote_error *err)
{
    refinement work = refinement_begin(model);
    bool ok = rebuild(&work, step, rules, err);
    refinement_end(&work);
    clear_stats(model);
    return ok;
}

bool splat_densify(splat_model *model, const training_step *step, const splat_schedule *plan,
                   mote_error *err)
{
    refine_rules rules = rules_for(model, step, plan);
    return apply(model, step, &rules, err);
}

bool splat_cull_idle(splat_model *model, const training_step *step, const splat_schedule *plan,
                     mote_error *err)
{
    /* In part of an epoch, what only the other photos see would look idle. */
    bool is_whole =
        model->views_in_stats + step_views(step) > splat_culling_period(&model->settings, step);
    /* Where pixels outnumber splats, culling saves little time. */
    bool is_dense = model->host->registry.rows > (uint64_t)step->cam->width * step->cam->height;
    if (!is_whole || !is_dense) {
        clear_stats(model);
        return true;
    }
    refine_rules rules = rules_for(model, step, plan);
    rules.grow_gradient = rules.split_screen_size = INFINITY;
    double epochs = (double)model->views_in_stats / (double)step->training_views;
    rules.cull_saliency = (float)(plan->cull_gradient * plan->cull_gradient * epochs);
    return apply(model, step, &rules, err);
}
