/* The rasteriser that mote.h offers, forward and backward, on a caller's splats. */
#include "methods/splat/rasteriser.h"
#include "methods/splat/selftest/worked_step.h"

static void release_rasteriser(device *dev, void *self)
{
    rasteriser_free(dev, self);
}

/* The loss is a sum, far larger than the mean that training has. */
void check_splat_rasteriser(trial *test)
{
    workspace *space = test->space;
    worked_step work = {.degree = test->variant};
    while (!sample_unambiguous_scene(space, &work))
        continue;
    const double *weights = sample_weights(&work.scene), enlargement = 1e9;
    work.gradients = reference_backward(&work.traced, weights);
    float *d_pixels = lend_memory(space, work.traced.pixel_count, 4 * sizeof *d_pixels);
    for (size_t i = 0; i < 3 * work.traced.pixel_count; i++)
        d_pixels[i / 3 * 4 + i % 3] = (float)(enlargement * weights[i]);

    splat_rasteriser *own = lend_object(space, sizeof *own, release_rasteriser);
    splat_cloud cloud = lend_cloud(space, &work.stored), found = lend_cloud(space, &work.stored);
    cloud.header.near_plane = (float)work.scene.near_plane;
    workspace_require(space,
                      rasteriser_forward(space->dev, own, &cloud, (splat_features){0},
                                         &work.scene.cam, work.scene.background, &space->failure));
    expect_picture(test, fetch_pixels(space, &own->raster.picture, 4), &work.traced);
    mote_gradients out = {found.means, found.scales, found.rotations, found.opacities,
                          .sh = found.sh};
    workspace_require(space, rasteriser_backward(space->dev, own, d_pixels, &out, &space->failure));
    const float *arrays[STORED_ARRAYS] = {out.means, out.scales, out.rotations, out.opacities,
                                          out.sh};
    for (size_t array = 0; array < STORED_ARRAYS; array++) {
        size_t width = work.stored.widths[array];
        for (size_t splat = 0; splat < SPLATS; splat++) {
            double expected[3 * MOST_HARMONICS];
            double tolerance = row_gradient(&work, array, splat, expected);
            for (size_t k = 0, i = splat * width; k < width; k++, i++)
                expect_near(test, gradient_names[array], i, arrays[array][i] / enlargement,
                            expected[k], tolerance);
        }
    }
}
