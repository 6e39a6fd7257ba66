#include "film/frame.h"

#include "base/alloc.h"
#include "formats/depth_image.h"

#include <string.h>

#define IS_LITTLE_ENDIAN (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)

/* Below this, alpha is zero in 8 bits, and a pixel has no depth. */
#define MIN_ALPHA (0.5F / 255)

/* BT.709's luma coefficients. */
#define LUMA_RED 0.2126F
#define LUMA_BLUE 0.0722F

enum {
    LANES = 4
};

typedef float floats __attribute__((vector_size(LANES * sizeof(float))));
typedef int32_t integers __attribute__((vector_size(LANES * sizeof(int32_t))));

bool frame_resize(drawn_frame *frame, uint32_t width, uint32_t height, uint32_t stride,
                  mote_error *err)
{
    /* One plane more, for the samples on their way into a file. */
    uint64_t needed = size_mul(size_mul(stride, height), PLANE_COUNT + 1);
    if (needed > frame->capacity) {
        free(frame->planes);
        frame->planes = allocate(needed, sizeof(float), err);
        frame->capacity = frame->planes ? needed : 0;
    }
    frame->width = width;
    frame->height = height;
    frame->stride = stride;
    return frame->planes;
}

float *frame_row(const drawn_frame *frame, frame_plane plane, size_t y)
{
    return frame->planes + ((size_t)plane * frame->height + y) * frame->stride;
}

bool frame_fetch(drawn_frame *frame, frame_plane to, device *dev, const planes *picture,
                 frame_plane from, size_t count, mote_error *err)
{
    uint64_t bytes = planes_bytes(picture->width, picture->height, 1);
    return frame_resize(frame, picture->width, picture->height, picture->stride, err) &&
           buffer_read(dev, &picture->data, from * bytes, frame_row(frame, to, 0), count * bytes,
                       err);
}

bool frame_fetch_depth(drawn_frame *frame, device *dev, const planes *picture, mote_error *err)
{
    frame_plane depth = picture->channels > PLANE_DEPTH ? PLANE_DEPTH : PLANE_RED;
    return frame_fetch(frame, PLANE_ALPHA, dev, picture, PLANE_ALPHA, 1, err) &&
           frame_fetch(frame, PLANE_DEPTH, dev, picture, depth, 1, err);
}

/* Scratch space of four bytes a pixel, including the row padding. */
static void *samples_of(const drawn_frame *frame)
{
    return frame_row(frame, PLANE_COUNT, 0);
}

void frame_free(drawn_frame *frame)
{
    free(frame->planes);
    text_free(&frame->bytes);
    *frame = (drawn_frame){0};
}

const char *frame_file_ending(frame_channel channel, frame_format format)
{
    if (channel == CHANNEL_FLOAT_DEPTH)
        return "pfm";
    if (format == FORMAT_PPM)
        return channel == CHANNEL_COLOUR || channel == CHANNEL_NORMAL ? "ppm"
               : channel == CHANNEL_RGBA                              ? "pam"
                                                                      : "pgm";
    return channel == CHANNEL_COLOUR && format == FORMAT_JPEG ? "jpg" : "png";
}

static bool add_samples(drawn_frame *frame, size_t pixel_bytes, mote_error *err)
{
    text_add_bytes(&frame->bytes, samples_of(frame), pixel_bytes * frame->width * frame->height);
    return text_check(&frame->bytes, err);
}

static bool add_netpbm(drawn_frame *frame, const char *magic, unsigned most, size_t pixel_bytes,
                       mote_error *err)
{
    text_add(&frame->bytes, "%s\n%u %u\n%u\n", magic, frame->width, frame->height, most);
    return add_samples(frame, pixel_bytes, err);
}

/* As sample_clamped(), but without the branches that compilers make of that. */
static floats clamped_at(const drawn_frame *frame, frame_plane plane, size_t x, size_t y)
{
    const floats one = {1, 1, 1, 1};
    floats values;
    memcpy(&values, frame_row(frame, plane, y) + x, sizeof values);
    integers is_full = values >= one;
    return (floats)(((integers)values & (values > 0) & ~is_full) | ((integers)one & is_full));
}

static integers rounded(floats values)
{
    return __builtin_convertvector(values + 0.5F, integers);
}

/* What it writes past the end of a pixel or a row is overwritten by the next. */
static void pack_opaque(const drawn_frame *frame, size_t pixel_bytes)
{
    const drawn_frame own = *frame; /* which the bytes cannot alias */
    uint8_t *out = samples_of(frame);
    for (size_t y = 0; y < own.height; y++, out += pixel_bytes * own.width) {
        for (size_t x = 0; x < own.width; x += LANES) {
            integers red = rounded(255 * clamped_at(&own, PLANE_RED, x, y));
            integers green = rounded(255 * clamped_at(&own, PLANE_GREEN, x, y));
            integers blue = rounded(255 * clamped_at(&own, PLANE_BLUE, x, y));
            integers packed = red | green << 8 | blue << 16;
            for (size_t i = 0; i < LANES; i++) {
                uint32_t pixel = (uint32_t)packed[i] | 0xff000000;
                if (!IS_LITTLE_ENDIAN)
                    pixel = __builtin_bswap32(pixel);
                memcpy(out + pixel_bytes * (x + i), &pixel, sizeof pixel);
            }
        }
    }
}

static floats luma_of(floats red, floats green, floats blue)
{
    return LUMA_RED * red + (1 - LUMA_RED - LUMA_BLUE) * green + LUMA_BLUE * blue;
}

static void put_chroma(floats sums, size_t step, size_t pixels, uint8_t *out)
{
    if (step == 2)
        sums = (floats){sums[0] + sums[1], sums[2] + sums[3]} / 4;
    integers values = rounded(128 + sums);
    for (size_t i = 0; i * step < pixels; i++)
        out[i] = (uint8_t)values[i];
}

static void pack_video(const drawn_frame *frame, size_t step)
{
    const drawn_frame own = *frame; /* which the bytes cannot alias */
    size_t pixels = (size_t)own.width * own.height;
    size_t halving = step - 1;
    uint8_t *luma = samples_of(frame);
    uint8_t *cb = luma + pixels;
    uint8_t *cr = cb + pixels / (step * step);
    for (size_t top = 0; top < own.height; top += step) {
        for (size_t x = 0; x < own.width; x += LANES) {
            size_t count = MIN(own.width - x, LANES);
            floats cb_sums = {0}, cr_sums = {0};
            for (size_t y = top; y < top + step; y++) {
                floats red = clamped_at(&own, PLANE_RED, x, y);
                floats blue = clamped_at(&own, PLANE_BLUE, x, y);
                floats grey = luma_of(red, clamped_at(&own, PLANE_GREEN, x, y), blue);
                integers values = rounded(16 + 219 * grey);
                for (size_t i = 0; i < count; i++)
                    luma[y * own.width + x + i] = (uint8_t)values[i];
                cb_sums += blue - grey;
                cr_sums += red - grey;
            }
            put_chroma(112 / (1 - LUMA_BLUE) * cb_sums, step, count, cb);
            put_chroma(112 / (1 - LUMA_RED) * cr_sums, step, count, cr);
            cb += count >> halving;
            cr += count >> halving;
        }
    }
}

static bool encode_colour(drawn_frame *frame, const frame_encoding *how, mote_error *err)
{
    if (how->format == FORMAT_MKV) {
        pack_video(frame, video_chroma_step(&how->video));
        matroska_add_frame(&frame->bytes, &how->video, frame->index, samples_of(frame));
        return text_check(&frame->bytes, err);
    }
    pack_opaque(frame, how->format == FORMAT_PPM ? 3 : 4);
    if (how->format == FORMAT_PPM)
        return add_netpbm(frame, "P6", UINT8_MAX, 3, err);
    image picture = {frame->width, frame->height, .pixels = samples_of(frame)};
    return how->format == FORMAT_JPEG
               ? image_encode_jpeg(&picture, how->jpeg_quality, &frame->bytes, err)
               : image_encode_png(&picture, &frame->bytes, err);
}

static float unpremultiply(float blended, float alpha)
{
    return alpha >= MIN_ALPHA ? blended / alpha : 0;
}

static bool encode_rgba(drawn_frame *frame, const frame_encoding *how, mote_error *err)
{
    uint8_t *out = samples_of(frame);
    for (size_t y = 0; y < frame->height; y++) {
        const float *alpha = frame_row(frame, PLANE_ALPHA, y);
        for (size_t x = 0; x < frame->width; x++) {
            for (frame_plane plane = PLANE_RED; plane <= PLANE_BLUE; plane++)
                *out++ = sample_to_byte(unpremultiply(frame_row(frame, plane, y)[x], alpha[x]));
            *out++ = sample_to_byte(alpha[x]);
        }
    }
    if (how->format != FORMAT_PPM)
        return image_encode_png(
            &(image){frame->width, frame->height, true, .pixels = samples_of(frame)}, &frame->bytes,
            err);
    /* ffmpeg recognises a PAM stream only if a comment comes first. */
    text_add(&frame->bytes,
             "P7\n#\nWIDTH %u\nHEIGHT %u\nDEPTH 4\nMAXVAL 255\nTUPLTYPE RGB_ALPHA\nENDHDR\n",
             frame->width, frame->height);
    return add_samples(frame, 4, err);
}

static bool encode_alpha(drawn_frame *frame, const frame_encoding *how, mote_error *err)
{
    uint8_t *out = samples_of(frame);
    for (size_t y = 0; y < frame->height; y++)
        for (size_t x = 0; x < frame->width; x++)
            *out++ = sample_to_byte(frame_row(frame, PLANE_ALPHA, y)[x]);
    return how->format == FORMAT_PPM ? add_netpbm(frame, "P5", UINT8_MAX, 1, err)
                                     : image_encode_grey_png(samples_of(frame), frame->width,
                                                             frame->height, &frame->bytes, err);
}

float frame_depth_at(const drawn_frame *frame, size_t x, size_t y)
{
    return unpremultiply(frame_row(frame, PLANE_DEPTH, y)[x], frame_row(frame, PLANE_ALPHA, y)[x]);
}

static bool encode_depth(drawn_frame *frame, const frame_encoding *how, mote_error *err)
{
    uint16_t *values = samples_of(frame);
    uint8_t *bytes = samples_of(frame);
    for (size_t y = 0, at = 0; y < frame->height; y++) {
        for (size_t x = 0; x < frame->width; x++, at++) {
            double steps = frame_depth_at(frame, x, y) / how->depth_scale;
            frame->is_too_deep |= steps >= UINT16_MAX + 0.5;
            /* Zero means no depth. */
            uint16_t value = steps > 0 ? (uint16_t)MIN(MAX(steps + 0.5, 1), UINT16_MAX) : 0;
            if (how->format == FORMAT_PPM) {
                bytes[2 * at] = (uint8_t)(value >> 8);
                bytes[2 * at + 1] = (uint8_t)value;
            } else {
                values[at] = value;
            }
        }
    }
    return how->format == FORMAT_PPM
               ? add_netpbm(frame, "P5", UINT16_MAX, 2, err)
               : image_encode_grey16_png(values, frame->width, frame->height, &frame->bytes, err);
}

/* PFM's rows run from the bottom up, and the sign of its last number gives the order of bytes. */
static bool encode_float_depth(drawn_frame *frame, const frame_encoding *how, mote_error *err)
{
    (void)how;
    float *out = samples_of(frame);
    for (size_t y = 0; y < frame->height; y++)
        for (size_t x = 0; x < frame->width; x++)
            *out++ = frame_depth_at(frame, x, y);
    return depth_encode_pfm(samples_of(frame), frame->width, frame->height, &frame->bytes, err);
}

static bool encode_normals(drawn_frame *frame, const frame_encoding *how, mote_error *err)
{
    frame_paint_normals(frame, how->format == FORMAT_PPM ? 3 : 4, samples_of(frame));
    return how->format == FORMAT_PPM ? add_netpbm(frame, "P6", UINT8_MAX, 3, err)
                                     : image_encode_png(&(image){frame->width, frame->height,
                                                                 .pixels = samples_of(frame)},
                                                        &frame->bytes, err);
}

bool frame_encode(drawn_frame *frame, frame_channel channel, const frame_encoding *how,
                  mote_error *err)
{
    static bool (*const encoders[CHANNEL_COUNT])(drawn_frame *, const frame_encoding *,
                                                 mote_error *) = {
        encode_colour, encode_rgba, encode_alpha, encode_depth, encode_float_depth, encode_normals};
    frame->bytes.length = 0;
    return encoders[channel](frame, how, err);
}
