/* The MCMC strategy (Kheradmand et al. 2024): relocation by opacity, and noise. */
#define SCALAR_LANES
#include "base/random.h"
#include "base/vec3.h"
#include "ops/layout.h"

/* More copies than this are shaped as this many are. */
#define MOST_COPIES 51
/* Beyond this the alternating sum below loses its digits. */
#define MOST_OPACITY 0.9999f
/* Noise is at half strength at this opacity, and fades this steeply above it. */
#define NOISE_OPACITY 0.005f
#define NOISE_STEEPNESS 100.0f

/* Integer weights, so that their scan is exact. A splat starts with one row, or none if dead. */
KERNEL mcmc_weights(global const float *logits, uint count, float dead_opacity, float units,
                    global uint *weights, global uint *row_counts)
{
    size_t splat = get_global_id(0);
    if (splat >= count)
        return;
    float opacity = sigmoid(logits[splat]);
    bool lives = opacity > dead_opacity;
    weights[splat] = lives ? max((uint)(opacity * units), 1U) : 0;
    row_counts[splat] = lives;
}

/* `weights` has been scanned. Each item adds a row to the splat that it samples. */
KERNEL mcmc_sample(global const uint *weights, uint count, uint draws, ulong key,
                   global uint *row_counts)
{
    if (get_global_id(0) >= draws)
        return;
    uint drawn = mul_hi((uint)(random_bits(key, get_global_id(0)) >> 32), weights[count]);
    uint low = 0, high = count - 1;
    while (low < high) {
        uint middle = low + (high - low) / 2;
        if (weights[middle + 1] <= drawn)
            low = middle + 1;
        else
            high = middle;
    }
    atomic_inc(&row_counts[low]);
}

KERNEL mcmc_copy_counts(global const uint *row_counts, uint count, global uint *starts)
{
    if (get_global_id(0) < count)
        starts[get_global_id(0)] = row_counts[get_global_id(0)];
}

/* The paper's eq. 9: the opacity and size with which a splat's stacked copies look as it did. */
KERNEL mcmc_relocate(global const uint *row_counts, uint count, float least_opacity,
                     global float *logits, global float *log_scales)
{
    size_t splat = get_global_id(0);
    if (splat >= count || row_counts[splat] < 2)
        return;
    uint copies = min(row_counts[splat], (uint)MOST_COPIES);
    float whole = at_most(sigmoid(logits[splat]), MOST_OPACITY);
    float each = 1.0f - exponential(quotient(LN_2 * logarithm2(1.0f - whole), copies));
    /* The integral of the stack along a line through its centre, against that of one Gaussian. */
    float term = -1, integral = 0;
    for (uint k = 1; k <= copies; k++) {
        term *= quotient(-each * (copies - k + 1), k);
        integral += quotient(term, sqrt((float)k));
    }
    float log_growth = integral > 0 ? LN_2 * logarithm2(quotient(whole, integral)) : 0.0f;
    vstore3(vload3(splat, log_scales) + log_growth, splat, log_scales);
    logits[splat] = logit(within(each, at_least(least_opacity, 1e-6f), MOST_OPACITY));
}

KERNEL mcmc_map(global const uint *row_counts, global const uint *starts, uint count,
                uint renews_sources, global uint *sources)
{
    uint splat = get_global_id(0);
    if (splat >= count)
        return;
    uint rows = row_counts[splat];
    for (uint i = 0; i < rows; i++)
        sources[starts[splat] + i] = i || (renews_sources && rows > 1) ? splat | ROW_IS_NEW : splat;
}

/* The Langevin noise: adds the splat's covariance times a normal deviate. */
KERNEL mcmc_add_noise(global float *means, global const float *log_scales,
                      global const float *rotations, global const float *logits, uint count,
                      ulong key, float strength)
{
    lane_rows rows = rows_of_item(count);
    if (!has_rows(rows))
        return;
    size_t splat = rows.first;
    float exponent = NOISE_STEEPNESS * (NOISE_OPACITY - sigmoid(logits[splat]));
    /* Most splats are opaque, and their noise would be lost in rounding. */
    if (exponent < -30.0f)
        return;
    vec3 noise = make_vec3(random_normal(key, 3 * splat), random_normal(key, 3 * splat + 1),
                           random_normal(key, 3 * splat + 2));
    noise = vec3_scale(noise, strength * sigmoid(exponent));
    vec3 axes[3];
    rotated_axes(load_rotation(rotations, rows), axes);
    vec3 mean = load_vec3(means, rows);
    UNROLL
    for (uint axis = 0; axis < 3; axis++) {
        float variance = exponential(2 * log_scales[3 * splat + axis]);
        mean = vec3_add(mean, vec3_scale(axes[axis], variance * vec3_dot(axes[axis], noise)));
    }
    if (is_finite(mean.x + mean.y + mean.z))
        vstore3((float3)(mean.x, mean.y, mean.z), splat, means);
}
