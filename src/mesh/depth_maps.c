#include "mesh/depth_maps.h"

#include "base/alloc.h"
#include "base/random.h"

#include <string.h>

#define SOLID_ALPHA 0.5F
/* A steeper pixel is taken for a mixture of the two sides of a silhouette. */
#define LEAST_FACING 0.1F

enum {
    LARGEST_SIDE = 4096,
    HALF_BYTE = 128,
};

typedef struct picture_box {
    double left, right, top, bottom;
    depth_span depths;
} picture_box;

/* The sides mean nothing unless all of the box is in front of the camera. */
static picture_box project_box(const camera *cam, world_box box)
{
    picture_box seen = {INFINITY, -INFINITY, INFINITY, -INFINITY, {INFINITY, -INFINITY}};
    for (unsigned corner = 0; corner < 8; corner++) {
        vec3 at = camera_project(cam, box_corner(box, corner));
        seen = (picture_box){
            MIN(seen.left, at.x),
            MAX(seen.right, at.x),
            MIN(seen.top, at.y),
            MAX(seen.bottom, at.y),
            {MIN(seen.depths.nearest, (float)at.z), MAX(seen.depths.farthest, (float)at.z)}};
    }
    return seen;
}

/* Narrows the picture to where the box lies in it. */
static camera cut_to_box(camera cam, world_box box)
{
    if (!(box_longest_side(box) < CAPTURE_MAX_COORDINATE) || !capture_is_in_range(box_middle(box)))
        return cam;
    picture_box seen = project_box(&cam, box);
    if (!(seen.depths.nearest > 0))
        return cam;
    double left = fmin(fmax(floor(seen.left) - 1, 0), cam.width - 1);
    double top = fmin(fmax(floor(seen.top) - 1, 0), cam.height - 1);
    cam.width = (uint32_t)fmax(fmin(ceil(seen.right) + 1, cam.width) - left, 1);
    cam.height = (uint32_t)fmax(fmin(ceil(seen.bottom) + 1, cam.height) - top, 1);
    cam.cx -= left;
    cam.cy -= top;
    return cam;
}

static bool render_map(const surface_source *source, bool wants_colours, depth_map *map,
                       mote_error *err)
{
    size_t count = (size_t)map->cam.width * map->cam.height;
    surface_pixel *drawn = allocate(count, sizeof *drawn, err);
    map->pixels = allocate(count, sizeof *map->pixels, err);
    bool ok =
        drawn && map->pixels && source->draw(source->model, &map->cam, wants_colours, drawn, err);
    for (size_t i = 0; ok && i < count; i++) {
        bool is_solid = drawn[i].alpha > SOLID_ALPHA && drawn[i].depth > 0;
        map->pixels[i].depth = is_solid ? drawn[i].depth / drawn[i].alpha : INFINITY;
        for (size_t k = 0; is_solid && k < 3; k++)
            map->pixels[i].colour[k] = sample_to_byte(drawn[i].colour[k] / drawn[i].alpha);
    }
    free(drawn);
    return ok;
}

/* A photo is transparent where space is empty, and masked where it says nothing. */
static bool apply_masks(const dataset *data, size_t view, depth_map *map, mote_error *err)
{
    const camera *own = &map->cam, *whole = &data->views[view].camera;
    image photo;
    if (!data->views[view].has_alpha && !data->views[view].has_mask)
        return true;
    TRY(dataset_load_photo(data, view, &photo, err));
    depth_pixel *pixel = map->pixels;
    for (uint32_t y = 0; y < own->height; y++) {
        size_t row = (size_t)((y + 0.5 - own->cy) / own->fy * whole->fy + whole->cy);
        for (uint32_t x = 0; x < own->width; x++, pixel++) {
            size_t column = (size_t)((x + 0.5 - own->cx) / own->fx * whole->fx + whole->cx);
            size_t at = MIN(row, photo.height - 1) * photo.width + MIN(column, photo.width - 1);
            if (photo.mask && photo.mask[at] < HALF_BYTE)
                pixel->depth = 0;
            else if (photo.pixels[4 * at + 3] == 0)
                pixel->depth = INFINITY;
        }
    }
    image_free(&photo);
    return true;
}

/* To the gentler side, so that a pixel beside a silhouette takes the slope of its own surface. */
static float step_in_depth(const depth_pixel *own, size_t stride, uint32_t at, uint32_t count)
{
    float before = at > 0 ? fabsf(own->depth - (own - stride)->depth) : INFINITY;
    float after = at + 1 < count ? fabsf(own->depth - own[stride].depth) : INFINITY;
    return count > 1 ? MIN(before, after) : 0;
}

static bool find_slopes_and_ranges(depth_map *map, mote_error *err)
{
    const camera *cam = &map->cam;
    map->tiles_across = (uint32_t)divide_up(cam->width, DEPTH_TILE_SIDE);
    size_t tiles = map->tiles_across * divide_up(cam->height, DEPTH_TILE_SIDE);
    TRY(map->tiles = allocate(tiles, sizeof *map->tiles, err));
    for (size_t i = 0; i < tiles; i++)
        map->tiles[i].nearest = INFINITY;
    depth_pixel *own = map->pixels;
    for (uint32_t y = 0; y < cam->height; y++) {
        depth_span *row = map->tiles + (size_t)(y / DEPTH_TILE_SIDE) * map->tiles_across;
        for (uint32_t x = 0; x < cam->width; x++, own++) {
            depth_span *tile = row + x / DEPTH_TILE_SIDE;
            *tile = (depth_span){MIN(tile->nearest, own->depth), MAX(tile->farthest, own->depth)};
            if (own->depth == 0 || isinf(own->depth))
                continue;
            float across = step_in_depth(own, 1, x, cam->width) * (float)cam->fx / own->depth;
            float down =
                step_in_depth(own, cam->width, y, cam->height) * (float)cam->fy / own->depth;
            float facing = 1 / sqrtf(1 + across * across + down * down);
            own->facing = facing >= LEAST_FACING ? sample_to_byte(facing) : 0;
        }
    }
    return true;
}

bool depth_maps_render(const surface_source *source, depth_request request, depth_maps *maps,
                       mote_error *err)
{
    *maps = (depth_maps){allocate(source->camera_count, sizeof *maps->all, err), 0};
    TRY(maps->all);
    double pixels = 0;
    for (size_t i = 0; i < source->camera_count; i++) {
        camera cam = maps->all[i].cam = cut_to_box(source->cameras[i], request.box);
        maps->all[i].photo_focal_length = cam.fx;
        pixels += (double)cam.width * cam.height;
    }
    double zoom = fmin(request.zoom, sqrt(request.pixels / pixels));
    for (size_t view = 0; maps->count < source->camera_count; view++) {
        if (source->data && source->data->views[view].held_out)
            continue;
        double done = (double)maps->count / source->camera_count;
        TRY(source_report(source, request.share_before * (1 - done) + request.share_after * done,
                          err));
        depth_map *map = &maps->all[maps->count++];
        camera cam = map->cam;
        double own = fmin(zoom, (double)LARGEST_SIDE / MAX(cam.width, cam.height));
        map->cam = camera_stretched(&cam, (uint32_t)ceil(cam.width * own),
                                    (uint32_t)ceil(cam.height * own));
        TRY(render_map(source, request.wants_colours, map, err) &&
            (!source->data || apply_masks(source->data, view, map, err)) &&
            find_slopes_and_ranges(map, err));
    }
    return true;
}

void depth_maps_free(depth_maps *maps)
{
    for (size_t i = 0; i < maps->count; i++) {
        free(maps->all[i].pixels);
        free(maps->all[i].tiles);
    }
    free(maps->all);
    *maps = (depth_maps){0};
}

static uint32_t tile_at(double place, uint32_t pixels)
{
    return (uint32_t)MIN(MAX(place, 0), pixels - 1) / DEPTH_TILE_SIDE;
}

bool depth_map_range(const depth_map *map, world_box box, depth_span *of_map, depth_span *of_box,
                     bool *is_whole)
{
    const camera *cam = &map->cam;
    picture_box seen = project_box(cam, box);
    *of_box = seen.depths;
    *of_map = (depth_span){INFINITY, 0};
    TRY(seen.depths.nearest > 0 && seen.right > 0 && seen.bottom > 0 && seen.left < cam->width &&
        seen.top < cam->height);
    *is_whole =
        seen.left > 0 && seen.top > 0 && seen.right < cam->width && seen.bottom < cam->height;
    uint32_t left = tile_at(seen.left - 1, cam->width), right = tile_at(seen.right + 1, cam->width);
    uint32_t bottom = tile_at(seen.bottom + 1, cam->height);
    for (size_t y = tile_at(seen.top - 1, cam->height); y <= bottom; y++) {
        for (size_t x = left; x <= right; x++) {
            depth_span tile = map->tiles[y * map->tiles_across + x];
            *of_map = (depth_span){MIN(of_map->nearest, tile.nearest),
                                   MAX(of_map->farthest, tile.farthest)};
        }
    }
    return true;
}

void depth_maps_erase_cropped(const depth_maps *maps, const edit_effect *effect)
{
    for (const depth_map *map = maps->all; map < maps->all + maps->count; map++) {
        depth_pixel *pixel = map->pixels;
        for (uint32_t y = 0; y < map->cam.height; y++)
            for (uint32_t x = 0; x < map->cam.width; x++, pixel++)
                if (isfinite(pixel->depth) &&
                    effect_clearance(effect, depth_map_point(map, x, y)) < 0)
                    *pixel = (depth_pixel){.depth = INFINITY};
    }
}

static bool add_points(const depth_map *map, const edit_effect *effect, triangle_mesh *cloud,
                       mote_error *err)
{
    for (uint32_t y = 0; y < map->cam.height; y++) {
        for (uint32_t x = 0; x < map->cam.width; x++) {
            const depth_pixel *pixel = depth_map_pixel(map, x, y);
            if (!pixel->facing)
                continue;
            mesh_vertex point = {.position = depth_map_point(map, x, y)};
            memcpy(point.colour, pixel->colour, sizeof point.colour);
            TRY(effect_clearance(effect, point.position) < 0 || mesh_add_vertex(cloud, point, err));
        }
    }
    return true;
}

bool depth_maps_to_points(const depth_maps *maps, const edit_effect *effect, size_t wanted,
                          triangle_mesh *cloud, mote_error *err)
{
    for (size_t i = 0; i < maps->count; i++)
        TRY(add_points(&maps->all[i], effect, cloud, err));
    /* One at random from each equal run, so that no pattern of the pixels survives. */
    uint64_t found = cloud->vertex_count, key = random_key(0, 0, "points");
    cloud->vertex_count = MIN(found, wanted);
    for (size_t i = 0; i < cloud->vertex_count; i++) {
        uint64_t first = i * found / cloud->vertex_count,
                 end = (i + 1) * found / cloud->vertex_count;
        cloud->vertices[i] = cloud->vertices[first + random_below(key, i, (uint32_t)(end - first))];
    }
    return true;
}
