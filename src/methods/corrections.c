#include "methods/corrections.h"

bool corrections_register(corrections *fixes, method_host *host,
                          const correction_settings *settings, mote_error *err)
{
    *fixes = (corrections){.host = host, .settings = settings};
    if (corrections_move_cameras(fixes) || settings->use_bilateral_grid)
        return FAIL_USAGE(err, "this build cannot correct poses or colours; leave both off");
    return true;
}

void corrections_free_scratch(corrections *fixes)
{
    (void)fixes;
}

uint64_t corrections_bytes(const corrections *fixes, uint32_t width, uint32_t height)
{
    (void)fixes, (void)width, (void)height;
    return 0;
}

camera corrections_camera(const corrections *fixes, const training_step *step)
{
    (void)fixes;
    return *step->lens;
}

const planes *corrections_picture(corrections *fixes, const training_step *step,
                                  const planes *render)
{
    (void)fixes, (void)step;
    return render;
}

void corrections_backward(corrections *fixes, const training_step *step, const planes *render,
                          planes *d_picture)
{
    (void)fixes, (void)step, (void)render, (void)d_picture;
}

void corrections_apply(corrections *fixes, const training_step *step, correction_schedule schedule,
                       const buffer *d_camera)
{
    (void)fixes, (void)step, (void)schedule, (void)d_camera;
}
