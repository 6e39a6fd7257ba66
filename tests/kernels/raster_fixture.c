#include "kernels/raster_fixture.h"

#include "base/random.h"

#include <string.h>

static double draw_in(range wanted, double (*draw)(double, double), range otherwise)
{
    range limits = wanted.low == 0 && wanted.high == 0 ? otherwise : wanted;
    return draw(limits.low, limits.high);
}

static camera draw_camera(uint32_t width, uint32_t height)
{
    double numbers[7];
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        numbers[i] = draw_real(-1, 1);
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

void place_splat(plain_splat *splat, const camera *lens, double x, double y, double depth)
{
    vec3 ray = vec3_add(vec3_scale(lens->right, (x - lens->cx) / lens->fx),
                        vec3_scale(lens->down, (y - lens->cy) / lens->fy));
    vec3 mean = vec3_add(lens->position, vec3_scale(vec3_add(ray, lens->forward), depth));
    splat->inputs[INPUT_MEAN] = (float)mean.x;
    splat->inputs[INPUT_MEAN + 1] = (float)mean.y;
    splat->inputs[INPUT_MEAN + 2] = (float)mean.z;
}

static plain_splat draw_splat(const scene_recipe *recipe, const camera *lens, double depth)
{
    plain_splat splat = {{0}};
    double x = lens->width * draw_in(recipe->place, draw_real, (range){0, 1});
    double y = lens->height * draw_in(recipe->place, draw_real, (range){0, 1});
    place_splat(&splat, lens, x, y, depth);
    for (size_t i = 0; i < 3; i++) {
        range size = i == 0 && recipe->length.high > 0 ? recipe->length : recipe->size;
        double pixels = draw_in(size, draw_size, (range){0.5, 6});
        splat.inputs[INPUT_SCALE + i] = (float)(pixels * fabs(depth) / lens->fx);
        splat.inputs[INPUT_COLOUR + i] = draw_real(0, 1.2);
    }
    double length = draw_size(0.3, 3);
    for (size_t i = 0; i < 4; i++)
        splat.inputs[INPUT_ROTATION + i] = draw_real(-length, length);
    splat.inputs[INPUT_OPACITY] = draw_in(recipe->opacity, draw_real, (range){0.05, 0.9});
    return splat;
}

plain_scene draw_scene(scene_recipe recipe)
{
    plain_scene scene = {.lens = draw_camera(recipe.width, recipe.height),
                         .near_plane = 1,
                         .background = {0.25F, 0.7F, 0.4F, 0},
                         .count = recipe.count,
                         .splats = test_memory(recipe.count, sizeof(plain_splat))};
    /* Evenly spaced depths leave no doubt about the order. */
    range depths = recipe.depth.low < recipe.depth.high ? recipe.depth : (range){2, 6};
    uint32_t *ranks = test_memory(recipe.count, sizeof *ranks);
    random_permutation(draw_bits(), ranks, (uint32_t)recipe.count);
    for (size_t i = 0; i < recipe.count; i++) {
        double share = (ranks[i] + 0.5) / (double)recipe.count;
        scene.splats[i] =
            draw_splat(&recipe, &scene.lens, depths.low + share * (depths.high - depths.low));
    }
    return scene;
}

double *draw_weights(const camera *lens)
{
    size_t samples = (size_t)3 * lens->width * lens->height;
    double *weights = test_memory(samples, sizeof *weights);
    /* Mostly positive, so that sums over many pixels stand well above their tolerances. */
    for (size_t i = 0; i < samples; i++)
        weights[i] = draw_real(-1 / (double)samples, 2 / (double)samples);
    return weights;
}

static const buffer *upload_inputs(const plain_scene *scene, size_t first, size_t width)
{
    float *table = test_memory(scene->count * width, sizeof *table);
    for (size_t i = 0; i < scene->count * width; i++)
        table[i] = (float)scene->splats[i / width].inputs[first + i % width];
    return test_buffer(table, scene->count * width * sizeof *table);
}

static void read_gradients(const raster_gradients *from, size_t count, float (*rows)[GRADIENTS])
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
        {&from->screen, 4, 0, 2, INPUT_SCREEN_SHIFT},
        {&from->screen, 4, 2, 2, GRADIENT_ABSOLUTE_SCREEN},
    };
    for (size_t k = 0; k < COUNT_OF(parts); k++) {
        const float *table = read_floats(parts[k].table, count * parts[k].stride);
        for (size_t i = 0; i < count; i++)
            memcpy(rows[i] + parts[k].place, table + i * parts[k].stride + parts[k].offset,
                   parts[k].width * sizeof *table);
    }
}

raster_result rasterise_with(raster *view, const plain_scene *scene, const double *weights,
                             uint32_t max_pairs)
{
    raster_splats splats = {.count = (uint32_t)scene->count,
                            .means = upload_inputs(scene, INPUT_MEAN, 3),
                            .scales = upload_inputs(scene, INPUT_SCALE, 3),
                            .rotations = upload_inputs(scene, INPUT_ROTATION, 4),
                            .opacities = upload_inputs(scene, INPUT_OPACITY, 1),
                            .colours = upload_inputs(scene, INPUT_COLOUR, 3)};
    raster_project(test_device, view, &splats, &scene->lens,
                   (raster_optics){scene->near_plane, scene->is_antialiased});
    assert_ok(raster_draw(test_device, view, scene->background, max_pairs, &test_error));
    raster_result result = {.bands = view->bins.band_count,
                            .pixels = read_pixels(&view->picture, 4),
                            .radii = read_floats(&view->radii, scene->count),
                            .gradients = test_memory(scene->count, sizeof *result.gradients)};

    planes d_picture = test_planes(weights, scene->lens.width, scene->lens.height);
    raster_backward(test_device, view, &d_picture,
                    (raster_detail){(float)scene->gradient_cutoff, true}, true);
    read_gradients(&view->gradients, scene->count, result.gradients);
    result.camera = read_floats(&view->gradients.camera, CAMERA_GRADIENT_WIDTH);
    return result;
}

raster_result rasterise(const plain_scene *scene, const double *weights, uint32_t max_pairs)
{
    raster view = {0};
    raster_result result = rasterise_with(&view, scene, weights, max_pairs);
    raster_free(test_device, &view);
    return result;
}

void check_picture(const float *pixels, const traced_view *view)
{
    for (size_t pixel = 0; pixel < view->pixel_count; pixel++) {
        double expected[4];
        reference_nearest_pixel(view, pixel, pixels + 4 * pixel, expected);
        for (size_t c = 0; c < 4; c++)
            assert_element("picture", 4 * pixel + c, pixels[4 * pixel + c], expected[c], 3e-5);
    }
}
