/* Depth maps with colour, rendered from a model, from which its visible surface is rebuilt. */
#ifndef MOTE_MESH_DEPTH_MAPS_H
#define MOTE_MESH_DEPTH_MAPS_H

#include "mesh/edit_effect.h"

typedef struct depth_pixel {
    float depth; /* infinite where space is empty, and zero where a mask hides it */
    uint8_t colour[3];
    /* The cosine between the ray and the surface's normal, of 255. Zero if there is no surface. */
    uint8_t facing;
} depth_pixel;

enum {
    DEPTH_TILE_SIDE = 8
};

typedef struct depth_span {
    float nearest, farthest;
} depth_span;

typedef struct depth_map {
    camera cam;
    double photo_focal_length; /* in the pixels of the photo that it stands for */
    depth_pixel *pixels;
    depth_span *tiles;
    uint32_t tiles_across;
} depth_map;

/* One for each of a source's cameras. A zeroed one is empty. */
typedef struct depth_maps {
    depth_map *all;
    size_t count;
} depth_maps;

typedef struct depth_request {
    world_box box; /* the maps are cropped to it */
    double pixels; /* the most in all */
    double zoom;   /* the most pixels across for each of the photo's */
    bool wants_colours;
    double share_before, share_after; /* of the whole work, for reports */
} depth_request;

/* Free the maps either way. */
bool depth_maps_render(const surface_source *source, depth_request request, depth_maps *maps,
                       mote_error *err);
void depth_maps_free(depth_maps *maps);

static inline const depth_pixel *depth_map_pixel(const depth_map *map, uint32_t x, uint32_t y)
{
    return map->pixels + (size_t)y * map->cam.width + x;
}

/* Unprojects a pixel that shows a surface. */
static inline vec3 depth_map_point(const depth_map *map, uint32_t x, uint32_t y)
{
    return vec3_add_scaled(map->cam.position, camera_ray(&map->cam, x + 0.5, y + 0.5),
                           depth_map_pixel(map, x, y)->depth);
}

/* The four pixels around a point, in reading order, and their bilinear weights. */
typedef struct depth_quad {
    const depth_pixel *pixels[4];
    float weights[4];
    const depth_pixel *nearest;
} depth_quad;

/* For a point in the camera's coordinates. False if it is outside the picture. */
static inline bool depth_map_find(const depth_map *map, vec3 seen, depth_quad *quad)
{
    const camera *cam = &map->cam;
    double nearness = 1 / seen.z;
    double x = cam->fx * seen.x * nearness + cam->cx - 0.5;
    double y = cam->fy * seen.y * nearness + cam->cy - 0.5;
    TRY(seen.z > 0 && x >= 0 && y >= 0 && x < cam->width - 1 && y < cam->height - 1);
    const depth_pixel *first = depth_map_pixel(map, (uint32_t)x, (uint32_t)y);
    const depth_pixel *below = first + cam->width;
    float across = (float)(x - (uint32_t)x), down = (float)(y - (uint32_t)y);
    *quad = (depth_quad){
        {first, first + 1, below, below + 1},
        {(1 - across) * (1 - down), across * (1 - down), (1 - across) * down, across * down},
        (down < 0.5F ? first : below) + (across >= 0.5F)};
    return true;
}

/* The depths that the map has behind and before a box. False if the box is outside the picture. */
bool depth_map_range(const depth_map *map, world_box box, depth_span *of_map, depth_span *of_box,
                     bool *is_whole);

/* Empties the pixels that show what the crops remove, so that it colours nothing that is left. */
void depth_maps_erase_cropped(const depth_maps *maps, const edit_effect *effect);

/* Up to `wanted` points that the edits keep, sampled evenly from the pixels. */
bool depth_maps_to_points(const depth_maps *maps, const edit_effect *effect, size_t wanted,
                          triangle_mesh *cloud, mote_error *err);

#endif
