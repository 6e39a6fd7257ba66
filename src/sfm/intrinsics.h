/* The cameras that the solver can refine: from rays to pixels, with derivatives, and back. */
#ifndef MOTE_SFM_INTRINSICS_H
#define MOTE_SFM_INTRINSICS_H

#include "dataset/layouts/colmap_model.h"

enum {
    INTRINSIC_FOCAL,
    INTRINSIC_ASPECT, /* the focal length along y, over that along x */
    INTRINSIC_CENTRE_X,
    INTRINSIC_CENTRE_Y,
    INTRINSIC_DISTORTION, /* up to four, as COLMAP orders them */
    INTRINSIC_COUNT = INTRINSIC_DISTORTION + 4,
};

typedef struct intrinsics {
    const colmap_camera_model *model;
    bool may_be_fisheye; /* the model is only a guess */
    uint32_t width, height;
    double pixel;         /* the size of one in which features were sought, in the photo's own */
    double stated_focal;  /* by EXIF, in pixels; or zero */
    double guessed_focal; /* where a zoom has overruled that; or zero */
    double values[INTRINSIC_COUNT];
} intrinsics;

bool intrinsics_can_refine(const colmap_camera_model *model);
/* A centred camera without distortion. A panorama ignores the focal length. */
void intrinsics_reset(intrinsics *cam, double focal);
/* The guessed one, the stated one, or else a usual one. */
double intrinsics_likely_focal(const intrinsics *cam);
double intrinsics_diagonal(const intrinsics *cam);
/* Whether the model has that value. */
bool intrinsics_has(const intrinsics *cam, size_t value);
/* As COLMAP's files list them. */
void intrinsics_list_parameters(const intrinsics *cam, double parameters[COLMAP_MAX_PARAMETERS]);

static inline bool intrinsics_has_stated_focal(const intrinsics *cam)
{
    return cam->stated_focal > 0 && cam->guessed_focal == 0;
}

/* In radians, at the middle. */
static inline double intrinsics_pixel_angle(const intrinsics *cam)
{
    return cam->pixel / cam->values[INTRINSIC_FOCAL];
}

typedef struct projection {
    double pixel[2];
    vec3 by_ray[2];
    double by_value[2][INTRINSIC_COUNT];
} projection;

/* Not for a panorama. False for a ray that it cannot show. */
bool intrinsics_project(const intrinsics *cam, vec3 ray, projection *seen);
/* A unit vector. */
vec3 intrinsics_ray(const intrinsics *cam, double x, double y);

#endif
