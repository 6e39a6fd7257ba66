/* Exposure, background and loss for one ray, fused into the kernel that renders backward. */
#ifndef MOTE_CL_LOSS_RAY_LOSS_H
#define MOTE_CL_LOSS_RAY_LOSS_H

#include "base/fixed_point.h"
#include "base/random.h"
#include "imaging/vignette.h"
#include "loss/layout.h"
#include "rays/table.h"

/* Where a photo shows sky it counts as transparent, and a random colour keeps the scene out. */
INLINE float4 background_of(global const ray_pixel *pixel, ray_loss rules, ulong key, ulong index)
{
    if (pixel->sky_kind == SKY_BEHIND)
        return (float4)(pixel->sky[0], pixel->sky[1], pixel->sky[2], 0.0f) * (1.0f / 255);
    if (rules.grey >= 0 && pixel->sky_kind == SKY_NONE)
        return rules.grey;
    return (float4)(random_uniform(key, 3 * index), random_uniform(key, 3 * index + 1),
                    random_uniform(key, 3 * index + 2), 0.0f);
}

INLINE float4 target_of(global const ray_pixel *pixel, float4 background)
{
    if (pixel->sky_kind == SKY_CLEAR)
        return background;
    float4 photo = (float4)(pixel->rgba[0], pixel->rgba[1], pixel->rgba[2], 0.0f) * (1.0f / 255);
    return background + (photo - background) * ((float)pixel->rgba[3] * (1.0f / 255));
}

INLINE void store_error(global ray_pixel *pixel, float4 error)
{
    float4 units = clamp(error, -1.0f, 1.0f) * ERROR_UNITS;
    pixel->error[0] = (short)units.x;
    pixel->error[1] = (short)units.y;
    pixel->error[2] = (short)units.z;
    pixel->has_error = 1;
}

/* What a method's kernel passes on to ray_loss_backward(). */
#define RAY_LOSS_PARAMETERS                                                       \
    global ray_pixel *pixels, global const ray_camera *cameras, ray_loss rules,   \
        ulong background_key, volatile global uint *totals, global float *by_ray, \
        uint by_ray_width
#define RAY_LOSS_ARGUMENTS pixels, cameras, rules, background_key, totals, by_ray, by_ray_width

/* What differs between methods. */
typedef struct {
    float weight;                     /* of the ray */
    float loss_scale, gradient_scale; /* of the sum over its channels */
    bool rounds_once;                 /* in adding the background; each method keeps its own bits */
} ray_weights;

typedef struct {
    float4 background, pixel; /* the pixel is the exposed colour over the background */
    float4 d_pixel, d_colour;
} ray_gradients;

/*
 * Adds the ray's loss to the totals: twice Huber's, so the squared error up to huber_delta. Stores
 * its error, and the gradient by its photo's exposure unless `by_ray` is null.
 */
INLINE ray_gradients ray_loss_backward(uint index, float4 colour, float transmittance,
                                       ray_weights weights, RAY_LOSS_PARAMETERS)
{
    ray_gradients result;
    global const ray_camera *cam = cameras + pixels[index].camera;
    float slopes[VIGNETTE_TERMS];
    float shade = vignette_at(cam->lens, pixels[index].x + 0.5f, pixels[index].y + 0.5f, slopes);
    float4 gain = load_three(cam->gain) * shade;
    result.background = background_of(pixels + index, rules, background_key, index);
    result.pixel = weights.rounds_once
                       ? fma((float4)transmittance, result.background, gain * colour)
                       : gain * colour + transmittance * result.background;
    float4 error = result.pixel - target_of(pixels + index, result.background);
    float4 bounded = clamp(error, -rules.huber_delta, rules.huber_delta);
    float loss = weights.weight * dot_three(bounded, 2 * error - bounded) * weights.loss_scale;
    if (is_finite(loss))
        fixed_add(totals + 2 * (size_t)RAY_LOSS_SUM, loss * rules.units_per_loss);
    else
        atomic_or(totals + 2 * (size_t)RAY_LOSS_FAULTS, 1);

    if (weights.weight > 0 && is_finite(loss))
        store_error(pixels + index, error);
    result.d_pixel = 2 * weights.weight * weights.gradient_scale * bounded;
    result.d_colour = result.d_pixel * gain;
    if (!by_ray)
        return result;
    global float *row = by_ray + (size_t)index * by_ray_width;
    store_three(result.d_colour * colour, row + BY_LOG_GAIN);
    for (int i = 0; i < VIGNETTE_TERMS; i++)
        row[BY_VIGNETTE + i] =
            dot_three(result.d_pixel * load_three(cam->gain), colour) * slopes[i];
    return result;
}

#endif
