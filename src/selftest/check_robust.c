/* The robust loss for pictures. */
#include "loss/robust.h"
#include "selftest/checks.h"
#include "selftest/reference_ops.h"

#include <math.h>

static void release_outliers(device *dev, void *object)
{
    buffer_free(dev, &((picture_outliers *)object)->on_device);
}

typedef struct plain_cell {
    double error[3], photo, render, photo_square, render_square, product; /* means */
} plain_cell;

static plain_cell reference_cell(const picture_pair *pair, size_t side, size_t left, size_t top)
{
    size_t step = divide_up(side, CELL_SAMPLES);
    size_t right = MIN(left + side, pair->width), bottom = MIN(top + side, pair->height);
    double share = 1 / (double)(divide_up(right - left, step) * divide_up(bottom - top, step));
    plain_cell cell = {0};
    for (size_t y = top; y < bottom; y += step) {
        for (size_t x = left; x < right; x += step) {
            double photo = 0, render = 0;
            for (size_t channel = 0; channel < 3; channel++) {
                size_t sample = 3 * (y * pair->width + x) + channel;
                double drawn = fmin(fmax(pair->render[sample], 0), 1);
                cell.error[channel] += share * (drawn - pair->target[sample]);
                photo += pair->target[sample] / 3;
                render += drawn / 3;
            }
            cell.photo += share * photo;
            cell.render += share * render;
            cell.photo_square += share * photo * photo;
            cell.render_square += share * render * render;
            cell.product += share * photo * render;
        }
    }
    return cell;
}

static void expect_cell(trial *test, size_t index, const error_cell *actual, plain_cell cell)
{
    const double unit = 1.0 / ERROR_UNITS, square = VARIANCE_UNIT * unit * unit;
    for (size_t channel = 0; channel < 3; channel++)
        expect_near(test, "a cell's error", index, actual->error[channel] * unit,
                    cell.error[channel], 3 * unit);
    expect_near(test, "its mean", index, actual->photo_mean * unit, cell.photo, 3 * unit);
    expect_near(test, "the photo's variance", index, actual->photo_variance * square,
                cell.photo_square - cell.photo * cell.photo, unit);
    expect_near(test, "the render's variance", index, actual->render_variance * square,
                cell.render_square - cell.render * cell.render, unit);
    expect_near(test, "their covariance", index, actual->covariance * square,
                cell.product - cell.photo * cell.render, unit);
}

/* The target is the render with a little noise, but is dark in its last fifth. */
static void check_robust_with(trial *test, uint32_t width, uint32_t height)
{
    workspace *space = test->space;
    size_t samples = (size_t)3 * width * height;
    double *render = sample_reals(space, samples, 0.5, 1.1);
    double *target = sample_reals(space, samples, -0.05, 0);
    const double *slopes = sample_reals(space, samples, -1, 1);
    for (size_t i = 0; i < samples; i++)
        target[i] = 5 * (i / 3 % width) >= (size_t)4 * width
                        ? 0.125
                        : (float)(target[i] + fmin(render[i], 1));
    picture_outliers *found = lend_object(space, sizeof *found, release_outliers);
    planes *gradient = lend_planes(space, slopes, width, height);
    robust_fade_picture(space->dev, found, lend_planes(space, render, width, height),
                        lend_planes(space, target, width, height), gradient);
    const float *faded = fetch_pixels(space, gradient, 3);

    cell_layout grid = robust_cell_layout(gradient);
    picture_pair pair = {width, height, render, target};
    for (size_t i = 0; i < (size_t)grid.across * grid.down; i++)
        expect_cell(test, i, &found->cells[i],
                    reference_cell(&pair, grid.side, i % grid.across * grid.side,
                                   i / grid.across * grid.side));
    for (size_t i = 0; i < samples; i++) {
        size_t x = i / 3 % width, y = i / 3 / width;
        bool is_outlier = found->cells[y / grid.side * grid.across + x / grid.side].is_outlier;
        if (2 * x < width || 5 * x >= (size_t)4 * width)
            expect_equal(test, "is an outlier", i, is_outlier, 2 * x >= width);
        expect_near(test, "faded gradient", i, faded[i],
                    slopes[i] * (is_outlier ? OUTLIER_WEIGHT : 1), 0);
    }
}

/* The second has cells so large that they are sampled. */
void check_robust(trial *test)
{
    check_robust_with(test, 61, 7);
    check_robust_with(test, 401, 11);
}
