/* Rendering a trajectory, while other threads encode and write the earlier frames. */
#ifndef MOTE_FILM_FILM_H
#define MOTE_FILM_FILM_H

#include "film/frame.h"
#include "film/trajectory.h"
#include "formats/meshes/mesh.h"
#include "run/scene.h"

typedef struct film_params {
    bool wants[CHANNEL_COUNT]; /* just one for a stream, and never both colour and RGBA */
    frame_format format;       /* MKV only for a stream */
    int jpeg_quality;
    double depth_scale; /* zero for a power of ten that suits the scene */
    colour background;
    level_choice levels;
    const triangle_mesh *mesh; /* drawn in place of the scene's model, if it is not NULL */
    bool is_shaded;            /* that is, as clay */

    const char *folder;    /* NULL for a stream, to standard output */
    mote_reporter *report; /* before each frame is stored; to stop is no failure. May be NULL. */
    void *user;
} film_params;

bool film_render(device_scene *scene, const trajectory *traj, const film_params *params,
                 mote_error *err);

/* Where a picture lies within the film's folder, such as "depth/00012.png". */
typedef struct film_file {
    char text[48];
} film_file;

film_file film_file_name(frame_channel channel, frame_format format, size_t index);

#endif
