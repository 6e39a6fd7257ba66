#include "selftest/selftest.h"

#include "selftest/checks.h"

#include <string.h>

static bool read_settings(const char *const *pairs, device_settings *settings, mote_error *err)
{
    config cfg = {0};
    assignment_list given = {0};
    bool ok = config_add_section(&cfg, &device_section, err);
    for (; ok && pairs && *pairs; pairs++)
        ok = strncmp(*pairs, "device.", strlen("device.")) == 0
                 ? assignments_add_pair(&given, *pairs, err)
                 : FAIL_USAGE(err, "the self-test has no use for \"%s\"; give only device settings",
                              *pairs);
    ok = ok && config_assign_all(&cfg, &given, err);
    if (ok)
        config_read(&cfg, &device_section, BASE_STEP, settings);
    assignments_free(&given);
    config_free(&cfg);
    return ok;
}

static bool is_chosen(const known_answer_check *check, const selftest_params *params)
{
    return !params->only || strstr(check->name, params->only);
}

static bool run_checks(device *dev, const selftest_params *params, family_outcome *outcome,
                       mote_error *err)
{
    for (const known_answer_check *check = all_checks; check->name; check++) {
        if (!is_chosen(check, params))
            continue;
        announce(params->log, "checking the %s kernels: %s", kernel_family_name(outcome->family),
                 check->name);
        check_outcome *result = &outcome->checks[outcome->check_count++];
        result->check = check;
        bool is_finished = trial_run(dev, check, &result->found, &outcome->stoppage);
        TRY(coverage_note_launches(&outcome->kernels, dev, check, err));
        if (!is_finished)
            return true;
    }
    return params->only || coverage_note_omissions(&outcome->kernels, dev, err);
}

/* A device keeps its first failure, so each family opens its own. */
static bool run_family(selftest_report *report, const selftest_params *params,
                       const device_settings *settings, size_t checks, mote_error *err)
{
    const mote_log *log = report->family_count ? NULL : params->log;
    family_outcome *outcome = &report->families[report->family_count++];
    outcome->family = (kernel_family)settings->kernels;
    outcome->checks = allocate(checks, sizeof *outcome->checks, err);
    TRY(outcome->checks);
    device *dev = device_open(&(device_params){.selector = params->device, .log = log}, err);
    TRY(dev);
    report->device = *device_facts(dev);
    device_configure(dev, settings);
    bool ok = run_checks(dev, params, outcome, err);
    device_close(&dev);
    return ok;
}

static bool count_checks(const selftest_params *params, size_t *count, mote_error *err)
{
    *count = 0;
    for (const known_answer_check *check = all_checks; check->name; check++)
        *count += is_chosen(check, params);
    return *count || FAIL_USAGE(err, "no check has \"%s\" in its name; mote-selftest(1) lists them",
                                params->only);
}

bool selftest_run(selftest_report *report, const selftest_params *params, mote_error *err)
{
    device_settings settings = {.kernels = FAMILY_OF_DEVICE};
    size_t checks;
    TRY(read_settings(params->settings, &settings, err) && count_checks(params, &checks, err));
    int wanted = settings.kernels;
    for (settings.kernels = FAMILY_GPU; settings.kernels <= FAMILY_CPU; settings.kernels++)
        if (wanted == FAMILY_OF_DEVICE || wanted == settings.kernels)
            TRY(run_family(report, params, &settings, checks, err));
    return true;
}

void selftest_free(selftest_report *report)
{
    for (size_t i = 0; i < report->family_count; i++) {
        free(report->families[i].checks);
        coverage_free(&report->families[i].kernels);
    }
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
    for (size_t i = 0; i < report->family_count; i++) {
        const family_outcome *family = &report->families[i];
        for (size_t check = 0; check < family->check_count; check++)
            count += !selftest_check_passed(family, check);
        for (size_t kernel = 0; kernel < family->kernels.count; kernel++)
            count += !family->kernels.all[kernel].check;
    }
    return count;
}
