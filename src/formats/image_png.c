/* libpng reports errors by longjmp, so the functions that call setjmp own nothing. */
#include "base/alloc.h"
#include "formats/depth_image.h"
#include "formats/image_codec.h"

#include <png.h>
#include <string.h>
#include <zlib.h>

enum {
    DEFLATE_BEST_RATIO = 1032,
    TAIL_SIZE = 1 << 17, /* of a file, in which EXIF that follows the pixels is sought */
};

typedef struct png_job {
    image_decoding *decoding;
    file_reader *reader; /* when decoding */
    output_file *output; /* when encoding: this, or else */
    text_buffer *bytes;
    const char *name;        /* of what is encoded */
    const text_buffer *exif; /* or NULL */
    mote_error *err;
} png_job;

/* What is to be encoded. */
typedef struct png_rows {
    const uint8_t *first;
    size_t stride;
    uint32_t width, height;
    int colour_type, depth;
} png_rows;

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png, (void)message;
}

static void on_error(png_structp png, png_const_charp message)
{
    const png_job *job = png_get_error_ptr(png);
    /* Such as CgBI, which marks the PNG files that Apple's tools rewrite. */
    if (job->reader && strstr(message, "unhandled critical chunk"))
        image_describe_unsupported(job->decoding, "is a PNG with a private extension (%s)",
                                   message);
    else if (job->reader)
        reader_describe(job->reader, job->err, "corrupt PNG data (%s)", message);
    else
        error_set(job->err, MOTE_ERROR_DATA, "cannot encode %s: %s; try a smaller picture",
                  job->name, message);
    png_longjmp(png, 1);
}

static void read_bytes(png_structp png, png_bytep data, size_t size)
{
    const png_job *job = png_get_io_ptr(png);
    if (!reader_bytes(job->reader, data, size, job->err))
        png_longjmp(png, 1);
}

static bool read_pixels(png_structp png, png_infop info, image *picture, mote_error *err)
{
    png_set_expand(png);
    png_set_scale_16(png);
    png_set_gray_to_rgb(png);
    png_set_add_alpha(png, 0xff, PNG_FILLER_AFTER);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);

    size_t stride = (size_t)picture->width * 4;
    picture->pixels = allocate(picture->height, stride, err);
    TRY(picture->pixels);
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < picture->height; y++)
            png_read_row(png, picture->pixels + y * stride, NULL);
    png_read_end(png, NULL);
    return true;
}

/* A cICP chunk takes precedence over an ICC profile. */
static void read_colours(png_structp png, png_infop info, image_decoding *job)
{
    png_charp name;
    png_bytep profile;
    png_uint_32 size;
    if (png_get_iCCP(png, info, &name, &(int){0}, &profile, &size))
        image_set_profile(job, profile, size);
    png_unknown_chunkp codes;
    if (png_get_unknown_chunks(png, info, &codes) && codes->size >= 2)
        image_set_colour_space(
            job, (colour_space){.primaries = codes->data[0], .transfer = codes->data[1]});
}

/* ImageMagick puts it after the pixels, where libpng would get only by decoding them. */
static bool read_late_exif(image_decoding *job)
{
    input_file *file = &job->reader.file;
    size_t size = MIN(file->size, TAIL_SIZE);
    uint8_t *tail = allocate(size, 1, job->err);
    TRY(tail);
    bool ok = input_read(file, file->size - size, tail, size, job->err);
    /* A chunk is its length, its name, its data, and a checksum of those two. */
    const uint8_t *end = tail + size - 4;
    for (const uint8_t *name = tail + 4;
         ok && (name = memmem(name, (size_t)(end - name), "eXIf", 4)); name += 4) {
        size_t length = png_get_uint_32(name - 4);
        if (length <= (size_t)(end - name - 4) &&
            crc32(0, name, (uInt)length + 4) == png_get_uint_32(name + 4 + length)) {
            exif_read_block(job->exif, name + 4, length);
            break;
        }
    }
    free(tail);
    return ok;
}

static bool read_exif(png_structp png, png_infop info, image_decoding *job)
{
    png_unknown_chunkp chunk;
    if (!png_get_unknown_chunks(png, info, &chunk) || !chunk->size)
        return read_late_exif(job);
    exif_read_block(job->exif, chunk->data, chunk->size);
    return true;
}

/* Text and the like are skipped unparsed. At most one kind of chunk is kept as it is. */
static void choose_chunks(png_structp png, const image_decoding *job)
{
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    if (job->exif)
        png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, (png_const_bytep) "eXIf", 1);
    if (job->in_srgb) {
        png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, (png_const_bytep) "cICP", 1);
        png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_AS_DEFAULT, (png_const_bytep) "iCCP", 1);
    }
}

static bool read_png(png_structp png, png_infop info, png_job *job, image_decoding *decoding)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_read_fn(png, job, read_bytes);
    choose_chunks(png, decoding);
    /* The size limit is left to our own message. */
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png, info);
    TRY(image_set_size(decoding, png_get_image_width(png, info), png_get_image_height(png, info)));
    image *picture = &decoding->picture;
    picture->has_alpha = (png_get_color_type(png, info) & PNG_COLOR_MASK_ALPHA) ||
                         png_get_valid(png, info, PNG_INFO_tRNS);
    uint64_t bits = (uint64_t)picture->width * picture->height * png_get_channels(png, info) *
                    png_get_bit_depth(png, info);
    if (!decoding->with_pixels)
        return read_exif(png, info, decoding);
    read_colours(png, info, decoding);
    TRY(reader_expect(job->reader, bits / 8 / DEFLATE_BEST_RATIO, job->err) &&
        read_pixels(png, info, picture, job->err));
    image_convert_colours(decoding);
    return true;
}

bool image_decode_png(image_decoding *decoding)
{
    png_job job = {.decoding = decoding, .reader = &decoding->reader, .err = decoding->err};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &job, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    bool ok = info ? read_png(png, info, &job, decoding) : FAIL_MEMORY(job.err);
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}

/* The first channel, with no change of its values. The caller frees the samples. */
static bool read_depths(png_structp png, png_infop info, png_job *job, uint8_t **samples,
                        depth_image *picture)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_read_fn(png, job, read_bytes);
    choose_chunks(png, job->decoding);
    png_read_info(png, info);
    TRY(depth_image_create(picture, png_get_image_width(png, info), png_get_image_height(png, info),
                           job->reader, (uint64_t)8 * DEFLATE_BEST_RATIO, job->err));
    png_set_expand(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    size_t stride = png_get_rowbytes(png, info);
    TRY(*samples = allocate(picture->height, stride, job->err));
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < picture->height; y++)
            png_read_row(png, *samples + y * stride, NULL);
    bool is_wide = png_get_bit_depth(png, info) == 16;
    for (size_t i = 0; i < (size_t)picture->width * picture->height; i++) {
        const uint8_t *at = *samples + i * (stride / picture->width);
        picture->values[i] = (float)(is_wide ? at[0] << 8 | at[1] : at[0]);
    }
    return true;
}

bool depth_decode_png(file_reader *reader, depth_image *picture, mote_error *err)
{
    image_decoding for_messages = {.reader.file = reader->file, .err = err};
    png_job job = {.decoding = &for_messages, .reader = reader, .err = err};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &job, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    uint8_t *samples = NULL;
    bool ok = info ? read_depths(png, info, &job, &samples, picture) : FAIL_MEMORY(err);
    png_destroy_read_struct(&png, &info, NULL);
    free(samples);
    return ok;
}

static void write_bytes(png_structp png, png_bytep data, size_t size)
{
    const png_job *job = png_get_io_ptr(png);
    if (job->bytes)
        text_add_bytes(job->bytes, data, size);
    else if (!output_write(job->output, data, size, job->err))
        png_longjmp(png, 1);
}

static void flush_nothing(png_structp png)
{
    (void)png;
}

static bool write_png(png_structp png, png_infop info, png_job *job, const png_rows *rows)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_write_fn(png, job, write_bytes, flush_nothing);
    /* Renders are written by the hundred: one cheap filter and the fastest level. */
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_level(png, 1);
    png_set_compression_buffer_size(png, 1 << 16);
    png_set_IHDR(png, info, rows->width, rows->height, rows->depth, rows->colour_type,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
    png_write_info(png, info);
    if (job->exif && job->exif->length)
        png_write_chunk(png, (png_const_bytep) "eXIf", (png_const_bytep)job->exif->data,
                        job->exif->length);
    if (rows->colour_type == PNG_COLOR_TYPE_RGB)
        png_set_filler(png, 0, PNG_FILLER_AFTER);
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(png);
    for (size_t y = 0; y < rows->height; y++)
        png_write_row(png, rows->first + y * rows->stride);
    png_write_end(png, NULL);
    return true;
}

static bool encode(png_job job, png_rows rows)
{
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &job, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    bool ok = info ? write_png(png, info, &job, &rows) : FAIL_MEMORY(job.err);
    png_destroy_write_struct(&png, &info);
    return ok;
}

static bool encode_in_memory(png_rows rows, text_buffer *bytes, mote_error *err)
{
    return encode((png_job){.bytes = bytes, .name = "a PNG image", .err = err}, rows) &&
           text_check(bytes, err);
}

static png_rows rows_of(const image *picture)
{
    return (png_rows){.first = picture->pixels,
                      .stride = (size_t)picture->width * 4,
                      .width = picture->width,
                      .height = picture->height,
                      .colour_type = picture->has_alpha ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB,
                      .depth = 8};
}

bool image_write_png(const char *file, const image *picture, mote_error *err)
{
    output_file output;
    TRY(output_open(&output, file, err));
    bool ok = encode((png_job){.output = &output, .name = file, .err = err}, rows_of(picture));
    return output_finish(&output, ok, err);
}

bool image_encode_png(const image *picture, text_buffer *bytes, mote_error *err)
{
    return encode_in_memory(rows_of(picture), bytes, err);
}

bool image_encode_tagged_png(const image *picture, const text_buffer *exif, text_buffer *bytes,
                             mote_error *err)
{
    png_job job = {.bytes = bytes, .name = "a PNG image", .exif = exif, .err = err};
    return encode(job, rows_of(picture)) && text_check(bytes, err);
}

bool image_encode_grey_png(const uint8_t *values, uint32_t width, uint32_t height,
                           text_buffer *bytes, mote_error *err)
{
    png_rows rows = {values, width, width, height, PNG_COLOR_TYPE_GRAY, 8};
    return encode_in_memory(rows, bytes, err);
}

bool image_encode_grey16_png(const uint16_t *values, uint32_t width, uint32_t height,
                             text_buffer *bytes, mote_error *err)
{
    png_rows rows = {
        (const uint8_t *)values, width * sizeof *values, width, height, PNG_COLOR_TYPE_GRAY, 16};
    return encode_in_memory(rows, bytes, err);
}
