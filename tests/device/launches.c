/* Launches that go out in pieces. */
#include "device/fixture.h"
#include "device/internal.h"
#include "device/program.h"
#include "device/spares.h"

enum {
    GROUP = 32,
    GROUPS = 11,
    ITEMS = GROUP * GROUPS - 5,
};

static device *open_with_limit(int64_t groups)
{
    device *dev = open_device();
    device_configure(dev, &(device_settings){.kernels = FAMILY_GPU,
                                             .max_group_size = GROUP,
                                             .max_launch_groups = groups});
    return dev;
}

/* The probe adds to its result, so an item that ran twice would show too. */
static void a_kernel_cannot_tell_pieces_from_the_whole(void **state)
{
    (void)state;
    static const struct {
        int64_t limit;
        unsigned pieces, largest;
    } cases[] = {
        {0, 1, GROUPS}, {GROUPS, 1, GROUPS}, {GROUPS - 1, 2, 6}, {4, 3, 4}, {1, GROUPS, 1}};
    write_probe("get_local_id(0) | get_group_id(0) << 5 | get_num_groups(0) << 10 | "
                "get_global_size(0) << 15");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        uint32_t results[ITEMS];
        device *dev = open_with_limit(cases[i].limit);
        run_probe(dev, results, ITEMS);
        for (uint32_t item = 0; item < ITEMS; item++)
            assert_int_equal(results[item], item | GROUPS << 10 | GROUPS * GROUP << 15);
        assert_int_equal(device_usage_so_far(dev).launches, cases[i].pieces);
        assert_int_equal(spy.most_groups, cases[i].largest);
        assert_int_equal(spy.flushes, cases[i].pieces - 1);
        device_close(&dev);
    }
}

static void small_launches_are_flushed_as_they_add_up(void **state)
{
    (void)state;
    write_probe("1");
    device *dev = open_with_limit(4);
    buffer results = {0};
    buffer_reserve(dev, &results, sizeof(uint32_t));
    for (int i = 0; i < 6; i++)
        LAUNCH_GROUPS(program_get(dev, &probe_program), "probe", 2, ARG_BUFFER(&results),
                      ARG_UINT(1));
    assert_int_equal(spy.flushes, 2);
    buffer_free(dev, &results);
    device_close(&dev);
}

static void a_large_buffer_is_cleared_to_its_end(void **state)
{
    (void)state;
    const uint64_t piece = 256 << 20;
    uint32_t words[] = {1, 2, 3};
    device *dev = open_device();
    bool fits = device_facts(dev)->max_buffer > piece + sizeof words;
    buffer large = {0};
    if (fits) {
        uint64_t place = piece - sizeof *words;
        buffer_reserve(dev, &large, place + sizeof words);
        assert_ok(buffer_write(dev, &large, place, words, sizeof words, &test_error));
        buffer_clear(dev, &large, large.size);
        assert_ok(buffer_read(dev, &large, place, words, sizeof words, &test_error));
        assert_int_equal(words[0] | words[1] | words[2], 0);
        assert_int_equal(spy.flushes, 2);
    }
    buffer_free(dev, &large);
    device_close(&dev);
    if (!fits)
        skip();
}

static void a_finished_upload_needs_its_data_no_more(void **state)
{
    (void)state;
    enum {
        COUNT = 8 << 20
    };
    device *dev = open_device();
    buffer target = {0};
    uint32_t *data = allocate(COUNT, sizeof *data, &test_error);
    assert_ok(data);
    data[COUNT - 1] = 7;
    buffer_reserve(dev, &target, COUNT * sizeof *data);
    buffer_upload(dev, &target, data, COUNT * sizeof *data);
    buffer_finish_uploads(dev);
    data[COUNT - 1] = 0;
    assert_int_equal(device_usage_so_far(dev).waits, 0);
    assert_ok(
        buffer_read(dev, &target, (COUNT - 1) * sizeof *data, data, sizeof *data, &test_error));
    assert_int_equal(data[0], 7);
    free(data);
    buffer_free(dev, &target);
    device_close(&dev);
}

static void a_requested_read_sees_no_later_work(void **state)
{
    (void)state;
    device *dev = open_device();
    buffer source = {0};
    uint32_t word = 0;
    buffer_reserve(dev, &source, sizeof word);
    buffer_send(dev, &source, 0, &(uint32_t){7}, sizeof word);
    buffer_request(dev, &source, 0, &word, sizeof word);
    buffer_clear(dev, &source, sizeof word);
    assert_ok(buffer_await(dev, &test_error));
    assert_int_equal(word, 7);
    /* The clearing may still be under way, so freeing must wait for it. */
    buffer_free(dev, &source);
    assert_int_equal(device_usage_so_far(dev).waits, 2);
    device_close(&dev);
}

static void a_freed_buffer_serves_a_larger_one_and_is_zero(void **state)
{
    (void)state;
    device *dev = open_device();
    buffer table = {0};
    uint32_t word = 7;
    spares_allow(dev, 10000);
    buffer_reserve(dev, &table, 4000);
    buffer_send(dev, &table, 3996, &word, sizeof word);
    buffer_free(dev, &table);
    buffer_reserve(dev, &table, 5000);
    assert_ok(buffer_read(dev, &table, 3996, &word, sizeof word, &test_error));
    assert_int_equal(word, 0);
    assert_int_equal(spy.releases, 0);

    buffer_free(dev, &table);
    for (int step = 0; step < 1000; step++)
        spares_allow(dev, 10000);
    assert_int_equal(spy.releases, 1);
    device_close(&dev);
}

static void spares_keep_within_their_allowance_and_the_budget(void **state)
{
    (void)state;
    device *dev = open_device();
    buffer table = {0};
    device_set_budget(dev, 20000);
    spares_allow(dev, 6000);
    buffer_reserve(dev, &table, 8000);
    buffer_free(dev, &table);
    assert_int_equal(spy.releases, 1);

    buffer_reserve(dev, &table, 4000);
    buffer_reserve(dev, &table, 20000);
    assert_ok(device_check(dev, &test_error));
    assert_int_equal(spy.releases, 2);
    spares_allow(dev, 0);
    assert_int_equal(spares_claim(dev), 0);
    buffer_free(dev, &table);
    device_close(&dev);
}

static uint64_t limit_of(uint32_t vendor, uint32_t compute_units)
{
    return launch_default_limit(&(device_info){.family = FAMILY_GPU,
                                               .vendor = gpu_vendor_find(vendor, ""),
                                               .compute_units = compute_units});
}

static void the_limit_follows_the_device(void **state)
{
    (void)state;
    assert_int_equal(limit_of(VENDOR_NVIDIA, 2), 4096);
    assert_int_equal(limit_of(VENDOR_NVIDIA, 40), 10240);
    assert_int_equal(limit_of(VENDOR_NVIDIA, 512), 32768);
    /* An Iris Xe and an Arc A770, whose units are small. */
    assert_int_equal(limit_of(VENDOR_INTEL, 96), 4096);
    assert_int_equal(limit_of(VENDOR_INTEL, 512), 8192);
    assert_true(launch_default_limit(&(device_info){.family = FAMILY_CPU}) > UINT32_MAX);
    assert_in_range(launch_default_limit(&(device_info){
                        .family = FAMILY_CPU, .is_mesa = true, .vendor = gpu_vendor_find(0, "")}),
                    1024, 60000);
}

static void a_buffer_that_is_half_made_is_released(void **state)
{
    (void)state;
    device *dev = open_device();
    buffer large = {0};
    spy.lacks_host_memory = true;
    /* Only a CPU's has pages of its own, and so can fail in this way. */
    buffer_reserve(dev, &large, 4 << 20);
    buffer_free(dev, &large);
    assert_int_equal(spy.releases, 1);
    device_close(&dev);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        DEVICE_TEST(a_kernel_cannot_tell_pieces_from_the_whole),
        DEVICE_TEST(small_launches_are_flushed_as_they_add_up),
        DEVICE_TEST(a_large_buffer_is_cleared_to_its_end),
        DEVICE_TEST(a_finished_upload_needs_its_data_no_more),
        DEVICE_TEST(a_requested_read_sees_no_later_work),
        DEVICE_TEST(a_freed_buffer_serves_a_larger_one_and_is_zero),
        DEVICE_TEST(spares_keep_within_their_allowance_and_the_budget),
        DEVICE_TEST(the_limit_follows_the_device),
        DEVICE_TEST(a_buffer_that_is_half_made_is_released),
    };
    return cmocka_run_group_tests_name("launches", tests, NULL, NULL);
}
