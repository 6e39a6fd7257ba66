#include "model/options.h"

#include "base/alloc.h"
#include "formats/image.h"
#include "run/settings.h"

#include <string.h>

const option data_option = {0, "data", "DATASET", "where the dataset is", NULL};
const option accept_changed_data_option = {0, "accept-changed-data", NULL,
                                           "use a dataset that differs from the run's", NULL};
const option downscale_option = {0, "downscale", "N", "reduce the photos by a whole factor",
                                 SETTING_NAME(data, downscale)};
const option no_sky_option = {0, "no-sky", NULL, "leave out the sky", SETTING_NAME(eval, sky)};
const option max_level_option = {0, "max-level", "N",
                                 "leave out finer levels of detail; 0 is the coarsest", NULL};
const option size_option = {0, "size", "WxH", "the size of the pictures", NULL};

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

bool arguments_level_count(const arguments *args, uint32_t *count, mote_error *err)
{
    int64_t level = (int64_t)*count - 1;
    TRY(arguments_integer(args, &max_level_option, 0, &level, err));
    *count = (uint32_t)(MIN(level, INT32_MAX) + 1);
    return true;
}

word_list arguments_list_inputs(const arguments *args)
{
    word_list inputs = {0};
    for (size_t i = 0; i < args->operand_count; i++)
        words_add(&inputs, "%s", args->operands[i]);
    for (const given_option *given = args->given; given < args->given + args->given_count; given++)
        if (strcmp(given->opt->name, data_option.name) == 0 ||
            strcmp(given->opt->name, "cameras") == 0)
            words_add(&inputs, "%s", given->value);
    return inputs;
}
