/* Reading any PLY file: its vertices one at a time, or binary rows in place. */
#ifndef MOTE_FORMATS_PLY_H
#define MOTE_FORMATS_PLY_H

#include "base/vfs.h"
#include "formats/reader.h"

enum {
    PLY_MAX_PROPERTIES = 256, /* of all elements together */
    PLY_MAX_ELEMENTS = 16,
};

typedef struct ply_type {
    const char *name, *sized_name;
    size_t size;
    bool is_signed, is_real;
} ply_type;

typedef struct ply_property {
    char name[64];
    const ply_type *type;
    const ply_type *length_type; /* NULL unless it is a list */
    size_t offset;               /* within a binary row, if no list comes before */
} ply_property;

typedef struct ply_element {
    char name[16];
    uint64_t offset; /* within a binary file, if no list comes before */
    uint64_t count;
    const ply_property *properties;
    size_t property_count;
    size_t row_size; /* in binary form, with every list empty */
    bool has_list;
} ply_element;

typedef struct ply_file {
    file_reader reader;
    bool is_text, is_big_endian;
    text_buffer comments;      /* and obj_info: one a line, without the keyword */
    const ply_element *vertex; /* its count fits the size of the file */
    ply_element elements[PLY_MAX_ELEMENTS];
    ply_property properties[PLY_MAX_PROPERTIES];
    size_t element_count, property_count;
    bool has_fixed_rows; /* it is binary, with no list before the end of the vertices */
    bool is_borrowed;
    uint64_t next_vertex, first_vertex_offset, first_vertex_line;
} ply_file;

/* Reads up to the first vertex. */
ply_file *ply_open(const char *file, mote_error *err);
/* The same for a file that is open already, and that the caller closes afterwards. */
ply_file *ply_borrow(const input_file *file, mote_error *err);
void ply_close(ply_file **handle);

/* The column of a scalar property of the vertices, or -1. */
int ply_column(const ply_file *ply, const char *name);

/* The next vertex, by column. Lists are skipped. */
bool ply_read_vertex(ply_file *ply, double values[PLY_MAX_PROPERTIES], mote_error *err);
/* Seeks to a vertex, by reading those before it. */
bool ply_seek_vertex(ply_file *ply, uint64_t index, mote_error *err);

typedef struct ply_list {
    const ply_property *property;
    double *values;
    uint32_t capacity, count;
} ply_list;

/* After the last vertex: reads the next row, keeping only that list, if the element has it. */
bool ply_read_list(ply_file *ply, const ply_element *element, ply_list *list, mote_error *err);

/* NULL if there is none. The property must be a scalar. */
const ply_element *ply_find_element(const ply_file *ply, const char *name);
const ply_property *ply_find_property(const ply_element *element, const char *name);
/* A property's value in a binary row. */
double ply_value(const ply_file *ply, const ply_property *property, const uint8_t *row);

#endif
