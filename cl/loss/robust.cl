/* The two ends of the robust loss for pictures; src/loss/outliers.c decides between them. */
#define SCALAR_LANES
#include "base/maths.h"
#include "loss/layout.h"

INLINE short covariance_of(int sum_of_products, int first_sum, int second_sum, int count)
{
    return (short)((sum_of_products - first_sum / count * second_sum -
                    first_sum % count * second_sum / count) /
                   (count * VARIANCE_UNIT));
}

/* From an even sample of each cell's pixels. Whole numbers make the sums exact. */
KERNEL measure_cells(global const float *restrict render, global const float *restrict target,
                     cell_layout grid, global error_cell *restrict cells)
{
    uint index = get_global_id(0), row = index / grid.across;
    if (row >= grid.down)
        return;
    uint left = (index - row * grid.across) * grid.side, top = row * grid.side;
    uint right = min(left + grid.side, grid.width), bottom = min(top + grid.side, grid.height);
    uint step = divide_up(grid.side, CELL_SAMPLES);
    int errors[3] = {0, 0, 0};
    int count = divide_up(right - left, step) * divide_up(bottom - top, step);
    int photo_sum = 0, render_sum = 0, photo_squares = 0, render_squares = 0, products = 0;
    for (uint y = top; y < bottom; y += step) {
        for (uint x = left; x < right; x += step) {
            int photo_grey = 0, render_grey = 0;
            UNROLL
            for (uint channel = 0; channel < 3; channel++) {
                size_t at = ((size_t)channel * grid.height + y) * grid.stride + x;
                int drawn = (int)(within(render[at], 0.0f, 1.0f) * ERROR_UNITS);
                int wanted = (int)(target[at] * ERROR_UNITS);
                errors[channel] += drawn - wanted;
                photo_grey += wanted;
                render_grey += drawn;
            }
            photo_grey /= 3;
            render_grey /= 3;
            photo_sum += photo_grey;
            render_sum += render_grey;
            photo_squares += photo_grey * photo_grey;
            render_squares += render_grey * render_grey;
            products += photo_grey * render_grey;
        }
    }
    global error_cell *own = cells + index;
    UNROLL
    for (uint channel = 0; channel < 3; channel++)
        own->error[channel] = (short)(errors[channel] / count);
    own->is_outlier = 0;
    own->photo_mean = (short)(photo_sum / count);
    own->photo_variance = covariance_of(photo_squares, photo_sum, photo_sum, count);
    own->render_variance = covariance_of(render_squares, render_sum, render_sum, count);
    own->covariance = covariance_of(products, photo_sum, render_sum, count);
}

/* A work-item takes one row of a cell. */
KERNEL fade_outliers(global const error_cell *restrict cells, cell_layout grid,
                     global float *restrict gradient)
{
    uint index = get_global_id(0), y = index / grid.across, column = index - y * grid.across;
    if (y >= grid.height || !cells[y / grid.side * grid.across + column].is_outlier)
        return;
    uint left = column * grid.side, right = min(left + grid.side, grid.width);
    for (uint channel = 0; channel < 3; channel++)
        for (uint x = left; x < right; x++)
            gradient[((size_t)channel * grid.height + y) * grid.stride + x] *= OUTLIER_WEIGHT;
}
