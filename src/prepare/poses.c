#include "prepare/poses.h"

#include "base/number.h"
#include "prepare/publish.h"
#include "prepare/records.h"

enum {
    MIN_PHOTOS_FOR_OPENCV = 5
};

void poses_set_key(found_poses *poses, const prepare_job *job, uint64_t key)
{
    const known_distance *known = &job->params->distance;
    if (known->metres > 0)
        key = key_with_text(key_with_text(key_with_text(key, known->ends[0]), known->ends[1]),
                            format_real(known->metres).text);
    poses->key = key;
    poses->is_published = record_is_current(job, MODEL_RECORD, key);
}

const char *poses_camera_model(const prepare_job *job, const photo_list *photos, size_t first)
{
    if (job->params->camera_model)
        return job->params->camera_model;
    bool has_many = !job->params->separate_cameras &&
                    photos_sharing_camera(photos, first) >= MIN_PHOTOS_FOR_OPENCV;
    return has_many ? "OPENCV" : "SIMPLE_RADIAL";
}
