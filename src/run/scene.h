/* A method's model on a device: what training, scoring, rendering and export have in common. */
#ifndef MOTE_RUN_SCENE_H
#define MOTE_RUN_SCENE_H

#include "run/orbit.h"
#include "run/settings.h"

/* A zeroed one is closed. It must not move while open. */
typedef struct device_scene {
    config cfg;
    const method_type *method;
    void *model;
    method_host host;

    /* In the register, beside the method's own. */
    int64_t views_seen;
    viewpoint viewpoint;
    double field_of_view; /* vertical, in radians */
    orbit_motion motion;
    bool hides_sky; /* eval.sky is false */
} device_scene;

/* Opens the device and creates the empty model that `cfg` describes. */
bool scene_open(device_scene *scene, const device_params *where, bool for_training,
                mote_error *err);
void scene_close(device_scene *scene);

/* The device memory that the model takes with pictures of up to this size, scoring included. */
memory_costs scene_costs(const device_scene *scene, kernel_family family, uint32_t width,
                         uint32_t height);
/* Gives the method and the host the settings at a step, which is enough to ask what it costs. */
void scene_read_settings(device_scene *scene, int64_t step);
/* The same, and puts them in force. None that concerns the device may still be "auto". */
void scene_configure(device_scene *scene, int64_t step);
/* Refuses settings that do not suit the model, once that is there. */
bool scene_check(device_scene *scene, mote_error *err);
/* Zero for a method without levels of detail, for which no choice of them is allowed. */
uint32_t scene_level_count(const device_scene *scene);
bool scene_check_levels(const device_scene *scene, level_choice levels, mote_error *err);
bool scene_check_size(const camera *cam, mote_error *err);
void scene_expect_pictures(device_scene *scene, uint32_t width, uint32_t height);
/* Checks the size, expects pictures of it, and renders as the method does. */
const planes *scene_render(device_scene *scene, const render_request *request, mote_error *err);

/* Sets the viewpoint to a typical one of the training cameras, and fits the orbit to them. */
void scene_adopt_viewpoint(device_scene *scene, const dataset *data);
/* The viewpoint, carried along a share of the orbit. */
camera scene_orbit_camera(const device_scene *scene, double share, uint32_t width, uint32_t height);

/* The device memory that scoring adds to the method's. */
uint64_t evaluation_reserve(uint32_t width, uint32_t height);

#endif
