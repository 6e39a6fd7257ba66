#include "film/film.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/number.h"
#include "base/system.h"
#include "base/thread.h"
#include "film/mesh_frames.h"
#include "formats/camera_json.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

/* Writes depth/transforms.json, with the scale and cameras that turn depth maps into points. */
static bool write_depth_cameras(const trajectory *traj, const film_params *params,
                                double depth_scale, mote_error *err)
{
    const bool *wants = params->wants;
    frame_channel picture = wants[CHANNEL_RGBA] ? CHANNEL_RGBA : CHANNEL_COLOUR;
    frame_channel depth = wants[CHANNEL_DEPTH] ? CHANNEL_DEPTH : CHANNEL_FLOAT_DEPTH;
    text_buffer text = {0};
    text_add(&text, "{\n");
    if (wants[CHANNEL_DEPTH])
        text_add(&text, "  \"integer_depth_scale\": %s,\n", format_real(depth_scale).text);
    text_add(&text, "  \"frames\": [\n");
    for (size_t i = 0; i < traj->count; i++) {
        text_add(&text, "    {");
        if (wants[picture])
            text_add(&text, "\"file_path\": \"../%s\", ",
                     film_file_name(picture, params->format, i).text);
        text_add(&text, "\"depth_file_path\": \"%s\", ",
                 path_base_name(film_file_name(depth, params->format, i).text));
        camera_json_add(&text, &traj->cameras[i]);
        text_add(&text, i + 1 < traj->count ? "},\n" : "}\n");
    }
    text_add(&text, "  ]\n}\n");
    file_path file;
    bool ok = text_check(&text, err) &&
              path_join(&file, params->folder, "depth/transforms.json", err) &&
              file_write_all(file.text, text.data, text.length, err);
    text_free(&text);
    return ok;
}

enum {
    MAX_SLOTS = 16,
    SLOTS_MEMORY = 1 << 30, /* for all frames in flight, unless one alone needs more */
};

typedef struct film film;

/* A frame in flight. Its encoder thread owns it until that is joined. */
typedef struct slot {
    film *owner;
    drawn_frame frame;
    thread *encoder;
    bool has_failed;
    mote_error failure;
} slot;

struct film {
    device_scene *scene;
    const trajectory *traj;
    const film_params *params;
    frame_encoding encoding;
    slot slots[MAX_SLOTS];
    size_t slot_count;
    size_t length; /* frames rendered; fewer than the trajectory has, if it was stopped */

    monitor *stream_lock; /* guards the next two */
    size_t streamed;      /* frames that have been written to the stream, or have failed */
    bool stream_has_gap;  /* so nothing more may follow */
};

film_file film_file_name(frame_channel channel, frame_format format, size_t index)
{
    static const char *const folders[CHANNEL_COUNT] = {"",       "",       "alpha/",
                                                       "depth/", "depth/", "normal/"};
    film_file name;
    snprintf(name.text, sizeof name.text, "%s%05zu.%s", folders[channel], index,
             frame_file_ending(channel, format));
    return name;
}

static bool frame_path(const film_params *params, frame_channel channel, size_t index,
                       file_path *file, mote_error *err)
{
    return path_join(file, params->folder, film_file_name(channel, params->format, index).text,
                     err);
}

static bool store(const film *job, drawn_frame *frame, frame_channel channel, mote_error *err)
{
    file_path file;
    return frame_encode(frame, channel, &job->encoding, err) &&
           frame_path(job->params, channel, frame->index, &file, err) &&
           file_write_all(file.text, frame->bytes.data, frame->bytes.length, err);
}

static bool send_bytes(const text_buffer *bytes, mote_error *err)
{
    return (fwrite(bytes->data, 1, bytes->length, stdout) == bytes->length &&
            fflush(stdout) == 0) ||
           FAIL_SYSTEM(err, errno, "write", "standard output");
}

static bool stream(film *job, drawn_frame *frame, frame_channel channel, mote_error *err)
{
    bool ok = frame_encode(frame, channel, &job->encoding, err);
    monitor_enter(job->stream_lock);
    while (job->streamed < frame->index)
        monitor_wait(job->stream_lock);
    if (ok && !job->stream_has_gap)
        ok = send_bytes(&frame->bytes, err);
    job->stream_has_gap |= !ok;
    job->streamed++;
    monitor_wake_all(job->stream_lock);
    monitor_leave(job->stream_lock);
    return ok;
}

static void encode_and_write(void *user)
{
    slot *current = user;
    const film_params *params = current->owner->params;
    for (frame_channel channel = 0; channel < CHANNEL_COUNT && !current->has_failed; channel++)
        if (params->wants[channel])
            current->has_failed =
                params->folder
                    ? !store(current->owner, &current->frame, channel, &current->failure)
                    : !stream(current->owner, &current->frame, channel, &current->failure);
}

static bool await(slot *current, mote_error *err)
{
    thread_join(&current->encoder);
    if (current->has_failed)
        *err = current->failure;
    return !current->has_failed;
}

static bool has_depth(const film_params *params)
{
    return params->wants[CHANNEL_DEPTH] || params->wants[CHANNEL_FLOAT_DEPTH];
}

static bool draw(const film *job, drawn_frame *frame, mote_error *err)
{
    device *dev = job->scene->host.dev;
    const bool *wants = job->params->wants;
    const trajectory *traj = job->traj;
    render_request request = {&traj->cameras[frame->index],
                              .background =
                                  wants[CHANNEL_RGBA] ? (colour){0} : job->params->background,
                              .crop = traj->has_crop ? &traj->crop : NULL,
                              .levels = job->params->levels, .without_sky = wants[CHANNEL_RGBA]};
    if (job->params->mesh)
        return frame_draw_mesh(frame, job->params->mesh, request.cam, request.background,
                               job->params->is_shaded, err);
    request.wants_median = has_depth(job->params) || wants[CHANNEL_NORMAL];
    bool needs_alpha = (wants[CHANNEL_RGBA] || wants[CHANNEL_ALPHA]) && !request.wants_median;
    bool needs_colour = wants[CHANNEL_COLOUR] || wants[CHANNEL_RGBA];
    if (request.wants_median || !needs_colour) {
        request.wants_depth = true;
        const planes *drawn = scene_render(job->scene, &request, err);
        TRY(drawn && frame_fetch_depth(frame, dev, drawn, err) &&
            (!wants[CHANNEL_NORMAL] || frame_fetch_normals(frame, dev, drawn, request.cam, err)));
        if (!needs_colour)
            return true;
        if (drawn->channels > PLANE_DEPTH)
            return frame_fetch(frame, PLANE_RED, dev, drawn, PLANE_RED, 3, err);
        request.wants_depth = false;
    }
    const planes *drawn = scene_render(job->scene, &request, err);
    return drawn && frame_fetch(frame, PLANE_RED, dev, drawn, PLANE_RED, needs_alpha ? 4 : 3, err);
}

static bool for_each_folder(const film_params *params, bool (*action)(const char *, mote_error *),
                            mote_error *err)
{
    TRY(action(params->folder, err));
    for (frame_channel channel = 0; channel < CHANNEL_COUNT; channel++) {
        file_path file, folder;
        if (!params->wants[channel])
            continue;
        TRY(frame_path(params, channel, 0, &file, err));
        path_parent(&folder, file.text);
        TRY(action(folder.text, err));
    }
    return true;
}

/* Any refusal must come before the first frame is replaced, or two films would be mixed. */
static bool check_outputs(const film *job, mote_error *err)
{
    const film_params *params = job->params;
    TRY(for_each_folder(params, output_check, err));
    for (size_t i = 0; path_exists(params->folder) && i < job->traj->count; i++) {
        for (frame_channel channel = 0; channel < CHANNEL_COUNT; channel++) {
            file_path file;
            TRY(!params->wants[channel] ||
                (frame_path(params, channel, i, &file, err) && output_check(file.text, err)));
        }
    }
    return true;
}

static bool prepare_folder(const film *job, mote_error *err)
{
    const film_params *params = job->params;
    return for_each_folder(params, folder_create, err) &&
           (!has_depth(params) ||
            write_depth_cameras(job->traj, params, job->encoding.depth_scale, err));
}

static bool render_frames(film *job, mote_error *err)
{
    const film_params *params = job->params;
    size_t count = job->traj->count;
    for (; job->length < count; job->length++) {
        size_t index = job->length;
        slot *current = &job->slots[index % job->slot_count];
        TRY(await(current, err));
        current->owner = job;
        current->frame.index = index;
        TRY(draw(job, &current->frame, err));
        if (params->report &&
            !params->report(params->user, "frame", (int64_t)index, (int64_t)count))
            break;
        /* Only now, so that a film that cannot be drawn leaves nothing behind. */
        TRY(index > 0 || !params->folder || prepare_folder(job, err));
        current->encoder = thread_start(encode_and_write, current, err);
        TRY(current->encoder);
    }
    for (size_t i = 0; i < job->slot_count; i++)
        TRY(await(&job->slots[(job->length + i) % job->slot_count], err));
    return true;
}

static size_t count_slots(const trajectory *traj)
{
    uint64_t largest = 1;
    for (size_t i = 0; i < traj->count; i++)
        largest = MAX(largest, planes_bytes(traj->cameras[i].width, traj->cameras[i].height,
                                            PLANE_COUNT + 2));
    uint64_t useful = MIN(system_processor_count() + 1, MAX_SLOTS);
    return MAX(MIN(useful, SLOTS_MEMORY / largest), 1);
}

/*
 * The smallest power of ten at which 16 bits reach eight times the farthest distance to the
 * subject.
 */
static double choose_depth_scale(const viewpoint *start, const trajectory *traj)
{
    double distance = vec3_distance(start->eye, start->focus);
    for (size_t i = 0; i < traj->count; i++)
        distance = fmax(distance, vec3_distance(traj->cameras[i].position, start->focus));
    return distance > 0 ? pow(10, ceil(log10(8 * distance / UINT16_MAX))) : 1;
}

static bool plan_encoding(film *job, mote_error *err)
{
    const film_params *params = job->params;
    const trajectory *traj = job->traj;
    const camera *first = traj->cameras;
    for (size_t i = 1; params->format == FORMAT_MKV && i < traj->count; i++)
        if (first[i].width != first->width || first[i].height != first->height)
            return FAIL_USAGE(
                err, "the cameras differ in size, which a video's frames cannot; give --size");
    job->encoding =
        (frame_encoding){params->format,
                         params->jpeg_quality,
                         params->depth_scale > 0 ? params->depth_scale
                                                 : choose_depth_scale(&job->scene->viewpoint, traj),
                         {first->width, first->height,
                          traj->rate > 0 ? traj->rate : TRAJECTORY_DEFAULT_RATE, traj->count}};
    return true;
}

static void report_depth(const film *job, bool is_too_deep)
{
    const mote_log *log = job->scene->host.log;
    number_text scale = format_real(job->encoding.depth_scale);
    /* A stream has no record of the scale, so even -q must not hide one that was chosen here. */
    bool is_unknown = !job->params->folder && job->params->depth_scale == 0;
    (is_unknown ? notice : announce)(
        log, "depth: a value times %s is the distance along the camera's axis", scale.text);
    if (is_too_deep)
        notice(log,
               "depths beyond %d times %s are stored as %d; to keep them, raise --depth-scale or "
               "use the channel float-depth",
               UINT16_MAX, scale.text, UINT16_MAX);
}

static bool is_written(const film_params *params, const film_file *first)
{
    for (frame_channel channel = 0; channel < CHANNEL_COUNT; channel++)
        if (params->wants[channel] &&
            strcmp(film_file_name(channel, params->format, 0).text, first->text) == 0)
            return true;
    return false;
}

/* Frames of an earlier film are not removed, since nothing proves that mote wrote them. */
static void report_leftovers(const film *job)
{
    const film_params *params = job->params;
    text_buffer names = {0};
    for (frame_channel channel = 0; channel < CHANNEL_COUNT; channel++) {
        for (frame_format format = 0; format < FORMAT_MKV; format++) {
            film_file name = film_file_name(channel, format, 0);
            if (is_written(params, &name))
                name = film_file_name(channel, format, job->length);
            file_path file;
            mote_error ignored;
            if (path_join(&file, params->folder, name.text, &ignored) && path_exists(file.text) &&
                !strstr(text_string(&names), name.text))
                text_add(&names, "%s%s", names.length ? ", " : "", name.text);
        }
    }
    if (names.length)
        notice(job->scene->host.log,
               "%s still holds frames of an earlier film, from %s on; remove them, or use an "
               "empty folder",
               params->folder, text_string(&names));
    text_free(&names);
}

bool film_render(device_scene *scene, const trajectory *traj, const film_params *params,
                 mote_error *err)
{
    film *job = allocate(1, sizeof *job, err);
    TRY(job);
    job->scene = scene;
    job->traj = traj;
    job->params = params;
    job->slot_count = count_slots(traj);
    job->stream_lock = monitor_create(err);
    bool ok = job->stream_lock && plan_encoding(job, err) &&
              (!params->folder || check_outputs(job, err)) && render_frames(job, err);
    bool is_too_deep = false;
    for (size_t i = 0; i < job->slot_count; i++) {
        thread_join(&job->slots[i].encoder);
        is_too_deep |= job->slots[i].frame.is_too_deep;
        frame_free(&job->slots[i].frame);
    }
    if (ok && job->length < traj->count)
        notice(scene->host.log, "stopped after %zu of %zu frames", job->length, traj->count);
    if (ok && job->length && params->folder)
        report_leftovers(job);
    if (ok && params->wants[CHANNEL_DEPTH])
        report_depth(job, is_too_deep);
    monitor_destroy(&job->stream_lock);
    free(job);
    return ok;
}
