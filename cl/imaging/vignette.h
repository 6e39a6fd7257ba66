/* Vignetting: the even polynomial of Goldman and Chen (2005), with a mean of one. */
#ifndef MOTE_CL_IMAGING_VIGNETTE_H
#define MOTE_CL_IMAGING_VIGNETTE_H

#include "base/maths.h"
#include "imaging/compose_layout.h"

/* The factor at a point of the picture, and its derivative by each term. */
INLINE vfloat vignette_at(vignette lens, vfloat x, vfloat y, vfloat slopes[VIGNETTE_TERMS])
{
    vfloat across = x - lens.middle_x, down = y - lens.middle_y;
    vfloat square = fused(across, across, down * down) * lens.per_square_pixel;
    slopes[0] = square - lens.means[0];
    slopes[1] = fused(square, square, -lens.means[1]);
    return fused(slopes[0], lens.terms[0], fused(slopes[1], lens.terms[1], 1.0f));
}

#endif
