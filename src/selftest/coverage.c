#include "selftest/coverage.h"

#include "device/program.h"

#include <stdio.h>
#include <string.h>

static bool is_noted(const coverage *kernels, const char *source, const char *name)
{
    for (size_t i = 0; i < kernels->count; i++)
        if (strcmp(kernels->all[i].program, source) == 0 && strcmp(kernels->all[i].name, name) == 0)
            return true;
    return false;
}

static bool add(coverage *kernels, const char *source, const char *name, uint32_t group_size,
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

static bool note_program(coverage *kernels, const device *dev, const char *source,
                         const known_answer_check *check, mote_error *err)
{
    const program *code = program_find(dev, source);
    if (!code)
        return check || add(kernels, source, "*", 0, NULL, err);
    const char *name;
    for (size_t i = 0; (name = program_kernel_name(code, i)); i++)
        if (!is_noted(kernels, source, name) && (!check || program_has_launched(code, name)))
            TRY(add(kernels, source, name, program_group_size(code), check, err));
    return true;
}

static bool note_all(coverage *kernels, const device *dev, const known_answer_check *check,
                     mote_error *err)
{
    folder_listing sources;
    bool ok = program_list(dev, &sources, err);
    for (size_t i = 0; ok && i < sources.count; i++)
        ok = note_program(kernels, dev, sources.names[i], check, err);
    folder_listing_free(&sources);
    return ok;
}

bool coverage_note_launches(coverage *kernels, const device *dev, const known_answer_check *check,
                            mote_error *err)
{
    return note_all(kernels, dev, check, err);
}

bool coverage_note_omissions(coverage *kernels, const device *dev, mote_error *err)
{
    return note_all(kernels, dev, NULL, err);
}

void coverage_free(coverage *kernels)
{
    free(kernels->all);
    *kernels = (coverage){0};
}
