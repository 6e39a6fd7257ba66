/* The sources of a film's trajectory. */
#ifndef MOTE_FILM_SOURCES_H
#define MOTE_FILM_SOURCES_H

#include "dataset/dataset.h"
#include "film/camera_path.h"
#include "model/model.h"

typedef enum view_choice {
    VIEWS_ALL,
    VIEWS_TRAINING,
    VIEWS_HELD_OUT,
} view_choice;

/* What is asked of an orbit. It keeps its own for the rest. */
typedef struct orbit_wishes {
    bool has_centre, has_elevation;
    vec3 centre;
    double radius, arc; /* or zero */
    double elevation;   /* both angles are in degrees */
} orbit_wishes;

/* In each of these, the caller frees shots->cameras, whether it succeeds or not. */

/* A camera path, a transforms.json or a dataset's folder, told apart by content. `opened` is as in
 * dataset_read_cameras(). */
bool trajectory_of_file(const char *path, const path_overrides *given, trajectory *traj,
                        dataset **opened, const mote_log *log, mote_error *err);
/* In name order. */
bool trajectory_of_views(mote_model *model, const data_source *source, view_choice choice,
                         const path_overrides *given, trajectory *traj, mote_error *err);
/* The model's own orbit, unless the source names a dataset to fit one to. */
bool trajectory_of_orbit(mote_model *model, const data_source *source, size_t frames,
                         const orbit_wishes *wishes, const path_overrides *given, trajectory *traj,
                         mote_error *err);
bool trajectory_of_tour(mote_model *model, const data_source *source, size_t frames,
                        const path_overrides *given, trajectory *traj, mote_error *err);

/*
 * A smooth path past all of a dataset's cameras, at constant speed. Photos that were taken in
 * sequence are visited in name order, and others by a short route. The path does not depend on the
 * number of frames.
 */
bool tour_cameras(const dataset *data, uint32_t width, uint32_t height, camera *cameras,
                  size_t count, mote_error *err);

#endif
