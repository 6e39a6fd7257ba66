/* The encodings that have nothing to train. They take whole blocks of a table, as networks do. */
#ifndef MOTE_OPS_ENCODINGS_H
#define MOTE_OPS_ENCODINGS_H

#include "cl/ops/encoding_layout.h"
#include "device/buffer.h"

typedef enum encoding_pass {
    ENCODE,
    BACK_TO_INPUTS, /* after ENCODE, from the gradients by the features */
} encoding_pass;

/* For each input, and each frequency from the lowest: a sine, then a cosine. */
void frequency_encoding(device *dev, encoding_pass pass, uint32_t inputs, uint32_t frequencies,
                        uint32_t samples, const buffer *table, encoding_rows rows);
/* The first `terms` harmonics of a direction of any length. */
void harmonics_encoding(device *dev, encoding_pass pass, uint32_t terms, uint32_t samples,
                        const buffer *table, encoding_rows rows);

#endif
