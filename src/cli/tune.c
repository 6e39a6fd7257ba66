/* mote tune. */
#include "bench/tune.h"

#include "base/alloc.h"
#include "cli/cli.h"
#include "cli/output.h"

#include <string.h>

enum {
    TRIAL_STEPS = 4,
    CLEARING_SECONDS = 3,
    /* Enough to fill a large GPU, in the memory of a small one. */
    DEFAULT_SPLATS = 300000,
    DEFAULT_WIDTH = 960,
    DEFAULT_HEIGHT = 540,
};

static json_t *describe_program(const program_timing *timing, const method_type *method)
{
    json_t *candidates = json_array();
    for (int i = 0; i < TUNING_CANDIDATES; i++)
        if (timing->sizes[i])
            json_array_append_new(candidates,
                                  json_pack("{s:i, s:f}", "size", (int)timing->sizes[i], "seconds",
                                            timing->seconds[i] / TRIAL_STEPS));
    return json_pack("{s:s, s:s, s:i, s:i, s:o}", "name", timing->name, "method", method->name,
                     "usual", (int)timing->sizes[timing->usual], "best",
                     (int)timing->sizes[timing->best], "candidates", candidates);
}

static json_t *describe(const tune *result)
{
    json_t *programs = json_array();
    for (const tuned_method *item = result->methods; item < result->methods + result->count; item++)
        for (size_t i = 0; i < item->report.count; i++)
            json_array_append_new(programs,
                                  describe_program(&item->report.programs[i], item->method));
    return json_pack("{s:o, s:o, s:s, s:o, s:o}", "device", json_text(result->device.name),
                     "driver", json_text(result->device.driver), "family",
                     kernel_family_name(result->family), "file", json_text(result->file.text),
                     "programs", programs);
}

static void print_method(const tuned_method *item)
{
    const tuner_report *report = &item->report;
    const double to_milliseconds = 1e3 / TRIAL_STEPS;
    double usual = 0;
    double best = 0;
    int width = (int)strlen("program");
    for (size_t i = 0; i < report->count; i++)
        width = MAX(width, (int)strlen(report->programs[i].name));
    printf("\n%-*s  usual  best  ms in a step of %s, by work-group size\n", width, "program",
           item->method->name);
    for (size_t i = 0; i < report->count; i++) {
        const program_timing *timing = &report->programs[i];
        printf("%-*s  %5u  %4u", width, timing->name, timing->sizes[timing->usual],
               timing->sizes[timing->best]);
        for (int j = 0; j < TUNING_CANDIDATES; j++)
            if (timing->sizes[j])
                printf("  %3u: %7.3f", timing->sizes[j], to_milliseconds * timing->seconds[j]);
        putchar('\n');
        usual += to_milliseconds * timing->seconds[timing->usual];
        best += to_milliseconds * timing->seconds[timing->best];
    }
    printf("These took %.2f ms at the usual sizes, and %.2f ms at the best.\n", usual, best);
}

static void print(const tune *result)
{
    printf("%s, with the %s kernels\n", result->device.name, kernel_family_name(result->family));
    for (size_t i = 0; i < result->count; i++)
        print_method(&result->methods[i]);
    printf("\nThe best are stored in %s\n", result->file.text);
}

static bool run(const arguments *args, mote_error *err)
{
    bench_params params = {
        .training = {.method = arguments_value(args, &method_option),
                     .preset = arguments_value(args, &preset_option),
                     .settings = (const char *const *)args->settings,
                     .device = arguments_value(args, &device_option),
                     .log = output_log(true)},
        .steps = TRIAL_STEPS,
        .splats = DEFAULT_SPLATS,
        .width = DEFAULT_WIDTH,
        .height = DEFAULT_HEIGHT,
        .clearing_seconds = CLEARING_SECONDS,
    };
    TRY(arguments_count(args, &splats_option, 1, STATE_MAX_ROWS, &params.splats, err) &&
        arguments_picture_size(args, &params.width, &params.height, err));
    tune result = {0};
    mote_log progress = args->log;
    bool ok = tune_device(&result, &params, &progress, err);
    if (ok && arguments_value(args, &json_option))
        ok = output_json(describe(&result), err);
    else if (ok)
        print(&result);
    tune_free(&result);
    return ok;
}

const command tune_command = {
    .name = "tune",
    .synopsis = "[OPTION]...",
    .summary = "Find and store the device's fastest work-group sizes.",
    .operand = OPERAND_NONE,
    .options = (const option *const[]){&splats_option, &size_option, &method_option, &preset_option,
                                       &set_option, &max_memory_option, &json_option,
                                       &device_option, &quiet_option, &help_option, NULL},
    .run = run,
};
