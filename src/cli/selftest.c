/* mote selftest. */
#include "selftest/selftest.h"

#include "base/number.h"
#include "cli/cli.h"
#include "cli/equal_bytes.h"
#include "cli/output.h"

#include <math.h>
#include <string.h>

static const option checks_only_option = {0, "checks-only", NULL,
                                          "leave out the recorded trainings", NULL};

static json_t *describe_finding(const finding *worst)
{
    return json_pack("{s:s, s:I, s:I, s:I, s:o, s:o, s:o, s:o}", "name", worst->quantity,
                     "compared", (json_int_t)worst->compared, "wrong", (json_int_t)worst->wrong,
                     "index", (json_int_t)worst->index, "actual", json_number(worst->actual),
                     "expected", json_number(worst->expected), "error",
                     json_number(fabs(worst->actual - worst->expected)), "tolerance",
                     json_number(worst->tolerance));
}

static json_t *describe_kernels(const coverage *kernels, const known_answer_check *check)
{
    json_t *all = json_array();
    for (const covered_kernel *item = kernels->all; item < kernels->all + kernels->count; item++)
        if (item->check == check)
            json_array_append_new(
                all, json_pack("{s:o, s:o, s:i}", "program", json_text(item->program), "name",
                               json_text(item->name), "group_size", (int)item->group_size));
    return all;
}

static json_t *describe_paths(const path_verdicts *paths)
{
    json_t *all = json_array();
    for (int path = 0; path < OPTIONAL_PATHS; path++)
        if (paths_have(paths->passed | paths->dropped, path))
            json_array_append_new(all, json_pack("{s:s, s:b}", "name", optional_path_name(path),
                                                 "used", paths_have(paths->passed, path)));
    return all;
}

static json_t *describe_family(const family_outcome *family)
{
    json_t *checks = json_array();
    for (size_t i = 0; i < family->check_count; i++) {
        const check_outcome *outcome = &family->checks[i];
        json_t *quantities = json_array();
        for (size_t k = 0; k < outcome->found.count; k++)
            json_array_append_new(quantities, describe_finding(&outcome->found.all[k]));
        json_array_append_new(
            checks, json_pack("{s:s, s:b, s:o, s:o}", "name", outcome->check->name, "passed",
                              selftest_check_passed(family, i), "quantities", quantities, "kernels",
                              describe_kernels(&family->kernels, outcome->check)));
    }
    return json_pack("{s:s, s:o, s:o, s:o, s:o}", "family", kernel_family_name(family->family),
                     "optional_paths", describe_paths(&family->paths), "checks", checks,
                     "unchecked", describe_kernels(&family->kernels, NULL), "error",
                     family->stoppage.status ? json_text(family->stoppage.message) : json_null());
}

static json_t *describe_device(const device_info *info)
{
    return json_pack(
        "{s:o, s:s, s:o, s:o, s:o, s:I, s:I, s:I, s:I, s:I}", "name", json_text(info->name), "type",
        info->type, "platform", json_text(info->platform), "platform_version",
        json_text(info->platform_version), "driver", json_text(info->driver), "memory",
        (json_int_t)info->memory, "max_buffer", (json_int_t)info->max_buffer, "local_memory",
        (json_int_t)info->local_memory, "max_group_size", (json_int_t)info->max_group_size,
        "compute_units", (json_int_t)info->compute_units);
}

static json_t *describe(const selftest_report *report, const recorded_outcome *recorded)
{
    return json_pack("{s:s, s:b, s:o, s:[o], s:s, s:o}", "version", mote_version(), "passed",
                     selftest_failure_count(report) == 0, "device",
                     describe_device(&report->device), "families", describe_family(&report->family),
                     "arithmetic", arithmetic_name(report->arithmetic), "equal_bytes",
                     equal_bytes_describe(report, recorded));
}

/* Prints the quantities that failed, or else the one closest to its tolerance. */
static void print_findings(const findings *found)
{
    const finding *closest = NULL;
    for (const finding *item = found->all; item < found->all + found->count; item++) {
        if (item->wrong)
            printf("        %s: %zu of %zu wrong; number %zu is %.9g, not %.9g within %.2g\n",
                   item->quantity, item->wrong, item->compared, item->index, item->actual,
                   item->expected, item->tolerance);
        if (!closest || finding_badness(item) > finding_badness(closest))
            closest = item;
    }
    if (closest && !first_wrong_finding(found))
        printf("        %s: error %.2g, tolerance %.2g\n", closest->quantity,
               fabs(closest->actual - closest->expected), closest->tolerance);
}

static void print_kernels(const coverage *kernels, const known_answer_check *check)
{
    const char *program = NULL;
    for (const covered_kernel *item = kernels->all; item < kernels->all + kernels->count; item++) {
        if (item->check != check)
            continue;
        if (!program || strcmp(program, item->program) != 0)
            printf("%s        %s, in groups of %u:", program ? "\n" : "", item->program,
                   item->group_size);
        program = item->program;
        printf(" %s", item->name);
    }
    if (program)
        putchar('\n');
}

static void print_family(const family_outcome *family)
{
    const coverage *kernels = &family->kernels;
    printf("\nThe %s kernels\n", kernel_family_name(family->family));
    for (int path = 0; path < OPTIONAL_PATHS; path++)
        if (paths_have(family->paths.passed | family->paths.dropped, path))
            printf("  optional path %s: %s\n", optional_path_name(path),
                   paths_have(family->paths.passed, path) ? "in use" : "dropped");
    for (size_t i = 0; i < family->check_count; i++) {
        const check_outcome *outcome = &family->checks[i];
        printf("  %-5s %s\n", selftest_check_passed(family, i) ? "ok" : "FAIL",
               outcome->check->name);
        print_findings(&outcome->found);
        print_kernels(kernels, outcome->check);
    }
    if (family->stoppage.status)
        printf("        stopped: %s\n", family->stoppage.message);
    for (const covered_kernel *item = kernels->all; item < kernels->all + kernels->count; item++)
        if (!item->check)
            printf("  FAIL  no check launches %s of %s\n", item->name, item->program);
}

static void print(const selftest_report *report, const recorded_outcome *recorded)
{
    const device_info *info = &report->device;
    printf("mote      %s\n", mote_version());
    printf("device    %s (%s, %u compute units)\n", info->name, info->type, info->compute_units);
    printf("platform  %s, %s\n", info->platform, info->platform_version);
    printf("driver    %s\n", info->driver);
    printf("limits    %s, %s in one buffer; work-groups of %u with %s\n",
           format_size_roughly(info->memory).text, format_size_roughly(info->max_buffer).text,
           info->max_group_size, format_size_roughly(info->local_memory).text);
    printf("floats    %s arithmetic; the driver %s correctly rounded division, and %s denormals\n",
           arithmetic_name(report->arithmetic), info->rounds_division ? "offers" : "lacks",
           info->keeps_denormals ? "keeps" : "flushes");
    print_family(&report->family);
    equal_bytes_print(report, recorded);
    printf("\nChecks: %zu. Kernels: %zu. Failures: %zu.\n", report->family.check_count,
           report->family.kernels.count, selftest_failure_count(report));
}

/* Unless they were asked for, a lack of their files or of a folder to work in is no failure. */
static bool train_recorded(recorded_outcome *outcome, const selftest_params *params,
                           const char *only, mote_error *err)
{
    if (recorded_train(
            outcome, &(recorded_params){params->device, params->settings, only, params->log}, err))
        return true;
    *outcome = (recorded_outcome){0};
    TRY(!only && err->status == MOTE_ERROR_DATA);
    notice(params->log, "the recorded trainings cannot be run: %s", err->message);
    return true;
}

static bool run(const arguments *args, mote_error *err)
{
    mote_log log = args->log;
    const char *only = args->operand;
    bool names_trainings = only && strncmp(only, RECORDED_PREFIX, strlen(RECORDED_PREFIX)) == 0;
    selftest_params params = {arguments_value(args, &device_option),
                              (const char *const *)args->settings,
                              names_trainings ? "arithmetic" : only, &log};
    recorded_outcome recorded = {0};
    mote_error stoppage;
    selftest_report report = {0};
    bool ok = selftest_run(&report, &params, err);
    bool is_promised = report.family.family == FAMILY_GPU && report.arithmetic == ARITHMETIC_EXACT;
    bool trains = ok && (only ? names_trainings : is_promised) &&
                  !selftest_failure_count(&report) && !arguments_value(args, &checks_only_option);
    bool is_stopped = trains && !train_recorded(&recorded, &params, only, &stoppage);
    if (is_stopped && stoppage.status == MOTE_ERROR_USAGE)
        ok = FAIL_USAGE(err, "%s", stoppage.message);
    if (ok && arguments_value(args, &json_option))
        ok = output_json(describe(&report, &recorded), err);
    else if (ok)
        print(&report, &recorded);
    ok = ok && output_flush(err);
    if (ok && selftest_failure_count(&report))
        ok = FAIL(err, MOTE_ERROR_DEVICE,
                  "the self-test failed on %s; update the driver or choose another device with -d, "
                  "and send this output with a bug report",
                  report.device.name);
    if (ok && is_stopped)
        ok = FAIL(err, stoppage.status, "a recorded training failed: %s", stoppage.message);
    selftest_free(&report);
    return ok;
}

const command selftest_command = {
    .name = "selftest",
    .synopsis = "[CHECK] [OPTION]...",
    .summary = "Check every kernel on a device against known answers.",
    .operand = OPERAND_OPTIONAL,
    .options = (const option *const[]){&set_option, &checks_only_option, &json_option,
                                       &device_option, &quiet_option, &help_option, NULL},
    .run = run,
};
