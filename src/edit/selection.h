/* Which splats of a source no edit has dropped, at one bit each. */
#ifndef MOTE_EDIT_SELECTION_H
#define MOTE_EDIT_SELECTION_H

#include "edit/source.h"

typedef struct selection {
    splat_source all;
    uint64_t *dropped; /* a bit for each of them */
    uint32_t count;    /* that are left */

    /* Where the last fetch ended: an index among all splats, and among those that are left. */
    uint32_t position, rank;
    splat_cloud window;
} selection;

/* Free it either way. */
bool selection_create(selection *chosen, const splat_source *all, mote_error *err);
void selection_free(selection *chosen);

static inline bool selection_has(const selection *chosen, size_t splat)
{
    return !(chosen->dropped[splat / 64] >> splat % 64 & 1);
}

static inline void selection_drop(selection *chosen, size_t splat)
{
    chosen->dropped[splat / 64] |= UINT64_C(1) << splat % 64;
    chosen->count--;
    chosen->position = chosen->rank = 0;
}

/* Drops the splats that the source records as its sky. */
bool selection_drop_sky(selection *chosen, mote_error *err);

/* `stays` has an entry for each splat that is left, in order. */
void selection_keep(selection *chosen, const bool *stays);

/* The splats that are left now. The selection must stay at its address while this is in use. */
splat_source selection_source(selection *chosen);

#endif
