#include "dataset/checks/checks.h"

#include "base/alloc.h"
#include "dataset/dataset.h"
#include "dataset/scene_frame.h"

enum {
    PREVIEW_SIZE = 1024,
    FEW_POINTS = 100,
    POINTS_TRIED = 512, /* against each camera, to tell which way they face */
};

#define FAR_SIZES 1e4
/* Further than so many scene sizes, a point shows too little parallax to have been triangulated. */
#define POINT_REACH 100
/* More far points than this share were put there on purpose, as a sky. */
#define MAX_STRAY_SHARE 0.05

typedef struct inspection {
    raw_capture *capture;
    dataset preview; /* its views at a fixed size, so that no setting changes a finding */
    check_report *report;
    camera_spread cameras;
    bool *is_marked, *is_dropped; /* for each photo: by the present check, and by any */
    bool *is_blind;               /* likewise: it sees no point; all false if that was not asked */
    bool drops_points;
    /* From the cameras' middle, beyond which points are stray; zero if none are. */
    double point_reach;
} inspection;

/* Adds a finding about the marked photos, if there are any, and clears the marks. */
static bool report_marked(inspection *job, const char *kind, finding_effect effect,
                          const char *message, mote_error *err)
{
    dataset_finding *found = NULL;
    for (size_t i = 0; i < job->capture->frame_count; i++) {
        if (job->is_marked[i] && !job->is_dropped[i]) {
            found = found ? found : findings_add(job->report, kind, effect, message);
            TRY(finding_add_photo(found, job->capture->frames[i].name, err));
            job->is_dropped[i] = effect == FINDING_MENDED;
        }
        job->is_marked[i] = false;
    }
    return true;
}

static bool holds_for_most(const inspection *job, const bool *of_photo)
{
    size_t count = 0;
    for (size_t i = 0; i < job->capture->frame_count; i++)
        count += of_photo[i];
    return 2 * count > job->capture->frame_count;
}

static bool check_missing(inspection *job, mote_error *err)
{
    const raw_capture *capture = job->capture;
    if (!capture->missing_count)
        return true;
    dataset_finding *found = findings_add(job->report, "missing_photos", FINDING_NOTED,
                                          "frames have no photo, and are skipped");
    for (size_t i = 0; i < capture->missing_count; i++)
        TRY(finding_add_photo(found, capture->missing_names[i], err));
    return true;
}

static void reread_poses(inspection *job, pose_reading way)
{
    job->report->reading = way;
    for (size_t i = 0; i < job->capture->frame_count; i++)
        job->capture->frames[i].stored = pose_reread(job->capture->frames[i].stored, way);
}

static bool remake_preview(inspection *job, mote_error *err)
{
    dataset *preview = &job->preview;
    views_free(preview);
    preview->resampling = NULL;
    job->cameras = camera_spread_of(capture_camera_positions(job->capture));
    return views_list_photos(preview, err) && views_make(preview, NULL, err);
}

static void report_poses(check_report *report, const agreement *found)
{
    static const struct {
        const char *kind, *fault, *mending, *advice;
    } verdicts[] = {
        [POSES_FLIPPED] = {"flipped_axes",
                           "the cameras face away from what the photos show, as when OpenGL's axes "
                           "are taken for OpenCV's",
                           ", so each one's y and z axes are negated",
                           "; negate each camera's y and z axes"},
        [POSES_ROLLED] = {"upside_down", "the cameras are upside down against the photos",
                          ", so each one's x and y axes are negated",
                          "; negate each camera's x and y axes, or turn the photos"},
        [POSES_INVERTED] = {"inverted_poses", "the photos agree with the inverses of the poses",
                            ", so those are used",
                            "; exchange world-to-camera and camera-to-world"},
        [POSES_DISAGREE] = {"poses_disagree", "the poses do not seem to fit the photos", "",
                            "; check that the two belong together, and the intrinsics"},
    };
    pose_verdict verdict = report->poses = found->verdict;
    if (!verdicts[verdict].kind)
        return;
    text_buffer message = {0};
    text_add(&message, "%s%s", verdicts[verdict].fault,
             found->is_clear ? verdicts[verdict].mending : verdicts[verdict].advice);
    /* Rough poses and moving subjects disagree too, and can still give a model. */
    finding_effect doubt = verdict == POSES_DISAGREE ? FINDING_WARNED : FINDING_FATAL;
    findings_add(report, verdicts[verdict].kind, found->is_clear ? FINDING_MENDED : doubt,
                 text_string(&message));
    text_free(&message);
}

/* A photo that cannot be read stops only what needs it, with an error of its own. */
static void note_unreadable(check_report *report, const mote_error *problem)
{
    findings_add(report, "unreadable_photo", FINDING_NOTED, problem->message);
}

static bool check_duplicates(inspection *job, bool *is_readable, mote_error *err)
{
    mote_error problem;
    *is_readable = duplicates_find(&job->preview, job->cameras.spread, job->is_marked, &problem);
    if (!*is_readable)
        note_unreadable(job->report, &problem);
    if (holds_for_most(job, job->is_marked))
        return report_marked(job, "duplicate_poses", FINDING_FATAL,
                             "most photos have exactly the pose of another that shows something "
                             "else; find their cameras again, as \"mote prepare\" does",
                             err);
    return report_marked(job, "duplicate_poses", FINDING_MENDED,
                         "different photos have exactly the same pose, and are left out", err);
}

static bool check_agreement(inspection *job, mote_error *err)
{
    agreement found;
    mote_error problem;
    if (!agreement_test(&job->preview, job->cameras.spread, &found, &problem)) {
        note_unreadable(job->report, &problem);
        return true;
    }
    report_poses(job->report, &found);
    job->report->depth = found.depth;
    if (!found.is_clear)
        return true;
    reread_poses(job, found.reading);
    return remake_preview(job, err);
}

static bool photos_confirm_poses(const check_report *report)
{
    return report->poses == POSES_AGREE || pose_reading_changes(report->reading);
}

static bool face_away_from_points(const dataset *data)
{
    position_list points = dataset_point_positions(data);
    size_t tried = MIN(points.count, POINTS_TRIED), turned_away = 0;
    for (size_t view = 0; view < data->view_count; view++) {
        const camera *pinhole = &data->views[view].camera;
        camera flipped = pose_reread(*pinhole, (pose_reading){.flips_after = true});
        size_t ahead = 0, behind = 0;
        for (size_t i = 0; i < tried; i++) {
            ahead += camera_sees(pinhole, position_sample(points, i, tried));
            behind += camera_sees(&flipped, position_sample(points, i, tried));
        }
        turned_away += behind > 10 * ahead;
    }
    return 4 * turned_away > 3 * data->view_count;
}

static bool sees_a_point(const dataset *data, const camera *cam)
{
    for (size_t i = 0; i < data->point_count; i++)
        if (camera_sees(cam, data->points[i].position))
            return true;
    return false;
}

static void find_blind(inspection *job)
{
    const dataset *data = &job->preview;
    for (size_t i = 0; i < data->view_count; i++) {
        bool *is_blind = &job->is_blind[data->views[i].photo];
        if (*is_blind || dataset_starts_photo(data, i))
            *is_blind = !sees_a_point(data, &data->views[i].camera);
    }
}

static void drop_points(inspection *job, const char *kind, const char *message)
{
    findings_add(job->report, kind, FINDING_MENDED, message);
    job->drops_points = true;
    job->preview.point_count = 0;
}

/* Whether the points are in the cameras' coordinates at all. */
static void check_points(inspection *job)
{
    const dataset *data = &job->preview;
    check_report *report = job->report;
    if (!data->point_count)
        return;
    if (data->point_count < FEW_POINTS && photos_confirm_poses(report)) {
        drop_points(job, "few_points",
                    "there are too few points to start from, so they are not used");
    } else if (data->point_count < FEW_POINTS) {
        findings_add(report, "few_points", FINDING_NOTED,
                     "there are very few points, so the reconstruction may have failed");
    } else if (face_away_from_points(data)) {
        if (photos_confirm_poses(report))
            drop_points(job, "facing_away",
                        "the points lie behind the cameras, which fit the photos, so the points "
                        "are not used");
        else if (report->poses != POSES_FLIPPED)
            findings_add(report, "facing_away", FINDING_FATAL,
                         "the points lie behind the cameras; check that both use the same axes");
    } else {
        find_blind(job);
        if (photos_confirm_poses(report) && holds_for_most(job, job->is_blind))
            drop_points(job, "misplaced_points",
                        "most cameras see none of the points, though they fit the photos, so the "
                        "points are not used");
    }
}

static bool is_within(const inspection *job, const dataset_point *point, double reach)
{
    return vec3_distance(point->position, job->cameras.middle) <= reach;
}

/* A few would set an octree's levels and a radiance field's box. */
static void check_stray_points(inspection *job)
{
    const dataset *data = &job->preview;
    double size = job->report->depth;
    for (size_t i = 0; i < job->capture->frame_count; i++)
        if (!job->is_dropped[i])
            size = fmax(
                size, vec3_distance(job->capture->frames[i].stored.position, job->cameras.middle));
    size_t strays = 0;
    for (size_t i = 0; i < data->point_count; i++)
        strays += !is_within(job, &data->points[i], POINT_REACH * size);
    if (!strays || (double)strays > MAX_STRAY_SHARE * (double)data->point_count)
        return;
    job->point_reach = POINT_REACH * size;
    text_buffer message = {0};
    text_add(&message, "points that lie far beyond the scene are left out: %zu of %zu", strays,
             data->point_count);
    findings_add(job->report, "stray_points", FINDING_MENDED, text_string(&message));
    text_free(&message);
}

static bool check_places(inspection *job, mote_error *err)
{
    const dataset *data = &job->preview;
    check_report *report = job->report;
    if (data->point_count)
        report->depth = quantile_distance(dataset_point_positions(data), job->cameras.middle, 0.5);
    if (data->photo_count > 1 && cameras_stand_in_one_place(job->cameras, report->depth))
        findings_add(report, "one_place", FINDING_WARNED,
                     "the cameras stand in one place, so the model will look right only from "
                     "there; move between photos");
    TRY(strays_find(data, report->depth, job->is_marked, err) &&
        report_marked(job, "stray_cameras", FINDING_MENDED,
                      "cameras lie far from all the rest, and are left out", err));
    check_stray_points(job);
    for (size_t i = 0; data->point_count && i < data->photo_count; i++)
        job->is_marked[i] = job->is_blind[i];
    TRY(report_marked(job, "sees_no_points", FINDING_WARNED,
                      "cameras see none of the points, so they may be misplaced", err));
    double size = fmax(job->cameras.spread, report->depth);
    if (!cameras_stand_in_one_place((camera_spread){job->cameras.middle, size}, 0) &&
        vec3_length(job->cameras.middle) > FAR_SIZES * size)
        findings_add(report, "far_from_origin", FINDING_NOTED,
                     "the scene lies very far from the origin for its size; it will train, but its "
                     "model may be written about another origin");
    return true;
}

static double tangent_of_view(const camera *pinhole)
{
    return fmax(pinhole->width / pinhole->fx, pinhole->height / pinhole->fy) / 2;
}

/* Over 160 degrees, which no pinhole lens takes in. */
static bool is_too_wide(const camera *pinhole)
{
    return tangent_of_view(pinhole) > 5.65;
}

/* Or under half a degree, stretched by a quarter, or centred outside the photo. */
static bool is_odd(const camera *pinhole)
{
    return is_too_wide(pinhole) || tangent_of_view(pinhole) < 0.00435 ||
           fmax(pinhole->fx, pinhole->fy) > 1.25 * fmin(pinhole->fx, pinhole->fy) ||
           pinhole->cx < 0 || pinhole->cy < 0 || pinhole->cx > pinhole->width ||
           pinhole->cy > pinhole->height;
}

static void mark_views(inspection *job, bool (*fails)(const camera *))
{
    const dataset *data = &job->preview;
    for (size_t i = 0; i < data->view_count; i++)
        job->is_marked[data->views[i].photo] |= fails(&data->views[i].camera);
}

static bool check_intrinsics(inspection *job, mote_error *err)
{
    mark_views(job, is_too_wide);
    bool is_fatal = holds_for_most(job, job->is_marked);
    mark_views(job, is_odd);
    return report_marked(job, "odd_intrinsics", is_fatal ? FINDING_FATAL : FINDING_WARNED,
                         "focal lengths or principal points are implausible; they must be in "
                         "pixels, and from a solve that has worked",
                         err);
}

static bool inspect(inspection *job, mote_error *err)
{
    bool is_readable;
    TRY(remake_preview(job, err) && check_missing(job, err) &&
        check_duplicates(job, &is_readable, err));
    if (is_readable && !cameras_stand_in_one_place(job->cameras, 0))
        TRY(check_agreement(job, err));
    check_points(job);
    return check_places(job, err) && check_intrinsics(job, err);
}

static void drop_stray_points(const inspection *job)
{
    raw_capture *capture = job->capture;
    size_t kept = 0;
    for (size_t i = 0; i < capture->point_count; i++)
        if (is_within(job, &capture->points[i], job->point_reach))
            capture->points[kept++] = capture->points[i];
    capture->point_count = kept;
}

static void drop_findings(const inspection *job)
{
    raw_capture *capture = job->capture;
    size_t kept = 0;
    for (size_t i = 0; i < capture->frame_count; i++) {
        if (job->is_dropped[i])
            capture_free_frame(&capture->frames[i]);
        else
            capture->frames[kept++] = capture->frames[i];
    }
    capture->frame_count = kept;
    if (job->drops_points)
        capture->point_count = 0;
    if (job->point_reach > 0)
        drop_stray_points(job);
}

bool checks_run(raw_capture *capture, const dataset_params *params, check_report *report,
                mote_error *err)
{
    inspection job = {
        .capture = capture,
        .preview = {.capture = capture,
                    .points = capture->points,
                    .point_count = capture->point_count,
                    .downscale = 1,
                    .max_size = PREVIEW_SIZE,
                    .masks = params->masks == MASKS_INVERT ? MASKS_INVERT : MASKS_USE,
                    .alpha_is_mask = params->alpha_is_mask,
                    .keeps_stored_colours = true},
        .report = report,
        .is_marked = allocate(capture->frame_count, sizeof(bool), err),
        .is_blind = allocate(capture->frame_count, sizeof(bool), err),
        .is_dropped = allocate(capture->frame_count, sizeof(bool), err),
    };
    bool ok = job.is_marked && job.is_blind && job.is_dropped && inspect(&job, err);
    views_free(&job.preview);
    /* What else was found may only follow from a fatal fault. */
    if (ok && params->checks == CHECKS_MEND && !findings_fatal(report)) {
        findings_announce(report, capture->source, params->log);
        drop_findings(&job);
    }
    free(job.is_marked);
    free(job.is_blind);
    free(job.is_dropped);
    return ok;
}
