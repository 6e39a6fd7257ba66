#include "dataset/stereo_views.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "base/thread.h"
#include "dataset/photos/resample.h"

enum {
    MAX_VIEWS = 160,
    MAX_PIXELS = 1 << 16,
};

/* In radians at the focus: enough for depth to show, too little to change how a patch looks. */
static const double ideal_parallax = 0.2;

typedef struct loading {
    stereo_views *views;
    const dataset *data;
    photo_cache *photos;
} loading;

static bool make_grey(stereo_view *view, mote_error *err)
{
    const image *picture = &view->picture;
    size_t pixels = (size_t)picture->width * picture->height, usable = 0;
    TRY(view->grey = allocate(pixels, sizeof *view->grey, err));
    for (size_t i = 0; i < pixels; i++) {
        const uint8_t *pixel = picture->pixels + 4 * i;
        if (!stereo_can_start_at(picture, pixel))
            continue;
        view->grey[i] = (float)(pixel[0] + 2 * pixel[1] + pixel[2]) / 4;
        usable++;
    }
    view->usable_share = (float)usable / (float)pixels;
    return true;
}

static bool load_view(void *user, size_t slot, mote_error *err)
{
    const loading *job = user;
    stereo_view *view = &job->views->items[slot];
    const camera *full = &job->data->views[view->index].camera;
    double excess = sqrt((double)full->width * full->height / MAX_PIXELS);
    uint32_t factor = camera_usable_factor(full, (uint32_t)ceil(excess));
    view->camera = camera_reduced(full, factor);

    /* A camera that faces away from the focus still has surfaces about that far off. */
    const scene_frame *frame = &job->data->frame;
    view->focus_depth = fmax(vec3_distance(frame->focus, full->position), frame->radius / 2);

    const image *photo = photo_cache_acquire(job->photos, view->index, err);
    TRY(photo);
    bool ok = resample_reduce(photo, factor, &view->picture, err);
    photo_cache_release(job->photos, view->index);
    return ok && make_grey(view, err);
}

static stereo_link link_views(const stereo_view *from, const stereo_view *to)
{
    const camera *a = &from->camera;
    const camera *b = &to->camera;
    vec3 per_x = vec3_scale(a->right, 1 / a->fx);
    vec3 per_y = vec3_scale(a->down, 1 / a->fy);
    vec3 columns[4] = {
        per_x,
        per_y,
        vec3_sub(a->forward, vec3_add_scaled(vec3_scale(per_x, a->cx), per_y, a->cy)),
        vec3_scale(vec3_sub(a->position, b->position), 1 / from->focus_depth),
    };
    stereo_link link = {&to->picture, to->grey, .usable_share = to->usable_share};
    for (int i = 0; i < 4; i++) {
        double z = vec3_dot(b->forward, columns[i]);
        link.matrix[0][i] = (float)(b->fx * vec3_dot(b->right, columns[i]) + b->cx * z);
        link.matrix[1][i] = (float)(b->fy * vec3_dot(b->down, columns[i]) + b->cy * z);
        link.matrix[2][i] = (float)z;
    }
    return link;
}

static double angle_between(vec3 a, vec3 b)
{
    return portable_atan2(vec3_length(vec3_cross(a, b)), vec3_dot(a, b));
}

/* Lower is better, and infinity is useless. `target` is what the view itself looks at. */
static double neighbour_cost(const camera *cam, const camera *other, vec3 target)
{
    vec3 own_ray = vec3_sub(target, cam->position);
    vec3 other_ray = vec3_sub(target, other->position);
    double parallax = angle_between(own_ray, other_ray);
    double off_axis = angle_between(other->forward, other_ray);
    if (parallax < 1e-3 || parallax > M_PI / 2 || off_axis > M_PI / 3)
        return INFINITY;
    return fabs(portable_log(parallax / ideal_parallax)) + 2 * off_axis +
           2 * fabs(portable_log(vec3_length(other_ray) / vec3_length(own_ray)));
}

static void choose_neighbours(const stereo_views *views, stereo_view *view)
{
    const camera *own = &view->camera;
    vec3 target = vec3_add_scaled(own->position, own->forward, view->focus_depth);
    double costs[MAX_VIEWS] = {0};
    for (size_t i = 0; i < views->count; i++)
        costs[i] = neighbour_cost(own, &views->items[i].camera, target);
    while (view->neighbour_count < STEREO_NEIGHBOURS) {
        size_t best = 0;
        for (size_t i = 1; i < views->count; i++)
            best = costs[i] < costs[best] ? i : best;
        if (isinf(costs[best]))
            return;
        view->neighbours[view->neighbour_count++] = view->links[best];
        costs[best] = INFINITY;
        /* Frames of a video stand side by side, and would all make the same mistakes. */
        vec3 taken = vec3_sub(target, views->items[best].camera.position);
        for (size_t i = 0; i < views->count; i++) {
            double apart = angle_between(taken, vec3_sub(target, views->items[i].camera.position));
            costs[i] += fmax(1 - apart / ideal_parallax, 0);
        }
    }
}

bool stereo_views_load(stereo_views *views, const dataset *data, photo_cache *photos,
                       mote_error *err)
{
    size_t training = data->view_count - data->held_out_count;
    size_t count = MIN(training, MAX_VIEWS);
    *views = (stereo_views){.items = allocate(count, sizeof *views->items, err)};
    TRY(views->items);
    /* Spread over the training views. A fixed stride could pick the same face of every panorama. */
    size_t jitter = data->view_count > data->photo_count ? training / count : 1;
    for (size_t i = 0, rank = 0; views->count < count; i++)
        if (!data->views[i].held_out &&
            rank++ == (uint64_t)views->count * training / count + views->count % jitter)
            views->items[views->count++].index = i;

    TRY(parallel_for(count, load_view, &(loading){views, data, photos}, err));
    for (size_t i = 0; i < count; i++) {
        stereo_view *view = &views->items[i];
        TRY(view->links = allocate(count, sizeof *view->links, err));
        for (size_t other = 0; other < count; other++)
            view->links[other] = link_views(view, &views->items[other]);
        choose_neighbours(views, view);
    }
    return true;
}

void stereo_views_free(stereo_views *views)
{
    for (size_t i = 0; i < views->count; i++) {
        image_free(&views->items[i].picture);
        free(views->items[i].grey);
        free(views->items[i].links);
    }
    free(views->items);
    *views = (stereo_views){0};
}
