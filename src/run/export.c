#include "run/export.h"

#include "dataset/open.h"
#include "methods/origin.h"
#include "run/history.h"

/* Runs of 0.1.0 store the cameras' mean up vector, which is wrong for photos taken downwards. */
static void find_up_again(const device_scene *scene, int64_t step, vec3 *up)
{
    mote_error problem;
    dataset *data =
        dataset_open(&(dataset_params){.path = history_data_path(&scene->cfg, step)}, &problem);
    if (data)
        *up = up_for_export(data->frame.up);
    else
        notice(scene->host.log, "without its dataset, this run takes the top of its photos for up; "
                                "if they look down or lie on their side, state up with --up");
    dataset_close(&data);
}

bool export_offer_splats(device_scene *scene, int64_t step, const level_choice *levels,
                         splat_format format, splat_source *splats, mote_error *err)
{
    TRY(method_offer_splats(&scene->host, levels, splats, err));
    if (format != SPLAT_FORMAT_PLY && step != BASE_STEP &&
        SETTINGS(&scene->cfg, step, data).edition == 1)
        find_up_again(scene, step, &splats->header.up);
    return true;
}
