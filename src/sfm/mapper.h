/* From matches to poses and points, for all photos at once. */
#ifndef MOTE_SFM_MAPPER_H
#define MOTE_SFM_MAPPER_H

#include "sfm/averaging.h"

/* What may explain a poor result. */
typedef struct mapping_report {
    piece_sizes pieces;
    uint32_t linked_pairs;        /* that have a relative pose */
    uint32_t turning_pairs;       /* of those, with no parallax */
    uint32_t still_pairs;         /* in which much stays at the same place */
    uint32_t contradicted_photos; /* in which much moves otherwise than the poses say */
    /* Of placed pairs with parallax: those that fit the pair's own pose, and the result too. */
    uint64_t verified_matches, agreeing_matches;
} mapping_report;

/*
 * The scene has its photos, and its cameras without their values. With `separates`, each photo gets
 * a camera of its own; so it does where the lens proves to zoom. To place no photo is no failure.
 * The matches are reordered.
 */
bool map_photos(reconstruction *scene, pair_list *pairs, bool separates, mapping_report *report,
                mote_error *err);

#endif
