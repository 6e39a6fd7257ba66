/* TIFF and HEIC, and what photos of every format say of their colours, camera and place. */
#include "base/file.h"
#include "dataset/open.h"
#include "formats/image.h"
#include "formats/image_colour.h"
#include "formats/image_exif.h"
#include "formats/samples.h"
#include "support/support.h"

#include <lcms2.h>
#include <math.h>
#include <string.h>
#include <unistd.h>
#include <zip.h>
#include <zlib.h>

#ifdef HAVE_TIFF
#include <tiffio.h>
#endif
#ifdef HAVE_WEBP
#include <webp/encode.h>
#endif

enum {
    MAX_FILE = 1 << 20,
    PIXELS = SAMPLE_WIDTH * SAMPLE_HEIGHT,
    PNG_HEADER_SIZE = 33,
    PNG_END_SIZE = 12,
};

static image read_srgb(const char *file)
{
    image picture;
    uint32_t done;
    assert_ok(image_read_srgb(file, 1, &picture, &done, &test_error));
    return picture;
}

static image probe(const char *file)
{
    image header;
    assert_ok(image_probe(file, &header, &test_error));
    return header;
}

typedef struct expectation {
    int tolerance;
    bool has_alpha, is_grey, is_top_row, is_turned;
} expectation;

static void assert_shows_sample(const char *file, expectation wanted)
{
    image picture = read_srgb(file), header = probe(file);
    assert_int_equal(picture.width, wanted.is_turned ? SAMPLE_HEIGHT : SAMPLE_WIDTH);
    assert_int_equal(picture.width * picture.height, PIXELS);
    assert_true(header.width == picture.width && header.height == picture.height);
    assert_true(picture.has_alpha == wanted.has_alpha && header.has_alpha == wanted.has_alpha);
    for (size_t i = 0; i < PIXELS; i++) {
        size_t x = i % SAMPLE_WIDTH, y = i / SAMPLE_WIDTH;
        size_t place = wanted.is_turned ? x * SAMPLE_HEIGHT + SAMPLE_HEIGHT - 1 - y : i;
        const uint8_t *pixel = picture.pixels + 4 * place;
        for (size_t c = 0; c < 3; c++)
            assert_close(pixel[c],
                         sample_value(x, wanted.is_top_row ? 0 : y, wanted.is_grey ? 0 : c),
                         wanted.tolerance);
        assert_int_equal(pixel[3], wanted.has_alpha ? sample_value(x, y, 3) : 255);
    }
    image_free(&picture);
}

static void assert_tags_survive(const char *file, unsigned orientation, expectation wanted)
{
    assert_int_equal(probe(file).orientation, orientation);
    assert_close(image_read_facts(file).focal_length, SAMPLE_FOCAL_LENGTH, 0);
    for (int as_jpeg = 0; as_jpeg < 2; as_jpeg++) {
        text_buffer bytes = {0};
        assert_ok(image_transcode(file, as_jpeg ? &image_jpeg : &image_png, &bytes, &test_error));
        file_path copy = scratch_file("transcoded", bytes.data, bytes.length);
        wanted.tolerance += 3 * as_jpeg;
        assert_shows_sample(copy.text, wanted);
        assert_int_equal(probe(copy.text).orientation, orientation);
        assert_close(image_read_facts(copy.text).focal_length, SAMPLE_FOCAL_LENGTH, 0);

        const char *block = memmem(bytes.data, bytes.length, as_jpeg ? "Exif" : "eXIf", 4);
        assert_non_null(block);
        block += as_jpeg ? 0 : 4;
        exif_tags tags = {0};
        exif_read_block(&tags, (const uint8_t *)block, bytes.length - (size_t)(block - bytes.data));
        assert_true(tags.gps.count == 1 && tags.gps.entries[0].tag == 2);
        assert_memory_equal(
            tags.gps.entries[0].value,
            tags.is_big_endian ? "\0\0\0\63\0\0\0\1\0\0\0\36" : "\63\0\0\0\1\0\0\0\36\0\0\0", 12);
        text_free(&bytes);
    }
}

static image create_sample(bool in_p3)
{
    image picture;
    assert_ok(image_create(&picture, SAMPLE_WIDTH, SAMPLE_HEIGHT, &test_error));
    for (size_t i = 0; i < (size_t)4 * PIXELS; i++) {
        size_t x = i / 4 % SAMPLE_WIDTH, y = i / 4 / SAMPLE_WIDTH, c = i % 4;
        picture.pixels[i] = c == 3  ? 255
                            : in_p3 ? (uint8_t)lround(255 * sample_in_p3(x, y, c))
                                    : sample_value(x, y, c);
    }
    return picture;
}

static void add_number(text_buffer *bytes, uint64_t value, size_t size, bool is_big_endian)
{
    for (size_t i = 0; i < size; i++)
        text_add_bytes(bytes,
                       &(uint8_t){(uint8_t)(value >> 8 * (is_big_endian ? size - 1 - i : i))}, 1);
}

/* Frees the data. */
static file_path write_png_with(const char *name, text_buffer *data, bool in_p3, bool is_late)
{
    image picture = create_sample(in_p3);
    text_buffer plain = {0}, bytes = {0};
    assert_ok(image_encode_png(&picture, &plain, &test_error));
    size_t place = is_late ? plain.length - PNG_END_SIZE : PNG_HEADER_SIZE;
    text_add_bytes(&bytes, plain.data, place);
    add_number(&bytes, data->length, 4, true);
    text_add(&bytes, "%s", name);
    text_add_bytes(&bytes, data->data, data->length);
    add_number(&bytes, crc32(0, (uint8_t *)bytes.data + place + 4, (uInt)data->length + 4), 4,
               true);
    text_add_bytes(&bytes, plain.data + place, plain.length - place);
    file_path file = scratch_file("chunk.png", bytes.data, bytes.length);
    text_free(data);
    text_free(&plain);
    text_free(&bytes);
    image_free(&picture);
    return file;
}

static void png_has_tags_before_or_after_its_pixels(void **state)
{
    (void)state;
    for (int is_late = 0; is_late < 2; is_late++) {
        text_buffer exif = {0};
        sample_exif(8, &exif);
        assert_tags_survive(write_png_with("eXIf", &exif, false, is_late).text, 8,
                            (expectation){0});
    }
}

static void assert_stored_is_p3(const char *file)
{
    image picture;
    assert_ok(image_read(file, &picture, &test_error));
    assert_close(picture.pixels[0], 255 * sample_in_p3(0, 0, 0), 3);
    assert_true(picture.pixels[0] < sample_value(0, 0, 0) - 10);
    image_free(&picture);
}

static void png_and_jpeg_state_their_colours(void **state)
{
    (void)state;
    text_buffer icc = {0}, chunk = {0}, plain = {0};
    sample_p3_profile(&icc);
    uint8_t packed[2048] = "P3";
    uLongf size = sizeof packed - 4;
    assert_int_equal(compress2(packed + 4, &size, (uint8_t *)icc.data, icc.length, 0), Z_OK);
    text_add_bytes(&chunk, packed, size + 4);
    file_path file = write_png_with("iCCP", &chunk, true, false);
    assert_shows_sample(file.text, (expectation){.tolerance = 2});
    assert_stored_is_p3(file.text);
    text_add_bytes(&chunk, (uint8_t[]){12, 13, 0, 1}, 4);
    assert_shows_sample(write_png_with("cICP", &chunk, true, false).text,
                        (expectation){.tolerance = 2});

    image picture = create_sample(true);
    assert_ok(image_encode_jpeg(&picture, 100, &plain, &test_error));
    text_add(&chunk, "\xff\xd8\xff\xe2");
    add_number(&chunk, 16 + icc.length, 2, true);
    text_add_bytes(&chunk, "ICC_PROFILE\0\1\1", 14);
    text_add_bytes(&chunk, icc.data, icc.length);
    text_add_bytes(&chunk, plain.data + 2, plain.length - 2);
    file = scratch_file("p3.jpg", chunk.data, chunk.length);
    assert_shows_sample(file.text, (expectation){.tolerance = 5});
    assert_stored_is_p3(file.text);
    image_free(&picture);
    text_free(&icc);
    text_free(&chunk);
    text_free(&plain);
}

static void an_srgb_profile_changes_nothing(void **state)
{
    (void)state;
    uint8_t bytes[2048];
    cmsUInt32Number size = sizeof bytes;
    cmsHPROFILE profile = cmsCreate_sRGBProfile();
    assert_true(cmsSaveProfileToMem(profile, bytes, &size) &&
                cmsSaveProfileToMem(profile, NULL, &size));
    cmsCloseProfile(profile);
    colour_map map;
    assert_false(colour_map_from_profile(&map, bytes, size));
    assert_false(colour_map_from_profile(&map, bytes, size / 2));
}

#ifdef HAVE_WEBP
/* Frees the data. */
static void add_riff_chunk(text_buffer *bytes, const char *name, text_buffer *data)
{
    text_add(bytes, "%s", name);
    add_number(bytes, data->length, 4, false);
    text_add_bytes(bytes, data->data, round_up(data->length, 2));
    text_free(data);
}
#endif

static void webp_has_tags_and_a_profile(void **state)
{
    (void)state;
#ifdef HAVE_WEBP
    image picture = create_sample(true);
    uint8_t *plain;
    size_t size = WebPEncodeLosslessRGBA(picture.pixels, SAMPLE_WIDTH, SAMPLE_HEIGHT,
                                         4 * SAMPLE_WIDTH, &plain);
    text_buffer chunks = {0}, data = {0}, bytes = {0};
    text_add(&chunks, "WEBP");
    add_number(&data, 0x28, 4, false);
    add_number(&data, SAMPLE_WIDTH - 1, 3, false);
    add_number(&data, SAMPLE_HEIGHT - 1, 3, false);
    add_riff_chunk(&chunks, "VP8X", &data);
    sample_p3_profile(&data);
    add_riff_chunk(&chunks, "ICCP", &data);
    text_add_bytes(&chunks, plain + 12, size - 12);
    sample_exif(6, &data);
    add_riff_chunk(&chunks, "EXIF", &data);
    add_riff_chunk(&bytes, "RIFF", &chunks);
    assert_tags_survive(scratch_file("tagged.webp", bytes.data, bytes.length).text, 6,
                        (expectation){.tolerance = 2});
    text_free(&bytes);
    WebPFree(plain);
    image_free(&picture);
#else
    skip();
#endif
}

static uint8_t shown_grey(colour_space space, double signal)
{
    colour_map map;
    assert_true(colour_map_from_space(&map, space));
    uint16_t stored = (uint16_t)lround(signal * UINT16_MAX);
    uint8_t shown[3];
    colour_map_apply(&map, (uint16_t[]){stored, stored, stored}, shown);
    assert_true(shown[0] == shown[1] && shown[1] == shown[2]);
    return shown[0];
}

/* BT.2408 puts white at 58% in PQ and 75% in HLG, and a grey card, at 26 cd/m2, at 38% in both. */
static void hdr_keeps_its_midtones_and_its_highlights(void **state)
{
    (void)state;
    for (int is_hlg = 0; is_hlg < 2; is_hlg++) {
        colour_space space = {PRIMARIES_BT2020, is_hlg ? TRANSFER_HLG : TRANSFER_PQ, true, 0};
        double white = is_hlg ? 0.75 : 0.5807, peak = is_hlg ? 1 : 0.7518;
        assert_int_equal(shown_grey(space, 0), 0);
        assert_close(shown_grey(space, 0.38), 255 * pow(26.0 / 203, 1 / 2.4), 1.5);
        assert_in_range(shown_grey(space, white), 225, 240);
        assert_in_range(shown_grey(space, (white + peak) / 2), 245, 254);
        assert_int_equal(shown_grey(space, peak), 255);
        space.peak = white;
        assert_int_equal(shown_grey(space, white), 255);
        assert_close(shown_grey(space, 0.38), 255 * pow(26.0 / 203, 1 / 2.4), 1.5);
    }
}

static file_path zipped(const char *file)
{
    file_path name = scratch_path("photos.zip");
    zip_t *zip = zip_open(name.text, ZIP_CREATE | ZIP_TRUNCATE, NULL);
    assert_true(zip && zip_file_add(zip, "a", zip_source_file(zip, file, 0, 0), 0) == 0);
    assert_int_equal(zip_close(zip), 0);
    assert_ok(path_format(&name, &test_error, "%s/a", name.text));
    return name;
}

static void assert_truncations_refused(const char *file, size_t spare)
{
    file_facts facts;
    assert_true(file_describe(file, &facts));
    for (off_t size = (off_t)(facts.size - spare - 1); size > 64; size -= 37) {
        image picture;
        assert_int_equal(truncate(file, size), 0);
        assert_refused(image_read(file, &picture, &test_error), MOTE_ERROR_DATA, file, "truncated");
    }
}

static void assert_refused_as_whole(const char *file, const char *cause)
{
    image picture;
    assert_refused(image_read(file, &picture, &test_error), MOTE_ERROR_DATA, file, cause);
    assert_null(strstr(test_error.message, "again"));
}

/* Replaces the bytes at an offset from the first place that holds a mark. */
static file_path patched(const text_buffer *bytes, const char *mark, size_t offset,
                         const char *patch)
{
    text_buffer copy = {0};
    text_add_bytes(&copy, bytes->data, bytes->length);
    char *place = memmem(copy.data, copy.length, mark, strlen(mark));
    assert_non_null(place);
    for (size_t i = 0; patch[i]; i++)
        place[offset + i] = patch[i];
    file_path file = scratch_file("patched", copy.data, copy.length);
    text_free(&copy);
    return file;
}

static void a_whole_file_is_not_to_be_copied_again(void **state)
{
    (void)state;
    image picture = create_sample(false);
    text_buffer bytes = {0};
    assert_ok(image_encode_jpeg(&picture, 50, &bytes, &test_error));
    assert_refused_as_whole(patched(&bytes, "\xff\xc0", 4, "\14").text, "precision 12");
    assert_refused_as_whole(patched(&bytes, "\xff\xc0", 1, "\xc3").text, "rare kind of JPEG");
    text_free(&bytes);
    text_add(&bytes, "abcd");
    assert_refused_as_whole(write_png_with("CgBI", &bytes, false, false).text, "private extension");
    assert_refused_as_whole(scratch_text("a.jpg", "a format of tomorrow").text, "no image format");
    image_free(&picture);
}

#ifdef HAVE_TIFF
#define RGB(depth) .photometric = PHOTOMETRIC_RGB, .bits = (depth)
#define EXTRA(kind) .has_extra = true, .extra = EXTRASAMPLE_##kind

static void every_kind_of_tiff_is_read(void **state)
{
    (void)state;
    static const struct {
        tiff_sample kind;
        expectation wanted;
    } cases[] = {
        {{RGB(8)}, {0}},
        {{RGB(8), .compression = COMPRESSION_LZW, .is_tiled = true}, {0}},
        {{RGB(12), .compression = COMPRESSION_PACKBITS}, {0}},
        {{"wb", RGB(16), .compression = COMPRESSION_ADOBE_DEFLATE}, {0}},
        {{"w8", RGB(16), .is_planar = true, .is_tiled = true}, {0}},
        {{RGB(16), .is_p3 = true}, {0}},
        {{RGB(32)}, {0}},
        {{"wb", RGB(32), .is_real = true}, {0}},
        {{RGB(8), EXTRA(UNASSALPHA), .is_planar = true}, {.has_alpha = true}},
        {{RGB(16), EXTRA(ASSOCALPHA)}, {.has_alpha = true}},
        {{RGB(8), EXTRA(UNSPECIFIED)}, {0}},
        {{.photometric = PHOTOMETRIC_MINISBLACK, .bits = 16}, {.is_grey = true}},
        {{.photometric = PHOTOMETRIC_MINISWHITE, .bits = 4}, {8, .is_grey = true}},
        {{.photometric = PHOTOMETRIC_MINISBLACK, .bits = 8, EXTRA(UNASSALPHA)},
         {.has_alpha = true, .is_grey = true}},
        {{.photometric = PHOTOMETRIC_PALETTE, .bits = 8}, {.is_top_row = true}},
        {{.photometric = PHOTOMETRIC_SEPARATED, .bits = 8}, {0}},
        {{.photometric = PHOTOMETRIC_YCBCR, .bits = 8, .compression = COMPRESSION_JPEG},
         {.tolerance = 6}},
    };
    file_path file = scratch_path("photo.tif");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sample_write_tiff(file.text, cases[i].kind);
        assert_shows_sample(file.text, cases[i].wanted);
    }
}

/* The ramps are stored as luma and chroma here, so only the turning is compared. */
static void a_converted_tiff_stays_as_stored(void **state)
{
    (void)state;
    file_path file = scratch_path("ycbcr.tif");
    image pictures[2];
    for (unsigned i = 0; i < 2; i++) {
        sample_write_tiff(
            file.text,
            (tiff_sample){.photometric = PHOTOMETRIC_YCBCR, .bits = 8, .orientation = i ? 3 : 1});
        pictures[i] = read_srgb(file.text);
    }
    assert_close(pictures[0].pixels[0], 230 + 1.402 * (30 - 128), 1);
    assert_memory_equal(pictures[0].pixels, pictures[1].pixels, (size_t)4 * PIXELS);
    image_free(&pictures[0]);
    image_free(&pictures[1]);
}

static void tiff_keeps_its_raster_and_its_tags(void **state)
{
    (void)state;
    file_path file = scratch_path("tagged.tif");
    static const char *const modes[] = {"wl", "wb", "w8"};
    for (size_t i = 0; i < COUNT_OF(modes); i++) {
        sample_write_tiff(file.text, (tiff_sample){modes[i], RGB(16), .orientation = 6});
        assert_tags_survive(file.text, 6, (expectation){0});
    }
    assert_tags_survive(zipped(file.text).text, 6, (expectation){0});
}

static image load_view(dataset_params params, size_t photo_count, size_t view)
{
    dataset *data = dataset_open(&params, &test_error);
    assert_ok(data);
    assert_int_equal(data->photo_count, photo_count);
    image picture;
    assert_ok(dataset_load_photo(data, view, &picture, &test_error));
    dataset_close(&data);
    return picture;
}

static void a_dataset_of_tiff_photos_loads(void **state)
{
    (void)state;
    file_path folder, png;
    assert_ok(path_format(&folder, &test_error, "%s/tests/formats/tiff-photos",
                          getenv("MOTE_SOURCE_DIR")) &&
              path_join(&png, folder.text, "p2.png", &test_error));
    image view = load_view((dataset_params){.path = folder.text}, 4, 2), same = read_srgb(png.text);
    assert_true(view.width == same.width && view.height == same.height);
    assert_memory_equal(view.pixels, same.pixels, (size_t)view.width * view.height * 4);
    image_free(&view);
    image_free(&same);
}

static void a_dataset_is_in_srgb_unless_told_otherwise(void **state)
{
    (void)state;
    sample_write_tiff(scratch_path("p3/images/a.tif").text, (tiff_sample){RGB(16), .is_p3 = true});
    scratch_text("p3/cameras.txt", "1 PINHOLE 48 36 50 50 24 18\n");
    scratch_text("p3/images.txt", "1 1 0 0 0 0 0 0 1 a.tif\n\n");
    scratch_text("p3/points3D.txt", "\n");
    file_path folder = scratch_path("p3");
    for (int as_stored = 0; as_stored < 2; as_stored++) {
        image view = load_view(
            (dataset_params){.path = folder.text, .keeps_stored_colours = as_stored}, 1, 0);
        assert_close(view.pixels[0],
                     as_stored ? 255 * sample_in_p3(0, 0, 0) : sample_value(0, 0, 0), 0.5);
        image_free(&view);
    }
}

static void tiff_is_refused_for_its_own_reason(void **state)
{
    (void)state;
    file_path file = scratch_path("bad.tif");
    sample_write_tiff(file.text, (tiff_sample){"wb", RGB(8)});
    text_buffer bytes = {0};
    bytes.data = file_read_all(file.text, MAX_FILE, &bytes.length, &test_error);
    assert_refused_as_whole(patched(&bytes, "\1\3", 8, "\x87\x98").text, "compression 34712");
    assert_refused_as_whole(patched(&bytes, "\1\6", 8, "\x80\x23").text, "camera raw");
    text_free(&bytes);
    assert_truncations_refused(file.text, 64);
}
#endif

static file_path write_heic(heic_sample kind)
{
    file_path file = scratch_path("photo.heic");
    if (!sample_write_heic(file.text, kind))
        skip();
    return file;
}

static void every_kind_of_heic_is_read(void **state)
{
    (void)state;
    static const heic_sample cases[] = {
        {.bits = 8},
        {.bits = 10},
        {.bits = 8, .has_alpha = true},
        {.bits = 10, .has_alpha = true},
        {.bits = 8, .is_bt709_video = true},
        {.bits = 10, .is_bt709_video = true},
        {.bits = 10, .is_p3 = true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_shows_sample(write_heic(cases[i]).text,
                            (expectation){.tolerance = 8, .has_alpha = cases[i].has_alpha});
}

static void heic_is_turned_once(void **state)
{
    (void)state;
    /* As an iPhone that is held upright saves it. */
    file_path file = write_heic((heic_sample){.bits = 8, .is_p3 = true, .turn = 6, .tag = 6});
    assert_tags_survive(zipped(file.text).text, 1,
                        (expectation){.tolerance = 8, .is_turned = true});
    assert_truncations_refused(file.text, 0);
    assert_int_equal(
        probe(write_heic((heic_sample){.bits = 8, .turn = 3, .tag = 3}).text).orientation, 1);
    assert_tags_survive(write_heic((heic_sample){.bits = 8, .tag = 6}).text, 6,
                        (expectation){.tolerance = 6});
}

static void hdr_heic_is_tone_mapped(void **state)
{
    (void)state;
    colour_space space = {.primaries = PRIMARIES_BT2020, .transfer = TRANSFER_PQ};
    image picture = read_srgb(write_heic((heic_sample){.bits = 10, .transfer = TRANSFER_PQ}).text);
    for (size_t x = 0; x < SAMPLE_WIDTH; x += 5)
        assert_close(picture.pixels[4 * x], shown_grey(space, (double)x / (SAMPLE_WIDTH - 1)), 1);
    image_free(&picture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(png_has_tags_before_or_after_its_pixels),
        cmocka_unit_test(png_and_jpeg_state_their_colours),
        cmocka_unit_test(an_srgb_profile_changes_nothing),
        cmocka_unit_test(webp_has_tags_and_a_profile),
        cmocka_unit_test(hdr_keeps_its_midtones_and_its_highlights),
        cmocka_unit_test(a_whole_file_is_not_to_be_copied_again),
#ifdef HAVE_TIFF
        cmocka_unit_test(every_kind_of_tiff_is_read),
        cmocka_unit_test(a_converted_tiff_stays_as_stored),
        cmocka_unit_test(tiff_keeps_its_raster_and_its_tags),
        cmocka_unit_test(a_dataset_of_tiff_photos_loads),
        cmocka_unit_test(a_dataset_is_in_srgb_unless_told_otherwise),
        cmocka_unit_test(tiff_is_refused_for_its_own_reason),
#endif
        cmocka_unit_test(every_kind_of_heic_is_read),
        cmocka_unit_test(heic_is_turned_once),
        cmocka_unit_test(hdr_heic_is_tone_mapped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
