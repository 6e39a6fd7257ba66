#include "cli/options.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"
#include "formats/image.h"

#include <string.h>

typedef struct option {
    char letter;
    const char *name;
    const char *value_name; /* NULL for a flag */
    const char *help;
    const char *setting; /* that the option is short for */
} option;

static const option options[OPTION_COUNT] = {
    [OPTION_OUTPUT] = {'o', "output", "PATH", "where to write", NULL},
    [OPTION_METHOD] = {'m', "method", "METHOD", "how the scene is represented: splat", NULL},
    [OPTION_PRESET] = {'p', "preset", "PRESET",
                       "the recipe: draft, default, best, splatfacto and more", NULL},
    [OPTION_CONFIG] = {'c', "config", "FILE", "read settings from an INI file", NULL},
    [OPTION_SET] = {'s', "set", "SECTION.KEY=VALUE", "give a setting; \"mote config\" lists them",
                    NULL},
    [OPTION_STEPS] = {0, "steps", "N", "the length of the run", "train.steps"},
    [OPTION_DOWNSCALE] = {0, "downscale", "N", "reduce the photos by a whole factor",
                          "data.downscale"},
    [OPTION_PROTOCOL] = {0, "protocol", "NAME", "whose way of scoring: mote, inria or nerfstudio",
                         "eval.protocol"},
    [OPTION_COLOR_CORRECTED] = {0, "color-corrected", NULL,
                                "also score with colours fitted to each photo's",
                                "eval.color_corrected_metrics"},
    [OPTION_SEED] = {0, "seed", "N", "what random choices follow from", "train.seed"},
    [OPTION_MAX_MEMORY] = {0, "max-memory", "SIZE", "the device memory budget, such as 4G",
                           "memory.budget"},
    [OPTION_STOP_AT] = {0, "stop-at", "N", "pause after step N", NULL},
    [OPTION_MAX_TIME] = {0, "max-time", "SECONDS", "pause after this long", NULL},
    [OPTION_CONTINUE] = {0, "continue", NULL, "if the output is a run already, resume it", NULL},
    [OPTION_FROM] = {0, "from", "STEP", "use this checkpoint, not the latest", NULL},
    [OPTION_DATA] = {0, "data", "DATASET", "where the dataset is", NULL},
    [OPTION_ACCEPT_CHANGED_DATA] = {0, "accept-changed-data", NULL,
                                    "use a dataset that differs from the run's", NULL},
    [OPTION_IMAGES] = {0, "images", "DIR", "write each photo beside its render", NULL},
    [OPTION_CAMERAS] = {0, "cameras", "FILE", "draw from a transforms.json's or dataset's cameras",
                        NULL},
    [OPTION_ORBIT] = {0, "orbit", "FRAMES", "draw a full turn around the subject", NULL},
    [OPTION_SPLATS] = {0, "splats", "N", "how many splats the generated scene has", NULL},
    [OPTION_SIZE] = {0, "size", "WxH", "the size of the pictures", NULL},
    [OPTION_BACKGROUND] = {0, "background", "COLOUR", "black, white, #RRGGBB, or R,G,B from 0 to 1",
                           NULL},
    [OPTION_FORMAT] = {0, "format", "NAME", "the format, if the ending does not tell: ply", NULL},
    [OPTION_CHANGED] = {0, "changed", NULL, "print only what differs from the preset", NULL},
    [OPTION_JSON] = {0, "json", NULL, "print JSON", NULL},
    [OPTION_DEVICE] = {'d', "device", "DEVICE", "an index, a type (gpu, cpu) or part of a name",
                       NULL},
    [OPTION_QUIET] = {'q', "quiet", NULL, "print no progress", NULL},
    [OPTION_HELP] = {'h', "help", NULL, "print this help", NULL},
};

/* Sets *attached to a value that is part of the word, as in --steps=5 or -oRUN. */
static bool matches(const option *candidate, const char *word, const char **attached)
{
    if (word[1] != '-') {
        *attached = word[2] ? word + 2 : NULL;
        return word[1] == candidate->letter;
    }
    size_t length = strcspn(word + 2, "=");
    *attached = word[2 + length] ? word + 3 + length : NULL;
    return length == strlen(candidate->name) && strncmp(word + 2, candidate->name, length) == 0;
}

static bool store(arguments *args, option_id id, const char *value, mote_error *err)
{
    args->values[id] = value;
    if (id != OPTION_SET && !options[id].setting)
        return true;
    text_buffer pair = {0};
    if (options[id].setting)
        text_add(&pair, "%s=", options[id].setting);
    text_add(&pair, "%s", options[id].value_name ? value : "true");
    args->settings[args->setting_count++] = pair.data;
    return text_check(&pair, err);
}

/* Takes one word, and the next too if that is its value. */
static bool take_option(arguments *args, char **words, int *used, const option_id *allowed,
                        mote_error *err)
{
    const char *word = words[0];
    const char *value = NULL;
    while (*allowed != OPTION_END && !matches(&options[*allowed], word, &value))
        allowed++;
    if (*allowed == OPTION_END)
        return FAIL_USAGE(err, "unknown option %s", word);
    const option *found = &options[*allowed];
    if (!found->value_name)
        return value ? FAIL_USAGE(err, "--%s takes no value", found->name)
                     : store(args, *allowed, "", err);
    if (!value) {
        value = words[1];
        ++*used;
    }
    if (!value || !value[0])
        return FAIL_USAGE(err, "%s needs a value: %s", word, found->value_name);
    return store(args, *allowed, value, err);
}

bool arguments_parse(arguments *args, int argc, char **argv, const option_id *allowed,
                     mote_error *err)
{
    *args = (arguments){.settings = allocate((uint64_t)argc + 1, sizeof(char *), err)};
    TRY(args->settings);
    bool options_ended = false;
    for (int i = 1; i < argc; i++) {
        const char *word = argv[i];
        if (!options_ended && strcmp(word, "--") == 0)
            options_ended = true;
        else if (!options_ended && word[0] == '-' && word[1])
            TRY(take_option(args, argv + i, &i, allowed, err));
        else if (args->operand)
            return FAIL_USAGE(err, "unexpected argument \"%s\" after \"%s\"", word, args->operand);
        else
            args->operand = word;
    }
    return arguments_integer(args, OPTION_FROM, 0, &args->from_step, err);
}

void arguments_free(arguments *args)
{
    for (size_t i = 0; i < args->setting_count; i++)
        free(args->settings[i]);
    free(args->settings);
}

bool arguments_integer(const arguments *args, option_id id, int64_t least, int64_t *value,
                       mote_error *err)
{
    const char *text = args->values[id];
    return !text || (parse_integer(text, value) && *value >= least) ||
           FAIL_USAGE(err, "--%s cannot be \"%s\"; use a whole number from %d up", options[id].name,
                      text, (int)least);
}

bool arguments_seconds(const arguments *args, option_id id, double *value, mote_error *err)
{
    const char *text = args->values[id];
    return !text || (parse_real(text, value) && *value >= 0) ||
           FAIL_USAGE(err, "--%s cannot be \"%s\"; use a number of seconds", options[id].name,
                      text);
}

bool arguments_picture_size(const arguments *args, uint32_t *width, uint32_t *height,
                            mote_error *err)
{
    const char *text = args->values[OPTION_SIZE];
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

void options_print_help(FILE *out, const option_id *allowed)
{
    for (; *allowed != OPTION_END; allowed++) {
        const option *entry = &options[*allowed];
        char letter[] = {'-', entry->letter, ',', '\0'};
        char usage[64];
        snprintf(usage, sizeof usage, "--%s %s", entry->name,
                 entry->value_name ? entry->value_name : "");
        fprintf(out, "  %3s %-24s %s\n", entry->letter ? letter : "", usage, entry->help);
    }
}
