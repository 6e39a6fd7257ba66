/* The calls of mote.h that take no handle. */
#include "api/launch.h"

const char *mote_version(void)
{
    return PACKAGE_VERSION;
}

bool mote_train(const mote_train_params *params, mote_progress *outcome, mote_error *err)
{
    if (params->from_step)
        return FAIL_USAGE(err, "a new run has no checkpoint to start from; resume a run instead");
    return launch_run(NULL, params, &(launch_context){0}, outcome, err);
}

bool mote_resume(const char *run, const mote_train_params *params, mote_progress *outcome,
                 mote_error *err)
{
    if (!run)
        return FAIL_USAGE(err, "no run is named; give its folder");
    return launch_run(run, params, &(launch_context){0}, outcome, err);
}
