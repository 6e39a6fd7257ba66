/* The calls of mote.h that go from file to file, and its version. */
#include "export/job.h"
#include "film/job.h"
#include "model/options.h"
#include "run/guard.h"

const char *mote_version(void)
{
    return PACKAGE_VERSION;
}

typedef bool job(const arguments *args, const mote_output *output, mote_error *err);

static bool run_job(job *run, const option *const *allowed, const mote_model_params *model,
                    const mote_output *output, mote_error *err)
{
    arguments args;
    guard *outputs = NULL;
    if (arguments_of_call(&args, model, output, allowed, err))
        outputs = guard_begin(GUARD_THREAD, arguments_list_inputs(&args), err);
    bool ok = outputs && run(&args, output, err);
    guard_end(&outputs);
    arguments_free(&args);
    return ok;
}

bool mote_render(const mote_model_params *model, const mote_output *output, mote_error *err)
{
    return run_job(render_job_run, render_options, model, output, err);
}

bool mote_export(const mote_model_params *model, const mote_output *output, mote_error *err)
{
    return run_job(export_job_run, export_options, model, output, err);
}
