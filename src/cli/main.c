/* Finds the command, runs it, and turns its result into an exit status. */
#include "base/alloc.h"
#include "base/number.h"
#include "base/system.h"
#include "cli/cli.h"
#include "cli/output.h"
#include "cli/recovery.h"
#include "cli/signals.h"
#include "device/cache_folder.h"
#include "device/missing_driver.h"
#include "run/guard.h"

#include <signal.h>
#include <string.h>

static const command *const commands[] = {
    &devices_command, &prepare_command, &info_command,   &config_command, &train_command,
    &resume_command,  &eval_command,    &render_command, &view_command,   &export_command,
    &convert_command, &cells_command,   &bench_command,  &tune_command,   &selftest_command,
};

static void print_overview(FILE *out)
{
    fputs("usage: mote COMMAND [ARGUMENT]...\n\n"
          "Turn posed photographs into 3D scenes on any OpenCL device.\n\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        fprintf(out, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    fputs("\n\"mote COMMAND --help\" lists a command's options; \"mote --version\" prints the "
          "version.\n",
          out);
}

static void print_help(const command *chosen, const option *const *allowed)
{
    printf("usage: mote %s %s\n\n%s\n\n", chosen->name, chosen->synopsis, chosen->summary);
    options_print_help(stdout, allowed);
    printf("\nSee mote-%s(1).\n", chosen->name);
}

static bool check_operand(const command *chosen, const arguments *args, mote_error *err)
{
    if (args->operand && chosen->operand == OPERAND_NONE)
        return FAIL_USAGE(err, "unexpected argument \"%s\"", args->operand);
    if (args->operand_count > 1 && chosen->operand != OPERAND_SEVERAL)
        return FAIL_USAGE(err, "unexpected argument \"%s\" after \"%s\"", args->operands[1],
                          args->operand);
    if (!args->operand && chosen->operand >= OPERAND_NEEDED)
        return FAIL_USAGE(err, "an argument is missing: mote %s %s", chosen->name,
                          chosen->synopsis);
    return true;
}

static bool run_guarded(const command *chosen, const arguments *args, mote_error *err)
{
    guard *outputs = guard_begin(GUARD_PROCESS, arguments_list_inputs(args), err);
    bool ok = outputs && chosen->run(args, err);
    guard_end(&outputs);
    return ok;
}

/* A driver that runs out of address space aborts with a misleading message, so warn first. */
static void prepare_for_driver(void)
{
    const uint64_t usual_need = UINT64_C(2) << 30;
    mote_log log = output_log(false);
    if (host_memory_limit() < usual_need)
        notice(&log, "an OpenCL driver may crash with only %s of memory; if it does, %s",
               format_size_roughly(host_memory_limit()).text, memory_remedy());
    driver_cache_provide();
    unlisted_driver_offer();
}

/* Ended by NULL. The caller frees it. */
static const option **list_options(const command *chosen, mote_error *err)
{
    const option *const *lists[] = {chosen->library_options, chosen->options};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const option *const *opt = lists[i]; opt && *opt; opt++)
            count++;
    const option **all = allocate(count + 1, sizeof(const option *), err), **next = all;
    for (size_t i = 0; all && i < COUNT_OF(lists); i++)
        for (const option *const *opt = lists[i]; opt && *opt; opt++)
            *next++ = *opt;
    return all;
}

static bool run_command(const char *name, int argc, char **argv, mote_error *err)
{
    const command *chosen = NULL;
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (strcmp(commands[i]->name, name) == 0)
            chosen = commands[i];
    if (!chosen)
        return FAIL_USAGE(err, "unknown command \"%s\"; \"mote --help\" lists them", name);

    const option **allowed = list_options(chosen, err);
    TRY(allowed);
    if (option_is_among(&device_option, allowed))
        prepare_for_driver();

    arguments args;
    bool ok = arguments_parse(&args, argc, argv, allowed, err);
    if (ok && arguments_value(&args, &help_option))
        print_help(chosen, allowed);
    else if (ok && check_operand(chosen, &args, err))
        ok = run_guarded(chosen, &args, err);
    else
        ok = FAIL(err, err->status, "%s; see \"mote %s --help\"", err->message, name);
    arguments_free(&args);
    free(allowed);
    return ok;
}

static bool dispatch(int argc, char **argv, mote_error *err)
{
    static const char prefix[] = "mote-";
    const char *program = argc ? path_base_name(argv[0]) : "";
    for (size_t i = 0; i < COUNT_OF(commands) && strncmp(program, prefix, strlen(prefix)) == 0; i++)
        if (strcmp(program + strlen(prefix), commands[i]->name) == 0)
            return run_command(commands[i]->name, argc, argv, err);
    if (argc < 2) {
        print_overview(stderr);
        return FAIL_USAGE(err, "no command is named");
    }
    const char *first = argv[1];
    if (strcmp(first, "help") == 0 && argc > 2)
        return run_command(argv[2], 2, (char *[]){argv[2], "--help", NULL}, err);
    if (strcmp(first, "help") == 0 || strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0)
        print_overview(stdout);
    else if (strcmp(first, "--version") == 0)
        printf("mote %s\n", mote_version());
    else
        return run_command(first, argc - 1, argv + 1, err);
    return true;
}

int main(int argc, char **argv)
{
    static const int exit_statuses[] = {[MOTE_ERROR_DATA] = 1,
                                        [MOTE_ERROR_USAGE] = 2,
                                        [MOTE_ERROR_DEVICE] = 3,
                                        [MOTE_ERROR_DEVICE_MEMORY] = 3};
    /* A limit on file size should be a failed write, with a message, like a full disk. */
    sigset_t blocked;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGXFSZ);
    sigprocmask(SIG_BLOCK, &blocked, NULL);

    recovery_set_command(argv);
    mote_error err = {0};
    bool is_done = dispatch(argc, argv, &err);
    bool ok = is_done && output_flush(&err);
    output_clear_status_line();
    /* Ctrl-C also ends the reader of a pipe. With the run safe, that is no failure. */
    if (is_done)
        signals_finish();
    if (!ok && err.message[0])
        output_message(err.message);
    return ok ? 0 : exit_statuses[err.status];
}
