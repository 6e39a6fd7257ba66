/*
 * Marching in rounds. Few samples at first, so that little is spent behind the first surface; more
 * as the rays thin out. No round can overflow its table, and none changes what a ray finds.
 */
#include "base/alloc.h"
#include "device/program.h"
#include "methods/ngp/ngp.h"

#include <math.h>

enum {
    ROOM_PER_RAY = 6, /* in a picture */
    FIRST_ALLOWANCE = 8,
    /* A round that fills less than one part in so many of the room is not worth its launches. */
    SMALL_ROUND = 8,
    MOST_ALLOWANCE = 1024, /* which bounds a launch */
};

static const program_spec march_program = {"methods/ngp/march", .gpu_group_size = 64,
                                           .cpu_group_size = 64};

static march_params march_params_of(const ngp_model *model)
{
    const ngp_settings *settings = &model->settings;
    double cone = ngp_box_scale(settings) > 1 ? settings->cone_angle : 0;
    return (march_params){(float)(sqrt(3) / (double)settings->steps_per_diagonal), (float)cone,
                          (float)(1 / MAX(cone, 1e-30)), model->cascades};
}

ray_region ngp_region(const ngp_model *model, const crop_box *crop)
{
    const ngp_settings *settings = &model->settings;
    return (ray_region){ngp_space(model),
                        {(float)ngp_box_scale(settings) / 2, (float)settings->near_plane},
                        crop_slabs_of(crop, model->host->origin)};
}

/* Only a ray that used its whole allowance can be alive, which bounds their number. */
static uint32_t next_allowance(const ngp_model *model, const march_round *round)
{
    uint32_t alive = round->allowance ? round->marched / round->allowance : model->host->rays.count;
    uint32_t fits = round->room / alive;
    uint32_t wanted = MAX(round->taken, FIRST_ALLOWANCE);
    uint32_t left = (uint32_t)model->settings.max_samples - round->taken;
    return MIN(MIN(MAX(wanted, fits / SMALL_ROUND), fits), MIN(left, MOST_ALLOWANCE));
}

static void find_clearances(ngp_model *model)
{
    device *dev = model->host->dev;
    clearance_map *clearance = &model->work.clearance;
    uint32_t blocks = ngp_blocks(model), side = model->cascades.resolution / BLOCK_SIDE;
    clearance_reserve(dev, clearance, blocks);
    LAUNCH(program_get(dev, &march_program), "seed_clearance", blocks, ARG_BUFFER(&model->occupied),
           ARG_UINT(blocks), ARG_UINT(side), ARG_BUFFER(&clearance->seeds));
    clearance_spread(dev, clearance, blocks, (uint32_t[]){side, side, side});
    model->work.has_clearance = true;
}

bool ngp_march(ngp_model *model, weight_choice choice, march_round *round, mote_error *err)
{
    device *dev = model->host->dev;
    ngp_scratch *work = &model->work;
    const ray_batch *batch = &model->host->rays;
    buffer *runs = &work->samples.runs;
    march_params plan = march_params_of(model);
    program *code = program_get(dev, &march_program);
    if (!work->has_clearance)
        find_clearances(model);
    round->allowance = next_allowance(model, round);
    round->taken += round->allowance;
    round->picked = 0;
    LAUNCH(code, "count_samples", batch->count, ARG_BUFFER(&batch->rays), ARG_UINT(batch->count),
           ARG_STRUCT(&plan), ARG_BUFFER(&model->occupied), ARG_BUFFER(&work->clearance.clearances),
           ARG_UINT(round->allowance), ARG_BUFFER(runs));
    scan_in_place(dev, runs, batch->count, &work->samples.scan);
    TRY(scan_read_total(dev, runs, batch->count, &round->marched, err));
    round->is_last =
        round->marched < round->allowance || round->taken == model->settings.max_samples;
    if (!round->marched)
        return true;

    uint32_t height = model->rows.ray_inputs;
    LAUNCH(code, "place_samples", batch->count, ARG_BUFFER(&batch->rays), ARG_UINT(batch->count),
           ARG_STRUCT(&plan), ARG_BUFFER(&model->occupied), ARG_BUFFER(&work->clearance.clearances),
           ARG_BUFFER(runs), ARG_BUFFER(&work->marched), ARG_UINT(height));
    ngp_find_densities(model, choice, round->marched);
    culling rules = {(float)model->settings.stop_transmittance, (float)model->settings.thinning};
    return samples_cull(dev, batch, &work->samples, &work->marched, height, rules, &round->picked,
                        err);
}

static bool trace_batch(ngp_model *model, uint32_t room, bool wants_depth, mote_error *err)
{
    device *dev = model->host->dev;
    ngp_scratch *work = &model->work;
    sample_rows rows = {.height = model->rows.height, .colour = model->rows.colour};
    ngp_encode_rays(model);
    for (march_round round = {.room = room}; !round.is_last;) {
        TRY(ngp_march(model, AVERAGED_WEIGHTS, &round, err));
        if (!round.picked)
            continue;
        samples_keep(dev, &model->host->rays, &work->samples, 0, room);
        ngp_gather(model, 0, round.picked, false);
        if (!wants_depth)
            ngp_find_colours(model, AVERAGED_WEIGHTS, round.picked);
        samples_blend(dev, &model->host->rays, &work->samples, &work->kept, rows,
                      wants_depth ? model->cube_side : 0);
    }
    return true;
}

const planes *ngp_render(void *self, const render_request *request, mote_error *err)
{
    ngp_model *model = self;
    device *dev = model->host->dev;
    ngp_scratch *work = &model->work;
    const camera *cam = request->cam;
    uint32_t room = ngp_picture_room(device_family(dev), cam->width, cam->height);
    ray_region region = ngp_region(model, request->crop);
    if (!ngp_choose_codes(model, NULL, err))
        return NULL;
    ngp_reserve(model, room);
    planes_resize(dev, &work->picture, cam->width, cam->height, 4);
    uint32_t pixels = cam->width * cam->height, at_once = room / ROOM_PER_RAY;
    for (uint32_t first = 0; first < pixels; first += at_once) {
        rays_cast_into_picture(dev, &model->host->rays, first, MIN(pixels - first, at_once), cam,
                               &region);
        if (!trace_batch(model, room, request->wants_depth, err))
            return NULL;
        rays_store(dev, &model->host->rays,
                   request->wants_depth ? (colour){0} : request->background, &work->picture);
    }
    return device_check(dev, err) ? &work->picture : NULL;
}
