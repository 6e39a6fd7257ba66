/* One channel of an OpenEXR picture, as depth maps are saved: in scan lines, plain or zipped. */
#include "base/alloc.h"
#include "formats/depth_image.h"
#include "formats/splats/packing.h"

#include <zlib.h>

enum {
    NAME_SIZE = 256,
    LONG_NAMES_FLAG = 0x400,
    TYPE_HALF = 1,
    TYPE_FLOAT = 2,
    PLAIN = 0,
    ZIP_BY_LINE = 2,
    ZIP_BY_BLOCK = 3,
    LINES_IN_BLOCK = 16,
    DEFLATE_BEST_RATIO = 1032,
};

typedef struct exr_header {
    uint64_t compression;
    int64_t left, top, right, bottom;
    /* In bytes for each pixel. A line holds one channel after another. */
    size_t all_channels, before_chosen, chosen;
} exr_header;

static bool refuse(const file_reader *reader, const char *what, mote_error *err)
{
    return FAIL_DATA(err,
                     "%s is an EXR with %s, which mote does not read; save it in scan lines of "
                     "floats, with ZIP compression",
                     reader->file.name.text, what);
}

static bool read_name(file_reader *reader, char name[NAME_SIZE], mote_error *err)
{
    for (size_t i = 0; i < NAME_SIZE; i++) {
        TRY(reader_bytes(reader, &name[i], 1, err));
        if (!name[i])
            return true;
    }
    return FAIL_READING(reader, err, "a name in its header does not end");
}

static bool read_signed(file_reader *reader, int64_t *value, mote_error *err)
{
    uint64_t bits;
    TRY(reader_unsigned(reader, 4, &bits, err));
    *value = (int32_t)bits;
    return true;
}

/* They are in the order of their names, so the last is Z if there is one, or else Y or R. */
static bool read_channels(file_reader *reader, exr_header *header, mote_error *err)
{
    for (char name[NAME_SIZE];;) {
        uint8_t fields[16];
        TRY(read_name(reader, name, err));
        if (!name[0])
            return true;
        TRY(reader_bytes(reader, fields, sizeof fields, err));
        uint32_t type = load_u32(fields);
        if ((type != TYPE_HALF && type != TYPE_FLOAT) || load_u32(fields + 8) != 1 ||
            load_u32(fields + 12) != 1)
            return refuse(reader, "whole numbers or subsampling", err);
        header->before_chosen = header->all_channels;
        header->chosen = type == TYPE_HALF ? 2 : 4;
        header->all_channels += header->chosen;
    }
}

static bool read_header(file_reader *reader, exr_header *header, mote_error *err)
{
    uint64_t version, size;
    TRY(reader_skip(reader, 4, err) && reader_unsigned(reader, 4, &version, err));
    if ((version & ~(uint64_t)LONG_NAMES_FLAG) != 2)
        return refuse(reader, "tiles, parts or deep data", err);
    for (char name[NAME_SIZE], type[NAME_SIZE];;) {
        TRY(read_name(reader, name, err));
        if (!name[0])
            break;
        TRY(read_name(reader, type, err) && reader_unsigned(reader, 4, &size, err));
        if (strcmp(name, "channels") == 0)
            TRY(read_channels(reader, header, err));
        else if (strcmp(name, "compression") == 0)
            TRY(reader_unsigned(reader, 1, &header->compression, err));
        else if (strcmp(name, "dataWindow") == 0)
            TRY(read_signed(reader, &header->left, err) && read_signed(reader, &header->top, err) &&
                read_signed(reader, &header->right, err) &&
                read_signed(reader, &header->bottom, err));
        else
            TRY(reader_skip(reader, size, err));
    }
    if (!header->chosen)
        return FAIL_READING(reader, err, "it has no channels");
    return header->compression == PLAIN || header->compression == ZIP_BY_LINE ||
           header->compression == ZIP_BY_BLOCK || refuse(reader, "another compression", err);
}

/* Zipped bytes are stored as differences, and the even ones come before the odd. */
static bool unzip(uint8_t *block, size_t packed, size_t size)
{
    uint8_t *spare = block + size;
    uLongf made = size;
    TRY(uncompress(spare, &made, block, packed) == Z_OK && made == size);
    for (size_t i = 1; i < size; i++)
        spare[i] = (uint8_t)(spare[i - 1] + spare[i] - 128);
    for (size_t i = 0; i < size; i++)
        block[i] = spare[i / 2 + i % 2 * ((size + 1) / 2)];
    return true;
}

/* `block` has room for twice its lines. A block that zipping would not shrink is plain. */
static bool read_block(file_reader *reader, const exr_header *header, size_t lines, uint8_t *block,
                       depth_image *picture, mote_error *err)
{
    int64_t top;
    uint64_t packed;
    TRY(read_signed(reader, &top, err) && reader_unsigned(reader, 4, &packed, err));
    if (top < header->top || top > header->bottom)
        return FAIL_READING(reader, err, "a block lies outside the picture");
    size_t width = picture->width, first = (size_t)(top - header->top);
    lines = MIN(lines, picture->height - first);
    size_t size = lines * width * header->all_channels;
    TRY(reader_bytes(reader, block, MIN(packed, size), err));
    if (packed > size || (packed < size && !unzip(block, packed, size)))
        return FAIL_READING(reader, err, "a block is corrupt");
    for (size_t y = 0; y < lines; y++) {
        const uint8_t *at = block + (y * header->all_channels + header->before_chosen) * width;
        for (size_t x = 0; x < width; x++, at += header->chosen)
            picture->values[(first + y) * width + x] =
                header->chosen == 2 ? load_f16(at) : load_f32(at);
    }
    return true;
}

bool depth_decode_exr(file_reader *reader, depth_image *picture, mote_error *err)
{
    exr_header header = {0};
    TRY(read_header(reader, &header, err) &&
        depth_image_create(picture, (uint64_t)(header.right - header.left + 1),
                           (uint64_t)(header.bottom - header.top + 1), reader,
                           DEFLATE_BEST_RATIO / header.all_channels, err));
    size_t lines = MIN(header.compression == ZIP_BY_BLOCK ? LINES_IN_BLOCK : 1, picture->height);
    size_t blocks = divide_up(picture->height, lines);
    uint8_t *block = allocate(2 * lines * picture->width, header.all_channels, err);
    bool ok = block && reader_skip(reader, blocks * sizeof(uint64_t), err);
    for (size_t i = 0; ok && i < blocks; i++)
        ok = read_block(reader, &header, lines, block, picture, err);
    free(block);
    return ok;
}
