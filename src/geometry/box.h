/* Boxes along the axes. */
#ifndef MOTE_GEOMETRY_BOX_H
#define MOTE_GEOMETRY_BOX_H

#include "geometry/vec3.h"

typedef struct world_box {
    vec3 low, high;
} world_box;

/* A point is inside if its dot product with each axis lies from `low` to `high`. */
typedef struct crop_box {
    vec3 low, high;
    vec3 axes[3]; /* all zero for the world's own */
} crop_box;

#define EMPTY_BOX ((world_box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})
#define ENDLESS_BOX ((world_box){{-INFINITY, -INFINITY, -INFINITY}, {INFINITY, INFINITY, INFINITY}})

static inline world_box box_widened(world_box box, double margin)
{
    vec3 each = {margin, margin, margin};
    return (world_box){vec3_sub(box.low, each), vec3_add(box.high, each)};
}

static inline world_box cube_about(vec3 centre, double side)
{
    return box_widened((world_box){centre, centre}, side / 2);
}

static inline world_box box_with(world_box box, vec3 point)
{
    return (world_box){vec3_min(box.low, point), vec3_max(box.high, point)};
}

static inline world_box box_overlap(world_box a, world_box b)
{
    return (world_box){vec3_max(a.low, b.low), vec3_min(a.high, b.high)};
}

/* The bits of `corner` choose the high side of x, y and z. */
static inline vec3 box_corner(world_box box, unsigned corner)
{
    return (vec3){(corner & 1 ? box.high : box.low).x, (corner & 2 ? box.high : box.low).y,
                  (corner & 4 ? box.high : box.low).z};
}

static inline vec3 box_middle(world_box box)
{
    return vec3_scale(vec3_add(box.low, box.high), 0.5);
}

static inline double box_longest_side(world_box box)
{
    vec3 size = vec3_sub(box.high, box.low);
    return fmax(size.x, fmax(size.y, size.z));
}

/* The distance from a point inside to the nearest face; negative outside. */
static inline double box_clearance(world_box box, vec3 point)
{
    vec3 nearest = vec3_min(vec3_sub(point, box.low), vec3_sub(box.high, point));
    return fmin(nearest.x, fmin(nearest.y, nearest.z));
}

#endif
