/* The encodings of a network's inputs, in plain C. */
#ifndef MOTE_SELFTEST_REFERENCE_ENCODINGS_H
#define MOTE_SELFTEST_REFERENCE_ENCODINGS_H

#include "ops/hash_grid.h"
#include "selftest/workspace.h"

/* Returns how far the position is from the nearest face of a cell, where gradients jump. */
double reference_hash_grid(const hash_grid *grid, const double *entries, const double *position,
                           double *features);
/* Adds one sample's part of the gradient by the entries. */
void reference_scatter(const hash_grid *grid, const double *position, const double *d_features,
                       double *d_entries);

/* A grid's gradients, in whichever form the family sums them. */
void send_grid_sums(workspace *space, buffer *target, const double *sums, size_t count,
                    double units);
double *fetch_grid_sums(workspace *space, const buffer *source, size_t count, double units);

#endif
