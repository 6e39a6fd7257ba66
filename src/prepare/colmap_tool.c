#include "prepare/colmap_tool.h"

#include "base/alloc.h"

#include <stdio.h>
#include <string.h>

static const char *const command_names[COLMAP_COMMAND_COUNT] = {
    "feature_extractor", "exhaustive_matcher", "sequential_matcher", "matches_importer", "mapper"};

/* Releases have moved options from one of these prefixes to the other. */
static const char *const renamings[][2] = {
    {"SiftExtraction.", "FeatureExtraction."},
    {"SiftMatching.", "FeatureMatching."},
    {"SiftMatching.", "TwoViewGeometry."},
    {"Mapper.ba_global_images_", "Mapper.ba_global_frames_"},
    {"random_seed", "default_random_seed"},
};

static const char *const own_options[] = {"database_path",   "image_path", "image_list_path",
                                          "match_list_path", "match_type", "output_path",
                                          "project_path"};

static const char *find_known(const word_list *known, const char *prefix, const char *rest,
                              size_t length)
{
    for (size_t i = 0; i < known->count; i++) {
        const char *name = known->items[i];
        if (strlen(name) == strlen(prefix) + length && strncmp(name, prefix, strlen(prefix)) == 0 &&
            strncmp(name + strlen(prefix), rest, length) == 0)
            return name;
    }
    return NULL;
}

/* This COLMAP's name for the option in NAME=VALUE, or NULL if the command has no such option. */
static const char *spelling(const word_list *known, const char *option)
{
    option += strspn(option, "-");
    size_t length = strcspn(option, "=");
    const char *name = find_known(known, "", option, length);
    for (size_t i = 0; !name && i < 2 * COUNT_OF(renamings); i++) {
        const char *from = renamings[i / 2][i % 2], *to = renamings[i / 2][1 - i % 2];
        if (strncmp(option, from, strlen(from)) == 0)
            name = find_known(known, to, option + strlen(from), length - strlen(from));
    }
    return name;
}

typedef struct help_reader {
    word_list *known;
    prepare_report *report;
} help_reader;

static void parse_help(void *user, const char *line)
{
    const help_reader *reader = user;
    const char *start = line + strspn(line, " \t");
    const char *version = strstr(line, "COLMAP ");
    version = version ? version + strlen("COLMAP ") : "";
    if (strncmp(start, "--", 2) == 0)
        words_add(reader->known, "%.*s", (int)strcspn(start + 2, " \t="), start + 2);
    else if (*version >= '0' && *version <= '9')
        snprintf(reader->report->colmap_version, sizeof reader->report->colmap_version, "%.*s",
                 (int)strcspn(version, " "), version);
}

static bool ask(colmap_tool *tool, const char *phrase, word_list *known, mote_error *err)
{
    word_list words = {0};
    words_add(&words, "%s", tool->program.text);
    words_add(&words, "%s", phrase);
    words_add(&words, "-h");
    help_reader reader = {known, tool->job->report};
    bool ok = job_run(
        tool->job,
        &(program_call){.words = &words, .on_line = parse_help, .user = &reader, .is_query = true},
        err);
    words_free(&words);
    return ok && words_check(known, err);
}

static bool check_option(const colmap_tool *tool, const char *option, mote_error *err)
{
    const char *value = strchr(option, '=');
    if (!value || !value[1])
        return FAIL_USAGE(err, "--colmap-option %s has no value; write NAME=VALUE", option);
    const char *name = NULL;
    for (int command = 0; !name && command < COLMAP_COMMAND_COUNT; command++)
        name = spelling(&tool->known[command], option);
    if (!name)
        return FAIL_USAGE(err,
                          "this COLMAP has no option \"%.*s\"; \"colmap feature_extractor -h\" and "
                          "the like list those that it has",
                          (int)(value - option), option);
    for (size_t i = 0; i < COUNT_OF(own_options); i++)
        if (strcmp(name, own_options[i]) == 0)
            return FAIL_USAGE(err, "COLMAP's %s is set by mote; leave it out", name);
    return true;
}

bool colmap_tool_open(colmap_tool *tool, prepare_job *job, mote_error *err)
{
    colmap_tool_close(tool);
    *tool = (colmap_tool){.job = job};
    if (!process_find(job->params->colmap, &tool->program))
        return FAIL_DATA(err,
                         "%s is needed to find where the photos were taken, and was not found; "
                         "install COLMAP (on Debian, \"apt install colmap\"), or name the program "
                         "with --colmap",
                         job->params->colmap);
    for (int command = 0; command < COLMAP_COMMAND_COUNT; command++) {
        TRY(ask(tool, command_names[command], &tool->known[command], err));
        if (!words_contain(&tool->known[command], "database_path"))
            return FAIL_DATA(err,
                             "\"%s %s -h\" does not list COLMAP's options (%s); install COLMAP "
                             "again, or name another with --colmap",
                             tool->program.text, command_names[command], job->error_line);
    }
    /* Later releases name themselves only in their general help. */
    word_list unused = {0};
    bool ok = job->report->colmap_version[0] || ask(tool, "help", &unused, err);
    words_free(&unused);
    TRY(ok);
    for (const char *const *option = job->params->colmap_options; option && *option; option++)
        TRY(check_option(tool, *option, err));
    tool->is_open = true;
    return true;
}

void colmap_tool_close(colmap_tool *tool)
{
    for (int command = 0; command < COLMAP_COMMAND_COUNT; command++)
        words_free(&tool->known[command]);
}

word_list colmap_options(const colmap_tool *tool, colmap_command command, word_list *requested)
{
    for (const char *const *own = tool->job->params->colmap_options; own && *own; own++)
        words_add(requested, "%s", *own);
    const word_list *known = &tool->known[command];
    word_list options = {.failed = requested->failed};
    for (size_t i = 0; i < requested->count; i++) {
        /* COLMAP refuses an option that is given twice. */
        const char *name = spelling(known, requested->items[i]);
        for (size_t later = i + 1; name && later < requested->count; later++)
            name = spelling(known, requested->items[later]) == name ? NULL : name;
        if (name) {
            words_add(&options, "--%s", name);
            words_add(&options, "%s", strchr(requested->items[i], '=') + 1);
        }
    }
    words_free(requested);
    return options;
}

/* Added separately, since changing the number of threads must not make a stage run again. */
static void add_threads(const colmap_tool *tool, colmap_command command, word_list *words)
{
    static const char *const names[] = {"SiftExtraction.num_threads", "SiftMatching.num_threads",
                                        "Mapper.num_threads"};
    for (size_t i = 0; tool->job->params->threads && i < COUNT_OF(names); i++) {
        const char *name = spelling(&tool->known[command], names[i]);
        char flag[64];
        snprintf(flag, sizeof flag, "--%s", name ? name : "");
        if (name && !words_contain(words, flag)) {
            words_add(words, "%s", flag);
            words_add(words, "%d", (int)tool->job->params->threads);
        }
    }
}

bool colmap_run(const colmap_tool *tool, colmap_command command, const word_list *options,
                const char *const *paths, program_call call, mote_error *err)
{
    word_list words = {.failed = options->failed};
    words_add(&words, "%s", tool->program.text);
    words_add(&words, "%s", command_names[command]);
    for (; *paths; paths++)
        words_add(&words, "%s", *paths);
    for (size_t i = 0; i < options->count; i++)
        words_add(&words, "%s", options->items[i]);
    add_threads(tool, command, &words);
    char title[64];
    snprintf(title, sizeof title, "COLMAP's %s", command_names[command]);
    call.title = title;
    call.words = &words;
    bool ok = job_run(tool->job, &call, err);
    words_free(&words);
    return ok;
}
