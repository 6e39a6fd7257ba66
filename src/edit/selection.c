#include "edit/selection.h"

#include "base/alloc.h"

#include <string.h>

bool selection_create(selection *chosen, const splat_source *all, mote_error *err)
{
    *chosen = (selection){.all = *all, .count = all->header.count};
    chosen->dropped = allocate(divide_up(chosen->count, 64), sizeof *chosen->dropped, err);
    return chosen->dropped;
}

void selection_free(selection *chosen)
{
    free(chosen->dropped);
    splat_cloud_free(&chosen->window);
}

void selection_keep(selection *chosen, const bool *stays)
{
    for (size_t splat = 0; splat < chosen->all.header.count; splat++)
        if (selection_has(chosen, splat) && !*stays++)
            selection_drop(chosen, splat);
}

/* Moves to the splat with this rank among those left. */
static void seek(selection *chosen, uint32_t rank)
{
    if (rank < chosen->rank)
        chosen->position = chosen->rank = 0;
    while (chosen->rank < rank || !selection_has(chosen, chosen->position))
        chosen->rank += selection_has(chosen, chosen->position++);
}

static void copy_row(const splat_cloud *from, size_t source, splat_cloud *to, size_t row)
{
    size_t terms = splat_sh_width(to);
    memcpy(to->means + 3 * row, from->means + 3 * source, 3 * sizeof(float));
    memcpy(to->scales + 3 * row, from->scales + 3 * source, 3 * sizeof(float));
    memcpy(to->rotations + 4 * row, from->rotations + 4 * source, 4 * sizeof(float));
    to->opacities[row] = from->opacities[source];
    memcpy(to->sh + terms * row, from->sh + terms * source, terms * sizeof(float));
}

/* How many source splats to fetch from the current position, to get `wanted` that are left. */
static uint32_t window_length(const selection *chosen, uint32_t wanted)
{
    uint32_t reach = MIN(chosen->all.header.count - chosen->position, SOURCE_PART_SIZE);
    uint32_t length = 0;
    for (uint32_t i = 0; i < reach && wanted > 0; i++) {
        bool is_left = selection_has(chosen, chosen->position + i);
        wanted -= is_left;
        length = is_left ? i + 1 : length;
    }
    return length;
}

static bool prepare_window(selection *chosen, uint32_t sh_degree, mote_error *err)
{
    if (chosen->window.means && chosen->window.header.sh_degree == sh_degree)
        return true;
    splat_cloud_free(&chosen->window);
    splat_header header = {.count = MIN(chosen->all.header.count, SOURCE_PART_SIZE),
                           .sh_degree = sh_degree};
    return splat_cloud_create(&chosen->window, &header, err);
}

static bool fetch_left(void *user, uint32_t first, splat_cloud *part, mote_error *err)
{
    selection *chosen = user;
    const splat_source *all = &chosen->all;
    if (chosen->count == all->header.count)
        return all->fetch(all->user, first, part, err);
    TRY(prepare_window(chosen, part->header.sh_degree, err));
    for (uint32_t row = 0; row < part->header.count;) {
        seek(chosen, first + row);
        splat_cloud window =
            splat_cloud_slice(&chosen->window, 0, window_length(chosen, part->header.count - row));
        TRY(all->fetch(all->user, chosen->position, &window, err));
        for (size_t i = 0; i < window.header.count; i++)
            if (selection_has(chosen, chosen->position++))
                copy_row(&window, i, part, row++);
        chosen->rank = first + row;
    }
    /* With many inputs, only the one being read holds a window. */
    if (chosen->rank == chosen->count)
        splat_cloud_free(&chosen->window);
    return true;
}

splat_source selection_source(selection *chosen)
{
    splat_source left = {chosen->all.name, chosen->all.header, fetch_left, chosen};
    left.header.count = chosen->count;
    return left;
}

static void drop_sky_of_part(void *user, uint32_t first, const splat_cloud *part)
{
    selection *chosen = user;
    for (size_t row = 0; row < part->header.count; row++)
        if (selection_has(chosen, first + row) &&
            splat_is_sky(&chosen->all.header, part->means + 3 * row))
            selection_drop(chosen, first + row);
}

bool selection_drop_sky(selection *chosen, mote_error *err)
{
    TRY(chosen->all.header.sky.radius == 0 ||
        splat_source_visit(&chosen->all, 0, drop_sky_of_part, chosen, err));
    chosen->all.header.sky = (splat_sky){0};
    return true;
}
