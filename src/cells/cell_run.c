#include "cells/cell_run.h"

#include "base/text.h"
#include "cells/map.h"
#include "run/checkpoint.h"
#include "run/config.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

const char *cell_state_name(cell_state state)
{
    static const char *const names[] = {
        [CELL_MISSING] = "missing",
        [CELL_UNREADABLE] = "unreadable",
        [CELL_WITHOUT_SPLATS] = "without splats",
        [CELL_OTHER_DATA] = "trained on other data",
        [CELL_RUNNING] = "still training",
        [CELL_FAILED] = "failed",
        [CELL_UNFINISHED] = "unfinished",
        [CELL_FINISHED] = "finished",
    };
    return names[state];
}

/* Appends to the fault the command that starts or resumes the run. */
static void advise(cell_run *run, bool starts)
{
    text_buffer command = {0};
    text_add(&command, "mote %s", starts ? "train" : "resume");
    if (starts) {
        file_path cell;
        path_parent(&cell, run->folder.text);
        add_shell_word(&command, cell.text);
        text_add(&command, " -o");
    }
    add_shell_word(&command, run->folder.text);
    error_set(&run->fault, MOTE_ERROR_DATA, "%s; run: %s", run->fault.message,
              text_string(&command));
    text_free(&command);
}

static cell_state classify_progress(cell_run *run, const run_folder *files, const checkpoint *saved,
                                    const config *cfg)
{
    int64_t step = saved->is_open ? saved->step : 0;
    int64_t steps = SETTINGS(cfg, step, train).steps;
    if (lock_is_held(files->lock_file.text)) {
        error_set(&run->fault, MOTE_ERROR_DATA,
                  "its checkpoint is at step %" PRId64 " of %" PRId64 "; wait for it", step, steps);
        return CELL_RUNNING;
    }
    char *failure = run_folder_failure(files);
    cell_state state = failure                           ? CELL_FAILED
                       : saved->is_open && step >= steps ? CELL_FINISHED
                                                         : CELL_UNFINISHED;
    error_set(&run->fault, MOTE_ERROR_DATA, "it is at step %" PRId64 " of %" PRId64 "%s%.1000s",
              step, steps, failure ? ": " : "", failure ? failure : "");
    free(failure);
    advise(run, false);
    return state;
}

static bool has_own_holdout(const config *cfg, const cell_map *map)
{
    const char *rule = config_find(cfg, LAST_STEP, SETTING_NAME(data, holdout))->value;
    if (map->held_out_count)
        return strcmp(rule, "dataset") != 0;
    return strcmp(rule, "none") != 0 && strcmp(rule, "all") != 0;
}

static cell_state classify(cell_run *run, const run_folder *files, const checkpoint *saved,
                           const config *cfg, const cell_identity *wanted)
{
    const method_type *method = run_config_method(cfg);
    if (!method->offer_splats) {
        error_set(&run->fault, MOTE_ERROR_DATA,
                  "the method %s makes none; remove %s, and train it with splat or octree",
                  method->name, run->folder.text);
        return CELL_WITHOUT_SPLATS;
    }
    file_path cell;
    path_parent(&cell, run->folder.text);
    if (saved->is_open && wanted &&
        !identity_fits_run(wanted, cell.text, text_string(&saved->manifest))) {
        error_set(&run->fault, MOTE_ERROR_DATA,
                  "the cameras or points of %s are not those that the split gave this cell; remove "
                  "it and train again, or pass --accept-changed-data",
                  run->folder.text);
        return CELL_OTHER_DATA;
    }
    run->method = saved->is_open ? method : NULL;
    return classify_progress(run, files, saved, cfg);
}

void cell_run_inspect(cell_run *run, const char *folder, const cell_map *map, size_t cell,
                      bool accepts_other_data)
{
    *run = (cell_run){.state = CELL_UNREADABLE};
    run_folder files;
    if (!cell_run_folder(folder, cell, &run->folder, &run->fault) ||
        !run_folder_name(&files, run->folder.text, &run->fault))
        return;
    if (!run_folder_holds_run(&files)) {
        run->state = CELL_MISSING;
        error_set(&run->fault, MOTE_ERROR_DATA, "it has no run");
        advise(run, true);
        return;
    }
    checkpoint saved = {0};
    config cfg = {0};
    if (checkpoint_choose(&saved, &files, NULL, NULL, &run->fault) &&
        checkpoint_read_history(&saved, &files, &cfg, NULL, &run->fault)) {
        run->state = classify(run, &files, &saved, &cfg,
                              accepts_other_data ? NULL : &map->cells[cell].identity);
        run->has_own_holdout = has_own_holdout(&cfg, map);
    }
    checkpoint_close(&saved);
    config_free(&cfg);
}
