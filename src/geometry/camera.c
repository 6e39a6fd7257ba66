#include "geometry/camera.h"

#include "base/alloc.h"
#include "base/portable_math.h"

camera camera_reduced(const camera *full, uint32_t factor)
{
    camera reduced = *full;
    reduced.width /= factor;
    reduced.height /= factor;
    reduced.fx /= factor;
    reduced.fy /= factor;
    reduced.cx /= factor;
    reduced.cy /= factor;
    return reduced;
}

uint32_t camera_usable_factor(const camera *full, uint32_t factor)
{
    return MAX(MIN(factor, MIN(full->width, full->height)), 1);
}

static camera magnified(camera cam, double across, double down, uint32_t width, uint32_t height)
{
    cam.width = width;
    cam.height = height;
    cam.fx *= across;
    cam.cx *= across;
    cam.fy *= down;
    cam.cy *= down;
    return cam;
}

camera camera_scaled(const camera *original, double scale)
{
    return magnified(*original, scale, scale, (uint32_t)ceil(original->width * scale),
                     (uint32_t)ceil(original->height * scale));
}

camera camera_stretched(const camera *original, uint32_t width, uint32_t height)
{
    return magnified(*original, (double)width / original->width, (double)height / original->height,
                     width, height);
}

camera camera_resized(const camera *original, uint32_t width, uint32_t height)
{
    double scale = (double)height / original->height;
    camera resized = magnified(*original, scale, scale, width, height);
    /* Width is gained or lost equally on both sides. */
    resized.cx += (width - original->width * scale) / 2;
    return resized;
}

camera camera_looking_at(vec3 position, vec3 target, vec3 up, double field_of_view, uint32_t width,
                         uint32_t height)
{
    vec3 forward = vec3_unit(vec3_sub(target, position));
    if (vec3_length(forward) == 0)
        forward = (vec3){0, 0, 1};
    vec3 right = vec3_cross(forward, vec3_unit(up));
    /* Looking straight up or down, any roll is as good as another. */
    if (vec3_length(right) < 1e-9)
        right = vec3_cross(forward, fabs(forward.y) < 0.5 ? (vec3){0, 1, 0} : (vec3){0, 0, 1});
    right = vec3_unit(right);
    double focal = height / (2 * portable_tan(field_of_view / 2));
    return (camera){
        .width = width,
        .height = height,
        .fx = focal,
        .fy = focal,
        .cx = width / 2.0,
        .cy = height / 2.0,
        .right = right,
        .down = vec3_cross(forward, right),
        .forward = forward,
        .position = position,
    };
}
