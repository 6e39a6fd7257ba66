#include "mesh/paint.h"

#include "base/alloc.h"
#include "base/thread.h"

#include <string.h>

/* Texels this far outside a face still take their colour from the surface. */
#define BLEED 1.0
/* Maps that see the back of a surface, or only graze it, say nothing of it. */
#define LEAST_COSINE 0.05

enum {
    VERTICES_PER_TASK = 4096,
    MAPS_PER_FACE = 8,
    GREY = 128,
};

typedef struct painting {
    triangle_mesh *mesh;
    const depth_maps *maps;
    double tolerance;
    vec3 *normals;
    bool *is_painted; /* of vertices */
    const texture_atlas *atlas;
} painting;

typedef struct colour_sum {
    vec3 colour;
    double weight;
} colour_sum;

/*
 * A map's weight is the square of its pixels in a unit of area, so the sharpest prevail. Each pixel
 * counts as far as its depth agrees, so no colour bleeds across a silhouette.
 */
static void add_map(const painting *job, const depth_map *map, vec3 point, vec3 normal,
                    colour_sum *sum)
{
    vec3 sight = vec3_sub(map->cam.position, point);
    double towards = vec3_dot(sight, normal);
    if (towards <= 0)
        return;
    vec3 seen = camera_point(&map->cam, point);
    double cosine = towards / vec3_length(sight), nearness = map->cam.fx / seen.z;
    depth_quad quad;
    if (cosine < LEAST_COSINE || !depth_map_find(map, seen, &quad))
        return;
    double density = cosine * cosine * nearness * nearness;
    double tolerance = MAX(job->tolerance, 2 / nearness);
    for (size_t i = 0; i < 4; i++) {
        const uint8_t *colour = quad.pixels[i]->colour;
        double gap = (quad.pixels[i]->depth - seen.z) / tolerance, agreement = 1 - gap * gap;
        if (agreement <= 0)
            continue;
        double weight = quad.weights[i] * density * density * agreement * agreement;
        sum->colour = vec3_add_scaled(sum->colour, (vec3){colour[0], colour[1], colour[2]}, weight);
        sum->weight += weight;
    }
}

static void store_colour(colour_sum sum, uint8_t colour[3])
{
    vec3 mean = vec3_scale(sum.colour, 1 / sum.weight);
    colour[0] = (uint8_t)(mean.x + 0.5);
    colour[1] = (uint8_t)(mean.y + 0.5);
    colour[2] = (uint8_t)(mean.z + 0.5);
}

static bool paint_some_vertices(void *user, size_t task, mote_error *err)
{
    const painting *job = user;
    size_t first = task * VERTICES_PER_TASK;
    size_t count = MIN(VERTICES_PER_TASK, job->mesh->vertex_count - first);
    mesh_vertex *vertices = job->mesh->vertices + first;
    colour_sum *sums = allocate(count, sizeof *sums, err);
    TRY(sums);
    for (size_t k = 0; k < job->maps->count; k++)
        for (size_t i = 0; i < count; i++)
            add_map(job, &job->maps->all[k], vertices[i].position, job->normals[first + i],
                    &sums[i]);
    for (size_t i = 0; i < count; i++) {
        job->is_painted[first + i] = sums[i].weight > 0;
        store_colour(sums[i].weight > 0 ? sums[i] : (colour_sum){{GREY, GREY, GREY}, 1},
                     vertices[i].colour);
    }
    free(sums);
    return true;
}

/* Ring by ring, a vertex that no map shows takes the mean colour of its painted neighbours. */
static bool spread_colours(const painting *job, mote_error *err)
{
    triangle_mesh *mesh = job->mesh;
    size_t count = 3 * mesh->face_count;
    uint32_t *waiting = allocate(count, sizeof *waiting, err);
    colour_sum *sums = allocate(mesh->vertex_count, sizeof *sums, err);
    bool ok = waiting && sums;
    for (uint32_t corner = 0; ok && corner < count; corner++)
        waiting[corner] = corner;
    for (size_t before = SIZE_MAX; ok && count < before;) {
        for (size_t i = 0; i < count; i++) {
            uint32_t from = mesh->corners[next_corner(waiting[i])];
            const uint8_t *colour = mesh->vertices[from].colour;
            colour_sum *sum = &sums[mesh->corners[waiting[i]]];
            if (job->is_painted[from])
                *sum = (colour_sum){vec3_add(sum->colour, (vec3){colour[0], colour[1], colour[2]}),
                                    sum->weight + 1};
        }
        before = count;
        count = 0;
        for (size_t i = 0; i < before; i++) {
            uint32_t vertex = mesh->corners[waiting[i]];
            if (!job->is_painted[vertex] && sums[vertex].weight > 0)
                store_colour(sums[vertex], mesh->vertices[vertex].colour);
            job->is_painted[vertex] |= sums[vertex].weight > 0;
            if (!job->is_painted[vertex])
                waiting[count++] = waiting[i];
        }
    }
    free(waiting);
    free(sums);
    return ok;
}

bool paint_vertices(triangle_mesh *mesh, const depth_maps *maps, double tolerance, mote_error *err)
{
    painting job = {mesh, maps, tolerance, mesh_vertex_normals(mesh, err),
                    .is_painted = allocate(mesh->vertex_count, sizeof(bool), err)};
    bool ok = job.normals && job.is_painted &&
              parallel_for(divide_up(mesh->vertex_count, VERTICES_PER_TASK), paint_some_vertices,
                           &job, err) &&
              spread_colours(&job, err);
    mesh->has_colours = ok;
    free(job.normals);
    free(job.is_painted);
    return ok;
}

/* The maps that show a face best, from the best down. */
typedef struct shortlist {
    const depth_map *maps[MAPS_PER_FACE + 1];
    double weights[MAPS_PER_FACE + 1];
    size_t count;
} shortlist;

static shortlist choose_maps(const painting *job, uint32_t face)
{
    static const vec3 samples[] = {{0.7, 0.15, 0.15}, {0.15, 0.7, 0.15}, {0.15, 0.15, 0.7}};
    vec3 points[COUNT_OF(samples)];
    vec3 normal = mesh_face_normal(job->mesh, job->normals, face, FACE_CENTRE);
    for (size_t i = 0; i < COUNT_OF(samples); i++)
        points[i] = mesh_face_point(job->mesh, face, samples[i]);
    shortlist best = {0};
    for (const depth_map *map = job->maps->all; map < job->maps->all + job->maps->count; map++) {
        colour_sum sum = {0};
        for (size_t i = 0; i < COUNT_OF(samples); i++)
            add_map(job, map, points[i], normal, &sum);
        if (sum.weight == 0)
            continue;
        size_t at = best.count;
        for (; at > 0 && best.weights[at - 1] < sum.weight; at--)
            best.maps[at] = best.maps[at - 1], best.weights[at] = best.weights[at - 1];
        best.maps[at] = map;
        best.weights[at] = sum.weight;
        best.count = MIN(best.count + 1, MAPS_PER_FACE);
    }
    return best;
}

static void paint_texel(const painting *job, uint32_t face, const shortlist *best, vec3 shares,
                        uint8_t *texel)
{
    vec3 point = mesh_face_point(job->mesh, face, shares);
    vec3 normal = mesh_face_normal(job->mesh, job->normals, face, shares);
    colour_sum sum = {0};
    for (size_t i = 0; i < best->count; i++)
        add_map(job, best->maps[i], point, normal, &sum);
    store_colour(sum.weight > 0 ? sum : (colour_sum){mesh_face_colour(job->mesh, face, shares), 1},
                 texel);
}

/* A texel belongs to the face that is nearest. `gaps` has the chart's squared distances so far. */
static void paint_face(const painting *job, const atlas_chart *chart, uint32_t face, float *gaps)
{
    const image *texture = &job->mesh->texture;
    flat_face flat;
    for (size_t k = 0; k < 3; k++) {
        texture_point at = job->mesh->texture_points[3 * (size_t)face + k];
        flat.x[k] = (double)at.u * texture->width - chart->left - 0.5;
        flat.y[k] = (double)at.v * texture->height - chart->top - 0.5;
    }
    shortlist best = choose_maps(job, face);
    world_box bounds = box_overlap(box_widened(flat_face_bounds(&flat), BLEED),
                                   (world_box){{0}, {chart->width - 1, chart->height - 1, 0}});
    for (uint32_t y = (uint32_t)ceil(bounds.low.y); y <= bounds.high.y; y++) {
        for (uint32_t x = (uint32_t)ceil(bounds.low.x); x <= bounds.high.x; x++) {
            vec3 shares = flat_face_shares(&flat, x, y);
            shares = (vec3){MAX(shares.x, 0), MAX(shares.y, 0), MAX(shares.z, 0)};
            shares = vec3_scale(shares, 1 / (shares.x + shares.y + shares.z));
            vec3 miss = {vec3_dot(shares, vec3_of(flat.x)) - x,
                         vec3_dot(shares, vec3_of(flat.y)) - y, 0};
            float *gap = &gaps[(size_t)y * chart->width + x];
            if (vec3_dot(miss, miss) >= MIN(*gap, BLEED * BLEED))
                continue;
            *gap = (float)vec3_dot(miss, miss);
            size_t at = (size_t)(chart->top + y) * texture->width + chart->left + x;
            paint_texel(job, face, &best, shares, texture->pixels + 4 * at);
        }
    }
}

/* Two sweeps give each blank texel of the rectangle the colour of about the nearest painted one. */
static void fill_gutter(const image *texture, const atlas_chart *chart, float *gaps)
{
    ptrdiff_t width = chart->width, count = width * chart->height,
              row = 4 * (ptrdiff_t)texture->width;
    uint8_t *first = texture->pixels + chart->top * row + 4 * (ptrdiff_t)chart->left;
    for (ptrdiff_t way = 1; way >= -1; way -= 2) {
        for (ptrdiff_t i = way > 0 ? 0 : count - 1; i >= 0 && i < count; i += way) {
            ptrdiff_t x = i % width, beside = i - way, above = i - way * width;
            uint8_t *texel = first + i / width * row + 4 * x;
            if (x - way >= 0 && x - way < width && gaps[beside] + 1 < gaps[i])
                gaps[i] = gaps[beside] + 1, memcpy(texel, texel - 4 * way, 3);
            if (above >= 0 && above < count && gaps[above] + 1 < gaps[i])
                gaps[i] = gaps[above] + 1, memcpy(texel, texel - row * way, 3);
        }
    }
}

static bool paint_chart(void *user, size_t index, mote_error *err)
{
    const painting *job = user;
    const atlas_chart *chart = &job->atlas->charts[index];
    size_t count = (size_t)chart->width * chart->height;
    float *gaps = allocate(count, sizeof *gaps, err);
    TRY(gaps);
    for (size_t i = 0; i < count; i++)
        gaps[i] = INFINITY;
    for (size_t i = 0; i < chart->count; i++)
        paint_face(job, chart, job->atlas->faces[chart->first + i], gaps);
    fill_gutter(&job->mesh->texture, chart, gaps);
    free(gaps);
    return true;
}

bool paint_texture(triangle_mesh *mesh, const texture_atlas *atlas, const depth_maps *maps,
                   double tolerance, mote_error *err)
{
    painting job = {mesh, maps, tolerance, mesh_vertex_normals(mesh, err), .atlas = atlas};
    bool ok = job.normals && image_create(&mesh->texture, atlas->side, atlas->side, err);
    for (size_t i = 0; ok && i < (size_t)atlas->side * atlas->side; i++)
        memcpy(mesh->texture.pixels + 4 * i, (uint8_t[]){GREY, GREY, GREY, UINT8_MAX}, 4);
    ok = ok && parallel_for(atlas->chart_count, paint_chart, &job, err);
    free(job.normals);
    return ok;
}
