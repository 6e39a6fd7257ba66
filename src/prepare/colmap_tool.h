/* The installed COLMAP: which options its commands take, as its own help lists them. */
#ifndef MOTE_PREPARE_COLMAP_TOOL_H
#define MOTE_PREPARE_COLMAP_TOOL_H

#include "prepare/job.h"

typedef enum colmap_command {
    COLMAP_EXTRACT,
    COLMAP_MATCH_ALL,
    COLMAP_MATCH_SEQUENCE,
    COLMAP_MATCH_LIST,
    COLMAP_MAP,
    COLMAP_COMMAND_COUNT,
} colmap_command;

typedef struct colmap_tool {
    prepare_job *job;
    bool is_open;
    file_path program;
    word_list known[COLMAP_COMMAND_COUNT]; /* options, without their dashes */
} colmap_tool;

/* Of a zeroed or closed one. Checks the user's options, and reports the version. Close it either
 * way. */
bool colmap_tool_open(colmap_tool *tool, prepare_job *job, mote_error *err);
void colmap_tool_close(colmap_tool *tool);

/*
 * The arguments for the requested options, each NAME=VALUE, and for the user's, which override
 * them. Names are spelt as this COLMAP spells them, and those that the command does not take are
 * left out. Frees `requested`.
 */
word_list colmap_options(const colmap_tool *tool, colmap_command command, word_list *requested);

/* `paths` alternates options and values, and is ended by NULL. The call needs no words or title. */
bool colmap_run(const colmap_tool *tool, colmap_command command, const word_list *options,
                const char *const *paths, program_call call, mote_error *err);

#endif
