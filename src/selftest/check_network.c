/* A network with every kind of encoding: its outputs, its gradients, and a step of Adam. */
#include "networks/passes.h"
#include "selftest/checks.h"
#include "selftest/reference_network.h"

#include <math.h>

/* A gradient this much smaller comes first, so the gpu family has to change its units. */
#define FAINT 0x1p-9F

static void release_network(device *dev, void *net)
{
    (void)dev;
    network_free(net);
}

/* Adam's first step has the length of the rate. */
static void expect_first_step(trial *test, network *net, const network_case *given,
                              const float *gradient)
{
    const mote_adam adam = {0.25, 0.9, 0.99, 1e-15};
    float *moved = lend_memory(test->space, given->info.parameters, sizeof *moved);
    network_step(net, &adam);
    workspace_require(test->space, network_read_parameters(net, moved, &test->space->failure));
    for (size_t i = 0; i < given->info.parameters; i++)
        expect_near(test, "step", i, given->parameters[i] - moved[i],
                    adam.learning_rate * gradient[i] / (fabsf(gradient[i]) + adam.epsilon), 1e-4);
}

/* No other sample sets the units for it. The hash grid's entries are the first parameters. */
static void expect_lone_sample_to_count(trial *test, network *net, const float *inputs,
                                        const float *d_outputs, float *gradient)
{
    mote_error *err = &test->space->failure;
    workspace_require(test->space, network_backward(net, 1, inputs, d_outputs, NULL, err) &&
                                       network_read_gradient(net, gradient, err));
    double sum = 0;
    for (size_t i = 0; i < net->info.parameters - net->weights.length; i++)
        sum += fabsf(gradient[i]);
    expect_equal(test, "a lone sample has a gradient", 0, sum > 0, true);
}

static void expect_network(trial *test, mote_network_shape shape)
{
    workspace *space = test->space;
    mote_error *err = &space->failure;
    size_t count = MLP_BLOCK + 3;
    network_case given = sample_network_case(space, &shape, count, MOTE_RELATIVE_L2);
    network_answers found = lend_network_answers(space, &given);
    float *faint = lend_memory(space, count * given.info.outputs, sizeof *faint);
    for (size_t i = 0; i < count * given.info.outputs; i++)
        faint[i] = given.d_outputs[i] * FAINT;

    network *net = lend_object(space, sizeof *net, release_network);
    workspace_require(space,
                      network_set_up(net, space->dev, &shape, err) &&
                          network_draw_parameters(net, 0, err) &&
                          network_write_parameters(net, given.parameters, err) &&
                          network_forward(net, count, given.inputs, found.outputs, err) &&
                          network_backward(net, count, given.inputs, faint, found.d_inputs, err) &&
                          network_compare(net, count, given.inputs, given.targets, MOTE_RELATIVE_L2,
                                          &found.loss, err) &&
                          network_read_gradient(net, found.d_parameters, err));
    for (size_t i = 0; i < count * given.info.inputs; i++)
        found.d_inputs[i] /= FAINT;
    expect_network_answers(test, &given, &found, 1 + FAINT);
    expect_first_step(test, net, &given, found.d_parameters);
    expect_lone_sample_to_count(test, net, given.inputs, faint, found.d_parameters);
}

void check_network(trial *test)
{
    mote_network_shape shape = {
        {{MOTE_FREQUENCY, 2, .frequencies = 3},
         {MOTE_HASH_GRID, 3, 2, .log2_hashmap_size = 6, .base_resolution = 3, .max_resolution = 7},
         {MOTE_IDENTITY, .inputs = 2},
         {MOTE_HARMONICS, .inputs = 3}},
        .width = 9,
        .hidden_layers = 2,
        .outputs = 2};
    expect_network(test, shape);
    /* Without layers, the loss has a kernel of its own. */
    shape.width = shape.hidden_layers = shape.outputs = 0;
    expect_network(test, shape);
}
