/* transforms.json, as Blender's NeRF exporter, instant-ngp and nerfstudio write it. */
#include "dataset/layouts/transforms.h"
#include "base/alloc.h"
#include "base/number.h"
#include "dataset/layouts/layout.h"
#include "dataset/layouts/split.h"
#include "formats/json.h"

#include <string.h>

typedef struct transforms_file {
    raw_capture *capture;
    finder *files;
    const char *name;
    file_path folder;
    const json_t *top;
    bool is_test;
} transforms_file;

/* Leaves *name empty where the key is absent. */
static bool read_file_name(const json_t *object, const char *key, const char *place,
                           file_path *name, mote_error *err)
{
    const json_t *stated = json_object_get(object, key);
    name->text[0] = '\0';
    return !stated || json_is_null(stated) ||
           (json_is_string(stated) && capture_tidy_name(name, json_string_value(stated))) ||
           FAIL_DATA(err, "%s: \"%s\" is not a file name; correct it", place, key);
}

static bool read_mask(const transforms_file *source, const json_t *entry, const char *place,
                      mote_error *err)
{
    file_path name, file;
    TRY(read_file_name(entry, "mask_path", place, &name, err));
    if (!name.text[0])
        return true;
    capture_frame *frame = &source->capture->frames[source->capture->frame_count - 1];
    /* Where the masks' folder was left behind, the end of a mask's path may fit its own photo. */
    if (finder_file(source->files, source->folder.text, name.text, &file) &&
        strcmp(file.text, frame->file) == 0)
        finder_find(source->files, source->folder.text, name.text, &file);
    return capture_set_mask(frame, file.text, err);
}

/* Programs that also save ARKit's confidence maps put them in a folder beside that of the depths.
 */
static bool read_depth(const transforms_file *source, const json_t *entry, mote_error *err)
{
    const char *stated = json_string_value(json_object_get(entry, "depth_file_path"));
    double unit = json_number_value(json_object_get(source->top, "integer_depth_scale"));
    if (!stated)
        stated = json_string_value(json_object_get(entry, "depth_path"));
    else if (unit == 0)
        unit = 0.001;
    file_path name, depth, confidence;
    if (!stated || !capture_tidy_name(&name, stated) ||
        !finder_file(source->files, source->folder.text, name.text, &depth) ||
        strcmp(depth.text, source->capture->frames[source->capture->frame_count - 1].file) == 0)
        return true;
    source->capture->depth_unit = fmax(unit, 0);
    path_parent(&confidence, depth.text);
    path_parent(&confidence, confidence.text);
    return path_format(&confidence, err, "%s/confidence/%s", confidence.text,
                       path_base_name(depth.text)) &&
           capture_set_depth(source->capture, depth.text, confidence.text, err);
}

static bool read_frame(const transforms_file *source, const json_t *entry, size_t index,
                       mote_error *err)
{
    /* A path of cameras to render needs no photos, so the name may be absent. */
    file_path place, name, file;
    TRY(path_format(&place, err, "%s, frame %zu", source->name, index + 1) &&
        read_file_name(entry, "file_path", place.text, &name, err));
    TRY(!name.text[0] || path_format(&place, err, "%s (%.200s)", place.text, name.text));

    capture_frame frame = {.is_test = source->is_test};
    TRY(transforms_read_camera(source->top, entry, place.text, &frame, err) &&
        capture_record_fault(source->capture, place.text, frame.fault, err));
    frame.found = finder_photo(source->files, source->folder.text, &name, &file);
    return capture_add_frame(source->capture, &frame, name.text, file.text, err) &&
           read_mask(source, entry, place.text, err) && read_depth(source, entry, err);
}

static bool read_names(const transforms_file *source, const char *key, split *lists,
                       split_role role, mote_error *err)
{
    const json_t *list = json_object_get(source->top, key);
    if (!list || json_is_null(list))
        return true;
    for (size_t i = 0; !json_is_array(list) || i < json_array_size(list); i++) {
        const char *name = json_string_value(json_array_get(list, i));
        if (!name)
            return FAIL_DATA(err, "%s: \"%s\" is not a list of file names; correct it",
                             source->name, key);
        name_match match;
        TRY(split_add(lists, role, name, &match, err));
        if (!match.value || match.ambiguous_with)
            return FAIL_DATA(err, "%s: \"%s\" has %.200s, which is %s \"file_path\"; correct it",
                             source->name, key, name,
                             match.ambiguous_with ? "more than one frame's" : "no frame's");
    }
    return true;
}

static bool read_split(const transforms_file *source, mote_error *err)
{
    split lists;
    bool ok = split_open(&lists, source->capture, err) &&
              read_names(source, "train_filenames", &lists, SPLIT_TRAIN, err) &&
              read_names(source, "test_filenames", &lists, SPLIT_TEST, err) &&
              (split_has(&lists, SPLIT_TEST) ||
               read_names(source, "val_filenames", &lists, SPLIT_TEST, err));
    return split_close(&lists, ok);
}

static bool read_points(const transforms_file *source, mote_error *err)
{
    file_path name, file;
    TRY(read_file_name(source->top, "ply_file_path", source->name, &name, err));
    if (!name.text[0])
        return true;
    if (!finder_file(source->files, source->folder.text, name.text, &file))
        return FAIL_DATA(err,
                         "%s is missing; copy it there, or remove \"ply_file_path\" from %s to "
                         "start without points",
                         file.text, source->name);
    return capture_read_points(source->capture, file.text, err);
}

/* Only Instant-NGP uses it, so an invalid one counts as none. */
static double stated_box_scale(const json_t *top)
{
    const json_t *stated = json_object_get(top, "aabb_scale");
    double scale = json_number_value(stated);
    if (json_is_string(stated) && !parse_real(json_string_value(stated), &scale))
        return 0;
    return MAX(scale, 0);
}

/* Most files leave it open: their poses are in whatever frame COLMAP happened to choose. */
static vec3 stated_up(const json_t *top)
{
    double up[3];
    if (json_to_reals(json_object_get(top, "up"), up, 3) &&
        capture_is_in_range((vec3){up[0], up[1], up[2]}))
        return vec3_unit((vec3){up[0], up[1], up[2]});
    const char *orientation = json_string_value(json_object_get(top, "orientation_override"));
    /* The script that renders NeRF's synthetic scenes in Blender notes its step in each frame. */
    const json_t *first = json_array_get(json_object_get(top, "frames"), 0);
    bool is_from_blender = json_object_get(top, "camera_angle_x") &&
                           json_is_number(json_object_get(first, "rotation"));
    return (vec3){0, 0, is_from_blender || (orientation && strcmp(orientation, "none") == 0)};
}

/* Only points beside the file need it, so a faulty one counts as none. */
static void read_applied_transform(const json_t *top, double transform[12])
{
    const json_t *rows = json_object_get(top, "applied_transform");
    const json_t *stated_scale = json_object_get(top, "applied_scale");
    double m[12], scale = json_is_number(stated_scale) ? json_number_value(stated_scale) : 1;
    for (size_t row = 0; row < 3; row++)
        if (!json_to_reals(json_array_get(rows, row), m + 4 * row, 4))
            return;
    for (size_t i = 0; i < COUNT_OF(m); i++)
        transform[i] = scale * m[i];
}

static bool read_contents(const transforms_file *source, mote_error *err)
{
    const json_t *frames = json_object_get(source->top, "frames");
    /* An empty test file only means that there is no test split. */
    if (!json_is_array(frames) || !(json_array_size(frames) || source->is_test))
        return FAIL_DATA(err,
                         "%s has no \"frames\" with camera poses; check that it is the right file, "
                         "and convert it if it is in another layout",
                         source->name);
    TRY(capture_check_count(source->name, json_array_size(frames), CAPTURE_MAX_FRAMES, "frames",
                            err));
    for (size_t i = 0; i < json_array_size(frames); i++)
        TRY(read_frame(source, json_array_get(frames, i), i, err));
    if (source->is_test)
        return true;
    source->capture->box_scale = stated_box_scale(source->top);
    source->capture->up = stated_up(source->top);
    read_applied_transform(source->top, source->capture->applied_transform);
    return read_split(source, err) && (source->capture->skip_points || read_points(source, err));
}

static bool read_file(raw_capture *capture, finder *files, const char *file, bool is_test,
                      mote_error *err)
{
    json_t *top = json_file_load(file, err);
    TRY(top);
    transforms_file source = {capture, files, file, .top = top, .is_test = is_test};
    path_parent(&source.folder, file);
    bool ok = !is_test && inria_cameras_recognise(top) ? inria_cameras_read(capture, top, err)
                                                       : read_contents(&source, err);
    json_decref(top);
    return ok;
}

bool transforms_read_alone(raw_capture *capture, finder *files, const char *file, mote_error *err)
{
    return capture_set_source(capture, file, err) && read_file(capture, files, file, false, err);
}

static const char *const companions[] = {"test", "val"};

/* The name of a training file with another word for its "train". */
static bool name_companion(const char *train, const char *word, file_path *name)
{
    const char *at = strcasestr(train, "train");
    mote_error ignored;
    return at && path_format(name, &ignored, "%.*s%s%s", (int)(at - train), train, word,
                             at + strlen("train"));
}

static bool read_with_test_file(raw_capture *capture, finder *files, const char *folder,
                                const char *poses, mote_error *err)
{
    TRY(transforms_read_alone(capture, files, poses, err));
    size_t train_count = capture->frame_count;
    for (size_t i = 0; i < COUNT_OF(companions) && capture->frame_count == train_count; i++) {
        file_path name, file;
        if (name_companion(path_base_name(poses), companions[i], &name) &&
            finder_find(files, folder, name.text, &file))
            TRY(read_file(capture, files, file.text, true, err));
    }
    return true;
}

static bool find_by_name(finder *files, const char *folder, file_path *poses)
{
    static const char *const names[] = {"transforms_train.json", "transforms.json", NULL};
    return finder_first(files, folder, names, poses);
}

static bool recognise(const char *file, mote_error *read_error)
{
    char *text = finder_peek(file, read_error);
    bool found = text && strstr(text, "\"frames\"") && strstr(text, "\"transform_matrix");
    free(text);
    return found;
}

static bool is_companion(const folder_listing *listing, const char *candidate)
{
    for (size_t i = 0; i < listing->count; i++) {
        for (size_t word = 0; word < COUNT_OF(companions); word++) {
            file_path name;
            if (name_companion(listing->names[i], companions[word], &name) &&
                path_same_but_for_case(name.text, candidate))
                return true;
        }
    }
    return false;
}

static bool find_by_content(finder *files, const char *folder, file_path *poses)
{
    folder_listing all, leading = {0};
    finder_list_recognised(files, folder, ".json", recognise, &all);
    size_t capacity = 0;
    for (size_t i = 0; i < all.count && leading.count < 2; i++)
        if (!is_companion(&all, all.names[i]))
            folder_listing_add(&leading, &capacity, all.names[i], &files->fault);
    folder_listing_free(&all);
    return finder_choose(files, folder, &leading, poses);
}

static bool read_renamed(raw_capture *capture, finder *files, const char *folder, const char *poses,
                         mote_error *err)
{
    notice(capture->log, "there is no transforms.json: using the poses in %s", poses);
    return read_with_test_file(capture, files, folder, poses, err);
}

const layout_kind layout_transforms = {"transforms.json", find_by_name, read_with_test_file,
                                       ".json", recognise};
const layout_kind layout_renamed_transforms = {"transforms.json", find_by_content, read_renamed,
                                               NULL, NULL};
