/* What the methods that train Gaussian splats have in common: settings, schedule and growth. */
#ifndef MOTE_METHODS_GAUSSIANS_H
#define MOTE_METHODS_GAUSSIANS_H

#include "methods/schedule.h"
#include "raster/raster.h"

/* The first member of a method's settings, so that the rows below serve each method's table. */
typedef struct gaussian_settings {
    double near_plane, max_screen_size;
    int64_t num_random, extra_points;
    bool scale_schedule;
    int64_t schedule_steps, num_downscales, resolution_schedule, pixel_stride;

    int background_color, ssim_padding;
    double ssim_lambda, l2_lambda, opacity_reg, gradient_cutoff, alpha_cutoff, dropout;
    bool robust_loss;

    int64_t refine_every, few_photos;
    bool use_absgrad;
    double max_growth;

    double adam_beta1, adam_beta2, adam_eps;
    int64_t settle_after, settle_photos, anneal_from;
    double anneal_to;
    bool sparse_adam;

    correction_settings corrections;
} gaussian_settings;

#define GAUSSIAN(field, kind, default_text) SETTING(gaussian_settings, field, kind, default_text)
#define STEPS_FROM(least) RANGE(least, 1e9)
#define LEARNING_RATE RANGE(0, 1e38)

/* clang-format off */
#define NEAR_PLANE_SETTING \
    {GAUSSIAN(near_plane, REAL, "0.01"), RANGE(1e-6, 10), .flags = SETTING_FIXED, \
     .help = "Splats nearer to a camera than this many scene radii are not drawn."}

#define MAX_SCREEN_SIZE_SETTING \
    {GAUSSIAN(max_screen_size, REAL, "0"), RANGE(0, 100), .flags = SETTING_FIXED, \
     .help = "No splat's standard deviation exceeds this share of the longer side of the photo " \
             "that is nearest to it. The method splat also bounds it from the cameras' path, " \
             "and halves the bound above 0.45 scene radii. With 0, there is none."}

#define EXTRA_POINTS_SETTING \
    {GAUSSIAN(extra_points, INTEGER, "0"), RANGE(0, 1e8), .flags = SETTING_FIXED, \
     .help = "The most points to find by matching photos, and add to those that the dataset has. " \
             "Small photos give fewer: one for each hundred pixels."}

#define SCHEDULE_SETTINGS(steps, downscales, doubling_interval) \
    {GAUSSIAN(scale_schedule, FLAG, "true"), \
     .help = "Stretch schedule_steps over the run, whatever its length. Settings given in " \
             "schedule steps then follow the run's progress; otherwise they count plain steps."}, \
    {GAUSSIAN(schedule_steps, INTEGER, steps), STEPS_FROM(1), \
     .help = "The length of the schedule, over which learning rates fall to their final ones."}, \
    {GAUSSIAN(num_downscales, INTEGER, downscales), RANGE(0, 8), \
     .help = "Training starts on photos halved this many times."}, \
    {GAUSSIAN(resolution_schedule, INTEGER, doubling_interval), STEPS_FROM(1), \
     .needs = "num_downscales!=0", .help = "Schedule steps between doublings of the photos' size."}, \
    {GAUSSIAN(pixel_stride, INTEGER, "1"), RANGE(1, 4), \
     .help = "Once photos are at full size, and for the first 85% of the schedule, a step draws " \
             "only one of this many pixels each way, and all take turns. It draws at least 20,000, " \
             "and one for every four of the model's rows."}

#define LOSS_SETTINGS(background, padding) \
    {GAUSSIAN(background_color, CHOICE, background), .choices = BACKGROUND_NAMES, \
     .help = "What lies behind the splats, and behind transparent photos, in training."}, \
    {GAUSSIAN(ssim_lambda, REAL, "0.2"), RANGE(0, 1), \
     .help = "SSIM's share of the loss; L1 has the rest."}, \
    {GAUSSIAN(l2_lambda, REAL, "0"), RANGE(0, 100), \
     .help = "The weight with which the mean squared error is added to the loss."}, \
    {GAUSSIAN(ssim_padding, CHOICE, padding), .choices = "none|zeros", .needs = "ssim_lambda!=0", \
     .help = "Whether the loss takes only SSIM windows that lie within the picture, or pads it."}, \
    ROBUST_LOSS_SETTING(gaussian_settings, 0)

#define OPACITY_REG_SETTING \
    {GAUSSIAN(opacity_reg, REAL, "0"), RANGE(0, 1e6), \
     .help = "The weight in the loss of the mean opacity, so that idle splats fade away."}

#define CUTOFF_SETTINGS \
    {GAUSSIAN(gradient_cutoff, REAL, "0"), RANGE(0, 0.5), \
     .help = "A pixel passes no gradient to the splats that it reaches with this transmittance " \
             "or less. The picture stays exact."}, \
    {GAUSSIAN(alpha_cutoff, REAL, "0"), RANGE(0, 0.5), \
     .help = "For the first 85% of the schedule, a splat is drawn only about as far as its alpha " \
             "reaches this, which saves time. With 0, every picture is exact."}

#define DROPOUT_SETTING \
    {GAUSSIAN(dropout, REAL, "0"), RANGE(0, 0.9), \
     .help = "The share of splats that each step hides, which keeps them from fitting the photos " \
             "in ways that fail elsewhere. It is less where over six photos see a typical " \
             "place, and falls to nothing at the end."}

#define REFINE_EVERY_SETTING \
    {GAUSSIAN(refine_every, INTEGER, "100"), STEPS_FROM(1), \
     .help = "Steps between refinements, which grow and prune the model."}

#define FEW_PHOTOS_SETTING(condition) \
    {GAUSSIAN(few_photos, INTEGER, "0"), RANGE(0, 1000), .needs = (condition), \
     .help = "What only this many photos see needs twice the gradient to grow, and what half as " \
             "many see, five times: its detail could not be placed in depth."}

#define ABSGRAD_SETTING(default_text, condition) \
    {GAUSSIAN(use_absgrad, FLAG, default_text), .needs = (condition), \
     .help = "Decide growth by the sum of each pixel's absolute gradient, not by the signed sum."}

#define ADAM_SETTINGS(rows) \
    {GAUSSIAN(adam_beta1, REAL, "0.9"), RANGE(0, 0.9999), \
     .help = "The decay of Adam's first moments."}, \
    {GAUSSIAN(adam_beta2, REAL, "0.999"), RANGE(0, 0.99999), \
     .help = "The decay of Adam's second moments."}, \
    {GAUSSIAN(adam_eps, REAL, "1e-15"), RANGE(1e-15, 1), \
     .help = "What Adam adds to its denominator."}, \
    {GAUSSIAN(settle_after, INTEGER, "0"), STEPS_FROM(0), \
     .help = "After this many steps, the model's learning rates fall as one over the root of the " \
             "step; with 0, they do not."}, \
    {GAUSSIAN(settle_photos, INTEGER, "0"), RANGE(0, 1e9), .needs = "settle_after!=0", \
     .help = "With more training photos than this, that comes later in proportion, since each " \
             "part of the model is seen less often. With 0, it is the same for all."}, \
    {GAUSSIAN(anneal_from, INTEGER, "0"), STEPS_FROM(0), .needs = "anneal_to!=1", \
     .help = "The schedule step from which the model's learning rates fall in a straight line."}, \
    {GAUSSIAN(anneal_to, REAL, "1"), RANGE(0, 1), \
     .help = "The share of them that this leaves at the end; with 1, they do not fall."}, \
    {GAUSSIAN(sparse_adam, FLAG, "false"), .help = "Update only the " rows " that a step draws."}
/* clang-format on */

step_settings gaussian_step_settings(const gaussian_settings *settings);

typedef struct gaussian_schedule {
    int64_t now;       /* in schedule steps */
    double fraction;   /* of the schedule, which may pass one */
    double rate_scale; /* what every learning rate is multiplied by */
    adam_rates adam;
} gaussian_schedule;

gaussian_schedule gaussian_schedule_at(const gaussian_settings *settings,
                                       const training_step *step);

/* The bound on a splat's size in a camera's pixels, or zero. */
static inline double gaussian_max_pixels(const gaussian_settings *settings, const camera *cam)
{
    return settings->max_screen_size * (cam->width > cam->height ? cam->width : cam->height);
}

/* How many of the views between two refinements show what only few_photos photos see. */
double gaussian_few_views(const gaussian_settings *settings, const training_step *step);

/* No step, as when a model is only drawn, hides nothing. */
dropout_rule gaussian_dropout(const gaussian_settings *settings, const training_step *step);

/* Likewise, that gives zero. */
double gaussian_alpha_cutoff(const gaussian_settings *settings, const training_step *step);

/* Fills the screen sums from the host's loss. */
void gaussian_blend_backward(method_host *host, raster *rast, const gaussian_settings *settings,
                             bool gathers_stats);
/* Larger photos than `reference_size` each way scale the gradient up, unless that is zero. */
screen_metric gaussian_screen_metric(const gaussian_settings *settings, int64_t reference_size,
                                     const training_step *step, const planes *picture);

/* The most rows that a step's refinement may leave, if each adds at most the share `growth`. */
uint64_t gaussian_growth_limit(const gaussian_settings *settings, const training_step *step,
                               uint32_t rows, double growth);
/* `cap_setting` is the one that set the cap, or NULL if the memory budget did. */
void gaussian_report_cap(const method_host *host, const training_step *step, uint32_t cap,
                         const char *cap_setting);
/* The dataset's points, and then those found in its photos and depth maps. Free them. */
dataset_point *gaussian_starting_points(method_host *host, const gaussian_settings *settings,
                                        const dataset *data, photo_cache *photos, uint64_t seed,
                                        size_t *count, mote_error *err);

#endif
