/* HDR follows ITU-R BT.2100, with the white of BT.2408 and the highlight curve of BT.2390. */
#include "formats/image_colour.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "formats/image.h"

#include <lcms2.h>
#include <math.h>
#include <string.h>

/* In cd/m2. */
enum {
    SDR_WHITE = 203,
    NOMINAL_PEAK = 1000,
    PQ_PEAK = 10000,
};

#define BT1886_GAMMA 2.4
#define HLG_GAMMA 1.2

static const float identity[3][3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
static const float from_bt2020[3][3] = {{1.660491F, -0.587641F, -0.072850F},
                                        {-0.124550F, 1.132900F, -0.008349F},
                                        {-0.018151F, -0.100579F, 1.118730F}};
static const float from_p3[3][3] = {
    {1.224940F, -0.224940F, 0}, {-0.042057F, 1.042057F, 0}, {-0.019638F, -0.078636F, 1.098274F}};
/* Profiles give their primaries as XYZ, adapted to D50. */
static const double from_xyz[3][3] = {{3.1338561, -1.6168667, -0.4906146},
                                      {-0.9787684, 1.9161415, 0.0334540},
                                      {0.0719453, -0.2289914, 1.4052427}};

static const struct {
    double m1, m2, c1, c2, c3;
} pq = {2610.0 / 16384, 2523.0 / 32, 3424.0 / 4096, 2413.0 / 128, 2392.0 / 128};

static double pq_to_linear(double signal)
{
    double root = portable_pow(signal, 1 / pq.m2);
    return portable_pow(fmax(root - pq.c1, 0) / (pq.c2 - pq.c3 * root), 1 / pq.m1) * PQ_PEAK /
           SDR_WHITE;
}

static double pq_from_linear(double light)
{
    double power = portable_pow(light * SDR_WHITE / PQ_PEAK, pq.m1);
    return portable_pow((pq.c1 + pq.c2 * power) / (1 + pq.c3 * power), pq.m2);
}

/* The light of the scene, from 0 to 1, which hlg_gain() turns into that of the screen. */
static double hlg_to_linear(double signal)
{
    const double a = 0.17883277, b = 0.28466892, c = 0.55991073;
    return signal <= 0.5 ? signal * signal / 3 : (portable_exp((signal - c) / a) + b) / 12;
}

static float hlg_gain(float luminance)
{
    return portable_powf(luminance, (float)(HLG_GAMMA - 1)) * NOMINAL_PEAK / SDR_WHITE;
}

static double srgb_to_linear(double signal)
{
    return signal <= 0.04045 ? signal / 12.92 : portable_pow((signal + 0.055) / 1.055, 2.4);
}

static double srgb_from_linear(double light)
{
    return light <= 0.0031308 ? light * 12.92 : 1.055 * portable_pow(light, 1 / 2.4) - 0.055;
}

static double to_linear(colour_space space, double signal)
{
    switch (space.transfer) {
    case TRANSFER_PQ:
        return pq_to_linear(signal);
    case TRANSFER_HLG:
        return hlg_to_linear(signal);
    case TRANSFER_LINEAR:
        return signal;
    default:
        return space.is_video ? portable_pow(signal, BT1886_GAMMA) : srgb_to_linear(signal);
    }
}

/* Light below a knee is kept. Above it, a spline in PQ space maps the peak to white. */
static double compress_highlight(double light, double peak)
{
    double top = pq_from_linear(peak), white = pq_from_linear(1);
    double knee = 1.5 * white - 0.5 * top;
    double t = (pq_from_linear(light) - knee) / (top - knee);
    return t <= 0 ? light : pq_to_linear(white - (white - knee) * portable_pow(1 - t, 3));
}

static void sample_shoulder(colour_map *map)
{
    map->shoulder.values[0] = 1;
    for (int i = 1; i <= CURVE_STEPS; i++) {
        double light = map->peak * portable_pow((double)i / CURVE_STEPS, 2);
        map->shoulder.values[i] = (float)(compress_highlight(light, map->peak) / light);
    }
}

static void sample_encoding(colour_map *map, bool is_video)
{
    for (int i = 0; i <= ENCODING_STEPS; i++) {
        double light = portable_pow((double)i / ENCODING_STEPS, 2);
        double signal = is_video ? portable_pow(light, 1 / BT1886_GAMMA) : srgb_from_linear(light);
        map->encoded[i] = sample_to_byte((float)signal);
    }
}

static float linear_peak(colour_space space)
{
    if (!colour_space_is_hdr(space))
        return 1;
    float light = (float)to_linear(space, space.peak > 0 ? space.peak : 1);
    return fminf(space.transfer == TRANSFER_HLG ? light * hlg_gain(light) : light,
                 (float)NOMINAL_PEAK / SDR_WHITE);
}

bool colour_space_is_hdr(colour_space space)
{
    return space.transfer == TRANSFER_PQ || space.transfer == TRANSFER_HLG;
}

bool colour_map_from_space(colour_map *map, colour_space space)
{
    bool is_p3 = space.primaries == PRIMARIES_DISPLAY_P3 || space.primaries == PRIMARIES_DCI_P3;
    bool is_bt2020 = space.primaries == PRIMARIES_BT2020;
    if (!is_p3 && !is_bt2020 && !colour_space_is_hdr(space) && space.transfer != TRANSFER_LINEAR)
        return false;
    *map = (colour_map){.is_hlg = space.transfer == TRANSFER_HLG, .peak = linear_peak(space)};
    for (int i = 0; i <= CURVE_STEPS; i++)
        map->to_linear[0].values[i] = (float)to_linear(space, (double)i / CURVE_STEPS);
    map->to_linear[1] = map->to_linear[2] = map->to_linear[0];
    memcpy(map->to_bt709, is_p3 ? from_p3 : is_bt2020 ? from_bt2020 : identity, sizeof identity);
    if (map->peak > 1)
        sample_shoulder(map);
    sample_encoding(map, space.is_video);
    return true;
}

static bool read_channel(colour_map *map, cmsHPROFILE profile, int channel)
{
    static const cmsTagSignature primaries[] = {cmsSigRedColorantTag, cmsSigGreenColorantTag,
                                                cmsSigBlueColorantTag};
    static const cmsTagSignature curves[] = {cmsSigRedTRCTag, cmsSigGreenTRCTag, cmsSigBlueTRCTag};
    const cmsCIEXYZ *primary = cmsReadTag(profile, primaries[channel]);
    const cmsToneCurve *curve = cmsReadTag(profile, curves[channel]);
    TRY(primary && curve);
    for (int row = 0; row < 3; row++)
        map->to_bt709[row][channel] =
            (float)(from_xyz[row][0] * primary->X + from_xyz[row][1] * primary->Y +
                    from_xyz[row][2] * primary->Z);
    for (int i = 0; i <= CURVE_STEPS; i++)
        map->to_linear[channel].values[i] =
            sample_clamped(cmsEvalToneCurveFloat(curve, (float)i / CURVE_STEPS));
    return true;
}

/* The many profiles of sRGB differ in their last digits, which must not change a pixel. */
static bool is_srgb(const colour_map *map)
{
    for (int c = 0; c < 3; c++) {
        for (int row = 0; row < 3; row++)
            TRY(fabsf(map->to_bt709[row][c] - identity[row][c]) < 0.005F);
        for (int i = 0; i <= CURVE_STEPS; i += 16)
            TRY(fabs(srgb_from_linear(map->to_linear[c].values[i]) - (double)i / CURVE_STEPS) <
                1.0 / 255);
    }
    return true;
}

bool colour_map_from_profile(colour_map *map, const void *icc, size_t size)
{
    cmsHPROFILE profile = size ? cmsOpenProfileFromMem(icc, (cmsUInt32Number)size) : NULL;
    TRY(profile);
    *map = (colour_map){.peak = 1};
    bool is_usable = cmsGetColorSpace(profile) == cmsSigRgbData && read_channel(map, profile, 0) &&
                     read_channel(map, profile, 1) && read_channel(map, profile, 2);
    cmsCloseProfile(profile);
    TRY(is_usable && !is_srgb(map));
    sample_encoding(map, false);
    return true;
}

static float curve_at(const sampled_curve *curve, float x)
{
    float place = x * CURVE_STEPS;
    int below = MIN((int)place, CURVE_STEPS - 1);
    const float *ends = curve->values + below;
    return ends[0] + (ends[1] - ends[0]) * (place - (float)below);
}

static float dot(const float a[3], const float b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

void colour_map_apply(const colour_map *map, const uint16_t stored[3], uint8_t shown[3])
{
    static const float bt2020_luma[] = {0.2627F, 0.6780F, 0.0593F};
    float linear[3], light[3];
    for (int c = 0; c < 3; c++)
        linear[c] = curve_at(&map->to_linear[c], (float)stored[c] * (1.0F / UINT16_MAX));
    float gain = map->is_hlg ? hlg_gain(dot(bt2020_luma, linear)) : 1;
    for (int c = 0; c < 3; c++)
        light[c] = gain * dot(map->to_bt709[c], linear);

    /* One gain for all three channels keeps the hue. */
    float most = MAX(light[0], MAX(light[1], light[2]));
    gain = 1;
    if (map->peak > 1 && most > 0)
        gain = most < map->peak ? curve_at(&map->shoulder, sqrtf(most / map->peak)) : 1 / most;
    for (int c = 0; c < 3; c++)
        shown[c] =
            map->encoded[(int)(sqrtf(sample_clamped(gain * light[c])) * ENCODING_STEPS + 0.5F)];
}
