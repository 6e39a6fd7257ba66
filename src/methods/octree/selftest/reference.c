#include "methods/octree/selftest/reference.h"

#include "selftest/sample_method.h"
#include "selftest/sample_scene.h"

#include <math.h>
#include <string.h>

enum {
    MOST_INPUTS = 64 /* enough for any check's model */
};

static vec3 sight_of(const plain_octree *tree, size_t anchor, vec3 eye)
{
    const double *place = tree->places + anchor * PLACE_WIDTH;
    return vec3_sub((vec3){place[0], place[1], place[2]}, eye);
}

double reference_level_weight(const plain_octree *tree, size_t anchor, vec3 eye)
{
    const double *place = tree->places + anchor * PLACE_WIDTH;
    double level = place[PLACE_LEVEL];
    double due = place[PLACE_BIAS] + log(tree->far / vec3_length(sight_of(tree, anchor, eye))) /
                                         log((double)tree->settings->fork);
    if (tree->settings->level_mode == LEVELS_PROGRESSIVE) {
        due = MIN(MAX(due + 1, 0.9999), tree->top_level + 0.9999);
        return level == floor(due) ? due - floor(due) : level < floor(due);
    }
    const double finest[] = {[LEVELS_ROUND] = round(due),
                             [LEVELS_FLOOR] = floor(due),
                             [LEVELS_CEIL] = ceil(due),
                             [LEVELS_OFF] = INFINITY};
    return level <= MIN(MAX(finest[tree->settings->level_mode], 0), tree->top_level);
}

static void mix_feature(plain_octree *tree, const double *feature, double *inputs)
{
    size_t size = (size_t)tree->settings->feature_size;
    const double *logits = reference_mlp(&tree->networks[BANK_NETWORK], inputs + size);
    double sum = exp(logits[0]) + exp(logits[1]) + exp(logits[2]);
    for (size_t j = 0; j < size; j++)
        inputs[j] = (exp(logits[0]) * feature[4 * (j % (size / 4))] +
                     exp(logits[1]) * feature[2 * (j % (size / 2))] + exp(logits[2]) * feature[j]) /
                    sum;
}

static void list_inputs(plain_octree *tree, size_t anchor, const double *feature, vec3 eye,
                        double *inputs)
{
    const octree_settings *settings = tree->settings;
    vec3 from_camera = sight_of(tree, anchor, eye);
    vec3 direction = vec3_scale(vec3_unit(from_camera), settings->direction_gain);
    double *next = inputs + settings->feature_size;
    memcpy(inputs, feature, (size_t)settings->feature_size * sizeof *inputs);
    if (settings->level_input)
        *next++ = tree->places[anchor * PLACE_WIDTH + PLACE_LEVEL];
    *next++ = direction.x;
    *next++ = direction.y;
    *next++ = direction.z;
    *next = vec3_length(from_camera) / tree->scene_radius;
    if (settings->feature_bank)
        mix_feature(tree, feature, inputs);
}

/* The code's weights go before the first layer's others. */
static const double *decode_colours(plain_octree *tree, const double *inputs)
{
    const plain_mlp *own = &tree->networks[COLOUR_NETWORK];
    size_t size = (size_t)tree->settings->appearance_size, extra = size * own->shape.width;
    double all[2 * MOST_INPUTS];
    memcpy(all, tree->code, size * sizeof *all);
    memcpy(all + size, inputs, own->shape.inputs * sizeof *all);
    memcpy(tree->coded.weights, tree->code_weights, extra * sizeof *all);
    memcpy(tree->coded.weights + extra, own->weights, mlp_weight_count(own->shape) * sizeof *all);
    return reference_mlp(&tree->coded, all);
}

static double sigmoid(double x)
{
    return 1 / (1 + exp(-x));
}

void reference_decode(plain_octree *tree, const plain_scene *scene)
{
    size_t splats = (size_t)tree->settings->splats_per_anchor;
    size_t width = 3 * splats + ANCHOR_SCALES + (size_t)tree->settings->feature_size;
    for (size_t anchor = 0; anchor < tree->count; anchor++) {
        const double *offsets = tree->anchors + anchor * width, *scales = offsets + 3 * splats;
        double inputs[MOST_INPUTS] = {0};
        list_inputs(tree, anchor, scales + ANCHOR_SCALES, scene->cam.position, inputs);
        double weight = reference_level_weight(tree, anchor, scene->cam.position);
        const double *opacities = reference_mlp(&tree->networks[OPACITY_NETWORK], inputs);
        const double *shapes = reference_mlp(&tree->networks[SHAPE_NETWORK], inputs);
        const double *colours = decode_colours(tree, inputs);
        for (size_t k = 0; k < splats; k++, shapes += SHAPE_OUTPUTS) {
            double *splat = scene->splats[anchor * splats + k].inputs;
            splat[INPUT_OPACITY] = weight * MAX(tanh(opacities[k]), 0);
            memcpy(splat + INPUT_ROTATION, shapes + 3, 4 * sizeof *shapes);
            for (size_t i = 0; i < 3; i++) {
                splat[INPUT_MEAN + i] =
                    tree->places[anchor * PLACE_WIDTH + i] + offsets[3 * k + i] * exp(scales[i]);
                splat[INPUT_SCALE + i] = exp(scales[3 + i]) * sigmoid(shapes[i]);
                splat[INPUT_COLOUR + i] = sigmoid(colours[3 * k + i]);
            }
        }
    }
}

double reference_penalties(const plain_octree *tree, const plain_scene *scene)
{
    double sum = 0, kept = 0;
    for (const plain_splat *splat = scene->splats; splat < scene->splats + scene->count; splat++) {
        const double *sizes = splat->inputs + INPUT_SCALE;
        if (splat->inputs[INPUT_OPACITY] == 0)
            continue;
        sum += tree->settings->volume_reg * sizes[0] * sizes[1] * sizes[2] /
                   pow(tree->scene_radius, 3) +
               tree->settings->common.opacity_reg * splat->inputs[INPUT_OPACITY];
        kept++;
    }
    return sum / MAX(kept, 1);
}

enum {
    WIDTH = 15,
    HEIGHT = 12,
};

octree_model *lend_octree(workspace *space, const char *const *settings)
{
    /* clang-format off */
    static const char *const usual[] = {
        "octree.feature_size", "4", "octree.splats_per_anchor", "2",
        "octree.hidden_width", "5", "octree.colour_width", "6",
        "octree.scale_schedule", "false", "octree.note_from", "0",
        "octree.background_color", "white", "octree.ssim_padding", "none", NULL};
    /* clang-format on */
    octree_model *model = lend_method(space, &octree_method, SAMPLE_PHOTOS, usual, settings);
    model->scene_radius = SCENE_RADIUS;
    model->near_plane = 1;
    model->frame = (octree_frame){.cell = 1, .far = 3};
    model->levels = SAMPLE_LEVELS;
    model->top_level = SAMPLE_LEVELS - 2;
    return model;
}

static void sample_anchor(workspace *space, const anchor_rows *rows, const plain_splat *like,
                          size_t index, double *place, double *anchor)
{
    memcpy(place, like->inputs + INPUT_MEAN, 3 * sizeof *place);
    place[PLACE_LEVEL] = (double)(index % SAMPLE_LEVELS);
    place[PLACE_BIAS] = sample_real(space, -0.5, 1.5);
    for (size_t i = 0; i < ANCHOR_SCALES; i++)
        anchor[rows->scales + i] =
            (float)log(like->inputs[INPUT_SCALE + i % 3] * (i < 3 ? 0.5 : 2));
}

plain_octree sample_octree(workspace *space, const octree_model *model, size_t count,
                           plain_scene *scene)
{
    const octree_settings *settings = &model->settings;
    const anchor_rows *rows = &model->rows;
    size_t code = (size_t)settings->appearance_size;
    *scene =
        sample_scene(space, (scene_params){WIDTH, HEIGHT, count * rows->splats, .place = {0, 1},
                                           .depth = {1.3, 2}, .size = {0.5, 1.5}});
    scene->background = (colour){1, 1, 1, 0};
    plain_octree tree = {settings,
                         model->frame.far,
                         (double)model->top_level,
                         SCENE_RADIUS,
                         count,
                         .places = lend_memory(space, count * PLACE_WIDTH, sizeof(double)),
                         .anchors = sample_reals(space, count * rows->trained, -1.5, 1.5)};
    for (size_t i = 0; i < count; i++)
        sample_anchor(space, rows, &scene->splats[i], i, tree.places + i * PLACE_WIDTH,
                      tree.anchors + i * rows->trained);
    for (size_t id = 0; id < NETWORK_COUNT; id++)
        tree.networks[id] = sample_mlp(space, model->networks[id].shape);
    mlp_shape coded = model->networks[COLOUR_NETWORK].shape;
    coded.inputs += (uint32_t)code;
    tree.coded = sample_mlp(space, coded);
    tree.code = sample_reals(space, code, -1, 1);
    tree.code_weights = sample_reals(space, code * coded.width, -0.5, 0.5);
    return tree;
}

void upload_octree(workspace *space, const plain_octree *tree, const camera *cam,
                   octree_model *model)
{
    size_t code = (size_t)model->settings.appearance_size;
    vec3 aside = vec3_add(cam->position, vec3_scale(cam->right, 50));
    state_allocate(&model->host->registry, (uint32_t)tree->count + 1);
    send_floats(space, &model->places, 0, tree->places, tree->count * PLACE_WIDTH);
    send_floats(space, &model->places, tree->count * PLACE_WIDTH,
                (double[]){aside.x, aside.y, aside.z}, 3);
    send_floats(space, &model->anchors.values, 0, tree->anchors, tree->count * model->rows.trained);
    for (size_t id = 0; id < octree_network_count(model); id++)
        send_floats(space, &model->networks[id].weights.values, 0, tree->networks[id].weights,
                    mlp_weight_count(tree->networks[id].shape));
    send_floats(space, &model->codes.values, SAMPLE_PHOTO * code, tree->code, code);
    send_floats(space, &model->mixing.values, 0, tree->code_weights,
                code * tree->coded.shape.width);
}
