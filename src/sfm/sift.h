/* Finding SIFT features on a device. */
#ifndef MOTE_SFM_SIFT_H
#define MOTE_SFM_SIFT_H

#include "device/buffer.h"
#include "sfm/features.h"
#include "sfm/grey_photo.h"

#define SIFT_SIGMA 1.6       /* of an octave's first plane */
#define SIFT_PHOTO_SIGMA 0.5 /* that a photo is taken to have */

enum {
    SIFT_MAX_OCTAVES = 6
};

/* With only its device set, it is ready. It keeps its buffers from photo to photo. */
typedef struct sift {
    device *dev;
    sift_plane octaves[SIFT_MAX_OCTAVES];
    uint32_t octave_count;
    buffer grey, pyramid, extrema, extremum_count, keypoints, directions, descriptors;
} sift;

/* At most `most`. Free the set either way. */
bool sift_find_features(sift *self, const grey_photo *photo, bool doubles, uint32_t most,
                        feature_set *found, mote_error *err);
void sift_free(sift *self);

/* Its stages. The photo must stay until the second has returned. */
bool sift_build_pyramid(sift *self, const grey_photo *photo, bool doubles, mote_error *err);
/* In no order. The caller frees them. */
sift_extremum *sift_find_extrema(sift *self, uint32_t *count, mote_error *err);
sift_keypoint sift_keypoint_of(const sift *self, const sift_extremum *extremum);
/* Each result has MAX_DIRECTIONS for a keypoint. A direction is a unit vector, or zero for none. */
bool sift_describe(sift *self, const sift_keypoint *keypoints, uint32_t count,
                   float (*directions)[2], descriptor *descriptors, mote_error *err);

static inline sift_plane sift_plane_of(sift_plane octave, uint32_t plane)
{
    octave.first += plane * octave.stride * octave.height;
    return octave;
}

#endif
