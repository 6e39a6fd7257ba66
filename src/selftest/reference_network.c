#include "selftest/reference_network.h"

#include "networks/shape.h"
#include "selftest/reference_encodings.h"
#include "selftest/reference_ops.h"

#include <math.h>

#define LEAST_MARGIN 2e-5
#define TOLERANCE 1e-4 /* of the largest value of its kind */

typedef struct plain_network {
    mote_network_shape shape;
    hash_grid grids[MOTE_MAX_ENCODINGS];
    size_t first_weight, feature_count;
    double *parameters, *d_parameters;
    plain_mlp layers;
    /* Of the latest sample. */
    double *inputs, *features, *d_outputs;
    const double *d_features;
    double margin;
} plain_network;

static void encode_plainly(const mote_encoding *own, const double *inputs, double *features)
{
    double basis[MOST_HARMONICS];
    if (own->type == MOTE_HARMONICS)
        reference_harmonics(inputs, (vec3){0}, own->degree, basis);
    for (uint32_t i = 0; i < encoding_features(own); i++) {
        if (own->type == MOTE_FREQUENCY) {
            uint32_t input = i / 2 / own->frequencies, octave = i / 2 % own->frequencies;
            features[i] = (i % 2 ? cos : sin)(ldexp(M_PI * inputs[input], (int)octave));
        } else {
            features[i] = own->type == MOTE_HARMONICS ? basis[i] : inputs[i];
        }
    }
}

/* With `scatters`, it adds to the gradient by the entries too. */
static void encode(plain_network *net, bool scatters)
{
    size_t input = 0, feature = 0, entry = 0;
    for (size_t i = 0; i < MOTE_MAX_ENCODINGS; i++) {
        const mote_encoding *own = &net->shape.encodings[i];
        const hash_grid *grid = &net->grids[i];
        if (own->type == MOTE_HASH_GRID)
            net->margin = fmin(net->margin,
                               reference_hash_grid(grid, net->parameters + entry,
                                                   net->inputs + input, net->features + feature));
        else
            encode_plainly(own, net->inputs + input, net->features + feature);
        if (scatters)
            reference_scatter(grid, net->inputs + input, net->d_features + feature,
                              net->d_parameters + entry);
        input += own->inputs;
        feature += encoding_features(own);
        entry += hash_grid_length(grid);
    }
}

static double weighted_features(void *context)
{
    plain_network *net = context;
    double sum = 0;
    encode(net, false);
    for (size_t i = 0; i < net->feature_count; i++)
        sum += net->features[i] * net->d_features[i];
    return sum;
}

static plain_network *sample_network(workspace *space, mote_network_info *info)
{
    plain_network *net = lend_memory(space, 1, sizeof *net);
    workspace_require(space, shape_complete(&info->shape, &space->failure));
    net->shape = info->shape;
    for (size_t i = 0; i < MOTE_MAX_ENCODINGS; i++) {
        const mote_encoding *own = &net->shape.encodings[i];
        net->grids[i] = encoding_grid(own);
        net->first_weight += hash_grid_length(&net->grids[i]);
        info->inputs += own->inputs;
    }
    net->layers = sample_mlp(space, shape_layers(&net->shape));
    net->feature_count = net->layers.shape.inputs;
    info->outputs = net->shape.outputs ? net->shape.outputs : net->layers.shape.inputs;
    info->parameters = net->first_weight + mlp_weight_count(net->layers.shape);
    net->parameters = sample_reals(space, info->parameters, -1, 1);
    for (size_t i = net->first_weight; i < info->parameters; i++)
        net->parameters[i] = net->layers.weights[i - net->first_weight];
    net->d_parameters = lend_memory(space, info->parameters, sizeof(double));
    net->inputs = lend_memory(space, info->inputs, sizeof(double));
    net->features = lend_memory(space, net->feature_count, sizeof(double));
    net->d_outputs = lend_memory(space, info->outputs, sizeof(double));
    return net;
}

/* Returns the outputs. Some inputs lie outside a hash grid's box, and none on its faces. */
static const double *sample_inputs(workspace *space, plain_network *net, size_t count)
{
    for (;;) {
        for (size_t i = 0; i < count; i++)
            net->inputs[i] = (sample_bits(space) % 5000 - 700.5) / 4096;
        net->margin = INFINITY;
        encode(net, false);
        const double *outputs = reference_mlp(&net->layers, net->features);
        if (fmin(net->margin, net->layers.least_margin) > LEAST_MARGIN)
            return net->shape.outputs ? outputs : net->features;
    }
}

static double loss_of(mote_loss loss, double output, double target, double *slope)
{
    double error = output - target;
    double divisor = loss == MOTE_RELATIVE_L2   ? output * output + 0.01
                     : loss == MOTE_RELATIVE_L1 ? fabs(target) + 0.01
                                                : 1;
    bool is_squared = loss == MOTE_L2 || loss == MOTE_RELATIVE_L2;
    *slope = (is_squared ? 2 * error : copysign(1, error)) / divisor;
    return (is_squared ? error * error : fabs(error)) / divisor;
}

static void add_sample(workspace *space, plain_network *net, network_case *made, size_t sample,
                       mote_loss loss)
{
    size_t inputs = made->info.inputs, outputs = made->info.outputs;
    double terms = (double)(made->count * outputs);
    const double *found = sample_inputs(space, net, inputs);
    for (size_t i = 0, at = sample * outputs; i < outputs; i++, at++) {
        double slope, gap = sample_real(space, 0.1, 1);
        made->expected.outputs[at] = (float)found[i];
        made->targets[at] = (float)(found[i] + (sample_bits(space) % 2 ? gap : -gap));
        made->expected.loss += loss_of(loss, found[i], made->targets[at], &slope) / terms;
        net->d_outputs[i] = made->d_outputs[at] = (float)(slope / terms);
    }
    net->d_features = net->shape.outputs
                          ? reference_mlp_backward(&net->layers, net->d_outputs,
                                                   net->d_parameters + net->first_weight)
                          : net->d_outputs;
    encode(net, true);
    for (size_t i = 0, at = sample * inputs; i < inputs; i++, at++) {
        made->inputs[at] = (float)net->inputs[i];
        made->expected.d_inputs[at] =
            (float)reference_slope(weighted_features, net, &net->inputs[i]);
    }
}

network_answers lend_network_answers(workspace *space, const network_case *given)
{
    return (network_answers){lend_memory(space, given->count * given->info.outputs, sizeof(float)),
                             lend_memory(space, given->count * given->info.inputs, sizeof(float)),
                             lend_memory(space, given->info.parameters, sizeof(float)), 0};
}

network_case sample_network_case(workspace *space, const mote_network_shape *shape, size_t count,
                                 mote_loss loss)
{
    network_case made = {.info.shape = *shape, .count = count};
    plain_network *net = sample_network(space, &made.info);
    made.parameters = lend_floats(space, net->parameters, made.info.parameters);
    made.inputs = lend_memory(space, count * made.info.inputs, sizeof(float));
    made.targets = lend_memory(space, count * made.info.outputs, sizeof(float));
    made.d_outputs = lend_memory(space, count * made.info.outputs, sizeof(float));
    made.expected = lend_network_answers(space, &made);
    for (size_t i = 0; i < count; i++)
        add_sample(space, net, &made, i, loss);
    made.expected.d_parameters = lend_floats(space, net->d_parameters, made.info.parameters);
    return made;
}

static void expect_all(trial *test, const char *quantity, const float *found, const float *expected,
                       size_t count, double times)
{
    double largest = 0;
    for (size_t i = 0; i < count; i++)
        largest = fmax(largest, fabs(times * expected[i]));
    for (size_t i = 0; i < count; i++)
        expect_near(test, quantity, i, found[i], times * expected[i], TOLERANCE * largest);
}

void expect_network_answers(trial *test, const network_case *given, const network_answers *found,
                            double times)
{
    const network_answers *expected = &given->expected;
    expect_all(test, "output", found->outputs, expected->outputs,
               given->count * given->info.outputs, 1);
    expect_all(test, "gradient by an input", found->d_inputs, expected->d_inputs,
               given->count * given->info.inputs, 1);
    expect_all(test, "gradient by a parameter", found->d_parameters, expected->d_parameters,
               given->info.parameters, times);
    expect_near(test, "loss", 0, found->loss, expected->loss, TOLERANCE * expected->loss);
}
