/* mote export. */
#include "cli/cli.h"

static bool run(const arguments *args, mote_error *err)
{
    if (!args->values[OPTION_OUTPUT])
        return FAIL_USAGE(err, "no file is named for the model; name one with -o");
    mote_model *model = open_model_argument(args, err);
    bool ok = model && mote_model_export(model, args->values[OPTION_OUTPUT],
                                         args->values[OPTION_FORMAT], err);
    mote_model_close(&model);
    return ok;
}

const command export_command = {
    .name = "export",
    .synopsis = "RUN -o FILE [OPTION]...",
    .summary = "Write a run's model to a file.",
    .operand = OPERAND_NEEDED,
    .options = (const option_id[]){OPTION_OUTPUT, OPTION_FORMAT, OPTION_FROM, OPTION_DEVICE,
                                   OPTION_QUIET, OPTION_HELP, OPTION_END},
    .run = run,
};
