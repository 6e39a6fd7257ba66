/* The splat method's settings, presets and schedule. Names follow nerfstudio's splatfacto. */
#ifndef MOTE_METHODS_SPLAT_SETTINGS_H
#define MOTE_METHODS_SPLAT_SETTINGS_H

#include "methods/gaussians.h"

enum rasterize_mode {
    RASTERIZE_CLASSIC,
    RASTERIZE_ANTIALIASED,
};

enum scene_scale {
    SCALE_NERFSTUDIO,
    SCALE_INRIA,
};

enum growth_strategy {
    STRATEGY_DEFAULT,
    STRATEGY_MCMC,
};

enum split_mode {
    SPLIT_SAMPLED,
    SPLIT_LONG_AXIS,
};

enum sh_moments {
    SH_MOMENTS_FULL,
    SH_MOMENTS_SHARED,
};

typedef struct splat_settings {
    gaussian_settings common; /* must come first */

    int64_t sh_degree;
    int64_t max_gs_num;
    double filter_size, filter_3d, max_thickness;
    int rasterize_mode, scene_scale;

    const char *init_file, *init_file_hash;
    double random_scale;
    double init_opacity;
    bool random_init, init_flat;
    bool has_init_file; /* derived */

    int64_t sh_degree_interval;
    double sh_decay;
    bool bound_colours;

    double depth_lambda, normal_lambda, multi_view_lambda;
    int64_t surface_from;

    double max_gauss_ratio, scale_reg_weight;
    int64_t scale_reg_every;
    bool use_scale_regularization;

    bool spatial_order, rest_after_reset;
    int strategy, split_mode;
    int64_t warmup_length, stop_split_at, stop_cull_at;
    double densify_grad_thresh, densify_size_thresh;
    int64_t densify_reference_size;
    double split_screen_size, split_shrink;
    double cull_alpha_thresh, cull_scale_thresh, cull_screen_size, cull_grad_thresh;
    int64_t stop_screen_size_at;
    int64_t reset_alpha_every;
    double opacity_decay;
    int64_t opacity_decay_photos;
    int64_t mcmc_cap;
    double mcmc_growth, noise_lr, mcmc_opacity_reg, mcmc_scale_reg;

    double means_lr, means_lr_final;
    bool means_lr_by_distance;
    double features_dc_lr, features_rest_lr;
    double opacities_lr, scales_lr, quats_lr;
    int sh_moments;
} splat_settings;

extern const setting_section splat_section;
extern const method_preset splat_presets[];

/* What the settings ask of one step. */
typedef struct splat_schedule {
    gaussian_schedule common;
    uint32_t sh_degree;
    double means_lr;      /* in scene radii */
    double opacity_decay; /* at a refinement */
    bool penalises_ratio;
    bool gathers_stats;
    /* These follow the step's update. */
    bool refines, resets_opacity;
    double
        cull_gradient; /* the threshold, if the step ends a pass that is culled by it; else zero */
    bool culls_large, uses_screen_size;
} splat_schedule;

/* The views between two cullings by gradient: whole epochs, so that every photo has had its say. */
int64_t splat_culling_period(const splat_settings *settings, const training_step *step);

splat_schedule splat_schedule_at(const splat_settings *settings, const training_step *step);

#endif
