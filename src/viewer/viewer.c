/* Opening and closing the viewer, and serving a model that does not change. */
#include "base/alloc.h"
#include "film/clearance.h"
#include "run/metrics.h"
#include "viewer/internal.h"

#include <string.h>

enum {
    NEARBY_PORTS = 16
};

/* Nearby ports come first, since the user may have to forward the one that is taken. */
static bool open_port(const viewer_params *params, listener *socket, mote_error *err)
{
    for (unsigned later = 0;; later++) {
        unsigned port = params->port + later;
        bool is_busy = false;
        if (later > NEARBY_PORTS || port > UINT16_MAX)
            port = 0;
        if (listener_open(socket, params->address, (uint16_t)port, &is_busy, err))
            break;
        TRY(is_busy && port && !params->requires_port);
    }
    if (params->port && socket->port != params->port)
        notice(&params->log, "port %u is taken, so the viewer uses %u", params->port, socket->port);
    return true;
}

static bool write_address(viewer *self, uint16_t port, mote_error *err)
{
    const char *host = self->params.address;
    bool is_everywhere = !host[strspn(host, "0.:")];
    if (is_everywhere)
        text_add(&self->address, "http://%s", self->rules.machine);
    else
        text_add(&self->address, strchr(host, ':') ? "http://[%s]" : "http://%s", host);
    text_add(&self->address, ":%u/%s/", port, self->rules.token);
    return text_check(&self->address, err);
}

static bool open_status(shared_status *shared, bool starts_paused, mote_error *err)
{
    shared->run = (run_status){RUN_STARTING, metrics_none(), NAN, .saved_step = -1};
    shared->run.progress.step = shared->run.progress.steps = -1;
    shared->commands.pause_at = starts_paused ? 0 : NEVER_PAUSE;
    shared->status_read_at = shared->scores_read_at = -INFINITY;
    shared->guard = monitor_create(err);
    return shared->guard && network_secret(&shared->edition, sizeof shared->edition, err);
}

static void take_over(viewer *self, const viewer_handover *earlier)
{
    self->socket = earlier->socket;
    memcpy(self->rules.token, earlier->token, sizeof self->rules.token);
    self->shared.commands = (run_commands){earlier->pause_at, earlier->checkpoint, earlier->stop};
    self->has_failed_device = earlier->has_failed_device;
    task_queue_set_closed(&self->tasks, earlier->has_failed_device);
}

static bool start(viewer *self, mote_error *err)
{
    viewer_params *params = &self->params;
    if (!params->address)
        params->address = DEFAULT_ADDRESS;
    if (!network_is_address(params->address))
        return FAIL_USAGE(err,
                          "--listen cannot be \"%s\"; use an IP address of this machine, or "
                          "0.0.0.0 for all of them",
                          params->address);
    self->tasks.guard = monitor_create(err);
    TRY(self->tasks.guard && server_is_built(err) &&
        open_status(&self->shared, params->starts_paused, err) &&
        access_rules_create(&self->rules, params->address, err));
    if (params->handover)
        take_over(self, params->handover);
    else
        TRY(open_port(params, &self->socket, err));
    self->http = server_start(&self->socket, viewer_answer, self, err);
    return self->http && write_address(self, self->socket.port, err);
}

viewer *viewer_open(const viewer_params *params, mote_error *err)
{
    viewer *self = allocate(1, sizeof *self, err);
    if (!self)
        return NULL;
    self->params = *params;
    self->training.scored_step = -1;
    if (!start(self, err))
        viewer_close(&self);
    return self;
}

void viewer_close(viewer **handle)
{
    viewer *self = *handle;
    if (!self)
        return;
    if (self->http)
        task_queue_set_closed(&self->tasks, true);
    server_stop(&self->http);
    monitor_destroy(&self->tasks.guard);
    monitor_destroy(&self->shared.guard);
    text_free(&self->address);
    free(self);
    *handle = NULL;
}

const char *viewer_address(const viewer *self)
{
    return text_string(&self->address);
}

/* A run that has just ended keeps its last status. */
static void post_status(shared_status *shared, const mote_model *model)
{
    monitor_enter(shared->guard);
    run_status *now = &shared->run;
    if (now->state == RUN_STARTING) {
        now->state = RUN_VIEWING;
        now->progress.size = model->scene->host.registry.rows;
        now->progress.seconds = NAN;
    }
    if (now->state == RUN_VIEWING && model->step != BASE_STEP) {
        now->progress.step = now->saved_step = model->step;
        now->progress.steps = SETTINGS(&model->scene->cfg, model->step, train).steps;
    }
    status_add_memory(now, model->scene);
    monitor_leave(shared->guard);
}

bool viewer_show(viewer *self, mote_model *model, mote_error *err)
{
    viewed_scene shown = {model->scene, model->data, model->step,
                          .turned_back_to = model->turned_back_to};
    if (!scene_find_clear_eye(model->scene, &shown.first_eye, err) && !frame_recover(&shown))
        return device_check(model->scene->host.dev, err);
    self->has_failed_device = false;
    task_queue_set_closed(&self->tasks, false);
    status_begin(&self->shared, INT64_MAX);
    while (!self->params.is_interrupted()) {
        post_status(&self->shared, model);
        if (task_queue_await(&self->tasks, POLL_SECONDS) &&
            !task_queue_run_one(&self->tasks, &shown) && !frame_recover(&shown))
            return device_check(model->scene->host.dev, err);
    }
    return true;
}
