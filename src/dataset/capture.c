#include "dataset/capture.h"

#include "base/alloc.h"
#include "base/vfs.h"
#include "formats/ply.h"

#include <inttypes.h>
#include <string.h>

void capture_free_frame(capture_frame *frame)
{
    free(frame->name);
    free(frame->file);
    free(frame->mask);
    free(frame->depth);
    free(frame->confidence);
}

void capture_free(raw_capture *capture)
{
    for (size_t i = 0; i < capture->frame_count; i++)
        capture_free_frame(&capture->frames[i]);
    free(capture->frames);
    for (size_t i = 0; i < capture->missing_count; i++)
        free(capture->missing_names[i]);
    free(capture->missing_names);
    folder_listing_free(&capture->failed);
    free(capture->first_fault);
    text_free(&capture->failed_notice);
    free(capture->points);
    free(capture->source);
    *capture = (raw_capture){0};
}

bool capture_check_count(const char *file, uint64_t count, uint64_t limit, const char *things,
                         mote_error *err)
{
    return count <= limit ||
           FAIL_DATA(err, "%s has more than the limit of %" PRIu64 " %s; keep fewer of them", file,
                     limit, things);
}

bool capture_set_source(raw_capture *capture, const char *file, mote_error *err)
{
    free(capture->source);
    capture->source = copy_string(file, err);
    return capture->source != NULL;
}

bool capture_tidy_name(file_path *tidy, const char *name)
{
    while (name[0] == '.' && (name[1] == '/' || name[1] == '\\'))
        name += 1 + strspn(name + 1, "/\\");
    mote_error ignored;
    TRY(path_format(tidy, &ignored, "%s", name));
    for (char *at = strchr(tidy->text, '\\'); at; at = strchr(at, '\\'))
        *at = '/';
    return true;
}

bool capture_add_frame(raw_capture *capture, const capture_frame *frame, const char *name,
                       const char *file, mote_error *err)
{
    capture_frame *frames = grow_array(capture->frames, &capture->frame_capacity,
                                       capture->frame_count + 1, sizeof *frames, err);
    TRY(frames);
    capture->frames = frames;
    capture_frame *added = &frames[capture->frame_count++];
    *added = *frame;
    added->name = copy_string(name, err);
    added->file = copy_string(file, err);
    added->mask = added->depth = added->confidence = NULL;
    return added->name && added->file;
}

bool capture_set_mask(capture_frame *frame, const char *file, mote_error *err)
{
    free(frame->mask);
    frame->mask = copy_string(file, err);
    return frame->mask != NULL;
}

bool capture_set_depth(raw_capture *capture, const char *depth, const char *confidence,
                       mote_error *err)
{
    capture_frame *frame = &capture->frames[capture->frame_count - 1];
    if (!path_is_file(depth))
        return true;
    TRY(frame->depth = copy_string(depth, err));
    if (confidence && path_is_file(confidence))
        TRY(frame->confidence = copy_string(confidence, err));
    return true;
}

bool capture_has_any_photo(const raw_capture *capture)
{
    for (size_t i = 0; i < capture->frame_count; i++)
        if (capture->frames[i].found)
            return true;
    return false;
}

position_list capture_camera_positions(const raw_capture *capture)
{
    return (position_list){&capture->frames->stored.position, sizeof *capture->frames,
                           capture->frame_count};
}

bool capture_add_point(raw_capture *capture, const double position[3], const uint8_t colour[3],
                       mote_error *err)
{
    dataset_point point = {{position[0], position[1], position[2]},
                           {colour[0], colour[1], colour[2]}};
    if (!capture_is_in_range(point.position)) {
        capture->bad_point_count++;
        return true;
    }
    dataset_point *points = grow_array(capture->points, &capture->point_capacity,
                                       capture->point_count + 1, sizeof *points, err);
    TRY(points);
    capture->points = points;
    points[capture->point_count++] = point;
    return true;
}

static bool find_columns(const ply_file *ply, const char *const names[3], int columns[3])
{
    for (int i = 0; i < 3; i++) {
        columns[i] = ply_column(ply, names[i]);
        TRY(columns[i] >= 0);
    }
    return true;
}

/* Floats run from 0 to 1, except from writers that store 0 to 255 in them. */
static void convert_colour(const ply_type *type, const double stored[3], uint8_t colour[3])
{
    double scale = type->size == 2 ? 1 / 257.0 : 1;
    if (type->is_real && fmax(stored[0], fmax(stored[1], stored[2])) < 1.5)
        scale = 255;
    for (int c = 0; c < 3; c++)
        colour[c] = (uint8_t)lround(fmin(fmax(stored[c] * scale, 0), 255));
}

/* A file of splats holds each colour as the coefficient of the constant harmonic. */
static void convert_harmonics(const double stored[3], uint8_t colour[3])
{
    for (int c = 0; c < 3; c++)
        colour[c] = (uint8_t)lround(255 * fmin(fmax(0.5 + stored[c] / (2 * sqrt(M_PI)), 0), 1));
}

static bool add_vertices(raw_capture *capture, ply_file *ply, mote_error *err)
{
    static const char *const axes[3] = {"x", "y", "z"};
    static const char *const channels[][3] = {{"red", "green", "blue"},
                                              {"r", "g", "b"},
                                              {"diffuse_red", "diffuse_green", "diffuse_blue"}};
    static const char *const harmonics[3] = {"f_dc_0", "f_dc_1", "f_dc_2"};
    int at[3], rgb[3];
    if (!find_columns(ply, axes, at))
        return FAIL_DATA(err, "%s has no properties x, y and z; export it as a point cloud",
                         ply->reader.file.name.text);
    bool coloured = false;
    for (size_t i = 0; i < COUNT_OF(channels) && !coloured; i++)
        coloured = find_columns(ply, channels[i], rgb);
    bool has_harmonics =
        !coloured && !capture->is_first_edition && find_columns(ply, harmonics, rgb);

    TRY(capture_check_count(ply->reader.file.name.text, ply->vertex->count, CAPTURE_MAX_POINTS,
                            "points", err));
    for (uint64_t i = 0; i < ply->vertex->count; i++) {
        double row[PLY_MAX_PROPERTIES];
        TRY(ply_read_vertex(ply, row, err));
        uint8_t colour[3] = {128, 128, 128};
        if (coloured)
            convert_colour(ply->vertex->properties[rgb[0]].type,
                           (double[]){row[rgb[0]], row[rgb[1]], row[rgb[2]]}, colour);
        else if (has_harmonics)
            convert_harmonics((double[]){row[rgb[0]], row[rgb[1]], row[rgb[2]]}, colour);
        TRY(capture_add_point(capture, (double[]){row[at[0]], row[at[1]], row[at[2]]}, colour,
                              err));
    }
    return true;
}

bool capture_read_points(raw_capture *capture, const char *file, mote_error *err)
{
    ply_file *ply = ply_open(file, err);
    bool ok = ply && add_vertices(capture, ply, err);
    ply_close(&ply);
    return ok;
}
