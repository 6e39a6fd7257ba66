#include "dataset/scene_frame.h"

#include "base/alloc.h"
#include "dataset/capture.h"
#include "geometry/matrix.h"

enum {
    POINT_SAMPLES = 4096,
    OVERLAP_VIEWS = 32,
};

/* Of the scene's depth: cameras that spread less stand in one place. */
#define ONE_PLACE 0.01

typedef struct camera_set {
    camera *items;
    size_t count;
} camera_set;

/* Medians, since a reconstruction always has stray points far away. */
typedef struct point_summary {
    vec3 middle;
    double distance; /* from the cameras' centre; zero without points */
} point_summary;

camera_spread camera_spread_of(position_list positions)
{
    vec3 middle = quantile_per_axis(positions, 0.5);
    double half = quantile_distance(positions, middle, 0.5);
    double most = quantile_distance(positions, middle, 0.75);
    /* After such a leap, over a quarter of the cameras have been thrown. */
    return (camera_spread){middle, half > 0 && most > 25 * half ? 2 * half : most};
}

bool cameras_stand_in_one_place(camera_spread cameras, double depth)
{
    double rounding = 1e-9 * fmax(vec3_length(cameras.middle), 1);
    return cameras.spread <= fmax(rounding, ONE_PLACE * depth);
}

static bool summarise_points(const dataset *data, vec3 centre, point_summary *summary,
                             mote_error *err)
{
    *summary = (point_summary){0};
    size_t count = MIN(data->point_count, POINT_SAMPLES);
    if (!count)
        return true;
    double(*columns)[POINT_SAMPLES] = allocate(4, sizeof *columns, err);
    TRY(columns);
    for (size_t i = 0; i < count; i++) {
        vec3 point = data->points[(uint64_t)i * data->point_count / count].position;
        columns[0][i] = point.x;
        columns[1][i] = point.y;
        columns[2][i] = point.z;
        columns[3][i] = vec3_distance(point, centre);
    }
    double medians[4];
    for (size_t i = 0; i < 4; i++)
        medians[i] = quantile_nearest(columns[i], count, 0.5);
    *summary = (point_summary){{medians[0], medians[1], medians[2]}, medians[3]};
    free(columns);
    return true;
}

/* Applies the shortest rotation that takes `up` onto +z. */
static vec3 turn_upright(vec3 v, vec3 up)
{
    if (up.z < -1 + 1e-12)
        return (vec3){v.x, -v.y, -v.z};
    vec3 axis = vec3_cross(up, (vec3){0, 0, 1});
    vec3 once = vec3_cross(axis, v);
    return vec3_add_scaled(vec3_add(v, once), vec3_cross(axis, once), 1 / (1 + up.z));
}

static double measure_radius(camera_set cameras, const scene_frame *frame, double depth)
{
    double radius = 0;
    for (size_t i = 0; i < cameras.count; i++) {
        vec3 v = turn_upright(vec3_sub(cameras.items[i].position, frame->centre), frame->up);
        radius = fmax(radius, fmax(fabs(v.x), fmax(fabs(v.y), fabs(v.z))));
    }
    /* Learning rates and the sizes of splats follow the radius, so jitter must not set it. */
    if (!cameras_stand_in_one_place((camera_spread){frame->centre, radius}, depth))
        return radius;
    return cameras_stand_in_one_place((camera_spread){frame->centre, depth}, 0) ? 1 : depth;
}

/* The point nearest to all optical axes, if they fix one and most cameras face it. */
static bool find_meeting_point(camera_set cameras, const scene_frame *frame, vec3 *point)
{
    /* The normal equations: the mean of I - dd', and of that times each centred position. */
    symmetric normal = {{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};
    vec3 target = {0};
    double share = 1 / (double)cameras.count;
    for (size_t i = 0; i < cameras.count; i++) {
        vec3 d = cameras.items[i].forward;
        vec3 p = vec3_sub(cameras.items[i].position, frame->centre);
        symmetric_add_outer(&normal, d, -share);
        target = vec3_add_scaled(target, vec3_reject(p, d), share);
    }
    /*
     * For nearly parallel axes the determinant is their variance, so this asks for about three
     * degrees.
     */
    vec3 offset;
    TRY(symmetric_solve(&normal, target, 0.003, &offset));
    *point = vec3_add(frame->centre, offset);

    size_t facing = 0;
    for (size_t i = 0; i < cameras.count; i++) {
        const camera *cam = &cameras.items[i];
        facing += vec3_dot(vec3_sub(*point, cam->position), cam->forward) > 0.05 * frame->radius;
    }
    return 3 * facing >= 2 * cameras.count;
}

static bool measure(const dataset *data, camera_set cameras, scene_frame *frame, mote_error *err)
{
    vec3 position = {0}, down = {0}, forward = {0};
    for (size_t i = 0; i < cameras.count; i++) {
        position = vec3_add(position, cameras.items[i].position);
        down = vec3_add(down, cameras.items[i].down);
        forward = vec3_add(forward, cameras.items[i].forward);
    }
    double share = 1 / (double)cameras.count;
    frame->centre = vec3_scale(position, share);
    if (vec3_length(down) * share < 1e-6)
        down = cameras.items[0].down;
    frame->up = vec3_unit(vec3_sub((vec3){0}, down));

    point_summary points;
    TRY(summarise_points(data, frame->centre, &points, err));
    frame->radius =
        measure_radius(cameras, frame, data->point_count ? points.distance : data->checks.depth);
    if (find_meeting_point(cameras, frame, &frame->focus))
        return true;
    /* The more the cameras agree on a direction, the further ahead; all round, it is the centre. */
    vec3 ahead = vec3_add_scaled(frame->centre, forward, 3 * frame->radius * share);
    frame->focus = data->point_count ? points.middle : ahead;
    return true;
}

/*
 * The camera that the photographer aimed for a view. NULL if the view is not typical, or has the
 * same one as the view before.
 */
static const camera *aim_of(const dataset *data, size_t view)
{
    const capture_frame *photo = &data->capture->frames[data->views[view].photo];
    if (!view_is_typical(&data->views[view]))
        return NULL;
    /* A fisheye looks along its own axis, however it is cut. A panorama looks every way. */
    if (lens_is_panoramic(&photo->intrinsics.lens))
        return &data->views[view].camera;
    return dataset_starts_photo(data, view) ? &photo->stored : NULL;
}

static size_t gather_aims(const dataset *data, camera *cameras)
{
    size_t count = 0;
    for (size_t i = 0; i < data->view_count; i++) {
        const camera *aim = aim_of(data, i);
        if (aim)
            cameras[count++] = *aim;
    }
    return count;
}

static void mark_outlying(dataset *data, camera *scratch)
{
    for (size_t i = 0; i < data->view_count; i++)
        data->views[i].is_outlying = false;
    position_list positions = {&scratch->position, sizeof *scratch, gather_aims(data, scratch)};
    camera_spread all = camera_spread_of(positions);
    /* Many photos from one spot do not make outliers of the few that give the scene its depth. */
    double depth = data->point_count
                       ? quantile_distance(dataset_point_positions(data), all.middle, 0.5)
                       : data->checks.depth;
    double reach = OUTLYING_SPREADS * fmax(all.spread, depth);
    if (cameras_stand_in_one_place((camera_spread){all.middle, reach}, 0))
        return;
    for (size_t i = 0; i < data->view_count; i++)
        data->views[i].is_outlying =
            vec3_distance(data->views[i].camera.position, all.middle) > reach;
}

/* Of places across some photos, about as far off as the focus. */
static double measure_overlap(const dataset *data)
{
    size_t stride = divide_up(data->view_count, OVERLAP_VIEWS), places = 0, seen = 0;
    for (size_t i = 0, rank = 0; i < data->view_count; i++) {
        const camera *cam = &data->views[i].camera;
        if (data->views[i].held_out || rank++ % stride)
            continue;
        double depth = fmax(vec3_dot(vec3_sub(data->frame.focus, cam->position), cam->forward),
                            data->frame.radius / 2);
        for (int corner = 0; corner < 4; corner++, places++) {
            vec3 ray = camera_ray(cam, cam->width * (corner & 1 ? 0.8 : 0.2),
                                  cam->height * (corner & 2 ? 0.8 : 0.2));
            vec3 place = vec3_add_scaled(cam->position, ray, depth);
            for (size_t other = 0; other < data->view_count; other++)
                seen +=
                    !data->views[other].held_out && camera_sees(&data->views[other].camera, place);
        }
    }
    return (double)seen / (double)places;
}

bool scene_frame_measure(dataset *data, mote_error *err)
{
    camera_set cameras = {allocate(data->view_count, sizeof(camera), err), 0};
    TRY(cameras.items);
    mark_outlying(data, cameras.items);
    cameras.count = gather_aims(data, cameras.items);
    bool ok = measure(data, cameras, &data->frame, err);
    data->frame.overlap = measure_overlap(data);
    free(cameras.items);
    return ok;
}
