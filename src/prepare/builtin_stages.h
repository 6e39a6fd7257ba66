/* The built-in solver's three stages: features, matches and poses. */
#ifndef MOTE_PREPARE_BUILTIN_STAGES_H
#define MOTE_PREPARE_BUILTIN_STAGES_H

#include "prepare/poses.h"
#include "sfm/mapper.h"

typedef struct builtin_outcome {
    mapping_report mapping;
    uint32_t blank_count; /* of photos with next to no features */
    uint32_t camera_count;
} builtin_outcome;

/* NULL stands for its own choice. */
bool builtin_has_camera_model(const char *name);

/* Runs the stages that are not up to date, with the matcher that the report names. */
bool builtin_find_poses(prepare_job *job, const photo_list *photos, found_poses *poses,
                        builtin_outcome *outcome, mote_error *err);

#endif
