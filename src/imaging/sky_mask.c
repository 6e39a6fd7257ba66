#include "imaging/sky_mask.h"

#include "base/alloc.h"

#include <stdlib.h>
#include <string.h>

/* Levels are those of a byte. */
enum {
    MOST_SAMPLES = 8, /* along a cell's side */
    ROUGHEST = 24,    /* the range of a channel within a cell */
    STEEPEST = 16,    /* its change from one cell to the next */
    DIMMEST = 110,    /* the highest channel */
    DIMMEST_WHITE = 200,
    LEAST_BLUENESS = 30, /* blue less red */
    MOST_TINT = 6,       /* red or green, less blue */
    FEWEST_CELLS = 8,
    EDGE_CELLS = 2,
};

/* Of a region's cells, those with nothing else between them and the photo's edge above. */
#define LEAST_OPEN_SHARE 0.6
/* A region with less blue than this share of the brightest one's is a wall in the sky's light. */
#define LEAST_RELATIVE_BLUE 0.75

typedef struct search {
    photo_cells *cells;
    const camera *cam;
    vec3 up;
    bool may_be_sky[SKY_CELLS], is_reached[SKY_CELLS];
    uint16_t region[SKY_CELLS];
    uint8_t blues[SKY_CELLS]; /* the mean over each cell's region, or zero if that is no sky */
} search;

static uint32_t sample_place(uint32_t pixels, size_t cell, uint32_t sample, uint32_t samples)
{
    uint64_t part = 2 * (cell * samples + sample) + 1;
    return (uint32_t)(part * pixels / (UINT64_C(2) * SKY_SIDE * samples));
}

/* Returns whether the cell is smooth. */
static bool measure_cell(const image *photo, size_t cell, photo_cells *cells)
{
    uint32_t across = (uint32_t)MIN(divide_up(photo->width, SKY_SIDE), MOST_SAMPLES);
    uint32_t down = (uint32_t)MIN(divide_up(photo->height, SKY_SIDE), MOST_SAMPLES);
    uint32_t sums[3] = {0}, lows[3] = {255, 255, 255}, highs[3] = {0}, count = across * down;
    bool is_hidden = false, is_smooth = true;
    for (uint32_t j = 0; j < down; j++) {
        size_t row = (size_t)sample_place(photo->height, cell / SKY_SIDE, j, down) * photo->width;
        for (uint32_t i = 0; i < across; i++) {
            size_t at = row + sample_place(photo->width, cell % SKY_SIDE, i, across);
            const uint8_t *pixel = photo->pixels + 4 * at;
            is_hidden |= pixel[3] < 255 || (photo->mask && !photo->mask[at]);
            for (size_t channel = 0; channel < 3; channel++) {
                sums[channel] += pixel[channel];
                lows[channel] = MIN(lows[channel], pixel[channel]);
                highs[channel] = MAX(highs[channel], pixel[channel]);
            }
        }
    }
    for (size_t channel = 0; channel < 3; channel++) {
        cells->colours[cell][channel] = (uint8_t)((sums[channel] + count / 2) / MAX(count, 1));
        is_smooth &= highs[channel] - lows[channel] <= ROUGHEST;
    }
    cells->is_hidden[cell] = is_hidden;
    return is_smooth;
}

static int brightness(const uint8_t *rgb)
{
    return MAX(MAX(rgb[0], rgb[1]), rgb[2]);
}

static bool has_sky_colour(const uint8_t *rgb)
{
    return MAX(rgb[0], rgb[1]) - rgb[2] <= MOST_TINT &&
           (rgb[2] >= DIMMEST_WHITE || (rgb[2] - rgb[0] >= LEAST_BLUENESS && rgb[1] >= rgb[0]));
}

static bool are_alike(const uint8_t *a, const uint8_t *b)
{
    return abs(a[0] - b[0]) <= STEEPEST && abs(a[1] - b[1]) <= STEEPEST &&
           abs(a[2] - b[2]) <= STEEPEST;
}

static bool is_inside(int column, int row)
{
    return column >= 0 && column < SKY_SIDE && row >= 0 && row < SKY_SIDE;
}

static const int sides[4][2] = {{0, -1}, {-1, 0}, {1, 0}, {0, 1}};

/* Whether all is reached from the cell straight up, to the photo's edge or to the zenith. */
static bool is_open_above(const search *job, int cell)
{
    const camera *cam = job->cam;
    vec3 zenith = camera_from_world(cam, job->up);
    int column = cell % SKY_SIDE, row = cell / SKY_SIDE;
    double x = column + 0.5, y = row + 0.5;
    /* The way to the zenith's place in the picture, times its depth. */
    double across =
        (cam->fx * zenith.x + cam->cx * zenith.z) * SKY_SIDE / cam->width - x * zenith.z;
    double down = (cam->fy * zenith.y + cam->cy * zenith.z) * SKY_SIDE / cam->height - y * zenith.z;
    double length = MAX(fabs(across), fabs(down));
    for (int step = 1; step <= SKY_SIDE && step * MAX(zenith.z, 0) < length; step++) {
        double next_x = x + step * across / length, next_y = y + step * down / length;
        if (!(next_x >= 0 && next_x < SKY_SIDE && next_y >= 0 && next_y < SKY_SIDE))
            break;
        if (!job->is_reached[(int)next_y * SKY_SIDE + (int)next_x])
            return false;
    }
    return true;
}

static void flood_from(search *job, size_t seed)
{
    photo_cells *cells = job->cells;
    size_t count = 1;
    job->region[0] = (uint16_t)seed;
    job->is_reached[seed] = true;
    for (size_t done = 0; done < count; done++) {
        int cell = job->region[done];
        for (size_t i = 0; i < COUNT_OF(sides); i++) {
            int column = cell % SKY_SIDE + sides[i][0], row = cell / SKY_SIDE + sides[i][1];
            int next = row * SKY_SIDE + column;
            if (!is_inside(column, row) || job->is_reached[next] || !job->may_be_sky[next] ||
                !are_alike(cells->colours[cell], cells->colours[next]))
                continue;
            job->is_reached[next] = true;
            job->region[count++] = (uint16_t)next;
        }
    }
    size_t open = 0, blue = 0;
    for (size_t i = 0; i < count; i++) {
        open += is_open_above(job, job->region[i]);
        blue += cells->colours[job->region[i]][2];
    }
    if (count >= FEWEST_CELLS && (double)open >= LEAST_OPEN_SHARE * (double)count)
        for (size_t i = 0; i < count; i++)
            job->blues[job->region[i]] = (uint8_t)(blue / count);
}

static void mark_edges(sky_mask *mask)
{
    for (int cell = 0; cell < SKY_CELLS; cell++) {
        if (mask->kinds[cell] != SKY_CLEAR)
            continue;
        for (int row = cell / SKY_SIDE - EDGE_CELLS; row <= cell / SKY_SIDE + EDGE_CELLS; row++)
            for (int column = cell % SKY_SIDE - EDGE_CELLS; column <= cell % SKY_SIDE + EDGE_CELLS;
                 column++)
                if (is_inside(column, row) && mask->kinds[row * SKY_SIDE + column] == SKY_NONE)
                    mask->kinds[row * SKY_SIDE + column] = SKY_EDGE;
    }
}

void sky_find(const image *photo, const camera *cam, vec3 up, photo_cells *cells)
{
    search job = {.cells = cells, .cam = cam, .up = up};
    memset(&cells->mask, SKY_NONE, sizeof cells->mask);
    for (size_t cell = 0; cell < SKY_CELLS; cell++)
        job.may_be_sky[cell] = measure_cell(photo, cell, cells) && !cells->is_hidden[cell] &&
                               brightness(cells->colours[cell]) >= DIMMEST &&
                               vec3_dot(sky_cell_direction(cam, cell), up) > SKY_HORIZON;
    for (size_t cell = 0; cell < SKY_CELLS; cell++)
        if (job.may_be_sky[cell] && !job.is_reached[cell] && has_sky_colour(cells->colours[cell]))
            flood_from(&job, cell);
    uint8_t bluest = 1;
    for (size_t cell = 0; cell < SKY_CELLS; cell++)
        bluest = MAX(bluest, job.blues[cell]);
    for (size_t cell = 0; cell < SKY_CELLS; cell++)
        if (job.blues[cell] >= LEAST_RELATIVE_BLUE * bluest)
            cells->mask.kinds[cell] = SKY_CLEAR;
    mark_edges(&cells->mask);
}
