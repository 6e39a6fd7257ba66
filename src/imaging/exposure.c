#include "imaging/exposure.h"

#include "base/alloc.h"
#include "base/portable_math.h"

/* Focusing and calibration change a focal length by less than this share. */
#define SAME_ZOOM 0.1

/* As in cl/imaging/vignette.h. `slopes` gets its derivatives by the terms. */
static double vignette_at(const vignette *lens, double x, double y, double slopes[VIGNETTE_TERMS])
{
    double across = x - lens->middle_x, down = y - lens->middle_y;
    double square = (across * across + down * down) * lens->per_square_pixel;
    slopes[0] = square - lens->means[0];
    slopes[1] = square * square - lens->means[1];
    return 1 + lens->terms[0] * slopes[0] + lens->terms[1] * slopes[1];
}

vec3 exposure_at(const exposure *self, double x, double y)
{
    double slopes[VIGNETTE_TERMS];
    return vec3_scale(self->gain, vignette_at(&self->lens, x, y, slopes));
}

/* The error at which a sample has half its weight, in each round of the fit. */
static const double error_scales[] = {0.2, 0.08, 0.05};

/* Of a gain, from one: over four stops. */
#define LARGEST_RATIO 4.0
/* With this much of the squared light to go by, a fit is half trusted. */
#define HALF_TRUSTED_MASS 2.0
/*
 * A surface's brightness and colour also change a little with the view, and that belongs to the
 * scene. So logarithms of gains that are about this small or smaller are shrunk towards zero.
 */
#define SLIGHT_BRIGHTNESS 0.03
#define SLIGHT_TINT 0.02

/* One round of reweighted least squares, with Cauchy's weights. Returns their mass. */
static double refit(const exposure_sample *samples, const vignette *lens, double scale,
                    double gains[3], bool fits_gains, float *d_vignette)
{
    double pull[3] = {0}, mass[3] = {0}, slopes[VIGNETTE_TERMS] = {0};
    for (const exposure_sample *it = samples; it < samples + EXPOSURE_SAMPLES; it++) {
        if (it->weight == 0)
            continue;
        double terms[VIGNETTE_TERMS], shade = vignette_at(lens, it->x + 0.5, it->y + 0.5, terms);
        double errors[3], size = 0, d_shade = 0;
        for (size_t i = 0; i < 3; i++) {
            errors[i] = it->wanted[i] - gains[i] * shade * it->light[i];
            size += errors[i] * errors[i] / 3;
        }
        if (!isfinite(size))
            continue;
        double weight = 1 / (1 + size / (scale * scale));
        for (size_t i = 0; i < 3; i++) {
            double light = shade * it->light[i];
            pull[i] += weight * light * errors[i];
            mass[i] += weight * light * light;
            d_shade -= weight * errors[i] * gains[i] * it->light[i];
        }
        for (size_t i = 0; i < VIGNETTE_TERMS; i++)
            slopes[i] += d_shade * terms[i] / EXPOSURE_SAMPLES;
    }
    for (size_t i = 0; fits_gains && i < 3; i++)
        gains[i] =
            MIN(MAX(gains[i] + pull[i] / (mass[i] + 0.01), 1 / LARGEST_RATIO), LARGEST_RATIO);
    for (size_t i = 0; i < VIGNETTE_TERMS; i++)
        d_vignette[i] = (float)slopes[i];
    return (mass[0] + mass[1] + mass[2]) / 3;
}

/* The share that Breiman's garrote would keep, but smooth. */
static double kept_share(double size, double slight)
{
    return size * size / (size * size + slight * slight);
}

vec3 shrink_slight_gains(vec3 logs)
{
    double mean = (logs.x + logs.y + logs.z) / 3;
    vec3 grey = {mean, mean, mean}, tint = vec3_sub(logs, grey);
    return vec3_add_scaled(vec3_scale(grey, kept_share(mean, SLIGHT_BRIGHTNESS)), tint,
                           kept_share(vec3_length(tint), SLIGHT_TINT));
}

exposure_fit exposure_fit_to(const exposure_sample *samples, const exposure *so_far,
                             bool fits_gains)
{
    exposure_fit fit = {0};
    double gains[3] = {so_far->gain.x, so_far->gain.y, so_far->gain.z}, mass = 0;
    for (size_t i = 0; i < COUNT_OF(error_scales); i++)
        mass = refit(samples, &so_far->lens, error_scales[i], gains, fits_gains, fit.d_vignette);
    vec3 logs = {portable_log(gains[0]), portable_log(gains[1]), portable_log(gains[2])};
    vec3_store(shrink_slight_gains(logs), fit.log_gains);
    fit.trust = (float)(mass / (mass + HALF_TRUSTED_MASS));
    return fit;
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
