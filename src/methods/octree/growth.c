#include "methods/octree/growth.h"

#include "base/alloc.h"
#include "base/portable_math.h"

#include <string.h>

typedef struct growth_rules {
    const octree_model *model;
    double thresholds[OCTREE_MAX_LEVELS + 1];
    double least_visits, few_views;
    growth_plan *plan;
} growth_rules;

static bool propose(const growth_rules *rules, const host_anchors *old, size_t parent, size_t splat,
                    float gradient, mote_error *err)
{
    const octree_model *model = rules->model;
    const float *place = old->places + parent * PLACE_WIDTH;
    int32_t level = cell_of_place(model, place).level;
    if (gradient < rules->thresholds[level])
        return true;
    level += gradient >= rules->thresholds[level + 1] && level + 1 < model->levels;
    const float *anchor = old->anchors + parent * model->rows.trained;
    const float *offset = anchor + 3 * splat, *scales = anchor + model->rows.scales;
    vec3 centre = {place[0] + offset[0] * portable_expf(scales[0]),
                   place[1] + offset[1] * portable_expf(scales[1]),
                   place[2] + offset[2] * portable_expf(scales[2])};
    growth_plan *plan = rules->plan;
    proposal *all = grow_array(plan->proposals, &plan->capacity, plan->count + 1, sizeof *all, err);
    TRY(all);
    plan->proposals = all;
    all[plan->count] = (proposal){.gradient = gradient, .parent = (uint32_t)parent};
    plan->count += cell_around(model, centre, level, &all[plan->count].where);
    return true;
}

static bool propose_from_splats(const growth_rules *rules, host_anchors *old, size_t anchor,
                                mote_error *err)
{
    const octree_model *model = rules->model;
    float *stat = old->stats + anchor * octree_stats_width(model) + STAT_SPLATS;
    double sum = 0, tested = 0;
    for (size_t splat = 0; splat < model->rows.splats; splat++, stat += 2) {
        if (!(stat[1] > rules->least_visits / 2))
            continue;
        float scarcity = (float)rules->few_views / stat[1];
        float gradient = stat[0] / (stat[1] * (1 + scarcity * scarcity));
        TRY(propose(rules, old, anchor, splat, gradient, err));
        sum += gradient;
        tested++;
        stat[0] = stat[1] = 0;
    }
    for (int64_t level = 0; tested > 0 && level < model->levels; level++)
        if (sum / tested >= model->settings.bias_share * rules->thresholds[level])
            old->places[anchor * PLACE_WIDTH + PLACE_BIAS] += (float)model->settings.bias_step;
    return true;
}

static bool is_too_faint(const growth_rules *rules, float *stats)
{
    if (!(stats[STAT_VISITS] > rules->least_visits))
        return false;
    bool is_faint = stats[STAT_OPACITY] < rules->model->settings.prune_opacity * stats[STAT_VISITS];
    stats[STAT_VISITS] = stats[STAT_OPACITY] = 0;
    return is_faint;
}

/* A total order, but for proposals that are the same, so that any qsort() gives one result. */
static int by_cell_then_gradient(const void *first, const void *second)
{
    const proposal *a = first, *b = second;
    int order = cell_compare(&a->where, &b->where);
    if (!order)
        order = (a->gradient < b->gradient) - (a->gradient > b->gradient);
    return order ? order : (a->parent > b->parent) - (a->parent < b->parent);
}

size_t growth_next_cell(const growth_plan *plan, size_t first)
{
    size_t end = first + 1;
    while (end < plan->count &&
           cell_compare(&plan->proposals[end].where, &plan->proposals[first].where) == 0)
        end++;
    return end;
}

static void keep_cell(growth_plan *plan, size_t first, size_t end, size_t *kept)
{
    memmove(plan->proposals + *kept, plan->proposals + first, (end - first) * sizeof(proposal));
    *kept += end - first;
    plan->new_anchors++;
}

static void drop_taken_and_weeds(const octree_model *model, const host_anchors *old,
                                 growth_plan *plan)
{
    size_t kept = 0, anchor = 0;
    for (size_t first = 0, end; first < plan->count; first = end) {
        end = growth_next_cell(plan, first);
        cell wanted = plan->proposals[first].where;
        int order = -1;
        for (; anchor < old->count; anchor++) {
            cell taken = cell_of_place(model, old->places + anchor * PLACE_WIDTH);
            if ((order = cell_compare(&taken, &wanted)) >= 0)
                break;
        }
        if (order != 0 && !cell_is_weed(model, wanted))
            keep_cell(plan, first, end, &kept);
    }
    plan->count = kept;
}

static int larger_first(const void *first, const void *second)
{
    float a = *(const float *)first, b = *(const float *)second;
    return (a < b) - (a > b);
}

/* Keeps the `room` cells with the largest gradients, and among equals the first. */
static bool keep_best(growth_plan *plan, size_t room, mote_error *err)
{
    float *gradients = allocate(plan->new_anchors, sizeof *gradients, err);
    TRY(gradients);
    for (size_t first = 0, i = 0; first < plan->count; first = growth_next_cell(plan, first))
        gradients[i++] = plan->proposals[first].gradient;
    qsort(gradients, plan->new_anchors, sizeof *gradients, larger_first);
    float border = gradients[room];
    size_t on_border = 0, kept = 0;
    while (on_border < room && gradients[room - 1 - on_border] == border)
        on_border++;
    free(gradients);
    plan->new_anchors = 0;
    for (size_t first = 0, end; first < plan->count; first = end) {
        end = growth_next_cell(plan, first);
        float gradient = plan->proposals[first].gradient;
        bool fits_on_border = gradient == border && on_border;
        on_border -= fits_on_border;
        if (gradient > border || fits_on_border)
            keep_cell(plan, first, end, &kept);
    }
    plan->count = kept;
    return true;
}

bool growth_decide(const octree_model *model, const training_step *step, host_anchors *old,
                   size_t limit, growth_plan *plan, mote_error *err)
{
    const octree_settings *settings = &model->settings;
    growth_rules rules = {
        model, .least_visits = settings->least_views * (double)settings->common.refine_every,
        .few_views = gaussian_few_views(&settings->common, step), .plan = plan};
    for (int level = 0; level <= OCTREE_MAX_LEVELS; level++)
        rules.thresholds[level] =
            settings->grow_threshold *
            portable_pow((double)settings->fork, settings->threshold_exponent * level);
    *plan = (growth_plan){.is_pruned = allocate(old->count, sizeof(bool), err)};
    TRY(plan->is_pruned);
    /* Cameras that stand close together say nothing of the scene's size. */
    float largest =
        (float)portable_log(settings->max_size * MAX(model->scene_radius, model->frame.far / 4));
    for (size_t i = 0; i < old->count; i++) {
        TRY(propose_from_splats(&rules, old, i, err));
        plan->is_pruned[i] = is_too_faint(&rules, old->stats + i * octree_stats_width(model));
        plan->survivors += !plan->is_pruned[i];
        float *bounds = old->anchors + i * model->rows.trained + model->rows.scales + 3;
        for (size_t axis = 0; axis < 3; axis++)
            bounds[axis] = MIN(bounds[axis], largest);
    }
    if (plan->count)
        qsort(plan->proposals, plan->count, sizeof(proposal), by_cell_then_gradient);
    drop_taken_and_weeds(model, old, plan);
    plan->wanted = plan->survivors + plan->new_anchors;
    size_t room = limit - MIN(limit, plan->survivors);
    return plan->new_anchors <= room || keep_best(plan, room, err);
}

void growth_plan_free(growth_plan *plan)
{
    free(plan->is_pruned);
    free(plan->proposals);
    *plan = (growth_plan){0};
}
