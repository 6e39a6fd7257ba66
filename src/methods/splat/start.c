/* The splats that training starts from. */
#include "base/alloc.h"
#include "base/number.h"
#include "base/portable_math.h"
#include "base/random.h"
#include "dataset/capture.h"
#include "edit/levelling.h"
#include "formats/ply.h"
#include "formats/splats/read.h"
#include "geometry/kd_tree.h"
#include "geometry/matrix.h"
#include "geometry/quaternion.h"
#include "methods/origin.h"
#include "methods/splat/splat.h"

#include <math.h>
#include <string.h>

/* In scene radii: for a point that has no neighbours, and for one that lies on them. */
#define LONE_SIZE 0.1
#define SMALLEST_SIZE 1e-5
/* Just beyond the greatest alpha that is drawn. */
#define SOLID_LOGIT 7.0F
/* A flat splat's least thickness, as a share of its width. */
#define FLATTEST 0.1

enum {
    PATCH_POINTS = 16
};

static void scatter_in_cube(const splat_model *model, const dataset *data, uint64_t key,
                            dataset_point *points, size_t count)
{
    double side = model->settings.random_scale * data->frame.radius;
    for (size_t i = 0; i < count; i++) {
        vec3 offset = {random_uniform(key, 6 * i) - 0.5, random_uniform(key, 6 * i + 1) - 0.5,
                       random_uniform(key, 6 * i + 2) - 0.5};
        points[i].position = vec3_add(data->frame.centre, vec3_scale(offset, side));
        for (size_t channel = 0; channel < 3; channel++)
            points[i].colour[channel] = (uint8_t)lround(
                255 * (0.5 + SH_CONSTANT * random_uniform(key, 6 * i + 3 + channel)));
    }
}

static bool scatters(const splat_settings *settings)
{
    return settings->random_init && !settings->has_init_file;
}

static dataset_point *choose_points(const splat_model *model, const dataset *data,
                                    photo_cache *photos, uint64_t seed, size_t *count,
                                    mote_error *err)
{
    const gaussian_settings *common = &model->settings.common;
    size_t cap = splat_cap(model);
    if (scatters(&model->settings)) {
        *count = MIN((size_t)common->num_random, cap);
        dataset_point *points = allocate(*count, sizeof *points, err);
        if (points)
            scatter_in_cube(model, data, random_key(seed, 0, "starting points"), points, *count);
        return points;
    }
    /* The dataset's own points come first under the cap, and a file's are taken as they are. */
    gaussian_settings capped = *common;
    capped.num_random = MIN(common->num_random, (int64_t)cap);
    capped.extra_points = MIN(common->extra_points, (int64_t)(cap - MIN(cap, data->point_count)));
    if (model->settings.has_init_file)
        capped.extra_points = 0;
    dataset_point *points =
        gaussian_starting_points(model->host, &capped, data, photos, seed, count, err);
    if (!points || *count <= cap)
        return points;
    notice(model->host->log, "only %zu of the dataset's %zu points fit under the cap on splats",
           cap, *count);
    for (size_t i = 0; i < cap; i++)
        points[i] = points[(uint64_t)((double)*count / (double)cap * (double)i)];
    *count = cap;
    return points;
}

static void store_mean(splat_cloud *cloud, size_t row, vec3 mean)
{
    cloud->means[3 * row] = (float)mean.x;
    cloud->means[3 * row + 1] = (float)mean.y;
    cloud->means[3 * row + 2] = (float)mean.z;
}

/* Each run of the sorted points is a patch of surface, as flat as they are. */
static bool flatten_cloud(splat_cloud *cloud, mote_error *err)
{
    size_t count = cloud->header.count;
    kd_point *sorted = allocate(count, sizeof *sorted, err);
    TRY(sorted);
    for (size_t i = 0; i < count; i++) {
        memcpy(sorted[i].position, cloud->means + 3 * i, sizeof sorted[i].position);
        sorted[i].index = (uint32_t)i;
    }
    bool ok = kd_sort(sorted, count, PATCH_POINTS, err);
    for (size_t first = 0; ok && first + PATCH_POINTS <= count; first += PATCH_POINTS) {
        const kd_point *patch = sorted + first;
        vec3 middle = {0};
        symmetric scatter = {0};
        for (size_t i = 0; i < PATCH_POINTS; i++)
            middle = vec3_add_scaled(middle, vec3_load(patch[i].position), 1.0 / PATCH_POINTS);
        for (size_t i = 0; i < PATCH_POINTS; i++)
            symmetric_add_outer(&scatter, vec3_sub(vec3_load(patch[i].position), middle), 1);
        principal_axes found = symmetric_decompose(&scatter);
        if (!(found.values[1] > 0))
            continue;
        quaternion rotation = quaternion_of_axes(found.axes[0], found.axes[1],
                                                 vec3_cross(found.axes[0], found.axes[1]));
        double thinning =
            portable_log(fmax(found.values[0] / found.values[1], FLATTEST * FLATTEST)) / 2;
        for (size_t i = 0; i < PATCH_POINTS; i++) {
            quaternion_store(rotation, cloud->rotations + (size_t)4 * patch[i].index);
            cloud->scales[(size_t)3 * patch[i].index] += (float)thinning;
        }
    }
    free(sorted);
    return ok;
}

static bool fill_cloud(const splat_model *model, const dataset_point *points, uint64_t seed,
                       splat_cloud *cloud, mote_error *err)
{
    size_t count = cloud->header.count;
    for (size_t i = 0; i < count; i++)
        store_mean(cloud, i, vec3_sub(points[i].position, model->host->origin));
    /* The opacities' array holds the distances until each is used. */
    TRY(neighbour_spacings(cloud->means, cloud->header.count, cloud->opacities, err));

    uint64_t key = random_key(seed, 0, "starting rotations");
    double opacity = model->settings.init_opacity;
    for (size_t i = 0; i < count; i++) {
        double size = count > 1 ? cloud->opacities[i] : LONE_SIZE * model->scene_radius;
        size = MAX(size, SMALLEST_SIZE * model->scene_radius);
        cloud->opacities[i] = (float)portable_log(opacity / (1 - opacity));
        for (size_t k = 0; k < 3; k++) {
            cloud->scales[3 * i + k] = (float)portable_log(size);
            cloud->sh[(3 * i + k) * splat_coefficients(model)] =
                (float)((points[i].colour[k] / 255.0 - 0.5) / SH_CONSTANT);
        }
        /* Four normal deviates point in a uniform direction, which is a uniform rotation. */
        float *rotation = cloud->rotations + 4 * i;
        double squared = 0;
        for (size_t k = 0; k < 4; k++) {
            rotation[k] = random_normal(key, 4 * i + k);
            squared += (double)rotation[k] * rotation[k];
        }
        for (size_t k = 0; k < 4; k++)
            rotation[k] = (float)(rotation[k] / sqrt(squared));
    }
    return !model->settings.init_flat || flatten_cloud(cloud, err);
}

/* Keeps the file's harmonics as far as the model has room for them. */
static void copy_splat(const splat_cloud *from, size_t source, splat_cloud *to, size_t row)
{
    size_t given = sh_coefficient_count(from->header.sh_degree);
    size_t room = sh_coefficient_count(to->header.sh_degree);
    const float *mean = from->means + 3 * source;
    vec3 shift = vec3_sub(from->header.origin, to->header.origin);
    store_mean(to, row, vec3_add((vec3){mean[0], mean[1], mean[2]}, shift));
    memcpy(to->scales + 3 * row, from->scales + 3 * source, 3 * sizeof(float));
    memcpy(to->rotations + 4 * row, from->rotations + 4 * source, 4 * sizeof(float));
    to->opacities[row] = from->opacities[source];
    for (size_t channel = 0; channel < 3; channel++)
        memcpy(to->sh + (3 * row + channel) * room, from->sh + (3 * source + channel) * given,
               MIN(given, room) * sizeof(float));
}

static bool all_finite(const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (!isfinite(values[i]))
            return false;
    return true;
}

/* Files may say "solid" or "flat" by an infinite logarithm, which cannot be trained. */
static void clamp_infinities(splat_cloud *cloud, double scene_radius)
{
    for (size_t i = 0; i < cloud->header.count; i++)
        if (isinf(cloud->opacities[i]))
            cloud->opacities[i] = copysignf(SOLID_LOGIT, cloud->opacities[i]);
    for (size_t i = 0; i < 3 * (size_t)cloud->header.count; i++)
        if (cloud->scales[i] == -INFINITY)
            cloud->scales[i] = (float)portable_log(SMALLEST_SIZE * scene_radius);
}

static bool is_finite_splat(const splat_cloud *cloud, size_t row)
{
    size_t floats = (size_t)3 * sh_coefficient_count(cloud->header.sh_degree);
    return all_finite(cloud->means + 3 * row, 3) && all_finite(cloud->scales + 3 * row, 3) &&
           all_finite(cloud->rotations + 4 * row, 4) && isfinite(cloud->opacities[row]) &&
           all_finite(cloud->sh + floats * row, floats);
}

static bool adopt_cloud(splat_model *model, const splat_cloud *given, splat_cloud *cloud,
                        mote_error *err)
{
    const char *file = model->settings.init_file;
    const mote_log *log = model->host->log;
    splat_header header = {.sh_degree = (uint32_t)model->settings.sh_degree,
                           .origin = model->host->origin};
    for (size_t i = 0; i < given->header.count; i++)
        header.count += is_finite_splat(given, i);
    if (header.count == 0)
        return FAIL_DATA(err, "%s has no usable splats; give splat.init_file another file", file);
    if (header.count > splat_cap(model))
        return FAIL_USAGE(err,
                          "%s has %u splats, but the cap is %u; raise splat.max_gs_num or "
                          "--max-memory",
                          file, header.count, splat_cap(model));
    if (header.count < given->header.count)
        notice(log, "%s: left out %u splats with values that are not finite", file,
               given->header.count - header.count);
    if (given->header.sh_degree > header.sh_degree)
        notice(log, "%s: harmonics above splat.sh_degree = %u are dropped", file, header.sh_degree);
    float filter = given->header.antialiasing_filter;
    if ((filter > 0) != (splat_antialiasing_filter(model) > 0))
        notice(log, "%s was made with splat.rasterize_mode = %s, unlike this run", file,
               splat_mode_name(&given->header));
    else if (filter != splat_antialiasing_filter(model))
        notice(log, "%s was made with splat.filter_size = %s, unlike this run", file,
               format_float(filter).text);
    if (given->header.epsg)
        notice(log, "%s is in EPSG:%u, which a run does not record; export it with --epsg %u", file,
               given->header.epsg, given->header.epsg);

    TRY(splat_cloud_create(cloud, &header, err));
    for (size_t i = 0, row = 0; i < given->header.count; i++)
        if (is_finite_splat(given, i))
            copy_splat(given, i, cloud, row++);
    model->sh_degree_in_use = MIN(given->header.sh_degree, header.sh_degree);
    return true;
}

static bool start_from_file(splat_model *model, const dataset *data, mote_error *err)
{
    splat_cloud given = {0};
    splat_cloud cloud = {0};
    const method_type *maker = method_of_file(model->settings.init_file);
    if (maker && maker->own_format)
        return FAIL_USAGE(err, "%s is no splat file; make %s of it with \"mote export\"",
                          model->settings.init_file, maker->offer_splats ? "one" : "a .points.ply");
    TRY(splat_file_load(model->settings.init_file, &(splat_read_options){.log = model->host->log},
                        SPLAT_FILE_MAX_SH_DEGREE, &given, err));
    origin_report_apart(model->host->log, model->settings.init_file, given.header.origin,
                        model->host->origin);
    /* The run fits its own. */
    sky_dome_remove(&given);
    clamp_infinities(&given, model->scene_radius);
    bool is_turned;
    bool ok = levelling_undo(&given, model->settings.init_file, data, up_for_export(model->up),
                             model->host->log, &is_turned, err) &&
              adopt_cloud(model, &given, &cloud, err) && splat_upload(model, &cloud, err);
    splat_cloud_free(&given);
    splat_cloud_free(&cloud);
    return ok;
}

static double inria_extent(const dataset *data)
{
    double farthest = data->frame.radius;
    for (size_t i = 0; i < data->view_count; i++)
        if (view_is_typical(&data->views[i]))
            farthest =
                fmax(farthest,
                     vec3_length(vec3_sub(data->views[i].camera.position, data->frame.centre)));
    return 1.1 * farthest;
}

static bool start_from_points(splat_model *model, const dataset *data, photo_cache *photos,
                              uint64_t seed, mote_error *err)
{
    size_t count;
    dataset_point *points = choose_points(model, data, photos, seed, &count, err);
    TRY(points);
    splat_header header = {.count = (uint32_t)count,
                           .sh_degree = (uint32_t)model->settings.sh_degree};
    splat_cloud cloud = {0};
    bool ok = splat_cloud_create(&cloud, &header, err) &&
              fill_cloud(model, points, seed, &cloud, err) && splat_upload(model, &cloud, err);
    splat_cloud_free(&cloud);
    free(points);
    return ok;
}

/* Any other file is left to the readers of splats, and their diagnoses. */
static bool holds_bare_points(const char *file)
{
    mote_error ignored;
    ply_file *ply = path_is_file(file) ? ply_open(file, &ignored) : NULL;
    bool is_bare = ply && ply_column(ply, "x") >= 0 && ply_column(ply, "opacity") < 0 &&
                   ply_column(ply, "scale_0") < 0;
    ply_close(&ply);
    return is_bare;
}

bool splat_follow_start_file(config *cfg, const assignment_list *given, mote_error *err)
{
    const char *file = SETTINGS(cfg, BASE_STEP, splat).init_file;
    splat_header header;
    mote_error ignored; /* it may hold bare points; if not, starting will say what is wrong */
    if (!file[0] || !splat_file_probe(file, &header, &ignored) || header.antialiasing_filter == 0)
        return true;
    return (assignments_find(given, SETTING_NAME(splat, rasterize_mode)) ||
            config_set(cfg, BASE_STEP, SETTING_NAME(splat, rasterize_mode),
                       splat_mode_name(&header), err)) &&
           (assignments_find(given, SETTING_NAME(splat, filter_size)) ||
            config_set(cfg, BASE_STEP, SETTING_NAME(splat, filter_size),
                       format_float(header.antialiasing_filter).text, err));
}

bool splat_start(void *self, const dataset *data, photo_cache *photos, uint64_t seed,
                 mote_error *err)
{
    splat_model *model = self;
    const splat_settings *settings = &model->settings;
    model->scene_radius =
        settings->scene_scale == SCALE_INRIA ? inria_extent(data) : data->frame.radius;
    model->up = data->frame.up;
    model->host->origin = origin_for_training(&data->frame);
    model->near_plane = (float)(settings->common.near_plane * model->scene_radius);
    if (!settings->has_init_file)
        return start_from_points(model, data, photos, seed, err);
    if (!holds_bare_points(settings->init_file))
        return start_from_file(model, data, err);

    raw_capture cloud = {0};
    dataset with_cloud = *data;
    bool ok = capture_read_points(&cloud, settings->init_file, err) &&
              (cloud.point_count ||
               FAIL_DATA(err, "%s has no usable points; give splat.init_file another file",
                         settings->init_file));
    with_cloud.points = cloud.points;
    with_cloud.point_count = cloud.point_count;
    ok = ok && start_from_points(model, &with_cloud, photos, seed, err);
    capture_free(&cloud);
    return ok;
}
