/*
 * The harmonics Y are orthonormal, so old term n contributes to new term m the integral of Y_m(R d)
 * Y_n(d) over all directions d. That is a polynomial of degree 8 at most, which five Gauss-Legendre
 * heights and nine equal azimuths integrate exactly.
 */
#include "formats/splats/sh_rotation.h"

#include "base/portable_math.h"

#include <string.h>

enum {
    DEGREES = SPLAT_FILE_MAX_SH_DEGREE,
    HEIGHTS = 5,
    AZIMUTHS = 2 * DEGREES + 1,
};

_Static_assert(HEIGHTS > DEGREES && HEIGHTS * AZIMUTHS == SH_SAMPLES,
               "the quadrature must be exact for the highest band");

/* The 2l + 1 real harmonics of degree l, with the Condon-Shortley signs of splat files. */
static void evaluate_band(int l, vec3 d, double *terms)
{
    /* The real and imaginary parts of (x + iy)^m, and the Legendre function (m, m) without it. */
    double cosine = 1, sine = 0, diagonal = 1;
    for (int m = 0; m <= l; m++) {
        double legendre = diagonal, before = 0;
        for (int k = m + 1; k <= l; k++) {
            double next = ((2 * k - 1) * d.z * legendre - (k + m - 1) * before) / (k - m);
            before = legendre;
            legendre = next;
        }
        double squared_norm = (2 * l + 1) / (m ? 2 * M_PI : 4 * M_PI);
        for (int k = l - m + 1; k <= l + m; k++)
            squared_norm /= k;
        terms[l - m] = sqrt(squared_norm) * legendre * sine;
        terms[l + m] = sqrt(squared_norm) * legendre * cosine;

        double next_cosine = cosine * d.x - sine * d.y;
        sine = sine * d.x + cosine * d.y;
        cosine = next_cosine;
        diagonal *= -(2 * m + 1);
    }
}

void sh_list_samples(sh_sample samples[SH_SAMPLES])
{
    double inner = sqrt(5 - 2 * sqrt(10.0 / 7)) / 3, inner_weight = (322 + 13 * sqrt(70)) / 900;
    double outer = sqrt(5 + 2 * sqrt(10.0 / 7)) / 3, outer_weight = (322 - 13 * sqrt(70)) / 900;
    const double heights[HEIGHTS] = {-outer, -inner, 0, inner, outer};
    const double weights[HEIGHTS] = {outer_weight, inner_weight, 128.0 / 225, inner_weight,
                                     outer_weight};
    double step = 2 * M_PI / AZIMUTHS;
    for (int ring = 0; ring < HEIGHTS; ring++) {
        double radius = sqrt(1 - heights[ring] * heights[ring]);
        for (int k = 0; k < AZIMUTHS; k++) {
            sh_sample *at = samples++;
            at->direction = (vec3){radius * portable_cos(k * step), radius * portable_sin(k * step),
                                   heights[ring]};
            at->weight = weights[ring] * step;
            for (int l = 0; l <= DEGREES; l++)
                evaluate_band(l, at->direction, at->terms + (size_t)l * l);
        }
    }
}

static void integrate_band(int l, const sh_sample *samples, const vec3 axes[3],
                           double sums[][SH_ROTATION_WIDTH])
{
    for (const sh_sample *at = samples; at < samples + SH_SAMPLES; at++) {
        double rotated[SH_ROTATION_WIDTH] = {0};
        evaluate_band(l, vec3_combine(axes, at->direction), rotated);
        for (int n = 0; n <= 2 * l; n++)
            for (int m = 0; m <= 2 * l; m++)
                sums[n][m] += at->weight * at->terms[l * l + n] * rotated[m];
    }
}

void sh_rotation_prepare(sh_rotation *rotation, const vec3 axes[3])
{
    sh_sample samples[SH_SAMPLES];
    sh_list_samples(samples);
    memset(rotation, 0, sizeof *rotation);
    for (int l = 1; l <= DEGREES; l++) {
        double sums[SH_ROTATION_WIDTH][SH_ROTATION_WIDTH] = {0};
        integrate_band(l, samples, axes, sums);
        /* Flushing rounding errors to zero lets a half turn change only signs. */
        for (int n = 0; n <= 2 * l; n++)
            for (int m = 0; m <= 2 * l; m++)
                rotation->bands[l - 1][n][m] = fabs(sums[n][m]) < 1e-13 ? 0 : (float)sums[n][m];
    }
}

/* With a constant degree, the loops unroll into vector arithmetic. */
__attribute__((always_inline)) static inline void rotate_band(const sh_rotation *rotation, size_t l,
                                                              float *channel)
{
    size_t width = 2 * l + 1;
    float *terms = channel + l * l;
    float rotated[SH_ROTATION_STRIDE] = {0};
#pragma GCC unroll 9
    for (size_t n = 0; n < width; n++)
#pragma GCC unroll 12
        for (size_t m = 0; m < (width + 3) / 4 * 4; m++)
            rotated[m] += rotation->bands[l - 1][n][m] * terms[n];
    memcpy(terms, rotated, width * sizeof *terms);
}

void sh_rotation_apply(const sh_rotation *rotation, splat_cloud *cloud)
{
    uint32_t degree = cloud->header.sh_degree;
    for (size_t i = 0; degree > 0 && i < (size_t)3 * cloud->header.count; i++) {
        float *channel = cloud->sh + i * sh_coefficient_count(degree);
        rotate_band(rotation, 1, channel);
        if (degree >= 2)
            rotate_band(rotation, 2, channel);
        if (degree >= 3)
            rotate_band(rotation, 3, channel);
        if (degree >= 4)
            rotate_band(rotation, 4, channel);
    }
}
