/* Depth maps. */
#include "base/vfs.h"
#include "formats/depth_image.h"
#include "formats/image.h"
#include "fuzz/fuzz.h"

static bool write_seed(const char *folder, size_t index)
{
    static const char *const samples[] = {"plain.exr", "half-rgb-zip16.exr", "ramp.depth"};
    if (index < COUNT_OF(samples)) {
        file_path file;
        assert_ok(path_format(&file, &test_error, "%s/tests/formats/depth/%s",
                              getenv("MOTE_SOURCE_DIR"), samples[index]) &&
                  file_copy(file.text, fuzz_path(folder, "depth").text, &test_error));
        return true;
    }
    text_buffer bytes = {0};
    if (index == COUNT_OF(samples))
        assert_ok(image_encode_grey16_png((uint16_t[]){1, 2, 3, 4}, 2, 2, &bytes, &test_error));
    else
        text_add(&bytes, "Pf\n2 1\n-1.0\nAAAABBBB");
    fuzz_write(folder, "depth", bytes.data, bytes.length);
    text_free(&bytes);
    return index <= COUNT_OF(samples) + 1;
}

static bool read_depth(const char *folder, mote_error *err)
{
    depth_image picture;
    bool ok = depth_image_read(fuzz_path(folder, "depth").text, 0.75, &picture, err);
    assert_true(!ok || (picture.values && picture.width && picture.height));
    free(picture.values);
    return ok;
}

FUZZ_TARGET(depths, .files = {"depth"}, .write_seed = write_seed, .read = read_depth);
