/*
 * The sky as ordinary splats, for files: a coarse sphere of them, and within it finer ones where
 * the sky has detail. The header's `sky` tells them from the scene's.
 */
#ifndef MOTE_IMAGING_SKY_DOME_H
#define MOTE_IMAGING_SKY_DOME_H

#include "edit/source.h"
#include "imaging/sky_map.h"

/* It must not move while its source is in use. A zeroed one is empty. */
typedef struct sky_dome {
    splat_source scene;
    splat_cloud cloud;
} sky_dome;

/* Creates the cloud, beyond a scene that reaches so far from the map's centre. Free it either way.
 */
bool sky_dome_build(const sky_map *map, double reach, const splat_header *like, splat_cloud *cloud,
                    mote_error *err);
/* How far a scene reaches from a point. */
bool sky_dome_measure_reach(const splat_source *scene, vec3 centre, double *reach, mote_error *err);
/* Replaces the source by one that has the dome after its own splats. */
bool sky_dome_append(sky_dome *dome, const sky_map *map, splat_source *splats, mote_error *err);

/* Fills the map from a source's sky splats. `is_whole` says whether they cover every direction. */
bool sky_dome_read(const splat_source *splats, sky_map *map, bool *is_whole, mote_error *err);
/* Takes the sky splats out of a cloud. */
void sky_dome_remove(splat_cloud *cloud);

#endif
