/*
 * Sky and exposure. With L the light of the scene, T its transmittance and g a pixel's gain, the
 * camera records g (L + T sky), or g L + T background: a background is no part of the scene.
 */
#include "imaging/vignette.h"
#include "ops/photo_layout.h"

/* A work-item's pixels of one row. Lanes in the row's padding compute garbage. */
typedef struct {
    size_t at, plane;
    vfloat shade; /* of the vignette */
    vfloat sky[3], kind;
} pixel_run;

INLINE float4 cell_colour(global const sky_cell *cells, uint index)
{
    global const float *colour = cells[index].colour;
    return (float4)(colour[0], colour[1], colour[2], 0.0f);
}

INLINE float between_centres(uint pixel, float cells_per_pixel)
{
    return clamp(((float)pixel + 0.5f) * cells_per_pixel - 0.5f, 0.0f, SKY_SIDE - 1.0f);
}

INLINE uint cell_of(uint pixel, float cells_per_pixel)
{
    return min((uint)(((float)pixel + 0.5f) * cells_per_pixel), SKY_SIDE - 1U);
}

INLINE void look_up_sky(pixel_run *run, global const sky_cell *cells, const compose_params *params,
                        uint x, uint y)
{
    global const sky_cell *own_row = cells + cell_of(y, params->cells_per_row) * SKY_SIDE;
    uint kinds = SKY_NONE, last = cell_of(x + LANES - 1, params->cells_per_column);
    for (uint i = cell_of(x, params->cells_per_column); i <= last; i++)
        kinds |= own_row[i].kind;
    if (kinds == SKY_NONE)
        return;
    float row = between_centres(y, params->cells_per_row);
    uint top = min((uint)row, SKY_SIDE - 2U);
    float values[4][LANES];
    for (uint lane = 0; lane < LANES; lane++) {
        float column = between_centres(x + lane, params->cells_per_column);
        uint left = min((uint)column, SKY_SIDE - 2U), first = top * SKY_SIDE + left;
        float4 upper = cell_colour(cells, first), lower = cell_colour(cells, first + SKY_SIDE);
        float4 across = column - (float)left;
        upper = fma(across, cell_colour(cells, first + 1) - upper, upper);
        lower = fma(across, cell_colour(cells, first + SKY_SIDE + 1) - lower, lower);
        float4 colour = fma((float4)(row - (float)top), lower - upper, upper);
        values[0][lane] = colour.x;
        values[1][lane] = colour.y;
        values[2][lane] = colour.z;
        values[3][lane] = (float)own_row[cell_of(x + lane, params->cells_per_column)].kind;
    }
    UNROLL
    for (int i = 0; i < 3; i++)
        run->sky[i] = PRIVATE_LANES(values[i]);
    run->kind = PRIVATE_LANES(values[3]);
}

INLINE pixel_run run_at(global const sky_cell *cells, const compose_params *params, uint x, uint y)
{
    pixel_run run;
    run.at = (size_t)y * params->stride + x;
    run.plane = (size_t)params->height * params->stride;
    vfloat slopes[VIGNETTE_TERMS];
    run.shade = vignette_at(params->lens, convert_vfloat((int)x + LANE_NUMBERS) + 0.5f,
                            (float)y + 0.5f, slopes);
    run.sky[0] = run.sky[1] = run.sky[2] = 0.0f;
    run.kind = (float)SKY_NONE;
    if (cells)
        look_up_sky(&run, cells, params, x, y);
    return run;
}

#define PLANE(planes, run, index) GLOBAL_LANES((planes) + (run).at + (index) * (run).plane)

/* What is seen where nothing covers a pixel. */
INLINE vfloat behind(const pixel_run *run, const compose_params *params, vfloat gain, int channel)
{
    return run->kind == (float)SKY_NONE ? (vfloat)params->background[channel]
                                        : gain * run->sky[channel];
}

/* `cells` may be null, and `picture` may be the render. */
KERNEL compose(global const float *render, global const sky_cell *restrict cells,
               compose_params params, global float *picture)
{
    uint at = (uint)get_global_id(0) * LANES;
    uint y = at / params.stride, x = at - y * params.stride;
    if (y >= params.height)
        return;
    pixel_run run = run_at(cells, &params, x, y);
    vfloat transmittance = 1 - PLANE(render, run, 3);
    UNROLL
    for (int i = 0; i < 3; i++) {
        vfloat gain = params.gain[i] * run.shade;
        vfloat light = fused(transmittance, -params.background[i], PLANE(render, run, i));
        PLANE(picture, run, i) = fused(transmittance, behind(&run, &params, gain, i), gain * light);
    }
}

/*
 * Turns the gradient by the picture into that by the render, in place. It has a plane for alpha,
 * which is added to if `has_d_alpha`.
 */
KERNEL compose_backward(global const float *restrict target, global const sky_cell *restrict cells,
                        compose_params params, uint has_d_alpha, global float *restrict gradient)
{
    uint at = (uint)get_global_id(0) * LANES;
    uint y = at / params.stride, x = at - y * params.stride;
    if (y >= params.height)
        return;
    pixel_run run = run_at(cells, &params, x, y);
    vfloat d_alpha = has_d_alpha ? PLANE(gradient, run, 3) : (vfloat)0.0f, mismatch = 0.0f;
    UNROLL
    for (int i = 0; i < 3; i++) {
        vfloat gain = params.gain[i] * run.shade;
        vfloat back = behind(&run, &params, gain, i), d_pixel = PLANE(gradient, run, i);
        PLANE(gradient, run, i) = d_pixel * gain;
        d_alpha = fused(d_pixel, fused(gain, params.background[i], -back), d_alpha);
        if (cells)
            mismatch = at_least(magnitude(PLANE(target, run, i) - at_most(back, 1.0f)), mismatch);
    }
    vint shows_sky =
        run.kind == (float)SKY_CLEAR || (run.kind == (float)SKY_EDGE && mismatch <= SKY_TOLERANCE);
    PLANE(gradient, run, 3) = d_alpha + (shows_sky ? (vfloat)params.haze_weight : (vfloat)0.0f);
}

/* The lattice is shifted in 256ths of its spacing. `mask` may be null. */
KERNEL sample_exposure(global const float *restrict render, global const float *restrict target,
                       global const uchar *restrict mask, uint mask_width, photo_sampling sampling,
                       compose_params params, uint shift_x, uint shift_y,
                       global exposure_sample *restrict samples)
{
    uint index = get_global_id(0);
    if (index >= EXPOSURE_SAMPLES)
        return;
    uint x = (index % EXPOSURE_SIDE * 256 + shift_x) * params.width / (256 * EXPOSURE_SIDE);
    uint y = (index / EXPOSURE_SIDE * 256 + shift_y) * params.height / (256 * EXPOSURE_SIDE);
    size_t at = (size_t)y * params.stride + x, plane = (size_t)params.height * params.stride;
    float transmittance = 1 - render[3 * plane + at];
    bool counts = transmittance <= 1 - LEAST_SAMPLE_ALPHA &&
                  (!mask || mask[SAMPLED_CORNER(sampling, mask_width, x, y)] == 255);
    global exposure_sample *own = samples + index;
    for (int i = 0; i < 3; i++) {
        own->light[i] = fma(transmittance, -params.background[i], render[i * plane + at]);
        own->wanted[i] = fma(transmittance, -params.background[i], target[i * plane + at]);
        counts &= target[i * plane + at] < CLIPPED_LEVEL;
    }
    own->weight = counts;
    own->x = (ushort)x;
    own->y = (ushort)y;
}
