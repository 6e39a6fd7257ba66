/*
 * Transfer functions are far from linear near black, so it is not enough to convert the base colour
 * and scale the higher bands by the slope. Each splat's colour is converted in many directions, and
 * projected back onto the harmonics.
 */
#include "formats/splats/colour_space.h"

#include "base/portable_math.h"
#include "formats/splats/packing.h"
#include "formats/splats/sh_rotation.h"

/* To linear Rec. 709. ACES's white is adapted to D65 by Bradford's method. */
static const float matrices[][3][3] = {
    [PRIMARIES_REC709] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}},
    [PRIMARIES_P3_D65] = {{1.22494F, -0.22494F, 0},
                          {-0.04206F, 1.04206F, 0},
                          {-0.01964F, -0.07864F, 1.09828F}},
    [PRIMARIES_REC2020] = {{1.66049F, -0.58764F, -0.07285F},
                           {-0.12455F, 1.13290F, -0.00835F},
                           {-0.01815F, -0.10058F, 1.11873F}},
    [PRIMARIES_ACES_AP1] = {{1.70505F, -0.62179F, -0.08326F},
                            {-0.13026F, 1.14081F, -0.01055F},
                            {-0.02400F, -0.12897F, 1.15297F}},
    [PRIMARIES_ACES_AP0] = {{2.52169F, -1.13413F, -0.38756F},
                            {-0.27648F, 1.37272F, -0.09624F},
                            {-0.01538F, -0.15297F, 1.16835F}},
};

/* Clamps as the rasteriser does. NaN stays NaN. */
static float not_negative(float value)
{
    return value < 0 ? 0 : value;
}

static float to_linear(colour_transfer transfer, float value)
{
    switch (transfer) {
    case TRANSFER_SRGB:
        return srgb_to_linear(value);
    case TRANSFER_LINEAR:
        return value;
    default:
        return portable_powf(value, transfer == TRANSFER_GAMMA_22 ? 2.2F : 2.4F);
    }
}

static void convert(colour_space space, float rgb[3])
{
    float linear[3];
    for (size_t i = 0; i < 3; i++)
        linear[i] = to_linear(space.transfer, not_negative(rgb[i]));
    for (size_t i = 0; i < 3; i++) {
        const float *row = matrices[space.primaries][i];
        rgb[i] = linear_to_srgb(
            not_negative(row[0] * linear[0] + row[1] * linear[1] + row[2] * linear[2]));
    }
}

static void convert_base_colour(colour_space space, float sh[3])
{
    float rgb[3] = {colour_of_sh(sh[0]), colour_of_sh(sh[1]), colour_of_sh(sh[2])};
    convert(space, rgb);
    for (size_t i = 0; i < 3; i++)
        sh[i] = sh_of_colour(rgb[i]);
}

static void convert_harmonics(colour_space space, const sh_sample *samples, size_t terms, float *sh)
{
    double sums[3][SH_MAX_TERMS] = {0};
    for (const sh_sample *at = samples; at < samples + SH_SAMPLES; at++) {
        float rgb[3];
        for (size_t i = 0; i < 3; i++) {
            double colour = 0.5;
            for (size_t term = 0; term < terms; term++)
                colour += at->terms[term] * sh[i * terms + term];
            rgb[i] = (float)colour;
        }
        convert(space, rgb);
        for (size_t i = 0; i < 3; i++)
            for (size_t term = 0; term < terms; term++)
                sums[i][term] += at->weight * (rgb[i] - 0.5) * at->terms[term];
    }
    for (size_t i = 0; i < 3; i++)
        for (size_t term = 0; term < terms; term++)
            sh[i * terms + term] = (float)sums[i][term];
}

void colour_space_to_srgb(colour_space space, splat_cloud *cloud)
{
    if (space.transfer == TRANSFER_SRGB && space.primaries == PRIMARIES_REC709)
        return;
    sh_sample samples[SH_SAMPLES];
    sh_list_samples(samples);
    size_t terms = splat_sh_width(cloud) / 3;
    for (size_t splat = 0; splat < cloud->header.count; splat++) {
        float *sh = cloud->sh + 3 * terms * splat;
        if (terms == 1)
            convert_base_colour(space, sh);
        else
            convert_harmonics(space, samples, terms, sh);
    }
}
