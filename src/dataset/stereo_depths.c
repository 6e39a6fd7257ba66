#include "dataset/stereo_depths.h"

#include "base/alloc.h"
#include "base/random.h"

#include <string.h>

enum {
    PATCH_REACH = 2, /* in samples, each way from the middle */
    PATCH_SIDE = 2 * PATCH_REACH + 1,
    PATCH_SAMPLES = PATCH_SIDE * PATCH_SIDE,
    PADDED_SAMPLES = (PATCH_SAMPLES + 3) / 4 * 4,
    MAX_DOUBLINGS = 2, /* of its size */
    SWEEPS = 4,
    GUESSES = 2,     /* new planes that a node tries in each sweep */
    REFINEMENTS = 3, /* and small changes to its own */
};

static const float sample_spacing = 1.5F, min_node_spacing = 2;
static const float max_guessed_nearness = 3.5F;
/* The cost of patches that have nothing in common, and of a node that is not to be matched. */
static const float unrelated = 1, no_match = 2;
/* In 8-bit levels: a patch with less contrast than this matches anywhere. */
static const float noise = 1.5F, likeness = 40;

/* A node's own samples. Weights sum to one, and favour samples like the middle one. */
typedef struct patch {
    float x, y, spacing;
    float weights[PATCH_SAMPLES];
    float deviations[PATCH_SAMPLES]; /* from the mean, weighted, and over the standard deviation */
} patch;

_Static_assert(PATCH_REACH == 2, "the tables below are for this reach");
/* Each sample's place in its patch. The last three only fill a vector. */
static const float patch_columns[PADDED_SAMPLES] = {-2, -1, 0,  1,  2, -2, -1, 0,  1,  2, -2, -1, 0,
                                                    1,  2,  -2, -1, 0, 1,  2,  -2, -1, 0, 1,  2};
static const float patch_rows[PADDED_SAMPLES] = {-2, -2, -2, -2, -2, -1, -1, -1, -1, -1, 0, 0, 0,
                                                 0,  0,  1,  1,  1,  1,  1,  2,  2,  2,  2, 2};

/* Samples a parallelogram about (x, y). False if that leaves the picture. */
static bool sample_patch(const stereo_link *seen, float x, float y, const float across[2],
                         const float down[2], float samples[PADDED_SAMPLES])
{
    float reach_x = PATCH_REACH * (fabsf(across[0]) + fabsf(down[0])) + 0.6F;
    float reach_y = PATCH_REACH * (fabsf(across[1]) + fabsf(down[1])) + 0.6F;
    TRY(x > reach_x && x + reach_x < (float)seen->picture->width && y > reach_y &&
        y + reach_y < (float)seen->picture->height);
    /* Apart from the fetching, the two other loops are vectorised. */
    int columns[PADDED_SAMPLES], rows[PADDED_SAMPLES];
    float rightward[PADDED_SAMPLES], downward[PADDED_SAMPLES], above[PADDED_SAMPLES][2],
        below[PADDED_SAMPLES][2];
    for (int i = 0; i < PADDED_SAMPLES; i++) {
        float own_x = x + patch_columns[i] * across[0] + patch_rows[i] * down[0] - 0.5F;
        float own_y = y + patch_columns[i] * across[1] + patch_rows[i] * down[1] - 0.5F;
        columns[i] = (int)own_x;
        rows[i] = (int)own_y;
        rightward[i] = own_x - (float)columns[i];
        downward[i] = own_y - (float)rows[i];
    }
    size_t width = seen->picture->width;
    for (int i = 0; i < PADDED_SAMPLES; i++) {
        const float *corner = seen->grey + (size_t)rows[i] * width + (size_t)columns[i];
        memcpy(above[i], corner, sizeof above[i]);
        memcpy(below[i], corner + width, sizeof below[i]);
    }
    for (int i = 0; i < PADDED_SAMPLES; i++) {
        float top = above[i][0] + rightward[i] * (above[i][1] - above[i][0]);
        samples[i] =
            top + downward[i] * (below[i][0] + rightward[i] * (below[i][1] - below[i][0]) - top);
    }
    return true;
}

/* Without the weights, the sky beside a roof would take the roof's depth. */
static bool weigh_patch(const float samples[PATCH_SAMPLES], patch *own)
{
    float total = 0, mean = 0, variance = 0;
    for (int i = 0; i < PATCH_SAMPLES; i++) {
        float unlike = (samples[i] - samples[PATCH_SAMPLES / 2]) / likeness;
        unlike = 1 + unlike * unlike;
        total += own->weights[i] = 1 / (unlike * unlike);
    }
    for (int i = 0; i < PATCH_SAMPLES; i++)
        mean += (own->weights[i] /= total) * samples[i];
    for (int i = 0; i < PATCH_SAMPLES; i++)
        variance += own->weights[i] * (samples[i] - mean) * (samples[i] - mean);
    for (int i = 0; i < PATCH_SAMPLES; i++)
        own->deviations[i] = own->weights[i] * (samples[i] - mean) / sqrtf(variance);
    return variance > noise * noise;
}

/* The patch widens until it has some contrast. */
static bool load_patch(const stereo_view *view, float x, float y, patch *own)
{
    TRY(stereo_can_start_at(&view->picture, stereo_pixel(&view->picture, x, y)));
    for (int doublings = 0; doublings <= MAX_DOUBLINGS; doublings++) {
        float samples[PADDED_SAMPLES], spacing = sample_spacing * (float)(1 << doublings);
        *own = (patch){x, y, .spacing = spacing};
        if (!sample_patch(&(stereo_link){&view->picture, .grey = view->grey}, x, y,
                          (float[]){spacing, 0}, (float[]){0, spacing}, samples))
            break;
        if (weigh_patch(samples, own))
            return true;
    }
    return false;
}

static float view_cost(const stereo_link *link, const patch *own, stereo_plane plane)
{
    stereo_reprojection seen;
    if (!stereo_reproject(link, own->x, own->y, plane.nearness, &seen))
        return unrelated;
    /* The patch's sides as the other view sees them: the Jacobian of the plane's homography. */
    const float(*m)[4] = link->matrix;
    const float slopes[2] = {plane.per_x, plane.per_y};
    float sides[2][2];
    for (int i = 0; i < 2; i++) {
        float z = m[2][i] + m[2][3] * slopes[i];
        sides[i][0] = (m[0][i] + m[0][3] * slopes[i] - seen.x * z) * seen.scale * own->spacing;
        sides[i][1] = (m[1][i] + m[1][3] * slopes[i] - seen.y * z) * seen.scale * own->spacing;
    }
    /* A plane that is seen from behind, or nearly edge on, could match anything. */
    float area = sides[0][0] * sides[1][1] - sides[0][1] * sides[1][0];
    float samples[PADDED_SAMPLES], product = 0;
    if (!(area > 0.2F * own->spacing * own->spacing) ||
        !sample_patch(link, seen.x, seen.y, sides[0], sides[1], samples))
        return unrelated;
    float mean = 0, mean_square = 0;
    for (int i = 0; i < PATCH_SAMPLES; i++) {
        float sample = samples[i] - samples[PATCH_SAMPLES / 2];
        mean += own->weights[i] * sample;
        mean_square += own->weights[i] * sample * sample;
        product += own->deviations[i] * sample;
    }
    return 1 - product / sqrtf(mean_square - mean * mean + noise * noise / 8);
}

/* The two best neighbours decide, since the point may be hidden from the others. */
static void try_plane(const stereo_view *view, const patch *own, stereo_plane plane,
                      stereo_node *node)
{
    /* Steeper than this, the plane passes through the horizon within the patch. */
    if (!(plane.nearness > 2 * PATCH_REACH * (fabsf(plane.per_x) + fabsf(plane.per_y))))
        return;
    float best = unrelated, second = unrelated;
    for (size_t i = 0; i < view->neighbour_count; i++) {
        float cost = view_cost(&view->neighbours[i], own, plane);
        second = MIN(second, MAX(best, cost));
        best = MIN(best, cost);
    }
    float cost = view->neighbour_count > 1 ? 0.6F * best + 0.4F * second : best;
    if (cost < node->cost)
        *node = (stereo_node){plane, cost};
}

typedef struct matching {
    const stereo_view *view;
    depth_grid *grid;
    vec3 up; /* in the camera's frame */
    uint64_t key, draws;
} matching;

/* From -1 to 1. */
static float draw(matching *job)
{
    return 2 * random_uniform(job->key, job->draws++) - 1;
}

/* Most surfaces are level or upright, so those are guessed most. */
static stereo_plane guess_plane(matching *job, const patch *own)
{
    const camera *cam = &job->view->camera;
    vec3 ray = {(own->x - cam->cx) / cam->fx, (own->y - cam->cy) / cam->fy, 1};
    float kind = draw(job);
    vec3 normal = {0, 0, 1};
    normal.x = draw(job);
    normal.y = draw(job);
    normal = kind < -0.3F ? job->up : kind < 0.3F ? vec3_reject(normal, job->up) : normal;
    float nearness = max_guessed_nearness * (draw(job) + 1) / 2;
    double scale = nearness / vec3_dot(normal, ray);
    return (stereo_plane){nearness, (float)(scale * normal.x / cam->fx),
                          (float)(scale * normal.y / cam->fy)};
}

static stereo_plane nudge_plane(matching *job, stereo_plane plane, float size)
{
    float tilt = 12 * size * plane.nearness / (float)job->view->camera.fx;
    plane.nearness += size * draw(job) * (0.1F + 0.2F * plane.nearness);
    plane.per_x += tilt * draw(job);
    plane.per_y += tilt * draw(job);
    return plane;
}

/* `back` is the step to the nodes that this sweep has already visited. */
static void improve_node(matching *job, uint32_t column, uint32_t row, int back)
{
    const depth_grid *grid = job->grid;
    stereo_node *node = &grid->nodes[(size_t)row * grid->columns + column];
    patch own;
    if (!load_patch(job->view, grid_position(grid, column), grid_position(grid, row), &own))
        return;
    for (int axis = 0; axis < 2; axis++) {
        uint32_t from_column = column + (uint32_t)(axis ? 0 : back);
        uint32_t from_row = row + (uint32_t)(axis ? back : 0);
        if (from_column >= grid->columns || from_row >= grid->rows)
            continue;
        stereo_plane plane = grid->nodes[(size_t)from_row * grid->columns + from_column].plane;
        plane.nearness -= (float)back * grid->spacing * (axis ? plane.per_y : plane.per_x);
        try_plane(job->view, &own, plane, node);
    }
    for (int i = 0; i < GUESSES && node->cost > 0.15F; i++)
        try_plane(job->view, &own, guess_plane(job, &own), node);
    float size = MIN(node->cost, 0.5F);
    for (int i = 0; i < REFINEMENTS && node->cost < unrelated; i++, size /= 3)
        try_plane(job->view, &own, nudge_plane(job, node->plane, size), node);
}

bool stereo_match(const stereo_view *view, size_t count, vec3 up, uint64_t key, depth_grid *grid,
                  mote_error *err)
{
    float width = (float)view->picture.width, height = (float)view->picture.height;
    float spacing =
        MAX(sqrtf(width * height * view->usable_share / (float)count), min_node_spacing);
    *grid = (depth_grid){NULL, (uint32_t)(width / spacing), (uint32_t)(height / spacing), spacing};
    size_t nodes = (size_t)grid->columns * grid->rows;
    TRY(grid->nodes = allocate(nodes, sizeof *grid->nodes, err));
    for (size_t i = 0; i < nodes; i++)
        grid->nodes[i].cost = no_match;

    matching job = {view, grid, camera_from_world(&view->camera, up), .key = key};
    for (int sweep = 0; sweep < SWEEPS && view->neighbour_count; sweep++)
        for (size_t i = 0; i < nodes; i++) {
            size_t node = sweep % 2 ? nodes - 1 - i : i;
            improve_node(&job, (uint32_t)(node % grid->columns), (uint32_t)(node / grid->columns),
                         sweep % 2 ? 1 : -1);
        }
    return true;
}
