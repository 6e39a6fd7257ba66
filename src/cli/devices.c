/* mote devices. */
#include "base/number.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "device/device_list.h"

static json_t *describe(const device_info *info, size_t index, bool is_default)
{
    return json_pack("{s:I, s:o, s:s, s:o, s:o, s:I, s:I, s:I, s:I, s:I, s:s, s:b, s:s?, s:b}",
                     "index", (json_int_t)index, "name", json_text(info->name), "type", info->type,
                     "platform", json_text(info->platform), "driver", json_text(info->driver),
                     "memory", (json_int_t)info->memory, "max_buffer", (json_int_t)info->max_buffer,
                     "local_memory", (json_int_t)info->local_memory, "max_group_size",
                     (json_int_t)info->max_group_size, "compute_units",
                     (json_int_t)info->compute_units, "family", kernel_family_name(info->family),
                     "usable", !info->problem, "problem", info->problem, "default", is_default);
}

static void print(const device_info *info, size_t index, bool is_default)
{
    printf("%zu: %s%s\n", index, info->name, is_default ? " (the default)" : "");
    printf("   %s, %u compute units, on %s %s\n", info->type, info->compute_units, info->platform,
           info->driver);
    printf("   %s of memory, %s in one buffer; work-groups of %u with %s\n",
           format_size_roughly(info->memory).text, format_size_roughly(info->max_buffer).text,
           info->max_group_size, format_size_roughly(info->local_memory).text);
    if (info->problem)
        printf("   unusable: %s\n", info->problem);
    else
        printf("   uses the %s kernels\n", kernel_family_name(info->family));
}

static bool run(const arguments *args, mote_error *err)
{
    device_list list;
    TRY(device_list_read(&list, err));
    mote_error ignored;
    const device_info *chosen = device_list_choose(&list, NULL, NULL, &ignored);
    json_t *all = args->values[OPTION_JSON] ? json_array() : NULL;
    for (size_t i = 0; i < list.count; i++) {
        const device_info *info = &list.devices[i];
        if (args->values[OPTION_JSON])
            json_array_append_new(all, describe(info, i, info == chosen));
        else
            print(info, i, info == chosen);
    }
    device_list_free(&list);
    return !args->values[OPTION_JSON] || output_json(all, err);
}

const command devices_command = {
    .name = "devices",
    .synopsis = "[--json]",
    .summary = "List the OpenCL devices.",
    .operand = OPERAND_NONE,
    .options = (const option_id[]){OPTION_JSON, OPTION_HELP, OPTION_END},
    .run = run,
};
