/* A splat's plane and a pixel's median depth, from the covariance as a matrix. */
#include "geometry/matrix.h"
#include "selftest/reference_raster.h"

static vec3 turned(const plain_splat *splat, vec3 seen)
{
    return vec3_add(seen, vec3_cross(vec3_of(splat->inputs + INPUT_CAMERA_MOTION + 3), seen));
}

void reference_plane(const plain_splat *splat, const camera *cam, double plane[PLANE_CHANNELS])
{
    const double *inputs = splat->inputs;
    vec3 scales = vec3_of(inputs + INPUT_SCALE), away;
    vec3 centre = vec3_add(turned(splat, camera_point(cam, vec3_of(inputs + INPUT_MEAN))),
                           vec3_of(inputs + INPUT_CAMERA_MOTION));
    double rotation[3][3];
    symmetric covariance = {0};
    reference_rotation(inputs + INPUT_ROTATION, rotation);
    for (size_t k = 0; k < 3; k++) {
        vec3 axis = camera_from_world(cam, (vec3){rotation[0][k], rotation[1][k], rotation[2][k]});
        symmetric_add_outer(&covariance, turned(splat, axis),
                            inputs[INPUT_SCALE + k] * inputs[INPUT_SCALE + k]);
        symmetric_add_outer(&covariance, vec3_axis(k),
                            PLANE_LEAST_VARIANCE * vec3_dot(scales, scales));
    }
    symmetric_solve(&covariance, centre, 0, &away);
    away = vec3_unit(away);
    plane[0] = vec3_dot(away, centre);
    plane[1] = -away.x;
    plane[2] = -away.y;
    plane[3] = -away.z;
}

static double depth_on_plane(const traced_picture *traced, size_t splat, double x, double y)
{
    const camera *cam = &traced->scene->cam;
    const projected_splat *seen = &traced->seen[splat];
    const double *plane = traced->scene->splats[splat].inputs + INPUT_EXTRA;
    vec3 ray = {(x - cam->cx) / cam->fx, (y - cam->cy) / cam->fy, 1};
    double nearer = -vec3_dot(vec3_of(plane + 1), ray) / plane[0] * seen->depth - 1;
    double most = fmin(ceil(seen->radius) / cam->fx, 0.5);
    return seen->depth / (1 + fmin(fmax(nearer, -most), most));
}

static double depth_in_band(const traced_picture *traced, size_t pixel, double band)
{
    const pixel_trace *trace = &traced->pixels[pixel];
    size_t row = pixel / traced->scene->cam.width, column = pixel % traced->scene->cam.width;
    double values[MAX_PLANES], covered = 0, sum = 0;
    reference_pixel(traced, pixel, values);
    double from = (0.5 - band / 2) * values[ALPHA_PLANE];
    double to = (0.5 + band / 2) * values[ALPHA_PLANE];
    for (const pixel_layer *layer = trace->layers; layer < trace->layers + trace->count; layer++) {
        double before = covered;
        covered += (1 - covered) * reference_layer_alpha(traced, pixel, *layer);
        sum += fmax(fmin(covered, to) - fmax(before, from), 0) *
               depth_on_plane(traced, layer->splat, (double)column + 0.5, (double)row + 0.5);
    }
    return sum / band;
}

double reference_median_depth(const traced_picture *traced, size_t pixel)
{
    double median = depth_in_band(traced, pixel, MEDIAN_BAND);
    double change = depth_in_band(traced, pixel, SMOOTHING_BAND) - median;
    double reach = SMOOTHING_REACH * median / traced->scene->cam.fx;
    return median > 0 ? median + change / (1 + pow(change / reach, 4)) : 0;
}
