/*
 * photo-supply DATASET [EPOCHS]
 *
 * Takes a dataset's photos at full size, as training would if its steps took no time, from a cache
 * that can keep none. It does so on one processor, then on two, and so on up to all of them.
 */
#include "base/alloc.h"
#include "base/number.h"
#include "base/system.h"
#include "run/config.h"
#include "run/data.h"

#include <sched.h>
#include <stdio.h>

enum {
    ROUNDS = 3
};

static bool take_photos(run_data *data, uint64_t count, mote_error *err)
{
    for (uint64_t seen = 0; seen < count; seen++) {
        size_t view = data->training_views[run_data_place(data, 0, seen)];
        run_data_look_ahead(data, 0, seen);
        TRY(photo_cache_acquire(data->photos, view, err));
        photo_cache_release(data->photos, view);
    }
    return true;
}

static bool measure_rate(const config *cfg, uint64_t epochs, double *rate, mote_error *err)
{
    run_data data = {0};
    bool ok = run_data_open(&data, cfg, 0, 1, NULL, err);
    uint64_t count = epochs * data.training_count;
    double start = system_seconds();
    ok = ok && take_photos(&data, count, err);
    *rate = (double)count / (system_seconds() - start);
    run_data_close(&data);
    return ok;
}

/* Threads that are started afterwards inherit it. */
static void use_processors(const cpu_set_t *permitted, int count)
{
    cpu_set_t chosen;
    CPU_ZERO(&chosen);
    for (int i = 0; CPU_COUNT(&chosen) < count; i++)
        if (CPU_ISSET(i, permitted))
            CPU_SET(i, &chosen);
    sched_setaffinity(0, sizeof chosen, &chosen);
}

static bool compare(const config *cfg, uint64_t epochs, mote_error *err)
{
    cpu_set_t permitted;
    sched_getaffinity(0, sizeof permitted, &permitted);
    int all = CPU_COUNT(&permitted);
    double on_one = 0;
    printf("processors  photos a second  times as fast\n");
    for (int count = 1;; count = MIN(2 * count, all)) {
        double best = 0;
        use_processors(&permitted, count);
        for (int round = 0; round < ROUNDS; round++) {
            double rate;
            TRY(measure_rate(cfg, epochs, &rate, err));
            best = MAX(best, rate);
        }
        on_one = count == 1 ? best : on_one;
        printf("%10d  %15.1f  %13.2f\n", count, best, best / on_one);
        if (count == all)
            return true;
    }
}

int main(int argc, char **argv)
{
    int64_t epochs = 2;
    if (argc < 2 || argc > 3 || (argc == 3 && (!parse_integer(argv[2], &epochs) || epochs < 1))) {
        fputs("usage: photo-supply DATASET [EPOCHS]\n", stderr);
        return 2;
    }
    const char *const settings[] = {"data.cache_size=0", "data.max_size=0", "data.check=false",
                                    NULL};
    config cfg = {0};
    mote_error err;
    bool ok = run_config_from_request(&cfg, &(mote_train_params){.settings = settings}, &err) &&
              config_set(&cfg, BASE_STEP, SETTING_NAME(data, path), argv[1], &err) &&
              compare(&cfg, (uint64_t)epochs, &err);
    config_free(&cfg);
    if (!ok)
        fprintf(stderr, "photo-supply: %s\n", err.message);
    return !ok;
}
