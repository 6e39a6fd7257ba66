/* The formats of splat files: their names, their endings, and how their contents are told apart. */
#ifndef MOTE_FORMATS_SPLATS_FORMAT_H
#define MOTE_FORMATS_SPLATS_FORMAT_H

#include "base/error.h"

typedef enum splat_format {
    SPLAT_FORMAT_PLY,
    SPLAT_FORMAT_COMPRESSED_PLY,
    SPLAT_FORMAT_SPLAT,
    SPLAT_FORMAT_SPZ,
    SPLAT_FORMAT_SOG,       /* zipped */
    SPLAT_FORMAT_LOOSE_SOG, /* meta.json and its pictures */
    SPLAT_FORMAT_GLB,
    SPLAT_FORMAT_STREAMED_SOG, /* lod-meta.json, and loose SOGs at several levels of detail */
    SPLAT_FORMAT_GLTF,         /* as text; from here on they are only read */
    SPLAT_FORMAT_KSPLAT,
    SPLAT_FORMAT_COUNT,
    SPLAT_FORMATS_WRITTEN = SPLAT_FORMAT_GLTF,
} splat_format;

#define SPLAT_FORMAT_NAMES "ply, compressed-ply, splat, spz, sog, loose-sog, streamed-sog or glb"

const char *splat_format_name(splat_format format);

static inline bool splat_format_is_folder(splat_format format)
{
    return format == SPLAT_FORMAT_LOOSE_SOG || format == SPLAT_FORMAT_STREAMED_SOG;
}

/*
 * The format of an output: the one named, or if `name` is NULL the one that the file's ending
 * stands for. Fails if this build cannot write it there, so ask before any long work.
 */
bool splat_format_choose(const char *file, const char *name, splat_format *format, mote_error *err);

/*
 * Whether the path is meant as a splat file, by its content or else its ending, so that a damaged
 * one gets its reader's diagnosis. A loose SOG is named by its folder or its meta.json.
 */
bool splat_file_is_recognised(const char *file);

/*
 * Where a file's x, y and z point: left or right, down or up, back or forward. Splats in memory
 * always have a PLY's axes, RDF. The numbers are those by which SPZ names them.
 */
typedef enum splat_axes {
    SPLAT_AXES_DEFAULT, /* what the file states, or else its format's default */
    SPLAT_AXES_LDB,
    SPLAT_AXES_RDB,
    SPLAT_AXES_LUB,
    SPLAT_AXES_RUB,
    SPLAT_AXES_LDF,
    SPLAT_AXES_RDF,
    SPLAT_AXES_LUF,
    SPLAT_AXES_RUF,
    SPLAT_AXES_LFD,
    SPLAT_AXES_RFD,
    SPLAT_AXES_LFU,
    SPLAT_AXES_RFU,
    SPLAT_AXES_LBD,
    SPLAT_AXES_RBD,
    SPLAT_AXES_LBU,
    SPLAT_AXES_RBU,
} splat_axes;

#define SPLAT_AXES_EXAMPLES "rdf, rub or luf"

bool splat_axes_parse(const char *name, splat_axes *axes, mote_error *err);

#endif
