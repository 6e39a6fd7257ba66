/* Shared by host and device: what only the networks' own kernels need. */
#ifndef MOTE_CL_OPS_MLP_LAYOUT_H
#define MOTE_CL_OPS_MLP_LAYOUT_H

/* Of a row of hidden units in the cpu family. Rows a power of two apart would evict each other. */
#define MLP_CPU_PITCH 144

/* A loss on a table in which the targets lie where the gradients by the outputs are to go. */
typedef struct mlp_loss {
    unsigned int is_squared, is_relative;
    float gradient_scale;
    unsigned int samples;
    unsigned int output_row; /* the first, in that table */
} mlp_loss;

#endif
