/* Results go to standard output; messages and progress to standard error. */
#ifndef MOTE_CLI_OUTPUT_H
#define MOTE_CLI_OUTPUT_H

#include "base/error.h"
#include "formats/json.h"
#include "geometry/georeference.h"

/* Prints notices, and progress messages too unless quiet. */
mote_log output_log(bool quiet);
void output_message(const char *message);

/* A line on a terminal that the next one, or any message, replaces. */
bool output_is_terminal(void);
int output_terminal_width(void);
void output_status_line(const char *line);
void output_clear_status_line(void);

/* Takes the value over; NULL stands for a failure to build it. */
bool output_json(json_t *value, mote_error *err);
/* The same, with digits enough for survey coordinates. */
bool output_json_precisely(json_t *value, mote_error *err);

/* Whether everything printed has really been written. */
bool output_flush(mote_error *err);

/* The format of the label that starts a line. */
#define FIELD "%-12s "

/* The first few and a count of the rest, to end a line; and all of them, as an array. */
void report_print_names(char *const *names, size_t count);
json_t *report_json_names(char *const *names, size_t count);

/* These give null for what is not known. */
json_t *report_json_point(bool is_known, vec3 point);
json_t *report_json_georeference(const georeference *place);
json_t *report_json_box(bool is_known, vec3 low, vec3 high);

#endif
