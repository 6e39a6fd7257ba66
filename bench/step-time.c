/*
 * Times training steps, as a whole and kernel by kernel.
 * usage: step-time DATASET|RUN [SECTION.KEY=VALUE]...
 *
 * The steps are at full resolution and the highest SH degree, without refinement. A dataset is
 * timed from its starting splats, a run from its latest checkpoint. Nothing is written.
 */
#include "base/alloc.h"
#include "base/number.h"
#include "base/system.h"
#include "device/profile.h"
#include "run/history.h"
#include "run/trainer.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    WARM_UP_STEPS = 5, /* in which kernels are built and buffers grow */
    TIMED_STEPS = 100,
};

static const char *const steady_state[] = {
    "splat.num_downscales=0",         "splat.sh_degree_interval=0",
    "splat.warmup_length=1000000000", "splat.stop_split_at=1000000000",
    "splat.reset_alpha_every=0",      NULL};

static bool plan(trainer *run, const char *path, char **settings, checkpoint *saved,
                 mote_error *err)
{
    config *cfg = &run->world.cfg;
    assignment_list given = {0};
    run_folder folder;
    bool ok = run_folder_name(&folder, path, err) &&
              run_config_gather(&(mote_train_params){.settings = steady_state}, &given, err) &&
              run_config_gather(&(mote_train_params){.settings = (const char *const *)settings},
                                &given, err);
    if (ok && run_folder_holds_run(&folder)) {
        ok = checkpoint_choose(saved, &folder, NULL, NULL, err) &&
             checkpoint_read_history(saved, &folder, cfg, NULL, err) &&
             history_apply(cfg, &given, saved->step, false, err);
        run->step = saved->step;
    } else if (ok) {
        ok = run_config_create(cfg, &given, err) &&
             config_set(cfg, BASE_STEP, "data.path", path, err);
    }
    assignments_free(&given);
    return ok;
}

static bool take_steps(trainer *run, int count, mote_error *err)
{
    for (int i = 0; i < count; i++)
        TRY(trainer_step(run, err));
    return device_wait(run->world.host.dev, err);
}

static void print_kernels(const device *dev)
{
    size_t count;
    const kernel_time *times = profile_times(dev, &count);
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += times[i].seconds;
    printf("%-20s %9s %9s %6s\n", "kernel", "launches", "ms", "share");
    for (size_t i = 0; i < count; i++)
        printf("%-20s %9.1f %9.3f %5.1f%%\n", times[i].name,
               (double)times[i].launches / TIMED_STEPS, 1e3 * times[i].seconds / TIMED_STEPS,
               100 * times[i].seconds / total);
    printf("%-20s %9s %9.3f\n", "all kernels", "", 1e3 * total / TIMED_STEPS);
}

static bool measure(trainer *run, mote_error *err)
{
    device *dev = run->world.host.dev;
    const camera *lens = &run->data.set->views[0].camera;
    TRY(photo_cache_check_all(run->data.photos, err) && take_steps(run, WARM_UP_STEPS, err));
    profile_reset(dev);
    device_usage before = device_usage_so_far(dev);
    double started = system_seconds();
    TRY(take_steps(run, TIMED_STEPS, err));
    double seconds = system_seconds() - started;
    device_usage after = device_usage_so_far(dev);

    printf("%s, %s kernels; %u %s at %ux%u; the mean of %d steps\n\n", device_facts(dev)->name,
           kernel_family_name(device_family(dev)), run->world.host.registry.rows,
           run->world.kind->size_unit, lens->width, lens->height, TIMED_STEPS);
    print_kernels(dev);
    printf("\nstep: %.2f ms, %.2f waits; peak device memory %s\n", 1e3 * seconds / TIMED_STEPS,
           (double)(after.waits - before.waits - 1) / TIMED_STEPS,
           format_size_roughly(after.peak_memory).text);
    return true;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        fputs("usage: step-time DATASET|RUN [SECTION.KEY=VALUE]...\n", stderr);
        return 2;
    }
    mote_error err;
    checkpoint saved = {0};
    trainer run = {.params = &(mote_train_params){0}};
    bool ok =
        plan(&run, argv[1], argv + 2, &saved, &err) &&
        trainer_prepare(
            &run, &(trainer_origin){.saved = &saved, .record_step = run.step, .profile = true},
            &err) &&
        measure(&run, &err);
    checkpoint_close(&saved);
    trainer_close(&run);
    if (!ok)
        fprintf(stderr, "step-time: %s\n", err.message);
    return !ok;
}
