/* What a sample of the training photos shows of the sky. It follows from the dataset alone. */
#ifndef MOTE_IMAGING_SKY_SURVEY_H
#define MOTE_IMAGING_SKY_SURVEY_H

#include "dataset/photo_cache.h"
#include "imaging/sky_mask.h"

typedef struct surveyed_photo {
    uint32_t place; /* among the training photos */
    camera cam;
    photo_cells cells;
} surveyed_photo;

/* A zeroed one is empty. */
typedef struct sky_survey {
    surveyed_photo *photos;
    size_t count;
} sky_survey;

/* Replaces the survey. Free it either way. */
bool sky_survey_take(sky_survey *survey, const dataset *data, photo_cache *photos, mote_error *err);
void sky_survey_free(sky_survey *survey);

/* Whether the capture was taken under a sky that fills enough of its photos to need a model. */
bool sky_is_seen(const dataset *data, photo_cache *photos, bool *is_seen, mote_error *err);

#endif
