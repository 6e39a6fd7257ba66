#include "edit/source.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "base/stream.h"
#include "formats/splats/read.h"
#include "geometry/quantile.h"

splat_source splat_source_of_cloud(const char *name, splat_cloud *cloud)
{
    return (splat_source){name, cloud->header, splat_cloud_fetch, cloud};
}

splat_source splat_source_of_reader(splat_reader *reader)
{
    return (splat_source){reader->name, reader->header, splat_reader_fetch, reader};
}

bool names_splats(const char *path)
{
    return stream_is_standard(path) ||
           (path_exists(path) && !path_is_file(path) && !path_is_folder(path)) ||
           splat_file_is_recognised(path);
}

bool splat_source_visit(const splat_source *source, uint32_t sh_degree, part_visitor *visit,
                        void *user, mote_error *err)
{
    uint32_t count = source->header.count;
    splat_cloud part;
    TRY(splat_cloud_create(
        &part, &(splat_header){.count = MIN(count, SOURCE_PART_SIZE), .sh_degree = sh_degree},
        err));
    bool ok = true;
    for (uint32_t first = 0; ok && first < count; first += part.header.count) {
        part.header.count = MIN(count - first, SOURCE_PART_SIZE);
        ok = source->fetch(source->user, first, &part, err);
        if (ok)
            visit(user, first, &part);
    }
    splat_cloud_free(&part);
    return ok;
}

enum {
    SAMPLE_RUNS = 128,
    RUN_LENGTH = 32,
};

static void widen_bounds(void *user, uint32_t first, const splat_cloud *part)
{
    (void)first;
    splat_bounds *bounds = user;
    for (size_t row = 0; row < part->header.count; row++) {
        const float *mean = part->means + 3 * row;
        if (!isfinite(mean[0]) || !isfinite(mean[1]) || !isfinite(mean[2]))
            continue;
        for (size_t axis = 0; axis < 3; axis++) {
            bounds->low[axis] = MIN(bounds->low[axis], mean[axis]);
            bounds->high[axis] = MAX(bounds->high[axis], mean[axis]);
        }
        bounds->is_empty = false;
    }
}

bool measure_bounds(const splat_source *source, splat_bounds *bounds, mote_error *err)
{
    *bounds =
        (splat_bounds){true, {INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
    return splat_source_visit(source, 0, widen_bounds, bounds, err);
}

/* Takes evenly spaced runs, since a fetch costs much more than a splat. */
static bool take_sample(const splat_source *source, splat_cloud *sample, mote_error *err)
{
    if (sample->header.count == source->header.count)
        return !sample->header.count || source->fetch(source->user, 0, sample, err);
    for (uint32_t run = 0; run < SAMPLE_RUNS; run++) {
        splat_cloud rows = splat_cloud_slice(sample, run * RUN_LENGTH, RUN_LENGTH);
        TRY(source->fetch(source->user,
                          (uint32_t)((uint64_t)run * source->header.count / SAMPLE_RUNS), &rows,
                          err));
    }
    return true;
}

bool measure_medians(const splat_source *source, splat_medians *medians, mote_error *err)
{
    uint32_t count = MIN(source->header.count, SAMPLE_RUNS * RUN_LENGTH);
    splat_cloud sample;
    TRY(splat_cloud_create(&sample, &(splat_header){.count = count}, err));
    bool ok = take_sample(source, &sample, err);
    if (ok) {
        float *values = sample.opacities;
        medians->middle = quantile_of_points(sample.means, count, 0.5);
        for (size_t i = 0; i < count; i++)
            values[i] = (float)vec3_distance(cloud_mean(&sample, i), medians->middle);
        medians->radius = quantile_of_floats(values, 1, count, 0.5);
        for (size_t i = 0; i < count; i++)
            values[i] = cloud_log_size(&sample, i);
        medians->size = portable_exp((double)quantile_of_floats(values, 1, count, 0.5));
    }
    splat_cloud_free(&sample);
    return ok;
}
