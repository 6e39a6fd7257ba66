/* Random parameters to start training from. These wait. */
#ifndef MOTE_OPS_DRAW_H
#define MOTE_OPS_DRAW_H

#include "ops/mlp.h"

/* Some floats of an array, uniformly between plus and minus `size`. */
bool draw_uniform(device *dev, buffer *values, uint64_t first, uint64_t count, double size,
                  uint64_t key, mote_error *err);
/* The weights of Glorot and Bengio (2010). Biases are left as they are. */
bool draw_glorot(device *dev, buffer *weights, mlp_shape shape, uint64_t key, mote_error *err);

#endif
