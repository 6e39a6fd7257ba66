/* The sky behind a picture, and its exposure. */
#include "imaging/compose.h"
#include "selftest/checks.h"
#include "selftest/reference_ops.h"

enum {
    WIDTH = 83,
    HEIGHT = 37,
    PIXELS = WIDTH * HEIGHT,
};

#define HAZE_LAMBDA (0.25 * PIXELS)

static const double background[3] = {0.25, 0.5, 0.875}, gains[3] = {1.25, 0.75, 1.125};

/* One pixel, with all that its part of the loss depends on. */
typedef struct plain_pixel {
    double render[4], terms[VIGNETTE_TERMS];
    double x, y, sky[3];
    uint32_t kind;
    const double *d_picture; /* by colours and alpha */
} plain_pixel;

static double gain_of(const plain_pixel *own, size_t channel)
{
    return gains[channel] * reference_vignette(own->terms, WIDTH, HEIGHT, own->x, own->y);
}

static double light_of(const plain_pixel *own, size_t channel)
{
    return own->render[channel] - (1 - own->render[3]) * background[channel];
}

static double behind(const plain_pixel *own, size_t channel)
{
    return own->kind == SKY_NONE ? background[channel] : gain_of(own, channel) * own->sky[channel];
}

static double composed(const plain_pixel *own, size_t channel)
{
    return gain_of(own, channel) * light_of(own, channel) +
           (1 - own->render[3]) * behind(own, channel);
}

static double loss_of(void *context)
{
    const plain_pixel *own = context;
    double loss = own->d_picture[3] * own->render[3];
    for (size_t channel = 0; channel < 3; channel++)
        loss += own->d_picture[channel] * composed(own, channel);
    return loss;
}

/* The vignette is learnt from the scene's light alone. */
static double loss_of_light(void *context)
{
    const plain_pixel *own = context;
    double loss = 0;
    for (size_t channel = 0; channel < 3; channel++)
        loss += own->d_picture[channel] * gain_of(own, channel) * light_of(own, channel);
    return loss;
}

static void look_up(const sky_cell *cells, plain_pixel *own)
{
    double x = own->x * SKY_SIDE / WIDTH, y = own->y * SKY_SIDE / HEIGHT;
    /* A pixel on the border of two cells goes by the rounding of floats. */
    size_t own_column = (size_t)((float)own->x * ((float)SKY_SIDE / WIDTH));
    size_t own_row = (size_t)((float)own->y * ((float)SKY_SIDE / HEIGHT));
    own->kind = cells[own_row * SKY_SIDE + own_column].kind;
    x = fmin(fmax(x - 0.5, 0), SKY_SIDE - 1);
    y = fmin(fmax(y - 0.5, 0), SKY_SIDE - 1);
    for (size_t row = (size_t)y; row <= (size_t)ceil(y); row++)
        for (size_t column = (size_t)x; column <= (size_t)ceil(x); column++)
            for (size_t channel = 0; channel < 3; channel++)
                own->sky[channel] += (1 - fabs(x - (double)column)) * (1 - fabs(y - (double)row)) *
                                     cells[row * SKY_SIDE + column].colour[channel];
}

static sky_cell *sample_cells(workspace *space)
{
    sky_cell *cells = lend_memory(space, SKY_CELLS, sizeof *cells);
    for (size_t i = 0; i < SKY_CELLS; i++) {
        for (size_t channel = 0; channel < 3; channel++)
            cells[i].colour[channel] = (float)sample_real(space, 0.3, 0.6);
        /* Whole vectors without sky too, and one cell in the middle of a vector. */
        cells[i].kind = i % SKY_SIDE < 40 ? sample_bits(space) % 4 : i % SKY_SIDE == 52;
    }
    return cells;
}

static void add_fit(const plain_pixel *own, const double *target, double *sums)
{
    for (size_t i = 0; i < 3; i++) {
        double exposed = gain_of(own, i) * light_of(own, i), error = target[i] - composed(own, i);
        double weight = pow(own->render[3], 2) / (1 + pow(error / EXPOSURE_ERROR_SCALE, 2));
        weight *= own->d_picture[i] != 0 && target[i] < 0.99;
        sums[EXPOSURE_PULL + i] += weight * exposed * error;
        sums[EXPOSURE_MASS + i] += weight * exposed * exposed;
    }
}

static void release_composer(device *dev, void *object)
{
    compose_free(dev, object);
}

static void check_with(trial *test, const sky_cell *cells, uint32_t gradient_planes)
{
    static const double terms[VIGNETTE_TERMS] = {-0.25, 0.125};
    workspace *space = test->space;
    const double *render = sample_reals(space, 4 * (size_t)PIXELS, 0, 1);
    double *d_picture = sample_reals(space, 4 * (size_t)PIXELS, -1, 1);
    double *target = sample_reals(space, 3 * (size_t)PIXELS, 0, 0.98);
    plain_pixel *pixels = lend_memory(space, PIXELS, sizeof *pixels);
    for (size_t i = 0; i < PIXELS; i++) {
        size_t row = i / WIDTH;
        plain_pixel *own = &pixels[i];
        *own = (plain_pixel){.terms = {terms[0], terms[1]},
                             .x = (double)(i % WIDTH) + 0.5,
                             .y = (double)row + 0.5,
                             .d_picture = d_picture + 4 * i};
        if (cells)
            look_up(cells, own);
        for (size_t k = 0; k < 4; k++)
            own->render[k] = render[4 * i + k];
        /* Every other pixel matches what is behind it; the rest are clipped in red. */
        for (size_t k = 0; k < 3; k++)
            target[3 * i + k] = i % 2 ? (float)behind(own, k) : k ? target[3 * i + k] : 1;
        d_picture[4 * i + 1] *= i % 5 != 0;
    }
    const planes *drawn = lend_channels(space, render, WIDTH, HEIGHT, 4);
    const planes *picture = lend_planes(space, NULL, WIDTH, HEIGHT);
    planes *gradient = lend_channels(space, d_picture, WIDTH, HEIGHT, 4);
    gradient->channels = gradient_planes;
    composer *own = lend_object(space, sizeof *own, release_composer);
    exposure wanted = {vec3_of(gains),
                       lens_vignette(terms, &(camera){.width = WIDTH, .height = HEIGHT})};
    compose_begin(space->dev, own, drawn,
                  (colour){(float)background[0], (float)background[1], (float)background[2], 0},
                  &wanted, cells);
    compose(space->dev, own, drawn, picture);
    compose_backward(space->dev, own, drawn, lend_planes(space, target, WIDTH, HEIGHT), HAZE_LAMBDA,
                     gradient);

    const float *colours = fetch_pixels(space, picture, 3);
    const float *d_render = fetch_pixels(space, gradient, 4);
    double sums[EXPOSURE_SUMS] = {0};
    for (size_t i = 0; i < PIXELS; i++) {
        plain_pixel *pixel = &pixels[i];
        d_picture[4 * i + 3] *= gradient_planes > 3;
        bool shows_sky = pixel->kind == SKY_CLEAR || (pixel->kind == SKY_EDGE && i % 2);
        for (size_t k = 0; k < 4; k++) {
            if (k < 3)
                expect_near(test, "colour", 3 * i + k, colours[3 * i + k], composed(pixel, k),
                            2e-5);
            expect_near(test, "gradient by the render", 4 * i + k, d_render[4 * i + k],
                        reference_slope(loss_of, pixel, &pixel->render[k]) +
                            (k == 3 && shows_sky ? HAZE_LAMBDA / PIXELS : 0),
                        1e-4);
        }
        add_fit(pixel, target + 3 * i, sums);
        for (size_t k = 0; k < VIGNETTE_TERMS; k++)
            sums[EXPOSURE_BY_VIGNETTE + k] +=
                reference_slope(loss_of_light, pixel, &pixel->terms[k]);
    }
    const float *found = fetch_floats(space, &own->sums, EXPOSURE_SUMS);
    for (size_t k = 0; k < EXPOSURE_SUMS; k++)
        expect_near(test, "sum for the exposure", k, found[k], sums[k], 2e-3);
}

void check_compose(trial *test)
{
    check_with(test, sample_cells(test->space), 4);
    check_with(test, NULL, 3);
}
