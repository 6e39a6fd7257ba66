#include "methods/voxel/selftest/reference.h"

#define ROUNDING 1e-4
#define FURTHEST 1e6F

static vec3 in_frame(const voxel_frame *frame, vec3 direction)
{
    return (vec3){vec3_dot(frame->axes[0], direction), vec3_dot(frame->axes[1], direction),
                  vec3_dot(frame->axes[2], direction)};
}

/* Mildenhall et al. (2020), appendix C, with the near plane at z = 1. */
static plain_ray in_device_coordinates(const plain_ray *line, const double factors[2])
{
    vec3 path = line->direction;
    vec3 from = point_on(line, fmax(line->near, (1 - line->origin.z) / path.z));
    plain_ray warped = {
        {factors[0] * from.x / from.z, factors[1] * from.y / from.z, 1 - 2 / from.z},
        .direction =
            vec3_unit((vec3){factors[0] * (path.x / path.z - from.x / from.z),
                             factors[1] * (path.y / path.z - from.y / from.z), 2 / from.z})};
    double last_depth = point_on(line, line->far).z;
    if (last_depth > from.z)
        warped.far = (2 / from.z - 2 / last_depth) / warped.direction.z;
    return warped;
}

static vec3 place_in_grid(const plain_voxels *scene, int cascade, vec3 point)
{
    const int *sides = scene->grid.sides;
    vec3 offset = vec3_sub(point, scene->frame.centre);
    vec3 radius = vec3_scale(scene->frame.radius, 1 << cascade);
    return (vec3){sides[0] * (1 + offset.x / radius.x) / 2 - 0.5,
                  sides[1] * (1 + offset.y / radius.y) / 2 - 0.5,
                  sides[2] * (1 + offset.z / radius.z) / 2 - 0.5};
}

static double density_at(const voxel_stop *stop)
{
    return reference_value(stop->lattice, &stop->cell, stop->lattice->width - 1);
}

static void shade(voxel_ray *traced, size_t index)
{
    const voxel_stop *stop = &traced->stops[index];
    const plain_lattice *lattice = stop->lattice;
    plain_sample *sample = &traced->samples[index];
    size_t base = lattice->width - TEXEL_FLOATS, higher = base / 3;
    sample->thickness = density_at(stop) * stop->length;
    for (size_t channel = 0; channel < 3; channel++) {
        double sum = 0.5 + traced->basis[0] * reference_value(lattice, &stop->cell, base + channel);
        for (size_t k = 0; k < higher; k++)
            sum +=
                traced->basis[1 + k] * reference_value(lattice, &stop->cell, channel * higher + k);
        sample->colour[channel] = fmax(sum, 0);
        traced->met_kink |= fabs(sum) < ROUNDING;
    }
}

/* Takes a sample there, if the density is enough. */
static void visit(voxel_ray *traced, voxel_stop stop, double distance, double least_density)
{
    stop.cell = reference_cell(stop.lattice, stop.cascade, stop.place);
    double density = density_at(&stop), largest = 0;
    for (size_t corner = 0; corner < LATTICE_CORNERS; corner++) {
        const double *values = values_at(stop.lattice, stop.cell.points[corner]);
        largest = fmax(largest, fabs(values[stop.lattice->width - 1]));
    }
    traced->is_doubtful |= fabs(density - least_density) < ROUNDING / 4 * largest;
    if (density <= least_density)
        return;
    traced->met_kink |= stop.cell.is_on_face;
    traced->stops[traced->count] = stop;
    traced->samples[traced->count] = (plain_sample){distance, .boost = 1};
    shade(traced, traced->count++);
    traced->transmittance *= exp(-density * stop.length);
}

static bool goes_on(const plain_voxels *scene, voxel_ray *traced)
{
    traced->is_doubtful |=
        fabs(traced->transmittance / scene->settings.stop_transmittance - 1) < ROUNDING;
    return traced->transmittance >= scene->settings.stop_transmittance;
}

static void cross_leg(const plain_voxels *scene, voxel_ray *traced, plain_ray ray_path, int cascade,
                      double jitter)
{
    const plain_ray *line = &traced->line;
    vec3 start = place_in_grid(scene, cascade, ray_path.origin);
    plain_ray in_cells = {start,
                          vec3_sub(place_in_grid(scene, cascade, point_on(&ray_path, 1)), start),
                          .near = ray_path.near, .far = ray_path.far};
    for (size_t i = 0; i < 3; i++)
        reference_cut_to_slab(&in_cells, (vec3){i == 0, i == 1, i == 2}, -0.5,
                              scene->grid.sides[i] - 0.5);
    double length = scene->settings.step_size / vec3_length(in_cells.direction);
    double steps = (in_cells.far - in_cells.near) / length;
    traced->is_doubtful |= steps > 0 && fabs(remainder(steps - jitter, 1)) < ROUNDING;
    for (int step = 0; step + jitter < steps && goes_on(scene, traced); step++) {
        double along = in_cells.near + (step + jitter) * length, distance = along;
        if (scene->settings.scene == SCENE_FORWARD)
            distance =
                (2 / (1 - point_on(&ray_path, along).z) - line->origin.z) / line->direction.z;
        visit(traced,
              (voxel_stop){&scene->grid, cascade, point_on(&in_cells, along),
                           .length = length / (1 << cascade)},
              distance, scene->settings.least_density);
    }
}

/* That cascade and those within it. */
/* NOLINTNEXTLINE(misc-no-recursion): as deep as there are cascades */
static void cross_grid(const plain_voxels *scene, voxel_ray *traced, plain_ray ray_path,
                       int cascade, double jitter)
{
    plain_ray within = ray_path, before = ray_path, after = ray_path;
    double half_side = (1 << cascade) / 2.0;
    for (size_t i = 0; i < 3; i++)
        reference_cut_to_slab(&within, (vec3){i == 0, i == 1, i == 2}, -half_side, half_side);
    if (!cascade || !(within.near < within.far)) {
        cross_leg(scene, traced, ray_path, cascade, jitter);
        return;
    }
    before.far = within.near;
    after.near = within.far;
    cross_leg(scene, traced, before, cascade, jitter);
    cross_grid(scene, traced, within, cascade - 1, jitter);
    cross_leg(scene, traced, after, cascade, jitter);
}

static int sphere_count(const voxel_settings *settings)
{
    return (int)((double)settings->sphere_layers / settings->sphere_step) + 2;
}

static void cross_spheres(const plain_voxels *scene, voxel_ray *traced)
{
    double unit_length = 1 << (scene->grid.cascades - 1);
    const plain_ray *line = &(plain_ray){vec3_scale(traced->line.origin, 1 / unit_length),
                                         .direction = traced->line.direction};
    const int *sides = scene->spheres.sides, count = sphere_count(&scene->settings);
    double nearest = -vec3_dot(line->origin, line->direction);
    double miss = vec3_length(point_on(line, nearest)), inner = fmax(miss + 0.001, 1);
    for (int sphere = 0; sphere < count && goes_on(scene, traced); sphere++) {
        double radius = count / (count - sphere - 0.5), length = 1 / inner - 1 / radius;
        traced->is_doubtful |= fabs(length) < ROUNDING;
        if (length <= 0)
            continue;
        inner = radius;
        double distance = nearest + sqrt(radius * radius - miss * miss);
        traced->is_doubtful |= fabs(distance) < ROUNDING;
        vec3 unit = vec3_unit(point_on(line, distance));
        vec3 place = {sides[0] * (0.5 + atan2(unit.x, unit.z) / (2 * M_PI)),
                      sides[1] * (0.5 - asin(unit.y) / M_PI), sides[2] * (1 - 1 / radius) - 0.5};
        if (distance > 0)
            visit(traced, (voxel_stop){&scene->spheres, 0, place, .length = length},
                  distance * unit_length, 0);
    }
}

voxel_ray reference_voxel_ray(const plain_voxels *scene, const camera *cam, uint32_t x, uint32_t y,
                              const crop_box *crop, double jitter)
{
    const voxel_settings *settings = &scene->settings;
    const int *sides = scene->grid.sides;
    ray_region region = {{scene->origin, .side = scene->frame.unit},
                         {FURTHEST, (float)settings->near_plane},
                         crop_slabs_of(crop, scene->origin)};
    voxel_ray traced = {reference_cast(cam, x, y, &region), .transmittance = 1};
    traced.line.origin = in_frame(&scene->frame, traced.line.origin);
    traced.line.direction = in_frame(&scene->frame, traced.line.direction);
    size_t most =
        (size_t)((sides[0] + sides[1] + sides[2]) * scene->grid.cascades / settings->step_size +
                 sphere_count(settings));
    traced.stops = lend_memory(scene->space, most, sizeof *traced.stops);
    traced.samples = lend_memory(scene->space, most, sizeof *traced.samples);

    plain_ray ray_path = settings->scene == SCENE_FORWARD
                             ? in_device_coordinates(&traced.line, scene->frame.ndc)
                             : traced.line;
    reference_harmonics(
        (double[]){ray_path.direction.x, ray_path.direction.y, ray_path.direction.z}, (vec3){0}, 2,
        traced.basis);
    if (scene->has_grid)
        cross_grid(scene, &traced, ray_path, scene->grid.cascades - 1, jitter);
    if (scene->has_spheres)
        cross_spheres(scene, &traced);
    return traced;
}

void reference_voxel_move(const plain_voxels *scene, voxel_ray *traced, vec3 translation,
                          vec3 rotation)
{
    const double *ndc = scene->frame.ndc;
    plain_ray line = traced->line;
    line.origin = vec3_add(line.origin, translation);
    line.direction = vec3_add(line.direction, vec3_cross(rotation, line.direction));
    for (size_t i = 0; i < traced->count && traced->stops[i].lattice == &scene->grid; i++) {
        vec3 at = point_on(&line, traced->samples[i].distance);
        if (scene->settings.scene == SCENE_FORWARD)
            at = (vec3){ndc[0] * at.x / at.z, ndc[1] * at.y / at.z, 1 - 2 / at.z};
        int cascade = traced->stops[i].cascade;
        traced->stops[i].cell =
            reference_cell(&scene->grid, cascade, place_in_grid(scene, cascade, at));
    }
}

double reference_voxel_grey(const voxel_settings *settings)
{
    int choice = settings->background_color;
    return choice == BACKGROUND_RANDOM ? -1
           : choice == BACKGROUND_GREY ? 0.5
                                       : choice == BACKGROUND_WHITE;
}

voxel_ray_loss reference_voxel_loss(const plain_voxels *scene, voxel_ray *traced, ray_pixel pixel,
                                    uint64_t background_key, uint64_t index)
{
    double sparsity = 0, thickness_of_grid = 0;
    for (size_t i = 0; i < traced->count; i++) {
        shade(traced, i);
        double density = density_at(&traced->stops[i]);
        sparsity += log(1 + 2 * density * density);
        if (traced->stops[i].lattice == &scene->grid)
            thickness_of_grid += traced->samples[i].thickness;
    }
    ray_target target = {pixel, traced->log_gains, background_key, index, NULL};
    ray_loss rules = {INFINITY, .grey = (float)reference_voxel_grey(&scene->settings)};
    double error = reference_ray_loss(traced->samples, traced->count, &target, rules);
    rules.distortion = 1;
    return (voxel_ray_loss){
        error / 3, pixel.weight * sparsity,
        pixel.weight * (log(1.001 - exp(-thickness_of_grid)) - thickness_of_grid),
        reference_ray_loss(traced->samples, traced->count, &target, rules) - error};
}
