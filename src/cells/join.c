#include "cells/join.h"

#include "base/alloc.h"
#include "base/folder.h"
#include "cells/cell_run.h"
#include "edit/editor.h"
#include "edit/selection.h"
#include "formats/splats/read.h"
#include "methods/origin.h"
#include "model/model.h"

/* Ground within 10 degrees of an axis is taken to be level. */
#define LEVEL_COSINE 0.98

enum {
    NAMES_SHOWN = 8 /* for each state, in the last message; the notices before it name all */
};

typedef struct joined_cell {
    cell_run run;
    splat_reader *reader;
    selection core;
} joined_cell;

typedef struct crop_job {
    joined_cells *joined;
    size_t cell;
} crop_job;

static void crop_part(void *user, uint32_t first, const splat_cloud *part)
{
    const crop_job *job = user;
    const cell_map *map = &job->joined->map;
    selection *core = &job->joined->cells[job->cell].core;
    vec3 origin = core->all.header.origin;
    for (size_t row = 0; row < part->header.count; row++) {
        if (!selection_has(core, first + row))
            continue;
        ground_place place = ground_place_of(&map->ground, vec3_add(origin, cloud_mean(part, row)));
        if (backdrops_take(&job->joined->backdrops, map, job->cell, origin, part, row) ||
            !ground_box_has(&map->cells[job->cell].core, place))
            selection_drop(core, first + row);
    }
}

/*
 * Exporting may need a device and much memory, so each cell goes to a temporary file, one at a
 * time. The file is already unlinked when this returns.
 */
static splat_reader *export_splats(const join_params *params, const char *run, mote_error *err)
{
    mote_model *model = mote_model_open(&(mote_model_params){.path = run,
                                                             .settings = params->settings,
                                                             .device = params->device,
                                                             .log = *params->log},
                                        err);
    splat_source splats;
    file_path folder = {""}, file;
    bool ok = model && method_offer_splats(&model->scene->host, &params->levels, &splats, err) &&
              scratch_folder_create(&folder, err) &&
              path_join(&file, folder.text, "cell.ply", err) &&
              splat_file_write(file.text, &splats.header, splats.fetch, splats.user, err);
    splat_reader *reader = ok ? splat_reader_open(file.text, NULL, err) : NULL;
    scratch_folder_remove(&folder);
    mote_model_close(&model);
    return reader;
}

/* Only a finished run's model file is sure to be as recent as its checkpoint. */
static bool has_splat_file(const cell_run *run)
{
    return run->state == CELL_FINISHED && !run->method->own_format;
}

static void open_model_file(joined_cell *cell)
{
    cell_run *run = &cell->run;
    file_path file;
    if (path_join(&file, run->folder.text, run->method->model_file, &run->fault))
        cell->reader = splat_reader_open(file.text, NULL, &run->fault);
    if (cell->reader)
        return;
    run->state = CELL_UNREADABLE;
    error_set(&run->fault, MOTE_ERROR_DATA, "%s, or write it anew with \"mote export\"",
              run->fault.message);
}

static void list_unready(const joined_cells *joined, text_buffer *list)
{
    for (cell_state state = 0; state < CELL_FINISHED; state++) {
        size_t count = 0;
        for (size_t i = 0; i < joined->map.count; i++)
            if (joined->cells[i].run.state == state && count++ < NAMES_SHOWN)
                text_add(list, "%s%s", list->length ? ", " : "", cell_named(i).text);
        if (count > NAMES_SHOWN)
            text_add(list, " and %zu more", count - NAMES_SHOWN);
        if (count)
            text_add(list, " %s", cell_state_name(state));
    }
}

static bool inspect_cells(joined_cells *joined, const join_params *params, mote_error *err)
{
    const cell_map *map = &joined->map;
    size_t unready = 0, usable = 0;
    for (size_t i = 0; i < map->count; i++) {
        const cell_run *run = &joined->cells[i].run;
        cell_run_inspect(&joined->cells[i].run, params->folder, map, i, params->accepts_other_data);
        if (has_splat_file(run))
            open_model_file(&joined->cells[i]);
        usable += run->method != NULL;
        unready += run->state != CELL_FINISHED;
        if (run->state != CELL_FINISHED)
            notice(params->log, "%s, %s: %s", cell_named(i).text, cell_state_name(run->state),
                   run->fault.message);
        if (run->method && run->has_own_holdout)
            notice(params->log, "%s was trained with a data.holdout of its own, so %s",
                   cell_named(i).text,
                   map->held_out_count ? "the joined model may have seen the held-out photos"
                                       : "some of its photos were not used");
    }
    if (!unready || (params->is_partial && usable))
        return true;
    text_buffer list = {0};
    list_unready(joined, &list);
    error_set(err, MOTE_ERROR_DATA, "%s: %zu of %zu cells cannot be joined (%s); see to %s",
              params->folder, unready, map->count, text_string(&list),
              usable ? "those, or join what there is with --partial" : "those first");
    text_free(&list);
    return false;
}

/* A dome with holes has been edited, and is left out. */
static bool add_to_sky(joined_cells *joined, const splat_source *cell, mote_error *err)
{
    if (cell->header.sky.radius == 0)
        return true;
    if (!joined->skies)
        joined->skies = allocate(2, sizeof *joined->skies, err);
    sky_map *sum = joined->skies;
    bool is_whole;
    TRY(sum && sky_dome_read(cell, sum + 1, &is_whole, err));
    if (!is_whole)
        return true;
    if (!joined->sky_count++)
        sum->frame = sum[1].frame;
    vec3 shift = vec3_sub(sum[1].frame.centre, sum->frame.centre);
    sum->frame.centre = vec3_add_scaled(sum->frame.centre, shift, 1 / (double)joined->sky_count);
    for (size_t i = 0; i < SKY_MAP_TEXELS; i++) {
        vec3 own = sky_map_colour(sum + 1, sky_texel_direction(&sum->frame, i));
        vec3_store(vec3_add(vec3_load(sum->texels[i]), own), sum->texels[i]);
    }
    return true;
}

static bool crop_cell(joined_cells *joined, const join_params *params, size_t index,
                      mote_error *err)
{
    joined_cell *cell = &joined->cells[index];
    if (!cell->run.method) {
        notice(params->log, "leaving a hole for %s", cell_named(index).text);
        return true;
    }
    if (!cell->reader)
        cell->reader = export_splats(params, cell->run.folder.text, err);
    TRY(cell->reader);
    splat_source all = splat_source_of_reader(cell->reader);
    all.name = cell->run.folder.text;
    /*
     * Each run found its up from its own few cameras, so the map's replaces it. But a map's up may
     * be only the mean of the photos' tops, and is left out if it disagrees with the ground.
     */
    const vec3 *axes = joined->map.ground.axes;
    bool is_upright = fabs(vec3_dot(vec3_cross(axes[0], axes[1]), joined->map.up)) > LEVEL_COSINE;
    all.header.up = is_upright ? up_for_export(joined->map.up) : (vec3){0};
    TRY(add_to_sky(joined, &all, err) && selection_create(&cell->core, &all, err) &&
        selection_drop_sky(&cell->core, err) &&
        splat_source_visit(&all, all.header.sh_degree, crop_part, &(crop_job){joined, index}, err));
    announce(params->log, "%s: of its %u splats, %u lie in its core", cell_named(index).text,
             all.header.count, cell->core.count);
    joined->cores[joined->count++] = selection_source(&cell->core);
    return true;
}

static bool add_backdrops(joined_cells *joined, const mote_log *log, mote_error *err)
{
    splat_cloud *merged = &joined->merged_backdrops;
    TRY(backdrops_merge(&joined->backdrops, &joined->map, &joined->cores[0].header, merged, err));
    if (!merged->header.count)
        return true;
    announce(log, "merging the vast splats behind the cells: %zu into %u", joined->backdrops.count,
             merged->header.count);
    joined->cores[joined->count++] = splat_source_of_cloud("the backdrop", merged);
    return true;
}

static bool add_sky(joined_cells *joined, const mote_log *log, mote_error *err)
{
    sky_map *sky = joined->skies;
    if (!joined->sky_count)
        return true;
    for (size_t i = 0; i < SKY_MAP_TEXELS; i++)
        vec3_store(vec3_scale(vec3_load(sky->texels[i]), 1 / (double)joined->sky_count),
                   sky->texels[i]);
    double reach = 0, own;
    for (size_t i = 0; i < joined->count; i++) {
        TRY(sky_dome_measure_reach(&joined->cores[i], sky->frame.centre, &own, err));
        reach = MAX(reach, own);
    }
    /* The whole is larger than any cell. */
    sky->frame.radius = MAX(sky->frame.radius, reach / 20);
    TRY(sky_dome_build(sky, reach, &joined->cores[0].header, &joined->dome, err));
    announce(log, "merging the skies of %zu cells into one", joined->sky_count);
    joined->cores[joined->count++] = splat_source_of_cloud("the sky", &joined->dome);
    return true;
}

bool cells_join_open(joined_cells *joined, const join_params *params, mote_error *err)
{
    *joined = (joined_cells){0};
    const cell_map *map = &joined->map;
    TRY(cell_map_read(&joined->map, params->folder, err));
    joined->cores = allocate(map->count + 2, sizeof *joined->cores, err);
    joined->cells = allocate(map->count, sizeof *joined->cells, err);
    TRY(joined->cores && joined->cells && inspect_cells(joined, params, err));
    for (size_t i = 0; i < map->count; i++)
        TRY(crop_cell(joined, params, i, err));
    return add_backdrops(joined, params->log, err) && add_sky(joined, params->log, err);
}

void cells_join_close(joined_cells *joined)
{
    for (size_t i = 0; joined->cells && i < joined->map.count; i++) {
        selection_free(&joined->cells[i].core);
        splat_reader_close(&joined->cells[i].reader);
    }
    free(joined->cells);
    free(joined->cores);
    backdrops_free(&joined->backdrops);
    splat_cloud_free(&joined->merged_backdrops);
    splat_cloud_free(&joined->dome);
    free(joined->skies);
    cell_map_free(&joined->map);
    *joined = (joined_cells){0};
}
