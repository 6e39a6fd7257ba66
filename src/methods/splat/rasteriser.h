/*
 * The differentiable rasteriser on splats that the host holds, as they are stored: the inside of
 * mote_raster. Training fuses the same maths with Adam, and so never has these gradients.
 */
#ifndef MOTE_METHODS_SPLAT_RASTERISER_H
#define MOTE_METHODS_SPLAT_RASTERISER_H

#include "formats/splat_file.h"
#include "raster/raster.h"

/* A zeroed one is ready for use. */
typedef struct splat_rasteriser {
    raster raster; /* its picture is the result */
    camera cam;    /* from the splats' origin */
    uint32_t coefficients;
    buffer means, log_scales, rotations, logits, sh, features;
    buffer scales, opacities, colours;
    planes d_picture;
    buffer d_sh, scratch;
} splat_rasteriser;

typedef struct splat_features {
    uint32_t count; /* of each splat, up to MAX_EXTRA_CHANNELS */
    const float *values;
} splat_features;

/* The host's arrays are free to go afterwards. */
bool rasteriser_forward(device *dev, splat_rasteriser *self, const splat_cloud *cloud,
                        splat_features features, const camera *cam, colour background,
                        mote_error *err);
/* `d_pixels` has rows of pixels with all the planes of that picture, of any magnitude. */
bool rasteriser_backward(device *dev, splat_rasteriser *self, const float *d_pixels,
                         const mote_gradients *out, mote_error *err);
void rasteriser_free(device *dev, splat_rasteriser *self);

#endif
