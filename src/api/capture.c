/*
 * mote_dataset_write(): a capture in memory becomes a transforms.json with its files. A run can
 * then record its dataset, and be resumed, scored and viewed like any other.
 */
#include "dataset/capture.h"
#include "api/camera.h"
#include "base/alloc.h"
#include "base/number.h"
#include "base/thread.h"
#include "base/vfs.h"
#include "formats/camera_json.h"
#include "formats/depth_image.h"
#include "formats/point_ply.h"

#define POINTS_FILE "points.ply"

typedef enum photo_part {
    PART_PIXELS,
    PART_MASK,
    PART_DEPTH,
    PART_COUNT,
} photo_part;

static const struct {
    const char *key, *folder, *ending;
} parts[PART_COUNT] = {{"file_path", "images", "png"},
                       {"mask_path", "masks", "png"},
                       {"depth_file_path", "depths", "pfm"}};

/* Name order is then the photos' own. */
#define PART_NAME(part, index) \
    "%s/%06zu.%s", parts[part].folder, (size_t)(index), parts[part].ending
_Static_assert(CAPTURE_MAX_FRAMES <= 1000000, "six digits number the photos");

static bool has_part(const mote_photo *photo, photo_part part)
{
    return part == PART_PIXELS || (part == PART_MASK ? photo->mask != NULL : photo->depth != NULL);
}

/* The list of frames, which is made first, since that checks them. */

static bool add_frame(text_buffer *text, const mote_photo *photo, size_t index, mote_error *err)
{
    camera cam;
    if (!photo->pixels)
        return FAIL_USAGE(err, "photo %zu has no pixels; give it some", index);
    if (!public_camera_read(&photo->camera, &cam, err))
        return FAIL_USAGE(err, "photo %zu: %s", index, err->message);
    text_add(text, "%s\n    {", index ? "," : "");
    for (photo_part part = 0; part < PART_COUNT; part++) {
        if (!has_part(photo, part))
            continue;
        text_add(text, "\"%s\": \"", parts[part].key);
        text_add(text, PART_NAME(part, index));
        text_add(text, "\", ");
    }
    camera_json_add(text, &cam);
    text_add(text, "}");
    return true;
}

static void add_held_out(text_buffer *text, const mote_capture *capture)
{
    size_t count = 0;
    for (size_t i = 0; i < capture->photo_count; i++) {
        if (!capture->photos[i].held_out)
            continue;
        text_add(text, "%s\"", count++ ? ", " : "  \"test_filenames\": [");
        text_add(text, PART_NAME(PART_PIXELS, i));
        text_add(text, "\"");
    }
    if (count)
        text_add(text, "],\n");
}

static bool describe(const mote_capture *capture, text_buffer *text, mote_error *err)
{
    const double *up = capture->up;
    if (!capture->photos || !capture->photo_count || capture->photo_count > CAPTURE_MAX_FRAMES)
        return FAIL_USAGE(err, "a capture needs photos; give from 1 to %d", CAPTURE_MAX_FRAMES);
    if (capture->point_count > (capture->points ? CAPTURE_MAX_POINTS : 0))
        return FAIL_USAGE(err, "the capture's points are missing or too many; give at most %d",
                          CAPTURE_MAX_POINTS);
    if (!capture_is_in_range(vec3_of(up)))
        return FAIL_USAGE(err, "the capture's up is not finite; give a direction, or zeros");
    text_add(text, "{\n");
    if (!vec3_is_zero(vec3_of(up)))
        text_add(text, "  \"up\": [%s, %s, %s],\n", format_real(up[0]).text,
                 format_real(up[1]).text, format_real(up[2]).text);
    if (capture->point_count)
        text_add(text, "  \"ply_file_path\": \"" POINTS_FILE "\",\n");
    add_held_out(text, capture);
    text_add(text, "  \"frames\": [");
    for (size_t i = 0; i < capture->photo_count; i++)
        TRY(add_frame(text, &capture->photos[i], i, err));
    text_add(text, "\n  ]\n}\n");
    return text_check(text, err);
}

/* The files. */

typedef struct capture_job {
    const char *folder;
    const mote_capture *capture;
} capture_job;

/* Frees the bytes, whether they are whole or not. */
static bool save(const char *folder, const char *name, text_buffer *bytes, bool are_whole,
                 mote_error *err)
{
    file_path file, parent;
    bool ok = are_whole && text_check(bytes, err) && path_join(&file, folder, name, err);
    if (ok)
        path_parent(&parent, file.text);
    ok = ok && folder_create(parent.text, err) &&
         file_write_all(file.text, bytes->data, bytes->length, err);
    text_free(bytes);
    return ok;
}

static bool encode(const mote_photo *photo, photo_part part, text_buffer *bytes, mote_error *err)
{
    image picture = {photo->camera.width, photo->camera.height, .pixels = (uint8_t *)photo->pixels};
    if (part == PART_MASK)
        return image_encode_grey_png(photo->mask, picture.width, picture.height, bytes, err);
    if (part == PART_DEPTH)
        return depth_encode_pfm(photo->depth, picture.width, picture.height, bytes, err);
    for (size_t i = 0; i < (size_t)picture.width * picture.height; i++)
        picture.has_alpha |= photo->pixels[4 * i + 3] != UINT8_MAX;
    return image_encode_png(&picture, bytes, err);
}

static bool write_photo(void *user, size_t index, mote_error *err)
{
    const capture_job *job = user;
    const mote_photo *photo = &job->capture->photos[index];
    for (photo_part part = 0; part < PART_COUNT; part++) {
        file_path name;
        text_buffer bytes = {0};
        TRY(!has_part(photo, part) ||
            (path_format(&name, err, PART_NAME(part, index)) &&
             save(job->folder, name.text, &bytes, encode(photo, part, &bytes, err), err)));
    }
    return true;
}

static bool write_points(const char *folder, const mote_capture *capture, mote_error *err)
{
    static const uint8_t grey[3] = {128, 128, 128};
    text_buffer bytes = {0};
    point_ply_begin(&bytes, capture->point_count);
    for (size_t i = 0; i < capture->point_count; i++)
        point_ply_add(&bytes, vec3_of(capture->points + 3 * i),
                      capture->point_colours ? capture->point_colours + 3 * i : grey);
    return save(folder, POINTS_FILE, &bytes, true, err);
}

static bool claim_folder(const char *folder, mote_error *err)
{
    folder_listing held = {0};
    bool ok = folder_create(folder, err) && folder_read(folder, &held, err) &&
              (!held.count || FAIL_USAGE(err, "%s is not empty; name a new folder", folder));
    folder_listing_free(&held);
    return ok;
}

/* So that the call can be repeated. The folder was empty before. */
static void remove_files(const char *folder)
{
    file_path name;
    mote_error ignored;
    for (photo_part part = 0; part < PART_COUNT; part++)
        if (path_join(&name, folder, parts[part].folder, &ignored))
            folder_tree_remove(name.text, &ignored);
    if (path_join(&name, folder, POINTS_FILE, &ignored))
        file_remove(name.text, &ignored);
}

bool mote_dataset_write(const char *folder, const mote_capture *capture, mote_error *err)
{
    text_buffer frames = {0};
    if (!describe(capture, &frames, err) || !claim_folder(folder, err)) {
        text_free(&frames);
        return false;
    }
    bool ok =
        parallel_for(capture->photo_count, write_photo, &(capture_job){folder, capture}, err) &&
        (!capture->point_count || write_points(folder, capture, err));
    ok = save(folder, "transforms.json", &frames, ok, err);
    if (!ok)
        remove_files(folder);
    return ok;
}
