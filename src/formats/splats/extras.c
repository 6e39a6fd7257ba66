#include "formats/splats/extras.h"

#include "base/number.h"

#include <float.h>

/* Parsing takes many times the memory of the text, except for what lies in long strings. */
static size_t size_without_buffers(const char *text)
{
    size_t size = strlen(text);
    while ((text = strstr(text, "\"data:"))) {
        size_t length = strcspn(++text, "\"");
        size -= length;
        text += length;
    }
    return size;
}

static bool check_size(const input_file *file, uint64_t size, uint64_t most, mote_error *err)
{
    return size <= most ||
           FAIL_DATA(err, "%s has %s of JSON, and mote reads up to %s; " CONVERT_ELSEWHERE,
                     file->name.text, format_size_roughly(size).text,
                     format_size_roughly(most).text);
}

static json_t *load(input_file *file, uint64_t offset, uint64_t size, uint64_t most,
                    mote_error *err)
{
    char *text = check_size(file, size, most, err) ? allocate(size + 1, 1, err) : NULL;
    json_t *root = NULL;
    if (text && input_read(file, offset, text, size, err) &&
        check_size(file, size_without_buffers(text), SPLAT_MAX_JSON_SIZE, err)) {
        /* As a string, because some writers pad with NULs. */
        json_error_t fault;
        root = json_loads(text + (strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3),
                          JSON_DECODE_INT_AS_REAL, &fault);
        /* It may be whole but invalid: Python, for one, writes NaN. */
        if (!root && json_error_code(&fault) != json_error_premature_end_of_input)
            error_set(
                err, MOTE_ERROR_DATA,
                "%s: line %d of its JSON is not valid (%s); correct that, or " CONVERT_ELSEWHERE,
                file->name.text, fault.line, fault.text);
        else if (!root)
            error_set(err, MOTE_ERROR_DATA,
                      "%s: line %d of its JSON is truncated (%s); " COPY_AGAIN, file->name.text,
                      fault.line, fault.text);
    }
    free(text);
    return root;
}

json_t *splat_json_load(input_file *file, uint64_t offset, uint64_t size, mote_error *err)
{
    return load(file, offset, size, SPLAT_MAX_JSON_SIZE, err);
}

json_t *splat_gltf_load(input_file *file, uint64_t offset, uint64_t size, mote_error *err)
{
    return load(file, offset, size, SPLAT_MAX_GLTF_SIZE, err);
}

static void read_place(const json_t *extras, splat_header *header)
{
    const char *frame = json_string_value(json_object_get(extras, "georeference"));
    map_placement place = {0};
    double v[3];
    if (json_to_finite_reals(json_object_get(extras, "map_zero"), v, 3))
        place.zero = vec3_of(v);
    if (json_to_finite_reals(json_object_get(extras, "map_east"), v, 3))
        place.east = vec3_of(v);
    if (json_to_finite_reals(json_object_get(extras, "map_north"), v, 3))
        place.north = vec3_of(v);
    if (frame && georeference_parse(frame, &place.frame) && placement_is_sound(&place))
        header->place = place;
}

bool extras_read(const json_t *object, splat_header *header)
{
    const json_t *extras = json_object_get(json_object_get(object, "extras"), "mote");
    double v[3];
    if (json_to_finite_reals(json_object_get(extras, "up"), v, 3))
        header->up = vec3_unit((vec3){v[0], v[1], v[2]});
    if (json_to_finite_reals(json_object_get(extras, "origin"), v, 3))
        header->origin = (vec3){v[0], v[1], v[2]};
    double sky_radius = json_number_value(json_object_get(extras, "sky_beyond"));
    if (sky_radius > 0 && sky_radius <= FLT_MAX &&
        json_to_finite_reals(json_object_get(extras, "sky_centre"), v, 3))
        header->sky = (splat_sky){vec3_of(v), sky_radius};
    if (json_to_finite_reals(json_object_get(extras, "vignetting"), v, 3))
        header->lens = splat_lens_of(v);
    double drift = json_number_value(json_object_get(extras, "photo_drift"));
    if (drift > 0 && drift <= 1)
        header->exposure_drift = (float)drift;
    double near_plane = json_number_value(json_object_get(extras, "near_plane"));
    if (near_plane > 0 && near_plane <= FLT_MAX)
        header->near_plane = (float)near_plane;
    uint64_t epsg;
    if (json_to_whole(json_object_get(extras, "epsg"), MAX_EPSG_CODE, &epsg))
        header->epsg = (uint32_t)epsg;
    read_place(extras, header);
    double filter = json_number_value(json_object_get(extras, "antialiasing_filter"));
    if (json_is_true(json_object_get(extras, "antialiased")))
        header->antialiasing_filter = is_filter_size(filter) ? (float)filter : GSPLAT_FILTER_SIZE;
    return extras != NULL;
}

void splat_json_add_triple(text_buffer *json, const char *name, double x, double y, double z)
{
    text_add(json, ",\"%s\":[%s,%s,%s]", name, format_real(x).text, format_real(y).text,
             format_real(z).text);
}

static void add_vector(text_buffer *json, const char *name, vec3 v)
{
    if (vec3_length(v) > 0)
        splat_json_add_triple(json, name, v.x, v.y, v.z);
}

void extras_write(text_buffer *json, const splat_header *header)
{
    text_add(json, "\"extras\":{\"mote\":{\"antialiased\":%s",
             header->antialiasing_filter > 0 ? "true" : "false");
    if (header->antialiasing_filter > 0)
        text_add(json, ",\"antialiasing_filter\":%s",
                 format_float(header->antialiasing_filter).text);
    add_vector(json, "up", header->up);
    add_vector(json, "origin", header->origin);
    if (header->epsg)
        text_add(json, ",\"epsg\":%u", header->epsg);
    if (placement_is_known(&header->place)) {
        text_add(json, ",\"georeference\":\"%s\"", georeference_format(&header->place.frame).text);
        add_vector(json, "map_zero", header->place.zero);
        add_vector(json, "map_east", header->place.east);
        add_vector(json, "map_north", header->place.north);
    }
    if (header->near_plane > 0)
        text_add(json, ",\"near_plane\":%s", format_float(header->near_plane).text);
    if (header->sky.radius > 0) {
        vec3 centre = header->sky.centre;
        splat_json_add_triple(json, "sky_centre", centre.x, centre.y, centre.z);
        text_add(json, ",\"sky_beyond\":%s", format_real(header->sky.radius).text);
    }
    const splat_lens *lens = &header->lens;
    if (lens->zoom > 0)
        splat_json_add_triple(json, "vignetting", lens->zoom, lens->terms[0], lens->terms[1]);
    if (header->exposure_drift > 0)
        text_add(json, ",\"photo_drift\":%s", format_float(header->exposure_drift).text);
    text_add(json, "}}");
}

void splat_json_add_floats(text_buffer *json, const char *name, const float *values, size_t count)
{
    text_add(json, "\"%s\":[", name);
    for (size_t i = 0; i < count; i++)
        text_add(json, "%s%s", i ? "," : "", format_float(values[i]).text);
    text_add(json, "]");
}
