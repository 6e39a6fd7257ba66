/* From the pose and intrinsics that a file states to the camera of a photo. */
#include "base/alloc.h"
#include "base/portable_math.h"
#include "dataset/capture.h"
#include "geometry/lens.h"
#include "geometry/quaternion.h"

#include <string.h>

static const char mirrored[] = "the pose is mirrored (its determinant is negative)";
static const char sheared[] = "the pose is sheared or stretched, not a rotation and a translation";

static const char *check_axis(const stated_axis *axis)
{
    const double most = 1e9;
    if (!isfinite(axis->focal + axis->angle + axis->centre))
        return "the focal length or the principal point is not finite";
    if (axis->size != 0 && !(axis->size >= 1 && axis->size <= most))
        return "the image size is out of range";
    if (axis->focal != 0 && !(axis->focal >= 1 / most && axis->focal <= most))
        return "the focal length is negative or out of range";
    if (axis->angle != 0 && !(axis->angle >= 1 / most && axis->angle < M_PI))
        return "the field of view is not between 0 and pi radians (180 degrees)";
    return fabs(axis->centre) <= most ? NULL : "the principal point is out of range";
}

const char *capture_check_intrinsics(const stated_intrinsics *intrinsics)
{
    double numbers[LENS_MAX_NUMBERS];
    double sum = 0;
    for (size_t i = lens_list_numbers(&intrinsics->lens, numbers); i-- > 0;)
        sum += numbers[i];
    if (!isfinite(sum))
        return "a distortion coefficient is not finite";
    if (intrinsics->lens.kind == LENS_FIELD_OF_VIEW && fabs(intrinsics->lens.shape[0]) >= M_PI)
        return "omega is not below pi radians (180 degrees)";
    const char *fault = check_axis(&intrinsics->x);
    return fault ? fault : check_axis(&intrinsics->y);
}

const char *capture_check_full_intrinsics(const stated_intrinsics *intrinsics)
{
    bool lacks_focal = intrinsics->x.focal == 0 || intrinsics->y.focal == 0;
    if (intrinsics->x.size == 0 || intrinsics->y.size == 0 ||
        (lacks_focal && !lens_is_panoramic(&intrinsics->lens)))
        return "the image size or the focal length is zero";
    return capture_check_intrinsics(intrinsics);
}

const char *capture_set_pose(capture_frame *frame, vec3 right, vec3 down, vec3 forward,
                             vec3 position)
{
    const double tolerance = 0.02;
    double lengths[3] = {vec3_length(right), vec3_length(down), vec3_length(forward)};
    if (!isfinite(lengths[0] + lengths[1] + lengths[2]) || !capture_is_in_range(position))
        return "the pose is not finite, or out of range";
    right = vec3_unit(right);
    down = vec3_unit(down);
    forward = vec3_unit(forward);
    double volume = vec3_dot(vec3_cross(right, down), forward);
    if (fabs(volume) < 1e-3)
        return "the pose is singular";
    if (volume < 0)
        return mirrored;
    double shear = fmax(fabs(vec3_dot(right, down)),
                        fmax(fabs(vec3_dot(down, forward)), fabs(vec3_dot(forward, right))));
    double stretch = fmax(fabs(lengths[0] / lengths[2] - 1), fabs(lengths[1] / lengths[2] - 1));
    if (shear > tolerance || stretch > tolerance)
        return sheared;

    camera *pose = &frame->stored;
    pose->forward = forward;
    pose->right = vec3_unit(vec3_cross(down, forward));
    pose->down = vec3_cross(forward, pose->right);
    pose->position = position;
    return NULL;
}

const char *capture_set_opengl_pose(capture_frame *frame, const double m[12])
{
    memcpy(frame->stated_pose, m, sizeof frame->stated_pose);
    return capture_set_pose(frame, (vec3){m[0], m[4], m[8]}, (vec3){-m[1], -m[5], -m[9]},
                            (vec3){-m[2], -m[6], -m[10]}, (vec3){m[3], m[7], m[11]});
}

const char *capture_set_inverse_pose(capture_frame *frame, const double pose[7])
{
    memcpy(frame->stated_pose, pose, 7 * sizeof *pose);
    quaternion rotation = {pose[0], vec3_of(pose + 1)};
    if (quaternion_dot(rotation, rotation) < 1e-12)
        return "the pose is singular (its quaternion is zero)";
    vec3 rows[3];
    quaternion_to_rows(rotation, rows);
    return capture_set_pose(frame, rows[0], rows[1], rows[2],
                            vec3_combine(rows, vec3_scale(vec3_of(pose + 4), -1)));
}

bool capture_record_fault(raw_capture *capture, const char *place, const char *fault,
                          mote_error *err)
{
    if (!fault)
        return true;
    error_set(err, MOTE_ERROR_DATA, "%s: %s; correct it, or compute the poses again", place, fault);
    TRY(fault != mirrored && fault != sheared);
    if (!capture->first_fault)
        capture->first_fault = copy_string(err->message, err);
    return capture->first_fault != NULL;
}

bool capture_same_shape(double width, double height, double stated_width, double stated_height)
{
    double slack = fmax(stated_width + stated_height, 0.005 * width * stated_height);
    return fabs(width * stated_height - height * stated_width) < slack;
}

static double stated_focal(const stated_axis *axis, double size)
{
    return axis->angle > 0 ? size / (2 * portable_tan(axis->angle / 2)) : axis->focal;
}

/*
 * Whether a camera whose aspect ratio differs from its photo's was solved on a stretched copy, not
 * a crop.
 */
static bool is_stretched(const stated_intrinsics *intrinsics, double width, double height)
{
    const stated_axis *x = &intrinsics->x, *y = &intrinsics->y;
    double stretch = (x->size / width) / (y->size / height), amount = fabs(portable_log(stretch));

    /* Stretching square pixels makes the two focal lengths differ by the same ratio. */
    double fx = stated_focal(x, x->size), fy = stated_focal(y, y->size);
    if (fx > 0 && fy > 0 && fabs(portable_log(fx / fy / stretch)) < fmin(amount / 4, 0.02))
        return true;

    /*
     * VGGT's focal lengths are too rough to show that. Like other networks built on DINOv2, it
     * rounds the shorter side to whole patches of 14 pixels.
     */
    const double patch = 14;
    double rounding = x->size > y->size ? y->size * (stretch - 1) : x->size * (1 / stretch - 1);
    return fmod(x->size, patch) == 0 && fmod(y->size, patch) == 0 && fabs(rounding) <= patch / 2 &&
           amount < 0.05;
}

static bool check_shape(const raw_capture *capture, const capture_frame *frame, uint32_t width,
                        uint32_t height, mote_error *err)
{
    double stated_width = frame->intrinsics.x.size;
    double stated_height = frame->intrinsics.y.size;
    bool swapped = width != height && width == stated_height && height == stated_width;
    if (!swapped && (capture_same_shape(width, height, stated_width, stated_height) ||
                     is_stretched(&frame->intrinsics, width, height)))
        return true;
    const char *cause = "the shapes differ; use the uncropped photos that the poses came from";
    if (capture_same_shape(height, width, stated_width, stated_height))
        cause = frame->orientation >= IMAGE_EXIF_SIDEWAYS
                    ? "width and height are swapped, because the poses are for the photo as its "
                      "EXIF Orientation tag turns it, and mote takes pixels as they are stored; "
                      "turn copies of the photos with \"mogrify -auto-orient\""
                    : "width and height are swapped; rotate the pixels to match the poses, or use "
                      "the photos as they were before a program turned them";
    return FAIL_DATA(err, "%s is %ux%u, but its camera in %s is %.0fx%.0f: %s", frame->file, width,
                     height, capture->source, stated_width, stated_height, cause);
}

/* It covers the whole sphere, whatever else is stated. */
static void fit_panorama(camera *stored, lens_kind kind)
{
    stored->cx = stored->width / 2.0;
    stored->cy = stored->height / 2.0;
    stored->fx = stored->cx / M_PI;
    stored->fy = kind == LENS_EQUAL_AREA ? stored->cy : stored->height / M_PI;
}

/* Decides how the photo becomes pinhole pictures. False if it cannot. */
static bool plan_undistortion(capture_frame *frame)
{
    const lens_model *lens = &frame->intrinsics.lens;
    frame->zoom = 0;
    frame->is_wide = lens_is_wide(lens, &frame->stored);
    if (!frame->is_wide)
        return !lens_distorts(lens, &frame->stored) ||
               lens_find_zoom(lens, &frame->stored, &frame->zoom);
    lens_camera source = lens_camera_of(lens, &frame->stored, frame->circle);
    double x, y;
    return source.min_cosine < 1 && lens_camera_sees(&source, (vec3){0, 0, 1}, &x, &y);
}

bool capture_fit_camera(const raw_capture *capture, capture_frame *frame, uint32_t width,
                        uint32_t height, mote_error *err)
{
    const stated_axis *x = &frame->intrinsics.x;
    const stated_axis *y = &frame->intrinsics.y;
    if (x->size > 0 && y->size > 0)
        TRY(check_shape(capture, frame, width, height, err));
    double unstated = frame->photo_scale > 0 ? frame->photo_scale : 1;
    double scale_x = x->size > 0 ? width / x->size : y->size > 0 ? height / y->size : unstated;
    double scale_y = y->size > 0 ? height / y->size : scale_x;
    double fx = stated_focal(x, width / scale_x);
    double fy = stated_focal(y, height / scale_y);

    camera *stored = &frame->stored;
    stored->width = width;
    stored->height = height;
    stored->fx = (fx > 0 ? fx : fy) * scale_x;
    stored->fy = (fy > 0 ? fy : fx) * scale_y;
    stored->cx = x->has_centre ? x->centre * scale_x : width / 2.0;
    stored->cy = y->has_centre ? y->centre * scale_y : height / 2.0;
    if (lens_is_panoramic(&frame->intrinsics.lens))
        fit_panorama(stored, frame->intrinsics.lens.kind);
    frame->circle = frame->intrinsics.lens.crop_radius * scale_x;
    if (plan_undistortion(frame))
        return true;
    frame->fault = "the lens distortion is too strong to undo";
    return FAIL_DATA(err,
                     "%s: the lens distortion of %s is too strong to undo; check its coefficients "
                     "and principal point, or compute the poses again",
                     capture->source, frame->name);
}

camera capture_pinhole(const capture_frame *frame)
{
    camera pinhole = frame->stored;
    if (frame->zoom > 0) {
        pinhole.fx *= frame->zoom;
        pinhole.fy *= frame->zoom;
    }
    return pinhole;
}
