#include "dataset/layouts/frames.h"

#include "base/alloc.h"
#include "base/text.h"
#include "base/thread.h"
#include "dataset/layouts/supplied.h"

#include <string.h>

enum {
    NAMES_SHOWN = 5
};

/* Of two frames with one name, the one in the test split comes first, and so is kept. */
static int compare_frames(const void *a, const void *b)
{
    const capture_frame *first = a;
    const capture_frame *second = b;
    int order = strcmp(first->name, second->name);
    return order ? order : second->is_test - first->is_test;
}

void frames_sort(raw_capture *capture)
{
    qsort(capture->frames, capture->frame_count, sizeof *capture->frames, compare_frames);
}

static bool check_names(const raw_capture *capture, mote_error *err)
{
    for (size_t i = 0; i < capture->frame_count; i++)
        if (!capture->frames[i].name[0])
            return FAIL_DATA(err, "%s, frame %zu: \"file_path\" is missing; name the frame's photo",
                             capture->source, i + 1);
    return true;
}

static bool record_failed(raw_capture *capture, size_t index, size_t place, text_buffer *causes,
                          mote_error *err)
{
    const capture_frame *frame = &capture->frames[index];
    file_path name;
    TRY(frame->name[0] ? path_format(&name, err, "%s", frame->name)
                       : path_format(&name, err, "frame %zu", index + 1));
    if (place < NAMES_SHOWN)
        text_add(causes, "%s%s (%s)", place ? ", " : "", name.text, frame->fault);
    return folder_listing_add(&capture->failed, &capture->failed_capacity, name.text, err);
}

static bool report_failed(raw_capture *capture, mote_error *err)
{
    size_t wanted = 0, failed = 0;
    text_buffer causes = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < capture->frame_count; i++) {
        wanted += !capture->frames[i].is_unused;
        if (capture->frames[i].fault && !capture->frames[i].is_unused)
            ok = record_failed(capture, i, failed++, &causes, err);
    }
    if (failed > NAMES_SHOWN)
        text_add(&causes, " and %zu more", failed - NAMES_SHOWN);
    if (ok && failed && failed < wanted) {
        text_add(&capture->failed_notice,
                 "%s: skipping %zu of %zu frames that have no usable camera: %s", capture->source,
                 failed, wanted, text_string(&causes));
        notice(capture->log, "%s", text_string(&capture->failed_notice));
    }
    text_free(&causes);
    return ok && (!failed || failed < wanted || FAIL_DATA(err, "%s", capture->first_fault));
}

bool frames_drop_failed(raw_capture *capture, mote_error *err)
{
    TRY(report_failed(capture, err));
    size_t kept = 0;
    for (size_t i = 0; i < capture->frame_count; i++) {
        if (capture->frames[i].fault)
            capture_free_frame(&capture->frames[i]);
        else
            capture->frames[kept++] = capture->frames[i];
    }
    capture->frame_count = kept;
    return kept || FAIL_DATA(err, "%s", capture->first_fault);
}

static bool same_pose(const capture_frame *a, const capture_frame *b)
{
    for (size_t i = 0; i < COUNT_OF(a->stated_pose); i++)
        TRY(a->stated_pose[i] == b->stated_pose[i]);
    return true;
}

static bool mark_repeats(raw_capture *capture, mote_error *err)
{
    size_t repeats = 0;
    const char *example = NULL;
    for (size_t i = 1; i < capture->frame_count; i++) {
        capture_frame *frame = &capture->frames[i];
        if (strcmp(frame->name, frame[-1].name) != 0)
            continue;
        if (!same_pose(frame, frame - 1))
            return FAIL_DATA(err, "%s: the photo %s has two different poses; remove one of them",
                             capture->source, frame->name);
        frame->is_unused = true;
        if (!repeats++)
            example = frame->name;
    }
    if (repeats)
        notice(capture->log, "%s: ignoring %zu repeated frame%s, such as %s", capture->source,
               repeats, repeats == 1 ? "" : "s", example);
    return true;
}

static bool report_missing(const raw_capture *capture, mote_error *err)
{
    size_t wanted = 0, missing = 0;
    const char *tried = capture->frames[0].file;
    text_buffer names = {0};
    for (size_t i = 0; i < capture->frame_count; i++) {
        const capture_frame *frame = &capture->frames[i];
        wanted += !frame->is_unused;
        if (frame->found || frame->is_unused)
            continue;
        if (missing < NAMES_SHOWN)
            text_add(&names, "%s%s", missing ? ", " : "", frame->name);
        if (!missing++)
            tried = frame->file;
    }
    if (missing > NAMES_SHOWN)
        text_add(&names, " and %zu more", missing - NAMES_SHOWN);
    if (missing && missing < wanted)
        notice(capture->log, "%s: skipping %zu of %zu frames whose photo is missing: %s",
               capture->source, missing, wanted, text_string(&names));
    text_free(&names);
    return missing < wanted ||
           FAIL_DATA(
               err,
               "%s: no photo was found for any of its %zu frames (tried %s, for one); put the "
               "photos there, or correct their names",
               capture->source, wanted, tried);
}

static bool drop_unusable(raw_capture *capture, mote_error *err)
{
    capture->missing_names = allocate(capture->frame_count, sizeof(char *), err);
    TRY(capture->missing_names);
    size_t kept = 0;
    for (size_t i = 0; i < capture->frame_count; i++) {
        capture_frame *frame = &capture->frames[i];
        if (!frame->found && !frame->is_unused) {
            capture->missing_names[capture->missing_count++] = frame->name;
            frame->name = NULL;
        }
        if (frame->found && !frame->is_unused)
            capture->frames[kept++] = *frame;
        else
            capture_free_frame(frame);
    }
    capture->frame_count = kept;
    return true;
}

static bool fit_to_photo(void *user, size_t index, mote_error *err)
{
    const raw_capture *capture = user;
    capture_frame *frame = &capture->frames[index];
    image photo;
    TRY(image_probe(frame->file, &photo, err));
    frame->has_alpha = photo.has_alpha;
    frame->orientation = photo.orientation;
    return capture_fit_camera(capture, frame, photo.width, photo.height, err);
}

static bool fit_or_fail_alone(void *user, size_t index, mote_error *err)
{
    return fit_to_photo(user, index, err) || ((const raw_capture *)user)->frames[index].fault;
}

/*
 * A few lenses that cannot be undistorted are failed solves. If most cannot, the file is misread.
 */
static bool fit_to_photos(raw_capture *capture, mote_error *err)
{
    TRY(parallel_for(capture->frame_count, fit_or_fail_alone, capture, err));
    size_t failed = 0, first = 0;
    for (size_t i = 0; i < capture->frame_count; i++)
        if (capture->frames[i].fault && !failed++)
            first = i;
    return 2 * failed > capture->frame_count ? fit_to_photo(capture, first, err)
                                             : frames_drop_failed(capture, err);
}

bool frames_match_photos(raw_capture *capture, mote_error *err)
{
    size_t unused = 0;
    for (size_t i = 0; i < capture->frame_count; i++)
        unused += capture->frames[i].is_unused;
    if (unused)
        notice(capture->log,
               "%s: leaving out %zu frame%s in neither its training nor its test list",
               capture->source, unused, unused == 1 ? "" : "s");
    TRY(check_names(capture, err) && supplied_replace_missing(capture, err) &&
        frames_drop_failed(capture, err));
    frames_sort(capture);
    TRY(mark_repeats(capture, err) && report_missing(capture, err) && drop_unusable(capture, err));
    return fit_to_photos(capture, err);
}

static bool fit_to_stated(raw_capture *capture, size_t index, uint32_t width, uint32_t height,
                          mote_error *err)
{
    capture_frame *frame = &capture->frames[index];
    double stated_width = round(frame->intrinsics.x.size);
    double stated_height = round(frame->intrinsics.y.size);
    if (stated_width > 0 && stated_height > 0) {
        if (fmax(stated_width, stated_height) > IMAGE_MAX_SIDE ||
            stated_width * stated_height > IMAGE_MAX_PIXELS)
            return FAIL_DATA(err,
                             "%s, frame %zu: %.0fx%.0f is over the limit of %d pixels a side or %d "
                             "in all; state a smaller camera",
                             capture->source, index + 1, stated_width, stated_height,
                             IMAGE_MAX_SIDE, IMAGE_MAX_PIXELS);
        return capture_fit_camera(capture, frame, (uint32_t)stated_width, (uint32_t)stated_height,
                                  err);
    }
    if (frame->found)
        return fit_to_photo(capture, index, err);
    if (!width || !height)
        return FAIL_DATA(err,
                         "%s, frame %zu has no size and no photo to take one from; add \"w\" and "
                         "\"h\", or give a size",
                         capture->source, index + 1);
    return capture_fit_camera(capture, frame, width, height, err);
}

bool frames_fit_stated(raw_capture *capture, uint32_t width, uint32_t height, mote_error *err)
{
    for (size_t i = 0; i < capture->frame_count; i++)
        TRY(fit_to_stated(capture, i, width, height, err));
    return true;
}
