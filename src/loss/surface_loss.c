#include "loss/surface_loss.h"

#include "base/alloc.h"
#include "cl/raster/layout.h"
#include "device/program.h"

static const program_spec surface_program = {"loss/surface", .gpu_group_size = 128,
                                             .cpu_group_size = 32};

static surface_view view_of(const camera *cam, const planes *picture)
{
    return (surface_view){picture->width, picture->height, picture->stride, (float)cam->fx,
                          (float)cam->fy, (float)cam->cx,  (float)cam->cy};
}

static uint64_t items_for(surface_view view)
{
    return (uint64_t)view.stride * view.height;
}

static void make_guide(device *dev, const surface_picture *picture, planes *guide)
{
    const photo_mask *mask = picture->mask;
    const buffer bytes = mask->bytes ? *mask->bytes : (buffer){0};
    surface_view view = view_of(picture->cam, picture->render);
    planes_resize(dev, guide, view.width, view.height, GUIDE_PLANES);
    LAUNCH(program_get(dev, &surface_program), "surface_guide", items_for(view),
           ARG_BUFFER(&picture->render->data), ARG_BUFFER(&picture->photo->data),
           ARG_BUFFER(&bytes), ARG_UINT(mask->width), ARG_STRUCT(&mask->sampling),
           ARG_STRUCT(&view), ARG_BUFFER(&guide->data));
}

void surface_loss_set_neighbour(device *dev, surface_loss *loss, const surface_picture *neighbour)
{
    loss->neighbour = *neighbour->cam;
    make_guide(dev, neighbour, &loss->neighbour_guide);
}

static surface_motion motion_between(const camera *from, const camera *to)
{
    surface_motion motion;
    vec3_store(camera_from_world(from, to->right), motion.right);
    vec3_store(camera_from_world(from, to->down), motion.down);
    vec3_store(camera_from_world(from, to->forward), motion.forward);
    vec3_store(camera_point(to, from->position), motion.shift);
    return motion;
}

static void add_multi_view(device *dev, const surface_loss *loss, const surface_picture *picture,
                           double weight, uint32_t phase, planes *d_picture)
{
    surface_view view = view_of(picture->cam, picture->render);
    surface_view other = view_of(&loss->neighbour, &loss->neighbour_guide);
    surface_motion motion = motion_between(picture->cam, &loss->neighbour);
    const uint32_t square = MATCH_STRIDE * MATCH_STRIDE;
    LAUNCH(program_get(dev, &surface_program), "surface_views",
           divide_up(view.width, MATCH_STRIDE) * divide_up(view.height, MATCH_STRIDE),
           ARG_BUFFER(&picture->render->data), ARG_BUFFER(&loss->guide.data), ARG_STRUCT(&view),
           ARG_BUFFER(&loss->neighbour_guide.data), ARG_STRUCT(&other), ARG_STRUCT(&motion),
           ARG_UINT(phase % square), ARG_FLOAT(ROUND_TRIP_SHARE * square * weight),
           ARG_FLOAT(square * weight), ARG_BUFFER(&d_picture->data));
}

void surface_loss_differentiate(device *dev, surface_loss *loss, const surface_picture *picture,
                                surface_terms terms, const sensor_map *sensed, uint32_t phase,
                                planes *d_picture)
{
    program *code = program_get(dev, &surface_program);
    const buffer none = {0}, *render = &picture->render->data;
    surface_view view = view_of(picture->cam, picture->render);
    double each = 1 / ((double)view.width * view.height);
    make_guide(dev, picture, &loss->guide);
    if (terms.normal > 0) {
        planes_resize(dev, &loss->pulls, view.width, view.height, PULL_PLANES);
        LAUNCH(code, "surface_normals", items_for(view), ARG_BUFFER(render),
               ARG_BUFFER(&loss->guide.data), ARG_STRUCT(&view), ARG_FLOAT(each * terms.normal),
               ARG_BUFFER(&loss->pulls.data), ARG_BUFFER(&d_picture->data));
    }
    sensor_map map = terms.depth > 0 ? *sensed : (sensor_map){0};
    if (map.pixels) {
        uint64_t size = (uint64_t)map.width * map.height * sizeof *map.pixels;
        buffer_reserve(dev, &loss->sensed, size);
        buffer_upload(dev, &loss->sensed, map.pixels, size);
    }
    LAUNCH(code, "surface_depths", items_for(view), ARG_BUFFER(render),
           ARG_BUFFER(&loss->guide.data), ARG_STRUCT(&view),
           ARG_BUFFER(terms.normal > 0 ? &loss->pulls.data : &none),
           ARG_BUFFER(map.pixels ? &loss->sensed : &none), ARG_UINT(map.width),
           ARG_UINT(map.height), ARG_FLOAT(each * terms.depth),
           ARG_UINT(d_picture->channels <= ALPHA_PLANE), ARG_BUFFER(&d_picture->data));
    d_picture->channels = picture->render->channels;
    if (terms.multi_view > 0)
        add_multi_view(dev, loss, picture, each * terms.multi_view, phase, d_picture);
}

uint64_t surface_loss_bytes(surface_terms terms, uint32_t width, uint32_t height)
{
    const uint32_t gained = PLANE_CHANNELS + 1, sensed = sizeof(sensed_pixel) / sizeof(float);
    const uint32_t photo = 3 + 2; /* with its bytes and its mask's */
    return planes_bytes(width, height,
                        (surface_terms_apply(terms) ? gained + GUIDE_PLANES : 0) +
                            (terms.depth > 0 ? sensed : 0) + (terms.normal > 0 ? PULL_PLANES : 0) +
                            (terms.multi_view > 0 ? GUIDE_PLANES + photo : 0));
}

void surface_loss_free(device *dev, surface_loss *loss)
{
    buffer *all[] = {
        &loss->guide.data,           &loss->pulls.data,           &loss->sensed,
        &loss->neighbour_guide.data, &loss->neighbour_photo.data, &loss->neighbour_bytes};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        buffer_free(dev, all[i]);
}
