/* Mesh files, which are then measured and drawn. */
#include "base/vfs.h"
#include "formats/meshes/file.h"
#include "fuzz/fuzz.h"
#include "mesh/draw.h"
#include "mesh/topology.h"

static const char *const names[] = {"mesh.ply", "mesh.obj", "mesh.stl", "mesh.glb"};

static bool write_seed(const char *folder, size_t index)
{
    TRY(index < 2 * COUNT_OF(names));
    file_path file = fuzz_path(folder, names[index / 2]);
    mesh_format format;
    mesh_output out;
    triangle_mesh mesh = {.up = {0, 0, 1}};
    assert_true(mesh_format_find(file.text, NULL, &format));
    for (size_t i = 0; i < 4; i++)
        assert_ok(mesh_add_vertex(&mesh, (mesh_vertex){.position = vec3_axis(i)}, &test_error));
    for (uint32_t i = 0; i < 2; i++)
        assert_ok(mesh_add_face(&mesh, i, 1 - i, 2 + i, &test_error));
    bool is_textured = index % 2 && mesh_format_holds_texture(format, file.text);
    assert_ok(!is_textured ||
              (image_create(&mesh.texture, 2, 2, &test_error) &&
               mesh_set_texture_points(&mesh, (texture_point[3]){{1, 1}}, &test_error)));
    assert_ok(mesh_output_open(&out, file.text, format, is_textured, &test_error) &&
              mesh_output_finish(&out, &mesh, NULL, &test_error));
    mesh_free(&mesh);
    return true;
}

static bool read_meshes(const char *folder, mote_error *err)
{
    camera cam = camera_looking_at((vec3){2, 2, 2}, (vec3){0}, vec3_axis(2), 1, 5, 4);
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(names); i++) {
        file_path file = fuzz_path(folder, names[i]);
        triangle_mesh mesh;
        mesh_measures measures;
        if (!path_is_file(file.text))
            continue;
        ok = mesh_file_read(file.text, &mesh, NULL, err);
        if (ok) {
            free(mesh_draw(&mesh, &cam, false, err));
            assert_ok(mesh_weld(&mesh, &test_error) && mesh_measure(&mesh, &measures, &test_error));
            assert_in_range(measures.pieces, 1, mesh.face_count);
        }
        mesh_free(&mesh);
    }
    return ok;
}

FUZZ_TARGET(meshes, .files = {"mesh.ply", "mesh.obj", "mesh.obj.mtl", "mesh.stl", "mesh.glb"},
            .write_seed = write_seed, .read = read_meshes);
