/*
 * Greedy reduction of a Gaussian mixture: the pair of neighbours that costs least is replaced by
 * the Gaussian with their moments, again and again.
 *
 * A coarser level is seen from further away, where a pixel blurs each splat. So masses and costs
 * are those of the blurred splats: a speck or a needle then counts for what it shows, and not for
 * the area that it lacks.
 */
#include "formats/splats/decimate.h"

#include "base/alloc.h"
#include "formats/splats/packing.h"
#include "geometry/kd_tree.h"
#include "geometry/matrix.h"
#include "geometry/quaternion.h"

#include <float.h>

/* These three gave the best pictures of trained scenes. */
#define BLUR 0.4          /* its standard deviation, in median distances to the nearest neighbour */
#define COLOUR_WEIGHT 6.0 /* of a squared difference of colour, beside one of shape */
#define SATURATION 0.9    /* below 1, so that an opaque splat has a finite optical depth */

#define MAX_LOG_SCALE 20.0F
#define LEAST_OPACITY 1e-6 /* so that invisible splats too have a mean */
#define NOBODY UINT32_MAX

/* The upper triangle of a symmetric matrix. */
typedef struct covariance {
    double xx, yy, zz, xy, xz, yz;
} covariance;

typedef struct blob {
    vec3 mean, colour;
    covariance spread; /* blurred */
    double mass;       /* optical depth times projected area */
    double log_volume; /* of the spread's determinant */
    uint32_t owner;    /* itself, or the blob that took it in */
    uint32_t merges;   /* that it has been part of */
} blob;

/* A blob's cheapest merge, which holds as long as neither has merged since. */
typedef struct offer {
    double cost;
    uint32_t blob, partner, merges; /* the sum of theirs */
} offer;

typedef struct decimation {
    splat_cloud *splats;
    double blur; /* a variance */
    blob *blobs;
    uint32_t (*neighbours)[KD_NEIGHBOURS]; /* any may be the blob itself, or one that is gone */
    offer *heap;                           /* at most one for each blob, cheapest first */
    size_t offer_count;
} decimation;

vec3 splat_deviations(const splat_cloud *splats, size_t row)
{
    double sides[3];
    for (size_t i = 0; i < 3; i++)
        sides[i] =
            portable_expf(limit_to(splats->scales[3 * row + i], -MAX_LOG_SCALE, MAX_LOG_SCALE));
    return vec3_of(sides);
}

/* The root mean square of the areas that it shows to each side, but for a constant factor. */
static double area_of(const covariance *c, double blur)
{
    double squares = c->xx * c->yy - c->xy * c->xy + c->xx * c->zz - c->xz * c->xz + c->yy * c->zz -
                     c->yz * c->yz;
    return sqrt(fmax(squares, blur * blur));
}

static double log_volume_of(const covariance *c, double blur)
{
    double determinant = c->xx * (c->yy * c->zz - c->yz * c->yz) -
                         c->xy * (c->xy * c->zz - c->yz * c->xz) +
                         c->xz * (c->xy * c->yz - c->yy * c->xz);
    return portable_logf((float)fmin(fmax(determinant / (blur * blur * blur), 1), FLT_MAX));
}

/* Splats that overlap hide one another, so it is their optical depths that add, not their
 * opacities. */
static double optical_depth(double opacity)
{
    return -portable_log1p(-SATURATION * opacity);
}

static double opacity_of_depth(double depth)
{
    return fmin(-portable_expm1(-depth) / SATURATION, 1);
}

static blob blob_of(const decimation *job, uint32_t index)
{
    splat_cloud splat = splat_cloud_slice(job->splats, index, 1);
    vec3 rows[3], sides = splat_deviations(&splat, 0);
    quaternion_to_rows(quaternion_load(splat.rotations), rows);
    for (size_t i = 0; i < 3; i++)
        rows[i] = (vec3){rows[i].x * sides.x, rows[i].y * sides.y, rows[i].z * sides.z};
    covariance spread = {vec3_dot(rows[0], rows[0]) + job->blur,
                         vec3_dot(rows[1], rows[1]) + job->blur,
                         vec3_dot(rows[2], rows[2]) + job->blur,
                         vec3_dot(rows[0], rows[1]),
                         vec3_dot(rows[0], rows[2]),
                         vec3_dot(rows[1], rows[2])};
    size_t terms = splat_sh_width(&splat) / 3;
    double opacity = fmax(alpha_of_logit(*splat.opacities), LEAST_OPACITY);
    return (blob){.mean = vec3_load(splat.means),
                  .colour = {colour_of_sh(splat.sh[0]), colour_of_sh(splat.sh[terms]),
                             colour_of_sh(splat.sh[2 * terms])},
                  .spread = spread,
                  .mass = optical_depth(opacity) * area_of(&spread, job->blur),
                  .log_volume = log_volume_of(&spread, job->blur),
                  .owner = index};
}

static covariance joint_spread(const blob *a, const blob *b)
{
    double q = b->mass / (a->mass + b->mass), p = 1 - q;
    vec3 d = vec3_sub(a->mean, b->mean), e = vec3_scale(d, p * q);
    const covariance *s = &a->spread, *t = &b->spread;
    return (covariance){p * s->xx + q * t->xx + d.x * e.x, p * s->yy + q * t->yy + d.y * e.y,
                        p * s->zz + q * t->zz + d.z * e.z, p * s->xy + q * t->xy + d.x * e.y,
                        p * s->xz + q * t->xz + d.x * e.z, p * s->yz + q * t->yz + d.y * e.z};
}

/*
 * Runnalls's bound on the divergence that a merge adds to the mixture (2007), and Ward's measure of
 * the variance that it adds to the colours.
 */
static double merge_cost(const decimation *job, const blob *a, const blob *b)
{
    covariance spread = joint_spread(a, b);
    vec3 contrast = vec3_sub(a->colour, b->colour);
    double mass = a->mass + b->mass;
    return mass * log_volume_of(&spread, job->blur) - a->mass * a->log_volume -
           b->mass * b->log_volume +
           COLOUR_WEIGHT * a->mass * b->mass / mass * vec3_dot(contrast, contrast);
}

static uint32_t owner_of(blob *blobs, uint32_t index)
{
    while (blobs[index].owner != index)
        index = blobs[index].owner = blobs[blobs[index].owner].owner;
    return index;
}

static void push_offer(decimation *job, offer added)
{
    size_t at = job->offer_count++;
    for (; at > 0 && added.cost < job->heap[(at - 1) / 2].cost; at = (at - 1) / 2)
        job->heap[at] = job->heap[(at - 1) / 2];
    job->heap[at] = added;
}

static offer pop_offer(decimation *job)
{
    offer *heap = job->heap, cheapest = heap[0], last = heap[--job->offer_count];
    size_t at = 0;
    for (size_t child = 1; child < job->offer_count; at = child, child = 2 * at + 1) {
        child += child + 1 < job->offer_count && heap[child + 1].cost < heap[child].cost;
        if (last.cost <= heap[child].cost)
            break;
        heap[at] = heap[child];
    }
    heap[at] = last;
    return cheapest;
}

/*
 * Keeps the cheapest among a blob's neighbours and those of `heir`, which it has just taken in or
 * else is itself, and offers the first of them.
 */
static void make_offer(decimation *job, uint32_t index, uint32_t heir)
{
    uint32_t kept[KD_NEIGHBOURS + 1];
    double costs[KD_NEIGHBOURS + 1];
    size_t count = 0;
    for (size_t i = 0; i < (heir == index ? KD_NEIGHBOURS : 2 * KD_NEIGHBOURS); i++) {
        uint32_t other = owner_of(
            job->blobs, job->neighbours[i < KD_NEIGHBOURS ? index : heir][i % KD_NEIGHBOURS]);
        size_t at = 0;
        while (at < count && kept[at] != other)
            at++;
        if (other == index || at < count)
            continue;
        double cost = merge_cost(job, &job->blobs[index], &job->blobs[other]);
        for (; at > 0 && cost < costs[at - 1]; at--) {
            kept[at] = kept[at - 1];
            costs[at] = costs[at - 1];
        }
        kept[at] = other;
        costs[at] = cost;
        count += count < KD_NEIGHBOURS;
    }
    for (size_t i = 0; i < KD_NEIGHBOURS; i++)
        job->neighbours[index][i] = i < count ? kept[i] : index;
    if (count)
        push_offer(job, (offer){costs[0], index, kept[0],
                                job->blobs[index].merges + job->blobs[kept[0]].merges});
}

static void merge(decimation *job, uint32_t into, uint32_t from)
{
    blob *a = &job->blobs[into], *b = &job->blobs[from];
    double share = b->mass / (a->mass + b->mass);
    size_t width = splat_sh_width(job->splats);
    float *sh = job->splats->sh + into * width;
    const float *other_sh = job->splats->sh + from * width;
    for (size_t i = 0; i < width; i++)
        sh[i] = (float)((1 - share) * sh[i] + share * other_sh[i]);
    a->spread = joint_spread(a, b);
    a->mean = vec3_add_scaled(a->mean, vec3_sub(b->mean, a->mean), share);
    a->colour = vec3_add_scaled(a->colour, vec3_sub(b->colour, a->colour), share);
    a->mass += b->mass;
    a->log_volume = log_volume_of(&a->spread, job->blur);
    b->owner = into;
    a->merges++;
    b->merges++;
}

static void store_blob(const decimation *job, const blob *own, splat_cloud *splat)
{
    const covariance *c = &own->spread;
    principal_axes shape = symmetric_decompose(
        &(symmetric){{{c->xx, c->xy, c->xz}, {c->xy, c->yy, c->yz}, {c->xz, c->yz, c->zz}}});
    vec3_store(own->mean, splat->means);
    for (size_t i = 0; i < 3; i++)
        splat->scales[i] =
            (float)fmax(portable_log(fmax(shape.values[i] - job->blur, 0)) / 2, -MAX_LOG_SCALE);
    quaternion_store(
        quaternion_of_axes(shape.axes[0], shape.axes[1], vec3_cross(shape.axes[0], shape.axes[1])),
        splat->rotations);
    *splat->opacities = logit_of_alpha((float)opacity_of_depth(own->mass / area_of(c, job->blur)));
}

static void store_survivors(const decimation *job)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < job->splats->header.count; i++) {
        if (job->blobs[i].owner != i)
            continue;
        splat_cloud from = splat_cloud_slice(job->splats, i, 1);
        splat_cloud to = splat_cloud_slice(job->splats, count++, 1);
        splat_cloud_copy(&from, &to);
        if (job->blobs[i].merges)
            store_blob(job, &job->blobs[i], &to);
    }
    job->splats->header.count = count;
}

/* The median distance to the nearest neighbour stands for a pixel. `scratch` has room for each. */
static double choose_blur(const decimation *job, float *scratch)
{
    const float *means = job->splats->means;
    uint32_t count = job->splats->header.count;
    for (size_t i = 0; i < count; i++)
        scratch[i] = (float)vec3_distance(vec3_load(means + 3 * i),
                                          vec3_load(means + 3 * (size_t)job->neighbours[i][0]));
    double side = BLUR * quantile_of_floats(scratch, 1, count, 0.5);
    return fmax(side * side, 1e-30);
}

/* It may stop early, once each cluster of neighbours has become one splat. */
static bool merge_neighbours(decimation *job, uint32_t wanted, float *scratch, mote_error *err)
{
    uint32_t count = job->splats->header.count;
    TRY(nearest_neighbours(job->splats->means, count, job->neighbours, err));
    job->blur = choose_blur(job, scratch);
    job->offer_count = 0;
    for (uint32_t i = 0; i < count; i++)
        job->blobs[i] = blob_of(job, i);
    for (uint32_t i = 0; i < count; i++)
        make_offer(job, i, i);
    while (count > wanted && job->offer_count) {
        offer next = pop_offer(job);
        const blob *own = &job->blobs[next.blob];
        if (own->owner != next.blob)
            continue;
        bool holds = own->merges + job->blobs[next.partner].merges == next.merges;
        if (holds)
            merge(job, next.blob, next.partner);
        count -= holds;
        make_offer(job, next.blob, holds ? next.partner : next.blob);
    }
    store_survivors(job);
    return true;
}

bool splats_decimate(splat_cloud *splats, uint32_t wanted, mote_error *err)
{
    uint32_t count = splats->header.count;
    decimation job = {splats, .blobs = allocate(count, sizeof *job.blobs, err),
                      .neighbours = allocate(count, sizeof *job.neighbours, err),
                      .heap = allocate(count, sizeof *job.heap, err)};
    float *scratch = allocate(count, sizeof *scratch, err);
    bool ok = job.blobs && job.neighbours && job.heap && scratch;
    while (ok && splats->header.count > wanted)
        ok = merge_neighbours(&job, wanted, scratch, err);
    free(job.blobs);
    free(job.neighbours);
    free(job.heap);
    free(scratch);
    return ok;
}
