/*
 * Faces are tested against rays in homogeneous coordinates (Olano and Greer 1997), so none needs
 * clipping. A first pass finds the face at each sample, and a second shades those alone.
 */
#include "mesh/draw.h"

#include "base/alloc.h"

#define AMBIENT 0.25

enum {
    SAMPLES_ACROSS = 2
};

typedef struct sample {
    uint32_t face;
    float nearness; /* one over the depth; zero where there is no face */
} sample;

typedef struct drawing {
    const triangle_mesh *mesh;
    camera cam;   /* of the samples */
    vec3 *places; /* of the vertices: their depth, and their place in the picture times that */
    sample *samples;
} drawing;

/* The rows that take (x, y, 1) to the face's barycentric coordinates over the depth. */
static bool find_rows(const drawing *job, size_t face, vec3 rows[3])
{
    const uint32_t *corners = job->mesh->corners + 3 * face;
    for (size_t k = 0; k < 3; k++)
        rows[k] = vec3_cross(job->places[corners[(k + 1) % 3]], job->places[corners[(k + 2) % 3]]);
    double determinant = vec3_dot(rows[0], job->places[corners[0]]);
    TRY(determinant != 0);
    for (size_t k = 0; k < 3; k++)
        rows[k] = vec3_scale(rows[k], 1 / determinant);
    return true;
}

/* False if it is wholly beyond one side of the frustum. */
static bool find_bounds(const drawing *job, size_t face, world_box *bounds)
{
    double width = job->cam.width, height = job->cam.height;
    unsigned beyond = ~0U;
    *bounds = EMPTY_BOX;
    for (size_t k = 0; k < 3; k++) {
        vec3 at = job->places[job->mesh->corners[3 * face + k]];
        beyond &= (at.z <= 0) | (at.x < 0) << 1 | (at.y < 0) << 2 | (at.x > width * at.z) << 3 |
                  (at.y > height * at.z) << 4;
        *bounds = at.z > 0 ? box_with(*bounds, (vec3){at.x / at.z - 0.5, at.y / at.z - 0.5, 0})
                           : ENDLESS_BOX;
    }
    *bounds = box_overlap(*bounds, (world_box){{0}, {width - 1, height - 1, 0}});
    return !beyond && bounds->low.x <= bounds->high.x && bounds->low.y <= bounds->high.y;
}

static void draw_face(const drawing *job, uint32_t face)
{
    world_box bounds;
    vec3 rows[3];
    if (!find_bounds(job, face, &bounds) || !find_rows(job, face, rows))
        return;
    for (uint32_t y = (uint32_t)ceil(bounds.low.y); y <= bounds.high.y; y++) {
        for (uint32_t x = (uint32_t)ceil(bounds.low.x); x <= bounds.high.x; x++) {
            vec3 shares = vec3_dots(rows, (vec3){x + 0.5, y + 0.5, 1});
            sample *own = &job->samples[(size_t)y * job->cam.width + x];
            float nearness = (float)(shares.x + shares.y + shares.z);
            if (shares.x >= 0 && shares.y >= 0 && shares.z >= 0 && nearness > own->nearness)
                *own = (sample){face, nearness};
        }
    }
}

/* The texture repeats, and is filtered bilinearly. */
static vec3 texture_colour(const triangle_mesh *mesh, size_t face, vec3 shares)
{
    const texture_point *at = mesh->texture_points + 3 * face;
    const image *texture = &mesh->texture;
    double u = vec3_dot(shares, (vec3){at[0].u, at[1].u, at[2].u});
    double v = vec3_dot(shares, (vec3){at[0].v, at[1].v, at[2].v});
    double x = (sample_clamped((float)(u - floor(u))) + 1.0) * texture->width - 0.5;
    double y = (sample_clamped((float)(v - floor(v))) + 1.0) * texture->height - 0.5;
    vec3 colour = {0};
    for (size_t i = 0; i < 4; i++) {
        size_t column = (size_t)x + i % 2, row = (size_t)y + i / 2;
        const uint8_t *texel = texture->pixels + 4 * (row % texture->height * texture->width +
                                                      column % texture->width);
        colour = vec3_add_scaled(colour, (vec3){texel[0], texel[1], texel[2]},
                                 (1 - fabs(x - (double)column)) * (1 - fabs(y - (double)row)));
    }
    return colour;
}

/* From 0 to 255, lit from over the camera's left shoulder. */
static vec3 clay_colour(vec3 normal, bool is_inner_side)
{
    double light = fmax(vec3_dot(normal, vec3_unit((vec3){-0.5, -0.6, -0.8})), 0);
    return vec3_scale(is_inner_side ? (vec3){140, 160, 215} : (vec3){240, 232, 220},
                      AMBIENT + (1 - AMBIENT) * light);
}

static void shade(const drawing *job, uint32_t x, uint32_t y, bool is_clay, mesh_pixel *pixel)
{
    const triangle_mesh *mesh = job->mesh;
    const float weight = 1.0F / (SAMPLES_ACROSS * SAMPLES_ACROSS);
    sample own = job->samples[(size_t)y * job->cam.width + x];
    vec3 rows[3];
    if (own.nearness == 0 || !find_rows(job, own.face, rows))
        return;
    vec3 shares = vec3_scale(vec3_dots(rows, (vec3){x + 0.5, y + 0.5, 1}), 1 / own.nearness);
    vec3 area = mesh_face_area(mesh, own.face);
    bool is_inner_side = vec3_dot(area, camera_ray(&job->cam, x + 0.5, y + 0.5)) > 0;
    vec3 normal = camera_from_world(&job->cam, vec3_scale(vec3_unit(area), is_inner_side ? -1 : 1));
    float colour[3], facing[3];
    vec3_store(is_clay                ? clay_colour(normal, is_inner_side)
               : mesh->texture_points ? texture_colour(mesh, own.face, shares)
                                      : mesh_face_colour(mesh, own.face, shares),
               colour);
    vec3_store(normal, facing);
    for (size_t k = 0; k < 3; k++) {
        pixel->colour[k] += weight * colour[k] / UINT8_MAX;
        pixel->normal[k] += weight * facing[k];
    }
    pixel->alpha += weight;
    pixel->depth += weight / own.nearness;
}

mesh_pixel *mesh_draw(const triangle_mesh *mesh, const camera *cam, bool is_shaded, mote_error *err)
{
    drawing job = {mesh,
                   camera_stretched(cam, SAMPLES_ACROSS * cam->width, SAMPLES_ACROSS * cam->height),
                   .places = allocate(mesh->vertex_count, sizeof(vec3), err)};
    const camera *fine = &job.cam;
    job.samples = allocate(size_mul(fine->width, fine->height), sizeof(sample), err);
    mesh_pixel *pixels = job.places && job.samples
                             ? allocate(size_mul(cam->width, cam->height), sizeof *pixels, err)
                             : NULL;
    for (size_t i = 0; pixels && i < mesh->vertex_count; i++) {
        vec3 seen = camera_point(fine, mesh->vertices[i].position);
        job.places[i] = (vec3){fine->fx * seen.x + fine->cx * seen.z,
                               fine->fy * seen.y + fine->cy * seen.z, seen.z};
    }
    for (uint32_t face = 0; pixels && face < mesh->face_count; face++)
        draw_face(&job, face);
    bool is_clay = is_shaded || !(mesh->texture_points || mesh->has_colours);
    for (uint32_t y = 0; pixels && y < fine->height; y++)
        for (uint32_t x = 0; x < fine->width; x++)
            shade(&job, x, y, is_clay,
                  pixels + (size_t)(y / SAMPLES_ACROSS) * cam->width + x / SAMPLES_ACROSS);
    free(job.places);
    free(job.samples);
    return pixels;
}
