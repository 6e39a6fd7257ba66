/* Choosing a solver, and trying the other if its result is refused. */
#ifndef MOTE_PREPARE_SOLVING_H
#define MOTE_PREPARE_SOLVING_H

#include "prepare/colmap_tool.h"
#include "prepare/poses.h"

typedef struct solution {
    found_poses poses;
    file_path model; /* judged and aligned, unless it is published already */
} solution;

/* Whether only COLMAP will do. Its tool must then be open. */
bool solving_needs_colmap(const prepare_params *params);
/* Otherwise the tool needs only its job, and is opened if need be. */
bool solve(colmap_tool *tool, const photo_list *photos, bool has_video, solution *found,
           mote_error *err);

#endif
