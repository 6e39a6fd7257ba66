#include "run/orbit.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "geometry/quantile.h"
#include "run/photo_camera.h"

#define DEGREE (M_PI / 180)
/* Photos that leave no wider gap than this have gone all the way round. */
#define WIDEST_GAP (125 * DEGREE)
#define LEAST_SWAY (2 * DEGREE)
/* Cameras whose mean direction is this long all face one way. */
#define FORWARD_FACING 0.95
/* The sine of the pitch from which they map the ground, and the elevation that then shows it. */
#define LOOKING_DOWN 0.87
#define SURVEY_ELEVATION (55 * DEGREE)
/* The cosine of the angle from a camera's axis within which it looks at the focus. */
#define IN_SIGHT 0.75
/* Each photo is aimed at the subject; an orbit has one fixed target, so it stands further back. */
#define MARGIN 1.15
/* The share of the cameras at each extreme that a sway leaves out. */
#define OUTERMOST 0.1

enum {
    MAX_CAMERAS = 1021 /* a prime, so that a sample does not keep to one camera of a rig */
};

typedef enum capture_kind {
    LOOKS_INWARDS,
    LOOKS_FORWARDS,
    LOOKS_OUTWARDS,
    LOOKS_DOWN,
} capture_kind;

/* The training cameras, or an even sample of them. */
typedef struct camera_sample {
    camera items[MAX_CAMERAS];
    size_t count;
} camera_sample;

/* A value for each of the sample. Angles are in radians. */
typedef struct camera_angles {
    double azimuth[MAX_CAMERAS], elevation[MAX_CAMERAS]; /* from the subject to the camera */
    double distance[MAX_CAMERAS];
    double half_height[MAX_CAMERAS], aspect[MAX_CAMERAS]; /* of the photo, at a depth of 1 */
} camera_angles;

static vec3 turned(vec3 v, vec3 axis, double angle)
{
    vec3 level = vec3_reject(v, axis);
    return vec3_add(v, vec3_add(vec3_scale(level, portable_cos(angle) - 1),
                                vec3_scale(vec3_cross(axis, level), portable_sin(angle))));
}

static double elevation_of(vec3 direction, vec3 up)
{
    return portable_atan2(vec3_dot(direction, up), vec3_length(vec3_reject(direction, up)));
}

static vec3 raised_from(vec3 level, vec3 up, double elevation)
{
    return vec3_add(vec3_scale(level, portable_cos(elevation)),
                    vec3_scale(up, portable_sin(elevation)));
}

/* Sets the focus. */
static capture_kind find_subject(const camera_sample *cameras, const scene_frame *frame,
                                 viewpoint *view)
{
    size_t count = cameras->count;
    vec3 ahead = {0};
    size_t facing = 0;
    for (size_t i = 0; i < count; i++) {
        const camera *cam = &cameras->items[i];
        ahead = vec3_add(ahead, vec3_scale(cam->forward, 1 / (double)count));
        facing +=
            vec3_dot(vec3_unit(vec3_sub(frame->focus, cam->position)), cam->forward) > IN_SIGHT;
    }
    if (vec3_length(ahead) < FORWARD_FACING) {
        bool looks_outwards = 2 * facing < count;
        view->focus = looks_outwards ? frame->centre : frame->focus;
        return looks_outwards ? LOOKS_OUTWARDS : LOOKS_INWARDS;
    }
    ahead = vec3_unit(ahead);
    double depth = vec3_dot(vec3_sub(frame->focus, frame->centre), ahead);
    view->focus = vec3_add(frame->centre, vec3_scale(ahead, depth > 0 ? depth : 3 * frame->radius));
    return vec3_dot(ahead, frame->up) < -LOOKING_DOWN ? LOOKS_DOWN : LOOKS_FORWARDS;
}

/* The middle of the azimuths and half their range, which is zero if they go all the way round. */
static double find_sway(double *azimuth, size_t count, double *middle)
{
    sort_reals(azimuth, count);
    size_t after_gap = 0;
    double gap = azimuth[0] + 2 * M_PI - azimuth[count - 1];
    for (size_t i = 1; i < count; i++) {
        if (azimuth[i] - azimuth[i - 1] > gap) {
            gap = azimuth[i] - azimuth[i - 1];
            after_gap = i;
        }
    }
    *middle = 0;
    if (gap <= WIDEST_GAP)
        return 0;
    for (size_t i = 0; i < after_gap; i++)
        azimuth[i] += 2 * M_PI;
    double low = quantile_interpolated(azimuth, count, OUTERMOST);
    double high = quantile_interpolated(azimuth, count, 1 - OUTERMOST);
    *middle = (low + high) / 2;
    return fmax((high - low) / 2, LEAST_SWAY);
}

/* For a camera that looks outwards, the subject is wherever it looks. */
static vec3 direction_from_subject(const camera *cam, const viewpoint *view, bool looks_outwards)
{
    return looks_outwards ? vec3_scale(cam->forward, -1)
                          : vec3_unit(vec3_sub(cam->position, view->focus));
}

/* A panorama was not aimed, so each of its views counts. */
static bool counts_as_camera(const dataset *data, size_t view)
{
    return view_is_typical(&data->views[view]) &&
           (dataset_starts_photo(data, view) || photo_is_panorama(data, view));
}

static void take_sample(const dataset *data, camera_sample *cameras)
{
    uint64_t aims = 0;
    for (size_t i = 0; i < data->view_count; i++)
        aims += counts_as_camera(data, i);
    cameras->items[0] = photo_camera(data, 0);
    cameras->count = 0;
    for (size_t i = 0, passed = 0; i < data->view_count; i++)
        if (counts_as_camera(data, i) && passed++ * MAX_CAMERAS >= cameras->count * aims)
            cameras->items[cameras->count++] =
                photo_is_panorama(data, i) ? data->views[i].camera : photo_camera(data, i);
}

void orbit_fit(const dataset *data, orbit *path)
{
    viewpoint *view = &path->view;
    camera_sample cameras;
    camera_angles all;
    take_sample(data, &cameras);
    size_t count = cameras.count;
    view->up = data->frame.up;
    capture_kind kind = find_subject(&cameras, &data->frame, view);
    bool looks_outwards = kind == LOOKS_OUTWARDS;
    vec3 start = direction_from_subject(&cameras.items[0], view, looks_outwards);
    /* camera_looking_at() finds a level direction even for a view from straight above. */
    vec3 side = camera_looking_at(start, (vec3){0}, view->up, 1, 1, 1).right;
    vec3 front = vec3_cross(side, view->up);
    for (size_t i = 0; i < count; i++) {
        const camera *cam = &cameras.items[i];
        vec3 back = direction_from_subject(cam, view, looks_outwards);
        vec3 offset = vec3_sub(cam->position, view->focus);
        all.azimuth[i] = portable_atan2(vec3_dot(back, side), vec3_dot(back, front));
        all.elevation[i] = elevation_of(back, view->up);
        all.distance[i] = looks_outwards ? -vec3_dot(offset, vec3_unit(vec3_reject(back, view->up)))
                                         : vec3_length(offset);
        all.half_height[i] = cam->height / (2 * cam->fy);
        all.aspect[i] = cam->width / cam->fx / (cam->height / cam->fy);
    }

    double azimuth;
    double sway = find_sway(all.azimuth, count, &azimuth);
    double low = quantile_interpolated(all.elevation, count, 0.25);
    double high = quantile_interpolated(all.elevation, count, 0.75);
    /* The nearer photos are of details; the further ones show the whole. */
    double distance = quantile_interpolated(all.distance, count, looks_outwards ? 0.5 : 0.8);
    double margin = kind == LOOKS_INWARDS ? MARGIN : 1;
    path->field_of_view =
        2 * portable_atan2(margin * quantile_interpolated(all.half_height, count, 0.5), 1);
    if (kind == LOOKS_DOWN) {
        /* Right round, and far enough for the ground beneath all the cameras. */
        sway = 0;
        low = high = SURVEY_ELEVATION;
        distance = fmax(distance, data->frame.radius / portable_tan(path->field_of_view / 2));
    }
    path->motion = (orbit_motion){.sway = sway,
                                  .nod = sway > 0 ? fmin((high - low) / 2, sway) : 0,
                                  .photo_aspect = quantile_interpolated(all.aspect, count, 0.5)};
    vec3 level = turned(front, view->up, azimuth);
    vec3 back = raised_from(level, view->up, (low + high) / 2);
    if (!looks_outwards) {
        view->eye = vec3_add(view->focus, vec3_scale(back, distance));
        return;
    }
    vec3 centre = view->focus;
    view->eye = vec3_sub(centre, vec3_scale(level, distance));
    view->focus = vec3_sub(view->eye, vec3_scale(back, 3 * data->frame.radius));
    path->motion.pivot = vec3_sub(centre, view->focus);
}

void orbit_set_arc(orbit_motion *motion, double arc)
{
    motion->sway = arc < 2 * M_PI ? arc / 2 : 0;
    motion->nod = fmin(motion->nod, motion->sway);
}

double orbit_radius(const orbit *path)
{
    return vec3_distance(path->view.eye, path->view.focus);
}

double orbit_elevation(const orbit *path)
{
    return elevation_of(vec3_sub(path->view.eye, path->view.focus), vec3_unit(path->view.up));
}

void orbit_place(orbit *path, vec3 centre, double radius, double elevation)
{
    viewpoint *view = &path->view;
    vec3 up = vec3_unit(view->up);
    vec3 side = camera_looking_at(view->eye, view->focus, up, 1, 1, 1).right;
    view->eye = vec3_add_scaled(centre, raised_from(vec3_cross(side, up), up, elevation), radius);
    view->focus = centre;
    path->motion.pivot = (vec3){0};
    path->motion.nod = fmin(path->motion.nod, (M_PI / 2 - fabs(elevation)) / 2);
}

camera orbit_camera(const orbit *path, double share, uint32_t width, uint32_t height)
{
    const viewpoint *view = &path->view;
    const orbit_motion *motion = &path->motion;
    double phase = 2 * M_PI * share;
    double azimuth = motion->sway > 0 ? motion->sway * portable_sin(phase) : phase;
    vec3 up = vec3_unit(view->up);
    vec3 side = camera_looking_at(view->eye, view->focus, up, 1, 1, 1).right;
    vec3 pivot = vec3_add(view->focus, motion->pivot);
    vec3 ends[] = {view->eye, view->focus};
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        vec3 raised = turned(vec3_sub(ends[i], pivot), side, motion->nod * portable_cos(phase));
        ends[i] = vec3_add(pivot, turned(raised, up, azimuth));
    }
    /* The subject fitted the photos' shorter side, so a narrow picture must show that much too. */
    double shorter = motion->photo_aspect > 0 ? fmin(motion->photo_aspect, 1) : 1;
    double widening = fmax(shorter * height / width, 1);
    return camera_looking_at(
        ends[0], ends[1], up,
        2 * portable_atan2(widening * portable_tan(path->field_of_view / 2), 1), width, height);
}
