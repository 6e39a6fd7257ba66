#include "run/evaluate.h"

#include "base/alloc.h"
#include "base/folder.h"
#include "base/path.h"
#include "ops/loss.h"
#include "run/pictures.h"

#include <math.h>
#include <string.h>

/* 100 dB, so that a perfect match is still a number. */
#define LEAST_SQUARED_ERROR 1e-10

typedef struct scorer {
    scene *world;
    colour background;
    const char *picture_folder;
    planes target;
    buffer photo_bytes, totals;
    bool has_diverged;
} scorer;

uint64_t evaluation_reserve(uint32_t width, uint32_t height)
{
    return planes_bytes(width, height, 3 + 1) + LOSS_TOTALS_BYTES;
}

/* A view's name may hold folders, even "..", so it is flattened into one file name. */
static bool name_picture(file_path *out, const char *folder, const char *view, mote_error *err)
{
    view += strspn(view, "./");
    bool is_png = path_has_ending(view, ".png");
    file_path name;
    TRY(path_format(&name, err, "%s%s", view, is_png ? "" : ".png"));
    for (char *slash = name.text; (slash = strchr(slash, '/'));)
        *slash = '_';
    return path_join(out, folder, name.text, err);
}

static bool write_picture(const scorer *judge, const planes *render, const char *view,
                          mote_error *err)
{
    file_path file;
    image picture;
    const planes *panels[] = {&judge->target, render};
    TRY(name_picture(&file, judge->picture_folder, view, err));
    TRY(picture_from_planes(judge->world->host.dev, panels, COUNT_OF(panels), &picture, err));
    bool ok = image_write_png(file.text, &picture, err);
    image_free(&picture);
    return ok;
}

static bool score_view(scorer *judge, const dataset_view *view, const image *photo,
                       view_score *score, mote_error *err)
{
    scene *world = judge->world;
    device *dev = world->host.dev;
    const planes *render = world->kind->render(world->model, &view->camera, judge->background, err);
    TRY(render);
    loss_sums sums;
    buffer_clear(dev, &judge->totals, LOSS_TOTALS_BYTES);
    planes_from_photo(dev, &judge->target, photo, 1, judge->background, &judge->photo_bytes);
    loss_measure(dev, render, &judge->target, SSIM_UNPADDED, &judge->totals);
    TRY(loss_read(dev, &judge->totals, &sums, err));
    judge->has_diverged = !sums.is_finite;
    if (judge->has_diverged)
        return FAIL_DATA(err,
                         "the render of %s is not finite, so the model holds bad values; use an "
                         "earlier checkpoint, or export the model again",
                         view->name);
    *score = (view_score){
        view->name, -10 * log10(MAX(sums.squared_error, LEAST_SQUARED_ERROR)),
        loss_has_ssim(photo->width, photo->height, SSIM_UNPADDED) ? 1 - sums.dissimilarity : NAN};
    return !judge->picture_folder || write_picture(judge, render, view->name, err);
}

static bool score_views(scorer *judge, const run_data *data, evaluation *result, mote_error *err)
{
    const dataset *set = data->set;
    for (size_t i = 0; i < set->view_count; i++) {
        if (set->held_out_count && !set->views[i].held_out)
            continue;
        const image *photo = photo_cache_acquire(data->photos, i, err);
        TRY(photo);
        bool ok = score_view(judge, &set->views[i], photo, &result->views[result->count++], err);
        photo_cache_release(data->photos, i);
        TRY(ok);
    }
    for (size_t i = 0; i < result->count; i++) {
        result->psnr += result->views[i].psnr / (double)result->count;
        result->ssim += result->views[i].ssim / (double)result->count;
    }
    return true;
}

bool evaluate(scene *world, const run_data *data, colour background, const char *picture_folder,
              evaluation *result, mote_error *err)
{
    device *dev = world->host.dev;
    scorer judge = {.world = world, .background = background, .picture_folder = picture_folder};
    *result = (evaluation){.views = allocate(data->set->view_count, sizeof(view_score), err)};
    buffer_reserve(dev, &judge.totals, LOSS_TOTALS_BYTES);
    bool ok = result->views && (!picture_folder || folder_create(picture_folder, err)) &&
              score_views(&judge, data, result, err);
    result->has_diverged = judge.has_diverged;
    buffer_free(dev, &judge.target.data);
    buffer_free(dev, &judge.photo_bytes);
    buffer_free(dev, &judge.totals);
    return ok;
}
