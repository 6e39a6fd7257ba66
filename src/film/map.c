#include "film/map.h"

#include "base/alloc.h"
#include "dataset/gps_fit.h"
#include "film/frame.h"
#include "run/export.h"
#include "run/history.h"

#include <string.h>

/* Where less is covered than this, a pixel has no height. */
#define LEAST_ALPHA 0.5

/* Placing the model. */

static bool place_by_gps(const dataset *data, map_placement *place, const mote_log *log,
                         mote_error *err)
{
    gps_fit fit;
    TRY(gps_fit_dataset(data, &fit, err));
    *place = fit.place;
    if (placement_is_known(place))
        announce(log, "placing the map by the GPS of %zu photos, which fits to %.2g m",
                 fit.fix_count, fit.across);
    return true;
}

/* A run's own dataset is only a help, so it may be gone. */
static bool find_place(mote_model *model, const data_source *source, mote_error *err)
{
    map_placement *place = &model->scene->host.place;
    const char *own = history_data_path(&model->scene->cfg, model->step);
    if (placement_is_known(place) || (!source->dataset && !own[0]))
        return true;
    if (model_open_data(model, source, err))
        return place_by_gps(model->data->set, place, &model->log, err);
    TRY(!source->dataset);
    notice(&model->log, "the photos' GPS cannot place the map: %s", err->message);
    return true;
}

/* Drawing. */

typedef struct tile_pixels {
    uint8_t (*colours)[4];
    float *heights;
} tile_pixels;

static double block_mean(const drawn_frame *frame, frame_plane plane, size_t x, size_t y,
                         size_t side)
{
    double sum = 0;
    for (size_t row = y * side; row < (y + 1) * side; row++) {
        const float *values = frame_row(frame, plane, row) + x * side;
        for (size_t i = 0; i < side; i++)
            sum += values[i];
    }
    return sum / (double)(side * side);
}

static void resolve_tile(const map_plan *plan, const drawn_frame *frame, const tile_pixels *tile)
{
    size_t samples = plan->samples, side = plan->grid.tile;
    memset(tile->colours, 0, side * side * sizeof *tile->colours);
    memset(tile->heights, 0, side * side * sizeof *tile->heights);
    for (size_t y = 0; y < frame->height / samples; y++) {
        for (size_t x = 0; x < frame->width / samples; x++) {
            double alpha = block_mean(frame, PLANE_ALPHA, x, y, samples);
            uint8_t *rgba = tile->colours[y * side + x];
            rgba[3] = sample_to_byte((float)alpha);
            for (frame_plane plane = PLANE_RED; rgba[3] && plane <= PLANE_BLUE; plane++)
                rgba[plane] =
                    sample_to_byte((float)(block_mean(frame, plane, x, y, samples) / alpha));
            tile->heights[y * side + x] =
                alpha >= LEAST_ALPHA
                    ? (float)map_height(plan, block_mean(frame, PLANE_DEPTH, x, y, samples) / alpha)
                    : NAN;
        }
    }
}

static bool draw_tile(device_scene *scene, const map_plan *plan, uint32_t x, uint32_t y,
                      drawn_frame *frame, mote_error *err)
{
    camera cam = map_tile_camera(plan, x, y);
    render_request request = {&cam, .is_orthographic = true, .wants_depth = true,
                              .wants_median = true, .crop = &plan->crop};
    const planes *drawn = scene_render(scene, &request, err);
    return drawn && frame_fetch_depth(frame, scene->host.dev, drawn, err) &&
           frame_fetch(frame, PLANE_RED, scene->host.dev, drawn, PLANE_RED, 3, err);
}

static bool write_tiles(device_scene *scene, const map_plan *plan, const map_params *params,
                        geotiff *colours, geotiff *heights, mote_error *err)
{
    const geotiff_grid *grid = &plan->grid;
    size_t across = divide_up(grid->width, grid->tile),
           count = across * divide_up(grid->height, grid->tile);
    size_t pixels = (size_t)grid->tile * grid->tile;
    tile_pixels tile = {allocate(pixels, sizeof *tile.colours, err),
                        allocate(pixels, sizeof *tile.heights, err)};
    drawn_frame frame = {0};
    bool ok = tile.colours && tile.heights;
    for (size_t i = 0; ok && i < count; i++) {
        uint32_t x = (uint32_t)(i % across) * grid->tile, y = (uint32_t)(i / across) * grid->tile;
        ok = (!params->report || params->report(params->user, "tile", (int64_t)i, (int64_t)count) ||
              FAIL_DATA(err, "the map was stopped, and %s is not written", params->colour_file)) &&
             draw_tile(scene, plan, x, y, &frame, err);
        if (ok)
            resolve_tile(plan, &frame, &tile);
        ok = ok && geotiff_write_tile(colours, x, y, tile.colours, err) &&
             geotiff_write_tile(heights, x, y, tile.heights, err);
    }
    frame_free(&frame);
    free(tile.colours);
    free(tile.heights);
    return ok;
}

static void describe(const map_plan *plan, const splat_header *header, const mote_log *log)
{
    const geotiff_grid *grid = &plan->grid;
    if (grid->epsg)
        announce(log, "the map has %ux%u pixels of %g, on EPSG:%u", grid->width, grid->height,
                 grid->pixel, grid->epsg);
    else
        announce(log, "the map has %ux%u pixels of %g %s, and no place on the Earth", grid->width,
                 grid->height, grid->pixel,
                 placement_is_known(&header->place) ? "m" : "in the model's units");
}

static bool write_map(device_scene *scene, const splat_source *splats, const map_params *params,
                      mote_error *err)
{
    map_plan plan;
    TRY(map_plan_make(&plan, splats, &params->wishes, scene->host.log, err));
    describe(&plan, &splats->header, scene->host.log);
    geotiff *colours = geotiff_create(params->colour_file, &plan.grid, GEOTIFF_RGBA, err);
    geotiff *heights =
        colours ? geotiff_create(params->height_file, &plan.grid, GEOTIFF_HEIGHTS, err) : NULL;
    bool ok = heights && write_tiles(scene, &plan, params, colours, heights, err);
    return geotiff_finish(&colours, geotiff_finish(&heights, ok, err), err);
}

/* An octree's detail and colours depend on where its camera stands, and a map's stands nowhere. */
static bool write_baked(const mote_model *model, const splat_source *splats,
                        const map_params *params, mote_error *err)
{
    splat_cloud cloud;
    TRY(splat_cloud_create(&cloud, &splats->header, err));
    mote_model *baked =
        splats->fetch(splats->user, 0, &cloud, err)
            ? model_of_cloud(&cloud, &(mote_device_params){.device = params->device}, err)
            : NULL;
    splat_cloud_free(&cloud);
    TRY(baked);
    baked->log = model->log;
    splat_source own;
    bool ok = method_offer_splats(&baked->scene->host, &(level_choice){0}, &own, err);
    own.name = splats->name;
    ok = ok && write_map(baked->scene, &own, params, err);
    mote_model_close(&baked);
    return ok;
}

bool map_render(mote_model *model, const map_params *params, mote_error *err)
{
    device_scene *scene = model->scene;
    if (!scene->method->offer_splats)
        return FAIL_USAGE(err,
                          "a map is drawn from splats, and the method %s has none; train with -m "
                          "splat or -m octree",
                          scene->method->name);
    /* Like a levelled format, a map needs the true up. */
    splat_source splats;
    TRY(find_place(model, &params->data, err) &&
        export_offer_splats(scene, model->step, &params->levels, SPLAT_FORMAT_SOG, &splats, err));
    splats.name = model->path.text;
    return scene->method->splat_files ? write_map(scene, &splats, params, err)
                                      : write_baked(model, &splats, params, err);
}
