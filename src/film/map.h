/* Orthographic pictures of a model's colour and height, as GeoTIFF. */
#ifndef MOTE_FILM_MAP_H
#define MOTE_FILM_MAP_H

#include "film/map_plan.h"
#include "model/model.h"

typedef struct map_params {
    const char *colour_file, *height_file;
    map_wishes wishes;
    data_source data; /* whose photos' GPS places a model that has no place */
    level_choice levels;
    const char *device;
    mote_reporter *report; /* may be NULL */
    void *user;
} map_params;

/* For a model that is splats, or can be baked into them. Only one tile is ever in memory. */
bool map_render(mote_model *model, const map_params *params, mote_error *err);

#endif
