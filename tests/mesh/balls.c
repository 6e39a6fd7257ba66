#include "mesh/balls.h"

#include "base/alloc.h"

#define GOLDEN_ANGLE 2.399963229728653

vec3 ball_colour(vec3 normal)
{
    return vec3_add((vec3){0.5, 0.5, 0.5}, vec3_scale(normal, 0.4));
}

/* The lens is off centre and its pixels are not square, so that no mix-up of axes cancels out. */
static camera camera_at(const ball_scene *scene, uint32_t index)
{
    ball subject = scene->balls[0];
    double height = 1 - 2 * (index + 0.5) / scene->cameras, across = sqrt(1 - height * height);
    vec3 way = {across * cos(GOLDEN_ANGLE * index), across * sin(GOLDEN_ANGLE * index), height};
    camera cam = camera_looking_at(vec3_add(subject.centre, vec3_scale(way, 6 * subject.radius)),
                                   subject.centre, (vec3){0, 0, 1}, 0.7, 200, 150);
    cam.fx *= 1.1;
    cam.cx += 9;
    cam.cy -= 5;
    return cam;
}

/* In lengths of `sight`; infinite for a miss. */
static double depth_of(ball target, vec3 eye, vec3 sight)
{
    vec3 offset = vec3_sub(target.centre, eye);
    double length = vec3_dot(sight, sight), middle = vec3_dot(offset, sight) / length;
    double half =
        middle * middle - (vec3_dot(offset, offset) - target.radius * target.radius) / length;
    return half > 0 && middle > 0 ? middle - sqrt(half) : INFINITY;
}

static void draw_pixel(const ball_scene *scene, vec3 eye, vec3 sight, surface_pixel *pixel)
{
    /* Short of opaque, so that values must be divided by it. */
    const double alpha = 0.8;
    double nearest = INFINITY;
    *pixel = (surface_pixel){0};
    for (size_t i = 0; i < COUNT_OF(scene->balls); i++) {
        double depth = depth_of(scene->balls[i], eye, sight);
        if (depth >= nearest)
            continue;
        nearest = depth;
        vec3 hit = vec3_add(vec3_sub(eye, scene->balls[i].centre), vec3_scale(sight, depth));
        depth += scene->discord * sin(1000 * eye.z);
        vec3_store(vec3_scale(ball_colour(vec3_unit(hit)), alpha), pixel->colour);
        pixel->alpha = (float)alpha;
        pixel->depth = (float)(alpha * depth);
    }
}

static bool draw(void *model, const camera *cam, bool wants_colour, surface_pixel *pixels,
                 mote_error *err)
{
    (void)wants_colour, (void)err;
    for (uint32_t y = 0; y < cam->height; y++) {
        for (uint32_t x = 0; x < cam->width; x++, pixels++) {
            vec3 sight = {(x + 0.5 - cam->cx) / cam->fx, (y + 0.5 - cam->cy) / cam->fy, 1};
            draw_pixel(model, cam->position, camera_to_world(cam, sight), pixels);
        }
    }
    return true;
}

surface_source ball_views(ball_scene *scene)
{
    for (uint32_t i = 0; i < scene->cameras; i++)
        scene->placed[i] = camera_at(scene, i);
    return (surface_source){scene,
                            draw,
                            scene->placed,
                            scene->cameras - scene->missing,
                            .subject =
                                cube_about(scene->balls[0].centre, 4 * scene->balls[0].radius),
                            .up = {0, 0, 1}};
}
