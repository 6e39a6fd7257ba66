/*
 * What training learns and keeps out of the scene: the sky, each lens's vignette, and for each
 * photo its pose, its gains, and perhaps a bilateral grid or an appearance code. What is off costs
 * nothing.
 */
#ifndef MOTE_IMAGING_IMAGING_H
#define MOTE_IMAGING_IMAGING_H

#include "imaging/bilateral_grid.h"
#include "imaging/compose.h"
#include "imaging/gain_trend.h"
#include "imaging/settings.h"
#include "imaging/sky.h"
#include "state/state.h"

typedef struct imaging {
    state_register *registry;
    const correction_settings *settings;
    bool trains_on_rays, has_cut_outs;
    /* In the register, with a row for each training photo, where the settings use them. */
    void *visits;               /* int64_t */
    void *records, *poses;      /* photo_record, photo_pose */
    void *codes, *code_moments; /* doubles */
    bilateral_grids grids;
    lens_record lenses[MOST_LENSES];
    float drift; /* see gains_drift() */
    sky_model sky;

    trend_terms *trend_terms; /* of each training photo, where photos have gains */
    composer composer;
    /* Of the picture whose update comes next. A batch passes it on through the device. */
    exposure_fit fit;
    buffer fit_on_device;
} imaging;

/* The caller keeps the settings alive and up to date. */
bool imaging_register(imaging *self, state_register *registry, const correction_settings *settings,
                      bool trains_on_rays, mote_error *err);
void imaging_free(imaging *self);
void imaging_free_scratch(device *dev, imaging *self);
/* Call it whenever the training photos change. */
bool imaging_set_photos(imaging *self, const dataset *data, photo_cache *photos, mote_error *err);
/* For step 0, once the register is allocated. */
bool imaging_start(imaging *self, const dataset *data, mote_error *err);
/* Device memory, the register's included, for pictures of up to this size. */
uint64_t imaging_bytes(const imaging *self, uint32_t width, uint32_t height);

static inline bool imaging_refines_poses(const imaging *self)
{
    return self->settings->camera_optimizer != CAMERA_OPTIMIZER_OFF;
}

/* Whether the step with this index needs gradients by its cameras. */
static inline bool imaging_moves_cameras(const imaging *self, int64_t index)
{
    return imaging_refines_poses(self) && index >= self->settings->camera_opt_from;
}

/* Forward. `view` is a photo's index among the training photos. */
camera imaging_camera(const imaging *self, uint32_t view, const camera *cam, double scene_radius);
exposure imaging_exposure(const imaging *self, uint32_t view, const camera *cam);

/* Of a photo that was not trained on: the mean gains, and its lens's vignette. */
exposure imaging_mean_exposure(const imaging *self, const camera *cam);

/* A training photo, and how it was rendered. */
typedef struct rendered_photo {
    posed_photo given;
    const camera *cam; /* posed and reduced */
    const planes *render;
    colour background;
    bool is_background_random;
    const planes *target;
    const photo_mask *mask;
    int64_t index; /* of its step */
} rendered_photo;

/*
 * Three planes to compare with the photo: the render itself, or a copy with sky and exposure. It
 * waits to fit that exposure, and makes the room that the backward pass needs in `d_picture`.
 */
const planes *imaging_expose(imaging *self, const rendered_photo *photo, planes *d_picture);
/* Turns the gradient by those planes into the gradient by the render, in place. */
void imaging_expose_backward(imaging *self, const planes *render, const planes *target,
                             planes *d_picture);

/* Waits to bring `fit` back from the device. */
void imaging_read_fit(imaging *self);

static inline bool imaging_learns_exposure(const imaging *self)
{
    return self->settings->learn_exposure || self->settings->learn_vignetting;
}

/* Puts the sky behind a finished render if asked, and exposes it, in place. It may wait. */
void imaging_finish(imaging *self, const camera *cam, const planes *render, colour background,
                    const exposure *wanted, bool with_sky);

/* The gradients of one photo's loss. Those of a bilateral grid stay on the device. */
typedef struct photo_gradients {
    uint32_t view;
    const camera *cam; /* as the dataset has it */
    /* By a translation t and a rotation w of the scene in the corrected camera's frame:
     * p -> p + t + w x p. */
    float d_camera[6];
    const float *d_log_gains, *d_code; /* for rays */
    const float *d_vignette;
} photo_gradients;

typedef struct imaging_step {
    int64_t index;
    double scene_radius;
    double now, length; /* the place in the schedule of warm-up and decay, and its end */
    double rate_scale;  /* multiplies every rate */
} imaging_step;

/* Call the first for each photo of a step, and then the others. */
void imaging_update_photo(imaging *self, const imaging_step *step, const photo_gradients *photo);
/* Removes the motion and the gain that all photos share, which the scene would follow. */
void imaging_fix_gauge(imaging *self, const imaging_step *step);
/* Now and then, fits the sky to the poses and exposures as they are after so many views. */
bool imaging_refit_sky(imaging *self, int64_t before, int64_t after, mote_error *err);

#endif
