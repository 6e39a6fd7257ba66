/*
 * What a list of edits does to a mesh. Crops are carried back into the model's coordinates, so that
 * only what they keep is meshed, and the moves are applied last.
 */
#ifndef MOTE_MESH_EDIT_EFFECT_H
#define MOTE_MESH_EDIT_EFFECT_H

#include "edit/edit.h"
#include "formats/meshes/mesh.h"
#include "mesh/source.h"

typedef struct edit_effect {
    similarity transform;
    vec3 up;          /* after it */
    world_box bounds; /* in the model's coordinates; nothing outside them is kept */
    struct crop *crops;
    size_t crop_count;
} edit_effect;

/* Whether a mesh can take it. The others concern splats alone. */
bool edit_suits_meshes(edit_kind kind);

/* Finds the middle of what the edits so far keep, after their moves. */
typedef bool middle_finder(const surface_source *source, const edit_effect *so_far, vec3 *middle,
                           mote_error *err);

/* Without a crop, the bounds are `usual`. Free it either way. */
bool effect_follow(edit_effect *effect, const surface_source *source, world_box usual,
                   const edit *edits, size_t count, middle_finder *find_middle, mote_error *err);
void effect_free(edit_effect *effect);

/* How far a point of the model lies within what is kept; negative outside. */
double effect_clearance(const edit_effect *effect, vec3 point);
void effect_apply(const edit_effect *effect, triangle_mesh *mesh);

#endif
