#include "config/arguments.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/text.h"

#include <string.h>

const option output_option = {'o', "output", "PATH", "where to write", NULL};
const option set_option = {'s', "set", "SECTION.KEY=VALUE",
                           "give a setting; \"mote config\" lists them", NULL};
const option from_option = {0, "from", "STEP", "use this checkpoint, not the latest", NULL};
const option device_option = {'d', "device", "DEVICE",
                              "an index, a type (gpu, cpu) or part of a name", NULL};

bool option_is_among(const option *opt, const option *const *list)
{
    while (*list && *list != opt)
        list++;
    return *list;
}

bool option_refuse_unknown(const char *word, const option *const *allowed, mote_error *err)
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

bool arguments_create(arguments *args, uint64_t room, mote_error *err)
{
    *args = (arguments){.operands = allocate(room, sizeof(char *), err),
                        .given = allocate(room, sizeof(given_option), err),
                        .settings = allocate(room, sizeof(char *), err)};
    return args->operands && args->given && args->settings;
}

void arguments_free(arguments *args)
{
    for (size_t i = 0; i < args->setting_count; i++)
        free(args->settings[i]);
    free(args->settings);
    free(args->given);
    free(args->operands);
}

bool arguments_add(arguments *args, const option *opt, const char *value, mote_error *err)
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

static bool add_word(arguments *args, const char *word, const option *const *allowed,
                     mote_error *err)
{
    size_t length = strcspn(word, "=");
    const option *const *found = allowed;
    while (*found &&
           (strlen((*found)->name) != length || strncmp((*found)->name, word, length) != 0))
        found++;
    if (!*found)
        return word[0] == '-' ? FAIL_USAGE(err, "unknown option %s; leave out its dashes", word)
                              : option_refuse_unknown(word, allowed, err);
    const option *opt = *found;
    const char *value = word + length + (word[length] == '=');
    if (!opt->value_name && word[length])
        return FAIL_USAGE(err, "%s takes no value", opt->name);
    if (opt->value_name && !value[0])
        return FAIL_USAGE(err, "%s needs a value: %s=%s", opt->name, opt->name, opt->value_name);
    return arguments_add(args, opt, value, err) &&
           (opt != &from_option || arguments_integer(args, opt, 0, &args->from_step, err));
}

static size_t count_words(const char *const *words)
{
    size_t count = 0;
    while (words && words[count])
        count++;
    return count;
}

bool arguments_of_call(arguments *args, const mote_model_params *model, const mote_output *output,
                       const option *const *allowed, mote_error *err)
{
    const given_option fields[] = {{&output_option, output->path},
                                   {&device_option, model->device},
                                   {&from_option, model->from_step ? "" : NULL}};
    size_t settings = count_words(model->settings), options = count_words(output->options);
    TRY(arguments_create(args, COUNT_OF(fields) + settings + options + 1, err));
    if (!model->path)
        return FAIL_USAGE(err, "no run or model is named; give its path");
    args->operand = args->operands[args->operand_count++] = model->path;
    args->from_step = model->from_step ? *model->from_step : 0;
    args->log = model->log;
    for (size_t i = 0; i < COUNT_OF(fields); i++)
        TRY(!fields[i].value || arguments_add(args, fields[i].opt, fields[i].value, err));
    for (size_t i = 0; i < settings; i++)
        TRY(arguments_add(args, &set_option, model->settings[i], err));
    for (size_t i = 0; i < options; i++)
        TRY(add_word(args, output->options[i], allowed, err));
    return true;
}

mote_model_params arguments_model(const arguments *args)
{
    return (mote_model_params){args->operand, arguments_from_step(args),
                               (const char *const *)args->settings,
                               arguments_value(args, &device_option), args->log};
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
    for (size_t i = 0; i < args->given_count; i++)
        if (!option_is_among(args->given[i].opt, allowed))
            return FAIL_USAGE(err, "--%s does not apply to %s; leave it out",
                              args->given[i].opt->name, purpose);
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

bool option_refuse_choice(const option *opt, const char *word, size_t length, mote_error *err)
{
    return FAIL_USAGE(err, "--%s cannot be \"%.*s\"; choose%s", opt->name, (int)length, word,
                      strrchr(opt->help, ':') + 1);
}
