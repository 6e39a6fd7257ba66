#include "mesh/cameras.h"

#include "base/alloc.h"
#include "base/portable_math.h"

#define GOLDEN_ANGLE 2.399963229728653
#define FIELD_OF_VIEW (50 * M_PI / 180)
/* The sine of the lowest elevation from which a scene is seen. */
#define LOWEST_IN_SCENES 0.1

enum {
    INVENTED_CAMERAS = 96,
    INVENTED_SIDE = 384,
    PROBE_SIDE = 32,
};

bool source_use_dataset(surface_source *source, const dataset *data, mote_error *err)
{
    source->data = data;
    source->camera_count = 0;
    TRY(source->cameras = allocate(data->view_count, sizeof(camera), err));
    for (size_t i = 0; i < data->view_count; i++)
        if (!data->views[i].held_out)
            source->cameras[source->camera_count++] = data->views[i].camera;
    return true;
}

/* Ground runs out of the bottom of the picture, where an isolated object leaves it empty. */
static bool find_ground(const surface_source *source, const camera *cam, bool *has_ground,
                        mote_error *err)
{
    surface_pixel pixels[PROBE_SIDE][PROBE_SIDE];
    float covered = 0;
    TRY(source->draw(source->model, cam, false, *pixels, err));
    for (size_t x = 0; x < PROBE_SIDE; x++)
        covered += pixels[PROBE_SIDE - 1][x].alpha;
    *has_ground = 2 * covered > PROBE_SIDE;
    return true;
}

/* They lie on a Fibonacci lattice, which spreads any number evenly over a sphere. */
bool source_invent_cameras(surface_source *source, vec3 eye, vec3 focus, vec3 up, mote_error *err)
{
    camera probe = camera_looking_at(eye, focus, up, FIELD_OF_VIEW, PROBE_SIDE, PROBE_SIDE);
    bool has_ground;
    TRY(find_ground(source, &probe, &has_ground, err));
    TRY(source->cameras = allocate(INVENTED_CAMERAS, sizeof(camera), err));
    source->camera_count = INVENTED_CAMERAS;
    const vec3 axes[] = {probe.right, vec3_cross(up, probe.right), up};
    double span = 1 - (has_ground ? LOWEST_IN_SCENES : -1);
    for (int i = 0; i < INVENTED_CAMERAS; i++) {
        double height = 1 - span * (i + 0.5) / INVENTED_CAMERAS, ring = sqrt(1 - height * height);
        vec3 way = {ring * portable_cos(GOLDEN_ANGLE * i), ring * portable_sin(GOLDEN_ANGLE * i),
                    height};
        vec3 position = vec3_add_scaled(focus, vec3_combine(axes, way), vec3_distance(eye, focus));
        source->cameras[i] =
            camera_looking_at(position, focus, up, FIELD_OF_VIEW, INVENTED_SIDE, INVENTED_SIDE);
    }
    return true;
}
