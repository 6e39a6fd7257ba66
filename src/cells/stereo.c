#include "cells/partition.h"

#include "base/alloc.h"
#include "base/random.h"
#include "dataset/scene_frame.h"
#include "dataset/stereo_points.h"
#include "edit/source.h"
#include "geometry/kd_tree.h"

#include <string.h>

enum {
    GROUP_VIEWS = 64,
    POINTS_PER_VIEW = 400,
    POINTS_PER_CELL = 5000, /* where that comes to more */
};

typedef struct point_search {
    const dataset *data;
    dataset group; /* the same, but with every view outside one group held out */
    photo_cache *photos;
    kd_point *order; /* of the training views */
    size_t view_count, per_view;
    size_t found;
} point_search;

static bool search_group(point_search *search, size_t first, size_t count, dataset_point *points,
                         mote_error *err)
{
    dataset *group = &search->group;
    for (size_t i = 0; i < group->view_count; i++)
        group->views[i].held_out = true;
    for (size_t i = first; i < first + count; i++)
        group->views[search->order[i].index].held_out = false;
    /* A fisheye counts in the frame by its first view, which may have fallen in another group. */
    for (size_t i = group->view_count; i-- > 1;)
        if (!dataset_starts_photo(group, i) && !group->views[i].held_out)
            group->views[i - 1].held_out = false;
    group->held_out_count = 0;
    for (size_t i = 0; i < group->view_count; i++)
        group->held_out_count += group->views[i].held_out;
    size_t found = count * search->per_view;
    TRY(scene_frame_measure(group, err) &&
        stereo_points(group, search->photos, random_key(0, first, "points of cells"), true,
                      points + search->found, &found, err));
    search->found += found;
    return true;
}

static bool search_groups(point_search *search, dataset_point *points, mote_error *err)
{
    const dataset *data = search->data;
    memcpy(search->group.views, data->views, data->view_count * sizeof *data->views);
    for (size_t i = 0, rank = 0; i < data->view_count; i++) {
        if (data->views[i].held_out)
            continue;
        vec3_store(vec3_sub(data->views[i].camera.position, data->frame.centre),
                   search->order[rank].position);
        search->order[rank++].index = (uint32_t)i;
    }
    size_t count = search->view_count, size = divide_up(count, divide_up(count, GROUP_VIEWS));
    TRY(kd_sort(search->order, count, size, err));
    for (size_t first = 0; first < count; first += size)
        TRY(search_group(search, first, MIN(size, count - first), points, err));
    return true;
}

dataset_point *stereo_points_in_groups(const dataset *data, size_t cell_count, size_t *count,
                                       mote_error *err)
{
    size_t views = data->view_count - data->held_out_count;
    point_search search = {
        .data = data,
        .group = *data,
        .photos = photo_cache_create(data, 0, err),
        .order = allocate(views, sizeof *search.order, err),
        .view_count = views,
        .per_view = MAX(POINTS_PER_VIEW, divide_up(cell_count * POINTS_PER_CELL, views)),
    };
    search.group.views = allocate(data->view_count, sizeof *data->views, err);
    dataset_point *points = allocate(views * search.per_view, sizeof *points, err);
    if (!points || !search.photos || !search.order || !search.group.views ||
        !search_groups(&search, points, err)) {
        free(points);
        points = NULL;
    }
    *count = search.found;
    photo_cache_destroy(&search.photos);
    free(search.order);
    free(search.group.views);
    return points;
}
