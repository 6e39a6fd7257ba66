#include "formats/depth_image.h"

#include "base/alloc.h"
#include "formats/image.h"
#include "formats/lzfse.h"
#include "formats/npy.h"
#include "formats/splats/packing.h"

enum {
    MAX_PACKED_SIZE = 1 << 26
};

bool depth_image_create(depth_image *picture, uint64_t width, uint64_t height,
                        const file_reader *reader, uint64_t ratio, mote_error *err)
{
    if (!width || !height || MAX(width, height) > IMAGE_MAX_SIDE ||
        width * height > MIN(IMAGE_MAX_PIXELS, size_mul(reader->file.size, ratio)))
        return FAIL_READING(reader, err, "it cannot hold a picture of %llux%llu",
                            (unsigned long long)width, (unsigned long long)height);
    picture->width = (uint32_t)width;
    picture->height = (uint32_t)height;
    return (picture->values = allocate(width * height, sizeof(float), err));
}

/* Its rows run from the bottom up, and the sign of its scale gives the order of bytes. */
static bool decode_pfm(file_reader *reader, depth_image *picture, mote_error *err)
{
    uint64_t width, height;
    double scale;
    TRY(reader_line(reader, err) && reader_line(reader, err) &&
        reader_whole(reader, "a width", IMAGE_MAX_SIDE, &width, err) &&
        reader_whole(reader, "a height", IMAGE_MAX_SIDE, &height, err) &&
        reader_line(reader, err) && reader_real(reader, "a scale", &scale, err) &&
        depth_image_create(picture, width, height, reader, 1, err));
    reader->line_number = 0;
    for (size_t y = height; y-- > 0;) {
        for (size_t x = 0; x < width; x++) {
            uint8_t bytes[sizeof(float)];
            TRY(reader_bytes(reader, bytes, sizeof bytes, err));
            if (scale > 0)
                store_u32(bytes, __builtin_bswap32(load_u32(bytes)));
            picture->values[y * width + x] = load_f32(bytes);
        }
    }
    return true;
}

bool depth_encode_pfm(const float *values, uint32_t width, uint32_t height, text_buffer *bytes,
                      mote_error *err)
{
    text_add(bytes, "Pf\n%u %u\n%s1.0\n", width, height,
             __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? "-" : "");
    for (size_t y = height; y-- > 0;)
        text_add_bytes(bytes, values + y * width, width * sizeof *values);
    return text_check(bytes, err);
}

static bool decode_npy(file_reader *reader, depth_image *picture, mote_error *err)
{
    npy_table table;
    TRY(npy_read_header(reader, &table, err) &&
        depth_image_create(picture, table.columns, table.rows, reader, 1, err));
    double *values = npy_read_values(reader, &table, err);
    TRY(values);
    for (size_t i = 0; i < table.rows * table.columns; i++)
        picture->values[i] = (float)values[i];
    free(values);
    return true;
}

static bool unpack_rows(const file_reader *reader, const text_buffer *bytes, double aspect,
                        depth_image *picture, mote_error *err)
{
    size_t size = picture->is_real ? sizeof(float) : 1, count = bytes->length / size;
    size_t width = (size_t)llround(sqrt((double)count * aspect));
    if (!width || count % width)
        return FAIL_READING(reader, err,
                            "its %zu values do not make a picture of its photo's shape", count);
    TRY(depth_image_create(picture, width, count / width, reader, UINT32_MAX, err));
    const uint8_t *at = (const uint8_t *)bytes->data;
    for (size_t i = 0; i < count; i++, at += size)
        picture->values[i] = picture->is_real ? load_f32(at) : (float)*at;
    return true;
}

static bool decode_record3d(file_reader *reader, double aspect, depth_image *picture,
                            mote_error *err)
{
    size_t size;
    text_buffer bytes = {0};
    char *packed = file_read_all(reader->file.name.text, MAX_PACKED_SIZE, &size, err);
    picture->is_real = !path_has_ending(reader->file.name.text, ".conf");
    bool ok = packed &&
              (lzfse_decode((const uint8_t *)packed, size, MAX_PACKED_SIZE, &bytes) ||
               FAIL_READING(reader, err, "its LZFSE data is corrupt")) &&
              text_check(&bytes, err) && unpack_rows(reader, &bytes, aspect, picture, err);
    free(packed);
    text_free(&bytes);
    return ok;
}

static bool decode(file_reader *reader, double aspect, depth_image *picture, mote_error *err)
{
    char start[4];
    TRY(reader_expect(reader, sizeof start, err) &&
        input_read(&reader->file, 0, start, sizeof start, err));
    picture->is_real = memcmp(start, "\x89PNG", 4) != 0;
    return !picture->is_real                  ? depth_decode_png(reader, picture, err)
           : memcmp(start, "v/1\1", 4) == 0   ? depth_decode_exr(reader, picture, err)
           : memcmp(start, "\x93NUM", 4) == 0 ? decode_npy(reader, picture, err)
           : memcmp(start, "Pf", 2) == 0      ? decode_pfm(reader, picture, err)
           : memcmp(start, "bvx", 3) == 0
               ? decode_record3d(reader, aspect, picture, err)
               : FAIL_DATA(err, "%s is no depth map that mote reads; save it as a 16-bit PNG",
                           reader->file.name.text);
}

bool depth_image_read(const char *file, double aspect, depth_image *picture, mote_error *err)
{
    file_reader reader;
    *picture = (depth_image){0};
    TRY(reader_open(&reader, file, "copy or export the file again", err));
    bool ok = decode(&reader, aspect, picture, err);
    reader_close(&reader);
    return ok;
}
