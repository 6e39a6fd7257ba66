/* Compositing, over two rounds of made-up samples. The host plays the field's part. */
#include "base/random.h"
#include "rays/composite.h"
#include "selftest/checks.h"
#include "selftest/reference_rays.h"

#define TOLERANCE 1e-5

enum {
    RAYS = 67,
    IN_ROUND = 4,
    IN_RAY = 2 * IN_ROUND,
    ROOM = RAYS * IN_RAY,
    LACKING = 3, /* picks that find no room */
    RAY_KEY = 5,
    BACKGROUND_KEY = 6,
};

static const sample_rows rows = {SAMPLE_HEAD + 7, SAMPLE_HEAD, SAMPLE_HEAD + 3, SAMPLE_HEAD + 6};

typedef struct made_ray {
    plain_sample samples[IN_RAY];
    size_t count;
    uint32_t places[IN_RAY]; /* among the kept, or NO_SAMPLE */
    uint32_t last_kept;
    bool is_dropped;
    ray_target target;
    ray_loss rules;
} made_ray;

typedef struct made_batch {
    made_ray rays[RAYS];
    culling rules;
    ray_batch *batch;
    ray_samples *samples;
    uint32_t picked, limit;
    float *table; /* of the kept samples */
} made_batch;

/* From so faint that they are thinned, to opaque. */
static void make_samples(workspace *space, made_ray *own, culling rules, size_t index)
{
    own->count = index % (IN_RAY + 1);
    do {
        double distance = 0;
        for (plain_sample *sample = own->samples; sample < own->samples + own->count; sample++) {
            sample->distance = distance = (float)(distance + sample_real(space, 0.1, 0.5));
            sample->thickness = sample_size(space, 1e-3, 8);
            for (size_t channel = 0; channel < 3; channel++)
                sample->colour[channel] = sample_real(space, 0, 1);
        }
    } while (
        reference_cull(own->samples, own->count, rules, random_uniform(RAY_KEY, 2 * index + 1)));
}

static void release_samples(device *dev, void *object)
{
    samples_free(dev, object);
}

static photo_sky sample_sky(workspace *space)
{
    sky_map *map = lend_memory(space, 1, sizeof *map);
    sky_mask *mask = lend_memory(space, 1, sizeof *mask);
    map->frame = sky_frame_of((vec3){0, 0, 1}, (vec3){0}, 1);
    for (size_t i = 0; i < SKY_MAP_TEXELS; i++)
        vec3_store((vec3){0.25, 0.5, 0.75}, map->texels[i]);
    for (size_t i = 0; i < SKY_CELLS; i++)
        mask->kinds[i] = (uint8_t)(i % 5 % 4);
    return (photo_sky){map, mask, SKY_NONE};
}

static made_batch *make_batch(workspace *space, culling rules, ray_loss loss)
{
    photo_set *set = sample_photo_set(space);
    made_batch *made = lend_memory(space, 1, sizeof *made);
    set->vignette[0] = -0.25;
    set->vignette[1] = 0.125;
    set->sky = sample_sky(space);
    made->rules = rules;
    made->batch =
        lend_batch(space, set, RAYS, &(ray_region){SAMPLE_SPACE, .bounds = {4, 0}}, RAY_KEY);
    made->samples = lend_object(space, sizeof *made->samples, release_samples);
    samples_reserve(space->dev, made->samples, RAYS, ROOM);
    made->table = lend_memory(space, mlp_table_bytes(rows.height, ROOM), 1);
    for (size_t i = 0; i < RAYS; i++) {
        ray_pixel pixel = made->batch->sent_pixels[i];
        made_ray *own = &made->rays[i];
        *own = (made_ray){
            .last_kept = NO_SAMPLE,
            .target = {pixel, set->log_gains[pixel.camera], BACKGROUND_KEY, i, set->vignette},
            .rules = loss};
        make_samples(space, own, rules, i);
        reference_blend(own->samples, own->count);
        for (size_t k = 0; k < own->count; k++)
            made->limit += own->samples[k].boost > 0;
    }
    made->limit -= LACKING;
    return made;
}

static float *cell(float *table, uint32_t row, size_t sample)
{
    return table + mlp_table_index(rows.height, row, sample);
}

static const buffer *lend_table(workspace *space, const float *table)
{
    return lend_buffer(space, table, mlp_table_bytes(rows.height, ROOM));
}

/* Returns the table as the device leaves it. */
static float *cull_round(workspace *space, const made_batch *made, size_t from, uint32_t *picked)
{
    uint32_t *runs = lend_memory(space, RAYS + 1, sizeof *runs);
    float *table = lend_memory(space, mlp_table_bytes(rows.height, ROOM), 1);
    for (size_t i = 0; i < RAYS; i++) {
        const made_ray *own = &made->rays[i];
        runs[i + 1] = runs[i];
        for (size_t k = from; k < MIN(own->count, from + IN_ROUND); k++)
            *cell(table, SAMPLE_THICKNESS, runs[i + 1]++) = (float)own->samples[k].thickness;
    }
    buffer_send(space->dev, &made->samples->runs, 0, runs, (RAYS + 1) * sizeof *runs);
    const buffer *marched = lend_table(space, table);
    workspace_require(space, samples_cull(space->dev, made->batch, made->samples, marched,
                                          rows.height, made->rules, picked, &space->failure));
    return fetch_bytes(space, marched, mlp_table_bytes(rows.height, ROOM));
}

static void gather(made_batch *made, const plain_sample *sample, uint32_t place)
{
    *cell(made->table, SAMPLE_DISTANCE, place) = (float)sample->distance;
    for (uint32_t channel = 0; channel < 3; channel++)
        *cell(made->table, rows.colour + channel, place) = (float)sample->colour[channel];
}

static void expect_round(trial *test, made_batch *made, size_t from)
{
    workspace *space = test->space;
    uint32_t first = made->picked, picked, source = 0;
    float *marched = cull_round(space, made, from, &picked);
    samples_keep(space->dev, made->batch, made->samples, first, made->limit);
    const kept_sample *kept = fetch_bytes(space, &made->samples->kept, ROOM * sizeof *kept);
    for (size_t i = 0; i < RAYS; i++) {
        made_ray *own = &made->rays[i];
        for (size_t k = from; k < MIN(own->count, from + IN_ROUND); k++, source++) {
            const plain_sample *sample = &own->samples[k];
            uint32_t at = sample->boost > 0 ? made->picked++ : NO_SAMPLE;
            own->is_dropped |= sample->boost > 0 && at >= made->limit;
            own->places[k] = at < made->limit ? at : NO_SAMPLE;
            if (at >= made->limit)
                continue;
            double thickness = sample->boost * sample->thickness;
            expect_near(test, "thickness", at, *cell(marched, SAMPLE_THICKNESS, source), thickness,
                        TOLERANCE * thickness);
            expect_near(test, "weight", at, kept[at].weight, sample->weight,
                        5 * TOLERANCE * sample->weight);
            expect_equal(test, "source", at, kept[at].source, source);
            expect_equal(test, "ray", at, kept[at].ray, (double)i);
            expect_equal(test, "sample in front", at, kept[at].previous, own->last_kept);
            gather(made, sample, own->last_kept = at);
        }
    }
    expect_equal(test, "picks", from, picked, made->picked - first);
}

/* Of the first round, whose picks lie where a picture's do. The depths add to the colours. */
static void expect_blending(trial *test, made_batch *made)
{
    const double depth_scale = 1.5;
    workspace *space = test->space;
    const buffer *table = lend_table(space, made->table);
    samples_blend(space->dev, made->batch, made->samples, table, rows, 0);
    const ray *coloured = fetch_rays(space, made->batch);
    samples_blend(space->dev, made->batch, made->samples, table, rows, depth_scale);
    const ray *deepened = fetch_rays(space, made->batch);
    for (size_t i = 0; i < RAYS; i++) {
        made_ray *own = &made->rays[i];
        plain_blend sum = reference_blend(own->samples, MIN(own->count, IN_ROUND));
        for (size_t channel = 0; channel < 3; channel++) {
            expect_near(test, "colour", i, coloured[i].colour[channel], sum.colour[channel],
                        TOLERANCE);
            expect_near(test, "depth", i, deepened[i].colour[channel] - coloured[i].colour[channel],
                        sum.distance * coloured[i].axial * depth_scale, 2 * TOLERANCE);
        }
    }
}

static double loss_of(void *context)
{
    made_ray *own = context;
    return own->is_dropped ? 0
                           : reference_ray_loss(own->samples, own->count, &own->target, own->rules);
}

static void expect_slopes(trial *test, made_ray *own, float *table, const float *by_ray)
{
    for (size_t k = 0; k < own->count; k++) {
        plain_sample *sample = &own->samples[k];
        uint32_t at = own->places[k];
        if (at == NO_SAMPLE)
            continue;
        expect_near(test, "gradient by a thickness", at, *cell(table, rows.d_thickness, at),
                    reference_slope(loss_of, own, &sample->thickness) / sample->boost, TOLERANCE);
        for (uint32_t channel = 0; channel < 3; channel++)
            expect_near(test, "gradient by a colour", at, *cell(table, rows.d_colour + channel, at),
                        reference_slope(loss_of, own, &sample->colour[channel]), TOLERANCE);
    }
    for (size_t channel = 0; channel < 3; channel++)
        expect_near(test, "gradient by a gain", own->target.index, by_ray[BY_LOG_GAIN + channel],
                    reference_slope(loss_of, own, &own->target.log_gains[channel]), TOLERANCE);
    for (size_t term = 0; term < VIGNETTE_TERMS; term++)
        expect_near(test, "gradient by the vignette", own->target.index, by_ray[BY_VIGNETTE + term],
                    reference_slope(loss_of, own, &own->target.vignette[term]), TOLERANCE);
}

static void expect_error(trial *test, made_ray *own, const ray_pixel *pixel)
{
    plain_blend sum = reference_blend(own->samples, own->count);
    expect_equal(test, "has an error", own->target.index, pixel->has_error,
                 !own->is_dropped && pixel->weight > 0);
    for (size_t channel = 0; pixel->has_error && channel < 3; channel++) {
        double error = reference_ray_error(sum, &own->target, own->rules, channel);
        expect_near(test, "error", own->target.index, (double)pixel->error[channel] / ERROR_UNITS,
                    MIN(MAX(error, -1), 1), 2.0 / ERROR_UNITS);
    }
}

static void expect_loss(trial *test, made_batch *made, ray_loss rules)
{
    workspace *space = test->space;
    const buffer *table = lend_table(space, made->table);
    const buffer *by_ray = &made->batch->by_ray;
    training_loss loss = {space->dev,
                          .totals = *lend_buffer(space, NULL, RAY_LOSS_CELLS * sizeof(int64_t))};
    workspace_require(space,
                      rays_reserve_gradients(space->dev, made->batch, RAYS, 0, &space->failure));
    loss_begin_rays(&loss, RAYS, BACKGROUND_RANDOM, BACKGROUND_KEY);
    rules.units_per_loss = loss.rays.units_per_loss;
    loss.rays = rules;
    samples_differentiate(space->dev, made->batch, made->samples, table, rows, &loss);
    double mean, sum = 0;
    workspace_require(space, loss_read_mean(&loss, false, &mean, &space->failure));
    workspace_require(space, rays_read_errors(space->dev, made->batch, &space->failure));
    float *gradients = fetch_bytes(space, table, table->size);
    const float *gains = fetch_bytes(space, by_ray, by_ray->size);
    const ray *rays = fetch_rays(space, made->batch);
    for (size_t i = 0; i < RAYS; i++) {
        made_ray *own = &made->rays[i];
        double transmittance = reference_blend(own->samples, own->count).transmittance;
        expect_near(test, "transmittance", i, rays[i].transmittance, transmittance,
                    5 * TOLERANCE * transmittance);
        expect_equal(test, "is spent", i, rays[i].is_terminated,
                     own->is_dropped || transmittance < made->rules.min_transmittance);
        expect_slopes(test, own, gradients, gains + i * BY_CODE);
        expect_error(test, own, &made->batch->sent_pixels[i]);
        own->rules.distortion = 0; /* which is not reported */
        sum += loss_of(own);
    }
    expect_near(test, "loss", 0, mean, sum / RAYS, TOLERANCE);
}

void expect_compositing(trial *test, culling rules, ray_loss loss)
{
    made_batch *made = make_batch(test->space, rules, loss);
    expect_round(test, made, 0);
    expect_blending(test, made);
    expect_round(test, made, IN_ROUND);
    expect_loss(test, made, loss);
}

void check_rays_composite(trial *test)
{
    expect_compositing(test, (culling){.min_transmittance = 0.01F, .thinning = 0.008F},
                       (ray_loss){.huber_delta = 0.25F, .distortion = 0.125F, .grey = -1});
}
