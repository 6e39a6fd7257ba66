/* Dropout of splats (Park et al. 2025): each step hides a random share, so none relies on another.
 */
#ifndef MOTE_CL_METHODS_DROPOUT_H
#define MOTE_CL_METHODS_DROPOUT_H

#include "base/random.h"
#include "raster/layout.h"

INLINE vint is_dropped(dropout_rule rule, lane_rows rows)
{
    float draws[LANES];
    UNROLL
    for (uint lane = 0; lane < LANES; lane++)
        draws[lane] = random_uniform(rule.key, rows.first + lane);
    return PRIVATE_LANES(draws) < rule.share;
}

#endif
