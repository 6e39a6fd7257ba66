/*
 * The directions of a keypoint, and a descriptor for each: Lowe 2004, with the roots of
 * Arandjelovic and Zisserman 2012. A work-group takes a keypoint. In the cpu family that is a
 * single item, whose vectors run over the bins of a histogram.
 *
 * Gradients are taken in a patch that is resampled to the keypoint's size and direction. Each bin
 * then gathers its own sum, so there is no angle to compute, and no sum without a fixed order.
 */
#include "base/maths.h"
#include "sfm/layout.h"

#define DIRECTION_SIDE (2 * DIRECTION_REACH + 3)
#define SAMPLES ((DESCRIPTOR_CELLS + 1) * CELL_SPACING)
#define SIDE (SAMPLES + 2)
#define ROW_BINS (DESCRIPTOR_CELLS * CELL_BINS)

#if LANES == 1
#define LOAD_LANES(pointer) (*(pointer))
#define STORE_LANES(value, pointer) (*(pointer) = (value))
#define synchronise() local_barrier()
#else
#define LOAD_LANES(pointer) vload8(0, pointer)
#define STORE_LANES(value, pointer) vstore8(value, 0, pointer)
#define synchronise() ((void)0)
#endif

/* The sine of each bin's direction. Its cosine lies a quarter of a turn further on. */
constant float direction_sines[DIRECTION_BINS * 5 / 4] = {0,
                                                          0.195090322f,
                                                          0.382683432f,
                                                          0.555570233f,
                                                          0.707106781f,
                                                          0.831469612f,
                                                          0.923879533f,
                                                          0.98078528f,
                                                          1,
                                                          0.98078528f,
                                                          0.923879533f,
                                                          0.831469612f,
                                                          0.707106781f,
                                                          0.555570233f,
                                                          0.382683432f,
                                                          0.195090322f,
                                                          0,
                                                          -0.195090322f,
                                                          -0.382683432f,
                                                          -0.555570233f,
                                                          -0.707106781f,
                                                          -0.831469612f,
                                                          -0.923879533f,
                                                          -0.98078528f,
                                                          -1,
                                                          -0.98078528f,
                                                          -0.923879533f,
                                                          -0.831469612f,
                                                          -0.707106781f,
                                                          -0.555570233f,
                                                          -0.382683432f,
                                                          -0.195090322f,
                                                          0,
                                                          0.195090322f,
                                                          0.382683432f,
                                                          0.555570233f,
                                                          0.707106781f,
                                                          0.831469612f,
                                                          0.923879533f,
                                                          0.98078528f};
constant float cell_sines[CELL_BINS * 5 / 4] = {
    0, 0.707106781f, 1, 0.707106781f, 0, -0.707106781f, -1, -0.707106781f, 0, 0.707106781f};
/* Gaussians of 1.5 sigmas, and of two cells. */
constant float direction_window[2 * DIRECTION_REACH + 1] = {
    0.0111089965f, 0.0439369336f, 0.135335283f, 0.324652467f, 0.60653066f,   0.882496903f, 1,
    0.882496903f,  0.60653066f,   0.324652467f, 0.135335283f, 0.0439369336f, 0.0111089965f};
constant float descriptor_window[SAMPLES] = {
    0.494069974f, 0.568671054f, 0.644388725f, 0.71886757f,  0.78952157f,
    0.853676361f, 0.908733756f, 0.9523448f,   0.982575469f, 0.998048781f,
    0.998048781f, 0.982575469f, 0.9523448f,   0.908733756f, 0.853676361f,
    0.78952157f,  0.71886757f,  0.644388725f, 0.568671054f, 0.494069974f};

/* A square about the keypoint, whose rows run along a unit vector. */
INLINE void sample_patch(global const float *pyramid, sift_keypoint key, float2 along, uint side,
                         local float *patch)
{
    float2 step = along * (key.sigma * PATCH_SPACING);
    FOR_EACH_LANE (i, side * side) {
        uint row = i / side;
        float u = (float)(i % side) - 0.5f * (float)(side - 1);
        float v = (float)row - 0.5f * (float)(side - 1);
        float x = fma(u, step.x, fma(-v, step.y, key.x)), y = fma(u, step.y, fma(v, step.x, key.y));
        int left = (int)x, top = (int)y;
        if (x < 0 || y < 0 || left > (int)key.plane.width - 2 || top > (int)key.plane.height - 2) {
            x = clamp(x, 0.0f, (float)(key.plane.width - 1));
            y = clamp(y, 0.0f, (float)(key.plane.height - 1));
            left = min((int)x, (int)key.plane.width - 2);
            top = min((int)y, (int)key.plane.height - 2);
        }
        global const float *above = pyramid + (key.plane.first + top * key.plane.stride + left);
        global const float *below = above + key.plane.stride;
        float upper = fma(x - (float)left, above[1] - above[0], above[0]);
        float lower = fma(x - (float)left, below[1] - below[0], below[0]);
        patch[i] = fma(y - (float)top, lower - upper, upper);
    }
}

/* A sample's gradient along a direction. It falls to zero at the angle whose cotangent is given. */
INLINE vfloat share_of_gradient(local const float *sample, int side, vfloat cosine, vfloat sine,
                                float cotangent)
{
    float x = sample[1] - sample[-1], y = sample[side] - sample[-side];
    vfloat along = fused(x, cosine, y * sine), across = fused(y, cosine, -x * sine);
    return at_least(fused(-cotangent, magnitude(across), along), 0.0f);
}

INLINE void sum_directions(local const float *patch, local float *rows, local float *histogram)
{
    const int count = 2 * DIRECTION_REACH + 1;
    FOR_EACH_LANE (lane, count * DIRECTION_BINS / LANES) {
        uint first = lane * LANES, bin = first % DIRECTION_BINS, y = first / DIRECTION_BINS;
        vfloat sine = LOAD_LANES(direction_sines + bin);
        vfloat cosine = LOAD_LANES(direction_sines + bin + DIRECTION_BINS / 4), sum = 0;
        UNROLL
        for (int x = 0; x < count; x++)
            sum = fused(direction_window[x],
                        share_of_gradient(&patch[(y + 1) * DIRECTION_SIDE + x + 1], DIRECTION_SIDE,
                                          cosine, sine, DIRECTION_SHARPNESS),
                        sum);
        STORE_LANES(sum, rows + first);
    }
    synchronise();
    FOR_EACH_LANE (lane, DIRECTION_BINS / LANES) {
        uint first = lane * LANES;
        vfloat sum = 0;
        UNROLL
        for (int y = 0; y < count; y++)
            sum = fused(direction_window[y], LOAD_LANES(&rows[y * DIRECTION_BINS + first]), sum);
        STORE_LANES(sum, histogram + first);
    }
    synchronise();
}

/* The highest peak from `least` up, but for one; or -1. */
INLINE int find_peak(local const float *histogram, float least, int other)
{
    int best = -1;
    for (int i = 0; i < DIRECTION_BINS; i++) {
        /* NOLINTNEXTLINE(clang-analyzer-core.UndefinedBinaryOperatorResult): others have set it */
        if (i != other && histogram[i] > least &&
            histogram[i] > histogram[(i + DIRECTION_BINS - 1) % DIRECTION_BINS] &&
            histogram[i] >= histogram[(i + 1) % DIRECTION_BINS]) {
            least = histogram[i];
            best = i;
        }
    }
    return best;
}

/* At the top of the parabola through the peak. */
INLINE float2 direction_of_peak(local const float *histogram, int peak)
{
    float before = histogram[(peak + DIRECTION_BINS - 1) % DIRECTION_BINS];
    float after = histogram[(peak + 1) % DIRECTION_BINS];
    float turn = quotient(after - before, (histogram[peak] - before) + (histogram[peak] - after)) *
                 (3.14159265f / DIRECTION_BINS);
    float sine = direction_sines[peak], cosine = direction_sines[peak + DIRECTION_BINS / 4];
    return (float2)(cosine - turn * sine, sine + turn * cosine) *
           quotient(1.0f, sqrt(1 + turn * turn));
}

/* Of sample i among those that reach a cell. */
INLINE float cell_weight(uint cell, int i)
{
    return descriptor_window[cell * CELL_SPACING + i] *
           (((float)min(i, 2 * CELL_SPACING - 1 - i) + 0.5f) * (1.0f / CELL_SPACING));
}

INLINE void sum_cells(local const float *patch, local float *rows, local float *cells)
{
    FOR_EACH_LANE (lane, SAMPLES * ROW_BINS / LANES) {
        uint first = lane * LANES, bin = first % CELL_BINS, cell = first % ROW_BINS / CELL_BINS;
        local const float *samples =
            &patch[(first / ROW_BINS + 1) * SIDE + cell * CELL_SPACING + 1];
        vfloat sine = LOAD_LANES(cell_sines + bin);
        vfloat cosine = LOAD_LANES(cell_sines + bin + CELL_BINS / 4), sum = 0;
        UNROLL
        for (int i = 0; i < 2 * CELL_SPACING; i++)
            sum = fused(cell_weight(cell, i), share_of_gradient(samples + i, SIDE, cosine, sine, 1),
                        sum);
        STORE_LANES(sum, rows + first);
    }
    synchronise();
    FOR_EACH_LANE (lane, DESCRIPTOR_SIZE / LANES) {
        uint first = lane * LANES, cell = first / ROW_BINS;
        vfloat sum = 0;
        UNROLL
        for (int i = 0; i < 2 * CELL_SPACING; i++)
            sum = fused(cell_weight(cell, i),
                        LOAD_LANES(&rows[(cell * CELL_SPACING + i) * ROW_BINS + first % ROW_BINS]),
                        sum);
        STORE_LANES(sum, cells + first);
    }
    synchronise();
}

INLINE void store_roots(local const float *cells, global uchar *descriptor)
{
    float squares = 0, total = 0x1p-60f;
#pragma unroll 4
    for (uint i = 0; i < DESCRIPTOR_SIZE; i++)
        squares =
            fma(cells[i], cells[i], squares); /* NOLINT(*CallAndMessage): other items fill them */
    float cap = DESCRIPTOR_CAP * sqrt(squares);
#pragma unroll 4
    for (uint i = 0; i < DESCRIPTOR_SIZE; i++)
        total += cells[i] < cap ? cells[i] : cap;
    float scale = quotient((float)(DESCRIPTOR_LENGTH * DESCRIPTOR_LENGTH), total);
    FOR_EACH_LANE (i, DESCRIPTOR_SIZE)
        descriptor[i] =
            min((int)(sqrt(scale * (cells[i] < cap ? cells[i] : cap)) + 0.5f), DESCRIPTOR_MAX_BYTE);
}

/* Each keypoint has room for MAX_DIRECTIONS. A direction of zero marks one that is not used. */
KERNEL describe_keypoints(global const float *pyramid, global const sift_keypoint *keypoints,
                          global float2 *directions, global uchar *descriptors)
{
    local float patch[SIDE * SIDE], rows[SAMPLES * ROW_BINS];
    local float histogram[DIRECTION_BINS], cells[DESCRIPTOR_SIZE];
    sift_keypoint key = keypoints[get_group_id(0)];
    sample_patch(pyramid, key, (float2)(1, 0), DIRECTION_SIDE, patch);
    synchronise();
    sum_directions(patch, rows, histogram);
    int best = find_peak(histogram, 0, -1);
    int second = find_peak(histogram, SECOND_DIRECTION_SHARE * histogram[max(best, 0)], best);
    int count = (best >= 0) + (second >= 0);
    size_t first = get_group_id(0) * MAX_DIRECTIONS;
    FOR_EACH_LANE (rank, MAX_DIRECTIONS)
        directions[first + rank] =
            (int)rank < count ? direction_of_peak(histogram, rank ? second : best) : (float2)0;
    for (int rank = 0; rank < count; rank++) {
        sample_patch(pyramid, key, direction_of_peak(histogram, rank ? second : best), SIDE, patch);
        synchronise();
        sum_cells(patch, rows, cells);
        store_roots(cells, descriptors + (first + rank) * DESCRIPTOR_SIZE);
    }
}
