#include "networks/passes.h"

#include "base/alloc.h"
#include "cl/networks/layout.h"
#include "cl/ops/mlp_layout.h"
#include "device/program.h"
#include "networks/shape.h"
#include "ops/encodings.h"

/* A piece's samples, and its table's bytes: few for a CPU's cache, and enough to fill a GPU. */
enum {
    CPU_PIECE = 1 << 16,
    CPU_TABLE_BYTES = 1 << 25,
    GPU_PIECE = 1 << 18,
    GPU_TABLE_BYTES = 1 << 27,
};

static const program_spec batch_program = {"networks/batch", .gpu_group_size = 128,
                                           .cpu_group_size = 64};

/* The piece of a batch that is in the table. */
typedef struct piece {
    network *net;
    uint32_t height, room;
    size_t batch, first;
    uint32_t count;
} piece;

/* Gradients are summed piece by piece, so `room` depends on no device's size. */
static bool plan_pieces(network *net, size_t count, bool goes_back, piece *plan, mote_error *err)
{
    device *dev = net->dev;
    bool is_cpu = device_family(dev) == FAMILY_CPU;
    uint32_t height = (1 + goes_back) * net->height;
    uint64_t blocks = (is_cpu ? CPU_TABLE_BYTES : GPU_TABLE_BYTES) / mlp_table_bytes(height, 1);
    uint64_t room = MIN(MAX(blocks, 1) * MLP_BLOCK, is_cpu ? CPU_PIECE : GPU_PIECE);
    room = round_up(MIN(room, count), MLP_BLOCK);
    *plan = (piece){net, height, (uint32_t)room, .batch = count};
    if (goes_back)
        network_reserve_training(net);
    buffer_reserve(dev, &net->table, mlp_table_bytes(height, room));
    buffer_reserve(dev, &net->columns,
                   room * MAX(net->info.inputs, net->info.outputs) * sizeof(float));
    buffer_reserve(dev, &net->results, room * sizeof(float));
    if (device_check(dev, err))
        return true;
    /* So that a network without room to train can still be run and saved. */
    network_free_spare(net);
    device_clear_memory_error(dev);
    return false;
}

static bool next_piece(piece *at)
{
    at->first += at->count;
    at->count = (uint32_t)MIN(at->batch - at->first, at->room);
    return at->count;
}

static void send_columns(const piece *at, const float *array, uint32_t width)
{
    buffer_send(at->net->dev, &at->net->columns, 0, array + at->first * width,
                (uint64_t)at->count * width * sizeof *array);
}

static bool read_columns(const piece *at, float *array, uint32_t width, mote_error *err)
{
    return buffer_read(at->net->dev, &at->net->columns, 0, array + at->first * width,
                       (uint64_t)at->count * width * sizeof *array, err);
}

#define LAUNCH_ON_SAMPLES(at, name, ...)                      \
    LAUNCH(program_get((at)->net->dev, &batch_program), name, \
           lane_items((at)->net->dev, round_up((at)->count, MLP_BLOCK)), __VA_ARGS__)

static void move_columns(const piece *at, const char *kernel, column_map map)
{
    if (map.columns)
        LAUNCH_ON_SAMPLES(at, kernel, ARG_UINT(at->count), ARG_BUFFER(&at->net->columns),
                          ARG_BUFFER(&at->net->table), ARG_STRUCT(&map));
}

/* With a `shift` of the network's height, these are the gradients by them. */
static column_map inputs_of(const piece *at, const encoder *own, uint32_t shift)
{
    return (column_map){at->net->info.inputs, own->first_column, own->shape->inputs, at->height,
                        own->input_row + shift};
}

static column_map outputs_of(const piece *at, uint32_t shift)
{
    const network *net = at->net;
    return (column_map){net->info.outputs, 0, net->info.outputs, at->height,
                        net->output_row + shift};
}

static encoding_rows rows_of(const piece *at, const encoder *own)
{
    uint32_t shift = at->net->height;
    return (encoding_rows){at->height, own->input_row, own->feature_row, own->input_row + shift,
                           own->feature_row + shift};
}

static mlp_rows rows_from(const piece *at, uint32_t first)
{
    return (mlp_rows){&at->net->table, {at->height, first}};
}

static void run_encoder(const piece *at, encoder *own, encoding_pass pass)
{
    device *dev = at->net->dev;
    const mote_encoding *shape = own->shape;
    const buffer *table = &at->net->table;
    encoding_rows rows = rows_of(at, own);
    if (shape->type == MOTE_HASH_GRID)
        (pass == ENCODE ? hash_grid_encode : hash_grid_backward)(
            dev, &own->grid, &own->entries.values, at->count, table, rows);
    else if (shape->type == MOTE_FREQUENCY)
        frequency_encoding(dev, pass, shape->inputs, shape->frequencies, at->count, table, rows);
    else if (shape->type == MOTE_HARMONICS)
        harmonics_encoding(dev, pass, encoding_features(shape), at->count, table, rows);
}

static void find_features(const piece *at, const float *inputs)
{
    network *net = at->net;
    send_columns(at, inputs, net->info.inputs);
    for (encoder *own = net->encoders; own < net->encoders + MOTE_MAX_ENCODINGS; own++) {
        move_columns(at, "load_columns", inputs_of(at, own, 0));
        run_encoder(at, own, ENCODE);
    }
}

static void find_outputs(const piece *at)
{
    network *net = at->net;
    if (net->weights.length)
        mlp_forward(net->dev, &net->layers, at->count, rows_from(at, net->feature_row),
                    rows_from(at, net->output_row), &net->scratch);
}

bool network_forward(network *net, size_t count, const float *inputs, float *outputs,
                     mote_error *err)
{
    piece at;
    TRY(plan_pieces(net, count, false, &at, err));
    while (next_piece(&at)) {
        find_features(&at, inputs);
        find_outputs(&at);
        move_columns(&at, "store_columns", outputs_of(&at, 0));
        TRY(read_columns(&at, outputs, net->info.outputs, err));
    }
    return true;
}

/* The gradients by the outputs, or the targets that a loss will turn into them. */
static void load_given(const piece *at, const float *given)
{
    send_columns(at, given, at->net->info.outputs);
    move_columns(at, "load_columns", outputs_of(at, at->net->height));
}

/* With a loss, each sample's is left in the network's results. */
static void back_to_features(const piece *at, bool reaches_inputs, const mlp_loss *loss)
{
    network *net = at->net;
    bool has_layers = net->weights.length, has_entries = net->info.parameters > net->weights.length;
    mlp_gradients gradients = {rows_from(at, net->output_row + net->height),
                               .weights = &net->weights.sums, .adds_to_weights = net->has_gradient,
                               .losses = &net->results};
    if (reaches_inputs || has_entries)
        gradients.inputs = rows_from(at, net->feature_row + net->height);
    if (has_layers && net->layers.path == MLP_FUSED) {
        gradients.loss = loss;
    } else if (loss) {
        find_outputs(at);
        LAUNCH_ON_SAMPLES(at, "compare_samples", ARG_STRUCT(loss), ARG_BUFFER(&net->table),
                          ARG_STRUCT(&gradients.outputs.place), ARG_UINT(net->info.outputs),
                          ARG_BUFFER(&net->results));
    }
    if (has_layers)
        mlp_backward(net->dev, &net->layers, at->count, rows_from(at, net->feature_row), &gradients,
                     &net->scratch);
    net->has_gradient = true;
}

static bool back_to_entries(const piece *at, mote_error *err)
{
    network *net = at->net;
    for (encoder *own = net->encoders; own < net->encoders + MOTE_MAX_ENCODINGS; own++)
        if (own->entries.length)
            TRY(grid_sums_add(net->dev, &own->grid, at->count, &net->table, rows_of(at, own),
                              &own->entries.sums, &own->scale, &net->results, err));
    return true;
}

static bool read_input_gradients(const piece *at, float *d_inputs, mote_error *err)
{
    network *net = at->net;
    for (encoder *own = net->encoders; own < net->encoders + MOTE_MAX_ENCODINGS; own++) {
        run_encoder(at, own, BACK_TO_INPUTS);
        move_columns(at, "store_columns", inputs_of(at, own, net->height));
    }
    return read_columns(at, d_inputs, net->info.inputs, err);
}

bool network_backward(network *net, size_t count, const float *inputs, const float *d_outputs,
                      float *d_inputs, mote_error *err)
{
    piece at;
    TRY(plan_pieces(net, count, true, &at, err));
    while (next_piece(&at)) {
        find_features(&at, inputs);
        load_given(&at, d_outputs);
        back_to_features(&at, d_inputs, NULL);
        TRY(back_to_entries(&at, err) && (!d_inputs || read_input_gradients(&at, d_inputs, err)));
    }
    return device_wait(net->dev, err);
}

static bool add_losses(const piece *at, float *losses, double *sum, mote_error *err)
{
    network *net = at->net;
    TRY(buffer_read(net->dev, &net->results, 0, losses, at->count * sizeof *losses, err));
    for (size_t i = 0; i < at->count; i++)
        *sum += losses[i];
    return true;
}

bool network_compare(network *net, size_t count, const float *inputs, const float *targets,
                     mote_loss loss, double *value, mote_error *err)
{
    piece at;
    TRY(plan_pieces(net, count, true, &at, err));
    double terms = (double)MAX(count, 1) * net->info.outputs, sum = 0;
    bool is_squared = loss == MOTE_L2 || loss == MOTE_RELATIVE_L2;
    mlp_loss form = {is_squared, loss == MOTE_RELATIVE_L2 || loss == MOTE_RELATIVE_L1,
                     (float)((1 + is_squared) / terms), .output_row = net->output_row};
    float *losses = allocate(at.room, sizeof *losses, err);
    bool ok = losses;
    while (ok && next_piece(&at)) {
        form.samples = at.count;
        find_features(&at, inputs);
        load_given(&at, targets);
        back_to_features(&at, false, &form);
        ok = add_losses(&at, losses, &sum, err) && back_to_entries(&at, err);
    }
    free(losses);
    *value = sum / terms;
    return ok && device_check(net->dev, err);
}
