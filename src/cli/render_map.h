/* mote render --ortho. */
#ifndef MOTE_CLI_RENDER_MAP_H
#define MOTE_CLI_RENDER_MAP_H

#include "cli/options.h"

extern const option ortho_option, seen_from_option, pixel_option, area_option, map_crop_option;

/* Those that only a map takes. */
#define MAP_OPTIONS &seen_from_option, &pixel_option, &area_option, &map_crop_option

bool render_map(const arguments *args, mote_error *err);

#endif
