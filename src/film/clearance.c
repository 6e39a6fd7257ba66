#include "film/clearance.h"

#include "base/alloc.h"

/* What lies within this share of the way to the centre is in the way, and no part of the subject.
 */
#define FOREGROUND 0.4
/* The share of the picture that it may cover. */
#define MOST_COVER 0.05
#define RADIUS_STEP 0.9
#define ELEVATION_STEP (7.5 * M_PI / 180)
#define HIGHEST_ELEVATION (75 * M_PI / 180)

enum {
    PROBES = 36, /* along the orbit */
    PROBE_WIDTH = 32,
    PROBE_HEIGHT = 24,
    /* The rows that count. The ground and a ceiling belong in the others. */
    FIRST_ROW = 4,
    END_ROW = 14,
    MOST_STEPS = 8,
};

static bool is_blocked(device_scene *scene, const orbit *path, size_t probe, bool *blocked,
                       mote_error *err)
{
    camera cam = orbit_camera(path, (double)probe / PROBES, PROBE_WIDTH, PROBE_HEIGHT);
    double end = vec3_dot(cam.forward, cam.position) + FOREGROUND * orbit_radius(path);
    crop_box foreground = {{-INFINITY, -INFINITY, -INFINITY},
                           {INFINITY, INFINITY, end},
                           {cam.right, cam.down, cam.forward}};
    const planes *drawn = scene_render(scene, &(render_request){&cam, .crop = &foreground}, err);
    float pixels[PROBE_HEIGHT][PROBE_WIDTH][4];
    TRY(drawn && planes_read(scene->host.dev, drawn, 4, pixels[0][0], err));
    double cover = 0;
    for (size_t y = FIRST_ROW; y < END_ROW; y++)
        for (size_t x = 0; x < PROBE_WIDTH; x++)
            cover += pixels[y][x][3];
    *blocked = cover > MOST_COVER * (END_ROW - FIRST_ROW) * PROBE_WIDTH;
    return true;
}

/* Starts at *probe, and leaves it where it is blocked: the next orbit is most likely to be too. */
static bool find_obstacle(device_scene *scene, const orbit *path, size_t *probe, bool *blocked,
                          mote_error *err)
{
    for (size_t left = PROBES; left > 0; left--, *probe = (*probe + 1) % PROBES) {
        TRY(is_blocked(scene, path, *probe, blocked, err));
        if (*blocked)
            break;
    }
    return true;
}

bool orbit_find_clearance(device_scene *scene, orbit *path, orbit_freedom may_change,
                          const mote_log *log, mote_error *err)
{
    if (!vec3_is_zero(path->motion.pivot) || (!may_change.radius && !may_change.elevation))
        return true;
    size_t probe = 0;
    for (int steps = 0; steps <= MOST_STEPS; steps++) {
        for (int upwards = 0; upwards <= steps; upwards++) {
            int inwards = steps - upwards;
            double radius = orbit_radius(path) * pow(RADIUS_STEP, inwards);
            double elevation = orbit_elevation(path) + ELEVATION_STEP * upwards;
            if ((inwards && !may_change.radius) ||
                (upwards && (!may_change.elevation || elevation > HIGHEST_ELEVATION)))
                continue;
            orbit tried = *path;
            if (steps)
                orbit_place(&tried, path->view.focus, radius, elevation);
            bool blocked;
            TRY(find_obstacle(scene, &tried, &probe, &blocked, err));
            if (blocked)
                continue;
            if (steps)
                announce(
                    log,
                    "to stay clear of the scene, the orbit takes --radius %.3g --elevation %.0f",
                    radius, elevation * 180 / M_PI);
            *path = tried;
            return true;
        }
    }
    return true;
}

bool scene_find_clear_eye(device_scene *scene, vec3 *eye, mote_error *err)
{
    orbit path = {scene->viewpoint, scene->field_of_view, scene->motion};
    bool ok = orbit_find_clearance(scene, &path, (orbit_freedom){true, true}, NULL, err);
    *eye = path.view.eye;
    return ok;
}
