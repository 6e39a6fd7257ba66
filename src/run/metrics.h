/* metrics.jsonl: a JSON object on each line, and no step twice. */
#ifndef MOTE_RUN_METRICS_H
#define MOTE_RUN_METRICS_H

#include "base/error.h"

/* With no loss and no scores. */
mote_progress metrics_none(void);

/* Values that are not finite are left out. */
bool metrics_append(const char *file, const mote_progress *line, uint64_t memory,
                    uint64_t peak_memory, mote_error *err);

/*
 * Reads the lines up to `step`, passing over a torn one. `latest` gets the last one's step, or
 * -1, its seconds, size, loss and scores. If `copy` is not NULL, those lines are written there. A
 * missing file has no lines.
 */
bool metrics_read_to(const char *file, int64_t step, const char *copy, mote_progress *latest,
                     mote_error *err);

#endif
