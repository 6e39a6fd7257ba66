/* Starting points from depth maps. */
#include "base/alloc.h"
#include "base/index_map.h"
#include "base/random.h"
#include "dataset/sensor_depth.h"

/* Points are drawn from pixels with at least this share of their map's greatest weight. */
#define SURE_SHARE 0.5F
#define CELL_GROWTH 1.2

enum {
    MOST_MAPS = 128,
    DRAWS_PER_POINT = 4,
    /* A point stays if one in so many of the maps that have it in view is blank there. */
    MAPS_PER_BLANK = 3,
};

static const sensor_map *sample_map(const sensor_depths *depths, size_t index)
{
    return &depths->maps[index * depths->count / MIN(depths->count, MOST_MAPS)];
}

size_t sensor_drop_covered(const sensor_depths *depths, const dataset *data, dataset_point *points,
                           size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        size_t in_view = 0, blank = 0;
        for (size_t k = 0; k < MIN(depths->count, MOST_MAPS); k++) {
            const sensed_pixel *pixel =
                sensor_map_at(sample_map(depths, k), data, points[i].position, &(double){0});
            in_view += pixel != NULL;
            blank += pixel && pixel->weight == 0;
        }
        if (MAPS_PER_BLANK * blank >= in_view)
            points[kept++] = points[i];
    }
    return kept;
}

typedef struct drawn_points {
    dataset_point *all;
    size_t count;
    double footprints; /* the sum of their photos' pixel widths there */
} drawn_points;

static bool draw_from(const sensor_map *map, const dataset *data, photo_cache *photos, uint64_t key,
                      size_t draws, drawn_points *drawn, mote_error *err)
{
    const camera *cam = &data->views[map->view].camera;
    uint32_t pixels = map->width * map->height;
    float most = 0;
    for (uint32_t i = 0; i < pixels; i++)
        most = fmaxf(most, map->pixels[i].weight);
    const image *photo = photo_cache_acquire(photos, map->view, err);
    TRY(photo);
    for (size_t i = 0; i < draws; i++) {
        uint32_t at = random_below(key, (uint64_t)map->view << 32 | i, pixels),
                 row = at / map->width;
        double x = (at % map->width + 0.5) / map->width * cam->width;
        double y = (row + 0.5) / map->height * cam->height;
        size_t in_photo = (size_t)y * photo->width + (size_t)x;
        sensed_pixel sensed = map->pixels[at];
        if (sensed.weight <= SURE_SHARE * most || photo->pixels[4 * in_photo + 3] < UINT8_MAX / 2 ||
            (photo->mask && photo->mask[in_photo] < UINT8_MAX / 2))
            continue;
        dataset_point *point = &drawn->all[drawn->count++];
        point->position = vec3_add_scaled(cam->position, camera_ray(cam, x, y), sensed.depth);
        memcpy(point->colour, photo->pixels + 4 * in_photo, sizeof point->colour);
        drawn->footprints += sensed.depth / cam->fx;
    }
    photo_cache_release(photos, map->view);
    return true;
}

/* Far cells may share a key, which only loses a point. */
static uint64_t cell_key(vec3 offset, double side)
{
    const double at[] = {offset.x / side, offset.y / side, offset.z / side};
    uint64_t key = 0;
    for (size_t i = 0; i < COUNT_OF(at); i++)
        key = key << 21 | ((uint64_t)(int64_t)floor(fmax(fmin(at[i], 1e15), -1e15)) & 0x1fffff);
    return key;
}

/* Keeps the first point in each cell of a grid, which starts as fine as a pixel. */
static bool thin(drawn_points *drawn, size_t most, mote_error *err)
{
    double side = drawn->footprints / (double)drawn->count;
    while (drawn->count > most) {
        index_map cells = {0};
        vec3 origin = drawn->all->position;
        bool ok = true;
        for (size_t i = 0; ok && i < drawn->count; i++) {
            uint32_t before = cells.count, cell;
            ok = index_map_add(&cells, cell_key(vec3_sub(drawn->all[i].position, origin), side),
                               &cell, err);
            if (ok && cell == before)
                drawn->all[cell] = drawn->all[i];
        }
        /* However large the cells, the eight about the origin stay apart. */
        drawn->count = cells.count > 8 ? cells.count : MIN(cells.count, most);
        index_map_free(&cells);
        TRY(ok);
        side *= CELL_GROWTH;
    }
    return true;
}

bool sensor_points(const sensor_depths *depths, const dataset *data, photo_cache *photos,
                   uint64_t key, dataset_point *points, size_t *count, mote_error *err)
{
    size_t maps = MIN(depths->count, MOST_MAPS), draws = divide_up(DRAWS_PER_POINT * *count, maps);
    drawn_points drawn = {.all = allocate(maps * draws, sizeof *drawn.all, err)};
    bool ok = drawn.all;
    for (size_t i = 0; ok && i < maps; i++)
        ok = !sample_map(depths, i)->pixels ||
             draw_from(sample_map(depths, i), data, photos, key, draws, &drawn, err);
    if ((ok = ok && thin(&drawn, *count, err))) {
        *count = drawn.count;
        memcpy(points, drawn.all, drawn.count * sizeof *points);
    }
    free(drawn.all);
    return ok;
}
