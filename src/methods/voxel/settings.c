#include "methods/voxel/settings.h"

#include "base/alloc.h"

#define VOXEL(field, kind, default_text) SETTING(voxel_settings, field, kind, default_text)
#define FIXED .flags = SETTING_FIXED
#define BY_SCENE .flags = SETTING_AUTO
#define STEPS_FROM(least) RANGE(least, 1e9)
#define RESOLUTIONS RANGE(4, VOXEL_MAX_RESOLUTION)
#define RATES RANGE(1e-12, 1e38)

static const setting settings_table[] = {
    {VOXEL(scene, CHOICE, "auto"), .choices = "object|forward|360",
     .flags = SETTING_FIXED | SETTING_AUTO | SETTING_LOCAL,
     .help =
         "The kind of scene: an object in a box, a forward-facing capture, or a box with spheres "
         "about it. With auto, cut-out photos mean an object, and cameras that all look one "
         "way a forward-facing capture. Any other auto here depends on this."},
    {VOXEL(fine_objects, FLAG, "false"), FIXED, .needs = "scene=object",
     .help = "For an object, auto stands for more cells from the start, less pruning, gentler "
             "rates and a white background."},
    {VOXEL(box_size, REAL, "auto"), RANGE(0.01, 100), .flags = SETTING_FIXED | SETTING_AUTO,
     .needs = "scene!=forward",
     .help = "The side of the first box, over the cameras' mean distance from their focus. Other "
             "lengths are in its half sides. A forward-facing capture has its box fitted to what "
             "it shows."},
    {VOXEL(cascades, INTEGER, "1"), RANGE(1, VOXEL_MAX_CASCADES),
     .flags = SETTING_FIXED | SETTING_AUTO, .needs = "scene=360",
     .help = "The boxes of a 360 scene, one within another. Each has as many cells as the first, "
             "and is twice as wide as the one before."},
    {VOXEL(near_depth, REAL, "0"), RANGE(0, 1e38), .flags = SETTING_FIXED | SETTING_LOCAL,
     .help = "How far the nearest thing is from a forward-facing capture's cameras, in the "
             "dataset's units. With 0, what the dataset states, or else an estimate."},

    {VOXEL(first_resolution, INTEGER, "auto"), RESOLUTIONS, .flags = SETTING_FIXED | SETTING_AUTO,
     .help = "The cells across the box in the first stage, rounded up to a multiple of 4. Each "
             "later stage doubles them."},
    {VOXEL(last_resolution, INTEGER, "auto"), RESOLUTIONS, BY_SCENE, .needs = "stages!=1",
     .help = "Those of the last stage, and the most of any after the first. A cube can have 1288."},
    {VOXEL(cells_per_pixel, REAL, "0"), RANGE(0, 100), BY_SCENE,
     .needs = "stages!=1 scene!=forward",
     .help = "No stage after the first has more cells than this to a training pixel, at the "
             "cameras' focus. With 0, there is no such limit."},
    {VOXEL(depth_resolution, INTEGER, "64"), RESOLUTIONS, FIXED, .needs = "scene=forward",
     .help = "The most cells from near to far in a forward-facing capture."},
    {VOXEL(stages, INTEGER, "4"), RANGE(1, 16),
     .help = "The stages of training. Between them the grid is pruned and resampled."},
    {VOXEL(max_voxels, INTEGER, "44000000"), RANGE(64, 1 << 28),
     .help = "A stage takes a lower resolution if it would have more voxels than this, or than the "
             "memory budget holds."},
    {VOXEL(first_density, REAL, "0.1"), RANGE(1e-6, 1e4), FIXED,
     .help = "The density that spheres start with, and voxels unless they start from points."},
    {VOXEL(start_points, INTEGER, "0"), RANGE(0, 1e8), FIXED, .needs = "scene=360",
     .help = "The most points to find by matching photos. Only the voxels that hold those or "
             "the dataset's own start with a density, which spreads from there. With 0, all start "
             "with first_density."},
    {VOXEL(sphere_layers, INTEGER, "2"), RANGE(2, 256), FIXED, .needs = "scene=360",
     .help = "The layers of the background of a 360 scene."},
    {VOXEL(sphere_resolution, INTEGER, "128"), RANGE(2, 1024), FIXED, .needs = "scene=360",
     .help = "A layer's texels from pole to pole. It has twice as many around."},

    {VOXEL(step_size, REAL, "auto"), RANGE(0.1, 4), BY_SCENE, .help = "A ray's step, in cells."},
    {VOXEL(sphere_step, REAL, "1"), RANGE(0.25, 4), .needs = "scene=360",
     .help = "Its step among the spheres, in layers."},
    {VOXEL(jitter, FLAG, "true"), .help = "Start each training ray at a random part of a step."},
    {VOXEL(near_plane, REAL, "auto"), RANGE(0, 128), BY_SCENE,
     .help = "How far from its camera a ray starts."},
    {VOXEL(least_density, REAL, "1e-08"), RANGE(0, 1e4),
     .help = "A sample must be denser than this to show and to be trained."},
    {VOXEL(stop_transmittance, REAL, "auto"), RANGE(1e-9, 0.5), BY_SCENE,
     .help = "A ray stops once its transmittance is below this."},
    {VOXEL(background_color, CHOICE, "auto"), .choices = BACKGROUND_NAMES "|grey", BY_SCENE,
     .help = "What lies behind the scene and the photos in training. A random one differs for each "
             "ray. Any other is a part of the scene, unless that is an object or has a sky."},
    {VOXEL(fill_gaps, FLAG, "false"), .needs = "scene=360 background_color=random",
     .help = "Draw what a ray passes only in part as if it were opaque. This closes the chinks "
             "that show from where no photo was taken. With a sky, only those below the horizon."},

    {VOXEL(prune_by, CHOICE, "auto"), .choices = "weight|density", BY_SCENE, .needs = "stages!=1",
     .help = "What decides the cells that the next stage keeps: their greatest weight in a "
             "training pixel, or their density."},
    {VOXEL(prune_weight, REAL, "auto"), RANGE(0, 2048), BY_SCENE,
     .needs = "stages!=1 prune_by=weight",
     .help = "The least weight, times the new resolution from near to far."},
    {VOXEL(prune_density, REAL, "5"), RANGE(1e-9, 1e6), .needs = "stages!=1 prune_by=density",
     .help = "The least density."},
    {VOXEL(prune_transmittance, REAL, "auto"), RANGE(1e-9, 0.5), BY_SCENE,
     .needs = "stages!=1 prune_by=weight",
     .help = "Stands in for stop_transmittance while weights are found."},
    {VOXEL(prune_pixels, REAL, "auto"), RANGE(0.01, 1e4), BY_SCENE,
     .needs = "stages!=1 prune_by=weight",
     .help =
         "Weights are found in pictures no wider or higher than this times the new resolution."},
    {VOXEL(dilations, INTEGER, "auto"), RANGE(0, 16), BY_SCENE, .needs = "stages!=1",
     .help = "The layers of cells that are kept around those."},

    {VOXEL(batch_rays, INTEGER, "5000"), RANGE(1, 1 << 20), .help = "The most rays in a step."},
    {VOXEL(batch_touches, INTEGER, "auto"), RANGE(VOXEL_LEAST_TOUCHES, 1 << 27), BY_SCENE,
     .help = "The most times that a step's rays may touch a voxel or texel. Where they would touch "
             "more, as in the fog of the first steps, there are fewer rays."},
    {VOXEL(photos_per_step, INTEGER, "128"), RANGE(1, 4096),
     .help = "A step's rays go through at most so many photos, which stay in host memory. One "
             "gives way to another in each step."},
    ROBUST_LOSS_SETTING(voxel_settings, SETTING_FIXED),
    {VOXEL(tv_density, REAL, "auto"), RANGE(0, 1e3), BY_SCENE,
     .help = "The weight in the loss of the total variation of density."},
    {VOXEL(tv_colour, REAL, "auto"), RANGE(0, 1e3), BY_SCENE, .help = "That of the harmonics."},
    {VOXEL(tv_decay, REAL, "auto"), RANGE(0, 1), BY_SCENE, .needs = "stages!=1",
     .help = "What each new stage multiplies those two by."},
    {VOXEL(sphere_tv_density, REAL, "0.01"), RANGE(0, 1e3), .needs = "scene=360",
     .help = "That of the background's density."},
    {VOXEL(sphere_tv_colour, REAL, "0.02"), RANGE(0, 1e3), .needs = "scene=360",
     .help = "That of its colour."},
    {VOXEL(tv_share, REAL, "auto"), RANGE(0, 1), BY_SCENE,
     .help = "The share of the voxels and texels that a step smooths."},
    {VOXEL(sparsity_lambda, REAL, "auto"), RANGE(0, 1), BY_SCENE,
     .help = "The weight in the loss of log(1 + 2 density^2), summed over a step's samples."},
    {VOXEL(beta_lambda, REAL, "auto"), RANGE(0, 1), BY_SCENE,
     .help = "That of the term which makes the box either clear or opaque along each ray."},
    {VOXEL(distortion_lambda, REAL, "0"), RANGE(0, 10), BY_SCENE,
     .help = "That of how far apart a ray's samples lie, in the logarithm of distance. It clears "
             "haze."},

    {VOXEL(schedule_steps, INTEGER, "128000"), STEPS_FROM(1),
     .help = "The length of the schedule that the steps below count in."},
    {VOXEL(scale_schedule, FLAG, "true"),
     .help = "Stretch that schedule over train.steps. Otherwise its steps are plain ones."},
    {VOXEL(upsample_every, INTEGER, "auto"), STEPS_FROM(1), BY_SCENE, .needs = "stages!=1",
     .help = "The length of each stage but the last."},
    {VOXEL(foreground_delay, INTEGER, "0"), STEPS_FROM(0), .needs = "scene=360",
     .help = "For so long, only the background of a 360 scene is trained."},
    {VOXEL(lr_steps, INTEGER, "128000"), STEPS_FROM(1),
     .help = "The steps over which each learning rate falls exponentially to its final one."},
    {VOXEL(density_warmup, INTEGER, "auto"), STEPS_FROM(0), BY_SCENE,
     .help = "The steps over which that of density also rises, from a hundredth of itself."},
    {VOXEL(density_lr, REAL, "auto"), RATES, BY_SCENE,
     .help = "The first learning rate of density."},
    {VOXEL(density_lr_final, REAL, "auto"), RATES, BY_SCENE, .help = "Its last."},
    {VOXEL(scale_density_lr, FLAG, "false"), .needs = "scene=360",
     .help = "Those two are for 256 cells across a box, and follow each stage's number, so "
             "that a cell's opacity learns alike in all."},
    {VOXEL(colour_lr, REAL, "auto"), RATES, BY_SCENE, .help = "The first of the harmonics."},
    {VOXEL(colour_lr_final, REAL, "auto"), RATES, BY_SCENE, .help = "Their last."},
    {VOXEL(harmonic_lr_share, REAL, "auto"), RANGE(0, 1), BY_SCENE,
     .help = "The share of those that goes for the harmonics which change with direction."},
    {VOXEL(sphere_density_lr, REAL, "3"), RATES, .needs = "scene=360",
     .help = "The first of the background's density."},
    {VOXEL(sphere_density_lr_final, REAL, "0.1"), RATES, .needs = "scene=360", .help = "Its last."},
    {VOXEL(sphere_colour_lr, REAL, "0.1"), RATES, .needs = "scene=360",
     .help = "The first of the background's colour."},
    {VOXEL(sphere_colour_lr_final, REAL, "0.01"), RATES, .needs = "scene=360", .help = "Its last."},
    {VOXEL(rms_beta, REAL, "auto"), RANGE(0, 0.9999), BY_SCENE,
     .help = "The decay of RMSprop's mean squares."},

    {VOXEL(compact_model, FLAG, "false"),
     .help = "Leave the voxels that cannot show out of the model file, and round the rest to half "
             "floats and bytes. Checkpoints stay exact."},

    RAY_CORRECTION_SETTINGS(voxel_settings),
};

const setting_section voxel_section = {"voxel",
                                       "Plenoxels: a sparse grid of density and harmonics.",
                                       settings_table, COUNT_OF(settings_table)};
