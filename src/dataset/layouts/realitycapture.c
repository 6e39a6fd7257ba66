/*
 * RealityCapture's and RealityScan's "internal/external camera parameters":
 *     #name,x,y,alt,heading,pitch,roll,f,px,py,k1,k2,k3,k4,t1,t2
 * Angles are degrees. f is for film 36 mm wide, and px and py are shares of the longer side.
 * t1 and t2 are OpenCV's p2 and p1: its export in OpenCV's order lists k1,k2,t2,t1.
 */
#include "base/alloc.h"
#include "base/portable_math.h"
#include "dataset/layouts/layout.h"
#include "formats/csv.h"

#include <string.h>

#define REMEDY "correct it, or export \"Internal/External camera parameters\" again"
#define ABSENT SIZE_MAX

enum {
    MAX_TITLE_LINES = 20,
    MIN_KNOWN_COLUMNS = 6,
    FILM_WIDTH = 36,
};

/* clang-format off */
enum { NAME, X, Y, Z, HEADING, PITCH, ROLL, FOCAL, PX, PY, K1, K2, K3, K4, T1, T2, COLUMN_COUNT };
/* clang-format on */

/* Each column's name, and the one that other versions give it. Those before PX are needed. */
static const char *const column_names[COLUMN_COUNT][2] = {
    {"name"},
    {"x"},
    {"y"},
    {"alt", "z"},
    {"heading", "yaw"},
    {"pitch"},
    {"roll"},
    {"f", "f_35mm"},
    {"px", "px_norm"},
    {"py", "py_norm"},
    {"k1"},
    {"k2"},
    {"k3"},
    {"k4"},
    {"t1"},
    {"t2"},
};

typedef struct camera_table {
    csv_file csv;
    size_t fields[COLUMN_COUNT]; /* where each column is */
    size_t width;
    raw_capture *capture;
    photo_index photos;
} camera_table;

static size_t column_called(const char *heading)
{
    heading += strspn(heading, "# ");
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        for (size_t i = 0; i < 2 && column_names[column][i]; i++)
            if (path_same_but_for_case(heading, column_names[column][i]))
                return column;
    return ABSENT;
}

static bool is_heading(const csv_file *csv)
{
    size_t known = 0;
    bool has_name = false;
    for (size_t i = 0; i < csv->field_count; i++) {
        size_t column = column_called(csv->fields[i]);
        known += column != ABSENT;
        has_name |= column == NAME;
    }
    return has_name && known >= MIN_KNOWN_COLUMNS;
}

static bool seek_heading(csv_file *csv, bool *found, mote_error *err)
{
    *found = false;
    for (size_t i = 0; !*found && i <= MAX_TITLE_LINES && reader_bytes_left(&csv->reader); i++) {
        TRY(reader_line(&csv->reader, err));
        csv->separator = csv_guess_separator(csv->reader.rest);
        *found = !csv_split(csv) && is_heading(csv);
    }
    return true;
}

static bool place_columns(camera_table *table, mote_error *err)
{
    const csv_file *csv = &table->csv;
    table->width = csv->field_count;
    for (size_t column = 0; column < COLUMN_COUNT; column++)
        table->fields[column] = ABSENT;
    for (size_t i = 0; i < csv->field_count; i++) {
        size_t column = column_called(csv->fields[i]);
        if (column != ABSENT && table->fields[column] != ABSENT)
            return FAIL_READING(&csv->reader, err, "there are two columns for \"%s\"",
                                column_names[column][0]);
        if (column != ABSENT)
            table->fields[column] = i;
    }
    for (size_t column = 0; column < PX; column++)
        if (table->fields[column] == ABSENT)
            return FAIL_READING(&csv->reader, err, "there is no column \"%s\"",
                                column_names[column][0]);
    if (strcasestr(csv->fields[table->fields[Z]], "alt"))
        table->capture->up = (vec3){0, 0, 1};
    return true;
}

/* Turns about y by the roll, then about x by the pitch, then back about z by the heading. */
static vec3 turn(const double *row, vec3 v)
{
    const double radians = M_PI / 180;
    double c = portable_cos(row[ROLL] * radians), s = portable_sin(row[ROLL] * radians);
    v = (vec3){c * v.x + s * v.z, v.y, c * v.z - s * v.x};
    c = portable_cos(row[PITCH] * radians), s = portable_sin(row[PITCH] * radians);
    v = (vec3){v.x, c * v.y - s * v.z, s * v.y + c * v.z};
    c = portable_cos(row[HEADING] * radians), s = portable_sin(row[HEADING] * radians);
    return (vec3){c * v.x + s * v.y, c * v.y - s * v.x, v.z};
}

static stated_axis axis_of(const double *row, double size, double longer, double shift)
{
    return (stated_axis){.size = size,
                         .focal = row[FOCAL] * longer / FILM_WIDTH,
                         .centre = size / 2 + shift * longer,
                         .has_centre = true};
}

/* A frame without a photo is taken to be wider than high. */
static const char *convert(const double *row, const image *photo, capture_frame *frame)
{
    if (!isfinite(row[FOCAL] + row[PX] + row[PY]))
        return "the focal length or the principal point is not finite";
    if (row[FOCAL] <= 0)
        return "the focal length is not positive";
    memcpy(frame->stated_pose, &row[X], (ROLL - X + 1) * sizeof *row);
    stated_intrinsics *intrinsics = &frame->intrinsics;
    intrinsics->lens =
        (lens_model){.radial = {row[K1], row[K2], row[K3], row[K4]}, .p1 = row[T2], .p2 = row[T1]};
    if (frame->found) {
        double longer = MAX(photo->width, photo->height);
        intrinsics->x = axis_of(row, photo->width, longer, row[PX]);
        intrinsics->y = axis_of(row, photo->height, longer, row[PY]);
    } else {
        intrinsics->x.angle = 2 * portable_atan2(FILM_WIDTH / (2 * row[FOCAL]), 1);
    }
    if (intrinsics->x.focal == 0 && intrinsics->x.angle == 0)
        return "the focal length is out of range";
    const char *fault = capture_check_intrinsics(intrinsics);
    return fault ? fault
                 : capture_set_pose(frame, turn(row, (vec3){1, 0, 0}), turn(row, (vec3){0, -1, 0}),
                                    turn(row, (vec3){0, 0, -1}), (vec3){row[X], row[Y], row[Z]});
}

static bool read_row(camera_table *table, mote_error *err)
{
    csv_file *csv = &table->csv;
    if (csv->field_count > table->width)
        return FAIL_READING(&csv->reader, err,
                            "there are %zu fields under %zu headings (is a \"%c\" in a name or a "
                            "number?)",
                            csv->field_count, table->width, csv->separator);
    double row[COLUMN_COUNT] = {0};
    for (size_t column = X; column < COLUMN_COUNT; column++)
        TRY(table->fields[column] == ABSENT ||
            csv_number(csv, table->fields[column], column_names[column][0], &row[column], err));
    file_path name, file;
    if (table->fields[NAME] >= csv->field_count ||
        !capture_tidy_name(&name, csv->fields[table->fields[NAME]]) || !name.text[0])
        return FAIL_READING(&csv->reader, err, "the photo's name is missing or too long");

    capture_frame frame = {0};
    image photo = {0};
    file_path place = reader_place(&csv->reader);
    TRY(photo_index_find(&table->photos, place.text, &name, &file, &frame.found, err));
    TRY(!frame.found || image_probe(file.text, &photo, err));
    frame.fault = convert(row, &photo, &frame);
    return path_format(&place, err, "%s: %.200s", place.text, name.text) &&
           capture_record_fault(table->capture, place.text, frame.fault, err) &&
           capture_check_count(table->capture->source, table->capture->frame_count + 1,
                               CAPTURE_MAX_FRAMES, "cameras", err) &&
           capture_add_frame(table->capture, &frame, name.text, file.text, err);
}

static bool read_rows(camera_table *table, mote_error *err)
{
    csv_file *csv = &table->csv;
    bool has_heading;
    TRY(seek_heading(csv, &has_heading, err));
    if (!has_heading)
        return FAIL_DATA(err, "%s has no heading like #name,x,y,alt,heading,pitch,roll,f; " REMEDY,
                         table->capture->source);
    TRY(place_columns(table, err));
    while (reader_bytes_left(&csv->reader)) {
        TRY(reader_line(&csv->reader, err));
        const char *fault = csv_split(csv);
        if (fault)
            return FAIL_READING(&csv->reader, err, "%s", fault);
        /* Tables that were joined keep their headings. A photo's name may begin with # too. */
        bool is_comment = csv->field_count && csv->fields[0][0] == '#' && csv->field_count < PX;
        if (csv->field_count && !is_comment)
            TRY(is_heading(csv) ? place_columns(table, err) : read_row(table, err));
    }
    return table->capture->frame_count ||
           FAIL_DATA(err, "%s lists no cameras; align the photos, and export the table again",
                     table->capture->source);
}

/*
 * A georeferenced project writes longitude and latitude under the same headings. Its cameras then
 * seem to stand on one thin upright line, far from the origin.
 */
static bool check_not_geographic(const raw_capture *capture, mote_error *err)
{
    vec3 first = {0};
    double across = 0, up = 0;
    for (size_t i = 0, placed = 0; i < capture->frame_count; i++) {
        if (capture->frames[i].fault)
            continue;
        if (!placed++)
            first = capture->frames[i].stored.position;
        vec3 offset = vec3_sub(capture->frames[i].stored.position, first);
        across = fmax(across, portable_hypot(offset.x, offset.y));
        up = fmax(up, fabs(offset.z));
    }
    bool is_on_globe =
        fabs(first.x) <= 180 && fabs(first.y) <= 90 && portable_hypot(first.x, first.y) > 1;
    bool is_thin = across > 0 && across < 0.1 && up > 50 * across;
    return !is_on_globe || !is_thin ||
           FAIL_DATA(err,
                     "%s: x and y are longitude and latitude (near %.4f, %.4f), not lengths; "
                     "choose a local or projected coordinate system for the export",
                     capture->source, first.x, first.y);
}

static bool read_table(raw_capture *capture, finder *files, const char *folder, const char *poses,
                       mote_error *err)
{
    camera_table table = {.capture = capture};
    TRY(capture_set_source(capture, poses, err));
    TRY(photo_index_open(&table.photos, files, folder, capture->log, err));
    TRY(reader_open(&table.csv.reader, poses, REMEDY, err));
    bool ok = read_rows(&table, err) && check_not_geographic(capture, err);
    photo_index_close(&table.photos);
    reader_close(&table.csv.reader);
    return ok;
}

static bool recognise(const char *file, mote_error *read_error)
{
    csv_file csv = {0};
    TRY(reader_open(&csv.reader, file, "save it as UTF-8", read_error));
    bool found;
    bool ok = seek_heading(&csv, &found, read_error);
    reader_close(&csv.reader);
    return ok && found;
}

static bool find(finder *files, const char *folder, file_path *poses)
{
    folder_listing listing;
    finder_list_recognised(files, folder, ".csv", recognise, &listing);
    return finder_choose(files, folder, &listing, poses);
}

const layout_kind layout_realitycapture = {"realitycapture", find, read_table, ".csv", recognise};
