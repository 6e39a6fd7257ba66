#include "imaging/compose.h"

#include "base/alloc.h"
#include "base/random.h"
#include "device/program.h"

static const program_spec compose_program = {"imaging/compose", .gpu_group_size = 128,
                                             .cpu_group_size = 64};

static compose_params params_for(const planes *render, colour background)
{
    return (compose_params){render->width,
                            render->height,
                            render->stride,
                            (float)SKY_SIDE / (float)render->width,
                            (float)SKY_SIDE / (float)render->height,
                            .background = {background.red, background.green, background.blue}};
}

void compose_begin(device *dev, composer *self, const planes *render, colour background,
                   const exposure *wanted, const sky_cell *sky)
{
    self->params = params_for(render, background);
    self->params.lens = wanted->lens;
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

void compose_backward(device *dev, composer *self, const planes *target, double haze_lambda,
                      planes *d_picture)
{
    const buffer cells = self->has_sky ? self->cells : (buffer){0};
    self->params.haze_weight = (float)(haze_lambda / target->width / target->height);
    LAUNCH(program_get(dev, &compose_program), "compose_backward",
           lane_items(dev, size_mul(target->stride, target->height)), ARG_BUFFER(&target->data),
           ARG_BUFFER(&cells), ARG_STRUCT(&self->params), ARG_UINT(d_picture->channels > 3),
           ARG_BUFFER(&d_picture->data));
    d_picture->channels = 4;
}

bool compose_sample(device *dev, composer *self, const planes *render, colour background,
                    const planes *target, const photo_mask *mask, uint64_t key,
                    exposure_sample *samples, mote_error *err)
{
    const buffer mask_bytes = mask->bytes ? *mask->bytes : (buffer){0};
    compose_params params = params_for(render, background);
    buffer_reserve(dev, &self->samples, EXPOSURE_SAMPLES * sizeof *samples);
    LAUNCH(program_get(dev, &compose_program), "sample_exposure", EXPOSURE_SAMPLES,
           ARG_BUFFER(&render->data), ARG_BUFFER(&target->data), ARG_BUFFER(&mask_bytes),
           ARG_UINT(mask->width), ARG_STRUCT(&mask->sampling), ARG_STRUCT(&params),
           ARG_UINT(random_below(key, 0, 256)), ARG_UINT(random_below(key, 1, 256)),
           ARG_BUFFER(&self->samples));
    return buffer_read(dev, &self->samples, 0, samples, EXPOSURE_SAMPLES * sizeof *samples, err);
}

uint64_t compose_bytes(uint32_t width, uint32_t height)
{
    return planes_bytes(width, height, 3 + 1) + EXPOSURE_SAMPLES * sizeof(exposure_sample) +
           sizeof(exposure_fit);
}

void compose_free(device *dev, composer *self)
{
    buffer *all[] = {&self->cells, &self->samples, &self->picture.data};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        buffer_free(dev, all[i]);
}
