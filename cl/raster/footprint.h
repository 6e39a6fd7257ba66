/*
 * A projected splat. With (dx, dy) the offset from its centre to a pixel's centre,
 *
 *     u = a dx,   v = b dx + c dy,   alpha = 2^(log2_opacity - u^2 - v^2).
 *
 * (a, b, c) is the Cholesky factor of the usual conic. It takes fewer operations, loses no digits
 * on long thin splats, and bounds u and v wherever the splat is visible, so that gradient sums have
 * a known range.
 */
#ifndef MOTE_CL_RASTER_FOOTPRINT_H
#define MOTE_CL_RASTER_FOOTPRINT_H

#include "base/maths.h"
#include "raster/layout.h"

#ifdef FAMILY_CPU
#define TILE_WIDTH CPU_TILE_WIDTH
#define TILE_HEIGHT CPU_TILE_HEIGHT
#else
#define TILE_WIDTH GPU_TILE_WIDTH
#define TILE_HEIGHT GPU_TILE_HEIGHT
#endif

/* A program that is built for several numbers of planes defines this first; see layout.h. */
#ifndef PLANES
#define PLANES COLOUR_CHANNELS
#endif
#define EXTRA_CHANNELS (PLANES > FIRST_EXTRA_PLANE ? PLANES - FIRST_EXTRA_PLANE : 0)
#define CHANNELS (COLOUR_CHANNELS + EXTRA_CHANNELS)
#define HAS_ALPHA_GRADIENT (PLANES > ALPHA_PLANE)
#define SCREEN_SUMS (SUM_EXTRA + EXTRA_CHANNELS)
#define CPU_SUM_ROW CPU_SUM_ROW_WITH(EXTRA_CHANNELS)

#define FOR_EACH_CHANNEL(channel) \
    UNROLL                        \
    for (int channel = 0; channel < CHANNELS; channel++)

INLINE int plane_of(int channel)
{
    return channel < COLOUR_CHANNELS ? channel : channel + 1;
}

INLINE int sum_of(int channel)
{
    return channel < COLOUR_CHANNELS ? SUM_COLOUR + channel : SUM_EXTRA + channel - COLOUR_CHANNELS;
}

INLINE float load_splat_channel(global const float *colours, global const float *extras,
                                size_t splat, int channel)
{
    return channel < COLOUR_CHANNELS ? colours[COLOUR_CHANNELS * splat + channel]
                                     : extras[EXTRA_CHANNELS * splat + channel - COLOUR_CHANNELS];
}

/* Extra channels are blended over zero. */
INLINE float background_of(float4 colour, int channel)
{
    return channel == 0 ? colour.x : channel == 1 ? colour.y : channel == 2 ? colour.z : 0.0f;
}

typedef struct {
    float x, y, a, b, c, log2_opacity;
    float reach;    /* the length of (u, v) just beyond MIN_ALPHA, or a cutoff; zero if culled */
    float extent_y; /* half the height of that ellipse, in pixels */
} __attribute__((aligned(16))) footprint;

#define MIN_ALPHA (1.0f / 255)
#define LOG2_MIN_ALPHA (-7.99435344f)
#define MAX_ALPHA 0.999f

/* In pixels: what spans are widened by, against rounding. */
#define SLACK 0.02f

/* Zero where the splat is too faint to blend. `power` is log2_opacity - u^2 - v^2. */
INLINE vfloat alpha_of(vfloat power)
{
    return at_most(power >= LOG2_MIN_ALPHA ? quick_exp2(power) : (vfloat)0.0f, MAX_ALPHA);
}

/* A splat's channels dotted with a pixel's gradient. */
INLINE vfloat dot_with_gradient(const float channels[CHANNELS], const vfloat gradient[CHANNELS])
{
    vfloat dot = gradient[CHANNELS - 1] * channels[CHANNELS - 1];
    UNROLL
    for (int i = CHANNELS - 2; i >= 0; i--)
        dot = fused(gradient[i], channels[i], dot);
    return dot;
}

/*
 * Loads a pixel's gradient, and returns the finished pixel dotted with it. Alpha is one less the
 * final transmittance, so its gradient counts as a background's would, and costs the splats
 * nothing.
 */
INLINE vfloat load_gradient(vfloat gradient[CHANNELS], global const float *picture,
                            global const float *d_picture, size_t plane)
{
    vfloat dot = 0.0f;
#if HAS_ALPHA_GRADIENT
    dot = GLOBAL_LANES(d_picture + ALPHA_PLANE * plane) *
          (GLOBAL_LANES(picture + ALPHA_PLANE * plane) - 1.0f);
#endif
    FOR_EACH_CHANNEL (i) {
        gradient[i] = GLOBAL_LANES(d_picture + plane_of(i) * plane);
        dot = fused(gradient[i], GLOBAL_LANES(picture + plane_of(i) * plane), dot);
    }
    return dot;
}

/*
 * The gradient by log(alpha) of a pixel, sum(c_i alpha_i T_i) in Kerbl et al. (2023), eq. 3.
 *
 * The backward pass runs front to back and repeats the forward pass's decisions, so nothing is
 * stored between them. `behind` starts as the finished pixel dotted with its gradient, and each
 * splat subtracts its part. `odds` is alpha / (alpha - 1). A capped alpha passes no gradient, which
 * is left to the caller.
 */
INLINE vfloat log_alpha_gradient(vfloat odds, vfloat weight, vfloat dot, vfloat *behind)
{
    vfloat own = weight * dot;
    *behind -= own;
    return fused(*behind, odds, own);
}

/* An element of the screen sums, which layout.h names. */
#ifdef FAMILY_CPU
typedef float screen_sum;
#else
typedef long screen_sum;
#endif

/* `unit` is the value of one unit in the table. */
INLINE vfloat load_sum(global const screen_sum *sums, float unit, lane_rows rows, uint which)
{
#ifdef FAMILY_CPU
    return load_column(sums, rows, CPU_SUM_ROW, which) * unit;
#else
    return (float)sums[rows.first * SCREEN_SUMS + which] * unit;
#endif
}

INLINE void load_sums(vfloat all[SCREEN_SUMS], global const screen_sum *sums, float unit,
                      lane_rows rows)
{
#ifdef FAMILY_CPU
    vfloat row[CPU_SUM_ROW];
    UNROLL
    for (int i = 0; i < CPU_SUM_ROW; i += 4)
        load_four_columns(row + i, sums, rows, CPU_SUM_ROW, i);
    UNROLL
    for (int i = 0; i < SCREEN_SUMS; i++)
        all[i] = row[i] * unit;
#else
    UNROLL
    for (int i = 0; i < SCREEN_SUMS; i++)
        all[i] = load_sum(sums, unit, rows, i);
#endif
}

/* Whether any pixel passed the splat a gradient: it was neither culled nor hidden. */
INLINE vint was_reached(vfloat red_sum, vfloat green_sum, vfloat blue_sum)
{
    return red_sum != 0.0f || green_sum != 0.0f || blue_sum != 0.0f;
}

/* One splat's overflow must not spoil its optimiser state, and culled ones compute garbage. */
INLINE vfloat usable(vfloat gradient, vint visible)
{
    return visible && is_finite(gradient) ? gradient : (vfloat)0.0f;
}

#endif
