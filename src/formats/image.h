/* Image files, as 8-bit RGBA. */
#ifndef MOTE_FORMATS_IMAGE_H
#define MOTE_FORMATS_IMAGE_H

#include "base/text.h"
#include "geometry/georeference.h"

#include <stdbool.h>

enum {
    IMAGE_MAX_SIDE = 32768,
    IMAGE_MAX_PIXELS = 1 << 28,
    IMAGE_EXIF_SIDEWAYS = 5, /* orientations from this one up swap width and height */
};

typedef struct image {
    uint32_t width, height;
    bool has_alpha; /* if not, every A is 255 */
    /* From image_probe(): the EXIF orientation, 1 to 8, of the pixels as reading gives them. */
    uint8_t orientation;
    uint8_t *pixels; /* rows of R, G, B, A, top first; colour is not multiplied by alpha */
    /* NULL, or a byte for each pixel: its weight in training and scoring, from 0 to 255. */
    uint8_t *mask;
} image;

/* From 0 to 1; NaN gives 0. */
static inline float sample_clamped(float value)
{
    value = value > 0 ? value : 0;
    return value < 1 ? value : 1;
}

static inline uint8_t sample_to_byte(float value)
{
    return (uint8_t)(sample_clamped(value) * 255 + 0.5F);
}

/* Zeroed pixels. */
bool image_create(image *picture, uint32_t width, uint32_t height, mote_error *err);
void image_free(image *picture);

struct image_decoding;

typedef struct image_kind {
    const char *name;   /* "JPEG", "HEIC", "camera raw" */
    const char *remedy; /* NULL if this build can read it; else what to do, to end a message */
    bool (*decode)(struct image_decoding *job);
} image_kind;

extern const image_kind image_png, image_jpeg, image_heic;

/* What a file is, by its first bytes. *kind is NULL if it is no image of a known kind. */
bool image_sniff(const char *file, const image_kind **kind, mote_error *err);
/* Whether a file begins as the pictures that mote draws do. Most other writers' differ. */
bool image_may_be_own(const char *file);
/* Whether a name has the ending of an image format, readable or not, and is not hidden. */
bool has_image_ending(const char *name);
bool has_video_ending(const char *name);

/*
 * The values as stored, whatever colour space the file states. The format is recognised by content.
 * A truncated or corrupt file is an error.
 */
bool image_read(const char *file, image *picture, mote_error *err);
/*
 * As image_read(), but reduced by as much of `factor` as the decoder can do cheaply, with leftover
 * pixels dropped. *done is the factor applied, which divides `factor`.
 */
bool image_read_reduced(const char *file, uint32_t factor, image *picture, uint32_t *done,
                        mote_error *err);
/* As image_read_reduced(), but in sRGB: a colour profile is applied, and HDR is tone-mapped. */
bool image_read_srgb(const char *file, uint32_t factor, image *picture, uint32_t *done,
                     mote_error *err);
/* Size, has_alpha and orientation only; pixels stays NULL. */
bool image_probe(const char *file, image *picture, mote_error *err);

/* What a photo's EXIF tags say of its camera. What they do not is zero. */
typedef struct image_facts {
    double focal_length;    /* in millimetres */
    double focal_diagonals; /* the same, over the diagonal of the picture */
    bool has_position;
    geodetic_position position;
} image_facts;

image_facts image_read_facts(const char *file);
/* Whether a drone recorded the camera's pitch, which is -90 degrees for straight down. */
bool image_gimbal_pitch(const char *file, double *degrees);

/*
 * Re-encodes a photo in sRGB, as image_png or image_jpeg. It keeps its EXIF tags for the camera,
 * time, place and orientation.
 */
bool image_transcode(const char *file, const image_kind *kind, text_buffer *bytes, mote_error *err);

/* RGB, or RGBA if has_alpha. Equal pixels give equal files. Encoding appends to `bytes`. */
bool image_write_png(const char *file, const image *picture, mote_error *err);
bool image_encode_png(const image *picture, text_buffer *bytes, mote_error *err);
/* One value for each pixel, in rows from the top. */
bool image_encode_grey_png(const uint8_t *values, uint32_t width, uint32_t height,
                           text_buffer *bytes, mote_error *err);
bool image_encode_grey16_png(const uint16_t *values, uint32_t width, uint32_t height,
                             text_buffer *bytes, mote_error *err);
/* Alpha is dropped. Quality runs from 1 to 100; from 90 up, colour keeps its full resolution. */
bool image_encode_jpeg(const image *picture, int quality, text_buffer *bytes, mote_error *err);

#endif
