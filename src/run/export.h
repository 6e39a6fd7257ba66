/* Exporting a model so that it opens upright in other programs. */
#ifndef MOTE_RUN_EXPORT_H
#define MOTE_RUN_EXPORT_H

#include "formats/splats/format.h"
#include "run/scene.h"

/* The method's offer_splats(). If the format is levelled, their up is fit for that. */
bool export_offer_splats(device_scene *scene, int64_t step, const level_choice *levels,
                         splat_format format, splat_source *splats, mote_error *err);

#endif
