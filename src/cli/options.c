#include "cli/options.h"

#include "base/alloc.h"
#include "cli/output.h"
#include "run/settings.h"
#include "state/budget.h"

#include <getopt.h>
#include <string.h>

const option method_option = {'m', "method", "METHOD",
                              "how the scene is represented: splat, octree, ngp or voxel", NULL};
const option preset_option = {'p', "preset", "PRESET",
                              "the recipe, such as draft; mote.ini(5) lists them", NULL};
const option config_option = {'c', "config", "FILE", "read settings from an INI file", NULL};
const option steps_option = {0, "steps", "N", "the length of the run", SETTING_NAME(train, steps)};
const option protocol_option = {0, "protocol", "NAME",
                                "whose way of scoring: mote, inria or nerfstudio",
                                SETTING_NAME(eval, protocol)};
const option max_memory_option = {0, "max-memory", "SIZE", "the device memory budget, such as 4G",
                                  SETTING_NAME(memory, budget)};
const option splats_option = {0, "splats", "N", "how many splats the generated scene has", NULL};
const option json_option = {0, "json", NULL, "print JSON", NULL};
const option quiet_option = {'q', "quiet", NULL, "print no progress", NULL};
const option help_option = {'h', "help", NULL, "print this help", NULL};

/* What getopt_long() returns, beside letters. A long option adds its place among the allowed. */
enum {
    CODE_OPERAND = 1,
    CODE_FIRST_LONG = 256,
};

/* The leading "-" keeps operands in order, and the ":" tells a missing value from a wrong name. */
static void describe_to_getopt(const option *const *allowed, char *letters, struct option *names)
{
    letters = stpcpy(letters, "-:");
    for (int i = 0; allowed[i]; i++) {
        const option *entry = allowed[i];
        names[i] = (struct option){entry->name, entry->value_name ? required_argument : no_argument,
                                   NULL, CODE_FIRST_LONG + i};
        if (entry->letter)
            letters += sprintf(letters, entry->value_name ? "%c:" : "%c", entry->letter);
    }
}

/* An abbreviation is no match: it would change its meaning when a later version adds an option. */
static const option *find_option(const option *const *allowed, int code, const char *word)
{
    if (code >= CODE_FIRST_LONG) {
        const option *found = allowed[code - CODE_FIRST_LONG];
        return strcspn(word + 2, "=") == strlen(found->name) ? found : NULL;
    }
    while (*allowed && (!code || (*allowed)->letter != code))
        allowed++;
    return *allowed;
}

static bool take_option(arguments *args, const option *const *allowed, int code, const char *word,
                        mote_error *err)
{
    const option *found = find_option(allowed, code == '?' || code == ':' ? optopt : code, word);
    if (!found)
        return option_refuse_unknown(word, allowed, err);
    if (code == '?')
        return FAIL_USAGE(err, "--%s takes no value", found->name);
    if (code == ':' || (found->value_name && !optarg[0]))
        return FAIL_USAGE(err, "%s needs a value: %s", word, found->value_name);
    return arguments_add(args, found, found->value_name ? optarg : "", err);
}

static bool read_words(arguments *args, int argc, char **argv, const option *const *allowed,
                       mote_error *err)
{
    size_t count = 0;
    while (allowed[count])
        count++;
    char *letters = allocate(2 * count + sizeof "-:", 1, err);
    struct option *names = allocate(count + 1, sizeof *names, err);
    bool ok = letters && names;
    if (ok)
        describe_to_getopt(allowed, letters, names);
    for (int at = 1, code; ok && (code = getopt_long(argc, argv, letters, names, NULL)) != -1;
         at = optind) {
        if (code == CODE_OPERAND)
            args->operands[args->operand_count++] = optarg;
        else
            ok = take_option(args, allowed, code, argv[at], err);
    }
    while (ok && optind < argc) /* after "--" */
        args->operands[args->operand_count++] = argv[optind++];
    free(letters);
    free(names);
    return ok;
}

bool arguments_parse(arguments *args, int argc, char **argv, const option *const *allowed,
                     mote_error *err)
{
    uint64_t room = 1;
    for (int i = 1; i < argc; i++) /* a word such as -qh holds several options */
        room += MAX(strlen(argv[i]), 1);
    TRY(arguments_create(args, room, err) && read_words(args, argc, argv, allowed, err));
    args->operand = args->operands[0];
    args->log = output_log(arguments_value(args, &quiet_option));
    return arguments_integer(args, &from_option, 0, &args->from_step, err);
}

void options_print_help(FILE *out, const option *const *allowed)
{
    for (; *allowed; allowed++) {
        const option *entry = *allowed;
        char letter[] = {'-', entry->letter, ',', '\0'};
        char usage[64];
        snprintf(usage, sizeof usage, "--%s%s%s", entry->name, entry->value_name ? " " : "",
                 entry->value_name ? entry->value_name : "");
        fprintf(out, "  %3s %-23s  %s\n", entry->letter ? letter : "", usage, entry->help);
    }
}

bool arguments_pass_on(const arguments *args, word_list *options, mote_model_params *model,
                       mote_output *output, mote_error *err)
{
    const option *const apart[] = {&output_option, &from_option, &device_option, &quiet_option,
                                   NULL};
    for (const given_option *given = args->given; given < args->given + args->given_count; given++)
        if (!option_is_among(given->opt, apart))
            words_add(options, "%s%s%s", given->opt->name, given->opt->value_name ? "=" : "",
                      given->value);
    *model = arguments_model(args);
    model->settings = NULL; /* they are among the options */
    *output = (mote_output){arguments_value(args, &output_option),
                            .options = (const char *const *)options->items};
    return words_check(options, err);
}
