/*
 * People and gimbals pan and tilt a camera freely, but keep it from rolling. So up is at right
 * angles to every photo's level axis, which fixes it as soon as the cameras have two headings. With
 * one heading their tilt stays open, and the ground or the coordinates must tell.
 */
#include "dataset/scene_frame.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "dataset/capture.h"
#include "geometry/matrix.h"
#include "geometry/plane.h"

#include <stddef.h>
#include <string.h>

enum {
    REWEIGHTINGS = 6,
    GIMBALS_READ = 16,
    MIN_POINTS = 30,
};

/* Cosines, of 2, 3, 5, 10, 25, 40 and 70 degrees. */
#define COS_2 0.99939
#define COS_3 0.99863
#define COS_5 0.99619
#define COS_10 0.98481
#define COS_25 0.90631
#define COS_40 0.76604
#define COS_70 0.34202
#define DEGREE (M_PI / 180)

/* The sine of the roll at which a photo counts half. */
#define USUAL_ROLL 0.15
/* Headings fix up when their variance is this much, in square radians, and so many times roll's. */
#define MIN_PANNING 0.02
#define PANNING_OVER_ROLL 4
#define MAX_SWAYING 0.06 /* a variance too */
/* Shares of the points that a plane must hold, to be the ground and to be the whole scene. */
#define GROUND_SHARE 0.15
#define FLAT_SHARE 0.5
/* Of their spread sideways, how far cameras that are carried along a wall rise and fall. */
#define WALKING_RISE 0.2
/* Of the cameras' distance, how deep a flat scene is. */
#define FLAT_RELIEF 0.2
/* Of that distance, or their run if it is more, how far a walker's cameras rise and fall. */
#define WALKING_BOB 0.03
/* The sine of the tilt with which someone looks down at a table, without leaning over it. */
#define MIN_LEAN 0.07
/* A level course deviates by this share of the scene's depth, and strays by that share of itself.
 */
#define MIN_COURSE 0.15
#define MAX_STRAYING 0.1

/* How a photo was held: its axes as it is meant to be shown. */
typedef struct attitude {
    vec3 level, top, forward, position;
    const capture_frame *photo;
} attitude;

typedef struct evidence {
    const dataset *data;
    attitude *photos;
    size_t count;
    vec3 top, forward; /* means */
    bool is_turned;    /* by the EXIF orientation of most photos */
} evidence;

typedef struct estimate {
    vec3 up;
    up_source source;
} estimate;

static vec3 opposite(vec3 v)
{
    return vec3_scale(v, -1);
}

static vec3 towards(vec3 axis, vec3 side)
{
    return vec3_dot(axis, side) < 0 ? opposite(axis) : axis;
}

static attitude attitude_of(const camera *pinhole, const capture_frame *photo)
{
    /* Orientations come in mirrored pairs, and mirroring keeps the top. */
    static const struct {
        double right, down;
    } tops[] = {{0, -1}, {0, -1}, {0, -1}, {0, 1}, {0, 1}, {-1, 0}, {-1, 0}, {1, 0}, {1, 0}};
    vec3 top = vec3_add_scaled(vec3_scale(pinhole->right, tops[photo->orientation].right),
                               pinhole->down, tops[photo->orientation].down);
    return (attitude){vec3_cross(pinhole->forward, top), top, pinhole->forward, pinhole->position,
                      photo};
}

static void take_means(evidence *ev)
{
    ev->top = ev->forward = (vec3){0};
    for (size_t i = 0; i < ev->count; i++) {
        double share = 1 / (double)ev->count;
        ev->top = vec3_add_scaled(ev->top, ev->photos[i].top, share);
        ev->forward = vec3_add_scaled(ev->forward, ev->photos[i].forward, share);
    }
}

/* Held-out photos count too, so that every run on a dataset is levelled alike. */
static void gather(evidence *ev)
{
    const dataset *data = ev->data;
    size_t turned = 0;
    for (size_t i = 0; i < data->view_count; i++) {
        const capture_frame *photo = &data->capture->frames[data->views[i].photo];
        if (!dataset_starts_photo(data, i) || data->views[i].is_outlying)
            continue;
        attitude *pose = &ev->photos[ev->count++];
        *pose = attitude_of(&photo->stored, photo);
        turned += vec3_dot(pose->top, photo->stored.down) > -0.5;
    }
    ev->is_turned = 2 * turned > ev->count;
    take_means(ev);
}

/* Drones record the camera's pitch against gravity. */
static bool up_from_gimbals(const evidence *ev, vec3 *up)
{
    size_t read = MIN(ev->count, GIMBALS_READ);
    vec3 sum = {0};
    for (size_t i = 0; i < read; i++) {
        const attitude *pose = &ev->photos[i * ev->count / read];
        double pitch;
        TRY(image_gimbal_pitch(pose->photo->file, &pitch));
        sum = vec3_add_scaled(sum, pose->top, portable_cos(pitch * DEGREE));
        sum = vec3_add_scaled(sum, pose->forward, portable_sin(pitch * DEGREE));
    }
    *up = vec3_unit(sum);
    return vec3_length(sum) > COS_10 * (double)read;
}

/*
 * The principal axes of the photos' level axes, with less weight on those that are rolled relative
 * to `up`.
 */
static principal_axes fit_level(const evidence *ev, vec3 up)
{
    principal_axes fit = {.axes = {up}};
    for (int round = 0; round < REWEIGHTINGS; round++) {
        symmetric scatter = {0};
        double total = 0;
        for (size_t i = 0; i < ev->count; i++) {
            double roll = vec3_dot(ev->photos[i].level, fit.axes[0]) / USUAL_ROLL;
            double weight = 1 / ((1 + roll * roll) * (1 + roll * roll));
            symmetric_add_outer(&scatter, ev->photos[i].level, weight);
            total += weight;
        }
        fit = symmetric_decompose(&scatter);
        for (int i = 0; i < 3; i++)
            fit.values[i] /= total;
        /* With one heading the least axis is arbitrary, and must not choose the weights. */
        if (fit.values[1] < MIN_PANNING)
            break;
    }
    return fit;
}

static bool is_fixed(const principal_axes *fit)
{
    return fit->values[1] > MIN_PANNING && fit->values[1] > PANNING_OVER_ROLL * fit->values[0];
}

static principal_axes scatter_of(const evidence *ev, size_t offset)
{
    symmetric scatter = {0};
    for (size_t i = 0; i < ev->count; i++) {
        vec3 axis;
        memcpy(&axis, (const char *)&ev->photos[i] + offset, sizeof axis);
        symmetric_add_outer(&scatter, axis, 1 / (double)ev->count);
    }
    return symmetric_decompose(&scatter);
}

/* Whether over a tenth of the photos have their level axis each way along this one. */
static bool run_both_ways(const evidence *ev, vec3 level)
{
    size_t back = 0;
    for (size_t i = 0; i < ev->count; i++)
        back += vec3_dot(ev->photos[i].level, level) < 0;
    return 10 * MIN(back, ev->count - back) > ev->count;
}

/*
 * Undistorters drop the EXIF orientation, and leave upright photos on their side. Then it is their
 * tops that go all round in a plane, and their level axes that lean one way.
 */
static void turn_if_sideways(evidence *ev)
{
    principal_axes tops = scatter_of(ev, offsetof(attitude, top));
    principal_axes levels = scatter_of(ev, offsetof(attitude, level));
    bool tops_go_round = tops.values[1] > 0.2 && tops.values[0] < 0.02;
    if (!tops_go_round || (is_fixed(&levels) && levels.values[0] < 4 * tops.values[0] + 0.02))
        return;
    /* The tops of oblique flight strips lie in a plane too, but they all lean up. */
    if (vec3_length(ev->top) > COS_70 && run_both_ways(ev, tops.axes[0]))
        return;
    /* Photographers look down more than up. */
    vec3 up = towards(tops.axes[0], opposite(ev->forward));
    for (size_t i = 0; i < ev->count; i++) {
        attitude *pose = &ev->photos[i];
        vec3 level = pose->top;
        pose->top = towards(pose->level, up);
        pose->level = level;
    }
    take_means(ev);
}

/* Each photo's top points up unless it looks straight down, and then its back does. */
static vec3 rough_up(const evidence *ev)
{
    vec3 up = vec3_length(ev->top) > 0.5 ? ev->top : vec3_sub(ev->top, ev->forward);
    return vec3_length(up) > 1e-6 ? vec3_unit(up) : ev->photos[0].top;
}

/*
 * In flight strips that run both ways, the level parts of the photos' tops and directions cancel.
 */
static bool balance_headings(const evidence *ev, vec3 level, vec3 *up)
{
    vec3 sums[2] = {0};
    for (size_t i = 0; i < ev->count; i++) {
        const attitude *pose = &ev->photos[i];
        bool is_back = vec3_dot(pose->level, level) < 0;
        sums[is_back] = vec3_add(sums[is_back], vec3_sub(pose->top, pose->forward));
    }
    vec3 both = vec3_reject(vec3_add(vec3_unit(sums[0]), vec3_unit(sums[1])), level);
    *up = vec3_unit(both);
    return run_both_ways(ev, level) && vec3_length(both) > 0.5;
}

/* A plane that faces about that way, and lies below the cameras. */
static fitted_plane find_ground(const evidence *ev, vec3 normal, double least_cosine)
{
    const dataset *data = ev->data;
    if (data->point_count < MIN_POINTS)
        return (fitted_plane){0};
    fitted_plane ground = plane_find(dataset_point_positions(data), normal, least_cosine);
    bool is_below = vec3_dot(vec3_sub(data->frame.centre, ground.point), ground.normal) > 0;
    return is_below && ground.share >= GROUND_SHARE ? ground : (fitted_plane){0};
}

static vec3 nearest_axis(vec3 v)
{
    vec3 axis = fabs(v.x) > fmax(fabs(v.y), fabs(v.z)) ? (vec3){v.x, 0, 0}
                : fabs(v.y) > fabs(v.z)                ? (vec3){0, v.y, 0}
                                                       : (vec3){0, 0, v.z};
    return vec3_unit(axis);
}

/* COLMAP's axes are those of some camera. The other layouts' writers mostly level theirs. */
static bool may_be_levelled(const dataset *data)
{
    return strcmp(data->layout, "colmap") != 0;
}

static estimate snap_to_axis(const dataset *data, estimate found)
{
    vec3 axis = nearest_axis(found.up);
    bool is_meant = vec3_dot(axis, found.up) >= (may_be_levelled(data) ? COS_5 : COS_2);
    return is_meant ? (estimate){axis, UP_BY_AXES} : found;
}

static estimate by_cameras(const evidence *ev, vec3 up)
{
    return (estimate){up, ev->is_turned ? UP_BY_EXIF : UP_BY_CAMERAS};
}

/*
 * A floor is more level than a hand-held camera, but a hillside is not. So the ground may refine up
 * only within the tolerance.
 */
static estimate refine(const evidence *ev, estimate found, double least_cosine)
{
    fitted_plane ground = find_ground(ev, found.up, least_cosine);
    return ground.share > 0 ? (estimate){ground.normal, UP_BY_GROUND} : found;
}

/* The cosine of three times the photos' usual roll, within bounds. */
static double tolerance_of(const principal_axes *fit)
{
    return fmin(fmax(1 - 4.5 * fit->values[0], COS_10), COS_3);
}

/* That of four in five. */
static double range_along(position_list positions, vec3 axis)
{
    return quantile_along(positions, (vec3){0}, axis, 0.9) -
           quantile_along(positions, (vec3){0}, axis, 0.1);
}

static position_list positions_of(const evidence *ev)
{
    return (position_list){&ev->photos->position, sizeof *ev->photos, ev->count};
}

/* A drone advances towards the top of its photos, but someone who passes a wall goes sideways. */
static bool move_sideways(const evidence *ev, vec3 level, vec3 top)
{
    return range_along(positions_of(ev), top) < WALKING_RISE * range_along(positions_of(ev), level);
}

/* A scene that is one surface, which all photos face the same way up: a floor, or else a wall. */
typedef struct flat_scene {
    vec3 normal, top; /* up, in either case */
    double distance;  /* of the cameras */
} flat_scene;

static bool find_flat_scene(const evidence *ev, flat_scene *flat)
{
    TRY(vec3_length(ev->forward) > COS_25 && vec3_length(ev->top) > COS_25);
    fitted_plane plane = find_ground(ev, vec3_unit(opposite(ev->forward)), COS_25);
    double distance = vec3_dot(vec3_sub(ev->data->frame.centre, plane.point), plane.normal);
    TRY(plane.share > 0 &&
        range_along(dataset_point_positions(ev->data), plane.normal) < FLAT_RELIEF * distance);
    *flat = (flat_scene){plane.normal, vec3_unit(vec3_reject(ev->top, plane.normal)), distance};
    return true;
}

/*
 * A floor recedes towards the top of its photos. So does a tall wall, but then they are taken from
 * the height of the eyes.
 */
static estimate floor_or_wall(const evidence *ev, const flat_scene *flat)
{
    double run = range_along(positions_of(ev), vec3_cross(flat->top, flat->normal));
    bool is_walked_past =
        range_along(positions_of(ev), flat->top) < WALKING_BOB * fmax(flat->distance, run);
    bool is_floor = vec3_dot(ev->forward, flat->top) > MIN_LEAN && !is_walked_past;
    return is_floor ? (estimate){flat->normal, UP_BY_GROUND} : by_cameras(ev, flat->top);
}

/* Cameras that advance far along their heading, in a straight line or plane, keep their height. */
static bool find_course(const evidence *ev, vec3 level, vec3 *course)
{
    const dataset *data = ev->data;
    symmetric scatter = {0};
    for (size_t i = 0; i < ev->count; i++) {
        vec3 offset = vec3_sub(ev->photos[i].position, data->frame.centre);
        symmetric_add_outer(&scatter, vec3_reject(offset, level), 1 / (double)ev->count);
    }
    principal_axes spread = symmetric_decompose(&scatter);
    double depth = quantile_distance(dataset_point_positions(data), data->frame.centre, 0.5);
    *course = spread.axes[2];
    return data->point_count >= MIN_POINTS && sqrt(spread.values[2]) > MIN_COURSE * depth &&
           spread.values[1] < MAX_STRAYING * MAX_STRAYING * spread.values[2];
}

/* With one heading, up lies somewhere between the photos' top and their back. */
static estimate settle_tilt(const evidence *ev, vec3 level)
{
    vec3 top = vec3_unit(vec3_reject(ev->top, level));
    vec3 back = towards(vec3_cross(level, top), opposite(ev->forward));
    /* A plane that faces the cameras may be a wall, but only a drone flies so steadily over one. */
    fitted_plane ground = find_ground(ev, back, COS_25);
    if (ground.share >= FLAT_SHARE && vec3_length(ev->forward) > COS_5 &&
        !move_sideways(ev, level, top))
        return (estimate){ground.normal, UP_BY_GROUND};
    ground = find_ground(ev, vec3_unit(vec3_add_scaled(top, back, 0.5)), COS_40);
    if (ground.share > 0 && fabs(vec3_dot(ground.normal, level)) < USUAL_ROLL)
        return (estimate){ground.normal, UP_BY_GROUND};
    vec3 axis = nearest_axis(vec3_add_scaled(top, back, 0.5));
    /* Phones track with +y up, and most other writers that level choose +z. */
    if (axis.z < 1 && back.y > COS_40)
        axis = (vec3){0, 1, 0};
    if (may_be_levelled(ev->data) && fabs(vec3_dot(axis, level)) < USUAL_ROLL)
        return (estimate){axis, UP_BY_AXES};
    vec3 course;
    if (vec3_length(ev->forward) > COS_5 && find_course(ev, level, &course))
        return by_cameras(ev, towards(vec3_cross(level, course), vec3_add(top, back)));
    flat_scene flat;
    return find_flat_scene(ev, &flat) ? floor_or_wall(ev, &flat) : by_cameras(ev, top);
}

/* A hand that sways over a table rolls the camera just as one that pans along a wall turns it. */
static bool may_only_sway(const evidence *ev, const principal_axes *fit)
{
    flat_scene flat;
    return fit->values[1] < MAX_SWAYING && find_flat_scene(ev, &flat) &&
           fabs(vec3_dot(fit->axes[0], flat.top)) < COS_3 &&
           fabs(vec3_dot(fit->axes[0], flat.normal)) < COS_70;
}

static estimate estimate_up(evidence *ev)
{
    vec3 up;
    if (up_from_gimbals(ev, &up))
        return refine(ev, (estimate){up, UP_BY_GIMBAL}, COS_5);
    turn_if_sideways(ev);
    vec3 rough = rough_up(ev);
    principal_axes fit = fit_level(ev, rough);
    if (is_fixed(&fit) && !may_only_sway(ev, &fit)) {
        /* The tops tell up from down, unless the photos look straight along that axis. */
        bool tops_lean = fabs(vec3_dot(ev->top, fit.axes[0])) > USUAL_ROLL;
        up =
            towards(fit.axes[0], tops_lean ? ev->top : vec3_add_scaled(ev->top, ev->forward, -0.5));
        return refine(ev, by_cameras(ev, up), tolerance_of(&fit));
    }
    if (balance_headings(ev, fit.axes[2], &up))
        return refine(ev, by_cameras(ev, up), COS_10);
    return vec3_length(ev->top) > 0.5 ? settle_tilt(ev, fit.axes[2]) : by_cameras(ev, rough);
}

bool up_find(dataset *data, vec3 given, mote_error *err)
{
    estimate found = {given, UP_BY_SETTING};
    if (vec3_length(found.up) == 0)
        found = (estimate){data->stated_up, UP_BY_LAYOUT};
    if (vec3_length(found.up) == 0) {
        evidence ev = {data, .photos = allocate(data->photo_count, sizeof(attitude), err)};
        TRY(ev.photos);
        gather(&ev);
        found = snap_to_axis(data, estimate_up(&ev));
        free(ev.photos);
    }
    data->frame.up = found.up;
    data->up_source = found.source;
    return true;
}

bool up_find_alternative(const dataset *data, vec3 *other, mote_error *err)
{
    evidence ev = {data, .photos = allocate(data->photo_count, sizeof(attitude), err)};
    TRY(ev.photos);
    gather(&ev);
    flat_scene flat;
    *other = (vec3){0};
    if (data->up_source != UP_BY_GIMBAL && find_flat_scene(&ev, &flat))
        *other = vec3_dot(data->frame.up, flat.normal) > COS_40 ? flat.top : flat.normal;
    free(ev.photos);
    return true;
}
