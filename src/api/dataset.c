/* The inside of mote_dataset. It opens as a run's does, so the two cannot disagree. */
#include "api/camera.h"
#include "base/alloc.h"
#include "base/path.h"
#include "run/config.h"
#include "run/data.h"
#include "run/history.h"

#include <string.h>

struct mote_dataset {
    run_data data;
    mote_view *views;
};

static bool open_data(run_data *data, const mote_dataset_params *params, mote_error *err)
{
    if (!params->path)
        return FAIL_USAGE(err, "no dataset is named; give its path");
    config cfg = {0};
    file_path place; /* absolute, because the photos are read later, perhaps from another folder */
    bool ok =
        run_config_from_request(&cfg, &(mote_train_params){.settings = params->settings}, err) &&
        path_absolute(&place, params->path, err) &&
        history_move_data(&cfg, BASE_STEP, place.text, err) &&
        run_data_open(data, &cfg, BASE_STEP, 1, &params->log, err);
    config_free(&cfg);
    return ok;
}

static bool describe_views(mote_dataset *handle, mote_error *err)
{
    const dataset *set = handle->data.set;
    handle->views = allocate(set->view_count, sizeof *handle->views, err);
    TRY(handle->views);
    for (size_t i = 0; i < set->view_count; i++) {
        const dataset_view *view = &set->views[i];
        handle->views[i] = (mote_view){view->name, public_camera_of(&view->camera), view->held_out};
    }
    return true;
}

mote_dataset *mote_dataset_open(const mote_dataset_params *params, mote_error *err)
{
    mote_dataset *handle = allocate(1, sizeof *handle, err);
    if (handle && !(open_data(&handle->data, params, err) && describe_views(handle, err)))
        mote_dataset_close(&handle);
    return handle;
}

void mote_dataset_close(mote_dataset **handle)
{
    if (!*handle)
        return;
    run_data_close(&(*handle)->data);
    free((*handle)->views);
    free(*handle);
    *handle = NULL;
}

size_t mote_dataset_view_count(const mote_dataset *handle)
{
    return handle->data.set->view_count;
}

const mote_view *mote_dataset_view(const mote_dataset *handle, size_t index)
{
    return index < mote_dataset_view_count(handle) ? &handle->views[index] : NULL;
}

bool mote_dataset_read(mote_dataset *handle, size_t index, uint8_t *pixels, mote_error *err)
{
    if (!mote_dataset_view(handle, index))
        return FAIL_USAGE(err, "%s has no view %zu; use 0 to %zu", handle->data.set->source, index,
                          mote_dataset_view_count(handle) - 1);
    /* Past the cache, which would fill the caller's memory with copies. */
    image photo;
    TRY(dataset_load_photo(handle->data.set, index, &photo, err));
    memcpy(pixels, photo.pixels, (size_t)4 * photo.width * photo.height);
    image_free(&photo);
    return true;
}
