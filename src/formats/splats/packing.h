/* The small encodings that splat formats share. All numbers are little-endian. */
#ifndef MOTE_FORMATS_SPLATS_PACKING_H
#define MOTE_FORMATS_SPLATS_PACKING_H

#include "base/half.h"
#include "base/portable_math.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

#define SH_CONSTANT_BASIS 0.28209479177387814F
#define ROOT_HALF 0.70710678118654752F

static inline uint32_t load_u16(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8;
}

static inline uint32_t load_u32(const uint8_t *bytes)
{
    return load_u16(bytes) | load_u16(bytes + 2) << 16;
}

static inline uint64_t load_u64(const uint8_t *bytes)
{
    return load_u32(bytes) | (uint64_t)load_u32(bytes + 4) << 32;
}

static inline float load_f32(const uint8_t *bytes)
{
    uint32_t bits = load_u32(bytes);
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline float load_f16(const uint8_t *bytes)
{
    return half_to_float(load_u16(bytes));
}

static inline uint32_t float_bits(float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

/* Each store returns the place after it. */
static inline uint8_t *store_u16(uint8_t *bytes, uint32_t value)
{
    bytes[0] = (uint8_t)value;
    bytes[1] = (uint8_t)(value >> 8);
    return bytes + 2;
}

static inline uint8_t *store_u32(uint8_t *bytes, uint32_t value)
{
    return store_u16(store_u16(bytes, value), value >> 16);
}

static inline uint8_t *store_u64(uint8_t *bytes, uint64_t value)
{
    return store_u32(store_u32(bytes, (uint32_t)value), (uint32_t)(value >> 32));
}

static inline uint8_t *store_f32(uint8_t *bytes, float value)
{
    return store_u32(bytes, float_bits(value));
}

static inline uint8_t *store_floats(uint8_t *bytes, const float *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        bytes = store_f32(bytes, values[i]);
    return bytes;
}

/* NaN becomes `low`. */
static inline float limit_to(float value, float low, float high)
{
    value = value > low ? value : low;
    return value < high ? value : high;
}

/* The nearest whole number from zero to `most`. */
static inline uint32_t nearest_level(float value, uint32_t most)
{
    return (uint32_t)(int32_t)limit_to(value + 0.5F, 0, (float)most);
}

static inline float colour_of_sh(float constant_term)
{
    return 0.5F + SH_CONSTANT_BASIS * constant_term;
}

static inline float sh_of_colour(float colour)
{
    return (colour - 0.5F) / SH_CONSTANT_BASIS;
}

static inline float srgb_to_linear(float colour)
{
    return colour > 0.04045F ? portable_powf((colour + 0.055F) / 1.055F, 2.4F) : colour / 12.92F;
}

static inline float linear_to_srgb(float light)
{
    return light > 0.0031308F ? 1.055F * portable_powf(light, 1 / 2.4F) - 0.055F : 12.92F * light;
}

static inline float alpha_of_logit(float logit)
{
    return 1 / (1 + portable_expf(-logit));
}

static inline uint8_t alpha_byte(float logit)
{
    return (uint8_t)nearest_level(255 * alpha_of_logit(logit), 255);
}

/* Finite even for 0 and 1, so that the splat can be edited and trained further. */
static inline float logit_of_alpha(float alpha)
{
    float inside = isnan(alpha) ? alpha : limit_to(alpha, 0x1p-24F, 1 - 0x1p-24F);
    return portable_logf(inside / (1 - inside));
}

/* Finite even for a flat splat's zero. */
static inline float log_of_size(float size)
{
    return size == 0 ? -40 : portable_logf(fabsf(size));
}

/* A unit quaternion without its largest component, which is made positive. */
typedef struct smallest_three {
    uint32_t largest;
    float rest[3]; /* in order, stretched to fill -1 to 1 */
} smallest_three;

static inline smallest_three drop_largest(const float unit[4])
{
    smallest_three packed = {0};
    for (uint32_t i = 1; i < 4; i++)
        packed.largest = fabsf(unit[i]) > fabsf(unit[packed.largest]) ? i : packed.largest;
    float stretch = copysignf(1 / ROOT_HALF, unit[packed.largest]);
    for (uint32_t i = 0; i < 3; i++)
        packed.rest[i] = stretch * unit[i + (i >= packed.largest)];
    return packed;
}

static inline void restore_largest(smallest_three packed, float unit[4])
{
    float remainder = 1;
    for (uint32_t i = 0; i < 3; i++) {
        float value = packed.rest[i] * ROOT_HALF;
        unit[i + (i >= packed.largest)] = value;
        remainder -= value * value;
    }
    unit[packed.largest] = sqrtf(limit_to(remainder, 0, 1));
}

#endif
