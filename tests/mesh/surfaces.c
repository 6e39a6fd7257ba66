/* Meshes and point clouds of balls, whose surfaces are known exactly. */
#include "base/vfs.h"
#include "mesh/balls.h"
#include "mesh/draw.h"
#include "mesh/export.h"
#include "mesh/topology.h"
#include "support/support.h"

enum {
    RESOLUTION = 40,
    CAMERAS = 20,
};

static const ball usual_ball = {{3, -1, 0.5}, 0.7};

static triangle_mesh surface_of(ball_scene scene, surface_options options)
{
    surface_source views = ball_views(&scene);
    triangle_mesh mesh;
    options.resolution = RESOLUTION;
    options.format = options.points ? MESH_FORMAT_POINTS : MESH_FORMAT_PLY;
    assert_ok(surface_make(&views, &options, &mesh, &test_error));
    return mesh;
}

static triangle_mesh usual_surface(surface_options options)
{
    return surface_of((ball_scene){{usual_ball}, .cameras = CAMERAS}, options);
}

static edit edit_of(edit_kind kind, const char *text)
{
    edit parsed;
    assert_ok(edit_parse(kind, "edit", text, &parsed, &test_error));
    return parsed;
}

static mesh_measures measures_of(const triangle_mesh *mesh)
{
    mesh_measures measures;
    assert_ok(mesh_measure(mesh, &measures, &test_error));
    assert_int_equal(measures.non_manifold_edges, 0);
    return measures;
}

static double volume_of(ball whole)
{
    return 4 * M_PI / 3 * pow(whole.radius, 3);
}

/* The tolerance is in radii. Colours, which turn with the normal, get a like one. */
static void assert_on_ball(const triangle_mesh *mesh, ball wanted, double tolerance)
{
    assert_true(mesh->vertex_count > 0);
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        const mesh_vertex *vertex = &mesh->vertices[i];
        vec3 offset = vec3_sub(vertex->position, wanted.centre);
        vec3 colour = ball_colour(vec3_unit(offset));
        assert_close(vec3_length(offset) / wanted.radius, 1, tolerance);
        assert_close(vertex->colour[0], 255 * colour.x, 300 * tolerance + 1);
        assert_close(vertex->colour[1], 255 * colour.y, 300 * tolerance + 1);
        assert_close(vertex->colour[2], 255 * colour.z, 300 * tolerance + 1);
    }
}

static void assert_closed(const triangle_mesh *mesh, double volume, double tolerance)
{
    mesh_measures measures = measures_of(mesh);
    assert_int_equal(measures.open_edges, 0);
    /* Euler's formula, for one piece with no handle and no unused vertex. */
    assert_int_equal(mesh->face_count, 2 * mesh->vertex_count - 4);
    assert_close(measures.volume / volume, 1, tolerance);
}

static void a_ball_is_closed_and_faces_outward_in_any_coordinates(void **state)
{
    (void)state;
    const ball balls[] = {usual_ball, {{0, 0, 0}, 1e-4}, {{412000, 5500000, 30}, 2}};
    for (size_t i = 0; i < COUNT_OF(balls); i++) {
        triangle_mesh mesh =
            surface_of((ball_scene){{balls[i]}, .cameras = CAMERAS}, (surface_options){0});
        assert_on_ball(&mesh, balls[i], 0.02);
        assert_closed(&mesh, volume_of(balls[i]), 0.02);
        assert_int_equal(vec3_is_zero(mesh.origin), i < 2);
        mesh_free(&mesh);
    }
}

static void views_that_disagree_still_give_one_surface(void **state)
{
    (void)state;
    triangle_mesh mesh =
        surface_of((ball_scene){{usual_ball}, CAMERAS, .discord = 0.05}, (surface_options){0});
    assert_on_ball(&mesh, usual_ball, 0.08);
    assert_closed(&mesh, volume_of(usual_ball), 0.06);
    mesh_free(&mesh);
}

static void one_camera_gives_only_what_it_sees(void **state)
{
    (void)state;
    triangle_mesh mesh = surface_of((ball_scene){{usual_ball}, .cameras = 1}, (surface_options){0});
    for (size_t i = 0; i < mesh.vertex_count; i++)
        assert_close(vec3_distance(mesh.vertices[i].position, usual_ball.centre), usual_ball.radius,
                     0.035);
    assert_true(measures_of(&mesh).open_edges > 0);
    assert_true(mesh_bounds(&mesh).low.x > usual_ball.centre.x);
    mesh_free(&mesh);
}

static void an_unseen_underside_is_closed_as_a_solid(void **state)
{
    (void)state;
    for (int closes = 0; closes < 2; closes++) {
        triangle_mesh mesh = surface_of((ball_scene){{usual_ball}, CAMERAS, .missing = 12},
                                        (surface_options){.closes_holes = closes});
        if (closes)
            assert_closed(&mesh, 0.85 * volume_of(usual_ball), 0.15);
        else
            assert_true(measures_of(&mesh).open_edges > 50);
        mesh_free(&mesh);
    }
}

static void a_crop_is_closed_flat(void **state)
{
    (void)state;
    edit upper_half = edit_of(EDIT_CROP_BOX, "-inf,-inf,0.5,inf,inf,inf");
    triangle_mesh mesh =
        usual_surface((surface_options){.edits = &upper_half, 1, .closes_holes = true});
    assert_closed(&mesh, volume_of(usual_ball) / 2, 0.08);
    assert_close(mesh_bounds(&mesh).low.z, 0.5, 0.03);
    mesh_free(&mesh);
}

/* The ball is bluest at its top. */
static void what_is_cropped_away_colours_nothing(void **state)
{
    (void)state;
    edit below_top = edit_of(EDIT_CROP_BOX, "-inf,-inf,-inf,inf,inf,1.06");
    triangle_mesh mesh = usual_surface(
        (surface_options){.edits = &below_top, 1, .closes_holes = true, .is_textured = true});
    uint8_t bluest = 0;
    for (size_t i = 0; i < (size_t)mesh.texture.width * mesh.texture.height; i++)
        bluest = MAX(bluest, mesh.texture.pixels[4 * i + 2]);
    assert_close(bluest, 255 * ball_colour((vec3){0.6, 0, 0.8}).z, 2);
    mesh_free(&mesh);
}

static void simplifying_leaves_a_cut_open(void **state)
{
    (void)state;
    edit cut = edit_of(EDIT_CUT_SPHERE, "3,-1,1.2,0.2");
    triangle_mesh mesh = usual_surface((surface_options){.edits = &cut, 1, .faces = 100});
    assert_true(measures_of(&mesh).open_edges > 0);
    mesh_free(&mesh);
}

static void simplifying_keeps_it_closed_and_within_the_count(void **state)
{
    (void)state;
    const uint32_t counts[] = {SURFACE_MIN_FACES, 1000};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        triangle_mesh mesh = usual_surface((surface_options){.faces = counts[i]});
        assert_in_range(mesh.face_count, counts[i] * 3 / 4, counts[i]);
        assert_closed(&mesh, volume_of(usual_ball), i ? 0.03 : 0.7);
        mesh_free(&mesh);
    }
}

static void a_texture_shows_the_colours_between_few_vertices(void **state)
{
    (void)state;
    ball_scene scene = {{usual_ball}, .cameras = CAMERAS};
    triangle_mesh mesh = usual_surface((surface_options){.faces = 400, .is_textured = true});
    for (size_t i = 0; i < mesh.vertex_count; i++)
        mesh.vertices[i].colour[0] = 0;
    surface_source views = ball_views(&scene);
    for (size_t view = 0; view < CAMERAS; view += 6) {
        const camera *cam = &views.cameras[view];
        mesh_pixel *pixels = mesh_draw(&mesh, cam, false, &test_error);
        double covered = 0, agreement = 0;
        assert_ok(pixels);
        for (uint32_t i = 0; i < cam->width * cam->height; i++) {
            if (pixels[i].alpha < 1)
                continue;
            uint32_t row = i / cam->width;
            vec3 ray = camera_ray(cam, i % cam->width + 0.5, row + 0.5);
            vec3 normal = vec3_unit(
                vec3_sub(vec3_add_scaled(cam->position, ray, pixels[i].depth), usual_ball.centre));
            assert_close(vec3_distance(vec3_load(pixels[i].colour), ball_colour(normal)), 0, 0.04);
            agreement += vec3_dot(camera_to_world(cam, vec3_load(pixels[i].normal)), normal);
            covered++;
        }
        assert_close(agreement / covered, 1, 0.02);
        assert_close(covered / (M_PI * cam->fx * cam->fy / 35), 1, 0.08);
        free(pixels);
    }
    mesh_free(&mesh);
}

static void edits_apply_in_order(void **state)
{
    (void)state;
    const ball other = {{4.2, -1, 0.5}, 0.3};
    const edit edits[] = {edit_of(EDIT_TRANSLATE, "-3,1,-0.5"), edit_of(EDIT_SCALE, "10"),
                          edit_of(EDIT_CUT_SPHERE, "0,0,0,8"),  edit_of(EDIT_RECENTRE, ""),
                          edit_of(EDIT_TRANSLATE, "0,0,20"),    edit_of(EDIT_LEVEL_TO, "x")};
    triangle_mesh mesh =
        surface_of((ball_scene){{usual_ball, other}, .cameras = CAMERAS},
                   (surface_options){.edits = edits, COUNT_OF(edits), .points = 500});
    world_box bounds = mesh_bounds(&mesh);
    assert_close(box_longest_side(bounds), 6, 0.2);
    assert_close(vec3_distance(box_middle(bounds), (vec3){20, 0, 0}), 0, 1.5);
    assert_close(mesh.up.x, 1, 0);
    mesh_free(&mesh);

    edit around_other = edit_of(EDIT_CROP_BOX, "3.8,-9,-9,9,9,9");
    mesh = surface_of((ball_scene){{usual_ball, other}, .cameras = CAMERAS},
                      (surface_options){.edits = &around_other, 1});
    assert_on_ball(&mesh, other, 0.04);
    mesh_free(&mesh);
}

static void a_cloud_has_its_count_and_covers_the_ball(void **state)
{
    (void)state;
    const uint32_t counts[] = {1, 8000};
    size_t octants[8] = {0};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        triangle_mesh cloud = usual_surface((surface_options){.points = counts[i]});
        assert_int_equal(cloud.vertex_count, counts[i]);
        assert_int_equal(cloud.face_count, 0);
        assert_on_ball(&cloud, usual_ball, 1e-5);
        for (size_t k = 0; k < cloud.vertex_count; k++) {
            vec3 offset = vec3_sub(cloud.vertices[k].position, usual_ball.centre);
            octants[(offset.x > 0) + 2 * (offset.y > 0) + 4 * (offset.z > 0)]++;
        }
        mesh_free(&cloud);
    }
    for (size_t i = 0; i < COUNT_OF(octants); i++)
        assert_close((double)octants[i], 1000, 150);
}

static void an_empty_box_is_refused_and_leaves_no_file(void **state)
{
    (void)state;
    ball_scene scene = {{usual_ball}, .cameras = CAMERAS};
    surface_source views = ball_views(&scene);
    const edit boxes[] = {edit_of(EDIT_CROP_BOX, "4,0,0,5,1,1"),
                          edit_of(EDIT_CROP_BOX, "1e14,1e14,1e14,2e14,2e14,2e14")};
    file_path file = scratch_path("nothing.obj");
    for (size_t i = 0; i < 2 * COUNT_OF(boxes); i++) {
        surface_options options = {i % 2 ? MESH_FORMAT_POINTS : MESH_FORMAT_OBJ, &boxes[i / 2], 1,
                                   .is_textured = true};
        assert_refused(surface_export(&views, &options, file.text, &test_error), MOTE_ERROR_DATA,
                       "no solid surface", "--crop-box");
        assert_false(path_is_file(file.text) || path_is_file(scratch_path("nothing.obj.jpg").text));
    }
}

/* It cancels once the depths have been fused. */
static bool follow_progress(void *user, double share, mote_error *err)
{
    double *last = user;
    assert_true(share >= *last && share < *last + 0.25);
    *last = share;
    return share < 0.75 || FAIL_USAGE(err, "it was cancelled; start again");
}

static void progress_rises_until_it_is_cancelled(void **state)
{
    (void)state;
    ball_scene scene = {{usual_ball}, .cameras = CAMERAS};
    surface_source views = ball_views(&scene);
    double share = 0;
    views.report = follow_progress;
    views.user = &share;
    file_path file = scratch_path("cancelled.ply");
    surface_options options = {MESH_FORMAT_PLY, .resolution = RESOLUTION};
    assert_refused(surface_export(&views, &options, file.text, &test_error), MOTE_ERROR_USAGE,
                   "cancelled");
    assert_false(path_is_file(file.text));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ball_is_closed_and_faces_outward_in_any_coordinates),
        cmocka_unit_test(views_that_disagree_still_give_one_surface),
        cmocka_unit_test(one_camera_gives_only_what_it_sees),
        cmocka_unit_test(an_unseen_underside_is_closed_as_a_solid),
        cmocka_unit_test(a_crop_is_closed_flat),
        cmocka_unit_test(what_is_cropped_away_colours_nothing),
        cmocka_unit_test(simplifying_leaves_a_cut_open),
        cmocka_unit_test(simplifying_keeps_it_closed_and_within_the_count),
        cmocka_unit_test(a_texture_shows_the_colours_between_few_vertices),
        cmocka_unit_test(edits_apply_in_order),
        cmocka_unit_test(a_cloud_has_its_count_and_covers_the_ball),
        cmocka_unit_test(an_empty_box_is_refused_and_leaves_no_file),
        cmocka_unit_test(progress_rises_until_it_is_cancelled),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
