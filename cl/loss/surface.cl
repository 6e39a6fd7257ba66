/*
 * The gradients of the terms that shape a surface, by a picture's blended planes (Chen et al. 2024,
 * PGSR). loss/surface_loss.h says what the terms are. A work-item takes one pixel.
 */
#define SCALAR_LANES
#include "base/vec3.h"
#include "loss/surface_layout.h"
#include "ops/photo_layout.h"
#include "raster/layout.h"

typedef struct {
    uint x, y;
    size_t at, plane;
} pixel;

INLINE pixel pixel_at(surface_view view, uint x, uint y)
{
    pixel own = {x, y, (size_t)y * view.stride + x, (size_t)view.stride * view.height};
    return own;
}

INLINE pixel pixel_of_item(surface_view view)
{
    uint item = (uint)get_global_id(0);
    return pixel_at(view, item % view.stride, item / view.stride);
}

INLINE bool is_within(surface_view view, pixel own, uint margin)
{
    return own.x >= margin && own.y >= margin && own.x + margin < view.width &&
           own.y + margin < view.height;
}

INLINE vec3 ray_through(surface_view view, pixel own)
{
    return make_vec3(quotient((float)own.x + 0.5f - view.cx, view.fx),
                     quotient((float)own.y + 0.5f - view.cy, view.fy), 1.0f);
}

INLINE vec3 normal_at(global const float *picture, pixel own)
{
    global const float *first = picture + FIRST_NORMAL_PLANE * own.plane + own.at;
    return make_vec3(first[0], first[own.plane], first[2 * own.plane]);
}

INLINE void store_plane(global float *d_picture, pixel own, float d_offset, vec3 d_normal)
{
    global float *first = d_picture + FIRST_EXTRA_PLANE * own.plane + own.at;
    first[0] = d_offset;
    first[own.plane] = d_normal.x;
    first[2 * own.plane] = d_normal.y;
    first[3 * own.plane] = d_normal.z;
}

INLINE float rounded_length(float squared, float rounding)
{
    return sqrt(squared + rounding * rounding);
}

/* The mask is that of the whole photo, and may be null. */
KERNEL surface_guide(global const float *restrict picture, global const float *restrict photo,
                     global const uchar *restrict mask, uint mask_width, photo_sampling sampling,
                     surface_view view, global float *restrict guide)
{
    pixel own = pixel_of_item(view);
    if (!is_within(view, own, 0))
        return;
    float alpha = picture[ALPHA_PLANE * own.plane + own.at];
    float facing = -vec3_dot(normal_at(picture, own), ray_through(view, own));
    bool is_sure = alpha > SURE_ALPHA && facing > SURE_FACING * alpha;
    size_t to_middle = (size_t)(sampling.box / 2) * (mask_width + 1);
    if (mask)
        is_sure &= mask[SAMPLED_CORNER(sampling, mask_width, own.x, own.y) + to_middle] > 127;
    guide[GUIDE_DEPTH * own.plane + own.at] =
        is_sure ? quotient(picture[FIRST_EXTRA_PLANE * own.plane + own.at], facing) : 0.0f;
    guide[GUIDE_GREY * own.plane + own.at] =
        (photo[own.at] + photo[own.plane + own.at] + photo[2 * own.plane + own.at]) * (1.0f / 3);
}

/* Starts the gradient by the planes with the normal's own part, and leaves the pulls. */
KERNEL surface_normals(global const float *restrict picture, global const float *restrict guide,
                       surface_view view, float weight, global float *restrict pulls,
                       global float *restrict d_picture)
{
    pixel own = pixel_of_item(view);
    if (!is_within(view, own, 0))
        return;
    vec3 d_normal = make_vec3(0.0f, 0.0f, 0.0f);
    float pull[PULL_PLANES] = {0.0f, 0.0f, 0.0f, 0.0f};
    global const float *depth = guide + GUIDE_DEPTH * own.plane + own.at;
    global const float *grey = guide + GUIDE_GREY * own.plane + own.at;
    int row = (int)view.stride;
    if (is_within(view, own, 1) &&
        min(min(min(depth[-1], depth[1]), min(depth[-row], depth[row])), depth[0]) > 0) {
        /* Lengths are in the pixel's own depth, so that any unit suits floats. */
        float nearness = quotient(1.0f, depth[0]);
        float left = depth[-1] * nearness, right = depth[1] * nearness;
        float above = depth[-row] * nearness, below = depth[row] * nearness;
        float step_x = quotient(1.0f, view.fx), step_y = quotient(1.0f, view.fy);
        vec3 ray = ray_through(view, own);
        vec3 across = vec3_scale(ray, right - left), down = vec3_scale(ray, below - above);
        across.x += (right + left) * step_x;
        down.y += (below + above) * step_y;
        vec3 area = vec3_cross(down, across);
        float inverse_area = quotient(1.0f, sqrt(vec3_dot(area, area)));
        vec3 of_depth = vec3_scale(area, inverse_area);

        float alpha = picture[ALPHA_PLANE * own.plane + own.at];
        float edge =
            max(fabs(grey[1] - grey[-1]), fabs(grey[row] - grey[-row])) * (1 / EDGE_CONTRAST);
        vec3 miss = vec3_add(normal_at(picture, own), vec3_scale(of_depth, -alpha));
        d_normal = vec3_scale(
            miss, quotient(weight, (1 + edge * edge) *
                                       rounded_length(vec3_dot(miss, miss), NORMAL_ROUNDING)));
        vec3 d_area =
            vec3_scale(vec3_add(d_normal, vec3_scale(of_depth, -vec3_dot(of_depth, d_normal))),
                       -alpha * inverse_area * nearness);
        vec3 d_across = vec3_cross(d_area, down), d_down = vec3_cross(across, d_area);
        pull[0] = d_across.x * step_x - vec3_dot(d_across, ray);
        pull[1] = d_across.x * step_x + vec3_dot(d_across, ray);
        pull[2] = d_down.y * step_y - vec3_dot(d_down, ray);
        pull[3] = d_down.y * step_y + vec3_dot(d_down, ray);
    }
    store_plane(d_picture, own, 0.0f, d_normal);
    UNROLL
    for (int i = 0; i < PULL_PLANES; i++)
        pulls[i * own.plane + own.at] = pull[i];
}

/* The gradient by the depth. `sensed` has a depth and a weight for each of its own pixels. */
INLINE float sensor_pull(global const float2 *sensed, uint width, uint height, surface_view view,
                         pixel own, float depth)
{
    float x = ((float)own.x + 0.5f) * quotient((float)width, (float)view.width) - 0.5f;
    float y = ((float)own.y + 0.5f) * quotient((float)height, (float)view.height) - 0.5f;
    x = within(x, 0.0f, (float)(width - 1));
    y = within(y, 0.0f, (float)(height - 1));
    uint column = min((uint)x, width - 2), row = min((uint)y, height - 2);
    global const float2 *first = sensed + (size_t)row * width + column;
    float2 a = first[0], b = first[1], c = first[width], d = first[width + 1];
    float2 least = min(min(a, b), min(c, d));
    if (!(least.y > 0) || max(max(a.x, b.x), max(c.x, d.x)) > least.x * (1 + DEPTH_OUTLIER))
        return 0;
    float upper = a.x + (x - (float)column) * (b.x - a.x);
    float lower = c.x + (x - (float)column) * (d.x - c.x);
    float nearness = quotient(1.0f, upper + (y - (float)row) * (lower - upper));
    float error = depth * nearness - 1, size = rounded_length(error * error, DEPTH_ROUNDING);
    return quotient(least.y * error * nearness, size * (1 + size * (1 / DEPTH_OUTLIER)));
}

/*
 * Gathers the gradient by each depth, and carries it to the planes. `pulls` is null if the kernel
 * above has not run, and `sensed` if there is no sensor.
 */
KERNEL surface_depths(global const float *restrict picture, global const float *restrict guide,
                      surface_view view, global const float *restrict pulls,
                      global const float2 *restrict sensed, uint sensed_width, uint sensed_height,
                      float weight, uint clears_alpha, global float *restrict d_picture)
{
    pixel own = pixel_of_item(view);
    if (own.y >= view.height)
        return;
    if (clears_alpha)
        d_picture[ALPHA_PLANE * own.plane + own.at] = 0;
    float depth = own.x < view.width ? guide[GUIDE_DEPTH * own.plane + own.at] : 0.0f;
    float d_offset = 0;
    vec3 d_normal = make_vec3(0.0f, 0.0f, 0.0f);
    if (depth > 0) {
        float d_depth =
            sensed ? weight * sensor_pull(sensed, sensed_width, sensed_height, view, own, depth)
                   : 0.0f;
        if (pulls) {
            d_normal = normal_at(d_picture, own);
            d_depth += own.x + 1 < view.width ? pulls[own.at + 1] : 0.0f;
            d_depth += own.x > 0 ? pulls[own.plane + own.at - 1] : 0.0f;
            d_depth += own.y + 1 < view.height ? pulls[2 * own.plane + own.at + view.stride] : 0.0f;
            d_depth += own.y > 0 ? pulls[3 * own.plane + own.at - view.stride] : 0.0f;
        }
        vec3 ray = ray_through(view, own);
        d_offset = quotient(d_depth, -vec3_dot(normal_at(picture, own), ray));
        d_normal = vec3_add(d_normal, vec3_scale(ray, d_offset * depth));
    }
    store_plane(d_picture, own, d_offset, d_normal);
}

#define ROW(name) make_vec3(motion->name[0], motion->name[1], motion->name[2])

INLINE vec3 turned(const surface_motion *motion, vec3 v)
{
    return make_vec3(vec3_dot(ROW(right), v), vec3_dot(ROW(down), v), vec3_dot(ROW(forward), v));
}

typedef struct {
    float value;
    float slope; /* as the point moves by `onward` */
    float least; /* of the four pixels */
} reading;

/* Reads a plane bilinearly where a point in its camera's frame falls. False outside it. */
INLINE bool read_at(global const float *plane, surface_view view, vec3 point, vec3 onward,
                    reading *found)
{
    float nearness = quotient(1.0f, point.z), u = point.x * nearness, v = point.y * nearness;
    float x = u * view.fx + (view.cx - 0.5f), y = v * view.fy + (view.cy - 0.5f);
    if (!(point.z > 0 && x >= 0 && y >= 0 && x < (float)(view.width - 1) &&
          y < (float)(view.height - 1)))
        return false;
    int column = (int)x, row = (int)y;
    global const float *first = plane + (size_t)row * view.stride + column;
    float a = first[0], b = first[1], c = first[view.stride], d = first[view.stride + 1];
    float across = x - (float)column, down = y - (float)row, twist = d - c - (b - a);
    float by_x = b - a + down * twist, by_y = c - a + across * twist;
    found->value = a + across * (b - a) + down * by_y;
    found->slope = nearness * (by_x * view.fx * (onward.x - u * onward.z) +
                               by_y * view.fy * (onward.y - v * onward.z));
    found->least = min(min(a, b), min(c, d));
    return true;
}

/*
 * The gradient of one minus the normalised cross-correlation, by the plane p for which p . ray is
 * one over the depth. False if the patch leaves the other photo, or matches nothing there.
 */
INLINE bool match_patch(global const float *grey, surface_view view, pixel own,
                        global const float *other_grey, surface_view other,
                        const surface_motion *motion, vec3 plane, vec3 *d_plane)
{
    vec3 centre = ray_through(view, own), none = make_vec3(0.0f, 0.0f, 0.0f);
    float step_x = quotient(1.0f, view.fx), step_y = quotient(1.0f, view.fy);
    float a = 0, b = 0, aa = 0, ab = 0, bb = 0;
    vec3 slopes = none, slopes_a = none, slopes_b = none;
    for (int y = -PATCH_REACH; y <= PATCH_REACH; y++) {
        for (int x = -PATCH_REACH + (y + PATCH_REACH) % 2; x <= PATCH_REACH; x += 2) {
            vec3 ray = make_vec3(centre.x + (float)x * step_x, centre.y + (float)y * step_y, 1.0f);
            vec3 point =
                vec3_add(turned(motion, ray), vec3_scale(ROW(shift), vec3_dot(plane, ray)));
            reading theirs;
            if (!read_at(other_grey, other, point, ROW(shift), &theirs))
                return false;
            /* From the middle's grey, so that the variances do not cancel. */
            float first = grey[y * (int)view.stride + x] - *grey, second = theirs.value - *grey;
            vec3 slope = vec3_scale(ray, theirs.slope);
            a += first, b += second;
            aa += first * first, ab += first * second, bb += second * second;
            slopes = vec3_add(slopes, slope);
            slopes_a = vec3_add(slopes_a, vec3_scale(slope, first));
            slopes_b = vec3_add(slopes_b, vec3_scale(slope, second));
        }
    }
    const float each = 1.0f / PATCH_PIXELS;
    a *= each, b *= each;
    float variance = aa * each - a * a, covariance = ab * each - a * b;
    float inverse =
        quotient(1.0f, sqrt(max(variance * (bb * each - b * b), 0.0f) + PATCH_PLAINNESS));
    float by_a = -each * inverse, by_b = each * covariance * variance * inverse * inverse * inverse;
    *d_plane = vec3_add(vec3_add(vec3_scale(slopes_a, by_a), vec3_scale(slopes_b, by_b)),
                        vec3_scale(slopes, -(by_a * a + by_b * b)));
    return 1 - covariance * inverse < WORST_MATCH;
}

/* Adds the terms that compare with another view. `phase` chooses the pixel within each square. */
KERNEL surface_views(global const float *restrict picture, global const float *restrict guide,
                     surface_view view, global const float *restrict other_guide,
                     surface_view other, surface_motion moved, uint phase, float round_trip_weight,
                     float patch_weight, global float *restrict d_picture)
{
    const surface_motion *motion = &moved;
    uint item = (uint)get_global_id(0), across = divide_up(view.width, MATCH_STRIDE);
    pixel own = pixel_at(view, item % across * MATCH_STRIDE + phase % MATCH_STRIDE,
                         item / across * MATCH_STRIDE + phase / MATCH_STRIDE);
    if (!is_within(view, own, PATCH_REACH))
        return;
    size_t other_plane = (size_t)other.stride * other.height;
    float depth = guide[GUIDE_DEPTH * own.plane + own.at];
    vec3 ray = ray_through(view, own), onward = turned(motion, ray);
    vec3 point = vec3_add(vec3_scale(onward, depth), ROW(shift));
    reading theirs;
    if (!(depth > 0) ||
        !read_at(other_guide + GUIDE_DEPTH * other_plane, other, point, onward, &theirs) ||
        !(theirs.least > 0))
        return;

    /* The two depths' difference, as the pixels by which a point would miss on its way back. */
    vec3 baseline = vec3_scale(vec3_cross(onward, ROW(shift)), quotient(view.fx, depth));
    float parallax = sqrt(quotient(vec3_dot(baseline, baseline), vec3_dot(ray, ray)));
    float nearness = quotient(1.0f, point.z), ratio = theirs.value * nearness;
    float miss = parallax * (ratio - 1), trust = 1 - fabs(miss) * (1 / WIDEST_ROUND_TRIP);
    if (!(trust > 0))
        return;
    trust *= trust;
    float d_depth = trust * round_trip_weight * parallax * nearness *
                    (theirs.slope - ratio * onward.z) *
                    quotient(miss, rounded_length(miss * miss, PARALLAX_ROUNDING));

    /* The plane is -normal / offset, and the depth is one over its product with the ray. */
    float inverse_offset = quotient(1.0f, picture[FIRST_EXTRA_PLANE * own.plane + own.at]);
    vec3 plane = vec3_scale(normal_at(picture, own), -inverse_offset), d_matched;
    vec3 d_plane = vec3_scale(ray, -d_depth * depth * depth);
    if (match_patch(guide + GUIDE_GREY * own.plane + own.at, view, own,
                    other_guide + GUIDE_GREY * other_plane, other, motion, plane, &d_matched))
        d_plane = vec3_add(d_plane, vec3_scale(d_matched, trust * patch_weight));
    store_plane(d_picture, own,
                d_picture[FIRST_EXTRA_PLANE * own.plane + own.at] -
                    vec3_dot(d_plane, plane) * inverse_offset,
                vec3_add(normal_at(d_picture, own), vec3_scale(d_plane, -inverse_offset)));
}
