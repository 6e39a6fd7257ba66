/*
 * A pinhole stretches what lies far from its axis, so a wide photo is cut into the fewest faces
 * that keep the stretch tolerable: one, halves, quarters, or a cube's.
 */
#include "dataset/photos/faces.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "geometry/lens.h"

enum {
    SPOKES = 128, /* a multiple of four, so that some run along the cuts */
    RINGS = 16,
    BISECTIONS = 24,
};

/* How far from its axis a face may see along x or y, as a tangent: 58 degrees. */
static const double max_slope = 1.6;
/* Of the photo's solid angle. A face that sees less would be a sliver. */
static const double min_share = 0.02;
/* The factor on a face's focal length. It gives a cube as many pixels round as the panorama has. */
static const double face_scale = M_PI / 4;

/* Rays all over what a photo shows. */
typedef struct ray_field {
    vec3 rays[SPOKES * RINGS];
    double weights[SPOKES * RINGS]; /* each one's share of the solid angle */
} ray_field;

/* A rectangle on a face's plane z = 1. */
typedef struct window {
    double left, right, top, bottom;
} window;

typedef struct face_spec {
    const char *name;
    vec3 side; /* for a half or quarter, the signs of its x and y, or 0; for a cube, its axis */
} face_spec;

typedef struct face_layout {
    size_t count;
    face_spec parts[4];
} face_layout;

static const face_layout layouts[] = {
    {1, {{NULL, {0, 0, 0}}}},
    {2, {{"left", {-1, 0, 0}}, {"right", {1, 0, 0}}}},
    {2, {{"down", {0, 1, 0}}, {"up", {0, -1, 0}}}},
    {4,
     {{"down-left", {-1, 1, 0}},
      {"down-right", {1, 1, 0}},
      {"up-left", {-1, -1, 0}},
      {"up-right", {1, -1, 0}}}},
};

static const face_spec cube[MAX_FACES] = {{"back", {0, 0, -1}}, {"down", {0, 1, 0}},
                                          {"front", {0, 0, 1}}, {"left", {-1, 0, 0}},
                                          {"right", {1, 0, 0}}, {"up", {0, -1, 0}}};

static vec3 tilted_ray(vec3 side, double angle)
{
    return vec3_add(vec3_scale(side, portable_sin(angle)), (vec3){0, 0, portable_cos(angle)});
}

static double angle_of_edge(const lens_camera *source, vec3 side)
{
    double inside = 0, outside = M_PI, x, y;
    for (int i = 0; i < BISECTIONS; i++) {
        double angle = (inside + outside) / 2;
        *(lens_camera_sees(source, tilted_ray(side, angle), &x, &y) ? &inside : &outside) = angle;
    }
    return outside;
}

static void sample_field(const lens_camera *source, ray_field *seen)
{
    double total = 0;
    for (size_t spoke = 0, i = 0; spoke < SPOKES; spoke++) {
        double turn = 2 * M_PI * (double)spoke / SPOKES;
        vec3 side = {portable_cos(turn), portable_sin(turn), 0};
        double edge = angle_of_edge(source, side);
        for (int ring = 0; ring < RINGS; ring++, i++) {
            double angle = edge * ring / (RINGS - 1);
            seen->rays[i] = tilted_ray(side, angle);
            total += seen->weights[i] = edge * portable_sin(angle);
        }
    }
    for (size_t i = 0; i < COUNT_OF(seen->weights); i++)
        seen->weights[i] /= total;
}

/* In the photo's axes, and upright. Looking straight up or down, it has tilted from the front. */
static camera camera_along(vec3 forward)
{
    vec3 right = vec3_unit(vec3_cross((vec3){0, 1, 0}, forward));
    if (vec3_length(right) == 0)
        right = (vec3){1, 0, 0};
    return (camera){.right = right, .down = vec3_cross(forward, right), .forward = forward};
}

static const window empty_window = {INFINITY, -INFINITY, INFINITY, -INFINITY};

static void widen(window *box, vec3 ray)
{
    *box = (window){fmin(box->left, ray.x / ray.z), fmax(box->right, ray.x / ray.z),
                    fmin(box->top, ray.y / ray.z), fmax(box->bottom, ray.y / ray.z)};
}

static bool is_within(vec3 ray, double slope)
{
    return fmax(fabs(ray.x), fabs(ray.y)) < slope * ray.z;
}

static pinhole_face face_of_window(const char *name, camera pose, window box, const camera *cam,
                                   double scale)
{
    double width = (box.right - box.left) * cam->fx * scale;
    double height = (box.bottom - box.top) * cam->fy * scale;
    /* Absurd coefficients must not ask for a picture that dwarfs the photo. */
    double room = fmin(4.0 * cam->width * cam->height, IMAGE_MAX_PIXELS / 2.0);
    double excess = fmax(sqrt(width * height / room), fmax(width, height) / IMAGE_MAX_SIDE);
    pose.width = (uint32_t)fmax(round(width / fmax(excess, 1)), 1);
    pose.height = (uint32_t)fmax(round(height / fmax(excess, 1)), 1);
    pose.fx = cam->fx * scale / fmax(excess, 1);
    pose.fy = cam->fy * scale / fmax(excess, 1);
    pose.cx = (pose.width - (box.left + box.right) * pose.fx) / 2;
    pose.cy = (pose.height - (box.top + box.bottom) * pose.fy) / 2;
    return (pinhole_face){name, pose, .has_gaps = true};
}

static bool is_on_side(vec3 ray, vec3 side)
{
    return fmin(ray.x * side.x, ray.y * side.y) > -1e-9;
}

/* Looks at the middle of the part. Fails if one pinhole cannot hold it. */
static bool cover_part(const ray_field *seen, const face_spec *spec, const camera *cam,
                       pinhole_face *result)
{
    vec3 middle = {0};
    for (size_t i = 0; i < COUNT_OF(seen->rays); i++)
        if (is_on_side(seen->rays[i], spec->side))
            middle = vec3_add_scaled(middle, seen->rays[i], seen->weights[i]);
    camera pose = camera_along(spec->name ? vec3_unit(middle) : (vec3){0, 0, 1});
    window box = empty_window;
    for (size_t i = 0; i < COUNT_OF(seen->rays); i++) {
        if (!is_on_side(seen->rays[i], spec->side))
            continue;
        vec3 ray = camera_from_world(&pose, seen->rays[i]);
        TRY(is_within(ray, max_slope));
        widen(&box, ray);
    }
    *result = face_of_window(spec->name, pose, box, cam, spec->name ? face_scale : 1);
    return true;
}

/* Cropped to what the photo shows of it. Fails if that is next to nothing. */
static bool cover_cube_face(const ray_field *seen, const face_spec *face, const camera *cam,
                            pinhole_face *result)
{
    const double overshoot = 1.4; /* so that the sparse rays reach an edge that is in the field */
    camera pose = camera_along(face->side);
    window box = empty_window;
    double share = 0;
    for (size_t i = 0; i < COUNT_OF(seen->rays); i++) {
        vec3 ray = camera_from_world(&pose, seen->rays[i]);
        if (is_within(ray, overshoot))
            widen(&box, ray);
        share += is_within(ray, 1) ? seen->weights[i] : 0;
    }
    TRY(share >= min_share);
    box = (window){fmax(box.left, -1), fmin(box.right, 1), fmax(box.top, -1), fmin(box.bottom, 1)};
    *result = face_of_window(face->name, pose, box, cam, face_scale);
    return true;
}

static size_t cover_wide_photo(const capture_frame *frame, pinhole_face *faces)
{
    const camera *cam = &frame->stored;
    lens_camera source = lens_camera_of(&frame->intrinsics.lens, cam, frame->circle);
    ray_field seen;
    sample_field(&source, &seen);
    for (const face_layout *trial = layouts; trial < layouts + COUNT_OF(layouts); trial++) {
        size_t count = 0;
        while (count < trial->count && cover_part(&seen, &trial->parts[count], cam, &faces[count]))
            count++;
        if (count == trial->count)
            return count;
    }
    size_t count = 0;
    for (size_t i = 0; i < MAX_FACES; i++)
        count += cover_cube_face(&seen, &cube[i], cam, &faces[count]);
    return count;
}

static size_t cover_panorama(const camera *cam, pinhole_face *faces)
{
    uint32_t side = MAX(MIN(cam->width / 4, cam->height), 1);
    for (size_t i = 0; i < MAX_FACES; i++) {
        camera face = camera_along(cube[i].side);
        face.width = face.height = side;
        face.fx = face.fy = face.cx = face.cy = side / 2.0;
        faces[i] = (pinhole_face){.name = cube[i].name, .camera = face};
    }
    return MAX_FACES;
}

size_t faces_plan(const capture_frame *frame, pinhole_face faces[MAX_FACES])
{
    const camera *cam = &frame->stored;
    if (!frame->is_wide) {
        faces[0] = (pinhole_face){.camera = capture_pinhole(frame)};
        return 1;
    }
    size_t count = lens_is_panoramic(&frame->intrinsics.lens) ? cover_panorama(cam, faces)
                                                              : cover_wide_photo(frame, faces);
    for (size_t i = 0; i < count; i++) {
        camera *pose = &faces[i].camera;
        pose->right = camera_to_world(cam, pose->right);
        pose->down = camera_to_world(cam, pose->down);
        pose->forward = camera_to_world(cam, pose->forward);
        pose->position = cam->position;
    }
    return count;
}

size_t faces_max_count(const raw_capture *capture)
{
    size_t bound = 0;
    for (size_t i = 0; i < capture->frame_count; i++)
        bound += capture->frames[i].is_wide ? MAX_FACES : 1;
    return bound;
}
