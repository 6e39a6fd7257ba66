#include "ops/adam.h"

#include "base/portable_math.h"
#include "device/program.h"

#include <math.h>

static const program_spec adam_program = {"ops/adam", .gpu_group_size = 256, .cpu_group_size = 64};

adam_rates adam_rates_at(double update, double beta1, double beta2, double epsilon)
{
    double first_correction = 1 - portable_pow(beta1, update);
    double root_correction = sqrt(1 - portable_pow(beta2, update));
    return (adam_rates){.first_blend = (float)(1 - beta1),
                        .second_blend = (float)(1 - beta2),
                        .step_scale = (float)(root_correction / first_correction),
                        .epsilon = (float)(epsilon * root_correction)};
}

void adam_step(device *dev, const adam_arrays *arrays, const buffer *gradients, uint64_t count,
               double rate, const adam_rates *rates)
{
    LAUNCH(program_get(dev, &adam_program), "adam_step", lane_items(dev, count),
           ARG_BUFFER(arrays->values), ARG_BUFFER(arrays->first_moments),
           ARG_BUFFER(arrays->second_moments), ARG_BUFFER(gradients), ARG_ULONG(count),
           ARG_FLOAT(rate), ARG_STRUCT(rates));
}
