/*
 * Merges models and applies edits in order, without holding the splats in memory. All translations,
 * rotations and scales compose into one transform, which is applied as the result is fetched.
 * Dropping a splat sets a bit. Edits that test each splat alone share one pass over the inputs. An
 * edit that needs all the splats ends such a pass, and gathers a position or a score for each splat
 * during it.
 */
#ifndef MOTE_EDIT_EDITOR_H
#define MOTE_EDIT_EDITOR_H

#include "edit/edit.h"
#include "edit/source.h"
#include "formats/splats/write.h"

typedef struct editor editor;

/*
 * Takes one or more inputs, which must stay open as long as the editor. It logs what each edit
 * drops. An edit that drops every splat is an error.
 */
editor *editor_open(const splat_source *inputs, size_t input_count, const edit *edits,
                    size_t edit_count, const mote_log *log, mote_error *err);
void editor_close(editor **handle);

/* The splats that are left, in their old order. Fetch them at the header's degree or below. */
splat_source editor_result(editor *self);
/* From the inputs' world coordinates to the result's. */
similarity editor_transform(const editor *self);

/* Gives a notice if the splats are stored relative to an origin. */
bool splat_source_save(const splat_source *source, const char *file,
                       const splat_write_options *options, mote_error *err);
/* Merges the inputs, edits them, and saves the result. */
bool splat_source_save_edited(const splat_source *inputs, size_t count, const edit *edits,
                              size_t edit_count, const char *file,
                              const splat_write_options *options, mote_error *err);

#endif
