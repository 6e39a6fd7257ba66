#include "cells/partition.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "base/thread.h"

typedef struct photo_footprint {
    size_t first_view, view_count;
    bool is_held_out;
    ground_place position;
    ground_box seen;  /* encloses the points that it sees, borders included */
    size_t best_cell; /* SIZE_MAX if it sees nothing */
} photo_footprint;

static ground_box with_margin(const map_cell *cell)
{
    ground_box box = cell->core;
    for (size_t axis = 0; axis < 2; axis++) {
        box.low[axis] -= cell->margin;
        box.high[axis] += cell->margin;
    }
    return box;
}

/* The share of the photo's visible points that lie in the box. */
static double share_in(const ground_scene *scene, const photo_footprint *photo,
                       const ground_box *box)
{
    for (size_t axis = 0; axis < 2; axis++)
        if (photo->seen.high[axis] < box->low[axis] || photo->seen.low[axis] >= box->high[axis])
            return 0;
    size_t inside = 0, all = 0;
    for (size_t view = 0; view < photo->view_count; view++) {
        const visible_points *seen = &scene->seen[photo->first_view + view];
        all += seen->count;
        for (size_t i = 0; i < seen->count; i++)
            inside += ground_box_has(box, ground_place_of_point(scene, seen->points[i]));
    }
    return all ? (double)inside / (double)all : 0;
}

static bool measure_photo(void *user, size_t index, mote_error *err)
{
    (void)err;
    const member_rules *rules = user;
    const ground_scene *scene = rules->scene;
    photo_footprint *photo = &rules->photos[index];
    const dataset_view *first = &scene->data->views[photo->first_view];
    photo->is_held_out = first->held_out;
    photo->position = ground_place_of(&scene->ground, first->camera.position);
    photo->seen = (ground_box){{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (size_t view = 0; view < photo->view_count; view++) {
        const visible_points *seen = &scene->seen[photo->first_view + view];
        for (size_t i = 0; i < seen->count; i++) {
            ground_place place = ground_place_of_point(scene, seen->points[i]);
            for (size_t axis = 0; axis < 2; axis++) {
                photo->seen.low[axis] = MIN(photo->seen.low[axis], place.along[axis]);
                photo->seen.high[axis] = MAX(photo->seen.high[axis], place.along[axis]);
            }
        }
    }
    photo->best_cell = SIZE_MAX;
    double most = 0;
    for (size_t cell = 0; cell < rules->map->count; cell++) {
        double share = share_in(scene, photo, &rules->map->cells[cell].core);
        if (share > most) {
            most = share;
            photo->best_cell = cell;
        }
    }
    return true;
}

bool member_rules_create(member_rules *rules, const ground_scene *scene, const cell_map *map,
                         double min_share, mote_error *err)
{
    const dataset *data = scene->data;
    *rules = (member_rules){scene, map, min_share,
                            allocate(data->photo_count, sizeof *rules->photos, err)};
    TRY(rules->photos);
    for (size_t view = 0; view < data->view_count; view++) {
        photo_footprint *photo = &rules->photos[data->views[view].photo];
        if (!photo->view_count++)
            photo->first_view = view;
    }
    return parallel_for(data->photo_count, measure_photo, rules, err);
}

void member_rules_free(member_rules *rules)
{
    free(rules->photos);
    *rules = (member_rules){0};
}

static double distance_to(const ground_box *box, ground_place place)
{
    double gaps[2];
    for (size_t axis = 0; axis < 2; axis++)
        gaps[axis] =
            fmax(0, fmax(box->low[axis] - place.along[axis], place.along[axis] - box->high[axis]));
    return portable_hypot(gaps[0], gaps[1]);
}

/*
 * A cell needs a training photo. It needs a held-out one too, or training would hold some out by
 * itself. So the best photo of each kind always joins it.
 */
static void mark_photos(const member_rules *rules, size_t cell, bool *is_member)
{
    ground_box box = with_margin(&rules->map->cells[cell]);
    size_t best[2] = {SIZE_MAX, SIZE_MAX};
    double scores[2] = {-INFINITY, -INFINITY};
    for (size_t i = 0; i < rules->scene->data->photo_count; i++) {
        const photo_footprint *photo = &rules->photos[i];
        double share = share_in(rules->scene, photo, &box);
        is_member[i] = ground_box_has(&box, photo->position) || photo->best_cell == cell ||
                       (share > 0 && share >= rules->min_share);
        double score = share > 0 ? share : -distance_to(&box, photo->position);
        if (score > scores[photo->is_held_out]) {
            scores[photo->is_held_out] = score;
            best[photo->is_held_out] = i;
        }
    }
    for (size_t kind = 0; kind < COUNT_OF(best); kind++)
        if (best[kind] != SIZE_MAX)
            is_member[best[kind]] = true;
}

static void mark_points(const member_rules *rules, size_t cell, const bool *has_photo,
                        bool *is_member)
{
    const ground_scene *scene = rules->scene;
    const dataset *data = scene->data;
    ground_box box = with_margin(&rules->map->cells[cell]);
    for (size_t i = 0; i < scene->point_count; i++)
        is_member[i] = ground_box_has(&box, ground_place_of_point(scene, i));
    for (size_t view = 0; view < data->view_count; view++)
        if (has_photo[data->views[view].photo] && !data->views[view].held_out)
            for (size_t i = 0; i < scene->seen[view].count; i++)
                is_member[scene->seen[view].points[i]] = true;
}

static uint32_t *list_marked(const bool *marks, size_t total, size_t *count, mote_error *err)
{
    for (size_t i = 0; i < total; i++)
        *count += marks[i];
    uint32_t *list = allocate(*count, sizeof *list, err);
    for (size_t i = 0, rank = 0; list && i < total; i++)
        if (marks[i])
            list[rank++] = (uint32_t)i;
    return list;
}

static bool mark_held_out(const member_rules *rules, cell_members *members, mote_error *err)
{
    members->is_held_out = allocate(members->photo_count, sizeof(bool), err);
    TRY(members->is_held_out);
    for (size_t i = 0; i < members->photo_count; i++) {
        members->is_held_out[i] = rules->photos[members->photos[i]].is_held_out;
        members->held_out_count += members->is_held_out[i];
    }
    return true;
}

bool members_choose(const member_rules *rules, size_t cell, cell_members *members, mote_error *err)
{
    *members = (cell_members){0};
    size_t photos = rules->scene->data->photo_count, points = rules->scene->point_count;
    bool *has_photo = allocate(photos + points, sizeof(bool), err);
    TRY(has_photo);
    bool *has_point = has_photo + photos;
    mark_photos(rules, cell, has_photo);
    mark_points(rules, cell, has_photo, has_point);
    members->photos = list_marked(has_photo, photos, &members->photo_count, err);
    members->points = list_marked(has_point, points, &members->point_count, err);
    free(has_photo);
    return members->photos && members->points && mark_held_out(rules, members, err);
}

void members_free(cell_members *members)
{
    free(members->photos);
    free(members->points);
    free(members->is_held_out);
    *members = (cell_members){0};
}
