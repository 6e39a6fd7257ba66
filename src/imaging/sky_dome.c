#include "imaging/sky_dome.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "formats/splats/compressed_ply.h"
#include "formats/splats/packing.h"

#include <string.h>

/* Each layer is the six faces of a cube, blown up to a sphere, with so many splats along a side. */
enum {
    FINE_SIDE = 96,
    COARSE_SIDE = 24,
    MOST_COARSE_SIDE = 64,
};

/* The fine layer's distance, in scene radii: usually, at least and at most. */
#define DISTANCE 100.0
#define LEAST_DISTANCE 20.0
#define MOST_DISTANCE 1000.0
/* Splats are sorted by depth along the camera's axis, so each layer needs a wide berth. */
#define BERTH 1.6
/* In spacings. The coarse layer must be opaque. */
#define FINE_SIZE 0.6
#define COARSE_SIZE 0.85
#define FINE_LOGIT 0.0F
#define COARSE_LOGIT 4.6F
/* What SPZ holds, in the dataset's units. */
#define LARGEST_SIZE 370.0
/* A change of colour within one coarse spacing that calls for fine splats. */
#define DETAIL 0.012

static double spacing_of(size_t side)
{
    return M_PI / 2 / (double)side;
}

/* Close to the tangent of an eighth of a turn times `x`, which spaces the splats evenly. */
static double warp(size_t index, size_t side)
{
    double x = (2.0 * (double)index + 1) / (double)side - 1;
    return x * (0.77 + 0.23 * x * x);
}

static vec3 lattice_direction(const sky_frame *frame, size_t index, size_t side)
{
    size_t face = index / (side * side);
    vec3 centre = vec3_scale(frame->axes[face % 3], face < 3 ? 1 : -1);
    vec3 point = vec3_add_scaled(centre, frame->axes[(face + 1) % 3], warp(index % side, side));
    return vec3_unit(
        vec3_add_scaled(point, frame->axes[(face + 2) % 3], warp(index / side % side, side)));
}

static bool has_detail(const sky_map *map, vec3 direction, double reach)
{
    if (vec3_dot(direction, map->frame.axes[2]) < SKY_HORIZON + reach / 2)
        return false;
    vec3 own = sky_map_colour(map, direction);
    for (size_t i = 0; i < 6; i++) {
        vec3 aside = vec3_add_scaled(direction, map->frame.axes[i % 3], i < 3 ? reach : -reach);
        if (vec3_dot(aside, map->frame.axes[2]) > SKY_HORIZON &&
            vec3_distance(sky_map_colour(map, vec3_unit(aside)), own) > 2 * DETAIL)
            return true;
    }
    return false;
}

typedef struct layer {
    size_t side;
    double distance, size;
    float logit;
} layer;

static void place_splat(const sky_map *map, const layer *shell, size_t index, splat_cloud *cloud,
                        size_t row)
{
    vec3 direction = lattice_direction(&map->frame, index, shell->side);
    vec3 centre = vec3_sub(map->frame.centre, cloud->header.origin);
    vec3_store(vec3_add_scaled(centre, direction, shell->distance), cloud->means + 3 * row);
    vec3 offset = vec3_sub(sky_map_colour(map, direction), (vec3){0.5, 0.5, 0.5});
    vec3_store(vec3_scale(offset, 1.0 / SH_CONSTANT_BASIS), cloud->sh + 3 * row);
    for (size_t i = 0; i < 3; i++)
        cloud->scales[3 * row + i] =
            (float)portable_log(shell->size * spacing_of(shell->side) * shell->distance);
    cloud->rotations[4 * row] = 1;
    cloud->opacities[row] = shell->logit;
}

static layer plan_coarse_layer(double radius, double reach)
{
    layer coarse = {COARSE_SIDE, 0, COARSE_SIZE, COARSE_LOGIT};
    double least = BERTH * MIN(MAX(BERTH * reach, LEAST_DISTANCE * radius), MOST_DISTANCE * radius);
    coarse.distance = MAX(least, BERTH * DISTANCE * radius);
    while (coarse.side < MOST_COARSE_SIDE &&
           COARSE_SIZE * spacing_of(coarse.side) * coarse.distance > LARGEST_SIZE)
        coarse.side += 8;
    double most = LARGEST_SIZE / (COARSE_SIZE * spacing_of(coarse.side));
    coarse.distance = MAX(least, MIN(coarse.distance, most));
    return coarse;
}

bool sky_dome_build(const sky_map *map, double reach, const splat_header *like, splat_cloud *cloud,
                    mote_error *err)
{
    layer coarse = plan_coarse_layer(map->frame.radius, reach);
    layer fine = {FINE_SIDE, coarse.distance / BERTH, FINE_SIZE, FINE_LOGIT};
    size_t count = 6 * coarse.side * coarse.side, fine_count = 6 * fine.side * fine.side;
    splat_header header = *like;
    header.sh_degree = 0;
    header.count = (uint32_t)round_up(count + fine_count, CHUNK_SPLATS);
    header.sky = (splat_sky){map->frame.centre, 0.9 * fine.distance};
    TRY(splat_cloud_create(cloud, &header, err));
    for (size_t i = 0; i < count; i++)
        place_splat(map, &coarse, i, cloud, i);
    for (size_t i = 0; i < fine_count; i++)
        if (has_detail(map, lattice_direction(&map->frame, i, fine.side), spacing_of(coarse.side)))
            place_splat(map, &fine, i, cloud, count++);
    /* A compressed PLY's chunk that held both sky and scene would blur the scene. */
    for (size_t i = 0; count % CHUNK_SPLATS; i++)
        place_splat(map, &coarse, i, cloud, count++);
    cloud->header.count = (uint32_t)count;
    return true;
}

typedef struct reach_job {
    vec3 centre;
    double farthest;
} reach_job;

static void measure_part(void *user, uint32_t first, const splat_cloud *part)
{
    (void)first;
    reach_job *job = user;
    for (size_t row = 0; row < part->header.count; row++) {
        double distance = vec3_distance(cloud_mean(part, row), job->centre);
        job->farthest = distance > job->farthest ? distance : job->farthest;
    }
}

bool sky_dome_measure_reach(const splat_source *scene, vec3 centre, double *reach, mote_error *err)
{
    reach_job job = {vec3_sub(centre, scene->header.origin), 0};
    TRY(splat_source_visit(scene, 0, measure_part, &job, err));
    *reach = job.farthest;
    return true;
}

static bool fetch_with_dome(void *user, uint32_t first, splat_cloud *part, mote_error *err)
{
    sky_dome *dome = user;
    uint32_t in_scene = dome->scene.header.count, start = MIN(first, in_scene);
    splat_cloud near = splat_cloud_slice(part, 0, in_scene - start);
    splat_cloud far = splat_cloud_slice(part, near.header.count, part->header.count);
    splat_source sky = splat_source_of_cloud("the sky", &dome->cloud);
    return (!near.header.count || dome->scene.fetch(dome->scene.user, first, &near, err)) &&
           (!far.header.count || sky.fetch(sky.user, first - start, &far, err));
}

bool sky_dome_append(sky_dome *dome, const sky_map *map, splat_source *splats, mote_error *err)
{
    double reach;
    splat_cloud_free(&dome->cloud);
    TRY(sky_dome_measure_reach(splats, map->frame.centre, &reach, err) &&
        sky_dome_build(map, reach, &splats->header, &dome->cloud, err));
    dome->scene = *splats;
    splats->header.count += dome->cloud.header.count;
    splats->header.sky = dome->cloud.header.sky;
    splats->fetch = fetch_with_dome;
    splats->user = dome;
    return true;
}

/* Reading a dome. */

/* No dome has a larger splat, in radians; a larger one is drawn at this size. */
#define WIDEST 0.1
/* In deviations. */
#define SPLAT_REACH 3.0

typedef struct layer_sums {
    float colour[3], weight, alpha;
} layer_sums;

typedef struct dome_reader {
    const splat_header *header;
    const sky_frame *frame;
    vec3 directions[SKY_MAP_TEXELS];
    layer_sums layers[2][SKY_MAP_TEXELS]; /* fine and coarse */
} dome_reader;

/* Texels are found by their rows and columns, which the projection stretches low down. */
static void paint_splat(dome_reader *reader, layer_sums *sums, vec3 direction, double size,
                        double opacity, vec3 colour)
{
    vec3 own = vec3_dots(reader->frame->axes, direction);
    double angle = SPLAT_REACH * size, middle = SKY_MAP_SIDE / 2.0;
    double lowest = MAX(own.z - angle, -1), span = SKY_MAP_SIDE, scale = 0;
    if (lowest > -0.999) {
        span = middle * angle / sqrt(2 + 2 * lowest) + 1;
        scale = middle / sqrt(2 + 2 * own.z);
    }
    double x = middle + scale * own.x, y = middle + scale * own.y;
    size_t right = (size_t)MIN(x + span, SKY_MAP_SIDE - 1);
    size_t bottom = (size_t)MIN(y + span, SKY_MAP_SIDE - 1);
    for (size_t row = (size_t)MAX(y - span, 0); row <= bottom; row++)
        for (size_t column = (size_t)MAX(x - span, 0); column <= right; column++) {
            size_t texel = row * SKY_MAP_SIDE + column;
            double square = 2 - 2 * vec3_dot(reader->directions[texel], direction);
            if (square > angle * angle)
                continue;
            double alpha = opacity * portable_exp(-square / (2 * size * size));
            layer_sums *at = &sums[texel];
            vec3_store(vec3_add_scaled(vec3_load(at->colour), colour, alpha), at->colour);
            at->weight += (float)alpha;
            at->alpha += (float)alpha * (1 - at->alpha);
        }
}

static void paint_part(void *user, uint32_t first, const splat_cloud *part)
{
    (void)first;
    dome_reader *reader = user;
    const splat_header *header = reader->header;
    for (size_t row = 0; row < part->header.count; row++) {
        if (!splat_is_sky(header, part->means + 3 * row))
            continue;
        vec3 offset = vec3_sub(vec3_add(header->origin, cloud_mean(part, row)), header->sky.centre);
        double distance = vec3_length(offset),
               size = portable_exp(cloud_log_size(part, row)) / distance;
        double opacity = 1 / (1 + portable_exp(-part->opacities[row]));
        vec3 colour = vec3_add_scaled((vec3){0.5, 0.5, 0.5}, vec3_load(part->sh + 3 * row),
                                      SH_CONSTANT_BASIS);
        if (size > 0 && isfinite(size + opacity + vec3_length(colour)))
            paint_splat(reader, reader->layers[distance > 1.4 * header->sky.radius],
                        vec3_scale(offset, 1 / distance), MIN(size, WIDEST), opacity, colour);
    }
}

bool sky_dome_read(const splat_source *splats, sky_map *map, bool *is_whole, mote_error *err)
{
    const splat_header *header = &splats->header;
    dome_reader *reader = allocate(1, sizeof *reader, err);
    TRY(reader);
    map->frame = sky_frame_of(vec3_is_zero(header->up) ? (vec3){0, -1, 0} : header->up,
                              header->sky.centre, header->sky.radius / 0.9 / DISTANCE);
    reader->header = header;
    reader->frame = &map->frame;
    for (size_t texel = 0; texel < SKY_MAP_TEXELS; texel++)
        reader->directions[texel] = sky_texel_direction(&map->frame, texel);
    bool ok = splat_source_visit(splats, 0, paint_part, reader, err);
    *is_whole = true;
    for (size_t texel = 0; texel < SKY_MAP_TEXELS; texel++) {
        vec3 colour = {0};
        for (size_t i = 2; i-- > 0;) {
            const layer_sums *at = &reader->layers[i][texel];
            if (at->weight > 0)
                colour = vec3_add_scaled(
                    colour, vec3_sub(vec3_scale(vec3_load(at->colour), 1.0 / at->weight), colour),
                    i ? 1 : at->alpha);
        }
        vec3_store(colour, map->texels[texel]);
        *is_whole &= reader->layers[1][texel].alpha > 0.9F;
    }
    free(reader);
    return ok;
}

void sky_dome_remove(splat_cloud *cloud)
{
    size_t kept = 0, width = splat_sh_width(cloud);
    for (size_t row = 0; row < cloud->header.count; row++) {
        if (splat_is_sky(&cloud->header, cloud->means + 3 * row))
            continue;
        memmove(cloud->means + 3 * kept, cloud->means + 3 * row, 3 * sizeof(float));
        memmove(cloud->scales + 3 * kept, cloud->scales + 3 * row, 3 * sizeof(float));
        memmove(cloud->rotations + 4 * kept, cloud->rotations + 4 * row, 4 * sizeof(float));
        memmove(cloud->sh + width * kept, cloud->sh + width * row, width * sizeof(float));
        cloud->opacities[kept++] = cloud->opacities[row];
    }
    cloud->header.count = (uint32_t)kept;
    cloud->header.sky = (splat_sky){0};
}
