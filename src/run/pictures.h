/* From planes on the device to 8-bit pictures. */
#ifndef MOTE_RUN_PICTURES_H
#define MOTE_RUN_PICTURES_H

#include "ops/planes.h"

/* An opaque picture of planes of one size, from left to right. Waits. */
bool picture_from_planes(device *dev, const planes *const *panels, uint32_t count, image *picture,
                         mote_error *err);

#endif
