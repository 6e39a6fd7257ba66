/* The first plane of each octave, and the extrema of its differences. A work-group takes a row. */
#include "base/maths.h"
#include "sfm/layout.h"

/* Of the two pixels that a doubled one lies between, the farther. */
INLINE uint farther_pixel(uint at, uint doubles, uint count)
{
    return doubles ? clamp((int)(at >> 1) + (at & 1 ? 1 : -1), 0, (int)count - 1) : at;
}

/* From bytes, at their own size or bilinearly at twice that. */
KERNEL load_grey(global const uchar *restrict grey, uint doubles, global float *restrict pyramid,
                 sift_plane plane)
{
    uint y = get_group_id(0), width = plane.width >> doubles;
    global const uchar *near = grey + (size_t)(y >> doubles) * width;
    global const uchar *far =
        grey + (size_t)farther_pixel(y, doubles, plane.height >> doubles) * width;
    global float *row = pyramid + plane.first + (size_t)y * plane.stride;
    FOR_EACH_LANE (x, plane.width) {
        uint a = x >> doubles, b = farther_pixel(x, doubles, width);
        row[x] = (float)(9 * near[a] + 3 * (near[b] + far[a]) + far[b]) * (1.0f / (16 * 255));
    }
}

KERNEL halve_plane(global float *pyramid, sift_plane from, sift_plane to)
{
    size_t y = get_group_id(0);
    FOR_EACH_LANE (x, to.width)
        pyramid[to.first + y * to.stride + x] = pyramid[from.first + 2 * (y * from.stride + x)];
}

/* A pixel of the difference of Gaussians, and the steps to its neighbours. */
typedef struct {
    global const float *at;
    int row, plane;
} difference;

INLINE float value_at(difference dog, int x, int y, int level)
{
    int offset = x + y * dog.row + level * dog.plane;
    return dog.at[offset + dog.plane] - dog.at[offset];
}

INLINE vfloat values_at(difference dog, int x, int y, int level)
{
    int offset = x + y * dog.row + level * dog.plane;
    return GLOBAL_LANES(dog.at + offset + dog.plane) - GLOBAL_LANES(dog.at + offset);
}

/* Those of the candidates that are beyond the nine values of a level, on their own side of zero. */
INLINE vint exceed_level(vint candidates, vfloat middle, difference dog, int level)
{
    vfloat least = INFINITY, most = -INFINITY;
    UNROLL
    for (int i = 0; i < 9; i++) {
        if (level == 0 && i == 4)
            continue;
        vfloat other = values_at(dog, i % 3 - 1, i / 3 - 1, level);
        least = at_most(other, least);
        most = at_least(other, most);
    }
    return candidates && (middle > 0 ? middle > most : middle < least);
}

/* The peak of the quadratic through a pixel's neighbours: Brown and Lowe 2002. */
typedef struct {
    float x, y, level, value;
    bool is_blob; /* and not an edge */
} peak;

INLINE peak fit_peak(difference dog)
{
#define D(x, y, level) value_at(dog, x, y, level)
    float middle = D(0, 0, 0);
    float gx = 0.5f * (D(1, 0, 0) - D(-1, 0, 0)), xx = D(1, 0, 0) + D(-1, 0, 0) - 2 * middle;
    float gy = 0.5f * (D(0, 1, 0) - D(0, -1, 0)), yy = D(0, 1, 0) + D(0, -1, 0) - 2 * middle;
    float gs = 0.5f * (D(0, 0, 1) - D(0, 0, -1)), ss = D(0, 0, 1) + D(0, 0, -1) - 2 * middle;
    float xy = 0.25f * (D(1, 1, 0) + D(-1, -1, 0) - D(1, -1, 0) - D(-1, 1, 0));
    float xs = 0.25f * (D(1, 0, 1) + D(-1, 0, -1) - D(1, 0, -1) - D(-1, 0, 1));
    float ys = 0.25f * (D(0, 1, 1) + D(0, -1, -1) - D(0, 1, -1) - D(0, -1, 1));
#undef D
    /* The cofactors of the Hessian. */
    float c_xx = yy * ss - ys * ys, c_xy = xs * ys - xy * ss, c_xs = xy * ys - xs * yy;
    float c_yy = xx * ss - xs * xs, c_ys = xy * xs - xx * ys, c_ss = xx * yy - xy * xy;
    float scale = quotient(-1.0f, xx * c_xx + xy * c_xy + xs * c_xs);
    peak found = {scale * (c_xx * gx + c_xy * gy + c_xs * gs),
                  scale * (c_xy * gx + c_yy * gy + c_ys * gs),
                  scale * (c_xs * gx + c_ys * gy + c_ss * gs), 0, false};
    found.value = middle + 0.5f * (gx * found.x + gy * found.y + gs * found.level);
    found.is_blob = SIFT_MAX_EDGE_RATIO * (xx + yy) * (xx + yy) <
                    (SIFT_MAX_EDGE_RATIO + 1) * (SIFT_MAX_EDGE_RATIO + 1) * c_ss;
    return found;
}

INLINE int move_towards(float offset, int at, uint size)
{
    return (offset > 0.6f && at + 1 < (int)size - SIFT_BORDER) -
           (offset < -0.6f && at > SIFT_BORDER);
}

/* Follows the peak from pixel to pixel. The contrast is zero if it is of no use. */
INLINE sift_extremum refine(difference dog, sift_plane plane, int x, int y, int level)
{
    peak found;
    for (int moves = 0;; moves++) {
        found = fit_peak(dog);
        int right = move_towards(found.x, x, plane.width);
        int down = move_towards(found.y, y, plane.height);
        if (moves == SIFT_MAX_MOVES || !(right | down))
            break;
        x += right;
        y += down;
        dog.at += right + down * dog.row;
    }
    bool is_kept = found.is_blob && fabs(found.value) > SIFT_MIN_CONTRAST && fabs(found.x) < 1 &&
                   fabs(found.y) < 1 && fabs(found.level) < 1;
    sift_extremum result = {(float)x + found.x, (float)y + found.y, (float)level + found.level,
                            is_kept ? fabs(found.value) : 0, 0};
    return result;
}

/* They are appended in any order. The count goes on past the capacity. */
KERNEL find_extrema(global const float *pyramid, sift_plane plane, uint octave,
                    global sift_extremum *extrema, uint capacity, global uint *count)
{
    int y = (int)get_group_id(0) + SIFT_BORDER, end = (int)plane.width - SIFT_BORDER;
    FOR_EACH_LANE (step, divide_up(end - SIFT_BORDER, LANES)) {
        int x = SIFT_BORDER + (int)step * LANES;
        difference dog = {pyramid + plane.first + (size_t)y * plane.stride + x, (int)plane.stride,
                          (int)(plane.stride * plane.height)};
        for (int level = 1; level <= SIFT_LEVELS; level++) {
            dog.at += dog.plane;
            vfloat middle = values_at(dog, 0, 0, 0);
            vint found = magnitude(middle) > 0.8f * SIFT_MIN_CONTRAST;
            if (!any_lane(found) || !any_lane(found = exceed_level(found, middle, dog, 0)))
                continue;
            found = exceed_level(exceed_level(found, middle, dog, -1), middle, dog, 1);
            if (!any_lane(found))
                continue;
            float marks[LANES];
            PRIVATE_LANES(marks) = found ? (vfloat)1 : (vfloat)0;
            for (int lane = 0; lane < min(LANES, end - x); lane++) {
                /* NOLINTNEXTLINE(clang-analyzer-core.Undefined*): it cannot follow min() */
                if (marks[lane] == 0)
                    continue;
                difference own = {dog.at + lane, dog.row, dog.plane};
                sift_extremum extremum = refine(own, plane, x + lane, y, level);
                extremum.octave = octave;
                uint slot = extremum.contrast > 0 ? atomic_inc(count) : capacity;
                if (slot < capacity)
                    extrema[slot] = extremum;
            }
        }
    }
}
