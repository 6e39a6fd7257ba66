/* Writing the points that go with a transforms.json. */
#ifndef MOTE_FORMATS_POINT_PLY_H
#define MOTE_FORMATS_POINT_PLY_H

#include "base/text.h"
#include "geometry/vec3.h"

/* The header, and then each point. */
void point_ply_begin(text_buffer *bytes, size_t count);
void point_ply_add(text_buffer *bytes, vec3 position, const uint8_t colour[3]);

#endif
