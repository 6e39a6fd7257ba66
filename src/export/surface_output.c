#include "export/surface_output.h"

#include "base/alloc.h"
#include "base/stream.h"
#include "mesh/atlas.h"
#include "mesh/edit_effect.h"
#include "model/model.h"
#include "run/surface.h"

#include <strings.h>

const option mesh_option = {0, "mesh", NULL, "write the model's surface as a mesh", NULL};
const option resolution_option = {0, "resolution", "N", "a mesh's voxels along its longest side",
                                  NULL};
const option faces_option = {0, "faces", "N", "simplify a mesh to this many, such as 50k", NULL};
const option close_holes_option = {0, "close-holes", NULL, "make a mesh watertight, for printing",
                                   NULL};
const option texture_option = {0, "texture", "SIDE",
                               "of a mesh's texture, or none for colours at its vertices", NULL};
const option points_option = {0, "points", "N", "the points of a cloud (200000)", NULL};

bool surface_takes_option(const surface_options *plan, const option *opt)
{
    for (edit_kind kind = 0; kind < EDIT_KIND_COUNT; kind++)
        if (opt == &edit_options[kind])
            return edit_suits_meshes(kind);
    if (opt == &keep_coordinates_option || opt == &data_option)
        return true;
    if (plan->format == MESH_FORMAT_POINTS)
        return opt == &points_option;
    return option_is_among(opt, OPTIONS(MESH_OPTIONS));
}

static bool plan_texture(surface_options *plan, const arguments *args, mote_error *err)
{
    const char *file = arguments_value(args, &output_option);
    const char *side = arguments_value(args, &texture_option);
    if (side && strcasecmp(side, "none") == 0)
        return true;
    plan->is_textured = mesh_format_holds_texture(plan->format, file);
    if (side && !plan->is_textured)
        return FAIL_USAGE(err,
                          "%s cannot hold a texture; leave out --texture, or write a .glb or "
                          "an .obj file",
                          stream_is_standard(file) ? "this format on standard output" : file);
    return arguments_count(args, &texture_option, ATLAS_MIN_SIDE, ATLAS_MAX_SIDE,
                           &plan->texture_side, err);
}

/* In the form that --keep takes, but not as a share. */
static bool plan_faces(surface_options *plan, const arguments *args, mote_error *err)
{
    const char *text = arguments_value(args, &faces_option);
    edit parsed = {0};
    if (text && (!edit_parse(EDIT_KEEP, faces_option.name, text, &parsed, err) ||
                 parsed.count < SURFACE_MIN_FACES))
        return FAIL_USAGE(err,
                          "--faces cannot be \"%s\"; give a count from %d up, as in 50000 or 50k",
                          text, SURFACE_MIN_FACES);
    plan->faces = parsed.count;
    return true;
}

bool surface_plan(surface_options *plan, splat_output *edits, const arguments *args,
                  mote_error *err)
{
    plan->closes_holes = arguments_value(args, &close_holes_option);
    TRY(arguments_count(args, &resolution_option, SURFACE_MIN_RESOLUTION, SURFACE_MAX_RESOLUTION,
                        &plan->resolution, err) &&
        arguments_count(args, &points_option, 1, SURFACE_MAX_POINTS, &plan->points, err) &&
        plan_faces(plan, args, err) && plan_texture(plan, args, err) &&
        splat_output_gather_edits(edits, args, err) &&
        mesh_output_check(arguments_value(args, &output_option), err));
    plan->edits = edits->edits;
    plan->edit_count = edits->edit_count;
    return true;
}

static bool report_share(void *user, double share, mote_error *err)
{
    const mote_output *output = user;
    return output->report(output->user, "percent", share > 0 ? (int64_t)(100 * share) : 0, 100) ||
           FAIL_DATA(err, "the export was stopped, and %s is not written", output->path);
}

bool surface_deliver(const surface_options *plan, const arguments *args, mote_model *model,
                     const mote_output *output, mote_error *err)
{
    TRY(model_open_data_for_surface(model, arguments_value(args, &data_option), err));
    bool is_splat_file = model->step == BASE_STEP && !model->scene->method->own_format;
    scene_surface subject = {model->scene,
                             model->step,
                             model->data->set,
                             .is_levelled =
                                 !is_splat_file && !arguments_value(args, &keep_coordinates_option),
                             .was_turned_back = !vec3_is_zero(model->turned_back_to),
                             .report = output->report ? report_share : NULL,
                             .user = (void *)output};
    return scene_export_surface(&subject, *plan, arguments_value(args, &output_option), err);
}
