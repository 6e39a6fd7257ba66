#include "methods/splat/settings.h"

#include "base/alloc.h"
#include "formats/splat_file.h"

#define SPLAT(field, kind, default_text) SETTING(splat_settings, field, kind, default_text)
#define BY_GRADIENTS "strategy=default"
#define RESETS BY_GRADIENTS " reset_alpha_every!=0"

static const setting settings_table[] = {
    {SPLAT(sh_degree, INTEGER, "3"), RANGE(0, SPLAT_MAX_SH_DEGREE), .flags = SETTING_FIXED,
     .help = "The degree of the spherical harmonics that make colour depend on the view."},
    {SPLAT(max_gs_num, INTEGER, "0"), RANGE(0, STATE_MAX_ROWS),
     .help = "The most splats that growth may reach. With 0, only the memory budget limits it, "
             "except that the mcmc strategy stops at mcmc_cap."},
    NEAR_PLANE_SETTING,
    {SPLAT(rasterize_mode, CHOICE, "classic"), .choices = "classic|antialiased",
     .flags = SETTING_FIXED,
     .help = "With antialiased, a splat fades as much as the screen filter widens it. That keeps a "
             "model true at other sizes, but only in viewers that know the mode."},
    {SPLAT(filter_size, REAL, "0.3"), RANGE(MIN_FILTER_SIZE, MAX_FILTER_SIZE),
     .flags = SETTING_FIXED,
     .help = "The variance of that filter when antialiased, in square pixels. gsplat's is 0.3, and "
             "Brush's and Mip-Splatting's 0.1."},
    {SPLAT(filter_3d, REAL, "0"), RANGE(0, 10), .flags = SETTING_FIXED,
     .help = "The 3D filter: no splat is thinner than this variance, in square pixels of the photo "
             "that shows it largest, so that zooming in reveals no needles."},
    {SPLAT(max_thickness, REAL, "0"), RANGE(0, 1e6), .flags = SETTING_FIXED,
     .help = "A splat's smallest standard deviation is at most this many of those pixels, so that "
             "splats form surfaces and not fog. With 0, there is no such bound."},
    MAX_SCREEN_SIZE_SETTING,
    {SPLAT(scene_scale, CHOICE, "nerfstudio"), .choices = "nerfstudio|inria",
     .flags = SETTING_FIXED,
     .help = "The scene radius: the training cameras' largest offset from their mean along any "
             "axis, or with inria, 1.1 times their largest distance from it."},
    {SPLAT(spatial_order, FLAG, "false"),
     .help = "Each refinement stores neighbours in space together, which makes steps faster."},

    {SPLAT(init_file, TEXT, ""), .flags = SETTING_FIXED | SETTING_LOCAL | SETTING_FILE,
     .help = "A splat file or a PLY point cloud, in the dataset's coordinates, to start from in "
             "place of its points. Unless they are set, rasterize_mode and filter_size are the "
             "file's."},
    {SPLAT(init_file_hash, TEXT, ""), .flags = SETTING_LOCAL | SETTING_RECORD,
     .help = "A hash of that file."},
    {SPLAT(random_init, FLAG, "false"), .flags = SETTING_FIXED, .needs = "init_file=",
     .help = "Start from random points in a cube, ignoring the dataset's points."},
    {GAUSSIAN(num_random, INTEGER, "50000"), RANGE(1, 1e8), .flags = SETTING_FIXED,
     .help = "How many splats to start with when the dataset has no points, or with random_init."},
    EXTRA_POINTS_SETTING,
    {SPLAT(random_scale, REAL, "10"), RANGE(1e-6, 1e6), .flags = SETTING_FIXED,
     .needs = "random_init=true init_file=",
     .help = "The side of random_init's cube, in scene radii."},
    {SPLAT(init_opacity, REAL, "0.1"), RANGE(0.004, 0.999), .flags = SETTING_FIXED,
     .help = "The opacity that splats start with."},
    {SPLAT(init_flat, FLAG, "false"), .flags = SETTING_FIXED,
     .help = "Splats start flat along the surface that their neighbouring points suggest."},

    SCHEDULE_SETTINGS("30000", "2", "3000"),
    {SPLAT(sh_degree_interval, INTEGER, "1000"), STEPS_FROM(0), .needs = "sh_degree!=0",
     .help =
         "Schedule steps between rises of the degree in use; with 0, all train from the start."},
    LOSS_SETTINGS("random", "none"),
    {SPLAT(depth_lambda, REAL, "0"), RANGE(0, 100),
     .help = "The weight of the relative difference from the dataset's depth maps, if it has any. "
             "They also give starting points. With 0, they are not read."},
    {SPLAT(normal_lambda, REAL, "0"), RANGE(0, 100),
     .help = "The weight of the difference between the splats' normals and those of their depth, "
             "which lays them along the surface."},
    {SPLAT(multi_view_lambda, REAL, "0"), RANGE(0, 100),
     .help = "The weight with which each view's surface must match a neighbouring photo, in its "
             "patches and its depth. Every third view does so, with a second render."},
    {SPLAT(surface_from, INTEGER, "7000"), STEPS_FROM(0),
     .needs = "normal_lambda!=0|multi_view_lambda!=0",
     .help = "The schedule step at which those two terms start."},
    {SPLAT(use_scale_regularization, FLAG, "false"),
     .help = "Penalise splats that are much longer one way than another."},
    {SPLAT(max_gauss_ratio, REAL, "10"), RANGE(1, 1e6), .needs = "use_scale_regularization=true",
     .help = "The ratio of largest to smallest size above which that penalty starts."},
    {SPLAT(scale_reg_weight, REAL, "0.1"), RANGE(0, 1e6), .needs = "use_scale_regularization=true",
     .help = "The weight of the mean excess over that ratio."},
    {SPLAT(scale_reg_every, INTEGER, "10"), STEPS_FROM(1), .needs = "use_scale_regularization=true",
     .help = "Steps between those that have the penalty."},
    OPACITY_REG_SETTING,
    CUTOFF_SETTINGS,
    DROPOUT_SETTING,

    {SPLAT(strategy, CHOICE, "default"), .choices = "default|mcmc", .flags = SETTING_FIXED,
     .help = "How splats are refined: by their gradients, or with mcmc, by moving faint ones onto "
             "opaque ones drawn at random, and shaking the faint at every step."},
    {GAUSSIAN(max_growth, REAL, "2"), RANGE(0, 2), .needs = BY_GRADIENTS,
     .help = "The most that a refinement by gradients adds, as a share of the splats; those with "
             "the largest come first."},
    {SPLAT(split_mode, CHOICE, "sampled"), .choices = "sampled|long_axis", .needs = BY_GRADIENTS,
     .help = "Whether the halves of a split lie at random within the splat and shrink every way, "
             "or lie along its longest axis and shrink only there, which keeps the picture."},
    {SPLAT(opacity_decay, REAL, "0"), RANGE(0, 1),
     .help = "What each refinement takes off every opacity, so that idle splats fade away."},
    {SPLAT(opacity_decay_photos, INTEGER, "0"), RANGE(0, 1e9), .needs = "opacity_decay!=0",
     .help =
         "With more training photos than this, that decay falls in proportion, since a splat is "
         "seen less often to make up for it. With 0, it is the same for all."},
    {SPLAT(warmup_length, INTEGER, "500"), STEPS_FROM(0),
     .help = "Schedule steps before splats are first grown and culled."},
    REFINE_EVERY_SETTING,
    {SPLAT(stop_split_at, INTEGER, "15000"), STEPS_FROM(0),
     .help = "The schedule step at which refinement and opacity resets end."},
    ABSGRAD_SETTING("true", BY_GRADIENTS),
    {SPLAT(densify_grad_thresh, REAL, "0.0008"), RANGE(0, 1e6), .needs = BY_GRADIENTS,
     .help = "A splat grows when the mean gradient of its place on the screen is above this."},
    FEW_PHOTOS_SETTING(BY_GRADIENTS),
    {SPLAT(densify_reference_size, INTEGER, "0"), RANGE(0, 1e6), .needs = BY_GRADIENTS,
     .help = "That threshold is for photos of this many pixels each way, and falls in proportion "
             "for larger ones, which show finer detail. With 0, it is the same for all."},
    {SPLAT(densify_size_thresh, REAL, "0.01"), RANGE(0, 1e6), .needs = BY_GRADIENTS,
     .help = "A growing splat is duplicated up to this size in scene radii, and split above it."},
    {SPLAT(split_screen_size, REAL, "0.05"), RANGE(0, 1e6),
     .needs = BY_GRADIENTS " stop_screen_size_at!=0",
     .help = "A splat is split when its radius exceeds this share of a picture's longer side."},
    {SPLAT(split_shrink, REAL, "1.6"), RANGE(1, 10), .needs = BY_GRADIENTS,
     .help = "The two halves of a split are smaller by this factor."},
    {SPLAT(cull_alpha_thresh, REAL, "0.1"), RANGE(0, 1),
     .help = "Splats of lower opacity are culled."},
    {SPLAT(stop_cull_at, INTEGER, "0"), STEPS_FROM(0), .flags = SETTING_FIXED,
     .needs = BY_GRADIENTS " stop_split_at!=0",
     .help =
         "From stop_split_at until this schedule step, each epoch ends by culling the splats that "
         "add least to the photos, as long as the model has more splats than a photo has pixels."},
    {SPLAT(cull_grad_thresh, REAL, "0.0015"), RANGE(0, 1e6),
     .needs = BY_GRADIENTS " stop_cull_at!=0",
     .help = "A splat is culled then if its gradients, added in quadrature over the photos and "
             "times the root of its opacity, are below a threshold that rises from zero to this. "
             "Raise it for a smaller model. An epoch culls little more than a fifth."},
    {SPLAT(cull_scale_thresh, REAL, "0.5"), RANGE(0, 1e6), .needs = RESETS,
     .help = "After the first opacity reset, splats larger than this many scene radii are culled."},
    {SPLAT(cull_screen_size, REAL, "0.15"), RANGE(0, 1e6),
     .needs = RESETS " stop_screen_size_at!=0",
     .help = "After the first opacity reset, a splat is culled when its radius exceeds this share "
             "of a picture's longer side."},
    {SPLAT(stop_screen_size_at, INTEGER, "4000"), STEPS_FROM(0), .needs = BY_GRADIENTS,
     .help = "The schedule step at which split_screen_size and cull_screen_size stop applying."},
    {SPLAT(reset_alpha_every, INTEGER, "30"), STEPS_FROM(0), .needs = BY_GRADIENTS,
     .help = "Every this many refinements, opacities are lowered to twice cull_alpha_thresh; with "
             "0, never."},
    {SPLAT(rest_after_reset, FLAG, "true"), .needs = RESETS,
     .help = "Reset opacities at step 0 too, unless they come from init_file; and after each reset "
             "put off refinement until every photo has been seen again, or for half the time to "
             "the next if that is shorter."},
    {SPLAT(mcmc_growth, REAL, "0.05"), RANGE(0, 2), .needs = "strategy=mcmc",
     .help = "What each refinement of the mcmc strategy adds, as a share of the splats."},
    {SPLAT(mcmc_cap, INTEGER, "1000000"), RANGE(1, STATE_MAX_ROWS),
     .needs = "strategy=mcmc max_gs_num=0", .help = "Where that ends, unless max_gs_num is set."},
    {SPLAT(noise_lr, REAL, "500000"), LEARNING_RATE, .needs = "strategy=mcmc",
     .help = "How hard the mcmc strategy shakes faint splats, against the positions' rate."},
    {SPLAT(mcmc_opacity_reg, REAL, "0.01"), RANGE(0, 1e6), .needs = "strategy=mcmc",
     .help = "The weight of the mean opacity in the mcmc strategy's loss."},
    {SPLAT(mcmc_scale_reg, REAL, "0.01"), RANGE(0, 1e6), .needs = "strategy=mcmc",
     .help = "The weight of the mean size, in scene radii, in that loss."},

    {SPLAT(means_lr, REAL, "0.00016"), LEARNING_RATE,
     .help = "The first learning rate of positions, in scene radii."},
    {SPLAT(means_lr_final, REAL, "1.6e-06"), LEARNING_RATE,
     .help = "Their last learning rate; the fall is exponential."},
    {SPLAT(means_lr_by_distance, FLAG, "false"), .flags = SETTING_FIXED,
     .help = "Those rates are in each splat's distance from the nearest photo that shows it, so "
             "that all splats move at one pace on the screen."},
    {SPLAT(features_dc_lr, REAL, "0.0025"), LEARNING_RATE,
     .help = "The learning rate of base colours."},
    {SPLAT(features_rest_lr, REAL, "0.000125"), LEARNING_RATE, .needs = "sh_degree!=0",
     .help = "The learning rate of the higher spherical harmonics."},
    {SPLAT(opacities_lr, REAL, "0.05"), LEARNING_RATE,
     .help = "The learning rate of opacities, as logits."},
    {SPLAT(scales_lr, REAL, "0.005"), LEARNING_RATE,
     .help = "The learning rate of sizes, as logarithms."},
    {SPLAT(quats_lr, REAL, "0.001"), LEARNING_RATE, .help = "The learning rate of rotations."},
    ADAM_SETTINGS("splats"),
    {SPLAT(sh_moments, CHOICE, "full"), .choices = "full|shared", .flags = SETTING_FIXED,
     .help = "With shared, the higher harmonics have no momentum and borrow the base colour's "
             "second moment, which halves the memory of a splat."},
    {SPLAT(sh_decay, REAL, "0"), RANGE(0, 1), .needs = "sh_moments=shared",
     .help = "The share of its higher harmonics that a splat loses at each update, so that colour "
             "varies with the view only as far as the photos insist."},
    {SPLAT(bound_colours, FLAG, "false"), .needs = "sh_moments=shared",
     .help = "Keep harmonics within what every file format can hold."},

    CORRECTION_SETTINGS(gaussian_settings),
};

const setting_section splat_section = {
    "splat",
    "Gaussian splats. A scene radius is how far the training cameras spread from their middle.",
    settings_table, COUNT_OF(settings_table)};

/* The presets. The defaults of the settings are splatfacto's, scaled to the run. */

/* docs/splats.md says what each part is for. */
/* clang-format off */
#define OWN_RECIPE \
    "splat.init_opacity=0.25", \
    "splat.num_random=25000", \
    "splat.extra_points=25000", \
    "splat.init_flat=true", \
    "splat.filter_3d=0.0625", \
    "splat.max_thickness=0.75", \
    "splat.max_screen_size=0.18", \
    \
    "splat.resolution_schedule=5000", \
    "splat.pixel_stride=2", \
    "splat.sh_degree_interval=1000", \
    "splat.ssim_lambda=0.35", \
    "splat.l2_lambda=6", \
    "splat.robust_loss=true", \
    "splat.depth_lambda=0.1", \
    "splat.gradient_cutoff=0.01", \
    "splat.alpha_cutoff=0.05", \
    "splat.dropout=0.25", \
    "splat.sh_decay=0.003", \
    "splat.bound_colours=true", \
    "splat.opacity_reg=0.002", \
    \
    "splat.warmup_length=1000", \
    "splat.refine_every=70", \
    "splat.stop_split_at=23000", \
    "splat.stop_cull_at=20000", \
    "splat.max_growth=0.25", \
    "splat.densify_grad_thresh=0.001", \
    "splat.few_photos=5", \
    "splat.densify_reference_size=400", \
    "splat.densify_size_thresh=0", \
    "splat.split_mode=long_axis", \
    "splat.stop_screen_size_at=0", \
    "splat.reset_alpha_every=0", \
    "splat.opacity_decay=0.01", \
    "splat.opacity_decay_photos=100", \
    "splat.cull_alpha_thresh=0.04", \
    \
    "splat.means_lr=0.0006", \
    "splat.means_lr_by_distance=true", \
    "splat.means_lr_final=0.00015", \
    "splat.features_dc_lr=0.017", \
    "splat.features_rest_lr=0.0025", \
    "splat.opacities_lr=0.09", \
    "splat.scales_lr=0.04", \
    "splat.quats_lr=0.02", \
    "splat.adam_beta1=0.8", \
    "splat.adam_beta2=0.975", \
    "splat.settle_after=650", \
    "splat.settle_photos=100", \
    "splat.anneal_from=25000", \
    "splat.anneal_to=0.05", \
    "splat.spatial_order=true", \
    "splat.sparse_adam=true", \
    "splat.sh_moments=shared", \
    OWN_IMAGING("splat"), \
    CORRECTIONS_FOR_SHORT_RUNS("splat")
/* clang-format on */

/* Others' recipes count plain steps. The order of splats in memory is no part of them. */
#define PLAIN_STEPS "splat.scale_schedule=false", "splat.spatial_order=true"

const method_preset splat_presets[] = {
    OWN_PRESET("default", 3000, OWN_RECIPE, "splat.resolution_schedule=4000",
               "splat.stop_split_at=14000"),
    OWN_PRESET("draft", 1000, OWN_RECIPE, "splat.refine_every=50", "splat.max_growth=0.1",
               "splat.opacity_decay=0.005", "splat.densify_grad_thresh=0.0015"),
    OWN_PRESET("best", 8000, OWN_RECIPE, "splat.pixel_stride=1", "splat.refine_every=140",
               "splat.densify_grad_thresh=0.0007", "splat.opacity_decay=0.007",
               "splat.sh_decay=0.0015", "splat.features_rest_lr=0.0015",
               "splat.resolution_schedule=3000"),
    OWN_PRESET("surface", 2400, OWN_RECIPE, "splat.pixel_stride=1", "splat.filter_3d=0.01",
               "splat.max_thickness=0.1", "splat.normal_lambda=0.05",
               "splat.multi_view_lambda=0.15"),
    METHOD_PRESET("splatfacto", PLAIN_STEPS),
    METHOD_PRESET("splatfacto-big", PLAIN_STEPS, "splat.cull_alpha_thresh=0.005",
                  "splat.densify_grad_thresh=0.0005"),
    METHOD_PRESET("splatfacto-mcmc", PLAIN_STEPS, "splat.strategy=mcmc",
                  "splat.cull_alpha_thresh=0.005", "splat.stop_split_at=25000"),
    METHOD_PRESET("inria", PLAIN_STEPS, "eval.protocol=inria", "splat.scene_scale=inria",
                  "splat.num_downscales=0", "splat.background_color=black",
                  "splat.ssim_padding=zeros", "splat.use_absgrad=false",
                  "splat.densify_grad_thresh=0.0002", "splat.cull_alpha_thresh=0.005",
                  "splat.cull_scale_thresh=0.1", "splat.stop_screen_size_at=0",
                  "splat.rest_after_reset=false"),
    {0},
};
