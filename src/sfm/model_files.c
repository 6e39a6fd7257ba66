#include "sfm/model_files.h"

#include "base/alloc.h"

#include <string.h>

#define CAMERAS_FILE "cameras.bin"
#define IMAGES_FILE "images.bin"
#define POINTS_FILE "points3D.bin"

enum {
    FLUSH_SIZE = 1 << 20,
    SIGHTING_SIZE = 24,  /* in an image: x, y and a point's id */
    TRACK_ITEM_SIZE = 8, /* an image's id, and a place in its list */
};

/* Its failure is kept until it is finished. */
typedef struct model_writer {
    output_file file;
    text_buffer bytes;
    bool ok;
    mote_error *err;
} model_writer;

static bool writer_open(model_writer *out, const char *folder, const char *name, mote_error *err)
{
    file_path path;
    *out = (model_writer){.ok = true, .err = err};
    return path_join(&path, folder, name, err) && output_open(&out->file, path.text, err);
}

static void flush(model_writer *out)
{
    out->ok = out->ok && text_check(&out->bytes, out->err) &&
              output_write(&out->file, out->bytes.data, out->bytes.length, out->err);
    out->bytes.length = 0;
}

static bool writer_finish(model_writer *out)
{
    flush(out);
    text_free(&out->bytes);
    return output_finish(&out->file, out->ok, out->err);
}

static void put_bytes(model_writer *out, const void *bytes, size_t size)
{
    text_add_bytes(&out->bytes, bytes, size);
    if (out->bytes.length >= FLUSH_SIZE)
        flush(out);
}

static void put_unsigned(model_writer *out, uint64_t value, size_t size)
{
    uint8_t bytes[sizeof value];
    for (size_t i = 0; i < size; i++)
        bytes[i] = (uint8_t)(value >> 8 * i);
    put_bytes(out, bytes, size);
}

static void put_real(model_writer *out, double value)
{
    uint64_t bits;
    memcpy(&bits, &value, sizeof bits);
    put_unsigned(out, bits, sizeof bits);
}

static void put_vec3(model_writer *out, vec3 v)
{
    put_real(out, v.x);
    put_real(out, v.y);
    put_real(out, v.z);
}

/* The rotation is from the world's axes to the camera's. */
static void put_pose(model_writer *out, quaternion rotation, vec3 centre)
{
    double scale = 1 / sqrt(quaternion_dot(rotation, rotation));
    put_real(out, rotation.w * scale);
    put_vec3(out, vec3_scale(rotation.v, scale));
    put_vec3(out, vec3_scale(quaternion_rotate(rotation, centre), -1));
}

static bool is_in_use(const reconstruction *scene, uint32_t number)
{
    for (uint32_t i = 0; i < scene->photo_count; i++)
        if (scene->photos[i].is_placed && scene->photos[i].camera == number)
            return true;
    return false;
}

static bool write_cameras(const reconstruction *scene, const char *folder, mote_error *err)
{
    model_writer out;
    TRY(writer_open(&out, folder, CAMERAS_FILE, err));
    uint32_t count = 0;
    for (uint32_t i = 0; i < scene->camera_count; i++)
        count += is_in_use(scene, i);
    put_unsigned(&out, count, 8);
    for (uint32_t i = 0; i < scene->camera_count; i++) {
        const intrinsics *cam = &scene->cameras[i];
        if (!is_in_use(scene, i))
            continue;
        put_unsigned(&out, i + 1, 4);
        put_unsigned(&out, colmap_camera_model_number(cam->model), 4);
        put_unsigned(&out, cam->width, 8);
        put_unsigned(&out, cam->height, 8);
        double parameters[COLMAP_MAX_PARAMETERS];
        intrinsics_list_parameters(cam, parameters);
        for (size_t k = 0; k < cam->model->parameter_count; k++)
            put_real(&out, parameters[k]);
    }
    return writer_finish(&out);
}

/* Each feature's entry comes as its point's id, or zero, and leaves as its place in the list. */
static bool write_images(const reconstruction *scene, uint32_t *entries, const char *folder,
                         mote_error *err)
{
    model_writer out;
    TRY(writer_open(&out, folder, IMAGES_FILE, err));
    put_unsigned(&out, reconstruction_placed_count(scene), 8);
    for (uint32_t i = 0; i < scene->photo_count; i++) {
        const sfm_photo *photo = &scene->photos[i];
        if (!photo->is_placed)
            continue;
        put_unsigned(&out, i + 1, 4);
        put_pose(&out, rotation_quaternion(photo->pose.rotation), photo->pose.centre);
        put_unsigned(&out, photo->camera + 1, 4);
        put_bytes(&out, photo->name, strlen(photo->name) + 1);
        uint32_t *own = entries + photo->first_feature, count = 0;
        for (uint32_t k = 0; k < photo->feature_count; k++)
            count += own[k] != 0;
        put_unsigned(&out, count, 8);
        for (uint32_t k = 0, place = 0; k < photo->feature_count; k++) {
            if (!own[k])
                continue;
            put_real(&out, photo->features[k].x);
            put_real(&out, photo->features[k].y);
            put_unsigned(&out, own[k], 8);
            own[k] = place++;
        }
    }
    return writer_finish(&out);
}

static void put_point(model_writer *out, const reconstruction *scene, const track *seen,
                      const uint32_t *places)
{
    double colour[3] = {0}, error = 0;
    for (const observation *by = seen->observations; by < seen->observations + seen->length; by++) {
        for (size_t channel = 0; channel < 3; channel++)
            colour[channel] += observed_feature(scene, *by)->colour[channel];
        error += reprojection_error(scene, *by, seen->point);
    }
    put_vec3(out, seen->point);
    for (size_t channel = 0; channel < 3; channel++)
        put_unsigned(out, (uint64_t)lround(colour[channel] / seen->length), 1);
    put_real(out, error / seen->length);
    put_unsigned(out, seen->length, 8);
    for (const observation *by = seen->observations; by < seen->observations + seen->length; by++) {
        put_unsigned(out, by->photo + 1, 4);
        put_unsigned(out, places[feature_number(scene, *by)], 4);
    }
}

static bool write_points(const reconstruction *scene, const uint32_t *places, const char *folder,
                         mote_error *err)
{
    model_writer out;
    TRY(writer_open(&out, folder, POINTS_FILE, err));
    put_unsigned(&out, scene->track_count, 8);
    for (uint32_t i = 0; i < scene->track_count; i++) {
        put_unsigned(&out, i + 1, 8);
        put_point(&out, scene, &scene->tracks[i], places);
    }
    return writer_finish(&out);
}

bool model_files_write(const reconstruction *scene, const char *folder, mote_error *err)
{
    uint32_t *entries = reconstruction_number_features(scene, 2, err);
    bool ok = entries && write_cameras(scene, folder, err) &&
              write_images(scene, entries, folder, err) &&
              write_points(scene, entries, folder, err);
    free(entries);
    return ok;
}

bool model_files_are_in(const char *folder)
{
    file_path file;
    mote_error ignored;
    return path_join(&file, folder, IMAGES_FILE, &ignored) && path_is_file(file.text);
}

static bool copy_bytes(file_reader *in, model_writer *out, uint64_t size, uint8_t *last)
{
    for (uint8_t piece[256]; size;) {
        size_t part = MIN(size, sizeof piece);
        TRY(reader_bytes(in, piece, part, out->err));
        put_bytes(out, piece, part);
        *last = piece[part - 1];
        size -= part;
    }
    return true;
}

static bool copy_list(file_reader *in, model_writer *out, uint64_t item_size)
{
    uint64_t count;
    TRY(reader_unsigned(in, 8, &count, out->err));
    put_unsigned(out, count, 8);
    return copy_bytes(in, out, size_mul(count, item_size), &(uint8_t){0});
}

static bool move_image(file_reader *in, model_writer *out, const similarity *transform)
{
    double stated[7];
    uint8_t letter;
    TRY(copy_bytes(in, out, 4, &letter) && reader_doubles(in, stated, COUNT_OF(stated), out->err));
    quaternion rotation = {stated[0], vec3_of(stated + 1)};
    vec3 centre =
        quaternion_rotate(quaternion_conjugate(rotation), vec3_scale(vec3_of(stated + 4), -1));
    put_pose(out, quaternion_product(rotation, quaternion_conjugate(transform->rotation)),
             similarity_point(transform, centre));
    TRY(copy_bytes(in, out, 4, &letter));
    do
        TRY(copy_bytes(in, out, 1, &letter));
    while (letter);
    return copy_list(in, out, SIGHTING_SIZE);
}

static bool move_point(file_reader *in, model_writer *out, const similarity *transform)
{
    const size_t colour_and_error = 3 + 8;
    double position[3];
    TRY(copy_bytes(in, out, 8, &(uint8_t){0}) && reader_doubles(in, position, 3, out->err));
    put_vec3(out, similarity_point(transform, vec3_of(position)));
    return copy_bytes(in, out, colour_and_error, &(uint8_t){0}) &&
           copy_list(in, out, TRACK_ITEM_SIZE);
}

static bool move_records(const char *from, const char *to, const char *name,
                         bool (*move)(file_reader *, model_writer *, const similarity *),
                         const similarity *transform, mote_error *err)
{
    file_path path;
    file_reader in;
    model_writer out;
    uint64_t count;
    TRY(path_join(&path, from, name, err) && reader_open(&in, path.text, "remove its folder", err));
    bool ok = reader_unsigned(&in, 8, &count, err) && writer_open(&out, to, name, err);
    if (ok) {
        put_unsigned(&out, count, 8);
        for (uint64_t i = 0; out.ok && i < count; i++)
            out.ok = move(&in, &out, transform) && out.ok;
        ok = writer_finish(&out);
    }
    reader_close(&in);
    return ok;
}

bool model_files_move(const char *from, const char *to, const similarity *transform,
                      mote_error *err)
{
    file_path cameras, copy;
    return path_join(&cameras, from, CAMERAS_FILE, err) &&
           path_join(&copy, to, CAMERAS_FILE, err) && file_copy(cameras.text, copy.text, err) &&
           move_records(from, to, IMAGES_FILE, move_image, transform, err) &&
           move_records(from, to, POINTS_FILE, move_point, transform, err);
}
