/* Networks through mote.h: against plain C, for equal bytes, in files, and with bad arguments. */
#include "base/file.h"
#include "base/random.h"
#include "networks/file.h"
#include "networks/passes.h"
#include "selftest/reference_network.h"
#include "support/selftest_checks.h"

#include <math.h>
#include <string.h>

#define SMALL_GRID                                                                              \
    {                                                                                           \
        MOTE_HASH_GRID, 3, 3, .log2_hashmap_size = 7, .base_resolution = 3, .max_resolution = 9 \
    }

static const mote_network_shape small = {{SMALL_GRID}, .width = 8, 1, .outputs = 2};

static void release_network(device *dev, void *handle)
{
    (void)dev;
    mote_network_close(handle);
}

static mote_network *keep(mote_network *net)
{
    assert_ok(net);
    return *(mote_network **)lend_object(&test_workspace, sizeof(void *), release_network) = net;
}

/* In the running test's family. The list lasts until the next call. */
static mote_device_params on_device(const char *extra)
{
    static const char *settings[3];
    settings[0] =
        device_family(test_device) == FAMILY_CPU ? "device.kernels=cpu" : "device.kernels=gpu";
    settings[1] = extra;
    return (mote_device_params){.settings = settings};
}

static mote_network *create(const mote_network_shape *shape, uint64_t seed, const char *extra)
{
    mote_device_params params = on_device(extra);
    return keep(mote_network_create(shape, seed, &params, &test_error));
}

static mote_network *open_file(const char *file)
{
    mote_device_params params = on_device(NULL);
    return keep(mote_network_open(file, &params, &test_error));
}

static size_t length_of(const mote_network *net)
{
    return mote_network_describe(net)->parameters;
}

static float *parameters_of(mote_network *net)
{
    float *values = test_memory(length_of(net), sizeof *values);
    assert_ok(mote_network_get_parameters(net, values, &test_error));
    return values;
}

static float *gradient_of(mote_network *net)
{
    float *values = test_memory(length_of(net), sizeof *values);
    assert_ok(mote_network_get_gradient(net, values, &test_error));
    return values;
}

/* With such an epsilon, Adam's first step is minus the gradient. */
static void compare(mote_network_shape shape, size_t count, mote_loss loss)
{
    const mote_adam plain = {0x1p40, .beta2 = 1e-30, .epsilon = 0x1p40};
    network_case given = sample_network_case(&test_workspace, &shape, count, loss);
    network_answers found = lend_network_answers(&test_workspace, &given);
    mote_network *net = create(&shape, 0, NULL);
    const mote_network_info *info = mote_network_describe(net);
    assert_memory_equal(&info->shape, &given.info.shape, sizeof shape);
    assert_true(info->inputs == given.info.inputs && info->outputs == given.info.outputs);
    assert_int_equal(info->parameters, given.info.parameters);

    assert_ok(mote_network_set_parameters(net, given.parameters, &test_error));
    assert_ok(mote_network_forward(net, count, given.inputs, found.outputs, &test_error));
    assert_ok(mote_network_backward(net, count, given.inputs, given.d_outputs, found.d_inputs,
                                    &test_error));
    found.d_parameters = gradient_of(net);
    assert_ok(mote_network_set_parameters(net, given.parameters, &test_error));
    assert_ok(mote_network_train(net, count, given.inputs, given.targets, loss, &plain, &found.loss,
                                 &test_error));
    trial test = begin_trial();
    expect_network_answers(&test, &given, &found, 1);
    end_trial(&test);
    const float *moved = parameters_of(net);
    for (size_t i = 0; i < info->parameters; i++)
        assert_element("step", i, given.parameters[i] - moved[i], found.d_parameters[i],
                       4e-6 + 1e-4 * fabsf(found.d_parameters[i]));
    workspace_clear(&test_workspace);
}

static void width_64_matches_the_reference_with_1_17_64_and_200_outputs(void)
{
    static const uint32_t outputs[] = {1, 17, 64, 200};
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        compare((mote_network_shape){{SMALL_GRID}, 64, 2, outputs[i]}, 2 * MLP_BLOCK + 3,
                (mote_loss)i);
}

static void encodings_alone_match_the_reference(void)
{
    compare((mote_network_shape){.encodings = {{MOTE_HARMONICS, 3, .degree = 2},
                                               SMALL_GRID,
                                               {MOTE_FREQUENCY, .inputs = 1},
                                               {MOTE_IDENTITY, .inputs = 5},
                                               SMALL_GRID}},
            9, MOTE_L2);
}

static void wide_deep_and_tiny_layers_match_the_reference(void)
{
    compare((mote_network_shape){{{MOTE_IDENTITY, .inputs = 33}}, 130, 4, 2}, 70, MOTE_L2);
    compare((mote_network_shape){{SMALL_GRID}, .outputs = 2}, 5, MOTE_L2);
    compare((mote_network_shape){{{MOTE_IDENTITY, .inputs = 1}}, 1, 1, 1}, 1, MOTE_L1);
}

/* The second is so wide that either family takes few samples at a time. */
static void a_batch_in_several_pieces_matches_the_reference(void)
{
    bool is_cpu = device_family(test_device) == FAMILY_CPU;
    compare(is_cpu ? small : (mote_network_shape){{SMALL_GRID}, 1, 1, 1 << 16},
            is_cpu ? (1 << 16) + 9 : MLP_BLOCK + 1, MOTE_L2);
}

static void gradients_of_any_scale_reach_the_grid(void)
{
    const size_t count = 50;
    network_case given = sample_network_case(&test_workspace, &small, count, MOTE_L2);
    mote_network *net = create(&small, 0, NULL);
    float *scaled = test_memory(count * small.outputs, sizeof *scaled);
    assert_ok(mote_network_set_parameters(net, given.parameters, &test_error));
    /* Each swamps those before it. */
    for (int exponent = -70; exponent <= 70; exponent += 70) {
        for (size_t i = 0; i < count * small.outputs; i++)
            scaled[i] = ldexpf(given.d_outputs[i], exponent);
        assert_ok(mote_network_backward(net, count, given.inputs, scaled, NULL, &test_error));
        const float *found = gradient_of(net);
        for (size_t i = 0; i < length_of(net); i++)
            assert_element("scaled gradient", i, ldexpf(found[i], -exponent),
                           given.expected.d_parameters[i], 1e-6);
    }
}

/* Returns the last loss. */
static double train_briefly(mote_network *net, int steps)
{
    enum {
        COUNT = 300
    };
    float inputs[COUNT][3], targets[COUNT][2];
    double loss = NAN;
    for (int step = 0; step < steps; step++) {
        for (uint64_t i = 0, key = (uint64_t)mote_network_describe(net)->steps; i < COUNT; i++) {
            for (size_t axis = 0; axis < 3; axis++)
                inputs[i][axis] = random_uniform(key, 3 * i + axis);
            targets[i][0] = inputs[i][0] * inputs[i][1];
            targets[i][1] = 1 - inputs[i][2];
        }
        assert_ok(
            mote_network_train(net, COUNT, *inputs, *targets, MOTE_L2, NULL, &loss, &test_error));
    }
    return loss;
}

static void training_learns_and_goes_on_from_a_file_to_the_byte(void)
{
    file_path all = scratch_path("all"), light = scratch_path("light");
    mote_network *net = create(&small, 5, NULL);
    double first = train_briefly(net, 1);
    train_briefly(net, 29);
    assert_ok(mote_network_save(net, all.text, MOTE_SAVE_ALL, &test_error));
    assert_true(train_briefly(net, 30) < first / 50);
    assert_ok(mote_network_save(net, light.text, MOTE_SAVE_PARAMETERS, &test_error));

    mote_network *resumed = open_file(all.text), *loaded = open_file(light.text);
    assert_int_equal(mote_network_describe(resumed)->steps, 30);
    train_briefly(resumed, 30);
    assert_same_floats(parameters_of(resumed), parameters_of(net), length_of(net));
    assert_same_floats(parameters_of(loaded), parameters_of(net), length_of(net));
    assert_int_equal(mote_network_describe(loaded)->steps, 0);
    assert_true(train_briefly(loaded, 10) < first / 20);
}

static void the_seed_decides_the_bytes_and_the_launches_do_not(void)
{
    mote_network *nets[] = {create(&small, 5, NULL), create(&small, 5, "device.max_group_size=64"),
                            create(&small, 6, NULL)};
    for (size_t i = 0; i < COUNT_OF(nets); i++)
        train_briefly(nets[i], 3);
    size_t length = length_of(nets[0]);
    assert_same_floats(parameters_of(nets[0]), parameters_of(nets[1]), length);
    assert_memory_not_equal(parameters_of(nets[0]), parameters_of(nets[2]), length * sizeof(float));
}

static void odd_inputs_give_the_limits(void)
{
    const mote_network_shape shape = {
        .encodings = {{MOTE_HARMONICS, 3, .degree = 1}, {MOTE_FREQUENCY, 1, .frequencies = 1}}};
    const float inputs[][4] = {{0, 0, 0, 3e38F}, {0, 0, 3e38F, -8388609}, {0, 0, 1e-25F, -2.5F}};
    const float expected[][6] = {{0.2820948F, 0, 0, 0, 0, 1},
                                 {0.2820948F, 0, 0.4886025F, 0, 0, -1},
                                 {0.2820948F, 0, 0.4886025F, 0, -1, 0}};
    float outputs[3][6], d_inputs[3][4];
    mote_network *net = create(&shape, 0, NULL);
    assert_ok(mote_network_forward(net, 3, *inputs, *outputs, &test_error));
    for (size_t i = 0; i < 18; i++)
        assert_element("feature", i, outputs[i / 6][i % 6], expected[i / 6][i % 6], 1e-6);
    assert_ok(mote_network_backward(net, 3, *inputs, *expected, *d_inputs, &test_error));
    for (size_t i = 0; i < 3; i++)
        assert_finite(d_inputs[i], 4);
}

static void refused_and_empty_calls_change_nothing(void)
{
    mote_network *net = create(&small, 0, NULL);
    const float *before = parameters_of(net), place[] = {0.5F, 0.5F, 0.5F}, fine[] = {1, 1};
    float *spoilt = parameters_of(net);
    spoilt[7] = NAN;
    mote_error *err = &test_error;
    assert_refused(mote_network_set_parameters(net, spoilt, err), MOTE_ERROR_USAGE,
                   "parameters[7] is NaN");
    assert_refused(mote_network_forward(net, 1, place, NULL, err), MOTE_ERROR_USAGE, "outputs");
    assert_refused(mote_network_backward(net, 1, place, (float[]){0, INFINITY}, NULL, err),
                   MOTE_ERROR_USAGE, "d_outputs[1] is infinite");
    assert_refused(mote_network_train(net, 1, spoilt + 5, fine, MOTE_L2, NULL, NULL, err),
                   MOTE_ERROR_USAGE, "inputs[2] is NaN");
    assert_refused(mote_network_train(net, 1, place, fine, (mote_loss)4, NULL, NULL, err),
                   MOTE_ERROR_USAGE, "mote_loss");
    assert_refused(
        mote_network_train(net, 1, place, fine, MOTE_L2, &(mote_adam){.beta2 = 1}, NULL, err),
        MOTE_ERROR_USAGE, "beta2 is 1");
    assert_refused(mote_network_step(net, &(mote_adam){.learning_rate = NAN}, err),
                   MOTE_ERROR_USAGE, "learning_rate");
    assert_refused(mote_network_train(net, 1, place, (float[]){3e38F, 0}, MOTE_L2, NULL, NULL, err),
                   MOTE_ERROR_DATA, "not finite");
    double loss = 1;
    assert_ok(mote_network_forward(net, 0, NULL, NULL, err) &&
              mote_network_backward(net, 0, NULL, NULL, NULL, err) &&
              mote_network_train(net, 0, NULL, NULL, MOTE_L2, NULL, &loss, err));
    assert_true(loss == 0 && mote_network_describe(net)->steps == 0);
    assert_same_floats(parameters_of(net), before, length_of(net));

    mote_network *fresh = create(&small, 0, NULL);
    assert_true(train_briefly(net, 2) == train_briefly(fresh, 2));
}

static void a_network_without_room_to_train_stays_usable(void)
{
    const float place[] = {0.5F, 0.5F, 0.5F}, fine[] = {1, 1};
    float output[2];
    network net = {0};
    assert_ok(network_set_up(&net, test_device, &small, &test_error) &&
              network_draw_parameters(&net, 0, &test_error));
    device_set_budget(test_device, device_usage_so_far(test_device).memory + 1000);
    assert_refused(network_backward(&net, 1, place, fine, NULL, &test_error),
                   MOTE_ERROR_DEVICE_MEMORY, "budget");
    assert_ok(network_write(&net, scratch_path("rescued").text, true, &test_error));
    device_set_budget(test_device, UINT64_MAX);
    assert_ok(network_forward(&net, 1, place, output, &test_error) &&
              network_backward(&net, 1, place, fine, NULL, &test_error));
    network_free(&net);
}

static void refuse_shape(mote_network_shape shape, const char *message)
{
    assert_refused(mote_network_create(&shape, 0, NULL, &test_error), MOTE_ERROR_USAGE, message);
}

static void refuse_encoding(mote_encoding encoding, const char *message)
{
    refuse_shape((mote_network_shape){{SMALL_GRID, encoding}, 8, 1, 1}, message);
}

static void a_bad_shape_is_refused_by_name(void)
{
    refuse_shape((mote_network_shape){0}, "encodings[0].inputs is 0");
    refuse_shape((mote_network_shape){{SMALL_GRID}, 64, 0, 3}, "hidden_layers is 0");
    refuse_shape((mote_network_shape){{SMALL_GRID}, 0, 2, 3}, "width is 0");
    refuse_shape((mote_network_shape){{SMALL_GRID}, 64, 2, 0}, "outputs is 0");
    refuse_shape((mote_network_shape){{SMALL_GRID}, 1 << 16, 2, 1}, "weights");
    refuse_encoding((mote_encoding){(mote_encoding_type)4, .inputs = 1}, "[1].type is 4");
    refuse_encoding((mote_encoding){MOTE_HASH_GRID, .inputs = 5}, "choose from 2 to 4");
    refuse_encoding((mote_encoding){MOTE_HARMONICS, .inputs = 2}, "make it 3");
    refuse_encoding((mote_encoding){.inputs = 2, .levels = 4}, "make the type MOTE_HASH_GRID");
    refuse_encoding((mote_encoding){MOTE_HASH_GRID, 2, .features_per_level = 3}, "1, 2, 4 or 8");
    refuse_encoding((mote_encoding){MOTE_HASH_GRID, 2, .max_resolution = 8}, "is 16, above");
    refuse_encoding((mote_encoding){MOTE_FREQUENCY, .inputs = 1 << 16}, "features");
    mote_device_params params = {.settings = (const char *const[]){"train.steps=1", NULL}};
    assert_refused(mote_network_create(&small, 0, &params, &test_error), MOTE_ERROR_USAGE,
                   "train.steps=1");
}

static bool fetch_zeros(void *user, size_t index, uint64_t offset, void *data, size_t size,
                        mote_error *err)
{
    (void)user, (void)index, (void)offset, (void)err;
    memset(data, 0, size);
    return true;
}

/* A file of version 1 as the manual describes it, but for one note, and with so many weights. */
static file_path write_by_hand(const char *key, const char *value, uint64_t weights)
{
    tensor_metadata notes[] = {{"format", "mote network"},
                               {"format_version", "1"},
                               {"optimizer", "none"},
                               {"encodings[0].inputs", "2"},
                               {"width", "3"},
                               {"hidden_layers", "1"},
                               {"outputs", "1"},
                               {0}};
    for (size_t i = 0; notes[i].key; i++)
        notes[i].value = strcmp(notes[i].key, key) == 0 ? value : notes[i].value;
    file_path file = scratch_path("by-hand");
    tensor_contents contents = {&(tensor){"weights", TENSOR_F32, 1, weights}, 1, notes,
                                .fetch = fetch_zeros};
    assert_ok(tensor_file_write(file.text, &contents, &test_error));
    return file;
}

static void refuse_file(file_path file, const char *message)
{
    assert_refused(mote_network_open(file.text, NULL, &test_error), MOTE_ERROR_DATA, file.text,
                   message, "; ");
}

static void a_damaged_or_foreign_file_is_refused_by_name(void)
{
    assert_int_equal(length_of(open_file(write_by_hand("", "", 13).text)), 13);
    refuse_file(write_by_hand("", "", 12), "weights");
    refuse_file(write_by_hand("format", "mote ngp model", 13), "holds no network");
    refuse_file(write_by_hand("format_version", "2", 13), "use a newer mote");
    refuse_file(write_by_hand("width", "-3", 13), "width is no count");
    refuse_file(write_by_hand("width", "70000", 13), "no possible network: width is 70000");
    refuse_file(write_by_hand("optimizer", "adam", 13), "weights.first_moments");
    refuse_file(scratch_path("absent"), "No such file");

    size_t size;
    char *bytes = file_read_all(write_by_hand("", "", 13).text, 1 << 16, &size, &test_error);
    assert_ok(bytes);
    for (size_t i = 0; i < size; i++) {
        refuse_file(scratch_file("cut", bytes, i), "");
        bytes[i] ^= 1;
        refuse_file(scratch_file("altered", bytes, size), "");
        bytes[i] ^= 1;
    }
    free(bytes);
}

static void saving_spares_a_photo(void)
{
    mote_network *net = create(&small, 0, NULL);
    file_path photo = scratch_text("photo.jpg", "\xff\xd8\xff\xe0");
    assert_false(mote_network_save(net, photo.text, MOTE_SAVE_ALL, &test_error));
    assert_non_null(strstr(test_error.message, photo.text));
    assert_refused(mote_network_save(net, "-", MOTE_SAVE_ALL, &test_error), MOTE_ERROR_USAGE,
                   "standard output");
    assert_refused(mote_network_save(net, NULL, MOTE_SAVE_ALL, &test_error), MOTE_ERROR_USAGE,
                   "no file");
}

/* Compiled programs hold these numbers. */
static void the_structs_keep_their_layout(void)
{
    assert_int_equal(sizeof(mote_encoding), 36);
    assert_int_equal(offsetof(mote_encoding, frequencies), 28);
    assert_int_equal(offsetof(mote_network_shape, width), 288);
    assert_int_equal(sizeof(mote_network_shape), 300);
    assert_int_equal(offsetof(mote_network_info, outputs), 304);
    assert_int_equal(sizeof(mote_adam), 32);
}

int main(void)
{
    setenv("MOTE_SELFTEST", "0", true);
    const kernel_test tests[] = {
        ON_HOST(the_structs_keep_their_layout),
        ON_HOST(a_bad_shape_is_refused_by_name),
        IN_BOTH_FAMILIES(width_64_matches_the_reference_with_1_17_64_and_200_outputs),
        IN_BOTH_FAMILIES(encodings_alone_match_the_reference),
        IN_BOTH_FAMILIES(wide_deep_and_tiny_layers_match_the_reference),
        IN_BOTH_FAMILIES(a_batch_in_several_pieces_matches_the_reference),
        IN_BOTH_FAMILIES(gradients_of_any_scale_reach_the_grid),
        IN_BOTH_FAMILIES(training_learns_and_goes_on_from_a_file_to_the_byte),
        KERNEL_TEST(the_seed_decides_the_bytes_and_the_launches_do_not, SETUP_GPU),
        IN_BOTH_FAMILIES(odd_inputs_give_the_limits),
        KERNEL_TEST(refused_and_empty_calls_change_nothing, SETUP_CPU),
        KERNEL_TEST(a_damaged_or_foreign_file_is_refused_by_name, SETUP_CPU),
        KERNEL_TEST(a_network_without_room_to_train_stays_usable, SETUP_CPU),
        KERNEL_TEST(saving_spares_a_photo, SETUP_CPU),
    };
    return run_kernel_tests("networks", tests, COUNT_OF(tests));
}
