#include "methods/splat/settings.h"

#include "base/alloc.h"

/* Refinements and resets are not stretched: statistics need as many views in a short run. */
static void plan_refinement(const splat_settings *settings, const training_step *step, int64_t now,
                            splat_schedule *plan)
{
    int64_t last = step->index + step_views(step) - 1;
    bool by_gradients = settings->strategy == STRATEGY_DEFAULT;
    int64_t period = by_gradients ? settings->reset_alpha_every * settings->common.refine_every : 0;
    int64_t since_reset = period ? last % period : last;
    /* Unbounded, as splatfacto has it, a large capture would never refine. */
    int64_t rest = MIN((int64_t)step->training_views + settings->common.refine_every, period / 2);
    bool is_growing = now < settings->stop_split_at;
    plan->gathers_stats = is_growing && by_gradients;
    plan->refines = is_growing && now > settings->warmup_length &&
                    multiples_in_step(step, settings->common.refine_every) &&
                    (since_reset >= rest || !settings->rest_after_reset);
    bool resets_at_start = settings->rest_after_reset && !settings->has_init_file;
    plan->resets_opacity = is_growing && period && multiples_in_step(step, period) &&
                           (last >= period || resets_at_start);
    plan->culls_large = period && step->index > period;
    plan->uses_screen_size = now < settings->stop_screen_size_at;
}

int64_t splat_culling_period(const splat_settings *settings, const training_step *step)
{
    return (int64_t)round_up((uint64_t)settings->common.refine_every / 2 + 1,
                             MAX(step->training_views, 1));
}

static void plan_culling(const splat_settings *settings, const training_step *step, int64_t now,
                         splat_schedule *plan)
{
    int64_t from = settings->stop_split_at, period = splat_culling_period(settings, step);
    /* Who ends refinement before it begins wants the splats kept as they are. */
    if (settings->strategy != STRATEGY_DEFAULT || from == 0 || now < from ||
        now >= settings->stop_cull_at)
        return;
    plan->gathers_stats = true;
    if (step->index / period != (step->index + step_views(step)) / period)
        plan->cull_gradient = settings->cull_grad_thresh * (double)(now + 1 - from) /
                              (double)(settings->stop_cull_at - from);
}

static double opacity_decay_at(const splat_settings *settings, const training_step *step)
{
    double usual = (double)settings->opacity_decay_photos;
    double photos = (double)step->training_views;
    return settings->opacity_decay * refinements_in_step(step, settings->common.refine_every) *
           (usual > 0 && photos > usual ? usual / photos : 1);
}

splat_schedule splat_schedule_at(const splat_settings *settings, const training_step *step)
{
    gaussian_schedule common = gaussian_schedule_at(&settings->common, step);
    int64_t now = common.now;
    int64_t degree = settings->sh_degree_interval ? now / settings->sh_degree_interval : INT64_MAX;
    splat_schedule plan = {
        .common = common,
        .sh_degree = (uint32_t)MIN(degree, settings->sh_degree),
        .means_lr =
            exponential_decay(settings->means_lr, settings->means_lr_final, common.fraction),
        .opacity_decay = opacity_decay_at(settings, step),
        .penalises_ratio = settings->use_scale_regularization &&
                           multiples_in_step(step, settings->scale_reg_every),
    };
    plan_refinement(settings, step, now, &plan);
    plan_culling(settings, step, now, &plan);
    return plan;
}
