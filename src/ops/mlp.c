#include "ops/mlp.h"

#include "base/alloc.h"
#include "base/random.h"
#include "cl/ops/mlp_layout.h"
#include "device/gemm.h"
#include "device/program.h"

#include <math.h>

/* Each worker sums its own blocks, so a result depends on their number, and on no device's size. */
enum {
    CPU_WORKERS = 64,
    GPU_WORKERS = 512,
    MOST_SCRATCH_FLOATS = 1 << 23, /* of all workers: a large network has fewer */
};

static const program_spec mlp_program = {"ops/mlp", .gpu_group_size = 256, .cpu_group_size = 1};
static const program_spec layers_program = {"ops/mlp_layers", .gpu_group_size = 128,
                                            .cpu_group_size = 16};

bool mlp_can_fuse(mlp_shape shape)
{
    return shape.hidden_layers && size_mul(shape.width, shape.hidden_layers) <= MLP_FUSED_UNITS;
}

mlp_path mlp_best_path(kernel_family family, mlp_shape shape)
{
    bool fits = family == FAMILY_CPU ? shape.hidden_layers > 0 : mlp_can_fuse(shape);
    return fits ? MLP_FUSED : MLP_CLBLAST;
}

mlp_layer mlp_layer_at(mlp_shape shape, uint32_t index)
{
    mlp_layer layer = {index ? shape.width : shape.inputs,
                       index < shape.hidden_layers ? shape.width : shape.outputs, 0, 0};
    if (index)
        layer.first_weight =
            size_mul(shape.width, shape.inputs + shape.has_biases +
                                      size_mul(index - 1, shape.width + shape.has_biases));
    layer.first_bias = size_add(layer.first_weight, size_mul(layer.inputs, layer.outputs));
    return layer;
}

uint64_t mlp_weight_count(mlp_shape shape)
{
    return size_add(mlp_layer_at(shape, shape.hidden_layers).first_bias,
                    shape.has_biases ? shape.outputs : 0);
}

void mlp_draw_weights(mlp_shape shape, uint64_t key, float *weights)
{
    for (uint32_t index = 0; index <= shape.hidden_layers; index++) {
        mlp_layer layer = mlp_layer_at(shape, index);
        uint64_t end = layer.first_bias + (shape.has_biases ? layer.outputs : 0);
        for (uint64_t i = layer.first_weight; i < end; i++)
            weights[i] = (float)((2 * random_uniform(key, i) - 1) / sqrt(layer.inputs));
    }
}

uint64_t mlp_table_bytes(uint32_t height, uint64_t samples)
{
    return size_mul(round_up(samples, MLP_BLOCK), height * sizeof(float));
}

bool mlp_check(device *dev, const mlp *net, mote_error *err)
{
    mlp_layer first = mlp_layer_at(net->shape, 0);
    return net->path == MLP_FUSED ||
           gemm_check(dev, (gemm_size){first.outputs, MLP_BLOCK, first.inputs, 2}, err);
}

/* The rows of scratch that a block takes: every hidden layer, and one more for gradients. */
static uint32_t mlp_scratch_height(mlp_shape shape)
{
    return shape.hidden_layers ? (shape.hidden_layers + 1) * shape.width : 0;
}

/* The general path: a round of blocks, layer by layer. */

/* Rows of a round's blocks, which start at zero in the scratch. */
typedef struct operand {
    mlp_rows rows;
    uint32_t first_block;
} operand;

typedef struct pass {
    device *dev;
    const mlp *net;
    uint32_t blocks;
    operand inputs;
    const mlp_scratch *scratch;
} pass;

static operand in_scratch(const pass *job, uint32_t layer)
{
    mlp_shape shape = job->net->shape;
    return (operand){{&job->scratch->units, {mlp_scratch_height(shape), layer * shape.width}}, 0};
}

static operand inputs_of(const pass *job, uint32_t layer)
{
    return layer ? in_scratch(job, layer - 1) : job->inputs;
}

static matrices as_matrices(operand of, bool is_transposed)
{
    uint64_t step = (uint64_t)of.rows.place.height * MLP_BLOCK;
    return (matrices){of.rows.table,
                      of.first_block * step + (uint64_t)of.rows.place.first * MLP_BLOCK, MLP_BLOCK,
                      step, is_transposed};
}

static matrices weights_of(const pass *job, mlp_layer layer, bool is_transposed)
{
    return (matrices){job->net->weights, layer.first_weight, layer.outputs, 0, is_transposed};
}

static uint64_t cell_items(const pass *job, uint32_t rows)
{
    return lane_items(job->dev, size_mul(job->blocks, rows) * MLP_BLOCK);
}

static void apply_layer(const pass *job, uint32_t index, operand to)
{
    mlp_shape shape = job->net->shape;
    mlp_layer layer = mlp_layer_at(shape, index);
    bool rectifies = index < shape.hidden_layers;
    gemm(job->dev, (gemm_size){layer.outputs, MLP_BLOCK, layer.inputs, job->blocks},
         weights_of(job, layer, true), as_matrices(inputs_of(job, index), false),
         as_matrices(to, false), false);
    if (rectifies || shape.has_biases)
        LAUNCH(program_get(job->dev, &layers_program), "mlp_activate",
               cell_items(job, layer.outputs), ARG_BUFFER(to.rows.table),
               ARG_STRUCT(&to.rows.place), ARG_UINT(to.first_block), ARG_UINT(job->blocks),
               ARG_UINT(layer.outputs), ARG_BUFFER(job->net->weights), ARG_ULONG(layer.first_bias),
               ARG_UINT(shape.has_biases), ARG_UINT(rectifies));
}

static pass fill_hidden(device *dev, const mlp *net, mlp_round round, mlp_rows inputs,
                        const mlp_scratch *scratch)
{
    pass job = {
        dev, net, round.end_block - round.first_block, {inputs, round.first_block}, scratch};
    for (uint32_t index = 0; index < net->shape.hidden_layers; index++)
        apply_layer(&job, index, in_scratch(&job, index));
    return job;
}

static void mlp_layers_forward(device *dev, const mlp *net, mlp_round round, mlp_rows inputs,
                               mlp_rows outputs, const mlp_scratch *scratch)
{
    pass job = fill_hidden(dev, net, round, inputs, scratch);
    apply_layer(&job, net->shape.hidden_layers, (operand){outputs, round.first_block});
}

/* CLBlast does not split a long sum, so each block is a product of its own. */
static void sum_weight_gradients(const pass *job, uint32_t index, operand deltas, bool is_first)
{
    mlp_shape shape = job->net->shape;
    mlp_layer layer = mlp_layer_at(shape, index);
    uint64_t count = mlp_weight_count(shape);
    const buffer *partials = &job->scratch->partials;
    gemm(job->dev, (gemm_size){layer.inputs, layer.outputs, MLP_BLOCK, job->blocks},
         as_matrices(inputs_of(job, index), false), as_matrices(deltas, true),
         (matrices){partials, layer.first_weight, layer.outputs, count, false}, !is_first);
    if (shape.has_biases)
        LAUNCH(program_get(job->dev, &layers_program), "mlp_sum_biases",
               size_mul(job->blocks, layer.outputs), ARG_BUFFER(deltas.rows.table),
               ARG_STRUCT(&deltas.rows.place), ARG_UINT(deltas.first_block), ARG_UINT(job->blocks),
               ARG_UINT(layer.outputs), ARG_UINT(is_first), ARG_UINT(count),
               ARG_ULONG(layer.first_bias), ARG_BUFFER(partials));
}

static void carry_back(const pass *job, uint32_t index, operand deltas, operand to, bool adds)
{
    mlp_layer layer = mlp_layer_at(job->net->shape, index);
    gemm(job->dev, (gemm_size){layer.inputs, MLP_BLOCK, layer.outputs, job->blocks},
         weights_of(job, layer, false), as_matrices(deltas, false), as_matrices(to, false), adds);
}

/* Each block adds to a row of the partial sums, which the first round starts. */
static void mlp_layers_backward(device *dev, const mlp *net, mlp_round round, mlp_rows inputs,
                                const mlp_gradients *gradients, const mlp_scratch *scratch)
{
    pass job = fill_hidden(dev, net, round, inputs, scratch);
    operand deltas = {gradients->outputs, round.first_block};
    operand spare = in_scratch(&job, net->shape.hidden_layers);
    for (uint32_t index = net->shape.hidden_layers; index > 0; index--) {
        sum_weight_gradients(&job, index, deltas, round.first_block == 0);
        carry_back(&job, index, deltas, spare, false);
        deltas = inputs_of(&job, index);
        LAUNCH(program_get(dev, &layers_program), "mlp_mask", cell_items(&job, net->shape.width),
               ARG_BUFFER(&scratch->units), ARG_STRUCT(&deltas.rows.place),
               ARG_STRUCT(&spare.rows.place), ARG_UINT(job.blocks), ARG_UINT(net->shape.width));
    }
    sum_weight_gradients(&job, 0, deltas, round.first_block == 0);
    if (gradients->inputs.table)
        carry_back(&job, 0, deltas, (operand){gradients->inputs, round.first_block},
                   gradients->adds_to_inputs);
}

/* Both paths: a batch, in rounds of blocks. */

static uint32_t most_workers(kernel_family family, mlp_shape shape)
{
    uint64_t floats =
        size_add(mlp_weight_count(shape), size_mul(mlp_scratch_height(shape), MLP_BLOCK));
    uint32_t usual = family == FAMILY_CPU ? CPU_WORKERS : GPU_WORKERS;
    return (uint32_t)MIN(MAX(MOST_SCRATCH_FLOATS / floats, 1), usual);
}

static mlp_scratch_bytes scratch_of(mlp_shape shape, uint64_t workers)
{
    uint64_t units = MAX(size_mul(mlp_scratch_height(shape), MLP_BLOCK),
                         size_mul(size_mul(shape.width, shape.hidden_layers), MLP_CPU_PITCH));
    return (mlp_scratch_bytes){size_mul(units, workers * sizeof(float)),
                               size_mul(mlp_weight_count(shape), workers * sizeof(float))};
}

mlp_scratch_bytes mlp_scratch_for(kernel_family family, mlp_shape shape)
{
    return scratch_of(shape, most_workers(family, shape));
}

typedef struct batch_plan {
    uint32_t blocks, workers, blocks_per_round;
} batch_plan;

static batch_plan plan_batch(device *dev, const mlp *net, uint32_t samples, mlp_scratch *scratch)
{
    kernel_family family = device_family(dev);
    uint32_t blocks = (uint32_t)divide_up(samples, MLP_BLOCK);
    uint32_t workers = MIN(blocks, most_workers(family, net->shape));
    if (net->path != MLP_FUSED || family == FAMILY_CPU)
        buffer_reserve(dev, &scratch->units, scratch_of(net->shape, workers).units);
    /* Only the cpu family's fused kernels go on to further blocks by themselves. */
    bool loops = net->path == MLP_FUSED && family == FAMILY_CPU;
    return (batch_plan){blocks, workers, loops ? blocks : workers};
}

static mlp_round round_from(batch_plan plan, uint32_t first)
{
    return (mlp_round){first, MIN(first + plan.blocks_per_round, plan.blocks)};
}

#define ARG_ROWS(rows) ARG_BUFFER((rows).table), ARG_STRUCT(&(rows).place)

void mlp_forward(device *dev, const mlp *net, uint32_t samples, mlp_rows inputs, mlp_rows outputs,
                 mlp_scratch *scratch)
{
    batch_plan plan = plan_batch(dev, net, samples, scratch);
    for (uint32_t first = 0; first < plan.blocks; first += plan.blocks_per_round) {
        mlp_round round = round_from(plan, first);
        if (net->path == MLP_FUSED)
            LAUNCH_GROUPS(program_get(dev, &mlp_program), "mlp_forward",
                          MIN(plan.workers, plan.blocks - first), ARG_STRUCT(&net->shape),
                          ARG_BUFFER(net->weights), ARG_STRUCT(&round), ARG_ROWS(inputs),
                          ARG_ROWS(outputs), ARG_BUFFER(&scratch->units));
        else
            mlp_layers_forward(dev, net, round, inputs, outputs, scratch);
    }
}

void mlp_backward(device *dev, const mlp *net, uint32_t samples, mlp_rows inputs,
                  const mlp_gradients *gradients, mlp_scratch *scratch)
{
    static const buffer none;
    batch_plan plan = plan_batch(dev, net, samples, scratch);
    uint64_t count = mlp_weight_count(net->shape);
    mlp_rows d_inputs = gradients->inputs.table ? gradients->inputs : (mlp_rows){.table = &none};
    mlp_loss loss = gradients->loss ? *gradients->loss : (mlp_loss){0};
    buffer_reserve(dev, &scratch->partials, scratch_of(net->shape, plan.workers).partials);
    buffer_reserve(dev, gradients->weights, size_mul(count, sizeof(float)));
    program *code = program_get(dev, &mlp_program);
    for (uint32_t first = 0; first < plan.blocks; first += plan.blocks_per_round) {
        mlp_round round = round_from(plan, first);
        if (net->path == MLP_FUSED)
            LAUNCH_GROUPS(code, "mlp_backward", MIN(plan.workers, plan.blocks - first),
                          ARG_STRUCT(&net->shape), ARG_BUFFER(net->weights), ARG_STRUCT(&round),
                          ARG_ROWS(inputs), ARG_ROWS(gradients->outputs), ARG_ROWS(d_inputs),
                          ARG_UINT(gradients->adds_to_inputs), ARG_UINT(count),
                          ARG_BUFFER(&scratch->partials), ARG_STRUCT(&loss),
                          ARG_BUFFER(gradients->loss ? gradients->losses : &none),
                          ARG_BUFFER(&scratch->units));
        else
            mlp_layers_backward(dev, net, round, inputs, gradients, scratch);
    }
    LAUNCH(code, "mlp_total", lane_items(dev, count), ARG_BUFFER(&scratch->partials),
           ARG_UINT(plan.workers), ARG_UINT(count), ARG_UINT(gradients->adds_to_weights),
           ARG_BUFFER(gradients->weights));
}

void mlp_scratch_free(device *dev, mlp_scratch *scratch)
{
    buffer_free(dev, &scratch->units);
    buffer_free(dev, &scratch->partials);
}
