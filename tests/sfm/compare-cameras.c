/*
 * Compares the cameras of a dataset with those of the same photos in a reference, after a
 * similarity. usage: compare-cameras DATASET REFERENCE
 *
 * Prints JSON, with the medians and the greatest of the errors: of position, in the reference's
 * unit; of direction, in degrees; and of focal length, as a share. "tilt" is between the two ups.
 */
#include "base/alloc.h"
#include "dataset/open.h"
#include "geometry/similarity.h"

#include <stdio.h>
#include <string.h>

static double degrees_between(vec3 a, vec3 b)
{
    return atan2(vec3_length(vec3_cross(a, b)), vec3_dot(a, b)) * 180 / M_PI;
}

static const camera *namesake(const dataset *data, const capture_frame *frame)
{
    for (size_t i = 0; i < data->photo_count; i++)
        if (strcmp(path_base_name(data->capture->frames[i].file), path_base_name(frame->file)) == 0)
            return &data->capture->frames[i].stored;
    return NULL;
}

static void print_errors(const char *name, double *errors, size_t count)
{
    printf("\"%s\": %.4g, ", name, quantile_interpolated(errors, count, 0.5));
    printf("\"worst_%s\": %.4g, ", name, quantile_nearest(errors, count, 1));
}

/* There is room for two points and three errors for each photo. */
static void compare(const dataset *data, const dataset *truth, vec3 *points, double *errors)
{
    size_t room = data->photo_count, count = 0;
    const capture_frame *frames = data->capture->frames;
    for (size_t i = 0; i < room; i++) {
        if (namesake(truth, &frames[i])) {
            points[count] = frames[i].stored.position;
            points[room + count++] = namesake(truth, &frames[i])->position;
        }
    }
    similarity fit = similarity_fit(points, points + room, NULL, count);
    for (size_t i = 0, k = 0; i < room; i++) {
        const camera *own = &frames[i].stored, *other = namesake(truth, &frames[i]);
        if (!other)
            continue;
        errors[k] = vec3_distance(similarity_point(&fit, own->position), other->position);
        errors[room + k] =
            degrees_between(similarity_direction(&fit, own->forward), other->forward);
        errors[2 * room + k++] = fabs(own->fx / own->width / (other->fx / other->width) - 1);
    }
    printf("{\"photos\": %zu, ", count);
    print_errors("position", errors, count);
    print_errors("direction", errors + room, count);
    print_errors("focal", errors + 2 * room, count);
    printf("\"scale\": %.5g, \"radius\": %.4g, \"tilt\": %.3g}\n", fit.scale, truth->frame.radius,
           degrees_between(similarity_direction(&fit, data->frame.up), truth->frame.up));
}

int main(int argc, char **argv)
{
    if (argc != 3) {
        fputs("usage: compare-cameras DATASET REFERENCE\n", stderr);
        return 2;
    }
    mote_error err;
    dataset *data = dataset_open(&(dataset_params){argv[1], .checks = CHECKS_OFF}, &err);
    dataset *truth =
        data ? dataset_open(&(dataset_params){argv[2], .checks = CHECKS_OFF}, &err) : NULL;
    vec3 *points = truth ? allocate(data->photo_count, 2 * sizeof *points, &err) : NULL;
    double *errors = points ? allocate(data->photo_count, 3 * sizeof *errors, &err) : NULL;
    bool ok = errors;
    if (ok)
        compare(data, truth, points, errors);
    else
        fprintf(stderr, "compare-cameras: %s\n", err.message);
    free(points);
    free(errors);
    dataset_close(&data);
    dataset_close(&truth);
    return !ok;
}
