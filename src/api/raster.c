/* The inside of mote_raster. */
#include "api/camera.h"
#include "api/device.h"
#include "api/splats.h"
#include "base/alloc.h"
#include "methods/splat/rasteriser.h"

struct mote_raster {
    device *dev;
    mote_log log;
    splat_rasteriser rasteriser;
    bool has_picture;
};

mote_raster *mote_raster_open(const mote_device_params *params, mote_error *err)
{
    mote_raster *self = allocate(1, sizeof *self, err);
    if (self && !(self->dev = public_device_open(params, "splat-rasteriser", &self->log, err)))
        mote_raster_close(&self);
    return self;
}

void mote_raster_close(mote_raster **handle)
{
    mote_raster *self = *handle;
    if (!self)
        return;
    if (self->dev)
        rasteriser_free(self->dev, &self->rasteriser);
    device_close(&self->dev);
    free(self);
    *handle = NULL;
}

static bool check_features(const mote_splats *splats, mote_error *err)
{
    if (splats->feature_count > MAX_EXTRA_CHANNELS)
        return FAIL_USAGE(err, "the splats have %u features; draw at most %d at a time",
                          splats->feature_count, MAX_EXTRA_CHANNELS);
    return !splats->feature_count || !splats->count || splats->features ||
           FAIL_USAGE(err,
                      "the splats have a feature_count, but no features; give both or neither");
}

bool mote_raster_forward(mote_raster *handle, const mote_splats *splats, const mote_camera *lens,
                         const float background[3], float *pixels, mote_error *err)
{
    splat_cloud cloud;
    camera cam;
    colour behind =
        background ? (colour){background[0], background[1], background[2], 0} : (colour){0};
    const planes *picture = &handle->rasteriser.raster.picture;
    handle->has_picture =
        public_splats_read(splats, &cloud, err) && check_features(splats, err) &&
        public_camera_read(lens, &cam, err) &&
        rasteriser_forward(handle->dev, &handle->rasteriser, &cloud,
                           (splat_features){splats->feature_count, splats->features}, &cam, behind,
                           err) &&
        planes_read(handle->dev, picture, picture->channels, pixels, err);
    return handle->has_picture;
}

bool mote_raster_backward(mote_raster *handle, const float *d_pixels,
                          const mote_gradients *gradients, mote_error *err)
{
    if (!handle->has_picture)
        return FAIL_USAGE(err, "there is no picture to go back from; call mote_raster_forward()");
    return rasteriser_backward(handle->dev, &handle->rasteriser, d_pixels, gradients, err);
}
