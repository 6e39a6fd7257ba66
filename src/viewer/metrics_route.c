/* A run's metrics, from where the page left off. */
#include "base/alloc.h"
#include "run/folder.h"
#include "viewer/internal.h"

enum {
    MAX_METRICS_BYTES = 1 << 20
};

static bool read_whole_lines(input_file *file, uint64_t offset, text_buffer *lines, mote_error *err)
{
    size_t size = offset < file->size ? (size_t)MIN(file->size - offset, MAX_METRICS_BYTES) : 0;
    char *bytes = allocate(size, 1, err);
    bool ok = bytes && input_read(file, offset, bytes, size, err);
    while (ok && size && bytes[size - 1] != '\n')
        size--;
    if (ok)
        text_add_bytes(lines, bytes, size);
    free(bytes);
    return ok;
}

void answer_metrics(viewer *self, const http_request *request, http_reply *reply)
{
    int64_t offset = 0;
    run_folder run;
    input_file file = {0};
    mote_error err;
    reply->status = HTTP_OK;
    reply->type = "application/jsonl";
    if (!query_integer(request, "offset", 0, INT64_MAX, &offset, &err) ||
        !run_folder_name(&run, self->params.path, &err) ||
        (path_is_file(run.metrics.text) &&
         (!input_open(&file, run.metrics.text, &err) ||
          !read_whole_lines(&file, (uint64_t)offset, &reply->body, &err))))
        reply_error(reply, &err);
    input_close(&file);
}
