#include "networks/file.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/stream.h"
#include "networks/shape.h"

#include <string.h>

#define FORMAT "mote network"

enum {
    /* Raise it when an older mote could misread a new file. Every older version must still load. */
    FORMAT_VERSION = 1,
    MOST_NUMBERS = sizeof(mote_network_shape) / sizeof(uint32_t),
};

bool network_write(network *net, const char *file, bool with_adam, mote_error *err)
{
    if (stream_is_standard(file))
        return FAIL_USAGE(err, "a network cannot go to standard output; name a file");
    with_adam = with_adam && net->info.steps;
    number_text version = format_integer(FORMAT_VERSION), values[MOST_NUMBERS];
    shape_number numbers[MOST_NUMBERS];
    tensor_metadata notes[3 + MOST_NUMBERS + 1] = {{"format", FORMAT},
                                                   {"format_version", version.text},
                                                   {"optimizer", with_adam ? "adam" : "none"}};
    for (size_t i = 0, written = 3; i < MOST_NUMBERS; i++) {
        numbers[i] = shape_number_at(&net->info.shape, i);
        values[i] = format_integer(*numbers[i].value);
        if (*numbers[i].value)
            notes[written++] = (tensor_metadata){numbers[i].name, values[i].text};
    }
    return state_write(&net->registry, with_adam, file, notes, err);
}

static bool read_shape(const tensor_file *opened, mote_network_shape *shape, mote_error *err)
{
    for (size_t i = 0; i < MOST_NUMBERS; i++) {
        shape_number number = shape_number_at(shape, i);
        const char *text = tensor_file_metadata(opened, number.name);
        int64_t value = 0;
        if (text[0] && (!parse_integer(text, &value) || value < 0 || value > UINT32_MAX))
            return FAIL_DATA(err, "%s is no count", number.name);
        *number.value = (uint32_t)value;
    }
    return shape_complete(shape, err);
}

static bool advise(mote_error *err)
{
    return FAIL_DATA(err, "%s; copy the file again, or save the network anew", err->message);
}

bool network_file_open(tensor_file *opened, const char *file, mote_network_shape *shape,
                       mote_error *err)
{
    int64_t version = 0;
    TRY(tensor_file_open(opened, file, err) || (path_is_file(file) && advise(err)));
    bool is_network = strcmp(tensor_file_metadata(opened, "format"), FORMAT) == 0;
    if (is_network && parse_integer(tensor_file_metadata(opened, "format_version"), &version) &&
        version > FORMAT_VERSION)
        return FAIL_DATA(err,
                         "%s has format version %lld, but this mote (%s) reads only up to version "
                         "%d; use a newer mote",
                         file, (long long)version, PACKAGE_VERSION, FORMAT_VERSION);
    if (!is_network)
        return FAIL_DATA(err, "%s holds no network; name a file from mote_network_save()", file);
    TRY(tensor_file_verify(opened, err) || advise(err));
    if (read_shape(opened, shape, err))
        return true;
    /* The remedy in that message is for a shape that a caller gave. */
    err->message[strcspn(err->message, ";")] = 0;
    error_set(err, MOTE_ERROR_DATA, "%s describes no possible network: %s", file, err->message);
    return advise(err);
}

bool network_file_load(tensor_file *opened, network *net, mote_error *err)
{
    net->registry.for_training = strcmp(tensor_file_metadata(opened, "optimizer"), "adam") == 0;
    /* Only some of its messages have a remedy. */
    TRY(state_load(&net->registry, opened, 0, err) || (!strstr(err->message, "; ") && advise(err)));
    return (net->info.steps >= 0 && net->info.steps < INT64_MAX / 2) ||
           FAIL_DATA(err, "%s has no possible count of steps; save the network anew",
                     opened->input.name.text);
}
