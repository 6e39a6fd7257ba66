/* The part of mote_render() that draws maps. */
#ifndef MOTE_FILM_MAP_JOB_H
#define MOTE_FILM_MAP_JOB_H

#include "film/options.h"

extern const option seen_from_option, pixel_option, area_option, map_crop_option;

/* Those that only a map takes. */
#define MAP_OPTIONS &seen_from_option, &pixel_option, &area_option, &map_crop_option

bool map_job_run(const arguments *args, const mote_output *output, mote_error *err);

#endif
