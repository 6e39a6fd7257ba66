/* A training step's schedule, and its render, backward and update. */
#include "base/alloc.h"
#include "base/portable_math.h"
#include "base/random.h"
#include "methods/octree/octree.h"

/* The waits for further levels shorten geometrically, and add up to coarse_steps. */
static uint32_t top_level_at(const octree_settings *settings, uint32_t levels, int64_t now)
{
    uint32_t first = levels / 2, top = first;
    double all_waits = 1 - portable_pow(settings->coarse_factor, -(double)(levels - 1 - first));
    while (top + 1 < levels &&
           (double)now * all_waits >=
               (double)settings->coarse_steps *
                   (1 - portable_pow(settings->coarse_factor, first - (top + 1.0))))
        top++;
    return top;
}

octree_schedule octree_schedule_at(const octree_settings *settings, uint32_t levels,
                                   const training_step *step)
{
    gaussian_schedule common = gaussian_schedule_at(&settings->common, step);
    int64_t now = common.now;
    double scale = common.rate_scale;
    bool goes_deeper = random_uniform(random_key(step->seed, step->views_seen, "deeper"), 0) <
                       settings->deeper_share;
    bool is_growing = now < settings->refine_until;
    return (octree_schedule){
        .common = common,
        .top_level = top_level_at(settings, levels, now),
        .extra_levels = goes_deeper ? settings->deeper_levels : 0,
        .offsets_rate = scale * exponential_decay(settings->offsets_lr, settings->offsets_lr_final,
                                                  common.fraction),
        .scales_rate = scale * settings->scales_lr,
        .feature_rate = scale * settings->feature_lr,
        .appearance_rate =
            scale * exponential_decay(settings->appearance_lr, settings->appearance_lr_final,
                                      common.fraction),
        .network_rates =
            {
                scale * exponential_decay(settings->opacity_lr, settings->opacity_lr_final,
                                          common.fraction),
                scale * settings->shape_lr,
                scale * exponential_decay(settings->colour_lr, settings->colour_lr_final,
                                          common.fraction),
                scale *
                    exponential_decay(settings->bank_lr, settings->bank_lr_final, common.fraction),
            },
        .gathers_stats = is_growing && now > settings->note_from,
        .refines = is_growing && now > settings->refine_from &&
                   multiples_in_step(step, settings->common.refine_every),
    };
}

const planes *octree_render(void *self, const render_request *request, mote_error *err)
{
    octree_model *model = self;
    const training_step *step = request->step;
    if (!step)
        return octree_draw(model, request, model->settings.appearance, 0, err);
    octree_schedule plan = octree_schedule_at(&model->settings, (uint32_t)model->levels, step);
    /* Levels that have been trained stay in the picture, whatever the schedule now says. */
    model->top_level = MAX(model->top_level, plan.top_level);
    return octree_draw(model, request, step->view, plan.extra_levels, err);
}

void octree_backward(void *self, const training_step *step)
{
    octree_model *model = self;
    octree_schedule plan = octree_schedule_at(&model->settings, (uint32_t)model->levels, step);
    gaussian_blend_backward(model->host, &model->visible.raster, &model->settings.common,
                            plan.gathers_stats);
    octree_project_back(model, step);
    octree_decode_back(model);
}

void octree_update(void *self, const training_step *step)
{
    octree_model *model = self;
    if (step->batch > 1) {
        octree_update_by_batch(model, step);
    } else {
        octree_schedule plan = octree_schedule_at(&model->settings, (uint32_t)model->levels, step);
        octree_update_anchors(model, &plan);
        octree_update_networks(model, &plan, false);
        octree_update_code(model, &plan, step->view);
    }
    octree_bound_sizes(model, step->cam);
}
