/* Writing NumPy's .npz: an uncompressed zip with an .npy file for each array. */
#ifndef MOTE_FORMATS_NPZ_H
#define MOTE_FORMATS_NPZ_H

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct npz_array {
    const char *name;
    char kind; /* 'f' or 'i' */
    uint32_t item_size;
    uint32_t shape[3]; /* up to the first zero; none at all for a scalar */
    /* One of these. The function gives `count` whole slices across the first axis. */
    const void *data;
    bool (*fetch)(void *user, uint32_t first, uint32_t count, void *slices, mote_error *err);
} npz_array;

/* Holds a piece of one array at a time. The file appears whole or not at all. */
bool npz_write(const char *file, const npz_array *arrays, size_t count, void *user,
               mote_error *err);

#endif
