#include "prepare/verdict.h"

#include "base/alloc.h"
#include "dataset/scene_frame.h"

#define MOSTLY 0.9
#define MIN_AGREEMENT 0.75
#define MAX_STRETCH 1.1 /* of a pixel */

#define MOVE "move the camera between photos, by a tenth of the subject's distance or so"
#define TURNTABLE ". A subject on a turntable needs masks"

static bool explain_few_placed(const prepare_job *job, const builtin_outcome *outcome,
                               bool has_video, mote_error *err)
{
    const prepare_report *report = job->report;
    const mapping_report *mapping = &outcome->mapping;
    size_t count = report->photo_count;
    if (2 * (size_t)outcome->blank_count > count - report->placed_count)
        return FAIL_DATA(
            err,
            "%u of %zu photos show no detail, being blank, dark, blurred or masked out; "
            "take sharp ones of surfaces with texture",
            outcome->blank_count, count);
    if (mapping->still_pairs > 2 * mapping->linked_pairs)
        return FAIL_DATA(err,
                         "the photos were all taken from one spot, and show the same view; " MOVE);
    if (2 * mapping->turning_pairs > mapping->linked_pairs)
        return FAIL_DATA(
            err, "the camera only turned on the spot, which shows no depth; " MOVE TURNTABLE);
    if (mapping->pieces.count > 1 && mapping->pieces.largest < MOSTLY * (double)count)
        return FAIL_DATA(err,
                         "the photos show %u separate places, the largest in %u of %zu; add photos "
                         "that join them, prepare each on its own, or give a lower --min-placed",
                         mapping->pieces.count, mapping->pieces.largest, count);
    if (!mapping->pieces.count)
        return FAIL_DATA(err,
                         "the photos are unrelated: no %d of the %zu show the same things; each "
                         "must overlap widely with some others%s",
                         MIN_PIECE, count, has_video ? ", so try more --frames" : "");
    return true;
}

static bool refuse_few_placed(const prepare_job *job, bool is_builtin, bool has_video,
                              mote_error *err)
{
    const prepare_report *report = job->report;
    return FAIL_DATA(err,
                     "%s placed only %zu of %zu photos%s; they must be sharp, overlap widely "
                     "and show texture. Try %s%sa larger --feature-size%s%s%s",
                     is_builtin ? "mote" : "COLMAP", report->placed_count, report->photo_count,
                     report->model_count > 1 ? " in the largest of several pieces" : "",
                     has_video ? "more --frames, " : "",
                     report->matcher == MATCHER_EXHAUSTIVE ? "" : "--matcher exhaustive, ",
                     report->placed_count ? " or a lower --min-placed" : "",
                     is_builtin ? "" : ", and see ", is_builtin ? "" : report->log_file.text);
}

static void mention_doubts(const prepare_job *job, const builtin_outcome *outcome)
{
    const mote_log *log = job->params->log;
    const prepare_report *report = job->report;
    if (report->model_count > 1)
        notice(log,
               "the photos show %zu separate places, and only the largest is used; add photos that "
               "join them, or prepare each on its own",
               report->model_count);
    if (outcome && outcome->blank_count)
        notice(log, "%u of %zu photos show no detail, being blank, dark, blurred or masked out",
               outcome->blank_count, report->photo_count);
    if (outcome && 2 * outcome->mapping.still_pairs > outcome->mapping.linked_pairs)
        notice(log,
               "a part of each photo stays where it is, as the room does around a turntable; it "
               "cannot be trained on, so give the photos masks that hide it");
}

bool verdict_on_placing(const prepare_job *job, const builtin_outcome *outcome, bool has_video,
                        mote_error *err)
{
    const prepare_report *report = job->report;
    const mapping_report *mapping = outcome ? &outcome->mapping : &(mapping_report){0};
    if (!report->placed_count ||
        (double)report->placed_count / (double)report->photo_count < job->params->min_placed ||
        mapping->turning_pairs > MOSTLY * mapping->linked_pairs)
        return (!outcome || explain_few_placed(job, outcome, has_video, err)) &&
               refuse_few_placed(job, outcome, has_video, err);
    double agreement = mapping->verified_matches
                           ? (double)mapping->agreeing_matches / (double)mapping->verified_matches
                           : 1;
    /* Poses that are wrong altogether fit some of a second motion, and so hide it. */
    if ((agreement < MOSTLY ? 8 : 2) * (size_t)mapping->contradicted_photos > report->placed_count)
        return FAIL_DATA(
            err,
            "the things in the photos move in two ways, as a subject on a turntable and "
            "the room do; give masks that hide the room, or keep the camera still on a tripod");
    if (agreement < MIN_AGREEMENT)
        return FAIL_DATA(err,
                         "the poses fit only %.0f%% of the matches, as when things move or repeat; "
                         "give masks, or try --camera-model",
                         100 * agreement);
    mention_doubts(job, outcome);
    return true;
}

/* A solver that cannot fit the photos otherwise stretches their pixels. */
static bool has_stretched_pixels(const raw_capture *capture)
{
    size_t count = 0;
    for (const capture_frame *frame = capture->frames;
         frame < capture->frames + capture->frame_count; frame++)
        count += !lens_is_panoramic(&frame->intrinsics.lens) &&
                 fmax(frame->stored.fx, frame->stored.fy) >
                     MAX_STRETCH * fmin(frame->stored.fx, frame->stored.fy);
    return 2 * count > capture->frame_count;
}

bool verdict_on_cameras(const prepare_job *job, const dataset *solved, mote_error *err)
{
    camera_spread cameras = camera_spread_of(capture_camera_positions(solved->capture));
    if (solved->photo_count > 1 &&
        cameras_stand_in_one_place(
            cameras, quantile_distance(dataset_point_positions(solved), cameras.middle, 0.5)))
        return FAIL_DATA(
            err, "the cameras came out in one place, which shows no depth; " MOVE TURNTABLE);
    return job->params->camera_model || !has_stretched_pixels(solved->capture) ||
           FAIL_DATA(err,
                     "the lens came out with pixels that are far from square, so the poses are "
                     "wrong. A subject on a turntable needs masks; if the photos really are "
                     "stretched, give --camera-model OPENCV");
}
