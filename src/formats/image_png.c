/* libpng reports errors by longjmp, so the functions that call setjmp own nothing. */
#include "base/alloc.h"
#include "formats/image_codec.h"

#include <png.h>

typedef struct png_job {
    file_reader *reader;
    bool with_pixels;
    output_file *output;
    mote_error *err;
} png_job;

static void on_warning(png_structp png, png_const_charp message)
{
    (void)png, (void)message;
}

static void on_error(png_structp png, png_const_charp message)
{
    const png_job *job = png_get_error_ptr(png);
    if (job->reader)
        reader_describe(job->reader, job->err, "corrupt PNG data (%s)", message);
    else
        error_set(job->err, MOTE_ERROR_DATA, "cannot encode %s: %s; try a smaller picture",
                  job->output->name.text, message);
    png_longjmp(png, 1);
}

static bool cannot_start(const char *file, mote_error *err)
{
    return FAIL_DATA(err, "%s: out of host memory; close other programs", file);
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

static bool read_png(png_structp png, png_infop info, png_job *job, image *picture)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_read_fn(png, job, read_bytes);
    /* Skip text, profiles and the like unparsed, and leave the size limit to our own message. */
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_NEVER, NULL, -1);
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_read_info(png, info);
    TRY(image_set_size(picture, job->reader, png_get_image_width(png, info),
                       png_get_image_height(png, info), job->err));
    picture->has_alpha = (png_get_color_type(png, info) & PNG_COLOR_MASK_ALPHA) ||
                         png_get_valid(png, info, PNG_INFO_tRNS);
    return !job->with_pixels || read_pixels(png, info, picture, job->err);
}

bool image_decode_png(file_reader *reader, bool with_pixels, image *picture, mote_error *err)
{
    png_job job = {.reader = reader, .with_pixels = with_pixels, .err = err};
    png_structp png = png_create_read_struct(PNG_LIBPNG_VER_STRING, &job, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    bool ok = info ? read_png(png, info, &job, picture) : cannot_start(reader->file.name.text, err);
    png_destroy_read_struct(&png, &info, NULL);
    return ok;
}

static void write_bytes(png_structp png, png_bytep data, size_t size)
{
    const png_job *job = png_get_io_ptr(png);
    if (!output_write(job->output, data, size, job->err))
        png_longjmp(png, 1);
}

static void flush_nothing(png_structp png)
{
    (void)png;
}

static bool write_png(png_structp png, png_infop info, png_job *job, const image *picture)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_write_fn(png, job, write_bytes, flush_nothing);
    /* Renders are written by the hundred: one cheap filter and the fastest level. */
    png_set_filter(png, PNG_FILTER_TYPE_BASE, PNG_FILTER_UP);
    png_set_compression_level(png, 1);
    png_set_compression_buffer_size(png, 1 << 16);
    png_set_IHDR(png, info, picture->width, picture->height, 8,
                 picture->has_alpha ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_BASE, PNG_FILTER_TYPE_BASE);
    png_write_info(png, info);
    if (!picture->has_alpha)
        png_set_filler(png, 0, PNG_FILLER_AFTER);
    for (size_t y = 0; y < picture->height; y++)
        png_write_row(png, picture->pixels + y * picture->width * 4);
    png_write_end(png, NULL);
    return true;
}

bool image_write_png(const char *file, const image *picture, mote_error *err)
{
    output_file output;
    TRY(output_open(&output, file, err));
    png_job job = {.output = &output, .err = err};
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, &job, on_error, on_warning);
    png_infop info = png_create_info_struct(png);
    bool ok = info ? write_png(png, info, &job, picture) : cannot_start(file, err);
    png_destroy_write_struct(&png, &info);
    return output_finish(&output, ok, err);
}
