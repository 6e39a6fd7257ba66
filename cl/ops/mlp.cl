/*
 * A narrow network in one kernel each way. A work-group takes a tile of samples through all layers,
 * so hidden units never reach main memory; the backward pass works them out again.
 */
#include "ops/mlp_loss.h"
#include "ops/mlp_products.h"

/* NOLINTBEGIN(readability-non-const-parameter): it misses writes through a struct */
#define LOCAL_FLOATS 7168

typedef struct {
    mlp_shape shape;
    global const float *weights;
    NEAR float *units;
    uint samples, pitch; /* of a tile */
} network;

#ifdef FAMILY_CPU
#define DECLARE_NETWORK(name)                                                                      \
    network name = {shape, weights,                                                                \
                    scratch + get_group_id(0) * shape.width * shape.hidden_layers * MLP_CPU_PITCH, \
                    MLP_BLOCK, MLP_CPU_PITCH}
#define FOR_EACH_BLOCK(block)                                                         \
    for (size_t block = round.first_block + get_group_id(0); block < round.end_block; \
         block += get_num_groups(0))
#define FINISH_PRODUCT() ((void)0)
#define FINISH_ROWS() ((void)0)
#else
/* One span more in each row keeps neighbouring rows in different banks. */
INLINE uint tile_for(mlp_shape shape)
{
    uint fit = LOCAL_FLOATS / (shape.width * shape.hidden_layers) - SPAN;
    return min(1U << (31 - clz(fit)), (uint)MLP_BLOCK);
}

#define DECLARE_NETWORK(name)               \
    (void)scratch;                          \
    local span memory[LOCAL_FLOATS / SPAN]; \
    network name = {shape, weights, (local float *)memory, tile_for(shape), tile_for(shape) + SPAN}
/* The host gives each group one block at a time, which bounds a launch. */
#define FOR_EACH_BLOCK(block) const size_t block = round.first_block + get_group_id(0);
#define FINISH_PRODUCT() local_barrier()
#define FINISH_ROWS() barrier(CLK_GLOBAL_MEM_FENCE)
#endif

INLINE rows table_rows(global float *table, mlp_place place, uint count, size_t block, uint sample)
{
    rows found = {false, table + (block * place.height + place.first) * MLP_BLOCK + sample, 0,
                  count, MLP_BLOCK};
    return found;
}

INLINE rows hidden_rows(const network *net, uint layer)
{
    rows found = {true, 0, net->units + layer * net->shape.width * net->pitch, net->shape.width,
                  net->pitch};
    return found;
}

/* Where the weights of any layer but the first start. */
INLINE size_t layer_start(mlp_shape shape, uint layer)
{
    return (size_t)shape.width *
           (shape.inputs + shape.has_biases + (layer - 1) * (shape.width + shape.has_biases));
}

INLINE void fill_hidden(const network *net, rows inputs)
{
    mlp_shape shape = net->shape;
    multiply(inputs, net->weights, shape.has_biases, RECTIFY, hidden_rows(net, 0), net->samples);
    FINISH_PRODUCT();
    for (uint layer = 1; layer < shape.hidden_layers; layer++) {
        multiply(hidden_rows(net, layer - 1), net->weights + layer_start(shape, layer),
                 shape.has_biases, RECTIFY, hidden_rows(net, layer), net->samples);
        FINISH_PRODUCT();
    }
}

KERNEL mlp_forward(mlp_shape shape, global const float *weights, mlp_round round,
                   global float *inputs, mlp_place inputs_place, global float *outputs,
                   mlp_place outputs_place, global float *scratch)
{
    DECLARE_NETWORK(net);
    uint last = shape.hidden_layers;
    FOR_EACH_BLOCK (block)
        for (uint tile = 0; tile < MLP_BLOCK; tile += net.samples) {
            fill_hidden(&net, table_rows(inputs, inputs_place, shape.inputs, block, tile));
            multiply(hidden_rows(&net, last - 1), weights + layer_start(shape, last),
                     shape.has_biases, KEEP_LINEAR,
                     table_rows(outputs, outputs_place, shape.outputs, block, tile), net.samples);
            FINISH_PRODUCT();
        }
}

/* Leaves the gradient by the layer's inputs in their place. */
INLINE void back_to_hidden(const network *net, uint layer, rows deltas, bool is_first,
                           global float *d_weights)
{
    size_t start = layer_start(net->shape, layer);
    rows units = hidden_rows(net, layer - 1);
    sum_weight_gradients(units, deltas, net->samples, net->shape.has_biases, is_first,
                         d_weights + start);
    FINISH_PRODUCT();
    multiply(deltas, net->weights + start, false, BACK_THROUGH_RECTIFIER, units, net->samples);
    FINISH_PRODUCT();
}

/* While the hidden units are at hand, which saves a forward pass. */
INLINE void apply_loss(const network *net, mlp_loss loss, global float *table, mlp_place targets,
                       size_t block, uint tile, global float *losses)
{
    mlp_shape shape = net->shape;
    mlp_place outputs = {targets.height, loss.output_row};
    /* Without a loss there is no work, but no barrier lies under a condition. */
    uint samples = losses ? net->samples : 0;
    multiply(hidden_rows(net, shape.hidden_layers - 1),
             net->weights + layer_start(shape, shape.hidden_layers), shape.has_biases, KEEP_LINEAR,
             table_rows(table, outputs, shape.outputs, block, tile), samples);
    FINISH_ROWS();
    FOR_EACH_LANE (lane, samples / LANES)
        compare_outputs(loss, table, targets, shape.outputs,
                        block * MLP_BLOCK + tile + (size_t)lane * LANES, losses);
    FINISH_ROWS();
}

/* Each worker adds to a row of `partials` of its own. `d_inputs` and `losses` may be null. */
KERNEL mlp_backward(mlp_shape shape, global const float *weights, mlp_round round,
                    global float *inputs, mlp_place inputs_place, global float *d_outputs,
                    mlp_place d_outputs_place, global float *d_inputs, mlp_place d_inputs_place,
                    uint adds_to_inputs, uint weight_count, global float *partials, mlp_loss loss,
                    global float *losses, global float *scratch)
{
    DECLARE_NETWORK(net);
    global float *d_weights = partials + get_group_id(0) * weight_count;
    FOR_EACH_BLOCK (block)
        for (uint tile = 0; tile < MLP_BLOCK; tile += net.samples) {
            bool is_first = block == get_group_id(0) && tile == 0;
            rows given = table_rows(inputs, inputs_place, shape.inputs, block, tile);
            fill_hidden(&net, given);
            apply_loss(&net, loss, d_outputs, d_outputs_place, block, tile, losses);
            back_to_hidden(&net, shape.hidden_layers,
                           table_rows(d_outputs, d_outputs_place, shape.outputs, block, tile),
                           is_first, d_weights);
            for (uint layer = shape.hidden_layers - 1; layer > 0; layer--)
                back_to_hidden(&net, layer, hidden_rows(&net, layer), is_first, d_weights);
            sum_weight_gradients(given, hidden_rows(&net, 0), net.samples, shape.has_biases,
                                 is_first, d_weights);
            if (d_inputs)
                multiply(hidden_rows(&net, 0), weights, false,
                         adds_to_inputs ? ADD_TO_INPUTS : BACK_TO_INPUTS,
                         table_rows(d_inputs, d_inputs_place, shape.inputs, block, tile),
                         net.samples);
            FINISH_PRODUCT();
        }
}

/* NOLINTEND(readability-non-const-parameter) */

KERNEL mlp_total(global const float *restrict partials, uint workers, uint weight_count, uint adds,
                 global float *restrict d_weights)
{
    lane_rows at = rows_of_item(weight_count);
    if (!has_rows(at))
        return;
    vfloat sum = adds ? load_column(d_weights, at, 1, 0) : (vfloat)0.0f;
    for (size_t worker = 0; worker < workers; worker++)
        sum += load_column(partials + worker * weight_count, at, 1, 0);
    store_column(sum, d_weights, at, 1, 0);
}
