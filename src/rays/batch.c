#include "rays/batch.h"

#include "base/alloc.h"
#include "base/random.h"
#include "device/program.h"

#include <string.h>

enum {
    PIXEL_TRIES = 16 /* to find one that is not masked; the last is taken, with no weight */
};

static const program_spec cast_program = {"rays/cast", .gpu_group_size = 128, .cpu_group_size = 64};

uint64_t rays_bytes(uint64_t rays, uint64_t photos)
{
    return rays * (sizeof(ray) + sizeof(ray_pixel)) +
           (photos + 1) * (sizeof(ray_camera) + sizeof(uint32_t));
}

void rays_reserve(device *dev, ray_batch *batch, uint32_t rays)
{
    buffer_reserve(dev, &batch->rays, (uint64_t)rays * sizeof(ray));
    buffer_reserve(dev, &batch->pixels, (uint64_t)rays * sizeof(ray_pixel));
}

static void free_sent(ray_batch *batch)
{
    free(batch->sent_cameras);
    free(batch->sent_pixels);
    free(batch->sent_starts);
}

void rays_free(device *dev, ray_batch *batch)
{
    buffer_free(dev, &batch->rays);
    buffer_free(dev, &batch->cameras);
    buffer_free(dev, &batch->pixels);
    buffer_free(dev, &batch->photo_starts);
    buffer_free(dev, &batch->by_ray);
    buffer_free(dev, &batch->by_photo);
    free(batch->photo_gradients);
    free_sent(batch);
    *batch = (ray_batch){0};
}

#define THREE_FLOATS(v)                          \
    {                                            \
        (float)(v).x, (float)(v).y, (float)(v).z \
    }

static ray_camera camera_in(ray_space space, const camera *in_world, const exposure *exposed)
{
    camera cam = ray_space_camera(space, in_world);
    vec3 position = vec3_scale(cam.position, 1 / space.side);
    return (ray_camera){THREE_FLOATS(position),
                        THREE_FLOATS(cam.right),
                        THREE_FLOATS(cam.down),
                        THREE_FLOATS(cam.forward),
                        (float)cam.fx,
                        (float)cam.fy,
                        (float)cam.cx,
                        (float)cam.cy,
                        THREE_FLOATS(exposed->gain),
                        exposed->lens};
}

static ray_pixel pick_pixel(const image *photo, uint32_t camera_index, uint64_t key, uint64_t index)
{
    uint32_t at;
    uint64_t tries = 0;
    do
        at = random_below(key, index * PIXEL_TRIES + tries, photo->width * photo->height);
    while (photo->mask && !photo->mask[at] && ++tries < PIXEL_TRIES);
    return (ray_pixel){camera_index, (uint16_t)(at % photo->width), (uint16_t)(at / photo->width),
                       .weight = photo->mask ? (float)photo->mask[at] / 255 : 1};
}

static const uint8_t *colour_under(const ray_pixel *pixel, const image *photo)
{
    return photo->pixels + 4 * ((size_t)pixel->y * photo->width + pixel->x);
}

static void put_sky_behind(ray_pixel *pixel, const ray_photo *photo)
{
    double x = pixel->x + 0.5, y = pixel->y + 0.5;
    const photo_sky *sky = &photo->sky;
    uint8_t kind = MAX(sky->mask->kinds[sky_cell_at(&photo->cam, x, y)], sky->elsewhere);
    pixel->sky_kind = kind;
    if (kind == SKY_NONE || kind == SKY_CLEAR)
        return;
    vec3 own = sky_map_colour(sky->map, vec3_unit(camera_ray(&photo->cam, x, y)));
    vec3 gain = exposure_at(&photo->exposed, x, y);
    const double shown[3] = {gain.x * own.x, gain.y * own.y, gain.z * own.z};
    bool matches = kind == SKY_EDGE;
    for (size_t i = 0; i < 3; i++) {
        pixel->sky[i] = sample_to_byte((float)shown[i]);
        matches &= abs(pixel->sky[i] - pixel->rgba[i]) <= (int)(255 * SKY_TOLERANCE);
    }
    pixel->sky_kind = matches ? SKY_CLEAR : SKY_BEHIND;
}

static void send(device *dev, buffer *target, const void *data, uint64_t size)
{
    buffer_reserve(dev, target, size);
    buffer_send(dev, target, 0, data, size);
}

static void cast(device *dev, ray_batch *batch, const buffer *pixels, uint32_t width,
                 const ray_region *region, uint64_t key)
{
    crop_slabs crop = region->crop;
    for (size_t i = 0; i < 3; i++) {
        vec3 axis = ray_space_direction(region->space, (vec3){crop.x[i], crop.y[i], crop.z[i]});
        crop.x[i] = (float)axis.x;
        crop.y[i] = (float)axis.y;
        crop.z[i] = (float)axis.z;
        crop.low[i] = (float)(crop.low[i] / region->space.side);
        crop.high[i] = (float)(crop.high[i] / region->space.side);
    }
    LAUNCH(program_get(dev, &cast_program), "cast_rays", batch->count, ARG_BUFFER(&batch->cameras),
           ARG_BUFFER(pixels), ARG_UINT(batch->first_pixel), ARG_UINT(width),
           ARG_UINT(batch->count), ARG_STRUCT(&region->bounds), ARG_STRUCT(&crop), ARG_ULONG(key),
           ARG_BUFFER(&batch->rays));
}

bool rays_cast_into_photos(device *dev, ray_batch *batch, uint32_t count, const ray_photo *photos,
                           uint32_t photo_count, const ray_region *region, uint64_t key,
                           mote_error *err)
{
    free_sent(batch);
    ray_camera *cameras = batch->sent_cameras = allocate(photo_count, sizeof *cameras, err);
    ray_pixel *pixels = batch->sent_pixels = allocate(count, sizeof *pixels, err);
    uint32_t *starts = batch->sent_starts = allocate(photo_count + 1, sizeof *starts, err);
    TRY(cameras && pixels && starts);
    uint64_t pixel_key = random_key(key, 0, "pixels");
    for (uint32_t i = 0; i < photo_count; i++) {
        cameras[i] = camera_in(region->space, &photos[i].cam, &photos[i].exposed);
        starts[i + 1] = (uint32_t)divide_up((uint64_t)(i + 1) * count, photo_count);
        for (uint32_t at = starts[i]; at < starts[i + 1]; at++) {
            pixels[at] = pick_pixel(photos[i].photo, i, pixel_key, at);
            /* Hardly any is in the cache, so they are all asked for before one is read. */
            __builtin_prefetch(colour_under(&pixels[at], photos[i].photo));
        }
        for (uint32_t at = starts[i]; at < starts[i + 1]; at++) {
            memcpy(pixels[at].rgba, colour_under(&pixels[at], photos[i].photo),
                   sizeof pixels->rgba);
            if (photos[i].outliers)
                pixels[at].weight *= robust_ray_weight(photos[i].outliers, photos[i].photo,
                                                       pixels[at].x, pixels[at].y);
            if (photos[i].sky.map)
                put_sky_behind(&pixels[at], &photos[i]);
        }
    }
    batch->count = count;
    batch->photo_count = photo_count;
    rays_reserve(dev, batch, count);
    send(dev, &batch->cameras, cameras, photo_count * sizeof *cameras);
    send(dev, &batch->pixels, pixels, count * sizeof *pixels);
    send(dev, &batch->photo_starts, starts, (photo_count + 1) * sizeof *starts);
    cast(dev, batch, &batch->pixels, 1, region, key);
    return true;
}

bool rays_read_errors(device *dev, ray_batch *batch, mote_error *err)
{
    return buffer_read(dev, &batch->pixels, 0, batch->sent_pixels, batch->count * sizeof(ray_pixel),
                       err);
}

void rays_cast_into_picture(device *dev, ray_batch *batch, uint32_t first_pixel, uint32_t count,
                            const camera *cam, const ray_region *region)
{
    batch->count = count;
    batch->photo_count = 0;
    batch->first_pixel = first_pixel;
    batch->picture_camera = camera_in(region->space, cam, &NEUTRAL_EXPOSURE);
    rays_reserve(dev, batch, count);
    send(dev, &batch->cameras, &batch->picture_camera, sizeof(ray_camera));
    cast(dev, batch, &(buffer){0}, cam->width, region, 0);
}

void rays_store(device *dev, const ray_batch *batch, colour background, planes *picture)
{
    LAUNCH(program_get(dev, &cast_program), "store_rays", batch->count, ARG_BUFFER(&batch->rays),
           ARG_UINT(batch->first_pixel), ARG_UINT(batch->count), ARG_STRUCT(&background),
           ARG_UINT(picture->width), ARG_UINT(picture->height), ARG_UINT(picture->stride),
           ARG_BUFFER(&picture->data));
}

uint64_t rays_gradient_bytes(uint64_t rays, uint64_t photos, uint64_t code_size)
{
    /* The second row for each photo is room for its code. */
    return (rays + 2 * photos) * (BY_CODE + code_size) * sizeof(float);
}

bool rays_reserve_gradients(device *dev, ray_batch *batch, uint32_t rays, uint32_t code_size,
                            mote_error *err)
{
    batch->gradient_width = BY_CODE + code_size;
    uint64_t row = batch->gradient_width * sizeof(float);
    buffer_reserve(dev, &batch->by_ray, rays * row);
    buffer_reserve(dev, &batch->by_photo, batch->photo_count * row);
    free(batch->photo_gradients);
    batch->photo_gradients = allocate(batch->photo_count, row, err);
    return batch->photo_gradients;
}

bool rays_read_photo_gradients(device *dev, ray_batch *batch, mote_error *err)
{
    uint64_t count = (uint64_t)batch->photo_count * batch->gradient_width;
    LAUNCH(program_get(dev, &cast_program), "average_by_photo", count, ARG_BUFFER(&batch->by_ray),
           ARG_BUFFER(&batch->photo_starts), ARG_UINT(batch->photo_count),
           ARG_UINT(batch->gradient_width), ARG_BUFFER(&batch->by_photo));
    return buffer_read(dev, &batch->by_photo, 0, batch->photo_gradients, count * sizeof(float),
                       err);
}
