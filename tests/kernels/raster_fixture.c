#include "kernels/raster_fixture.h"

void check_picture(const float *pixels, const traced_view *view)
{
    assert_false(view->has_close_depths);
    for (size_t pixel = 0; pixel < view->pixel_count; pixel++) {
        double expected[4];
        reference_nearest_pixel(view, pixel, pixels + 4 * pixel, expected);
        for (size_t c = 0; c < 4; c++)
            assert_element("picture", 4 * pixel + c, pixels[4 * pixel + c], expected[c], 3e-5);
    }
}
