#include "film/sources.h"

#include "base/alloc.h"
#include "dataset/open.h"
#include "film/clearance.h"
#include "run/photo_camera.h"

#define UPRIGHT_ASPECT 0.9

enum {
    LONGER_SIDE = 1280,
    ORBIT_SHORTER_SIDE = 720,
};

static camera at_given_size(const camera *cam, const path_overrides *given)
{
    return given->width ? camera_resized(cam, given->width, given->height) : *cam;
}

static bool make_room(size_t count, const path_overrides *given, trajectory *traj, mote_error *err)
{
    *traj = (trajectory){allocate(count, sizeof(camera), err), count, .rate = given->rate};
    return traj->cameras;
}

bool trajectory_of_file(const char *path, const path_overrides *given, trajectory *traj,
                        dataset **opened, const mote_log *log, mote_error *err)
{
    if (camera_path_recognise(path))
        return camera_path_read(path, given, traj, err);
    *traj = (trajectory){.rate = given->rate};
    traj->cameras =
        dataset_read_cameras(path, given->width, given->height, &traj->count, opened, log, err);
    for (size_t i = 0; i < traj->count; i++)
        traj->cameras[i] = at_given_size(&traj->cameras[i], given);
    return traj->cameras;
}

bool trajectory_of_views(mote_model *model, const data_source *source, view_choice choice,
                         const path_overrides *given, trajectory *traj, mote_error *err)
{
    TRY(model_open_data(model, source, err));
    const dataset *data = model->data->set;
    TRY(make_room(data->view_count, given, traj, err));
    traj->count = 0;
    for (size_t i = 0; i < data->view_count; i++)
        if (choice == VIEWS_ALL || data->views[i].held_out == (choice == VIEWS_HELD_OUT))
            traj->cameras[traj->count++] = at_given_size(&data->views[i].camera, given);
    return traj->count ||
           FAIL_USAGE(err, "no photos are held out (data.holdout is %s); use --views all",
                      dataset_holdout_rule(data));
}

static void follow_wishes(orbit *path, const orbit_wishes *wishes, const mote_log *log)
{
    orbit_motion *motion = &path->motion;
    if (wishes->arc > 0)
        orbit_set_arc(motion, wishes->arc / 180 * M_PI);
    else if (motion->sway > 0)
        announce(log,
                 "the photos do not go all round, so the orbit sways through %ld degrees; for a "
                 "full turn, give --arc 360",
                 lround(motion->sway * 360 / M_PI));
    if (wishes->has_elevation)
        motion->nod = 0;
    if (wishes->has_centre || wishes->has_elevation || wishes->radius > 0)
        orbit_place(path,
                    wishes->has_centre ? wishes->centre : vec3_add(path->view.focus, motion->pivot),
                    wishes->radius > 0 ? wishes->radius : orbit_radius(path),
                    wishes->has_elevation ? wishes->elevation / 180 * M_PI : orbit_elevation(path));
}

bool trajectory_of_orbit(mote_model *model, const data_source *source, size_t frames,
                         const orbit_wishes *wishes, const path_overrides *given, trajectory *traj,
                         mote_error *err)
{
    device_scene *scene = model->scene;
    if (source->dataset) {
        TRY(model_open_data(model, source, err));
        scene_adopt_viewpoint(scene, model->data->set);
    }
    orbit path = {scene->viewpoint, scene->field_of_view, scene->motion};
    follow_wishes(&path, wishes, &model->log);
    /* The scene of a mesh has no model. */
    TRY(!scene->model ||
        orbit_find_clearance(scene, &path,
                             (orbit_freedom){wishes->radius == 0, !wishes->has_elevation},
                             &model->log, err));
    /* The sides of a wide picture would show what upright photos never saw. */
    bool is_upright = path.motion.photo_aspect > 0 && path.motion.photo_aspect < UPRIGHT_ASPECT;
    uint32_t width = is_upright ? ORBIT_SHORTER_SIDE : LONGER_SIDE;
    uint32_t height = is_upright ? LONGER_SIDE : ORBIT_SHORTER_SIDE;
    TRY(make_room(frames, given, traj, err));
    for (size_t i = 0; i < frames; i++)
        traj->cameras[i] =
            orbit_camera(&path, (double)i / (double)frames, given->width ? given->width : width,
                         given->height ? given->height : height);
    return true;
}

/* Even, as video encoders prefer. */
static uint32_t tour_side(uint32_t side, const camera *cam)
{
    double scaled = (double)side / MAX(cam->width, cam->height) * LONGER_SIDE;
    return 2 * (uint32_t)fmax(round(scaled / 2), 1);
}

bool trajectory_of_tour(mote_model *model, const data_source *source, size_t frames,
                        const path_overrides *given, trajectory *traj, mote_error *err)
{
    TRY(model_open_data(model, source, err) && make_room(frames, given, traj, err));
    camera cam = photo_camera(model->data->set, 0);
    return tour_cameras(model->data->set, given->width ? given->width : tour_side(cam.width, &cam),
                        given->height ? given->height : tour_side(cam.height, &cam), traj->cameras,
                        frames, err);
}
