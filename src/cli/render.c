/* mote render. */
#include "base/stream.h"
#include "cli/cli.h"
#include "cli/progress.h"
#include "cli/signals.h"
#include "film/options.h"

/* A signal waits for the files of a film, but not for a map, nor a pipe, which may block for ever.
 */
static bool watch_signals(const arguments *args, mote_output *output, mote_error *err)
{
    output->report = progress_report;
    if (arguments_value(args, &ortho_option))
        return signals_watch_without_pausing(err);
    if (!output->path || stream_is_standard(output->path))
        return true;
    output->report = progress_follow;
    return signals_watch(err);
}

static bool run(const arguments *args, mote_error *err)
{
    progress_meter meter = {.quiet = arguments_value(args, &quiet_option)};
    word_list options = {0};
    mote_model_params model;
    mote_output output;
    bool ok = arguments_pass_on(args, &options, &model, &output, err);
    output.user = &meter;
    ok = ok && watch_signals(args, &output, err) && mote_render(&model, &output, err);
    words_free(&options);
    return ok;
}

const command render_command = {
    .name = "render",
    .synopsis = "RUN|MODEL (--cameras FILE | --orbit FRAMES | --tour FRAMES | --views WHICH) -o "
                "DIR|- [OPTION]... | RUN|MODEL --ortho -o MAP.tif [OPTION]...",
    .summary = "Draw pictures, a film or a map of a run or a model.",
    .operand = OPERAND_NEEDED,
    .library_options = render_options,
    .options = OPTIONS(&quiet_option, &help_option),
    .run = run,
};
