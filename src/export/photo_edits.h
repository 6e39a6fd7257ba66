/* Finding the photos and the device for the edits that need them. */
#ifndef MOTE_EXPORT_PHOTO_EDITS_H
#define MOTE_EXPORT_PHOTO_EDITS_H

#include "edit/edit.h"
#include "edit/source.h"

typedef struct photo_source {
    const char *dataset, *device; /* as the options name them, or NULL */
    mote_model *model;            /* if the splats are an open model's */
} photo_source;

/* Gives each such edit its verdicts, which the caller frees either way. */
bool photo_edits_judge(edit *edits, size_t edit_count, const splat_source *inputs,
                       size_t input_count, const photo_source *photos, const mote_log *log,
                       mote_error *err);

#endif
