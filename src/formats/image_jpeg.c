/* libjpeg's callbacks cannot return an error, so they longjmp to read_jpeg(). */
#include "base/alloc.h"
#include "formats/image_codec.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

#include <jerror.h>

typedef struct jpeg_job {
    struct jpeg_decompress_struct codec;
    struct jpeg_error_mgr errors;
    struct jpeg_source_mgr source;
    jmp_buf escape;
    file_reader *reader;
    bool with_pixels;
    mote_error *err;
} jpeg_job;

static void on_error(j_common_ptr codec)
{
    jpeg_job *job = codec->client_data;
    char message[JMSG_LENGTH_MAX];
    codec->err->format_message(codec, message);
    reader_describe(job->reader, job->err, "corrupt or unsupported JPEG data (%s)", message);
    longjmp(job->escape, 1);
}

/* libjpeg only warns when it invents pixels. These quirks of real cameras lose nothing. */
static bool warning_is_harmless(int code)
{
    return code == JWRN_EXTRANEOUS_DATA || code == JWRN_NOT_SEQUENTIAL || code == JWRN_JFIF_MAJOR ||
           code == JWRN_ADOBE_XFORM;
}

static void on_message(j_common_ptr codec, int level)
{
    if (level < 0 && !warning_is_harmless(codec->err->msg_code))
        on_error(codec);
}

static void do_nothing(j_decompress_ptr codec)
{
    (void)codec;
}

static boolean fetch_bytes(j_decompress_ptr codec)
{
    jpeg_job *job = codec->client_data;
    if (!reader_some(job->reader, &job->source.next_input_byte, &job->source.bytes_in_buffer,
                     job->err))
        longjmp(job->escape, 1);
    return TRUE;
}

static void skip_bytes(j_decompress_ptr codec, long count)
{
    jpeg_job *job = codec->client_data;
    size_t wanted = count > 0 ? (size_t)count : 0;
    size_t buffered = MIN(wanted, job->source.bytes_in_buffer);
    job->source.next_input_byte += buffered;
    job->source.bytes_in_buffer -= buffered;
    if (!reader_skip(job->reader, wanted - buffered, job->err))
        longjmp(job->escape, 1);
}

static bool read_pixels(j_decompress_ptr codec, image *picture, mote_error *err)
{
    size_t stride = (size_t)picture->width * 4;
    picture->pixels = allocate(picture->height, stride, err);
    TRY(picture->pixels);
    codec->out_color_space = JCS_EXT_RGBA;
    jpeg_start_decompress(codec);
    while (codec->output_scanline < picture->height) {
        JSAMPROW row = picture->pixels + codec->output_scanline * stride;
        jpeg_read_scanlines(codec, &row, 1);
    }
    jpeg_finish_decompress(codec);
    return true;
}

static bool read_jpeg(jpeg_job *job, image *picture)
{
    if (setjmp(job->escape))
        return false;
    j_decompress_ptr codec = &job->codec;
    jpeg_create_decompress(codec);
    codec->src = &job->source;
    jpeg_read_header(codec, TRUE);
    if (codec->num_components != 1 && codec->num_components != 3)
        return FAIL_DATA(job->err, "%s is a CMYK or multi-channel JPEG; convert it to RGB",
                         job->reader->file.name.text);
    TRY(image_set_size(picture, job->reader, codec->image_width, codec->image_height, job->err));
    return !job->with_pixels || read_pixels(codec, picture, job->err);
}

bool image_decode_jpeg(file_reader *reader, bool with_pixels, image *picture, mote_error *err)
{
    jpeg_job job = {
        .source = {.init_source = do_nothing,
                   .fill_input_buffer = fetch_bytes,
                   .skip_input_data = skip_bytes,
                   .resync_to_restart = jpeg_resync_to_restart,
                   .term_source = do_nothing},
        .reader = reader,
        .with_pixels = with_pixels,
        .err = err,
    };
    job.codec.client_data = &job;
    job.codec.err = jpeg_std_error(&job.errors);
    job.errors.error_exit = on_error;
    job.errors.emit_message = on_message;
    bool ok = read_jpeg(&job, picture);
    jpeg_destroy_decompress(&job.codec);
    return ok;
}
