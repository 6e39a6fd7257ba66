/* mote info, for a model file. */
#include "base/number.h"
#include "cli/cli.h"
#include "cli/info.h"
#include "cli/output.h"
#include "edit/edit.h"
#include "edit/editor.h"
#include "edit/selection.h"
#include "formats/splats/read.h"
#include "geometry/similarity.h"
#include "model/model.h"

#include <inttypes.h>

typedef struct model_facts {
    splat_header header;
    const char *format, *mode;
    bool has_place; /* so the rest is known */
    vec3 low, high, middle;
    double radius, splat_size;
    uint32_t sky_count;
} model_facts;

/* The double with the fewest digits that is still the same float. */
static double tidy(double value)
{
    return scan_real(format_float((float)value).text, NULL);
}

static vec3 tidy_point(vec3 origin, double x, double y, double z)
{
    return vec3_add(origin, (vec3){tidy(x), tidy(y), tidy(z)});
}

static bool gather_facts(splat_reader *reader, model_facts *facts, mote_error *err)
{
    splat_source splats = splat_source_of_reader(reader);
    splat_bounds box;
    splat_medians medians;
    selection chosen;
    bool ok = selection_create(&chosen, &splats, err) && selection_drop_sky(&chosen, err);
    splat_source scene = selection_source(&chosen);
    ok = ok && measure_bounds(&scene, &box, err) && measure_medians(&scene, &medians, err);
    selection_free(&chosen);
    TRY(ok);
    vec3 origin = splats.header.origin;
    vec3 up = splats.header.up;
    *facts = (model_facts){
        .header = splats.header,
        .format = splat_format_name(reader->format),
        .mode = splat_mode_name(&splats.header),
        .sky_count = splats.header.count - scene.header.count,
        .has_place = !box.is_empty,
        .low = tidy_point(origin, box.low[0], box.low[1], box.low[2]),
        .high = tidy_point(origin, box.high[0], box.high[1], box.high[2]),
        .middle = tidy_point(origin, medians.middle.x, medians.middle.y, medians.middle.z),
        .radius = tidy(medians.radius),
        .splat_size = tidy(medians.size),
    };
    facts->header.up = tidy_point((vec3){0}, up.x, up.y, up.z);
    return true;
}

static json_t *describe_model(const model_facts *facts)
{
    const splat_header *header = &facts->header;
    bool has_place = facts->has_place;
    json_t *bounds = report_json_box(has_place, facts->low, facts->high);
    return json_pack(
        "{s:s, s:s, s:s, s:I, s:I, s:i, s:s, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o, s:o}",
        "kind", "model", "method", "splat", "format", facts->format, "splats",
        (json_int_t)header->count, "sky_splats", (json_int_t)facts->sky_count, "sh_degree",
        (int)header->sh_degree, "rasterize_mode", facts->mode, "filter_size",
        json_number(header->antialiasing_filter > 0 ? tidy(header->antialiasing_filter) : NAN),
        "bounds", bounds, "middle", report_json_point(has_place, facts->middle), "radius",
        json_number(has_place ? facts->radius : NAN), "splat_size",
        json_number(has_place ? facts->splat_size : NAN), "up",
        report_json_point(!vec3_is_zero(header->up), header->up), "origin",
        report_json_point(true, header->origin), "epsg",
        header->epsg ? json_integer(header->epsg) : json_null(), "georeference",
        report_json_georeference(&header->place.frame), "near_plane",
        json_number(header->near_plane > 0 ? tidy(header->near_plane) : NAN));
}

/* Points are written as the edits take them. */
static void print_model(const char *name, const model_facts *facts)
{
    const splat_header *header = &facts->header;
    printf(FIELD "%s (splat)\n", "model", name);
    printf(FIELD "%s\n", "format", facts->format);
    printf(FIELD "%u\n", "splats", header->count);
    if (facts->sky_count)
        printf(FIELD "%u of those\n", "sky", facts->sky_count);
    printf(FIELD "%u\n", "sh_degree", header->sh_degree);
    printf(FIELD "%s\n", "rasterize_mode", facts->mode);
    if (header->antialiasing_filter > 0)
        printf(FIELD "%s square pixels\n", "filter_size",
               format_float(header->antialiasing_filter).text);
    if (facts->has_place) {
        printf(FIELD "%s,%s\n", "bounds", format_point(facts->low).text,
               format_point(facts->high).text);
        printf(FIELD "%s, with half the splats within %.3g\n", "middle",
               format_point(facts->middle).text, facts->radius);
        printf(FIELD "%.3g (the median)\n", "splat size", facts->splat_size);
    }
    printf(FIELD "%s\n", "up",
           vec3_is_zero(header->up) ? "not recorded" : format_point(header->up).text);
    printf(FIELD "%s\n", "origin", format_point(header->origin).text);
    if (header->epsg)
        printf(FIELD "EPSG:%u\n", "map", header->epsg);
    if (placement_is_known(&header->place))
        printf(FIELD "%s\n", "georeference", georeference_format(&header->place.frame).text);
    if (header->near_plane > 0)
        printf(FIELD "%s\n", "near plane", format_float(header->near_plane).text);
}

static bool show_settings(const char *path, const method_type *method, uint64_t size,
                          const assignment_list *settings, bool as_json, mote_error *err)
{
    if (as_json) {
        json_t *values = json_object();
        for (size_t i = 0; i < settings->count; i++)
            json_object_set_new(values, settings->items[i].name,
                                json_text(settings->items[i].value));
        return output_json(json_pack("{s:s, s:s, s:s, s:I, s:o}", "kind", "model", "method",
                                     method->name, "format", "safetensors", method->size_unit,
                                     (json_int_t)size, "settings", values),
                           err);
    }
    printf(FIELD "%s (%s)\n", "model", path, method->name);
    printf(FIELD "%" PRIu64 "\n", method->size_unit, size);
    for (size_t i = 0; i < settings->count; i++)
        printf(FIELD "%s = %s\n", i ? "" : "settings", settings->items[i].name,
               settings->items[i].value);
    return true;
}

static bool show_own_file(const char *path, bool as_json, mote_error *err)
{
    const method_type *method = model_file_method(path, err);
    assignment_list settings = {0};
    uint64_t size;
    bool ok = method && method_describe_file(method, path, &size, &settings, err) &&
              show_settings(path, method, size, &settings, as_json, err);
    assignments_free(&settings);
    return ok;
}

bool info_show_model(const char *path, bool as_json, mote_error *err)
{
    if (!names_splats(path))
        return show_own_file(path, as_json, err);
    mote_log log = output_log(true);
    splat_reader *reader = splat_reader_open(path, &(splat_read_options){.log = &log}, err);
    model_facts facts;
    bool ok = reader && gather_facts(reader, &facts, err);
    if (ok && as_json)
        ok = output_json_precisely(describe_model(&facts), err);
    else if (ok)
        print_model(reader->name, &facts);
    splat_reader_close(&reader);
    return ok;
}
