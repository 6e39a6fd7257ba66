#include "run/pictures.h"

#include "base/alloc.h"

#include <math.h>

static uint8_t to_byte(float value)
{
    return value > 0 ? (uint8_t)lrintf(MIN(value, 1) * 255) : 0;
}

static void paste(const float *pixels, size_t width, size_t left, image *picture)
{
    for (size_t y = 0; y < picture->height; y++) {
        uint8_t *out = picture->pixels + 4 * (y * picture->width + left);
        for (size_t x = 0; x < width; x++, out += 4) {
            for (size_t channel = 0; channel < 3; channel++)
                out[channel] = to_byte(*pixels++);
            out[3] = 255;
        }
    }
}

bool picture_from_planes(device *dev, const planes *const *panels, uint32_t count, image *picture,
                         mote_error *err)
{
    uint32_t width = panels[0]->width;
    TRY(image_create(picture, width * count, panels[0]->height, err));
    picture->has_alpha = false;
    float *pixels = allocate(size_mul(width, picture->height), 3 * sizeof *pixels, err);
    bool ok = pixels;
    for (size_t i = 0; ok && i < count; i++) {
        ok = planes_read(dev, panels[i], 3, pixels, err);
        paste(pixels, width, i * width, picture);
    }
    free(pixels);
    if (!ok)
        image_free(picture);
    return ok;
}
