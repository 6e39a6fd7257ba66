/* The field that training starts from: a faint, even fog. */
#include "base/alloc.h"
#include "base/number.h"
#include "base/random.h"
#include "methods/ngp/ngp.h"
#include "ops/draw.h"

#include <stdio.h>

/* The averages start at the same values. */
static bool draw_weights(ngp_model *model, weight_choice choice, uint64_t seed, mote_error *err)
{
    device *dev = model->host->dev;
    for (size_t id = 0; id < NGP_NETWORKS; id++)
        TRY(draw_glorot(dev, ngp_values(&model->networks[id], choice), model->shapes[id],
                        random_key(seed, id, "networks"), err));
    return draw_uniform(dev, ngp_values(&model->table, choice), 0, hash_grid_length(&model->grid),
                        HASH_GRID_FIRST_SIZE, random_key(seed, 0, "table"), err);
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
    return draw_weights(model, TRAINED_WEIGHTS, seed, err) &&
           draw_weights(model, AVERAGED_WEIGHTS, seed, err) &&
           ngp_update_occupancy(model, 1, 1, random_key(seed, 0, "first probes"), err);
}
