/* The settings of imaging.h, as rows for a method's table. Those that it leaves out are zero. */
#ifndef MOTE_IMAGING_SETTINGS_H
#define MOTE_IMAGING_SETTINGS_H

#include "cl/imaging/bilateral_layout.h"
#include "config/setting.h"

enum camera_optimizer {
    CAMERA_OPTIMIZER_OFF,
    CAMERA_OPTIMIZER_SO3XR3,
    CAMERA_OPTIMIZER_SE3,
};

enum sky_choice {
    SKY_OFF,
    SKY_ON,
};

typedef struct correction_settings {
    int sky;
    double haze_lambda;

    int camera_optimizer;
    double camera_opt_lr, camera_opt_lr_final;
    int64_t camera_opt_warmup;
    int64_t camera_opt_from, camera_opt_every;
    double trans_l2_penalty, rot_l2_penalty;

    bool use_bilateral_grid;
    int64_t grid_shape_x, grid_shape_y, grid_shape_w;
    double bilateral_grid_lr, bilateral_grid_lr_final;
    int64_t bilateral_grid_warmup;
    double bilateral_grid_tv;

    bool learn_exposure, predict_exposure, learn_vignetting;
    double exposure_lr;
    int64_t code_size;
    double code_lr;

    bool sparse_corrections;
    double correction_beta1, correction_beta2, correction_eps;
} correction_settings;

static inline bool corrects_rays(const correction_settings *settings)
{
    return settings->camera_optimizer != CAMERA_OPTIMIZER_OFF || settings->learn_exposure ||
           settings->learn_vignetting;
}

#define CORRECTION(owner, field, kind, default_text)                                      \
    .name = #field, .offset = offsetof(owner, corrections.field), .type = SETTING_##kind, \
    .fallback = (default_text)

#define ANY_CORRECTION "camera_optimizer!=off|use_bilateral_grid=true"

/* `owner` is the section's struct, which has a correction_settings named `corrections`. */
/* clang-format off */
#define CAMERA_OPTIMIZER_SETTING(owner) \
    {CORRECTION(owner, camera_optimizer, CHOICE, "off"), .choices = "off|SO3xR3|SE3", \
     .flags = SETTING_FIXED, \
     .help = "Refine each training photo's pose: by a rotation and a translation, apart or " \
             "as one motion in SE(3)."}

#define IMAGING_SETTINGS(owner) \
    {CORRECTION(owner, sky, CHOICE, "off"), .choices = "off|on", \
     .flags = SETTING_FIXED | SETTING_AUTO, \
     .help = "Model the sky apart from the scene, and keep the scene out of it. With auto, on if " \
             "the photos show open sky."}, \
    {CORRECTION(owner, learn_exposure, FLAG, "false"), .flags = SETTING_FIXED, \
     .help = "Learn each training photo's exposure and white balance, as a gain for each channel, " \
             "and keep them out of the scene."}, \
    {CORRECTION(owner, predict_exposure, FLAG, "false"), .flags = SETTING_FIXED, \
     .needs = "learn_exposure=true", \
     .help = "As far as exposure drifts from photo to photo, score a held-out one at that of the " \
             "training photos before and after it. Otherwise at the mean."}, \
    {CORRECTION(owner, learn_vignetting, FLAG, "false"), .flags = SETTING_FIXED, \
     .help = "Learn how each lens darkens towards the corners, and keep that out of the scene."}

/* For mote's own presets. */
#define OWN_IMAGING(section) \
    (section ".sky=auto"), \
    (section ".learn_exposure=true"), \
    (section ".predict_exposure=true"), \
    (section ".learn_vignetting=true")

/* For a method that trains on rays. It sets the three of Adam itself. */
#define RAY_CORRECTION_SETTINGS(owner) \
    IMAGING_SETTINGS(owner), \
    CAMERA_OPTIMIZER_SETTING(owner), \
    {CORRECTION(owner, camera_opt_lr, REAL, "0.001"), RANGE(0, 1), \
     .needs = "camera_optimizer!=off", \
     .help = "The first learning rate of poses, in radians and scene radii."}, \
    {CORRECTION(owner, camera_opt_from, INTEGER, "128"), RANGE(0, 1e9), \
     .needs = "camera_optimizer!=off", \
     .help = "The plain step from which poses are refined. Before it, the scene is fog."}, \
    {CORRECTION(owner, camera_opt_every, INTEGER, "16"), RANGE(1, 1024), \
     .needs = "camera_optimizer!=off", \
     .help = "The steps over which a photo's gradient is gathered before its pose moves."}, \
    {CORRECTION(owner, exposure_lr, REAL, "0.002"), RANGE(0, 1), .needs = "learn_exposure=true", \
     .help = "The first learning rate of the gains' logarithms."}

/* For a method that trains on whole pictures. The defaults are splatfacto's. */
#define CORRECTION_SETTINGS(owner) \
    IMAGING_SETTINGS(owner), \
    {CORRECTION(owner, haze_lambda, REAL, "0.3"), RANGE(0, 10), .needs = "sky!=off", \
     .help = "The weight in the loss of the scene's alpha, where a photo shows sky."}, \
    CAMERA_OPTIMIZER_SETTING(owner), \
    {CORRECTION(owner, camera_opt_lr, REAL, "0.0001"), RANGE(0, 1), \
     .needs = "camera_optimizer!=off", \
     .help = "The highest learning rate of poses, in radians and scene radii."}, \
    {CORRECTION(owner, camera_opt_lr_final, REAL, "5e-07"), RANGE(0, 1), \
     .needs = "camera_optimizer!=off", \
     .help = "Their last learning rate; the fall is exponential."}, \
    {CORRECTION(owner, camera_opt_warmup, INTEGER, "1000"), RANGE(0, 1e9), \
     .needs = "camera_optimizer!=off", \
     .help = "Schedule steps over which that rate first rises from zero."}, \
    {CORRECTION(owner, trans_l2_penalty, REAL, "0.01"), RANGE(0, 1e6), \
     .needs = "camera_optimizer!=off", \
     .help = "The weight in the loss of the mean distance that cameras are moved."}, \
    {CORRECTION(owner, rot_l2_penalty, REAL, "0.001"), RANGE(0, 1e6), \
     .needs = "camera_optimizer!=off", \
     .help = "The weight in the loss of the mean angle that cameras are rotated."}, \
    \
    {CORRECTION(owner, use_bilateral_grid, FLAG, "false"), .flags = SETTING_FIXED, \
     .help = "Learn colour changes that vary within each training photo, and keep them out of " \
             "the scene."}, \
    {CORRECTION(owner, grid_shape_x, INTEGER, "16"), RANGE(2, GRID_MAX_SIDE), \
     .flags = SETTING_FIXED, .needs = "use_bilateral_grid=true", \
     .help = "A bilateral grid's nodes across its photo."}, \
    {CORRECTION(owner, grid_shape_y, INTEGER, "16"), RANGE(2, GRID_MAX_SIDE), \
     .flags = SETTING_FIXED, .needs = "use_bilateral_grid=true", \
     .help = "Its nodes down the photo."}, \
    {CORRECTION(owner, grid_shape_w, INTEGER, "8"), RANGE(2, GRID_MAX_LEVELS), \
     .flags = SETTING_FIXED, .needs = "use_bilateral_grid=true", \
     .help = "Its nodes from black to white."}, \
    {CORRECTION(owner, bilateral_grid_lr, REAL, "0.002"), RANGE(0, 1), \
     .needs = "use_bilateral_grid=true", \
     .help = "The highest learning rate of bilateral grids."}, \
    {CORRECTION(owner, bilateral_grid_lr_final, REAL, "0.0001"), RANGE(0, 1), \
     .needs = "use_bilateral_grid=true", \
     .help = "Their last learning rate; the fall is exponential."}, \
    {CORRECTION(owner, bilateral_grid_warmup, INTEGER, "1000"), RANGE(0, 1e9), \
     .needs = "use_bilateral_grid=true", \
     .help = "Schedule steps over which that rate first rises from zero."}, \
    {CORRECTION(owner, bilateral_grid_tv, REAL, "10"), RANGE(0, 1e6), \
     .needs = "use_bilateral_grid=true", \
     .help = "The weight in the loss of the mean squared difference between neighbouring nodes."}, \
    \
    {CORRECTION(owner, sparse_corrections, FLAG, "false"), .flags = SETTING_FIXED, \
     .needs = ANY_CORRECTION, \
     .help = "Update only the pose and grid of each step's photo, and hold the mean of all " \
             "photos' corrections at zero. Otherwise every step updates them all."}, \
    {CORRECTION(owner, correction_beta1, REAL, "0.9"), RANGE(0, 0.9999), \
     .needs = ANY_CORRECTION, \
     .help = "The decay of Adam's first moments, for poses and grids."}, \
    {CORRECTION(owner, correction_beta2, REAL, "0.999"), RANGE(0, 0.99999), \
     .needs = ANY_CORRECTION, \
     .help = "The decay of its second moments."}, \
    {CORRECTION(owner, correction_eps, REAL, "1e-15"), RANGE(1e-15, 1), \
     .needs = ANY_CORRECTION, \
     .help = "What it adds to its denominator."}

/* For the preset of a run that sees each photo a few dozen times. It turns no correction on. */
#define CORRECTIONS_FOR_SHORT_RUNS(section) \
    (section ".sparse_corrections=true"), \
    (section ".correction_beta1=0.5"), \
    (section ".correction_beta2=0.9"), \
    (section ".camera_opt_lr=0.004"), \
    (section ".camera_opt_lr_final=0.0003"), \
    (section ".camera_opt_warmup=8000"), \
    (section ".grid_shape_x=8"), \
    (section ".grid_shape_y=8"), \
    (section ".grid_shape_w=4"), \
    (section ".bilateral_grid_lr=0.01"), \
    (section ".bilateral_grid_lr_final=0.0005"), \
    (section ".bilateral_grid_tv=100")
/* clang-format on */

#endif
