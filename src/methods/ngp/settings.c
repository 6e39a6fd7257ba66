#include "methods/ngp/settings.h"

#include "base/alloc.h"
#include "cl/methods/ngp/layout.h"
#include "cl/ops/encoding_layout.h"
#include "ops/mlp.h"

#define NGP(field, kind, default_text) SETTING(ngp_settings, field, kind, default_text)
#define FIXED .flags = SETTING_FIXED
#define STEPS_FROM(least) RANGE(least, 1e9)

static const setting settings_table[] = {
    {NGP(aabb_scale, CHOICE, "auto"), .choices = "1|2|4|8|16|32|64|128",
     .flags = SETTING_FIXED | SETTING_AUTO | SETTING_LOCAL,
     .help = "The side of the box that holds the scene, in central cubes. With auto, what a "
             "transforms.json states, or else enough for the points and cameras."},
    {NGP(cube_size, REAL, "0.75"), RANGE(0.01, 100), FIXED,
     .help = "The side of the central cube, which has the finest detail, over the cameras' mean "
             "distance from their focus. Other lengths are in such sides."},

    {NGP(levels, INTEGER, "8"), RANGE(1, HASH_GRID_MAX_LEVELS), FIXED,
     .help = "The grids of the hash encoding."},
    {NGP(features_per_level, CHOICE, "4"), .choices = "1|2|4|8", FIXED,
     .help = "The floats in an entry of the table."},
    {NGP(log2_hashmap_size, INTEGER, "19"), RANGE(3, 24), FIXED,
     .help = "A level has at most two to this power entries; a finer one is hashed."},
    {NGP(base_resolution, INTEGER, "16"), RANGE(2, 1024), FIXED,
     .help = "The coarsest level's resolution across the whole box."},
    {NGP(max_resolution, INTEGER, "2048"), RANGE(2, 65536),
     .flags = SETTING_FIXED | SETTING_AUTO | SETTING_LOCAL,
     .help = "The finest level's across the central cube. With auto, two cells to a pixel there, "
             "or as many as the table has room for."},
    {NGP(density_width, INTEGER, "64"), RANGE(1, 1024), FIXED,
     .help = "The units in a hidden layer of the density network."},
    {NGP(density_layers, INTEGER, "1"), RANGE(1, 16), FIXED, .help = "Its hidden layers."},
    {NGP(density_outputs, INTEGER, "16"), RANGE(1, 256), FIXED,
     .help = "Its outputs. The first is the log density, and the colour network reads them all."},
    {NGP(colour_width, INTEGER, "64"), RANGE(1, 1024), FIXED,
     .help = "The units in a hidden layer of the colour network."},
    {NGP(colour_layers, INTEGER, "2"), RANGE(1, 16), FIXED, .help = "Its hidden layers."},
    {NGP(sh_degree, INTEGER, "3"), RANGE(0, 3), FIXED,
     .help = "The highest degree of the harmonics that tell it the direction of view."},
    {NGP(appearance_size, INTEGER, "0"), RANGE(0, 256), FIXED,
     .help = "The floats of a latent code that is learnt for each training photo and given to the "
             "colour network; with 0, there is none."},
    {NGP(appearance, INTEGER, "-1"), RANGE(MEAN_CODE, STATE_MAX_ROWS), .flags = SETTING_LOCAL,
     .help = "The code for scoring, rendering and export: that of a training photo, counted from 0 "
             "in name order, or with -1 the mean of all."},
    {NGP(mlp, CHOICE, "auto"), .choices = MLP_PATH_NAMES, .flags = SETTING_AUTO | SETTING_LOCAL,
     .help = "What runs the networks; their results differ in the last bits. With auto, the fused "
             "kernels if no network has over 256 hidden units."},

    {NGP(steps_per_diagonal, INTEGER, "1024"), RANGE(4, 16384),
     .help = "How many of a ray's shortest steps span the central cube's diagonal."},
    {NGP(cone_angle, REAL, "0.00390625"), RANGE(0, 0.25), .needs = "aabb_scale!=1",
     .help = "In a box larger than the cube, a step is at least this share of its distance."},
    {NGP(max_samples, INTEGER, "1024"), RANGE(1, 16384),
     .help = "The most samples that a ray takes in occupied space."},
    {NGP(near_plane, REAL, "0"), RANGE(0, 128), .help = "How far from its camera a ray starts."},
    {NGP(stop_transmittance, REAL, "0.0001"), RANGE(1e-9, 0.5),
     .help = "A ray stops once its transmittance is below this."},
    {NGP(thinning, REAL, "0"), RANGE(0, 0.25),
     .help = "A sample with less weight than this in its pixel is coloured and trained only by "
             "chance, and then counts for those that are not."},

    {NGP(occupancy_resolution, CHOICE, "128"), .choices = "16|32|64|128|256", FIXED,
     .help = "The cells across each cascade of the grid by which rays skip empty space."},
    {NGP(occupancy_threshold, REAL, "5.912"), RANGE(0, 1e4),
     .help = "A cell is occupied above this density, or above the central cube's mean if that is "
             "less."},
    {NGP(occupancy_decay, REAL, "0.95"), RANGE(0, 1),
     .help = "What a probe leaves of a cell's density, where it finds less."},
    {NGP(occupancy_every, INTEGER, "16"), STEPS_FROM(1),
     .help = "The steps between updates of that grid."},
    {NGP(empty_period, INTEGER, "4"), RANGE(1, 1024),
     .help = "An update probes one in so many empty cells, in turn."},
    {NGP(occupied_period, INTEGER, "1"), RANGE(1, 1024), .help = "And one in so many of the rest."},
    {NGP(guided_probes, FLAG, "false"),
     .help = "Training samples count as probes too, and empty cells near occupied ones are probed "
             "as often as those."},
    {NGP(occupancy_warmup, INTEGER, "256"), STEPS_FROM(0),
     .help = "For so many steps, the next two settings stand in."},
    {NGP(warmup_every, INTEGER, "4"), STEPS_FROM(1), .needs = "occupancy_warmup!=0",
     .help = "For occupancy_every."},
    {NGP(warmup_period, INTEGER, "1"), RANGE(1, 1024), .needs = "occupancy_warmup!=0",
     .help = "For both periods."},

    {NGP(batch_samples, INTEGER, "262144"), RANGE(64, NGP_MAX_BATCH),
     .help = "The samples that a step should train on. The number of rays adapts to it."},
    {NGP(march_ratio, INTEGER, "16"), RANGE(1, 64),
     .help = "A step marches about this many times as many samples at most."},
    {NGP(photos_per_step, INTEGER, "256"), RANGE(1, 4096),
     .help = "A step's rays go through at most so many photos, which stay in host memory. One "
             "gives way to another in each step."},
    {NGP(background_color, CHOICE, "random"), .choices = BACKGROUND_NAMES,
     .help = "What lies behind the scene and the photos in training. A random one differs for each "
             "ray."},
    ROBUST_LOSS_SETTING(ngp_settings, SETTING_FIXED),
    {NGP(huber_delta, REAL, "0.1"), RANGE(1e-4, 1),
     .help = "The error of a channel at which its loss turns from square to linear."},
    {NGP(distortion_lambda, REAL, "0"), RANGE(0, 10),
     .help = "The weight in the loss of how far apart a ray's samples lie, in the logarithm of "
             "distance. It clears haze."},
    {NGP(density_lift, REAL, "7.8125e-07"), RANGE(0, 1),
     .help = "How hard each sample's log density is pushed up to zero, while the mean density is "
             "under occupancy_threshold."},
    {NGP(near_penalty, REAL, "7.8125e-07"), RANGE(0, 1),
     .help = "How hard it is pushed down, close to the camera."},
    {NGP(near_distance, REAL, "0.1"), RANGE(0, 128), .needs = "near_penalty!=0",
     .help = "How close that is."},

    {NGP(schedule_steps, INTEGER, "35000"), STEPS_FROM(1),
     .help = "The length of the schedule that the steps below count in."},
    {NGP(scale_schedule, FLAG, "true"),
     .help = "Stretch that schedule over train.steps. Otherwise its steps are plain ones."},
    {NGP(table_lr, REAL, "0.01"), RANGE(0, 1e38), .help = "The table's first learning rate."},
    {NGP(network_lr, REAL, "0.01"), RANGE(0, 1e38), .help = "That of the networks."},
    {NGP(decay_from, INTEGER, "20000"), STEPS_FROM(0), .needs = "decay_factor!=1",
     .help = "The schedule step at which all rates first drop."},
    {NGP(decay_every, INTEGER, "10000"), STEPS_FROM(1), .needs = "decay_factor!=1",
     .help = "The steps between further drops."},
    {NGP(decay_factor, REAL, "0.33"), RANGE(0, 1), .help = "What each drop multiplies them by."},
    {NGP(anneal_from, INTEGER, "0"), STEPS_FROM(0), .needs = "anneal_to!=1",
     .help = "From this schedule step on, all rates also fall in a straight line."},
    {NGP(anneal_to, REAL, "1"), RANGE(0, 1), .help = "The share that this leaves at the end."},
    {NGP(adam_beta1, REAL, "0.9"), RANGE(0, 0.999), .help = "The decay of Adam's first moments."},
    {NGP(adam_beta2, REAL, "0.99"), RANGE(0, 0.9999), .help = "The decay of its second moments."},
    {NGP(adam_eps, REAL, "1e-15"), RANGE(1e-15, 1), .help = "What it adds to its denominator."},
    {NGP(weight_decay, REAL, "1e-06"), RANGE(0, 1),
     .help = "The share of a network's weight that is added to its gradient."},
    {NGP(average_decay, REAL, "0.95"), RANGE(0, 0.9999),
     .help = "Pictures are drawn with a running average of the weights, which keeps this share in "
             "each step."},
    {NGP(average_every, INTEGER, "1"), RANGE(1, 1024),
     .help = "The steps between updates of that average."},

    RAY_CORRECTION_SETTINGS(ngp_settings),
    {NGP(appearance_lr, REAL, "0.01"), RANGE(0, 10), .needs = "appearance_size!=0",
     .help = "That of the latent codes."},
};

const setting_section ngp_section = {"ngp", "Instant-NGP: a hash grid and two small networks.",
                                     settings_table, COUNT_OF(settings_table)};

/* The defaults above are the original's, scaled to the run. docs/ngp.md says what each part is for.
 */
/* clang-format off */
#define OWN_RECIPE \
    "ngp.log2_hashmap_size=18", \
    "ngp.max_resolution=auto", \
    "ngp.density_width=32", \
    "ngp.colour_width=32", \
    \
    "ngp.batch_samples=32768", \
    "ngp.march_ratio=8", \
    "ngp.photos_per_step=128", \
    "ngp.steps_per_diagonal=1536", \
    "ngp.cone_angle=0.006", \
    "ngp.max_samples=2048", \
    "ngp.near_plane=0.15", \
    "ngp.stop_transmittance=0.001", \
    "ngp.thinning=0.02", \
    \
    "ngp.occupancy_decay=0.7", \
    "ngp.empty_period=32", \
    "ngp.occupied_period=2", \
    "ngp.guided_probes=true", \
    "ngp.warmup_every=16", \
    "ngp.warmup_period=4", \
    \
    "ngp.huber_delta=0.5", \
    "ngp.robust_loss=true", \
    "ngp.distortion_lambda=0.003", \
    "ngp.table_lr=0.02", \
    "ngp.network_lr=0.005", \
    "ngp.decay_factor=1", \
    "ngp.anneal_from=15000", \
    "ngp.anneal_to=0.02", \
    "ngp.average_every=4", \
    OWN_IMAGING("ngp")
/* clang-format on */

const method_preset ngp_presets[] = {
    OWN_PRESET("default", 10000, OWN_RECIPE),
    OWN_PRESET("draft", 2000, OWN_RECIPE, "ngp.table_lr=0.04", "ngp.network_lr=0.01",
               "ngp.stop_transmittance=0.01", "ngp.thinning=0.04"),
    OWN_PRESET("best", 15000, OWN_RECIPE, "ngp.log2_hashmap_size=19", "ngp.density_width=64",
               "ngp.colour_width=64", "ngp.batch_samples=65536", "ngp.cone_angle=0.00390625",
               "ngp.thinning=0.01"),
    METHOD_PRESET("original", "train.steps=35000", "ngp.scale_schedule=false"),
    {0},
};
