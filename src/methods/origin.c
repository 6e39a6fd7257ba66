#include "methods/origin.h"

#include "base/portable_math.h"
#include "edit/edit.h"

#include <math.h>

/*
 * In scene radii from zero. At the first, neighbouring floats are 2e-6 radii apart, which swallows
 * the late steps of training. At the second, rounding moves a splat by 1.5e-5 radii: 0.06 pixels at
 * a focal length of 4,000.
 */
#define TRAINING_REACH 16
#define EXPORT_REACH 256

/* In metres. A model could well be viewed from zero, if its offset is smaller. */
#define LEAST_SURVEY_OFFSET 1000

static double reach(vec3 place)
{
    return fmax(fabs(place.x), fmax(fabs(place.y), fabs(place.z)));
}

vec3 origin_for_training(const scene_frame *frame)
{
    vec3 centre = frame->centre;
    if (reach(centre) <= TRAINING_REACH * frame->radius)
        return (vec3){0};
    double unit = portable_pow(10, floor(portable_log10(frame->radius)));
    return vec3_scale(
        (vec3){round(centre.x / unit), round(centre.y / unit), round(centre.z / unit)}, unit);
}

vec3 origin_for_export(vec3 origin, double scene_radius)
{
    return reach(origin) <= EXPORT_REACH * scene_radius ? (vec3){0} : origin;
}

void origin_report_apart(const mote_log *log, const char *file, vec3 origin, vec3 camera_place)
{
    if (reach(origin) > LEAST_SURVEY_OFFSET && 10 * reach(camera_place) < reach(origin))
        notice(log,
               "%s lies about its origin, far from the cameras; if they are measured from that "
               "point, first convert it with --translate %s",
               file, format_point(vec3_sub((vec3){0}, origin)).text);
}

vec3 up_for_export(vec3 up)
{
    /* Volatile, or GCC 12's vectoriser would drop the rounding. */
    volatile float rounded[3] = {(float)up.x, (float)up.y, (float)up.z};
    return (vec3){rounded[0], rounded[1], rounded[2]};
}
