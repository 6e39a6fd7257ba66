/* What a map shows: its direction, its place on the Earth, its bounds and its pixels. */
#ifndef MOTE_FILM_MAP_PLAN_H
#define MOTE_FILM_MAP_PLAN_H

#include "formats/geotiff.h"
#include "methods/method.h"

typedef struct map_area {
    double west, south, east, north;
} map_area;

/* Zeros choose the defaults. */
typedef struct map_wishes {
    /* Towards the viewer: in the model's axes, or else east, north and up. By default, up. */
    vec3 side;
    bool is_compass_side;
    double pixel;
    const map_area *area;
    const crop_box *crop;
} map_wishes;

/* The map's coordinates run right, up the picture, and towards the viewer. */
typedef struct map_frame {
    similarity to_local; /* from the model's; in metres if it is placed */
    double grid_scale;   /* how a projection stretches lengths across the map, but not heights */
    vec3 offset;         /* that is added after both */
    uint32_t epsg;
    bool is_upright; /* it is seen from the side */
} map_frame;

typedef struct map_plan {
    map_frame frame;
    geotiff_grid grid;
    uint32_t samples; /* along each side of a pixel */
    double top;       /* the local height from which the camera looks */
    crop_box crop;    /* what is drawn */
} map_plan;

/* The header's up axis, EPSG code and place decide the frame. */
bool map_plan_make(map_plan *plan, const splat_source *splats, const map_wishes *wishes,
                   const mote_log *log, mote_error *err);

/* The orthographic camera that samples the tile whose first pixel is at x, y. */
camera map_tile_camera(const map_plan *plan, uint32_t x, uint32_t y);
/* The map's height of a depth from those cameras. */
double map_height(const map_plan *plan, double depth);

#endif
