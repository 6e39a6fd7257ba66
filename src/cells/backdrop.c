#include "cells/backdrop.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "edit/source.h"
#include "formats/splats/packing.h"
#include "geometry/harmonic_fit.h"

/*
 * A backdrop's second largest scale over its farthest distance from a camera: enough to fill a
 * picture.
 */
#define MIN_WIDTH 2
/* In radii of the capture. From there, all cameras see it in nearly the same direction. */
#define MERGED_DISTANCE 10
#define MERGED_SIZE 1000
#define MAX_OPACITY 0.9999
#define MIN_OPACITY 1e-4

enum {
    MAX_DIRECTIONS = 4 /* that can all be over a right angle apart */
};

/* As seen from the middle of its cell's cameras. */
typedef struct backdrop {
    size_t cell, rank;
    vec3 direction, colour;
    double distance, opacity;
} backdrop;

static vec3 colour_along(const splat_cloud *part, size_t row, vec3 direction)
{
    float harmonics[FIT_TERMS];
    fit_add_direction(&(fit_directions){0}, direction, 1, harmonics);
    size_t terms = sh_coefficient_count(part->header.sh_degree);
    double colour[3] = {0.5, 0.5, 0.5};
    for (size_t channel = 0; channel < 3; channel++)
        for (size_t term = 0; term < MIN(terms, FIT_TERMS); term++)
            colour[channel] += harmonics[term] * part->sh[(3 * row + channel) * terms + term];
    return (vec3){fmax(colour[0], 0), fmax(colour[1], 0), fmax(colour[2], 0)};
}

bool backdrops_take(backdrop_list *list, const cell_map *map, size_t cell, vec3 origin,
                    const splat_cloud *part, size_t row)
{
    const map_cell *own = &map->cells[cell];
    const float *s = part->scales + 3 * row;
    double width = portable_expf(fmaxf(fminf(s[0], s[1]), fminf(fmaxf(s[0], s[1]), s[2])));
    vec3 offset = vec3_add(vec3_sub(origin, own->centre), cloud_mean(part, row));
    double distance = vec3_length(offset);
    TRY(map->count > 1 && width > MIN_WIDTH * (distance + own->radius));

    mote_error ignored;
    backdrop *items =
        grow_array(list->items, &list->capacity, list->count + 1, sizeof *items, &ignored);
    list->failed |= !items;
    TRY(items);
    list->items = items;
    vec3 direction = distance > 0 ? vec3_unit(offset) : vec3_scale(map->up, -1);
    double opacity = 1 / (1 + portable_exp(-(double)part->opacities[row]));
    items[list->count] = (backdrop){cell,      list->count,
                                    direction, colour_along(part, row, direction),
                                    distance,  fmax(opacity, MIN_OPACITY)};
    list->count++;
    return true;
}

static int front_to_back(const void *a, const void *b)
{
    const backdrop *first = a, *second = b;
    if (first->cell == second->cell && first->distance != second->distance)
        return first->distance < second->distance ? -1 : 1;
    return first->rank < second->rank ? -1 : 1; /* which keeps the cells in order */
}

/* The backdrops within a right angle of one direction, each weighted by how much its cell saw. */
typedef struct backdrop_sum {
    vec3 first_direction;
    vec3 direction, eye, colour;
    double weight;
    size_t cell, cell_count; /* the latest, and how many there were */
    double transmittance;    /* of the latest cell's backdrops so far */
} backdrop_sum;

static backdrop_sum *find_sum(backdrop_sum *sums, uint32_t *count, vec3 direction)
{
    for (size_t i = 0; i < *count; i++)
        if (vec3_dot(sums[i].first_direction, direction) >= 0 || i + 1 == MAX_DIRECTIONS)
            return &sums[i];
    sums[*count] = (backdrop_sum){direction, .cell = SIZE_MAX};
    return &sums[(*count)++];
}

static void add_backdrop(backdrop_sum *sum, const backdrop *item, vec3 eye)
{
    if (sum->cell != item->cell) {
        sum->cell = item->cell;
        sum->cell_count++;
        sum->transmittance = 1;
    }
    double weight = sum->transmittance * item->opacity;
    sum->transmittance -= weight;
    sum->weight += weight;
    sum->direction = vec3_add_scaled(sum->direction, item->direction, weight);
    sum->eye = vec3_add_scaled(sum->eye, eye, weight);
    sum->colour = vec3_add_scaled(sum->colour, item->colour, weight);
}

static void store_sum(const backdrop_sum *sum, double radius, splat_cloud *cloud, size_t row)
{
    vec3 offset_from_eye = vec3_scale(vec3_unit(sum->direction), MERGED_DISTANCE * radius);
    vec3 colour = vec3_sub(vec3_scale(sum->colour, 1 / sum->weight), (vec3){0.5, 0.5, 0.5});
    double size = portable_log(MERGED_SIZE * radius);
    double opacity = fmin(sum->weight / (double)sum->cell_count, MAX_OPACITY);
    vec3_store(vec3_add(vec3_scale(sum->eye, 1 / sum->weight), offset_from_eye),
               cloud->means + 3 * row);
    vec3_store((vec3){size, size, size}, cloud->scales + 3 * row);
    vec3_store(vec3_scale(colour, 1 / SH_CONSTANT_BASIS), cloud->sh + 3 * row);
    cloud->rotations[4 * row] = 1;
    cloud->opacities[row] = (float)portable_log(opacity / (1 - opacity));
}

bool backdrops_merge(backdrop_list *list, const cell_map *map, const splat_header *like,
                     splat_cloud *merged, mote_error *err)
{
    if (list->failed)
        return FAIL_MEMORY(err);
    splat_header header = {.origin = like->origin,
                           .antialiasing_filter = like->antialiasing_filter};
    backdrop_sum sums[MAX_DIRECTIONS];
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, front_to_back);
    for (size_t i = 0; i < list->count; i++) {
        const backdrop *item = &list->items[i];
        add_backdrop(find_sum(sums, &header.count, item->direction), item,
                     vec3_sub(map->cells[item->cell].centre, header.origin));
    }
    TRY(splat_cloud_create(merged, &header, err));
    for (size_t i = 0; i < header.count; i++)
        store_sum(&sums[i], map->radius, merged, i);
    return true;
}

void backdrops_free(backdrop_list *list)
{
    free(list->items);
    *list = (backdrop_list){0};
}
