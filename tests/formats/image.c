#include "formats/image.h"
#include "base/vfs.h"
#include "support/support.h"

#include <png.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <jpeglib.h>
#ifdef HAVE_WEBP
#include <webp/encode.h>
#endif

enum {
    SIDE = 24, /* of the JPEG files */
    MAX_FILE = 1 << 20,
};

typedef struct png_case {
    int colour_type, depth;
    uint8_t row[16]; /* two pixels, as stored */
    bool has_trns, has_alpha;
    uint8_t expected[8];
} png_case;

/* Nine equal rows, marked as linear so that any gamma conversion would show. */
static file_path write_png(const png_case *sample, int interlace)
{
    file_path path = scratch_path("png-named.jpg");
    FILE *file = fopen(path.text, "wb");
    assert_non_null(file);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, file);
    png_set_IHDR(png, info, 2, 9, sample->depth, sample->colour_type, interlace, 0, 0);
    png_set_gAMA(png, info, 1);
    if (sample->colour_type == PNG_COLOR_TYPE_PALETTE)
        png_set_PLTE(png, info, (png_color[]){{1, 2, 3}, {4, 5, 6}}, 2);
    if (sample->has_trns)
        png_set_tRNS(png, info, (png_byte[]){77}, 1, &(png_color_16){0, 1, 2, 3, 9});
    png_write_info(png, info);
    for (int rows = 9 * png_set_interlace_handling(png); rows > 0; rows--)
        png_write_row(png, sample->row);
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    assert_int_equal(fclose(file), 0);
    return path;
}

static void every_kind_of_png_gives_its_stored_values(void **state)
{
    (void)state;
    static const png_case cases[] = {
        {PNG_COLOR_TYPE_GRAY, 1, {0x40}, false, false, {0, 0, 0, 255, 255, 255, 255, 255}},
        {PNG_COLOR_TYPE_GRAY, 8, {9, 100}, false, false, {9, 9, 9, 255, 100, 100, 100, 255}},
        {PNG_COLOR_TYPE_GRAY, 8, {9, 100}, true, true, {9, 9, 9, 0, 100, 100, 100, 255}},
        {PNG_COLOR_TYPE_GRAY, 16, {0, 200, 50, 50}, false, false, {1, 1, 1, 255, 50, 50, 50, 255}},
        {PNG_COLOR_TYPE_GA, 8, {9, 8, 7, 6}, false, true, {9, 9, 9, 8, 7, 7, 7, 6}},
        {PNG_COLOR_TYPE_PALETTE, 4, {0x10}, false, false, {4, 5, 6, 255, 1, 2, 3, 255}},
        {PNG_COLOR_TYPE_PALETTE, 8, {1, 0}, true, true, {4, 5, 6, 255, 1, 2, 3, 77}},
        {PNG_COLOR_TYPE_RGB, 8, {1, 2, 3, 4, 5, 6}, false, false, {1, 2, 3, 255, 4, 5, 6, 255}},
        {PNG_COLOR_TYPE_RGB, 8, {1, 2, 3, 4, 5, 6}, true, true, {1, 2, 3, 0, 4, 5, 6, 255}},
        {PNG_COLOR_TYPE_RGBA, 16, {1, 1, 2, 2, 3, 3, 4, 4, 5, 5}, false, true, {1, 2, 3, 4, 5}},
    };
    for (size_t i = 0; i < 2 * COUNT_OF(cases); i++) {
        const png_case *sample = &cases[i / 2];
        file_path path = write_png(sample, i % 2 ? PNG_INTERLACE_ADAM7 : PNG_INTERLACE_NONE);
        image picture;
        assert_ok(image_probe(path.text, &picture, &test_error));
        assert_true(picture.width == 2 && picture.height == 9 && !picture.pixels);
        assert_int_equal(picture.has_alpha, sample->has_alpha);
        assert_ok(image_read(path.text, &picture, &test_error));
        for (size_t y = 0; y < 9; y++)
            assert_memory_equal(picture.pixels + y * 8, sample->expected, 8);
        image_free(&picture);
    }
}

static void written_png_reads_back(void **state)
{
    (void)state;
    file_path path = scratch_path("written.png");
    for (int alpha = 0; alpha < 2; alpha++) {
        image picture, read;
        assert_ok(image_create(&picture, 7, 5, &test_error));
        size_t size = (size_t)picture.width * picture.height * 4;
        picture.has_alpha = alpha;
        for (size_t i = 0; i < size; i++)
            picture.pixels[i] = i % 4 == 3 && !alpha ? 255 : (uint8_t)(i * i);
        assert_ok(image_write_png(path.text, &picture, &test_error));
        assert_ok(image_read(path.text, &read, &test_error));
        assert_int_equal(read.has_alpha, alpha);
        assert_memory_equal(read.pixels, picture.pixels, size);
        assert_refused(image_write_png("/dev/full", &picture, &test_error), MOTE_ERROR_DATA,
                       "/dev/full", "make room");
        image_free(&picture);
        image_free(&read);
    }
}

static uint8_t ramp(size_t x, size_t y, size_t channel)
{
    return (uint8_t)(40 + 3 * x + 2 * y + 30 * channel);
}

/* Its EXIF block says that it is upside down, from a lens of 4.25 mm, and is made the given size.
 */
static file_path write_jpeg(int channels, bool progressive, unsigned exif_size)
{
    static const uint8_t exif[40000] = "Exif\0\0II*\0\10\0\0\0\2\0"
                                       "\22\1\3\0\1\0\0\0\3\0\0\0"
                                       "\x69\x87\4\0\1\0\0\0\46\0\0\0\0\0\0\0\1\0"
                                       "\x0a\x92\5\0\1\0\0\0\70\0\0\0\0\0\0\0"
                                       "\21\0\0\0\4\0\0\0";
    file_path path = scratch_path("jpeg-named.png");
    FILE *file = fopen(path.text, "wb");
    assert_non_null(file);
    struct jpeg_error_mgr errors;
    struct jpeg_compress_struct codec = {.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&codec);
    jpeg_stdio_dest(&codec, file);
    codec.image_width = codec.image_height = SIDE;
    codec.input_components = channels;
    codec.in_color_space = channels == 1 ? JCS_GRAYSCALE : channels == 3 ? JCS_RGB : JCS_CMYK;
    jpeg_set_defaults(&codec);
    jpeg_set_quality(&codec, 98, TRUE);
    if (progressive)
        jpeg_simple_progression(&codec);
    jpeg_start_compress(&codec, TRUE);
    jpeg_write_marker(&codec, JPEG_APP0 + 1, exif, exif_size);
    for (size_t y = 0; y < SIDE; y++) {
        uint8_t row[SIDE * 4];
        for (size_t i = 0; i < SIDE * (size_t)channels; i++)
            row[i] = ramp(i / (size_t)channels, y, i % (size_t)channels);
        jpeg_write_scanlines(&codec, (JSAMPROW[]){row}, 1);
    }
    jpeg_finish_compress(&codec);
    jpeg_destroy_compress(&codec);
    assert_int_equal(fclose(file), 0);
    return path;
}

static void assert_ramp(const char *file, bool grey)
{
    image picture;
    assert_ok(image_read(file, &picture, &test_error));
    assert_true(picture.width == SIDE && picture.height == SIDE && !picture.has_alpha);
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++) {
        for (size_t c = 0; c < 3; c++)
            assert_close(picture.pixels[i * 4 + c], ramp(i % SIDE, i / SIDE, grey ? 0 : c), 3);
        assert_int_equal(picture.pixels[i * 4 + 3], 255);
    }
    image_free(&picture);
}

static unsigned orientation_of(const char *file)
{
    image header;
    assert_ok(image_probe(file, &header, &test_error));
    return header.orientation;
}

static void jpeg_gives_its_stored_raster(void **state)
{
    (void)state;
    assert_ramp(write_jpeg(3, false, 40000).text, false);
    assert_ramp(write_jpeg(3, true, 32).text, false);
    assert_ramp(write_jpeg(1, false, 32).text, true);
    assert_int_equal(orientation_of(write_jpeg(3, false, 40000).text), 3);
    assert_int_equal(orientation_of(write_jpeg(3, false, 25).text), 1);
    assert_close(image_read_facts(write_jpeg(3, false, 70).text).focal_length, 4.25, 0);
    assert_close(image_read_facts(write_jpeg(3, false, 69).text).focal_length, 0, 0);
}

static void inks_become_light(void **state)
{
    (void)state;
    image picture;
    assert_ok(image_read(write_jpeg(4, false, 32).text, &picture, &test_error));
    for (size_t i = 0; i < (size_t)SIDE * SIDE; i++) {
        size_t x = i % SIDE, y = i / SIDE;
        for (size_t c = 0; c < 3; c++)
            assert_close(picture.pixels[i * 4 + c], ramp(x, y, c) * ramp(x, y, 3) / 255.0, 3);
        assert_int_equal(picture.pixels[i * 4 + 3], 255);
    }
    image_free(&picture);
}

static image make_ramp(uint32_t width, uint32_t height)
{
    image picture;
    assert_ok(image_create(&picture, width, height, &test_error));
    for (size_t i = 0; i < (size_t)width * height * 4; i++)
        picture.pixels[i] = ramp(i / 4 % width, i / 4 / width, i % 4);
    return picture;
}

static void written_jpeg_reads_back_at_any_reduction(void **state)
{
    (void)state;
    image picture = make_ramp(27, 21);
    text_buffer bytes = {0};
    assert_ok(image_encode_jpeg(&picture, 98, &bytes, &test_error));
    file_path path = scratch_file("written.jpg", bytes.data, bytes.length);
    text_free(&bytes);
    image_free(&picture);
    static const uint32_t wanted[] = {1, 3, 6, 4, 16}, cheap[] = {1, 1, 2, 4, 8};
    for (size_t k = 0; k < COUNT_OF(wanted); k++) {
        uint32_t done;
        assert_ok(image_read_reduced(path.text, wanted[k], &picture, &done, &test_error));
        assert_true(done == cheap[k] && picture.width == 27 / done && picture.height == 21 / done);
        for (size_t i = 0; i < (size_t)picture.width * picture.height; i++)
            assert_close(
                picture.pixels[i * 4],
                ramp(i % picture.width * done, i / picture.width * done, 0) + 2.5 * (done - 1), 3);
        image_free(&picture);
    }
}

static void grey_png_keeps_its_values(void **state)
{
    (void)state;
    for (int deep = 0; deep < 2; deep++) {
        text_buffer bytes = {0};
        assert_ok(
            deep ? image_encode_grey16_png((uint16_t[]){0x0100, 0xf000}, 1, 2, &bytes, &test_error)
                 : image_encode_grey_png((uint8_t[]){1, 239}, 1, 2, &bytes, &test_error));
        image picture;
        assert_ok(image_read(scratch_file("grey.png", bytes.data, bytes.length).text, &picture,
                             &test_error));
        assert_true(picture.pixels[0] == 1 && picture.pixels[4] == 239);
        image_free(&picture);
        text_free(&bytes);
    }
}

static void webp_is_read(void **state)
{
    (void)state;
#ifdef HAVE_WEBP
    image picture = make_ramp(SIDE, SIDE), read;
    uint8_t *bytes;
    size_t size = WebPEncodeLosslessRGBA(picture.pixels, SIDE, SIDE, SIDE * 4, &bytes);
    assert_ok(image_read(scratch_file("webp.jpg", bytes, size).text, &read, &test_error));
    assert_true(read.width == SIDE && read.has_alpha);
    assert_memory_equal(read.pixels, picture.pixels, (size_t)SIDE * SIDE * 4);
    image_free(&read);
    assert_refused(image_read(scratch_file("cut.webp", bytes, size - 9).text, &read, &test_error),
                   MOTE_ERROR_DATA, "cut.webp", "truncated");
    WebPFree(bytes);
    image_free(&picture);
#else
    skip();
#endif
}

static void jpeg_warnings_are_errors_only_when_data_is_lost(void **state)
{
    (void)state;
    size_t size;
    char *bytes = file_read_all(write_jpeg(3, false, 32).text, MAX_FILE, &size, &test_error);
    assert_ok(bytes);
    bytes[11] = 9; /* an unknown JFIF version */
    assert_ramp(scratch_file("odd.jpg", bytes, size).text, false);

    image picture;
    for (int is_padding = 0; is_padding < 2; is_padding++) {
        text_buffer longer = {0};
        text_add_bytes(&longer, bytes, size - 2);
        for (int i = 0; i < 40; i++)
            text_add_bytes(&longer, (uint8_t[]){is_padding ? 0 : (uint8_t)i}, 1);
        text_add_bytes(&longer, bytes + size - 2, 2);
        file_path path = scratch_file("spare.jpg", longer.data, longer.length);
        if (is_padding)
            assert_ramp(path.text, false);
        else
            assert_refused(image_read(path.text, &picture, &test_error), MOTE_ERROR_DATA,
                           "corrupt");
        text_free(&longer);
    }

    memmove(bytes + size - 22, bytes + size - 2, 2); /* the end marker, too early */
    assert_refused(
        image_read(scratch_file("lost.jpg", bytes, size - 20).text, &picture, &test_error),
        MOTE_ERROR_DATA, "lost.jpg", "corrupt");
    free(bytes);
}

static const png_case plain_png = {.colour_type = PNG_COLOR_TYPE_RGB, .depth = 8, .row = {1, 2, 3}};

static void assert_truncations_refused(const char *file)
{
    size_t size;
    free(file_read_all(file, MAX_FILE, &size, &test_error));
    assert_true(size > 50);
    while (size-- > 0) {
        image picture;
        assert_int_equal(truncate(file, (off_t)size), 0);
        assert_refused(image_read(file, &picture, &test_error), MOTE_ERROR_DATA, file,
                       size ? "truncated" : "empty");
        assert_null(picture.pixels);
    }
}

static void every_truncation_is_refused(void **state)
{
    (void)state;
    assert_truncations_refused(write_png(&plain_png, PNG_INTERLACE_NONE).text);
    assert_truncations_refused(write_jpeg(3, false, 32).text);
    assert_truncations_refused(write_jpeg(3, true, 32).text);
}

static void formats_that_cannot_be_read_are_named(void **state)
{
    (void)state;
    static const struct {
        const char *name, start[32], *kind, *remedy;
    } cases[] = {
#ifndef HAVE_HEIF
        {"a.jpg", "\0\0\0\30ftypheic", "build mote with libheif", "heif-convert"},
#endif
#ifndef HAVE_TIFF
        {"a.png", "II*\0\10", "build mote with libtiff", "mogrify"},
#endif
        {"a.jpg", "\0\0\0\30ftypmif1\0\0\0\0mif1avif", "AVIF", "avifdec"},
        {"a.NEF", "MM\0*", "camera raw", "develop"},
        {"a.png", "v/1\1", "OpenEXR", "ffmpeg"},
        {"a.png", "\xff\n", "JPEG XL", "djxl"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        file_path path = scratch_file(cases[i].name, cases[i].start, sizeof cases[i].start);
        image picture;
        assert_refused(image_probe(path.text, &picture, &test_error), MOTE_ERROR_DATA,
                       cases[i].name, cases[i].kind, cases[i].remedy);
    }
    assert_true(has_image_ending("a/b.HEIC") && has_image_ending("b.jpeg"));
    assert_false(has_image_ending("a/._b.jpg") || has_image_ending("Thumbs.db"));
}

/* The frame header of a small file is made to promise a huge picture. */
static void a_stated_size_is_checked_against_the_limits_and_the_file(void **state)
{
    (void)state;
    size_t size, at = 0;
    char *bytes = file_read_all(write_jpeg(3, false, 32).text, MAX_FILE, &size, &test_error);
    assert_ok(bytes);
    while (memcmp(bytes + at, "\xff\xc0", 2) != 0)
        at++;
    for (int over = 0; over < 2; over++) {
        bytes[at + 5] = bytes[at + 7] = over ? 0x40 : 0x3f;
        image picture;
        assert_refused(image_read(scratch_file("big.jpg", bytes, size).text, &picture, &test_error),
                       MOTE_ERROR_DATA, "big.jpg",
                       over ? "16408x16408, over the limit" : "truncated");
    }
    free(bytes);
}

static void other_files_are_refused(void **state)
{
    (void)state;
    image picture;
    assert_refused(image_read(scratch_text("a.png", "<html>").text, &picture, &test_error),
                   MOTE_ERROR_DATA, "a.png", "no image format that mote knows");
    assert_refused(image_probe(scratch_path("none.png").text, &picture, &test_error),
                   MOTE_ERROR_DATA, "none.png", "No such file");
    assert_refused(image_create(&picture, IMAGE_MAX_SIDE, IMAGE_MAX_SIDE, &test_error),
                   MOTE_ERROR_DATA, "32768x32768");

    size_t size;
    char *bytes = file_read_all(write_png(&plain_png, 0).text, MAX_FILE, &size, &test_error);
    assert_ok(bytes);
    bytes[size - 20] ^= 1;
    assert_refused(image_read(scratch_file("b.png", bytes, size).text, &picture, &test_error),
                   MOTE_ERROR_DATA, "b.png", "corrupt PNG");
    free(bytes);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_of_png_gives_its_stored_values),
        cmocka_unit_test(written_png_reads_back),
        cmocka_unit_test(jpeg_gives_its_stored_raster),
        cmocka_unit_test(jpeg_warnings_are_errors_only_when_data_is_lost),
        cmocka_unit_test(inks_become_light),
        cmocka_unit_test(written_jpeg_reads_back_at_any_reduction),
        cmocka_unit_test(grey_png_keeps_its_values),
        cmocka_unit_test(webp_is_read),
        cmocka_unit_test(formats_that_cannot_be_read_are_named),
        cmocka_unit_test(a_stated_size_is_checked_against_the_limits_and_the_file),
        cmocka_unit_test(every_truncation_is_refused),
        cmocka_unit_test(other_files_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
