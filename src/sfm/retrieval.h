/* Finding, for each photo, those that look most like it, without matching every pair. */
#ifndef MOTE_SFM_RETRIEVAL_H
#define MOTE_SFM_RETRIEVAL_H

#include "sfm/nearest.h"

enum {
    SHORTLIST_SIZE = 96
};

typedef struct shortlist {
    uint32_t photos[SHORTLIST_SIZE]; /* the likeliest first */
    uint32_t count;
} shortlist;

bool retrieval_rank(device *dev, const feature_set *sets, uint32_t count,
                    const sfm_progress *progress, shortlist *lists, mote_error *err);

#endif
