/* Growing and pruning anchors. It is rare and full of branches, so the host does it. */
#include "base/alloc.h"
#include "base/random.h"
#include "cl/ops/layout.h"
#include "methods/octree/growth.h"

#include <inttypes.h>
#include <string.h>

static bool create_copy(const octree_model *model, size_t count, host_anchors *copy,
                        mote_error *err)
{
    size_t trained = model->rows.trained;
    *copy = (host_anchors){
        count,
        .places = allocate(
            count, (PLACE_WIDTH + trained + octree_stats_width(model)) * sizeof(float), err)};
    TRY(copy->places);
    copy->anchors = copy->places + count * PLACE_WIDTH;
    copy->stats = copy->anchors + count * trained;
    return true;
}

static bool transfer(octree_model *model, host_anchors *copy, bool to_device, mote_error *err)
{
    device *dev = model->host->dev;
    const struct {
        buffer *on_device;
        float *on_host;
        size_t width;
    } arrays[] = {{&model->places, copy->places, PLACE_WIDTH},
                  {&model->anchors.values, copy->anchors, model->rows.trained},
                  {&model->stats, copy->stats, octree_stats_width(model)}};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        uint64_t size = copy->count * arrays[i].width * sizeof(float);
        TRY(to_device ? buffer_write(dev, arrays[i].on_device, 0, arrays[i].on_host, size, err)
                      : buffer_read(dev, arrays[i].on_device, 0, arrays[i].on_host, size, err));
    }
    return true;
}

typedef struct rebuilding {
    const octree_model *model;
    const host_anchors *old;
    const growth_plan *plan;
    host_anchors next;
    uint32_t *sources; /* see rows_gather() */
    size_t filled;
    uint64_t key;
} rebuilding;

static void copy_row(float *to, size_t row, const float *from, size_t source, size_t width)
{
    memcpy(to + row * width, from + source * width, width * sizeof *to);
}

static void keep_anchor(rebuilding *job, size_t source)
{
    const octree_model *model = job->model;
    size_t row = job->filled++;
    job->sources[row] = (uint32_t)source;
    copy_row(job->next.places, row, job->old->places, source, PLACE_WIDTH);
    copy_row(job->next.anchors, row, job->old->anchors, source, model->rows.trained);
    copy_row(job->next.stats, row, job->old->stats, source, octree_stats_width(model));
}

static void inherit_feature(const rebuilding *job, const proposal *first, const proposal *end,
                            float *feature)
{
    const anchor_rows *rows = &job->model->rows;
    bool takes_first = job->model->settings.inherit_features;
    bool has_any = false;
    for (const proposal *next = first; next < (takes_first ? first + 1 : end); next++) {
        const float *place = job->old->places + (size_t)next->parent * PLACE_WIDTH;
        if (!takes_first && place[PLACE_LEVEL] != (float)next->where.level)
            continue;
        const float *own = job->old->anchors + (size_t)next->parent * rows->trained + rows->feature;
        for (size_t i = 0; i < rows->feature_size; i++)
            feature[i] = has_any ? MAX(feature[i], own[i]) : own[i];
        has_any = true;
    }
}

static void add_anchor(rebuilding *job, const proposal *first, const proposal *end)
{
    const octree_model *model = job->model;
    size_t row = job->filled++;
    float *anchor = job->next.anchors + row * model->rows.trained;
    job->sources[row] = first->parent | ROW_IS_NEW;
    cell_init_anchor(model, first->where, cell_side(model, first->where.level),
                     random_bits(job->key, row), job->next.places + row * PLACE_WIDTH, anchor);
    inherit_feature(job, first, end, anchor + model->rows.feature);
}

/* Both are in the order of their cells already. */
static void merge(rebuilding *job)
{
    const growth_plan *plan = job->plan;
    size_t next = 0;
    for (size_t source = 0; source <= job->old->count; source++) {
        bool is_past_end = source == job->old->count;
        cell own = is_past_end ? (cell){.level = OCTREE_MAX_LEVELS}
                               : cell_of_place(job->model, job->old->places + source * PLACE_WIDTH);
        while (next < plan->count && cell_compare(&plan->proposals[next].where, &own) < 0) {
            size_t end = growth_next_cell(plan, next);
            add_anchor(job, plan->proposals + next, plan->proposals + end);
            next = end;
        }
        if (!is_past_end && !plan->is_pruned[source])
            keep_anchor(job, source);
    }
}

static bool rebuild(octree_model *model, const host_anchors *old, const growth_plan *plan,
                    uint64_t key, mote_error *err)
{
    device *dev = model->host->dev;
    size_t count = plan->survivors + plan->new_anchors;
    rebuilding job = {model, old, plan, .sources = allocate(count, sizeof(uint32_t), err),
                      .key = key};
    bool ok = job.sources && create_copy(model, count, &job.next, err);
    if (ok) {
        merge(&job);
        buffer map = {0};
        buffer_reserve(dev, &map, count * sizeof *job.sources);
        buffer_send(dev, &map, 0, job.sources, count * sizeof *job.sources);
        state_gather(&model->host->registry, &map, (uint32_t)count);
        buffer_free(dev, &map);
        ok = transfer(model, &job.next, true, err);
    }
    free(job.sources);
    free(job.next.places);
    return ok;
}

static void report(octree_model *model, bool is_capped, const training_step *step)
{
    if (is_capped && !model->has_reported_cap)
        gaussian_report_cap(model->host, step, octree_cap(model),
                            octree_cap(model) == model->settings.max_anchors ? "octree.max_anchors"
                                                                             : NULL);
    model->has_reported_cap |= is_capped;
    if (model->host->registry.rows == 0)
        notice(model->host->log,
               "step %" PRId64 ": every anchor was pruned, so the model is empty; check the poses, "
               "or lower octree.prune_opacity",
               step->number);
}

bool octree_refine(void *self, const training_step *step, mote_error *err)
{
    octree_model *model = self;
    size_t count = model->host->registry.rows;
    if (!count || !octree_schedule_at(&model->settings, (uint32_t)model->levels, step).refines)
        return device_check(model->host->dev, err);
    octree_free_scratch(model);
    const gaussian_settings *common = &model->settings.common;
    size_t paced = gaussian_growth_limit(common, step, (uint32_t)count, common->max_growth);
    host_anchors old;
    growth_plan plan = {0};
    bool ok =
        create_copy(model, count, &old, err) && transfer(model, &old, false, err) &&
        growth_decide(model, step, &old, MIN(paced, octree_cap(model)), &plan, err) &&
        rebuild(model, &old, &plan, random_key(step->seed, step->views_seen, "new offsets"), err);
    if (ok)
        report(model, MIN(plan.wanted, paced) > octree_cap(model), step);
    growth_plan_free(&plan);
    free(old.places);
    return ok;
}
