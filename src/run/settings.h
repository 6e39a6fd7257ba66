/* The sections of settings that every method shares. */
#ifndef MOTE_RUN_SETTINGS_H
#define MOTE_RUN_SETTINGS_H

#include "config/setting.h"

enum {
    DATA_USUAL_MAX_SIZE = 2048 /* as the help of data.max_size says */
};

typedef struct data_settings {
    const char *path, *fingerprint, *depth_fingerprint, *georeference;
    int64_t edition, downscale;
    int64_t max_size;
    int reduction, masks, alpha, colour;
    bool check;
    const char *up, *holdout;
    uint64_t cache_size;
} data_settings;

typedef struct train_settings {
    const char *method, *preset, *fitted_steps;
    int64_t steps, batch, seed, log_every;
    bool reopen_schedule, tensorboard;
} train_settings;

enum {
    PROTOCOL_MOTE,
    PROTOCOL_INRIA,
    PROTOCOL_NERFSTUDIO,
};

/* The choices of a setting that can overrule eval.protocol. */
enum {
    OVERRIDE_NONE,
    OVERRIDE_OFF,
    OVERRIDE_ON,
};

typedef struct checkpoint_settings {
    int64_t every, keep;
    bool keep_early;
} checkpoint_settings;

typedef struct eval_settings {
    int64_t every;
    int protocol; /* PROTOCOL_MOTE and so on */
    const char *background;
    bool sky;
    int ssim_padding, rounding;
    bool color_corrected_metrics;
} eval_settings;

typedef struct record_settings {
    const char *version, *device, *driver;
} record_settings;

extern const setting_section train_section, data_section, checkpoint_section, eval_section,
    record_section;

#endif
