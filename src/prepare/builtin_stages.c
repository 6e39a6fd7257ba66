#include "prepare/builtin_stages.h"

#include "base/alloc.h"
#include "base/system.h"
#include "base/thread.h"
#include "prepare/records.h"
#include "prepare/stage_files.h"
#include "selftest/selftest.h"
#include "sfm/matching.h"
#include "sfm/model_files.h"
#include "sfm/sift.h"

#define BUILTIN_FOLDER "builtin" /* in the work folder */
/* Change it with the stage files' layout. It also makes prepared datasets find their poses anew. */
#define EDITION "built-in solver 2"

enum {
    USUAL_FEATURES = 4096, /* at the usual size */
    FEW_FEATURES = 50,
    PHOTOS_AT_ONCE = 8,
    PANORAMAS_TRIED = 3,
};

typedef struct pipeline {
    prepare_job *job;
    const photo_list *photos;
    uint64_t keys[STAGE_COUNT];
    file_path files[STAGE_COUNT], models;
    device *dev; /* opened when it is first needed */
    reconstruction scene;
    feature_set *sets;
    pair_list pairs;
} pipeline;

bool builtin_has_camera_model(const char *name)
{
    const colmap_camera_model *model = name ? colmap_find_camera_model(name) : NULL;
    return !name || (model && intrinsics_can_refine(model));
}

static bool report_progress(void *user, const char *unit, size_t done, size_t total,
                            mote_error *err)
{
    job_count(user, unit, (int64_t)done, (int64_t)total);
    return job_poll(user, err);
}

static bool open_device(pipeline *work, mote_error *err)
{
    const prepare_params *params = work->job->params;
    if (work->dev)
        return true;
    work->dev = device_open(&(device_params){params->device, .log = params->log}, err);
    return work->dev && selftest_first_use_of("sfm-", work->dev, params->device, params->log, err);
}

/* A panorama shows several photos' worth, so it keeps twice the side. */
static uint32_t searched_side(const pipeline *work, const intrinsics *cam)
{
    return (uint32_t)work->job->params->feature_size * (cam->model->focal_count ? 1 : 2);
}

static bool load_grey(const photo_entry *photo, uint32_t side, grey_photo *grey, mote_error *err)
{
    return grey_photo_load(grey,
                           &(grey_request){photo->file, photo->mask, photo->mask_hides,
                                           photo->width, photo->height, side},
                           err);
}

/* Video and edited copies have no tag to say so, but a seam tells. */
static bool find_panoramas(const pipeline *work, size_t first, bool *are_panoramas, mote_error *err)
{
    const photo_list *photos = work->photos;
    size_t tried = 0, found = 0;
    for (size_t i = first; i < photos->count && tried < PANORAMAS_TRIED; i++) {
        const photo_entry *photo = &photos->items[i];
        if (photo->camera_key != photos->items[first].camera_key ||
            !has_panorama_shape(photo->width, photo->height))
            continue;
        grey_photo grey;
        bool ok = load_grey(photo, PREPARE_FEATURE_SIZE, &grey, err);
        found += ok && grey_photo_wraps_round(&grey);
        tried++;
        grey_photo_free(&grey);
        TRY(ok);
    }
    *are_panoramas = 2 * found > tried;
    return true;
}

static bool add_camera(pipeline *work, size_t first, mote_error *err)
{
    const photo_entry *photo = &work->photos->items[first];
    bool is_chosen = work->job->params->camera_model, is_panorama = false;
    TRY(is_chosen || find_panoramas(work, first, &is_panorama, err));
    intrinsics *cam = &work->scene.cameras[work->scene.camera_count];
    *cam = (intrinsics){
        colmap_find_camera_model(is_panorama ? "EQUIRECTANGULAR"
                                             : poses_camera_model(work->job, work->photos, first)),
        !is_chosen, photo->width, .height = photo->height};
    cam->pixel = fmax((double)MAX(photo->width, photo->height) / searched_side(work, cam), 1);
    cam->stated_focal = image_read_facts(photo->file).focal_diagonals * intrinsics_diagonal(cam);
    for (size_t i = first; i < work->photos->count; i++)
        if (work->photos->items[i].camera_key == photo->camera_key)
            work->scene.photos[i] =
                (sfm_photo){work->photos->items[i].name, .camera = work->scene.camera_count};
    work->scene.camera_count++;
    return true;
}

static bool set_scene(pipeline *work, mote_error *err)
{
    size_t count = work->photos->count;
    work->scene = (reconstruction){
        allocate(count, sizeof(intrinsics), err), allocate(count, sizeof(sfm_photo), err),
        .photo_count = (uint32_t)count, .seed = (uint64_t)work->job->params->seed,
        .progress = {report_progress, work->job}};
    work->sets = allocate(count, sizeof *work->sets, err);
    TRY(work->scene.cameras && work->scene.photos && work->sets);
    for (size_t i = 0; i < count; i++)
        TRY(work->scene.photos[i].name || add_camera(work, i, err));
    return true;
}

typedef struct photo_batch {
    const pipeline *work;
    uint32_t first, count;
    grey_photo greys[PHOTOS_AT_ONCE];
    bool ok;
    mote_error failure;
} photo_batch;

static bool load_one(void *user, size_t i, mote_error *err)
{
    photo_batch *batch = user;
    const pipeline *work = batch->work;
    uint32_t photo = batch->first + (uint32_t)i;
    return load_grey(&work->photos->items[photo],
                     searched_side(work, camera_of_photo(&work->scene, photo)), &batch->greys[i],
                     err);
}

static void load_batch(void *user)
{
    photo_batch *batch = user;
    batch->ok = parallel_for(batch->count, load_one, batch, &batch->failure);
}

static void free_batch(photo_batch *batch)
{
    for (uint32_t i = 0; i < batch->count; i++)
        grey_photo_free(&batch->greys[i]);
}

static bool search_batch(pipeline *work, sift *searcher, const photo_batch *batch, mote_error *err)
{
    for (uint32_t i = 0; i < batch->count; i++) {
        const grey_photo *grey = &batch->greys[i];
        uint32_t photo = batch->first + i,
                 side = searched_side(work, camera_of_photo(&work->scene, photo));
        uint32_t most = USUAL_FEATURES * MAX(side, PREPARE_FEATURE_SIZE) / PREPARE_FEATURE_SIZE;
        TRY(report_progress(work->job, "features of photo", photo, work->photos->count, err) &&
            sift_find_features(searcher, grey,
                               job_doubles_photo(work->job, grey->width, grey->height),
                               MIN(most, MAX_FEATURES), &work->sets[photo], err));
    }
    return true;
}

/* The next photos are decoded while the device searches these. */
static bool extract(pipeline *work, mote_error *err)
{
    uint32_t count = work->scene.photo_count;
    announce(work->job->params->log, "finding features in %u photos", count);
    sift searcher = {.dev = work->dev};
    photo_batch loaded = {0};
    bool ok = true;
    do {
        uint32_t first = loaded.first + loaded.count;
        photo_batch next = {work, first, .count = MIN(count - first, PHOTOS_AT_ONCE)};
        thread *loader = thread_start(load_batch, &next, err);
        ok = loader && search_batch(work, &searcher, &loaded, err);
        thread_join(&loader);
        if (ok && !next.ok)
            *err = next.failure;
        ok = ok && next.ok;
        free_batch(&loaded);
        loaded = next;
    } while (ok && loaded.count);
    free_batch(&loaded);
    sift_free(&searcher);
    return ok && stage_save_features(work->files[STAGE_FEATURES].text, work->keys[STAGE_FEATURES],
                                     work->sets, count, err);
}

static bool find_matches(pipeline *work, mote_error *err)
{
    bool is_all = work->job->report->matcher == MATCHER_EXHAUSTIVE;
    job_announce_matching(work->job);
    return match_photos(work->dev, work->sets, work->scene.photo_count, is_all,
                        &work->scene.progress, &work->pairs, err) &&
           stage_save_matches(work->files[STAGE_MATCHES].text, work->keys[STAGE_MATCHES],
                              &work->pairs, err);
}

/* The outcome is saved last, and so says that the model is whole. */
static bool map(pipeline *work, builtin_outcome *outcome, mote_error *err)
{
    announce(work->job->params->log, "placing the photos");
    reconstruction *scene = &work->scene;
    for (uint32_t i = 0; i < scene->photo_count; i++) {
        feature_set *set = &work->sets[i];
        free(set->descriptors);
        set->descriptors = NULL;
        scene->photos[i].features = set->features;
        scene->photos[i].feature_count = set->count;
        outcome->blank_count += set->count < FEW_FEATURES;
    }
    const char *file = work->files[STAGE_POSES].text;
    file_path model;
    TRY(map_photos(scene, &work->pairs, work->job->params->separate_cameras, &outcome->mapping,
                   err) &&
        file_remove(file, err) && folder_tree_remove(work->models.text, err) &&
        folder_create(work->models.text, err) && path_join(&model, work->models.text, "0", err));
    outcome->camera_count = scene->camera_count;
    TRY(!reconstruction_placed_count(scene) ||
        (folder_create(model.text, err) && model_files_write(scene, model.text, err)));
    return stage_save_bytes(file, work->keys[STAGE_POSES], outcome, sizeof *outcome, err);
}

static bool run_on_device(pipeline *work, prepare_stage stage,
                          bool (*body)(pipeline *, mote_error *), mote_error *err)
{
    double start = system_seconds();
    TRY(open_device(work, err) && body(work, err));
    job_record_stage(work->job, stage, start);
    return true;
}

static bool run_stages(pipeline *work, builtin_outcome *outcome, mote_error *err)
{
    size_t count = work->photos->count;
    TRY(set_scene(work, err));
    bool has_features = stage_load_features(work->files[STAGE_FEATURES].text,
                                            work->keys[STAGE_FEATURES], work->sets, count);
    bool has_matches = has_features && stage_load_matches(work->files[STAGE_MATCHES].text,
                                                          work->keys[STAGE_MATCHES], work->sets,
                                                          count, &work->pairs);
    if (has_features)
        announce(work->job->params->log, "keeping the %s found before",
                 stage_names[has_matches ? STAGE_MATCHES : STAGE_FEATURES]);
    TRY((has_features || run_on_device(work, STAGE_FEATURES, extract, err)) &&
        (has_matches || run_on_device(work, STAGE_MATCHES, find_matches, err)));
    device_close(&work->dev);
    double start = system_seconds();
    TRY(map(work, outcome, err));
    job_record_stage(work->job, STAGE_POSES, start);
    return true;
}

static void find_keys(pipeline *work)
{
    const prepare_params *params = work->job->params;
    uint64_t key = key_with_text(photos_key(work->photos), EDITION);
    key = key_with_text(
        key, params->camera_model ? colmap_find_camera_model(params->camera_model)->name : "");
    work->keys[STAGE_FEATURES] = key = key_with_number(key, (uint64_t)params->feature_size);
    work->keys[STAGE_MATCHES] = key = key_with_number(key, work->job->report->matcher);
    work->keys[STAGE_POSES] =
        key_with_number(key_with_number(key, (uint64_t)params->seed), params->separate_cameras);
}

bool builtin_find_poses(prepare_job *job, const photo_list *photos, found_poses *poses,
                        builtin_outcome *outcome, mote_error *err)
{
    pipeline work = {.job = job, .photos = photos};
    file_path folder;
    TRY(path_join(&folder, job->work.text, BUILTIN_FOLDER, err) &&
        folder_create(folder.text, err) && path_join(&work.models, folder.text, "models", err));
    for (int stage = STAGE_FEATURES; stage < STAGE_COUNT; stage++)
        TRY(path_join(&work.files[stage], folder.text, stage_names[stage], err));
    find_keys(&work);
    poses->models = work.models;
    poses_set_key(poses, job, work.keys[STAGE_POSES]);
    if (stage_load_bytes(work.files[STAGE_POSES].text, work.keys[STAGE_POSES], outcome,
                         sizeof *outcome) &&
        path_exists(work.models.text)) {
        announce(job->params->log, "keeping the poses found before");
        return true;
    }
    *outcome = (builtin_outcome){0};
    /* A later attempt may have replaced the stages' results. */
    if (poses->is_published)
        return path_join(&poses->models, job->root.text, MODELS_FOLDER, err);
    bool ok = run_stages(&work, outcome, err);
    device_close(&work.dev);
    for (size_t i = 0; work.sets && i < photos->count; i++)
        feature_set_free(&work.sets[i]);
    free(work.sets);
    pair_list_free(&work.pairs);
    reconstruction_free(&work.scene);
    return ok;
}
