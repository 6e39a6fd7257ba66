#include "mesh/export.h"

#include "base/alloc.h"
#include "edit/editor.h"
#include "formats/meshes/codec.h"
#include "mesh/marching_cubes.h"
#include "mesh/paint.h"
#include "mesh/repair.h"
#include "mesh/simplify.h"
#include "mesh/solid.h"

/* Surroundings are left out where photos show them this many times as coarsely as is typical. */
#define COARSEST_PIXEL 3.0
/* Of the longest side, about what the survey finds, since that may miss thin parts. */
#define MARGIN 0.05
#define MIN_PIECE_SHARE 0.005
/* How far simplifying may move the surface, unless a number of faces is asked for. */
#define USUAL_ERROR_IN_VOXELS 0.125
/* A small mesh has voxels finer than the photos' pixels, by at most this. */
#define MAX_OVERSAMPLING 2.0
/* Roughly, the share of the work that is done after each stage. */
#define SURVEYED 0.1
#define RENDERED 0.6
#define FUSED 0.8
#define SIMPLIFIED 0.9

enum {
    DEFAULT_POINTS = 200000,
    SURVEY_PIXELS = 1 << 17,
    SURVEY_PIXELS_PER_MAP = 1 << 10, /* at least */
    MAX_PIXELS = 1 << 27,            /* of all maps: 1 GiB */
    USUAL_MAX_BLOCKS = 1 << 17,      /* some five million faces */
    LEAST_USUAL_RESOLUTION = 256,
    PINHOLE_EDGES = 24,
    SIMPLIFYING_ROUNDS = 4,
};

bool surface_format_choose(const char *file, const char *name, mesh_format *format, mote_error *err)
{
    return mesh_format_find(file, name, format) ||
           FAIL_USAGE(
               err,
               "%s names no format for a surface, which has no splats; end the file in .glb, "
               ".obj, .ply or .stl for a mesh, or in .points.ply, or pass --format glb, obj, "
               "ply, stl or points",
               name ? name : file);
}

static bool fail_without_surface(mote_error *err)
{
    return FAIL_DATA(err, "the model shows no solid surface there; train it further, or choose "
                          "another part with --crop-box");
}

/* What small depth maps tell of the part that is kept. */
typedef struct survey {
    double yield;     /* the share of pixels that show it */
    double footprint; /* the median width of a photo's pixel on it */
    world_box bounds; /* of all that is not far coarser */
    vec3 middle;      /* after the edits */
} survey;

typedef struct surveyed_point {
    vec3 position;
    double footprint;
} surveyed_point;

static size_t list_points(const depth_maps *maps, const edit_effect *effect, surveyed_point *points)
{
    size_t count = 0;
    for (const depth_map *map = maps->all; map < maps->all + maps->count; map++) {
        for (uint32_t y = 0; y < map->cam.height; y++) {
            for (uint32_t x = 0; x < map->cam.width; x++) {
                const depth_pixel *pixel = depth_map_pixel(map, x, y);
                points[count] = (surveyed_point){depth_map_point(map, x, y),
                                                 pixel->depth / map->photo_focal_length};
                count += pixel->facing && effect_clearance(effect, points[count].position) >= 0;
            }
        }
    }
    return count;
}

static void summarise(surveyed_point *points, size_t count, const edit_effect *effect,
                      survey *found)
{
    double footprints[QUANTILE_SAMPLES];
    size_t samples = MIN(count, QUANTILE_SAMPLES);
    for (size_t i = 0; i < samples; i++)
        footprints[i] = points[(uint64_t)i * count / samples].footprint;
    found->footprint = quantile_nearest(footprints, samples, 0.5);
    found->bounds = EMPTY_BOX;
    for (size_t i = 0; i < count; i++) {
        if (points[i].footprint <= COARSEST_PIXEL * found->footprint)
            found->bounds = box_with(found->bounds, points[i].position);
        points[i].position = similarity_point(&effect->transform, points[i].position);
    }
    found->middle =
        quantile_per_axis((position_list){&points->position, sizeof *points, count}, 0.5);
}

static bool take_survey(const surface_source *source, const edit_effect *effect, survey *found,
                        mote_error *err)
{
    double most = fmax(SURVEY_PIXELS, (double)SURVEY_PIXELS_PER_MAP * source->camera_count);
    depth_maps maps;
    bool ok = depth_maps_render(
        source, (depth_request){effect->bounds, most, 1, false, 0, SURVEYED}, &maps, err);
    size_t pixels = 0;
    for (size_t i = 0; i < maps.count; i++)
        pixels += (size_t)maps.all[i].cam.width * maps.all[i].cam.height;
    surveyed_point *points = ok ? allocate(pixels + 1, sizeof *points, err) : NULL;
    size_t count = points ? list_points(&maps, effect, points) : 0;
    depth_maps_free(&maps);
    ok = points && (count > 1 || fail_without_surface(err));
    if (ok) {
        found->yield = (double)count / (double)pixels;
        summarise(points, count, effect, found);
    }
    free(points);
    return ok;
}

static bool find_middle(const surface_source *source, const edit_effect *so_far, vec3 *middle,
                        mote_error *err)
{
    survey found;
    TRY(take_survey(source, so_far, &found, err));
    *middle = found.middle;
    return true;
}

static bool make_cloud(const surface_source *source, const surface_options *options,
                       const edit_effect *effect, const survey *found, triangle_mesh *cloud,
                       mote_error *err)
{
    size_t wanted = options->points ? options->points : DEFAULT_POINTS;
    double pixels = fmax(1.1 * (double)wanted / fmax(found->yield, 0.05), SURVEY_PIXELS / 8.0);
    depth_maps maps;
    bool ok = depth_maps_render(
                  source, (depth_request){effect->bounds, pixels, INFINITY, true, SURVEYED, 1},
                  &maps, err) &&
              depth_maps_to_points(&maps, effect, wanted, cloud, err) &&
              (cloud->vertex_count || fail_without_surface(err));
    depth_maps_free(&maps);
    return ok;
}

static bool tidy(triangle_mesh *mesh, bool is_closed, mote_error *err)
{
    return mesh_make_manifold(mesh, err) && mesh_drop_small_pieces(mesh, MIN_PIECE_SHARE, err) &&
           mesh_fill_holes(mesh, is_closed ? SIZE_MAX : PINHOLE_EDGES, err) &&
           (mesh->face_count || fail_without_surface(err));
}

static bool fuse(tsdf *field, const surface_options *options, const mote_log *log,
                 triangle_mesh *mesh, mote_error *err)
{
    TRY(tsdf_allocate(field, options->resolution ? SIZE_MAX : USUAL_MAX_BLOCKS, err));
    announce(log, "fusing %zu views at a resolution of %.0f, with voxels of %.3g",
             field->maps->count, box_longest_side(field->effect->bounds) / field->voxel_side,
             field->voxel_side * field->effect->transform.scale);
    TRY(tsdf_fuse(field, err) && marching_cubes(field, mesh, err) && tidy(mesh, false, err));
    if (!options->closes_holes)
        return true;
    TRY(tsdf_make_solid(field, mesh, err));
    mesh_free(mesh);
    return marching_cubes(field, mesh, err) && tidy(mesh, true, err) &&
           mesh_smooth_unseen(mesh, err);
}

/* Colours at vertices need all the vertices. *error becomes how far the surface has moved. */
static bool simplify(triangle_mesh *mesh, const surface_options *options, double voxel_side,
                     double *error, mote_error *err)
{
    TRY(mesh_mark_rims(mesh, err));
    if (!options->faces) {
        bool is_wanted = options->is_textured || options->format == MESH_FORMAT_STL;
        *error = is_wanted ? USUAL_ERROR_IN_VOXELS * voxel_side : 0;
        return !is_wanted ||
               (mesh_simplify(mesh, 0, error, err) && tidy(mesh, options->closes_holes, err));
    }
    /* Mending adds a few faces, which a further round makes room for. */
    size_t target = options->faces;
    for (int round = 0; round < SIMPLIFYING_ROUNDS && mesh->face_count > options->faces; round++) {
        double moved = INFINITY;
        TRY(mesh_simplify(mesh, target, &moved, err) && tidy(mesh, options->closes_holes, err));
        *error += moved;
        target -= MIN(2 * (MAX(mesh->face_count, options->faces) - options->faces), target / 8);
    }
    return true;
}

static bool paint(triangle_mesh *mesh, const surface_options *options, const depth_maps *maps,
                  double texel, double tolerance, mote_error *err)
{
    texture_atlas atlas = {0};
    bool ok =
        (options->format == MESH_FORMAT_STL || paint_vertices(mesh, maps, tolerance, err)) &&
        (!options->is_textured || (atlas_make(mesh, options->texture_side, texel, &atlas, err) &&
                                   paint_texture(mesh, &atlas, maps, tolerance, err)));
    atlas_free(&atlas);
    return ok;
}

/* A pixel's footprint, unless that would make a small mesh look coarse. */
static double choose_voxel_side(const surface_options *options, double side, double footprint)
{
    return options->resolution
               ? side / options->resolution
               : fmax(fmin(footprint, side / LEAST_USUAL_RESOLUTION), footprint / MAX_OVERSAMPLING);
}

static bool make_mesh(const surface_source *source, const surface_options *options,
                      edit_effect *effect, const survey *found, triangle_mesh *mesh,
                      mote_error *err)
{
    double margin = fmax(MARGIN * box_longest_side(found->bounds), found->footprint);
    effect->bounds = box_overlap(effect->bounds, box_widened(found->bounds, margin));
    depth_maps maps;
    tsdf field = {&maps, effect,
                  choose_voxel_side(options, box_longest_side(effect->bounds), found->footprint),
                  .coarsest_pixel = COARSEST_PIXEL * found->footprint};
    double finest =
        options->is_textured ? fmin(field.voxel_side, found->footprint) : field.voxel_side;
    depth_request request = {
        effect->bounds, MAX_PIXELS, found->footprint / finest, options->format != MESH_FORMAT_STL,
        SURVEYED,       RENDERED};
    bool ok = depth_maps_render(source, request, &maps, err) &&
              source_report(source, RENDERED, err) &&
              fuse(&field, options, source->log, mesh, err) && source_report(source, FUSED, err);
    tsdf_free(&field);
    if (ok && effect->crop_count)
        depth_maps_erase_cropped(&maps, effect);
    double error = 0;
    ok = ok && simplify(mesh, options, field.voxel_side, &error, err) &&
         source_report(source, SIMPLIFIED, err) &&
         paint(mesh, options, &maps, finest, 2 * (field.truncation + error), err);
    depth_maps_free(&maps);
    if (ok && options->faces && mesh->face_count > options->faces)
        notice(source->log, "the mesh keeps %zu faces, since its holes and handles allow no fewer",
               mesh->face_count);
    return ok;
}

/* The splats' own, so that the two files fit together in programs that ignore origins. */
static bool choose_mesh_origin(const surface_source *source, const surface_options *options,
                               triangle_mesh *mesh, mote_error *err)
{
    if (!source->splats) {
        vec3 middle = box_middle(mesh_bounds(mesh));
        if (mesh_needs_doubles(mesh))
            mesh->origin = (vec3){round(middle.x), round(middle.y), round(middle.z)};
        return true;
    }
    editor *edited = editor_open(source->splats, 1, options->edits, options->edit_count, NULL, err);
    TRY(edited);
    mesh->origin = editor_result(edited).header.origin;
    editor_close(&edited);
    return true;
}

bool surface_make(const surface_source *source, const surface_options *options, triangle_mesh *mesh,
                  mote_error *err)
{
    bool is_cloud = options->format == MESH_FORMAT_POINTS;
    edit_effect effect;
    survey found;
    *mesh = (triangle_mesh){0};
    bool ok = effect_follow(&effect, source, is_cloud ? ENDLESS_BOX : source->subject,
                            options->edits, options->edit_count, find_middle, err) &&
              take_survey(source, &effect, &found, err) &&
              (is_cloud ? make_cloud(source, options, &effect, &found, mesh, err)
                        : make_mesh(source, options, &effect, &found, mesh, err));
    if (ok)
        effect_apply(&effect, mesh);
    effect_free(&effect);
    return ok && choose_mesh_origin(source, options, mesh, err);
}

bool surface_export(const surface_source *source, const surface_options *options, const char *file,
                    mote_error *err)
{
    mesh_output out;
    triangle_mesh mesh;
    TRY(mesh_output_open(&out, file, options->format, options->is_textured, err));
    bool ok = mesh_output_finish(&out, surface_make(source, options, &mesh, err) ? &mesh : NULL,
                                 source->log, err);
    if (ok && mesh.face_count)
        announce(source->log, "the mesh has %zu faces", mesh.face_count);
    mesh_free(&mesh);
    return ok;
}
