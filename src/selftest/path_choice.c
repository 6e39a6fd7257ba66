#include "selftest/path_choice.h"

#include "selftest/checks.h"
#include "selftest/sample_scene.h"

/*
 * The backward blend takes every path. Here its splats span several tiles, with sums of either sign
 * that carry between words.
 */
static const uint32_t *sum_with(const plain_scene *scene, const double *weights, path_set paths)
{
    workspace *space = scene->space;
    raster *rast = lend_raster(space);
    paths_use(space->dev, paths);
    rasterise_with(rast, scene, weights, ONE_BAND);
    return fetch_bytes(space, &rast->screen_sums, scene->count * SUM_EXTRA * sizeof(int64_t));
}

/* The variant is the set of paths. */
static void compare_with_plain(trial *test)
{
    plain_scene scene =
        sample_scene(test->space, (scene_params){37, 19, .count = 60, .size = {0.5, 4}});
    const double *weights = sample_weights(&scene);
    const uint32_t *plain = sum_with(&scene, weights, 0);
    const uint32_t *optional = test->variant ? sum_with(&scene, weights, test->variant) : plain;
    for (size_t i = 0; i < 2 * scene.count * SUM_EXTRA; i++)
        expect_equal(test, "word of the screen sums", i, optional[i], plain[i]);
}

/* Opens the device unless it is open, and closes one that has failed. */
static bool agrees_with_plain(device **dev, const char *selector, path_set paths, mote_error *err)
{
    if (!*dev)
        *dev = device_open(&(device_params){.selector = selector}, err);
    TRY(*dev);
    device_configure(*dev, &(device_settings){.kernels = FAMILY_GPU,
                                              .arithmetic = ARITHMETIC_OF_DEVICE,
                                              .max_group_size = MAX_GROUP_SIZE});
    findings found;
    if (!trial_run(*dev, &(known_answer_check){"paths", compare_with_plain, .variant = paths},
                   &found, err)) {
        device_close(dev);
        return false;
    }
    return !first_wrong_finding(&found) ||
           FAIL(err, MOTE_ERROR_DEVICE, "its results differ from the plain path's");
}

/* Each path joins those that have passed, so the set that ends up in use has been run as a whole.
 */
static path_verdicts judge_paths(const device *dev, device **own, const char *selector,
                                 const mote_log *log)
{
    path_set offered = paths_offered(dev);
    path_verdicts verdicts = {0};
    mote_error cause;
    for (int path = 0; path < OPTIONAL_PATHS; path++) {
        if (!paths_have(offered, path))
            continue;
        /* Should the driver bring the process down, the next start does without. */
        paths_remember(dev, (path_verdicts){verdicts.passed, offered & ~verdicts.passed});
        if (agrees_with_plain(own, selector, verdicts.passed | 1U << path, &cause)) {
            verdicts.passed |= 1U << path;
            continue;
        }
        if (cause.status == MOTE_ERROR_DEVICE_MEMORY)
            break;
        verdicts.dropped |= 1U << path;
        notice(log, "doing without the optional path %s, which only costs time: %s",
               optional_path_name(path), cause.message);
    }
    paths_remember(dev, verdicts);
    return verdicts;
}

path_verdicts paths_check(const device *dev, const char *selector, const mote_log *log)
{
    path_verdicts verdicts = {0};
    if (!paths_offered(dev))
        return verdicts;
    announce(log, "checking the optional paths of this device");
    device *own = NULL;
    mote_error left_to_other_work;
    if (agrees_with_plain(&own, selector, 0, &left_to_other_work))
        verdicts = judge_paths(dev, &own, selector, log);
    device_close(&own);
    return verdicts;
}

void paths_choose(device *dev, const char *selector, const mote_log *log)
{
    if (checks_are_waived())
        return;
    path_verdicts verdicts;
    if (!paths_recall(dev, &verdicts))
        verdicts = paths_check(dev, selector, log);
    paths_use(dev, verdicts.passed);
}
