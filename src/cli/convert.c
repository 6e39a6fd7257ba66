/* mote convert. */
#include "export/convert.h"
#include "cli/cli.h"
#include "cli/signals.h"
#include "export/splat_output.h"

static bool run(const arguments *args, mote_error *err)
{
    return signals_watch_without_pausing(err) && convert_job_run(args, err);
}

const command convert_command = {
    .name = "convert",
    .synopsis = "IN... -o OUT [EDIT|OPTION]...",
    .summary = "Merge and edit splat files, and write them in any format.",
    .operand = OPERAND_SEVERAL,
    .options = (const option *const[]){SPLAT_OUTPUT_OPTIONS, &device_option, &quiet_option,
                                       &help_option, NULL},
    .run = run,
};
