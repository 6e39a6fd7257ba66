/* The built-in solver's stage files, and a model that is being moved. */
#include "base/folder.h"
#include "fuzz/fuzz.h"
#include "prepare/stage_files.h"
#include "sfm/model_files.h"

static feature features[] = {{.x = 1, 2, 3}, {.x = 1, 2, 3, .rank = 1}};

static bool seed_stages(const char *folder, size_t index)
{
    descriptor descriptors[2] = {0};
    feature_set set = {features, descriptors, 2};
    photo_pair pair = {{0, 1}, (match[]){{{0, 1}}}, .count = 1};
    assert_ok(stage_save_features(fuzz_path(folder, "features").text, 1, (feature_set[]){set, set},
                                  2, &test_error) &&
              stage_save_matches(fuzz_path(folder, "matches").text, 2, &(pair_list){&pair, 1, 1},
                                 &test_error));
    return index == 0;
}

static bool read_stages(const char *folder, mote_error *err)
{
    feature_set sets[2] = {0};
    pair_list list = {0};
    bool ok = stage_load_features(fuzz_path(folder, "features").text, 1, sets, 2) &&
              stage_load_matches(fuzz_path(folder, "matches").text, 2, sets, 2, &list);
    assert_true(!ok || (list.count == 1 && list.pairs->matches->features[1] == 1));
    pair_list_free(&list);
    feature_set_free(&sets[0]);
    feature_set_free(&sets[1]);
    return ok || FAIL_DATA(err, "%s has no finished stages; prepare it", folder);
}

FUZZ_TARGET(prepare_stages, .files = {"features", "matches"}, .write_seed = seed_stages,
            .read = read_stages);

static bool seed_model(const char *folder, size_t index)
{
    intrinsics cam = {colmap_find_camera_model("OPENCV"), .width = 8, 6, 1};
    intrinsics_reset(&cam, 9);
    sfm_photo photo = {"a.png", 0, features, 2, 0, true, {MAT3_IDENTITY, {0, 0, -1}}};
    track seen = {{0, 0, 1}, &(observation){0, 1}, 1};
    reconstruction scene = {&cam, &photo, 1, 1, .feature_count = 2, &seen, 1};
    assert_ok(folder_create(folder, &test_error) && model_files_write(&scene, folder, &test_error));
    return index == 0;
}

static bool move_model(const char *folder, mote_error *err)
{
    file_path moved = fuzz_path(folder, "moved/.");
    return model_files_move(folder, moved.text, (similarity[]){similarity_of_scale(2)}, err);
}

FUZZ_TARGET(moved_model, .files = {"cameras.bin", "images.bin", "points3D.bin"},
            .write_seed = seed_model, .read = move_model);
