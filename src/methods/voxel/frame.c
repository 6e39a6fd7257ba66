/* What kind of scene a capture is, and so the lattice's place in the world and its shape. */
#include "base/alloc.h"
#include "methods/voxel/voxel.h"

#include <float.h>

#define WIDEST_NDC 4.0
/* Of a 360 scene, whose box is wider: the box_size that an object has. */
#define SUBJECT_SIZE 0.75

/* The near plane stands this much of the way to the nearest thing. */
#define NEAR_PLANE_SHARE 0.75
/* Forward-facing cameras look within 35 degrees of their mean, from well behind the near plane. */
#define LEAST_AGREEMENT 0.82
#define FURTHEST_FORWARD 0.5

enum {
    STRAY_POINTS_IN_HUNDRED = 1,
    BISECTIONS = 40,
};

static vec3 mean_forward(const dataset *data)
{
    vec3 sum = {0};
    for (size_t i = 0; i < data->view_count; i++)
        if (view_is_typical(&data->views[i]))
            sum = vec3_add(sum, data->views[i].camera.forward);
    return vec3_length(sum) > 0 ? vec3_unit(sum) : data->views[0].camera.forward;
}

static double depth_of(const dataset *data, vec3 forward, vec3 point)
{
    return vec3_dot(vec3_sub(point, data->frame.centre), forward);
}

static const camera *middle_camera(const dataset *data)
{
    const camera *middle = &data->views[0].camera;
    double least = INFINITY;
    for (size_t i = 0; i < data->view_count; i++) {
        double distance = vec3_length(vec3_sub(data->views[i].camera.position, data->frame.centre));
        if (view_is_typical(&data->views[i]) && distance < least) {
            least = distance;
            middle = &data->views[i].camera;
        }
    }
    return middle;
}

/* The first percentile of the depths of the points that the middle camera sees. Zero if none. */
static double depth_of_points(const dataset *data, vec3 forward)
{
    const camera *cam = middle_camera(data);
    double low = 0, high = 0;
    size_t ahead = 0;
    for (size_t i = 0; i < data->point_count; i++) {
        vec3 point = data->points[i].position;
        double depth = camera_sees(cam, point) ? depth_of(data, forward, point) : 0;
        ahead += depth > 0;
        high = fmax(high, depth);
    }
    for (int round = 0; round < BISECTIONS; round++) {
        double middle = (low + high) / 2;
        size_t nearer = 0;
        for (size_t i = 0; i < data->point_count; i++) {
            vec3 point = data->points[i].position;
            double depth = camera_sees(cam, point) ? depth_of(data, forward, point) : 0;
            nearer += depth > 0 && depth < middle;
        }
        *(100 * nearer > STRAY_POINTS_IN_HUNDRED * ahead ? &high : &low) = middle;
    }
    return low;
}

static double near_plane_depth(const dataset *data, vec3 forward, double near_depth)
{
    double nearest = near_depth > 0 ? near_depth : data->stated_near_depth;
    if (!(nearest > 0))
        nearest = depth_of_points(data, forward);
    if (!(nearest > 0))
        nearest = fmax(depth_of(data, forward, data->frame.focus) / 2, data->frame.radius);
    return NEAR_PLANE_SHARE * nearest;
}

scene_kind voxel_choose_scene(const dataset *data, double near_depth)
{
    if (data->is_cut_out)
        return SCENE_OBJECT;
    vec3 forward = mean_forward(data);
    double limit = FURTHEST_FORWARD * near_plane_depth(data, forward, near_depth);
    for (size_t i = 0; i < data->view_count; i++) {
        const camera *cam = &data->views[i].camera;
        if (view_is_typical(&data->views[i]) &&
            (vec3_dot(cam->forward, forward) < LEAST_AGREEMENT ||
             depth_of(data, forward, cam->position) > limit))
            return SCENE_360;
    }
    return SCENE_FORWARD;
}

static ray_space space_of(const voxel_model *model)
{
    return (ray_space){model->host->origin, model->frame.unit, model->frame.axes};
}

/* At right angles to both, or if they are in line to the first. */
static vec3 across(vec3 first, vec3 second)
{
    vec3 normal = vec3_cross(first, second);
    if (vec3_length(normal) < 1e-3)
        normal = vec3_cross(first, fabs(first.x) < 0.7 ? (vec3){1, 0, 0} : (vec3){0, 1, 0});
    return vec3_unit(normal);
}

static void take_in(world_box *box, double x, double y)
{
    x = fmin(fmax(x, -WIDEST_NDC), WIDEST_NDC);
    y = fmin(fmax(y, -WIDEST_NDC), WIDEST_NDC);
    box->low = (vec3){fmin(box->low.x, x), fmin(box->low.y, y), box->low.z};
    box->high = (vec3){fmax(box->high.x, x), fmax(box->high.y, y), box->high.z};
}

/* Each corner of a picture is a line from the near plane to infinity. */
static void take_in_view(const voxel_model *model, const camera *original, world_box *box)
{
    const voxel_frame *frame = &model->frame;
    camera cam = ray_space_camera(space_of(model), original);
    vec3 eye = vec3_scale(cam.position, 1 / frame->unit);
    for (unsigned corner = 0; corner < 4; corner++) {
        vec3 path =
            camera_to_world(&cam, (vec3){((corner & 1 ? cam.width : 0) - cam.cx) / cam.fx,
                                         ((corner & 2 ? cam.height : 0) - cam.cy) / cam.fy, 1});
        path = vec3_scale(path, 1 / fmax(path.z, 1e-6));
        vec3 near = vec3_add(eye, vec3_scale(path, fmax(1 - eye.z, 0)));
        take_in(box, frame->ndc[0] * path.x, frame->ndc[1] * path.y);
        take_in(box, frame->ndc[0] * near.x / near.z, frame->ndc[1] * near.y / near.z);
    }
}

static void place_forward(voxel_model *model, const dataset *data)
{
    voxel_frame *frame = &model->frame;
    vec3 forward = mean_forward(data), right = across(forward, data->frame.up);
    size_t first = 0;
    while (data->views[first].held_out)
        first++;
    const camera *cam = &data->views[first].camera;
    model->host->origin = data->frame.centre;
    *frame = (voxel_frame){{right, vec3_cross(forward, right), forward},
                           near_plane_depth(data, forward, model->settings.near_depth),
                           .ndc = {2 * cam->fx / cam->width, 2 * cam->fy / cam->height}};
    world_box seen = {{-0.5, -0.5, -1}, {0.5, 0.5, 1}};
    for (size_t i = first; i < data->view_count; i++)
        if (!data->views[i].held_out)
            take_in_view(model, &data->views[i].camera, &seen);
    frame->centre = vec3_scale(vec3_add(seen.low, seen.high), 0.5);
    frame->radius = vec3_sub(seen.high, frame->centre);
    /* Depths from 1 to 4 take three quarters of the lattice. The margin comes on top. */
    frame->subject =
        cube_about(vec3_add(data->frame.centre, vec3_scale(forward, 2.5 * frame->unit)),
                   MESH_BOUNDS_MARGIN * 3 * frame->unit);
}

void voxel_place(voxel_model *model, const dataset *data)
{
    if (model->settings.scene == SCENE_FORWARD) {
        place_forward(model, data);
        return;
    }
    ray_space box = ray_space_fit(data, model->settings.box_size);
    model->host->origin = box.centre;
    model->frame = (voxel_frame){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
                                 box.side / 2,
                                 .radius = {1, 1, 1},
                                 .subject = cube_about(box.centre, box.side)};
    if (model->settings.scene == SCENE_OBJECT)
        return;
    /* The spheres' poles go where cameras seldom look, and a floor lies along the cells. */
    vec3 down = vec3_scale(data->frame.up, -1), right = across(down, (vec3){0, 0, 1});
    model->frame.axes[0] = right;
    model->frame.axes[1] = down;
    model->frame.axes[2] = vec3_cross(right, down);
    model->frame.subject =
        cube_about(box.centre, ray_space_fit(data, MESH_BOUNDS_MARGIN * SUBJECT_SIZE).side);
}

static bool are_square(const vec3 axes[3])
{
    for (size_t i = 0; i < 3; i++)
        TRY(vec3_length(vec3_sub(vec3_cross(axes[i], axes[(i + 1) % 3]), axes[(i + 2) % 3])) <
            1e-6);
    return vec3_length(axes[0]) > 0.5;
}

static bool has_volume(vec3 size)
{
    return size.x > 0 && size.y > 0 && size.z > 0 && isfinite(vec3_length(size));
}

bool voxel_frame_is_sound(const voxel_model *model)
{
    const voxel_frame *frame = &model->frame;
    bool is_forward = model->settings.scene == SCENE_FORWARD;
    for (size_t i = 0; i < COUNT_OF(frame->ndc); i++)
        TRY(is_forward ? frame->ndc[i] >= FLT_MIN && frame->ndc[i] <= FLT_MAX : frame->ndc[i] == 0);
    return are_square(frame->axes) && frame->unit > 0 && has_volume(frame->radius) &&
           fmax(vec3_length(frame->centre), vec3_length(frame->radius)) < 2 * WIDEST_NDC &&
           has_volume(vec3_sub(frame->subject.high, frame->subject.low));
}

ray_region voxel_region(const voxel_model *model, const crop_box *crop)
{
    const voxel_settings *settings = &model->settings;
    float half_side =
        settings->scene == SCENE_FORWARD ? 1e6F : (float)(1U << (model->lattice.cascades - 1));
    return (ray_region){space_of(model),
                        {half_side, (float)settings->near_plane},
                        crop_slabs_of(crop, model->host->origin)};
}

static int whole_blocks(double cells)
{
    return BLOCK_SIDE * (int)ceil(fmax(cells, 1) / BLOCK_SIDE);
}

lattice_shape voxel_lattice_at(const voxel_model *model, int64_t resolution)
{
    const voxel_frame *frame = &model->frame;
    int side = whole_blocks((double)resolution);
    if (model->settings.scene != SCENE_FORWARD)
        return (lattice_shape){side, side, side, model->lattice.cascades};
    /* Cells are square in the pictures. */
    double width = frame->radius.x / frame->ndc[0], height = frame->radius.y / frame->ndc[1];
    return (lattice_shape){
        whole_blocks(side * fmin(width / height, 1)), whole_blocks(side * fmin(height / width, 1)),
        whole_blocks((double)MIN(resolution, model->settings.depth_resolution)), 1};
}
