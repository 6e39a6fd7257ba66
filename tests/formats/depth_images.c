/* Depth maps in each format. Other programs wrote those in depth/, whose values follow ramp(). */
#include "formats/depth_image.h"
#include "formats/image.h"
#include "support/support.h"

/* With runs, repeats and noise, for a compressor to use all its kinds of match. Halves hold it. */
static float ramp(size_t x, size_t y)
{
    return y % 7 == 3 ? 2 : (float)((x * x + y / 2 * 31) % 251) / 64;
}

static depth_image read_sample(const char *name, uint32_t width, uint32_t height)
{
    file_path file;
    depth_image picture;
    assert_ok(path_format(&file, &test_error, "%s/tests/formats/depth/%s",
                          getenv("MOTE_SOURCE_DIR"), name) &&
              depth_image_read(file.text, 0.75, &picture, &test_error));
    assert_int_equal(picture.width, width);
    assert_int_equal(picture.height, height);
    return picture;
}

static void files_of_other_programs_are_exact(void **state)
{
    (void)state;
    static const struct {
        const char *name;
        uint32_t width, height;
    } samples[] = {{"plain.exr", 6, 8},
                   {"half-rgb-zip16.exr", 15, 20},
                   {"zip1.exr", 15, 20},
                   {"ramp.depth", 48, 64},
                   {"ramp.conf", 96, 128}};
    for (size_t i = 0; i < COUNT_OF(samples); i++) {
        depth_image picture = read_sample(samples[i].name, samples[i].width, samples[i].height);
        for (size_t y = 0; y < picture.height; y++)
            for (size_t x = 0; x < picture.width; x++)
                assert_close(picture.values[y * picture.width + x],
                             picture.is_real ? ramp(x, y) : floorf(ramp(x, y)), 0);
        free(picture.values);
    }
}

static void assert_holds(const void *bytes, size_t size, bool is_real, const float values[4])
{
    depth_image picture;
    assert_ok(depth_image_read(scratch_file("depth", bytes, size).text, 1, &picture, &test_error));
    assert_int_equal(picture.is_real, is_real);
    assert_int_equal(picture.width, 2);
    assert_memory_equal(picture.values, values, 4 * sizeof *values);
    free(picture.values);
}

static void png_pfm_and_npy_keep_their_values(void **state)
{
    (void)state;
    text_buffer wide = {0}, narrow = {0}, npy = {0};
    assert_ok(image_encode_grey16_png((uint16_t[]){0, 1, 258, 65535}, 2, 2, &wide, &test_error) &&
              image_encode_grey_png((uint8_t[]){0, 1, 2, 255}, 2, 2, &narrow, &test_error));
    assert_holds(wide.data, wide.length, false, (float[]){0, 1, 258, 65535});
    assert_holds(narrow.data, narrow.length, false, (float[]){0, 1, 2, 255});

    static const char big[] = "Pf\n2 2\n1.0\n\x40\0\0\0\x40\x40\0\0\0\0\0\0\x3f\x80\0\0";
    static const char little[] = "Pf\n2 2\n-1\n\0\0\0\x40\0\0\x40\x40\0\0\0\0\0\0\x80\x3f";
    const float counted[] = {0, 1, 2, 3};
    assert_holds(big, sizeof big - 1, true, counted);
    assert_holds(little, sizeof little - 1, true, counted);
    text_add_bytes(&npy, "\x93NUMPY\1\0\x46\0", 10);
    text_add(&npy, "%-69s\n", "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 2), }");
    text_add_bytes(&npy, counted, sizeof counted);
    assert_holds(npy.data, npy.length, true, counted);

    depth_image picture;
    assert_refused(
        depth_image_read(scratch_text("a.jpg", "\xff\xd8\xff\xe0").text, 1, &picture, &test_error),
        MOTE_ERROR_DATA, "a.jpg is no depth map", "16-bit PNG");
    text_free(&wide);
    text_free(&narrow);
    text_free(&npy);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(files_of_other_programs_are_exact),
        cmocka_unit_test(png_pfm_and_npy_keep_their_values),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
