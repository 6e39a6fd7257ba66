/* SIFT's stages in plain C, each from a pyramid that it is given. */
#ifndef MOTE_SELFTEST_REFERENCE_SIFT_H
#define MOTE_SELFTEST_REFERENCE_SIFT_H

#include "sfm/sift.h"

/* Edge pixels repeat, and values between pixels are bilinear. */
double reference_plane_value(const float *pyramid, sift_plane plane, double x, double y);
/* One pixel of a plane, blurred by a Gaussian that is not cut off. */
double reference_blur(const float *pyramid, sift_plane plane, int x, int y, double sigma);
/* Whether the search from this pixel of the difference of Gaussians ends in an extremum. */
bool reference_extremum(const float *pyramid, sift_plane octave, int x, int y, int level,
                        sift_extremum *found);
/* Returns how many, in radians, the strongest first. */
size_t reference_directions(const float *pyramid, const sift_keypoint *key,
                            double angles[MAX_DIRECTIONS]);
/* Before rounding. */
void reference_descriptor(const float *pyramid, const sift_keypoint *key, double angle,
                          double values[DESCRIPTOR_SIZE]);

#endif
