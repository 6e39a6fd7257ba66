#include "methods/splat/schedule.h"

#include "base/alloc.h"
#include "base/random.h"

#include <math.h>

static int64_t schedule_step(const splat_settings *settings, const training_step *step)
{
    if (!settings->scale_schedule)
        return step->index;
    /* The nudge keeps n / N * N from rounding down to n - 1. */
    return (int64_t)(step->progress * (double)settings->schedule_steps + 1e-6);
}

static colour background_at(const splat_settings *settings, const training_step *step)
{
    if (settings->background_color != BACKGROUND_RANDOM) {
        float grey = settings->background_color == BACKGROUND_WHITE ? 1 : 0;
        return (colour){grey, grey, grey, 0};
    }
    uint64_t key = random_key(step->seed, step->views_seen, "background");
    return (colour){random_uniform(key, 0), random_uniform(key, 1), random_uniform(key, 2), 0};
}

/* Refinement and resets keep their cadence in plain steps: statistics need views, however short the
 * run. */
static void plan_refinement(const splat_settings *settings, const training_step *step, int64_t now,
                            splat_schedule *plan)
{
    bool by_gradients = settings->strategy == STRATEGY_DEFAULT;
    int64_t period = by_gradients ? settings->reset_alpha_every * settings->refine_every : 0;
    int64_t since_reset = period ? step->index % period : step->index;
    /* Unbounded, as splatfacto has it, a large capture would rest for ever. */
    int64_t rest = MIN((int64_t)step->training_views + settings->refine_every, period / 2);
    bool is_growing = now < settings->stop_split_at;
    plan->gathers_statistics = is_growing && by_gradients;
    plan->refines = is_growing && now > settings->warmup_length &&
                    step->index % settings->refine_every == 0 &&
                    (since_reset >= rest || !settings->rest_after_reset);
    bool resets_at_start = settings->rest_after_reset && !settings->has_init_file;
    plan->resets_opacity =
        is_growing && period && since_reset == 0 && (step->index || resets_at_start);
    plan->culls_large = period && step->index > period;
    plan->uses_screen_size = now < settings->stop_screen_size_at;
}

static double annealing_at(const splat_settings *settings, int64_t index, int64_t now)
{
    double length = (double)MAX(settings->schedule_steps - settings->anneal_from, 1);
    double done = MIN((double)MAX(now - settings->anneal_from, 0) / length, 1);
    bool settles = settings->settle_after && index > settings->settle_after;
    double settled = settles ? sqrt((double)settings->settle_after / (double)index) : 1;
    return settled * (1 - done * (1 - settings->anneal_to));
}

static double fineness_of(const splat_settings *settings, const camera *lens)
{
    if (!settings->densify_reference_size)
        return 1;
    return sqrt((double)lens->width * lens->height) / (double)settings->densify_reference_size;
}

splat_schedule splat_schedule_at(const splat_settings *settings, const training_step *step)
{
    int64_t now = schedule_step(settings, step);
    int64_t halvings = MAX(settings->num_downscales - now / settings->resolution_schedule, 0);
    int64_t degree = settings->sh_degree_interval ? now / settings->sh_degree_interval : INT64_MAX;
    double decay = MIN((double)now / (double)settings->schedule_steps, 1);
    splat_schedule plan = {
        .downscale = 1U << halvings,
        .sh_degree = (uint32_t)MIN(degree, settings->sh_degree),
        .background = background_at(settings, step),
        .means_lr = pow(settings->means_lr, 1 - decay) * pow(settings->means_lr_final, decay),
        .annealing = annealing_at(settings, step->index, now),
        .fineness = fineness_of(settings, step->lens),
        .penalises_ratio =
            settings->use_scale_regularization && step->index % settings->scale_reg_every == 0,
    };
    plan_refinement(settings, step, now, &plan);
    return plan;
}
