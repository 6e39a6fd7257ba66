/* Shared by the files of this folder, and by no other. */
#ifndef MOTE_VIEWER_INTERNAL_H
#define MOTE_VIEWER_INTERNAL_H

#include "film/frame.h"
#include "model/model.h"
#include "viewer/access.h"
#include "viewer/query.h"
#include "viewer/server.h"
#include "viewer/status.h"
#include "viewer/tasks.h"
#include "viewer/viewer.h"

#include <stdatomic.h>

/* How long the device thread waits for tasks before it checks signals and commands. */
#define POLL_SECONDS 0.05

/* Used only by the training thread. */
typedef struct training_state {
    uint64_t editions; /* of the model, when it was last seen */
    double left_at;    /* when control last returned to the trainer */
    int64_t last_step;
    double credit; /* seconds that tasks may still take from training */
    double recent_seconds,
        recent_steps; /* exponentially decaying sums, since later steps cost more */
    double served_at, next_score_at;
    int64_t scored_step;
    bool is_paused;
    bool has_asked_to_save; /* a client asked for the last save, not a signal */
} training_state;

struct viewer {
    viewer_params params;
    access_rules rules;
    text_buffer address;
    listener socket; /* the server owns it */
    server *http;
    task_queue tasks;
    shared_status shared;
    atomic_uint downloads;
    atomic_bool has_failed_device; /* after that, no more tasks run during training */
    atomic_bool is_using_device;   /* between two steps */
    training_state training;
};

/* routes.c */
void viewer_answer(void *user, http_request *request, http_reply *reply);
/*
 * Runs a task on the device thread. If this returns true, call task_queue_release(); if not, the
 * reply is filled.
 */
bool viewer_run_task(viewer *self, device_task *task, http_reply *reply);

typedef void route_handler(viewer *self, const http_request *request, http_reply *reply);

/* In picture_routes.c, and in files named after the other routes. */
route_handler answer_frame, answer_depth, answer_photo;
route_handler answer_scene, answer_model, answer_metrics;

/* training.c: records the device memory in use. */
void status_add_memory(run_status *shared, const device_scene *scene);

/* frame.c. Fills the planes that the mode needs. If the budget is tight, the frame is smaller than
 * requested. */
bool frame_draw(viewed_scene *shown, const frame_request *wanted, drawn_frame *drawn,
                mote_error *err);

/* Frees what large frames have allocated. Call it before anything else uses the scene. */
void frame_release_memory(viewed_scene *shown);
/* After any failed work on the scene. False if the device has failed for good. */
bool frame_recover(viewed_scene *shown);

#endif
