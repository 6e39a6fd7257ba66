#include "raster/raster.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "device/program.h"
#include "ops/rows.h"
#include "raster/binning.h"

#include <math.h>

enum {
    CARRIED_PLANES = 2,
    /*
     * A loss that is a mean has a gradient of about 1 / pixels at each pixel. That is given this
     * many bits, which leaves 35 for the sum over pixels and for gradients far above the usual.
     */
    FIXED_POINT_BITS = 28,
};

static const program_spec project_program = {"raster/project", .gpu_group_size = 128,
                                             .cpu_group_size = 1};
static const program_spec blend_program = {"raster/blend", .gpu_group_size = 256,
                                           .cpu_group_size = 1};
static const program_spec collect_program = {"raster/collect", .gpu_group_size = 128,
                                             .cpu_group_size = 32};

static uint32_t extra_channels(const planes *picture)
{
    return MAX(picture->channels, FIRST_EXTRA_PLANE) - FIRST_EXTRA_PLANE;
}

/* The planes after the colours. Only the backward pass needs a variant for alpha alone. */
static uint32_t variant_for(uint32_t plane_count)
{
    return plane_count - COLOUR_CHANNELS;
}

static uint64_t screen_sum_bytes(kernel_family family, uint32_t extras)
{
    return family == FAMILY_CPU ? CPU_SUM_ROW_WITH((size_t)extras) * sizeof(float)
                                : (SUM_EXTRA + extras) * sizeof(int64_t);
}

static void store_vector(float out[3], vec3 v)
{
    out[0] = (float)v.x;
    out[1] = (float)v.y;
    out[2] = (float)v.z;
}

static raster_camera pack_camera(const camera *cam, raster_options options)
{
    bool is_antialiased = options.antialiasing_filter > 0;
    double dilation = is_antialiased ? options.antialiasing_filter : CLASSIC_DILATION;
    double stride = MAX(options.pixel_stride, 1);
    raster_camera packed = {.fx = (float)cam->fx,
                            .fy = (float)cam->fy,
                            .cx = (float)cam->cx,
                            .cy = (float)cam->cy,
                            .width = (float)cam->width,
                            .height = (float)cam->height,
                            .near_plane = (float)options.near_plane,
                            .dilation = (float)(dilation / (stride * stride)),
                            .is_antialiased = is_antialiased,
                            .is_orthographic = options.is_orthographic};
    if (255 * options.alpha_cutoff > 1)
        packed.trimmed_doublings = (float)portable_log2(255 * options.alpha_cutoff);
    store_vector(packed.right, cam->right);
    store_vector(packed.down, cam->down);
    store_vector(packed.forward, cam->forward);
    store_vector(packed.position, cam->position);
    return packed;
}

static void reserve_floats(device *dev, buffer *table, uint32_t rows, uint32_t width)
{
    buffer_reserve(dev, table, size_mul(rows, width * sizeof(float)));
}

/* It needs the radii that the sums were made with. */
static void clear_sums(device *dev, raster *rast)
{
    if (!rast->summed_planes)
        return;
    LAUNCH_GROUPS(program_variant(dev, &blend_program, variant_for(rast->summed_planes)),
                  "blend_clear_sums", divide_up(rast->splats.count, GPU_LIST_BLOCK),
                  ARG_BUFFER(&rast->radii), ARG_UINT(rast->splats.count),
                  ARG_BUFFER(&rast->screen_sums));
    rast->summed_planes = 0;
}

void raster_begin(device *dev, raster *rast, const raster_splats *splats, const camera *cam,
                  raster_options options)
{
    clear_sums(dev, rast);
    rast->splats = *splats;
    rast->camera = pack_camera(cam, options);
    if (splats->with_depth)
        rast->splats.extra_count = 1;
    if (splats->with_depth || !splats->extra_count)
        rast->splats.extras = &rast->depths;
    planes_resize(dev, &rast->picture, cam->width, cam->height,
                  FIRST_EXTRA_PLANE + rast->splats.extra_count);
    reserve_floats(dev, &rast->radii, splats->count, 1);
    binning_reserve(dev, &rast->bins, splats->count);
}

void raster_project(device *dev, raster *rast, const raster_splats *splats, const camera *cam,
                    raster_options options)
{
    raster_begin(dev, rast, splats, cam, options);
    LAUNCH(program_get(dev, &project_program), "project", lane_items(dev, splats->count),
           ARG_BUFFER(splats->means), ARG_BUFFER(splats->scales), ARG_BUFFER(splats->rotations),
           ARG_BUFFER(splats->opacities), ARG_UINT(splats->count), ARG_STRUCT(&rast->camera),
           ARG_BUFFER(&rast->bins.footprints), ARG_BUFFER(&rast->radii),
           ARG_BUFFER(&rast->bins.by_depth.keys));
}

static program *blend_code(device *dev, uint32_t plane_count)
{
    return program_variant(dev, &blend_program, variant_for(plane_count));
}

/* Without extra channels, it shares its program with the backward pass for colour alone. */
static program *forward_code(device *dev, const raster *rast)
{
    return blend_code(dev, rast->splats.extra_count ? rast->picture.channels : COLOUR_CHANNELS);
}

static void draw_whole_tiles(device *dev, raster *rast, const band_plan *plan, colour background)
{
    const binning *bins = &rast->bins;
    const raster_band *band = &plan->band;
    LAUNCH_GROUPS(forward_code(dev, rast), "blend_forward", band->end_tile - band->first_tile,
                  ARG_BUFFER(&bins->footprints), ARG_BUFFER(rast->splats.colours),
                  ARG_BUFFER(rast->splats.extras), ARG_BUFFER(binning_splats(dev, bins)),
                  ARG_BUFFER(&bins->tile_starts), ARG_STRUCT(band), ARG_STRUCT(&background),
                  ARG_BUFFER(&rast->picture.data));
}

static slice_plan plan_slices(device *dev, const raster *rast, const program *code,
                              const band_plan *plan)
{
    slice_limits limits = {device_launch_groups(dev), device_facts(dev)->loop_limit,
                           program_group_size(code)};
    return slices_plan(plan, rast->bins.listed_count, limits);
}

/* A driver may hand the GPU all that is queued as one job, so each slice is flushed by itself. */
static bool next_slice(device *dev, const raster *rast, slice_plan *slices)
{
    if (slices->count > 1 || rast->bins.band_count > 1)
        device_flush(dev);
    return ++slices->slice.index < slices->count;
}

static void draw_in_slices(device *dev, raster *rast, const band_plan *plan, colour background)
{
    const binning *bins = &rast->bins;
    const raster_band *band = &plan->band;
    slice_plan slices = plan_slices(dev, rast, forward_code(dev, rast), plan);
    do {
        LAUNCH_GROUPS(forward_code(dev, rast), "blend_forward", band->end_tile - band->first_tile,
                      ARG_BUFFER(&bins->footprints), ARG_BUFFER(rast->splats.colours),
                      ARG_BUFFER(rast->splats.extras), ARG_BUFFER(binning_splats(dev, bins)),
                      ARG_BUFFER(&bins->tile_starts), ARG_STRUCT(band), ARG_STRUCT(&slices.slice),
                      ARG_STRUCT(&background), ARG_BUFFER(&rast->picture.data));
    } while (next_slice(dev, rast, &slices));
}

void raster_count_pairs(device *dev, raster *rast)
{
    binning_count(dev, &rast->bins, &rast->picture);
}

bool raster_draw(device *dev, raster *rast, colour background, uint32_t max_pairs, mote_error *err)
{
    binning *bins = &rast->bins;
    TRY(binning_plan(dev, bins, &rast->picture, max_pairs, err));
    if (rast->splats.with_depth)
        binning_copy_depths(dev, bins, &rast->depths);
    /* Last band first, which leaves the first one loaded for the backward pass. */
    for (size_t band = bins->band_count; band-- > 0;) {
        const band_plan *plan = &bins->bands[band];
        binning_load(dev, bins, band);
        if (device_family(dev) == FAMILY_CPU) {
            TRY(slices_check_whole(plan, bins->splat_count, device_facts(dev), err));
            draw_whole_tiles(dev, rast, plan, background);
        } else {
            draw_in_slices(dev, rast, plan, background);
        }
    }
    /* Since the wait the device has had little to do, and some drivers start nothing unasked. */
    device_flush(dev);
    return device_check(dev, err);
}

/* These two fill screen_sums, and return the value of one unit in them. */
static double sum_in_order(device *dev, raster *rast, const planes *d_picture, raster_detail detail)
{
    binning *bins = &rast->bins;
    program *code = blend_code(dev, d_picture->channels);
    reserve_floats(dev, &rast->pair_sums, bins->pair_capacity,
                   CPU_SUM_ROW_WITH(extra_channels(d_picture)));
    for (size_t i = 0; i < bins->band_count; i++) {
        const raster_band *band = &bins->bands[i].band;
        binning_load(dev, bins, i);
        LAUNCH_GROUPS(code, "blend_backward", band->end_tile - band->first_tile,
                      ARG_BUFFER(&bins->footprints), ARG_BUFFER(rast->splats.colours),
                      ARG_BUFFER(rast->splats.extras), ARG_BUFFER(&bins->by_tile.keys),
                      ARG_BUFFER(&bins->by_tile.values), ARG_BUFFER(&bins->tile_starts),
                      ARG_STRUCT(band), ARG_BUFFER(&rast->picture.data),
                      ARG_BUFFER(&d_picture->data), ARG_STRUCT(&detail),
                      ARG_BUFFER(&rast->pair_sums));
        LAUNCH(program_variant(dev, &collect_program, variant_for(d_picture->channels)),
               "collect_sums", bins->splat_count, ARG_BUFFER(&rast->pair_sums),
               ARG_BUFFER(&bins->pair_starts), ARG_UINT(bins->splat_count), ARG_UINT(i == 0),
               ARG_BUFFER(&rast->screen_sums));
    }
    return 1;
}

static double sum_in_fixed_point(device *dev, raster *rast, const planes *d_picture,
                                 raster_detail detail)
{
    binning *bins = &rast->bins;
    program *code = blend_code(dev, d_picture->channels);
    double units = ldexp(1, FIXED_POINT_BITS + ilogb((double)d_picture->width * d_picture->height));
    rast->summed_planes = d_picture->channels;
    for (size_t i = 0; i < bins->band_count; i++) {
        const raster_band *band = &bins->bands[i].band;
        binning_load(dev, bins, i);
        slice_plan slices = plan_slices(dev, rast, code, &bins->bands[i]);
        if (slices.count > 1)
            buffer_reserve(dev, &rast->carried,
                           planes_bytes(band->width, band->height, CARRIED_PLANES));
        do {
            LAUNCH_GROUPS(code, "blend_backward", band->end_tile - band->first_tile,
                          ARG_BUFFER(&bins->footprints), ARG_BUFFER(rast->splats.colours),
                          ARG_BUFFER(rast->splats.extras), ARG_BUFFER(&bins->by_tile.values),
                          ARG_BUFFER(&bins->tile_starts), ARG_STRUCT(band),
                          ARG_STRUCT(&slices.slice), ARG_BUFFER(&rast->picture.data),
                          ARG_BUFFER(&d_picture->data), ARG_STRUCT(&detail), ARG_FLOAT(units),
                          ARG_BUFFER(&rast->carried), ARG_BUFFER(&rast->screen_sums));
        } while (next_slice(dev, rast, &slices));
    }
    return 1 / units;
}

void raster_sum(device *dev, raster *rast, const planes *d_picture, raster_detail detail)
{
    kernel_family family = device_family(dev);
    detail.gradient_cutoff = MAX(detail.gradient_cutoff, MIN_TRANSMITTANCE);
    clear_sums(dev, rast);
    buffer_reserve(dev, &rast->screen_sums,
                   rast->splats.count * screen_sum_bytes(family, extra_channels(d_picture)));
    rast->sum_unit = family == FAMILY_CPU ? sum_in_order(dev, rast, d_picture, detail)
                                          : sum_in_fixed_point(dev, rast, d_picture, detail);
}

/* With a uniform gradient by the picture, the gradient by a splat's colour is its mean weight. */
bool raster_read_weights(device *dev, raster *rast, planes *scratch, float *weights,
                         mote_error *err)
{
    uint32_t width = rast->picture.width, height = rast->picture.height;
    uint64_t plane_bytes = planes_bytes(width, height, 3);
    uint64_t sum_bytes = rast->splats.count * screen_sum_bytes(device_family(dev), 0);
    void *memory = allocate(MAX(plane_bytes, sum_bytes), 1, err);
    TRY(memory);
    float *floats = memory;
    const int64_t *integers = memory;
    for (size_t i = 0; i < plane_bytes / sizeof *floats; i++)
        floats[i] = 1 / ((float)width * (float)height);
    planes_resize(dev, scratch, width, height, 3);
    buffer_send(dev, &scratch->data, 0, floats, plane_bytes);
    raster_sum(dev, rast, scratch, (raster_detail){0});
    bool ok = buffer_read(dev, &rast->screen_sums, 0, memory, sum_bytes, err);
    bool has_floats = device_family(dev) == FAMILY_CPU;
    for (size_t i = 0; ok && i < rast->splats.count; i++)
        weights[i] = has_floats
                         ? floats[i * (size_t)CPU_SUM_ROW_WITH(0) + SUM_COLOUR]
                         : (float)((double)integers[i * SUM_EXTRA + SUM_COLOUR] * rast->sum_unit);
    free(memory);
    return ok;
}

void raster_reserve_camera(device *dev, raster *rast, uint32_t parts)
{
    reserve_floats(dev, &rast->gradients.camera, parts, CAMERA_GRADIENT_WIDTH);
}

void raster_total_camera(device *dev, raster *rast, uint32_t parts)
{
    rows_sum(dev, &rast->gradients.camera, parts, CAMERA_GRADIENT_WIDTH, &rast->camera_scratch);
}

void raster_backward(device *dev, raster *rast, const planes *d_picture, raster_detail detail,
                     bool with_camera)
{
    const raster_splats *splats = &rast->splats;
    raster_gradients *out = &rast->gradients;
    uint32_t count = splats->count;
    reserve_floats(dev, &out->means, count, 3);
    reserve_floats(dev, &out->scales, count, 3);
    reserve_floats(dev, &out->rotations, count, 4);
    reserve_floats(dev, &out->opacities, count, 1);
    reserve_floats(dev, &out->colours, count, 3);
    reserve_floats(dev, &out->extras, count, extra_channels(d_picture));
    reserve_floats(dev, &out->screen, count, 4);
    if (with_camera)
        raster_reserve_camera(dev, rast, count);
    raster_sum(dev, rast, d_picture, detail);
    const buffer d_camera = with_camera ? out->camera : (buffer){0};
    LAUNCH(program_variant(dev, &project_program, variant_for(d_picture->channels)),
           "project_backward", lane_items(dev, count), ARG_BUFFER(splats->means),
           ARG_BUFFER(splats->scales), ARG_BUFFER(splats->rotations), ARG_BUFFER(splats->opacities),
           ARG_UINT(count), ARG_STRUCT(&rast->camera), ARG_BUFFER(&rast->radii),
           ARG_BUFFER(&rast->screen_sums), ARG_FLOAT(rast->sum_unit), ARG_BUFFER(&out->means),
           ARG_BUFFER(&out->scales), ARG_BUFFER(&out->rotations), ARG_BUFFER(&out->opacities),
           ARG_BUFFER(&out->colours), ARG_BUFFER(&out->extras), ARG_BUFFER(&out->screen),
           ARG_BUFFER(&d_camera));
    if (with_camera)
        raster_total_camera(dev, rast, count);
}

void raster_free(device *dev, raster *rast)
{
    raster_gradients *out = &rast->gradients;
    buffer *all[] = {&rast->radii,    &rast->picture.data, &out->means,      &out->scales,
                     &out->rotations, &out->opacities,     &out->colours,    &out->screen,
                     &out->camera,    &rast->screen_sums,  &rast->pair_sums, &rast->camera_scratch,
                     &rast->carried,  &rast->depths,       &out->extras};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        buffer_free(dev, all[i]);
    binning_free(dev, &rast->bins);
    rast->summed_planes = 0;
}

raster_costs raster_costs_for(kernel_family family, uint32_t width, uint32_t height,
                              uint32_t extras)
{
    /* A pair of the cpu family also has an owner and a row of sums. */
    uint64_t pair_sums = family == FAMILY_CPU ? screen_sum_bytes(family, extras) : 0;
    uint64_t owner = family == FAMILY_CPU ? sizeof(uint32_t) : 0;
    uint64_t depth = family == FAMILY_CPU ? sizeof(float) : SORT_BYTES_PER_ITEM;
    uint32_t channels = FIRST_EXTRA_PLANE + extras + (family == FAMILY_CPU ? 0 : CARRIED_PLANES);
    return (raster_costs){
        .fixed = planes_bytes(width, height, channels) +
                 (binning_tile_count(family, width, height) + 1) * sizeof(uint32_t),
        .per_splat = (FOOTPRINT_WIDTH + 1) * sizeof(float) + sizeof(uint32_t) + depth +
                     screen_sum_bytes(family, extras),
        .per_pair = SORT_BYTES_PER_ITEM + owner + pair_sums,
        .widest_splat_row = screen_sum_bytes(family, extras),
        .widest_pair_row = MAX(pair_sums, sizeof(uint32_t)),
    };
}
