#include "loss/robust.h"

#include "base/alloc.h"
#include "device/program.h"

#include <limits.h>

enum {
    LEAST_CELL_SIDE = 2,
    LEAST_SOLID_IN_PICTURE = 5,
    LEAST_SOLID_IN_RAYS = 1, /* whose cells are larger */
    RAYS_IN_MEAN = 8,
    REVIEW_EVERY = 16, /* steps */
};

static const program_spec robust_program = {"loss/robust", .gpu_group_size = 64,
                                            .cpu_group_size = 64};

cell_layout robust_cell_layout(const planes *picture)
{
    uint32_t width = picture->width, height = picture->height;
    uint32_t side =
        MAX((uint32_t)divide_up(MAX(width, height), OUTLIER_MAX_CELLS), LEAST_CELL_SIDE);
    return (cell_layout){width,
                         height,
                         picture->stride,
                         side,
                         (uint32_t)divide_up(width, side),
                         (uint32_t)divide_up(height, side)};
}

static uint64_t most_cells_along(uint32_t pixels)
{
    return MIN(divide_up(pixels, LEAST_CELL_SIDE), OUTLIER_MAX_CELLS);
}

uint64_t robust_picture_bytes(uint32_t width, uint32_t height)
{
    return most_cells_along(width) * most_cells_along(height) * sizeof(error_cell);
}

void robust_fade_picture(device *dev, picture_outliers *found, const planes *render,
                         const planes *target, planes *gradient)
{
    cell_layout grid = robust_cell_layout(render);
    uint64_t count = (uint64_t)grid.across * grid.down, bytes = count * sizeof(error_cell);
    program *code = program_get(dev, &robust_program);
    buffer_reserve(dev, &found->on_device, bytes);
    LAUNCH(code, "measure_cells", count, ARG_BUFFER(&render->data), ARG_BUFFER(&target->data),
           ARG_STRUCT(&grid), ARG_BUFFER(&found->on_device));
    mote_error kept_by_device;
    if (!buffer_read(dev, &found->on_device, 0, found->cells, bytes, &kept_by_device) ||
        !outliers_mark(found->cells, grid.across, grid.down, LEAST_SOLID_IN_PICTURE))
        return;
    buffer_send(dev, &found->on_device, 0, found->cells, bytes);
    LAUNCH(code, "fade_outliers", (uint64_t)grid.across * grid.height,
           ARG_BUFFER(&found->on_device), ARG_STRUCT(&grid), ARG_BUFFER(&gradient->data));
}

static uint32_t ray_cell_at(const image *photo, uint32_t x, uint32_t y)
{
    uint32_t across = MIN(photo->width, RAY_CELLS), down = MIN(photo->height, RAY_CELLS);
    return y * down / photo->height * across + x * across / photo->width;
}

float robust_ray_weight(const ray_outliers *own, const image *photo, uint32_t x, uint32_t y)
{
    return own->cells[ray_cell_at(photo, x, y)].is_outlier ? OUTLIER_WEIGHT : 1;
}

static void blend_into(short *mean, int value)
{
    *mean = (short)(*mean + (MIN(MAX(value, -SHRT_MAX), SHRT_MAX) - *mean) / RAYS_IN_MEAN);
}

void robust_note_ray(ray_outliers *own, const image *photo, const ray_pixel *pixel)
{
    error_cell *cell = &own->cells[ray_cell_at(photo, pixel->x, pixel->y)];
    const uint8_t *rgba = pixel->rgba;
    const short *error = pixel->error;
    /* At least one, so that a mean of zero marks a cell that has had no ray. */
    int grey = MAX((rgba[0] + rgba[1] + rgba[2]) * rgba[3] / 255 * ERROR_UNITS / (3 * 255), 1);
    if (!cell->photo_mean)
        cell->photo_mean = (short)grey;
    int in_photo = grey - cell->photo_mean, in_render = in_photo;
    for (size_t channel = 0; channel < 3; channel++) {
        in_render += (error[channel] - cell->error[channel]) / 3;
        blend_into(&cell->error[channel], error[channel]);
    }
    blend_into(&cell->photo_mean, grey);
    blend_into(&cell->photo_variance, in_photo * in_photo / VARIANCE_UNIT);
    blend_into(&cell->render_variance, in_render * in_render / VARIANCE_UNIT);
    blend_into(&cell->covariance, in_photo * in_render / VARIANCE_UNIT);
}

void robust_review_rays(ray_outliers *own, const image *photo, uint32_t place, int64_t step)
{
    if ((step + place) % REVIEW_EVERY == 0)
        outliers_mark(own->cells, MIN(photo->width, RAY_CELLS), MIN(photo->height, RAY_CELLS),
                      LEAST_SOLID_IN_RAYS);
}
