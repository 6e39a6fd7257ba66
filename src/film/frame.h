/* A rendered frame on the host, and its encodings for each channel. */
#ifndef MOTE_FILM_FRAME_H
#define MOTE_FILM_FRAME_H

#include "film/matroska.h"
#include "geometry/camera.h"
#include "ops/planes.h"

typedef enum frame_channel {
    CHANNEL_COLOUR,
    CHANNEL_RGBA, /* of a frame that was drawn over black */
    CHANNEL_ALPHA,
    CHANNEL_DEPTH, /* 16 bits */
    CHANNEL_FLOAT_DEPTH,
    CHANNEL_NORMAL,
    CHANNEL_COUNT,
} frame_channel;

typedef enum frame_format {
    FORMAT_PNG,
    FORMAT_JPEG, /* for colour; other channels are PNG */
    FORMAT_PPM,  /* or PAM and PGM for other channels */
    FORMAT_MKV,  /* for colour; other channels are PNG */
} frame_format;

typedef struct frame_encoding {
    frame_format format; /* float depth is always PFM */
    int jpeg_quality;
    double depth_scale; /* the length of one step of 16-bit depth */
    video_track video;
} frame_encoding;

typedef enum frame_plane {
    PLANE_RED,
    PLANE_GREEN,
    PLANE_BLUE,
    PLANE_ALPHA,
    PLANE_DEPTH,  /* times alpha */
    PLANE_NORMAL, /* three, in the camera's axes, of any length */
    PLANE_COUNT = PLANE_NORMAL + 3,
} frame_plane;

/* A zeroed one is empty. It keeps its memory from one use to the next. */
typedef struct drawn_frame {
    size_t index; /* in the film */
    uint32_t width, height;
    uint32_t stride; /* floats in a row: a multiple of four */
    float *planes;   /* only those that the wanted channels use need be filled */
    size_t capacity;
    bool is_too_deep;  /* some depth has not fitted into 16 bits */
    text_buffer bytes; /* of the latest encoding */
} drawn_frame;

bool frame_resize(drawn_frame *frame, uint32_t width, uint32_t height, uint32_t stride,
                  mote_error *err);
/* Takes a picture's size, and `count` of its planes. It waits for the device. */
bool frame_fetch(drawn_frame *frame, frame_plane to, device *dev, const planes *picture,
                 frame_plane from, size_t count, mote_error *err);
/* Takes alpha and depth from a render that was asked for depth. */
bool frame_fetch_depth(drawn_frame *frame, device *dev, const planes *picture, mote_error *err);
/* After that: the render's own normals, or those of its depth if it has none. */
bool frame_fetch_normals(drawn_frame *frame, device *dev, const planes *picture, const camera *cam,
                         mote_error *err);
/* As in a normal map: red is right, green is up, and blue faces the camera. Nothing is grey. */
void frame_paint_normals(const drawn_frame *frame, size_t pixel_bytes, uint8_t *out);
float *frame_row(const drawn_frame *frame, frame_plane plane, size_t y);
/* Along the camera's axis; zero where nothing is seen. */
float frame_depth_at(const drawn_frame *frame, size_t x, size_t y);
/* A unit vector in the camera's axes, or zero. */
vec3 frame_normal_at(const drawn_frame *frame, size_t x, size_t y);
void frame_free(drawn_frame *frame);

/* Such as "png". */
const char *frame_file_ending(frame_channel channel, frame_format format);
bool frame_encode(drawn_frame *frame, frame_channel channel, const frame_encoding *how,
                  mote_error *err);

#endif
