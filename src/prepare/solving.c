#include "prepare/solving.h"

#include "base/vfs.h"
#include "dataset/layouts/detect.h"
#include "dataset/open.h"
#include "prepare/alignment.h"
#include "prepare/colmap_stages.h"
#include "prepare/verdict.h"

typedef struct attempt {
    colmap_tool *tool;
    prepare_job *job;
    const photo_list *photos;
    bool has_video;
    solution *found;
    bool is_refused; /* its failure is a verdict, or the device's */
} attempt;

bool solving_needs_colmap(const prepare_params *params)
{
    return params->solver == SOLVER_COLMAP || !builtin_has_camera_model(params->camera_model);
}

static bool find_largest(const prepare_job *job, const char *models, file_path *largest,
                         mote_error *err)
{
    prepare_report *report = job->report;
    folder_listing listing;
    TRY(folder_list(models, &listing, err));
    report->model_count = report->placed_count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < listing.count; i++) {
        file_path folder;
        ok = path_join(&folder, models, listing.names[i], err);
        if (!ok || !path_is_folder(folder.text))
            continue;
        raw_capture model = {.skip_points = true};
        ok = layout_read(&model, folder.text, err);
        report->model_count++;
        if (model.frame_count > report->placed_count) {
            report->placed_count = model.frame_count;
            *largest = folder;
        }
        capture_free(&model);
    }
    folder_listing_free(&listing);
    return ok;
}

static bool judge_and_align(attempt *work, const builtin_outcome *outcome, mote_error *err)
{
    prepare_job *job = work->job;
    solution *found = work->found;
    TRY(find_largest(job, found->poses.models.text, &found->model, err));
    if (outcome && outcome->mapping.pieces.count)
        job->report->model_count = outcome->mapping.pieces.count;
    if (outcome && outcome->camera_count)
        job->report->camera_count = outcome->camera_count;
    work->is_refused = !verdict_on_placing(job, outcome, work->has_video, err);
    if (work->is_refused || found->poses.is_published)
        return !work->is_refused;
    file_path photos;
    TRY(photos_lay_out(job, work->photos, NULL, &photos, err));
    dataset *solved = dataset_open(&(dataset_params){found->model.text, .photo_folder = photos.text,
                                                     .masks = MASKS_IGNORE, .checks = CHECKS_OFF,
                                                     .holdout = "none"},
                                   err);
    work->is_refused = !solved || !verdict_on_cameras(job, solved, err);
    bool ok = !work->is_refused && align_model(job, solved, &found->model, err);
    dataset_close(&solved);
    return ok;
}

/* As the photos state them. The built-in solver may find more. */
static void count_cameras(const attempt *work)
{
    prepare_report *report = work->job->report;
    report->camera_count = 0;
    for (size_t i = 0; i < work->photos->count; i++)
        report->camera_count +=
            work->job->params->separate_cameras || photos_sharing_camera(work->photos, i);
}

static bool try_builtin(attempt *work, mote_error *err)
{
    builtin_outcome outcome;
    work->job->report->solver = SOLVER_BUILTIN;
    count_cameras(work);
    bool ok = builtin_find_poses(work->job, work->photos, &work->found->poses, &outcome, err);
    work->is_refused = !ok && err->status == MOTE_ERROR_DEVICE;
    return ok && judge_and_align(work, &outcome, err);
}

static bool try_colmap(attempt *work, mote_error *err)
{
    work->job->report->solver = SOLVER_COLMAP;
    count_cameras(work);
    return colmap_find_poses(work->tool, work->photos, &work->found->poses, err) &&
           judge_and_align(work, NULL, err);
}

static bool has_colmap(const attempt *work)
{
    mote_error ignored;
    return work->tool->is_open || colmap_tool_open(work->tool, work->job, &ignored);
}

/* A dataset that COLMAP has solved for these very photos stays as it is. */
static bool try_both(attempt *work, mote_error *err)
{
    if (colmap_has_run(work->job) && has_colmap(work) &&
        colmap_model_is_published(work->tool, work->photos))
        return try_colmap(work, err);
    if (try_builtin(work, err))
        return true;
    TRY(work->is_refused && has_colmap(work));
    mote_error first = *err;
    notice(work->job->params->log, "%s. Trying COLMAP", first.message);
    work->is_refused = false;
    if (try_colmap(work, err))
        return true;
    /* The built-in solver knows more of the cause. */
    if (work->is_refused && first.status != MOTE_ERROR_DEVICE)
        error_set(err, first.status, "%s. COLMAP did no better", first.message);
    return false;
}

bool solve(colmap_tool *tool, const photo_list *photos, bool has_video, solution *found,
           mote_error *err)
{
    const prepare_params *params = tool->job->params;
    attempt work = {tool, tool->job, photos, has_video, found, false};
    TRY(alignment_check_distance(work.job, photos, err));
    if (solving_needs_colmap(params))
        return try_colmap(&work, err);
    return params->solver == SOLVER_BUILTIN ? try_builtin(&work, err) : try_both(&work, err);
}
