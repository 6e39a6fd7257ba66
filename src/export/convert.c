#include "export/convert.h"

#include "base/alloc.h"
#include "base/stream.h"
#include "export/splat_output.h"
#include "formats/splats/read.h"
#include "run/folder.h"

static bool check_inputs(const arguments *args, mote_error *err)
{
    size_t streams = 0;
    for (const char **path = args->operands; *path; path++) {
        run_folder folder;
        TRY(run_folder_name(&folder, *path, err));
        if (run_folder_holds_run(&folder))
            return FAIL_USAGE(err, "%s is a run; use \"mote export\"", *path);
        if (!names_splats(*path) && method_of_file(*path))
            return FAIL_USAGE(err, "%s is no splat file; use \"mote export\"", *path);
        streams += stream_is_standard(*path);
    }
    return streams < 2 || FAIL_USAGE(err, "standard input can be read only once; name - once");
}

static bool convert_files(const arguments *args, splat_output *plan, mote_error *err)
{
    const char *axes = arguments_value(args, &input_axes_option);
    splat_read_options options = {.log = &plan->log};
    TRY(!axes || splat_axes_parse(axes, &options.axes, err));
    splat_source *inputs = allocate(args->operand_count, sizeof *inputs, err);
    TRY(inputs);
    size_t opened = 0;
    while (opened < args->operand_count) {
        splat_reader *reader = splat_reader_open(args->operands[opened], &options, err);
        if (!reader)
            break;
        inputs[opened++] = splat_source_of_reader(reader);
    }
    bool ok = opened == args->operand_count && splat_output_write(plan, inputs, opened, err);
    for (size_t i = 0; i < opened; i++)
        splat_reader_close(&(splat_reader *){inputs[i].user});
    free(inputs);
    return ok;
}

bool convert_job_run(const arguments *args, mote_error *err)
{
    splat_output plan;
    bool ok = splat_output_plan(&plan, args, err) && check_inputs(args, err) &&
              convert_files(args, &plan, err);
    splat_output_free(&plan);
    return ok;
}
