/* COLMAP's three stages: features, matches and poses. */
#ifndef MOTE_PREPARE_COLMAP_STAGES_H
#define MOTE_PREPARE_COLMAP_STAGES_H

#include "prepare/colmap_tool.h"
#include "prepare/poses.h"

/* Runs the stages that are not up to date, with the matcher that the report names. */
bool colmap_find_poses(const colmap_tool *tool, const photo_list *photos, found_poses *poses,
                       mote_error *err);
/* Whether it ever has on this dataset; and whether the dataset's model is its result for these. */
bool colmap_has_run(const prepare_job *job);
bool colmap_model_is_published(const colmap_tool *tool, const photo_list *photos);

enum {
    SEQUENCE_OVERLAP = 5 /* photos that are fewer places apart are neighbours */
};

/*
 * Chooses the pairs to match besides neighbours in sequence: those that close loops and join
 * sequences. Adds a line for COLMAP's matches_importer for each: two names, with a space between.
 */
bool pairs_choose(prepare_job *job, const photo_list *photos, word_list *pairs, mote_error *err);

#endif
