#include "viewer/command_words.h"

#include "base/number.h"
#include "edit/edit.h"
#include "formats/json.h"
#include "run/history.h"
#include "viewer/access.h"

#include <inttypes.h>
#include <string.h>

static text_buffer start(const char *command, const viewer_params *params)
{
    text_buffer words = {0};
    text_add(&words, "%s", command);
    add_shell_word(&words, params->path);
    if (params->from_step)
        text_add(&words, " --from %" PRId64, *params->from_step);
    return words;
}

static void add_option(text_buffer *words, const char *name, const char *value)
{
    if (!value)
        return;
    text_add(words, " %s", name);
    add_shell_word(words, value);
}

static void add_drawing_options(text_buffer *words, const viewer_params *params)
{
    for (char *const *given = params->settings; given && *given; given++)
        add_option(words, "-s", *given);
    add_option(words, "-d", params->device);
}

static json_t *finish(text_buffer *words)
{
    json_t *text = words->failed ? NULL : json_text(words->data);
    text_free(words);
    return text;
}

/* So that the page's edits, which follow, are in the axes that it shows. */
static void add_turn_back(text_buffer *words, const viewed_scene *shown)
{
    if (!vec3_is_zero(shown->turned_back_to))
        text_add(words, " --up -y --level-to %s", format_point(shown->turned_back_to).text);
}

/* "mote convert" has edits in place of settings. */
static json_t *convert_words(const viewer_params *params, const viewed_scene *shown)
{
    text_buffer words = start("convert", params);
    add_turn_back(&words, shown);
    if (!params->settings || !params->settings[0])
        return finish(&words);
    const device_scene *scene = shown->scene;
    splat_source splats = {0};
    mote_error ignored;
    words.failed |=
        !scene->method->offer_splats(scene->model, &(level_choice){0}, &splats, &ignored);
    if (splats.header.antialiasing_filter > 0)
        add_option(&words, "--filter-size", format_float(splats.header.antialiasing_filter).text);
    else
        add_option(&words, "--render-mode", splat_mode_name(&splats.header));
    return finish(&words);
}

static json_t *export_words(const viewer_params *params, const viewed_scene *shown)
{
    if (shown->step == BASE_STEP && shown->scene->method->splat_files)
        return convert_words(params, shown);
    text_buffer words = start("export", params);
    add_drawing_options(&words, params);
    return finish(&words);
}

/* A run that keeps its cameras is meshed without its photos' masks, unless they are named. */
static json_t *surface_words(const viewer_params *params, const viewed_scene *shown)
{
    const device_scene *scene = shown->scene;
    text_buffer words = start("export", params);
    add_drawing_options(&words, params);
    if (params->dataset)
        add_option(&words, "--data", params->dataset);
    else if (shown->data->set && scene->host.cameras)
        add_option(&words, "--data", history_data_path(&scene->cfg, shown->step));
    add_turn_back(&words, shown);
    return finish(&words);
}

static json_t *render_words(const viewer_params *params, const viewed_scene *shown)
{
    text_buffer words = start("render", params);
    add_drawing_options(&words, params);
    if (!vec3_is_zero(shown->turned_back_to))
        add_option(&words, "--data", params->dataset);
    return finish(&words);
}

/* The same port, since a tunnel may lead to it. */
static json_t *serving_words(const char *command, const viewer_params *params, uint16_t port)
{
    text_buffer words = start(command, params);
    add_drawing_options(&words, params);
    add_option(&words, "--data", params->dataset);
    if (port != VIEWER_DEFAULT_PORT)
        text_add(&words, " --port %u", port);
    if (strcmp(params->address, DEFAULT_ADDRESS) != 0)
        add_option(&words, "--listen", params->address);
    return finish(&words);
}

json_t *command_words(const viewer_params *params, uint16_t port, const viewed_scene *shown)
{
    return json_pack("{so so so so so}", "export", export_words(params, shown), "surface",
                     surface_words(params, shown), "render", render_words(params, shown), "view",
                     serving_words("view", params, port), "resume",
                     serving_words("resume --view", params, port));
}
