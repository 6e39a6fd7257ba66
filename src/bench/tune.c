#include "bench/tune.h"

#include "base/alloc.h"

#include <string.h>

enum {
    ROUNDS = 5
};

typedef struct trial {
    trainer *run;
    uint32_t steps;
} trial;

/* The counters are reset, so that every trial sees the same views. */
static bool run_trial(void *user, mote_error *err)
{
    const trial *plan = user;
    trainer *run = plan->run;
    run->step -= plan->steps;
    run->scene.views_seen -= plan->steps * run->train.batch;
    for (uint32_t i = 0; i < plan->steps; i++)
        TRY(trainer_step(run, err));
    return true;
}

static bool is_tuned(const tune *result, const char *name)
{
    for (const tuned_method *done = result->methods; done < result->methods + result->count; done++)
        for (size_t i = 0; i < done->report.count; i++)
            if (strcmp(done->report.programs[i].name, name) == 0)
                return true;
    return false;
}

/* Takes the report, less the programs that an earlier method has decided. */
static bool add_method(tune *result, const method_type *method, tuner_report *report,
                       mote_error *err)
{
    size_t kept = 0;
    for (size_t i = 0; i < report->count; i++)
        if (!is_tuned(result, report->programs[i].name))
            report->programs[kept++] = report->programs[i];
    report->count = kept;
    tuned_method *methods =
        grow_array(result->methods, &result->capacity, result->count + 1, sizeof *methods, err);
    TRY(methods);
    result->methods = methods;
    methods[result->count++] = (tuned_method){method, *report};
    *report = (tuner_report){0};
    return true;
}

static bool time_and_store(tune *result, trial *plan, const mote_log *progress, mote_error *err)
{
    const device_scene *scene = &plan->run->scene;
    device *dev = scene->host.dev;
    tuner_report report = {0};
    result->device = *device_facts(dev);
    result->family = device_family(dev);
    TRY(tuning_locate(dev, &result->file, err));
    announce(progress, "tuning %s", scene->method->name);
    bool ok =
        tuner_measure(dev, &(tuner_workload){run_trial, plan, ROUNDS, progress}, &report, err) &&
        add_method(result, scene->method, &report, err) &&
        tuner_store(dev, &result->methods[result->count - 1].report, err);
    tuner_report_free(&report);
    return ok;
}

static bool tune_method(tune *result, const bench_params *params, const mote_log *progress,
                        mote_error *err)
{
    bench workload = {0};
    bool ok = bench_measure(&workload, params, err) &&
              time_and_store(result, &(trial){&workload.run, params->steps}, progress, err);
    trainer_close(&workload.run);
    return ok;
}

static bool is_in_section(const char *pair, const setting_section *section)
{
    size_t length = strlen(section->name);
    return strncmp(pair, section->name, length) == 0 && pair[length] == '.';
}

static bool suits_every_method(const mote_train_params *training)
{
    for (const char *const *pair = training->settings; pair && *pair; pair++)
        TRY(is_in_section(*pair, &device_section) || is_in_section(*pair, &memory_section));
    return !training->method && !training->preset;
}

bool tune_device(tune *result, const bench_params *params, const mote_log *progress,
                 mote_error *err)
{
    TRY(tune_method(result, params, progress, err));
    if (!suits_every_method(&params->training))
        return true;
    for (const method_type *const *method = all_methods + 1; *method; method++) {
        bench_params own = *params;
        own.training.method = (*method)->name;
        if (tune_method(result, &own, progress, err))
            continue;
        /* The first method has shown the request to be sound, so this one does not fit. */
        TRY(err->status == MOTE_ERROR_USAGE || err->status == MOTE_ERROR_DEVICE_MEMORY);
        notice(progress, "%s is not tuned: %s", (*method)->name, err->message);
    }
    return true;
}

void tune_free(tune *result)
{
    for (size_t i = 0; i < result->count; i++)
        tuner_report_free(&result->methods[i].report);
    free(result->methods);
    *result = (tune){0};
}
