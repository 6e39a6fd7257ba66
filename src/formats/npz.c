#include "formats/npz.h"

#include "base/alloc.h"
#include "base/stream.h"
#include "base/text.h"
#include "base/zip_writer.h"

#include <stdio.h>
#include <string.h>

enum {
    HEADER_SIZE = 128,
    MAGIC_SIZE = 10, /* with the version, and the length of the header's text */
    PIECE_SIZE = 1 << 20,
};

typedef struct npz_writer {
    void *user;
    /* libzip takes one array after another. This is the part of it at hand. */
    uint8_t *piece;
    size_t piece_size, piece_taken;
    uint32_t next_slice;
} npz_writer;

typedef struct npz_entry {
    npz_writer *writer;
    const npz_array *array;
    char name[64];
} npz_entry;

static uint32_t slice_count(const npz_array *array)
{
    return MAX(array->shape[0], 1);
}

static size_t slice_size(const npz_array *array)
{
    return (size_t)array->item_size * MAX(array->shape[1], 1) * MAX(array->shape[2], 1);
}

static bool begin_array(npz_writer *writer, const npz_array *array, mote_error *err)
{
    free(writer->piece);
    writer->piece = allocate(MAX(slice_size(array), PIECE_SIZE), 1, err);
    TRY(writer->piece);
    text_buffer header = {0};
    text_add_bytes(&header, "\x93NUMPY\1\0", MAGIC_SIZE - 2);
    text_add_bytes(&header, (const uint8_t[]){HEADER_SIZE - MAGIC_SIZE, 0}, 2);
    text_add(&header, "{'descr': '<%c%u', 'fortran_order': False, 'shape': (", array->kind,
             array->item_size);
    for (size_t axis = 0; axis < COUNT_OF(array->shape) && array->shape[axis]; axis++)
        text_add(&header, "%u,", array->shape[axis]);
    text_add(&header, ")}");
    text_add(&header, "%*s", HEADER_SIZE - (int)header.length, "\n");
    bool ok = text_check(&header, err);
    if (ok)
        memcpy(writer->piece, header.data, HEADER_SIZE);
    text_free(&header);
    writer->piece_size = HEADER_SIZE;
    writer->piece_taken = writer->next_slice = 0;
    return ok;
}

static bool next_piece(npz_writer *writer, const npz_array *array, mote_error *err)
{
    size_t each = slice_size(array);
    uint32_t first = writer->next_slice;
    uint32_t count = (uint32_t)MIN(slice_count(array) - first, MAX(PIECE_SIZE / each, 1));
    writer->next_slice += count;
    writer->piece_size = count * each;
    writer->piece_taken = 0;
    if (array->fetch)
        return array->fetch(writer->user, first, count, writer->piece, err);
    memcpy(writer->piece, (const uint8_t *)array->data + first * each, writer->piece_size);
    return true;
}

static bool read_entry(void *user, uint64_t offset, void *data, size_t *size, mote_error *err)
{
    const npz_entry *entry = user;
    npz_writer *writer = entry->writer;
    if (offset == 0)
        TRY(begin_array(writer, entry->array, err));
    else if (writer->piece_taken == writer->piece_size)
        TRY(next_piece(writer, entry->array, err));
    *size = MIN(*size, writer->piece_size - writer->piece_taken);
    memcpy(data, writer->piece + writer->piece_taken, *size);
    writer->piece_taken += *size;
    return true;
}

bool npz_write(const char *file, const npz_array *arrays, size_t count, void *user, mote_error *err)
{
    if (stream_is_standard(file))
        return FAIL_USAGE(err, "an .npz file cannot go to standard output; name a file");
    output_file out;
    TRY(output_open(&out, file, err));
    npz_writer writer = {.user = user};
    npz_entry *entries = allocate(count, sizeof *entries, err);
    zip_content *inputs = entries ? allocate(count, sizeof *inputs, err) : NULL;
    for (size_t i = 0; inputs && i < count; i++) {
        const npz_array *array = &arrays[i];
        entries[i] = (npz_entry){&writer, array, ""};
        snprintf(entries[i].name, sizeof entries[i].name, "%s.npy", array->name);
        uint64_t size = HEADER_SIZE + (uint64_t)slice_count(array) * slice_size(array);
        inputs[i] = (zip_content){entries[i].name, size, .read = read_entry, .user = &entries[i]};
    }
    bool ok = inputs && write_zip(&out, inputs, count, err);
    free(inputs);
    free(entries);
    free(writer.piece);
    return output_finish(&out, ok, err);
}
