#include "selftest/reference_rays.h"

#include "base/random.h"
#include "selftest/reference_ops.h"

#define THICKEST_THINNED 0.25
#define ROUNDING 1e-4

/* Division by zero does the right thing, and fmin() and fmax() pass over a slab of zeros. */
void reference_cut_to_slab(plain_ray *line, vec3 axis, double low, double high)
{
    double start = vec3_dot(axis, line->origin), rate = vec3_dot(axis, line->direction);
    double to_low = (low - start) / rate, to_high = (high - start) / rate;
    line->near = fmax(line->near, fmin(to_low, to_high));
    line->far = fmin(line->far, fmax(to_low, to_high));
}

plain_ray reference_cast(const camera *cam, uint32_t x, uint32_t y, const ray_region *region)
{
    vec3 sight = vec3_unit((vec3){(x + 0.5 - cam->cx) / cam->fx, (y + 0.5 - cam->cy) / cam->fy, 1});
    plain_ray line = {ray_space_point(region->space, cam->position), camera_to_world(cam, sight),
                      region->bounds.near, INFINITY, sight.z};
    const crop_slabs *crop = &region->crop;
    double half = region->bounds.half_side, side = region->space.side;
    for (size_t i = 0; i < 3; i++) {
        reference_cut_to_slab(&line, (vec3){i == 0, i == 1, i == 2}, -half, half);
        reference_cut_to_slab(&line, (vec3){crop->x[i], crop->y[i], crop->z[i]},
                              crop->low[i] / side, crop->high[i] / side);
    }
    return line;
}

bool reference_cull(plain_sample *samples, size_t count, culling rules, double carry)
{
    bool is_doubtful = false;
    double transmittance = 1;
    for (plain_sample *sample = samples; sample < samples + count; sample++) {
        sample->boost = 0;
        is_doubtful |= fabs(transmittance / rules.min_transmittance - 1) < ROUNDING;
        if (transmittance < rules.min_transmittance)
            continue;
        double chance =
            fmin(sample->thickness / fmin(rules.thinning / transmittance, THICKEST_THINNED), 1);
        carry += chance;
        is_doubtful |= chance < 1 && fabs(carry - 1) < ROUNDING;
        if (carry < 1)
            continue;
        carry -= 1;
        sample->boost = 1 / chance;
        transmittance *= exp(-sample->boost * sample->thickness);
    }
    return is_doubtful;
}

plain_blend reference_blend(plain_sample *samples, size_t count)
{
    plain_blend sum = {.transmittance = 1};
    for (plain_sample *sample = samples; sample < samples + count; sample++) {
        double passed = exp(-sample->boost * sample->thickness);
        sample->weight = sum.transmittance * (1 - passed);
        sum.transmittance *= passed;
        sum.distance += sample->weight * sample->distance;
        for (size_t channel = 0; channel < 3; channel++)
            sum.colour[channel] += sample->weight * sample->colour[channel];
    }
    return sum;
}

/* Over all ordered pairs, as Barron et al. (2022) define it. */
static double distortion_of(const plain_sample *samples, size_t count)
{
    double sum = 0;
    for (const plain_sample *back = samples; back < samples + count; back++)
        for (const plain_sample *front = samples; front < back; front++)
            sum += 2 * front->weight * back->weight * log(back->distance / front->distance);
    return sum;
}

enum {
    WIDTH = 9,
    HEIGHT = 7,
};

double reference_ray_error(plain_blend sum, const ray_target *target, ray_loss rules,
                           size_t channel)
{
    const ray_pixel *pixel = &target->pixel;
    double alpha = pixel->sky_kind == SKY_CLEAR ? 0 : pixel->rgba[3] / 255.0;
    double shade = target->vignette ? reference_vignette(target->vignette, WIDTH, HEIGHT,
                                                         pixel->x + 0.5, pixel->y + 0.5)
                                    : 1;
    double behind = pixel->sky_kind == SKY_BEHIND ? pixel->sky[channel] / 255.0
                    : rules.grey < 0 || pixel->sky_kind == SKY_CLEAR
                        ? random_uniform(target->background_key, 3 * target->index + channel)
                        : rules.grey;
    double drawn =
        shade * exp(target->log_gains[channel]) * sum.colour[channel] + sum.transmittance * behind;
    return drawn - (alpha * pixel->rgba[channel] / 255 + (1 - alpha) * behind);
}

double reference_ray_loss(plain_sample *samples, size_t count, const ray_target *target,
                          ray_loss rules)
{
    plain_blend sum = reference_blend(samples, count);
    double loss = rules.distortion * distortion_of(samples, count), delta = rules.huber_delta;
    for (size_t channel = 0; channel < 3; channel++) {
        double error = fabs(reference_ray_error(sum, target, rules, channel));
        loss += error <= delta ? error * error : delta * (2 * error - delta);
    }
    return target->pixel.weight * loss;
}

static camera lens_at(vec3 in_cubes)
{
    ray_space space = SAMPLE_SPACE;
    camera cam = camera_looking_at(vec3_add(space.centre, vec3_scale(in_cubes, space.side)),
                                   space.centre, (vec3){0.2, 0.3, 0.9}, 1, WIDTH, HEIGHT);
    cam.fx *= 1.25;
    cam.cy += 0.75;
    return cam;
}

photo_set *sample_photo_set(workspace *space)
{
    static const vec3 places[RAY_PHOTOS] = {{0.6, -0.3, 0.2}, {-0.5, 0.8, -0.4}, {-1, -2.1, 0.7}};
    photo_set *set = lend_memory(space, 1, sizeof *set);
    for (size_t i = 0; i < RAY_PHOTOS; i++) {
        set->lenses[i] = lens_at(places[i]);
        set->photos[i] = sample_photo(space, WIDTH, HEIGHT, true);
        for (size_t channel = 0; channel < 3; channel++)
            set->log_gains[i][channel] = sample_real(space, -0.3, 0.3);
    }
    uint8_t *mask = set->photos[RAY_PHOTOS - 1].mask = lend_memory(space, WIDTH, HEIGHT);
    for (size_t i = 0; i < (size_t)WIDTH * HEIGHT; i++)
        mask[i] = (uint8_t)(i % 4 * 85);
    return set;
}

void cast_into_set(workspace *space, ray_batch *batch, const photo_set *set, uint32_t count,
                   const ray_region *region, uint64_t key)
{
    ray_photo photos[RAY_PHOTOS];
    for (size_t i = 0; i < RAY_PHOTOS; i++) {
        const double *logs = set->log_gains[i];
        photos[i] = (ray_photo){set->lenses[i],
                                &set->photos[i],
                                {{exp(logs[0]), exp(logs[1]), exp(logs[2])},
                                 lens_vignette(set->vignette, &set->lenses[i])},
                                .sky = set->sky};
    }
    workspace_require(space, rays_cast_into_photos(space->dev, batch, count, photos, RAY_PHOTOS,
                                                   region, key, &space->failure));
}

static void release_batch(device *dev, void *object)
{
    rays_free(dev, object);
}

ray_batch *lend_batch(workspace *space, const photo_set *set, uint32_t count,
                      const ray_region *region, uint64_t key)
{
    ray_batch *batch = lend_object(space, sizeof *batch, release_batch);
    cast_into_set(space, batch, set, count, region, key);
    return batch;
}
