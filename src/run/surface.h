/* A scene's surface, as a mesh or a point cloud. */
#ifndef MOTE_RUN_SURFACE_H
#define MOTE_RUN_SURFACE_H

#include "mesh/export.h"
#include "run/scene.h"

/* Whether a file's name and format, which may be NULL, can mean nothing but a surface. */
bool names_surface(const method_type *method, const char *file, const char *format);

typedef struct scene_surface {
    device_scene *scene;
    int64_t step;
    /* Its cameras and masks are used. Without it, those that the model keeps, or invented ones. */
    const dataset *data;
    bool is_levelled;     /* as the splats would be in a GLB, if that is the format */
    bool was_turned_back; /* from a levelled file's coordinates, to which the surface returns */
    /* As in a surface_source. */
    bool (*report)(void *user, double share, mote_error *err);
    void *user;
} scene_surface;

bool scene_export_surface(const scene_surface *subject, surface_options options, const char *file,
                          mote_error *err);

#endif
