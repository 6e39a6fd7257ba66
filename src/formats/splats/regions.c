#include "formats/splats/regions.h"

#include "base/random.h"
#include "base/stream.h"

#define OUTLYING_SHARE 0.05

enum {
    SAMPLES_PER_REGION = 2048, /* which make the counts equal to a few percent */
    FIXED_WIDTH = 11,          /* the floats of a row before its harmonics */
};

typedef struct region_cut {
    size_t axis;
    uint64_t last_key; /* on the lower side */
} region_cut;

typedef struct sorting {
    region_store *store;
    const splat_cloud *part;

    kd_point *samples;
    uint32_t sample_count, stride;

    output_file writer;
    uint32_t *filled;  /* for each region, the row that is written next */
    uint32_t *ends;    /* and the end of its rows among those of the part */
    uint32_t *regions; /* of the part's splats */
    float *rows;
} sorting;

static size_t row_width(const region_store *store)
{
    return FIXED_WIDTH + 3 * (size_t)sh_coefficient_count(store->header.sh_degree);
}

static splat_cloud splat_in_row(const region_store *store, float *row)
{
    return (splat_cloud){{.count = 1, .sh_degree = store->header.sh_degree},
                         .means = row,
                         .scales = row + 3,
                         .rotations = row + 6,
                         .opacities = row + 10,
                         .sh = row + FIXED_WIDTH};
}

static kd_point point_at(const float *mean, uint32_t index)
{
    return (kd_point){{mean[0], mean[1], mean[2]}, index};
}

/* At random, because a fixed stride could keep step with a pattern in the model. */
static bool sample_part(void *user, uint32_t first, uint32_t count, mote_error *err)
{
    (void)err;
    sorting *job = user;
    for (uint32_t row = 0; row < count; row++) {
        const float *mean = job->part->means + (size_t)3 * row;
        uint32_t index = first + row;
        if (index % job->stride == random_below(0, index / job->stride, job->stride) &&
            !splat_is_sky(&job->store->header, mean))
            job->samples[job->sample_count++] = point_at(mean, index);
    }
    return true;
}

static void choose_cuts(region_cut *cuts, uint32_t regions, kd_point *samples, size_t count)
{
    if (regions == 1)
        return;
    uint32_t lower = regions / 2;
    size_t front = (uint64_t)count * lower / regions;
    float length;
    region_cut *cut = &cuts[lower];
    cut->axis = kd_longest_side(samples, count, &length);
    kd_select(samples, count, cut->axis, front);
    for (size_t i = 0; i < front; i++)
        cut->last_key = MAX(cut->last_key, kd_key(&samples[i], cut->axis));
    choose_cuts(cuts, lower, samples, front);
    choose_cuts(cuts + lower, regions - lower, samples + front, count - front);
}

static double measure_span(const kd_point *samples, size_t count)
{
    size_t stride = sizeof *samples / sizeof(float);
    double sides[3];
    for (size_t axis = 0; axis < 3; axis++)
        sides[axis] = (double)quantile_of_floats(&samples->position[axis], stride, count,
                                                 1 - OUTLYING_SHARE) -
                      quantile_of_floats(&samples->position[axis], stride, count, OUTLYING_SHARE);
    return vec3_length(vec3_of(sides));
}

static bool plan_regions(sorting *job, splat_output *out, uint32_t size, mote_error *err)
{
    region_store *store = job->store;
    job->stride = MAX(size / SAMPLES_PER_REGION, 1);
    job->samples = allocate(out->header.count / job->stride + 1, sizeof *job->samples, err);
    TRY(job->samples && splat_output_pass(out, (splat_pass){NULL, sample_part}, job, err));
    /* With no scene before it, a sky is itself the scene. */
    if (!job->sample_count)
        store->header.sky.radius = 0;
    store->count = (uint32_t)MAX(divide_up((uint64_t)job->sample_count * job->stride, size), 1);
    store->span = measure_span(job->samples, job->sample_count);
    store->cuts = allocate(store->count, sizeof *store->cuts, err);
    TRY(store->cuts);
    choose_cuts(store->cuts, store->count, job->samples, job->sample_count);
    return true;
}

static uint32_t find_region(const region_store *store, const float *mean, uint32_t index)
{
    if (splat_is_sky(&store->header, mean))
        return store->count;
    kd_point point = point_at(mean, index);
    uint32_t first = 0;
    for (uint32_t end = store->count; end - first > 1;) {
        uint32_t middle = first + (end - first) / 2;
        if (kd_key(&point, store->cuts[middle].axis) > store->cuts[middle].last_key)
            first = middle;
        else
            end = middle;
    }
    return first;
}

static void place_block(void *user, uint32_t first, const splat_cloud *block, loss_counts *losses)
{
    (void)losses;
    const sorting *job = user;
    for (uint32_t row = 0; row < block->header.count; row++)
        job->regions[first % SPLAT_PART_SIZE + row] =
            find_region(job->store, block->means + (size_t)3 * row, first + row);
}

static bool count_part(void *user, uint32_t first, uint32_t count, mote_error *err)
{
    (void)first, (void)err;
    const sorting *job = user;
    for (size_t row = 0; row < count; row++)
        job->store->starts[job->regions[row] + 1]++;
    return true;
}

static void accumulate(uint32_t *counts, size_t size)
{
    for (size_t i = 1; i < size; i++)
        counts[i] += counts[i - 1];
}

/* A counting sort, so that each region takes one write. */
static bool store_part(void *user, uint32_t first, uint32_t count, mote_error *err)
{
    (void)first;
    sorting *job = user;
    size_t regions = (size_t)job->store->count + 1, width = row_width(job->store);
    memset(job->ends, 0, (regions + 1) * sizeof *job->ends);
    for (size_t row = 0; row < count; row++)
        job->ends[job->regions[row] + 1]++;
    accumulate(job->ends, regions);
    for (uint32_t row = 0; row < count; row++) {
        splat_cloud from = splat_cloud_slice(job->part, row, 1);
        splat_cloud to =
            splat_in_row(job->store, job->rows + width * job->ends[job->regions[row]]++);
        splat_cloud_copy(&from, &to);
    }
    uint64_t row_size = width * sizeof(float);
    for (uint32_t region = 0, start = 0; region < regions; start = job->ends[region++]) {
        uint32_t run = job->ends[region] - start;
        if (run && !output_patch(&job->writer, job->filled[region] * row_size,
                                 job->rows + start * width, run * row_size, err))
            return FAIL_DATA(err, "%s (the splats are sorted there; TMPDIR names another place)",
                             err->message);
        job->filled[region] += run;
    }
    return true;
}

static bool fill_regions(sorting *job, splat_output *out, mote_error *err)
{
    region_store *store = job->store;
    size_t bounds = (size_t)store->count + 2, part_size = MIN(out->header.count, SPLAT_PART_SIZE);
    store->starts = allocate(bounds, sizeof *store->starts, err);
    job->filled = allocate(bounds, sizeof *job->filled, err);
    job->ends = allocate(bounds, sizeof *job->ends, err);
    job->regions = allocate(part_size, sizeof *job->regions, err);
    job->rows = allocate(part_size, row_width(store) * sizeof *job->rows, err);
    TRY(store->starts && job->filled && job->ends && job->regions && job->rows &&
        stream_open_scratch(&job->writer, &store->file, err) &&
        splat_output_pass(out, (splat_pass){place_block, count_part}, job, err));
    accumulate(store->starts, bounds);
    memcpy(job->filled, store->starts, bounds * sizeof *job->filled);
    return splat_output_pass(out, (splat_pass){place_block, store_part}, job, err);
}

bool region_store_fill(region_store *store, splat_output *out, uint32_t size, mote_error *err)
{
    *store = (region_store){.header = out->header};
    store->header.sh_degree = out->part.header.sh_degree;
    sorting job = {store, &out->part, .samples = NULL};
    bool ok = plan_regions(&job, out, size, err) && fill_regions(&job, out, err);
    free(job.samples);
    free(job.filled);
    free(job.ends);
    free(job.regions);
    free(job.rows);
    return ok;
}

void region_store_close(region_store *store)
{
    input_close(&store->file);
    free(store->cuts);
    free(store->starts);
    *store = (region_store){0};
}

static uint32_t region_size(const region_store *store, uint32_t region)
{
    return store->starts[region + 1] - store->starts[region];
}

typedef void row_visitor(void *user, uint32_t index, const splat_cloud *splat);

static bool visit_rows(region_store *store, uint32_t region, row_visitor *visit, void *user,
                       mote_error *err)
{
    uint32_t count = region_size(store, region);
    size_t width = row_width(store);
    uint64_t row_size = width * sizeof(float);
    float *rows = allocate(SPLAT_BLOCK_SIZE, row_size, err);
    bool ok = rows;
    for (uint32_t first = 0; ok && first < count; first += SPLAT_BLOCK_SIZE) {
        uint32_t run = MIN(count - first, SPLAT_BLOCK_SIZE);
        ok = input_read(&store->file, (store->starts[region] + first) * row_size, rows,
                        run * row_size, err);
        for (uint32_t i = 0; ok && i < run; i++) {
            splat_cloud splat = splat_in_row(store, rows + i * width);
            visit(user, first + i, &splat);
        }
    }
    free(rows);
    return ok;
}

static void take_centre(void *user, uint32_t index, const splat_cloud *splat)
{
    kd_point *centres = user;
    centres[index] = point_at(splat->means, index);
}

kd_point *region_store_centres(region_store *store, uint32_t region, uint32_t *count,
                               mote_error *err)
{
    *count = region_size(store, region);
    kd_point *centres = allocate(*count, sizeof *centres, err);
    if (centres && visit_rows(store, region, take_centre, centres, err))
        return centres;
    free(centres);
    return NULL;
}

typedef struct loading {
    splat_cloud *cloud;
    uint32_t *places;
} loading;

static void take_splat(void *user, uint32_t index, const splat_cloud *splat)
{
    const loading *job = user;
    splat_cloud place = splat_cloud_slice(job->cloud, job->places[index], 1);
    splat_cloud_copy(splat, &place);
}

bool region_store_load(region_store *store, uint32_t region, const kd_point *order,
                       splat_cloud *cloud, mote_error *err)
{
    splat_header header = store->header;
    header.count = region_size(store, region);
    TRY(splat_cloud_create(cloud, &header, err));
    loading job = {cloud, allocate(header.count, sizeof *job.places, err)};
    TRY(job.places);
    for (uint32_t place = 0; place < header.count; place++)
        job.places[order[place].index] = place;
    bool ok = visit_rows(store, region, take_splat, &job, err);
    free(job.places);
    return ok;
}
