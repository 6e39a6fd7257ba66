#include "api/recorded.h"

#include "base/alloc.h"
#include "base/file_hash.h"
#include "base/folder.h"
#include "base/vfs.h"
#include "device/kernel_source.h"
#include "methods/method.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_LIST_SIZE = 1 << 14
};

typedef struct recorded_job {
    const recorded_params *params;
    file_path folder, scratch;
    const char **settings; /* the caller's, and room for three more */
    size_t given;
} recorded_job;

static mote_action pause_when_due(void *user, const mote_progress *progress)
{
    return progress->step >= *(const int64_t *)user ? MOTE_PAUSE : MOTE_GO_ON;
}

static bool hash_model(const char *run, uint64_t *hash, mote_error *err)
{
    file_path model;
    for (const method_type *const *method = all_methods; *method; method++) {
        TRY(path_join(&model, run, (*method)->model_file, err));
        if (path_is_file(model.text))
            break;
    }
    *hash = 0;
    return file_hash_chain(model.text, hash, err);
}

static bool train(const recorded_job *job, const char *name, int64_t steps,
                  bool forces_own_routines, uint64_t *hash, mote_error *err)
{
    file_path recipe, scene, run;
    TRY(path_format(&recipe, err, "%s/%s.ini", job->folder.text, name) &&
        path_join(&scene, job->folder.text, "scene", err) &&
        path_join(&run, job->scratch.text, name, err));
    job->settings[job->given] = "device.kernels=gpu";
    job->settings[job->given + 1] = "device.arithmetic=exact";
    job->settings[job->given + 2] = forces_own_routines ? "device.own_routines=true" : NULL;
    mote_train_params request = {.dataset = scene.text,
                                 .output = run.text,
                                 .config_file = recipe.text,
                                 .settings = job->settings,
                                 .device = job->params->device,
                                 .between_steps = pause_when_due,
                                 .user = &steps};
    return mote_train(&request, NULL, err) && hash_model(run.text, hash, err) &&
           folder_tree_remove(run.text, err);
}

/* Each line has a recipe's name, and then pairs of a step and the hash of the model at that step.
 */
static bool train_listed(recorded_outcome *outcome, const recorded_job *job, const char *file,
                         char *list, mote_error *err)
{
    char *rest;
    for (char *line = strtok_r(list, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (line[0] == '#')
            continue;
        int length = (int)strspn(line, "abcdefghijklmnopqrstuvwxyz-");
        char *end;
        int64_t steps = strtoll(line + length, &end, 10);
        recorded_training next = {.expected = strtoull(end, &end, 16)};
        if (!length || steps < 1 || *end != ' ' || outcome->count == COUNT_OF(outcome->trainings))
            return FAIL_DATA(err, "%s is damaged; reinstall mote", file);
        line[length] = '\0';
        snprintf(next.name, sizeof next.name, RECORDED_PREFIX "-%s", line);
        if (job->params->only && !strstr(next.name, job->params->only))
            continue;
        announce(job->params->log, "training: %s", next.name);
        TRY(train(job, line, steps, false, &next.found, err));
        bool differs = next.found != next.expected;
        /* Once they have failed to cure one, the own routines are no remedy. */
        if (differs && outcome->cured == outcome->differing) {
            uint64_t with_own;
            TRY(train(job, line, steps, true, &with_own, err));
            outcome->cured += with_own == next.expected;
        }
        outcome->differing += differs;
        outcome->trainings[outcome->count++] = next;
    }
    return outcome->count ||
           (job->params->only
                ? FAIL_USAGE(err, "no check has \"%s\" in its name; mote-selftest(1) lists them",
                             job->params->only)
                : FAIL_DATA(err, "%s is empty; reinstall mote", file));
}

bool recorded_train(recorded_outcome *outcome, const recorded_params *params, mote_error *err)
{
    *outcome = (recorded_outcome){0};
    recorded_job job = {.params = params};
    file_path kernels, file;
    TRY(kernel_sources_find(&kernels, err) &&
        path_join(&job.folder, kernels.text, "recorded", err) &&
        path_join(&file, job.folder.text, "hashes", err));
    while (params->settings && params->settings[job.given])
        job.given++;
    TRY(job.settings = allocate(job.given + 4, sizeof *job.settings, err));
    for (size_t i = 0; params->settings && i < job.given; i++)
        job.settings[i] = params->settings[i];
    size_t size;
    char *list = file_read_all(file.text, MAX_LIST_SIZE, &size, err);
    bool ok = list && scratch_folder_create(&job.scratch, err) &&
              train_listed(outcome, &job, file.text, list, err);
    scratch_folder_remove(&job.scratch);
    free(job.settings);
    free(list);
    return ok;
}
