#include "formats/ply.h"

#include "base/alloc.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_HEADER_LINES = 1 << 16
};

static const char remedy[] = "copy or export the file again";

/* For a file that may be intact, so that copying it again would not help. */
#define FAIL_UNSUPPORTED(ply, err, cause, ...)                                          \
    FAIL_DATA(err,                                                                      \
              "%s: " cause                                                              \
              ", and mote does not read that; have another program save a plainer PLY", \
              reader_place(&(ply)->reader).text, __VA_ARGS__)

static const ply_type types[] = {
    {"char", "int8", 1, true, false},    {"uchar", "uint8", 1, false, false},
    {"short", "int16", 2, true, false},  {"ushort", "uint16", 2, false, false},
    {"int", "int32", 4, true, false},    {"uint", "uint32", 4, false, false},
    {"float", "float32", 4, true, true}, {"double", "float64", 8, true, true},
};

static bool parse_format(ply_file *ply, mote_error *err)
{
    const char *name = reader_word(&ply->reader);
    ply->is_text = strcmp(name, "ascii") == 0;
    ply->is_big_endian = strcmp(name, "binary_big_endian") == 0;
    return ply->is_text || ply->is_big_endian || strcmp(name, "binary_little_endian") == 0 ||
           FAIL_UNSUPPORTED(ply, err, "unknown PLY format \"%.40s\"", name);
}

static bool parse_element(ply_file *ply, mote_error *err)
{
    if (ply->element_count == PLY_MAX_ELEMENTS)
        return FAIL_UNSUPPORTED(ply, err, "it has more than %d elements", PLY_MAX_ELEMENTS);
    ply_element *element = &ply->elements[ply->element_count++];
    element->properties = ply->properties + ply->property_count;
    snprintf(element->name, sizeof element->name, "%s", reader_word(&ply->reader));
    if (strcmp(element->name, "vertex") == 0 && !ply->vertex)
        ply->vertex = element;
    return reader_whole(&ply->reader, "a count of at most 4294967295", UINT32_MAX, &element->count,
                        err);
}

static bool parse_type(ply_file *ply, const char *name, const ply_type **type, mote_error *err)
{
    for (size_t i = 0; i < COUNT_OF(types); i++) {
        *type = &types[i];
        if (strcmp(name, types[i].name) == 0 || strcmp(name, types[i].sized_name) == 0)
            return true;
    }
    return FAIL_UNSUPPORTED(ply, err, "unknown property type \"%.40s\"", name);
}

static bool parse_property(ply_file *ply, mote_error *err)
{
    file_reader *reader = &ply->reader;
    if (!ply->element_count)
        return FAIL_READING(reader, err, "a property comes before any element");
    if (ply->property_count == PLY_MAX_PROPERTIES)
        return FAIL_UNSUPPORTED(ply, err, "it has more than %d properties", PLY_MAX_PROPERTIES);
    ply_element *element = &ply->elements[ply->element_count - 1];
    ply_property *property = &ply->properties[ply->property_count++];

    const char *word = reader_word(reader);
    if (strcmp(word, "list") == 0) {
        TRY(parse_type(ply, reader_word(reader), &property->length_type, err));
        element->has_list = true;
        word = reader_word(reader);
    }
    TRY(parse_type(ply, word, &property->type, err));
    if (!reader->rest[0])
        return FAIL_READING(reader, err, "a property has no name");
    snprintf(property->name, sizeof property->name, "%s", reader->rest);
    if (element == ply->vertex && ply_column(ply, reader->rest) >= 0)
        return FAIL_READING(reader, err, "the property %s appears twice", property->name);
    property->offset = element->row_size;
    element->row_size += (property->length_type ? property->length_type : property->type)->size;
    element->property_count++;
    return true;
}

static bool check_magic(file_reader *reader, mote_error *err)
{
    char start[7] = "";
    TRY(reader_expect(reader, sizeof start - 1, err));
    TRY(input_read(&reader->file, 0, start, sizeof start - 1, err));
    if (strncmp(start, "ply", 3) != 0 && strcmp(start, "\xef\xbb\xbfply") != 0)
        return FAIL_DATA(err, "%s is not a PLY file; check the path, or convert it to PLY",
                         reader->file.name.text);
    return reader_line(reader, err);
}

static bool parse_header(ply_file *ply, mote_error *err)
{
    file_reader *reader = &ply->reader;
    TRY(check_magic(reader, err));
    for (bool has_format = false; reader->line_number < MAX_HEADER_LINES;) {
        TRY(reader_line(reader, err));
        /* Even the header's last line has a break, so one without was cut short. */
        TRY(reader->line_is_ended || reader_expect(reader, 1, err));
        const char *keyword = reader_word(reader);
        if (strcmp(keyword, "end_header") == 0)
            return has_format || FAIL_READING(reader, err, "the header names no format");
        if (strcmp(keyword, "format") == 0) {
            TRY(parse_format(ply, err));
            has_format = true;
        } else if (strcmp(keyword, "element") == 0) {
            TRY(parse_element(ply, err));
        } else if (strcmp(keyword, "property") == 0) {
            TRY(parse_property(ply, err));
        } else if (strcmp(keyword, "comment") == 0 || strcmp(keyword, "obj_info") == 0) {
            text_add(&ply->comments, "%.200s\n", reader->rest);
        } else if (keyword[0]) {
            return FAIL_READING(reader, err, "unknown header line \"%.40s\"", keyword);
        }
    }
    return FAIL_READING(reader, err, "the header does not end");
}

static bool check_length(const ply_file *ply, mote_error *err)
{
    uint64_t needed = 0;
    for (size_t i = 0; i < ply->element_count; i++) {
        const ply_element *element = &ply->elements[i];
        /* As text, a value takes at least a digit and a separator. */
        needed += element->count * (ply->is_text ? 2 * element->property_count : element->row_size);
    }
    uint64_t present = reader_bytes_left(&ply->reader);
    return needed <= present + ply->is_text ||
           FAIL_DATA(err,
                     "%s is truncated: its header promises %" PRIu64 " bytes of data, but %" PRIu64
                     " follow; %s",
                     ply->reader.file.name.text, needed, present, ply->reader.remedy);
}

static inline uint32_t load_word(const uint8_t *b, bool big_endian)
{
    return big_endian ? (uint32_t)b[0] << 24 | (uint32_t)b[1] << 16 | (uint32_t)b[2] << 8 | b[3]
                      : (uint32_t)b[3] << 24 | (uint32_t)b[2] << 16 | (uint32_t)b[1] << 8 | b[0];
}

static double decode(const uint8_t *bytes, const ply_type *type, bool big_endian)
{
    if (type->is_real && type->size == sizeof(float)) {
        uint32_t word = load_word(bytes, big_endian);
        float value;
        memcpy(&value, &word, sizeof value);
        return value;
    }
    uint64_t bits = 0;
    for (size_t i = 0; i < type->size; i++)
        bits = bits << 8 | bytes[big_endian ? i : type->size - 1 - i];
    if (type->is_real) {
        double value;
        memcpy(&value, &bits, sizeof value);
        return value;
    }
    uint64_t range = (uint64_t)1 << 8 * type->size;
    return (double)bits - (type->is_signed && bits >= range / 2 ? (double)range : 0);
}

static bool read_value(ply_file *ply, const ply_type *type, double *value, mote_error *err)
{
    if (ply->is_text)
        return reader_real(&ply->reader, "a number", value, err);
    uint8_t bytes[sizeof(double)];
    TRY(reader_bytes(&ply->reader, bytes, type->size, err));
    *value = decode(bytes, type, ply->is_big_endian);
    return true;
}

/* Keeps the values if they are the wanted ones. `wanted` may be NULL. */
static bool read_list(ply_file *ply, const ply_property *property, ply_list *wanted,
                      mote_error *err)
{
    bool is_kept = wanted && wanted->property == property;
    double length, ignored;
    TRY(read_value(ply, property->length_type, &length, err));
    if (!(length >= 0 && length <= (is_kept ? wanted->capacity : UINT32_MAX)))
        return FAIL_READING(&ply->reader, err, "a list has the length %g", length);
    for (uint32_t i = 0; i < (uint32_t)length; i++)
        TRY(read_value(ply, property->type, is_kept ? &wanted->values[wanted->count++] : &ignored,
                       err));
    return true;
}

/* The usual case, and the one that must be quick. */
static bool read_fixed_row(ply_file *ply, const ply_element *element, double *values,
                           mote_error *err)
{
    uint8_t row[PLY_MAX_PROPERTIES * sizeof(double)];
    TRY(reader_bytes(&ply->reader, row, element->row_size, err));
    const uint8_t *bytes = row;
    for (size_t i = 0; i < element->property_count; i++) {
        const ply_type *type = element->properties[i].type;
        values[i] = decode(bytes, type, ply->is_big_endian);
        bytes += type->size;
    }
    return true;
}

static bool read_row(ply_file *ply, const ply_element *element, double *values, ply_list *wanted,
                     mote_error *err)
{
    if (!ply->is_text && !element->has_list)
        return read_fixed_row(ply, element, values, err);
    file_reader *reader = &ply->reader;
    while (ply->is_text && !reader->rest[0])
        TRY(reader_line(reader, err));
    for (size_t i = 0; i < element->property_count; i++) {
        const ply_property *property = &element->properties[i];
        TRY(property->length_type ? read_list(ply, property, wanted, err)
                                  : read_value(ply, property->type, &values[i], err));
    }
    return !ply->is_text || !reader->rest[0] ||
           FAIL_READING(reader, err, "the line has more values than the header has properties");
}

static uint64_t position(const ply_file *ply)
{
    return ply->reader.file.size - reader_bytes_left(&ply->reader);
}

static void place_elements(ply_file *ply)
{
    uint64_t offset = position(ply);
    ply->has_fixed_rows = !ply->is_text;
    for (ply_element *element = ply->elements; element < ply->elements + ply->element_count;
         element++) {
        element->offset = offset;
        offset += element->count * element->row_size;
        if (element->has_list && element <= ply->vertex)
            ply->has_fixed_rows = false;
    }
}

static bool reach_vertices(ply_file *ply, mote_error *err)
{
    if (!ply->is_text)
        ply->reader.line_number = 0; /* binary data has no lines for a message to name */
    if (!ply->vertex || !ply->vertex->property_count)
        return FAIL_DATA(err, "%s has no vertex element; check that it is the right file",
                         ply->reader.file.name.text);
    TRY(text_check(&ply->comments, err) && check_length(ply, err));
    place_elements(ply);
    double ignored[PLY_MAX_PROPERTIES];
    for (const ply_element *element = ply->elements; element != ply->vertex; element++)
        for (uint64_t i = 0; i < element->count && element->property_count; i++)
            TRY(read_row(ply, element, ignored, NULL, err));
    ply->first_vertex_offset = position(ply);
    ply->first_vertex_line = ply->reader.line_number;
    return true;
}

ply_file *ply_open(const char *file, mote_error *err)
{
    ply_file *ply = allocate(1, sizeof *ply, err);
    if (ply && !(reader_open(&ply->reader, file, remedy, err) && parse_header(ply, err) &&
                 reach_vertices(ply, err)))
        ply_close(&ply);
    return ply;
}

ply_file *ply_borrow(const input_file *file, mote_error *err)
{
    ply_file *ply = allocate(1, sizeof *ply, err);
    if (!ply)
        return NULL;
    ply->reader.file = *file;
    ply->reader.remedy = remedy;
    ply->is_borrowed = true;
    if (!parse_header(ply, err) || !reach_vertices(ply, err))
        ply_close(&ply);
    return ply;
}

void ply_close(ply_file **handle)
{
    if (*handle) {
        if ((*handle)->is_borrowed)
            (*handle)->reader.file = (input_file){0};
        reader_close(&(*handle)->reader);
        text_free(&(*handle)->comments);
    }
    free(*handle);
    *handle = NULL;
}

const ply_element *ply_find_element(const ply_file *ply, const char *name)
{
    for (size_t i = 0; i < ply->element_count; i++)
        if (strcmp(ply->elements[i].name, name) == 0)
            return &ply->elements[i];
    return NULL;
}

const ply_property *ply_find_property(const ply_element *element, const char *name)
{
    for (size_t i = 0; i < element->property_count; i++) {
        const ply_property *property = &element->properties[i];
        if (!property->length_type && strcmp(property->name, name) == 0)
            return property;
    }
    return NULL;
}

int ply_column(const ply_file *ply, const char *name)
{
    const ply_property *property = ply_find_property(ply->vertex, name);
    return property ? (int)(property - ply->vertex->properties) : -1;
}

double ply_value(const ply_file *ply, const ply_property *property, const uint8_t *row)
{
    return decode(row + property->offset, property->type, ply->is_big_endian);
}

bool ply_read_vertex(ply_file *ply, double values[PLY_MAX_PROPERTIES], mote_error *err)
{
    ply->next_vertex++;
    return read_row(ply, ply->vertex, values, NULL, err);
}

bool ply_read_list(ply_file *ply, const ply_element *element, ply_list *list, mote_error *err)
{
    double ignored[PLY_MAX_PROPERTIES];
    list->count = 0;
    return read_row(ply, element, ignored, list, err);
}

bool ply_seek_vertex(ply_file *ply, uint64_t index, mote_error *err)
{
    if (index < ply->next_vertex) {
        file_reader *reader = &ply->reader;
        reader->fetched = ply->first_vertex_offset;
        reader->line_number = ply->first_vertex_line;
        reader->at = reader->end = 0;
        reader->rest[0] = '\0';
        ply->next_vertex = 0;
    }
    double ignored[PLY_MAX_PROPERTIES];
    while (ply->next_vertex < index)
        TRY(ply_read_vertex(ply, ignored, err));
    return true;
}
