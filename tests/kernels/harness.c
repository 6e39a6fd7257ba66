#include "kernels/harness.h"

#include "base/random.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    MAX_CASES = 128,
    MAX_RECORDS = 64,
};

typedef struct setup {
    const char *name;
    unsigned flag;
    device_settings settings;
} setup;

static const setup setups[] = {
    {"host", SETUP_HOST, {0}},
    {"cpu", SETUP_CPU, {.kernels = FAMILY_CPU, .max_group_size = 256}},
    {"gpu", SETUP_GPU, {.kernels = FAMILY_GPU, .max_group_size = 256}},
    {"gpu in groups of 64", SETUP_GPU_64, {.kernels = FAMILY_GPU, .max_group_size = 64}},
    {"gpu in groups of 32", SETUP_GPU_32, {.kernels = FAMILY_GPU, .max_group_size = 32}},
};

typedef struct test_case {
    char name[128];
    const kernel_test *test;
    const setup *where;
} test_case;

typedef struct loan {
    struct loan *next;
    void *on_host;
    buffer on_device;
} loan;

typedef struct error_record {
    const char *what;
    const setup *where;
    double error, share_of_tolerance;
} error_record;

device *test_device;

static const setup *current;
static loan *loans;
static uint64_t draws;
static error_record records[MAX_RECORDS];
static size_t record_count;
static bool expects_failure, has_failed;

void reopen_device(void)
{
    device_close(&test_device);
    test_device = device_open(&(device_params){0}, &test_error);
    assert_ok(test_device);
    device_configure(test_device, &current->settings);
}

void limit_group_size(uint32_t size)
{
    device_settings settings = current->settings;
    settings.max_group_size = size;
    device_configure(test_device, &settings);
}

static void run_case(void **context)
{
    const test_case *entry = *context;
    current = entry->where;
    draws = 0;
    if (current->flag != SETUP_HOST) {
        /* A device keeps its first failure, which must not spread to later tests. */
        if (!test_device || !device_check(test_device, &test_error))
            reopen_device();
        device_configure(test_device, &current->settings);
        device_set_budget(test_device, device_facts(test_device)->memory);
    }
    entry->test->run();
    if (current->flag != SETUP_HOST)
        assert_ok(device_wait(test_device, &test_error));
}

static int end_loans(void **context)
{
    (void)context;
    /* Queued work may still read the host's memory. */
    if (test_device)
        device_wait(test_device, &test_error);
    while (loans) {
        loan *ended = loans;
        loans = ended->next;
        buffer_free(test_device, &ended->on_device);
        free(ended->on_host);
        free(ended);
    }
    return 0;
}

int run_kernel_tests(const char *group, const kernel_test *tests, size_t count)
{
    static test_case cases[MAX_CASES];
    static struct CMUnitTest units[MAX_CASES];
    size_t total = 0;
    for (const kernel_test *test = tests; test < tests + count; test++) {
        for (const setup *where = setups; where < setups + COUNT_OF(setups); where++) {
            if (!(test->setups & where->flag))
                continue;
            assert_true(total < MAX_CASES);
            test_case *entry = &cases[total];
            *entry = (test_case){.test = test, .where = where};
            snprintf(entry->name, sizeof entry->name, "%s (%s)", test->name, where->name);
            units[total++] = (struct CMUnitTest){entry->name, run_case, NULL, end_loans, entry};
        }
    }
    int failures = _cmocka_run_group_tests(group, units, total, NULL, NULL);
    device_close(&test_device);
    for (const error_record *record = records; record < records + record_count; record++)
        printf("# %s (%s): largest error %.2g, at most %.0f%% of its tolerance\n", record->what,
               record->where->name, record->error, 100 * record->share_of_tolerance);
    return failures;
}

static loan *new_loan(void)
{
    loan *item = allocate(1, sizeof *item, &test_error);
    assert_ok(item);
    item->next = loans;
    loans = item;
    return item;
}

void *test_memory(size_t count, size_t item_size)
{
    loan *item = new_loan();
    item->on_host = allocate(count, item_size, &test_error);
    assert_ok(item->on_host);
    return item->on_host;
}

buffer *test_buffer(const void *data, size_t size)
{
    buffer *target = &new_loan()->on_device;
    buffer_reserve(test_device, target, size);
    if (data)
        assert_ok(buffer_write(test_device, target, 0, data, size, &test_error));
    return target;
}

void *read_back(const buffer *source, size_t size)
{
    void *data = test_memory(size, 1);
    assert_ok(buffer_read(test_device, source, 0, data, size, &test_error));
    return data;
}

planes test_planes(const double *pixels, uint32_t width, uint32_t height)
{
    planes picture = {0};
    planes_resize(test_device, &picture, width, height, 3);
    new_loan()->on_device = picture.data;
    float *samples = test_memory(planes_bytes(width, height, 3), 1);
    float *sample = samples;
    for (size_t channel = 0; channel < 3; channel++)
        for (size_t y = 0; y < height; y++)
            for (size_t x = 0; x < picture.stride; x++)
                *sample++ = x < width ? (float)pixels[3 * (y * width + x) + channel] : NAN;
    assert_ok(buffer_write(test_device, &picture.data, 0, samples, planes_bytes(width, height, 3),
                           &test_error));
    return picture;
}

float *read_pixels(const planes *picture, uint32_t channels)
{
    float *pixels = test_memory((size_t)picture->width * picture->height, channels * sizeof(float));
    assert_ok(planes_read(test_device, picture, channels, pixels, &test_error));
    return pixels;
}

uint32_t draw_bits(void)
{
    return (uint32_t)random_bits(1, draws++);
}

double draw_real(double low, double high)
{
    return (float)(low + (high - low) * random_uniform(1, draws++));
}

double draw_size(double low, double high)
{
    return (float)exp(draw_real(log(low), log(high)));
}

image draw_photo(uint32_t width, uint32_t height, bool has_alpha)
{
    size_t count = (size_t)width * height;
    image photo = {width, height, has_alpha, test_memory(count, 4)};
    for (size_t i = 0; i < 4 * count; i++)
        photo.pixels[i] = (uint8_t)draw_bits();
    for (size_t i = 0; i < count; i++) {
        if (!has_alpha || i % 5 == 1)
            photo.pixels[4 * i + 3] = 255;
        else if (i % 5 == 2)
            photo.pixels[4 * i + 3] = 0;
    }
    return photo;
}

static bool should_report(bool agrees)
{
    has_failed |= !agrees;
    return !agrees && !expects_failure;
}

bool comparison_fails(void (*attempt)(void))
{
    expects_failure = true;
    has_failed = false;
    attempt();
    expects_failure = false;
    return has_failed;
}

static void record_error(const char *what, double error, double tolerance)
{
    error_record *record = records;
    while (record < records + record_count &&
           (record->where != current || strcmp(record->what, what) != 0))
        record++;
    if (record == records + record_count) {
        assert_true(record_count < MAX_RECORDS);
        records[record_count++] = (error_record){what, current, 0, 0};
    }
    record->error = fmax(record->error, error);
    record->share_of_tolerance = fmax(record->share_of_tolerance, error / tolerance);
}

void check_element(const char *what, size_t index, double actual, double expected, double tolerance,
                   const char *file, int line)
{
    if (should_report(isfinite(tolerance) && is_close(actual, expected, tolerance)))
        fail_at(file, line, "%s [%zu] is %.9g, not %.9g within %.3g", what, index, actual, expected,
                tolerance);
    if (actual != expected && !expects_failure)
        record_error(what, fabs(actual - expected), tolerance);
}

void check_words(const char *what, const void *actual, const void *expected, size_t count,
                 const char *file, int line)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t found;
        uint32_t wanted;
        memcpy(&found, (const char *)actual + i * sizeof found, sizeof found);
        memcpy(&wanted, (const char *)expected + i * sizeof wanted, sizeof wanted);
        if (should_report(found == wanted))
            fail_at(file, line, "%s [%zu of %zu] is %#x, not %#x", what, i, count, found, wanted);
    }
}

void check_same_floats(const char *what, const float *actual, const float *expected, size_t count,
                       const char *file, int line)
{
    for (size_t i = 0; i < count; i++)
        if (should_report(isfinite(actual[i])))
            fail_at(file, line, "%s [%zu of %zu] is %g", what, i, count, actual[i]);
    check_words(what, actual, expected, count, file, line);
}
