/* Products of matrices of any size, by CLBlast. See device.h for how failures are reported. */
#ifndef MOTE_DEVICE_GEMM_H
#define MOTE_DEVICE_GEMM_H

#include "cl/device/layout.h"
#include "device/buffer.h"

/* Row-major matrices of floats at even steps through a buffer. Factors may have a step of zero. */
typedef struct matrices {
    const buffer *data;
    uint64_t first, pitch, step;
    bool is_transposed; /* for a factor: what is stored is its transpose */
} matrices;

/* Queues product = left x right, or += with `adds`. It takes no memory of its own. */
void gemm(device *dev, gemm_size size, matrices left, matrices right, matrices product, bool adds);

/* The same by mote's plain kernel, which takes each entry's terms in order, with fma(). */
void gemm_own(device *dev, gemm_size size, matrices left, matrices right, matrices product,
              bool adds);

/*
 * Waits for products of this size with known answers: some versions multiply wrongly. CLBlast
 * leaves fusing to the compiler, so where equal bytes are promised and its bits are not
 * gemm_own()'s, gemm() turns to that from now on.
 */
bool gemm_check(device *dev, gemm_size size, mote_error *err);

#endif
