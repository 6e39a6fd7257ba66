/*
 * Tasks that the server's threads queue for the device thread, the only one that may use the
 * device.
 */
#ifndef MOTE_VIEWER_TASKS_H
#define MOTE_VIEWER_TASKS_H

#include "base/thread.h"
#include "run/data.h"
#include "run/scene.h"

/* What the viewer shows. Only the device thread may use it. */
typedef struct viewed_scene {
    device_scene *scene;
    const run_data *data; /* closed when there are no photos */
    int64_t step;         /* BASE_STEP for a model file */
    vec3 first_eye;       /* in place of the viewpoint's, which may be in a wall */
    vec3 turned_back_to;  /* as in a mote_model */
    bool is_training;
    uint64_t enlarged_to; /* the fixed costs of a frame larger than training's, while it holds
                             memory; or 0 */
} viewed_scene;

typedef enum task_state {
    TASK_WAITING,
    TASK_DONE,
    TASK_FAILED,
    TASK_STALE,     /* its client has sent a newer one */
    TASK_ABANDONED, /* the queue has closed */
} task_state;

typedef struct device_task {
    bool (*run)(viewed_scene *shown, void *user, mote_error *err);
    void *user;
    int64_t client; /* zero for one that never goes stale */

    task_state state;
    mote_error err;
    double seconds; /* that it ran for */
    struct device_task *next;
} device_task;

/* Zero it, and give it a monitor. */
typedef struct task_queue {
    monitor *guard;
    device_task *first;
    unsigned results_held;
    bool is_closed;
} task_queue;

/*
 * Blocks until the task ends. After TASK_DONE, call task_queue_release() once its result is
 * encoded. Few results are held at a time, which bounds the memory and processors that clients can
 * take.
 */
task_state task_queue_submit(task_queue *queue, device_task *task);
void task_queue_release(task_queue *queue);

/* For the device thread. Waits up to this long, and returns whether a task can run. */
bool task_queue_await(task_queue *queue, double seconds);
/* Runs the oldest, if there is one. Returns false if it failed. */
bool task_queue_run_one(task_queue *queue, viewed_scene *shown);
/* While it is closed, waiting and new tasks end as TASK_ABANDONED. */
void task_queue_set_closed(task_queue *queue, bool is_closed);

#endif
