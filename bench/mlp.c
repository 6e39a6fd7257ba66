/* Times a network forward and backward on each path, in turn. usage: bench/mlp [gpu|cpu] */
#include "ops/mlp.h"

#include "base/alloc.h"
#include "base/random.h"
#include "base/system.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    SAMPLES = 65536,
    INPUTS = 32,
    OUTPUTS = 3,
    HEIGHT = 2 * (INPUTS + OUTPUTS),
    ROUNDS = 7, /* of which the quickest counts */
};

static const mlp_shape shape = {INPUTS, 64, 2, OUTPUTS, .has_biases = true};

typedef struct workload {
    device *dev;
    buffer weights, d_weights, table;
    mlp_scratch scratch;
} workload;

static bool fill(device *dev, buffer *target, uint64_t bytes, mote_error *err)
{
    float *values = allocate(bytes, 1, err);
    TRY(values);
    for (size_t i = 0; i < bytes / sizeof *values; i++)
        values[i] = (random_uniform(bytes, i) - 0.5F) / 2;
    buffer_reserve(dev, target, bytes);
    bool ok = buffer_write(dev, target, 0, values, bytes, err);
    free(values);
    return ok;
}

static mlp_rows rows_from(const workload *work, uint32_t first)
{
    return (mlp_rows){&work->table, {HEIGHT, first}};
}

static bool time_both_ways(workload *work, mlp_path path, double least[2], mote_error *err)
{
    mlp net = {shape, path, &work->weights};
    mlp_gradients gradients = {rows_from(work, INPUTS + OUTPUTS),
                               rows_from(work, INPUTS + 2 * OUTPUTS), .weights = &work->d_weights};
    for (int way = 0; way < 2; way++) {
        double started = system_seconds();
        if (way == 0)
            mlp_forward(work->dev, &net, SAMPLES, rows_from(work, 0), rows_from(work, INPUTS),
                        &work->scratch);
        else
            mlp_backward(work->dev, &net, SAMPLES, rows_from(work, 0), &gradients, &work->scratch);
        TRY(device_wait(work->dev, err));
        least[way] = fmin(least[way], system_seconds() - started);
    }
    return true;
}

static bool measure(workload *work, mote_error *err)
{
    double times[2][2] = {{INFINITY, INFINITY}, {INFINITY, INFINITY}};
    TRY(fill(work->dev, &work->weights, mlp_weight_count(shape) * sizeof(float), err) &&
        fill(work->dev, &work->table, mlp_table_bytes(HEIGHT, SAMPLES), err));
    for (int round = 0; round < 2 * ROUNDS; round++)
        TRY(time_both_ways(work, round % 2 ? MLP_CLBLAST : MLP_FUSED, times[round % 2], err));
    double operations = 2.0 * SAMPLES * (double)mlp_weight_count(shape);
    printf("32-64-64-3, %d samples   forward ms  backward ms  forward GFLOP/s\n", SAMPLES);
    for (int path = 0; path < 2; path++)
        printf("%-26s %11.2f %12.2f %16.1f\n", path ? "clblast" : "fused", 1e3 * times[path][0],
               1e3 * times[path][1], operations / times[path][0] / 1e9);
    printf("%-26s %11.1f %12.1f\n", "ratio", times[1][0] / times[0][0], times[1][1] / times[0][1]);
    return true;
}

int main(int argc, char **argv)
{
    mote_error err;
    workload work = {.dev = device_open(&(device_params){0}, &err)};
    if (work.dev && argc > 1)
        device_configure(work.dev, &(device_settings){
                                       .kernels = strcmp(argv[1], "gpu") ? FAMILY_CPU : FAMILY_GPU,
                                       .max_group_size = 256});
    bool ok = work.dev && measure(&work, &err);
    if (!ok)
        fprintf(stderr, "mlp: %s\n", err.message);
    buffer_free(work.dev, &work.weights);
    buffer_free(work.dev, &work.d_weights);
    buffer_free(work.dev, &work.table);
    mlp_scratch_free(work.dev, &work.scratch);
    device_close(&work.dev);
    return !ok;
}
