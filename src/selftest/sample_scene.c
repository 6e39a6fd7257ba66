#include "selftest/sample_scene.h"

#include "base/random.h"

#include <string.h>

static double sample_in(workspace *space, range wanted,
                        double (*sample)(workspace *, double, double), range otherwise)
{
    range limits = wanted.low == 0 && wanted.high == 0 ? otherwise : wanted;
    return sample(space, limits.low, limits.high);
}

static camera sample_camera(workspace *space, uint32_t width, uint32_t height)
{
    double numbers[7];
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] = sample_real(space, -1, 1);
    double rows[3][3];
    reference_rotation(numbers, rows);
    double side = MAX(MAX(width, height), 16);
    return (camera){.width = width,
                    .height = height,
                    .fx = 0.875 * side,
                    .fy = 0.75 * side,
                    .cx = 0.375 * width,
                    .cy = 0.5625 * height,
                    .right = {rows[0][0], rows[0][1], rows[0][2]},
                    .down = {rows[1][0], rows[1][1], rows[1][2]},
                    .forward = {rows[2][0], rows[2][1], rows[2][2]},
                    .position = {numbers[4], numbers[5], numbers[6]}};
}

void place_splat(plain_splat *splat, const camera *cam, double x, double y, double depth)
{
    vec3 ray = vec3_add(vec3_scale(cam->right, (x - cam->cx) / cam->fx),
                        vec3_scale(cam->down, (y - cam->cy) / cam->fy));
    vec3 mean = vec3_add(cam->position, vec3_scale(vec3_add(ray, cam->forward), depth));
    splat->inputs[INPUT_MEAN] = (float)mean.x;
    splat->inputs[INPUT_MEAN + 1] = (float)mean.y;
    splat->inputs[INPUT_MEAN + 2] = (float)mean.z;
}

static plain_splat sample_splat(workspace *space, const scene_params *params, const camera *cam,
                                double depth)
{
    plain_splat splat = {{0}};
    double x = cam->width * sample_in(space, params->place, sample_real, (range){0, 1});
    double y = cam->height * sample_in(space, params->place, sample_real, (range){0, 1});
    place_splat(&splat, cam, x, y, depth);
    for (size_t i = 0; i < 3; i++) {
        range size = i == 0 && params->length.high > 0 ? params->length : params->size;
        double pixels = sample_in(space, size, sample_size, (range){0.5, 6});
        splat.inputs[INPUT_SCALE + i] = (float)(pixels * fabs(depth) / cam->fx);
        splat.inputs[INPUT_COLOUR + i] = sample_real(space, 0, 1.2);
    }
    double length = sample_size(space, 0.3, 3);
    for (size_t i = 0; i < 4; i++)
        splat.inputs[INPUT_ROTATION + i] = sample_real(space, -length, length);
    splat.inputs[INPUT_OPACITY] =
        sample_in(space, params->opacity, sample_real, (range){0.05, 0.9});
    for (size_t i = 0; i < params->extra_channels; i++)
        splat.inputs[INPUT_EXTRA + i] = sample_real(space, -1, 1);
    return splat;
}

plain_scene sample_scene(workspace *space, scene_params params)
{
    plain_scene scene = {.space = space,
                         .cam = sample_camera(space, params.width, params.height),
                         .near_plane = 1,
                         .background = {0.25F, 0.7F, 0.4F, 0},
                         .count = params.count,
                         .splats = lend_memory(space, params.count, sizeof(plain_splat)),
                         .extra_channels = params.extra_channels,
                         .weighs_all_planes = params.extra_channels > 0};
    /* Evenly spaced depths leave no doubt about the order. */
    range depths = params.depth.low < params.depth.high ? params.depth : (range){2, 6};
    uint32_t *ranks = lend_memory(space, params.count, sizeof *ranks);
    random_permutation(sample_bits(space), ranks, (uint32_t)params.count);
    for (size_t i = 0; i < params.count; i++) {
        double share = (ranks[i] + 0.5) / (double)params.count;
        scene.splats[i] = sample_splat(space, &params, &scene.cam,
                                       depths.low + share * (depths.high - depths.low));
    }
    return scene;
}

double *sample_weights(const plain_scene *scene)
{
    workspace *space = scene->space;
    size_t samples = weighted_planes(scene) * scene->cam.width * scene->cam.height;
    double *weights = lend_memory(space, samples, sizeof *weights);
    /* Mostly positive, so that sums over many pixels stand well above their tolerances. */
    for (size_t i = 0; i < samples; i++)
        weights[i] = sample_real(space, -1 / (double)samples, 2 / (double)samples);
    return weights;
}

static const buffer *upload_inputs(const plain_scene *scene, size_t first, size_t width)
{
    workspace *space = scene->space;
    float *table = lend_memory(space, scene->count * width, sizeof *table);
    for (size_t i = 0; i < scene->count * width; i++)
        table[i] = (float)scene->splats[i / width].inputs[first + i % width];
    return lend_buffer(space, table, scene->count * width * sizeof *table);
}

static void read_gradients(workspace *space, const raster_gradients *from, size_t count,
                           size_t extras, float (*rows)[GRADIENTS])
{
    const struct {
        const buffer *table;
        size_t stride, offset, width, place;
    } parts[] = {
        {&from->means, 3, 0, 3, INPUT_MEAN},
        {&from->scales, 3, 0, 3, INPUT_SCALE},
        {&from->rotations, 4, 0, 4, INPUT_ROTATION},
        {&from->opacities, 1, 0, 1, INPUT_OPACITY},
        {&from->colours, 3, 0, 3, INPUT_COLOUR},
        {&from->extras, extras, 0, extras, INPUT_EXTRA},
        {&from->screen, 4, 0, 2, INPUT_SCREEN_SHIFT},
        {&from->screen, 4, 2, 2, GRADIENT_ABSOLUTE_SCREEN},
    };
    for (size_t k = 0; k < COUNT_OF(parts); k++) {
        const float *table = fetch_floats(space, parts[k].table, count * parts[k].stride);
        for (size_t i = 0; i < count; i++)
            memcpy(rows[i] + parts[k].place, table + i * parts[k].stride + parts[k].offset,
                   parts[k].width * sizeof *table);
    }
}

raster_result rasterise_with(raster *rast, const plain_scene *scene, const double *weights,
                             uint32_t max_pairs)
{
    workspace *space = scene->space;
    raster_splats splats = {.count = (uint32_t)scene->count,
                            .means = upload_inputs(scene, INPUT_MEAN, 3),
                            .scales = upload_inputs(scene, INPUT_SCALE, 3),
                            .rotations = upload_inputs(scene, INPUT_ROTATION, 4),
                            .opacities = upload_inputs(scene, INPUT_OPACITY, 1),
                            .colours = upload_inputs(scene, INPUT_COLOUR, 3),
                            .extra_count = (uint32_t)scene->extra_channels,
                            .extras = upload_inputs(scene, INPUT_EXTRA, scene->extra_channels)};
    raster_project(space->dev, rast, &splats, &scene->cam,
                   (raster_options){scene->near_plane, scene->antialiasing_filter,
                                    scene->alpha_cutoff, false, 1});
    workspace_require(space,
                      raster_draw(space->dev, rast, scene->background, max_pairs, &space->failure));
    raster_result result = {.bands = rast->bins.band_count,
                            .pixels = fetch_pixels(space, &rast->picture, rast->picture.channels),
                            .radii = fetch_floats(space, &rast->radii, scene->count),
                            .gradients =
                                lend_memory(space, scene->count, sizeof *result.gradients)};

    const planes *d_picture = lend_channels(space, weights, scene->cam.width, scene->cam.height,
                                            (uint32_t)weighted_planes(scene));
    raster_backward(space->dev, rast, d_picture,
                    (raster_detail){(float)scene->gradient_cutoff, true}, true);
    read_gradients(space, &rast->gradients, scene->count,
                   scene->weighs_all_planes ? scene->extra_channels : 0, result.gradients);
    result.camera = fetch_floats(space, &rast->gradients.camera, CAMERA_GRADIENT_WIDTH);
    return result;
}

static void release_raster(device *dev, void *object)
{
    raster_free(dev, object);
}

raster *lend_raster(workspace *space)
{
    return lend_object(space, sizeof(raster), release_raster);
}

raster_result rasterise(const plain_scene *scene, const double *weights, uint32_t max_pairs)
{
    raster *rast = lend_raster(scene->space);
    raster_result result = rasterise_with(rast, scene, weights, max_pairs);
    raster_free(scene->space->dev, rast);
    return result;
}
