#include "cli/comparison.h"

#include "base/alloc.h"
#include "base/vfs.h"
#include "cli/output.h"
#include "cli/progress.h"

#include <stdio.h>
#include <string.h>

#define UNKNOWN "-"

enum {
    LONGEST_VALUE = 32 /* in a table */
};

/* The settings that differ. */

json_t *settings_by_name(const char *const *settings)
{
    json_t *values = json_object();
    for (; values && *settings; settings++) {
        size_t length = strcspn(*settings, "=");
        if (json_object_setn_new(values, *settings, length, json_text(*settings + length + 1)) !=
            0) {
            json_decref(values);
            return NULL;
        }
    }
    return values;
}

/* NULL for a model file, and for a run whose method has no such setting. */
static const char *value_in(const contender *run, const char *name)
{
    return json_string_value(json_object_get(run->settings, name));
}

static bool differs(const contender *all, size_t count, const char *name)
{
    const char *first = NULL;
    for (size_t i = 0; i < count; i++) {
        const char *value = value_in(&all[i], name);
        if (first && value && strcmp(first, value) != 0)
            return true;
        first = first ? first : value;
    }
    return false;
}

/* For each name, a list with each run's value or null. */
static json_t *list_differences(const contender *all, size_t count)
{
    json_t *settings = json_object();
    for (const contender *run = all; run < all + count; run++) {
        const char *name;
        json_t *own;
        json_object_foreach (run->settings, name, own) {
            if (json_object_get(settings, name) || !differs(all, count, name))
                continue;
            json_t *values = json_array();
            for (size_t i = 0; i < count; i++) {
                const char *value = value_in(&all[i], name);
                json_list_add(&values, value ? json_text(value) : json_null());
            }
            json_member_add(&settings, name, values);
        }
    }
    return settings;
}

/* The figures. */

bool contender_measure(contender *run, const char *file, const char *const *settings,
                       mote_error *err)
{
    file_facts facts;
    run->bytes =
        file && path_is_file(file) && file_describe(file, &facts) ? (int64_t)facts.size : -1;
    return run->step < 0 || (run->settings = settings_by_name(settings)) || FAIL_MEMORY(err);
}

static json_t *describe_all(const contender *all, size_t count)
{
    json_t *runs = json_array();
    for (const contender *run = all; run < all + count; run++) {
        json_t *facts = json_incref(run->facts);
        json_member_add(&facts, "path", json_text(run->path));
        json_member_add(&facts, "seconds", json_number(run->seconds));
        json_member_add(&facts, "bytes", run->bytes >= 0 ? json_integer(run->bytes) : json_null());
        json_list_add(&runs, facts);
    }
    return json_pack("{s:o, s:o}", "runs", runs, "settings", list_differences(all, count));
}

/* Tables are lists of rows, which are lists of strings. */

static bool continues_character(char byte)
{
    return (byte & 0xc0) == 0x80;
}

static size_t columns_taken(const char *utf8)
{
    size_t count = 0;
    for (; *utf8; utf8++)
        count += !continues_character(*utf8);
    return count;
}

static const char *cell_at(const json_t *table, size_t row, size_t column)
{
    const char *text = json_string_value(json_array_get(json_array_get(table, row), column));
    return text ? text : UNKNOWN;
}

/* Takes the table over. The columns from `first_number` on are set to the right. */
static bool print_table(json_t *table, size_t first_number, mote_error *err)
{
    size_t rows = json_array_size(table), columns = json_array_size(json_array_get(table, 0));
    size_t *widths = table ? allocate(columns, sizeof *widths, err) : NULL;
    for (size_t i = 0; widths && i < rows * columns; i++)
        widths[i % columns] =
            MAX(widths[i % columns], columns_taken(cell_at(table, i / columns, i % columns)));
    for (size_t i = 0; widths && i < rows * columns; i++) {
        size_t column = i % columns;
        const char *text = cell_at(table, i / columns, column);
        int padding = (int)(widths[column] - columns_taken(text));
        printf("%*s%s", column >= first_number ? padding : 0, "", text);
        if (column + 1 == columns)
            putchar('\n');
        else
            printf("%*s", 2 + (column >= first_number ? 0 : padding), "");
    }
    bool ok = widths || FAIL_MEMORY(err);
    free(widths);
    json_decref(table);
    return ok;
}

static json_t *figures_of(const contender *run, size_t number)
{
    return json_pack(
        "[o, o, s?, s?, o, s?, s?, o?, o?]", json_sprintf("%zu", number), json_text(run->path),
        run->state, run->step < 0 ? NULL : format_integer(run->step).text,
        json_sprintf("%s %s", format_integer((int64_t)run->size).text, run->size_unit),
        run->bytes >= 0 ? format_size_roughly((uint64_t)run->bytes).text : NULL,
        isnan(run->seconds) ? NULL : format_duration(run->seconds).text,
        isnan(run->psnr) ? NULL : json_sprintf("%s%.2f", run->is_held_out ? "" : "*", run->psnr),
        isnan(run->ssim) ? NULL : json_sprintf("%.4f", run->ssim));
}

static bool print_figures(const contender *all, size_t count, mote_error *err)
{
    enum {
        STATE_COLUMN = 2
    };
    json_t *table = json_pack("[[sssssssss]]", "", "run", "state", "step", "size", "file", "time",
                              "PSNR", "SSIM");
    bool has_states = all->state, all_are_held_out = true;
    for (size_t i = 0; i < count; i++) {
        json_list_add(&table, figures_of(&all[i], i + 1));
        all_are_held_out &= all[i].is_held_out || isnan(all[i].psnr);
    }
    for (size_t i = 0; !has_states && i < json_array_size(table); i++)
        json_array_remove(json_array_get(table, i), STATE_COLUMN);
    TRY(print_table(table, STATE_COLUMN + has_states, err));
    if (!all_are_held_out)
        puts("* not on held-out photos");
    return true;
}

/* Such as a list of photos or a path, whose end says most. */
static void shorten_long_values(json_t *values)
{
    for (size_t i = 0; i < json_array_size(values); i++) {
        const char *text = json_string_value(json_array_get(values, i)), *end = text;
        if (!text || columns_taken(text) <= LONGEST_VALUE)
            continue;
        end += strlen(text) - (LONGEST_VALUE - strlen("..."));
        while (continues_character(*end))
            end++;
        json_array_set_new(values, i, json_sprintf("...%s", end));
    }
}

static bool print_differences(const contender *all, size_t count, mote_error *err)
{
    json_t *settings = list_differences(all, count), *head = json_pack("[s]", "setting"), *values;
    for (size_t i = 0; i < count; i++)
        json_list_add(&head, json_sprintf("%zu", i + 1));
    json_t *table = json_pack("[o]", head);
    const char *name;
    json_object_foreach (settings, name, values) {
        shorten_long_values(values);
        json_list_add(&table, json_array_insert_new(values, 0, json_string(name))
                                  ? NULL
                                  : json_incref(values));
    }
    bool ok = settings || FAIL_MEMORY(err);
    if (json_object_size(settings)) {
        putchar('\n');
        ok = print_table(json_incref(table), SIZE_MAX, err);
    }
    json_decref(table);
    json_decref(settings);
    return ok;
}

bool compare_runs(const char *const *paths, size_t count, contender_reader *read, void *user,
                  bool as_json, mote_error *err)
{
    contender *all = allocate(count, sizeof *all, err);
    TRY(all);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        all[i].path = paths[i];
        ok = read(user, &all[i], err);
    }
    if (ok)
        ok = as_json ? output_json(describe_all(all, count), err)
                     : print_figures(all, count, err) && print_differences(all, count, err);
    for (size_t i = 0; i < count; i++) {
        json_decref(all[i].settings);
        json_decref(all[i].facts);
    }
    free(all);
    return ok;
}
