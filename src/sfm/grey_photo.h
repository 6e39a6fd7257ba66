/* A photo as the search for features takes it: reduced, and in grey. */
#ifndef MOTE_SFM_GREY_PHOTO_H
#define MOTE_SFM_GREY_PHOTO_H

#include "formats/image.h"

/* A zeroed one is empty. */
typedef struct grey_photo {
    uint32_t width, height;
    uint8_t *grey;
    image colours;    /* as decoded, with any mask; it covers the same part of the photo */
    double extent[2]; /* of that part, in the photo's pixels */
} grey_photo;

typedef struct grey_request {
    const char *file, *mask; /* the second may be NULL */
    bool mask_hides;         /* it is white where the photo does not count */
    uint32_t width, height;  /* the photo's */
    uint32_t longest_side;   /* the result's, at most */
} grey_request;

/* Free the photo either way. */
bool grey_photo_load(grey_photo *photo, const grey_request *request, mote_error *err);
void grey_photo_free(grey_photo *photo);

/* These take coordinates in the grey picture. Where a mask or alpha hides the photo, nothing shows.
 */
bool grey_photo_shows(const grey_photo *photo, double x, double y);
const uint8_t *grey_photo_colour(const grey_photo *photo, double x, double y);

static inline bool has_panorama_shape(uint32_t width, uint32_t height)
{
    return fabs((double)width / height - 2) < 0.01;
}

/* Whether its right edge goes on into its left. */
bool grey_photo_wraps_round(const grey_photo *photo);

#endif
