/* Where a model lies on the map, however it has been moved, turned or scaled. */
#ifndef MOTE_GEOMETRY_PLACEMENT_H
#define MOTE_GEOMETRY_PLACEMENT_H

#include "geometry/georeference.h"
#include "geometry/similarity.h"

/* A zeroed one places nothing. The vectors are in the model's coordinates. */
typedef struct map_placement {
    georeference frame;
    vec3 zero;        /* the point that lies at the frame's origin */
    vec3 east, north; /* a metre each */
} map_placement;

static inline bool placement_is_known(const map_placement *place)
{
    return place->frame.kind != GEOREFERENCE_NONE;
}

/* For a model in the frame's own coordinates. */
map_placement placement_in_frame(georeference frame);
bool placement_is_in_frame(const map_placement *place);
/* Whether its two axes are equally long and at right angles, as those from a file may not be. */
bool placement_is_sound(const map_placement *place);
bool placement_equals(const map_placement *a, const map_placement *b);

/* That of the model after this transform. */
map_placement placement_moved(map_placement place, const similarity *transform);
/* From the model's coordinates to metres east, north and up from the frame's origin. */
similarity placement_to_frame(const map_placement *place);

#endif
