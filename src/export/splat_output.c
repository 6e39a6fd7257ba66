#include "export/splat_output.h"

#include "base/alloc.h"
#include "base/stream.h"
#include "edit/levelling.h"

#include <unistd.h>

const option splat_format_option = {0, "format", "NAME", "of the file: html, " SPLAT_FORMAT_NAMES,
                                    NULL};
const option input_axes_option = {0, "input-axes", "AXES",
                                  "overrule the axes of input files, as with " SPLAT_AXES_EXAMPLES,
                                  NULL};
const option output_axes_option = {0, "output-axes", "AXES",
                                   "overrule the format's usual axes, as with " SPLAT_AXES_EXAMPLES,
                                   NULL};
const option keep_coordinates_option = {
    0, "keep-coordinates", NULL, "leave a trained model in the dataset's coordinates, unlevelled",
    NULL};
const option spz_version_option = {0, "spz-version", "N", "of the SPZ format: 2, 3 or 4", NULL};
const option spz_sh_bits_option = {0, "spz-sh-bits", "N", "bits for each harmonic, up to 8", NULL};
const option sog_palette_option = {0, "sog-palette", "N", "the most sets of harmonics, up to 65536",
                                   NULL};
const option lod_levels_option = {0, "lod-levels", "N", "a streamed SOG's levels of detail", NULL};
const option lod_chunk_option = {0, "lod-chunk", "N", "the splats in each of its chunks (524288)",
                                 NULL};

const option edit_options[EDIT_KIND_COUNT] = {
    [EDIT_TRANSLATE] = {0, "translate", "X,Y,Z", "move", NULL},
    [EDIT_ROTATE] = {0, "rotate", "X,Y,Z", "turn by degrees about x, then y, then z", NULL},
    [EDIT_SCALE] = {0, "scale", "FACTOR", "enlarge or shrink about 0,0,0", NULL},
    [EDIT_RECENTRE] = {0, "recentre", NULL, "move the middle of the splats to 0,0,0", NULL},
    [EDIT_LEVEL] = {0, "level", NULL, "turn the up axis to -y, where viewers expect it", NULL},
    [EDIT_LEVEL_TO] = {0, "level-to", "AXIS", "turn the up axis to another, such as z", NULL},
    [EDIT_CROP_BOX] = {0, "crop-box", "BOX", "keep what is in X0,Y0,Z0,X1,Y1,Z1[,RX,RY,RZ]", NULL},
    [EDIT_CUT_BOX] = {0, "cut-box", "BOX", "drop what is centred in it", NULL},
    [EDIT_CROP_SPHERE] = {0, "crop-sphere", "X,Y,Z,R", "keep what is centred in a sphere", NULL},
    [EDIT_CUT_SPHERE] = {0, "cut-sphere", "X,Y,Z,R", "drop what is centred in it", NULL},
    [EDIT_MIN_OPACITY] = {0, "min-opacity", "ALPHA", "drop fainter splats; from 0 to 1", NULL},
    [EDIT_MIN_SIZE] = {0, "min-size", "LENGTH", "drop smaller splats", NULL},
    [EDIT_MAX_SIZE] = {0, "max-size", "LENGTH", "drop larger splats", NULL},
    [EDIT_DROP_ISOLATED] = {0, "drop-isolated", "R[,N]",
                            "drop splats with under N (3) others within R", NULL},
    [EDIT_DROP_DETACHED] = {0, "drop-detached", "GAP",
                            "drop what is this far from the subject, or auto", NULL},
    [EDIT_MIN_VIEWS] = {0, "min-views", "N", "drop what shows in fewer photos", NULL},
    [EDIT_WITHIN_MASKS] = {0, "within-masks", NULL, "drop what lies outside the photos' masks",
                           NULL},
    [EDIT_DROP_NON_FINITE] = {0, "drop-non-finite", NULL, "drop splats with NaN or infinite values",
                              NULL},
    [EDIT_NO_SKY] = {0, "no-sky", NULL, "drop the splats of the sky", NULL},
    [EDIT_KEEP] = {0, "keep", "N", "keep the most important, such as 500k, 2M or 50%", NULL},
    [EDIT_SH_DEGREE] = {0, "sh-degree", "N", "drop the harmonics above this degree", NULL},
    [EDIT_UP] = {0, "up", "AXIS", "record which way is up, such as z, -y, X,Y,Z or none", NULL},
    [EDIT_ORIGIN] = {0, "origin", "X,Y,Z", "store positions from this point; nothing moves", NULL},
    [EDIT_RENDER_MODE] = {0, "render-mode", "MODE", "record how to draw: classic or antialiased",
                          NULL},
    [EDIT_FILTER_SIZE] = {0, "filter-size", "N",
                          "record antialiasing by a filter of N square pixels", NULL},
    [EDIT_EPSG] = {0, "epsg", "CODE", "record which map the coordinates are of, or none", NULL},
};

bool splat_output_gather_edits(splat_output *plan, const arguments *args, mote_error *err)
{
    plan->edits = allocate(args->given_count + 1, sizeof *plan->edits, err);
    TRY(plan->edits);
    plan->edit_count = page_output_crop(&plan->web, plan->edits);
    for (size_t i = 0; i < args->given_count; i++)
        for (edit_kind kind = 0; kind < EDIT_KIND_COUNT; kind++)
            if (args->given[i].opt == &edit_options[kind])
                TRY(edit_parse(kind, edit_options[kind].name, args->given[i].value,
                               &plan->edits[plan->edit_count++], err));
    return true;
}

/* A whole number for an option that only some formats have. */
static bool format_number(const arguments *args, const option *kind, bool applies, uint32_t least,
                          uint32_t most, uint32_t *value, mote_error *err)
{
    if (!applies && arguments_value(args, kind))
        return FAIL_USAGE(err, "--%s is for another format than that of %s; leave it out",
                          kind->name, arguments_value(args, &output_option));
    return arguments_count(args, kind, least, most, value, err);
}

static bool choose_format(splat_output *plan, const arguments *args, mote_error *err)
{
    splat_write_options *options = &plan->options;
    const char *name = arguments_value(args, &splat_format_option);
    const char *axes = arguments_value(args, &output_axes_option);
    if (stream_is_standard(plan->file) && isatty(STDOUT_FILENO))
        return FAIL_USAGE(err, "-o - writes a model, not text; pipe it into a program or a file");
    TRY(splat_format_choose(plan->file, plan->web.is_wanted ? "sog" : name, &options->format, err));
    bool is_spz = options->format == SPLAT_FORMAT_SPZ;
    bool is_sog = options->format == SPLAT_FORMAT_SOG || splat_format_is_folder(options->format);
    bool is_streamed = options->format == SPLAT_FORMAT_STREAMED_SOG;
    return (!axes || splat_axes_parse(axes, &options->axes, err)) &&
           format_number(args, &spz_version_option, is_spz, 2, 4, &options->spz_version, err) &&
           format_number(args, &spz_sh_bits_option, is_spz, 1, 8, &options->spz_sh_bits, err) &&
           format_number(args, &sog_palette_option, is_sog, 1, 65536, &options->sog_palette, err) &&
           format_number(args, &lod_levels_option, is_streamed, 1, MAX_LOD_LEVELS,
                         &options->lod_levels, err) &&
           format_number(args, &lod_chunk_option, is_streamed, 1024, 1 << 24, &options->lod_chunk,
                         err);
}

static bool check_photos(const splat_output *plan, mote_error *err)
{
    for (size_t i = 0; i < plan->edit_count; i++)
        if (edit_needs_photos(plan->edits[i].kind))
            return true;
    return !plan->photos.dataset ||
           FAIL_USAGE(
               err, "--data applies only with --min-views, --within-masks or a mesh; leave it out");
}

bool splat_output_plan(splat_output *plan, const arguments *args, mote_error *err)
{
    *plan = (splat_output){.file = arguments_value(args, &output_option),
                           .keeps_coordinates = arguments_value(args, &keep_coordinates_option),
                           .photos = {arguments_value(args, &data_option),
                                      arguments_value(args, &device_option), NULL},
                           .options.log = &plan->log,
                           .log = args->log};
    if (!plan->file)
        return FAIL_USAGE(err, "no file is named for the model; name one with -o");
    TRY(page_output_plan(&plan->web, args, arguments_value(args, &splat_format_option), &plan->log,
                         err));
    if (plan->web.is_wanted && arguments_value(args, &output_axes_option))
        return FAIL_USAGE(err, "--output-axes does not apply to a web page; leave it out");
    return choose_format(plan, args, err) && splat_output_gather_edits(plan, args, err) &&
           check_photos(plan, err);
}

void splat_output_free(splat_output *plan)
{
    for (size_t i = 0; i < plan->edit_count; i++)
        free(plan->edits[i].verdicts);
    free(plan->edits);
    page_output_free(&plan->web);
}

bool splat_output_write(splat_output *plan, const splat_source *inputs, size_t count,
                        mote_error *err)
{
    TRY(photo_edits_judge(plan->edits, plan->edit_count, inputs, count, &plan->photos, &plan->log,
                          err));
    if (plan->web.is_wanted)
        return web_page_save(&plan->web.page, inputs, count, plan->edits, plan->edit_count,
                             plan->file, &plan->options, err);
    return splat_source_save_edited(inputs, count, plan->edits, plan->edit_count, plan->file,
                                    &plan->options, err);
}

bool splat_output_deliver(splat_output *plan, const splat_source *inputs, size_t count,
                          mote_error *err)
{
    if (!plan->keeps_coordinates)
        levelling_append(&inputs->header, plan->options.format, plan->edits, &plan->edit_count,
                         &plan->log);
    return splat_output_write(plan, inputs, count, err);
}
