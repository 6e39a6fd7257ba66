/* The L1 and L2 losses of a network's outputs, plain or relative. */
#ifndef MOTE_CL_OPS_MLP_LOSS_H
#define MOTE_CL_OPS_MLP_LOSS_H

#include "ops/mlp_layout.h"
#include "ops/table.h"

/* Keeps the divisor of a relative loss from zero. */
#define RELATIVE_LOSS_FLOOR 0.01f

/*
 * Stores the losses of the lanes' samples, and replaces their targets by gradients. The relative L2
 * loss is that of Noise2Noise (Lehtinen et al. 2018), which noisy targets do not bias.
 */
INLINE void compare_outputs(mlp_loss loss, global float *table, mlp_place targets, uint outputs,
                            size_t first, global float *losses)
{
    global float *sample = table + sample_start(targets.height, first);
    vint is_real = are_below(first, loss.samples);
    vfloat sum = 0.0f;
    for (uint i = 0; i < outputs; i++) {
        vfloat output = ROW_LANES(sample, loss.output_row + i);
        vfloat target = ROW_LANES(sample, targets.first + i);
        vfloat error = output - target, weight = 1.0f;
        if (loss.is_relative)
            weight = quotient(1.0f, (loss.is_squared ? output * output : magnitude(target)) +
                                        RELATIVE_LOSS_FLOOR);
        vfloat sign = error > 0.0f ? (vfloat)1.0f : error < 0.0f ? (vfloat)-1.0f : (vfloat)0.0f;
        vfloat slope = weight * (loss.is_squared ? error : sign);
        sum = fused(slope, error, sum);
        ROW_LANES(sample, targets.first + i) = is_real ? slope * loss.gradient_scale : (vfloat)0.0f;
    }
    GLOBAL_LANES(losses + first) = sum;
}

#endif
