#include "methods/octree/cells.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "base/random.h"

#include <math.h>

enum {
    MOST_CELLS = 1 << 22 /* from the origin, along an axis */
};

double cell_side(const octree_model *model, int32_t level)
{
    double side = model->frame.cell;
    while (level-- > 0)
        side /= (double)model->settings.fork;
    return side;
}

bool cell_around(const octree_model *model, vec3 point, int32_t level, cell *found)
{
    vec3 scaled = vec3_scale(point, 1 / cell_side(model, level));
    const double along[] = {scaled.x, scaled.y, scaled.z};
    *found = (cell){.level = level};
    for (size_t axis = 0; axis < 3; axis++) {
        TRY(fabs(along[axis]) < MOST_CELLS + 0.25);
        found->at[axis] = (int32_t)lround(along[axis]);
    }
    return true;
}

vec3 cell_centre(const octree_model *model, cell which)
{
    return vec3_scale((vec3){which.at[0], which.at[1], which.at[2]}, cell_side(model, which.level));
}

cell cell_of_place(const octree_model *model, const float *place)
{
    cell found;
    int32_t level = (int32_t)fminf(fmaxf(place[PLACE_LEVEL], 0), (float)(model->levels - 1));
    cell_around(model, (vec3){place[0], place[1], place[2]}, level, &found);
    return found;
}

/* The axis whose coordinates differ in the highest bit decides. */
int cell_compare(const cell *a, const cell *b)
{
    if (a->level != b->level)
        return a->level < b->level ? -1 : 1;
    size_t deciding = 0;
    uint32_t highest = 0;
    for (size_t axis = 0; axis < 3; axis++) {
        uint32_t differing = (uint32_t)a->at[axis] ^ (uint32_t)b->at[axis];
        if (highest < differing && highest < (highest ^ differing)) {
            highest = differing;
            deciding = axis;
        }
    }
    return !highest ? 0 : a->at[deciding] < b->at[deciding] ? -1 : 1;
}

double cell_visibility(const octree_model *model, cell which, double enough)
{
    if (which.level == 0)
        return MIN(1, enough);
    const stored_camera *cameras = model->host->cameras;
    uint32_t photos = model->host->registry.photos;
    vec3 centre = vec3_add(cell_centre(model, which), model->host->origin);
    double reach =
        model->frame.far * portable_pow((double)model->settings.fork,
                                        octree_level_shift(&model->settings) - which.level);
    double count = 0;
    for (size_t i = 0; i < photos && count < enough * photos; i++) {
        vec3 from_camera = vec3_sub(centre, cameras[i].position);
        count += vec3_dot(from_camera, from_camera) <= reach * reach;
    }
    return MIN(count / photos, enough);
}

bool cell_is_weed(const octree_model *model, cell which)
{
    /* A share of one must not weed out everything. */
    double enough = MIN(model->frame.weed_share + 1e-9, 1);
    return cell_visibility(model, which, enough) < enough;
}

void cell_init_anchor(const octree_model *model, cell which, double size, uint64_t key,
                      float *place, float *anchor)
{
    vec3_store(cell_centre(model, which), place);
    place[PLACE_LEVEL] = (float)which.level;
    place[PLACE_BIAS] = 0;
    for (size_t i = 0; i < model->rows.scales; i++)
        anchor[i] = (float)(model->settings.init_spread * (2 * random_uniform(key, i) - 1));
    for (size_t i = 0; i < ANCHOR_SCALES; i++)
        anchor[model->rows.scales + i] = (float)portable_log(size);
}
