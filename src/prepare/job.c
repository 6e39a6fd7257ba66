#include "prepare/job.h"

#include "base/alloc.h"
#include "base/folder.h"
#include "base/system.h"
#include "base/thread.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

enum {
    TASKS_PER_PROCESSOR = 4
};

void job_count(prepare_job *job, const char *unit, int64_t done, int64_t total)
{
    job->unit = unit;
    job->done = done;
    job->total = total ? MAX(total, done) : 0;
}

bool job_poll(prepare_job *job, mote_error *err)
{
    const prepare_params *params = job->params;
    if (params->on_progress && !params->on_progress(params->user, job->unit, job->done, job->total))
        job->report->was_stopped = true;
    return !job->report->was_stopped ||
           FAIL_DATA(err, "stopped, with the finished stages kept; give the same command to go on");
}

bool job_doubles_photo(const prepare_job *job, uint32_t width, uint32_t height)
{
    return MAX(width, height) < job->params->feature_size * 7 / 8;
}

void job_announce_matching(const prepare_job *job)
{
    announce(job->params->log, "matching each photo with %s",
             job->report->matcher == MATCHER_EXHAUSTIVE
                 ? "every other"
                 : "its neighbours in sequence, and with those that look alike");
}

void job_record_stage(prepare_job *job, prepare_stage stage, double start)
{
    job->report->stages[stage].has_run = true;
    job->report->stages[stage].seconds += system_seconds() - start;
    job_count(job, job->unit, 0, 0);
}

typedef struct task_batch {
    bool (*task)(void *user, size_t index, mote_error *err);
    void *user;
    size_t first;
} task_batch;

static bool run_task(void *user, size_t index, mote_error *err)
{
    const task_batch *batch = user;
    return batch->task(batch->user, batch->first + index, err);
}

bool job_for_each(prepare_job *job, const char *unit, size_t count,
                  bool (*task)(void *user, size_t index, mote_error *err), void *user,
                  mote_error *err)
{
    size_t size = (size_t)TASKS_PER_PROCESSOR * system_processor_count();
    for (task_batch batch = {task, user, 0}; batch.first < count; batch.first += size) {
        job_count(job, unit, (int64_t)batch.first, (int64_t)count);
        TRY(job_poll(job, err) &&
            parallel_for(MIN(size, count - batch.first), run_task, &batch, err));
    }
    job_count(job, unit, 0, 0);
    return true;
}

bool job_fresh_folder(const prepare_job *job, const char *name, file_path *folder, mote_error *err)
{
    return path_join(folder, job->work.text, name, err) && folder_tree_remove(folder->text, err) &&
           folder_create(folder->text, err);
}

typedef struct output_reader {
    prepare_job *job;
    const program_call *call;
    bool has_error_line;
} output_reader;

static bool is_error_line(const char *line)
{
    static const char *const signs[] = {"ERROR", "Error", "error:", "ailed", "Invalid", "what()"};
    for (size_t i = 0; i < COUNT_OF(signs); i++)
        if (strstr(line, signs[i]))
            return true;
    return false;
}

static void on_line(void *user, const char *line)
{
    output_reader *reader = user;
    bool is_error = is_error_line(line);
    if (is_error || !reader->has_error_line)
        snprintf(reader->job->error_line, sizeof reader->job->error_line, "%s",
                 line + strspn(line, " "));
    reader->has_error_line |= is_error;
    if (reader->call->on_line)
        reader->call->on_line(reader->call->user, line);
}

static void on_data(void *user, const uint8_t *data, size_t size)
{
    const output_reader *reader = user;
    reader->call->on_data(reader->call->user, data, size);
}

static bool wants_stop(void *user)
{
    const output_reader *reader = user;
    mote_error ignored;
    return !job_poll(reader->job, &ignored);
}

bool job_run(prepare_job *job, const program_call *call, mote_error *err)
{
    const char *log_file = job->report->log_file.text;
    output_reader reader = {.job = job, .call = call};
    process_params params = {.words = call->words->items,
                             .log_file = call->is_query ? NULL : log_file,
                             .on_line = on_line,
                             .on_data = call->on_data ? on_data : NULL,
                             .wants_stop = wants_stop,
                             .user = &reader};
    process_end end;
    snprintf(job->error_line, sizeof job->error_line, "it printed nothing");
    TRY(words_check(call->words, err) && job_poll(job, err) && process_run(&params, &end, err) &&
        job_poll(job, err));
    if (call->is_query || (!end.status && !end.signal))
        return true;
    if (end.signal == SIGKILL)
        return FAIL_DATA(
            err, "%s was killed, perhaps for want of memory; try fewer --threads, and see %s",
            call->title, log_file);
    return FAIL_DATA(err, "%s failed with %s %d (%s); see %s", call->title,
                     end.signal ? "signal" : "status", end.signal ? end.signal : end.status,
                     job->error_line, log_file);
}
