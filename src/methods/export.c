/* Which file a model is written to, and which method reads a file. */
#include "edit/editor.h"
#include "methods/method.h"

#include <string.h>
#include <strings.h>

bool method_offer_splats(method_host *host, const level_choice *levels, splat_source *splats,
                         mote_error *err)
{
    const sky_map *sky = host->imaging.sky.map;
    TRY(host->method->offer_splats(host->model, levels, splats, err));
    const lens_record *lenses = host->imaging.lenses, *most_used = lenses;
    for (size_t i = 1; i < MOST_LENSES; i++)
        most_used = lenses[i].updates > most_used->updates ? &lenses[i] : most_used;
    splats->header.lens =
        splat_lens_of((double[]){most_used->zoom, most_used->terms[0], most_used->terms[1]});
    splats->header.place = host->place;
    splats->header.exposure_drift = host->imaging.drift;
    return !sky || sky_dome_append(&host->dome, sky, splats, err);
}

static bool export_splats(method_host *host, const char *file, const char *format, mote_error *err)
{
    const method_type *method = host->method;
    splat_write_options options = {.log = host->log};
    splat_source splats;
    bool ok = splat_format_choose(file, format, &options.format, err) &&
              method_offer_splats(host, &(level_choice){0}, &splats, err) &&
              splat_source_save(&splats, file, &options, err);
    if (method->free_caches)
        method->free_caches(host->model);
    return ok;
}

bool method_export(method_host *host, const char *file, const char *format, mote_error *err)
{
    const method_type *method = host->method;
    if (method->write_own_file && names_own_model_file(file, format))
        return method->write_own_file(host->model, file, err);
    if (method->own_format && names_own_model_file(file, format))
        return model_file_write(method->own_format, &host->file_settings, &host->registry, file,
                                err);
    if (names_authors_file(method, file, format))
        return method->write_authors_file(host->model, file, err);
    return export_splats(host, file, format, err);
}

static bool names_format(const char *wanted, const char *file, const char *format)
{
    const char *dot = strrchr(file, '.');
    return format ? strcasecmp(format, wanted) == 0
                  : dot && path_same_but_for_case(dot + 1, wanted);
}

bool names_own_model_file(const char *file, const char *format)
{
    return names_format("safetensors", file, format);
}

bool names_authors_file(const method_type *method, const char *file, const char *format)
{
    return method->authors_format && names_format(method->authors_format, file, format);
}

static bool takes_file(const method_type *method, const char *file)
{
    return method->own_format ? model_file_recognise(method->own_format, file)
                              : splat_file_is_recognised(file);
}

const method_type *method_of_file(const char *file)
{
    const method_type *const *method = all_methods;
    while (*method && !takes_file(*method, file))
        method++;
    return *method;
}

bool method_describe_file(const method_type *method, const char *file, uint64_t *size,
                          assignment_list *settings, mote_error *err)
{
    return method->own_format
               ? model_file_describe(method->own_format, method->section, file, size, settings, err)
               : method->splat_files->describe(file, size, settings, err);
}
