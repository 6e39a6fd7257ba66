/* The octree method's settings, presets and schedule. */
#ifndef MOTE_METHODS_OCTREE_SETTINGS_H
#define MOTE_METHODS_OCTREE_SETTINGS_H

#include "methods/gaussians.h"

enum {
    OCTREE_MAX_LEVELS = 24,
    MEAN_APPEARANCE = -1,
};

/* Each includes those before it. */
enum decoder_input {
    INPUT_IS_FEATURE,
    INPUT_HAS_DIRECTION,
    INPUT_HAS_DISTANCE,
};

enum level_mode {
    LEVELS_ROUND,
    LEVELS_FLOOR,
    LEVELS_CEIL,
    LEVELS_PROGRESSIVE,
    LEVELS_OFF,
};

typedef struct octree_settings {
    gaussian_settings common; /* must come first */

    int64_t feature_size, splats_per_anchor, hidden_width, colour_width, hidden_layers;
    int opacity_input, shape_input, colour_input;
    bool level_input, feature_bank;
    int64_t appearance_size, appearance;
    int mlp;
    double direction_gain;

    int64_t fork, levels, base_layer;
    double distance_quantile, cell_pixels, weed_share;
    int level_mode;
    int64_t max_anchors;

    double init_opacity, init_spread;

    int64_t coarse_steps;
    double coarse_factor, deeper_share, deeper_levels;
    double volume_reg;

    int64_t note_from, refine_from, refine_until;
    bool inherit_features;
    double grow_threshold, threshold_exponent, least_views;
    int64_t grow_reference_size;
    double bias_share, bias_step, prune_opacity, max_size;

    double offsets_lr, offsets_lr_final, feature_lr, scales_lr;
    double opacity_lr, opacity_lr_final, shape_lr, colour_lr, colour_lr_final;
    double bank_lr, bank_lr_final, appearance_lr, appearance_lr_final;
} octree_settings;

extern const setting_section octree_section;
extern const method_preset octree_presets[];

typedef enum network_id {
    OPACITY_NETWORK,
    SHAPE_NETWORK,
    COLOUR_NETWORK,
    BANK_NETWORK,
    NETWORK_COUNT
} network_id;

/* What the settings ask of one step. */
typedef struct octree_schedule {
    gaussian_schedule common;
    uint32_t top_level;
    double extra_levels;
    double offsets_rate, scales_rate, feature_rate, appearance_rate;
    double network_rates[NETWORK_COUNT];
    bool gathers_stats;
    bool refines; /* after the step's update */
} octree_schedule;

octree_schedule octree_schedule_at(const octree_settings *settings, uint32_t levels,
                                   const training_step *step);

#endif
