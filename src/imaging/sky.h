/*
 * The sky, as a model of its own behind the scene. It is fitted to the cells of photos that show
 * nothing else, and not by gradients, so it cannot take over what the scene is slow to learn.
 */
#ifndef MOTE_IMAGING_SKY_H
#define MOTE_IMAGING_SKY_H

#include "imaging/exposure.h"
#include "imaging/sky_survey.h"

typedef struct sky_model {
    sky_map *map; /* NULL if there is no sky */

    /* For training; they follow from the dataset. */
    sky_survey survey;
    struct known_mask *masks; /* of each training photo, found when it is first used */

    sky_cell *cells; /* of the latest picture */
} sky_model;

/* A black sky. Free it either way. */
bool sky_create(sky_model *sky, mote_error *err);
void sky_free(sky_model *sky);

/* Call it whenever the training photos change. */
bool sky_set_photos(sky_model *sky, const dataset *data, photo_cache *photos, mote_error *err);

/* What lies behind a training photo. All zero if there is no sky. */
typedef struct photo_sky {
    const sky_map *map;
    const sky_mask *mask;
    uint8_t elsewhere; /* the kind of the cells that the mask does not mark */
} photo_sky;

photo_sky sky_of_photo(sky_model *sky, const posed_photo *photo, bool is_background_random);
/* Whether that still reads the photo's pixels. */
bool sky_needs_pixels(const sky_model *sky, uint32_t place);

/* For the surveyed photos: how each is posed, and how much brighter than the scene its cells are.
 */
typedef struct sky_viewer {
    const void *user;
    camera (*posed)(const void *user, const surveyed_photo *photo);
    exposure (*exposed)(const void *user, const surveyed_photo *photo);
} sky_viewer;

bool sky_fit(sky_model *sky, const sky_viewer *viewer, mote_error *err);

/*
 * The sky behind a picture, until the next call, or NULL if there is none. Without a photo it is
 * behind every cell.
 */
const sky_cell *sky_behind(sky_model *sky, const camera *cam, const photo_sky *photo);

#endif
