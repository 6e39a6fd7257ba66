#include "ops/planes.h"

#include "base/alloc.h"
#include "device/program.h"

enum {
    ROW_ALIGNMENT = 16
};

static const program_spec photo_program = {"ops/photo", .gpu_group_size = 256,
                                           .cpu_group_size = 256};

uint64_t planes_bytes(uint32_t width, uint32_t height, uint32_t channels)
{
    return size_mul(size_mul(round_up(width, ROW_ALIGNMENT), height), channels * sizeof(float));
}

void planes_resize(device *dev, planes *picture, uint32_t width, uint32_t height, uint32_t channels)
{
    picture->width = width;
    picture->height = height;
    picture->channels = channels;
    picture->stride = (uint32_t)round_up(width, ROW_ALIGNMENT);
    buffer_reserve(dev, &picture->data, planes_bytes(width, height, channels));
}

static void convert(device *dev, planes *picture, const buffer *pixels, uint32_t width,
                    photo_sampling sampling, colour background)
{
    LAUNCH(program_get(dev, &photo_program), "photo_to_planes",
           lane_items(dev, size_mul(picture->stride, picture->height)), ARG_BUFFER(pixels),
           ARG_UINT(width), ARG_STRUCT(&sampling), ARG_STRUCT(&background),
           ARG_UINT(picture->height), ARG_UINT(picture->stride), ARG_BUFFER(&picture->data));
}

photo_mask planes_from_photo(device *dev, planes *picture, const image *photo,
                             photo_sampling sampling, colour background, buffer *staging)
{
    uint64_t pixels = size_mul(photo->width, photo->height);
    buffer_reserve(dev, staging, 4 * pixels);
    planes_resize(dev, picture, photo->width / sampling.step, photo->height / sampling.step, 3);
    buffer_upload(dev, staging, photo->pixels, 4 * pixels);
    convert(dev, picture, staging, photo->width, sampling, background);
    if (photo->mask)
        buffer_upload(dev, staging, photo->mask, pixels);
    return (photo_mask){photo->mask ? staging : NULL, photo->width, sampling};
}

bool device_photo_reserve(device *dev, device_photo *target, const image *photo)
{
    uint64_t pixels = size_mul(photo->width, photo->height);
    mote_error kept_by_device;
    target->width = photo->width;
    target->height = photo->height;
    buffer_reserve_exactly(dev, &target->pixels, 4 * pixels);
    buffer_reserve_exactly(dev, &target->mask, photo->mask ? pixels : 0);
    return device_check(dev, &kept_by_device);
}

void device_photo_upload(device *dev, device_photo *target, const image *photo)
{
    uint64_t pixels = size_mul(photo->width, photo->height);
    buffer_upload(dev, &target->pixels, photo->pixels, 4 * pixels);
    buffer_upload(dev, &target->mask, photo->mask, photo->mask ? pixels : 0);
}

void device_photo_free(device *dev, device_photo *photo)
{
    buffer_free(dev, &photo->pixels);
    buffer_free(dev, &photo->mask);
}

photo_mask planes_from_device_photo(device *dev, planes *picture, const device_photo *photo,
                                    photo_sampling sampling, colour background)
{
    planes_resize(dev, picture, photo->width / sampling.step, photo->height / sampling.step, 3);
    convert(dev, picture, &photo->pixels, photo->width, sampling, background);
    return (photo_mask){photo->mask.size ? &photo->mask : NULL, photo->width, sampling};
}

void planes_mask(device *dev, planes *picture, const photo_mask *mask, const planes *stand_in)
{
    if (!mask->bytes)
        return;
    const buffer none = {0};
    const buffer *other = stand_in ? &stand_in->data : &none;
    LAUNCH(program_get(dev, &photo_program), "mask_planes",
           size_mul(picture->stride, picture->height), ARG_BUFFER(mask->bytes),
           ARG_UINT(mask->width), ARG_STRUCT(&mask->sampling), ARG_UINT(picture->width),
           ARG_UINT(picture->height), ARG_UINT(picture->stride), ARG_BUFFER(other),
           ARG_UINT(stand_in != NULL), ARG_BUFFER(&picture->data));
}

bool planes_read(device *dev, const planes *picture, uint32_t channels, float *pixels,
                 mote_error *err)
{
    uint64_t plane_bytes = planes_bytes(picture->width, picture->height, 1);
    float *plane = allocate(plane_bytes, 1, err);
    bool ok = plane;
    for (size_t channel = 0; ok && channel < channels; channel++) {
        ok = buffer_read(dev, &picture->data, channel * plane_bytes, plane, plane_bytes, err);
        for (size_t y = 0; y < picture->height; y++)
            for (size_t x = 0; x < picture->width; x++)
                pixels[(y * picture->width + x) * channels + channel] =
                    plane[y * picture->stride + x];
    }
    free(plane);
    return ok;
}
