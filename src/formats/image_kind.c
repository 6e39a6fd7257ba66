/* Telling image formats apart, to choose a decoder, or at least to name one that cannot be read. */
#include "base/alloc.h"
#include "base/path.h"
#include "formats/geotiff.h"
#include "formats/image.h"
#include "formats/image_codec.h"

#include <string.h>

#define CONVERT(command) "convert the photos to JPEG or PNG, as \"" command "\" does"
#define MOGRIFY CONVERT("mogrify -format png FILES")
#define REBUILD(library) "build mote with " library ", or "

const image_kind image_png = {"PNG", .decode = image_decode_png};
const image_kind image_jpeg = {"JPEG", .decode = image_decode_jpeg};

#ifdef HAVE_WEBP
static const image_kind webp = {"WebP", .decode = image_decode_webp};
#else
static const image_kind webp = {"WebP",
                                .remedy = REBUILD("libwebp") CONVERT("dwebp IN -o OUT.png")};
#endif
#ifdef HAVE_TIFF
static const image_kind tiff = {"TIFF", .decode = image_decode_tiff};
#else
static const image_kind tiff = {"TIFF", .remedy = REBUILD("libtiff") MOGRIFY};
#endif
#ifdef HAVE_HEIF
const image_kind image_heic = {"HEIC", .decode = image_decode_heif};
#else
const image_kind image_heic = {"HEIC",
                               .remedy = REBUILD("libheif") CONVERT("heif-convert IN OUT.jpg")};
#endif

const image_kind image_raw = {
    "camera raw", .remedy = "develop the photos to JPEG or PNG, all with the same settings"};
static const image_kind avif = {"AVIF", .remedy = CONVERT("avifdec IN OUT.png")};
static const image_kind jpeg_xl = {"JPEG XL", .remedy = CONVERT("djxl IN OUT.png")};
static const image_kind exr = {"OpenEXR",
                               .remedy = CONVERT("ffmpeg -apply_trc iec61966_2_1 -i IN OUT.png")};
static const image_kind radiance = {"Radiance HDR", .remedy = "tone-map the photos to JPEG or PNG"};
static const image_kind jpeg_2000 = {"JPEG 2000", .remedy = MOGRIFY};
static const image_kind gif = {"GIF", .remedy = MOGRIFY};
static const image_kind bmp = {"BMP", .remedy = MOGRIFY};
static const image_kind photoshop = {"Photoshop", .remedy = MOGRIFY};
static const image_kind netpbm = {"Netpbm", .remedy = MOGRIFY};

typedef struct signature {
    const image_kind *kind;
    const char *bytes; /* ? stands for any */
    size_t size;
} signature;

#define BYTES(text) text, sizeof(text) - 1

/* The first that fits wins. */
static const signature signatures[] = {
    {&image_png, BYTES("\x89PN")},
    {&image_jpeg, BYTES("\xff\xd8\xff")},
    {&webp, BYTES("RIFF????WEBP")},
    {&avif, BYTES("????ftypavi")},
    {&avif, BYTES("????ftypmif1????avif")},
    {&avif, BYTES("????ftypmif1????mif1avif")},
    {&image_heic, BYTES("????ftyphe")},
    {&image_heic, BYTES("????ftypm?f1")},
    {&image_raw, BYTES("????ftypcrx ")},
    {&image_raw, BYTES("II*\0????CR")},
    {&image_raw, BYTES("IIR")},
    {&image_raw, BYTES("MMOR")},
    {&image_raw, BYTES("IIU\0")},
    {&image_raw, BYTES("FUJIFILMCCD-RAW")},
    {&tiff, BYTES("II*\0")},
    {&tiff, BYTES("MM\0*")},
    {&tiff, BYTES("II+\0")},
    {&tiff, BYTES("MM\0+")},
    {&jpeg_xl, BYTES("\xff\x0a")},
    {&jpeg_xl, BYTES("\0\0\0\x0cJXL ")},
    {&jpeg_2000, BYTES("\0\0\0\x0cjP  ")},
    {&jpeg_2000, BYTES("\xff\x4f\xff\x51")},
    {&exr, BYTES("v/1\x01")},
    {&radiance, BYTES("#?RADIANCE")},
    {&radiance, BYTES("#?RGBE")},
    {&gif, BYTES("GIF8?a")},
    {&bmp, BYTES("BM????\0\0\0\0??\0\0?\0\0\0")},
    {&photoshop, BYTES("8BPS")},
    {&netpbm, BYTES("P5\n")},
    {&netpbm, BYTES("P6\n")},
};

/* Many raw formats are TIFF files inside. */
static const char *const raw_endings[] = {".dng", ".nef", ".nrw", ".arw", ".pef", ".srw", ".3fr",
                                          ".cr2", ".cr3", ".raf", ".orf", ".rw2", ".iiq", ".gpr"};
static const char *const other_endings[] = {
    ".png", ".jpg", ".jpeg", ".jpe", ".jfif", ".webp", ".heic", ".heif", ".hif", ".avif", ".jxl",
    ".jp2", ".tif", ".tiff", ".exr", ".hdr",  ".gif",  ".bmp",  ".psd",  ".pgm", ".ppm"};

bool has_image_ending(const char *name)
{
    return path_base_name(name)[0] != '.' &&
           (path_has_any_ending(name, other_endings, COUNT_OF(other_endings)) ||
            path_has_any_ending(name, raw_endings, COUNT_OF(raw_endings)));
}

static bool fits(const signature *sign, const uint8_t *start)
{
    for (size_t i = 0; i < sign->size; i++)
        TRY(sign->bytes[i] == '?' || (uint8_t)sign->bytes[i] == start[i]);
    return true;
}

const image_kind *image_kind_of(const uint8_t start[IMAGE_MAGIC_SIZE], const char *name)
{
    for (size_t i = 0; i < COUNT_OF(signatures); i++) {
        const image_kind *kind = signatures[i].kind;
        if (fits(&signatures[i], start))
            return kind == &tiff && path_has_any_ending(name, raw_endings, COUNT_OF(raw_endings))
                       ? &image_raw
                       : kind;
    }
    return NULL;
}

/* mote puts no metadata before the pixels, and deflates a PNG at the fastest level. */
bool image_starts_as_own(const uint8_t start[IMAGE_MAGIC_SIZE])
{
    enum {
        PNG_SECOND_CHUNK = 37,
        ZLIB_FLAGS = PNG_SECOND_CHUNK + 5,
        ZLIB_LEVEL_BITS = 0xc0,
    };
    static const signature plain_jpeg = {&image_jpeg,
                                         BYTES("\xff\xd8\xff\xe0\0\x10JFIF\0?????????\xff\xdb")};
    const image_kind *kind = image_kind_of(start, "");
    if (kind == &image_png)
        return memcmp(start + PNG_SECOND_CHUNK, "IDAT", 4) == 0 &&
               !(start[ZLIB_FLAGS] & ZLIB_LEVEL_BITS);
    if (kind == &tiff) /* its header has 8 bytes, or 16 in a BigTIFF */
        return memcmp(start + (start[2] == '+' ? 16 : 8), GEOTIFF_SIGNATURE,
                      strlen(GEOTIFF_SIGNATURE)) == 0;
    return kind == &webp || kind == &netpbm || fits(&plain_jpeg, start);
}

bool has_video_ending(const char *name)
{
    static const char *const endings[] = {
        ".mp4", ".mov",  ".m4v", ".mkv", ".webm", ".avi", ".mts", ".m2ts", ".mpg", ".mpeg", ".wmv",
        ".3gp", ".insv", ".osv", ".ts",  ".m2t",  ".mxf", ".dv",  ".vob",  ".ogv", ".flv"};
    return path_has_any_ending(name, endings, COUNT_OF(endings));
}
