#include "formats/image.h"

#include "base/alloc.h"
#include "formats/image_codec.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    TRANSCODING_QUALITY = 95
};

static bool size_is_usable(uint32_t width, uint32_t height)
{
    return width && height && MAX(width, height) <= IMAGE_MAX_SIDE &&
           (uint64_t)width * height <= IMAGE_MAX_PIXELS;
}

bool image_create(image *picture, uint32_t width, uint32_t height, mote_error *err)
{
    *picture = (image){.width = width, .height = height};
    if (!size_is_usable(width, height))
        return FAIL_DATA(err,
                         "cannot make a picture of %ux%u; choose 1 to %d pixels a side and at most "
                         "%d in all",
                         width, height, IMAGE_MAX_SIDE, IMAGE_MAX_PIXELS);
    picture->pixels = allocate((uint64_t)width * height, 4, err);
    return picture->pixels != NULL;
}

void image_free(image *picture)
{
    free(picture->pixels);
    free(picture->mask);
    *picture = (image){0};
}

bool image_set_size(image_decoding *job, uint32_t width, uint32_t height)
{
    job->picture.width = width;
    job->picture.height = height;
    return size_is_usable(width, height) ||
           FAIL_DATA(job->err,
                     "%s is %ux%u, over the limit of %d pixels a side or %d in all; reduce it",
                     job->reader.file.name.text, width, height, IMAGE_MAX_SIDE, IMAGE_MAX_PIXELS);
}

void image_describe_unsupported(const image_decoding *job, const char *format, ...)
{
    char cause[512];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    error_set(job->err, MOTE_ERROR_DATA,
              "%s %s, which mote cannot read; convert it to an ordinary JPEG or PNG",
              job->reader.file.name.text, cause);
}

void image_set_profile(image_decoding *job, const void *icc, size_t size)
{
    job->has_colour_map = job->in_srgb && size <= IMAGE_MAX_METADATA &&
                          colour_map_from_profile(&job->colours, icc, size);
}

void image_set_colour_space(image_decoding *job, colour_space space)
{
    job->has_colour_map = job->in_srgb && colour_map_from_space(&job->colours, space);
}

void image_store_pixel(const image_decoding *job, const uint16_t rgba[4], bool is_premultiplied,
                       uint8_t *pixel)
{
    uint16_t plain[4] = {rgba[0], rgba[1], rgba[2], rgba[3]};
    for (int c = 0; is_premultiplied && rgba[3] && c < 3; c++)
        plain[c] = (uint16_t)MIN((uint32_t)rgba[c] * UINT16_MAX / rgba[3], UINT16_MAX);
    for (int c = 0; c < 4; c++)
        pixel[c] = (uint8_t)((plain[c] + 128) / 257);
    if (job->has_colour_map)
        colour_map_apply(&job->colours, plain, pixel);
}

void image_convert_colours(image_decoding *job)
{
    const image *picture = &job->picture;
    for (size_t i = 0; job->has_colour_map && i < (size_t)picture->width * picture->height; i++) {
        uint8_t *pixel = picture->pixels + 4 * i;
        colour_map_apply(&job->colours,
                         (uint16_t[]){pixel[0] * 257, pixel[1] * 257, pixel[2] * 257}, pixel);
    }
}

static bool sniff(input_file *file, const image_kind **kind, mote_error *err)
{
    uint8_t start[IMAGE_MAGIC_SIZE] = {0};
    TRY(input_read(file, 0, start, (size_t)MIN(file->size, sizeof start), err));
    *kind = image_kind_of(start, file->name.text);
    return true;
}

bool image_sniff(const char *file, const image_kind **kind, mote_error *err)
{
    input_file input;
    TRY(input_open(&input, file, err));
    bool ok = sniff(&input, kind, err);
    input_close(&input);
    return ok;
}

bool image_may_be_own(const char *file)
{
    input_file input;
    mote_error ignored;
    uint8_t start[IMAGE_MAGIC_SIZE] = {0};
    TRY(input_open(&input, file, &ignored));
    bool ok = input_read(&input, 0, start, (size_t)MIN(input.size, sizeof start), &ignored);
    input_close(&input);
    return ok && image_starts_as_own(start);
}

static bool decode(image_decoding *job)
{
    const char *file = job->reader.file.name.text;
    const image_kind *kind;
    TRY(reader_expect(&job->reader, 3, job->err) && sniff(&job->reader.file, &kind, job->err));
    if (!kind)
        return FAIL_DATA(
            job->err, "%s is in no image format that mote knows; convert it to JPEG or PNG", file);
    if (kind->remedy)
        return FAIL_DATA(job->err, "%s is in the %s format, which mote cannot read; %s", file,
                         kind->name, kind->remedy);
    return kind->decode(job);
}

static bool load(const char *file, image_decoding *job)
{
    job->factor = 1;
    TRY(reader_open(&job->reader, file, "copy or export the image again", job->err));
    bool ok = decode(job);
    reader_close(&job->reader);
    if (!ok)
        image_free(&job->picture);
    return ok;
}

static bool read_pixels(const char *file, uint32_t factor, bool in_srgb, image *picture,
                        uint32_t *done, mote_error *err)
{
    image_decoding job = {
        .with_pixels = true, .in_srgb = in_srgb, .wanted_factor = factor, .err = err};
    bool ok = load(file, &job);
    *picture = job.picture;
    *done = job.factor;
    return ok;
}

bool image_read_reduced(const char *file, uint32_t factor, image *picture, uint32_t *done,
                        mote_error *err)
{
    return read_pixels(file, factor, false, picture, done, err);
}

bool image_read_srgb(const char *file, uint32_t factor, image *picture, uint32_t *done,
                     mote_error *err)
{
    return read_pixels(file, factor, true, picture, done, err);
}

bool image_read(const char *file, image *picture, mote_error *err)
{
    uint32_t done;
    return image_read_reduced(file, 1, picture, &done, err);
}

static bool read_header(const char *file, image *picture, exif_tags *exif, mote_error *err)
{
    *exif = (exif_tags){0};
    image_decoding job = {.exif = exif, .err = err};
    bool ok = load(file, &job);
    *picture = job.picture;
    picture->orientation = (uint8_t)MAX(exif->orientation, 1);
    return ok;
}

bool image_probe(const char *file, image *picture, mote_error *err)
{
    exif_tags exif;
    return read_header(file, picture, &exif, err);
}

image_facts image_read_facts(const char *file)
{
    image header;
    exif_tags exif;
    mote_error ignored;
    return read_header(file, &header, &exif, &ignored) ? exif_facts(&exif) : (image_facts){0};
}

bool image_transcode(const char *file, const image_kind *kind, text_buffer *bytes, mote_error *err)
{
    image picture;
    exif_tags exif;
    uint32_t done;
    TRY(read_header(file, &picture, &exif, err) && image_read_srgb(file, 1, &picture, &done, err));
    text_buffer block = {0};
    exif_write(&exif, &block);
    bool ok = text_check(&block, err) &&
              (kind == &image_png
                   ? image_encode_tagged_png(&picture, &block, bytes, err)
                   : image_encode_tagged_jpeg(&picture, TRANSCODING_QUALITY, &block, bytes, err));
    text_free(&block);
    image_free(&picture);
    return ok;
}
