/*
 * The masks of pictures. A pixel that is made from several counts only as much as the least of
 * them, so that nothing which was masked out is ever trained on.
 */
#ifndef MOTE_DATASET_PHOTOS_MASK_H
#define MOTE_DATASET_PHOTOS_MASK_H

#include "formats/image.h"

/* Gives a picture that has none a mask of zeros. */
bool mask_create(image *picture, mote_error *err);
/* If the picture has no mask, gives it one in which every pixel counts fully. */
bool mask_ensure(image *picture, mote_error *err);

/*
 * Gives a picture that has none the mask in a file of any size. The file is stretched over
 * `width` by `height` of the picture's pixels, which may be a fraction more than it has.
 * It was drawn on the picture as this EXIF orientation turns it.
 */
bool mask_read(image *picture, const char *file, bool is_inverted, int orientation, double width,
               double height, mote_error *err);

/* Multiplies the mask by alpha, and makes the picture opaque. */
bool mask_take_alpha(image *picture, mote_error *err);

/*
 * Multiplies alpha by the mask of `outline`, which is as large. One that leaves nothing has more
 * likely failed than found nothing there, so it masks the whole picture instead.
 */
bool mask_cut_out(image *picture, const image *outline, mote_error *err);

/* Gives `result` the mask of `picture`, reduced as resample_reduce() does. */
bool mask_reduce(const image *picture, uint32_t factor, image *result, mote_error *err);

/* A cubic sample takes from every pixel that comes this near to it along both axes. */
#define MASK_REACH 1.5

/* The least of the pixels that a cubic sample is made from. */
uint8_t mask_around(const image *picture, double x, double y);

bool mask_hides_all(const image *picture);

/* Frees a mask in which every pixel counts fully. */
void mask_drop_if_full(image *picture);

#endif
