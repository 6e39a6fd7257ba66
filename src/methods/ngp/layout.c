/* The shapes that follow from the fixed settings. */
#include "methods/ngp/ngp.h"

#include <math.h>

/* At the cameras' focus. What is half as far from them still has one. */
#define CELLS_PER_PIXEL 2
/* A finer level has so many cells on surfaces that they swamp its entries. */
#define CELLS_PER_ROOT_OF_ENTRIES 2

/* Levels that are finer than the photos learn only noise, and leave the rest further apart. */
uint32_t ngp_fit_resolution(const ngp_settings *settings, const dataset *data)
{
    double pixels = ray_space_pixels_across(data, ray_space_fit(data, settings->cube_size));
    double room = CELLS_PER_ROOT_OF_ENTRIES * sqrt(ldexp(1, (int)settings->log2_hashmap_size));
    return (uint32_t)fmax(fmin(CELLS_PER_PIXEL * pixels, room), (double)settings->base_resolution);
}

void ngp_lay_out(ngp_model *model)
{
    const ngp_settings *settings = &model->settings;
    model->grid = hash_grid_lay_out((hash_grid_shape){
        3, (uint32_t)settings->levels, ngp_features(settings),
        (uint32_t)settings->log2_hashmap_size, (uint32_t)settings->base_resolution,
        (uint32_t)settings->max_resolution * ngp_box_scale(settings)});
    model->cascades =
        (cascade_shape){16U << settings->occupancy_resolution, (uint32_t)settings->aabb_scale + 1};

    field_rows *rows = &model->rows;
    rows->features = SAMPLE_HEAD;
    rows->outputs = rows->features + (uint32_t)settings->levels * ngp_features(settings);
    rows->ray_inputs = rows->outputs + (uint32_t)settings->density_outputs;
    rows->code =
        rows->ray_inputs + (uint32_t)((settings->sh_degree + 1) * (settings->sh_degree + 1));
    rows->colour = rows->code + (uint32_t)settings->appearance_size;
    rows->to_gradient = rows->colour + 3 - rows->features;
    rows->d_thickness = rows->colour + 3 + rows->to_gradient;
    rows->d_position = rows->d_thickness + 1;
    rows->height = rows->d_position + 3;

    model->shapes[DENSITY_NETWORK] =
        (mlp_shape){rows->outputs - rows->features, (uint32_t)settings->density_width,
                    (uint32_t)settings->density_layers, (uint32_t)settings->density_outputs, false};
    model->shapes[RADIANCE_NETWORK] =
        (mlp_shape){rows->colour - rows->outputs, (uint32_t)settings->colour_width,
                    (uint32_t)settings->colour_layers, 3, false};
}
