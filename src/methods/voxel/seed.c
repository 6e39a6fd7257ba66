/*
 * A first grid that is dense only where the photos agree on a point. In a fog, each photo would be
 * learnt just before its own camera, and ground that is seen at a low angle would rise in terraces.
 */
#include "base/random.h"
#include "dataset/stereo_points.h"
#include "methods/voxel/voxel.h"

/* In each cascade that holds the point. */
static void mark_point(const voxel_model *model, vec3 in_world, uint64_t *words)
{
    vec3 point = ray_space_point(voxel_region(model, NULL).space, in_world);
    const double at[3] = {point.z, point.y, point.x};
    double reach = fmax(fabs(point.x), fmax(fabs(point.y), fabs(point.z)));
    uint64_t side = (uint64_t)model->lattice.x;
    for (int cascade = model->lattice.cascades - 1; cascade >= 0 && reach < ldexp(1, cascade);
         cascade--) {
        uint64_t block = (uint64_t)cascade, bit = 0;
        for (size_t axis = 0; axis < 3; axis++) {
            double share = (1 + ldexp(at[axis], -cascade)) / 2;
            uint64_t cell = MIN((uint64_t)(share * (double)side), side - 1);
            block = block * (side / BLOCK_SIDE) + cell / BLOCK_SIDE;
            bit = bit * BLOCK_SIDE + cell % BLOCK_SIDE;
        }
        words[block] |= UINT64_C(1) << bit;
    }
}

bool voxel_seed(voxel_model *model, const dataset *data, photo_cache *photos, uint64_t seed,
                mote_error *err)
{
    const voxel_settings *settings = &model->settings;
    size_t found = (size_t)settings->start_points;
    dataset_point *points = allocate(found, sizeof *points, err);
    uint64_t *words = points ? allocate(lattice_blocks(model->lattice), sizeof *words, err) : NULL;
    bool ok = words && stereo_points(data, photos, random_key(seed, 0, "starting points"),
                                     settings->corrections.sky == SKY_ON, points, &found, err);
    for (size_t i = 0; ok && i < found; i++)
        mark_point(model, points[i].position, words);
    for (size_t i = 0; ok && i < data->point_count; i++)
        mark_point(model, data->points[i].position, words);
    /* A cell then has an optical depth of one. */
    ok = ok && voxel_set_densities(model, words, model->lattice.x / 2.0, err);
    free(words);
    free(points);
    return ok;
}
