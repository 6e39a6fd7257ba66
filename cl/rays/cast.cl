/* Casting rays through pixels, storing their colours, and averaging their gradients by photo. */
#define SCALAR_LANES
#include "base/layout.h"
#include "base/random.h"
#include "rays/table.h"

INLINE float2 clip_to_slab(float2 span, float4 origin, float4 direction, const crop_slabs *crop,
                           int i)
{
    float4 axis = (float4)(crop->x[i], crop->y[i], crop->z[i], 0.0f);
    return clip_span(span, dot_three(axis, origin), dot_three(axis, direction), crop->low[i],
                     crop->high[i]);
}

/* Without `pixels`, the rays are those of one camera's picture, in reading order from `first`. */
KERNEL cast_rays(global const ray_camera *cameras, global const ray_pixel *pixels, uint first,
                 uint width, uint count, ray_bounds bounds, crop_slabs crop, ulong key,
                 global ray *rays)
{
    uint index = get_global_id(0);
    if (index >= count)
        return;
    global const ray_camera *cam = cameras + (pixels ? pixels[index].camera : 0);
    uint row = pixels ? pixels[index].y : (first + index) / width;
    uint column = pixels ? pixels[index].x : first + index - row * width;
    float x = quotient((float)column + 0.5f - cam->cx, cam->fx);
    float y = quotient((float)row + 0.5f - cam->cy, cam->fy);
    float axial = quotient(1.0f, sqrt(fma(x, x, fma(y, y, 1.0f))));
    float4 origin = load_three(cam->position);
    float4 direction =
        axial * (x * load_three(cam->right) + y * load_three(cam->down) + load_three(cam->forward));

    float2 span = (float2)(bounds.near, 1e6f);
    span = clip_span(span, origin.x, direction.x, -bounds.half_side, bounds.half_side);
    span = clip_span(span, origin.y, direction.y, -bounds.half_side, bounds.half_side);
    span = clip_span(span, origin.z, direction.z, -bounds.half_side, bounds.half_side);
    span = clip_to_slab(span, origin, direction, &crop, 0);
    span = clip_to_slab(span, origin, direction, &crop, 1);
    span = clip_to_slab(span, origin, direction, &crop, 2);

    global ray *own = rays + index;
    store_three(origin, own->origin);
    store_three(direction, own->direction);
    store_three(0.0f, own->colour);
    own->near = span.x;
    own->far = span.y;
    own->axial = axial;
    own->jitter = pixels ? random_uniform(key, 2 * (ulong)index) : 0.5f;
    own->carry = pixels ? random_uniform(key, 2 * (ulong)index + 1) : 0.5f;
    own->step = 0;
    own->is_terminated = !(span.x < span.y && axial > 0 && is_finite(dot_three(origin, direction)));
    own->is_dropped = 0;
    own->last_kept = NO_SAMPLE;
    own->transmittance = 1;
}

KERNEL store_rays(global const ray *rays, uint first, uint count, float4 background, uint width,
                  uint height, uint stride, global float *planes)
{
    uint index = get_global_id(0);
    if (index >= count)
        return;
    uint row = (first + index) / width;
    global float *pixel = planes + (size_t)row * stride + (first + index - row * width);
    size_t plane = (size_t)stride * height;
    float4 colour = load_three(rays[index].colour) + rays[index].transmittance * background;
    pixel[0] = colour.x;
    pixel[plane] = colour.y;
    pixel[2 * plane] = colour.z;
    pixel[3 * plane] = 1 - rays[index].transmittance;
}

/* The mean of each column over each photo's rays, which lie from one of `starts` to the next. */
KERNEL average_by_photo(global const float *by_ray, global const uint *starts, uint photos,
                        uint width, global float *by_photo)
{
    uint index = get_global_id(0), photo = index / width;
    if (photo >= photos)
        return;
    float sum = 0;
    for (size_t row = starts[photo]; row < starts[photo + 1]; row++)
        sum += by_ray[row * width + (index - photo * width)];
    by_photo[index] = quotient(sum, (float)max(starts[photo + 1] - starts[photo], 1U));
}
