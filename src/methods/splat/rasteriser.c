#include "methods/splat/rasteriser.h"

#include "base/alloc.h"
#include "device/program.h"
#include "methods/splat/splat.h"
#include "ops/rows.h"

#include <math.h>

enum {
    SCREEN_WIDTH = 4, /* of the raster's gradient; the first two are signed */
    MAX_PAIRS = 1 << 28,
};

static const program_spec activate_program = {"methods/splat/rasteriser", .gpu_group_size = 128,
                                              .cpu_group_size = 32};

static uint64_t table_bytes(uint32_t rows, uint32_t width)
{
    return size_mul(rows, width * sizeof(float));
}

static void upload(device *dev, buffer *table, const float *values, uint32_t rows, uint32_t width)
{
    buffer_reserve(dev, table, table_bytes(rows, width));
    if (rows && width)
        buffer_upload(dev, table, values, table_bytes(rows, width));
}

static sh_params view_of(const splat_rasteriser *self)
{
    const float *eye = self->raster.camera.position;
    return (sh_params){eye[0], eye[1], eye[2], self->coefficients};
}

/* What the budget leaves beside the tables, their gradients and the picture's. */
static uint32_t pair_room(const device *dev, const splat_rasteriser *self)
{
    const raster *rast = &self->raster;
    const planes *picture = &rast->picture;
    uint32_t extras = rast->splats.extra_count;
    raster_costs drawing =
        raster_costs_for(device_family(dev), picture->width, picture->height, extras);
    uint32_t stored = SHAPE_GRADIENTS + 3 * self->coefficients + extras;
    uint32_t activated = 3 + 1 + COLOUR_CHANNELS;
    memory_costs costs = {drawing.fixed +
                              planes_bytes(picture->width, picture->height, picture->channels),
                          drawing.per_splat + RASTER_CAMERA_BYTES +
                              table_bytes(1, 2 * (stored + activated) + SCREEN_WIDTH),
                          drawing.per_pair, .widest_pair = drawing.widest_pair_row};
    memory_settings memory = {budget_for_device(device_facts(dev)), .max_pairs = MAX_PAIRS};
    return budget_pair_room(&costs, &memory, rast->splats.count, device_facts(dev));
}

bool rasteriser_forward(device *dev, splat_rasteriser *self, const splat_cloud *cloud,
                        splat_features features, const camera *cam, colour background,
                        mote_error *err)
{
    const splat_header *header = &cloud->header;
    uint32_t count = header->count;
    self->coefficients = sh_coefficient_count(header->sh_degree);
    self->cam = *cam;
    self->cam.position = vec3_sub(cam->position, header->origin);
    upload(dev, &self->means, cloud->means, count, 3);
    upload(dev, &self->log_scales, cloud->scales, count, 3);
    upload(dev, &self->rotations, cloud->rotations, count, 4);
    upload(dev, &self->logits, cloud->opacities, count, 1);
    upload(dev, &self->sh, cloud->sh, count, 3 * self->coefficients);
    upload(dev, &self->features, features.values, count, features.count);
    buffer_finish_uploads(dev);

    buffer_reserve(dev, &self->scales, table_bytes(count, 3));
    buffer_reserve(dev, &self->opacities, table_bytes(count, 1));
    buffer_reserve(dev, &self->colours, table_bytes(count, COLOUR_CHANNELS));
    LAUNCH(program_variant(dev, &activate_program, self->coefficients), "activate", count,
           ARG_BUFFER(&self->log_scales), ARG_BUFFER(&self->logits), ARG_UINT(count),
           ARG_BUFFER(&self->scales), ARG_BUFFER(&self->opacities));
    raster_splats splats = {count,
                            &self->means,
                            &self->scales,
                            &self->rotations,
                            &self->opacities,
                            &self->colours,
                            features.count,
                            .extras = &self->features};
    raster_options options = {header->near_plane > 0 ? header->near_plane : DEFAULT_NEAR_PLANE,
                              .antialiasing_filter = header->antialiasing_filter};
    raster_project(dev, &self->raster, &splats, &self->cam, options);
    raster_count_pairs(dev, &self->raster);
    splat_shade(dev, &self->raster, &self->means, &self->sh, self->coefficients, view_of(self),
                &self->colours);
    return raster_draw(dev, &self->raster, background, pair_room(dev, self), err);
}

/*
 * The power of two that gives a gradient the size of a mean's, for which the gpu family's
 * fixed-point sums are made.
 */
static bool choose_scale(const planes *picture, const float *d_pixels, double *scale,
                         mote_error *err)
{
    size_t pixels = (size_t)picture->width * picture->height;
    float largest = 0;
    for (size_t i = 0; i < pixels * picture->channels; i++) {
        if (!isfinite(d_pixels[i]))
            return FAIL_USAGE(err, "the gradient is not finite at pixel %zu,%zu; check the loss",
                              i / picture->channels % picture->width,
                              i / picture->channels / picture->width);
        largest = MAX(largest, fabsf(d_pixels[i]));
    }
    *scale = largest > 0 ? ldexp(1, -ilogb(largest * (double)pixels)) : 1;
    return true;
}

static bool send_gradient(device *dev, splat_rasteriser *self, const float *d_pixels, double scale,
                          mote_error *err)
{
    const planes *picture = &self->raster.picture;
    planes *target = &self->d_picture;
    planes_resize(dev, target, picture->width, picture->height, picture->channels);
    uint64_t bytes = planes_bytes(target->width, target->height, target->channels);
    float *values = allocate(bytes, 1, err);
    TRY(values);
    for (size_t y = 0; y < target->height; y++)
        for (size_t x = 0; x < target->width; x++)
            for (size_t plane = 0; plane < target->channels; plane++)
                values[(plane * target->height + y) * target->stride + x] =
                    (float)(*d_pixels++ * scale);
    bool ok = buffer_write(dev, &target->data, 0, values, bytes, err);
    free(values);
    return ok;
}

/* The array may be NULL. */
static bool fetch(device *dev, const buffer *table, size_t count, double unit, float *values,
                  mote_error *err)
{
    TRY(!values || !count || buffer_read(dev, table, 0, values, count * sizeof *values, err));
    for (size_t i = 0; values && i < count; i++)
        values[i] = (float)(values[i] * unit);
    return true;
}

static bool fetch_screen(device *dev, const raster *rast, double unit, float *screen,
                         mote_error *err)
{
    size_t count = rast->splats.count;
    float *rows = allocate(count, SCREEN_WIDTH * sizeof *rows, err);
    bool ok = rows && fetch(dev, &rast->gradients.screen, count * SCREEN_WIDTH, unit, rows, err);
    for (size_t i = 0; ok && i < 2 * count; i++)
        screen[i] = rows[i / 2 * SCREEN_WIDTH + i % 2];
    free(rows);
    return ok;
}

/* Moving all splats changes the directions that they are seen from. Turning them all does not. */
static bool fetch_pose(device *dev, splat_rasteriser *self, double unit, float *pose,
                       mote_error *err)
{
    raster_gradients *found = &self->raster.gradients;
    rows_sum(dev, &found->colours, self->raster.splats.count, 3, &self->scratch);
    float by_direction[3];
    TRY(fetch(dev, &found->camera, CAMERA_GRADIENT_WIDTH, unit, pose, err) &&
        fetch(dev, &found->colours, 3, unit, by_direction, err));
    const vec3 axes[] = {self->cam.right, self->cam.down, self->cam.forward};
    for (size_t i = 0; i < COUNT_OF(axes); i++)
        pose[i] += (float)vec3_dot(axes[i], vec3_load(by_direction));
    return true;
}

bool rasteriser_backward(device *dev, splat_rasteriser *self, const float *d_pixels,
                         const mote_gradients *out, mote_error *err)
{
    raster *rast = &self->raster;
    raster_gradients *found = &rast->gradients;
    uint32_t count = rast->splats.count;
    double scale;
    TRY(choose_scale(&rast->picture, d_pixels, &scale, err) &&
        send_gradient(dev, self, d_pixels, scale, err));
    raster_backward(dev, rast, &self->d_picture, (raster_detail){0}, out->pose);
    buffer_reserve(dev, &self->d_sh, table_bytes(count, 3 * self->coefficients));
    sh_params params = view_of(self);
    LAUNCH(program_variant(dev, &activate_program, self->coefficients), "activate_backward", count,
           ARG_BUFFER(&self->means), ARG_BUFFER(&self->scales), ARG_BUFFER(&self->opacities),
           ARG_BUFFER(&self->sh), ARG_BUFFER(&self->colours), ARG_BUFFER(&rast->radii),
           ARG_UINT(count), ARG_STRUCT(&params), ARG_BUFFER(&found->means),
           ARG_BUFFER(&found->scales), ARG_BUFFER(&found->opacities), ARG_BUFFER(&found->colours),
           ARG_BUFFER(&self->d_sh));
    const struct {
        const buffer *table;
        size_t width;
        float *values;
    } arrays[] = {{&found->means, 3, out->means},
                  {&found->scales, 3, out->scales},
                  {&found->rotations, 4, out->rotations},
                  {&found->opacities, 1, out->opacities},
                  {&self->d_sh, (size_t)3 * self->coefficients, out->sh},
                  {&found->extras, rast->splats.extra_count, out->features}};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        TRY(fetch(dev, arrays[i].table, count * arrays[i].width, 1 / scale, arrays[i].values, err));
    return (!out->screen || fetch_screen(dev, rast, 1 / scale, out->screen, err)) &&
           (!out->pose || fetch_pose(dev, self, 1 / scale, out->pose, err)) &&
           device_wait(dev, err);
}

void rasteriser_free(device *dev, splat_rasteriser *self)
{
    buffer *all[] = {&self->means,   &self->log_scales,     &self->rotations, &self->logits,
                     &self->sh,      &self->features,       &self->scales,    &self->opacities,
                     &self->colours, &self->d_picture.data, &self->d_sh,      &self->scratch};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        buffer_free(dev, all[i]);
    raster_free(dev, &self->raster);
}
