#include "selftest/reference_raster.h"

#include <string.h>

#define ALPHA_CAP 0.999
#define LEAST_TRANSMITTANCE 1e-4

/* The relative error allowed in a float alpha: at the rim of a splat, and in its body. */
#define RIM_ERROR 3e-4
#define BODY_ERROR 3e-5
/* The absolute error allowed in a pixel's sum of colours. */
#define COLOUR_ERROR 1e-6
/* The resolution allowed in a sum over pixels, against the gradient of a mean at one pixel. */
#define SUM_RESOLUTION 2e-8

#define STEP 1e-6

enum {
    MOST_DOUBTS = 8
};

typedef struct offset {
    double x, y;
} offset;

static offset offset_from_pixel(const traced_picture *traced, size_t pixel, uint32_t splat)
{
    size_t column = pixel % traced->scene->cam.width;
    size_t row = pixel / traced->scene->cam.width;
    return (offset){traced->seen[splat].x - ((double)column + 0.5),
                    traced->seen[splat].y - ((double)row + 0.5)};
}

static double uncapped_alpha(const traced_picture *traced, size_t pixel, uint32_t splat)
{
    const projected_splat *seen = &traced->seen[splat];
    offset d = offset_from_pixel(traced, pixel, splat);
    double sigma =
        (seen->conic_xx * d.x * d.x + seen->conic_yy * d.y * d.y) / 2 + seen->conic_xy * d.x * d.y;
    return seen->opacity * exp(-sigma);
}

double reference_layer_alpha(const traced_picture *traced, size_t pixel, pixel_layer layer)
{
    return layer.is_capped ? ALPHA_CAP : uncapped_alpha(traced, pixel, layer.splat);
}

/* The relative error that a layer adds to the transmittance behind it. */
static double transmittance_error(pixel_layer layer, double alpha)
{
    return BODY_ERROR * (layer.is_capped ? 1 : alpha / (1 - alpha));
}

/* Bit n of `reversals` reverses the pixel's nth doubtful decision. */
static bool is_below(double value, double limit, double error, unsigned reversals,
                     pixel_trace *trace)
{
    bool below = value < limit;
    if (fabs(value - limit) > error * limit || trace->doubts == MOST_DOUBTS)
        return below;
    return below != (reversals >> trace->doubts++ & 1);
}

static pixel_trace trace_pixel(const traced_picture *traced, size_t pixel, unsigned reversals,
                               pixel_layer *layers)
{
    pixel_trace trace = {.layers = layers};
    double transmittance = 1;
    double error = 0;
    for (size_t i = 0; i < traced->visible && !trace.has_stopped; i++) {
        pixel_layer layer = {.splat = traced->order[i]};
        double alpha = uncapped_alpha(traced, pixel, layer.splat);
        if (is_below(alpha, FAINTEST_ALPHA, RIM_ERROR, reversals, &trace))
            continue;
        layer.is_capped = !is_below(alpha, ALPHA_CAP, BODY_ERROR, reversals, &trace);
        alpha = fmin(alpha, ALPHA_CAP);
        bool passes_gradient =
            !is_below(transmittance, traced->scene->gradient_cutoff, error, reversals, &trace);
        transmittance *= 1 - alpha;
        error += transmittance_error(layer, alpha);
        trace.has_stopped = is_below(transmittance, LEAST_TRANSMITTANCE, error, reversals, &trace);
        if (!trace.has_stopped)
            layers[trace.count++] = layer;
        if (passes_gradient)
            trace.gradient_count = trace.count;
    }
    return trace;
}

void reference_follow(traced_picture *traced)
{
    const plain_scene *scene = traced->scene;
    for (size_t i = 0; i < scene->count; i++)
        traced->seen[i] = reference_project(&scene->splats[i], &scene->cam, scene->near_plane,
                                            scene->antialiasing_filter);
}

/* Equal depths stay in the order given. */
static void order_by_depth(traced_picture *traced)
{
    for (uint32_t splat = 0; splat < traced->scene->count; splat++) {
        if (!traced->seen[splat].is_visible)
            continue;
        size_t place = traced->visible++;
        for (; place && traced->seen[traced->order[place - 1]].depth > traced->seen[splat].depth;
             place--)
            traced->order[place] = traced->order[place - 1];
        traced->order[place] = splat;
    }
    for (size_t i = 1; i < traced->visible; i++) {
        double ratio =
            traced->seen[traced->order[i]].depth / traced->seen[traced->order[i - 1]].depth;
        traced->has_close_depths |= ratio != 1 && ratio <= 1 + 1e-6;
    }
}

traced_picture reference_trace(const plain_scene *scene)
{
    traced_picture traced = {.scene = scene,
                             .seen = lend_memory(scene->space, scene->count, sizeof *traced.seen),
                             .order = lend_memory(scene->space, scene->count, sizeof *traced.order),
                             .pixel_count = (size_t)scene->cam.width * scene->cam.height};
    traced.pixels = lend_memory(scene->space, traced.pixel_count, sizeof *traced.pixels);
    reference_follow(&traced);
    order_by_depth(&traced);
    pixel_layer *layers =
        lend_memory(scene->space, traced.pixel_count * traced.visible, sizeof *layers);
    for (size_t pixel = 0; pixel < traced.pixel_count; pixel++) {
        pixel_trace trace = traced.pixels[pixel] = trace_pixel(&traced, pixel, 0, layers);
        layers += trace.count;
        traced.doubtful_pixels += trace.doubts > 0;
        traced.stopped_pixels += trace.has_stopped;
        traced.most_layers = MAX(traced.most_layers, trace.count);
        for (size_t i = 0; i < trace.count; i++)
            traced.capped_layers += trace.layers[i].is_capped;
    }
    return traced;
}

/* The input that a plane blends, which alpha has none of. */
static size_t input_of(size_t plane)
{
    return plane < ALPHA_PLANE ? INPUT_COLOUR + plane : INPUT_EXTRA + plane - FIRST_EXTRA_PLANE;
}

static double background_in(const plain_scene *scene, size_t plane)
{
    const double values[MAX_PLANES] = {scene->background.red, scene->background.green,
                                       scene->background.blue};
    return values[plane];
}

static void blend(const traced_picture *traced, size_t pixel, const pixel_trace *trace,
                  double *values)
{
    size_t plane_count = picture_planes(traced->scene);
    double transmittance = 1;
    memset(values, 0, plane_count * sizeof *values);
    for (size_t i = 0; i < trace->count; i++) {
        const plain_splat *splat = &traced->scene->splats[trace->layers[i].splat];
        double alpha = reference_layer_alpha(traced, pixel, trace->layers[i]);
        for (size_t c = 0; c < plane_count; c++)
            if (c != ALPHA_PLANE)
                values[c] += splat->inputs[input_of(c)] * alpha * transmittance;
        transmittance *= 1 - alpha;
    }
    for (size_t c = 0; c < COLOUR_CHANNELS; c++)
        values[c] += transmittance * background_in(traced->scene, c);
    values[ALPHA_PLANE] = 1 - transmittance;
}

void reference_pixel(const traced_picture *traced, size_t pixel, double *values)
{
    blend(traced, pixel, &traced->pixels[pixel], values);
}

static double distance_between(const float *drawn, const double *values, size_t plane_count)
{
    double distance = 0;
    for (size_t c = 0; c < plane_count; c++)
        distance += fabs(drawn[c] - values[c]);
    return distance;
}

void reference_nearest_pixel(const traced_picture *traced, size_t pixel, const float *drawn,
                             double *values)
{
    reference_pixel(traced, pixel, values);
    size_t plane_count = picture_planes(traced->scene);
    unsigned doubts = traced->pixels[pixel].doubts;
    /* A reversed decision can lead to further doubts. */
    for (unsigned reversals = 1; reversals < 1U << doubts; reversals++) {
        pixel_layer *layers = lend_memory(traced->scene->space, traced->visible, sizeof *layers);
        pixel_trace trace = trace_pixel(traced, pixel, reversals, layers);
        doubts = MAX(doubts, trace.doubts);
        double other[MAX_PLANES];
        blend(traced, pixel, &trace, other);
        if (distance_between(drawn, other, plane_count) <
            distance_between(drawn, values, plane_count))
            memcpy(values, other, plane_count * sizeof *other);
    }
}

/* The derivatives of a projection's position and conic by each input of its splat. */
typedef struct projection_slopes {
    projected_splat by[INPUTS];
} projection_slopes;

static projection_slopes slopes_of(const plain_scene *scene, size_t splat)
{
    projection_slopes slopes;
    for (size_t input = 0; input < INPUTS; input++) {
        plain_splat moved = scene->splats[splat];
        moved.inputs[input] += STEP;
        projected_splat above =
            reference_project(&moved, &scene->cam, scene->near_plane, scene->antialiasing_filter);
        moved.inputs[input] -= 2 * STEP;
        projected_splat below =
            reference_project(&moved, &scene->cam, scene->near_plane, scene->antialiasing_filter);
        slopes.by[input] = (projected_splat){
            .opacity = (above.opacity - below.opacity) / (2 * STEP),
            .x = (above.x - below.x) / (2 * STEP),
            .y = (above.y - below.y) / (2 * STEP),
            .conic_xx = (above.conic_xx - below.conic_xx) / (2 * STEP),
            .conic_xy = (above.conic_xy - below.conic_xy) / (2 * STEP),
            .conic_yy = (above.conic_yy - below.conic_yy) / (2 * STEP),
        };
    }
    return slopes;
}

/* Adds one pixel's part, given the gradient by log(alpha) there and its allowed error. */
static void add_through_alpha(const traced_picture *traced, offset d, size_t splat,
                              const projection_slopes *slopes, double by_log_alpha, double error,
                              splat_gradient *sum)
{
    const projected_splat *seen = &traced->seen[splat];
    for (size_t input = 0; input < INPUTS; input++) {
        const projected_splat *by = &slopes->by[input];
        const double sigma_terms[] = {
            (seen->conic_xx * d.x + seen->conic_xy * d.y) * by->x,
            (seen->conic_xy * d.x + seen->conic_yy * d.y) * by->y,
            (by->conic_xx * d.x * d.x + by->conic_yy * d.y * d.y) / 2 + by->conic_xy * d.x * d.y,
        };
        double slope = by->opacity / seen->opacity;
        double size = fabs(slope);
        for (size_t i = 0; i < COUNT_OF(sigma_terms); i++) {
            slope -= sigma_terms[i];
            size += fabs(sigma_terms[i]);
        }
        sum->values[input] += by_log_alpha * slope;
        sum->tolerances[input] += error * size;
        if (input == INPUT_SCREEN_SHIFT || input == INPUT_SCREEN_SHIFT + 1) {
            size_t absolute = GRADIENT_ABSOLUTE_SCREEN + input - INPUT_SCREEN_SHIFT;
            sum->values[absolute] += fabs(by_log_alpha * slope);
            sum->tolerances[absolute] += error * size;
        }
    }
}

/* Back to front. `behind` is the blend of all that lies behind the layer, on its own. */
static void add_pixel(const traced_picture *traced, size_t pixel, const double *weights,
                      const projection_slopes *slopes, splat_gradient *sums)
{
    const pixel_trace *trace = &traced->pixels[pixel];
    size_t plane_count = weighted_planes(traced->scene);
    double behind[MAX_PLANES], weight = 0;
    for (size_t c = 0; c < plane_count; c++) {
        behind[c] = background_in(traced->scene, c);
        weight += fabs(weights[c]);
    }
    double transmittance = 1;
    double error = BODY_ERROR;
    for (size_t i = 0; i < trace->count; i++) {
        double alpha = reference_layer_alpha(traced, pixel, trace->layers[i]);
        transmittance *= 1 - alpha;
        error += transmittance_error(trace->layers[i], alpha);
    }
    for (size_t i = trace->count; i-- > 0;) {
        pixel_layer layer = trace->layers[i];
        const double *inputs = traced->scene->splats[layer.splat].inputs;
        splat_gradient *sum = &sums[layer.splat];
        double alpha = reference_layer_alpha(traced, pixel, layer);
        transmittance /= 1 - alpha;
        double by_alpha = 0;
        for (size_t c = 0; c < plane_count; c++) {
            double own = c == ALPHA_PLANE ? 1 : inputs[input_of(c)];
            if (c != ALPHA_PLANE && i < trace->gradient_count) {
                sum->values[input_of(c)] += weights[c] * alpha * transmittance;
                sum->tolerances[input_of(c)] +=
                    weight * alpha * (error * transmittance + COLOUR_ERROR);
            }
            by_alpha += weights[c] * transmittance * (own - behind[c]);
            behind[c] += alpha * (own - behind[c]);
        }
        if (!layer.is_capped && i < trace->gradient_count)
            add_through_alpha(traced, offset_from_pixel(traced, pixel, layer.splat), layer.splat,
                              &slopes[layer.splat], alpha * by_alpha,
                              weight * alpha * (error * transmittance + COLOUR_ERROR / (1 - alpha)),
                              sum);
        error -= transmittance_error(layer, alpha);
    }
}

/* A fixed-point sum has an absolute error. It counts as a pixel one deviation from the centre. */
static void allow_for_resolution(const traced_picture *traced, size_t splat,
                                 const projection_slopes *slopes, splat_gradient *sum)
{
    const projected_splat *seen = &traced->seen[splat];
    double error = SUM_RESOLUTION / (double)traced->pixel_count;
    double shear = seen->conic_xy / seen->conic_yy;
    double x = 1 / sqrt(seen->conic_xx - shear * seen->conic_xy);
    double y = 1 / sqrt(seen->conic_yy);
    add_through_alpha(traced, (offset){x, y - shear * x}, splat, slopes, 0, error, sum);
    add_through_alpha(traced, (offset){x, -y - shear * x}, splat, slopes, 0, error, sum);
    for (size_t input = INPUT_COLOUR; input < INPUT_EXTRA + traced->scene->extra_channels; input++)
        sum->tolerances[input] += error;
    for (size_t axis = 0; axis < 2; axis++)
        sum->tolerances[GRADIENT_ABSOLUTE_SCREEN + axis] += error;
}

splat_gradient *reference_backward(const traced_picture *traced, const double *weights)
{
    size_t count = traced->scene->count;
    projection_slopes *slopes = lend_memory(traced->scene->space, count, sizeof *slopes);
    for (size_t i = 0; i < traced->visible; i++)
        slopes[traced->order[i]] = slopes_of(traced->scene, traced->order[i]);
    splat_gradient *sums = lend_memory(traced->scene->space, count, sizeof *sums);
    for (size_t pixel = 0; pixel < traced->pixel_count; pixel++)
        add_pixel(traced, pixel, weights + weighted_planes(traced->scene) * pixel, slopes, sums);
    for (size_t i = 0; i < count; i++)
        if (sums[i].tolerances[INPUT_OPACITY] > 0)
            allow_for_resolution(traced, i, &slopes[i], &sums[i]);
    return sums;
}

static bool shows_splat(const pixel_trace *trace, size_t splat)
{
    for (size_t i = 0; i < trace->count; i++)
        if (splat == EVERY_SPLAT || trace->layers[i].splat == splat)
            return true;
    return false;
}

/* Pixels without the splat are left out, since they cannot change. */
static double weighted_sum(const traced_picture *traced, const double *weights, size_t splat)
{
    double sum = 0;
    for (size_t pixel = 0; pixel < traced->pixel_count; pixel++) {
        if (!shows_splat(&traced->pixels[pixel], splat))
            continue;
        double values[MAX_PLANES];
        reference_pixel(traced, pixel, values);
        size_t plane_count = weighted_planes(traced->scene);
        for (size_t c = 0; c < plane_count; c++)
            sum += weights[plane_count * pixel + c] * values[c];
    }
    return sum;
}

static void move_input(traced_picture *traced, size_t splat, size_t input, double change)
{
    const plain_scene *scene = traced->scene;
    for (size_t i = 0; i < scene->count; i++) {
        if (splat != EVERY_SPLAT && splat != i)
            continue;
        scene->splats[i].inputs[input] += change;
        traced->seen[i] = reference_project(&scene->splats[i], &scene->cam, scene->near_plane,
                                            scene->antialiasing_filter);
    }
}

double reference_difference(traced_picture *traced, const double *weights, size_t splat,
                            size_t input)
{
    /* A power of two, so that an input that is exact as a float comes back exactly. */
    const double step = 0x1p-20;
    move_input(traced, splat, input, step);
    double above = weighted_sum(traced, weights, splat);
    move_input(traced, splat, input, -2 * step);
    double below = weighted_sum(traced, weights, splat);
    move_input(traced, splat, input, step);
    return (above - below) / (2 * step);
}
