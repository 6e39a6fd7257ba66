#include "mesh/tsdf.h"

#include "base/alloc.h"
#include "base/thread.h"

/*
 * A map that faces the surface, with pixels no wider than voxels, has a weight of 1. One that sees
 * straight through a voxel has this. More would erode thin parts.
 */
#define FREE_SPACE_WEIGHT 0.5F
/* Rays that pass beside an outline would roughen a true surface, so it may overrule this share. */
#define OVERRULED_SHARE 1.0F
/* Behind the surface, the weight fades to zero over the last 1 / FADE of the truncation. */
#define FADE 1.5F
/* A grazing ray counts for at most one over this many truncations behind the surface. */
#define LEAST_SLANT 0.3F

/* A short truncation leaves holes, and a long one thickens thin parts. */
#define TRUNCATION_IN_GAPS 6.0 /* the median gap between two maps' surfaces */
#define MIN_TRUNCATION_IN_VOXELS 2.5
#define MAX_TRUNCATION_IN_BOXES 0.05

#define COARSENING 1.25

enum {
    MARGIN_IN_VOXELS = 2, /* about a depth, within which blocks exist */
    GAP_SAMPLES = 1 << 14,
    BINS_IN_VOXEL = 16,
    GAP_BINS = 16 * BINS_IN_VOXEL,
    /* Of so many maps, one more must observe a voxel for it to be known, up to MOST_WITNESSES. */
    MAPS_PER_WITNESS = 8,
    MOST_WITNESSES = 3,
};

static bool is_usable(const tsdf *field, const depth_map *map, const depth_pixel *pixel)
{
    return pixel->facing && pixel->depth <= field->coarsest_pixel * map->photo_focal_length;
}

const voxel_block *tsdf_find_block(const tsdf *field, lattice_point first)
{
    uint32_t index = index_map_find(&field->places, lattice_key(first));
    return index == NO_INDEX ? NULL : &field->blocks[index];
}

bool tsdf_add_block(tsdf *field, lattice_point first, mote_error *err)
{
    uint32_t index;
    TRY(index_map_add(&field->places, lattice_key(first), &index, err));
    voxel_block *grown = grow_array(field->blocks, &field->capacity, index + 1, sizeof *grown, err);
    TRY(grown);
    field->blocks = grown;
    grown[index].first = first;
    return true;
}

lattice_point tsdf_block_at(const tsdf *field, vec3 point)
{
    /* The bias makes truncation round down. */
    const int32_t bias = TSDF_MAX_SIDE / BLOCK_SIDE;
    vec3 at = vec3_scale(vec3_sub(point, field->origin), 1 / (BLOCK_SIDE * field->voxel_side));
    return (lattice_point){((int32_t)(at.x + bias) - bias) * BLOCK_SIDE,
                           ((int32_t)(at.y + bias) - bias) * BLOCK_SIDE,
                           ((int32_t)(at.z + bias) - bias) * BLOCK_SIDE};
}

/* `spacing` is that of a map's points there, which blocks must bridge. */
static bool add_blocks_around(tsdf *field, vec3 point, double spacing, mote_error *err)
{
    double margin = MIN(MAX(spacing / field->voxel_side, MARGIN_IN_VOXELS), BLOCK_SIDE);
    world_box near = cube_about(point, 2 * margin * field->voxel_side);
    lattice_point low = tsdf_block_at(field, near.low), high = tsdf_block_at(field, near.high), at;
    for (at.z = low.z; at.z <= high.z; at.z += BLOCK_SIDE)
        for (at.y = low.y; at.y <= high.y; at.y += BLOCK_SIDE)
            for (at.x = low.x; at.x <= high.x; at.x += BLOCK_SIDE)
                TRY(tsdf_add_block(field, at, err));
    return true;
}

static bool add_blocks_of(tsdf *field, const depth_map *map, mote_error *err)
{
    for (uint32_t y = 0; y < map->cam.height; y++) {
        for (uint32_t x = y % 2; x < map->cam.width; x += 2) {
            const depth_pixel *pixel = depth_map_pixel(map, x, y);
            if (!is_usable(field, map, pixel))
                continue;
            double spacing = pixel->depth * UINT8_MAX / (map->cam.fx * pixel->facing);
            vec3 point = depth_map_point(map, x, y);
            TRY(effect_clearance(field->effect, point) < 0 ||
                add_blocks_around(field, point, spacing, err));
        }
    }
    return true;
}

/* Adds to a histogram of the gaps between a point on one map's surface and the other maps'. */
static void count_gaps(const tsdf *field, const depth_map *own, vec3 point,
                       uint64_t counts[GAP_BINS])
{
    const depth_maps *maps = field->maps;
    for (const depth_map *map = maps->all; map < maps->all + maps->count; map++) {
        vec3 seen = camera_point(&map->cam, point);
        depth_quad quad;
        if (map == own || !depth_map_find(map, seen, &quad))
            continue;
        double depth = 0;
        for (size_t i = 0; i < 4; i++)
            depth += quad.weights[i] * quad.pixels[i]->depth;
        /* A nearer surface may be an occluder, so only gaps behind the point count. */
        double bin = (depth - seen.z) / field->voxel_side * BINS_IN_VOXEL;
        if (bin >= 0 && bin < GAP_BINS)
            counts[(size_t)bin]++;
    }
}

/* It is wider where the maps disagree, as those of a soft field do. */
static double choose_truncation(const tsdf *field)
{
    const depth_maps *maps = field->maps;
    uint64_t counts[GAP_BINS] = {0}, total = 0;
    for (const depth_map *map = maps->all; map < maps->all + maps->count; map++) {
        double pixels = (double)map->cam.width * map->cam.height * (double)maps->count;
        uint32_t stride = (uint32_t)ceil(sqrt(pixels / GAP_SAMPLES));
        for (uint32_t y = stride / 2; y < map->cam.height; y += stride)
            for (uint32_t x = stride / 2; x < map->cam.width; x += stride)
                if (is_usable(field, map, depth_map_pixel(map, x, y)) &&
                    effect_clearance(field->effect, depth_map_point(map, x, y)) >= 0)
                    count_gaps(field, map, depth_map_point(map, x, y), counts);
    }
    for (size_t i = 0; i < GAP_BINS; i++)
        total += counts[i];
    size_t median = 0;
    for (uint64_t below = counts[0]; 2 * below < total; below += counts[median])
        median++;
    return fmax(fmin(TRUNCATION_IN_GAPS * field->voxel_side * (double)median / BINS_IN_VOXEL,
                     MAX_TRUNCATION_IN_BOXES * box_longest_side(field->effect->bounds)),
                MIN_TRUNCATION_IN_VOXELS * field->voxel_side);
}

bool tsdf_allocate(tsdf *field, size_t most, mote_error *err)
{
    world_box bounds = field->effect->bounds;
    field->origin = box_middle(bounds);
    field->voxel_side = fmax(field->voxel_side, box_longest_side(bounds) / TSDF_MAX_SIDE);
    for (size_t done = 0; done < field->maps->count;) {
        TRY(add_blocks_of(field, &field->maps->all[done++], err));
        if (field->places.count > most) {
            index_map_free(&field->places);
            field->voxel_side *= COARSENING;
            done = 0;
        }
    }
    field->truncation = choose_truncation(field);
    return true;
}

typedef struct voxel_sums {
    float distance, weight; /* of the maps that have a surface nearby */
    float free_weight;
    uint32_t witnesses;
} voxel_sums;

static void add_surface(voxel_sums *sums, float distance, float weight)
{
    sums->distance += weight * distance;
    sums->weight += weight;
    sums->witnesses++;
}

static void add_free_space(voxel_sums *sums, float weight)
{
    sums->free_weight += FREE_SPACE_WEIGHT * weight;
    sums->witnesses++;
}

static float fused_distance(voxel_sums sums)
{
    float free_weight = MAX(sums.free_weight - OVERRULED_SHARE * sums.weight, 0);
    return MIN((sums.distance + free_weight) / (sums.weight + free_weight), 1);
}

/* How one map's observations of a block count. Those with coarse pixels are softer and weaker. */
typedef struct observer {
    float truncation, weight;
} observer;

static void observe(const tsdf *field, const depth_map *map, observer by, vec3 seen,
                    voxel_sums *sums)
{
    depth_quad quad;
    if (!depth_map_find(map, seen, &quad))
        return;
    float z = (float)seen.z, nearest = INFINITY, farthest = 0, depth = 0;
    for (size_t i = 0; i < 4; i++) {
        float own = quad.pixels[i]->depth;
        nearest = MIN(nearest, own);
        farthest = MAX(farthest, own);
        depth += quad.weights[i] * own;
    }
    float reach = by.truncation / LEAST_SLANT;
    if (nearest >= z + reach) {
        add_free_space(sums, by.weight);
        return;
    }
    /* Depths are not interpolated across a silhouette. */
    float facing = (float)quad.nearest->facing / UINT8_MAX;
    bool is_on_outline = (farthest - nearest) * MIN(facing, LEAST_SLANT) > by.truncation;
    depth = is_on_outline ? quad.nearest->depth : depth;
    if (!is_usable(field, map, quad.nearest) || (is_on_outline && depth >= z + reach))
        return;
    /* The cosine turns the distance along the ray into that from the surface's plane. */
    float ahead = (depth - z) * MAX(facing, LEAST_SLANT) / by.truncation;
    if (ahead >= 1)
        add_free_space(sums, by.weight);
    else if (ahead > -1)
        add_surface(sums, ahead, by.weight * facing * facing * MIN(FADE * (1 + ahead), 1));
}

/* Most blocks lie wholly behind a map's surface or wholly before it, which its tiles tell. */
static void observe_block(const tsdf *field, const depth_map *map, world_box box, voxel_sums *sums)
{
    depth_span of_map, of_box;
    bool is_whole;
    if (!depth_map_range(map, box, &of_map, &of_box, &is_whole))
        return;
    float pixel = (float)fmax(of_box.farthest / map->cam.fx / field->voxel_side, 1);
    observer by = {(float)fmax(field->truncation, pixel * field->voxel_side * MARGIN_IN_VOXELS),
                   1 / (pixel * pixel)};
    float reach = by.truncation / LEAST_SLANT;
    if (of_box.nearest > of_map.farthest + reach)
        return;
    if (is_whole && of_box.farthest + reach < of_map.nearest) {
        for (size_t i = 0; i < BLOCK_VOXELS; i++)
            add_free_space(&sums[i], by.weight);
        return;
    }
    vec3 first = camera_point(&map->cam, box.low), steps[3];
    for (size_t axis = 0; axis < 3; axis++)
        steps[axis] = camera_from_world(&map->cam, vec3_scale(vec3_axis(axis), field->voxel_side));
    for (int z = 0; z < BLOCK_SIDE; z++) {
        for (int y = 0; y < BLOCK_SIDE; y++) {
            vec3 seen = vec3_add(first, vec3_combine(steps, (vec3){0, y, z}));
            for (int x = 0; x < BLOCK_SIDE; x++, seen = vec3_add(seen, steps[0]))
                observe(field, map, by, seen, sums++);
        }
    }
}

static bool fuse_block(void *user, size_t index, mote_error *err)
{
    (void)err;
    const tsdf *field = user;
    voxel_block *block = &field->blocks[field->fused_count + index];
    world_box box = {tsdf_position(field, block->first),
                     tsdf_position(field, block_voxel(block, BLOCK_VOXELS - 1))};
    voxel_sums sums[BLOCK_VOXELS] = {0};
    for (size_t i = 0; i < field->maps->count; i++)
        observe_block(field, &field->maps->all[i], box, sums);
    size_t witnesses = MIN(1 + field->maps->count / MAPS_PER_WITNESS, MOST_WITNESSES);
    bool is_kept = effect_clearance(field->effect, box.low) > vec3_distance(box.low, box.high);
    for (int32_t i = 0; i < BLOCK_VOXELS; i++) {
        bool is_known =
            sums[i].witnesses >= witnesses && sums[i].weight + sums[i].free_weight > 0 &&
            (is_kept ||
             effect_clearance(field->effect, tsdf_position(field, block_voxel(block, i))) >= 0);
        block->distances[i] =
            (int16_t)(is_known ? TSDF_OUTSIDE * fused_distance(sums[i]) : TSDF_UNKNOWN);
    }
    return true;
}

bool tsdf_fuse(tsdf *field, mote_error *err)
{
    TRY(parallel_for(field->places.count - field->fused_count, fuse_block, field, err));
    field->fused_count = field->places.count;
    return true;
}

void tsdf_free(tsdf *field)
{
    free(field->blocks);
    index_map_free(&field->places);
    field->blocks = NULL;
    field->capacity = field->fused_count = 0;
}
