#include "dataset/supplied.h"

#include "base/alloc.h"
#include "base/thread.h"

#include <string.h>

#define STEM "images"

static bool is_photo_folder(const char *name, size_t length)
{
    size_t stem = strlen(STEM);
    TRY(length >= stem && strncmp(name, STEM, stem) == 0);
    return length == stem || (name[stem] == '_' && length > stem + 1 &&
                              stem + 1 + strspn(name + stem + 1, "0123456789") == length);
}

/* The last folder in a path that is called images or images_N, or NULL. */
static const char *find_photo_folder(const char *path)
{
    const char *found = NULL;
    for (const char *slash; (slash = strchr(path, '/')); path = slash + 1)
        if (is_photo_folder(path, (size_t)(slash - path)))
            found = path;
    return found;
}

bool supplied_find(const char *photo, uint32_t factor, file_path *file)
{
    static const char *const endings[] = {".png", ".jpg", ".jpeg", ".PNG", ".JPG", ".JPEG"};
    const char *name = find_photo_folder(photo);
    file_path folder;
    mote_error ignored;
    file->text[0] = '\0';
    TRY(name && factor > 1 && factor <= SUPPLIED_MAX_FACTOR);
    TRY(path_format(&folder, &ignored, "%.*s" STEM "_%u", (int)(name - photo), photo, factor) &&
        path_is_folder(folder.text) &&
        path_format(file, &ignored, "%s%s", folder.text, strchr(name, '/')));
    if (path_is_file(file->text))
        return true;
    const char *dot = strrchr(path_base_name(file->text), '.');
    for (size_t i = 0; dot && i < COUNT_OF(endings); i++) {
        file_path other;
        if (path_format(&other, &ignored, "%.*s%s", (int)(dot - file->text), file->text,
                        endings[i]) &&
            path_is_file(other.text)) {
            *file = other;
            return true;
        }
    }
    return false;
}

/* Copies are rounded in different ways, so the camera is scaled to the size that each one has. */
static bool fit_to_copy(void *user, size_t index, mote_error *err)
{
    const capture *copies = user;
    capture_frame *frame = &copies->frames[index];
    const camera *full = &frame->stored;
    image photo;
    TRY(image_probe(frame->file, &photo, err));
    frame->has_alpha = photo.has_alpha;
    frame->optics.x = (stated_axis){
        .size = full->width, .focal = full->fx, .centre = full->cx, .has_centre = true};
    frame->optics.y = (stated_axis){
        .size = full->height, .focal = full->fy, .centre = full->cy, .has_centre = true};
    return capture_fit_camera(copies, frame, photo.width, photo.height, err);
}

bool supplied_match(const capture *scene, uint32_t factor, capture *copies, mote_error *err)
{
    const char *lacking = NULL;
    bool has_folder = false;
    for (size_t i = 0; i < scene->frame_count; i++) {
        const capture_frame *frame = &scene->frames[i];
        file_path file;
        if (supplied_find(frame->file, factor, &file))
            TRY(capture_add_frame(copies, frame, frame->name, file.text, err));
        else if (!lacking)
            lacking = frame->file;
        has_folder |= file.text[0] != '\0';
    }
    if (has_folder && lacking)
        return FAIL_DATA(err,
                         "%s has no copy in " STEM "_%u; put one there under the same name, or set "
                         "data.reduction=box",
                         lacking, factor);
    return capture_set_source(copies, scene->source, err) &&
           parallel_for(copies->frame_count, fit_to_copy, copies, err);
}
