/* The settings of Instant-NGP, and its recipes. */
#ifndef MOTE_METHODS_NGP_SETTINGS_H
#define MOTE_METHODS_NGP_SETTINGS_H

#include "imaging/settings.h"
#include "methods/schedule.h"

enum {
    MEAN_CODE = -1
};

typedef struct ngp_settings {
    int aabb_scale; /* a choice, so the logarithm of its value */
    double cube_size;

    int64_t levels, log2_hashmap_size, base_resolution, max_resolution;
    int features_per_level; /* likewise */
    int64_t density_width, density_layers, density_outputs, colour_width, colour_layers;
    int64_t sh_degree, appearance_size, appearance;
    int mlp;

    int64_t steps_per_diagonal, max_samples;
    double cone_angle, near_plane, stop_transmittance, thinning;

    int occupancy_resolution; /* a choice: from 16, by doubling */
    bool guided_probes;
    double occupancy_threshold, occupancy_decay;
    int64_t occupancy_every, empty_period, occupied_period;
    int64_t occupancy_warmup, warmup_every, warmup_period;

    int64_t batch_samples, march_ratio, photos_per_step;
    bool robust_loss;
    int background_color;
    double huber_delta, distortion_lambda, density_lift, near_penalty, near_distance;

    int64_t schedule_steps;
    bool scale_schedule;
    double table_lr, network_lr, decay_factor, anneal_to;
    int64_t decay_from, decay_every, anneal_from;
    double adam_beta1, adam_beta2, adam_eps, weight_decay, average_decay;
    int64_t average_every;

    correction_settings corrections;
    double appearance_lr;
} ngp_settings;

extern const setting_section ngp_section;
extern const method_preset ngp_presets[];

static inline uint32_t ngp_features(const ngp_settings *settings)
{
    return 1U << settings->features_per_level;
}

static inline uint32_t ngp_box_scale(const ngp_settings *settings)
{
    return 1U << settings->aabb_scale;
}

#endif
