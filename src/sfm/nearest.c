#include "sfm/nearest.h"

#include "base/alloc.h"
#include "base/thread.h"
#include "device/program.h"

enum {
    MAX_BATCH = 256
};

/* Enough to fill a large GPU, and little enough for a small one's watchdog. */
#define BATCH_PRODUCTS (UINT64_C(32) * 4096 * 4096)
#define BATCH_DESCRIPTORS (1U << 18)

/* In the smallest groups, a side of this many takes about half of llvmpipe's iterations. */
#define MOST_IN_SHORT_LOOPS 40U

static const program_spec nearest_program = {"sfm/nearest", .gpu_group_size = 256,
                                             .cpu_group_size = 1};

typedef struct batch {
    const nearest_search *search;
    size_t indices[MAX_BATCH];
    comparison comparisons[MAX_BATCH];
    uint32_t count;
    /* Each is sent once, however many comparisons it is in. */
    descriptor_span spans[2 * MAX_BATCH];
    uint32_t span_count, descriptor_count, result_count, longest;
    nearest_two *results;
} batch;

static descriptor_run add_side(batch *work, descriptor_span side)
{
    descriptor_run run = {0, side.count, work->result_count};
    work->result_count += side.count;
    work->longest = MAX(work->longest, side.count);
    for (uint32_t i = 0; i < work->span_count; run.first += work->spans[i++].count)
        if (work->spans[i].first == side.first && work->spans[i].count == side.count)
            return run;
    work->spans[work->span_count++] = side;
    work->descriptor_count += side.count;
    return run;
}

/* Returns the first comparison that is left for the next. */
static size_t fill(batch *work, size_t index)
{
    const nearest_search *search = work->search;
    for (uint64_t products = 0;
         index < search->count && work->count < MAX_BATCH && products < BATCH_PRODUCTS &&
         work->descriptor_count < BATCH_DESCRIPTORS;
         index++) {
        descriptor_span sides[2];
        search->get_sides(search->user, index, sides);
        if (!sides[0].count || !sides[1].count)
            continue;
        products += (uint64_t)sides[0].count * sides[1].count;
        for (size_t side = 0; side < 2; side++)
            work->comparisons[work->count].sides[side] = add_side(work, sides[side]);
        work->indices[work->count++] = index;
    }
    return index;
}

typedef struct batch_buffers {
    buffer descriptors, comparisons, results;
} batch_buffers;

uint32_t nearest_most_descriptors(const device *dev)
{
    return device_facts(dev)->loop_limit ? MOST_IN_SHORT_LOOPS : MAX_FEATURES;
}

static bool compare(device *dev, const batch *work, batch_buffers *on_device, mote_error *err)
{
    if (work->longest > nearest_most_descriptors(dev))
        return FAIL(
            err, MOTE_ERROR_DEVICE,
            "%s cuts long loops short, so it cannot match photos; choose another device with -d",
            device_facts(dev)->name);
    buffer_reserve(dev, &on_device->descriptors, work->descriptor_count * sizeof(descriptor));
    buffer_reserve(dev, &on_device->comparisons, sizeof work->comparisons);
    buffer_reserve(dev, &on_device->results, work->result_count * sizeof(nearest_two));
    for (size_t i = 0, first = 0; i < work->span_count; first += work->spans[i++].count)
        buffer_send(dev, &on_device->descriptors, first * sizeof(descriptor), work->spans[i].first,
                    work->spans[i].count * sizeof(descriptor));
    buffer_send(dev, &on_device->comparisons, 0, work->comparisons, sizeof work->comparisons);
    uint64_t blocks = divide_up(work->longest, GPU_NEAREST_QUERIES);
    LAUNCH_GROUPS(program_get(dev, &nearest_program), "find_nearest",
                  work->count * (device_family(dev) == FAMILY_CPU ? 1 : 2 * blocks),
                  ARG_BUFFER(&on_device->descriptors), ARG_BUFFER(&on_device->comparisons),
                  ARG_UINT(blocks), ARG_BUFFER(&on_device->results));
    return buffer_read(dev, &on_device->results, 0, work->results,
                       work->result_count * sizeof(nearest_two), err);
}

static bool hand_over(void *user, size_t i, mote_error *err)
{
    const batch *work = user;
    const descriptor_run *sides = work->comparisons[i].sides;
    const nearest_two *const results[] = {work->results + sides[0].results,
                                          work->results + sides[1].results};
    return work->search->take_results(work->search->user, work->indices[i], results, err);
}

bool nearest_find(device *dev, const nearest_search *search, const sfm_progress *progress,
                  mote_error *err)
{
    batch_buffers on_device = {0};
    bool ok = true;
    for (size_t next = 0; ok && next < search->count;) {
        batch work = {.search = search};
        ok = progress_report(progress, search->unit, next, search->count, err);
        next = fill(&work, next);
        work.results = ok ? allocate(work.result_count, sizeof *work.results, err) : NULL;
        ok = work.results && compare(dev, &work, &on_device, err) &&
             parallel_for(work.count, hand_over, &work, err);
        free(work.results);
    }
    buffer_free(dev, &on_device.descriptors);
    buffer_free(dev, &on_device.comparisons);
    buffer_free(dev, &on_device.results);
    return ok;
}
