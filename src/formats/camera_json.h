/* A camera as a frame of transforms.json states it. */
#ifndef MOTE_FORMATS_CAMERA_JSON_H
#define MOTE_FORMATS_CAMERA_JSON_H

#include "base/text.h"
#include "geometry/camera.h"

/* Adds its members to an object that the caller opens and closes. */
void camera_json_add(text_buffer *text, const camera *cam);

#endif
