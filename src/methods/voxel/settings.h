/* The settings of Plenoxels, and its recipes. */
#ifndef MOTE_METHODS_VOXEL_SETTINGS_H
#define MOTE_METHODS_VOXEL_SETTINGS_H

#include "methods/schedule.h"

enum {
    VOXEL_MAX_RESOLUTION = 2048,
    VOXEL_MAX_CASCADES = 8,
    /* Cells are numbered in 31 bits. */
    VOXEL_MAX_BLOCKS = 1 << 25,
    /* No one ray can touch more, at any settings. */
    VOXEL_LEAST_TOUCHES = 1 << 16,
};

typedef enum scene_kind {
    SCENE_OBJECT,
    SCENE_FORWARD,
    SCENE_360,
    SCENE_KINDS,
} scene_kind;

enum prune_choice {
    PRUNE_BY_WEIGHT,
    PRUNE_BY_DENSITY,
};

typedef struct voxel_settings {
    int scene;
    bool fine_objects, compact_model;
    double box_size, near_depth, cells_per_pixel;
    int64_t cascades, first_resolution, last_resolution, depth_resolution, stages, max_voxels;
    double first_density;
    int64_t start_points;
    int64_t sphere_layers, sphere_resolution;

    double step_size, sphere_step, near_plane, least_density, stop_transmittance;
    bool jitter, fill_gaps;
    int background_color;

    int prune_by;
    double prune_weight, prune_density, prune_transmittance, prune_pixels;
    int64_t dilations;

    int64_t batch_rays, batch_touches, photos_per_step;
    bool robust_loss;
    double tv_density, tv_colour, tv_share, tv_decay, sphere_tv_density, sphere_tv_colour;
    double sparsity_lambda, beta_lambda, distortion_lambda;

    int64_t schedule_steps, upsample_every, foreground_delay, lr_steps, density_warmup;
    bool scale_schedule, scale_density_lr;
    double density_lr, density_lr_final, colour_lr, colour_lr_final, harmonic_lr_share;
    double sphere_density_lr, sphere_density_lr_final, sphere_colour_lr, sphere_colour_lr_final;
    double rms_beta;

    correction_settings corrections;
} voxel_settings;

extern const setting_section voxel_section;
extern const method_preset voxel_presets[];

/* What "auto" stands for in each kind of scene, and then in an object with `fine_objects`. */
typedef struct scene_default {
    const char *name;
    const char *values[SCENE_KINDS + 1];
} scene_default;

/* Ended by a NULL name. */
extern const scene_default voxel_scene_defaults[];

#endif
