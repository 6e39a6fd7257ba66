/*
 * ODM's report, which is all that a download from WebODM or a merged project has of the poses.
 * Each feature of odm_report/shots.geojson names a camera of cameras.json. Its "rotation" is
 * OpenSfM's, but its "translation" is the camera's place on a UTM grid.
 */
#include "dataset/layouts/opensfm.h"

#include "base/portable_math.h"
#include "dataset/layouts/layout.h"
#include "formats/json.h"
#include "formats/reader.h"

#include <string.h>

#define REPORT_FOLDER "odm_report"
#define SHOTS_FILE "shots.geojson"

typedef struct report {
    raw_capture *capture;
    finder *files;
    file_path root, cameras_file;
    json_t *cameras;
    photo_index photos;
} report;

bool odm_find_root(finder *files, const char *named, const char *part, file_path *root,
                   mote_error *err)
{
    file_path whole;
    TRY(path_absolute(&whole, named, err));
    if (!path_same_but_for_case(path_base_name(whole.text), part) || layout_holds_photos(named) ||
        finder_has(files, named, part))
        return path_format(root, err, "%s", named);
    path_parent(root, whole.text);
    return true;
}

static georeference utm_origin(uint32_t zone, bool is_south)
{
    return (georeference){.kind = GEOREFERENCE_PROJECTED,
                          .epsg = (is_south ? 32700 : 32600) + zone};
}

/* A line like "WGS84 UTM 15N", then the origin's east and north. */
static bool read_coords(file_reader *reader, georeference *origin)
{
    mote_error ignored;
    TRY(reader_line(reader, &ignored) && strcmp(reader_word(reader), "WGS84") == 0 &&
        strcmp(reader_word(reader), "UTM") == 0);
    char *hemisphere;
    unsigned long zone = strtoul(reader->rest, &hemisphere, 10);
    TRY(zone >= 1 && zone <= 60 && (*hemisphere == 'N' || *hemisphere == 'S'));
    georeference stated = utm_origin((uint32_t)zone, *hemisphere == 'S');
    TRY(reader_line(reader, &ignored) &&
        reader_real(reader, "a number", &stated.offset.x, &ignored) &&
        reader_real(reader, "a number", &stated.offset.y, &ignored) &&
        capture_is_in_range(stated.offset));
    *origin = stated;
    return true;
}

bool odm_read_origin(finder *files, const char *root, georeference *origin)
{
    file_path file;
    file_reader reader;
    mote_error ignored;
    TRY(finder_find(files, root, "odm_georeferencing/coords.txt", &file) &&
        reader_open(&reader, file.text, "", &ignored));
    bool ok = read_coords(&reader, origin);
    reader_close(&reader);
    return ok;
}

/* A shot's place is given both on the grid and in degrees, which together tell the grid's zone. */
static bool infer_origin(const json_t *feature, georeference *origin)
{
    const double degree = 111000, middle_easting = 500000;
    double grid[3], degrees[3];
    TRY(json_to_reals(json_object_get(json_object_get(feature, "properties"), "translation"), grid,
                      3) &&
        json_to_reals(json_object_get(json_object_get(feature, "geometry"), "coordinates"), degrees,
                      3));
    /* Without GPS the cameras lie about zero, which is on no grid. */
    TRY(fabs(grid[0] - middle_easting) < 400000 && fabs(grid[1]) <= 2e7);
    double meridian =
        degrees[0] - (grid[0] - middle_easting) / (degree * portable_cos(degrees[1] * M_PI / 180));
    double zone = round((remainder(meridian, 360) + 183) / 6);
    TRY(zone >= 1 && zone <= 60);
    *origin = utm_origin((uint32_t)zone, grid[1] - degrees[1] * degree > 5e6);
    origin->offset = (vec3){floor(grid[0]), floor(grid[1]), 0};
    return true;
}

/* The keys of cameras.json lack OpenSfM's "v2 ", and the shots of older reports name no camera. */
static const json_t *find_camera(const report *source, const json_t *shot)
{
    const char *key = json_string_value(json_object_get(shot, "camera"));
    if (!key)
        return json_object_size(source->cameras) == 1
                   ? json_object_iter_value(json_object_iter(source->cameras))
                   : NULL;
    const json_t *entry = json_object_get(source->cameras, key);
    return entry || strncmp(key, "v2 ", 3) != 0 ? entry : json_object_get(source->cameras, key + 3);
}

static const char *convert_pose(const double stated[6], vec3 offset, capture_frame *frame)
{
    const char *fault = opensfm_set_pose(frame, (double[6]){stated[0], stated[1], stated[2]});
    memcpy(frame->stated_pose, stated, 6 * sizeof *stated);
    camera axes = frame->stored;
    return fault ? fault
                 : capture_set_pose(frame, axes.right, axes.down, axes.forward,
                                    vec3_sub((vec3){stated[3], stated[4], stated[5]}, offset));
}

static bool read_shot(report *source, const json_t *shot, size_t index, mote_error *err)
{
    raw_capture *capture = source->capture;
    capture_frame frame = {.mask_is_upright = true};
    file_path place, name, file;
    double pose[6];
    TRY(path_format(&place, err, "%s, feature %zu", capture->source, index + 1));
    const char *photo = json_string_value(json_object_get(shot, "filename"));
    if (!photo || !capture_tidy_name(&name, photo) || !name.text[0])
        return FAIL_DATA(err, "%s: \"filename\" is missing or too long; correct it", place.text);
    const json_t *entry = find_camera(source, shot);
    if (!entry)
        return FAIL_DATA(err, "%s: \"camera\" names none of those in %s; correct it", place.text,
                         source->cameras_file.text);
    TRY(opensfm_read_camera(entry, source->cameras_file.text, &frame.intrinsics, err) &&
        json_member_reals(shot, "rotation", place.text, pose, 3, err) &&
        json_member_reals(shot, "translation", place.text, pose + 3, 3, err));
    frame.fault = convert_pose(pose, capture->georeference.offset, &frame);
    if (!frame.fault)
        frame.fault = capture_check_full_intrinsics(&frame.intrinsics);
    return capture_record_fault(capture, place.text, frame.fault, err) &&
           photo_index_find(&source->photos, place.text, &name, &file, &frame.found, err) &&
           capture_add_frame(capture, &frame, name.text, file.text, err);
}

static bool read_features(report *source, const json_t *features, mote_error *err)
{
    raw_capture *capture = source->capture;
    size_t count = json_array_size(features);
    if (!count)
        return FAIL_DATA(err, "%s has no \"features\"; check that ODM placed some photos",
                         capture->source);
    TRY(capture_check_count(capture->source, count, CAPTURE_MAX_FRAMES, "features", err));
    capture->up = (vec3){0, 0, 1};
    capture->is_metric = odm_read_origin(source->files, source->root.text, &capture->georeference);
    for (size_t i = 0; i < count && !capture->is_metric; i++)
        capture->is_metric = infer_origin(json_array_get(features, i), &capture->georeference);
    for (size_t i = 0; i < count; i++)
        TRY(read_shot(source, json_object_get(json_array_get(features, i), "properties"), i, err));
    return true;
}

static bool read_report(raw_capture *capture, finder *files, const char *folder, const char *file,
                        mote_error *err)
{
    report source = {.capture = capture, .files = files};
    TRY(capture_set_source(capture, file, err) &&
        odm_find_root(files, folder, REPORT_FOLDER, &source.root, err));
    if (!finder_find(files, source.root.text, "cameras.json", &source.cameras_file))
        return FAIL_DATA(err, "%s needs the lenses in %s; copy that file from the ODM project",
                         file, source.cameras_file.text);
    TRY(photo_index_open(&source.photos, files, source.root.text, capture->log, err));
    source.cameras = json_file_load(source.cameras_file.text, err);
    json_t *top = source.cameras ? json_file_load(file, err) : NULL;
    bool ok = top && read_features(&source, json_object_get(top, "features"), err);
    json_decref(top);
    json_decref(source.cameras);
    photo_index_close(&source.photos);
    return ok;
}

static bool recognise(const char *file, mote_error *read_error)
{
    char *text = finder_peek(file, read_error);
    bool found = text && strstr(text, "\"features\"") && strstr(text, "\"filename\"") &&
                 strstr(text, "\"rotation\"");
    free(text);
    return found;
}

static bool find(finder *files, const char *folder, file_path *file)
{
    static const char *const names[] = {REPORT_FOLDER "/" SHOTS_FILE, SHOTS_FILE, NULL};
    return finder_first(files, folder, names, file);
}

const layout_kind layout_odm = {"odm", find, read_report, ".geojson", recognise};
