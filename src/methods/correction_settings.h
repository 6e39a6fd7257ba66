/* The settings of corrections.h, as rows for a method's table. Names follow nerfstudio's. */
#ifndef MOTE_METHODS_CORRECTION_SETTINGS_H
#define MOTE_METHODS_CORRECTION_SETTINGS_H

#include "config/setting.h"

enum camera_optimizer {
    CAMERA_OPTIMIZER_OFF,
    CAMERA_OPTIMIZER_SO3XR3,
    CAMERA_OPTIMIZER_SE3,
};

typedef struct correction_settings {
    int camera_optimizer;
    bool use_bilateral_grid;
} correction_settings;

#define CORRECTION(owner, field, kind, default_text)                                      \
    .name = #field, .offset = offsetof(owner, corrections.field), .type = SETTING_##kind, \
    .fallback = (default_text)

/* `owner` is the section's struct, which has a correction_settings named `corrections`. */
/* clang-format off */
#define CORRECTION_SETTINGS(owner)                                                                 \
    {CORRECTION(owner, camera_optimizer, CHOICE, "off"), .choices = "off|SO3xR3|SE3",              \
     .flags = SETTING_FIXED, .help = "Refine the pose of each training photo."},                   \
    {CORRECTION(owner, use_bilateral_grid, FLAG, "false"), .flags = SETTING_FIXED,                 \
     .help = "Learn each training photo's exposure and colour, apart from the scene."}
/* clang-format on */

#endif
