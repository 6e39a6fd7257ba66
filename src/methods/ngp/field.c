/* The field at the samples of a table: the encoding and the two networks, forward and backward. */
#include "base/alloc.h"
#include "device/program.h"
#include "methods/ngp/ngp.h"

static const program_spec field_program = {"methods/ngp/field", .gpu_group_size = 128,
                                           .cpu_group_size = 64};

static mlp network_of(ngp_model *model, size_t id, weight_choice choice)
{
    return (mlp){model->shapes[id], (mlp_path)model->settings.mlp,
                 ngp_values(&model->networks[id], choice)};
}

bool ngp_can_fuse(const ngp_model *model)
{
    return mlp_can_fuse(model->shapes[DENSITY_NETWORK]) &&
           mlp_can_fuse(model->shapes[RADIANCE_NETWORK]);
}

bool ngp_check_device(ngp_model *model, mote_error *err)
{
    uint64_t widest = mlp_table_bytes(model->rows.height, ngp_training_room(&model->settings));
    TRY(!model->host->registry.for_training ||
        buffer_expect_size(model->host->dev, widest, "a batch", "ngp.batch_samples", err));
    if (model->settings.mlp == MLP_FUSED && !ngp_can_fuse(model))
        return FAIL_USAGE(err,
                          "the fused kernels hold %d hidden units, and a network has more; set "
                          "ngp.mlp to clblast",
                          MLP_FUSED_UNITS);
    mlp net = network_of(model, DENSITY_NETWORK, AVERAGED_WEIGHTS);
    return mlp_check(model->host->dev, &net, err);
}

static uint32_t padded(uint32_t count)
{
    return (uint32_t)round_up(count, MLP_BLOCK);
}

/* A kernel that takes each sample of a table alone. */
#define LAUNCH_ON_SAMPLES(model, name, count, ...)                \
    LAUNCH(program_get((model)->host->dev, &field_program), name, \
           lane_items((model)->host->dev, padded(count)), ARG_UINT(padded(count)), __VA_ARGS__)

void ngp_find_densities(ngp_model *model, weight_choice choice, uint32_t count)
{
    device *dev = model->host->dev;
    const field_rows *rows = &model->rows;
    const buffer *table = &model->work.marched;
    hash_grid_encode(
        dev, &model->grid, ngp_values(&model->table, choice), count, table,
        (encoding_rows){rows->ray_inputs, SAMPLE_POSITION, .features = rows->features});
    mlp net = network_of(model, DENSITY_NETWORK, choice);
    mlp_forward(dev, &net, count, (mlp_rows){table, {rows->ray_inputs, rows->features}},
                (mlp_rows){table, {rows->ray_inputs, rows->outputs}}, &model->work.networks);
    LAUNCH_ON_SAMPLES(model, "activate_densities", count, ARG_BUFFER(table), ARG_STRUCT(rows));
}

bool ngp_choose_codes(ngp_model *model, const training_step *step, mote_error *err)
{
    size_t size = (size_t)model->settings.appearance_size, count = step ? step->photo_count : 1;
    const double *codes = model->host->imaging.codes;
    free(model->work.sent_codes);
    float *sent = model->work.sent_codes = allocate(count * size, sizeof *sent, err);
    TRY(sent);
    bool is_mean = !step && model->settings.appearance == MEAN_CODE;
    size_t averaged = is_mean ? model->host->registry.photos : 1;
    for (size_t i = 0; i < count * size; i++) {
        size_t first = step      ? step->photos[i / size].place
                       : is_mean ? 0
                                 : (size_t)model->settings.appearance;
        double sum = 0;
        for (size_t photo = first; photo < first + averaged; photo++)
            sum += codes[photo * size + i % size];
        sent[i] = (float)(sum / (double)averaged);
    }
    return true;
}

void ngp_encode_rays(ngp_model *model)
{
    static const buffer none;
    device *dev = model->host->dev;
    ngp_scratch *work = &model->work;
    uint64_t size = MAX(model->host->rays.photo_count, 1) *
                    (uint64_t)model->settings.appearance_size * sizeof(float);
    buffer_reserve(dev, &work->codes, size);
    buffer_send(dev, &work->codes, 0, work->sent_codes, size);
    LAUNCH(program_get(dev, &field_program), "encode_rays", model->host->rays.count,
           ARG_BUFFER(&model->host->rays.rays), ARG_UINT(model->host->rays.count),
           ARG_BUFFER(model->host->rays.photo_count ? &model->host->rays.pixels : &none),
           ARG_BUFFER(&work->codes), ARG_STRUCT(&model->rows), ARG_BUFFER(&work->ray_inputs));
}

void ngp_gather(ngp_model *model, uint32_t first, uint32_t end, bool with_features)
{
    device *dev = model->host->dev;
    ngp_scratch *work = &model->work;
    LAUNCH(program_get(dev, &field_program), "gather_samples",
           end > first ? lane_items(dev, padded(end) - first) : 0, ARG_BUFFER(&work->samples.kept),
           ARG_UINT(first), ARG_UINT(end), ARG_BUFFER(&work->marched),
           ARG_BUFFER(&work->ray_inputs), ARG_STRUCT(&model->rows), ARG_UINT(with_features),
           ARG_BUFFER(&work->kept));
}

static mlp_rows kept_rows(const ngp_model *model, uint32_t first)
{
    return (mlp_rows){&model->work.kept, {model->rows.height, first}};
}

void ngp_find_colours(ngp_model *model, weight_choice choice, uint32_t count)
{
    mlp net = network_of(model, RADIANCE_NETWORK, choice);
    mlp_forward(model->host->dev, &net, count, kept_rows(model, model->rows.outputs),
                kept_rows(model, model->rows.colour), &model->work.networks);
    LAUNCH_ON_SAMPLES(model, "activate_colours", count, ARG_BUFFER(&model->work.kept),
                      ARG_STRUCT(&model->rows));
}

static void network_backward(ngp_model *model, size_t id, uint32_t inputs, uint32_t outputs)
{
    uint32_t further = model->rows.to_gradient;
    mlp net = network_of(model, id, TRAINED_WEIGHTS);
    mlp_gradients gradients = {kept_rows(model, outputs + further),
                               kept_rows(model, inputs + further), id == RADIANCE_NETWORK,
                               .weights = &model->networks[id].sums};
    mlp_backward(model->host->dev, &net, model->work.kept_count, kept_rows(model, inputs),
                 &gradients, &model->work.networks);
}

static encoding_rows kept_encoding(const field_rows *rows)
{
    return (encoding_rows){rows->height, SAMPLE_POSITION, rows->features, rows->d_position,
                           rows->features + rows->to_gradient};
}

void ngp_field_backward(ngp_model *model, density_penalties penalties)
{
    const field_rows *rows = &model->rows;
    LAUNCH_ON_SAMPLES(model, "activate_backward", model->work.kept_count,
                      ARG_BUFFER(&model->work.kept), ARG_STRUCT(rows), ARG_STRUCT(&penalties));
    network_backward(model, RADIANCE_NETWORK, rows->outputs, rows->colour);
    network_backward(model, DENSITY_NETWORK, rows->features, rows->outputs);
    hash_grid_scatter(model->host->dev, &model->grid, model->work.kept_count, &model->work.kept,
                      kept_encoding(rows), NGP_GRADIENT_UNITS, &model->table.sums);
}

void ngp_rays_backward(ngp_model *model, bool moves_cameras)
{
    device *dev = model->host->dev;
    ngp_scratch *work = &model->work;
    if (moves_cameras)
        hash_grid_backward(dev, &model->grid, &model->table.trained.values, work->kept_count,
                           &work->kept, kept_encoding(&model->rows));
    LAUNCH(program_get(dev, &field_program), "gather_ray_gradients", model->host->rays.count,
           ARG_BUFFER(&model->host->rays.rays), ARG_UINT(model->host->rays.count),
           ARG_BUFFER(&work->samples.kept), ARG_BUFFER(&work->kept), ARG_STRUCT(&model->rows),
           ARG_FLOAT(moves_cameras ? 1.0 / ngp_box_scale(&model->settings) : 0),
           ARG_BUFFER(&model->host->rays.by_ray));
}
