/* What converting and exporting share: the edits, and how the result is written. */
#ifndef MOTE_EXPORT_SPLAT_OUTPUT_H
#define MOTE_EXPORT_SPLAT_OUTPUT_H

#include "edit/editor.h"
#include "export/page_output.h"
#include "export/photo_edits.h"

extern const option splat_format_option, input_axes_option, output_axes_option,
    keep_coordinates_option, spz_version_option, spz_sh_bits_option, sog_palette_option,
    lod_levels_option, lod_chunk_option, edit_options[EDIT_KIND_COUNT];

/* For a command's list. The first has all but the file's name and format. */
#define SPLAT_SHAPING_OPTIONS                                                                  \
    &edit_options[EDIT_TRANSLATE], &edit_options[EDIT_ROTATE], &edit_options[EDIT_SCALE],      \
        &edit_options[EDIT_RECENTRE], &edit_options[EDIT_LEVEL], &edit_options[EDIT_LEVEL_TO], \
        &edit_options[EDIT_CROP_BOX], &edit_options[EDIT_CUT_BOX],                             \
        &edit_options[EDIT_CROP_SPHERE], &edit_options[EDIT_CUT_SPHERE],                       \
        &edit_options[EDIT_MIN_OPACITY], &edit_options[EDIT_MIN_SIZE],                         \
        &edit_options[EDIT_MAX_SIZE], &edit_options[EDIT_DROP_ISOLATED],                       \
        &edit_options[EDIT_DROP_DETACHED], &edit_options[EDIT_MIN_VIEWS],                      \
        &edit_options[EDIT_WITHIN_MASKS], &edit_options[EDIT_DROP_NON_FINITE],                 \
        &edit_options[EDIT_NO_SKY], &edit_options[EDIT_KEEP], &edit_options[EDIT_SH_DEGREE],   \
        &edit_options[EDIT_UP], &edit_options[EDIT_ORIGIN], &edit_options[EDIT_RENDER_MODE],   \
        &edit_options[EDIT_FILTER_SIZE], &edit_options[EDIT_EPSG], &data_option,               \
        &input_axes_option, &output_axes_option, &spz_version_option, &spz_sh_bits_option,     \
        &sog_palette_option, &lod_levels_option, &lod_chunk_option, PAGE_OPTIONS
#define SPLAT_OUTPUT_OPTIONS &output_option, &splat_format_option, SPLAT_SHAPING_OPTIONS

/* It must not move once planned. */
typedef struct splat_output {
    const char *file;
    splat_write_options options;
    edit *edits;
    size_t edit_count;
    bool keeps_coordinates;
    photo_source photos;
    page_output web;
    mote_log log;
} splat_output;

/* Checks the options, before any long work. Free the plan either way. */
bool splat_output_plan(splat_output *plan, const arguments *args, mote_error *err);
/* The part of that which reads the edits. */
bool splat_output_gather_edits(splat_output *plan, const arguments *args, mote_error *err);
void splat_output_free(splat_output *plan);

/* Merges, edits and writes. */
bool splat_output_write(splat_output *plan, const splat_source *inputs, size_t count,
                        mote_error *err);
/* The same for a trained model, which is levelled unless the format or the options say not. */
bool splat_output_deliver(splat_output *plan, const splat_source *inputs, size_t count,
                          mote_error *err);

#endif
