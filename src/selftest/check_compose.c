/* The sky behind a picture, and its exposure. */
#include "base/random.h"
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

#define BACKGROUND ((colour){(float)background[0], (float)background[1], (float)background[2], 0})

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
        /* Every other pixel matches what is behind it; the rest are too red. */
        for (size_t k = 0; k < 3; k++)
            target[3 * i + k] = i % 2 ? (float)behind(own, k) : k ? target[3 * i + k] : 1;
    }
    const planes *drawn = lend_channels(space, render, WIDTH, HEIGHT, 4);
    const planes *picture = lend_planes(space, NULL, WIDTH, HEIGHT);
    planes *gradient = lend_channels(space, d_picture, WIDTH, HEIGHT, 4);
    gradient->channels = gradient_planes;
    composer *own = lend_object(space, sizeof *own, release_composer);
    exposure wanted = {vec3_of(gains),
                       lens_vignette(terms, &(camera){.width = WIDTH, .height = HEIGHT})};
    compose_begin(space->dev, own, drawn, BACKGROUND, &wanted, cells);
    compose(space->dev, own, drawn, picture);
    compose_backward(space->dev, own, lend_planes(space, target, WIDTH, HEIGHT), HAZE_LAMBDA,
                     gradient);

    const float *colours = fetch_pixels(space, picture, 3);
    const float *d_render = fetch_pixels(space, gradient, 4);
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
    }
}

static void check_sampling(trial *test)
{
    enum {
        FACTOR = 2,
        KEY = 5
    };
    workspace *space = test->space;
    const double *render = sample_reals(space, 4 * (size_t)PIXELS, 0.8, 1);
    const double *target = sample_reals(space, 3 * (size_t)PIXELS, 0.8, 1);
    uint8_t *mask = lend_memory(space, PIXELS, (size_t)FACTOR * FACTOR);
    for (size_t i = 0; i < (size_t)PIXELS * FACTOR * FACTOR; i++)
        mask[i] = i % 7 ? 255 : 0;
    exposure_sample *samples = lend_memory(space, EXPOSURE_SAMPLES, sizeof *samples);
    photo_mask on_device = {lend_buffer(space, mask, (size_t)PIXELS * FACTOR * FACTOR),
                            WIDTH * FACTOR, box_filter(FACTOR)};
    workspace_require(space, compose_sample(space->dev,
                                            lend_object(space, sizeof(composer), release_composer),
                                            lend_channels(space, render, WIDTH, HEIGHT, 4),
                                            BACKGROUND, lend_planes(space, target, WIDTH, HEIGHT),
                                            &on_device, KEY, samples, &space->failure));
    for (size_t i = 0; i < EXPOSURE_SAMPLES; i++) {
        size_t down = i / EXPOSURE_SIDE;
        size_t x = (size_t)(((double)(i % EXPOSURE_SIDE) + random_below(KEY, 0, 256) / 256.0) *
                            WIDTH / EXPOSURE_SIDE);
        size_t y =
            (size_t)(((double)down + random_below(KEY, 1, 256) / 256.0) * HEIGHT / EXPOSURE_SIDE);
        const double *drawn = render + 4 * (y * WIDTH + x), *wanted = target + 3 * (y * WIDTH + x);
        bool counts = drawn[3] >= LEAST_SAMPLE_ALPHA && mask[(y * WIDTH * FACTOR + x) * FACTOR];
        for (size_t k = 0; k < 3; k++) {
            double plain = (1 - drawn[3]) * background[k];
            expect_near(test, "sampled light", i, samples[i].light[k], drawn[k] - plain, 1e-6);
            expect_near(test, "sampled photo", i, samples[i].wanted[k], wanted[k] - plain, 1e-6);
            counts &= wanted[k] < CLIPPED_LEVEL;
        }
        expect_equal(test, "sample's weight", i, samples[i].weight, counts);
        expect_equal(test, "sample's place", i, samples[i].x == x && samples[i].y == y, true);
    }
}

void check_compose(trial *test)
{
    check_with(test, sample_cells(test->space), 4);
    check_with(test, NULL, 3);
    check_sampling(test);
}
