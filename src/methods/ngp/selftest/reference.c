#include "methods/ngp/selftest/reference.h"
#include "methods/splat/selftest/reference.h"
#include "selftest/sample_method.h"

#include <string.h>

/* How far the device may stray: in a position, for each unit of length, and in a network. */
#define POSITION_ROUNDING 2e-6
#define UNIT_ROUNDING 3e-5

static const double *run_network(plain_field *field, size_t id, const double *inputs)
{
    const double *outputs = reference_mlp(&field->networks[id], inputs);
    field->met_kink |= field->networks[id].least_margin < UNIT_ROUNDING;
    return outputs;
}

const double *reference_density(plain_field *field, const double position[3])
{
    field->met_kink |= reference_hash_grid(&field->model->grid, field->entries, position,
                                           field->features) < POSITION_ROUNDING;
    return run_network(field, DENSITY_NETWORK, field->features);
}

static double shortest_step(const ngp_settings *settings)
{
    return sqrt(3) / (double)settings->steps_per_diagonal;
}

static double cone_of(const ngp_settings *settings)
{
    return ngp_box_scale(settings) > 1 ? settings->cone_angle : 0;
}

double reference_step_length(const ngp_settings *settings, double distance)
{
    return fmax(shortest_step(settings), cone_of(settings) * distance);
}

/* The distance whose slope by `steps` is the step's length. */
static double distance_after(const ngp_settings *settings, double steps)
{
    double widened = cone_of(settings) * steps;
    return shortest_step(settings) * (widened <= 1 ? steps : steps * exp(widened - 1) / widened);
}

void reference_position(const ngp_settings *settings, const plain_ray *line, double distance,
                        double position[3])
{
    vec3 point = vec3_scale(point_on(line, distance), 1.0 / ngp_box_scale(settings));
    position[0] = point.x + 0.5;
    position[1] = point.y + 0.5;
    position[2] = point.z + 0.5;
}

/* By the smallest cascade that holds the point. Nothing outside them all is occupied. */
static bool is_occupied(const plain_field *field, vec3 point)
{
    const double along[] = {point.x, point.y, point.z};
    cascade_shape shape = field->model->cascades;
    double reach = fmax(fabs(point.x), fmax(fabs(point.y), fabs(point.z))), side = 1;
    size_t block = 0, bit = 0;
    for (; reach >= side / 2; side *= 2)
        if (++block == shape.count)
            return false;
    for (size_t axis = 3; axis-- > 0;) {
        size_t cell = (size_t)((along[axis] / side + 0.5) * shape.resolution);
        block = block * (shape.resolution / BLOCK_SIDE) + cell / BLOCK_SIDE;
        bit = bit * BLOCK_SIDE + cell % BLOCK_SIDE;
    }
    return field->occupied[block] >> bit & 1;
}

static bool is_on_border(const plain_field *field, vec3 point, double slack)
{
    bool own = is_occupied(field, point);
    for (unsigned corner = 0; corner < CELL_CORNERS; corner++) {
        vec3 aside = {corner & 1 ? 1 : -1, corner & 2 ? 1 : -1, corner & 4 ? 1 : -1};
        if (is_occupied(field, vec3_add(point, vec3_scale(aside, slack))) != own)
            return true;
    }
    return false;
}

traced_ray reference_march(const plain_field *field, plain_ray line, double jitter)
{
    const ngp_settings *settings = &field->model->settings;
    size_t most = (size_t)settings->max_samples;
    traced_ray traced = {line, .samples = lend_memory(field->space, most, sizeof(plain_sample))};
    for (uint32_t step = 0; traced.count < most; step++) {
        double distance = distance_after(settings, step + jitter);
        double slack = POSITION_ROUNDING * (1 + distance);
        traced.is_doubtful |= fmin(fabs(distance - line.near), fabs(distance - line.far)) < slack;
        if (distance >= line.far)
            break;
        if (distance < line.near)
            continue;
        vec3 point = point_on(&line, distance);
        traced.is_doubtful |= is_on_border(field, point, slack);
        if (is_occupied(field, point))
            traced.samples[traced.count++].distance = distance;
    }
    return traced;
}

/* The lift is that of a field that is still thin. */
static double penalty_on(plain_field *field, double distance, double log_density)
{
    const ngp_settings *settings = &field->model->settings;
    field->met_kink |= (log_density != 0 && fabs(log_density) < UNIT_ROUNDING) ||
                       fabs(distance - settings->near_distance) < POSITION_ROUNDING;
    return (distance < settings->near_distance) * settings->near_penalty * fmax(log_density, -10) -
           settings->density_lift * fmin(log_density, 0);
}

double reference_shade(plain_field *field, traced_ray *traced, const double *code)
{
    const ngp_settings *settings = &field->model->settings;
    size_t outputs = (size_t)settings->density_outputs, degree = (size_t)settings->sh_degree;
    size_t terms = (degree + 1) * (degree + 1);
    double *inputs = field->colour_inputs, basis[MOST_HARMONICS], penalty = 0;
    reference_harmonics((double[3]){0}, vec3_scale(traced->line.direction, -1), (uint32_t)degree,
                        basis);
    memcpy(inputs + outputs, basis, terms * sizeof *inputs);
    for (int64_t i = 0; i < settings->appearance_size; i++)
        (inputs + outputs + terms)[i] = code[i];
    for (size_t i = 0; i < traced->count; i++) {
        plain_sample *sample = &traced->samples[i];
        double position[3];
        reference_position(settings, &traced->line, sample->distance, position);
        memcpy(inputs, reference_density(field, position), outputs * sizeof *inputs);
        sample->thickness = exp(inputs[0]) * reference_step_length(settings, sample->distance);
        penalty += (sample->boost > 0) * penalty_on(field, sample->distance, inputs[0]);
        const double *logits = run_network(field, RADIANCE_NETWORK, inputs);
        for (size_t channel = 0; channel < 3; channel++)
            sample->colour[channel] = 1 / (1 + exp(-logits[channel]));
    }
    return penalty;
}

traced_ray reference_trace_ray(plain_field *field, plain_ray line, const double *code,
                               double jitter, double carry)
{
    const ngp_settings *settings = &field->model->settings;
    culling rules = {(float)settings->stop_transmittance, (float)settings->thinning};
    traced_ray traced = reference_march(field, line, jitter);
    reference_shade(field, &traced, code);
    traced.is_doubtful |= reference_cull(traced.samples, traced.count, rules, carry);
    return traced;
}

ngp_model *lend_ngp(workspace *space, const char *const *settings)
{
    /* clang-format off */
    static const char *const usual[] = {
        "ngp.aabb_scale", "4", "ngp.levels", "2", "ngp.log2_hashmap_size", "6",
        "ngp.base_resolution", "3", "ngp.max_resolution", "3",
        "ngp.density_width", "5", "ngp.density_outputs", "2",
        "ngp.colour_width", "4", "ngp.colour_layers", "1", "ngp.mlp", "fused",
        "ngp.steps_per_diagonal", "16", "ngp.cone_angle", "0.125", "ngp.max_samples", "64",
        "ngp.occupancy_resolution", "16", "ngp.batch_samples", "256",
        "ngp.scale_schedule", "false", NULL};
    /* clang-format on */
    ngp_model *model = lend_method(space, &ngp_method, RAY_PHOTOS, usual, settings);
    model->host->origin = SAMPLE_SPACE.centre;
    model->cube_side = SAMPLE_SPACE.side;
    state_allocate(&model->host->registry, model->grid.entry_count);
    return model;
}

uint64_t *sample_cells(workspace *space, const ngp_model *model, double chance)
{
    uint64_t *words = lend_memory(space, ngp_blocks(model), sizeof *words);
    for (size_t i = 0; i < (size_t)ngp_blocks(model) * BLOCK_CELLS; i++)
        words[i / BLOCK_CELLS] |= (uint64_t)(sample_real(space, 0, 1) < chance) << i % BLOCK_CELLS;
    return words;
}

static void send_weights(workspace *space, averaged_array *array, weight_choice choice,
                         const double *values, size_t count)
{
    send_floats(space, choice == AVERAGED_WEIGHTS ? &array->averages : &array->trained.values, 0,
                values, count);
}

plain_field sample_field(workspace *space, ngp_model *model, weight_choice choice)
{
    const mlp_shape *shapes = model->shapes;
    plain_field field = {
        space, model,
        .features = lend_memory(space, shapes[DENSITY_NETWORK].inputs, sizeof(double)),
        .colour_inputs = lend_memory(space, shapes[RADIANCE_NETWORK].inputs, sizeof(double))};
    field.entries = sample_reals(space, table_length(model), -5, 5);
    send_weights(space, &model->table, choice, field.entries, table_length(model));
    for (size_t id = 0; id < NGP_NETWORKS; id++) {
        field.networks[id] = sample_mlp(space, shapes[id]);
        send_weights(space, &model->networks[id], choice, field.networks[id].weights,
                     mlp_weight_count(shapes[id]));
    }
    /* Rays cross an empty block in one stride. */
    field.occupied = sample_cells(space, model, 0.8);
    for (size_t block = 0; block < ngp_blocks(model); block += 5)
        field.occupied[block] = 0;
    buffer_send(space->dev, &model->occupied, 0, field.occupied,
                ngp_blocks(model) * sizeof *field.occupied);
    return field;
}
