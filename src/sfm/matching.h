/* Choosing pairs of photos, and matching their features by appearance alone. */
#ifndef MOTE_SFM_MATCHING_H
#define MOTE_SFM_MATCHING_H

#include "sfm/nearest.h"

enum {
    MIN_MATCHES = 8 /* a pair with fewer is left out */
};

/* Unless it is exhaustive, a photo gets a bounded number of partners. Free the list either way. */
bool match_photos(device *dev, const feature_set *sets, uint32_t count, bool is_exhaustive,
                  const sfm_progress *progress, pair_list *pairs, mote_error *err);

#endif
