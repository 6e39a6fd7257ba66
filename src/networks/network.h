/* The inside of a mote_network: its parameters, their gradient, and Adam's state. */
#ifndef MOTE_NETWORKS_NETWORK_H
#define MOTE_NETWORKS_NETWORK_H

#include "networks/grid_sums.h"
#include "ops/mlp.h"
#include "state/state.h"

/* All but the values are empty until the network is trained. */
typedef struct parameter_array {
    uint64_t length;
    buffer values, first_moments, second_moments;
    buffer update_counts; /* of a hash grid alone */
    buffer sums;          /* of the gradient; not in the register */
    char names[4][40];    /* in the register */
} parameter_array;

typedef struct encoder {
    const mote_encoding *shape;
    uint32_t first_column;           /* of its inputs in the caller's rows */
    uint32_t input_row, feature_row; /* of the table; for the identity, the same */
    hash_grid grid;
    parameter_array entries;
    sum_scale scale;
} encoder;

typedef struct network {
    device *dev;
    mote_network_info info;
    encoder encoders[MOTE_MAX_ENCODINGS];
    mlp layers; /* without outputs if the network is its encodings alone */
    parameter_array weights;
    state_register registry;
    bool has_gradient;

    /* A table's rows for a forward pass. The gradient by each lies `height` further. */
    uint32_t feature_row, output_row, height;
    buffer table, columns, results;
    mlp_scratch scratch;
} network;

/* Takes a zeroed network, which must not move and has no parameters yet. Free it either way. */
bool network_set_up(network *net, device *dev, const mote_network_shape *shape, mote_error *err);
void network_free(network *net);
/* Frees the buffers that hold nothing, between two calls. */
void network_free_spare(network *net);

/* Small random entries, the weights of Glorot and Bengio (2010), and no biases. */
bool network_draw_parameters(network *net, uint64_t seed, mote_error *err);
/* Each hash grid's entries, then the layers' weights. */
bool network_read_parameters(network *net, float *parameters, mote_error *err);
bool network_write_parameters(network *net, const float *parameters, mote_error *err);
bool network_read_gradient(network *net, float *gradient, mote_error *err);

/* Makes room for the gradient and for Adam. */
void network_reserve_training(network *net);
void network_clear_gradient(network *net);
/* Does not wait. */
void network_step(network *net, const mote_adam *adam);

#endif
