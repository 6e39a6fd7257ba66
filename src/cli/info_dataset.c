/* mote info, for a dataset. */
#include "base/alloc.h"
#include "base/vfs.h"
#include "cli/cli.h"
#include "cli/info.h"
#include "cli/output.h"
#include "dataset/open.h"
#include "inspect/summary.h"

enum {
    CAMERAS_SHOWN = 4
};

static const char *const pose_words[] = {
    [POSES_UNTESTED] = "untested", [POSES_AGREE] = "agree",       [POSES_FLIPPED] = "disagree",
    [POSES_ROLLED] = "disagree",   [POSES_INVERTED] = "disagree", [POSES_DISAGREE] = "disagree",
};

static const char *const effect_words[] = {[FINDING_NOTED] = "none",
                                           [FINDING_WARNED] = "notice",
                                           [FINDING_MENDED] = "mended",
                                           [FINDING_FATAL] = "refused"};

static const struct {
    const char *word, *phrase;
} up_sources[] = {
    [UP_BY_SETTING] = {"setting", "as data.up says"},
    [UP_BY_LAYOUT] = {"layout", "as the dataset states"},
    [UP_BY_GIMBAL] = {"gimbal", "by the gimbal's angles in the photos"},
    [UP_BY_AXES] = {"axes", "by the dataset's axes, which the cameras bear out"},
    [UP_BY_GROUND] = {"ground", "by the ground"},
    [UP_BY_EXIF] = {"exif", "by the cameras, turned as EXIF says"},
    [UP_BY_CAMERAS] = {"cameras", "by the cameras"},
};

static camera largest_size(const dataset *data)
{
    camera largest = {0};
    for (size_t i = 0; i < data->view_count; i++) {
        largest.width = MAX(largest.width, data->views[i].camera.width);
        largest.height = MAX(largest.height, data->views[i].camera.height);
    }
    return largest;
}

static json_t *describe_cameras(const dataset_summary *summary)
{
    json_t *list = json_array();
    for (size_t i = 0; i < summary->group_count; i++) {
        const camera_group *group = &summary->groups[i];
        const camera *pinhole = &group->first->camera;
        json_array_append_new(
            list, json_pack("{s:s, s:I, s:i, s:i, s:f, s:f, s:f, s:f}", "lens", group->first->lens,
                            "views", (json_int_t)group->view_count, "width", (int)pinhole->width,
                            "height", (int)pinhole->height, "fx", pinhole->fx, "fy", pinhole->fy,
                            "cx", pinhole->cx, "cy", pinhole->cy));
    }
    return list;
}

static json_t *describe_findings(const dataset_summary *summary)
{
    json_t *list = json_array();
    for (size_t i = 0; i < summary->data->checks.finding_count; i++) {
        const dataset_finding *found = &summary->data->checks.findings[i];
        json_array_append_new(
            list, json_pack("{s:s, s:s, s:o, s:o}", "kind", found->kind, "effect",
                            effect_words[found->effect], "message", json_text(found->message),
                            "photos", report_json_names(found->photos.names, found->photos.count)));
    }
    return list;
}

/* What only some datasets state. */
static json_t *describe_statements(const dataset *data)
{
    json_t *failed = json_array();
    for (size_t i = 0; i < data->failed_count; i++)
        json_array_append_new(failed, json_text(data->failed_names[i]));
    return json_pack("{s:o, s:o, s:b, s:o, s:I, s:I}", "failed", failed, "stated_up",
                     report_json_point(vec3_length(data->stated_up) > 0, data->stated_up), "metric",
                     data->is_metric, "georeference", report_json_georeference(&data->georeference),
                     "depth_maps", (json_int_t)data->depth_count, "confidence_maps",
                     (json_int_t)data->confidence_count);
}

static json_t *describe(const dataset_summary *summary)
{
    const dataset *data = summary->data;
    camera largest = largest_size(data);
    json_t *bounds = report_json_box(data->point_count, summary->low, summary->high);
    json_t *report = json_pack(
        "{s:s, s:s, s:o, s:I, s:I, s:I, s:o, s:I, s:I, s:I, s:i, s:i, s:b, s:f, s:o, s:o, s:s, "
        "s:o, s:o, s:s, s:o}",
        "kind", "dataset", "layout", data->layout, "source", json_text(data->source), "images",
        (json_int_t)data->photo_count, "views", (json_int_t)data->view_count, "held_out",
        (json_int_t)data->held_out_count, "holdout", json_text(dataset_holdout_rule(data)),
        "missing", (json_int_t)data->missing_count, "masks", (json_int_t)data->mask_count, "points",
        (json_int_t)data->point_count, "width", (int)largest.width, "height", (int)largest.height,
        "alpha", data->has_alpha, "radius", data->frame.radius, "centre",
        report_json_point(true, data->frame.centre), "up", report_json_point(true, data->frame.up),
        "up_source", up_sources[data->up_source].word, "point_bounds", bounds, "cameras",
        describe_cameras(summary), "poses", pose_words[data->checks.poses], "suspect",
        describe_findings(summary));
    json_t *statements = describe_statements(data);
    json_object_update(report, statements);
    json_decref(statements);
    return report;
}

static void print_cameras(const dataset_summary *summary)
{
    for (size_t i = 0; i < MIN(summary->group_count, CAMERAS_SHOWN); i++) {
        const camera_group *group = &summary->groups[i];
        const camera *pinhole = &group->first->camera;
        printf(FIELD "%s lens, %ux%u, %.1f by %.1f degrees, in %zu view%s\n", i ? "" : "cameras",
               group->first->lens, pinhole->width, pinhole->height,
               360 / M_PI * atan(pinhole->width / (2 * pinhole->fx)),
               360 / M_PI * atan(pinhole->height / (2 * pinhole->fy)), group->view_count,
               group->view_count == 1 ? "" : "s");
    }
    if (summary->group_count > CAMERAS_SHOWN)
        printf(FIELD "and %zu more\n", "", summary->group_count - CAMERAS_SHOWN);
}

static void print_findings(const dataset_summary *summary)
{
    if (!summary->data->checks.finding_count)
        printf(FIELD "nothing\n", "suspect");
    for (size_t i = 0; i < summary->data->checks.finding_count; i++) {
        const dataset_finding *found = &summary->data->checks.findings[i];
        printf(FIELD "%s\n", "suspect", found->message);
        if (found->effect == FINDING_FATAL)
            printf(FIELD "training refuses this, unless data.check is false\n", "");
        if (found->photos.count) {
            printf(FIELD, "");
            report_print_names(found->photos.names, found->photos.count);
        }
    }
}

static void print_statements(const dataset *data)
{
    const georeference *place = &data->georeference;
    if (data->is_metric)
        printf(FIELD "metres\n", "unit");
    if (place->kind == GEOREFERENCE_TOPOCENTRIC)
        printf(FIELD "latitude %.7f, longitude %.7f, altitude %g m\n", "origin", place->latitude,
               place->longitude, place->altitude);
    if (place->kind == GEOREFERENCE_PROJECTED)
        printf(FIELD "%.12g, %.12g, %.12g in EPSG:%u\n", "origin", place->offset.x, place->offset.y,
               place->offset.z, place->epsg);
}

static void print(const char *path, const dataset_summary *summary)
{
    const dataset *data = summary->data;
    camera largest = largest_size(data);
    printf(FIELD "%s (%s)\n", "dataset", path, data->layout);
    printf(FIELD "%s\n", "source", data->source);
    printf(FIELD "%zu, ", "images", data->photo_count);
    if (data->view_count > data->photo_count)
        printf("as %zu views ", data->view_count);
    printf("of up to %ux%u%s\n", largest.width, largest.height,
           data->has_alpha ? ", with alpha" : "");
    print_cameras(summary);
    if (data->mask_count)
        printf(FIELD "%zu\n", "masks", data->mask_count);
    if (data->depth_count)
        printf(FIELD "%zu, of which %zu with confidence\n", "depth maps", data->depth_count,
               data->confidence_count);
    printf(FIELD "%zu (%s)\n", "held out", data->held_out_count, dataset_holdout_rule(data));
    if (data->missing_count)
        printf(FIELD "%zu frames have no photo\n", "missing", data->missing_count);
    if (data->failed_count)
        printf(FIELD "%zu frames have no usable camera\n", "failed", data->failed_count);
    vec3 size = vec3_sub(summary->high, summary->low), centre = data->frame.centre,
         up = data->frame.up;
    printf(FIELD "%zu", "points", data->point_count);
    if (data->point_count)
        printf(", most within a box of %.3g by %.3g by %.3g", size.x, size.y, size.z);
    printf("\n" FIELD "%.6g\n", "radius", data->frame.radius);
    printf(FIELD "%.7g, %.7g, %.7g\n", "centre", centre.x, centre.y, centre.z);
    printf(FIELD "%.2f, %.2f, %.2f\n", "up", up.x, up.y, up.z);
    printf(FIELD "%s\n", "", up_sources[data->up_source].phrase);
    print_statements(data);
    printf(FIELD "%s %s the photos\n", "poses", pose_words[data->checks.poses],
           data->checks.poses == POSES_UNTESTED ? "against" : "with");
    print_findings(summary);
}

static bool draw(const char *path, const dataset_summary *summary, const char *file,
                 mote_error *err)
{
    file_path whole;
    mote_error ignored;
    image picture = {0};
    const char *title = path_absolute(&whole, path, &ignored) ? path_base_name(whole.text) : path;
    bool ok = plot_dataset(summary, title, &picture, err) && image_write_png(file, &picture, err);
    image_free(&picture);
    return ok;
}

bool info_show_dataset(const char *path, bool as_json, const char *plot_file, const mote_log *log,
                       mote_error *err)
{
    dataset *data =
        dataset_open(&(dataset_params){.path = path, .checks = CHECKS_DESCRIBE, .log = log}, err);
    TRY(data);
    dataset_summary summary;
    bool ok = dataset_summarise(&summary, data, err) &&
              (!plot_file || draw(path, &summary, plot_file, err));
    if (ok && as_json)
        ok = output_json(describe(&summary), err);
    else if (ok)
        print(path, &summary);
    dataset_summary_free(&summary);
    dataset_close(&data);
    return ok;
}
