/* A method's own model file: what rendering needs of the register, and of the settings. */
#ifndef MOTE_METHODS_MODEL_FILE_H
#define MOTE_METHODS_MODEL_FILE_H

#include "config/config.h"
#include "state/state.h"

typedef struct model_format {
    const char *name;
    /* Raise it when an older mote could misread a new file. Every older version must still load. */
    int64_t version;
    const char *counted_array; /* has the model's rows */
    const char *const *settings;
    size_t setting_count;
    size_t required_settings; /* a file leaves out those after them that have their fallbacks */
} model_format;

/* Notes the values that a file would record. A failure shows when one is written. */
void model_file_keep_settings(const model_format *format, const config *cfg, int64_t step,
                              assignment_list *kept);
bool model_file_write(const model_format *format, const assignment_list *kept,
                      state_register *registry, const char *file, mote_error *err);

bool model_file_recognise(const model_format *format, const char *file);
bool model_file_describe(const model_format *format, const setting_section *section,
                         const char *file, uint64_t *rows, assignment_list *settings,
                         mote_error *err);
/* The caller closes it, even after a failure. */
bool model_file_open(const model_format *format, tensor_file *opened, const char *file,
                     uint32_t most_rows, uint32_t *rows, mote_error *err);
bool model_file_load(const model_format *format, const char *file, uint32_t most_rows,
                     state_register *registry, mote_error *err);
/* For a loaded file whose values cannot be. Returns false. */
bool model_file_refuse_scene(const char *file, mote_error *err);

#endif
