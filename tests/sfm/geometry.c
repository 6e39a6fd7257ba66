/* The solver's parts on the host, against exact answers and finite differences. */
#include "sfm/block_system.h"
#include "sfm/intrinsics.h"
#include "sfm/minimal.h"
#include "sfm/polynomial.h"
#include "sfm/resection.h"
#include "support/harness.h"

static vec3 draw_vector(double size)
{
    double x = draw_real(-size, size), y = draw_real(-size, size);
    return (vec3){x, y, draw_real(-size, size)};
}

static pose draw_pose(void)
{
    mat3 turn = rotation_of_step(draw_vector(0.3));
    return (pose){turn, draw_vector(1)};
}

/* On a plane, if the relief is zero. */
static vec3 draw_point(double relief)
{
    vec3 point = draw_vector(2);
    point.z = 6 + relief * point.z;
    return point;
}

static double turn_between(mat3 a, mat3 b)
{
    return vec3_length(rotation_step(mat3_product(a, mat3_transposed(b))));
}

static void all_real_roots_are_found(void)
{
    static const double wanted[] = {-700, -2, -0.001, 0, 0.5, 0.501, 3, 90};
    polynomial p = {2, {1, 0, 1}};
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        p = polynomial_product(p, (polynomial){1, {-wanted[i], 1}});
    double roots[MAX_DEGREE];
    assert_int_equal(polynomial_roots(&p, roots), COUNT_OF(wanted));
    for (size_t i = 0; i < COUNT_OF(wanted); i++)
        assert_close(roots[i], wanted[i], 1e-8);
}

static void two_views_are_found_among_outliers(void)
{
    enum {
        COUNT = 90
    };
    for (uint32_t trial = 0; trial < 20; trial++) {
        pose a = draw_pose(), b = draw_pose();
        b.centre = vec3_add(a.centre, (vec3){1.5, 0.3, 0}); /* a plane allows no other pose then */
        ray_pair rays[COUNT];
        for (size_t i = 0; i < COUNT; i++) {
            vec3 point = draw_point(trial % 2);
            rays[i].a = vec3_unit(pose_point(&a, point));
            rays[i].b = vec3_unit(pose_point(&b, i % 3 == 2 ? draw_point(1) : point));
        }
        relative_pose found, truth = two_view_between(&a, &b);
        assert_true(two_view_estimate(&(two_view_search){rays, COUNT, 1e-4, 300, trial}, &found));
        assert_close(turn_between(found.rotation, truth.rotation), 0, 1e-3);
        assert_close(vec3_distance(found.translation, truth.translation), 0, 3e-3);
    }
}

static void three_points_give_the_pose(void)
{
    for (int trial = 0; trial < 50; trial++) {
        pose truth = draw_pose(), poses[MAX_RESECTIONS];
        vec3 points[3], rays[3];
        for (size_t i = 0; i < 3; i++) {
            points[i] = draw_point(1);
            rays[i] = vec3_unit(pose_point(&truth, points[i]));
        }
        double least = INFINITY;
        for (size_t i = solve_three_points(rays, points, poses); i-- > 0;)
            least = fmin(least, turn_between(poses[i].rotation, truth.rotation) +
                                    vec3_distance(poses[i].centre, truth.centre));
        assert_close(least, 0, 1e-4);
    }
}

static void check_lens(const char *name, vec3 way)
{
    intrinsics cam = {colmap_find_camera_model(name),
                      .values = {500, 1.01, 310, 250, -0.05, 0.01, 0.002, -0.001}};
    projection seen, moved;
    assert_true(intrinsics_project(&cam, way, &seen));
    assert_close(vec3_distance(intrinsics_ray(&cam, seen.pixel[0], seen.pixel[1]), vec3_unit(way)),
                 0, 1e-8);

    /* Training must read the model as the solver means it. */
    double parameters[COLMAP_MAX_PARAMETERS], x, y;
    lens_model lens;
    intrinsics_list_parameters(&cam, parameters);
    colmap_set_lens(cam.model, parameters + 4, &lens);
    assert_true(lens_project(
        &lens, &(camera){.fx = parameters[0], parameters[1], parameters[2], parameters[3]}, way, &x,
        &y));
    assert_close(hypot(x - seen.pixel[0], y - seen.pixel[1]), 0, 1e-9);

    const double step = 1e-7;
    for (size_t i = 0; i < 3 + INTRINSIC_COUNT; i++) {
        intrinsics other = cam;
        if (i >= 3)
            other.values[i - 3] += step;
        assert_true(intrinsics_project(&other, vec3_add_scaled(way, vec3_axis(i), step), &moved));
        for (size_t axis = 0; axis < 2; axis++) {
            double slope =
                i < 3 ? vec3_dot(seen.by_ray[axis], vec3_axis(i)) : seen.by_value[axis][i - 3];
            assert_close((moved.pixel[axis] - seen.pixel[axis]) / step, slope,
                         1e-3 + 1e-6 * fabs(slope));
        }
    }
}

static void lenses_have_their_derivatives_and_inverses(void)
{
    check_lens("OPENCV", (vec3){0.9, -0.6, 2});
    check_lens("OPENCV_FISHEYE", (vec3){0.9, -0.6, 0.5});
    check_lens("OPENCV_FISHEYE", (vec3){0.9, 0.6, -0.05});
    check_lens("OPENCV_FISHEYE", (vec3){0, 0, 2});
}

/* A ring of springs, long enough for several clusters. */
static void a_large_system_is_solved(void)
{
    enum {
        NODES = 1500
    };
    block_system system = {0};
    for (uint32_t i = 0; i < NODES; i++)
        assert_ok(system_add_node(&system, 1, &test_error) &&
                  (!i || system_add_block(&system, i - 1, &test_error)) &&
                  (i < NODES - 1 || system_add_block(&system, 0, &test_error)));
    assert_ok(system_clear(&system, &test_error));
    for (size_t i = 0; i < system.block_count; i++)
        system.values[i] = system.blocks[i].row == system.blocks[i].column ? 2.1 : -1;
    double *truth = sample_reals(&test_workspace, NODES, -1, 1),
           *side = test_memory(NODES, sizeof *side);
    for (size_t i = 0; i < NODES; i++)
        side[i] = 2.1 * truth[i] - truth[(i + 1) % NODES] - truth[(i + NODES - 1) % NODES];
    assert_ok(system_solve(&system, side, 1, &test_error));
    assert_true(system.cluster_count > 1);
    for (size_t i = 0; i < NODES; i++)
        assert_close(side[i], truth[i], 0.05);
    system_free(&system);
}

/* Two placed photos have points, and a third sees them with a quarter of its matches wrong. */
static void a_photo_is_placed_among_points(void)
{
    enum {
        POINTS = 40
    };
    intrinsics cam = {colmap_find_camera_model("PINHOLE"), .width = 640, 480, 1};
    intrinsics_reset(&cam, 500);
    feature features[3][POINTS];
    sfm_photo photos[3];
    for (uint32_t i = 0; i < 3; i++)
        photos[i] = (sfm_photo){"", 0, features[i], POINTS, .is_placed = i < 2, draw_pose()};
    observation seen[POINTS][2];
    track tracks[POINTS];
    match matches[POINTS];
    for (uint32_t k = 0; k < POINTS; k++) {
        tracks[k] = (track){draw_point(1), seen[k], 2};
        matches[k] = (match){{(uint16_t)k, (uint16_t)(k % 4 ? k : (k + 4) % POINTS)}};
        for (uint32_t i = 0; i < 3; i++) {
            projection shown;
            assert_true(
                intrinsics_project(&cam, pose_point(&photos[i].pose, tracks[k].point), &shown));
            features[i][k] = (feature){(float)shown.pixel[0], .y = (float)shown.pixel[1]};
            seen[k][i % 2] = (observation){i % 2, k};
        }
    }
    pose truth = photos[2].pose;
    photos[2].pose = (pose){0};
    reconstruction scene = {&cam, photos, 1, 3, .tracks = tracks, POINTS};
    view_graph graph = {&(view_edge){.pair = &(photo_pair){{1, 2}, matches, .count = POINTS}},
                        .count = 1};
    assert_ok(reconstruction_count_features(&scene, &test_error) &&
              reconstruction_cast_rays(&scene, &test_error) &&
              resect_unplaced(&scene, &graph, &test_error));
    free(scene.rays);
    assert_true(photos[2].is_placed);
    assert_close(vec3_distance(photos[2].pose.centre, truth.centre), 0, 1e-4);
}

int main(void)
{
    const kernel_test tests[] = {
        ON_HOST(all_real_roots_are_found),
        ON_HOST(two_views_are_found_among_outliers),
        ON_HOST(three_points_give_the_pose),
        ON_HOST(lenses_have_their_derivatives_and_inverses),
        ON_HOST(a_photo_is_placed_among_points),
        ON_HOST(a_large_system_is_solved),
    };
    return run_kernel_tests("sfm_geometry", tests, COUNT_OF(tests));
}
