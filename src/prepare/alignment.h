/* Giving a solved model its coordinates: level, and in metres if anything tells their size. */
#ifndef MOTE_PREPARE_ALIGNMENT_H
#define MOTE_PREPARE_ALIGNMENT_H

#include "dataset/dataset.h"
#include "prepare/photos.h"

/* Refuses, before any work, a known distance whose ends are neither photos nor points. */
bool alignment_check_distance(const prepare_job *job, const photo_list *photos, mote_error *err);

/* `solved` is the model in that folder, opened. The name is replaced by that of the result. */
bool align_model(const prepare_job *job, const dataset *solved, file_path *model, mote_error *err);

#endif
