#include "networks/network.h"

#include "base/alloc.h"
#include "base/random.h"
#include "networks/shape.h"
#include "ops/draw.h"

#include <stdio.h>

enum {
    ARRAYS = MOTE_MAX_ENCODINGS + 1
};

/* In the order of the caller's parameters. Those of no length take no part. */
static parameter_array *array_at(network *net, size_t index)
{
    return index < MOTE_MAX_ENCODINGS ? &net->encoders[index].entries : &net->weights;
}

static bool register_array(network *net, parameter_array *array, const char *name, uint32_t rows,
                           uint32_t width, mote_error *err)
{
    static const char *const endings[] = {"", ".first_moments", ".second_moments", ".updates"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        snprintf(array->names[i], sizeof array->names[i], "%s%s", name, endings[i]);
    const state_array arrays[] = {
        {array->names[0], TENSOR_F32, rows, width, false, .on_device = &array->values},
        {array->names[1], TENSOR_F32, rows, width, true, .on_device = &array->first_moments},
        {array->names[2], TENSOR_F32, rows, width, true, .on_device = &array->second_moments},
        {array->names[3], TENSOR_U16, rows, width, true, .on_device = &array->update_counts},
    };
    array->length = (uint64_t)rows * width;
    net->info.parameters += array->length;
    return state_add(&net->registry, arrays, COUNT_OF(arrays) - (array == &net->weights), err);
}

static bool set_up_grid(network *net, size_t index, mote_error *err)
{
    encoder *own = &net->encoders[index];
    own->grid = encoding_grid(own->shape);
    char name[24];
    snprintf(name, sizeof name, "encodings[%u].entries", (unsigned)index);
    return buffer_expect_size(net->dev, hash_grid_length(&own->grid) * sizeof(float), name,
                              "log2_hashmap_size", err) &&
           register_array(net, &own->entries, name, own->grid.entry_count, own->grid.shape.features,
                          err);
}

/* The table has the inputs that need encoding, then the features, then the outputs. */
static void lay_out_rows(network *net)
{
    uint32_t row = 0;
    for (size_t i = 0; i < MOTE_MAX_ENCODINGS; i++) {
        encoder *own = &net->encoders[i];
        own->shape = &net->info.shape.encodings[i];
        own->first_column = net->info.inputs;
        own->input_row = row;
        net->info.inputs += own->shape->inputs;
        row += own->shape->type == MOTE_IDENTITY ? 0 : own->shape->inputs;
    }
    net->feature_row = row;
    for (encoder *own = net->encoders; own < net->encoders + MOTE_MAX_ENCODINGS; own++) {
        own->feature_row = row;
        own->input_row = own->shape->type == MOTE_IDENTITY ? row : own->input_row;
        row += encoding_features(own->shape);
    }
    net->output_row = net->info.shape.outputs ? row : net->feature_row;
    net->height = row + net->info.shape.outputs;
    net->info.outputs = net->height - net->output_row;
}

bool network_set_up(network *net, device *dev, const mote_network_shape *shape, mote_error *err)
{
    net->dev = net->registry.dev = dev;
    net->info.shape = *shape;
    TRY(shape_complete(&net->info.shape, err));
    lay_out_rows(net);
    for (size_t i = 0; i < MOTE_MAX_ENCODINGS; i++)
        TRY(shape->encodings[i].type != MOTE_HASH_GRID || set_up_grid(net, i, err));
    mlp_shape layers = shape_layers(&net->info.shape);
    net->layers = (mlp){layers, mlp_best_path(device_family(dev), layers), &net->weights.values};
    if (layers.outputs)
        TRY(register_array(net, &net->weights, "weights", 1, (uint32_t)mlp_weight_count(layers),
                           err) &&
            mlp_check(dev, &net->layers, err));
    const state_array steps = {"steps", TENSOR_I64, 1, 1, true, .on_host = &net->info.steps};
    return state_add(&net->registry, &steps, 1, err);
}

void network_free_spare(network *net)
{
    for (size_t i = 0; i < ARRAYS; i++) {
        parameter_array *array = array_at(net, i);
        if (!net->has_gradient)
            buffer_free(net->dev, &array->sums);
        if (net->info.steps || net->has_gradient)
            continue;
        buffer_free(net->dev, &array->first_moments);
        buffer_free(net->dev, &array->second_moments);
        buffer_free(net->dev, &array->update_counts);
    }
    buffer_free(net->dev, &net->table);
    buffer_free(net->dev, &net->columns);
    buffer_free(net->dev, &net->results);
    mlp_scratch_free(net->dev, &net->scratch);
}

void network_free(network *net)
{
    net->has_gradient = false;
    for (size_t i = 0; i < MOTE_MAX_ENCODINGS; i++)
        hash_grid_free(net->dev, &net->encoders[i].grid);
    network_free_spare(net);
    state_free(&net->registry);
}

bool network_draw_parameters(network *net, uint64_t seed, mote_error *err)
{
    state_allocate(&net->registry, 0);
    for (size_t i = 0; i < MOTE_MAX_ENCODINGS; i++) {
        parameter_array *entries = &net->encoders[i].entries;
        TRY(draw_uniform(net->dev, &entries->values, 0, entries->length, HASH_GRID_FIRST_SIZE,
                         random_key(seed, i, "table"), err));
    }
    return (!net->weights.length || draw_glorot(net->dev, &net->weights.values, net->layers.shape,
                                                random_key(seed, 0, "networks"), err)) &&
           device_wait(net->dev, err);
}

bool network_read_parameters(network *net, float *parameters, mote_error *err)
{
    for (size_t i = 0; i < ARRAYS; parameters += array_at(net, i++)->length) {
        const parameter_array *array = array_at(net, i);
        TRY(buffer_read(net->dev, &array->values, 0, parameters, array->length * sizeof(float),
                        err));
    }
    return true;
}

bool network_write_parameters(network *net, const float *parameters, mote_error *err)
{
    network_clear_gradient(net);
    for (size_t i = 0; i < ARRAYS; parameters += array_at(net, i++)->length) {
        parameter_array *array = array_at(net, i);
        buffer_send(net->dev, &array->values, 0, parameters, array->length * sizeof(float));
    }
    return device_wait(net->dev, err);
}

bool network_read_gradient(network *net, float *gradient, mote_error *err)
{
    if (!net->has_gradient) {
        for (uint64_t i = 0; i < net->info.parameters; i++)
            gradient[i] = 0;
        return device_check(net->dev, err);
    }
    for (size_t i = 0; i < MOTE_MAX_ENCODINGS; gradient += array_at(net, i++)->length) {
        const encoder *own = &net->encoders[i];
        TRY(grid_sums_read(net->dev, &own->entries.sums, own->scale, own->entries.length, gradient,
                           err));
    }
    return buffer_read(net->dev, &net->weights.sums, 0, gradient,
                       net->weights.length * sizeof(float), err);
}

void network_reserve_training(network *net)
{
    device *dev = net->dev;
    for (size_t i = 0; i < ARRAYS; i++) {
        parameter_array *array = array_at(net, i);
        size_t sum_size = sizeof(float);
        if (array != &net->weights) {
            sum_size = hash_grid_sum_bytes(device_family(dev));
            buffer_reserve(dev, &array->update_counts, array->length * sizeof(uint16_t));
        }
        buffer_reserve(dev, &array->sums, array->length * sum_size);
        buffer_reserve(dev, &array->first_moments, array->length * sizeof(float));
        buffer_reserve(dev, &array->second_moments, array->length * sizeof(float));
    }
}

/* The layers' next backward pass starts their sums anew. */
void network_clear_gradient(network *net)
{
    for (size_t i = 0; net->has_gradient && i < MOTE_MAX_ENCODINGS; i++) {
        encoder *own = &net->encoders[i];
        buffer_clear(net->dev, &own->entries.sums, own->entries.sums.size);
        own->scale = (sum_scale){0};
    }
    net->has_gradient = false;
}

static adam_arrays trained(parameter_array *array)
{
    return (adam_arrays){&array->values, &array->first_moments, &array->second_moments};
}

void network_step(network *net, const mote_adam *adam)
{
    if (!net->has_gradient)
        return;
    net->has_gradient = false;
    net->info.steps++;
    for (encoder *own = net->encoders; own < net->encoders + MOTE_MAX_ENCODINGS; own++) {
        parameter_array *entries = &own->entries;
        if (entries->length)
            hash_grid_update(net->dev, &own->grid,
                             &(hash_grid_arrays){trained(entries), &entries->update_counts,
                                                 &entries->sums, &(buffer){0}},
                             &(hash_grid_step){adam->learning_rate, adam->beta1, adam->beta2,
                                               adam->epsilon, 1, .units = sum_units(own->scale)});
        own->scale = (sum_scale){0};
    }
    adam_arrays weights = trained(&net->weights);
    adam_rates rates =
        adam_rates_at((double)net->info.steps, adam->beta1, adam->beta2, adam->epsilon);
    adam_step(net->dev, &weights, &net->weights.sums, net->weights.length, adam->learning_rate,
              &rates);
    device_flush(net->dev);
}
