/* The table of routes, and the routes that need no scene. */
#include "base/alloc.h"
#include "base/embedded.h"
#include "base/system.h"
#include "viewer/internal.h"
#include "viewer/query.h"

#include <string.h>

bool viewer_run_task(viewer *self, device_task *task, http_reply *reply)
{
    double start = system_seconds();
    task_state end = task_queue_submit(&self->tasks, task);
    /* A client that expects frames to be dropped need not see an error when training ends. */
    if (end == TASK_ABANDONED && task->client && !self->has_failed_device)
        end = TASK_STALE;
    switch (end) {
    case TASK_DONE:
        reply_header(reply, "Server-Timing", "wait;dur=%.0f, draw;dur=%.0f",
                     1000 * MAX(system_seconds() - start - task->seconds, 0), 1000 * task->seconds);
        return true;
    case TASK_FAILED:
        return reply_error(reply, &task->err);
    case TASK_STALE:
        reply->status = HTTP_NO_CONTENT;
        return false;
    default:
        return reply_refusal(reply, HTTP_UNAVAILABLE,
                             self->has_failed_device
                                 ? "the device failed while drawing, so the training is now left "
                                   "alone; look at its checkpoints with mote view"
                                 : "the viewer is closing; start it again");
    }
}

static void answer_status(viewer *self, const http_request *request, http_reply *reply)
{
    (void)request;
    reply_json(reply, status_to_json(&self->shared));
}

static void answer_scores(viewer *self, const http_request *request, http_reply *reply)
{
    (void)request;
    reply_json(reply, status_scores_to_json(&self->shared));
}

static void answer_command(viewer *self, const http_request *request, http_reply *reply)
{
    shared_status *shared = &self->shared;
    int64_t until = NEVER_PAUSE;
    mote_error err;
    if (!query_integer(request, "until", 0, INT64_MAX, &until, &err)) {
        reply_error(reply, &err);
        return;
    }
    monitor_enter(shared->guard);
    bool is_live = run_is_live(shared->run.state);
    if (is_live)
        shared->failure[0] = '\0';
    if (strcmp(request->path, "/checkpoint") == 0)
        shared->commands.checkpoint = true;
    else if (strcmp(request->path, "/stop") == 0)
        shared->commands.stop = true;
    else
        shared->commands.pause_at = strcmp(request->path, "/pause") == 0 ? 0 : until;
    monitor_leave(shared->guard);
    if (!is_live) {
        reply_refusal(reply, HTTP_CONFLICT, "nothing is training; use mote resume --view");
        return;
    }
    reply_json(reply, status_to_json(shared));
    reply->status = HTTP_ACCEPTED;
}

static const embedded_file *find_page_file(const char *path)
{
    const char *name = strcmp(path, "/") == 0 ? "/index.html" : path;
    for (const embedded_file *file = page_files; name[0] == '/' && file->name; file++)
        if (strcmp(file->name, name + 1) == 0)
            return file;
    return NULL;
}

static void answer_page(viewer *self, const http_request *request, http_reply *reply)
{
    static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                           {".css", "text/css; charset=utf-8"},
                                           {".js", "text/javascript; charset=utf-8"},
                                           {".svg", "image/svg+xml"}};
    (void)self;
    const embedded_file *file = find_page_file(request->path);
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (path_has_ending(file->name, types[i][0]))
            reply->type = types[i][1];
    reply->status = HTTP_OK;
    text_add_bytes(&reply->body, file->bytes, file->size);
}

typedef struct route {
    const char *verb, *path;
    route_handler *answer;
    const char *parameters; /* NULL to ignore any */
} route;

static const route routes[] = {
    {"GET", "/frame.jpg", answer_frame, FRAME_PARAMETERS},
    {"GET", "/frame.png", answer_frame, FRAME_PARAMETERS},
    {"GET", "/depth", answer_depth, FRAME_PARAMETERS},
    {"GET", "/photo.jpg", answer_photo, " index reduce "},
    {"GET", "/scene", answer_scene, ""},
    {"GET", "/status", answer_status, ""},
    {"GET", "/scores", answer_scores, ""},
    {"GET", "/metrics", answer_metrics, " offset "},
    {"GET", "/model", answer_model, DOWNLOAD_PARAMETERS},
    {"POST", "/pause", answer_command, ""},
    {"POST", "/continue", answer_command, " until "},
    {"POST", "/checkpoint", answer_command, ""},
    {"POST", "/stop", answer_command, ""},
};

static const route *find_route(const char *path)
{
    static const route page = {"GET", .answer = answer_page};
    for (size_t i = 0; i < COUNT_OF(routes); i++)
        if (strcmp(routes[i].path, path) == 0)
            return &routes[i];
    return find_page_file(path) ? &page : NULL;
}

void viewer_answer(void *user, http_request *request, http_reply *reply)
{
    viewer *self = user;
    if (!access_check(&self->rules, request, reply))
        return;
    const route *found = find_route(request->path);
    const char *verb = strcmp(request->method, "HEAD") == 0 ? "GET" : request->method;
    mote_error err;
    if (!found) {
        reply_refusal(reply, HTTP_NOT_FOUND, "there is no such route; see mote-view(1)");
    } else if (strcmp(verb, found->verb) != 0) {
        error_set(&err, MOTE_ERROR_USAGE, "the method is wrong; use %s", found->verb);
        reply_refusal(reply, HTTP_WRONG_METHOD, err.message);
        reply_header(reply, "Allow", "%s", found->verb);
    } else if (found->parameters && !query_check_names(request, found->parameters, &err)) {
        reply_error(reply, &err);
    } else {
        found->answer(self, request, reply);
    }
}
