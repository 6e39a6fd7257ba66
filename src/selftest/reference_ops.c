#include "selftest/reference_ops.h"

#include <math.h>
#include <string.h>

uint32_t *reference_scan(workspace *space, const uint32_t *values, size_t count)
{
    uint32_t *sums = lend_memory(space, count + 1, sizeof *sums);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += values[i];
        sums[i + 1] = (uint32_t)MIN(total, UINT32_MAX);
    }
    return sums;
}

static int compare_ranks(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a;
    uint64_t y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

uint32_t *reference_sort(workspace *space, const uint32_t *keys, size_t count, uint32_t bits)
{
    uint64_t *ranks = lend_memory(space, count, sizeof *ranks);
    for (size_t i = 0; i < count; i++)
        ranks[i] = keys[i] % (UINT64_C(1) << bits) << 32 | i;
    qsort(ranks, count, sizeof *ranks, compare_ranks);
    uint32_t *order = lend_memory(space, count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (uint32_t)ranks[i];
    return order;
}

adam_element reference_adam(adam_element old, double gradient, int64_t update,
                            const adam_params *recipe)
{
    double first = recipe->beta1 * old.first + (1 - recipe->beta1) * gradient;
    double second = recipe->beta2 * old.second + (1 - recipe->beta2) * gradient * gradient;
    double mean = first / (1 - pow(recipe->beta1, (double)update));
    double square = second / (1 - pow(recipe->beta2, (double)update));
    return (adam_element){old.value - recipe->rate * mean / (sqrt(square) + recipe->epsilon), first,
                          second};
}

double *reference_photo(workspace *space, const image *photo, photo_sampling sampling,
                        colour background)
{
    const double behind[] = {background.red, background.green, background.blue};
    size_t width = photo->width / sampling.step, box = sampling.box;
    size_t height = photo->height / sampling.step;
    double *pixels = lend_memory(space, 3 * width * height, sizeof *pixels);
    for (size_t y = 0; y < height * box; y++) {
        for (size_t x = 0; x < width * box; x++) {
            size_t row = sampling.top + y / box * sampling.step + y % box;
            size_t column = sampling.left + x / box * sampling.step + x % box;
            const uint8_t *bytes = photo->pixels + 4 * (row * photo->width + column);
            double alpha = bytes[3] / 255.0;
            for (size_t c = 0; c < 3; c++)
                pixels[3 * (y / box * width + x / box) + c] +=
                    (alpha * bytes[c] / 255 + (1 - alpha) * behind[c]) / (double)(box * box);
        }
    }
    return pixels;
}

double reference_slope(double (*function)(void *context), void *context, double *parameter)
{
    const double nudge = 1e-7, value = *parameter;
    *parameter = value + nudge;
    double above = function(context);
    *parameter = value - nudge;
    double below = function(context);
    *parameter = value;
    return (above - below) / (2 * nudge);
}

void reference_harmonics(const double mean[3], vec3 eye, uint32_t degree,
                         double basis[MOST_HARMONICS])
{
    vec3 direction = vec3_unit(vec3_sub((vec3){mean[0], mean[1], mean[2]}, eye));
    double x = direction.x, y = direction.y, z = direction.z;
    const double all[MOST_HARMONICS] = {
        0.28209479,
        -0.48860251 * y,
        0.48860251 * z,
        -0.48860251 * x,
        1.09254843 * x * y,
        -1.09254843 * y * z,
        0.31539157 * (3 * z * z - 1),
        -1.09254843 * x * z,
        0.54627422 * (x * x - y * y),
        -0.59004359 * y * (3 * x * x - y * y),
        2.89061144 * x * y * z,
        -0.45704580 * y * (5 * z * z - 1),
        0.37317633 * z * (5 * z * z - 3),
        -0.45704580 * x * (5 * z * z - 1),
        1.44530572 * z * (x * x - y * y),
        -0.59004359 * x * (x * x - 3 * y * y),
    };
    for (uint32_t k = 0; k < MOST_HARMONICS; k++)
        basis[k] = k < (degree + 1) * (degree + 1) ? all[k] : 0;
}

static size_t unit_count(mlp_shape shape)
{
    return shape.inputs + (size_t)shape.hidden_layers * shape.width + shape.outputs;
}

plain_mlp sample_mlp(workspace *space, mlp_shape shape)
{
    double reach = 1.5 / sqrt(MAX(shape.inputs, shape.width));
    return (plain_mlp){shape, sample_reals(space, mlp_weight_count(shape), -reach, reach),
                       lend_memory(space, unit_count(shape), sizeof(double)),
                       lend_memory(space, unit_count(shape), sizeof(double)), 0};
}

const double *reference_mlp(plain_mlp *net, const double *inputs)
{
    mlp_shape shape = net->shape;
    const double *weight = net->weights;
    double *from = memcpy(net->units, inputs, shape.inputs * sizeof *inputs);
    size_t count = shape.inputs;
    net->least_margin = INFINITY;
    for (size_t layer = 0; layer <= shape.hidden_layers; layer++) {
        size_t made = layer < shape.hidden_layers ? shape.width : shape.outputs;
        double *to = memset(from + count, 0, made * sizeof *to);
        for (size_t i = 0; i < count + shape.has_biases; i++)
            for (size_t j = 0; j < made; j++)
                to[j] += *weight++ * (i < count ? from[i] : 1);
        for (size_t j = 0; layer < shape.hidden_layers && j < made; j++) {
            net->least_margin = MIN(net->least_margin, fabs(to[j]));
            to[j] = MAX(to[j], 0);
        }
        from = to;
        count = made;
    }
    return from;
}

const double *reference_mlp_backward(plain_mlp *net, const double *d_outputs, double *d_weights)
{
    mlp_shape shape = net->shape;
    size_t made = shape.outputs;
    size_t at = unit_count(shape) - made;
    size_t first_weight = mlp_weight_count(shape);
    memcpy(net->deltas + at, d_outputs, made * sizeof *d_outputs);
    for (size_t layer = shape.hidden_layers + 1; layer-- > 0;) {
        size_t count = layer ? shape.width : shape.inputs;
        const double *given = net->deltas + at;
        at -= count;
        first_weight -= (count + shape.has_biases) * made;
        for (size_t i = 0; i < count + shape.has_biases; i++) {
            double input = i < count ? net->units[at + i] : 1;
            double sum = 0;
            for (size_t j = 0; j < made; j++) {
                d_weights[first_weight + i * made + j] += input * given[j];
                sum += net->weights[first_weight + i * made + j] * given[j];
            }
            if (i < count)
                net->deltas[at + i] = layer && input == 0 ? 0 : sum;
        }
        made = count;
    }
    return net->deltas;
}
