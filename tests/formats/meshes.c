/* Mesh files: what mote writes comes back, and what other programs write is read. */
#include "base/vfs.h"
#include "formats/meshes/file.h"
#include "support/support.h"

/* A tetrahedron, each of whose faces has texture points of its own. */
static triangle_mesh tetrahedron(vec3 place, bool is_textured)
{
    static const uint32_t faces[4][3] = {{0, 1, 2}, {3, 1, 0}, {3, 2, 1}, {3, 0, 2}};
    triangle_mesh mesh = {.up = {0, 0.6, 0.8}, .origin = place};
    for (uint8_t i = 0; i < 4; i++) {
        mesh_vertex vertex = {vec3_add_scaled(place, vec3_axis(i), 1.25),
                              .colour = {60 * i, 9, 255}};
        assert_ok(mesh_add_vertex(&mesh, vertex, &test_error));
    }
    for (size_t i = 0; i < 4; i++) {
        float u = (float)i / 4;
        assert_ok(mesh_add_face(&mesh, faces[i][0], faces[i][1], faces[i][2], &test_error));
        assert_ok(!is_textured ||
                  mesh_set_texture_points(&mesh, (texture_point[]){{u, 0}, {u, 0.75F}, {1, 0.125F}},
                                          &test_error));
    }
    assert_ok(!is_textured || image_create(&mesh.texture, 16, 8, &test_error));
    return mesh;
}

static void assert_same(const triangle_mesh *read, const triangle_mesh *written, mesh_format format)
{
    assert_int_equal(read->face_count, written->face_count);
    assert_close(vec3_distance(read->up, written->up), 0, 1e-6);
    assert_int_equal(read->texture.width, written->texture.width);
    assert_int_equal(read->has_colours, !written->texture_points && format != MESH_FORMAT_STL);
    for (size_t i = 0; i < 3 * read->face_count; i++) {
        const mesh_vertex *a = &read->vertices[read->corners[i]];
        const mesh_vertex *b = &written->vertices[written->corners[i]];
        vec3 lost = format == MESH_FORMAT_STL ? written->origin : (vec3){0};
        assert_close(vec3_distance(vec3_add(a->position, lost), b->position), 0, 1e-6);
        if (read->has_colours)
            assert_memory_equal(a->colour, b->colour, sizeof a->colour);
        if (written->texture_points)
            assert_memory_equal(read->texture_points + i, written->texture_points + i,
                                sizeof(texture_point));
    }
}

static void each_format_comes_back_near_zero_and_far_from_it(void **state)
{
    (void)state;
    for (mesh_format format = MESH_FORMAT_PLY; format < MESH_FORMAT_COUNT; format++) {
        for (int kind = 0; kind < 4; kind++) {
            file_path file = scratch_path("my mesh");
            assert_ok(
                path_format(&file, &test_error, "%s.%s", file.text, mesh_format_name(format)));
            bool is_textured = kind & 1 && mesh_format_holds_texture(format, file.text);
            triangle_mesh mesh = tetrahedron((vec3){0, kind & 2 ? 5500000.1 : 0, 0}, is_textured);
            triangle_mesh read;
            mesh_output out;
            assert_ok(mesh_output_open(&out, file.text, format, is_textured, &test_error) &&
                      mesh_output_finish(&out, &mesh, NULL, &test_error));
            assert_ok(mesh_file_read(file.text, &read, NULL, &test_error));
            assert_same(&read, &mesh, format);
            mesh_free(&read);
            mesh_free(&mesh);
        }
    }
}

#define SQUARE "v 0 0 0\nv 2 0 0\nv 2 2 0 # a comment\nv 0 2 0 1.0\n"
#define TEXT_PLY                                                                    \
    "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\n" \
    "property float z\nelement face 1\nproperty uchar flags\n"                      \
    "property list uchar uint vertex_index\nend_header\n0 0 0\n2 0 0\n2 2 0\n0 2 0\n"
#define FACET(a, b)                                                                \
    "facet normal 0 0 1\n outer loop\n  vertex 0 0 0\n  vertex " a "\n  vertex " b \
    "\n endloop\nendfacet\n"

static void a_square_is_read_as_others_write_it(void **state)
{
    (void)state;
    static const char *const files[][2] = {
        {"quad.obj", "mtllib absent.mtl\no square\n" SQUARE "f 1 2 3 4"},
        {"NORMALS.OBJ",
         "\xef\xbb\xbf" SQUARE "vn 0 0 1\r\nf 1//1 2//1 3//1\r\nf\t1//1  3//1 4//1 \r\n"},
        {"relative.obj", SQUARE "vt 0 0\nf -4/1/1 -3/-1/1 -2/1 -1/1 # a quad\n"},
        {"text.ply", TEXT_PLY "7 4 0 1 2 3\n"},
        {"text.stl",
         "solid a\n" FACET("2 0 0", "2 2 0") FACET("2e0 2 0", "0 2 0") "endsolid a\n\n"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        triangle_mesh mesh;
        assert_ok(
            mesh_file_read(scratch_text(files[i][0], files[i][1]).text, &mesh, NULL, &test_error));
        assert_int_equal(mesh.face_count, 2);
        assert_close(mesh_face_area(&mesh, 0).z + mesh_face_area(&mesh, 1).z, 4, 0);
        assert_false(mesh.has_colours || mesh.texture_points);
        mesh_free(&mesh);
    }
}

static void faults_are_named(void **state)
{
    (void)state;
    static const char *const files[][3] = {
        {"beyond.obj", SQUARE "f 1 2 5\n", "line 5: \"5\" names no vertex"},
        {"comma.obj", "v 0,5 0 0\n", "line 1"},
        {"points.obj", SQUARE, "has no faces"},
        {"nan.obj", SQUARE "v nan 0 0\nf 1 2 5\n", "no finite position"},
        {"beyond.ply", TEXT_PLY "0 3 0 1 4\n", "names the vertex 4"},
        {"cut.stl", "solid a\n" FACET("2 0 0", "2 2 0"), "endsolid"},
        {"empty.stl", "", "is empty"},
    };
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        triangle_mesh mesh;
        file_path file = scratch_text(files[i][0], files[i][1]);
        assert_refused(mesh_file_read(file.text, &mesh, NULL, &test_error), MOTE_ERROR_DATA,
                       files[i][0], files[i][2]);
        mesh_free(&mesh);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_format_comes_back_near_zero_and_far_from_it),
        cmocka_unit_test(a_square_is_read_as_others_write_it),
        cmocka_unit_test(faults_are_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
