/* Instant-NGP's Adam and running averages, from made-up gradients. */
#include "methods/ngp/selftest/reference.h"

enum {
    RAYS = 7,
    STEPS_BEFORE = 11,
};

#define MASS_BEFORE 0.25

/* An array before the update. */
typedef struct plain_array {
    const averaged_array *own;
    size_t count;
    double *values, *firsts, *seconds, *averages, *sums;
    uint16_t *updates; /* of each value, for the table alone */
} plain_array;

static double *fill(workspace *space, buffer *target, size_t count, double low, double high)
{
    double *values = sample_reals(space, count, low, high);
    buffer_reserve(space->dev, target, count * sizeof(float));
    send_floats(space, target, 0, values, count);
    return values;
}

static plain_array sample_array(workspace *space, averaged_array *array, size_t count)
{
    plain_array old = {array, .count = count};
    old.values = fill(space, &array->trained.values, count, -2, 2);
    old.firsts = fill(space, &array->trained.first_moments, count, -0.1, 0.1);
    old.seconds = fill(space, &array->trained.second_moments, count, 0.005, 0.01);
    old.averages = fill(space, &array->averages, count, -2, 2);
    old.sums = fill(space, &array->sums, count, -2, 2);
    return old;
}

/* Some values have no gradient, alone or in whole vectors, and some counts can go no higher. */
static plain_array sample_table(workspace *space, ngp_model *model)
{
    plain_array old = sample_array(space, &model->table, table_length(model));
    old.updates = lend_memory(space, old.count, sizeof *old.updates);
    for (size_t i = 0; i < old.count; i++) {
        old.updates[i] = (uint16_t)(i % 7 ? i % 23 : UINT16_MAX - i % 2);
        if (i % 5 == 0 || i / 16 % 4 == 1)
            old.sums[i] = 0;
    }
    send_grid_sums(space, &model->table.sums, old.sums, old.count, NGP_GRADIENT_UNITS);
    buffer_send(space->dev, &model->update_counts, 0, old.updates, old.count * sizeof *old.updates);
    return old;
}

static void expect_array(trial *test, const ngp_settings *settings, const plain_array *old)
{
    const trained_array *trained = &old->own->trained;
    const float *values = fetch_floats(test->space, &trained->values, old->count);
    const float *firsts = fetch_floats(test->space, &trained->first_moments, old->count);
    const float *seconds = fetch_floats(test->space, &trained->second_moments, old->count);
    const float *averages = fetch_floats(test->space, &old->own->averages, old->count);
    adam_params recipe = {old->updates ? settings->table_lr : settings->network_lr,
                          settings->adam_beta1, settings->adam_beta2, settings->adam_eps};
    double old_share = settings->average_decay * MASS_BEFORE, share = 1 - settings->average_decay;
    for (size_t i = 0; i < old->count; i++) {
        adam_element before = {old->values[i], old->firsts[i], old->seconds[i]};
        adam_element after = {values[i], firsts[i], seconds[i]};
        double gradient = old->sums[i] / RAYS;
        if (!old->updates)
            expect_adam(test, i, after, before, gradient + settings->weight_decay * before.value,
                        STEPS_BEFORE + 1, &recipe);
        else if (gradient != 0)
            expect_adam(test, i, after, before, gradient, old->updates[i] + 1, &recipe);
        else
            expect_equal(test, "rests without a gradient", i,
                         after.value == before.value && after.first == before.first &&
                             after.second == before.second,
                         true);
        expect_near(test, "average", i, averages[i],
                    (old_share * old->averages[i] + share * after.value) / (old_share + share),
                    2e-6);
    }
}

void check_ngp_update(trial *test)
{
    static const char *const settings[] = {"ngp.table_lr", "0.03", "ngp.weight_decay", "0.05",
                                           NULL};
    workspace *space = test->space;
    ngp_model *model = lend_ngp(space, settings);
    plain_array table = sample_table(space, model), networks[NGP_NETWORKS];
    for (size_t id = 0; id < NGP_NETWORKS; id++)
        networks[id] =
            sample_array(space, &model->networks[id], mlp_weight_count(model->shapes[id]));
    model->host->rays.count = RAYS;
    model->average_mass = MASS_BEFORE;
    ngp_method.update(model, &(training_step){.index = STEPS_BEFORE});

    expect_array(test, &model->settings, &table);
    for (size_t id = 0; id < NGP_NETWORKS; id++)
        expect_array(test, &model->settings, &networks[id]);
    const double *sums =
        fetch_grid_sums(space, &model->table.sums, table.count, NGP_GRADIENT_UNITS);
    const uint16_t *updates =
        fetch_bytes(space, &model->update_counts, table.count * sizeof *updates);
    for (size_t i = 0; i < table.count; i++) {
        expect_equal(test, "cleared sum", i, sums[i], 0);
        expect_equal(test, "count of updates", i, updates[i],
                     MIN(table.updates[i] + (table.sums[i] != 0), UINT16_MAX));
    }
}
