#include "kernels/splat_fixture.h"

static config default_config(void)
{
    config cfg = {0};
    assert_ok(config_add_section(&cfg, splat_method.section, &test_error));
    assert_ok(config_set(&cfg, BASE_STEP, "splat.scale_schedule", "false", &test_error));
    return cfg;
}

splat_settings splatfacto_settings(void)
{
    config cfg = default_config();
    splat_settings settings = {0};
    config_read(&cfg, splat_method.section, BASE_STEP, &settings);
    config_free(&cfg);
    return settings;
}

static float *as_floats(const stored_splats *stored, size_t array)
{
    size_t count = stored->count * stored->widths[array];
    float *floats = test_memory(count, sizeof *floats);
    for (size_t i = 0; i < count; i++)
        floats[i] = (float)stored->arrays[array][i];
    return floats;
}

splat_model *create_model(const stored_splats *stored)
{
    return create_model_with(stored, "splat.sh_moments", "full");
}

splat_model *create_model_with(const stored_splats *stored, const char *name, const char *value)
{
    uint32_t degree = (uint32_t)lround(sqrt((double)stored->widths[STORED_SH] / 3)) - 1;
    config cfg = default_config();
    const char degree_text[] = {(char)('0' + degree), '\0'};
    assert_ok(config_set(&cfg, BASE_STEP, "splat.sh_degree", degree_text, &test_error));
    assert_ok(config_set(&cfg, BASE_STEP, "splat.num_downscales", "0", &test_error));
    assert_ok(config_set(&cfg, BASE_STEP, name, value, &test_error));

    method_host *host = test_memory(1, sizeof *host);
    *host = (method_host){.dev = test_device,
                          .registry = {.dev = test_device, .for_training = true},
                          .memory = {.budget = device_facts(test_device)->memory,
                                     .model_cap = STATE_MAX_ROWS,
                                     .max_pairs = 1 << 28}};
    splat_model *model = splat_method.create(host, &cfg, &test_error);
    config_free(&cfg);
    assert_ok(model);
    host->costs = splat_method.costs(model, device_family(test_device), 256, 256);
    model->scene_radius = SCENE_RADIUS;
    model->near_plane = 1;

    splat_cloud cloud = {.header = {.count = (uint32_t)stored->count, .sh_degree = degree},
                         .means = as_floats(stored, STORED_MEANS),
                         .scales = as_floats(stored, STORED_SCALES),
                         .rotations = as_floats(stored, STORED_ROTATIONS),
                         .opacities = as_floats(stored, STORED_OPACITIES),
                         .sh = as_floats(stored, STORED_SH)};
    assert_ok(splat_upload(model, &cloud, &test_error));
    return model;
}

void destroy_model(splat_model *model)
{
    state_free(&model->host->registry);
    splat_method.destroy(model);
}

trained_array *model_array(splat_model *model, size_t array)
{
    trained_array *all[STORED_ARRAYS] = {&model->means, &model->scales, &model->rotations,
                                         &model->opacities, &model->sh};
    return all[array];
}

size_t moment_width(const splat_model *model, const stored_splats *layout, size_t array)
{
    bool is_shared = array == STORED_SH && model->settings.sh_moments == SH_MOMENTS_SHARED;
    return is_shared ? 3 : layout->widths[array];
}

array_copy read_array(splat_model *model, const stored_splats *layout, size_t array)
{
    const trained_array *source = model_array(model, array);
    size_t rows = model->host->registry.rows;
    size_t moments = rows * moment_width(model, layout, array);
    return (array_copy){read_floats(&source->values, rows * layout->widths[array]),
                        read_floats(&source->first_moments, moments),
                        read_floats(&source->second_moments, moments)};
}

void draw_moments(splat_model *model, const stored_splats *layout, double size)
{
    size_t in_use = sh_coefficient_count((uint32_t)model->sh_degree_in_use);
    for (size_t array = 0; array < STORED_ARRAYS; array++) {
        size_t width = moment_width(model, layout, array);
        size_t count = model->host->registry.rows * width;
        float *firsts = test_memory(count, sizeof *firsts);
        float *seconds = test_memory(count, sizeof *seconds);
        for (size_t i = 0; i < count; i++) {
            if (array == STORED_SH && i % (width / 3) >= in_use)
                continue;
            firsts[i] = (float)(draw_real(0.1, 1) * (i % 2 ? size : -size));
            seconds[i] = (float)(draw_real(0.1, 1) * size * size);
        }
        trained_array *target = model_array(model, array);
        buffer_send(test_device, &target->first_moments, 0, firsts, count * sizeof *firsts);
        buffer_send(test_device, &target->second_moments, 0, seconds, count * sizeof *seconds);
    }
}

training_step step_at(int64_t index, const camera *lens, const image *photo)
{
    return (training_step){.index = index,
                           .progress = (double)index / 30000,
                           .seed = 42,
                           .views_seen = (uint64_t)index + 7,
                           .training_views = 85,
                           .lens = lens,
                           .photo = photo};
}
