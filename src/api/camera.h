/* Between the cameras of mote.h and the library's own. */
#ifndef MOTE_API_CAMERA_H
#define MOTE_API_CAMERA_H

#include "base/error.h"
#include "geometry/camera.h"

mote_camera public_camera_of(const camera *cam);
bool public_camera_read(const mote_camera *given, camera *cam, mote_error *err);

#endif
