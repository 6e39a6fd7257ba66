/* Multilayer perceptrons of any size, forward and backward. */
#ifndef MOTE_OPS_MLP_H
#define MOTE_OPS_MLP_H

#include "cl/ops/layout.h"
#include "device/buffer.h"

/* They give different last bits. */
typedef enum mlp_path {
    MLP_FUSED,   /* one kernel each way, in either family for a shape that mlp_can_fuse() */
    MLP_CLBLAST, /* a library's product for each layer, for any shape */
} mlp_path;

#define MLP_PATH_NAMES "fused|clblast"

typedef struct mlp {
    mlp_shape shape;
    mlp_path path;
    const buffer *weights;
} mlp;

/*
 * Rows of a table; see MLP_BLOCK. Samples past the end of a batch must have finite inputs, and
 * zero for the gradients by their outputs.
 */
typedef struct mlp_rows {
    const buffer *table;
    mlp_place place;
} mlp_rows;

typedef struct mlp_gradients {
    mlp_rows outputs; /* given */
    mlp_rows inputs;  /* not worked out if the table is NULL */
    bool adds_to_inputs;
    buffer *weights; /* summed over the batch in a fixed order */
    bool adds_to_weights;
    /* On the fused path, this finds the outputs and their gradients, and each sample's loss. */
    const struct mlp_loss *loss;
    const buffer *losses;
} mlp_gradients;

/* A zeroed one is ready for use, by any number of networks. */
typedef struct mlp_scratch {
    buffer units, partials;
} mlp_scratch;

bool mlp_can_fuse(mlp_shape shape);
/* The cpu family fuses hidden layers of any size. */
mlp_path mlp_best_path(kernel_family family, mlp_shape shape);
uint64_t mlp_weight_count(mlp_shape shape);

/* Layers count from zero, and the last is number hidden_layers. */
typedef struct mlp_layer {
    uint32_t inputs, outputs;
    uint64_t first_weight, first_bias;
} mlp_layer;

mlp_layer mlp_layer_at(mlp_shape shape, uint32_t index);
/* Uniform within one over the root of each layer's inputs. */
void mlp_draw_weights(mlp_shape shape, uint64_t key, float *weights);

uint64_t mlp_table_bytes(uint32_t height, uint64_t samples);
/* Where a sample's value lies in a table. */
static inline size_t mlp_table_index(uint32_t height, uint32_t row, size_t sample)
{
    return (sample / MLP_BLOCK * height + row) * MLP_BLOCK + sample % MLP_BLOCK;
}

/* Makes sure of the network's path before it is relied on. Waits. */
bool mlp_check(device *dev, const mlp *net, mote_error *err);

void mlp_forward(device *dev, const mlp *net, uint32_t samples, mlp_rows inputs, mlp_rows outputs,
                 mlp_scratch *scratch);
/* It needs nothing from the forward pass but the inputs. */
void mlp_backward(device *dev, const mlp *net, uint32_t samples, mlp_rows inputs,
                  const mlp_gradients *gradients, mlp_scratch *scratch);

/* The most that each buffer of the scratch takes, for any batch on either path. */
typedef struct mlp_scratch_bytes {
    uint64_t units, partials;
} mlp_scratch_bytes;

mlp_scratch_bytes mlp_scratch_for(kernel_family family, mlp_shape shape);
void mlp_scratch_free(device *dev, mlp_scratch *scratch);

#endif
