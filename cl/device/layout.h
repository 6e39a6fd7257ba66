/* Shared by host and device: the kernel arguments of this folder. */
#ifndef MOTE_CL_DEVICE_LAYOUT_H
#define MOTE_CL_DEVICE_LAYOUT_H

typedef struct gemm_size {
    unsigned int rows, columns, terms; /* of each product */
    unsigned int count;
} gemm_size;

/* In floats. */
typedef struct matrix_strides {
    unsigned int first, matrix, row, column;
} matrix_strides;

#endif
