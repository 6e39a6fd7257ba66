/* What a mesh is made from: any model that can draw its depth, and cameras to draw it from. */
#ifndef MOTE_MESH_SOURCE_H
#define MOTE_MESH_SOURCE_H

#include "dataset/dataset.h"
#include "edit/source.h"
#include "geometry/box.h"

/* Colour and depth are premultiplied by alpha. Depth is along the camera's axis. */
typedef struct surface_pixel {
    float colour[3], alpha, depth;
} surface_pixel;

typedef struct surface_source {
    void *model;
    bool (*draw)(void *model, const camera *cam, bool wants_colour, surface_pixel *pixels,
                 mote_error *err);
    camera *cameras; /* from which its depth is reliable */
    uint32_t camera_count;
    /* If not NULL, the cameras are those of its training views, whose masks then apply. */
    const dataset *data;
    world_box subject; /* what a mesh covers unless it is cropped; it may be endless */
    vec3 up;           /* zero when unknown */
    /* The model as splats, if it has any, so that edits move a mesh exactly as they move those. */
    const splat_source *splats;
    const mote_log *log;
    /* Told roughly how far the work is, from 0 to 1. It cancels by failing. May be NULL. */
    bool (*report)(void *user, double share, mote_error *err);
    void *user;
} surface_source;

static inline bool source_report(const surface_source *source, double share, mote_error *err)
{
    return !source->report || source->report(source->user, share, err);
}

#endif
