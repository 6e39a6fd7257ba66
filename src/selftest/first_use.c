#include "selftest/selftest.h"

#include "base/file.h"
#include "device/cache_folder.h"
#include "device/kernel_source.h"
#include "selftest/checks.h"
#include "selftest/path_choice.h"

#include <inttypes.h>
#include <string.h>

enum {
    MAX_RECORD_SIZE = 1 << 16
};

typedef struct first_use {
    const device *in_use;
    const mote_log *log;
    const char *selector;
    const char *work; /* that relies on the checks */
    device_settings settings;
    device *dev; /* opened when the first check is due */
    file_path record_name;
    text_buffer record; /* a line that identifies the sources, then one for each check passed */
} first_use;

static bool identify_sources(text_buffer *line, mote_error *err)
{
    kernel_sources sources = {0};
    bool ok = kernel_sources_read(&sources, err);
    uint64_t hash = kernel_sources_hash(&sources);
    kernel_sources_free(&sources);
    text_add(line, "mote %s, kernels %016" PRIx64 "\n", PACKAGE_VERSION, hash);
    return ok && text_check(line, err);
}

/* A record that is missing, damaged or of other sources counts as empty. */
static bool read_record(first_use *job, mote_error *err)
{
    const device *dev = job->in_use;
    TRY(identify_sources(&job->record, err) && path_format(&job->record_name, err, "checked-%s.txt",
                                                           kernel_family_name(device_family(dev))));
    mote_error ignored;
    file_path file;
    size_t size;
    if (!cache_folder_path(device_facts(dev), job->record_name.text, &file, &ignored) ||
        !path_is_file(file.text))
        return true;
    char *text = file_read_all(file.text, MAX_RECORD_SIZE, &size, &ignored);
    if (text && strncmp(text, job->record.data, job->record.length) == 0 &&
        text[strlen(text) - 1] == '\n')
        text_add(&job->record, "%s", text + job->record.length);
    free(text);
    return text_check(&job->record, err);
}

static bool has_passed(const first_use *job, const char *name)
{
    size_t length = strlen(name);
    for (const char *end = job->record.data; (end = strchr(end, '\n')); end++)
        if (strncmp(end + 1, name, length) == 0 && end[1 + length] == '\n')
            return true;
    return false;
}

static bool open_device(first_use *job, mote_error *err)
{
    announce(job->log, "checking the kernels before their first use on this device");
    job->dev = device_open(&(device_params){.selector = job->selector}, err);
    TRY(job->dev);
    device_configure(job->dev, &job->settings);
    paths_use(job->dev, paths_in_use(job->in_use));
    return true;
}

static bool run_check(first_use *job, const known_answer_check *check, mote_error *err)
{
    findings found;
    TRY((job->dev || open_device(job, err)) && trial_run(job->dev, check, &found, err));
    const finding *wrong = first_wrong_finding(&found);
    if (wrong)
        return FAIL(
            err, MOTE_ERROR_DEVICE,
            "%s gives wrong answers with the %s kernels, so %s was not started (check "
            "%s: %s is %.7g, not %.7g); update the driver or choose another device with -d, "
            "and send the output of \"mote selftest\" with a bug report",
            device_facts(job->dev)->name, kernel_family_name(device_family(job->dev)), job->work,
            check->name, wrong->quantity, wrong->actual, wrong->expected);
    text_add(&job->record, "%s\n", check->name);
    return text_check(&job->record, err);
}

/* Takes the settings but for the family and the arithmetic, which are those in use. */
static bool begin(first_use *job, mote_error *err)
{
    job->settings.kernels = (int)device_family(job->in_use);
    job->settings.arithmetic = (int)device_arithmetic(job->in_use);
    return read_record(job, err);
}

static bool finish(first_use *job, bool ok)
{
    mote_error ignored; /* without the record, the checks are run again */
    if (ok && job->dev)
        cache_folder_write(device_facts(job->dev), job->record_name.text, job->record.data,
                           job->record.length, &ignored);
    device_close(&job->dev);
    text_free(&job->record);
    return ok;
}

bool selftest_first_use(const method_host *host, const char *selector, const config *cfg,
                        int64_t step, mote_error *err)
{
    if (checks_are_waived())
        return true;
    paths_choose(host->dev, selector, host->log);
    first_use job = {host->dev, host->log, selector, .work = "training"};
    config_read(cfg, &device_section, step, &job.settings);
    bool ok = begin(&job, err);
    const known_answer_check *check;
    for (size_t i = 0; ok && (check = check_at(i)); i++)
        if (check_is_needed(check, host, cfg, step) && !has_passed(&job, check->name))
            ok = run_check(&job, check, err);
    return finish(&job, ok);
}

bool selftest_first_use_of(const char *prefix, const device *dev, const char *selector,
                           const mote_log *log, mote_error *err)
{
    if (checks_are_waived())
        return true;
    first_use job = {dev, log, selector, "the work", .settings.max_group_size = MAX_GROUP_SIZE};
    bool ok = begin(&job, err);
    const known_answer_check *check;
    for (size_t i = 0; ok && (check = check_at(i)); i++)
        if (strncmp(check->name, prefix, strlen(prefix)) == 0 && !has_passed(&job, check->name))
            ok = run_check(&job, check, err);
    return finish(&job, ok);
}
