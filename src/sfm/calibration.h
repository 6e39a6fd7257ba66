/* A first focal length for each camera, from pairs of its photos. */
#ifndef MOTE_SFM_CALIBRATION_H
#define MOTE_SFM_CALIBRATION_H

#include "sfm/reconstruction.h"

/* Sets every camera's values, and makes a fisheye of one that may be and proves to be. */
bool calibrate_cameras(reconstruction *scene, const pair_list *pairs, mote_error *err);
/* For cameras whose likely focal lengths are right but for one factor. */
bool calibrate_together(reconstruction *scene, const pair_list *pairs, mote_error *err);

#endif
