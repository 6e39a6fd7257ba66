#include "export/photo_edits.h"

#include "base/alloc.h"
#include "dataset/open.h"
#include "edit/editor.h"
#include "edit/levelling.h"
#include "methods/origin.h"
#include "model/model.h"
#include "run/cleaning.h"

enum {
    LONGEST_SIDE = 2048 /* of the photos, as training has it by default */
};

/* Those that are `own` were opened here. */
typedef struct evidence {
    const dataset *data;
    device *dev;
    splat_cloud splats;
    dataset *own_data;
    device *own_dev;
} evidence;

static bool open_photos(evidence *found, const photo_source *photos, const mote_log *log,
                        mote_error *err)
{
    mote_model *model = photos->model;
    if (model) {
        TRY(model_open_data(model, &(data_source){photos->dataset, .accept_changed_data = true},
                            err));
        found->data = model->data->set;
        found->dev = model->scene->host.dev;
        return true;
    }
    found->data = found->own_data = dataset_open(
        &(dataset_params){
            .path = photos->dataset, .max_size = LONGEST_SIDE, .holdout = "none", .log = log},
        err);
    return found->data;
}

/* In one cloud, without the higher harmonics, and turned back if a file was levelled. */
static bool gather_splats(evidence *found, const splat_source *inputs, size_t count,
                          const mote_log *log, mote_error *err)
{
    editor *merged = editor_open(inputs, count, NULL, 0, NULL, err);
    TRY(merged);
    splat_source all = editor_result(merged);
    all.header.sh_degree = 0;
    bool is_turned;
    bool ok = splat_cloud_create(&found->splats, &all.header, err) &&
              all.fetch(all.user, 0, &found->splats, err) &&
              (!found->own_data ||
               levelling_undo(&found->splats, all.name, found->data,
                              up_for_export(found->data->frame.up), NULL, &is_turned, err));
    editor_close(&merged);
    if (ok)
        announce(log, "judging the splats by the photos of %s", found->data->source);
    return ok;
}

static bool judge(evidence *found, edit *rule, const device_params *where, mote_error *err)
{
    rule->verdicts = allocate(found->splats.header.count, sizeof *rule->verdicts, err);
    TRY(rule->verdicts);
    if (rule->kind == EDIT_WITHIN_MASKS)
        return mark_within_masks(&found->splats, found->data, rule->verdicts, err);
    if (!found->dev)
        found->dev = found->own_dev = device_open(where, err);
    return found->dev && mark_well_seen(found->dev, &found->splats, found->data, rule->count,
                                        rule->verdicts, err);
}

bool photo_edits_judge(edit *edits, size_t edit_count, const splat_source *inputs,
                       size_t input_count, const photo_source *photos, const mote_log *log,
                       mote_error *err)
{
    evidence found = {0};
    bool ok = true;
    for (edit *rule = edits; ok && rule < edits + edit_count; rule++) {
        if (!edit_needs_photos(rule->kind))
            continue;
        if (!photos->model && !photos->dataset)
            return FAIL_USAGE(err, "--%s needs the photos; name their dataset with --data",
                              rule->name);
        ok = (found.data || (open_photos(&found, photos, log, err) &&
                             gather_splats(&found, inputs, input_count, log, err))) &&
             judge(&found, rule, &(device_params){photos->device, .log = log}, err);
    }
    splat_cloud_free(&found.splats);
    dataset_close(&found.own_data);
    device_close(&found.own_dev);
    return ok;
}
