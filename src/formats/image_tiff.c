/* TIFF photos, through libtiff. */
#include "base/alloc.h"
#include "formats/image_codec.h"

#ifdef HAVE_TIFF
#include "formats/tiff_stream.h"

#include <math.h>
#include <string.h>

#define FUNCTIONS(X)             \
    X(TIFFClose)                 \
    X(TIFFComputeStrip)          \
    X(TIFFComputeTile)           \
    X(TIFFGetField)              \
    X(TIFFGetFieldDefaulted)     \
    X(TIFFIsCODECConfigured)     \
    X(TIFFIsTiled)               \
    X(TIFFRGBAImageOK)           \
    X(TIFFReadEncodedStrip)      \
    X(TIFFReadEncodedTile)       \
    X(TIFFReadRGBAImageOriented) \
    X(TIFFSetField)

enum {
    MAX_SAMPLES = 8,
    SPARE_SIDE = 2048,      /* by which a tile may exceed the picture */
    SPARE_BYTES = 64 << 20, /* that libtiff may take at once, beyond what the pixels explain */
};

typedef struct tiff_library {
    FUNCTIONS(LIBRARY_POINTER)
} tiff_library;

typedef struct tiff_job {
    tiff_library lib;
    image_decoding *decoding;
    TIFF *tiff;
    tiff_stream stream;

    uint16_t photometric, bits, format, samples;
    uint32_t full_scale; /* of what sample_at() gives */
    uint16_t colours;    /* the samples before any alpha */
    bool is_planar, is_premultiplied;
    const uint16_t *palette[3];
    /* A block is a strip or a tile. A planar one holds its planes one after another. */
    uint32_t block_width, block_height;
    size_t row_size, plane_size;
} tiff_job;

static bool load_library(tiff_library *lib, mote_error *err)
{
    static const library_import imports[] = {
#define IMPORT(function) LIBRARY_IMPORT(tiff_library, function)
        FUNCTIONS(IMPORT)};
    return library_import_all(TIFF_LIBRARY, imports, COUNT_OF(imports), lib, err);
}

static bool report_damage(const tiff_job *job)
{
    const file_reader *reader = &job->decoding->reader;
    mote_error *err = job->decoding->err;
    if (job->stream.has_failed)
        *err = job->stream.failure;
    TRY(!job->stream.has_failed &&
        (!job->stream.is_truncated || reader_expect(reader, UINT64_MAX, err)));
    return FAIL_READING(reader, err, "corrupt TIFF data (%s)",
                        job->stream.complaint[0] ? job->stream.complaint : "a part is too short");
}

static bool open_tiff(tiff_job *job)
{
    input_file *file = job->stream.input = &job->decoding->reader.file;
    job->tiff = tiff_stream_open(&job->stream, "rm", file->size + SPARE_BYTES);
    return job->tiff || report_damage(job);
}

static uint16_t short_field(const tiff_job *job, uint32_t tag)
{
    uint16_t value = 0;
    job->lib.TIFFGetFieldDefaulted(job->tiff, tag, &value);
    return value;
}

static uint32_t long_field(const tiff_job *job, uint32_t tag)
{
    uint32_t value = 0;
    job->lib.TIFFGetFieldDefaulted(job->tiff, tag, &value);
    return value;
}

/* Zero for the rare models, such as Lab, that are left to libtiff's own conversion. */
static uint16_t count_colours(const tiff_job *job)
{
    switch (job->photometric) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_PALETTE:
        return 1;
    case PHOTOMETRIC_RGB:
        return 3;
    case PHOTOMETRIC_SEPARATED:
        return 4;
    default:
        return 0;
    }
}

/* An extra sample of no stated meaning is a saved selection or a further band, and not alpha. */
static void find_alpha(tiff_job *job)
{
    uint16_t count = 0, *kinds = NULL;
    job->lib.TIFFGetFieldDefaulted(job->tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    bool has_extra = count && kinds && job->colours && job->samples > job->colours;
    job->is_premultiplied = has_extra && kinds[0] == EXTRASAMPLE_ASSOCALPHA;
    job->decoding->picture.has_alpha =
        job->is_premultiplied || (has_extra && kinds[0] == EXTRASAMPLE_UNASSALPHA);
}

static bool check_samples(tiff_job *job)
{
    const image_decoding *decoding = job->decoding;
    char cause[1024];
    if (!job->colours)
        return job->lib.TIFFRGBAImageOK(job->tiff, cause) ||
               FAIL_UNSUPPORTED(decoding, "is a TIFF in colour model %u with %u-bit samples",
                                job->photometric, job->bits);
    bool is_whole = job->format == SAMPLEFORMAT_UINT || job->format == SAMPLEFORMAT_VOID;
    bool is_real = job->format == SAMPLEFORMAT_IEEEFP;
    if (!(is_whole && (job->bits <= 16 || job->bits == 32)) && !(is_real && job->bits == 32))
        return FAIL_UNSUPPORTED(decoding, "is a TIFF with %u-bit %s samples", job->bits,
                                is_real    ? "floating-point"
                                : is_whole ? "integer"
                                           : "signed or complex");
    if (!job->bits || job->samples < job->colours || job->samples > MAX_SAMPLES)
        return FAIL_UNSUPPORTED(decoding, "is a TIFF with %u channels", job->samples);
    return job->photometric != PHOTOMETRIC_PALETTE ||
           (job->bits <= 16 && job->lib.TIFFGetField(job->tiff, TIFFTAG_COLORMAP, &job->palette[0],
                                                     &job->palette[1], &job->palette[2])) ||
           FAIL_READING(&decoding->reader, decoding->err, "corrupt TIFF data (it has no palette)");
}

static bool find_blocks(tiff_job *job)
{
    const image *picture = &job->decoding->picture;
    bool is_tiled = job->lib.TIFFIsTiled(job->tiff);
    job->block_width = is_tiled ? long_field(job, TIFFTAG_TILEWIDTH) : picture->width;
    job->block_height = is_tiled ? long_field(job, TIFFTAG_TILELENGTH)
                                 : MIN(long_field(job, TIFFTAG_ROWSPERSTRIP), picture->height);
    if (!job->block_width || job->block_width > picture->width + SPARE_SIDE || !job->block_height ||
        job->block_height > picture->height + SPARE_SIDE)
        return FAIL_UNSUPPORTED(job->decoding, "is a TIFF of %ux%u in tiles of %ux%u",
                                picture->width, picture->height, job->block_width,
                                job->block_height);
    size_t in_row = (size_t)job->block_width * (job->is_planar ? 1 : job->samples);
    job->row_size = divide_up(in_row * job->bits, 8);
    job->plane_size = job->row_size * job->block_height;
    return true;
}

static bool read_header(tiff_job *job)
{
    const tiff_library *lib = &job->lib;
    image_decoding *decoding = job->decoding;
    const uint8_t *version;
    job->photometric = short_field(job, TIFFTAG_PHOTOMETRIC);
    if (job->photometric == PHOTOMETRIC_CFA ||
        lib->TIFFGetField(job->tiff, TIFFTAG_DNGVERSION, &version))
        return FAIL_DATA(decoding->err, "%s is in the %s format, which mote cannot read; %s",
                         decoding->reader.file.name.text, image_raw.name, image_raw.remedy);
    uint16_t compression = short_field(job, TIFFTAG_COMPRESSION);
    if (!lib->TIFFIsCODECConfigured(compression))
        return FAIL_UNSUPPORTED(decoding, "is a TIFF with compression %u", compression);
    job->is_planar = short_field(job, TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
    if (job->photometric == PHOTOMETRIC_YCBCR && compression == COMPRESSION_JPEG &&
        !job->is_planar && lib->TIFFSetField(job->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB))
        job->photometric = PHOTOMETRIC_RGB;
    job->bits = short_field(job, TIFFTAG_BITSPERSAMPLE);
    job->full_scale = (1U << MIN(job->bits, 16)) - 1;
    job->format = short_field(job, TIFFTAG_SAMPLEFORMAT);
    job->samples = short_field(job, TIFFTAG_SAMPLESPERPIXEL);
    job->colours = count_colours(job);
    find_alpha(job);

    uint32_t size;
    const void *profile;
    if (lib->TIFFGetField(job->tiff, TIFFTAG_ICCPROFILE, &size, &profile))
        image_set_profile(decoding, profile, size);
    return image_set_size(decoding, long_field(job, TIFFTAG_IMAGEWIDTH),
                          long_field(job, TIFFTAG_IMAGELENGTH)) &&
           check_samples(job) && find_blocks(job);
}

/* Samples of 16 and 32 bits come in the host's byte order; others are packed, high bit first. */
static uint16_t sample_at(const tiff_job *job, const uint8_t *row, size_t index)
{
    union {
        uint16_t half;
        uint32_t whole;
        float real;
    } value = {0};
    switch (job->bits) {
    case 8:
        return row[index];
    case 16:
        memcpy(&value, row + 2 * index, 2);
        return value.half;
    case 32:
        memcpy(&value, row + 4 * index, 4);
        return job->format == SAMPLEFORMAT_IEEEFP
                   ? (uint16_t)lrintf(sample_clamped(value.real) * UINT16_MAX)
                   : (uint16_t)(value.whole >> 16);
    default:
        for (size_t bit = index * job->bits; bit < (index + 1) * job->bits; bit++)
            value.half = (uint16_t)(value.half << 1 | (row[bit / 8] >> (7 - bit % 8) & 1));
        return value.half;
    }
}

static void convert_pixel(const tiff_job *job, const uint8_t *row, size_t x, uint8_t *pixel)
{
    bool has_alpha = job->decoding->picture.has_alpha;
    uint32_t values[MAX_SAMPLES] = {0}, first = 0;
    for (size_t s = 0; s < (size_t)job->colours + has_alpha; s++) {
        uint32_t value = job->is_planar ? sample_at(job, row + s * job->plane_size, x)
                                        : sample_at(job, row, x * job->samples + s);
        first = s ? first : value;
        values[s] = value * UINT16_MAX / job->full_scale;
    }
    uint16_t rgba[4] = {[3] = has_alpha ? (uint16_t)values[job->colours] : UINT16_MAX};
    for (int c = 0; c < 3; c++) {
        uint32_t value = values[job->colours > 1 ? c : 0];
        if (job->photometric == PHOTOMETRIC_PALETTE)
            value = job->palette[c][first];
        else if (job->photometric == PHOTOMETRIC_MINISWHITE)
            value = UINT16_MAX - value;
        else if (job->photometric == PHOTOMETRIC_SEPARATED) /* inks multiply */
            value = (UINT16_MAX - value) * (UINT16_MAX - values[3]) / UINT16_MAX;
        rgba[c] = (uint16_t)value;
    }
    image_store_pixel(job->decoding, rgba, job->is_premultiplied, pixel);
}

static size_t count_planes(const tiff_job *job)
{
    return job->is_planar ? (size_t)job->colours + job->decoding->picture.has_alpha : 1;
}

static bool read_block(tiff_job *job, uint32_t left, uint32_t top, uint8_t *block)
{
    const tiff_library *lib = &job->lib;
    const image *picture = &job->decoding->picture;
    TIFF *tiff = job->tiff;
    size_t columns = MIN(job->block_width, picture->width - left);
    size_t rows = MIN(job->block_height, picture->height - top);
    tmsize_t room = (tmsize_t)job->plane_size;
    for (size_t plane = 0; plane < count_planes(job); plane++) {
        uint8_t *data = block + plane * job->plane_size;
        tmsize_t size =
            lib->TIFFIsTiled(tiff)
                ? lib->TIFFReadEncodedTile(
                      tiff, lib->TIFFComputeTile(tiff, left, top, 0, (uint16_t)plane), data, room)
                : lib->TIFFReadEncodedStrip(tiff, lib->TIFFComputeStrip(tiff, top, (uint16_t)plane),
                                            data, room);
        if (size < (tmsize_t)(rows * job->row_size) || job->stream.complaint[0])
            return report_damage(job);
    }
    for (size_t y = 0; y < rows; y++) {
        uint8_t *pixels = picture->pixels + ((top + y) * picture->width + left) * 4;
        for (size_t x = 0; x < columns; x++)
            convert_pixel(job, block + y * job->row_size, x, pixels + 4 * x);
    }
    return true;
}

static bool read_blocks(tiff_job *job)
{
    const image *picture = &job->decoding->picture;
    uint8_t *block = allocate(count_planes(job), job->plane_size, job->decoding->err);
    bool ok = block != NULL;
    for (uint32_t top = 0; ok && top < picture->height; top += job->block_height)
        for (uint32_t left = 0; ok && left < picture->width; left += job->block_width)
            ok = read_block(job, left, top, block);
    free(block);
    return ok;
}

/* Asking for the file's own orientation keeps libtiff from flipping the raster. */
static bool read_converted(tiff_job *job)
{
    const image *picture = &job->decoding->picture;
    uint32_t *packed = (uint32_t *)(void *)picture->pixels;
    if (!job->lib.TIFFReadRGBAImageOriented(job->tiff, picture->width, picture->height, packed,
                                            short_field(job, TIFFTAG_ORIENTATION), 1) ||
        job->stream.complaint[0])
        return report_damage(job);
    for (size_t i = 0; i < (size_t)picture->width * picture->height; i++) {
        uint8_t rgba[] = {TIFFGetR(packed[i]), TIFFGetG(packed[i]), TIFFGetB(packed[i]), 255};
        memcpy(&packed[i], rgba, sizeof rgba);
    }
    image_convert_colours(job->decoding);
    return true;
}

static bool read_pixels(tiff_job *job)
{
    image *picture = &job->decoding->picture;
    picture->pixels = allocate((uint64_t)picture->width * picture->height, 4, job->decoding->err);
    TRY(picture->pixels);
    /* A bad tag that libtiff could do without is no reason to refuse the pixels. */
    job->stream.complaint[0] = '\0';
    job->stream.is_decoding = true;
    return job->colours ? read_blocks(job) : read_converted(job);
}

bool image_decode_tiff(image_decoding *decoding)
{
    tiff_job job = {.decoding = decoding};
    if (!load_library(&job.lib, decoding->err))
        return FAIL_DATA(decoding->err,
                         "%s needs libtiff, which cannot be loaded: %s; install it (on Debian, "
                         "libtiff6)",
                         decoding->reader.file.name.text, decoding->err->message);
    TRY(open_tiff(&job));
    bool ok = read_header(&job) && (!decoding->with_pixels || read_pixels(&job));
    job.lib.TIFFClose(job.tiff);
    if (ok && decoding->exif)
        exif_read_tiff(decoding->exif, &decoding->reader.file);
    return ok;
}
#endif
