#include "selftest/selftest.h"

#include "device/program.h"
#include "selftest/checks.h"

#include <stdio.h>
#include <string.h>

static bool is_covered(const coverage *kernels, const char *source, const char *name)
{
    for (size_t i = 0; i < kernels->count; i++)
        if (strcmp(kernels->all[i].program, source) == 0 && strcmp(kernels->all[i].name, name) == 0)
            return true;
    return false;
}

static bool add_kernel(coverage *kernels, const char *source, const char *name, uint32_t group_size,
                       const known_answer_check *check, mote_error *err)
{
    covered_kernel *all =
        grow_array(kernels->all, &kernels->capacity, kernels->count + 1, sizeof *all, err);
    TRY(all);
    kernels->all = all;
    covered_kernel *added = &all[kernels->count++];
    *added = (covered_kernel){.group_size = group_size, .check = check};
    snprintf(added->program, sizeof added->program, "%s", source);
    snprintf(added->name, sizeof added->name, "%s", name);
    return true;
}

static bool cover_program(coverage *kernels, const device *dev, const char *source,
                          const known_answer_check *check, mote_error *err)
{
    const program *code = program_find(dev, source);
    if (!code)
        return check || add_kernel(kernels, source, "*", 0, NULL, err);
    const char *name;
    for (size_t i = 0; (name = program_kernel_name(code, i)); i++)
        if (!is_covered(kernels, source, name) && (!check || program_has_launched(code, name)))
            TRY(add_kernel(kernels, source, name, program_group_size(code), check, err));
    return true;
}

/* Credits the check with the kernels launched since the last call. Without one, adds all others. */
static bool cover_programs(coverage *kernels, const device *dev, const known_answer_check *check,
                           mote_error *err)
{
    folder_listing sources;
    bool ok = program_list(dev, &sources, err);
    for (size_t i = 0; ok && i < sources.count; i++)
        ok = cover_program(kernels, dev, sources.names[i], check, err);
    folder_listing_free(&sources);
    return ok;
}

static bool is_chosen(const known_answer_check *check, const selftest_params *params)
{
    return !params->only || strstr(check->name, params->only);
}

static bool run_checks(device *dev, const selftest_params *params, family_outcome *outcome,
                       mote_error *err)
{
    const known_answer_check *check;
    for (size_t i = 0; (check = check_at(i)); i++) {
        if (!is_chosen(check, params))
            continue;
        announce(params->log, "checking the %s kernels: %s", kernel_family_name(outcome->family),
                 check->name);
        check_outcome *result = &outcome->checks[outcome->check_count++];
        result->check = check;
        bool is_finished = trial_run(dev, check, &result->found, &outcome->stoppage);
        TRY(cover_programs(&outcome->kernels, dev, check, err));
        if (!is_finished)
            return true;
    }
    return params->only || cover_programs(&outcome->kernels, dev, NULL, err);
}

static bool count_checks(const selftest_params *params, size_t *count, mote_error *err)
{
    *count = 0;
    const known_answer_check *check;
    for (size_t i = 0; (check = check_at(i)); i++)
        *count += is_chosen(check, params);
    return *count || FAIL_USAGE(err, "no check has \"%s\" in its name; mote-selftest(1) lists them",
                                params->only);
}

bool selftest_run(selftest_report *report, const selftest_params *params, mote_error *err)
{
    device_settings settings;
    size_t checks;
    TRY(device_settings_parse(params->settings, "the self-test", &settings, err) &&
        count_checks(params, &checks, err));
    family_outcome *outcome = &report->family;
    outcome->checks = allocate(checks, sizeof *outcome->checks, err);
    TRY(outcome->checks);
    device *dev =
        device_open(&(device_params){.selector = params->device, .log = params->log}, err);
    TRY(dev);
    report->device = *device_facts(dev);
    device_configure(dev, &settings);
    report->arithmetic = device_arithmetic(dev);
    outcome->family = device_family(dev);
    /* A part of the self-test takes no time over the paths, and goes by what is known of them. */
    if (params->only)
        paths_recall(dev, &outcome->paths);
    else
        outcome->paths = paths_check(dev, params->device, params->log);
    paths_use(dev, outcome->paths.passed);
    bool ok = run_checks(dev, params, outcome, err);
    device_close(&dev);
    return ok;
}

void selftest_free(selftest_report *report)
{
    free(report->family.checks);
    free(report->family.kernels.all);
    *report = (selftest_report){0};
}

bool selftest_check_passed(const family_outcome *family, size_t check)
{
    bool is_finished = family->stoppage.status == MOTE_OK || check + 1 < family->check_count;
    const findings *found = &family->checks[check].found;
    return is_finished && found->count && !first_wrong_finding(found);
}

size_t selftest_failure_count(const selftest_report *report)
{
    size_t count = 0;
    const family_outcome *family = &report->family;
    for (size_t check = 0; check < family->check_count; check++)
        count += !selftest_check_passed(family, check);
    for (size_t kernel = 0; kernel < family->kernels.count; kernel++)
        count += !family->kernels.all[kernel].check;
    return count;
}
