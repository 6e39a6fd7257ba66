#include "geometry/placement.h"

#include <string.h>

map_placement placement_in_frame(georeference frame)
{
    if (frame.kind == GEOREFERENCE_NONE)
        return (map_placement){0};
    return (map_placement){frame, .east = vec3_axis(0), .north = vec3_axis(1)};
}

bool placement_is_in_frame(const map_placement *place)
{
    map_placement plain = placement_in_frame(place->frame);
    return placement_equals(place, &plain);
}

bool placement_is_sound(const map_placement *place)
{
    double metre = vec3_length(place->east);
    return metre > 0 && fabs(vec3_length(place->north) / metre - 1) < 1e-4 &&
           fabs(vec3_dot(vec3_unit(place->east), vec3_unit(place->north))) < 1e-4;
}

bool placement_equals(const map_placement *a, const map_placement *b)
{
    return strcmp(georeference_format(&a->frame).text, georeference_format(&b->frame).text) == 0 &&
           vec3_distance(a->zero, b->zero) == 0 && vec3_distance(a->east, b->east) == 0 &&
           vec3_distance(a->north, b->north) == 0;
}

map_placement placement_moved(map_placement place, const similarity *transform)
{
    if (!placement_is_known(&place))
        return place;
    return (map_placement){place.frame, similarity_point(transform, place.zero),
                           similarity_offset(transform, place.east),
                           similarity_offset(transform, place.north)};
}

similarity placement_to_frame(const map_placement *place)
{
    vec3 east = vec3_unit(place->east), north = vec3_unit(vec3_reject(place->north, east));
    similarity turn = similarity_inverse_rotation(
        similarity_of_axes(east, north, vec3_cross(east, north), 1, (vec3){0}));
    turn.scale = 1 / vec3_length(place->east);
    return similarity_then(similarity_of_translation(vec3_scale(place->zero, -1)), turn);
}
