/* The interface that each format implements, and what read.c and write.c provide to all of them. */
#ifndef MOTE_FORMATS_SPLATS_CODEC_H
#define MOTE_FORMATS_SPLATS_CODEC_H

#include "base/alloc.h"
#include "base/portable_math.h"
#include "base/vfs.h"
#include "formats/splats/colour_space.h"
#include "formats/splats/packing.h"
#include "formats/splats/read.h"
#include "formats/splats/write.h"

enum {
    SPLAT_BLOCK_SIZE = 1 << 10, /* a task for one processor, which fits its cache */
    SPLAT_PART_SIZE = 1 << 15,  /* fetched from a source at a time */
    SPLAT_MAX_SH_VALUES = 75,
};

#define COPY_AGAIN "copy or export the file again"
#define CONVERT_ELSEWHERE "convert it to a plain splat PLY with another program"

typedef struct splat_input {
    input_file file;  /* meta.json, for a loose SOG */
    bool is_nameless; /* a temporary copy of a pipe */
    splat_header header;
    splat_format format;
    splat_axes axes; /* the format's default, unless the file names others */
    colour_space colours;
    bool holds_discs;   /* of 2DGS, whose third size means nothing */
    bool is_sequential; /* blocks must be decoded one after another */
    const mote_log *log;
    void *state; /* zeroed before open() */

    splat_axes chosen_axes;
    bool is_loaded, load_failed;
} splat_input;

/* Those that the user chose, or else the file's. */
static inline splat_axes splat_input_axes(const splat_input *in)
{
    return in->chosen_axes ? in->chosen_axes : in->axes;
}

/* Describes content as "FILE: cause" and then the ending. */
void splat_input_describe(const splat_input *in, mote_error *err, const char *ending,
                          const char *format, ...) PRINTF_LIKE(4);
/* For a file that breaks the rules of its format. */
#define FAIL_DAMAGED(in, err, ...) \
    (splat_input_describe(in, err, "; " COPY_AGAIN, __VA_ARGS__), false)
/* For one that may be intact, so that copying it again would not help. */
#define FAIL_UNSUPPORTED(in, err, ...)                                                  \
    (splat_input_describe(in, err, ", and mote does not read that; " CONVERT_ELSEWHERE, \
                          __VA_ARGS__),                                                 \
     false)
/* For one that has only the ending of the format. */
#define FAIL_WRONG_FORMAT(in, err, title)                                          \
    (splat_input_describe(in, err, "; if it does hold splats, " CONVERT_ELSEWHERE, \
                          "it is no %s that mote knows", title),                   \
     false)

/* Gives a notice of metadata that mote neither applies nor keeps. */
void splat_input_notice_ignored(const splat_input *in, const char *format, ...) PRINTF_LIKE(2);

/* Refuses a compression ratio that no real model has. */
bool splat_input_check_ratio(const splat_input *in, uint64_t packed, uint64_t unpacked,
                             mote_error *err);

/* Bytes of a file, or of memory if there is no file. */
typedef struct byte_range {
    input_file *file;
    const uint8_t *memory;
    uint64_t offset, size;
} byte_range;

static inline byte_range byte_range_of_file(input_file *file)
{
    return (byte_range){.file = file, .size = file->size};
}

/* The bytes must lie within the range. */
bool byte_range_read(const byte_range *range, uint64_t offset, void *data, size_t size,
                     mote_error *err);
/* Reports the input as truncated if they do not. The caller frees them. */
uint8_t *byte_range_load(const splat_input *in, const byte_range *range, uint64_t offset,
                         size_t size, mote_error *err);
/* The same, from the whole input. */
uint8_t *splat_input_bytes(splat_input *in, uint64_t offset, size_t size, mote_error *err);

/* Beyond this, a float is coarser than a thousandth. */
#define FAR_FROM_ZERO 16384.0

/* What to move from a georeferenced coordinate into the origin, for it to keep its precision. */
static inline double origin_near(double coordinate)
{
    return fabs(coordinate) > FAR_FROM_ZERO && fabs(coordinate) < 1e15 ? round(coordinate) : 0;
}

/* Why a splat could not be stored as it was. */
typedef enum splat_loss {
    LOSS_NOT_FINITE,
    LOSS_PLACE,
    LOSS_COLOUR,
    LOSS_SH,
    LOSS_THIN,
    LOSS_WIDE,
    LOSS_KINDS,
} splat_loss;

typedef struct loss_counts {
    uint32_t splats[LOSS_KINDS];
} loss_counts;

typedef struct splat_output {
    const char *path;
    const char *name;            /* for messages */
    splat_write_options options; /* with the axes resolved */
    splat_header header;         /* in the file's axes, and of a degree that it holds */
    output_file file;            /* not open for a format that is a folder */
    loss_counts losses;          /* for each kind, the most in any one pass */

    splat_fetch *fetch;
    void *user;
    splat_cloud part;
} splat_output;

/* One pass over the source. */
typedef struct splat_pass {
    /*
     * If not NULL, called on all processors. A block is in the file's axes, but has the source's SH
     * degree. Unless the codec is exact, its values are finite and its rotations of unit length.
     */
    void (*encode)(void *user, uint32_t first, const splat_cloud *block, loss_counts *losses);
    /* If not NULL, called when `part` holds all its blocks, and once if there are no splats. */
    bool (*finish_part)(void *user, uint32_t first, uint32_t count, mote_error *err);
} splat_pass;

bool splat_output_pass(splat_output *out, splat_pass pass, void *user, mote_error *err);
/* Writes `preamble` after the first successful fetch, then a row of fixed size for each splat. */
bool splat_output_rows(splat_output *out, const void *preamble, size_t preamble_size,
                       size_t row_size,
                       void (*encode)(const splat_output *out, const splat_cloud *block,
                                      uint8_t *rows),
                       mote_error *err);

/* Clamps three log scales to a format's range. */
void fit_scales(const float *scales, float low, float high, float *fitted, loss_counts *losses);

/* Whether rounding a coordinate by `error` moves a visible splat by over ten times its size. */
static inline bool is_misplaced(double error, const float *scales, uint32_t alpha)
{
    return alpha && fabs(error) > 10 * portable_expf(MAX(MAX(scales[0], scales[1]), scales[2]));
}

typedef struct splat_codec {
    const char *title;
    splat_axes axes;
    uint32_t max_sh_degree;
    bool is_exact;     /* it holds any float */
    bool holds_header; /* every field of a splat_header */
    bool holds_axes;   /* it can record axes other than its default */

    size_t state_size;
    /* Fills in the header, checked against the file's size. NULL if the format is only written. */
    bool (*open)(splat_input *in, mote_error *err);
    /* If not NULL, called once before any block is decoded. */
    bool (*load)(splat_input *in, mote_error *err);
    /* Called on all processors. The block has the file's SH degree and axes. */
    bool (*decode)(splat_input *in, uint32_t first, splat_cloud *block, mote_error *err);
    /* Releases what the state holds, even after a failure. May be NULL. */
    void (*close)(splat_input *in);

    /* NULL for a format that is only read. */
    bool (*write)(splat_output *out, mote_error *err);
} splat_codec;

extern const splat_codec ply_codec, compressed_ply_codec, dot_splat_codec, spz_codec, sog_codec,
    streamed_sog_codec, glb_codec, gltf_codec, ksplat_codec;

const splat_codec *splat_format_codec(splat_format format);
/* Fails if this build lacks a library that the format needs. */
bool splat_format_check_built(splat_format format, const char *file, mote_error *err);
/* By content, or else by ending. Both kinds of PLY are told apart too. */
bool splat_format_detect(input_file *file, splat_format *format, mote_error *err);

/* Whether a file's first bytes could be the rows of a .splat, which has no header. */
bool dot_splat_is_plausible(const uint8_t *start, size_t size);
/* The same for the header of a .ksplat, which has no signature. */
bool ksplat_is_plausible(const uint8_t *start, size_t size);

/* From the axes named to a PLY's, and back. */
void splats_from_axes(splat_axes axes, splat_cloud *cloud);
void splats_into_axes(splat_axes axes, splat_cloud *cloud);
vec3 vector_from_axes(splat_axes axes, vec3 v);
vec3 vector_into_axes(splat_axes axes, vec3 v);

/* Puts each of a header's points and directions through one of those two. */
static inline void header_change_axes(splat_header *header, vec3 (*change)(splat_axes, vec3),
                                      splat_axes axes)
{
    vec3 *vectors[] = {&header->up,         &header->origin,     &header->sky.centre,
                       &header->place.zero, &header->place.east, &header->place.north};
    for (size_t i = 0; i < COUNT_OF(vectors); i++)
        *vectors[i] = change(axes, *vectors[i]);
}

#endif
