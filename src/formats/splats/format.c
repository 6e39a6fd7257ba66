#include "formats/splats/format.h"

#include "base/stream.h"
#include "formats/ply.h"
#include "formats/splats/codec.h"
#include "formats/splats/sog.h"

#include <strings.h>

enum {
    SNIFFED_SIZE = 4096
};

static const struct {
    const char *name, *ending;
    const splat_codec *codec;
} formats[SPLAT_FORMAT_COUNT] = {
    [SPLAT_FORMAT_PLY] = {"ply", ".ply", &ply_codec},
    [SPLAT_FORMAT_COMPRESSED_PLY] = {"compressed-ply", ".compressed.ply", &compressed_ply_codec},
    [SPLAT_FORMAT_SPLAT] = {"splat", ".splat", &dot_splat_codec},
    [SPLAT_FORMAT_SPZ] = {"spz", ".spz", &spz_codec},
    [SPLAT_FORMAT_SOG] = {"sog", ".sog", &sog_codec},
    [SPLAT_FORMAT_LOOSE_SOG] = {"loose-sog", SOG_META_NAME, &sog_codec},
    [SPLAT_FORMAT_GLB] = {"glb", ".glb", &glb_codec},
    [SPLAT_FORMAT_STREAMED_SOG] = {"streamed-sog", SOG_INDEX_NAME, &streamed_sog_codec},
    [SPLAT_FORMAT_GLTF] = {"gltf", ".gltf", &gltf_codec},
    [SPLAT_FORMAT_KSPLAT] = {"ksplat", ".ksplat", &ksplat_codec},
};

const char *splat_format_name(splat_format format)
{
    return formats[format].name;
}

const splat_codec *splat_format_codec(splat_format format)
{
    return formats[format].codec;
}

bool splat_format_check_built(splat_format format, const char *file, mote_error *err)
{
    bool is_sog = format == SPLAT_FORMAT_SOG || splat_format_is_folder(format);
    return !is_sog || sog_check_built(file, err);
}

static bool find_by_ending(const char *file, splat_format *format)
{
    /* Backwards, so that .compressed.ply comes before .ply. */
    for (int i = SPLAT_FORMAT_COUNT - 1; i >= 0; i--) {
        const char *ending = formats[i].ending;
        *format = (splat_format)i;
        if (ending[0] == '.' ? path_has_ending(file, ending)
                             : strcmp(path_base_name(file), ending) == 0)
            return true;
    }
    return false;
}

/* An ending will do for a name, with or without its dot. */
static bool find_by_name(const char *name, splat_format *format)
{
    for (*format = 0; *format < SPLAT_FORMATS_WRITTEN; ++*format) {
        const char *ending = formats[*format].ending;
        if (strcasecmp(name, formats[*format].name) == 0 || strcasecmp(name, ending) == 0 ||
            (ending[0] == '.' && strcasecmp(name, ending + 1) == 0))
            return true;
    }
    return false;
}

bool splat_format_choose(const char *file, const char *name, splat_format *format, mote_error *err)
{
    bool is_standard = stream_is_standard(file);
    if (name && !find_by_name(name, format))
        return FAIL_USAGE(err, "splats cannot be written as \"%s\"; use the format %s", name,
                          SPLAT_FORMAT_NAMES);
    if (!name && is_standard)
        *format = SPLAT_FORMAT_PLY;
    else if (!name && (!find_by_ending(file, format) || *format >= SPLAT_FORMATS_WRITTEN))
        return FAIL_USAGE(err,
                          "the ending of %s names no format that mote writes; end it in .ply, "
                          ".compressed.ply, .splat, .spz, .sog or .glb, or pass --format",
                          file);
    splat_format named;
    if (*format == SPLAT_FORMAT_SOG && find_by_ending(file, &named) &&
        splat_format_is_folder(named))
        *format = named;
    if (splat_format_is_folder(*format) && is_standard)
        return FAIL_USAGE(err,
                          "a %s SOG is several files, so it cannot go to standard output; "
                          "use the format sog",
                          *format == SPLAT_FORMAT_LOOSE_SOG ? "loose" : "streamed");
    return splat_format_check_built(*format, file, err);
}

static bool starts_with(const char *start, const char *magic)
{
    return strncmp(start, magic, strlen(magic)) == 0;
}

static bool is_compressed_ply(const input_file *file, const char *start)
{
    if (strstr(start, "end_header"))
        return strstr(start, " packed_position");
    mote_error ignored;
    ply_file *ply = ply_borrow(file, &ignored);
    bool is_compressed = ply && ply_column(ply, "packed_position") >= 0;
    ply_close(&ply);
    return is_compressed;
}

static bool is_gltf(const input_file *file, const char *start)
{
    static const char *const keys[] = {"\"accessors\"", "\"bufferViews\"", "\"buffers\"",
                                       "\"extensionsUsed\"", "\"primitives\""};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (strstr(start, keys[i]))
            return true;
    return path_has_ending(file->name.text, ".gltf");
}

/* `start` has a NUL after its `size` bytes. */
static bool find_by_content(const input_file *file, const char *start, size_t size,
                            splat_format *format)
{
    const char *text = start + (starts_with(start, "\xef\xbb\xbf") ? 3 : 0);
    if (starts_with(text, "ply") && strchr("\n\r \t", text[3]))
        *format = is_compressed_ply(file, text) ? SPLAT_FORMAT_COMPRESSED_PLY : SPLAT_FORMAT_PLY;
    else if (starts_with(start, "glTF"))
        *format = SPLAT_FORMAT_GLB;
    else if (starts_with(start, "PK\3\4"))
        *format = SPLAT_FORMAT_SOG;
    else if (ksplat_is_plausible((const uint8_t *)start, size))
        *format = SPLAT_FORMAT_KSPLAT;
    /*
     * Before the short signatures below, which the first float of a .splat could match by chance.
     */
    else if (file->size % 32 == 0 && dot_splat_is_plausible((const uint8_t *)start, size))
        *format = SPLAT_FORMAT_SPLAT;
    else if (starts_with(start, "NGSP") || starts_with(start, "\x1f\x8b\x08"))
        *format = SPLAT_FORMAT_SPZ;
    else if (text[strspn(text, " \t\r\n")] == '{' && !path_has_ending(file->name.text, ".splat"))
        *format = is_gltf(file, text) ? SPLAT_FORMAT_GLTF : SPLAT_FORMAT_LOOSE_SOG;
    else
        return false;
    return true;
}

bool splat_format_detect(input_file *file, splat_format *format, mote_error *err)
{
    char start[SNIFFED_SIZE + 1] = "";
    size_t size = MIN(file->size, SNIFFED_SIZE);
    if (!size)
        return FAIL_DATA(err, "%s is empty; " COPY_AGAIN, file->name.text);
    TRY(input_read(file, 0, start, size, err));
    if (starts_with(start, "version https://git-lfs"))
        return FAIL_DATA(err, "%s is only a Git LFS pointer; fetch the file with \"git lfs pull\"",
                         file->name.text);
    return find_by_content(file, start, size, format) ||
           (find_by_ending(file->name.text, format) && formats[*format].codec->open) ||
           FAIL_DATA(err,
                     "%s is not a splat file; mote reads PLY, .splat, .ksplat, SPZ, SOG and glTF",
                     file->name.text);
}

bool splat_file_is_recognised(const char *file)
{
    splat_format format;
    file_path path;
    mote_error ignored;
    if (!path_is_folder(file) && find_by_ending(file, &format) && format != SPLAT_FORMAT_LOOSE_SOG)
        return true;
    input_file input;
    TRY(sog_resolve_folder(file, &path, &ignored) && path_is_file(path.text) &&
        input_open(&input, path.text, &ignored));
    /* Datasets too are zips, folders and JSON. */
    bool found =
        splat_format_detect(&input, &format, &ignored) &&
        (formats[format].codec != &sog_codec || sog_is_present(&input, format == SPLAT_FORMAT_SOG));
    input_close(&input);
    return found;
}
