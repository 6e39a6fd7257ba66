/* Shared by host and device: the arguments of this folder's kernels. */
#ifndef MOTE_CL_NETWORKS_LAYOUT_H
#define MOTE_CL_NETWORKS_LAYOUT_H

/* Some columns of an array that has a row for each sample, and their rows in a table. */
typedef struct column_map {
    unsigned int width, first_column, columns;
    unsigned int height, first_row;
} column_map;

typedef struct loss_form {
    unsigned int is_squared, is_relative;
    float gradient_scale;
} loss_form;

/* Keeps the divisor of a relative loss from zero. */
#define RELATIVE_LOSS_FLOOR 0.01f

#endif
