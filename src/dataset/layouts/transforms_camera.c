#include "dataset/layouts/transforms.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "dataset/layouts/colmap_model.h"
#include "formats/json.h"

#include <string.h>
#include <strings.h>

#define REMEDY "; correct it, or export the file again"

typedef struct camera_keys {
    const json_t *levels[2]; /* the frame, then the top level */
    const char *place;
} camera_keys;

static const json_t *look_up(const camera_keys *keys, const char *key)
{
    const json_t *value = json_member(keys->levels[0], key);
    return value ? value : json_member(keys->levels[1], key);
}

/* An absent value leaves *number alone. */
static bool to_number(const camera_keys *keys, const char *key, const json_t *value, double *number,
                      mote_error *err)
{
    return !value || json_to_real(value, number) ||
           FAIL_DATA(err, "%s: \"%s\" is not a number" REMEDY, keys->place, key);
}

static bool to_positive(const camera_keys *keys, const char *key, const json_t *value,
                        double *number, mote_error *err)
{
    TRY(to_number(keys, key, value, number, err));
    return !value || *number > 0 || !isfinite(*number) ||
           FAIL_DATA(err, "%s: \"%s\" is %g, but must be positive" REMEDY, keys->place, key,
                     *number);
}

typedef struct axis_names {
    const char *size, *centre, *degrees, *focal, *radians;
} axis_names;

static bool read_axis(const camera_keys *keys, const axis_names *names, stated_axis *axis,
                      mote_error *err)
{
    const json_t *centre = look_up(keys, names->centre);
    axis->has_centre = centre != NULL;
    TRY(to_number(keys, names->centre, centre, &axis->centre, err));
    TRY(to_positive(keys, names->size, look_up(keys, names->size), &axis->size, err));
    /* However a frame gives its focal length, that outranks every way at the top level. */
    for (size_t i = 0; i < 2; i++) {
        const json_t *degrees = json_member(keys->levels[i], names->degrees);
        const json_t *focal = json_member(keys->levels[i], names->focal);
        const json_t *radians = json_member(keys->levels[i], names->radians);
        if (degrees) {
            TRY(to_positive(keys, names->degrees, degrees, &axis->angle, err));
            axis->angle *= M_PI / 180;
            return true;
        }
        if (focal)
            return to_positive(keys, names->focal, focal, &axis->focal, err);
        if (radians)
            return to_positive(keys, names->radians, radians, &axis->angle, err);
    }
    return true;
}

/*
 * instant-ngp treats a flag as set whenever it is present, but nobody who writes "false" means
 * that.
 */
static bool is_set(const camera_keys *keys, const char *flag)
{
    const json_t *value = look_up(keys, flag);
    const char *word = json_string_value(value);
    double number;
    return value && !json_is_false(value) && !(word && strcasecmp(word, "false") == 0) &&
           !(json_to_real(value, &number) && number == 0);
}

static bool begins_with(const char *name, const char *start)
{
    return strncasecmp(name, start, strlen(start)) == 0;
}

static bool find_model(const camera_keys *keys, const colmap_camera_model **model, mote_error *err)
{
    const json_t *value = look_up(keys, "camera_model");
    const char *name = value ? json_string_value(value) : "OPENCV";
    if (!name)
        return FAIL_DATA(err, "%s: \"camera_model\" is not a name" REMEDY, keys->place);
    if (is_set(keys, "orthographic") || begins_with(name, "ORTHO"))
        return FAIL_DATA(err,
                         "%s: the camera is orthographic, so its rays do not meet in a point; use "
                         "perspective, fisheye or panoramic photos",
                         keys->place);
    if (begins_with(name, "OMNIDIRECTIONAL") || begins_with(name, "VR180"))
        return FAIL_DATA(err,
                         "%s: the camera model \"%.40s\" is half of a stereo panorama, whose rays "
                         "do not meet in a point; use the photos that it was made from",
                         keys->place, name);
    *model = colmap_find_camera_model(strcasecmp(name, "PERSPECTIVE") == 0 ? "OPENCV"
                                      : strcasecmp(name, "FISHEYE624") == 0
                                          ? "RAD_TAN_THIN_PRISM_FISHEYE"
                                          : name);
    if (*model && (*model)->lens != LENS_DIVISION && (*model)->lens != LENS_UNIFIED)
        return true;
    return FAIL_DATA(err, "%s: the camera model \"%.40s\" %s", keys->place, name,
                     *model ? "has no keys in this format; use COLMAP's own files"
                            : "is unknown; name one such as OPENCV, OPENCV_FISHEYE or "
                              "EQUIRECTANGULAR");
}

static lens_kind find_kind(const camera_keys *keys, const colmap_camera_model *model)
{
    if (is_set(keys, "latlong"))
        return LENS_EQUIRECTANGULAR;
    /* Despite the name, instant-ngp spaces the rows by the sine of their latitude. */
    if (is_set(keys, "equirectangular") && model->lens != LENS_EQUIRECTANGULAR)
        return LENS_EQUAL_AREA;
    if (look_up(keys, "ftheta_p0"))
        return LENS_F_THETA;
    return model->lens == LENS_PERSPECTIVE && is_set(keys, "is_fisheye") ? LENS_FISHEYE
                                                                         : model->lens;
}

static bool read_number(const camera_keys *keys, const char *key, double *number, mote_error *err)
{
    return to_number(keys, key, look_up(keys, key), number, err);
}

/* Each has a key of its own, and the first `listed` may come as distortion_params instead. */
static bool read_coefficients(const camera_keys *keys, const char *const *names, size_t listed,
                              double *values, mote_error *err)
{
    for (size_t level = 2; level-- > 0;) {
        const json_t *list = json_member(keys->levels[level], "distortion_params");
        if (list && json_array_size(list) != listed)
            return FAIL_DATA(err, "%s: \"distortion_params\" is not [k1, k2, k3, k4, %s]" REMEDY,
                             keys->place,
                             listed == 6 ? "p1, p2" : "k5, k6, p1, p2, s1, s2, s3, s4");
        for (size_t i = 0; names[i]; i++)
            TRY(to_number(keys, names[i], json_member(keys->levels[level], names[i]), &values[i],
                          err) &&
                to_number(keys, "distortion_params", json_array_get(list, i), &values[i], err));
    }
    return true;
}

static bool read_polynomial(const camera_keys *keys, const colmap_camera_model *model,
                            lens_model *lens, mote_error *err)
{
    static const char *const names[] = {"k1", "k2", "k3",  "k4",  "p1", "p2",
                                        "k5", "k6", "sx1", "sy1", NULL};
    double k[COUNT_OF(names)] = {0};
    TRY(read_coefficients(keys, names, 6, k, err));
    *lens = (lens_model){.radial = {k[0], k[1], k[2], k[3]}, .p1 = k[4], .p2 = k[5], lens->kind};
    if (lens->kind == LENS_FISHEYE) {
        lens->prism[0] = k[8];
        lens->prism[2] = k[9];
        /* Terms that only OpenSfM's fisheyes have, as "mote cells split" writes them. */
        return read_number(keys, "mote_k5", &lens->higher[0], err) &&
               read_number(keys, "mote_k6", &lens->higher[1], err) &&
               read_number(keys, "mote_sx2", &lens->prism[1], err) &&
               read_number(keys, "mote_sy2", &lens->prism[3], err);
    }
    if (strcmp(model->name, "FULL_OPENCV") == 0 || k[6] != 0 || k[7] != 0) {
        /* To nerfstudio k4 is a fourth radial term; in OpenCV's it starts the divisor. */
        lens->radial[3] = 0;
        memcpy(lens->divisor, (double[]){k[3], k[6], k[7]}, sizeof lens->divisor);
    }
    return true;
}

static bool read_fisheye_624(const camera_keys *keys, const colmap_camera_model *model,
                             lens_model *lens, mote_error *err)
{
    static const char *const names[] = {"k1", "k2", "k3", "k4", "k5", "k6", "p1",
                                        "p2", "s1", "s2", "s3", "s4", NULL};
    double values[COUNT_OF(names)] = {0};
    TRY(read_coefficients(keys, names, COUNT_OF(names) - 1, values, err));
    colmap_set_lens(model, values, lens);
    return true;
}

/* The polynomial takes pixels. Its linear term becomes the focal length, which scales with them. */
static bool read_f_theta(const camera_keys *keys, stated_intrinsics *intrinsics, mote_error *err)
{
    static const char *const names[] = {"ftheta_p0", "ftheta_p1", "ftheta_p2", "ftheta_p3",
                                        "ftheta_p4"};
    double *terms = intrinsics->lens.shape;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        TRY(read_number(keys, names[i], &terms[i], err));
    if (terms[1] <= 0 && isfinite(terms[1]))
        return FAIL_DATA(err, "%s: \"ftheta_p1\" must be positive" REMEDY, keys->place);
    double focal = intrinsics->x.focal = intrinsics->y.focal = 1 / terms[1];
    intrinsics->x.angle = intrinsics->y.angle = 0;
    for (size_t i = 1; i < COUNT_OF(names); i++)
        terms[i] *= portable_pow(focal, (double)i);
    return true;
}

static bool read_lens(const camera_keys *keys, const colmap_camera_model *model,
                      stated_intrinsics *intrinsics, mote_error *err)
{
    lens_model *lens = &intrinsics->lens;
    if (lens->kind == LENS_F_THETA)
        TRY(read_f_theta(keys, intrinsics, err));
    else if (lens->kind == LENS_FIELD_OF_VIEW)
        TRY(read_number(keys, "omega", &lens->shape[0], err));
    else if (lens->kind == LENS_FISHEYE_624)
        TRY(read_fisheye_624(keys, model, lens, err));
    else
        TRY(read_polynomial(keys, model, lens, err));
    TRY(read_number(keys, "mote_skew", &lens->skew, err));
    const char *circle = "fisheye_crop_radius";
    return lens->kind == LENS_PERSPECTIVE ||
           to_positive(keys, circle, look_up(keys, circle), &lens->crop_radius, err);
}

static bool read_intrinsics(const camera_keys *keys, stated_intrinsics *intrinsics, mote_error *err)
{
    static const axis_names x = {"w", "cx", "x_fov", "fl_x", "camera_angle_x"};
    static const axis_names y = {"h", "cy", "y_fov", "fl_y", "camera_angle_y"};
    const colmap_camera_model *model = NULL;
    TRY(find_model(keys, &model, err));
    intrinsics->lens = (lens_model){.kind = find_kind(keys, model)};
    if (lens_is_panoramic(&intrinsics->lens)) {
        TRY(to_positive(keys, x.size, look_up(keys, x.size), &intrinsics->x.size, err) &&
            to_positive(keys, y.size, look_up(keys, y.size), &intrinsics->y.size, err));
    } else {
        TRY(read_axis(keys, &x, &intrinsics->x, err) && read_axis(keys, &y, &intrinsics->y, err) &&
            read_lens(keys, model, intrinsics, err));
        if (intrinsics->x.focal + intrinsics->x.angle + intrinsics->y.focal + intrinsics->y.angle ==
            0)
            return FAIL_DATA(err,
                             "%s: there is no focal length; add \"fl_x\" or \"camera_angle_x\"",
                             keys->place);
    }
    return true;
}

/* Rows of four numbers, or those rows run together. */
static bool read_matrix(const json_t *matrix, double numbers[16])
{
    size_t size = json_array_size(matrix);
    bool is_flat = size == 12 || size == 16;
    TRY(is_flat || size == 3 || size == 4);
    for (size_t i = 0; i < (is_flat ? size : 4 * size); i++) {
        const json_t *item = json_array_get(matrix, is_flat ? i : i / 4);
        TRY(is_flat || json_array_size(item) == 4);
        TRY(json_to_real(is_flat ? item : json_array_get(item, i % 4), &numbers[i]));
    }
    return true;
}

static bool read_pose(const camera_keys *keys, capture_frame *frame, mote_error *err)
{
    const json_t *matrix = json_member(keys->levels[0], "transform_matrix");
    if (!matrix)
        matrix = json_member(keys->levels[0], "transform_matrix_start");
    double m[16] = {0};
    if (!read_matrix(matrix, m))
        return FAIL_DATA(err, "%s: \"transform_matrix\" is %s" REMEDY, keys->place,
                         matrix ? "not 3 or 4 rows of 4 numbers" : "missing");
    double last_row = fabs(m[12]) + fabs(m[13]) + fabs(m[14]);
    if (last_row > 1e-4 && isfinite(last_row))
        return FAIL_DATA(err,
                         "%s: the last row of \"transform_matrix\" is not 0 0 0 1; if the matrix "
                         "is written by columns, transpose it",
                         keys->place);
    frame->fault = capture_set_opengl_pose(frame, m);
    return true;
}

bool transforms_read_camera(const json_t *top, const json_t *entry, const char *place,
                            capture_frame *frame, mote_error *err)
{
    camera_keys keys = {{entry, top}, place};
    TRY(read_pose(&keys, frame, err) && read_intrinsics(&keys, &frame->intrinsics, err));
    if (!frame->fault)
        frame->fault = capture_check_intrinsics(&frame->intrinsics);
    frame->has_black_border = is_set(&keys, "mote_black_border");
    frame->mask_is_upright = is_set(&keys, "mote_upright_mask");
    return true;
}
