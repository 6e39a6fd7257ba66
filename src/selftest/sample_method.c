#include "selftest/sample_method.h"

#include "train/batch.h"

typedef struct hosted_model {
    config cfg;
    method_host host;
} hosted_model;

static void release_model(device *dev, void *object)
{
    (void)dev;
    hosted_model *owner = object;
    method_destroy(&owner->host);
    config_free(&owner->cfg);
}

static void set_all(workspace *space, config *cfg, const char *const *settings)
{
    for (; *settings; settings += 2)
        workspace_require(space,
                          config_set(cfg, BASE_STEP, settings[0], settings[1], &space->failure));
}

void *lend_method(workspace *space, const method_type *method, uint32_t photos,
                  const char *const *usual, const char *const *settings)
{
    mote_error *err = &space->failure;
    hosted_model *owner = lend_object(space, sizeof *owner, release_model);
    workspace_require(space, config_add_section(&owner->cfg, method->section, err));
    set_all(space, &owner->cfg, usual);
    set_all(space, &owner->cfg, settings);

    method_host *host = &owner->host;
    *host = (method_host){.dev = space->dev,
                          .registry = {.dev = space->dev, .for_training = true},
                          .memory = {.budget = device_facts(space->dev)->memory,
                                     .max_buffer = device_facts(space->dev)->max_buffer,
                                     .model_cap = STATE_MAX_ROWS,
                                     .max_pairs = 1 << 28}};
    uint64_t *keys = lend_memory(space, photos, sizeof *keys);
    for (uint32_t i = 0; i < photos; i++)
        keys[i] = i + 1;
    void *model = method_create(method, host, &owner->cfg, err);
    workspace_require(space, model && state_set_photos(&host->registry, keys, photos, err));
    host->costs = method_costs(host, device_family(space->dev), 256, 256);
    return model;
}

static void release_batch(device *dev, void *object)
{
    mote_error ignored;
    device_wait(dev, &ignored); /* queued copies read this memory */
    batch_free(object);
}

void train_on_views(workspace *space, method_host *host, const training_step *views, uint32_t count)
{
    mote_error *err = &space->failure;
    if (count == 1) {
        workspace_require(space, step_gradients(host, views, err));
        step_update(host, views);
        return;
    }
    view_batch *batch = lend_object(space, sizeof *batch, release_batch);
    workspace_require(space, batch_begin(batch, host, NULL, count, err));
    for (uint32_t slot = 0; slot < count; slot++) {
        training_step *view = &batch->views[slot];
        *view = views[slot];
        view->batch = count;
        view->slot = slot;
        workspace_require(space,
                          step_gradients(host, view, err) && batch_collect(batch, slot, err));
    }
    batch_update(batch);
}

adam_params adam_for_batch(adam_params recipe, uint32_t views)
{
    return (adam_params){recipe.rate * sqrt(views), pow(recipe.beta1, views),
                         pow(recipe.beta2, views), recipe.epsilon};
}
