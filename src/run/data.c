#include "run/data.h"

#include "base/alloc.h"
#include "base/path.h"
#include "base/random.h"
#include "dataset/open.h"
#include "edit/edit.h"
#include "run/config.h"
#include "run/history.h"
#include "run/protocol.h"

#include <string.h>
#include <xxhash.h>

static bool list_training_views(run_data *data, mote_error *err)
{
    size_t count = data->set->view_count;
    data->training_views = allocate(count, sizeof(uint32_t), err);
    data->is_on_device = allocate(count, sizeof(bool), err);
    TRY(data->training_views && data->is_on_device);
    for (uint32_t view = 0; view < count; view++)
        if (!data->set->views[view].held_out)
            data->training_views[data->training_count++] = view;
    return true;
}

/* A chosen downscale, or another trainer's protocol, turns the default cap off. */
static int64_t automatic_max_size(const config *cfg, int64_t step)
{
    bool is_chosen = SETTINGS(cfg, step, data).downscale > 1 ||
                     SETTINGS(cfg, step, eval).protocol != PROTOCOL_MOTE;
    return is_chosen ? 0 : DATA_USUAL_MAX_SIZE;
}

/* Warns when a downscale, by lifting the cap, gives larger pictures than the default. */
static void report_lifted_cap(const dataset *set, const mote_log *log)
{
    for (size_t i = 0; i < set->view_count; i++) {
        const dataset_view *view = &set->views[i];
        if (MAX(view->camera.width, view->camera.height) > DATA_USUAL_MAX_SIZE) {
            notice(log,
                   "a downscale lifts the usual cap of %d pixels a side, so %s is %ux%u; choose a "
                   "greater one, or set data.max_size",
                   DATA_USUAL_MAX_SIZE, view->name, view->camera.width, view->camera.height);
            return;
        }
    }
}

bool run_data_open(run_data *data, const config *cfg, int64_t step, uint32_t host_sharers,
                   const mote_log *log, mote_error *err)
{
    data_settings settings = {.max_size = automatic_max_size(cfg, step),
                              .cache_size = photo_cache_usual_capacity() / host_sharers,
                              .masks = MASKS_AUTO};
    config_read(cfg, &data_section, step, &settings);
    const char *path = history_data_path(cfg, step);
    if (!path[0])
        return FAIL_USAGE(err, "no dataset is named; give its folder on the command line");
    if (settings.fingerprint[0] && !path_exists(path))
        return FAIL_DATA(err, "the dataset is no longer at %s; name its new place with --data",
                         path);
    edit up = {0};
    if (settings.up[0] && !edit_parse(EDIT_LEVEL_TO, "up", settings.up, &up, err))
        return FAIL_USAGE(err, "data.up cannot be \"%s\"; give an axis, such as z or -y, or X,Y,Z",
                          settings.up);
    data->downscale = (uint32_t)settings.downscale;
    protocol rules = protocol_in_force(cfg, step);
    data->set = dataset_open(&(dataset_params){.path = path,
                                               .downscale = data->downscale,
                                               .max_size = (uint32_t)settings.max_size,
                                               .masks = (mask_use)settings.masks,
                                               .alpha_is_mask = settings.alpha != 0,
                                               .keeps_stored_colours = settings.colour != 0,
                                               .wants_supplied_photos = rules.uses_supplied_photos,
                                               .checks = settings.check ? CHECKS_MEND : CHECKS_OFF,
                                               .up = up.vector,
                                               .is_first_edition = settings.edition == 1,
                                               .holdout = settings.holdout,
                                               .transforms_holdout = rules.transforms_holdout,
                                               .log = log},
                             err);
    TRY(data->set && list_training_views(data, err));
    if (data->downscale > 1 && !rules.uses_supplied_photos &&
        config_is_auto(cfg, step, SETTING_NAME(data, max_size)))
        report_lifted_cap(data->set, log);
    for (size_t i = 0; i < COUNT_OF(data->epochs); i++) {
        data->epochs[i].places = allocate(data->training_count, sizeof(uint32_t), err);
        TRY(data->epochs[i].places);
    }
    data->cache_size = settings.cache_size;
    data->photos = photo_cache_create(data->set, settings.cache_size, err);
    return data->photos;
}

void run_data_close(run_data *data)
{
    photo_cache_destroy(&data->photos);
    dataset_close(&data->set);
    text_free(&data->manifest);
    free(data->training_views);
    free(data->training_keys);
    free(data->is_on_device);
    free(data->held);
    for (size_t i = 0; i < COUNT_OF(data->epochs); i++)
        free(data->epochs[i].places);
    *data = (run_data){0};
}

static bool report_difference(const run_data *data, const config *cfg, const data_check *check,
                              mote_error *err)
{
    const char *expected = SETTINGS(cfg, check->step, data).fingerprint;
    const char *path = history_data_path(cfg, check->step);
    text_buffer difference = {0};
    if (check->known_manifest &&
        strcmp(manifest_fingerprint(check->known_manifest).text, expected) == 0)
        manifest_describe_difference(check->known_manifest, text_string(&data->manifest),
                                     &difference);
    else
        text_add(&difference, "its fingerprint is not %s", expected);
    if (check->accept_changes)
        notice(check->log, "%s is not the dataset that the settings record: %s", path,
               text_string(&difference));
    else
        error_set(err, MOTE_ERROR_DATA,
                  "%s is not the dataset that this run used: %s; name the original with --data, or "
                  "pass --accept-changed-data to go on with this one",
                  path, text_string(&difference));
    text_free(&difference);
    return check->accept_changes;
}

/* A manifest ends with a line for each photo, in order. Its nth view is hashed with seed n. */
static bool make_training_keys(run_data *data, mote_error *err)
{
    data->training_keys = allocate(data->training_count, sizeof(uint64_t), err);
    TRY(data->training_keys);
    const char *line = strstr(text_string(&data->manifest), "\nview ") + 1;
    for (size_t view = 0, place = 0, nth = 0; view < data->set->view_count; view++, nth++) {
        if (view && dataset_starts_photo(data->set, view)) {
            line = strchr(line, '\n') + 1;
            nth = 0;
        }
        if (!data->set->views[view].held_out)
            data->training_keys[place++] = XXH3_64bits_withSeed(line, strcspn(line, "\n"), nth);
    }
    return true;
}

bool run_data_verify(run_data *data, config *cfg, const data_check *check, mote_error *err)
{
    const char *expected = SETTINGS(cfg, check->step, data).fingerprint;
    TRY(manifest_build(data->set, &data->manifest, err) && make_training_keys(data, err));
    fingerprint found = manifest_fingerprint(text_string(&data->manifest));
    if (strcmp(found.text, expected) == 0)
        return true;
    TRY(!expected[0] || report_difference(data, cfg, check, err));
    return config_set(cfg, check->step, SETTING_NAME(data, fingerprint), found.text, err) &&
           config_set(cfg, check->step, SETTING_NAME(data, georeference),
                      georeference_format(&data->set->georeference).text, err);
}

bool run_data_verify_depths(const run_data *data, config *cfg, const data_check *check,
                            mote_error *err)
{
    const char *expected = SETTINGS(cfg, check->step, data).depth_fingerprint;
    const char *path = history_data_path(cfg, check->step);
    fingerprint found = manifest_depth_fingerprint(data->set);
    if (strcmp(found.text, expected) == 0)
        return true;
    if (expected[0] && !check->accept_changes)
        return FAIL_DATA(
            err,
            "the depth maps of %s are not those that this run used; name the original "
            "dataset with --data, or pass --accept-changed-data to go on with this one",
            path);
    if (expected[0])
        notice(check->log, "the depth maps of %s are not those that the settings record", path);
    return config_set(cfg, check->step, SETTING_NAME(data, depth_fingerprint), found.text, err);
}

void run_data_largest(const run_data *data, uint32_t downscale, uint32_t *width, uint32_t *height)
{
    dataset_largest_view(data->set, downscale, width, height);
}

uint32_t run_data_place(run_data *data, uint64_t seed, uint64_t views_seen)
{
    uint64_t place = views_seen % data->training_count;
    uint64_t key = random_key(seed, views_seen - place, "view order");
    epoch_order *epoch = &data->epochs[views_seen / data->training_count % COUNT_OF(data->epochs)];
    if (epoch->key != key) {
        epoch->key = key;
        random_permutation(key, epoch->places, data->training_count);
    }
    return epoch->places[place];
}

static void prefetch(run_data *data, uint32_t place)
{
    if (!data->is_on_device[place])
        photo_cache_prefetch(data->photos, data->training_views[place]);
}

void run_data_look_ahead(run_data *data, uint64_t seed, uint64_t views_seen)
{
    uint64_t count = MIN(photo_cache_depth(data->photos), data->training_count);
    for (uint64_t ahead = 1; ahead <= count; ahead++)
        prefetch(data, run_data_place(data, seed, views_seen + ahead));
}

static void release_held(run_data *data, posed_photo *photos, uint32_t count)
{
    for (size_t i = 0; i < count; i++)
        photo_cache_release(data->photos, data->training_views[photos[i].place]);
    free(photos);
}

bool run_data_hold(run_data *data, uint64_t seed, uint64_t views_seen, uint32_t wanted,
                   mote_error *err)
{
    uint32_t all = data->training_count, count = MIN(wanted, all);
    posed_photo *photos = allocate(count, sizeof *photos, err);
    TRY(photos);
    /* The order rotates, since a step with few rays leaves the last photos without any. */
    for (uint32_t i = 0; i < count; i++)
        photos[i].place = count == all ? (uint32_t)((views_seen + i) % all)
                                       : run_data_place(data, seed, views_seen + i);
    for (uint32_t i = 0, hinted = 0; i < count; i++) {
        /* Only the first step has many to decode. */
        while (!data->held && hinted < MIN(count, i + photo_cache_depth(data->photos)))
            prefetch(data, photos[hinted++].place);
        size_t view = data->training_views[photos[i].place];
        photos[i].cam = &data->set->views[view].camera;
        photos[i].photo = photo_cache_acquire(data->photos, view, err);
        if (!photos[i].photo) {
            release_held(data, photos, i);
            return false;
        }
    }
    if (count < all)
        run_data_look_ahead(data, seed, views_seen + count - 1);
    release_held(data, data->held, data->held_count);
    data->held = photos;
    data->held_count = count;
    return true;
}
