#include "prepare/colmap_stages.h"

#include "base/alloc.h"
#include "base/system.h"
#include "base/text.h"
#include "base/vfs.h"
#include "dataset/photos/mask.h"
#include "prepare/records.h"
#include "prepare/trees.h"

#include <string.h>

#define MASK_OPTION "ImageReader.mask_path"

enum {
    MAX_FEATURES = 4096,
    EXHAUSTIVE_BLOCK = 12,
    PAIRS_PER_PROCESSOR = 24, /* in each run of matches_importer, which shows no progress itself */
    SMALLEST_MODEL = 10,
};

typedef struct pipeline {
    const colmap_tool *tool;
    prepare_job *job;
    const prepare_params *params;
    const photo_list *photos;
    uint64_t keys[STAGE_COUNT];
    file_path folders[STAGE_COUNT], databases[STAGE_COUNT];
    file_path images, masks; /* as COLMAP is to see them; the second may be an empty name */
    bool found_no_model;
} pipeline;

static bool share_camera(const pipeline *work, size_t a, size_t b)
{
    return work->photos->items[a].camera_key == work->photos->items[b].camera_key;
}

static word_list extraction_options(const pipeline *work, size_t first)
{
    const prepare_params *params = work->params;
    const photo_entry *photo = &work->photos->items[first];
    bool is_small = job_doubles_photo(work->job, photo->width, photo->height);
    word_list requested = {0};
    words_add(&requested, "ImageReader.camera_model=%s",
              poses_camera_model(work->job, work->photos, first));
    words_add(&requested, "ImageReader.single_camera%s=1",
              params->separate_cameras ? "_per_image" : "");
    words_add(&requested, "SiftExtraction.use_gpu=%d", params->use_gpu);
    words_add(&requested, "SiftExtraction.max_image_size=%d", (int)params->feature_size);
    words_add(&requested, "SiftExtraction.first_octave=%d", is_small ? -1 : 0);
    words_add(&requested, "SiftExtraction.max_num_features=%d", MAX_FEATURES);
    return colmap_options(work->tool, COLMAP_EXTRACT, &requested);
}

static word_list matching_options(const pipeline *work, colmap_command command)
{
    word_list requested = {0};
    words_add(&requested, "SiftMatching.use_gpu=%d", work->params->use_gpu);
    words_add(&requested, "random_seed=%d", (int)work->params->seed);
    words_add(&requested, "TwoViewGeometry.random_seed=%d", (int)work->params->seed);
    words_add(&requested, "ExhaustiveMatching.block_size=%d", EXHAUSTIVE_BLOCK);
    words_add(&requested, "SequentialMatching.overlap=%d", SEQUENCE_OVERLAP);
    words_add(&requested, "SequentialMatching.quadratic_overlap=0");
    return colmap_options(work->tool, command, &requested);
}

static word_list mapping_options(const pipeline *work)
{
    word_list requested = {0};
    words_add(&requested, "random_seed=%d", (int)work->params->seed);
    words_add(&requested, "Mapper.random_seed=%d", (int)work->params->seed);
    words_add(&requested, "Mapper.min_model_size=%zu",
              MIN(MAX(work->photos->count / 2, 2), SMALLEST_MODEL));
    /* Run global bundle adjustment less often, and stop it once it no longer gains. */
    words_add_each(&requested,
                   "Mapper.ba_global_function_tolerance=0.000001 "
                   "Mapper.ba_global_images_ratio=1.3 Mapper.ba_global_points_ratio=1.3");
    return colmap_options(work->tool, COLMAP_MAP, &requested);
}

static colmap_command matching_command(const pipeline *work)
{
    return work->job->report->matcher == MATCHER_EXHAUSTIVE ? COLMAP_MATCH_ALL
                                                            : COLMAP_MATCH_SEQUENCE;
}

/* Frees the options. */
static uint64_t key_with_options(uint64_t key, word_list options)
{
    key = key_with_words(key, &options);
    words_free(&options);
    return key;
}

static void find_keys(pipeline *work)
{
    prepare_report *report = work->job->report;
    uint64_t key = key_with_text(photos_key(work->photos), report->colmap_version);
    for (size_t i = 0; i < work->photos->count; i++)
        if (photos_sharing_camera(work->photos, i))
            key = key_with_options(key, extraction_options(work, i));
    work->keys[STAGE_FEATURES] = key;
    key = key_with_number(key, report->matcher);
    work->keys[STAGE_MATCHES] =
        key_with_options(key, matching_options(work, matching_command(work)));
    work->keys[STAGE_POSES] = key_with_options(work->keys[STAGE_MATCHES], mapping_options(work));
}

/*
 * Counts progress from "Processed file [1/9]", "image [1/9]", "block [1/3, 2/3]" and "image #7
 * (4)".
 */
static void parse_progress(void *user, const char *line)
{
    pipeline *work = user;
    prepare_job *job = work->job;
    const char *block = strstr(line, "ing block [");
    const char *placed = strstr(line, "Registering image #");
    if (strstr(line, "Processed file [") || strstr(line, "ing image [")) {
        job_count(job, job->unit, job->done + 1, job->total);
    } else if (block && strchr(block, '/')) {
        int64_t blocks = MIN(strtoll(strchr(block, '/') + 1, NULL, 10), INT32_MAX);
        job_count(job, job->unit, job->done + 1, blocks * blocks);
    } else if (placed && strchr(placed, '(')) {
        placed = strchr(placed, '(');
        job_count(job, job->unit, strtoll(placed + strcspn(placed, "0123456789"), NULL, 10),
                  job->total);
    }
    work->found_no_model |= strstr(line, "ailed to create") && strstr(line, "sparse model");
}

/* Frees the options. */
static bool run(pipeline *work, colmap_command command, word_list options, const char *const *paths,
                mote_error *err)
{
    program_call call = {.on_line = command == COLMAP_MATCH_LIST ? NULL : parse_progress,
                         .user = work};
    bool ok = colmap_run(work->tool, command, &options, paths, call, err);
    words_free(&options);
    return ok;
}

/* Frees the text. */
static bool write_list(const file_path *folder, text_buffer *text, file_path *file, mote_error *err)
{
    bool ok = text_check(text, err) && path_join(file, folder->text, "list.txt", err) &&
              file_write_all(file->text, text->data, text->length, err);
    text_free(text);
    return ok;
}

/* COLMAP gives one camera to all the photos of a run, so there is a run for each camera. */
static bool extract(pipeline *work, mote_error *err)
{
    const photo_list *photos = work->photos;
    announce(work->params->log, "finding features in %zu photos", photos->count);
    job_count(work->job, "features of photo", 0, (int64_t)photos->count);
    for (size_t first = 0; first < photos->count; first++) {
        if (!photos_sharing_camera(work->photos, first))
            continue;
        text_buffer names = {0};
        for (size_t i = first; i < photos->count; i++)
            if (share_camera(work, i, first))
                text_add(&names, "%s\n", photos->items[i].name);
        file_path list;
        TRY(write_list(&work->folders[STAGE_FEATURES], &names, &list, err) &&
            run(work, COLMAP_EXTRACT, extraction_options(work, first),
                (const char *[]){"--database_path", work->databases[STAGE_FEATURES].text,
                                 "--image_path", work->images.text, "--image_list_path", list.text,
                                 work->masks.text[0] ? "--" MASK_OPTION : NULL, work->masks.text,
                                 NULL},
                err));
    }
    return true;
}

static bool match_list(pipeline *work, const word_list *pairs, mote_error *err)
{
    size_t batch = (size_t)PAIRS_PER_PROCESSOR * system_processor_count();
    for (size_t first = 0; first < pairs->count; first += batch) {
        text_buffer lines = {0};
        for (size_t i = first; i < MIN(first + batch, pairs->count); i++)
            text_add(&lines, "%s\n", pairs->items[i]);
        job_count(work->job, "matching far pair", (int64_t)first, (int64_t)pairs->count);
        file_path list;
        TRY(write_list(&work->folders[STAGE_MATCHES], &lines, &list, err) &&
            run(work, COLMAP_MATCH_LIST, matching_options(work, COLMAP_MATCH_LIST),
                (const char *[]){"--database_path", work->databases[STAGE_MATCHES].text,
                                 "--match_list_path", list.text, "--match_type", "pairs", NULL},
                err));
    }
    return true;
}

/* In a copy of the database, so that other options can start again from the features alone. */
static bool match(pipeline *work, mote_error *err)
{
    colmap_command command = matching_command(work);
    bool is_all = command == COLMAP_MATCH_ALL;
    const char *database = work->databases[STAGE_MATCHES].text;
    job_announce_matching(work->job);
    word_list pairs = {0};
    bool ok = file_copy(work->databases[STAGE_FEATURES].text, database, err) &&
              (is_all || pairs_choose(work->job, work->photos, &pairs, err));
    job_count(work->job, is_all ? "matching block" : "matching photo", 0,
              is_all ? 0 : (int64_t)work->photos->count);
    ok = ok &&
         run(work, command, matching_options(work, command),
             (const char *[]){"--database_path", database, NULL}, err) &&
         match_list(work, &pairs, err);
    words_free(&pairs);
    return ok;
}

static bool map(pipeline *work, mote_error *err)
{
    announce(work->params->log, "placing the photos");
    job_count(work->job, "placing photo", 0, (int64_t)work->photos->count);
    bool ok = run(work, COLMAP_MAP, mapping_options(work),
                  (const char *[]){"--database_path", work->databases[STAGE_MATCHES].text,
                                   "--image_path", work->images.text, "--output_path",
                                   work->folders[STAGE_POSES].text, NULL},
                  err);
    /* Registering no image is a result, for which the caller has better advice than COLMAP. */
    return ok || (work->found_no_model && !work->job->report->was_stopped);
}

/* COLMAP reads no HEIC, not every TIFF, and in most releases only a JPEG's focal length. */
static bool needs_conversion(const photo_entry *photo)
{
    return photo->kind != &image_jpeg && (photo->kind != &image_png || photo->has_focal_length);
}

/* COLMAP wants one for every photo, of its size, and black where it does not count. */
static bool stage_mask(void *user, size_t index, mote_error *err)
{
    const pipeline *work = user;
    const photo_entry *photo = &work->photos->items[index];
    image picture = {.width = photo->width, .height = photo->height};
    text_buffer bytes = {0};
    file_path name, place;
    bool ok = photo->mask ? mask_read(&picture, photo->mask, photo->mask_hides, 1, photo->width,
                                      photo->height, err)
                          : mask_ensure(&picture, err);
    for (size_t i = 0; ok && i < (size_t)photo->width * photo->height; i++)
        picture.mask[i] = picture.mask[i] > UINT8_MAX / 2 ? UINT8_MAX : 0;
    ok = ok && image_encode_grey_png(picture.mask, photo->width, photo->height, &bytes, err) &&
         path_format(&name, err, "%s.png", photo->name) &&
         tree_make_place(work->masks.text, name.text, &place, err) &&
         file_write_all(place.text, bytes.data, bytes.length, err);
    image_free(&picture);
    text_free(&bytes);
    return ok;
}

/* Those that the user names to COLMAP come first. */
static bool stage_masks(pipeline *work, mote_error *err)
{
    for (const char *const *option = work->params->colmap_options; option && *option; option++)
        if (strstr(*option, MASK_OPTION "="))
            return true;
    for (size_t i = 0; i < work->photos->count; i++)
        if (work->photos->items[i].mask)
            return job_fresh_folder(work->job, SCRATCH_FOLDER "/" MASKS_FOLDER, &work->masks,
                                    err) &&
                   job_for_each(work->job, "laying out mask", work->photos->count, stage_mask, work,
                                err);
    return true;
}

static bool is_finished(const pipeline *work, int stage)
{
    const file_path *result = stage == STAGE_POSES ? work->folders : work->databases;
    return record_is_current(work->job, stage_names[stage], work->keys[stage]) &&
           path_exists(result[stage].text);
}

static bool run_stages(pipeline *work, mote_error *err)
{
    static bool (*const bodies[])(pipeline *, mote_error *) = {
        [STAGE_FEATURES] = extract, [STAGE_MATCHES] = match, [STAGE_POSES] = map};
    int first = STAGE_COUNT;
    while (first > STAGE_FEATURES && !is_finished(work, first - 1))
        first--;
    if (first > STAGE_FEATURES)
        announce(work->params->log, "keeping the %s found before", stage_names[first - 1]);
    TRY(first == STAGE_COUNT ||
        photos_lay_out(work->job, work->photos, needs_conversion, &work->images, err));
    TRY(first > STAGE_FEATURES || stage_masks(work, err));
    for (int stage = first; stage < STAGE_COUNT; stage++) {
        const char *name = stage_names[stage];
        double start = system_seconds();
        TRY(record_forget(work->job, name, err) &&
            job_fresh_folder(work->job, name, &work->folders[stage], err) &&
            bodies[stage](work, err) && record_set(work->job, name, work->keys[stage], err));
        job_record_stage(work->job, (prepare_stage)stage, start);
    }
    return true;
}

bool colmap_find_poses(const colmap_tool *tool, const photo_list *photos, found_poses *poses,
                       mote_error *err)
{
    pipeline work = {.tool = tool, .job = tool->job, .params = tool->job->params, .photos = photos};
    for (int stage = STAGE_FEATURES; stage < STAGE_COUNT; stage++)
        TRY(path_join(&work.folders[stage], work.job->work.text, stage_names[stage], err) &&
            path_join(&work.databases[stage], work.folders[stage].text, "database.db", err));
    find_keys(&work);
    poses->models = work.folders[STAGE_POSES];
    poses_set_key(poses, work.job, work.keys[STAGE_POSES]);
    /*
     * A later attempt may have replaced the stages' results, and COLMAP would not find the same
     * model twice.
     */
    if (poses->is_published && !is_finished(&work, STAGE_POSES))
        return path_join(&poses->models, work.job->root.text, MODELS_FOLDER, err);
    return run_stages(&work, err);
}

bool colmap_has_run(const prepare_job *job)
{
    return tree_has(job->work.text, stage_names[STAGE_FEATURES]);
}

bool colmap_model_is_published(const colmap_tool *tool, const photo_list *photos)
{
    pipeline work = {.tool = tool, .job = tool->job, .params = tool->job->params, .photos = photos};
    found_poses poses;
    find_keys(&work);
    poses_set_key(&poses, work.job, work.keys[STAGE_POSES]);
    return poses.is_published;
}
