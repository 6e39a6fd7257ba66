/* The shapes that follow from the fixed settings. */
#include "base/alloc.h"
#include "base/portable_math.h"
#include "methods/ngp/ngp.h"

#include <math.h>

enum {
    LEVEL_ALIGNMENT = 8
};

/* Resolutions rise by one factor from level to level. */
static void lay_out_levels(ngp_model *model)
{
    const ngp_settings *settings = &model->settings;
    double base = (double)settings->base_resolution;
    double doublings =
        portable_log2((double)settings->max_resolution * ngp_box_scale(settings) / base);
    uint64_t most = UINT64_C(1) << settings->log2_hashmap_size;
    model->entry_count = 0;
    for (int64_t i = 0; i < settings->levels; i++) {
        double rise = portable_pow(2, doublings * (double)i / (double)MAX(settings->levels - 1, 1));
        float scale = (float)(base * rise - 1);
        uint64_t side = (uint64_t)ceilf(scale) + 1, cells = size_mul(side * side, side);
        uint32_t size = (uint32_t)MIN(round_up(cells, LEVEL_ALIGNMENT), most);
        model->levels[i] =
            (grid_level){scale, cells <= most ? (uint32_t)side : 0, model->entry_count, size};
        model->entry_count += size;
    }
}

void ngp_lay_out(ngp_model *model)
{
    const ngp_settings *settings = &model->settings;
    lay_out_levels(model);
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
