#include "methods/octree/settings.h"

#include "base/alloc.h"
#include "ops/mlp.h"

#define OCTREE(field, kind, default_text) SETTING(octree_settings, field, kind, default_text)
#define FIXED .flags = SETTING_FIXED
#define INPUT_NAMES "feature|direction|distance"

static const setting settings_table[] = {
    {OCTREE(feature_size, INTEGER, "32"), RANGE(1, 256), FIXED,
     .help = "The floats of an anchor from which its splats are decoded."},
    {OCTREE(splats_per_anchor, INTEGER, "10"), RANGE(1, 64), FIXED,
     .help = "How many splats an anchor can give."},
    {OCTREE(hidden_width, INTEGER, "32"), RANGE(1, 1024), FIXED,
     .help = "The units in a hidden layer of each network but the colour network."},
    {OCTREE(colour_width, INTEGER, "32"), RANGE(1, 1024), FIXED, .help = "Those of that one."},
    {OCTREE(hidden_layers, INTEGER, "1"), RANGE(1, 16), FIXED,
     .help = "The hidden layers of each network."},
    {OCTREE(opacity_input, CHOICE, "direction"), .choices = INPUT_NAMES, FIXED,
     .help = "What the opacity network is given: the feature alone, also the direction of view, or "
             "also the distance."},
    {OCTREE(shape_input, CHOICE, "direction"), .choices = INPUT_NAMES, FIXED,
     .help = "The same, for the network of sizes and rotations."},
    {OCTREE(colour_input, CHOICE, "direction"), .choices = INPUT_NAMES, FIXED,
     .help = "The same, for the colour network."},
    {OCTREE(direction_gain, REAL, "1"), RANGE(0.01, 100), FIXED,
     .help = "The length of the direction that networks are given. A long one is not drowned out "
             "by the feature."},
    {OCTREE(level_input, FLAG, "false"), FIXED,
     .help = "Also give every network the anchor's level."},
    {OCTREE(feature_bank, FLAG, "false"), FIXED,
     .help = "Mix each feature with coarser copies of itself, as a network of the direction says."},
    {OCTREE(appearance_size, INTEGER, "0"), RANGE(0, 256), FIXED,
     .help = "The floats of a code that is learnt for each training photo and given to the colour "
             "network; with 0, there is none."},
    {OCTREE(appearance, INTEGER, "-1"), RANGE(MEAN_APPEARANCE, STATE_MAX_ROWS),
     .flags = SETTING_LOCAL,
     .help = "The code for scoring, rendering and export: that of a training photo, counted from 0 "
             "in name order, or with -1 the mean of all."},
    {OCTREE(mlp, CHOICE, "auto"), .choices = MLP_PATH_NAMES, .flags = SETTING_AUTO | SETTING_LOCAL,
     .help = "What runs the networks; their results differ in the last bits. With auto, the fused "
             "kernels if no network has over 256 hidden units."},
    NEAR_PLANE_SETTING,
    MAX_SCREEN_SIZE_SETTING,

    {OCTREE(fork, INTEGER, "2"), RANGE(2, 8), FIXED,
     .help = "How many times smaller a level's cells are than the level's before."},
    {OCTREE(levels, INTEGER, "0"), RANGE(0, OCTREE_MAX_LEVELS), FIXED,
     .help = "The levels of detail; with 0, enough to span the cameras' distances to the points."},
    {OCTREE(distance_quantile, REAL, "0.999"), RANGE(0.5, 1), FIXED,
     .help =
         "The share of those distances that is no farther than the far end of that span, and no "
         "nearer than its near end."},
    {OCTREE(base_layer, INTEGER, "10"), RANGE(0, 20), FIXED,
     .help = "The coarsest cells are the points' extent, forked this many times; with 0, "
             "cell_pixels decides."},
    {OCTREE(cell_pixels, REAL, "8"), RANGE(0.1, 1e4), FIXED, .needs = "base_layer=0",
     .help = "The side of a cell in a photo, at the distance where its level is due."},
    {OCTREE(weed_share, REAL, "-1"), RANGE(-1, 0.999), FIXED,
     .help = "An anchor is made only if its level is due for more than this share of the training "
             "cameras; if negative, the mean share of the first anchors."},
    {OCTREE(level_mode, CHOICE, "round"), .choices = "round|floor|ceil|progressive|off",
     .help =
         "How the level that a distance calls for becomes a whole number. With progressive, the "
         "finest fades in; with off, every level is drawn from everywhere."},
    {OCTREE(max_anchors, INTEGER, "0"), RANGE(0, STATE_MAX_ROWS),
     .help = "The most anchors that growth may reach. With 0, only the memory budget limits it."},

    {GAUSSIAN(num_random, INTEGER, "20000"), RANGE(1, 1e8), FIXED,
     .help = "How many points to find by matching photos, when the dataset has none."},
    EXTRA_POINTS_SETTING,
    {OCTREE(init_opacity, REAL, "0"), RANGE(0, 0.99), FIXED,
     .help = "The opacity that all splats start with; with 0, whatever the random network gives."},
    {OCTREE(init_spread, REAL, "0"), RANGE(0, 10), FIXED,
     .help = "A new anchor's splats lie at random within this many of its sizes along each axis."},

    SCHEDULE_SETTINGS("40000", "0", "8000"),
    {OCTREE(coarse_steps, INTEGER, "10000"), STEPS_FROM(0),
     .help = "Training starts with the coarser half of the levels, and has them all by this "
             "schedule step."},
    {OCTREE(coarse_factor, REAL, "1.5"), RANGE(1.001, 100), .needs = "coarse_steps!=0",
     .help = "How many times longer each wait for a level is than the next."},
    {OCTREE(deeper_share, REAL, "0"), RANGE(0, 1),
     .help = "The share of steps that draw finer levels than are due. These teach the levels to "
             "agree, so that they change smoothly and can be exported together."},
    {OCTREE(deeper_levels, REAL, "2"), RANGE(0, OCTREE_MAX_LEVELS), .needs = "deeper_share!=0",
     .help = "How many levels finer."},
    LOSS_SETTINGS("black", "zeros"),
    {OCTREE(volume_reg, REAL, "1"), RANGE(0, 1e6),
     .help =
         "The weight in the loss of the mean product of a splat's three sizes, in scene radii."},
    OPACITY_REG_SETTING,
    CUTOFF_SETTINGS,
    DROPOUT_SETTING,

    {OCTREE(note_from, INTEGER, "500"), STEPS_FROM(0),
     .help = "The schedule step after which gradients and opacities are summed for refinement."},
    {OCTREE(refine_from, INTEGER, "1500"), STEPS_FROM(0),
     .help = "The schedule step after which anchors are grown and pruned."},
    {OCTREE(refine_until, INTEGER, "25000"), STEPS_FROM(0),
     .help = "The schedule step at which that ends."},
    REFINE_EVERY_SETTING,
    {OCTREE(least_views, REAL, "0.8"), RANGE(0, 100),
     .help = "An anchor is judged once it has been in more views than this times refine_every, and "
             "a splat in half as many."},
    ABSGRAD_SETTING("false", NULL),
    {OCTREE(grow_threshold, REAL, "0.0002"), RANGE(0, 1e6),
     .help = "A splat of level 0 gives its cell an anchor when the mean gradient of its place on "
             "the screen reaches this. At the next level's threshold, it gives that level one."},
    FEW_PHOTOS_SETTING(NULL),
    {OCTREE(threshold_exponent, REAL, "0.2"), RANGE(0, 4),
     .help = "Each level's threshold is the one's before, times fork to this power."},
    {OCTREE(grow_reference_size, INTEGER, "0"), RANGE(0, 1e6),
     .help = "The thresholds are for photos of this many pixels each way, and fall in proportion "
             "for larger ones. With 0, they are the same for all."},
    {GAUSSIAN(max_growth, REAL, "64"), RANGE(0, 64),
     .help = "The most that a refinement adds, as a share of the anchors; the largest gradients "
             "come first."},
    {OCTREE(inherit_features, FLAG, "false"),
     .help = "A new anchor takes the feature of the one with the largest gradient among those that "
             "made it. Otherwise it takes their greatest elements, or zeros at a finer level."},
    {OCTREE(bias_share, REAL, "0.25"), RANGE(0, 1e6), .needs = "bias_step!=0",
     .help = "An anchor's level bias rises for each level of whose threshold its splats' mean "
             "gradient reaches this share, so that it is drawn from farther away."},
    {OCTREE(bias_step, REAL, "0.01"), RANGE(0, 1), .help = "That rise, in levels."},
    {OCTREE(prune_opacity, REAL, "0.005"), RANGE(0, 64),
     .help = "An anchor is pruned when its splats' opacities add up to less, in the mean view."},
    {OCTREE(max_size, REAL, "0.2"), RANGE(1e-6, 1e6),
     .help = "Each refinement brings the bound on a splat's size down to this many scene radii, "
             "or quarters of the far distance if those are longer."},

    {OCTREE(offsets_lr, REAL, "0.05"), LEARNING_RATE,
     .help = "The first learning rate of the splats' offsets, in their anchor's sizes."},
    {OCTREE(offsets_lr_final, REAL, "0.0005"), LEARNING_RATE,
     .help = "Their last learning rate. This fall, like the others, is exponential."},
    {OCTREE(feature_lr, REAL, "0.0075"), LEARNING_RATE, .help = "The learning rate of features."},
    {OCTREE(scales_lr, REAL, "0.007"), LEARNING_RATE,
     .help = "The learning rate of the anchors' sizes, as logarithms."},
    {OCTREE(opacity_lr, REAL, "0.002"), LEARNING_RATE,
     .help = "The first learning rate of the opacity network."},
    {OCTREE(opacity_lr_final, REAL, "2e-05"), LEARNING_RATE, .help = "Its last."},
    {OCTREE(shape_lr, REAL, "0.004"), LEARNING_RATE,
     .help = "The learning rate of the network of sizes and rotations."},
    {OCTREE(colour_lr, REAL, "0.008"), LEARNING_RATE,
     .help = "The first learning rate of the colour network."},
    {OCTREE(colour_lr_final, REAL, "5e-05"), LEARNING_RATE, .help = "Its last."},
    {OCTREE(bank_lr, REAL, "0.01"), LEARNING_RATE, .needs = "feature_bank=true",
     .help = "The first learning rate of the feature bank's network."},
    {OCTREE(bank_lr_final, REAL, "1e-05"), LEARNING_RATE, .needs = "feature_bank=true",
     .help = "Its last."},
    {OCTREE(appearance_lr, REAL, "0.05"), LEARNING_RATE, .needs = "appearance_size!=0",
     .help = "The first learning rate of appearance codes."},
    {OCTREE(appearance_lr_final, REAL, "0.0005"), LEARNING_RATE, .needs = "appearance_size!=0",
     .help = "Their last."},
    ADAM_SETTINGS("anchors"),

    CORRECTION_SETTINGS(gaussian_settings),
};

const setting_section octree_section = {
    "octree",
    "Octree-GS: anchors in levels of detail, which small networks decode into splats. A scene "
    "radius is how far the training cameras spread from their middle.",
    settings_table, COUNT_OF(settings_table)};

/* The presets. The defaults of the settings are the original's, scaled to the run. */

/* docs/octree.md says what each part is for. */
/* clang-format off */
#define OWN_RECIPE \
    "octree.opacity_input=feature", \
    "octree.shape_input=feature", \
    "octree.feature_size=24", \
    "octree.splats_per_anchor=4", \
    "octree.colour_width=64", \
    "octree.direction_gain=5", \
    "octree.base_layer=0", \
    "octree.cell_pixels=4", \
    "octree.weed_share=0", \
    "octree.init_opacity=0.1", \
    "octree.init_spread=0.5", \
    "octree.extra_points=20000", \
    "octree.max_screen_size=0.1", \
    \
    "octree.num_downscales=2", \
    "octree.resolution_schedule=5000", \
    "octree.coarse_steps=5000", \
    "octree.deeper_share=0.3", \
    "octree.background_color=random", \
    "octree.ssim_lambda=0.35", \
    "octree.l2_lambda=6", \
    "octree.robust_loss=true", \
    "octree.ssim_padding=none", \
    "octree.volume_reg=0", \
    "octree.opacity_reg=0.003", \
    "octree.gradient_cutoff=0.01", \
    "octree.alpha_cutoff=0.045", \
    "octree.dropout=0.25", \
    \
    "octree.least_views=0.2", \
    "octree.use_absgrad=true", \
    "octree.grow_threshold=0.0005", \
    "octree.few_photos=4", \
    "octree.grow_reference_size=400", \
    "octree.max_growth=0.25", \
    "octree.inherit_features=true", \
    \
    "octree.feature_lr=0.06", \
    "octree.scales_lr=0.02", \
    "octree.offsets_lr_final=0.01", \
    "octree.opacity_lr_final=0.0005", \
    "octree.colour_lr=0.015", \
    "octree.colour_lr_final=0.003", \
    "octree.adam_beta1=0.8", \
    "octree.adam_beta2=0.99", \
    "octree.settle_after=1000", \
    "octree.settle_photos=100", \
    "octree.anneal_from=28000", \
    "octree.anneal_to=0.05", \
    "octree.sparse_adam=true", \
    OWN_IMAGING("octree"), \
    CORRECTIONS_FOR_SHORT_RUNS("octree")
/* clang-format on */

#define ORIGINAL "train.steps=40000", "octree.scale_schedule=false"

const method_preset octree_presets[] = {
    OWN_PRESET("default", 3500, OWN_RECIPE),
    OWN_PRESET("draft", 1500, OWN_RECIPE),
    METHOD_PRESET("original", ORIGINAL),
    METHOD_PRESET("original-city", ORIGINAL, "octree.weed_share=0.01"),
    {0},
};
