/* Turns every "auto" of a run into a value, so that its config.ini can be replayed anywhere. */
#ifndef MOTE_RUN_RESOLVE_H
#define MOTE_RUN_RESOLVE_H

#include "run/data.h"
#include "run/scene.h"

/* The length of the run. */
bool resolve_length(config *cfg, const dataset *data, mote_error *err);
/* The kernel family and the budget. */
bool resolve_for_device(device_scene *scene, mote_error *err);
/* The holdout rule, the meaning of masks, the cap on photos and the background for scoring. */
bool resolve_for_data(device_scene *scene, const dataset *data, mote_error *err);
/* After that: a notice for each way in which scores at a step would not follow their protocol. */
bool resolve_report_deviations(const device_scene *scene, const dataset *data, int64_t step,
                               mote_error *err);
/*
 * After those two: derives the cap afresh for every step from `from` on, whatever is recorded.
 * Refuses a budget that has no room for a model.
 */
bool resolve_model_cap(device_scene *scene, const run_data *data, int64_t from, mote_error *err);

/* Records the version, device and driver at a step, with a notice if they are new to the run. */
bool resolve_record(device_scene *scene, int64_t step, mote_error *err);

/* Before the scene is opened. */
bool resolve_sky(config *cfg, const run_data *data, const mote_log *log, mote_error *err);

#endif
