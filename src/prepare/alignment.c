#include "prepare/alignment.h"

#include "dataset/gps_fit.h"
#include "dataset/layouts/coordinates.h"
#include "dataset/scene_frame.h"
#include "edit/edit.h"
#include "sfm/model_files.h"

#include <string.h>

#define ALIGNED_FOLDER "aligned" /* in the work folder */
#define USUAL_RADIUS 5.0         /* of the cameras, where there is no unit; COLMAP's is alike */

static bool parse_point(const char *text, vec3 *point)
{
    edit move;
    mote_error ignored;
    TRY(edit_parse(EDIT_TRANSLATE, "", text, &move, &ignored));
    *point = move.vector;
    return true;
}

bool alignment_check_distance(const prepare_job *job, const photo_list *photos, mote_error *err)
{
    const known_distance *known = &job->params->distance;
    for (size_t i = 0; known->metres > 0 && i < 2; i++)
        if (!photos_find(photos, known->ends[i]) && !parse_point(known->ends[i], &(vec3){0}))
            return FAIL_USAGE(
                err,
                "\"%s\" is neither a point nor one of the dataset's photos; give X,Y,Z, "
                "or a name such as %s",
                known->ends[i], photos->items->name);
    return true;
}

static bool find_end(const dataset *solved, const similarity *transform, const char *text,
                     vec3 *end, mote_error *err)
{
    for (size_t i = 0; i < solved->photo_count; i++) {
        const capture_frame *frame = &solved->capture->frames[i];
        *end = similarity_point(transform, frame->stored.position);
        if (strcmp(frame->name, text) == 0)
            return true;
    }
    return parse_point(text, end) ||
           FAIL_DATA(err, "%s was not placed, so it cannot give the scale; name another photo",
                     text);
}

static bool scale_to_distance(const known_distance *known, const dataset *solved,
                              similarity *transform, mote_error *err)
{
    vec3 ends[2];
    TRY(find_end(solved, transform, known->ends[0], &ends[0], err) &&
        find_end(solved, transform, known->ends[1], &ends[1], err));
    double distance = vec3_distance(ends[0], ends[1]);
    if (!(distance > 1e-3 * solved->frame.radius * transform->scale))
        return FAIL_USAGE(err,
                          "%s and %s are at the same place, so they cannot give the scale; name "
                          "two that are far apart",
                          known->ends[0], known->ends[1]);
    *transform = similarity_then(*transform, similarity_of_scale(known->metres / distance));
    return true;
}

static similarity levelling_of(const scene_frame *frame)
{
    similarity turn = similarity_between(frame->up, vec3_axis(2));
    turn.scale = USUAL_RADIUS / frame->radius;
    return similarity_then(similarity_of_translation(vec3_scale(frame->centre, -1)), turn);
}

static bool mention_other_up(const prepare_job *job, const dataset *solved,
                             const similarity *transform, mote_error *err)
{
    vec3 other;
    TRY(up_find_alternative(solved, &other, err));
    if (vec3_length(other) == 0)
        return true;
    other = similarity_direction(transform, other);
    notice(
        job->params->log,
        "the photos show one flat surface, which may be a floor or a wall; if the model comes out "
        "on its side, train with -s data.up=%.2f,%.2f,%.2f",
        other.x, other.y, other.z);
    return true;
}

bool align_model(const prepare_job *job, const dataset *solved, file_path *model, mote_error *err)
{
    const known_distance *known = &job->params->distance;
    if (!model_files_are_in(model->text))
        return known->metres == 0 ||
               FAIL_DATA(err, "%s holds a text model, which cannot be scaled; leave out --distance",
                         model->text);
    gps_fit gps;
    TRY(gps_fit_dataset(solved, &gps, err));
    bool is_on_map = placement_is_known(&gps.place);
    if (gps.fix_count && !is_on_map)
        announce(job->params->log,
                 "the photos' GPS positions are too few or too rough to give a scale");
    similarity transform =
        is_on_map ? placement_to_frame(&gps.place) : levelling_of(&solved->frame);
    TRY(is_on_map || mention_other_up(job, solved, &transform, err));
    TRY(known->metres == 0 || scale_to_distance(known, solved, &transform, err));
    const capture_frame *witness = solved->capture->frames;
    model_coordinates stated = {is_on_map || known->metres > 0, gps.place.frame, witness->name,
                                similarity_point(&transform, witness->stored.position)};
    file_path original = *model;
    return job_fresh_folder(job, ALIGNED_FOLDER, model, err) &&
           model_files_move(original.text, model->text, &transform, err) &&
           coordinates_write(&stated, model->text, err);
}
