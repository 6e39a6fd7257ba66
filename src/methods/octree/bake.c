/*
 * The model as ordinary splats. It is drawn from each training camera, and the networks'
 * outputs there count by their blending weights: colours are fitted, and opacities and shapes
 * averaged.
 */
#include "base/alloc.h"
#include "base/portable_math.h"
#include "geometry/harmonic_fit.h"
#include "methods/octree/octree.h"
#include "methods/origin.h"

#include <math.h>
#include <string.h>

/* The weight of a splat that is chosen but hidden. */
#define LEAST_WEIGHT 1e-10F
/* Extra levels to draw, since a splat file shows all its levels from everywhere. */
#define EVERY_LEVEL 1000
#define FAINTEST_ALPHA (1 / 255.0)

enum {
    LARGEST_SIDE = 512,   /* of the pictures that weigh the views */
    PASS_BYTES = 1 << 30, /* of sums on the host: a larger model takes several passes */
};

typedef struct splat_sums {
    float colours[3][FIT_TERMS];
    float opacity; /* weighted as the colours are, by the whole anchor's weight */
    float shape_weight, shape[SHAPE_OUTPUTS];
} splat_sums;

typedef struct anchor_sums {
    fit_directions directions;
    float weight;
} anchor_sums;

/* A run of anchors, over all cameras. */
typedef struct pass {
    octree_model *model;
    level_choice levels;
    size_t first, count;
    anchor_sums *anchors;
    splat_sums *splats;
} pass;

/* One camera's anchors, on the host. */
typedef struct drawn_anchors {
    uint32_t *chosen;
    float *table, *weights;
} drawn_anchors;

static float sigmoid(float x)
{
    return 1 / (1 + portable_expf(-x));
}

static void add_anchor(pass *job, const drawn_anchors *copy, size_t sample)
{
    const anchor_rows *rows = &job->model->rows;
    const float *own = copy->table + mlp_table_index(rows->height, 0, sample);
    const float *weights = copy->weights + mlp_table_index(rows->splats, 0, sample);
    size_t anchor = copy->chosen[sample] - job->first;
#define AT(row) own[(size_t)(row)*MLP_BLOCK]
    float weight = LEAST_WEIGHT, terms[FIT_TERMS];
    for (size_t k = 0; k < rows->splats; k++)
        weight += weights[k * MLP_BLOCK];
    vec3 direction = {AT(rows->direction), AT(rows->direction + 1), AT(rows->direction + 2)};
    fit_add_direction(&job->anchors[anchor].directions, vec3_unit(direction), weight, terms);
    job->anchors[anchor].weight += weight;
    for (size_t k = 0; k < rows->splats; k++) {
        splat_sums *sums = &job->splats[anchor * rows->splats + k];
        float shape_weight = weights[k * MLP_BLOCK] + LEAST_WEIGHT;
        sums->opacity +=
            weight * AT(rows->fade) * fmaxf((float)portable_tanh(AT(rows->opacities + k)), 0);
        sums->shape_weight += shape_weight;
        for (size_t i = 0; i < SHAPE_OUTPUTS; i++)
            sums->shape[i] += shape_weight * AT(rows->shapes + SHAPE_OUTPUTS * k + i);
        for (size_t channel = 0; channel < 3; channel++) {
            float value = sigmoid(AT(rows->colours + 3 * k + channel)) - 0.5F;
            for (size_t term = 0; term < FIT_TERMS; term++)
                sums->colours[channel][term] += value * terms[term];
        }
    }
#undef AT
}

static bool add_camera(pass *job, const camera *cam, mote_error *err)
{
    octree_model *model = job->model;
    device *dev = model->host->dev;
    visible_anchors *drawn = &model->visible;
    TRY(octree_draw(model, &(render_request){cam, .levels = job->levels},
                    model->settings.appearance, EVERY_LEVEL, err));
    uint64_t table_bytes = mlp_table_bytes(model->rows.height, drawn->count);
    drawn_anchors copy = {allocate(drawn->count, sizeof(uint32_t), err),
                          allocate(table_bytes, 1, err),
                          allocate(mlp_table_bytes(model->rows.splats, drawn->count), 1, err)};
    bool ok =
        copy.chosen && copy.table && copy.weights &&
        raster_read_weights(dev, &drawn->raster, &model->host->loss.d_picture, copy.weights, err) &&
        buffer_read(dev, &drawn->chosen, 0, copy.chosen, drawn->count * sizeof(uint32_t), err) &&
        buffer_read(dev, &drawn->table, 0, copy.table, table_bytes, err);
    for (size_t sample = 0; ok && sample < drawn->count; sample++)
        if (copy.chosen[sample] >= job->first && copy.chosen[sample] - job->first < job->count)
            add_anchor(job, &copy, sample);
    free(copy.chosen);
    free(copy.table);
    free(copy.weights);
    return ok;
}

static bool add_cameras(pass *job, mote_error *err)
{
    const stored_camera *cameras = job->model->host->cameras;
    for (const stored_camera *own = cameras; own < cameras + job->model->host->registry.photos;
         own++) {
        camera full = camera_restored(own);
        uint32_t factor = (uint32_t)divide_up(MAX(full.width, full.height), LARGEST_SIDE);
        camera cam = camera_reduced(&full, camera_usable_factor(&full, factor));
        TRY(add_camera(job, &cam, err));
    }
    return true;
}

static void store_splats(const pass *job, size_t index, const float *place, const float *anchor)
{
    octree_model *model = job->model;
    splat_cloud *cloud = &model->baked;
    const float *scales = anchor + model->rows.scales;
    vec3 position = vec3_add((vec3){place[0], place[1], place[2]},
                             vec3_sub(model->host->origin, cloud->header.origin));
    fit_solver solver;
    fit_prepare(&job->anchors[index].directions, &solver);
    for (size_t k = 0; k < model->rows.splats; k++) {
        const splat_sums *sums = &job->splats[index * model->rows.splats + k];
        double opacity = MIN(sums->opacity / job->anchors[index].weight, 0.9999);
        if (!(opacity >= FAINTEST_ALPHA))
            continue;
        size_t row = cloud->header.count++;
        const float *offset = anchor + 3 * k;
        vec3_store(vec3_add(position, (vec3){offset[0] * portable_expf(scales[0]),
                                             offset[1] * portable_expf(scales[1]),
                                             offset[2] * portable_expf(scales[2])}),
                   cloud->means + 3 * row);
        cloud->opacities[row] = (float)portable_log(opacity / (1 - opacity));
        const float *turn = sums->shape + 3;
        double length = (float)portable_hypot((float)portable_hypot(turn[0], turn[1]),
                                              (float)portable_hypot(turn[2], turn[3]));
        for (size_t i = 0; i < 4; i++)
            cloud->rotations[4 * row + i] =
                length > 0 ? (float)(turn[i] / length) : (float)(i == 0);
        for (size_t i = 0; i < 3; i++) {
            float logit = fmaxf(sums->shape[i] / sums->shape_weight, -80);
            cloud->scales[3 * row + i] =
                scales[3 + i] - (float)portable_log1p(portable_expf(-logit));
            fit_solve(&solver, sums->colours[i], cloud->sh + (3 * row + i) * FIT_TERMS);
        }
    }
}

static bool run_pass(pass *job, mote_error *err)
{
    const octree_model *model = job->model;
    device *dev = model->host->dev;
    size_t place_bytes = PLACE_WIDTH * sizeof(float),
           anchor_bytes = model->rows.trained * sizeof(float);
    job->anchors = allocate(job->count, sizeof *job->anchors, err);
    job->splats = allocate(job->count * model->rows.splats, sizeof *job->splats, err);
    float *places = allocate(job->count, place_bytes, err);
    float *anchors = allocate(job->count, anchor_bytes, err);
    bool ok = job->anchors && job->splats && places && anchors && add_cameras(job, err) &&
              buffer_read(dev, &model->places, job->first * place_bytes, places,
                          job->count * place_bytes, err) &&
              buffer_read(dev, &model->anchors.values, job->first * anchor_bytes, anchors,
                          job->count * anchor_bytes, err);
    /* An anchor that no camera chooses has never been trained. */
    for (size_t i = 0; ok && i < job->count; i++)
        if (job->anchors[i].weight > 0)
            store_splats(job, i, places + i * PLACE_WIDTH, anchors + i * model->rows.trained);
    free(job->anchors);
    free(job->splats);
    free(places);
    free(anchors);
    return ok;
}

bool octree_offer(void *self, const level_choice *levels, splat_source *splats, mote_error *err)
{
    octree_model *model = self;
    method_host *host = model->host;
    size_t count = host->registry.rows;
    size_t in_a_pass = PASS_BYTES / (sizeof(anchor_sums) + model->rows.splats * sizeof(splat_sums));
    splat_header header = {.count = (uint32_t)(count * model->rows.splats),
                           .sh_degree = FIT_DEGREE,
                           .up = up_for_export(model->up),
                           .near_plane = model->near_plane,
                           .origin = origin_for_export(host->origin, model->scene_radius)};
    splat_cloud_free(&model->baked);
    TRY(splat_cloud_create(&model->baked, &header, err));
    model->baked.header.count = 0;
    /* In training, these pictures are no larger than a step's. */
    if (!host->registry.for_training)
        host->costs = octree_costs(model, device_family(host->dev), LARGEST_SIDE, LARGEST_SIDE);
    octree_free_scratch(model);
    for (size_t first = 0; first < count; first += in_a_pass) {
        announce(host->log, "baking splats from %u views: pass %zu of %zu", host->registry.photos,
                 first / in_a_pass + 1, (size_t)divide_up(count, in_a_pass));
        TRY(run_pass(&(pass){model, *levels, first, .count = MIN(count - first, in_a_pass)}, err));
    }
    *splats = splat_source_of_cloud("the model", &model->baked);
    return true;
}
