#include "edit/transform.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "base/thread.h"
#include "edit/source.h"

enum {
    SPLATS_PER_TASK = 2048
};

typedef struct transform_job {
    const splat_transform *transform;
    vec3 shift;
    splat_cloud *cloud;
} transform_job;

void splat_transform_prepare(splat_transform *transform, const similarity *map)
{
    transform->similarity = *map;
    transform->rotates = similarity_rotates(map);
    if (transform->rotates)
        sh_rotation_prepare(&transform->harmonics, map->columns);
}

static bool transform_rows(void *user, size_t task, mote_error *err)
{
    (void)err;
    const transform_job *job = user;
    const splat_transform *transform = job->transform;
    splat_cloud rows =
        splat_cloud_slice(job->cloud, (uint32_t)task * SPLATS_PER_TASK, SPLATS_PER_TASK);
    for (size_t i = 0; i < rows.header.count; i++) {
        vec3 mean = cloud_mean(&rows, i);
        mean = transform->rotates ? similarity_direction(&transform->similarity, mean) : mean;
        vec3_store(vec3_add(vec3_scale(mean, transform->similarity.scale), job->shift),
                   rows.means + 3 * i);
    }
    double log_scale = portable_log(transform->similarity.scale);
    for (size_t i = 0; log_scale != 0 && i < (size_t)3 * rows.header.count; i++)
        rows.scales[i] = (float)(rows.scales[i] + log_scale);
    if (transform->rotates) {
        for (float *q = rows.rotations; q < rows.rotations + (size_t)4 * rows.header.count; q += 4)
            quaternion_store(quaternion_product(transform->similarity.rotation, quaternion_load(q)),
                             q);
        sh_rotation_apply(&transform->harmonics, &rows);
    }
    return true;
}

bool splat_transform_apply(const splat_transform *transform, vec3 old_origin, vec3 new_origin,
                           splat_cloud *cloud, mote_error *err)
{
    transform_job job = {transform,
                         vec3_sub(similarity_point(&transform->similarity, old_origin), new_origin),
                         cloud};
    if (!transform->rotates && transform->similarity.scale == 1 && vec3_is_zero(job.shift))
        return true;
    return parallel_for(divide_up(cloud->header.count, SPLATS_PER_TASK), transform_rows, &job, err);
}
