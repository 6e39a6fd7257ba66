/* Fuzz targets for image files, and for the lenses that photos are resampled through. */
#include "dataset/open.h"
#include "formats/image_codec.h"
#include "formats/samples.h"
#include "fuzz/fuzz.h"

#ifdef HAVE_TIFF
#include <tiffio.h>
#endif

enum {
    MOST_PIXELS = 1 << 18 /* that are decoded; more would only take longer */
};

static image make_picture(void)
{
    image picture;
    assert_ok(image_create(&picture, 19, 13, &test_error));
    for (size_t i = 0; i < (size_t)19 * 13 * 4; i++)
        picture.pixels[i] = (uint8_t)(i * 7);
    return picture;
}

static bool write_image(const char *folder, size_t index)
{
    static const char exif[] =
        "\xff\xe1\0\42Exif\0\0II*\0\10\0\0\0\1\0\22\1\3\0\1\0\0\0\6\0\0\0\0\0\0";
    /* One lossless pixel. */
    static const char webp[] = "RIFF\32\0\0\0WEBPVP8L\15\0\0\0/\0\0\0\20\7\20\21\21\x88\x88\xfe\7";
    static const char tagged_webp[] = "RIFF\252\0\0\0WEBPVP8X\12\0\0\0\30\0\0\0\0\0\0\0\0\0"
                                      "VP8L\15\0\0\0/\0\0\0\20\7\20\21\21\x88\x88\xfe\7\0"
                                      "EXIF\166\0\0\0";
    const size_t count =
#ifdef HAVE_WEBP
        6;
#else
        4;
#endif
    TRY(index < count);
    image picture = make_picture();
    text_buffer plain = {0}, bytes = {0};
    picture.has_alpha = index == 1;
    if (index < 2) {
        assert_ok(image_encode_png(&picture, &bytes, &test_error));
    } else if (index == 2) {
        assert_ok(image_encode_jpeg(&picture, 50, &plain, &test_error));
        text_add_bytes(&bytes, plain.data, 2);
        text_add_bytes(&bytes, exif, sizeof exif);
        text_add_bytes(&bytes, plain.data + 2, plain.length - 2);
    } else if (index == 3) {
        sample_exif(6, &plain);
        assert_ok(image_encode_tagged_png(&picture, &plain, &bytes, &test_error));
    } else if (index == 4) {
        text_add_bytes(&bytes, webp, sizeof webp);
    } else {
        text_add_bytes(&bytes, tagged_webp, sizeof tagged_webp - 1);
        sample_exif(6, &bytes);
    }
    fuzz_write(folder, "photo", bytes.data, bytes.length);
    text_free(&plain);
    text_free(&bytes);
    image_free(&picture);
    return true;
}

static bool read_image(const char *folder, mote_error *err)
{
    file_path file = fuzz_path(folder, "photo");
    assert_true(isfinite(image_read_facts(file.text).focal_length));
    image stated, picture;
    TRY(image_probe(file.text, &stated, err));
    assert_in_range(stated.orientation, 1, 8);
    for (uint32_t factor = 1; factor <= 4 && stated.width * stated.height <= MOST_PIXELS;
         factor *= 4) {
        uint32_t done;
        TRY((factor > 1 ? image_read_srgb : image_read_reduced)(file.text, factor, &picture, &done,
                                                                err));
        assert_true(picture.width == stated.width / done && picture.height == stated.height / done);
        assert_int_equal(picture.has_alpha, stated.has_alpha);
        for (size_t i = 0; !picture.has_alpha && i < (size_t)picture.width * picture.height; i++)
            assert_int_equal(picture.pixels[i * 4 + 3], 255);
        image_free(&picture);
    }
    return true;
}

FUZZ_TARGET(image, .files = {"photo"}, .write_seed = write_image, .read = read_image);

#ifdef HAVE_TIFF
static bool write_tiff(const char *folder, size_t index)
{
    static const tiff_sample kinds[] = {
        {"wb", PHOTOMETRIC_RGB, 16, COMPRESSION_ADOBE_DEFLATE, .is_p3 = true, .orientation = 6},
        {"w8", PHOTOMETRIC_RGB, 8, COMPRESSION_LZW, .is_planar = true, .is_tiled = true,
         .has_extra = true, .extra = EXTRASAMPLE_ASSOCALPHA, .orientation = 1},
        {.photometric = PHOTOMETRIC_MINISWHITE, .bits = 1},
        {"w", PHOTOMETRIC_MINISBLACK, 32, COMPRESSION_ADOBE_DEFLATE, .is_real = true},
        {"w", PHOTOMETRIC_PALETTE, 8, .compression = COMPRESSION_LZW},
        {"w", PHOTOMETRIC_SEPARATED, 2, .compression = COMPRESSION_PACKBITS},
        {"w", PHOTOMETRIC_YCBCR, 8, .compression = COMPRESSION_JPEG},
        {"w", PHOTOMETRIC_YCBCR, 8, .compression = COMPRESSION_LZW},
    };
    TRY(index < COUNT_OF(kinds));
    sample_write_tiff(fuzz_path(folder, "photo").text, kinds[index]);
    return true;
}

FUZZ_TARGET(tiff, .files = {"photo"}, .write_seed = write_tiff, .read = read_image);
#endif

#ifdef HAVE_HEIF
static bool write_heic(const char *folder, size_t index)
{
    static const heic_sample kinds[] = {
        {.bits = 8, .is_p3 = true, .turn = 6, .tag = 6},
        {.bits = 10, .has_alpha = true, .transfer = TRANSFER_HLG},
    };
    TRY(index < COUNT_OF(kinds));
    if (!sample_write_heic(fuzz_path(folder, "photo").text, kinds[index]))
        skip();
    return true;
}

FUZZ_TARGET(heic, .files = {"photo"}, .write_seed = write_heic, .read = read_image);
#endif

static bool write_metadata(const char *folder, size_t index)
{
    TRY(index == 0);
    text_buffer exif = {0}, icc = {0};
    sample_exif(6, &exif);
    sample_p3_profile(&icc);
    fuzz_write(folder, "exif", exif.data, exif.length);
    fuzz_write(folder, "icc", icc.data, icc.length);
    static const char xmp[] = "<rdf:Description drone-dji:GimbalPitchDegree=\"-89.9\">"
                              "<drone-dji:GimbalYawDegree>+12.5</drone-dji:GimbalYawDegree>";
    fuzz_write(folder, "xmp", xmp, sizeof xmp - 1);
    text_free(&exif);
    text_free(&icc);
    return true;
}

/* Tags read back as they were written, in a block that a JPEG can hold. */
static void rewrite_exif(const char *bytes, size_t size)
{
    exif_tags tags = {0}, again = {0};
    text_buffer block = {0};
    exif_read_block(&tags, (const uint8_t *)bytes, size);
    exif_write(&tags, &block);
    assert_true(block.length < UINT16_MAX - 8);
    exif_read_block(&again, (const uint8_t *)text_string(&block), block.length);
    assert_true(again.orientation == tags.orientation && again.gps.count == tags.gps.count);
    assert_close(exif_facts(&again).focal_length, exif_facts(&tags).focal_length, 0);
    text_free(&block);
}

static bool read_metadata(const char *folder, mote_error *err)
{
    size_t size;
    char *bytes = file_read_all(fuzz_path(folder, "exif").text, IMAGE_MAX_METADATA, &size, err);
    TRY(bytes);
    rewrite_exif(bytes, size);
    free(bytes);
    bytes = file_read_all(fuzz_path(folder, "icc").text, IMAGE_MAX_METADATA, &size, err);
    TRY(bytes);
    colour_map map;
    uint8_t shown[3];
    if (colour_map_from_profile(&map, bytes, size))
        colour_map_apply(&map, (uint16_t[]){0, 30000, UINT16_MAX}, shown);
    free(bytes);
    double pitch;
    assert_true(!image_gimbal_pitch(fuzz_path(folder, "xmp").text, &pitch) || fabs(pitch) <= 360);
    return true;
}

FUZZ_TARGET(image_metadata, .files = {"exif", "icc", "xmp"}, .write_seed = write_metadata,
            .read = read_metadata);

static bool write_lens(const char *folder, size_t index)
{
    static const char *const cameras[] = {
        "1 OPENCV 19 13 20 21 9 7 0.1 0.01 0.001 0.002\n",
        "1 FOV 19 13 9 9 9 7 1.2\n",
        "1 DIVISION 19 13 20 21 9 7 -0.1\n",
        "1 EUCM 19 13 5 5 9 7 0.6 1.1\n",
        "1 RAD_TAN_THIN_PRISM_FISHEYE 19 13 6 6 9 7 0.1 0 0 0 0 0 0.01 0 0 0 0.01 0\n",
        "1 EQUIRECTANGULAR 19 13 19 13\n",
    };
    TRY(index < COUNT_OF(cameras));
    image picture = make_picture();
    assert_ok(image_write_png(fuzz_path(folder, "images/a.png").text, &picture, &test_error) &&
              image_write_png(fuzz_path(folder, "masks/a.png").text, &picture, &test_error));
    image_free(&picture);
    fuzz_write_text(folder, "cameras.txt", cameras[index]);
    fuzz_write_text(folder, "images.txt", "1 1 0 0 0 0 0 0 1 a.png\n\n");
    fuzz_write_text(folder, "points3D.txt", "\n");
    return true;
}

/* Whatever lens is accepted must give usable views. */
static bool read_lens(const char *folder, mote_error *err)
{
    dataset *data = dataset_open(&(dataset_params){.path = folder}, err);
    TRY(data);
    assert_in_range(data->view_count, 1, 6);
    for (size_t i = 0; i < data->view_count; i++) {
        const camera *cam = &data->views[i].camera;
        assert_true(cam->fx > 0 && cam->fy > 0 && isfinite(cam->fx + cam->fy + cam->cx + cam->cy));
        assert_close(vec3_dot(vec3_cross(cam->right, cam->down), cam->forward), 1, 1e-9);
        image picture;
        assert_ok(dataset_load_photo(data, i, &picture, &test_error));
        assert_true(picture.width == cam->width && picture.height == cam->height);
        image_free(&picture);
    }
    dataset_close(&data);
    return true;
}

FUZZ_TARGET(lens, .files = {"cameras.txt"}, .write_seed = write_lens, .read = read_lens);
