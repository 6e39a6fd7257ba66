#include "methods/splat/selftest/reference.h"

#include <string.h>

const char *const gradient_names[STORED_ARRAYS] = {
    "gradient by the mean", "gradient by the log scale", "gradient by the rotation",
    "gradient by the logit", "gradient by the harmonics"};

double reference_activate(const stored_splats *stored, uint32_t degree, plain_scene *scene)
{
    size_t coefficients = stored->widths[STORED_SH] / 3;
    double nearest = INFINITY;
    for (size_t i = 0; i < stored->count; i++) {
        double *inputs = scene->splats[i].inputs;
        memcpy(inputs + INPUT_MEAN, stored_row(stored, STORED_MEANS, i), 3 * sizeof *inputs);
        memcpy(inputs + INPUT_ROTATION, stored_row(stored, STORED_ROTATIONS, i),
               4 * sizeof *inputs);
        for (size_t axis = 0; axis < 3; axis++)
            inputs[INPUT_SCALE + axis] = exp(stored_row(stored, STORED_SCALES, i)[axis]);
        inputs[INPUT_OPACITY] = 1 / (1 + exp(-*stored_row(stored, STORED_OPACITIES, i)));

        double basis[MOST_HARMONICS];
        reference_harmonics(inputs + INPUT_MEAN, scene->cam.position, degree, basis);
        for (size_t channel = 0; channel < 3; channel++) {
            double sum = 0.5;
            for (size_t k = 0; k < coefficients; k++)
                sum += basis[k] * stored_row(stored, STORED_SH, i)[channel * coefficients + k];
            inputs[INPUT_COLOUR + channel] = fmax(sum, 0);
            nearest = fmin(nearest, fabs(sum));
        }
    }
    return nearest;
}

stored_splats store_scene(const plain_scene *scene, uint32_t sh_degree)
{
    workspace *space = scene->space;
    size_t coefficients = sh_coefficient_count(sh_degree);
    stored_splats stored = {.count = scene->count, .widths = {3, 3, 4, 1, 3 * coefficients}};
    for (size_t array = 0; array < STORED_ARRAYS; array++)
        stored.arrays[array] =
            lend_memory(space, stored.count * stored.widths[array], sizeof(double));
    for (size_t i = 0; i < stored.count; i++) {
        const double *inputs = scene->splats[i].inputs;
        for (size_t k = 0; k < 3; k++) {
            stored_row(&stored, STORED_MEANS, i)[k] = inputs[INPUT_MEAN + k];
            stored_row(&stored, STORED_SCALES, i)[k] = (float)log(inputs[INPUT_SCALE + k]);
        }
        for (size_t k = 0; k < 4; k++)
            stored_row(&stored, STORED_ROTATIONS, i)[k] = inputs[INPUT_ROTATION + k];
        *stored_row(&stored, STORED_OPACITIES, i) = (float)-log(1 / inputs[INPUT_OPACITY] - 1);
        for (size_t k = 0; k < 3 * coefficients; k++)
            stored_row(&stored, STORED_SH, i)[k] =
                k % coefficients ? sample_real(space, -0.5, 0.5) : sample_real(space, -2.5, 3);
    }
    return stored;
}

static float *as_floats(workspace *space, const stored_splats *stored, size_t array)
{
    return lend_floats(space, stored->arrays[array], stored->count * stored->widths[array]);
}

splat_cloud lend_cloud(workspace *space, const stored_splats *stored)
{
    uint32_t degree = (uint32_t)lround(sqrt((double)stored->widths[STORED_SH] / 3)) - 1;
    return (splat_cloud){.header = {.count = (uint32_t)stored->count, .sh_degree = degree},
                         .means = as_floats(space, stored, STORED_MEANS),
                         .scales = as_floats(space, stored, STORED_SCALES),
                         .rotations = as_floats(space, stored, STORED_ROTATIONS),
                         .opacities = as_floats(space, stored, STORED_OPACITIES),
                         .sh = as_floats(space, stored, STORED_SH)};
}

splat_model *lend_model(workspace *space, const stored_splats *stored, const char *const *settings)
{
    splat_cloud cloud = lend_cloud(space, stored);
    const char degree_text[] = {(char)('0' + cloud.header.sh_degree), '\0'};
    const char *const usual[] = {"splat.sh_degree",
                                 degree_text,
                                 "splat.num_downscales",
                                 "0",
                                 "splat.scale_schedule",
                                 "false",
                                 "splat.spatial_order",
                                 "true",
                                 NULL};
    splat_model *model = lend_method(space, &splat_method, 1, usual, settings);
    model->scene_radius = SCENE_RADIUS;
    model->near_plane = 1;
    workspace_require(space, splat_upload(model, &cloud, &space->failure));
    return model;
}

trained_array *model_array(splat_model *model, size_t array)
{
    trained_array *all[STORED_ARRAYS] = {&model->means, &model->scales, &model->rotations,
                                         &model->opacities, &model->sh};
    return all[array];
}

size_t moment_width(const splat_model *model, const stored_splats *layout, size_t array)
{
    bool is_shared = array == STORED_SH && model->settings.sh_moments == SH_MOMENTS_SHARED;
    return is_shared ? 3 : layout->widths[array];
}

array_copy fetch_array(workspace *space, splat_model *model, const stored_splats *layout,
                       size_t array)
{
    const trained_array *source = model_array(model, array);
    size_t rows = model->host->registry.rows;
    size_t moments = rows * moment_width(model, layout, array);
    return (array_copy){fetch_floats(space, &source->values, rows * layout->widths[array]),
                        fetch_floats(space, &source->first_moments, moments),
                        fetch_floats(space, &source->second_moments, moments)};
}

void sample_moments(workspace *space, splat_model *model, const stored_splats *layout, double size)
{
    size_t in_use = sh_coefficient_count((uint32_t)model->sh_degree_in_use);
    for (size_t array = 0; array < STORED_ARRAYS; array++) {
        size_t width = moment_width(model, layout, array);
        size_t count = model->host->registry.rows * width;
        float *firsts = lend_memory(space, count, sizeof *firsts);
        float *seconds = lend_memory(space, count, sizeof *seconds);
        for (size_t i = 0; i < count; i++) {
            if (array == STORED_SH && i % (width / 3) >= in_use)
                continue;
            firsts[i] = (float)(sample_real(space, 0.1, 1) * (i % 2 ? size : -size));
            seconds[i] = (float)(sample_real(space, 0.1, 1) * size * size);
        }
        trained_array *target = model_array(model, array);
        buffer_send(space->dev, &target->first_moments, 0, firsts, count * sizeof *firsts);
        buffer_send(space->dev, &target->second_moments, 0, seconds, count * sizeof *seconds);
    }
}
