/* PlayCanvas's SOG: a lossless picture for each attribute, described by meta.json. */
#ifndef MOTE_FORMATS_SPLATS_SOG_H
#define MOTE_FORMATS_SPLATS_SOG_H

#include "formats/splats/codebook.h"
#include "formats/splats/extras.h"

#define SOG_META_NAME "meta.json"
#define SOG_INDEX_NAME "lod-meta.json"

enum {
    SOG_MAX_PALETTE = 1 << 16, /* of version 2 */
    SOG_PALETTE_COLUMNS = 64,
    SOG_CODEBOOK_SIZE = 256,
    SOG_FIRST_ROTATION_TAG = 252,
};

typedef enum sog_picture {
    SOG_MEANS_LOW,
    SOG_MEANS_HIGH,
    SOG_ROTATIONS,
    SOG_SCALES,
    SOG_COLOURS,
    SOG_PALETTE, /* this and the next only with higher SH bands */
    SOG_LABELS,
    SOG_PICTURE_COUNT,
} sog_picture;

extern const char *const sog_picture_names[SOG_PICTURE_COUNT];

/* Fails in a build without libwebp. */
bool sog_check_built(const char *file, mote_error *err);
/* A folder stands for its meta.json, and any other name for itself. */
bool sog_resolve_folder(const char *name, file_path *file, mote_error *err);
/* Whether this JSON file, or this zip's meta.json, describes splats. */
bool sog_is_present(input_file *file, bool is_zip);

bool sog_write(splat_output *out, mote_error *err);
/* A chunk of a streamed SOG: loose files in the folder out->path, with the splats' order kept. */
bool sog_write_chunk(splat_output *out, output_group *files, mote_error *err);

/* Appends rows of 0xAARRGGBB as a lossless WebP. */
bool sog_encode_picture(uint32_t *pixels, size_t width, size_t height, text_buffer *bytes,
                        mote_error *err);
/* As a zip, in another container, or as loose files. meta.json is the last member. */
bool sog_store(splat_output *out, const sog_member *members, size_t count, mote_error *err);
/* Creates the folder, and adds loose files to a group. */
bool sog_store_in_group(output_group *files, const char *folder, const sog_member *members,
                        size_t count, mote_error *err);
/* The folder of an output that is named by that folder, or by the given file within it. */
bool sog_output_folder(const char *path, const char *file, file_path *folder, mote_error *err);

/* The higher SH bands: a palette, and a label for each splat. */
typedef struct sog_bands {
    uint16_t *labels; /* in the source's order */
    size_t size;      /* of the palette */
    codebook book;
    uint32_t *pixels; /* SOG_PALETTE_COLUMNS entries to a row */
    size_t width, height;
} sog_bands;

/* Takes two passes: one to draw samples, and one to label. Free the result even after a failure. */
bool sog_bands_fit(sog_bands *bands, splat_output *out, mote_error *err);
void sog_bands_free(sog_bands *bands);

#endif
