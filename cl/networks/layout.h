/* Shared by host and device: the arguments of this folder's kernels. */
#ifndef MOTE_CL_NETWORKS_LAYOUT_H
#define MOTE_CL_NETWORKS_LAYOUT_H

/* Some columns of an array that has a row for each sample, and their rows in a table. */
typedef struct column_map {
    unsigned int width, first_column, columns;
    unsigned int height, first_row;
} column_map;

#endif
