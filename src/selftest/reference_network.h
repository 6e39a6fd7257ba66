/* A whole network in plain C, on a batch of random samples. */
#ifndef MOTE_SELFTEST_REFERENCE_NETWORK_H
#define MOTE_SELFTEST_REFERENCE_NETWORK_H

#include "selftest/trial.h"

/* What a network works out, in the caller's layout. */
typedef struct network_answers {
    float *outputs, *d_inputs, *d_parameters;
    double loss;
} network_answers;

/* No sample is so near a kink that rounding could choose the side. */
typedef struct network_case {
    mote_network_info info;
    size_t count;
    float *parameters, *inputs, *targets;
    float *d_outputs; /* of the loss */
    network_answers expected;
} network_case;

network_case sample_network_case(workspace *space, const mote_network_shape *shape, size_t count,
                                 mote_loss loss);
network_answers lend_network_answers(workspace *space, const network_case *given);
/* The gradient by the parameters is to be so many `times` the loss's. */
void expect_network_answers(trial *test, const network_case *given, const network_answers *found,
                            double times);

#endif
