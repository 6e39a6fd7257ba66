/* mote export. */
#include "cli/cli.h"
#include "cli/signals.h"
#include "export/options.h"

static bool run(const arguments *args, mote_error *err)
{
    word_list options = {0};
    mote_model_params model;
    mote_output output;
    bool ok = arguments_pass_on(args, &options, &model, &output, err) &&
              signals_watch_without_pausing(err) && mote_export(&model, &output, err);
    words_free(&options);
    return ok;
}

const command export_command = {
    .name = "export",
    .synopsis = "RUN|MODEL -o FILE [EDIT|OPTION]...",
    .summary = "Write a run's model to a file, in any format and with any edits.",
    .operand = OPERAND_NEEDED,
    .library_options = export_options,
    .options = OPTIONS(&quiet_option, &help_option),
    .run = run,
};
