/* Topology under the worst input: marching cubes of noise, and what simplifying leaves of that. */
#include "base/random.h"
#include "mesh/atlas.h"
#include "mesh/marching_cubes.h"
#include "mesh/repair.h"
#include "mesh/simplify.h"
#include "mesh/topology.h"
#include "support/support.h"

/* Eight blocks whose rim is outside. Every case of a cube occurs, and ties too. */
static triangle_mesh mesh_of_noise(bool has_unknowns)
{
    tsdf field = {.voxel_side = 1};
    for (unsigned corner = 0; corner < 8; corner++) {
        lattice_point first = lattice_corner((lattice_point){-8, -8, -8}, corner, BLOCK_SIDE);
        assert_ok(tsdf_add_block(&field, first, &test_error));
        for (int32_t i = 0; i < BLOCK_VOXELS; i++) {
            lattice_point at = block_voxel(&field.blocks[corner], i);
            int draw = (int)random_below(random_key(corner, 0, "noise"), (uint64_t)i, 20) - 10;
            bool is_rim = MIN(at.x, MIN(at.y, at.z)) == -8 || MAX(at.x, MAX(at.y, at.z)) == 7;
            field.blocks[corner].distances[i] = (int16_t)(is_rim                      ? 9
                                                          : has_unknowns && draw == 9 ? TSDF_UNKNOWN
                                                                                      : draw);
        }
    }
    triangle_mesh mesh = {0};
    assert_ok(marching_cubes(&field, &mesh, &test_error));
    tsdf_free(&field);
    return mesh;
}

/* As another program would count them, which joins vertices by position. */
static size_t open_edges_of_manifold(triangle_mesh *mesh)
{
    mesh_measures measures;
    size_t vertices = mesh->vertex_count;
    assert_ok(mesh_weld(mesh, &test_error) && mesh_measure(mesh, &measures, &test_error));
    assert_int_equal(measures.non_manifold_edges, 0);
    assert_ok(mesh_make_manifold(mesh, &test_error));
    assert_int_equal(mesh->vertex_count, vertices);
    return measures.open_edges;
}

static void noise_gives_a_closed_manifold(void **state)
{
    (void)state;
    triangle_mesh mesh = mesh_of_noise(false);
    assert_true(mesh.face_count > 5000);
    assert_int_equal(open_edges_of_manifold(&mesh), 0);
    mesh_free(&mesh);
}

static void gaps_are_parted_and_filled(void **state)
{
    (void)state;
    triangle_mesh mesh = mesh_of_noise(true);
    size_t vertices = mesh.vertex_count;
    assert_ok(mesh_make_manifold(&mesh, &test_error));
    assert_true(mesh.vertex_count > vertices && open_edges_of_manifold(&mesh) > 0);
    assert_ok(mesh_fill_holes(&mesh, SIZE_MAX, &test_error));
    assert_int_equal(open_edges_of_manifold(&mesh), 0);
    mesh_free(&mesh);
}

static void simplifying_is_mended(void **state)
{
    (void)state;
    triangle_mesh mesh = mesh_of_noise(false);
    mesh_measures measures;
    assert_ok(mesh_simplify(&mesh, 3000, &(double){INFINITY}, &test_error) &&
              mesh_measure(&mesh, &measures, &test_error));
    assert_true(measures.non_manifold_edges > 0);
    assert_ok(mesh_make_manifold(&mesh, &test_error) &&
              mesh_drop_small_pieces(&mesh, 0.1, &test_error) &&
              mesh_fill_holes(&mesh, SIZE_MAX, &test_error));
    assert_int_equal(open_edges_of_manifold(&mesh), 0);
    mesh_free(&mesh);
}

static void the_rim_of_a_sheet_is_no_hole(void **state)
{
    (void)state;
    triangle_mesh mesh = {0};
    for (uint32_t i = 0; i < 16; i++) {
        uint32_t row = i / 4;
        assert_ok(mesh_add_vertex(&mesh, (mesh_vertex){.position = {i % 4, row, 0}}, &test_error));
        if (i % 4 < 3 && i < 12 && i != 5)
            assert_ok(mesh_add_face(&mesh, i, i + 1, i + 5, &test_error) &&
                      mesh_add_face(&mesh, i, i + 5, i + 4, &test_error));
    }
    assert_ok(mesh_fill_holes(&mesh, 3, &test_error));
    assert_int_equal(open_edges_of_manifold(&mesh), 16);
    assert_ok(mesh_fill_holes(&mesh, 100, &test_error));
    assert_int_equal(open_edges_of_manifold(&mesh), 12);
    mesh_free(&mesh);
}

/* Three turns of a ramp, all of which faces up. */
static triangle_mesh spiral(void)
{
    triangle_mesh mesh = {0};
    for (uint32_t i = 0; i < 200; i++) {
        double angle = 0.1 * (i & ~1U), radius = 1 + i % 2;
        mesh_vertex vertex = {.position = {radius * cos(angle), radius * sin(angle), 0.1 * angle}};
        assert_ok(mesh_add_vertex(&mesh, vertex, &test_error));
        if (i % 2 && i > 1)
            assert_ok(mesh_add_face(&mesh, i - 3, i - 2, i, &test_error) &&
                      mesh_add_face(&mesh, i - 3, i, i - 1, &test_error));
    }
    return mesh;
}

static void no_texel_serves_two_faces(void **state)
{
    (void)state;
    enum {
        SIDE = 256
    };
    triangle_mesh mesh = spiral();
    texture_atlas atlas;
    assert_ok(atlas_make(&mesh, SIDE, 0, &atlas, &test_error));
    assert_in_range(atlas.chart_count, 3, 6);
    static bool is_taken[SIDE * SIDE];
    size_t taken = 0;
    for (size_t face = 0; face < mesh.face_count; face++) {
        flat_face flat;
        for (size_t k = 0; k < 3; k++) {
            flat.x[k] = mesh.texture_points[3 * face + k].u * SIDE;
            flat.y[k] = mesh.texture_points[3 * face + k].v * SIDE;
        }
        for (int i = 0; i < SIDE * SIDE; i++) {
            int row = i / SIDE;
            vec3 shares = flat_face_shares(&flat, i % SIDE + 0.5, row + 0.5);
            if (MIN(shares.x, MIN(shares.y, shares.z)) > 0.01) {
                assert_false(is_taken[i]);
                is_taken[i] = true;
                taken++;
            }
        }
    }
    assert_true(taken > SIDE * SIDE / 4);
    atlas_free(&atlas);
    mesh_free(&mesh);

    mesh = mesh_of_noise(false);
    assert_refused(atlas_make(&mesh, ATLAS_MIN_SIDE, 0, &atlas, &test_error), MOTE_ERROR_USAGE,
                   "raise --texture");
    atlas_free(&atlas);
    mesh_free(&mesh);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(noise_gives_a_closed_manifold),
        cmocka_unit_test(gaps_are_parted_and_filled),
        cmocka_unit_test(simplifying_is_mended),
        cmocka_unit_test(the_rim_of_a_sheet_is_no_hole),
        cmocka_unit_test(no_texel_serves_two_faces),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
