/* Turning a photo as stored into the photo that training sees. */
#ifndef MOTE_DATASET_RESAMPLE_H
#define MOTE_DATASET_RESAMPLE_H

#include "dataset/lens.h"
#include "formats/image.h"

/* Both replace the photo, and leave it as it was when they fail. */

/* The result is that of `stored` without the lens, and with focal lengths times `zoom`. */
bool resample_undistort(image *photo, const camera *stored, const lens *glass, double zoom,
                        mote_error *err);
/* A box filter, as camera_reduced() describes. */
bool resample_reduce(image *photo, uint32_t factor, mote_error *err);

#endif
