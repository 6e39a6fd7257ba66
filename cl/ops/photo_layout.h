/* Shared by host and device. */
#ifndef MOTE_CL_OPS_PHOTO_LAYOUT_H
#define MOTE_CL_OPS_PHOTO_LAYOUT_H

/*
 * How a picture is taken from a photo. Its pixel (x, y) is the mean of a square of the photo's,
 * `box` on a side, whose corner is (left + x step, top + y step).
 */
typedef struct photo_sampling {
    unsigned int box, step, left, top;
} photo_sampling;

/* The index of that corner, in a photo of that width. */
#define SAMPLED_CORNER(sampling, width, x, y)                     \
    ((size_t)((sampling).top + (y) * (sampling).step) * (width) + \
     ((sampling).left + (x) * (sampling).step))

#endif
