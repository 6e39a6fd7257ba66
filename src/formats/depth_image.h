/* Files with one number for each pixel: depth maps, and their confidence. */
#ifndef MOTE_FORMATS_DEPTH_IMAGE_H
#define MOTE_FORMATS_DEPTH_IMAGE_H

#include "base/text.h"
#include "formats/reader.h"

/* A zeroed one is empty. */
typedef struct depth_image {
    uint32_t width, height;
    float *values; /* as stored, in rows from the top */
    bool is_real;  /* the file holds floats, not whole numbers */
} depth_image;

/*
 * PNG, PFM, .npy, OpenEXR, or Record3D's .depth and .conf. Those two do not state their size, which
 * then follows from `aspect`, the width over the height. Free the values either way.
 */
bool depth_image_read(const char *file, double aspect, depth_image *picture, mote_error *err);

/* Appends a PFM of values in rows from the top. */
bool depth_encode_pfm(const float *values, uint32_t width, uint32_t height, text_buffer *bytes,
                      mote_error *err);

/* For the code of each format. */

/* Checks the size against the bytes in the file, which may be packed `ratio` times. */
bool depth_image_create(depth_image *picture, uint64_t width, uint64_t height,
                        const file_reader *reader, uint64_t ratio, mote_error *err);
bool depth_decode_png(file_reader *reader, depth_image *picture, mote_error *err);
bool depth_decode_exr(file_reader *reader, depth_image *picture, mote_error *err);

#endif
