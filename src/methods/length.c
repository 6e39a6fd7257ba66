#include "methods/length.h"

#include "base/alloc.h"

#include <math.h>

enum {
    ROUND_STEPS = 100
};

capture_size capture_size_of(const dataset *data)
{
    double views = 0, pixels = 0;
    for (const dataset_view *view = data->views; view < data->views + data->view_count; view++) {
        views += !view->held_out;
        pixels += view->held_out ? 0 : (double)view->camera.width * view->camera.height;
    }
    return (capture_size){views, pixels / MAX(views, 1)};
}

/*
 * A step takes one picture. More photos overlap more, so steps rise with the power 3/4 of their
 * number, until each would be seen too seldom. Larger ones have finer detail to grow into.
 */
static double scale_for_pictures(capture_size size)
{
    const double usual_views = 100, usual_pixels = 500 * 400;
    const double most_views = 250; /* for the usual steps: a draft sees each four times */
    double count = MAX(size.views / usual_views, 1), detail = MAX(size.pixels / usual_pixels, 1);
    return MAX(sqrt(count * sqrt(count)) * sqrt(sqrt(detail)), size.views / most_views);
}

/* A step takes rays from many photos, and the field's size is fixed, so less is to be gained. */
static double scale_for_rays(capture_size size)
{
    const double usual_views = 100, usual_pixels = 800 * 800;
    double count = MAX(size.views / usual_views, 1), detail = MAX(size.pixels / usual_pixels, 1);
    return sqrt(count) * sqrt(sqrt(detail));
}

int64_t length_for_capture(const method_type *method, const method_preset *preset,
                           capture_size size, int64_t batch)
{
    double scale = (method->rays ? scale_for_rays : scale_for_pictures)(size) / (double)batch;
    double steps = (double)preset->usual_steps * scale;
    return MAX(llround(steps / ROUND_STEPS) * ROUND_STEPS, preset->usual_steps);
}
