/* A network's shape: its defaults, its limits, and its numbers by name. */
#ifndef MOTE_NETWORKS_SHAPE_H
#define MOTE_NETWORKS_SHAPE_H

#include "ops/hash_grid.h"
#include "ops/mlp.h"

/* Fills in the defaults, or says what is wrong. */
bool shape_complete(mote_network_shape *shape, mote_error *err);

/* These take a complete shape. */
uint32_t encoding_features(const mote_encoding *encoding);
/* It has no levels if the encoding is of another type. */
hash_grid encoding_grid(const mote_encoding *encoding);
/* It has no outputs if the network is its encodings alone. */
mlp_shape shape_layers(const mote_network_shape *shape);

typedef struct shape_number {
    char name[48]; /* as in C: "encodings[0].levels" */
    uint32_t *value;
} shape_number;

/* Each number of a shape in turn; past the last, one without a value. */
shape_number shape_number_at(mote_network_shape *shape, size_t index);

#endif
