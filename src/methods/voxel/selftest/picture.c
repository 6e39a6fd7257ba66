/* Pictures of Plenoxels, and the leaps that its rays make through empty space. */
#include "methods/voxel/selftest/reference.h"

#include <stdlib.h>
#include <string.h>

#define TOLERANCE 5e-5

/* Far off, a little of a forward-facing lattice is a great depth. */
static double depth_tolerance(const voxel_ray *traced)
{
    double squares = 0;
    for (size_t i = 0; i < traced->count; i++)
        squares += traced->samples[i].weight * pow(traced->samples[i].distance, 2);
    return TOLERANCE * (1 + squares / 8);
}

/* The share of a ray's transmittance that fill_gaps takes away. The frame's y axis points down. */
static double share_filled(const voxel_settings *settings, vec3 direction)
{
    double falls = fmin(fmax(8 * direction.y, 0), 1);
    return 0.98 * (settings->corrections.sky == SKY_ON ? falls : 1);
}

void expect_voxel_picture(trial *test, const voxel_sample *sample, const render_request *request)
{
    workspace *space = test->space;
    const planes *picture = voxel_method.render(sample->model, request, &space->failure);
    workspace_require(space, picture);
    const float *pixel = fetch_pixels(space, picture, 4);

    plain_voxels scene = sample->scene;
    bool is_whole = !request->wants_depth && !request->crop;
    scene.has_spheres &= is_whole;
    bool is_filled = is_whole && scene.settings.fill_gaps;
    double grey = is_filled ? 0.5 : reference_voxel_grey(&scene.settings);
    bool is_closed = is_whole && scene.settings.scene != SCENE_OBJECT && grey >= 0 &&
                     scene.settings.corrections.sky != SKY_ON;
    const double behind[] = {request->background.red, request->background.green,
                             request->background.blue};
    const camera *cam = request->cam;
    uint32_t pixels = cam->width * cam->height, covered = 0;
    for (uint32_t i = 0; i < pixels; i++, pixel += 4) {
        voxel_ray traced =
            reference_voxel_ray(&scene, cam, i % cam->width, i / cam->width, request->crop, 0.5);
        if (traced.is_doubtful)
            continue;
        plain_blend sum = reference_blend(traced.samples, traced.count);
        double filled =
            is_filled ? sum.transmittance * share_filled(&scene.settings, traced.line.direction)
                      : 0;
        double left = (sum.transmittance - filled) / (1 - filled);
        double tolerance = TOLERANCE / (1 - filled);
        covered += traced.count > 0;
        for (size_t channel = 0; channel < 3; channel++)
            if (request->wants_depth)
                expect_near(test, "depth", i, pixel[channel] / scene.frame.unit,
                            sum.distance * traced.line.axial, depth_tolerance(&traced));
            else
                expect_near(test, "colour", i, pixel[channel],
                            sum.colour[channel] / (1 - filled) +
                                left * (is_closed ? grey : behind[channel]),
                            tolerance);
        expect_near(test, "alpha", i, pixel[3], is_closed ? 1 : 1 - left, tolerance);
    }
    expect_between(test, "share of pixels covered", 0, (double)covered / pixels, 0.1, 1);
}

static void expect_pictures_all_round(trial *test, const char *name, const char *value)
{
    const char *const settings[] = {"voxel.scene", "360", "voxel.cascades", "2", name, value, NULL};
    voxel_sample *sample = sample_voxels(test->space, settings, SMALL_LATTICE, 0.3);
    /* Between them they see where the longitudes meet. */
    for (size_t i = 0; i < RAY_PHOTOS; i++) {
        camera cam = camera_resized(&sample->set->lenses[i], 4, 3);
        expect_voxel_picture(test, sample, &(render_request){.cam = &cam});
    }
}

void check_voxel_picture(trial *test)
{
    static const char *const forward[] = {"voxel.scene", "forward", NULL};
    voxel_sample *sample = sample_voxels(test->space, forward, SMALL_LATTICE, 0.7);
    camera cam = camera_resized(&sample->set->lenses[0], 4, 3);
    expect_voxel_picture(test, sample, &(render_request){&cam, .wants_depth = true});
    expect_pictures_all_round(test, "voxel.background_color", "grey");
    expect_pictures_all_round(test, "voxel.fill_gaps", "true");
}

/* In blocks along one axis, to the nearest from which a sample can read that coordinate. */
static int blocks_apart(double first_of_block, double coordinate)
{
    int own = (int)first_of_block / BLOCK_SIDE, at = (int)coordinate;
    return MIN(abs(own - at / BLOCK_SIDE), abs(own - MAX(at - 1, 0) / BLOCK_SIDE));
}

int expect_clearances(trial *test, const voxel_sample *sample)
{
    workspace *space = test->space;
    const plain_lattice *grid = &sample->scene.grid;
    uint32_t blocks = (uint32_t)(point_count(grid) / BLOCK_CELLS), stored = 0;
    workspace_require(space, voxel_index(sample->model, &space->failure));
    const uint8_t *found = fetch_bytes(space, &sample->model->work.clearance.clearances, blocks);
    vec3 *places = lend_memory(space, sample->model->host->registry.rows, sizeof *places);
    for (size_t point = 0; point < point_count(grid); point++)
        if (grid->is_stored[point])
            places[stored++] = place_of_point(grid, point);
    int widest = 0;
    for (uint32_t block = 0; block < blocks; block++) {
        vec3 corner = place_of_point(grid, point_of_cell(grid, block * BLOCK_CELLS));
        int least = MOST_CLEARANCE;
        for (const vec3 *place = places; place < places + stored; place++) {
            int x = blocks_apart(corner.x, place->x), y = blocks_apart(corner.y, place->y);
            int z = blocks_apart(corner.z, place->z);
            least = MIN(least, MAX(MAX(x, y), z));
        }
        expect_equal(test, "clearance", block, found[block], least);
        widest = MAX(widest, least);
    }
    return widest;
}

/* Lone voxels on a block's corner, on its face and within it, and then a long stretch of none. */
static void expect_widest_clearances(trial *test, const char *const *settings)
{
    voxel_sample *sample =
        sample_voxels(test->space, settings, (lattice_shape){8, 12, 84, 1}, 0.05);
    plain_lattice *grid = &sample->scene.grid;
    memset(grid->is_stored, 0, point_count(grid) * sizeof *grid->is_stored);
    grid->is_stored[point_at(grid, 0, 4, 8, 4)] = true;
    grid->is_stored[point_at(grid, 0, 1, 4, 11)] = true;
    grid->is_stored[point_at(grid, 0, 7, 1, 13)] = true;
    send_voxels(test->space, sample);
    expect_equal(test, "widest clearance", 0, expect_clearances(test, sample), MOST_CLEARANCE);
}

void check_voxel_leaps(trial *test)
{
    static const char *const settings[] = {"voxel.least_density", "0.01", NULL};
    expect_widest_clearances(test, settings);
    voxel_sample *sample =
        sample_voxels(test->space, settings, (lattice_shape){24, 28, 32, 1}, 0.03);
    expect_between(test, "widest clearance", 1, expect_clearances(test, sample), 2, MOST_CLEARANCE);
    expect_voxel_picture(test, sample,
                         &(render_request){&sample->set->lenses[1], .background = {1, 0.5F, 0, 0}});
}
