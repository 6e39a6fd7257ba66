/*
 * Writes photos of a textured site to FOLDER/images, and their true cameras to FOLDER/sparse/0.
 * usage: photograph-site KIND FOLDER COUNT WIDTH [SEED]
 *
 *     room        a ball in a room, from a ring
 *     fisheye     the same through a lens of 170 degrees
 *     panorama    the same in all directions
 *     zoom        the same while the lens zooms
 *     tagged      the same as JPEG files, whose EXIF tells of it
 *     jumpy       the same with a very different focal length for each photo
 *     turntable   a ball that turns once, in a room that does not, with masks of the ball
 *     rounds      the same twice, from two heights, on a tripod that wobbles
 *     dolly       the same while the camera rises all the time
 *     turn        the room from one spot
 *     still       the same without turning
 *     blank       a grey wall
 *     survey      hills, from strips of a flight that looks down
 *     circuit     hills, from one wide circle
 */
#include "base/alloc.h"
#include "base/file.h"
#include "base/folder.h"
#include "base/random.h"
#include "base/thread.h"
#include "formats/image.h"
#include "geometry/camera.h"
#include "geometry/quaternion.h"

#include <stdio.h>
#include <string.h>

typedef enum site_kind {
    ROOM,
    FISHEYE,
    PANORAMA,
    ZOOM,
    TAGGED,
    JUMPY,
    TURNTABLE,
    ROUNDS,
    DOLLY,
    TURN,
    STILL,
    BLANK,
    SURVEY,
    CIRCUIT,
    KINDS,
} site_kind;

static const char *const names[] = {"room",  "fisheye",   "panorama", "zoom",   "tagged",
                                    "jumpy", "turntable", "rounds",   "dolly",  "turn",
                                    "still", "blank",     "survey",   "circuit"};

#define HALF_ROOM 4.0
#define BALL_RADIUS 0.8
#define SPACING 0.7 /* of a flight's photos */

typedef struct site {
    site_kind kind;
    const char *folder;
    uint32_t count, width, seed;
} site;

static double lattice_value(int64_t x, int64_t y, int64_t z, uint64_t seed)
{
    uint64_t bits = (uint64_t)(x * 73856093 + y * 19349663 + z * 83492791) + seed * 1000003;
    bits = (bits ^ bits >> 15) * UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 32) * UINT64_C(0x9e3779b97f4a7c15);
    return (double)(bits >> 48) / 65536 - 0.5;
}

static double noise(vec3 at, uint64_t seed)
{
    vec3 low = {floor(at.x), floor(at.y), floor(at.z)}, t = vec3_sub(at, low);
    double sum = 0;
    for (int corner = 0; corner < 8; corner++) {
        int x = corner & 1, y = corner >> 1 & 1, z = corner >> 2;
        sum += (x ? t.x : 1 - t.x) * (y ? t.y : 1 - t.y) * (z ? t.z : 1 - t.z) *
               lattice_value((int64_t)low.x + x, (int64_t)low.y + y, (int64_t)low.z + z, seed);
    }
    return sum;
}

static double texture(vec3 at, double grain, uint64_t seed)
{
    double sum = 0.5;
    for (int octave = 0; octave < 3; octave++, grain *= 2.1)
        sum += 0.5 * noise(vec3_scale(at, 1 / grain), 3 * seed + (uint64_t)octave);
    return sum;
}

static bool has_turntable(const site *place)
{
    return place->kind >= TURNTABLE && place->kind <= DOLLY;
}

static double angle_at(const site *place, uint32_t index)
{
    uint32_t per_turn = has_turntable(place) ? place->count : MAX(place->count, 24);
    return (place->kind == ROUNDS ? 4 : 2) * M_PI * index / per_turn;
}

static double zoom_at(const site *place, uint32_t index)
{
    if (place->kind == JUMPY)
        return pow(2, random_uniform(7, index));
    return place->kind == ZOOM || place->kind == TAGGED ? 1 + 0.025 * index : 1;
}

static camera camera_at(const site *place, uint32_t index)
{
    uint32_t height = place->kind == PANORAMA ? place->width / 2 : place->width * 3 / 4;
    uint32_t strip_length = (uint32_t)ceil(sqrt(place->count)), strip = index / strip_length;
    double angle = angle_at(place, index);
    vec3 shake = vec3_scale(
        (vec3){random_normal(1, index), random_normal(2, index), random_normal(3, index)}, 0.08);
    vec3 eye = vec3_add((vec3){2.5 * cos(angle), 2.5 * sin(angle), 0.8}, shake), target = shake,
         up = {0, 0, 1};
    if (place->kind == TURN || place->kind == STILL) {
        eye = (vec3){2, 0, 0};
        target = place->kind == TURN ? (vec3){2 + cos(angle), sin(angle), shake.z} : (vec3){0};
    } else if (has_turntable(place)) {
        eye = vec3_sub(eye, shake);
        eye.z += place->kind == DOLLY                                 ? 0.1 * index
                 : place->kind == ROUNDS && 2 * index >= place->count ? 0.5
                                                                      : 0;
        target = vec3_scale(shake, place->kind == ROUNDS ? 0.15 : 0);
    } else if (place->kind == SURVEY) {
        uint32_t along = strip % 2 ? strip_length - 1 - index % strip_length : index % strip_length;
        eye = vec3_add((vec3){1.5 * SPACING * strip, SPACING * along, 4}, shake);
        target = (vec3){eye.x + 2 * shake.y, eye.y + 2 * shake.z, 0};
        up = (vec3){0, strip % 2 ? -1 : 1, 0};
    } else if (place->kind == CIRCUIT) {
        vec3 outward = {cos(angle), sin(angle), 0};
        target = vec3_scale(outward, SPACING * MAX(place->count, 24) / (2 * M_PI));
        eye = vec3_add(vec3_add_scaled(target, outward, 2), vec3_add(shake, (vec3){0, 0, 3.5}));
    }
    camera cam = camera_looking_at(eye, target, up, 0.9, place->width, height);
    cam.fx = cam.fy = cam.fx * zoom_at(place, index);
    if (place->kind == FISHEYE || place->kind == PANORAMA)
        cam.fx = cam.fy = place->width / (place->kind == FISHEYE ? 2.37 : 2 * M_PI);
    return cam;
}

static vec3 ray_through(const site *place, const camera *cam, double x, double y)
{
    double u = (x - cam->cx) / cam->fx, v = (y - cam->cy) / cam->fy, angle = hypot(u, v) + 1e-12;
    if (place->kind == PANORAMA)
        return (vec3){cos(v) * sin(u), sin(v), cos(v) * cos(u)};
    if (place->kind == FISHEYE)
        return (vec3){u * sin(angle) / angle, v * sin(angle) / angle, cos(angle)};
    return vec3_unit((vec3){u, v, 1});
}

static vec3 meet_hills(vec3 eye, vec3 way)
{
    vec3 at = vec3_add_scaled(eye, way, -eye.z / way.z);
    for (int step = 0; step < 8; step++)
        at = vec3_add_scaled(eye, way,
                             (0.2 * (sin(at.x) + sin(0.8 * at.y + 0.3 * at.x)) - eye.z) / way.z);
    return at;
}

static vec3 meet_walls(vec3 eye, vec3 way)
{
    double x = (copysign(HALF_ROOM, way.x) - eye.x) / way.x,
           y = (copysign(HALF_ROOM, way.y) - eye.y) / way.y;
    return vec3_add_scaled(eye, way,
                           fmin(fmin(x, y), (copysign(HALF_ROOM / 2, way.z) - eye.z) / way.z));
}

static vec3 turned(vec3 v, double angle)
{
    return (vec3){v.x * cos(angle) - v.y * sin(angle), v.x * sin(angle) + v.y * cos(angle), v.z};
}

static double brightness(const site *place, uint32_t index, const camera *cam, vec3 ray,
                         bool *is_ball)
{
    vec3 eye = cam->position, way = camera_to_world(cam, ray);
    double grain = 2.5 / cam->fx * zoom_at(place, index); /* at a distance of 1 */
    if (place->kind == BLANK)
        return 0.5;
    if (place->kind == SURVEY || place->kind == CIRCUIT)
        return texture(meet_hills(eye, way), 5 * grain, place->seed);
    double along = -vec3_dot(eye, way);
    double inside = BALL_RADIUS * BALL_RADIUS - vec3_dot(eye, eye) + along * along;
    *is_ball = inside > 0 && along > 0;
    if (*is_ball)
        return texture(vec3_add_scaled(eye, way, along - sqrt(inside)), 2.5 * grain, place->seed);
    double back = has_turntable(place) ? -angle_at(place, index) : 0;
    return texture(meet_walls(turned(eye, back), turned(way, back)), 6 * grain, place->seed);
}

static bool save(const site *place, const char *kind, size_t index, const image *picture,
                 mote_error *err)
{
    file_path file;
    return path_format(&file, err, "%s/%s/%u-%04zu.png", place->folder, kind, place->seed, index) &&
           image_write_png(file.text, picture, err);
}

/* Its EXIF has only the equivalent focal length on film, in whole millimetres. */
static bool save_tagged(const site *place, size_t index, const camera *cam, const image *picture,
                        mote_error *err)
{
    char head[] = "\xff\xd8\xff\xe1\0\64Exif\0\0MM\0*\0\0\0\10"
                  "\0\1\x87\x69\0\4\0\0\0\1\0\0\0\32\0\0\0\0"
                  "\0\1\xa4\5\0\3\0\0\0\1\0?\0\0\0\0\0";
    *(char *)memchr(head, '?', sizeof head) =
        (char)lround(hypot(36, 24) * cam->fx / hypot(cam->width, cam->height));
    text_buffer plain = {0}, tagged = {0};
    file_path file;
    bool ok = image_encode_jpeg(picture, 98, &plain, err);
    if (ok) {
        text_add_bytes(&tagged, head, sizeof head);
        text_add_bytes(&tagged, plain.data + 2, plain.length - 2);
    }
    ok = ok && text_check(&tagged, err) &&
         path_format(&file, err, "%s/images/%u-%04zu.jpg", place->folder, place->seed, index) &&
         file_write_all(file.text, tagged.data, tagged.length, err);
    text_free(&plain);
    text_free(&tagged);
    return ok;
}

static bool photograph(void *user, size_t index, mote_error *err)
{
    const site *place = user;
    camera cam = camera_at(place, (uint32_t)index);
    image photo = {0}, mask = {0};
    bool ok = image_create(&photo, cam.width, cam.height, err) &&
              image_create(&mask, cam.width, cam.height, err);
    for (size_t i = 0; ok && i < (size_t)cam.width * cam.height; i++) {
        size_t row = i / cam.width;
        bool is_ball = false;
        double value = brightness(
            place, (uint32_t)index, &cam,
            ray_through(place, &cam, (double)(i % cam.width) + 0.5, (double)row + 0.5), &is_ball);
        memset(photo.pixels + 4 * i,
               sample_to_byte((float)value + 0.008F * random_uniform(index, i)), 3);
        memset(mask.pixels + 4 * i, is_ball ? UINT8_MAX : 0, 3);
    }
    ok = ok &&
         (place->kind == TAGGED ? save_tagged(place, index, &cam, &photo, err)
                                : save(place, "images", index, &photo, err)) &&
         (place->kind != TURNTABLE || save(place, "masks", index, &mask, err));
    image_free(&photo);
    image_free(&mask);
    return ok;
}

static bool write_text(const site *place, const char *name, text_buffer *text, mote_error *err)
{
    file_path file;
    bool ok = path_join(&file, place->folder, name, err) &&
              file_write_all(file.text, text_string(text), text->length, err);
    text_free(text);
    return ok;
}

static bool write_truth(const site *place, mote_error *err)
{
    text_buffer cameras = {0}, images = {0}, points = {0};
    for (uint32_t i = 0; i < place->count; i++) {
        camera cam = camera_at(place, i);
        quaternion turn =
            quaternion_conjugate(quaternion_of_axes(cam.right, cam.down, cam.forward));
        vec3 shift = camera_point(&cam, (vec3){0});
        if (place->kind == PANORAMA)
            text_add(&cameras, "%u EQUIRECTANGULAR %u %u %u %u\n", i + 1, cam.width, cam.height,
                     cam.width, cam.height);
        else
            text_add(&cameras, "%u %s %u %u %g %g %g\n", i + 1,
                     place->kind == FISHEYE ? "SIMPLE_FISHEYE" : "SIMPLE_PINHOLE", cam.width,
                     cam.height, cam.fx, cam.cx, cam.cy);
        text_add(&images, "%u %.9g %.9g %.9g %.9g %.9g %.9g %.9g %u %u-%04u.%s\n\n", i + 1, turn.w,
                 turn.v.x, turn.v.y, turn.v.z, shift.x, shift.y, shift.z, i + 1, place->seed, i,
                 place->kind == TAGGED ? "jpg" : "png");
    }
    return write_text(place, "sparse/0/cameras.txt", &cameras, err) &&
           write_text(place, "sparse/0/images.txt", &images, err) &&
           write_text(place, "sparse/0/points3D.txt", &points, err);
}

static bool make_folder(const site *place, const char *name, mote_error *err)
{
    file_path folder;
    return path_join(&folder, place->folder, name, err) && folder_create(folder.text, err);
}

int main(int argc, char **argv)
{
    site place = {0};
    while (argc >= 5 && place.kind < KINDS && strcmp(argv[1], names[place.kind]) != 0)
        place.kind++;
    if (argc < 5 || place.kind == KINDS) {
        fputs("usage: photograph-site KIND FOLDER COUNT WIDTH [SEED]\n", stderr);
        return 2;
    }
    place = (site){place.kind, argv[2], (uint32_t)strtoul(argv[3], NULL, 10),
                   (uint32_t)strtoul(argv[4], NULL, 10),
                   argc > 5 ? (uint32_t)strtoul(argv[5], NULL, 10) : 0};
    mote_error err;
    if (make_folder(&place, "images", &err) && make_folder(&place, "sparse/0", &err) &&
        (place.kind != TURNTABLE || make_folder(&place, "masks", &err)) &&
        parallel_for(place.count, photograph, &place, &err) && write_truth(&place, &err))
        return 0;
    fprintf(stderr, "photograph-site: %s\n", err.message);
    return 1;
}
