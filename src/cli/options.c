#include "cli/options.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "cli/output.h"
#include "formats/image.h"
#include "run/settings.h"
#include "state/budget.h"

#include <getopt.h>
#include <string.h>

const option output_option = {'o', "output", "PATH", "where to write", NULL};
const option method_option = {'m', "method", "METHOD",
                              "how the scene is represented: splat, octree, ngp or voxel", NULL};
const option preset_option = {'p', "preset", "PRESET",
                              "the recipe, such as draft; mote.ini(5) lists them", NULL};
const option no_sky_option = {0, "no-sky", NULL, "leave out the sky", SETTING_NAME(eval, sky)};
const option config_option = {'c', "config", "FILE", "read settings from an INI file", NULL};
const option set_option = {'s', "set", "SECTION.KEY=VALUE",
                           "give a setting; \"mote config\" lists them", NULL};
const option steps_option = {0, "steps", "N", "the length of the run", SETTING_NAME(train, steps)};
const option downscale_option = {0, "downscale", "N", "reduce the photos by a whole factor",
                                 SETTING_NAME(data, downscale)};
const option protocol_option = {0, "protocol", "NAME",
                                "whose way of scoring: mote, inria or nerfstudio",
                                SETTING_NAME(eval, protocol)};
const option max_memory_option = {0, "max-memory", "SIZE", "the device memory budget, such as 4G",
                                  SETTING_NAME(memory, budget)};
const option from_option = {0, "from", "STEP", "use this checkpoint, not the latest", NULL};
const option data_option = {0, "data", "DATASET", "where the dataset is", NULL};
const option accept_changed_data_option = {0, "accept-changed-data", NULL,
                                           "use a dataset that differs from the run's", NULL};
const option splats_option = {0, "splats", "N", "how many splats the generated scene has", NULL};
const option max_level_option = {0, "max-level", "N",
                                 "leave out finer levels of detail; 0 is the coarsest", NULL};
const option size_option = {0, "size", "WxH", "the size of the pictures", NULL};
const option json_option = {0, "json", NULL, "print JSON", NULL};
const option device_option = {'d', "device", "DEVICE",
                              "an index, a type (gpu, cpu) or part of a name", NULL};
const option quiet_option = {'q', "quiet", NULL, "print no progress", NULL};
const option help_option = {'h', "help", NULL, "print this help", NULL};

static bool store(arguments *args, const option *opt, const char *value, mote_error *err)
{
    args->given[args->given_count++] = (given_option){opt, value};
    if (opt != &set_option && !opt->setting)
        return true;
    text_buffer pair = {0};
    if (opt->setting)
        text_add(&pair, "%s=", opt->setting);
    const char *flag = strncmp(opt->name, "no-", 3) == 0 ? "false" : "true";
    text_add(&pair, "%s", opt->value_name ? value : flag);
    args->settings[args->setting_count++] = pair.data;
    return text_check(&pair, err);
}

static bool refuse_unknown(const char *word, const option *const *allowed, mote_error *err)
{
    const char *name = word + strspn(word, "-");
    size_t length = strcspn(name, "=");
    const option *nearest = NULL;
    /* Any two short names are only a few edits apart, so they must match more closely. */
    size_t least = MIN(SPELLING_TOO_FAR, length / 2);
    for (; *allowed; allowed++) {
        size_t distance = edit_distance(name, length, (*allowed)->name);
        if (distance < least) {
            least = distance;
            nearest = *allowed;
        }
    }
    return nearest ? FAIL_USAGE(err, "unknown option %s (did you mean --%s?)", word, nearest->name)
                   : FAIL_USAGE(err, "unknown option %s", word);
}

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
        return refuse_unknown(word, allowed, err);
    if (code == '?')
        return FAIL_USAGE(err, "--%s takes no value", found->name);
    if (code == ':' || (found->value_name && !optarg[0]))
        return FAIL_USAGE(err, "%s needs a value: %s", word, found->value_name);
    return store(args, found, found->value_name ? optarg : "", err);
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
    *args = (arguments){.operands = allocate(room, sizeof(char *), err),
                        .given = allocate(room, sizeof(given_option), err),
                        .settings = allocate(room, sizeof(char *), err)};
    TRY(args->operands && args->given && args->settings);
    TRY(read_words(args, argc, argv, allowed, err));
    args->operand = args->operands[0];
    return arguments_integer(args, &from_option, 0, &args->from_step, err);
}

void arguments_free(arguments *args)
{
    for (size_t i = 0; i < args->setting_count; i++)
        free(args->settings[i]);
    free(args->settings);
    free(args->given);
    free(args->operands);
}

const char *arguments_value(const arguments *args, const option *opt)
{
    for (size_t i = args->given_count; i-- > 0;)
        if (strcmp(args->given[i].opt->name, opt->name) == 0)
            return args->given[i].value;
    return NULL;
}

bool arguments_expect_only(const arguments *args, const option *const *allowed, const char *purpose,
                           mote_error *err)
{
    for (size_t i = 0; i < args->given_count; i++) {
        const option *const *match = allowed;
        while (*match && *match != args->given[i].opt)
            match++;
        if (!*match)
            return FAIL_USAGE(err, "--%s does not apply to %s; leave it out",
                              args->given[i].opt->name, purpose);
    }
    return true;
}

bool arguments_integer(const arguments *args, const option *opt, int64_t least, int64_t *value,
                       mote_error *err)
{
    const char *text = arguments_value(args, opt);
    return !text || (parse_integer(text, value) && *value >= least) ||
           FAIL_USAGE(err, "--%s cannot be \"%s\"; use a whole number from %d up", opt->name, text,
                      (int)least);
}

bool arguments_count(const arguments *args, const option *opt, uint32_t least, uint32_t most,
                     uint32_t *value, mote_error *err)
{
    const char *text = arguments_value(args, opt);
    int64_t number = *value;
    if (text && !(parse_integer(text, &number) && number >= least && number <= most))
        return FAIL_USAGE(err, "--%s cannot be \"%s\"; use a whole number from %u to %u", opt->name,
                          text, least, most);
    *value = (uint32_t)number;
    return true;
}

bool arguments_real(const arguments *args, const option *opt, double least, double most,
                    double *value, mote_error *err)
{
    const char *text = arguments_value(args, opt);
    return !text || (parse_real(text, value) && *value >= least && *value <= most) ||
           FAIL_USAGE(err, "--%s cannot be \"%s\"; use a number from %s to %s", opt->name, text,
                      format_real(least).text, format_real(most).text);
}

bool arguments_seconds(const arguments *args, const option *opt, double *value, mote_error *err)
{
    const char *text = arguments_value(args, opt);
    return !text || (parse_real(text, value) && *value >= 0) ||
           FAIL_USAGE(err, "--%s cannot be \"%s\"; use a number of seconds", opt->name, text);
}

bool arguments_picture_size(const arguments *args, uint32_t *width, uint32_t *height,
                            mote_error *err)
{
    const char *text = arguments_value(args, &size_option);
    if (!text)
        return true;
    char *end;
    long across = strtol(text, &end, 10);
    long down = *end == 'x' || *end == 'X' ? strtol(end + 1, &end, 10) : 0;
    if (*end || MIN(across, down) < 1 || MAX(across, down) > IMAGE_MAX_SIDE ||
        across * down > IMAGE_MAX_PIXELS)
        return FAIL_USAGE(
            err,
            "--size cannot be \"%s\"; write WIDTHxHEIGHT, with sides from 1 to %d and "
            "at most %d pixels",
            text, IMAGE_MAX_SIDE, IMAGE_MAX_PIXELS);
    *width = (uint32_t)across;
    *height = (uint32_t)down;
    return true;
}

bool option_refuse_choice(const option *opt, const char *word, size_t length, mote_error *err)
{
    return FAIL_USAGE(err, "--%s cannot be \"%.*s\"; choose%s", opt->name, (int)length, word,
                      strrchr(opt->help, ':') + 1);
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

mote_model *open_model_at(const char *path, const arguments *args, mote_error *err)
{
    return mote_model_open(
        &(mote_model_params){.path = path,
                             .from_step = arguments_from_step(args),
                             .settings = (const char *const *)args->settings,
                             .device = arguments_value(args, &device_option),
                             .log = output_log(arguments_value(args, &quiet_option))},
        err);
}

mote_model *open_model_argument(const arguments *args, mote_error *err)
{
    return open_model_at(args->operand, args, err);
}

bool read_level_argument(const arguments *args, level_choice *levels, mote_error *err)
{
    int64_t level = -1;
    TRY(arguments_integer(args, &max_level_option, 0, &level, err));
    levels->count = (uint32_t)(MIN(level, INT32_MAX) + 1);
    return true;
}
