/* The octree, the anchors and the networks that training starts from. */
#include "base/alloc.h"
#include "base/portable_math.h"
#include "base/random.h"
#include "geometry/kd_tree.h"
#include "geometry/quantile.h"
#include "methods/octree/cells.h"
#include "methods/origin.h"

#include <math.h>

/* In sides of its cell. Anchors of different levels may coincide. */
#define SMALLEST_SIZE 0.25
#define LARGEST_SIZE 4.0

enum {
    /* Even samples of these, for the span of distances. */
    SAMPLED_POINTS = 8192,
    SAMPLED_CAMERAS = 512,
};

typedef struct point_list {
    const dataset_point *all;
    size_t count;
} point_list;

typedef struct cell_list {
    cell *all;
    size_t count, capacity;
} cell_list;

/* Sorts the values, and stores the two that cut off a share 1 - quantile at each end. */
static void find_ends(double *values, size_t count, double quantile, double ends[2])
{
    sort_reals(values, count);
    size_t cut = (size_t)((1 - quantile) * (double)(count - 1));
    ends[0] = values[cut];
    ends[1] = values[count - 1 - cut];
}

static bool span_distances(const octree_model *model, point_list points, double span[2],
                           mote_error *err)
{
    const stored_camera *cameras = model->host->cameras;
    size_t photos = model->host->registry.photos;
    size_t camera_count = MIN(photos, SAMPLED_CAMERAS),
           point_count = MIN(points.count, SAMPLED_POINTS);
    double pool[2 * SAMPLED_CAMERAS];
    double *distances = allocate(point_count, sizeof *distances, err);
    TRY(distances);
    for (size_t i = 0; i < camera_count; i++) {
        vec3 eye = cameras[i * photos / camera_count].position;
        for (size_t j = 0; j < point_count; j++)
            distances[j] =
                vec3_length(vec3_sub(points.all[j * points.count / point_count].position, eye));
        find_ends(distances, point_count, model->settings.distance_quantile, pool + 2 * i);
    }
    free(distances);
    find_ends(pool, 2 * camera_count, model->settings.distance_quantile, span);
    span[0] = MAX(span[0], model->near_plane);
    span[1] = MAX(span[1], span[0]);
    return true;
}

static double extent_of(point_list points)
{
    vec3 low = points.all[0].position, high = low;
    for (size_t i = 1; i < points.count; i++) {
        vec3 p = points.all[i].position;
        low = (vec3){fmin(low.x, p.x), fmin(low.y, p.y), fmin(low.z, p.z)};
        high = (vec3){fmax(high.x, p.x), fmax(high.y, p.y), fmax(high.z, p.z)};
    }
    return 1.1 * fmax(high.x - low.x, fmax(high.y - low.y, high.z - low.z));
}

static double mean_focal_length(const octree_model *model)
{
    const stored_camera *cameras = model->host->cameras;
    uint32_t photos = model->host->registry.photos;
    double sum = 0;
    for (size_t i = 0; i < photos; i++)
        sum += sqrt(cameras[i].fx * cameras[i].fy);
    return sum / photos;
}

static bool plan_levels(octree_model *model, point_list points, mote_error *err)
{
    const octree_settings *settings = &model->settings;
    double fork = (double)settings->fork, span[2];
    TRY(span_distances(model, points, span, err));
    int64_t spanning = lround(portable_log(span[1] / span[0]) / portable_log(fork)) + 1;
    model->levels = settings->levels ? settings->levels : MIN(spanning, OCTREE_MAX_LEVELS);
    model->top_level =
        octree_schedule_at(settings, (uint32_t)model->levels, &(training_step){0}).top_level;
    model->frame.far = span[1];
    model->frame.cell = settings->base_layer
                            ? MAX(extent_of(points), model->scene_radius) /
                                  portable_pow(fork, (double)settings->base_layer)
                            : settings->cell_pixels * span[1] / mean_focal_length(model);
    return true;
}

static int compare_cells(const void *a, const void *b)
{
    return cell_compare(a, b);
}

/* Appends, in order and once each, the cells of a level that hold a point. */
static bool occupy_level(const octree_model *model, point_list points, int32_t level,
                         cell_list *cells, mote_error *err)
{
    cell *all =
        grow_array(cells->all, &cells->capacity, cells->count + points.count, sizeof *all, err);
    TRY(all);
    cells->all = all;
    cell *added = all + cells->count;
    size_t count = 0;
    for (size_t i = 0; i < points.count; i++)
        count += cell_around(model, vec3_sub(points.all[i].position, model->host->origin), level,
                             &added[count]);
    qsort(added, count, sizeof *added, compare_cells);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || cell_compare(&added[i], &all[cells->count - 1]) != 0)
            all[cells->count++] = added[i];
    return true;
}

static void weed(octree_model *model, cell_list *cells)
{
    model->frame.weed_share = model->settings.weed_share;
    if (model->frame.weed_share < 0) {
        double sum = 0;
        for (size_t i = 0; i < cells->count; i++)
            sum += cell_visibility(model, cells->all[i], 1);
        model->frame.weed_share = sum / (double)MAX(cells->count, 1);
    }
    size_t kept = 0;
    for (size_t i = 0; i < cells->count; i++)
        if (!cell_is_weed(model, cells->all[i]))
            cells->all[kept++] = cells->all[i];
    cells->count = kept;
}

/* The finest levels go, and the one that then overflows is thinned evenly. */
static void fit_under_cap(const octree_model *model, cell_list *cells)
{
    size_t cap = octree_cap(model);
    if (cells->count <= cap)
        return;
    notice(model->host->log, "only %zu of the first %zu anchors fit under the cap", cap,
           cells->count);
    size_t first = cap, end = cap;
    while (first > 0 && cells->all[first - 1].level == cells->all[cap].level)
        first--;
    while (end < cells->count && cells->all[end].level == cells->all[cap].level)
        end++;
    for (size_t i = first; i < cap; i++)
        cells->all[i] = cells->all[first + (i - first) * (end - first) / (cap - first)];
    cells->count = cap;
}

static bool init_anchors(octree_model *model, const cell_list *cells, uint64_t seed,
                         mote_error *err)
{
    device *dev = model->host->dev;
    size_t count = cells->count, width = model->rows.trained;
    float *places = allocate(count, (PLACE_WIDTH + width + 1) * sizeof(float), err);
    TRY(places);
    float *anchors = places + count * PLACE_WIDTH, *spacings = anchors + count * width;
    for (size_t i = 0; i < count; i++)
        vec3_store(cell_centre(model, cells->all[i]), places + 3 * i);
    bool ok = neighbour_spacings(places, (uint32_t)count, spacings, err);
    uint64_t key = random_key(seed, 0, "offsets");
    for (size_t i = 0; ok && i < count; i++) {
        double side = cell_side(model, cells->all[i].level);
        double size = MIN(MAX(spacings[i], SMALLEST_SIZE * side), LARGEST_SIZE * side);
        cell_init_anchor(model, cells->all[i], size, random_bits(key, i), places + i * PLACE_WIDTH,
                         anchors + i * width);
    }
    state_allocate(&model->host->registry, (uint32_t)count);
    ok = ok &&
         buffer_write(dev, &model->places, 0, places, count * PLACE_WIDTH * sizeof(float), err) &&
         buffer_write(dev, &model->anchors.values, 0, anchors, count * width * sizeof(float), err);
    free(places);
    return ok;
}

/* Every splat of a new anchor starts as solid as asked, whatever its feature. */
static void set_opacity(mlp_shape shape, double opacity, float *weights)
{
    mlp_layer last = mlp_layer_at(shape, shape.hidden_layers);
    for (uint64_t i = last.first_weight; i < last.first_bias + last.outputs; i++)
        weights[i] =
            i < last.first_bias ? 0 : (float)(portable_log1p(2 * opacity / (1 - opacity)) / 2);
}

static bool init_weights(octree_model *model, mlp_shape shape, uint64_t key, double opacity,
                         buffer *target, mote_error *err)
{
    float *weights = allocate(mlp_weight_count(shape), sizeof *weights, err);
    TRY(weights);
    mlp_draw_weights(shape, key, weights);
    if (opacity > 0)
        set_opacity(shape, opacity, weights);
    bool ok = buffer_write(model->host->dev, target, 0, weights,
                           mlp_weight_count(shape) * sizeof *weights, err);
    free(weights);
    return ok;
}

/* Codes start at zero, so that their mean is a code like any other. */
static bool start_networks(octree_model *model, uint64_t seed, mote_error *err)
{
    const octree_settings *settings = &model->settings;
    uint64_t key = random_key(seed, 0, "networks");
    for (size_t id = 0; id < octree_network_count(model); id++)
        TRY(init_weights(model, model->networks[id].shape, random_bits(key, id),
                         id == OPACITY_NETWORK ? settings->init_opacity : 0,
                         &model->networks[id].weights.values, err));
    mlp_shape mixing = {.inputs = (uint32_t)settings->appearance_size,
                        .outputs = (uint32_t)settings->colour_width};
    return !mixing.inputs || init_weights(model, mixing, random_bits(key, NETWORK_COUNT), 0,
                                          &model->mixing.values, err);
}

static bool start_from(octree_model *model, point_list points, uint64_t seed, mote_error *err)
{
    cell_list cells = {0};
    bool ok = plan_levels(model, points, err);
    for (int32_t level = 0; ok && level < model->levels; level++)
        ok = occupy_level(model, points, level, &cells, err);
    if (ok) {
        weed(model, &cells);
        fit_under_cap(model, &cells);
    }
    ok = ok &&
         (cells.count || FAIL_USAGE(err, "the cells are too small to place any anchor; raise "
                                         "octree.cell_pixels, or lower octree.base_layer")) &&
         init_anchors(model, &cells, seed, err) && start_networks(model, seed, err);
    free(cells.all);
    return ok;
}

bool octree_start(void *self, const dataset *data, photo_cache *photos, uint64_t seed,
                  mote_error *err)
{
    octree_model *model = self;
    model->scene_radius = data->frame.radius;
    model->up = data->frame.up;
    model->host->origin = origin_for_training(&data->frame);
    model->near_plane = (float)(model->settings.common.near_plane * model->scene_radius);
    size_t count;
    dataset_point *found = gaussian_starting_points(model->host, &model->settings.common, data,
                                                    photos, seed, &count, err);
    bool ok = found && start_from(model, (point_list){found, count}, seed, err);
    free(found);
    return ok;
}
