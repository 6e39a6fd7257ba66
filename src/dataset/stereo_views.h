/* The thumbnails that stereo_points() matches, and which of them to compare with which. */
#ifndef MOTE_DATASET_STEREO_VIEWS_H
#define MOTE_DATASET_STEREO_VIEWS_H

#include "base/alloc.h"
#include "dataset/photo_cache.h"

enum {
    STEREO_NEIGHBOURS = 4,
    STEREO_OPAQUE = 224, /* the least alpha of a pixel to start a ray from */
};

/* The nearest pixel, or the nearest on the edge. */
static inline const uint8_t *stereo_pixel(const image *picture, float x, float y)
{
    int column = (int)x, row = (int)y;
    column = MIN(MAX(column, 0), (int)picture->width - 1);
    row = MIN(MAX(row, 0), (int)picture->height - 1);
    return picture->pixels + ((size_t)row * picture->width + (size_t)column) * 4;
}

/* Whether a pixel of a picture, given by its address, is outside the picture's mask. */
static inline bool stereo_is_ignored(const image *picture, const uint8_t *pixel)
{
    return picture->mask && picture->mask[(pixel - picture->pixels) / 4] < 128;
}

static inline bool stereo_can_start_at(const image *picture, const uint8_t *pixel)
{
    return pixel[3] >= STEREO_OPAQUE && !stereo_is_ignored(picture, pixel);
}

/* How another view sees this one's rays. */
typedef struct stereo_link {
    const image *picture;
    const float *grey;
    float usable_share;
    /* Takes (x, y, 1, focus_depth / depth) to homogeneous pixel coordinates. */
    float matrix[3][4];
} stereo_link;

typedef struct stereo_reprojection {
    float x, y;
    float scale; /* the depth in the ray's own view over that in the other */
} stereo_reprojection;

/* False if the point is outside the other view's picture. */
static inline bool stereo_reproject(const stereo_link *link, float x, float y, float nearness,
                                    stereo_reprojection *seen)
{
    const float(*m)[4] = link->matrix;
    float z = m[2][0] * x + m[2][1] * y + m[2][2] + m[2][3] * nearness;
    TRY(z > 0.01F);
    seen->scale = 1 / z;
    seen->x = (m[0][0] * x + m[0][1] * y + m[0][2] + m[0][3] * nearness) * seen->scale;
    seen->y = (m[1][0] * x + m[1][1] * y + m[1][2] + m[1][3] * nearness) * seen->scale;
    return seen->x >= 0 && seen->x < (float)link->picture->width && seen->y >= 0 &&
           seen->y < (float)link->picture->height;
}

typedef struct stereo_view {
    size_t index; /* in the dataset */
    camera camera;
    image picture;
    float *grey;        /* for each pixel, in 8-bit levels; constant where it cannot be used */
    float usable_share; /* of its pixels, to start from */
    double focus_depth;
    stereo_link *links;                        /* to every view */
    stereo_link neighbours[STEREO_NEIGHBOURS]; /* close enough to look alike */
    size_t neighbour_count;
} stereo_view;

typedef struct stereo_views {
    stereo_view *items;
    size_t count;
} stereo_views;

/* A bounded number of training views, at a bounded size. Free them even after a failure. */
bool stereo_views_load(stereo_views *views, const dataset *data, photo_cache *photos,
                       mote_error *err);
void stereo_views_free(stereo_views *views);

#endif
