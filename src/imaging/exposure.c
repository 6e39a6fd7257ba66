#include "imaging/exposure.h"

/* Focusing and calibration change a focal length by less than this share. */
#define SAME_ZOOM 0.1

vec3 exposure_at(const exposure *self, double x, double y)
{
    const vignette *lens = &self->lens;
    double across = x - lens->middle_x, down = y - lens->middle_y;
    double square = (across * across + down * down) * lens->per_square_pixel;
    return vec3_scale(self->gain, 1 + lens->terms[0] * (square - lens->means[0]) +
                                      lens->terms[1] * (square * square - lens->means[1]));
}

double lens_zoom(const camera *cam)
{
    double across = cam->width / cam->fx, down = cam->height / cam->fy;
    return 1 / sqrt(across * across + down * down);
}

int lens_find(const lens_record *lenses, const camera *cam)
{
    double zoom = lens_zoom(cam);
    for (int i = 0; i < MOST_LENSES; i++)
        if (lenses[i].zoom == 0 || fabs(zoom - lenses[i].zoom) <= SAME_ZOOM * lenses[i].zoom)
            return i;
    return -1;
}

vignette lens_vignette(const double terms[VIGNETTE_TERMS], const camera *cam)
{
    double x = cam->width / 2.0, y = cam->height / 2.0, corner = x * x + y * y;
    double across = x * x / corner, down = y * y / corner;
    double mean_fourth = (across * across + down * down) / 5 + 2 * across * down / 9;
    return (vignette){(float)x,
                      (float)y,
                      (float)(1 / corner),
                      {(float)terms[0], (float)terms[1]},
                      {1.0F / 3, (float)mean_fourth}};
}
