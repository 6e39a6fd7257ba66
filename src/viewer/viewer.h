/* A page in the browser that shows a model, or a run while it trains; see docs/viewer.md. */
#ifndef MOTE_VIEWER_VIEWER_H
#define MOTE_VIEWER_VIEWER_H

#include "base/error.h"
#include "base/network.h"

enum {
    VIEWER_DEFAULT_PORT = 6683,
    TOKEN_BYTES = 16,
};

typedef struct viewer viewer;

/* What lets a fresh process go on serving at the same address. It is plain data. */
typedef struct viewer_handover {
    listener socket;
    char token[2 * TOKEN_BYTES + 1];
    int64_t pause_at;
    bool checkpoint, stop; /* asked for, and perhaps not done yet */
    bool has_failed_device;
} viewer_handover;

typedef struct viewer_params {
    const char *path;         /* of the run or model, as the user wrote it */
    const int64_t *from_step; /* the checkpoint that is shown, if it is not the latest */
    const char *address;      /* NULL for 127.0.0.1 */
    uint16_t port;            /* zero for any that is free */
    bool requires_port;       /* otherwise a busy port is replaced by another, with a notice */
    bool starts_paused;
    const viewer_handover *handover; /* NULL, or what replaces the port and the pause */
    /* As the user gave them, or NULL: for the commands that the page offers. */
    const char *dataset, *device;
    char *const *settings;        /* for this command alone; ended by NULL */
    bool (*is_interrupted)(void); /* whether the command has been told to end */
    mote_log log;
} viewer_params;

/* A usage error means that these parameters can never work; after any other, trying again may. */
viewer *viewer_open(const viewer_params *params, mote_error *err);
/* Accepts an empty handle, and clears it. */
void viewer_close(viewer **handle);
const char *viewer_address(const viewer *self);

/* The two hooks of a mote_host. */
mote_action viewer_watch(viewer *self, mote_model *model);
bool viewer_survive_failed_save(viewer *self, const mote_error *cause);
bool viewer_is_paused(const viewer *self);
/* Safe in a signal handler. It waits briefly, so that replies which are due can leave. */
viewer_handover viewer_hand_over(const viewer *self);
/*
 * Reports how training ended; `failure` is NULL if it did not fail. If the viewer is about to
 * close, this waits briefly for an open page to read that.
 */
void viewer_report_end(viewer *self, const mote_progress *outcome, const mote_error *failure,
                       bool is_closing);

/* Serves a model, with its photos if those are open, until it is interrupted. */
bool viewer_show(viewer *self, mote_model *model, mote_error *err);

#endif
