/* EXIF metadata: a photo's camera, lens, time and place. An EXIF block is a small TIFF file. */
#ifndef MOTE_FORMATS_IMAGE_EXIF_H
#define MOTE_FORMATS_IMAGE_EXIF_H

#include "base/text.h"
#include "base/vfs.h"
#include "formats/image.h"

/* Within these limits a block fits in a JPEG's segment. Longer values are makers' notes. */
enum {
    EXIF_MAX_ENTRIES = 128,
    EXIF_MAX_VALUE = 128,
};

typedef struct exif_entry {
    uint16_t tag, type;
    uint8_t count, size; /* of the value: its numbers or letters, and its bytes */
    uint8_t value[EXIF_MAX_VALUE];
} exif_entry;

typedef struct exif_directory {
    size_t count;
    exif_entry entries[EXIF_MAX_ENTRIES];
} exif_directory;

/* The tags that remain valid when a photo is converted. A zeroed one is empty. */
typedef struct exif_tags {
    bool is_big_endian;
    unsigned orientation; /* 1 to 8, or zero if none is stated */
    exif_directory main, camera, gps;
} exif_tags;

/* Whatever is damaged is left out. A block may start with its label, "Exif" and two zeros. */
void exif_read_block(exif_tags *tags, const uint8_t *block, size_t size);
void exif_read_tiff(exif_tags *tags, input_file *file);
bool exif_has_label(const uint8_t *block, size_t size);

image_facts exif_facts(const exif_tags *tags);

/* Fills an empty buffer with a block, without the label. It stays empty if there are no tags. */
void exif_write(const exif_tags *tags, text_buffer *block);

#endif
