#include "dataset/open.h"

#include "base/alloc.h"
#include "base/archive.h"
#include "base/vfs.h"
#include "dataset/checks/checks.h"
#include "dataset/cut_outs.h"
#include "dataset/dataset.h"
#include "dataset/holdout.h"
#include "dataset/layouts/detect.h"
#include "dataset/layouts/frames.h"
#include "dataset/layouts/mask_files.h"
#include "dataset/layouts/supplied.h"
#include "dataset/photos/faces.h"
#include "dataset/scene_frame.h"

static bool find_supplied_photos(dataset *data, mote_error *err)
{
    data->wants_supplied_photos = true;
    data->copies = allocate(1, sizeof *data->copies, err);
    TRY(data->copies && supplied_match(data->capture, data->downscale, data->copies, err));
    data->has_supplied_photos = data->copies->frame_count > 0;
    return true;
}

static void copy_capture_fields(dataset *data)
{
    const raw_capture *capture = data->capture;
    data->layout = capture->layout;
    data->source = capture->source;
    data->missing_count = capture->missing_count;
    data->missing_names = capture->missing_names;
    data->failed_count = capture->failed.count;
    data->failed_names = capture->failed.names;
    data->stated_box_scale = capture->box_scale;
    data->stated_near_depth = capture->near_depth;
    data->stated_up = capture->up;
    data->is_metric = capture->is_metric;
    data->georeference = capture->georeference;
    data->depth_unit = capture->depth_unit;
    data->points = capture->points;
    data->point_count = capture->point_count;
    for (size_t i = 0; i < capture->frame_count; i++) {
        data->mask_count += capture->frames[i].mask != NULL;
        data->depth_count += capture->frames[i].depth != NULL;
        data->confidence_count += capture->frames[i].confidence != NULL;
    }
}

static bool fill(dataset *data, const dataset_params *params, mote_error *err)
{
    raw_capture *capture = data->capture = allocate(1, sizeof *capture, err);
    TRY(capture);
    capture->log = params->log;
    capture->photo_folder = params->photo_folder;
    capture->is_first_edition = params->is_first_edition;
    TRY(layout_read(capture, params->path, err));
    TRY(frames_match_photos(capture, err));
    if (capture->bad_point_count)
        notice(params->log, "dropping %zu of %zu points whose position is not finite",
               capture->bad_point_count, capture->bad_point_count + capture->point_count);
    if (params->masks == MASKS_IGNORE)
        mask_files_forget(capture);
    else
        TRY(mask_files_find(capture, params->path, err));
    TRY(params->checks == CHECKS_OFF || checks_run(capture, params, &data->checks, err));

    copy_capture_fields(data);
    data->downscale = MAX(params->downscale, 1);
    data->max_size = params->max_size;
    data->masks = params->masks;
    data->alpha_is_mask = params->alpha_is_mask;
    data->keeps_stored_colours = params->keeps_stored_colours;
    TRY(!params->wants_supplied_photos || find_supplied_photos(data, err));
    capture->log = NULL; /* the caller's need not outlive this call */
    /* Photos are held out, not views, so none is both trained on and scored. */
    return views_list_photos(data, err) &&
           holdout_apply(data, params->holdout, params->transforms_holdout, err) &&
           views_make(data, params->log, err) && scene_frame_measure(data, err) &&
           up_find(data, params->up, err) && cut_outs_apply(data, params->log, err);
}

dataset *dataset_open(const dataset_params *params, mote_error *err)
{
    dataset *data = allocate(1, sizeof *data, err);
    if (data && !fill(data, params, err))
        dataset_close(&data);
    return data;
}

void dataset_close(dataset **handle)
{
    dataset *data = *handle;
    if (!data)
        return;
    if (data->capture)
        capture_free(data->capture);
    if (data->copies)
        capture_free(data->copies);
    free(data->capture);
    free(data->copies);
    views_free(data);
    findings_free(&data->checks);
    free(data->holdout_rule);
    free(data);
    *handle = NULL;
    archive_close_idle();
}

static bool fit_cameras(raw_capture *capture, const char *path, uint32_t width, uint32_t height,
                        mote_error *err)
{
    TRY(layout_read(capture, path, err));
    bool is_folder = path_is_folder_or_zip(path);
    TRY((!is_folder || supplied_replace_missing(capture, err)) && frames_drop_failed(capture, err));
    if (is_folder) {
        if (capture_has_any_photo(capture))
            return frames_match_photos(capture, err);
        /* Sorting is not stable, so frames without names must keep the order they have. */
        if (capture->frames[0].name[0])
            frames_sort(capture);
    }
    return frames_fit_stated(capture, width, height, err);
}

/* With the checks' correction, so that the cameras match a model that was trained on it. */
static dataset *open_if_possible(const char *path)
{
    mote_error ignored; /* if it does not open as a dataset, the poses stay as stated */
    return dataset_open(&(dataset_params){.path = path, .checks = CHECKS_DESCRIBE}, &ignored);
}

static camera *list_face_cameras(const raw_capture *capture, size_t *count, const mote_log *log,
                                 mote_error *err)
{
    if (capture->failed_notice.length)
        notice(log, "%s", text_string(&capture->failed_notice));
    camera *cameras = allocate(faces_max_count(capture), sizeof *cameras, err);
    for (size_t i = 0; cameras && i < capture->frame_count; i++) {
        pinhole_face faces[MAX_FACES];
        size_t planned = faces_plan(&capture->frames[i], faces);
        for (size_t k = 0; k < planned; k++)
            cameras[(*count)++] = faces[k].camera;
    }
    return cameras;
}

camera *dataset_read_cameras(const char *path, uint32_t width, uint32_t height, size_t *count,
                             dataset **opened, const mote_log *log, mote_error *err)
{
    *count = 0;
    bool is_folder = path_is_folder_or_zip(path);
    dataset *data = is_folder ? open_if_possible(path) : NULL;
    camera *cameras = data ? list_face_cameras(data->capture, count, log, err) : NULL;
    /* A file's frames keep their order, and need no photos, so they are not its dataset's. */
    raw_capture stated = {.skip_points = true};
    if (!data && fit_cameras(&stated, path, width, height, err)) {
        data = !is_folder && capture_has_any_photo(&stated) ? open_if_possible(path) : NULL;
        for (size_t i = 0; data && i < stated.frame_count; i++)
            stated.frames[i].stored = pose_reread(stated.frames[i].stored, data->checks.reading);
        cameras = list_face_cameras(&stated, count, log, err);
    }
    capture_free(&stated);
    if (opened)
        *opened = data;
    else
        dataset_close(&data);
    return cameras;
}
