#include "dataset/layouts/coordinates.h"

#include "base/vfs.h"
#include "formats/json.h"

bool coordinates_write(const model_coordinates *stated, const char *folder, mote_error *err)
{
    json_t *root = json_pack("{s:o, s:b, s:{s:o, s:o}}", "up", json_vec3(vec3_axis(2)), "metres",
                             stated->is_metric, "witness", "photo", json_text(stated->photo),
                             "position", json_vec3(stated->position));
    if (stated->georeference.kind != GEOREFERENCE_NONE)
        json_member_add(&root, "georeference",
                        json_string(georeference_format(&stated->georeference).text));
    return json_file_save(root, folder, COORDINATES_FILE, err);
}

/* A witness that is absent, or has been taken out of the model, says nothing against the file. */
static bool has_moved(const raw_capture *capture, const json_t *witness)
{
    double stated[3];
    if (!json_to_finite_reals(json_object_get(witness, "position"), stated, 3))
        return false;
    for (size_t i = 0; i < capture->frame_count; i++) {
        const capture_frame *frame = &capture->frames[i];
        if (json_is_text(json_object_get(witness, "photo"), frame->name))
            return vec3_distance(frame->stored.position, vec3_of(stated)) >
                   1e-4 * (1 + vec3_length(vec3_of(stated)));
    }
    return false;
}

static bool refuse(const char *file, const char *key, const char *form, mote_error *err)
{
    return FAIL_DATA(err, "%s: \"%s\" must be %s; correct it, or remove the file", file, key, form);
}

static bool apply(raw_capture *capture, const json_t *root, const char *file, mote_error *err)
{
    const json_t *up = json_member(root, "up"), *metres = json_member(root, "metres");
    const json_t *place = json_member(root, "georeference");
    double v[3] = {0};
    if (up && (!json_to_finite_reals(up, v, 3) || vec3_is_zero(vec3_of(v))))
        return refuse(file, "up", "a direction, such as [0, 0, 1]", err);
    if (metres && !json_is_boolean(metres))
        return refuse(file, "metres", "true or false", err);
    if (place && !(json_is_string(place) &&
                   georeference_parse(json_string_value(place), &capture->georeference)))
        return refuse(file, "georeference", "such as \"" GEOREFERENCE_EXAMPLE "\"", err);
    capture->up = vec3_unit(vec3_of(v));
    capture->is_metric = place || json_is_true(metres);
    return true;
}

bool coordinates_read(raw_capture *capture, const char *folder, mote_error *err)
{
    file_path file;
    TRY(path_join(&file, folder, COORDINATES_FILE, err));
    if (!path_is_file(file.text))
        return true;
    json_t *root = json_file_load(file.text, err);
    TRY(root);
    bool is_stale = has_moved(capture, json_object_get(root, "witness"));
    if (is_stale)
        notice(capture->log, "%s is ignored, because the model has moved since it was written",
               file.text);
    bool ok = is_stale || apply(capture, root, file.text, err);
    json_decref(root);
    return ok;
}
