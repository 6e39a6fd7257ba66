#include "dataset/transforms_camera.h"

#include "base/alloc.h"

#include <strings.h>

#define REMEDY "; correct it, or export the file again"

typedef struct camera_keys {
    const json_t *levels[2]; /* the frame, then the top level */
    const char *place;
} camera_keys;

static const json_t *member(const json_t *object, const char *key)
{
    const json_t *value = json_object_get(object, key);
    return json_is_null(value) ? NULL : value;
}

static const json_t *look_up(const camera_keys *keys, const char *key)
{
    const json_t *value = member(keys->levels[0], key);
    return value ? value : member(keys->levels[1], key);
}

/* An absent value leaves *number alone. */
static bool to_number(const camera_keys *keys, const char *key, const json_t *value, double *number,
                      mote_error *err)
{
    if (value && !json_is_number(value))
        return FAIL_DATA(err, "%s: \"%s\" is not a number" REMEDY, keys->place, key);
    *number = value ? json_number_value(value) : *number;
    return true;
}

static bool to_positive(const camera_keys *keys, const char *key, const json_t *value,
                        double *number, mote_error *err)
{
    TRY(to_number(keys, key, value, number, err));
    return !value || *number > 0 ||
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
        const json_t *degrees = member(keys->levels[i], names->degrees);
        const json_t *focal = member(keys->levels[i], names->focal);
        const json_t *radians = member(keys->levels[i], names->radians);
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

static bool unsupported(const camera_keys *keys, const char *what, const char *name,
                        mote_error *err)
{
    return FAIL_DATA(err,
                     "%s: the camera %s \"%.40s\" is not supported; convert the photos to "
                     "perspective ones, as \"colmap image_undistorter\" does",
                     keys->place, what, name);
}

static bool check_projection(const camera_keys *keys, const char **model, mote_error *err)
{
    static const char *const flags[] = {"is_fisheye", "ftheta_p0", "latlong", "equirectangular",
                                        "orthographic"};
    static const char *const models[] = {"SIMPLE_PINHOLE", "PINHOLE",     "SIMPLE_RADIAL", "RADIAL",
                                         "OPENCV",         "FULL_OPENCV", "PERSPECTIVE"};
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        const json_t *flag = look_up(keys, flags[i]);
        if (flag && !json_is_false(flag))
            return unsupported(keys, "setting", flags[i], err);
    }
    const json_t *value = look_up(keys, "camera_model");
    *model = value ? json_string_value(value) : "OPENCV";
    if (!*model)
        return FAIL_DATA(err, "%s: \"camera_model\" is not a name" REMEDY, keys->place);
    for (size_t i = 0; i < COUNT_OF(models); i++)
        if (strcasecmp(*model, models[i]) == 0)
            return true;
    return unsupported(keys, "model", *model, err);
}

static bool read_lens(const camera_keys *keys, const char *model, lens *glass, mote_error *err)
{
    /* The first six are in the order of distortion_params. */
    static const char *const names[] = {"k1", "k2", "k3", "k4", "p1", "p2", "k5", "k6"};
    double k[COUNT_OF(names)] = {0};
    for (size_t level = 2; level-- > 0;) {
        const json_t *list = member(keys->levels[level], "distortion_params");
        if (list && json_array_size(list) != 6)
            return FAIL_DATA(err,
                             "%s: \"distortion_params\" is not [k1, k2, k3, k4, p1, p2]" REMEDY,
                             keys->place);
        for (size_t i = 0; i < COUNT_OF(names); i++)
            TRY(to_number(keys, names[i], member(keys->levels[level], names[i]), &k[i], err) &&
                to_number(keys, "distortion_params", json_array_get(list, i), &k[i], err));
    }
    /* To nerfstudio k4 is a fourth radial term; in OpenCV's full model it starts the divisor. */
    bool full = strcasecmp(model, "FULL_OPENCV") == 0 || k[6] != 0 || k[7] != 0;
    *glass = (lens){.radial = {k[0], k[1], k[2], full ? 0 : k[3]},
                    .divisor = {full ? k[3] : 0, k[6], k[7]},
                    .p1 = k[4],
                    .p2 = k[5]};
    return true;
}

static bool read_optics(const camera_keys *keys, stated_optics *optics, mote_error *err)
{
    static const axis_names x = {"w", "cx", "x_fov", "fl_x", "camera_angle_x"};
    static const axis_names y = {"h", "cy", "y_fov", "fl_y", "camera_angle_y"};
    const char *model = "";
    TRY(check_projection(keys, &model, err) && read_lens(keys, model, &optics->lens, err) &&
        read_axis(keys, &x, &optics->x, err) && read_axis(keys, &y, &optics->y, err));
    if (optics->x.focal + optics->x.angle + optics->y.focal + optics->y.angle == 0)
        return FAIL_DATA(err, "%s: there is no focal length; add \"fl_x\" or \"camera_angle_x\"",
                         keys->place);
    const char *fault = capture_check_optics(optics);
    return !fault || FAIL_DATA(err, "%s: %s" REMEDY, keys->place, fault);
}

static bool read_matrix(const json_t *matrix, double numbers[16])
{
    size_t rows = json_array_size(matrix);
    TRY(rows == 3 || rows == 4);
    for (size_t i = 0; i < 4 * rows; i++) {
        const json_t *row = json_array_get(matrix, i / 4);
        const json_t *value = json_array_get(row, i % 4);
        TRY(json_array_size(row) == 4 && json_is_number(value));
        numbers[i] = json_number_value(value);
    }
    return true;
}

static bool read_pose(const camera_keys *keys, capture_frame *frame, mote_error *err)
{
    const json_t *matrix = member(keys->levels[0], "transform_matrix");
    double m[16] = {0};
    if (!read_matrix(matrix, m))
        return FAIL_DATA(err, "%s: \"transform_matrix\" is %s" REMEDY, keys->place,
                         matrix ? "not 3 or 4 rows of 4 numbers" : "missing");
    if (fabs(m[12]) + fabs(m[13]) + fabs(m[14]) > 1e-4)
        return FAIL_DATA(err,
                         "%s: the last row of \"transform_matrix\" is not 0 0 0 1; if the matrix "
                         "is written by columns, transpose it",
                         keys->place);
    for (size_t i = 0; i < COUNT_OF(frame->stated_pose); i++)
        frame->stated_pose[i] = m[i];
    /* The columns point right, up and back. */
    const char *fault =
        capture_set_pose(frame, (vec3){m[0], m[4], m[8]}, (vec3){-m[1], -m[5], -m[9]},
                         (vec3){-m[2], -m[6], -m[10]}, (vec3){m[3], m[7], m[11]});
    return !fault || FAIL_DATA(err, "%s: %s" REMEDY, keys->place, fault);
}

bool transforms_read_camera(const json_t *top, const json_t *entry, const char *place,
                            capture_frame *frame, mote_error *err)
{
    camera_keys keys = {{entry, top}, place};
    return read_pose(&keys, frame, err) && read_optics(&keys, &frame->optics, err);
}
