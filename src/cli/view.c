/* mote view. */
#include "cli/view.h"

#include "cli/cli.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "model/model.h"
#include "run/resolve.h"

const option port_option = {0, "port", "N", "the viewer's port: 6683 by default, 0 for any", NULL};
const option listen_option = {0, "listen", "ADDRESS", "serve other machines too", NULL};

static bool has_signal(void)
{
    return signals_requests().stop_signal;
}

bool view_read_options(const arguments *args, viewer_params *params, mote_error *err)
{
    uint32_t port = VIEWER_DEFAULT_PORT;
    TRY(arguments_count(args, &port_option, 0, UINT16_MAX, &port, err));
    *params = (viewer_params){.address = arguments_value(args, &listen_option),
                              .port = (uint16_t)port,
                              .dataset = arguments_value(args, &data_option),
                              .device = arguments_value(args, &device_option),
                              .is_interrupted = has_signal,
                              .log = args->log};
    return true;
}

bool view_open_photos(mote_model *model, const char *dataset_path, mote_error *err)
{
    device_scene *scene = model->scene;
    if (!dataset_path && model->step == BASE_STEP)
        return true;
    bool ok =
        model_open_data(model, &(data_source){dataset_path, .accept_changed_data = true}, err) &&
        resolve_for_data(scene, model->data->set, err);
    if (ok && model->step == BASE_STEP)
        scene_adopt_viewpoint(scene, model->data->set);
    if (ok || dataset_path)
        return ok;
    /* A run that has been copied without its photos is still worth looking at. */
    run_data_close(model->data);
    notice(&model->log, "the photos are left out: %s", err->message);
    return true;
}

bool view_until_signal(viewer *server, mote_model *model, mote_error *err)
{
    announce(&model->log, "viewing; press Ctrl-C to end");
    signals_poll(); /* from here on, a signal lets the server close first */
    return viewer_show(server, model, err);
}

static bool run(const arguments *args, mote_error *err)
{
    viewer_params params;
    TRY(view_read_options(args, &params, err) && signals_watch(err));
    params.path = args->operand;
    params.from_step = arguments_from_step(args);
    params.settings = args->settings;
    params.requires_port = arguments_value(args, &port_option);
    viewer *server = viewer_open(&params, err);
    mote_model *model = server ? model_of_arguments(args, err) : NULL;
    bool ok = model && view_open_photos(model, arguments_value(args, &data_option), err);
    if (ok)
        puts(viewer_address(server));
    ok = ok && output_flush(err) && view_until_signal(server, model, err);
    viewer_close(&server);
    mote_model_close(&model);
    return ok;
}

const command view_command = {
    .name = "view",
    .synopsis = "RUN|MODEL [--port N] [OPTION]...",
    .summary = "Look at a run or a model in the browser.",
    .operand = OPERAND_NEEDED,
    .options = (const option *const[]){&port_option, &listen_option, &data_option, &from_option,
                                       &no_sky_option, &set_option, &device_option, &quiet_option,
                                       &help_option, NULL},
    .run = run,
};
