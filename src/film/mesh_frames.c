#include "film/mesh_frames.h"

#include "base/alloc.h"
#include "mesh/draw.h"

#include <string.h>

#define FIELD_OF_VIEW (50 * M_PI / 180)
#define ELEVATION (25 * M_PI / 180)
/* The share of the vertices that is to be in view, and how far the eye then stands in radii. */
#define FRAMED_SHARE 0.95
#define DISTANCE_IN_RADII 2.8

void scene_frame_mesh(device_scene *scene, const triangle_mesh *mesh)
{
    position_list vertices = {&mesh->vertices->position, sizeof(mesh_vertex), mesh->vertex_count};
    vec3 up = vec3_is_zero(mesh->up) ? vec3_axis(2) : mesh->up;
    vec3 focus = box_middle((world_box){quantile_per_axis(vertices, 1 - FRAMED_SHARE),
                                        quantile_per_axis(vertices, FRAMED_SHARE)});
    double radius = quantile_distance(vertices, focus, FRAMED_SHARE);
    vec3 outwards = {0};
    for (size_t face = 0; face < mesh->face_count; face++)
        outwards = vec3_add(outwards, mesh_face_area(mesh, face));
    outwards = vec3_reject(outwards, up);
    if (vec3_length(outwards) <= 0.01 * radius * radius)
        outwards = vec3_reject(vec3_axis(fabs(up.x) > 0.5), up);
    vec3 way = vec3_add_scaled(vec3_scale(up, sin(ELEVATION)), vec3_unit(outwards), cos(ELEVATION));
    vec3 eye = vec3_add_scaled(focus, way, radius > 0 ? DISTANCE_IN_RADII * radius : 1);
    scene->viewpoint = (viewpoint){eye, focus, up};
    scene->field_of_view = FIELD_OF_VIEW;
}

bool frame_draw_mesh(drawn_frame *frame, const triangle_mesh *mesh, const camera *cam,
                     colour background, bool is_shaded, mote_error *err)
{
    TRY(frame_resize(frame, cam->width, cam->height, (uint32_t)round_up(cam->width, 4), err));
    mesh_pixel *pixels = mesh_draw(mesh, cam, is_shaded, err);
    TRY(pixels);
    const float behind[PLANE_COUNT] = {background.red, background.green, background.blue};
    for (size_t i = 0; i < (size_t)cam->width * cam->height; i++) {
        float values[PLANE_COUNT];
        _Static_assert(sizeof values == sizeof *pixels, "a pixel has a float for each plane");
        memcpy(values, &pixels[i], sizeof values);
        for (frame_plane plane = 0; plane < PLANE_COUNT; plane++)
            frame_row(frame, plane, i / cam->width)[i % cam->width] =
                values[plane] + (1 - pixels[i].alpha) * behind[plane];
    }
    free(pixels);
    return true;
}
