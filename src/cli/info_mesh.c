/* mote info, for a mesh. */
#include "cli/cli.h"
#include "cli/info.h"
#include "edit/edit.h"
#include "formats/meshes/file.h"
#include "mesh/topology.h"

typedef struct mesh_facts {
    const char *format;
    triangle_mesh mesh;
    mesh_measures measures;
    world_box bounds;
} mesh_facts;

static bool is_closed(const mesh_measures *measures)
{
    return !measures->open_edges && !measures->non_manifold_edges;
}

static json_t *describe_mesh(const mesh_facts *facts)
{
    const triangle_mesh *mesh = &facts->mesh;
    const mesh_measures *measures = &facts->measures;
    const image *texture = &mesh->texture;
    return json_pack("{s:s, s:s, s:I, s:I, s:I, s:I, s:I, s:o, s:o, s:b, s:o, s:o, s:o}", "kind",
                     "mesh", "format", facts->format, "vertices", (json_int_t)mesh->vertex_count,
                     "faces", (json_int_t)mesh->face_count, "pieces", (json_int_t)measures->pieces,
                     "open_edges", (json_int_t)measures->open_edges, "non_manifold_edges",
                     (json_int_t)measures->non_manifold_edges, "area", json_number(measures->area),
                     "volume", json_number(is_closed(measures) ? measures->volume : NAN),
                     "vertex_colours", mesh->has_colours, "texture",
                     texture->pixels
                         ? json_pack("[i, i]", (int)texture->width, (int)texture->height)
                         : json_null(),
                     "bounds", report_json_box(true, facts->bounds.low, facts->bounds.high), "up",
                     report_json_point(!vec3_is_zero(mesh->up), mesh->up));
}

static void print_mesh(const char *name, const mesh_facts *facts)
{
    const triangle_mesh *mesh = &facts->mesh;
    const mesh_measures *measures = &facts->measures;
    printf(FIELD "%s\n", "mesh", name);
    printf(FIELD "%s\n", "format", facts->format);
    printf(FIELD "%zu\n", "vertices", mesh->vertex_count);
    printf(FIELD "%zu\n", "faces", mesh->face_count);
    printf(FIELD "%zu\n", "pieces", measures->pieces);
    printf(FIELD "%zu open, %zu non-manifold\n", "edges", measures->open_edges,
           measures->non_manifold_edges);
    printf(FIELD "%.6g\n", "area", measures->area);
    if (is_closed(measures))
        printf(FIELD "%.6g\n", "volume", measures->volume);
    if (mesh->texture.pixels)
        printf(FIELD "a texture of %ux%u\n", "colours", mesh->texture.width, mesh->texture.height);
    else
        printf(FIELD "%s\n", "colours", mesh->has_colours ? "at the vertices" : "none");
    printf(FIELD "%s,%s\n", "bounds", format_point(facts->bounds.low).text,
           format_point(facts->bounds.high).text);
    printf(FIELD "%s\n", "up",
           vec3_is_zero(mesh->up) ? "not recorded" : format_point(mesh->up).text);
}

bool info_show_mesh(const char *path, mesh_format format, bool as_json, const mote_log *log,
                    mote_error *err)
{
    mesh_facts facts = {.format = mesh_format_name(format)};
    bool ok = mesh_file_read(path, &facts.mesh, log, err) && mesh_weld(&facts.mesh, err) &&
              mesh_measure(&facts.mesh, &facts.measures, err);
    facts.bounds = mesh_bounds(&facts.mesh);
    if (ok && as_json)
        ok = output_json_precisely(describe_mesh(&facts), err);
    else if (ok)
        print_mesh(path, &facts);
    mesh_free(&facts.mesh);
    return ok;
}
