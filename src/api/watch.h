/* Lending a trainer's model to a host between two steps. */
#ifndef MOTE_API_WATCH_H
#define MOTE_API_WATCH_H

#include "mote/host.h"
#include "train/trainer.h"

/* It must not move once begun. */
typedef struct model_watch {
    trainer_watcher hooks;
    const mote_host *host;
    void *user;
    mote_model *model; /* the caller closes it */
} model_watch;

bool watch_begin(model_watch *watch, const mote_host *host, const mote_train_params *params,
                 mote_error *err);

/* Call it before any model does work on its device. The steps' memory is then the watcher's. */
bool watch_make_room(mote_model *model, mote_error *err);

#endif
