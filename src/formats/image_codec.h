/* What image.c shares with the code for each format. */
#ifndef MOTE_FORMATS_IMAGE_CODEC_H
#define MOTE_FORMATS_IMAGE_CODEC_H

#include "formats/image.h"
#include "formats/reader.h"

/* Checks and records the size that a file's header gives. */
bool image_set_size(image *picture, const file_reader *reader, uint32_t width, uint32_t height,
                    mote_error *err);

/* These may leave pixels to be freed even when they fail. */
bool image_decode_png(file_reader *reader, bool with_pixels, image *picture, mote_error *err);
bool image_decode_jpeg(file_reader *reader, bool with_pixels, image *picture, mote_error *err);

#endif
