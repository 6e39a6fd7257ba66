#include "formats/image_exif.h"

#include "base/alloc.h"
#include "base/file.h"
#include "base/number.h"
#include "base/vfs.h"

#include <math.h>
#include <string.h>

enum {
    TAG_MAKE = 0x010f,
    TAG_MODEL = 0x0110,
    TAG_ORIENTATION = 0x0112,
    TAG_TIME = 0x0132,
    TAG_ARTIST = 0x013b,
    TAG_COPYRIGHT = 0x8298,
    TAG_CAMERA_DIRECTORY = 0x8769,
    TAG_GPS_DIRECTORY = 0x8825,
    TAG_FOCAL_LENGTH = 0x920a,
    TAG_MAKER_NOTE = 0x927c,
    TAG_COLOUR_SPACE = 0xa001,
    TAG_PIXELS_ACROSS = 0xa002,
    TAG_PIXELS_DOWN = 0xa003,
    TAG_INTEROPERABILITY = 0xa005,
    TAG_SENSOR_RESOLUTION = 0xa20e,
    TAG_SENSOR_UNIT = 0xa210,
    TAG_FOCAL_LENGTH_ON_FILM = 0xa405,
};

/* In the GPS directory. The tag before each says which side of zero it is on. */
enum {
    TAG_LATITUDE = 2,
    TAG_LONGITUDE = 4,
    TAG_ALTITUDE = 6,
};

#define FILM_DIAGONAL 43.27 /* of 35 mm film, in millimetres */

enum {
    TYPE_SHORT = 3,
    TYPE_LONG = 4,
    TYPE_RATIONAL = 5,
    TYPE_SIGNED_RATIONAL = 10,
};

/* Offsets and counts take a word: four bytes, or eight in a BigTIFF. */
enum {
    CLASSIC_VERSION = 42,
    BIG_VERSION = 43,
    WORD = 4,
    BIG_WORD = 8,
    HEADER_SIZE = 2 * WORD,
    ENTRY_SIZE = 4 + 2 * WORD,
    BIG_ENTRY_SIZE = 4 + 2 * BIG_WORD,
};

static const char label[] = "Exif\0";

static size_t type_size(unsigned type)
{
    static const uint8_t sizes[] = {0, 1, 1, 2, 4, 8, 1, 1, 2, 4, 8, 4, 8, 4, 0, 0, 8, 8, 8};
    return type < COUNT_OF(sizes) ? sizes[type] : 0;
}

static uint64_t number_in(const exif_tags *tags, const uint8_t *bytes, size_t size)
{
    uint64_t value = 0;
    for (size_t i = 0; i < size; i++)
        value = value << 8 | bytes[tags->is_big_endian ? i : size - 1 - i];
    return value;
}

static const exif_entry *find(const exif_directory *directory, unsigned tag)
{
    for (size_t i = 0; i < directory->count; i++)
        if (directory->entries[i].tag == tag)
            return &directory->entries[i];
    return NULL;
}

/* Zero if it is absent. */
static uint64_t whole_number(const exif_tags *tags, unsigned tag)
{
    const exif_entry *entry = find(&tags->main, tag);
    return entry ? number_in(tags, entry->value, type_size(entry->type)) : 0;
}

typedef struct tiff_source {
    const uint8_t *bytes; /* or else */
    input_file *file;
    uint64_t size;
    size_t word;
    exif_tags *tags;
} tiff_source;

static bool fetch(const tiff_source *source, uint64_t offset, void *data, size_t size)
{
    mote_error ignored;
    TRY(size_add(offset, size) <= source->size);
    if (source->file)
        return input_read(source->file, offset, data, size, &ignored);
    memcpy(data, source->bytes + offset, size);
    return true;
}

/* The rest of a main directory describes how that one file stores its pixels. */
static bool is_main_tag(unsigned tag)
{
    return tag == TAG_MAKE || tag == TAG_MODEL || tag == TAG_ORIENTATION || tag == TAG_TIME ||
           tag == TAG_ARTIST || tag == TAG_COPYRIGHT || tag == TAG_CAMERA_DIRECTORY ||
           tag == TAG_GPS_DIRECTORY;
}

/* The first two hold offsets into their own file, and converting changes the third. */
static bool is_portable_tag(unsigned tag)
{
    return tag != TAG_MAKER_NOTE && tag != TAG_INTEROPERABILITY && tag != TAG_COLOUR_SPACE;
}

static bool read_entry(const tiff_source *source, const uint8_t *row, exif_entry *entry)
{
    const exif_tags *tags = source->tags;
    const uint8_t *value = row + 4 + source->word;
    entry->type = (uint16_t)number_in(tags, row + 2, 2);
    uint64_t count = number_in(tags, row + 4, source->word);
    uint64_t size = size_mul(count, type_size(entry->type));
    TRY(size && size <= EXIF_MAX_VALUE);
    entry->count = (uint8_t)count;
    entry->size = (uint8_t)size;
    if (size > source->word)
        return fetch(source, number_in(tags, value, source->word), entry->value, size);
    memcpy(entry->value, value, size);
    return true;
}

/* The table is read at once, since seeking back in a zip means unpacking again. */
static void read_directory(const tiff_source *source, uint64_t offset,
                           bool (*is_wanted)(unsigned tag), exif_directory *directory)
{
    bool is_big = source->word == BIG_WORD;
    size_t head = is_big ? BIG_WORD : 2, row_size = is_big ? BIG_ENTRY_SIZE : ENTRY_SIZE;
    uint8_t table[EXIF_MAX_ENTRIES * BIG_ENTRY_SIZE];
    directory->count = 0;
    if (!offset || !fetch(source, offset, table, head))
        return;
    uint64_t stated = number_in(source->tags, table, head);
    size_t rows = MIN(MIN(stated, EXIF_MAX_ENTRIES), (source->size - offset - head) / row_size);
    if (!fetch(source, offset + head, table, rows * row_size))
        return;
    for (const uint8_t *row = table; rows--; row += row_size) {
        exif_entry *entry = &directory->entries[directory->count];
        entry->tag = (uint16_t)number_in(source->tags, row, 2);
        directory->count += is_wanted(entry->tag) && read_entry(source, row, entry);
    }
}

static void read_tags(tiff_source source)
{
    exif_tags *tags = source.tags;
    uint8_t header[2 * BIG_WORD];
    if (!fetch(&source, 0, header, sizeof header))
        return;
    tags->is_big_endian = header[0] == 'M';
    source.word = number_in(tags, header + 2, 2) == BIG_VERSION ? BIG_WORD : WORD;
    read_directory(&source, number_in(tags, header + source.word, source.word), is_main_tag,
                   &tags->main);
    read_directory(&source, whole_number(tags, TAG_CAMERA_DIRECTORY), is_portable_tag,
                   &tags->camera);
    read_directory(&source, whole_number(tags, TAG_GPS_DIRECTORY), is_portable_tag, &tags->gps);
    uint64_t orientation = whole_number(tags, TAG_ORIENTATION);
    tags->orientation = orientation <= 8 ? (unsigned)orientation : 0;
}

bool exif_has_label(const uint8_t *block, size_t size)
{
    return size >= sizeof label && memcmp(block, label, sizeof label) == 0;
}

void exif_read_block(exif_tags *tags, const uint8_t *block, size_t size)
{
    size_t start = exif_has_label(block, size) ? sizeof label : 0;
    read_tags((tiff_source){.bytes = block + start, .size = size - start, .tags = tags});
}

void exif_read_tiff(exif_tags *tags, input_file *file)
{
    read_tags((tiff_source){.file = file, .size = file->size, .tags = tags});
}

/* One of a tag's whole numbers or fractions; zero if it is absent. */
static double real_number(const exif_tags *tags, const exif_directory *directory, unsigned tag,
                          size_t index)
{
    const exif_entry *entry = find(directory, tag);
    if (!entry || index >= entry->count)
        return 0;
    size_t size = type_size(entry->type);
    const uint8_t *value = entry->value + index * size;
    if (size != type_size(TYPE_RATIONAL))
        return (double)number_in(tags, value, size);
    double divisor = (double)number_in(tags, value + WORD, WORD);
    double dividend = (double)number_in(tags, value, WORD);
    if (entry->type == TYPE_SIGNED_RATIONAL && dividend > INT32_MAX)
        dividend -= 0x1p32;
    return divisor > 0 ? dividend / divisor : 0;
}

/* The stated size is the camera's own, so this holds for a copy that was reduced later. */
static double sensor_diagonal(const exif_tags *tags)
{
    static const double millimetres[] = {25.4, 0, 25.4, 10, 1, 0.001}; /* by the unit's number */
    const exif_directory *camera = &tags->camera;
    double unit = real_number(tags, camera, TAG_SENSOR_UNIT, 0);
    double resolution = real_number(tags, camera, TAG_SENSOR_RESOLUTION, 0);
    double across = real_number(tags, camera, TAG_PIXELS_ACROSS, 0);
    double down = real_number(tags, camera, TAG_PIXELS_DOWN, 0);
    if (resolution <= 0 || unit < 0 || unit > 5)
        return 0;
    return sqrt(across * across + down * down) / resolution * millimetres[(size_t)unit];
}

static double coordinate(const exif_tags *tags, unsigned tag, double negative_side)
{
    double value = real_number(tags, &tags->gps, tag, 0) +
                   real_number(tags, &tags->gps, tag, 1) / 60 +
                   real_number(tags, &tags->gps, tag, 2) / 3600;
    return real_number(tags, &tags->gps, tag - 1, 0) == negative_side ? -fabs(value) : value;
}

image_facts exif_facts(const exif_tags *tags)
{
    image_facts facts = {
        .focal_length = fmax(real_number(tags, &tags->camera, TAG_FOCAL_LENGTH, 0), 0),
        .focal_diagonals =
            real_number(tags, &tags->camera, TAG_FOCAL_LENGTH_ON_FILM, 0) / FILM_DIAGONAL,
        .position = {coordinate(tags, TAG_LATITUDE, 'S'), coordinate(tags, TAG_LONGITUDE, 'W'),
                     coordinate(tags, TAG_ALTITUDE, 1)}};
    if (facts.focal_diagonals <= 0 && sensor_diagonal(tags) > 0)
        facts.focal_diagonals = facts.focal_length / sensor_diagonal(tags);
    /* A receiver without a fix writes zeros. */
    const geodetic_position *at = &facts.position;
    facts.has_position = (at->latitude != 0 || at->longitude != 0) && fabs(at->latitude) <= 90 &&
                         fabs(at->longitude) <= 180 && fabs(at->altitude) < 1e5;
    return facts;
}

static void store_number(const exif_tags *tags, uint8_t *bytes, uint64_t value, size_t size)
{
    for (size_t i = 0; i < size; i++)
        bytes[tags->is_big_endian ? size - 1 - i : i] = (uint8_t)(value >> 8 * i);
}

static void add_number(const exif_tags *tags, text_buffer *block, uint64_t value, size_t size)
{
    uint8_t bytes[WORD];
    store_number(tags, bytes, value, size);
    text_add_bytes(block, bytes, size);
}

/* Values that do not fit in the table follow it, at even offsets. */
static size_t size_apart(const exif_entry *entry)
{
    return entry->size > WORD ? round_up(entry->size, 2) : 0;
}

static size_t table_size(const exif_directory *directory)
{
    return 2 + directory->count * ENTRY_SIZE + WORD;
}

static size_t directory_size(const exif_directory *directory)
{
    size_t size = table_size(directory);
    for (size_t i = 0; i < directory->count; i++)
        size += size_apart(&directory->entries[i]);
    return directory->count ? size : 0;
}

static void add_padded(text_buffer *block, const exif_entry *entry, size_t size)
{
    text_add_bytes(block, entry->value, entry->size);
    text_add_bytes(block, (uint8_t[WORD]){0}, size - entry->size);
}

static void write_directory(const exif_tags *tags, const exif_directory *directory,
                            text_buffer *block)
{
    if (!directory->count)
        return;
    const exif_entry *end = directory->entries + directory->count;
    size_t apart = block->length + table_size(directory);
    add_number(tags, block, directory->count, 2);
    for (const exif_entry *entry = directory->entries; entry < end; entry++) {
        add_number(tags, block, entry->tag, 2);
        add_number(tags, block, entry->type, 2);
        add_number(tags, block, entry->count, WORD);
        if (size_apart(entry))
            add_number(tags, block, apart, WORD);
        else
            add_padded(block, entry, WORD);
        apart += size_apart(entry);
    }
    add_number(tags, block, 0, WORD);
    for (const exif_entry *entry = directory->entries; entry < end; entry++)
        if (size_apart(entry))
            add_padded(block, entry, size_apart(entry));
}

static void keep_entry(const exif_tags *tags, unsigned tag, exif_directory *main)
{
    const exif_entry *entry = find(&tags->main, tag);
    if (entry)
        main->entries[main->count++] = *entry;
}

/* Returns where its value goes. */
static uint8_t *add_entry(exif_directory *main, uint16_t tag, uint16_t type)
{
    main->entries[main->count] = (exif_entry){tag, type, 1, (uint8_t)type_size(type), {0}};
    return main->entries[main->count++].value;
}

void exif_write(const exif_tags *tags, text_buffer *block)
{
    /* In the order of the tags' numbers, as TIFF requires. */
    exif_directory main = {0};
    keep_entry(tags, TAG_MAKE, &main);
    keep_entry(tags, TAG_MODEL, &main);
    if (tags->orientation)
        store_number(tags, add_entry(&main, TAG_ORIENTATION, TYPE_SHORT), tags->orientation, 2);
    keep_entry(tags, TAG_TIME, &main);
    keep_entry(tags, TAG_ARTIST, &main);
    keep_entry(tags, TAG_COPYRIGHT, &main);
    uint8_t *camera = tags->camera.count ? add_entry(&main, TAG_CAMERA_DIRECTORY, TYPE_LONG) : NULL;
    uint8_t *gps = tags->gps.count ? add_entry(&main, TAG_GPS_DIRECTORY, TYPE_LONG) : NULL;
    if (!main.count)
        return;
    size_t camera_offset = HEADER_SIZE + directory_size(&main);
    if (camera)
        store_number(tags, camera, camera_offset, WORD);
    if (gps)
        store_number(tags, gps, camera_offset + directory_size(&tags->camera), WORD);

    text_add(block, "%s", tags->is_big_endian ? "MM" : "II");
    add_number(tags, block, CLASSIC_VERSION, 2);
    add_number(tags, block, HEADER_SIZE, WORD);
    write_directory(tags, &main, block);
    write_directory(tags, &tags->camera, block);
    write_directory(tags, &tags->gps, block);
}

/* Drones record their gimbal in an XMP packet. It follows EXIF, and each takes at most 64 KiB. */
#define XMP_SEARCH_SIZE (192U << 10)

/* It may be an attribute or an element. Zero if it is absent. */
static double angle_named(const char *head, size_t size, const char *name)
{
    const char *found = memmem(head, size, name, strlen(name));
    if (!found)
        return 0;
    found += strlen(name);
    char *end;
    double angle = scan_real(found + strspn(found, " =\"'>"), &end);
    return fabs(angle) <= 360 ? angle : 0;
}

bool image_gimbal_pitch(const char *file, double *degrees)
{
    mote_error ignored;
    input_file input;
    TRY(input_open(&input, file, &ignored));
    size_t size = MIN(input.size, XMP_SEARCH_SIZE);
    char *head = allocate(size + 1, 1, &ignored);
    bool ok = head && input_read(&input, 0, head, size, &ignored);
    *degrees = ok ? angle_named(head, size, ":GimbalPitchDegree") : 0;
    /* Some models write zeros for all angles, whatever they are. */
    ok = ok && (*degrees != 0 || angle_named(head, size, ":GimbalYawDegree") != 0);
    free(head);
    input_close(&input);
    return ok;
}
