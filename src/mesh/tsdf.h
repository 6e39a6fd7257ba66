/*
 * A truncated signed distance field, fused from depth maps (Curless and Levoy 1996). Only the
 * blocks of voxels that lie near a surface exist (Niessner et al. 2013).
 */
#ifndef MOTE_MESH_TSDF_H
#define MOTE_MESH_TSDF_H

#include "base/index_map.h"
#include "mesh/depth_maps.h"

enum {
    BLOCK_SIDE = 8,
    BLOCK_VOXELS = BLOCK_SIDE * BLOCK_SIDE * BLOCK_SIDE,
    TSDF_MAX_SIDE = 1 << 19, /* in voxels */
    TSDF_OUTSIDE = INT16_MAX,
    TSDF_UNKNOWN = INT16_MIN,
};

/* A voxel's coordinates. */
typedef struct lattice_point {
    int32_t x, y, z;
} lattice_point;

typedef struct voxel_block {
    lattice_point first;
    /* Negative inside, and TSDF_OUTSIDE at the truncation. They run along x, then y, then z. */
    int16_t distances[BLOCK_VOXELS];
    bool is_guessed[BLOCK_VOXELS];
} voxel_block;

typedef struct tsdf {
    /* The caller sets these. */
    const depth_maps *maps;
    const edit_effect *effect; /* with finite bounds */
    double voxel_side;
    double coarsest_pixel; /* a photo's pixel that is wider than this shows no surface */

    vec3 origin;       /* of the lattice */
    double truncation; /* how far behind its surface a depth map still counts */
    voxel_block *blocks;
    size_t capacity;
    index_map places; /* of the blocks, which it counts */
    size_t fused_count;
} tsdf;

/* Adds the blocks where depths land. The voxels are made larger if more than `most` would be. */
bool tsdf_allocate(tsdf *field, size_t most, mote_error *err);
/* Does nothing if it exists. */
bool tsdf_add_block(tsdf *field, lattice_point first, mote_error *err);
/* Fuses every map into the blocks that have been added since the last call. */
bool tsdf_fuse(tsdf *field, mote_error *err);
void tsdf_free(tsdf *field);

/* NULL if it does not exist. */
const voxel_block *tsdf_find_block(const tsdf *field, lattice_point first);

/* Under 2^60. */
static inline uint64_t lattice_key(lattice_point at)
{
    return ((uint64_t)(at.z + TSDF_MAX_SIDE) << 20 | (uint64_t)(at.y + TSDF_MAX_SIDE)) << 20 |
           (uint64_t)(at.x + TSDF_MAX_SIDE);
}

/* The bits of `corner` choose a step along x, y and z. */
static inline lattice_point lattice_corner(lattice_point at, unsigned corner, int32_t step)
{
    return (lattice_point){at.x + (corner & 1 ? step : 0), at.y + (corner & 2 ? step : 0),
                           at.z + (corner & 4 ? step : 0)};
}

static inline lattice_point block_voxel(const voxel_block *block, int32_t index)
{
    return (lattice_point){block->first.x + index % BLOCK_SIDE,
                           block->first.y + index / BLOCK_SIDE % BLOCK_SIDE,
                           block->first.z + index / (BLOCK_SIDE * BLOCK_SIDE)};
}

static inline vec3 tsdf_position(const tsdf *field, lattice_point at)
{
    return vec3_add_scaled(field->origin, (vec3){at.x, at.y, at.z}, field->voxel_side);
}

/* The first voxel of the block that holds a point. */
lattice_point tsdf_block_at(const tsdf *field, vec3 point);

#endif
