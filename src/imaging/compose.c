#include "imaging/compose.h"

#include "base/alloc.h"
#include "device/program.h"
#include "ops/rows.h"

static const program_spec compose_program = {"imaging/compose", .gpu_group_size = 128,
                                             .cpu_group_size = 1};

void compose_begin(device *dev, composer *self, const planes *render, colour background,
                   const exposure *wanted, const sky_cell *sky)
{
    self->params = (compose_params){render->width,
                                    render->height,
                                    render->stride,
                                    (float)SKY_SIDE / (float)render->width,
                                    (float)SKY_SIDE / (float)render->height,
                                    {background.red, background.green, background.blue},
                                    .lens = wanted->lens};
    vec3_store(wanted->gain, self->params.gain);
    self->has_sky = sky;
    if (!sky)
        return;
    buffer_reserve(dev, &self->cells, SKY_CELLS * sizeof *sky);
    buffer_send(dev, &self->cells, 0, sky, SKY_CELLS * sizeof *sky);
}

void compose(device *dev, const composer *self, const planes *render, const planes *picture)
{
    const buffer cells = self->has_sky ? self->cells : (buffer){0};
    LAUNCH(program_get(dev, &compose_program), "compose",
           lane_items(dev, size_mul(render->stride, render->height)), ARG_BUFFER(&render->data),
           ARG_BUFFER(&cells), ARG_STRUCT(&self->params), ARG_BUFFER(&picture->data));
}

static uint64_t strip_count(uint32_t width, uint32_t height)
{
    return planes_bytes(width, (uint32_t)divide_up(height, COMPOSE_STRIP), 1) / sizeof(float);
}

void compose_backward(device *dev, composer *self, const planes *render, const planes *target,
                      double haze_lambda, planes *d_picture)
{
    const buffer cells = self->has_sky ? self->cells : (buffer){0};
    uint64_t strips = strip_count(render->width, render->height);
    self->params.haze_weight = (float)(haze_lambda / render->width / render->height);
    buffer_reserve(dev, &self->sums, strips * EXPOSURE_SUMS * sizeof(float));
    LAUNCH(program_get(dev, &compose_program), "compose_backward", lane_items(dev, strips),
           ARG_BUFFER(&render->data), ARG_BUFFER(&target->data), ARG_BUFFER(&cells),
           ARG_STRUCT(&self->params), ARG_UINT(d_picture->channels > 3),
           ARG_BUFFER(&d_picture->data), ARG_BUFFER(&self->sums));
    d_picture->channels = 4;
    rows_sum(dev, &self->sums, (uint32_t)strips, EXPOSURE_SUMS, &self->sum_scratch);
}

uint64_t compose_bytes(uint32_t width, uint32_t height)
{
    return planes_bytes(width, height, 3 + 1) +
           2 * strip_count(width, height) * EXPOSURE_SUMS * sizeof(float);
}

void compose_free(device *dev, composer *self)
{
    buffer *all[] = {&self->cells, &self->sums, &self->sum_scratch, &self->picture.data};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        buffer_free(dev, all[i]);
}
