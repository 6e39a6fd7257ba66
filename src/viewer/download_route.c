/* Sending the model. No file's name comes from the request. */
#include "base/alloc.h"
#include "base/folder.h"
#include "viewer/download.h"
#include "viewer/internal.h"

#include <inttypes.h>

enum {
    MAX_DOWNLOADS = 2 /* each holds a model's worth of disk until it is sent */
};

typedef struct download {
    viewer *owner;
    int connection;
    download_request wanted;
    download_format format;
    int64_t step;
    input_file file;
} download;

static void post_progress(shared_status *shared, download_progress progress)
{
    monitor_enter(shared->guard);
    shared->download = progress;
    monitor_leave(shared->guard);
}

/* A client cancels by closing its connection. Nor does a signal wait for a long download. */
static bool report(void *user, double share, mote_error *err)
{
    download *job = user;
    post_progress(&job->owner->shared, (download_progress){true, share});
    if (job->owner->params.is_interrupted())
        return FAIL_DATA(err, "the command is ending; use \"mote export\"");
    return !network_peer_has_left(job->connection) ||
           FAIL_USAGE(err, "the download was cancelled; keep the connection open until it comes");
}

/* The file is unlinked while it is open, so nothing is left behind however the download ends. */
static bool write_model(viewed_scene *shown, void *user, mote_error *err)
{
    download *job = user;
    TRY(download_format_find(shown->scene, job->wanted.ending, &job->format, err));
    job->step = shown->step;
    file_path folder;
    file_path file;
    bool ok = scratch_folder_create(&folder, err) &&
              path_format(&file, err, "%s/model.%s", folder.text, job->format.ending) &&
              download_write(shown, &job->wanted, job->format, (download_watcher){report, job},
                             file.text, err) &&
              input_open(&job->file, file.text, err);
    scratch_folder_remove(&folder);
    post_progress(&job->owner->shared, (download_progress){0});
    return ok;
}

static bool read_download(void *user, uint64_t offset, void *data, size_t size)
{
    download *job = user;
    mote_error ignored;
    return input_read(&job->file, offset, data, size, &ignored);
}

static void close_download(void *user)
{
    download *job = user;
    job->owner->downloads--;
    input_close(&job->file);
    free(job);
}

static bool prepare_download(download *job, const http_request *request, http_reply *reply)
{
    viewer *self = job->owner;
    device_task task = {write_model, .user = job};
    if (++self->downloads > MAX_DOWNLOADS)
        return reply_refusal(reply, HTTP_TOO_MANY,
                             "other downloads are under way; ask again when they are done");
    if (!query_download(request, &job->wanted, &task.err))
        return reply_error(reply, &task.err);
    TRY(viewer_run_task(self, &task, reply));
    task_queue_release(&self->tasks);
    const char *ending = job->format.ending;
    if (job->step == BASE_STEP)
        reply_header(reply, "Content-Disposition", "attachment; filename=model.%s", ending);
    else
        reply_header(reply, "Content-Disposition", "attachment; filename=model-%" PRId64 ".%s",
                     job->step, ending);
    reply->status = HTTP_OK;
    reply->type = "application/octet-stream";
    reply->stream = (http_stream){job->file.size, read_download, close_download, job};
    return true;
}

void answer_model(viewer *self, const http_request *request, http_reply *reply)
{
    mote_error err;
    download *job = allocate(1, sizeof *job, &err);
    if (!job) {
        reply_error(reply, &err);
        return;
    }
    *job = (download){self, .connection = request->connection};
    if (!prepare_download(job, request, reply))
        close_download(job);
}
