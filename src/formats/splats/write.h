/* Writing a splat file of any format. */
#ifndef MOTE_FORMATS_SPLATS_WRITE_H
#define MOTE_FORMATS_SPLATS_WRITE_H

#include "base/file.h"
#include "base/text.h"
#include "formats/splat_file.h"
#include "formats/splats/format.h"

enum {
    MAX_LOD_LEVELS = 16
};

/* One of the files of a SOG. */
typedef struct sog_member {
    const char *name;
    text_buffer bytes;
} sog_member;

/* Puts the files of a SOG into another kind of file than a zip. */
typedef struct sog_container {
    bool (*write)(void *user, output_file *file, const sog_member *members, size_t count,
                  mote_error *err);
    void *user;
} sog_container;

/* Zeroes are the defaults. */
typedef struct splat_write_options {
    splat_format format;
    splat_axes axes;
    uint32_t spz_version; /* 2 to 4; by default 3 */
    uint32_t spz_sh_bits; /* 1 to 8 for every band; by default 5 for the first and 4 for the rest */
    uint32_t sog_palette; /* the most SH palette entries, up to 65536; by default from the count */
    uint32_t lod_levels;  /* of a streamed SOG; by default from the count */
    uint32_t lod_chunk;   /* about the most splats in one of its chunks */
    const mote_log *log;  /* gets a notice of all that the format cannot hold */
    sog_container sog_container;
} splat_write_options;

/*
 * Fetches the splats in parts of the header's SH degree, on the calling thread, in one or more
 * passes from first to last; each pass must give the same values. The bytes do not depend on the
 * number of processors, and a failure leaves no file. "-" is standard output. A loose or streamed
 * SOG is named by its folder, or by its meta.json or lod-meta.json.
 */
bool splat_file_save(const char *file, const splat_write_options *options,
                     const splat_header *header, splat_fetch *fetch, void *user, mote_error *err);

#endif
