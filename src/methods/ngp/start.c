/* The field that training starts from: a faint, even fog. */
#include "base/alloc.h"
#include "base/number.h"
#include "base/random.h"
#include "methods/ngp/ngp.h"

#include <math.h>
#include <stdio.h>

#define FIRST_ENTRY_SIZE 1e-4

enum {
    PIECE = 1 << 16
};

/* Some of an array, and its averages, uniformly between plus and minus `size`. */
static bool fill(device *dev, averaged_array *array, uint64_t first, uint64_t count, double size,
                 uint64_t key, mote_error *err)
{
    float *values = allocate(MIN(count, PIECE), sizeof *values, err);
    bool ok = values;
    for (uint64_t at = first; ok && at < first + count; at += PIECE) {
        uint64_t length = MIN(first + count - at, PIECE), offset = at * sizeof *values;
        for (size_t i = 0; i < length; i++)
            values[i] = (float)((2 * random_uniform(key, at + i) - 1) * size);
        ok = buffer_write(dev, &array->trained.values, offset, values, length * sizeof *values,
                          err) &&
             buffer_write(dev, &array->averages, offset, values, length * sizeof *values, err);
    }
    free(values);
    return ok;
}

static bool draw_weights(ngp_model *model, uint64_t seed, mote_error *err)
{
    device *dev = model->host->dev;
    for (size_t id = 0; id < NGP_NETWORKS; id++) {
        for (uint32_t index = 0; index <= model->shapes[id].hidden_layers; index++) {
            mlp_layer layer = mlp_layer_at(model->shapes[id], index);
            TRY(fill(dev, &model->networks[id], layer.first_weight,
                     layer.first_bias - layer.first_weight,
                     sqrt(6.0 / (layer.inputs + layer.outputs)), random_key(seed, id, "networks"),
                     err));
        }
    }
    return fill(dev, &model->table, 0,
                (uint64_t)model->grid.entry_count * ngp_features(&model->settings),
                FIRST_ENTRY_SIZE, random_key(seed, 0, "table"), err);
}

static bool expect_table_to_fit(const ngp_model *model, mote_error *err)
{
    const method_host *host = model->host;
    char table[32];
    snprintf(table, sizeof table, "a table of %u entries", model->grid.entry_count);
    TRY(buffer_expect_size(host->dev, model->grid.entry_count * host->costs.widest_row, table,
                           "ngp.log2_hashmap_size", err));
    return model->grid.entry_count <= host->memory.model_cap ||
           FAIL_USAGE(
               err,
               "%s needs a memory budget of %s, not %s; lower "
               "ngp.log2_hashmap_size, or raise --max-memory if the device has more",
               table,
               format_size_roughly(budget_needed(&host->costs, model->grid.entry_count)).text,
               format_size_roughly(host->memory.budget).text);
}

bool ngp_start(void *self, const dataset *data, photo_cache *photos, uint64_t seed, mote_error *err)
{
    (void)photos;
    ngp_model *model = self;
    const ngp_settings *settings = &model->settings;
    ray_space space = ray_space_fit(data, settings->cube_size);
    model->host->origin = space.centre;
    model->cube_side = space.side;
    /* In fog, any ray may take all its samples. */
    model->ray_count = MAX(settings->batch_samples / settings->max_samples, 1);
    TRY(expect_table_to_fit(model, err) && ngp_check_device(model, err));
    state_allocate(&model->host->registry, model->grid.entry_count);
    return draw_weights(model, seed, err) &&
           ngp_update_occupancy(model, 1, 1, random_key(seed, 0, "first probes"), err);
}
