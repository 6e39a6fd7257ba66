#include "methods/voxel/selftest/reference.h"

#include "selftest/sample_method.h"

#include <string.h>

#define CELL_CHANCE 0.75

/* clang-format off */
static const char *const usual_settings[] = {
    "voxel.scene", "object", "voxel.background_color", "random", "voxel.first_density", "0.375",
    "voxel.cascades", "1",
    "voxel.sphere_layers", "3", "voxel.sphere_resolution", "4", "voxel.sphere_step", "0.5",
    "voxel.step_size", "0.75", "voxel.jitter", "true", "voxel.near_plane", "0.125",
    "voxel.least_density", "0.25", "voxel.stop_transmittance", "0.1",
    "voxel.prune_by", "weight", "voxel.prune_weight", "3", "voxel.prune_density", "4",
    "voxel.prune_transmittance", "0.3", "voxel.dilations", "0",
    "voxel.batch_rays", "64", "voxel.batch_touches", "65536",
    "voxel.tv_density", "0", "voxel.tv_colour", "0", "voxel.tv_decay", "0.5",
    "voxel.sphere_tv_density", "0", "voxel.sphere_tv_colour", "0", "voxel.tv_share", "1",
    "voxel.sparsity_lambda", "0", "voxel.beta_lambda", "0", "voxel.distortion_lambda", "0",
    "voxel.scale_schedule", "false", "voxel.foreground_delay", "0",
    "voxel.lr_steps", "100", "voxel.density_warmup", "50", "voxel.rms_beta", "0.75",
    "voxel.density_lr", "30", "voxel.density_lr_final", "2", "voxel.scale_density_lr", "false",
    "voxel.colour_lr", "0.5", "voxel.colour_lr_final", "0.01", "voxel.harmonic_lr_share", "0.5",
    "voxel.sphere_density_lr", "3", "voxel.sphere_density_lr_final", "1",
    "voxel.sphere_colour_lr", "0.25", "voxel.sphere_colour_lr_final", "0.125", NULL};
/* clang-format on */

/* Askew to the world. The first camera of a photo_set is inside the box. */
static voxel_frame frame_for(int scene)
{
    camera axes = camera_looking_at((vec3){0}, (vec3){0.3, -0.5, 0.8}, (vec3){1, 0.2, 0}, 1, 1, 1);
    voxel_frame frame = {
        {axes.right, axes.down, axes.forward}, 0.75 * SAMPLE_SPACE.side, .radius = {1, 1, 1}};
    if (scene == SCENE_FORWARD) {
        frame.ndc[0] = 1.75;
        frame.ndc[1] = 2;
        frame.centre = (vec3){0.125, -0.0625, 0};
        frame.radius = (vec3){1.25, 0.875, 1};
    }
    return frame;
}

static vec3 in_world(const plain_voxels *scene, vec3 point)
{
    const vec3 *axes = scene->frame.axes;
    camera turn = {.right = axes[0], .down = axes[1], .forward = axes[2]};
    return vec3_add(scene->origin, vec3_scale(camera_to_world(&turn, point), scene->frame.unit));
}

/* The last stands beyond the near plane. */
static void face_forward(const plain_voxels *scene, camera lenses[RAY_PHOTOS])
{
    static const vec3 places[RAY_PHOTOS] = {{0.3, -0.1, 0.1}, {-0.4, 0.2, -0.3}, {0.1, 0.3, 1.1}};
    for (size_t i = 0; i < RAY_PHOTOS; i++)
        lenses[i] =
            camera_looking_at(in_world(scene, places[i]), in_world(scene, (vec3){0, 0, 4}),
                              (vec3){0.9, 0.3, 0.1}, 0.9, lenses[i].width, lenses[i].height);
}

/* Some colours and densities come out negative. */
static void fill_point(workspace *space, plain_lattice *lattice, size_t point)
{
    double *values = values_at(lattice, point);
    size_t density = lattice->width - 1;
    lattice->is_stored[point] = true;
    for (size_t k = 0; k < density; k++)
        values[k] = sample_real(space, -1, 1) * (k + 3 < density ? 1 : 4);
    values[density] = sample_real(space, -1, 5);
}

size_t point_of_cell(const plain_lattice *lattice, uint32_t cell)
{
    int block = (int)(cell / BLOCK_CELLS), bit = (int)(cell % BLOCK_CELLS);
    int across = lattice->sides[0] / BLOCK_SIDE, up = lattice->sides[1] / BLOCK_SIDE;
    int deep = lattice->sides[2] / BLOCK_SIDE;
    return point_at(lattice, block / across / up / deep,
                    block % across * BLOCK_SIDE + bit % BLOCK_SIDE,
                    block / across % up * BLOCK_SIDE + bit / BLOCK_SIDE % BLOCK_SIDE,
                    block / across / up % deep * BLOCK_SIDE + bit / BLOCK_SIDE / BLOCK_SIDE);
}

static plain_lattice sample_grid(workspace *space, lattice_shape shape, double block_chance)
{
    plain_lattice grid = lend_lattice(space, shape, VOXEL_FLOATS);
    for (uint32_t block = 0; block < lattice_blocks(shape); block++) {
        bool has_voxels = sample_real(space, 0, 1) < block_chance;
        for (uint32_t bit = 0; bit < BLOCK_CELLS && has_voxels; bit++)
            if (sample_real(space, 0, 1) < CELL_CHANCE)
                fill_point(space, &grid, point_of_cell(&grid, block * BLOCK_CELLS + bit));
    }
    return grid;
}

static plain_lattice sample_spheres(workspace *space, const voxel_settings *settings)
{
    int height = (int)settings->sphere_resolution;
    plain_lattice spheres = lend_lattice(
        space, (lattice_shape){2 * height, height, (int)settings->sphere_layers, 1}, TEXEL_FLOATS);
    spheres.is_ring = true;
    for (size_t point = 0; point < point_count(&spheres); point++)
        fill_point(space, &spheres, point);
    return spheres;
}

void send_voxels(workspace *space, voxel_sample *sample)
{
    voxel_model *model = sample->model;
    const plain_lattice *grid = &sample->scene.grid, *spheres = &sample->scene.spheres;
    uint32_t *cells = lend_memory(space, point_count(grid), sizeof *cells), rows = 0;
    for (uint32_t cell = 0; cell < point_count(grid); cell++)
        if (grid->is_stored[point_of_cell(grid, cell)])
            cells[rows++] = cell;
    double *voxels = lend_memory(space, rows, sizeof(double[VOXEL_FLOATS]));
    for (size_t row = 0; row < rows; row++)
        memcpy(voxels + row * VOXEL_FLOATS, values_at(grid, point_of_cell(grid, cells[row])),
               sizeof(double[VOXEL_FLOATS]));

    voxel_free_scratch(model);
    state_allocate(&model->host->registry, rows);
    model->lattice =
        (lattice_shape){grid->sides[0], grid->sides[1], grid->sides[2], grid->cascades};
    buffer_send(space->dev, &model->cells, 0, cells, rows * sizeof *cells);
    send_floats(space, &model->voxels, 0, voxels, (size_t)rows * VOXEL_FLOATS);
    if (sample->scene.has_spheres)
        send_floats(space, &model->texels, 0, spheres->values, point_count(spheres) * TEXEL_FLOATS);
}

voxel_sample *sample_voxels(workspace *space, const char *const *settings, lattice_shape lattice,
                            double block_chance)
{
    voxel_sample *sample = lend_memory(space, 1, sizeof *sample);
    voxel_model *model = lend_method(space, &voxel_method, RAY_PHOTOS, usual_settings, settings);
    model->host->origin = SAMPLE_SPACE.centre;
    model->frame = frame_for(model->settings.scene);
    model->stage = 1;
    sample->model = model;
    sample->scene = (plain_voxels){
        space,        model->settings,  model->host->origin,
        model->frame, .has_grid = true, .has_spheres = model->settings.scene == SCENE_360};
    lattice.cascades = model->lattice.cascades;
    sample->scene.grid = sample_grid(space, lattice, block_chance);
    sample->scene.spheres = sample_spheres(space, &model->settings);
    send_voxels(space, sample);

    photo_set *set = sample->set = sample_photo_set(space);
    if (model->settings.scene == SCENE_FORWARD)
        face_forward(&sample->scene, set->lenses);
    for (uint32_t i = 0; i < RAY_PHOTOS; i++)
        sample->photos[i] = (posed_photo){i, &set->lenses[i], &set->photos[i]};
    sample->step = (training_step){.index = 30,
                                   .scene_radius = SCENE_RADIUS,
                                   .photos = sample->photos,
                                   .photo_count = RAY_PHOTOS};
    return sample;
}
