/*
 * splat-statistics MODEL DATASET [DOWNSCALE]
 * splat-statistics --generated SPLATS WIDTH HEIGHT
 *
 * What decides the cost of drawing a model, over eight of a dataset's views, or over those of the
 * scene of "mote bench". It prints a name and some figures on each line. Several figures are the
 * quantiles at 10%, 50%, 90% and 99%, among the visible splats.
 */
#include "base/alloc.h"
#include "base/folder.h"
#include "base/number.h"
#include "bench/scene.h"
#include "cl/raster/layout.h"
#include "dataset/open.h"
#include "formats/splats/read.h"
#include "geometry/quantile.h"
#include "geometry/quaternion.h"

#include <math.h>
#include <stdio.h>

enum {
    VIEWS = 8,
    TILE = GPU_TILE_WIDTH,
};

#define LEAST_ALPHA (1 / 255.0)
#define NEAR_PLANE 0.01

typedef enum quantity {
    SIZE,
    ELONGATION,
    FLATNESS,
    OPACITY,
    TILES,
    QUANTITIES,
} quantity;

static const char *const quantity_names[] = {"size_in_pixels", "longest_by_middle_axis",
                                             "longest_by_shortest_axis", "opacity", "tiles"};

typedef struct seen_splat {
    float depth;
    double x, y, xx, xy, yy, opacity;
    size_t index;
} seen_splat;

typedef struct tally {
    double views, pixels, tiles, pairs;
    double covering, blended; /* splats, at the tiles' centres */
    double deepest;           /* the most pairs in a tile, summed over the views */
    float (*visible)[QUANTITIES];
    size_t visible_count, capacity;
} tally;

typedef struct tile {
    double transmittance;
    uint32_t pairs;
} tile;

static double clamp(double value, double low, double high)
{
    return fmin(fmax(value, low), high);
}

/* Zwicker et al. (2002), with the slopes bounded as in gsplat. */
static bool project(const splat_cloud *cloud, size_t i, const camera *cam, seen_splat *seen)
{
    vec3 mean = vec3_add(cloud->header.origin, vec3_load(cloud->means + 3 * i));
    vec3 at = camera_point(cam, mean), centre = camera_project(cam, mean);
    *seen = (seen_splat){(float)at.z, centre.x, centre.y, .index = i,
                         .opacity = 1 / (1 + exp(-(double)cloud->opacities[i]))};
    TRY(at.z > NEAR_PLANE && seen->opacity > LEAST_ALPHA);
    double slope_x = (clamp(centre.x, -0.15 * cam->width, 1.15 * cam->width) - cam->cx) / cam->fx;
    double slope_y = (clamp(centre.y, -0.15 * cam->height, 1.15 * cam->height) - cam->cy) / cam->fy;
    for (size_t k = 0; k < 3; k++) {
        vec3 unit = {k == 0, k == 1, k == 2};
        vec3 axis = camera_from_world(
            cam, quaternion_rotate(quaternion_load(cloud->rotations + 4 * i), unit));
        double scale = exp((double)cloud->scales[3 * i + k]) / at.z;
        double dx = cam->fx * scale * (axis.x - slope_x * axis.z);
        double dy = cam->fy * scale * (axis.y - slope_y * axis.z);
        seen->xx += dx * dx;
        seen->xy += dx * dy;
        seen->yy += dy * dy;
    }
    return true;
}

static double determinant_of(const seen_splat *s)
{
    return fmax(s->xx * s->yy - s->xy * s->xy, 0);
}

/* The square of the Mahalanobis distance. */
static double distance_at(const seen_splat *s, double dx, double dy)
{
    return (s->yy * dx * dx - 2 * s->xy * dx * dy + s->xx * dy * dy) / determinant_of(s);
}

/* The least lies on one of the two lines of the tile that are nearest to the splat's centre. */
static double distance_to_tile(const seen_splat *s, uint32_t column, uint32_t row)
{
    double left = column * TILE + 0.5 - s->x, top = row * TILE + 0.5 - s->y;
    double dx = clamp(0, left, left + TILE - 1), dy = clamp(0, top, top + TILE - 1);
    return fmin(distance_at(s, dx, clamp(dx * s->xy / s->xx, top, top + TILE - 1)),
                distance_at(s, clamp(dy * s->xy / s->yy, left, left + TILE - 1), dy));
}

static seen_splat filtered(seen_splat s, float filter)
{
    double before = determinant_of(&s);
    s.xx += filter > 0 ? filter : GSPLAT_FILTER_SIZE;
    s.yy += filter > 0 ? filter : GSPLAT_FILTER_SIZE;
    s.opacity *= filter > 0 ? sqrt(before / determinant_of(&s)) : 1;
    return s;
}

/* Returns its pairs. */
static uint32_t draw(const seen_splat *s, tile *tiles, uint32_t columns, uint32_t rows, tally *sums)
{
    if (s->opacity <= LEAST_ALPHA)
        return 0;
    double reach = 2 * log(s->opacity / LEAST_ALPHA);
    double across = sqrt(reach * s->xx), down = sqrt(reach * s->yy);
    uint32_t end_row = (uint32_t)clamp((s->y + down) / TILE + 1, 0, rows);
    uint32_t end_column = (uint32_t)clamp((s->x + across) / TILE + 1, 0, columns);
    uint32_t pairs = 0;
    for (uint32_t row = (uint32_t)clamp((s->y - down) / TILE, 0, rows); row < end_row; row++) {
        for (uint32_t column = (uint32_t)clamp((s->x - across) / TILE, 0, columns);
             column < end_column; column++) {
            if (distance_to_tile(s, column, row) > reach)
                continue;
            tile *here = &tiles[(size_t)row * columns + column];
            double distance =
                distance_at(s, (column + 0.5) * TILE - s->x, (row + 0.5) * TILE - s->y);
            pairs++;
            here->pairs++;
            if (distance > reach)
                continue;
            sums->covering++;
            sums->blended += here->transmittance > MIN_TRANSMITTANCE;
            here->transmittance *= 1 - s->opacity * exp(-distance / 2);
        }
    }
    return pairs;
}

static bool note_visible(tally *sums, const splat_cloud *cloud, const seen_splat *s, uint32_t pairs,
                         mote_error *err)
{
    void *grown = grow_array(sums->visible, &sums->capacity, sums->visible_count + 1,
                             sizeof *sums->visible, err);
    TRY(grown);
    sums->visible = grown;
    const float *logs = cloud->scales + 3 * s->index;
    double axes[] = {logs[0], logs[1], logs[2]};
    sort_reals(axes, 3);
    float *row = sums->visible[sums->visible_count++];
    row[SIZE] = (float)sqrt(sqrt(determinant_of(s)));
    row[ELONGATION] = (float)exp(axes[2] - axes[1]);
    row[FLATNESS] = (float)exp(axes[2] - axes[0]);
    row[OPACITY] = (float)s->opacity;
    row[TILES] = (float)pairs;
    sums->pairs += pairs;
    return true;
}

static int compare_depths(const void *a, const void *b)
{
    float first = ((const seen_splat *)a)->depth, second = ((const seen_splat *)b)->depth;
    return (first > second) - (first < second);
}

static bool add_view(tally *sums, const splat_cloud *cloud, const camera *cam, mote_error *err)
{
    uint32_t columns = (uint32_t)divide_up(cam->width, TILE);
    uint32_t rows = (uint32_t)divide_up(cam->height, TILE);
    size_t tile_count = (size_t)columns * rows, count = 0;
    seen_splat *seen = allocate(cloud->header.count, sizeof *seen, err);
    tile *tiles = allocate(tile_count, sizeof *tiles, err);
    bool ok = seen && tiles;
    for (size_t i = 0; ok && i < tile_count; i++)
        tiles[i].transmittance = 1;
    for (size_t i = 0; ok && i < cloud->header.count; i++)
        count += project(cloud, i, cam, &seen[count]);
    if (ok)
        qsort(seen, count, sizeof *seen, compare_depths);
    for (size_t i = 0; ok && i < count; i++) {
        seen_splat drawn = filtered(seen[i], cloud->header.antialiasing_filter);
        uint32_t pairs = draw(&drawn, tiles, columns, rows, sums);
        ok = !pairs || note_visible(sums, cloud, &seen[i], pairs, err);
    }
    uint32_t deepest = 0;
    for (size_t i = 0; ok && i < tile_count; i++)
        deepest = MAX(deepest, tiles[i].pairs);
    sums->deepest += deepest;
    sums->views++;
    sums->tiles += (double)tile_count;
    sums->pixels += (double)cam->width * cam->height;
    free(tiles);
    free(seen);
    return ok;
}

static void print(const tally *sums, uint32_t splats)
{
    static const double shares[] = {0.1, 0.5, 0.9, 0.99};
    printf("splats %u\n", splats);
    printf("splats_a_pixel %.3g\n", splats * sums->views / sums->pixels);
    printf("visible_share %.2f\n", (double)sums->visible_count / sums->views / splats);
    printf("pairs_a_splat %.2f\n", sums->pairs / sums->views / splats);
    printf("pairs_a_visible_splat %.2f\n", sums->pairs / (double)sums->visible_count);
    printf("pairs_a_tile %.0f\n", sums->pairs / sums->tiles);
    printf("pairs_in_deepest_tile %.0f\n", sums->deepest / sums->views);
    printf("splats_over_a_pixel %.0f\n", sums->covering / sums->tiles);
    printf("splats_blended_in_a_pixel %.0f\n", sums->blended / sums->tiles);
    for (size_t kind = 0; kind < QUANTITIES && sums->visible_count; kind++) {
        fputs(quantity_names[kind], stdout);
        for (size_t i = 0; i < COUNT_OF(shares); i++)
            printf(" %.3g", quantile_of_floats(&sums->visible[0][kind], QUANTITIES,
                                               sums->visible_count, shares[i]));
        putchar('\n');
    }
}

static bool measure(const char *model, const char *capture, uint32_t downscale, mote_error *err)
{
    splat_cloud cloud = {0};
    tally sums = {0};
    size_t count = 0;
    camera *cameras = dataset_read_cameras(capture, 0, 0, &count, NULL, NULL, err);
    bool ok = cameras && splat_file_load(model, NULL, 0, &cloud, err);
    for (size_t view = 0, views = MIN(count, VIEWS); ok && view < views; view++) {
        camera cam = camera_reduced(&cameras[view * count / views], downscale);
        ok = add_view(&sums, &cloud, &cam, err);
    }
    if (ok)
        print(&sums, cloud.header.count);
    free(sums.visible);
    splat_cloud_free(&cloud);
    free(cameras);
    return ok;
}

static bool measure_generated(uint32_t splats, uint32_t width, uint32_t height, mote_error *err)
{
    file_path folder, model;
    splat_header header = {.count = splats};
    bool ok = scratch_folder_create(&folder, err) &&
              bench_scene_write_capture(folder.text, width, height, 1, err) &&
              path_join(&model, folder.text, "model.ply", err) &&
              bench_scene_write_splats(model.text, &header, err) &&
              measure(model.text, folder.text, 1, err);
    scratch_folder_remove(&folder);
    return ok;
}

static uint32_t count_in(const char *text)
{
    int64_t number;
    return parse_integer(text, &number) && number > 0 && number <= INT32_MAX ? (uint32_t)number : 0;
}

int main(int argc, char **argv)
{
    mote_error err = {.message =
                          "give MODEL DATASET [DOWNSCALE], or --generated SPLATS WIDTH HEIGHT"};
    bool ok = false;
    if (argc == 5 && strcmp(argv[1], "--generated") == 0 && count_in(argv[2]) &&
        count_in(argv[3]) && count_in(argv[4]))
        ok = measure_generated(count_in(argv[2]), count_in(argv[3]), count_in(argv[4]), &err);
    else if (argc == 3 || (argc == 4 && count_in(argv[3])))
        ok = measure(argv[1], argv[2], argc == 4 ? count_in(argv[3]) : 1, &err);
    if (!ok)
        fprintf(stderr, "splat-statistics: %s\n", err.message);
    return !ok;
}
