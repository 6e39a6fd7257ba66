#include "edit/editor.h"

#include "base/alloc.h"
#include "base/portable_math.h"
#include "edit/detached.h"
#include "edit/filter.h"
#include "edit/merge.h"
#include "edit/transform.h"
#include "formats/splats/codec.h"
#include "geometry/kd_tree.h"
#include "geometry/quantile.h"
#include "geometry/similarity.h"

#include <float.h>

struct editor {
    selection *inputs;
    size_t input_count;
    const mote_log *log;

    /* After the edits so far. The count is that of the last pass. */
    splat_header header;
    similarity transform;
    similarity since_epsg; /* the transforms since the EPSG code was set */
    header_conflicts overruled;
    bool has_stated_origin, clamps_infinities;
    filter *pending; /* for the next pass */
    size_t pending_count;

    splat_transform result_transform;
};

/* One pass over the inputs. It fills whichever array is given, for the splats that are left. */
typedef struct pass {
    editor *self;
    selection *input;
    size_t gathered;
    float *scores;
    float *points; /* offsets from `anchor` in the inputs' coordinates, mapped by `to_points` */
    vec3 anchor;
    similarity to_points;
} pass;

static void visit_part(void *user, uint32_t first, const splat_cloud *part)
{
    pass *current = user;
    for (size_t i = 0; i < current->self->pending_count; i++)
        filter_apply(&current->self->pending[i], current->input, first, part);
    vec3 offset = vec3_sub(current->input->all.header.origin, current->anchor);
    for (size_t row = 0; (current->scores || current->points) && row < part->header.count; row++) {
        if (!selection_has(current->input, first + row))
            continue;
        size_t at = current->gathered++;
        if (current->scores) {
            current->scores[at] = splat_importance(part, row, current->self->header.sh_degree);
        } else {
            vec3 point =
                similarity_offset(&current->to_points, vec3_add(offset, cloud_mean(part, row)));
            vec3_store(point, current->points + 3 * at);
        }
    }
}

static bool count_dropped(editor *self, const edit *rule, uint32_t dropped, mote_error *err)
{
    const char *space = rule->text[0] ? " " : "";
    if (dropped && dropped == self->header.count)
        return FAIL_DATA(err,
                         "--%s%s%s would drop all %u splats; see \"mote info\" for where they lie "
                         "and their size, and mind that edits apply in order",
                         rule->name, space, rule->text, dropped);
    announce(self->log, "--%s%s%s dropped %u of %u splats", rule->name, space, rule->text, dropped,
             self->header.count);
    self->header.count -= dropped;
    return true;
}

static bool run_pass(editor *self, pass *current, mote_error *err)
{
    uint32_t sh_degree = current->scores ? self->header.sh_degree : 0;
    for (size_t i = 0; i < self->pending_count; i++)
        sh_degree = MAX(sh_degree, filter_sh_degree(&self->pending[i]));
    current->self = self;
    for (size_t i = 0; i < self->input_count; i++) {
        current->input = &self->inputs[i];
        TRY(splat_source_visit(&current->input->all, sh_degree, visit_part, current, err));
    }
    for (size_t i = 0; i < self->pending_count; i++)
        TRY(count_dropped(self, self->pending[i].rule, self->pending[i].dropped, err));
    self->pending_count = 0;
    return true;
}

/* The caller frees the points either way. */
static bool gather_points(editor *self, pass *current, mote_error *err)
{
    current->anchor = largest_input(self->inputs, self->input_count)->all.header.origin;
    current->points = allocate(self->header.count, 3 * sizeof(float), err);
    return current->points && run_pass(self, current, err);
}

/* `stays` has an entry for each splat that is left. */
static bool keep_marked(editor *self, const edit *rule, const bool *stays, mote_error *err)
{
    uint32_t dropped = 0;
    for (size_t i = 0; i < self->input_count; i++) {
        uint32_t before = self->inputs[i].count;
        selection_keep(&self->inputs[i], stays);
        stays += before;
        dropped += before - self->inputs[i].count;
    }
    return count_dropped(self, rule, dropped, err);
}

static bool drop_isolated(editor *self, const edit *rule, mote_error *err)
{
    pass current = {.to_points = similarity_of_scale(1)};
    bool *stays = allocate(self->header.count, sizeof *stays, err);
    bool ok = stays && gather_points(self, &current, err) &&
              neighbours_within(current.points, self->header.count,
                                rule->amount / self->transform.scale, rule->count, stays, err) &&
              keep_marked(self, rule, stays, err);
    free(current.points);
    free(stays);
    return ok;
}

static bool drop_detached(editor *self, const edit *rule, mote_error *err)
{
    TRY(!self->pending_count || run_pass(self, &(pass){0}, err));
    /* What is left so far, unmoved, about an origin that keeps its precision. */
    editor unmoved = *self;
    unmoved.header.origin = largest_input(self->inputs, self->input_count)->all.header.origin;
    unmoved.result_transform = (splat_transform){.similarity = similarity_of_scale(1)};
    splat_source left = editor_result(&unmoved);
    double gap = rule->amount / self->transform.scale;
    bool *stays = allocate(self->header.count, sizeof *stays, err);
    bool ok = stays && mark_attached(&left, &gap, stays, err);
    if (ok && rule->amount == 0)
        announce(self->log, "--%s takes a gap of %.3g", rule->name, gap * self->transform.scale);
    ok = ok && keep_marked(self, rule, stays, err);
    free(stays);
    return ok;
}

static bool follow_verdicts(editor *self, const edit *rule, mote_error *err)
{
    TRY(!self->pending_count || run_pass(self, &(pass){0}, err));
    const bool *verdict = rule->verdicts;
    uint32_t dropped = 0;
    for (selection *input = self->inputs; input < self->inputs + self->input_count; input++) {
        for (size_t splat = 0; splat < input->all.header.count; splat++, verdict++) {
            if (selection_has(input, splat) && !*verdict) {
                selection_drop(input, splat);
                dropped++;
            }
        }
    }
    return count_dropped(self, rule, dropped, err);
}

static uint32_t quota(const edit *rule, uint32_t count)
{
    return rule->count ? rule->count : (uint32_t)fmax(1, round(rule->amount * count));
}

static bool keep_important(editor *self, const edit *rule, mote_error *err)
{
    if (!self->pending_count && quota(rule, self->header.count) >= self->header.count)
        return count_dropped(self, rule, 0, err);
    pass current = {.scores = allocate(self->header.count, sizeof(float), err)};
    bool *stays = allocate(self->header.count, sizeof *stays, err);
    bool ok = current.scores && stays && run_pass(self, &current, err);
    uint32_t count = self->header.count;
    if (ok)
        mark_highest(current.scores, count, MIN(quota(rule, count), count), stays);
    ok = ok && keep_marked(self, rule, stays, err);
    free(current.scores);
    free(stays);
    return ok;
}

static void add_transform(editor *self, similarity step)
{
    self->transform = similarity_then(self->transform, step);
    self->since_epsg = similarity_then(self->since_epsg, step);
    self->header.origin = similarity_point(&step, self->header.origin);
    self->header.place = placement_moved(self->header.place, &step);
    splat_sky *sky = &self->header.sky;
    if (sky->radius > 0)
        *sky = (splat_sky){similarity_point(&step, sky->centre), sky->radius * step.scale};
    if (similarity_rotates(&step))
        self->header.up = vec3_unit(similarity_direction(&step, self->header.up));
}

static bool recentre(editor *self, mote_error *err)
{
    pass current = {.to_points = self->transform};
    bool ok = gather_points(self, &current, err);
    if (ok) {
        vec3 middle = vec3_add(similarity_point(&self->transform, current.anchor),
                               quantile_of_points(current.points, self->header.count, 0.5));
        vec3 shift = vec3_sub((vec3){0}, middle);
        add_transform(self, similarity_of_translation(shift));
        announce(self->log, "--recentre moved the model by %s", format_point(shift).text);
    }
    free(current.points);
    return ok;
}

static bool level(editor *self, const edit *rule, mote_error *err)
{
    if (vec3_is_zero(self->header.up))
        return FAIL_USAGE(err,
                          "%s records no up axis; state it before --%s, as with --up z or --up -y",
                          self->inputs[0].all.name, rule->name);
    add_transform(self, similarity_between(vec3_unit(self->header.up), rule->vector));
    self->header.up = rule->vector;
    return true;
}

static bool apply(editor *self, const edit *rule, mote_error *err)
{
    splat_header *header = &self->header;
    switch (rule->kind) {
    case EDIT_TRANSLATE:
        add_transform(self, similarity_of_translation(rule->vector));
        return true;
    case EDIT_ROTATE:
        add_transform(self, edit_rotation(rule->vector));
        return true;
    case EDIT_SCALE:
        add_transform(self, similarity_of_scale(rule->amount));
        return fabs(portable_log10(self->transform.scale)) < 20 ||
               FAIL_USAGE(err,
                          "the factors of --scale come to %g, which floats cannot follow; "
                          "use milder ones",
                          self->transform.scale);
    case EDIT_RECENTRE:
        return recentre(self, err);
    case EDIT_LEVEL:
    case EDIT_LEVEL_TO:
        return level(self, rule, err);
    case EDIT_DROP_ISOLATED:
        return drop_isolated(self, rule, err);
    case EDIT_DROP_DETACHED:
        return drop_detached(self, rule, err);
    case EDIT_MIN_VIEWS:
    case EDIT_WITHIN_MASKS:
        return follow_verdicts(self, rule, err);
    case EDIT_KEEP:
        return keep_important(self, rule, err);
    case EDIT_SH_DEGREE:
        if (rule->count < header->sh_degree)
            announce(self->log, "--%s %u dropped the harmonics above it, up to degree %u",
                     rule->name, rule->count, header->sh_degree);
        header->sh_degree = MIN(header->sh_degree, rule->count);
        return true;
    case EDIT_UP:
        header->up = rule->vector;
        self->overruled.up = NULL;
        return true;
    case EDIT_ORIGIN:
        header->origin = rule->vector;
        self->has_stated_origin = true;
        return true;
    case EDIT_RENDER_MODE:
        if (!rule->count || header->antialiasing_filter == 0)
            header->antialiasing_filter = rule->count ? GSPLAT_FILTER_SIZE : 0;
        self->overruled.mode = NULL;
        return true;
    case EDIT_FILTER_SIZE:
        header->antialiasing_filter = (float)rule->amount;
        self->overruled.mode = NULL;
        return true;
    case EDIT_EPSG:
        header->epsg = rule->count;
        header->place = (map_placement){0};
        self->since_epsg = similarity_of_scale(1);
        self->overruled.unmapped = NULL;
        return true;
    case EDIT_NO_SKY:
        header->sky = (splat_sky){0};
        /* fall through */
    default:
        self->clamps_infinities |= rule->kind == EDIT_DROP_NON_FINITE;
        self->pending[self->pending_count++] =
            (filter){rule, self->transform, header->sh_degree, 0};
        return true;
    }
}

static bool finish(editor *self, mote_error *err)
{
    splat_header *header = &self->header;
    TRY(!self->pending_count || run_pass(self, &(pass){0}, err));
    vec3 stated = header->origin;
    TRY(choose_origin(self->inputs, self->input_count, &self->transform,
                      self->has_stated_origin ? &stated : NULL, self->log, &header->origin, err));
    header->near_plane = (float)fmin(header->near_plane * self->transform.scale, FLT_MAX);
    splat_transform_prepare(&self->result_transform, &self->transform);
    if (similarity_moves(&self->since_epsg))
        splat_header_drop_epsg(header, self->log, self->inputs[0].all.name,
                               "it is moved, with no --epsg after the move");
    report_conflicts(&self->overruled, header, self->log);
    return true;
}

static bool states_epsg(const edit *edits, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (edits[i].kind == EDIT_EPSG)
            return true;
    return false;
}

editor *editor_open(const splat_source *inputs, size_t input_count, const edit *edits,
                    size_t edit_count, const mote_log *log, mote_error *err)
{
    editor *self = allocate(1, sizeof *self, err);
    if (!self)
        return NULL;
    self->inputs = allocate(input_count, sizeof *self->inputs, err);
    self->pending = allocate(edit_count, sizeof *self->pending, err);
    self->log = log;
    self->transform = self->since_epsg = similarity_of_scale(1);
    bool ok = self->inputs && self->pending &&
              (states_epsg(edits, edit_count) || check_same_epsg(inputs, input_count, err)) &&
              merge_headers(inputs, input_count, &self->header, &self->overruled, err);
    for (size_t i = 0; ok && i < input_count; i++)
        ok = selection_create(&self->inputs[self->input_count++], &inputs[i], err);
    for (size_t i = 0; ok && i < edit_count; i++)
        ok = apply(self, &edits[i], err);
    if (!ok || !finish(self, err))
        editor_close(&self);
    return self;
}

void editor_close(editor **handle)
{
    editor *self = *handle;
    if (!self)
        return;
    for (size_t i = 0; i < self->input_count; i++)
        selection_free(&self->inputs[i]);
    free(self->inputs);
    free(self->pending);
    free(self);
    *handle = NULL;
}

static bool fetch_result(void *user, uint32_t first, splat_cloud *part, mote_error *err)
{
    editor *self = user;
    uint32_t done = 0;
    for (size_t i = 0; i < self->input_count && done < part->header.count; i++) {
        splat_source left = selection_source(&self->inputs[i]);
        if (first >= left.header.count) {
            first -= left.header.count;
            continue;
        }
        splat_cloud rows = splat_cloud_slice(part, done, left.header.count - first);
        TRY(left.fetch(left.user, first, &rows, err) &&
            splat_transform_apply(&self->result_transform, left.header.origin, self->header.origin,
                                  &rows, err));
        done += rows.header.count;
        first = 0;
    }
    if (self->clamps_infinities)
        clamp_infinities(part);
    return true;
}

splat_source editor_result(editor *self)
{
    return (splat_source){self->inputs[0].all.name, self->header, fetch_result, self};
}

similarity editor_transform(const editor *self)
{
    return self->transform;
}

bool splat_source_save(const splat_source *source, const char *file,
                       const splat_write_options *options, mote_error *err)
{
    TRY(splat_file_save(file, options, &source->header, source->fetch, source->user, err));
    /* A format that cannot record an origin has already given its own notice. */
    if (!vec3_is_zero(source->header.origin) && splat_format_codec(options->format)->holds_header)
        notice(options->log,
               "to keep their precision, the splats are written about the origin %s; other "
               "programs will show that point at 0,0,0",
               format_point(source->header.origin).text);
    return true;
}

bool splat_source_save_edited(const splat_source *inputs, size_t count, const edit *edits,
                              size_t edit_count, const char *file,
                              const splat_write_options *options, mote_error *err)
{
    editor *edited = editor_open(inputs, count, edits, edit_count, options->log, err);
    TRY(edited);
    splat_source result = editor_result(edited);
    bool ok = splat_source_save(&result, file, options, err);
    editor_close(&edited);
    return ok;
}
