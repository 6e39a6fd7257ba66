#include "methods/splat/settings.h"

#include "base/alloc.h"
#include "formats/splat_file.h"

#define SPLAT(field, kind, default_text) SETTING(splat_settings, field, kind, default_text)
#define STEPS_FROM(least) RANGE(least, 1e9)
#define LEARNING_RATE RANGE(0, 1e38)

static const setting settings_table[] = {
    {SPLAT(sh_degree, INTEGER, "3"), RANGE(0, SPLAT_MAX_SH_DEGREE), .flags = SETTING_FIXED,
     .help = "The degree of the spherical harmonics that make colour depend on the view."},
    {SPLAT(max_gs_num, INTEGER, "0"), RANGE(0, STATE_MAX_ROWS),
     .help = "The most splats that growth may reach; with 0, only the memory budget limits it."},
    {SPLAT(near_plane, REAL, "0.01"), RANGE(1e-6, 10), .flags = SETTING_FIXED,
     .help = "Splats nearer to a camera than this many scene radii are not drawn."},

    {SPLAT(random_init, FLAG, "false"), .flags = SETTING_FIXED,
     .help = "Start from random points in a cube, ignoring the dataset's points."},
    {SPLAT(num_random, INTEGER, "50000"), RANGE(1, 1e8), .flags = SETTING_FIXED,
     .help = "How many splats to start with when the dataset has no points, or with random_init."},
    {SPLAT(random_scale, REAL, "10"), RANGE(1e-6, 1e6), .flags = SETTING_FIXED,
     .help = "The side of random_init's cube, in scene radii."},
    {SPLAT(init_opacity, REAL, "0.1"), RANGE(0.004, 0.999), .flags = SETTING_FIXED,
     .help = "The opacity that splats start with."},

    {SPLAT(scale_schedule, FLAG, "true"),
     .help = "Stretch schedule_steps over the run, whatever its length. Settings given in schedule "
             "steps then follow the run's progress; otherwise they count plain steps."},
    {SPLAT(schedule_steps, INTEGER, "30000"), STEPS_FROM(1),
     .help = "The length of the schedule, over which means_lr falls to means_lr_final."},
    {SPLAT(num_downscales, INTEGER, "2"), RANGE(0, 8),
     .help = "Training starts on photos halved this many times."},
    {SPLAT(resolution_schedule, INTEGER, "3000"), STEPS_FROM(1),
     .help = "Schedule steps between doublings of the photos' size."},
    {SPLAT(sh_degree_interval, INTEGER, "1000"), STEPS_FROM(0),
     .help =
         "Schedule steps between rises of the degree in use; with 0, all train from the start."},
    {SPLAT(background_color, CHOICE, "random"), .choices = "random|black|white",
     .help = "What lies behind the splats, and behind transparent photos, in training."},
    {SPLAT(ssim_lambda, REAL, "0.2"), RANGE(0, 1),
     .help = "SSIM's share of the loss; L1 has the rest."},

    {SPLAT(warmup_length, INTEGER, "500"), STEPS_FROM(0),
     .help = "Schedule steps before splats are first grown and culled."},
    {SPLAT(refine_every, INTEGER, "100"), STEPS_FROM(1),
     .help = "Steps between refinements, which grow and cull splats."},
    {SPLAT(stop_split_at, INTEGER, "15000"), STEPS_FROM(0),
     .help = "The schedule step at which refinement and opacity resets end."},
    {SPLAT(use_absgrad, FLAG, "true"),
     .help = "Judge growth by the sum of each pixel's absolute gradient, not by the signed sum."},
    {SPLAT(densify_grad_thresh, REAL, "0.0008"), RANGE(0, 1e6),
     .help = "A splat grows when the mean gradient of its place on the screen is above this."},
    {SPLAT(densify_size_thresh, REAL, "0.01"), RANGE(0, 1e6),
     .help = "A growing splat is duplicated up to this size in scene radii, and split above it."},
    {SPLAT(split_screen_size, REAL, "0.05"), RANGE(0, 1e6),
     .help = "A splat is split when its radius exceeds this share of a picture's longer side."},
    {SPLAT(split_shrink, REAL, "1.6"), RANGE(1, 10),
     .help = "The two halves of a split are smaller by this factor."},
    {SPLAT(cull_alpha_thresh, REAL, "0.1"), RANGE(0, 1),
     .help = "Splats of lower opacity are culled."},
    {SPLAT(cull_scale_thresh, REAL, "0.5"), RANGE(0, 1e6),
     .help = "After the first opacity reset, splats larger than this many scene radii are culled."},
    {SPLAT(cull_screen_size, REAL, "0.15"), RANGE(0, 1e6),
     .help = "After the first opacity reset, a splat is culled when its radius exceeds this share "
             "of a picture's longer side."},
    {SPLAT(stop_screen_size_at, INTEGER, "4000"), STEPS_FROM(0),
     .help = "The schedule step at which split_screen_size and cull_screen_size stop applying."},
    {SPLAT(reset_alpha_every, INTEGER, "30"), STEPS_FROM(0),
     .help = "Every this many refinements, opacities are lowered to twice cull_alpha_thresh; with "
             "0, never. Refinement then rests until every photo has been seen again, or for half "
             "the time to the next reset if that is shorter."},

    {SPLAT(means_lr, REAL, "0.00016"), LEARNING_RATE,
     .help = "The first learning rate of positions, in scene radii."},
    {SPLAT(means_lr_final, REAL, "1.6e-06"), LEARNING_RATE,
     .help = "Their last learning rate; the fall is exponential."},
    {SPLAT(features_dc_lr, REAL, "0.0025"), LEARNING_RATE,
     .help = "The learning rate of base colours."},
    {SPLAT(features_rest_lr, REAL, "0.000125"), LEARNING_RATE,
     .help = "The learning rate of the higher spherical harmonics."},
    {SPLAT(opacities_lr, REAL, "0.05"), LEARNING_RATE,
     .help = "The learning rate of opacities, as logits."},
    {SPLAT(scales_lr, REAL, "0.005"), LEARNING_RATE,
     .help = "The learning rate of sizes, as logarithms."},
    {SPLAT(quats_lr, REAL, "0.001"), LEARNING_RATE, .help = "The learning rate of rotations."},
    {SPLAT(adam_beta1, REAL, "0.9"), RANGE(0, 0.9999),
     .help = "The decay of Adam's first moments."},
    {SPLAT(adam_beta2, REAL, "0.999"), RANGE(0, 0.99999),
     .help = "The decay of Adam's second moments."},
    {SPLAT(adam_eps, REAL, "1e-15"), RANGE(1e-15, 1), .help = "What Adam adds to its denominator."},

    CORRECTION_SETTINGS(splat_settings),
};

const setting_section splat_section = {
    "splat",
    "Gaussian splats. A scene radius is how far the training cameras spread from their middle.",
    settings_table, COUNT_OF(settings_table)};

/* The defaults above are splatfacto's, but for being scaled to the run's length. */
const method_preset splat_presets[] = {
    {"default", (const char *const[]){NULL}},
    {"splatfacto", (const char *const[]){"splat.scale_schedule=false", NULL}},
    {NULL, NULL},
};
