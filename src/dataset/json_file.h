/* Loading JSON as other tools write it: perhaps with a BOM or comments. */
#ifndef MOTE_DATASET_JSON_FILE_H
#define MOTE_DATASET_JSON_FILE_H

#include "base/error.h"

#include <jansson.h>

/* Every number becomes a real. The caller releases the result with json_decref(). */
json_t *json_file_load(const char *file, mote_error *err);

#endif
