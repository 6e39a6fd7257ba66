/* Which errors are taken for passers-by. */
#include "support/support.h"

#include "loss/robust.h"

#include <math.h>
#include <string.h>

enum {
    ACROSS = 48,
    DOWN = 36,
    WIDTH = 96,
    HEIGHT = 64,
};

static error_cell cells[DOWN][ACROSS];

/* On top of a little noise, with variances of 100. Gives the count of outliers. */
static size_t mark(double (*error_at)(int x, int y), short covariance)
{
    for (int y = 0; y < DOWN; y++) {
        for (int x = 0; x < ACROSS; x++) {
            short error = (short)(ERROR_UNITS * (error_at(x, y) + 0.01 * sin(7 * x + 3 * y * y)));
            cells[y][x] =
                (error_cell){{error, error, (short)-error}, 1, 2000, 100, 100, covariance};
        }
    }
    bool has_any = outliers_mark(cells[0], ACROSS, DOWN, 5);
    size_t count = 0;
    for (int y = 0; y < DOWN; y++)
        for (int x = 0; x < ACROSS; x++)
            count += cells[y][x].is_outlier != 0;
    assert_int_equal(has_any, count > 0);
    return count;
}

static double figure(int x, int y)
{
    return x >= 10 && x < 15 && y >= 20 ? 0.2 : 0;
}

static double shadow(int x, int y)
{
    return 0.4 * exp(-((x - 20) * (x - 20) + (y - 20) * (y - 20)) / 60.0);
}

static double misplaced_edge(int x, int y)
{
    return x == y / 2 + 10 ? 0.4 : 0;
}

static double nothing_learnt(int x, int y)
{
    return 0.1 + 0.1 * ((x / 6 + y / 6) % 3);
}

static void a_figure_is_an_outlier_with_a_margin(void **unused)
{
    (void)unused;
    assert_int_equal(mark(figure, 10), 7 * 17);
    assert_true(cells[19][9].is_outlier && cells[DOWN - 1][15].is_outlier);
}

static void other_errors_are_not(void **unused)
{
    (void)unused;
    assert_int_equal(mark(figure, 80), 0); /* gloss */
    assert_int_equal(mark(shadow, 10), 0);
    assert_int_equal(mark(misplaced_edge, 10), 0);
    assert_int_equal(mark(nothing_learnt, 10), 0);
}

static void a_grid_may_be_one_cell(void **unused)
{
    (void)unused;
    error_cell only = {{ERROR_UNITS, -ERROR_UNITS, ERROR_UNITS}, .is_outlier = 1};
    assert_false(outliers_mark(&only, 1, 1, 1) || only.is_outlier);
}

/* The left has detail that is as wrong as the figure, but either way. */
static void cast_rays(ray_outliers *own, const image *photo, short error_of_figure)
{
    for (int64_t step = 0; step < 32; step++) {
        for (uint32_t y = 0; y < HEIGHT; y++) {
            for (uint32_t x = 0; x < WIDTH; x++) {
                short error = (short)(x >= 20 ? 30 : (x + y) % 2 ? 800 : -800);
                if (x > 50 && x < 70 && y > 20)
                    error = error_of_figure;
                ray_pixel pixel = {
                    .x = (uint16_t)x, .y = (uint16_t)y, .error = {error, error, error}};
                memcpy(pixel.rgba, photo->pixels + 4 * ((size_t)y * WIDTH + x), sizeof pixel.rgba);
                if ((x / 2 + y + step) % 4 == 0)
                    robust_note_ray(own, photo, &pixel);
            }
        }
        robust_review_rays(own, photo, 5, step);
    }
}

static void rays_find_a_figure_and_forget_it(void **unused)
{
    (void)unused;
    static ray_outliers own;
    static uint8_t pixels[4 * WIDTH * HEIGHT];
    memset(pixels, 255, sizeof pixels);
    const image photo = {WIDTH, HEIGHT, .pixels = pixels};
    cast_rays(&own, &photo, 800);
    assert_close(robust_ray_weight(&own, &photo, 60, 40), OUTLIER_WEIGHT, 0);
    assert_close(robust_ray_weight(&own, &photo, 10, 40), 1, 0);
    assert_close(robust_ray_weight(&own, &photo, WIDTH - 1, HEIGHT - 1), 1, 0);
    cast_rays(&own, &photo, 0);
    assert_close(robust_ray_weight(&own, &photo, 60, 40), 1, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_figure_is_an_outlier_with_a_margin),
        cmocka_unit_test(other_errors_are_not),
        cmocka_unit_test(a_grid_may_be_one_cell),
        cmocka_unit_test(rays_find_a_figure_and_forget_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
