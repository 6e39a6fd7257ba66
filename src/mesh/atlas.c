/*
 * A chart grows from a seed over the faces that look its way, and is projected along that way. A
 * small grid of what it covers keeps it from overlapping itself, as a spiral ramp would.
 */
#include "mesh/atlas.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "mesh/topology.h"

/* Cosines with a chart's axis: of the smoothed normal, and of a face's own, which sets stretch. */
#define LEAST_SMOOTH_COSINE 0.6
#define LEAST_OWN_COSINE 0.25
/* The share of an atlas that its faces usually fill. */
#define USUAL_FILL 0.5

enum {
    LARGEST_USUAL_SIDE = 8192,
    GUTTER = 2,        /* texels on each side of a chart, for filtering to reach into */
    COVER_SIDE = 1024, /* cells of the grid, each about a texel; that bounds a chart's size */
    TURNS = 16,        /* tried within a right angle, for a chart's smallest rectangle */
    FITTING_STEPS = 12,
    SMOOTHING_PASSES = 2,
};

typedef struct charting {
    triangle_mesh *mesh;
    texture_atlas *atlas;
    double texel;
    uint32_t *twins;
    vec3 *normals; /* of faces, smoothed */
    bool *is_placed;
    uint32_t placed_count;
    uint32_t *cover; /* for each cell, the number of the last chart that covered it */
    vec3 centre, axes[3];
} charting;

static bool smooth_normals(charting *job, mote_error *err)
{
    const triangle_mesh *mesh = job->mesh;
    for (size_t face = 0; face < mesh->face_count; face++)
        job->normals[face] = mesh_face_area(mesh, face);
    for (int pass = 0; pass < SMOOTHING_PASSES; pass++) {
        vec3 *sums = allocate(mesh->vertex_count, sizeof *sums, err);
        TRY(sums);
        for (size_t corner = 0; corner < 3 * mesh->face_count; corner++)
            sums[mesh->corners[corner]] =
                vec3_add(sums[mesh->corners[corner]], job->normals[corner / 3]);
        for (size_t face = 0; face < mesh->face_count; face++)
            job->normals[face] = vec3_scale(mesh_face_normal(mesh, sums, face, FACE_CENTRE),
                                            vec3_length(mesh_face_area(mesh, face)));
        free(sums);
    }
    for (size_t face = 0; face < mesh->face_count; face++)
        job->normals[face] = vec3_unit(job->normals[face]);
    return true;
}

static vec3 flattened(const charting *job, size_t corner)
{
    return vec3_dots(job->axes, vec3_sub(mesh_corner_position(job->mesh, corner), job->centre));
}

/* Whether a face lies within the grid, on cells that are free. With `claims`, it takes them. */
static bool fits(charting *job, uint32_t face, bool claims)
{
    uint32_t number = (uint32_t)job->atlas->chart_count;
    flat_face flat;
    for (size_t k = 0; k < 3; k++) {
        vec3 at = flattened(job, 3 * (size_t)face + k);
        flat.x[k] = at.x / job->texel + COVER_SIDE / 2.0;
        flat.y[k] = at.y / job->texel + COVER_SIDE / 2.0;
    }
    world_box bounds = flat_face_bounds(&flat);
    TRY(fmin(bounds.low.x, bounds.low.y) >= 0 && fmax(bounds.high.x, bounds.high.y) < COVER_SIDE);
    for (int y = (int)ceil(bounds.low.y); y <= bounds.high.y; y++) {
        for (int x = (int)ceil(bounds.low.x); x <= bounds.high.x; x++) {
            vec3 shares = flat_face_shares(&flat, x, y);
            if (MIN(shares.x, MIN(shares.y, shares.z)) < 1e-6)
                continue;
            uint32_t *cell = &job->cover[y * COVER_SIDE + x];
            TRY(*cell != number);
            *cell = claims ? number : *cell;
        }
    }
    return true;
}

static bool looks_along_axis(const charting *job, uint32_t face)
{
    return vec3_dot(job->normals[face], job->axes[2]) >= LEAST_SMOOTH_COSINE &&
           vec3_dot(vec3_unit(mesh_face_area(job->mesh, face)), job->axes[2]) >= LEAST_OWN_COSINE;
}

static void place_face(charting *job, uint32_t face)
{
    fits(job, face, true);
    job->is_placed[face] = true;
    job->atlas->faces[job->placed_count++] = face;
}

static void set_axes(charting *job, vec3 normal, double turn)
{
    vec3 first = vec3_unit(vec3_reject(vec3_axis(fabs(normal.x) > 0.5), normal));
    job->axes[0] = vec3_add_scaled(vec3_scale(first, portable_cos(turn)), vec3_cross(normal, first),
                                   portable_sin(turn));
    job->axes[1] = vec3_cross(job->axes[0], normal);
    job->axes[2] = normal;
}

static world_box chart_bounds(const charting *job, const atlas_chart *chart)
{
    world_box bounds = EMPTY_BOX;
    for (size_t i = 0; i < 3 * (size_t)chart->count; i++)
        bounds = box_with(
            bounds, flattened(job, 3 * (size_t)job->atlas->faces[chart->first + i / 3] + i % 3));
    return bounds;
}

/* Turns it to its smallest rectangle, lying down. Its texture points become lengths within that. */
static void lay_flat(charting *job, atlas_chart *chart)
{
    double least = INFINITY, best = 0;
    for (int i = 0; i < TURNS; i++) {
        double turn = M_PI / 2 * i / TURNS;
        set_axes(job, job->axes[2], turn);
        world_box bounds = chart_bounds(job, chart);
        vec3 size = vec3_sub(bounds.high, bounds.low);
        if (size.x * size.y < least)
            least = size.x * size.y, best = size.x < size.y ? turn + M_PI / 2 : turn;
    }
    set_axes(job, job->axes[2], best);
    world_box bounds = chart_bounds(job, chart);
    chart->across = bounds.high.x - bounds.low.x;
    chart->down = bounds.high.y - bounds.low.y;
    for (size_t i = 0; i < 3 * (size_t)chart->count; i++) {
        size_t corner = 3 * (size_t)job->atlas->faces[chart->first + i / 3] + i % 3;
        vec3 at = vec3_sub(flattened(job, corner), bounds.low);
        job->mesh->texture_points[corner] = (texture_point){(float)at.x, (float)at.y};
    }
}

static bool grow_chart(charting *job, uint32_t seed, mote_error *err)
{
    texture_atlas *atlas = job->atlas;
    atlas_chart *grown = grow_array(atlas->charts, &atlas->chart_capacity, atlas->chart_count + 1,
                                    sizeof *grown, err);
    TRY(grown);
    atlas->charts = grown;
    atlas_chart *chart = &grown[atlas->chart_count++];
    chart->first = job->placed_count;
    vec3 own = vec3_unit(mesh_face_area(job->mesh, seed)), normal = job->normals[seed];
    normal = vec3_dot(own, normal) >= LEAST_SMOOTH_COSINE ? normal : own;
    job->centre = mesh_face_point(job->mesh, seed, FACE_CENTRE);
    set_axes(job, vec3_is_zero(normal) ? vec3_axis(2) : normal, 0);
    place_face(job, seed);
    for (size_t i = 3 * (size_t)chart->first; i < 3 * (size_t)job->placed_count; i++) {
        uint32_t twin = job->twins[3 * (size_t)atlas->faces[i / 3] + i % 3], face = twin / 3;
        if (twin < NON_MANIFOLD_EDGE && !job->is_placed[face] && looks_along_axis(job, face) &&
            fits(job, face, false))
            place_face(job, face);
    }
    chart->count = job->placed_count - chart->first;
    lay_flat(job, chart);
    return true;
}

typedef struct seed {
    float area;
    uint32_t face;
} seed;

static int larger_first(const void *first, const void *second)
{
    const seed *a = first, *b = second;
    int order = (a->area < b->area) - (a->area > b->area);
    return order ? order : (a->face > b->face) - (a->face < b->face);
}

/* The largest faces lie where the surface is flattest, so they make the best seeds. */
static bool cut_into_charts(triangle_mesh *mesh, double texel, texture_atlas *atlas,
                            mote_error *err)
{
    size_t count = mesh->face_count;
    charting job = {mesh,
                    atlas,
                    texel,
                    mesh_find_twins(mesh, err),
                    allocate(count, sizeof *job.normals, err),
                    allocate(count, sizeof *job.is_placed, err),
                    .cover = allocate((size_t)COVER_SIDE * COVER_SIDE, sizeof *job.cover, err)};
    seed *seeds = allocate(count, sizeof *seeds, err);
    bool ok = job.twins && job.normals && job.is_placed && job.cover && seeds &&
              smooth_normals(&job, err);
    for (uint32_t face = 0; ok && face < count; face++)
        seeds[face] = (seed){(float)vec3_length(mesh_face_area(mesh, face)), face};
    if (ok)
        qsort(seeds, count, sizeof *seeds, larger_first);
    for (size_t i = 0; ok && i < count; i++)
        ok = job.is_placed[seeds[i].face] || grow_chart(&job, seeds[i].face, err);
    free(job.twins);
    free(job.normals);
    free(job.is_placed);
    free(job.cover);
    free(seeds);
    return ok;
}

static int taller_first(const void *first, const void *second)
{
    const atlas_chart *a = first, *b = second;
    int order = (a->down < b->down) - (a->down > b->down);
    return order ? order : (a->first > b->first) - (a->first < b->first);
}

/* On shelves, from the tallest down. `density` is in texels for a unit of length. */
static bool pack(texture_atlas *atlas, double density)
{
    uint32_t left = 0, top = 0, bottom = 0;
    for (atlas_chart *chart = atlas->charts; chart < atlas->charts + atlas->chart_count; chart++) {
        double width = ceil(chart->across * density) + 2 * GUTTER;
        double height = ceil(chart->down * density) + 2 * GUTTER;
        if (left + width > atlas->side)
            left = 0, top = bottom;
        TRY(width <= atlas->side && top + height <= atlas->side);
        chart->left = left;
        chart->top = top;
        chart->width = (uint32_t)width;
        chart->height = (uint32_t)height;
        left += chart->width;
        bottom = MAX(bottom, top + chart->height);
    }
    return true;
}

/* Packs them as large as they fit, and returns that density, or zero if they fit at none. */
static double pack_tightly(texture_atlas *atlas, double area)
{
    double fitting = 0, too_dense = 2 * atlas->side / sqrt(area);
    for (int step = 0; step < FITTING_STEPS; step++) {
        double density = (fitting + too_dense) / 2;
        *(pack(atlas, density) ? &fitting : &too_dense) = density;
    }
    return pack(atlas, fitting) ? fitting : 0;
}

static void move_into_atlas(triangle_mesh *mesh, const texture_atlas *atlas, double density)
{
    for (const atlas_chart *chart = atlas->charts; chart < atlas->charts + atlas->chart_count;
         chart++) {
        for (size_t i = 0; i < 3 * (size_t)chart->count; i++) {
            texture_point *at =
                &mesh->texture_points[3 * (size_t)atlas->faces[chart->first + i / 3] + i % 3];
            *at = (texture_point){(float)((chart->left + GUTTER + at->u * density) / atlas->side),
                                  (float)((chart->top + GUTTER + at->v * density) / atlas->side)};
        }
    }
}

bool atlas_make(triangle_mesh *mesh, uint32_t side, double texel, texture_atlas *atlas,
                mote_error *err)
{
    double area = 0;
    for (size_t face = 0; face < mesh->face_count; face++)
        area += vec3_length(mesh_face_area(mesh, face));
    *atlas = (texture_atlas){side ? side : ATLAS_MIN_SIDE,
                             .faces = allocate(mesh->face_count, sizeof *atlas->faces, err)};
    mesh->texture_points = allocate(mesh->face_count, 3 * sizeof(texture_point), err);
    mesh->texture_capacity = mesh->face_count;
    double likely_texel = side ? sqrt(area / USUAL_FILL) / side
                               : fmax(texel, sqrt(area / USUAL_FILL) / LARGEST_USUAL_SIDE);
    TRY(atlas->faces && mesh->texture_points && cut_into_charts(mesh, likely_texel, atlas, err));
    qsort(atlas->charts, atlas->chart_count, sizeof *atlas->charts, taller_first);
    while (!side && atlas->side < LARGEST_USUAL_SIDE && !pack(atlas, 1 / texel))
        atlas->side *= 2;
    double density = pack_tightly(atlas, area);
    if (density == 0)
        return FAIL_USAGE(err,
                          "a texture of %ux%u cannot hold the mesh's %zu charts; raise --texture, "
                          "or lower --faces",
                          atlas->side, atlas->side, atlas->chart_count);
    move_into_atlas(mesh, atlas, density);
    return true;
}

void atlas_free(texture_atlas *atlas)
{
    free(atlas->faces);
    free(atlas->charts);
}
