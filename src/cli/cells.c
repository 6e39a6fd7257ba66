/* mote cells. */
#include "base/alloc.h"
#include "base/number.h"
#include "cells/join.h"
#include "cells/split.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "cli/signals.h"
#include "export/splat_output.h"

#include <string.h>

static const option count_option = {0, "count", "N", "split: how many cells to make", NULL};
static const option margin_option = {
    0, "margin", "SHARE", "split: the overlap, as a share of a cell's size (0.25)", NULL};
static const option min_share_option = {0, "min-share", "SHARE",
                                        "split: how much of a photo must show a cell (0.1)", NULL};
static const option holdout_option = {0, "holdout", "RULE",
                                      "split: the photos to hold out, as in data.holdout", NULL};
static const option copy_option = {0, "copy", NULL, "split: copy the photos; do not link them",
                                   NULL};
static const option partial_option = {0, "partial", NULL,
                                      "join: take what there is, though cells are not ready", NULL};

#define SPLIT_OPTIONS \
    &count_option, &margin_option, &min_share_option, &holdout_option, &copy_option, &json_option
#define JOIN_OPTIONS                                                                           \
    &partial_option, &accept_changed_data_option, &max_level_option, &keep_coordinates_option, \
        &set_option, &device_option

static bool read_split_options(const arguments *args, split_params *params, mote_error *err)
{
    const option *up_option = &edit_options[EDIT_UP];
    const char *up_text = arguments_value(args, up_option);
    uint32_t count = 0;
    edit up = {0};
    TRY(arguments_expect_only(
        args,
        (const option *const[]){SPLIT_OPTIONS, &output_option, up_option, &quiet_option, NULL},
        "\"mote cells split\"", err));
    if (!params->folder)
        return FAIL_USAGE(err, "no folder is named for the cells; name one with -o");
    if (!arguments_value(args, &count_option))
        return FAIL_USAGE(err, "the number of cells is not given; give it with --count");
    TRY(arguments_count(args, &count_option, 1, CELLS_MAX, &count, err));
    TRY(!up_text || edit_parse(EDIT_UP, up_option->name, up_text, &up, err));
    params->count = count;
    params->up = up.vector;
    return arguments_real(args, &margin_option, 0, 1, &params->margin, err) &&
           arguments_real(args, &min_share_option, 0, 1, &params->min_share, err);
}

static number_text format_side(double coordinate)
{
    number_text side = {"..."};
    if (isfinite(coordinate))
        snprintf(side.text, sizeof side.text, "%.10g", coordinate);
    return side;
}

static point_text format_range(const ground_box *box, size_t axis)
{
    point_text range;
    snprintf(range.text, sizeof range.text, "%s to %s", format_side(box->low[axis]).text,
             format_side(box->high[axis]).text);
    return range;
}

static point_text format_axis(vec3 axis)
{
    point_text name;
    if (axis.x == 1 || axis.y == 1 || axis.z == 1)
        snprintf(name.text, sizeof name.text, "%s", axis.x == 1 ? "x" : axis.y == 1 ? "y" : "z");
    else
        snprintf(name.text, sizeof name.text, "along %.2f,%.2f,%.2f", axis.x, axis.y, axis.z);
    return name;
}

static void print_table(const cell_map *map)
{
    int width = (int)strlen(format_axis(map->ground.axes[0]).text);
    for (size_t i = 0; i < map->count; i++)
        width = MAX(width, (int)strlen(format_range(&map->cells[i].core, 0).text));
    printf("%-8s %7s %9s %9s %6s  %-*s  %s\n", "cell", "photos", "held out", "points", "load",
           width, format_axis(map->ground.axes[0]).text, format_axis(map->ground.axes[1]).text);
    for (size_t i = 0; i < map->count; i++) {
        const map_cell *cell = &map->cells[i];
        printf("%-8s %7zu %9zu %9zu %5.1f%%  %-*s  %s\n", cell_named(i).text, cell->photo_count,
               cell->held_out_count, cell->point_count, 100 * cell->load, width,
               format_range(&cell->core, 0).text, format_range(&cell->core, 1).text);
    }
}

static bool is_cancelled(void)
{
    return signals_poll() == MOTE_PAUSE;
}

static bool split(const arguments *args, mote_error *err)
{
    mote_log log = args->log;
    split_params params = {.dataset = args->operands[1],
                           .folder = arguments_value(args, &output_option),
                           .margin = CELLS_DEFAULT_MARGIN,
                           .min_share = CELLS_DEFAULT_MIN_SHARE,
                           .holdout = arguments_value(args, &holdout_option),
                           .copies = arguments_value(args, &copy_option),
                           .is_cancelled = is_cancelled,
                           .log = &log};
    TRY(read_split_options(args, &params, err) && signals_watch(err));
    cell_map map;
    bool ok = cells_split(&params, &map, err);
    if (!ok)
        signals_finish();
    else if (arguments_value(args, &json_option))
        ok = output_json_precisely(cell_map_to_json(&map), err);
    else
        print_table(&map);
    cell_map_free(&map);
    return ok;
}

static bool join(const arguments *args, mote_error *err)
{
    splat_output plan = {0};
    joined_cells joined = {0};
    join_params params = {.folder = args->operands[1],
                          .is_partial = arguments_value(args, &partial_option),
                          .accepts_other_data = arguments_value(args, &accept_changed_data_option),
                          .device = arguments_value(args, &device_option),
                          .settings = (const char *const *)args->settings,
                          .log = &plan.log};
    if (arguments_value(args, &input_axes_option))
        return FAIL_USAGE(err, "--input-axes is for splat files, not for cells; leave it out");
    bool ok =
        arguments_expect_only(
            args, (const option *const[]){JOIN_OPTIONS, SPLAT_OUTPUT_OPTIONS, &quiet_option, NULL},
            "\"mote cells join\"", err) &&
        splat_output_plan(&plan, args, err) &&
        arguments_level_count(args, &params.levels.count, err) &&
        signals_watch_without_pausing(err) && cells_join_open(&joined, &params, err) &&
        splat_output_deliver(&plan, joined.cores, joined.count, err);
    cells_join_close(&joined);
    splat_output_free(&plan);
    return ok;
}

static bool run(const arguments *args, mote_error *err)
{
    bool splits = strcmp(args->operand, "split") == 0;
    if (!splits && strcmp(args->operand, "join") != 0)
        return FAIL_USAGE(err, "\"mote cells\" cannot \"%s\"; use split or join", args->operand);
    if (args->operand_count != 2)
        return FAIL_USAGE(err, "\"mote cells %s\" takes one %s; see \"mote cells --help\"",
                          args->operand, splits ? "dataset" : "folder of cells");
    return splits ? split(args, err) : join(args, err);
}

const command cells_command = {
    .name = "cells",
    .synopsis = "split DATASET -o DIR --count N [OPTION]... | join DIR -o FILE [EDIT|OPTION]...",
    .summary = "Cut a large capture into cells to train apart, and join their models.",
    .operand = OPERAND_SEVERAL,
    .options = (const option *const[]){SPLIT_OPTIONS, JOIN_OPTIONS, SPLAT_OUTPUT_OPTIONS,
                                       &quiet_option, &help_option, NULL},
    .run = run,
};
