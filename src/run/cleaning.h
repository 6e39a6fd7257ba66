/* The edits that judge splats by a dataset's photos. */
#ifndef MOTE_RUN_CLEANING_H
#define MOTE_RUN_CLEANING_H

#include "dataset/dataset.h"
#include "device/device.h"
#include "formats/splat_file.h"

/* Both take the training photos, and splats in their coordinates. */

/* Marks the splats that show in at least so many photos, and those of the sky. */
bool mark_well_seen(device *dev, const splat_cloud *splats, const dataset *data, uint32_t least,
                    bool *stays, mote_error *err);

/* Marks the splats that lie within the masks, or the photos' alpha, from nearly every side. */
bool mark_within_masks(const splat_cloud *splats, const dataset *data, bool *stays,
                       mote_error *err);

#endif
