/*
 * Small neural networks that train and run on the caller's arrays. <mote.h> includes this file.
 * See mote_network(3).
 *
 * An array is `count` rows of floats, a row for each sample, with no padding.
 */
#ifndef MOTE_NETWORK_H
#define MOTE_NETWORK_H

#ifndef MOTE_H
#error "include <mote.h> instead"
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef enum mote_encoding_type {
    MOTE_IDENTITY,  /* the inputs as they are */
    MOTE_HASH_GRID, /* 2 to 4 coordinates from 0 to 1, to trained features */
    MOTE_FREQUENCY, /* each input x, to sin(2^k pi x) and cos(2^k pi x) */
    MOTE_HARMONICS, /* a direction of any length, to its spherical harmonics */
} mote_encoding_type;

/* Turns some of a sample's inputs into features. Zeros take the defaults in brackets. */
typedef struct mote_encoding {
    mote_encoding_type type;
    uint32_t inputs;

    /* MOTE_HASH_GRID */
    uint32_t levels;             /* [8] */
    uint32_t features_per_level; /* [4], or 1, 2 or 8 */
    uint32_t log2_hashmap_size;  /* [19] of the most entries in a level */
    uint32_t base_resolution;    /* [16] of the coarsest level */
    uint32_t max_resolution;     /* [2048] of the finest */

    /* MOTE_FREQUENCY */
    uint32_t frequencies; /* [10] */

    /* MOTE_HARMONICS */
    uint32_t degree; /* [3], for (degree + 1)^2 features */
} mote_encoding;

#define MOTE_MAX_ENCODINGS 8

/*
 * Each encoding takes the next inputs. Their features pass through hidden layers with ReLU, and
 * then a linear one. With all three sizes zero, the outputs are the features themselves.
 */
typedef struct mote_network_shape {
    mote_encoding encodings[MOTE_MAX_ENCODINGS];
    uint32_t width, hidden_layers, outputs;
} mote_network_shape;

typedef struct mote_network mote_network;

/* The seed decides the first parameters. `params` may be NULL. */
mote_network *mote_network_create(const mote_network_shape *shape, uint64_t seed,
                                  const mote_device_params *params, mote_error *err);
mote_network *mote_network_open(const char *file, const mote_device_params *params,
                                mote_error *err);
/* Accepts an empty handle, and clears it. */
void mote_network_close(mote_network **handle);

typedef enum mote_saving {
    MOTE_SAVE_ALL,        /* with Adam's state, so that training goes on to the byte */
    MOTE_SAVE_PARAMETERS, /* under a third of the size */
} mote_saving;

bool mote_network_save(mote_network *net, const char *file, mote_saving what, mote_error *err);

/* The library allocates this, and a later release may add fields at the end. */
typedef struct mote_network_info {
    mote_network_shape shape; /* with its defaults filled in */
    uint32_t inputs, outputs; /* of a sample */
    uint64_t parameters;
    int64_t steps; /* that Adam has taken */
} mote_network_info;

/* It stays current, and lasts as long as the network. */
const mote_network_info *mote_network_describe(const mote_network *net);

bool mote_network_forward(mote_network *net, size_t count, const float *inputs, float *outputs,
                          mote_error *err);

/* Of an output y, for its target t. A loss is the mean over all outputs of all samples. */
typedef enum mote_loss {
    MOTE_L2,          /* (y - t)^2 */
    MOTE_L1,          /* |y - t| */
    MOTE_RELATIVE_L2, /* (y - t)^2 / (y^2 + 0.01), with no gradient through the divisor */
    MOTE_RELATIVE_L1, /* |y - t| / (|t| + 0.01) */
} mote_loss;

typedef struct mote_adam {
    double learning_rate; /* [0.01] */
    double beta1, beta2;  /* [0.9], [0.99] */
    double epsilon;       /* [1e-15] */
} mote_adam;

/* One step of Adam on a batch. `adam` may be NULL, and so may `value`, which receives the loss. */
bool mote_network_train(mote_network *net, size_t count, const float *inputs, const float *targets,
                        mote_loss loss, const mote_adam *adam, double *value, mote_error *err);

/*
 * For a loss of your own, from its gradient by the outputs. Adds to the gradient by the parameters,
 * and fills `d_inputs` unless that is NULL. It needs no forward pass before it.
 */
bool mote_network_backward(mote_network *net, size_t count, const float *inputs,
                           const float *d_outputs, float *d_inputs, mote_error *err);
/* Applies the gradient that has been summed, and clears it. `adam` may be NULL. */
bool mote_network_step(mote_network *net, const mote_adam *adam, mote_error *err);

/* For an optimiser of your own. Setting the parameters clears the gradient. */
bool mote_network_get_parameters(mote_network *net, float *parameters, mote_error *err);
bool mote_network_set_parameters(mote_network *net, const float *parameters, mote_error *err);
bool mote_network_get_gradient(mote_network *net, float *d_parameters, mote_error *err);

#ifdef __cplusplus
}
#endif

#endif
