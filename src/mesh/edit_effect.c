#include "mesh/edit_effect.h"

#include "base/alloc.h"
#include "edit/editor.h"

typedef struct crop {
    const edit *rule;
    similarity into; /* from the model's coordinates to those of its box or sphere */
} crop;

static bool keeps_inside(edit_kind kind)
{
    return kind == EDIT_CROP_BOX || kind == EDIT_CROP_SPHERE;
}

static bool is_crop(edit_kind kind)
{
    return keeps_inside(kind) || kind == EDIT_CUT_BOX || kind == EDIT_CUT_SPHERE;
}

static bool is_box(const edit *rule)
{
    return rule->kind == EDIT_CROP_BOX || rule->kind == EDIT_CUT_BOX;
}

bool edit_suits_meshes(edit_kind kind)
{
    return is_crop(kind) || kind == EDIT_TRANSLATE || kind == EDIT_ROTATE || kind == EDIT_SCALE ||
           kind == EDIT_RECENTRE || kind == EDIT_LEVEL || kind == EDIT_LEVEL_TO ||
           kind == EDIT_UP || kind == EDIT_NO_SKY;
}

static void add_crop(edit_effect *effect, const edit *rule)
{
    crop added = {rule, similarity_then(effect->transform, edit_into_box(rule))};
    world_box own = is_box(rule) ? (world_box){rule->vector, rule->far_corner}
                                 : cube_about(rule->vector, 2 * rule->amount);
    effect->crops[effect->crop_count++] = added;
    if (!keeps_inside(rule->kind) || !isfinite(box_longest_side(own)))
        return;
    similarity back = similarity_inverse(added.into);
    world_box around = EMPTY_BOX;
    for (unsigned corner = 0; corner < 8; corner++)
        around = box_with(around, similarity_point(&back, box_corner(own, corner)));
    effect->bounds = box_overlap(effect->bounds, around);
}

static void add_move(edit_effect *effect, similarity step)
{
    effect->transform = similarity_then(effect->transform, step);
    effect->up = similarity_direction(&step, effect->up);
}

/* `count` includes the edit that recentres. */
static bool recentre(edit_effect *effect, const surface_source *source, const edit *edits,
                     size_t count, middle_finder *find_middle, mote_error *err)
{
    if (source->splats) {
        editor *edited = editor_open(source->splats, 1, edits, count, NULL, err);
        TRY(edited);
        effect->transform = editor_transform(edited);
        editor_close(&edited);
        return true;
    }
    vec3 middle;
    TRY(find_middle(source, effect, &middle, err));
    add_move(effect, similarity_of_translation(vec3_scale(middle, -1)));
    return true;
}

static bool level(edit_effect *effect, const edit *rule, mote_error *err)
{
    if (vec3_is_zero(effect->up))
        return FAIL_USAGE(
            err, "the model records no up axis; state it before --%s, as with --up z or --up -y",
            rule->name);
    add_move(effect, similarity_between(vec3_unit(effect->up), rule->vector));
    effect->up = rule->vector;
    return true;
}

bool effect_follow(edit_effect *effect, const surface_source *source, world_box usual,
                   const edit *edits, size_t count, middle_finder *find_middle, mote_error *err)
{
    *effect = (edit_effect){similarity_of_scale(1), source->up, usual,
                            allocate(count, sizeof *effect->crops, err), 0};
    TRY(effect->crops);
    for (size_t i = 0; i < count; i++)
        if (keeps_inside(edits[i].kind))
            effect->bounds = ENDLESS_BOX;
    for (const edit *rule = edits; rule < edits + count; rule++) {
        if (is_crop(rule->kind))
            add_crop(effect, rule);
        else if (rule->kind == EDIT_TRANSLATE)
            add_move(effect, similarity_of_translation(rule->vector));
        else if (rule->kind == EDIT_ROTATE)
            add_move(effect, edit_rotation(rule->vector));
        else if (rule->kind == EDIT_SCALE)
            add_move(effect, similarity_of_scale(rule->amount));
        else if (rule->kind == EDIT_UP)
            effect->up = rule->vector;
        else if (rule->kind == EDIT_LEVEL || rule->kind == EDIT_LEVEL_TO)
            TRY(level(effect, rule, err));
        else if (rule->kind == EDIT_RECENTRE)
            TRY(recentre(effect, source, edits, (size_t)(rule - edits) + 1, find_middle, err));
    }
    return (effect->transform.scale > 1e-20 && effect->transform.scale < 1e20) ||
           FAIL_USAGE(err, "the factors of --scale come to %g; use milder ones",
                      effect->transform.scale);
}

void effect_free(edit_effect *effect)
{
    free(effect->crops);
}

double effect_clearance(const edit_effect *effect, vec3 point)
{
    double least = box_clearance(effect->bounds, point);
    for (const crop *own = effect->crops; own < effect->crops + effect->crop_count; own++) {
        const edit *rule = own->rule;
        vec3 at = similarity_point(&own->into, point);
        double inside = is_box(rule)
                            ? box_clearance((world_box){rule->vector, rule->far_corner}, at)
                            : rule->amount - vec3_distance(at, rule->vector);
        least = fmin(least, (keeps_inside(rule->kind) ? inside : -inside) / own->into.scale);
    }
    return least;
}

void effect_apply(const edit_effect *effect, triangle_mesh *mesh)
{
    for (size_t i = 0; i < mesh->vertex_count; i++)
        mesh->vertices[i].position =
            similarity_point(&effect->transform, mesh->vertices[i].position);
    mesh->up = effect->up;
}
