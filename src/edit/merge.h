/* Merging the headers of several inputs, and choosing the origin of the result. */
#ifndef MOTE_EDIT_MERGE_H
#define MOTE_EDIT_MERGE_H

#include "edit/selection.h"
#include "geometry/similarity.h"

/* For each property, the name of the first input that differs from the result, or NULL. */
typedef struct header_conflicts {
    const char *up, *mode, *place;
    float filter;         /* of the input whose mode is overruled */
    const char *unmapped; /* it has no EPSG code, unlike the result */
} header_conflicts;

/* Fails if two inputs have different EPSG codes. */
bool check_same_epsg(const splat_source *inputs, size_t count, mote_error *err);

/* The origin is left zero. */
bool merge_headers(const splat_source *inputs, size_t count, splat_header *merged,
                   header_conflicts *overruled, mote_error *err);
void report_conflicts(const header_conflicts *overruled, const splat_header *merged,
                      const mote_log *log);

/* The input with the most splats left; the first, if there is a tie. */
selection *largest_input(selection *inputs, size_t count);

/*
 * Chooses `*wanted` if it is given, else zero if floats are precise enough there, else a point
 * among the splats. Gives a notice for each input that loses visible precision.
 */
bool choose_origin(selection *inputs, size_t count, const similarity *transform, const vec3 *wanted,
                   const mote_log *log, vec3 *origin, mote_error *err);

#endif
