/* A model in training, with its data and settings. It takes steps, and writes no file. */
#ifndef MOTE_TRAIN_TRAINER_H
#define MOTE_TRAIN_TRAINER_H

#include "run/checkpoint.h"
#include "run/config.h"
#include "run/data.h"
#include "run/scene.h"
#include "train/batch.h"
#include "train/resident_photos.h"
#include "train/tensorboard.h"

struct trainer;

/* Looks at the scene while it trains, on the training thread, and changes none of it. */
typedef struct trainer_watcher {
    /* The scene or its data is new: at the start, after a restart, and when the photos change. */
    void (*on_open)(void *user, struct trainer *run);
    /*
     * Called before each step, which it may hold back for as long as it likes. Any action but
     * MOTE_GO_ON is carried out without taking that step, and it is called again.
     */
    mote_action (*before_step)(void *user, struct trainer *run);
    /* Its last action could not save the run. True if the training is to live on. */
    bool (*survive_failed_save)(void *user, const mote_error *cause);
    void *user;
} trainer_watcher;

/* Zero it, then fill `params`, scene.cfg and, when resuming, `step`. */
typedef struct trainer {
    const mote_train_params *params;
    const trainer_watcher *watcher; /* may be NULL */
    bool watcher_failed_device;     /* so the restart does not count against device.retries */
    communicator *comm;             /* NULL for a process on its own */
    device_limits limits;           /* of the smallest of the ranks' devices */
    bool is_asked_to_pause;         /* by a signal to another rank */
    device_scene scene;
    run_data data;
    resident_photos residents;
    int64_t step;       /* completed */
    bool has_diverged;  /* so nothing may be saved */
    bool is_mid_update; /* after a failure: the register is partly changed, and may not be saved */

    train_settings train;
    checkpoint_settings checkpoints;
    eval_settings eval;
    int64_t next_change;
    view_batch batch;
    load_balancer balancer;

    /* For the loop. */
    run_folder *folder;              /* the caller sets it before anything is to be written */
    int64_t saved_step, logged_step; /* the latest in the folder, or -1 */
    int64_t scored_step;             /* the latest whose line of metrics has scores, or -1 */
    event_log events;
    mote_progress progress;
    double clock_origin;
    bool is_timed; /* see training_step */
} trainer;

typedef struct trainer_origin {
    checkpoint *saved;   /* closed to start from nothing */
    int64_t record_step; /* where this invocation's facts go: BASE_STEP for a new run */
    bool accept_changed_data;
    bool profile;
} trainer_origin;

/* Opens the data and the device, resolves the settings, and fills the register. */
bool trainer_open(trainer *run, const trainer_origin *origin, mote_error *err);
/* With settings that another rank has resolved. It leaves the register to be filled. */
bool trainer_open_worker(trainer *run, mote_error *err);
void trainer_close(trainer *run);

/* One step, with nothing around it. It is in feed.c. */
bool trainer_step(trainer *run, mote_error *err);
/* Puts the changes of settings and data in force that are due after a step. */
bool trainer_follow_schedule(trainer *run, mote_error *err);

void trainer_update_progress(trainer *run);
/* Asks the caller's hook what to do now. */
mote_action trainer_consult(trainer *run);

#endif
