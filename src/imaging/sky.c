#include "imaging/sky.h"

#include "base/alloc.h"

/* Over this many cells from its border a photo fades in, so that moving clouds leave no seam. */
#define FEATHER_CELLS 12.0

enum {
    GROUND_STRIDE = 13 /* between the cells that the ground's colour is the mean of */
};

struct known_mask {
    bool is_known;
    sky_mask mask;
};

bool sky_create(sky_model *sky, mote_error *err)
{
    sky->map = allocate(1, sizeof *sky->map, err);
    sky->cells = allocate(SKY_CELLS, sizeof *sky->cells, err);
    return sky->map && sky->cells;
}

void sky_free(sky_model *sky)
{
    sky_survey_free(&sky->survey);
    free(sky->masks);
    free(sky->map);
    free(sky->cells);
    *sky = (sky_model){0};
}

bool sky_set_photos(sky_model *sky, const dataset *data, photo_cache *photos, mote_error *err)
{
    free(sky->masks);
    sky->masks = allocate(data->view_count - data->held_out_count, sizeof *sky->masks, err);
    return sky->masks && sky_survey_take(&sky->survey, data, photos, err);
}

photo_sky sky_of_photo(sky_model *sky, const posed_photo *photo, bool is_background_random)
{
    if (!sky->map)
        return (photo_sky){0};
    struct known_mask *known = &sky->masks[photo->place];
    if (!known->is_known) {
        photo_cells cells;
        sky_find(photo->photo, photo->cam, sky->map->frame.axes[2], &cells);
        *known = (struct known_mask){true, cells.mask};
    }
    /* A random background keeps the scene opaque. A plain one would stand in for the sky. */
    return (photo_sky){sky->map, &known->mask, is_background_random ? SKY_NONE : SKY_BEHIND};
}

bool sky_needs_pixels(const sky_model *sky, uint32_t place)
{
    return sky->map && !sky->masks[place].is_known;
}

static double feather(size_t index)
{
    return MIN(((double)MIN(index, SKY_SIDE - 1 - index) + 1) / FEATHER_CELLS, 1);
}

static vec3 scene_colour(const surveyed_photo *photo, const exposure *exposed, size_t cell)
{
    size_t row = cell / SKY_SIDE, column = cell % SKY_SIDE;
    vec3 gain = exposure_at(exposed, ((double)column + 0.5) * photo->cam.width / SKY_SIDE,
                            ((double)row + 0.5) * photo->cam.height / SKY_SIDE);
    const uint8_t *rgb = photo->cells.colours[cell];
    return vec3_scale((vec3){rgb[0] / gain.x, rgb[1] / gain.y, rgb[2] / gain.z}, 1.0 / 255);
}

bool sky_fit(sky_model *sky, const sky_viewer *viewer, mote_error *err)
{
    const sky_frame *frame = &sky->map->frame;
    sky_samples *samples = sky_samples_create(err);
    TRY(samples);
    vec3 ground = {0};
    double ground_weight = 0;
    for (size_t i = 0; i < sky->survey.count; i++) {
        const surveyed_photo *photo = &sky->survey.photos[i];
        camera cam = viewer->posed(viewer->user, photo);
        exposure exposed = viewer->exposed(viewer->user, photo);
        for (size_t cell = 0; cell < SKY_CELLS; cell++) {
            if (photo->cells.mask.kinds[cell] == SKY_CLEAR) {
                sky_samples_add(samples, frame, sky_cell_direction(&cam, cell),
                                scene_colour(photo, &exposed, cell),
                                feather(cell / SKY_SIDE) * feather(cell % SKY_SIDE));
            } else if (cell % GROUND_STRIDE == 0 && !photo->cells.is_hidden[cell]) {
                /* What is above the horizon counts only if nothing is below it. */
                bool is_below = vec3_dot(sky_cell_direction(&cam, cell), frame->axes[2]) < 0;
                double weight = is_below ? 1 : 1e-3;
                ground = vec3_add_scaled(ground, scene_colour(photo, &exposed, cell), weight);
                ground_weight += weight;
            }
        }
    }
    sky_map_fit(sky->map, samples, vec3_scale(ground, ground_weight > 0 ? 1 / ground_weight : 0));
    free(samples);
    return true;
}

/* A pixel's colour comes partly from the cells around its own. */
static bool is_near_sky(const sky_mask *mask, size_t cell)
{
    size_t row = cell / SKY_SIDE, column = cell % SKY_SIDE;
    for (size_t y = row - (row > 0); y <= MIN(row + 1, SKY_SIDE - 1); y++)
        for (size_t x = column - (column > 0); x <= MIN(column + 1, SKY_SIDE - 1); x++)
            if (mask->kinds[y * SKY_SIDE + x] != SKY_NONE)
                return true;
    return false;
}

const sky_cell *sky_behind(sky_model *sky, const camera *cam, const photo_sky *photo)
{
    if (!sky->map)
        return NULL;
    for (size_t cell = 0; cell < SKY_CELLS; cell++) {
        sky_cell *own = &sky->cells[cell];
        *own = (sky_cell){.kind =
                              photo ? MAX(photo->mask->kinds[cell], photo->elsewhere) : SKY_BEHIND};
        if (!photo || own->kind != SKY_NONE || is_near_sky(photo->mask, cell))
            vec3_store(sky_map_colour(sky->map, sky_cell_direction(cam, cell)), own->colour);
    }
    return sky->cells;
}
