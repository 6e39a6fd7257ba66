#include "imaging/sky_map.h"

#include "base/alloc.h"

/* The sine of the elevation at which only ground is left. */
#define GROUND_FROM (-0.3)
/* A texel with less weight takes the rest from the coarser level. */
#define FULL_WEIGHT 0.5F

typedef float weighted_colour[4];

struct sky_samples {
    weighted_colour levels[SKY_MAP_TEXELS * 4 / 3 + 1]; /* the finest first */
};

/* The four texels about a point, and their bilinear weights. */
typedef struct taps {
    size_t texels[4];
    double weights[4];
} taps;

sky_frame sky_frame_of(vec3 up, vec3 centre, double radius)
{
    vec3 across = vec3_unit(vec3_reject(vec3_axis(fabs(up.x) < 0.5 ? 0 : 1), up));
    if (vec3_length(across) < 0.5)
        across = vec3_axis(2);
    return (sky_frame){{across, vec3_cross(up, across), up}, centre, radius};
}

/* The point is in texels from the corner. NaN counts as zero. */
static taps taps_at(double x, double y, size_t side)
{
    double last = (double)side - 1;
    x = x > 0.5 ? MIN(x - 0.5, last) : 0;
    y = y > 0.5 ? MIN(y - 0.5, last) : 0;
    size_t left = (size_t)x, top = (size_t)y;
    size_t right = MIN(left + 1, side - 1), bottom = MIN(top + 1, side - 1);
    x -= (double)left;
    y -= (double)top;
    return (taps){
        {top * side + left, top * side + right, bottom * side + left, bottom * side + right},
        {(1 - x) * (1 - y), x * (1 - y), (1 - x) * y, x * y}};
}

static taps taps_towards(const sky_frame *frame, vec3 direction)
{
    vec3 own = vec3_dots(frame->axes, direction);
    if (own.z < -0.999999)
        return taps_at(0, 0, SKY_MAP_SIDE);
    double middle = SKY_MAP_SIDE / 2.0, scale = middle / sqrt(2 + 2 * own.z);
    return taps_at(middle + scale * own.x, middle + scale * own.y, SKY_MAP_SIDE);
}

vec3 sky_map_colour(const sky_map *map, vec3 direction)
{
    taps at = taps_towards(&map->frame, direction);
    vec3 sum = {0};
    for (size_t i = 0; i < 4; i++)
        sum = vec3_add_scaled(sum, vec3_load(map->texels[at.texels[i]]), at.weights[i]);
    return sum;
}

vec3 sky_texel_direction(const sky_frame *frame, size_t texel)
{
    size_t row = texel / SKY_MAP_SIDE, column = texel % SKY_MAP_SIDE;
    double x = (2.0 * (double)column + 1) / SKY_MAP_SIDE - 1;
    double y = (2.0 * (double)row + 1) / SKY_MAP_SIDE - 1;
    double square = MIN(x * x + y * y, 1), scale = 2 * sqrt(1 - square);
    return vec3_combine(frame->axes, (vec3){scale * x, scale * y, 1 - 2 * square});
}

sky_samples *sky_samples_create(mote_error *err)
{
    return allocate(1, sizeof(sky_samples), err);
}

static void spread(weighted_colour *level, const taps *at, const weighted_colour value)
{
    for (size_t i = 0; i < 4; i++)
        for (size_t k = 0; k < 4; k++)
            level[at->texels[i]][k] += (float)at->weights[i] * value[k];
}

void sky_samples_add(sky_samples *samples, const sky_frame *frame, vec3 direction, vec3 colour,
                     double weight)
{
    taps at = taps_towards(frame, direction);
    weighted_colour value = {[3] = (float)weight};
    vec3_store(vec3_scale(colour, weight), value);
    spread(samples->levels, &at, value);
}

static taps parents_of(size_t texel, size_t side)
{
    size_t row = texel / side, column = texel % side;
    return taps_at(((double)column + 0.5) / 2, ((double)row + 0.5) / 2, side / 2);
}

/* Pull and push (Gortler et al. 1996), which leaves colours in place of the sums. */
static void fill_gaps(weighted_colour *level, vec3 fallback)
{
    size_t side = SKY_MAP_SIDE;
    for (; side > 1; level += side * side, side /= 2)
        for (size_t texel = 0; texel < side * side; texel++) {
            if (level[texel][3] == 0)
                continue;
            /* A well-seen patch must not outweigh its neighbours in the gaps between them. */
            float scale = 0.25F * MIN(1, 4 * FULL_WEIGHT / level[texel][3]);
            taps parents = parents_of(texel, side);
            const float *own = level[texel];
            spread(
                level + side * side, &parents,
                (weighted_colour){scale * own[0], scale * own[1], scale * own[2], scale * own[3]});
        }
    float *root = level[0];
    vec3_store(root[3] > 0 ? vec3_scale(vec3_load(root), 1.0 / root[3]) : fallback, root);
    while (side < SKY_MAP_SIDE) {
        weighted_colour *coarser = level;
        side *= 2;
        level -= side * side;
        /* Coarse levels are sparse by nature, and any sample is worth more there. */
        float full = FULL_WEIGHT * (float)side / SKY_MAP_SIDE;
        for (size_t texel = 0; texel < side * side; texel++) {
            float *own = level[texel], missing = MAX(full - own[3], 0);
            taps parents = parents_of(texel, side);
            vec3 sum = vec3_load(own);
            for (size_t i = 0; i < 4; i++)
                sum = vec3_add_scaled(sum, vec3_load(coarser[parents.texels[i]]),
                                      missing * parents.weights[i]);
            vec3_store(vec3_scale(sum, 1.0 / (own[3] + missing)), own);
        }
    }
}

void sky_map_fit(sky_map *map, sky_samples *samples, vec3 ground)
{
    fill_gaps(samples->levels, ground);
    for (size_t texel = 0; texel < SKY_MAP_TEXELS; texel++) {
        double height = vec3_dot(sky_texel_direction(&map->frame, texel), map->frame.axes[2]);
        double depth = (SKY_HORIZON - height) / (SKY_HORIZON - GROUND_FROM);
        depth = MIN(MAX(depth, 0), 1);
        vec3 sky = vec3_load(samples->levels[texel]);
        vec3_store(vec3_add_scaled(sky, vec3_sub(ground, sky), depth * depth * (3 - 2 * depth)),
                   map->texels[texel]);
    }
}
