/* A network's outputs, and its gradients by inputs and weights. */
#include "selftest/checks.h"
#include "selftest/reference_ops.h"

#include <math.h>

/* In the rows between the network's, which it must leave alone. */
#define GUARD 7.0F
#define TOLERANCE 2e-5

/* One table holds all. */
typedef struct batch {
    size_t samples;
    uint32_t height;
    mlp_place inputs, outputs, d_outputs, d_inputs;
    float *table;
} batch;

static float *cell(const batch *data, mlp_place place, size_t row, size_t sample)
{
    return data->table + mlp_table_index(data->height, place.first + (uint32_t)row, sample);
}

static batch lay_out(workspace *space, mlp_shape shape, size_t samples)
{
    uint32_t height = 2 * (shape.inputs + shape.outputs) + 3;
    batch data = {samples,
                  height,
                  .inputs = {height, 0},
                  .outputs = {height, shape.inputs},
                  .d_outputs = {height, shape.inputs + shape.outputs + 1},
                  .d_inputs = {height, shape.inputs + 2 * shape.outputs + 2}};
    data.table = lend_memory(space, mlp_table_bytes(height, samples), 1);
    for (size_t sample = 0; sample < samples; sample++) {
        for (size_t row = 0; row < height; row++)
            *cell(&data, data.inputs, row, sample) = GUARD;
        for (size_t row = 0; row < shape.inputs; row++)
            *cell(&data, data.inputs, row, sample) = (float)sample_real(space, -1, 1);
    }
    return data;
}

/* Leaves the reference's answers in the table. A sample on a kink gets no gradient. */
static void work_out(workspace *space, plain_mlp *net, batch *data, batch *answers, bool adds,
                     double *d_weights)
{
    mlp_shape shape = net->shape;
    double *given = lend_memory(space, MAX(shape.inputs, shape.outputs), sizeof *given);
    for (size_t sample = 0; sample < data->samples; sample++) {
        for (size_t row = 0; row < data->height; row++)
            *cell(answers, data->inputs, row, sample) = *cell(data, data->inputs, row, sample);
        for (size_t row = 0; row < shape.inputs; row++)
            given[row] = *cell(data, data->inputs, row, sample);
        const double *outputs = reference_mlp(net, given);
        for (size_t row = 0; row < shape.outputs; row++) {
            given[row] = net->least_margin > 1e-5 ? sample_real(space, -1, 1) : 0;
            *cell(answers, data->outputs, row, sample) = (float)outputs[row];
            *cell(answers, data->d_outputs, row, sample) = (float)given[row];
            *cell(data, data->d_outputs, row, sample) = (float)given[row];
        }
        const double *d_inputs = reference_mlp_backward(net, given, d_weights);
        for (size_t row = 0; row < shape.inputs; row++)
            *cell(answers, data->d_inputs, row, sample) =
                (float)(d_inputs[row] + (adds ? GUARD : 0));
    }
}

static void release_scratch(device *dev, void *object)
{
    mlp_scratch_free(dev, object);
}

static void expect_table(trial *test, const batch *actual, const batch *answers)
{
    for (size_t row = 0; row < actual->height; row++) {
        const char *quantity = row < actual->d_outputs.first ? "output" : "gradient by an input";
        for (size_t sample = 0; sample < actual->samples; sample++) {
            float found = *cell(actual, actual->inputs, row, sample);
            float wanted = *cell(answers, actual->inputs, row, sample);
            if (found != wanted || sample == 0)
                expect_near(test, quantity, sample, found, wanted, TOLERANCE);
        }
    }
}

void expect_mlp(trial *test, mlp_shape shape, mlp_path path, uint32_t samples, bool adds)
{
    workspace *space = test->space;
    size_t count = mlp_weight_count(shape);
    plain_mlp plain = sample_mlp(space, shape);
    batch data = lay_out(space, shape, samples);
    size_t bytes = mlp_table_bytes(data.height, samples);
    batch answers = data;
    answers.table = lend_memory(space, bytes, 1);
    double *d_weights = lend_memory(space, count, sizeof *d_weights);
    work_out(space, &plain, &data, &answers, adds, d_weights);

    mlp net = {shape, path, lend_float_buffer(space, plain.weights, count)};
    const buffer *table = lend_buffer(space, data.table, bytes);
    mlp_scratch *scratch = lend_object(space, sizeof *scratch, release_scratch);
    mlp_rows inputs = {table, data.inputs};
    mlp_gradients gradients = {{table, data.d_outputs},
                               {table, data.d_inputs},
                               adds,
                               .weights = lend_float_buffer(space, plain.weights, count)};
    mlp_forward(space->dev, &net, samples, inputs, (mlp_rows){table, data.outputs}, scratch);
    mlp_backward(space->dev, &net, samples, inputs, &gradients, scratch);

    data.table = fetch_bytes(space, table, bytes);
    expect_table(test, &data, &answers);
    const float *found = fetch_floats(space, gradients.weights, count);
    for (size_t i = 0; i < count; i++)
        expect_near(test, "gradient by a weight", i, found[i], d_weights[i],
                    TOLERANCE * sqrt(samples));
}

/* One network only: given a second at once, llvmpipe takes half a minute to compile again. */
void check_mlp(trial *test)
{
    mlp_path path = (mlp_path)test->variant;
    /* So many units that the gpu family takes a block in two tiles. */
    uint32_t width = path == MLP_FUSED ? 19 : 5, layers = path == MLP_FUSED ? 3 : 2;
    expect_mlp(test, (mlp_shape){3, width, layers, 2, .has_biases = true}, path, MLP_BLOCK + 3,
               true);
}
