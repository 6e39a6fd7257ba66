/*
 * An adjustment's normal equations, with the points eliminated by the Schur complement: Triggs and
 * others 2000. The nodes that remain are the photos, and then the cameras.
 */
#ifndef MOTE_SFM_REDUCED_SYSTEM_H
#define MOTE_SFM_REDUCED_SYSTEM_H

#include "geometry/matrix.h"
#include "sfm/block_system.h"
#include "sfm/residuals.h"

/* Between a point and a node whose photo or camera sees it. */
typedef struct coupling {
    uint32_t point, node;
    uint32_t feature; /* for a photo */
    uint32_t first;   /* of its columns: one for each of the node's unknowns */
} coupling;

/* What a photo's observations add to its own unknowns, and then its camera's. */
typedef struct photo_terms {
    double normal[PHOTO_FREEDOMS][PHOTO_FREEDOMS], descent[PHOTO_FREEDOMS];
} photo_terms;

/* A zeroed one is empty. */
typedef struct reduced_system {
    const reconstruction *scene;
    uint32_t pose_size;
    const uint32_t *camera_sizes;
    double damping;

    photo_terms *photos; /* for the caller to fill */
    struct point_terms *points;
    coupling *couplings;
    vec3 *columns;
    uint32_t coupling_count, column_count;
    buckets by_node;
    block_system blocks;
    double *steps;
} reduced_system;

/* For the first so many tracks, once the first four fields are set. Free it either way. */
bool reduced_system_lay_out(reduced_system *system, uint32_t point_count, mote_error *err);
void reduced_system_free(reduced_system *system);

static inline uint32_t reduced_system_sighting_count(const reduced_system *system, size_t photo)
{
    return bucket_size(&system->by_node, photo);
}

static inline const coupling *reduced_system_sighting(const reduced_system *system, size_t photo,
                                                      size_t index)
{
    return &system->couplings[bucket_items(&system->by_node, photo)[index]];
}

/* What a point's observations add to its own unknowns. */
typedef struct point_sums {
    symmetric normal;
    vec3 descent;
} point_sums;

static inline void point_sums_add(point_sums *sums, const struct residual_row *row, double weight)
{
    symmetric_add_outer(&sums->normal, row->by_point, weight);
    sums->descent = vec3_add_scaled(sums->descent, row->by_point, -weight * row->value);
}

/* The point's step if nothing else moves. */
vec3 point_sums_step(const point_sums *sums, double damping);

/* Each point is cleared, coupled by each row of each of its observations, and closed. */
void reduced_system_clear_point(const reduced_system *system, size_t point);
/* The slopes are by the photo's unknowns, and then by its camera's. */
void reduced_system_couple(const reduced_system *system, size_t point, uint32_t observation_index,
                           vec3 weighted_by_point, const double *slopes);
void reduced_system_close_point(const reduced_system *system, size_t point, const point_sums *sums);

/* Once all points and photos are given. */
bool reduced_system_solve(reduced_system *system, mote_error *err);
const double *reduced_system_photo_step(const reduced_system *system, size_t photo);
const double *reduced_system_camera_step(const reduced_system *system, size_t cam);
vec3 reduced_system_point_step(const reduced_system *system, size_t point);

#endif
