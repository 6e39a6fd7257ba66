/* A step of several views. cl/methods/splat/layout.h has the rows that are packed and summed. */
#include "base/alloc.h"
#include "device/program.h"
#include "methods/splat/splat.h"

static const program_spec shapes_program = {"methods/splat/batch_shapes", .gpu_group_size = 128,
                                            .cpu_group_size = 1};
static const program_spec colours_program = {"methods/splat/batch_colours", .gpu_group_size = 128,
                                             .cpu_group_size = 32};

static program *variant_of(const splat_model *model, const program_spec *spec)
{
    return program_variant(model->host->dev, spec, splat_coefficients(model));
}

static uint64_t table_bytes(uint32_t rows, uint32_t width)
{
    return size_mul(rows, width * sizeof(float));
}

uint64_t splat_batch_row_bytes(const splat_model *model)
{
    return table_bytes(1,
                       1 + PACKED_WIDTH_WITH_STATS + SUMMED_WIDTH + 3 * splat_coefficients(model));
}

void splat_free_batch(splat_model *model)
{
    buffer *all[] = {&model->batch.starts, &model->batch.packed, &model->batch.summed,
                     &model->batch.summed_sh};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        buffer_free(model->host->dev, all[i]);
    scan_scratch_free(model->host->dev, &model->batch.scan);
}

static uint32_t packed_width(const splat_model *model, const training_step *view)
{
    return splat_schedule_at(&model->settings, view).gathers_stats ? PACKED_WIDTH_WITH_STATS
                                                                   : PACKED_WIDTH;
}

static bool pack(void *self, const training_step *view, uint32_t *rows, mote_error *err)
{
    splat_model *model = self;
    device *dev = model->host->dev;
    raster *rast = &model->raster;
    buffer *starts = &model->batch.starts;
    uint32_t count = model->host->registry.rows;
    splat_schedule plan = splat_schedule_at(&model->settings, view);
    shape_update update = splat_shape_update(model, view, &plan);
    sh_params params = splat_sh_params(model);
    program *code = program_variant(dev, &shapes_program,
                                    splat_coefficients(model) + splat_sums_variant(model));
    screen_metric metric = splat_screen_metric(model, view);
    bool with_camera = imaging_refines_poses(&model->host->imaging);
    if (with_camera)
        raster_reserve_camera(dev, rast, count);
    buffer_reserve(dev, starts, table_bytes(count + 1, 1));
    buffer_reserve(dev, &model->batch.packed, table_bytes(count, packed_width(model, view)));
    LAUNCH(code, "batch_mark", lane_items(dev, count), ARG_BUFFER(&rast->radii),
           ARG_BUFFER(&rast->screen_sums), ARG_FLOAT(rast->sum_unit), ARG_UINT(count),
           ARG_UINT(update.gathers_stats), ARG_BUFFER(starts));
    scan_in_place(dev, starts, count, &model->batch.scan);
    LAUNCH(code, "batch_pack", lane_items(dev, count), ARG_BUFFER(&model->means.values),
           ARG_BUFFER(&model->scales.values), ARG_BUFFER(&model->rotations.values),
           ARG_BUFFER(&model->opacities.values), ARG_BUFFER(&model->sh.values), ARG_UINT(count),
           ARG_STRUCT(&rast->camera), ARG_STRUCT(&params), ARG_BUFFER(&rast->radii),
           ARG_BUFFER(&model->colours), ARG_BUFFER(&rast->screen_sums), ARG_FLOAT(rast->sum_unit),
           ARG_STRUCT(&update), ARG_STRUCT(&metric), ARG_BUFFER(starts),
           ARG_BUFFER(&model->batch.packed), ARG_BUFFER(&rast->gradients.camera));
    if (with_camera)
        raster_total_camera(dev, rast, count);
    return scan_read_total(dev, starts, count, rows, err);
}

static sparse_gradients list_gradients(void *self, const training_step *view, uint32_t rows)
{
    splat_model *model = self;
    sparse_gradients list = {0};
    gradients_append(&list, &model->batch.packed, table_bytes(rows, packed_width(model, view)),
                     false);
    return list;
}

static void add(void *self, const training_step *view, uint32_t rows)
{
    splat_model *model = self;
    device *dev = model->host->dev;
    uint32_t count = model->host->registry.rows;
    if (view->slot == 0) {
        buffer_reserve(dev, &model->batch.summed_sh,
                       table_bytes(count, 3 * splat_coefficients(model)));
        buffer_reserve(dev, &model->batch.summed, table_bytes(count, SUMMED_WIDTH));
        buffer_clear(dev, &model->batch.summed, table_bytes(count, SUMMED_WIDTH));
    }
    vec3 eye = vec3_sub(host_camera(model->host, view).position, model->host->origin);
    sh_params params = {(float)eye.x, (float)eye.y, (float)eye.z,
                        splat_sh_params(model).coefficients};
    LAUNCH(variant_of(model, &colours_program), "batch_add", rows, ARG_BUFFER(&model->batch.packed),
           ARG_UINT(rows), ARG_UINT(packed_width(model, view)), ARG_FLOAT(1.0 / view->batch),
           ARG_FLOAT(view->cam->fx), ARG_BUFFER(&model->means.values), ARG_UINT(count),
           ARG_STRUCT(&params), ARG_BUFFER(&model->batch.summed),
           ARG_BUFFER(&model->batch.summed_sh));
}

void splat_update_by_batch(splat_model *model, const training_step *step)
{
    uint32_t count = model->host->registry.rows;
    splat_schedule plan = splat_schedule_at(&model->settings, step);
    colour_update of_colours = splat_colour_update(model, &plan);
    shape_update of_shapes = splat_shape_update(model, step, &plan);
    LAUNCH(variant_of(model, &colours_program), "batch_update_colours", size_mul(count, 3),
           ARG_TRAINED(model->sh), ARG_UINT(count), ARG_UINT(splat_sh_params(model).coefficients),
           ARG_BUFFER(&model->batch.summed), ARG_BUFFER(&model->batch.summed_sh),
           ARG_STRUCT(&of_colours), ARG_STRUCT(&plan.common.adam));
    LAUNCH(variant_of(model, &shapes_program), "batch_update_shapes",
           lane_items(model->host->dev, count), ARG_TRAINED(model->means),
           ARG_TRAINED(model->scales), ARG_TRAINED(model->rotations), ARG_TRAINED(model->opacities),
           ARG_UINT(count), ARG_BUFFER(&model->batch.summed), ARG_STRUCT(&of_shapes),
           ARG_STRUCT(&plan.common.adam), ARG_BUFFER(&model->stats),
           ARG_BUFFER(&model->sampling_rates));
}

const batch_interface splat_batches = {pack, list_gradients, .add = add};
