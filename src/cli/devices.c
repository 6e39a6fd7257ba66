/* mote devices. */
#include "base/number.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "device/cache_folder.h"
#include "device/list.h"
#include "device/missing_driver.h"

static json_t *describe(const device_info *info, size_t index, bool is_default)
{
    mote_error ignored;
    file_path cache;
    uint64_t unused = device_free_memory(info);
    bool has_cache = cache_folder_path(info, "", &cache, &ignored);
    return json_pack("{s:I, s:o, s:s, s:o, s:o, s:I, s:o, s:I, s:I, s:I, s:I, s:s, s:b, s:s?, s:b, "
                     "s:b, s:I, s:s, s:o}",
                     "index", (json_int_t)index, "name", json_text(info->name), "type", info->type,
                     "platform", json_text(info->platform), "driver", json_text(info->driver),
                     "memory", (json_int_t)info->memory, "free_memory",
                     unused ? json_integer((json_int_t)unused) : json_null(), "max_buffer",
                     (json_int_t)info->max_buffer, "local_memory", (json_int_t)info->local_memory,
                     "max_group_size", (json_int_t)info->max_group_size, "compute_units",
                     (json_int_t)info->compute_units, "family", kernel_family_name(info->family),
                     "usable", !info->problem, "problem", info->problem, "default", is_default,
                     "shares_host_memory", info->shares_host_memory, "loop_limit",
                     (json_int_t)info->loop_limit, "arithmetic", arithmetic_name(info->arithmetic),
                     "cache", has_cache ? json_text(cache.text) : json_null());
}

static void print(const device_info *info, size_t index, bool is_default)
{
    printf("%zu: %s%s\n", index, info->name, is_default ? " (the default)" : "");
    printf("   %s, %u compute units, on %s %s\n", info->type, info->compute_units, info->platform,
           info->driver);
    printf("   %s of %smemory, %s in one buffer; work-groups of %u with %s\n",
           format_size_roughly(info->memory).text, info->shares_host_memory ? "the host's " : "",
           format_size_roughly(info->max_buffer).text, info->max_group_size,
           format_size_roughly(info->local_memory).text);
    uint64_t unused = device_free_memory(info);
    if (unused)
        printf("   %s of that memory is free\n", format_size_roughly(unused).text);
    if (info->problem)
        printf("   unusable: %s\n", info->problem);
    else
        printf("   uses the %s kernels%s\n", kernel_family_name(info->family),
               info->arithmetic == ARITHMETIC_FAST ? ", with fast arithmetic" : "");
    if (info->loop_limit)
        printf("   cuts loops short after %u iterations, so it is used only by its index or name\n",
               info->loop_limit);
}

static void report_absentees(const device_list *list)
{
    missing_drivers missing;
    missing_drivers_find(list, &missing);
    for (size_t i = 0; i < list->broken_count; i++)
        output_message(list->broken[i]);
    for (size_t i = 0; i < missing.count; i++)
        output_message(missing.advice[i]);
}

static bool show(const device_list *list, const device_info *chosen, bool as_json, mote_error *err)
{
    if (!as_json) {
        for (size_t i = 0; i < list->count; i++)
            print(&list->devices[i], i, &list->devices[i] == chosen);
        return true;
    }
    json_t *all = json_array();
    for (size_t i = 0; i < list->count; i++)
        json_array_append_new(all, describe(&list->devices[i], i, &list->devices[i] == chosen));
    return output_json(all, err);
}

static bool run(const arguments *args, mote_error *err)
{
    device_list list;
    TRY(device_list_read(&list, err));
    const char *selector = arguments_value(args, &device_option);
    mote_error refusal;
    const device_info *chosen = device_list_choose(&list, selector, NULL, &refusal);
    bool ok = show(&list, chosen, arguments_value(args, &json_option), err) && output_flush(err);
    report_absentees(&list);
    device_list_free(&list);
    TRY(ok);
    /* With -d, a script is asking whether that device can be used. */
    if (!chosen && selector)
        return FAIL(err, refusal.status, "%s", refusal.message);
    if (!chosen)
        output_message(refusal.message);
    return true;
}

const command devices_command = {
    .name = "devices",
    .synopsis = "[-d DEVICE] [--json]",
    .summary = "List the OpenCL devices.",
    .operand = OPERAND_NONE,
    .options = (const option *const[]){&device_option, &json_option, &help_option, NULL},
    .run = run,
};
