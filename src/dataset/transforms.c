#include "dataset/transforms.h"

#include "base/alloc.h"
#include "dataset/json_file.h"
#include "dataset/transforms_camera.h"

#include <string.h>

typedef struct transforms_file {
    capture *scene;
    const char *name;
    file_path folder;
    const json_t *top;
    bool is_test;
    /* nerfstudio's split, as sets of tidied names. NULL where the file has no such list. */
    json_t *train_names, *test_names;
} transforms_file;

/* Blender's exporter leaves the ending off. If one has to be added, the name gets it too. */
static bool try_endings(file_path *file, file_path *name)
{
    static const char *const endings[] = {"", ".png", ".jpg", ".jpeg", ".PNG", ".JPG", ".JPEG"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        file_path tried;
        mote_error ignored;
        if (path_format(&tried, &ignored, "%s%s", file->text, endings[i]) &&
            path_is_file(tried.text)) {
            *file = tried;
            return path_format(name, &ignored, "%s%s", name->text, endings[i]);
        }
    }
    return false;
}

static bool find_photo(const transforms_file *source, file_path *name, file_path *file, bool *found,
                       mote_error *err)
{
    TRY(path_join(file, source->folder.text, name->text, err));
    *found = name->text[0] && try_endings(file, name);
    bool absolute =
        name->text[0] == '/' || (name->text[0] && strncmp(name->text + 1, ":/", 2) == 0);
    if (*found || !absolute)
        return true;
    /* An absolute path breaks when the dataset moves, but its end still fits. */
    for (const char *slash = strchr(name->text, '/'); slash; slash = strchr(slash + 1, '/')) {
        file_path moved;
        TRY(path_join(&moved, source->folder.text, slash + strspn(slash, "/"), err));
        *found = try_endings(&moved, name);
        if (*found) {
            *file = moved;
            break;
        }
    }
    return true;
}

static bool read_frame(const transforms_file *source, const json_t *entry, size_t index,
                       mote_error *err)
{
    /* A path of cameras to render needs no photos, so the name may be absent. */
    const json_t *stated = json_object_get(entry, "file_path");
    file_path name = {""};
    if (stated && !(json_is_string(stated) && capture_tidy_name(&name, json_string_value(stated))))
        return FAIL_DATA(err, "%s, frame %zu: \"file_path\" is not a file name; correct it",
                         source->name, index + 1);
    file_path place;
    TRY(name.text[0]
            ? path_format(&place, err, "%s, frame %zu (%.200s)", source->name, index + 1, name.text)
            : path_format(&place, err, "%s, frame %zu", source->name, index + 1));

    capture_frame frame = {0};
    TRY(transforms_read_camera(source->top, entry, place.text, &frame, err));
    bool listed = !source->train_names || json_object_get(source->train_names, name.text);
    frame.is_test =
        source->is_test ||
        (source->test_names ? json_object_get(source->test_names, name.text) != NULL : !listed);
    frame.is_unused = !listed && !frame.is_test;

    file_path file;
    return find_photo(source, &name, &file, &frame.found, err) &&
           capture_add_frame(source->scene, &frame, name.text, file.text, err);
}

static bool add_name(json_t *set, const json_t *stated, file_path *name)
{
    return json_is_string(stated) && capture_tidy_name(name, json_string_value(stated)) &&
           json_object_set_new_nocheck(set, name->text, json_true()) == 0;
}

/* Leaves *set alone when the list is absent or empty. */
static bool read_names(const transforms_file *source, const char *key, json_t **set,
                       mote_error *err)
{
    const json_t *list = json_object_get(source->top, key);
    if (!list || json_is_null(list) || (json_is_array(list) && !json_array_size(list)))
        return true;
    *set = json_object();
    json_t *known = json_object();
    file_path name;
    const json_t *frames = json_object_get(source->top, "frames");
    for (size_t i = 0; i < json_array_size(frames); i++)
        add_name(known, json_object_get(json_array_get(frames, i), "file_path"), &name);

    bool ok = true;
    for (size_t i = 0; ok && i < MAX(json_array_size(list), 1); i++) {
        if (!add_name(*set, json_array_get(list, i), &name))
            ok = FAIL_DATA(err, "%s: \"%s\" is not a list of file names; correct it", source->name,
                           key);
        else if (!json_object_get(known, name.text))
            ok = FAIL_DATA(err, "%s: \"%s\" has %s, which is no frame's \"file_path\"; correct it",
                           source->name, key, name.text);
    }
    json_decref(known);
    return ok;
}

static bool read_points(const transforms_file *source, mote_error *err)
{
    const json_t *stated = json_object_get(source->top, "ply_file_path");
    if (!stated || json_is_null(stated) || source->scene->skip_points || source->is_test)
        return true;
    file_path file;
    if (!json_is_string(stated) || !capture_tidy_name(&file, json_string_value(stated)))
        return FAIL_DATA(err, "%s: \"ply_file_path\" is not a file name; correct it", source->name);
    TRY(path_join(&file, source->folder.text, file.text, err));
    if (!path_exists(file.text))
        return FAIL_DATA(err,
                         "%s is missing; copy it there, or remove \"ply_file_path\" from %s to "
                         "start without points",
                         file.text, source->name);
    return capture_read_points(source->scene, file.text, err);
}

static bool read_contents(transforms_file *source, mote_error *err)
{
    const json_t *frames = json_object_get(source->top, "frames");
    /* An empty test file only means that there is no test split. */
    if (!json_is_array(frames) || !(json_array_size(frames) || source->is_test))
        return FAIL_DATA(err,
                         "%s has no \"frames\" with camera poses; check that it is the right file, "
                         "or export it again",
                         source->name);
    TRY(read_names(source, "train_filenames", &source->train_names, err));
    TRY(read_names(source, "test_filenames", &source->test_names, err));
    TRY(source->test_names || read_names(source, "val_filenames", &source->test_names, err));
    size_t masks = 0;
    for (size_t i = 0; i < json_array_size(frames); i++) {
        const json_t *entry = json_array_get(frames, i);
        TRY(read_frame(source, entry, i, err));
        masks += json_is_string(json_object_get(entry, "mask_path"));
    }
    if (masks)
        notice(source->scene->log, "%s names %zu masks, which are not used: every pixel counts",
               source->name, masks);
    return read_points(source, err);
}

bool transforms_read(capture *scene, const char *file, bool is_test, mote_error *err)
{
    scene->layout = "transforms.json";
    TRY(is_test || capture_set_source(scene, file, err));
    json_t *top = json_file_load(file, err);
    TRY(top);
    transforms_file source = {.scene = scene, .name = file, .top = top, .is_test = is_test};
    path_parent(&source.folder, file);
    bool ok = read_contents(&source, err);
    json_decref(source.train_names);
    json_decref(source.test_names);
    json_decref(top);
    return ok;
}

bool transforms_recognise(const char *file)
{
    mote_error ignored;
    json_t *top = path_is_file(file) ? json_file_load(file, &ignored) : NULL;
    const json_t *first = json_array_get(json_object_get(top, "frames"), 0);
    bool recognised = json_object_get(first, "transform_matrix") != NULL;
    json_decref(top);
    return recognised;
}
