#include "prepare/prepare.h"

#include "base/alloc.h"
#include "base/lock.h"
#include "base/permissions.h"
#include "base/thread.h"
#include "base/vfs.h"
#include "dataset/layouts/detect.h"
#include "dataset/open.h"
#include "prepare/publish.h"
#include "prepare/records.h"
#include "prepare/solving.h"
#include "prepare/trees.h"

#include <string.h>

enum {
    MIN_PHOTOS = 3,
    MAX_FOR_EXHAUSTIVE = 30,
};

const char *const matcher_names[] = {"auto", "exhaustive", "sequential"};
const char *const solver_names[] = {"auto", "builtin", "colmap"};
const char *const stage_names[] = {"photos", "frames", "features", "matches", "poses"};

static bool name_folders(prepare_job *job, mote_error *err)
{
    return path_absolute(&job->root, job->params->output, err) &&
           path_join(&job->images, job->root.text, IMAGES_FOLDER, err) &&
           path_join(&job->work, job->root.text, WORK_FOLDER, err) &&
           path_join(&job->report->log_file, job->work.text, "log.txt", err);
}

static bool check_count(size_t count, mote_error *err)
{
    return count >= MIN_PHOTOS ||
           FAIL_DATA(err, "%zu photo%s cannot be placed; give at least %d, and better dozens",
                     count, count == 1 ? "" : "s", MIN_PHOTOS);
}

static bool check_unused(const prepare_job *job, const char *name, mote_error *err)
{
    file_path folder;
    TRY(path_join(&folder, job->params->output, name, err));
    return !tree_holds_anything(folder.text) ||
           FAIL_DATA(err, "%s holds files that were not prepared here; name another folder with -o",
                     folder.text);
}

/* Any COLMAP dataset can be added to, since its model is kept. */
static bool check_folder_is_ours(const prepare_job *job, bool is_in_place, mote_error *err)
{
    TRY(output_check(job->params->output, err));
    return path_exists(job->work.text) ||
           (job->params->mode == PREPARE_ADD && job->root.text[0] && publish_has_model(job)) ||
           (check_unused(job, MODELS_FOLDER, err) &&
            (is_in_place || check_unused(job, IMAGES_FOLDER, err)));
}

static bool claim_folder(prepare_job *job, file_lock *lock, mote_error *err)
{
    const char *output = job->params->output;
    file_path records, lock_file;
    TRY(folder_create(output, err) && name_folders(job, err) &&
        path_join(&records, job->work.text, RECORDS_FOLDER, err) &&
        folder_create(records.text, err) && path_join(&lock_file, job->work.text, ".lock", err) &&
        lock_try(lock, lock_file.text, err));
    if (!lock->held)
        return FAIL_DATA(err, "another process is preparing %s; wait for it, or stop it", output);
    return publish_resume(job, err);
}

/* Everything passes through the work folder, so its permissions are limited first. */
static bool limit_permissions_to(prepare_job *job, const photo_list *photos,
                                 const source_set *videos, mote_error *err)
{
    for (size_t i = 0; i < photos->count; i++) {
        const photo_entry *photo = &photos->items[i];
        job->permissions &= permissions_for_copy(photo->file, job->work.text);
        if (photo->mask)
            job->permissions &= permissions_for_copy(photo->mask, job->work.text);
    }
    for (size_t i = 0; videos && i < videos->video_count; i++)
        job->permissions &= permissions_for_copy(videos->videos[i].file, job->work.text);
    return permissions_limit(job->work.text, job->permissions, err);
}

static bool read_placed(const char *model, word_list *names, mote_error *err)
{
    raw_capture poses = {.skip_points = true};
    bool ok = layout_read(&poses, model, err);
    for (size_t i = 0; ok && i < poses.frame_count; i++)
        words_add(names, "%s", poses.frames[i].name);
    capture_free(&poses);
    return ok && words_check(names, err);
}

/*
 * Added photos of another place could form a larger model than the dataset's own, and replace it.
 */
static bool check_old_photos_placed(const prepare_job *job, const photo_list *photos,
                                    const char *model, mote_error *err)
{
    word_list before = {0}, after = {0};
    mote_error ignored; /* a model that cannot be read has no photos to lose */
    read_placed(job->root.text, &before, &ignored);
    bool ok = read_placed(model, &after, err);
    size_t old = 0, placed = 0;
    for (size_t i = 0; i < before.count; i++) {
        old += photos_find(photos, before.items[i]) != NULL;
        placed += words_contain(&after, before.items[i]);
    }
    words_free(&before);
    words_free(&after);
    TRY(ok);
    return (double)placed >= job->params->min_placed * (double)old ||
           FAIL_DATA(
               err,
               "the solver joined the new photos with only %zu of the %zu that %s has placed; add "
               "photos that overlap with those, or try --matcher exhaustive",
               placed, old, job->params->output);
}

static bool has_photo(const dataset *data, const char *name)
{
    for (size_t photo = 0; photo < data->photo_count; photo++)
        if (strcmp(dataset_photo_name(data, photo), name) == 0)
            return true;
    return false;
}

/* Opening the dataset as training will also proves that it is complete. */
static bool describe_result(const prepare_job *job, const photo_list *photos, mote_error *err)
{
    prepare_report *report = job->report;
    dataset *data = dataset_open(&(dataset_params){.path = job->params->output}, err);
    TRY(data);
    report->point_count = data->point_count;
    for (size_t i = 0; i < photos->count; i++)
        if (!has_photo(data, photos->items[i].name))
            words_add(&report->unplaced, "%s", photos->items[i].name);
    findings_announce(&data->checks, job->params->output, job->params->log);
    report->is_metric = data->is_metric;
    report->georeference = data->georeference;
    bool ok =
        data->georeference.kind == GEOREFERENCE_NONE || gps_fit_dataset(data, &report->gps, err);
    dataset_close(&data);
    return ok && words_check(&report->unplaced, err);
}

/* Training would go on reading that file, whatever happened to the photos and to sparse/0. */
static bool check_no_transforms_file(const prepare_job *job, mote_error *err)
{
    static const char *const names[] = {"transforms.json", "transforms_train.json"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        file_path file;
        TRY(path_join(&file, job->params->output, names[i], err));
        if (path_exists(file.text))
            return FAIL_DATA(
                err,
                "%s has poses that would be used in place of the new ones; move it away, "
                "or name another folder with -o",
                file.text);
    }
    return true;
}

static bool has_frames(const prepare_job *job, const source_set *sources, const photo_list *photos)
{
    for (size_t i = 0; job->params->mode == PREPARE_ADD && i < photos->count; i++)
        if (photos->items[i].extraction_key)
            return true;
    return sources->video_count > 0;
}

static bool reconstruct(colmap_tool *tool, revision *next, bool has_video, mote_error *err)
{
    prepare_job *job = tool->job;
    prepare_report *report = job->report;
    const photo_list *photos = &next->contents.photos;
    report->photo_count = photos->count;
    report->matcher = job->params->matcher;
    if (report->matcher == MATCHER_AUTO)
        report->matcher = has_video || photos->count > MAX_FOR_EXHAUSTIVE ? MATCHER_SEQUENTIAL
                                                                          : MATCHER_EXHAUSTIVE;
    /* If there is no model yet, the photos go in at once, so that the user can remove bad ones. */
    TRY(publish_is_in_place(job, next) ||
        (check_no_transforms_file(job, err) &&
         (publish_has_model(job) ? publish_check(job, next, err)
                                 : publish(job, next, NULL, 0, err))));
    solution found;
    TRY(check_count(photos->count, err) && revision_find_masks(job, next, err) &&
        solve(tool, photos, has_video, &found, err));
    if (found.poses.is_published)
        return publish_is_in_place(job, next) || publish(job, next, NULL, 0, err);
    return check_no_transforms_file(job, err) &&
           (job->params->mode != PREPARE_ADD ||
            check_old_photos_placed(job, photos, found.model.text, err)) &&
           publish(job, next, found.model.text, found.poses.key, err);
}

static bool fill_dataset(colmap_tool *tool, source_set *sources, bool is_new, mote_error *err)
{
    prepare_job *job = tool->job;
    revision next = {0};
    const photo_list *photos = &next.contents.photos;
    bool ok = limit_permissions_to(job, &sources->photos, sources, err) &&
              (!is_new || permissions_limit(job->root.text, job->permissions, err)) &&
              gather_photos(job, sources, &next, err) &&
              limit_permissions_to(job, photos, NULL, err) &&
              reconstruct(tool, &next, has_frames(job, sources, photos), err) &&
              describe_result(job, photos, err);
    revision_free(&next);
    return ok;
}

static void remove_scratch(const prepare_job *job)
{
    file_path scratch;
    mote_error ignored;
    if (path_join(&scratch, job->work.text, SCRATCH_FOLDER, &ignored))
        folder_tree_remove(scratch.text, &ignored);
}

prepare_params prepare_usual_params(void)
{
    return (prepare_params){.feature_size = PREPARE_FEATURE_SIZE,
                            .min_placed = 0.5,
                            .colmap = "colmap",
                            .ffmpeg = "ffmpeg"};
}

bool prepare_dataset(const prepare_params *params, prepare_report *report, mote_error *err)
{
    *report = (prepare_report){0};
    prepare_job job = {
        .params = params, .report = report, .permissions = PERMISSIONS_ALL, .unit = ""};
    if (path_exists(params->output) && !path_is_folder(params->output))
        return FAIL_DATA(err, "%s is not a folder; name a folder with -o", params->output);
    if (params->solver == SOLVER_BUILTIN && solving_needs_colmap(params))
        return FAIL_USAGE(err,
                          "the built-in solver has no camera model %s; choose one such as OPENCV "
                          "or OPENCV_FISHEYE, or --solver colmap",
                          params->camera_model);
    parallel_limit((size_t)params->threads);
    source_set sources = {0};
    colmap_tool tool = {.job = &job};
    file_lock lock = {0};
    /* The inputs may be the dataset's own photos, so an unfinished change is completed first. */
    bool is_new = !path_exists(params->output);
    bool ok = (is_new || (name_folders(&job, err) &&
                          (!publish_is_unfinished(&job) || claim_folder(&job, &lock, err)))) &&
              sources_find(&job, &sources, err) &&
              (sources.video_count || (params->mode == PREPARE_ADD && !is_new) ||
               check_count(sources.photos.count, err)) &&
              (!solving_needs_colmap(params) || colmap_tool_open(&tool, &job, err)) &&
              check_folder_is_ours(&job, sources.is_in_place, err) &&
              (lock.held || claim_folder(&job, &lock, err)) &&
              fill_dataset(&tool, &sources, is_new, err);
    if (lock.held)
        remove_scratch(&job);
    lock_release(&lock);
    colmap_tool_close(&tool);
    sources_free(&sources);
    parallel_limit(0);
    return ok;
}

void prepare_report_free(prepare_report *report)
{
    words_free(&report->unplaced);
}
