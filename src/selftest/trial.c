#include "selftest/trial.h"

#include <math.h>
#include <setjmp.h>
#include <string.h>

typedef struct escapable_workspace {
    workspace space;
    jmp_buf way_out;
} escapable_workspace;

double finding_badness(const finding *value)
{
    double error = fabs(value->actual - value->expected);
    return isnan(error) ? INFINITY : error == 0 ? 0 : error / value->tolerance;
}

static finding *finding_for(trial *test, const char *quantity)
{
    findings *found = test->found;
    for (size_t i = 0; i < found->count; i++)
        if (strcmp(found->all[i].quantity, quantity) == 0)
            return &found->all[i];
    workspace_require(test->space,
                      found->count < MAX_FINDINGS ||
                          FAIL_DATA(&test->space->failure,
                                    "a check compares too many quantities; report this as a bug"));
    return &found->all[found->count++];
}

bool expect_near(trial *test, const char *quantity, size_t index, double actual, double expected,
                 double tolerance)
{
    finding *worst = finding_for(test, quantity);
    finding value = {quantity, worst->compared, worst->wrong, index, actual, expected, tolerance};
    if (!worst->compared || finding_badness(&value) > finding_badness(worst))
        *worst = value;
    bool is_right = isfinite(tolerance) && fabs(actual - expected) <= tolerance;
    worst->compared++;
    worst->wrong += !is_right;
    return is_right;
}

static void escape(workspace *space)
{
    longjmp(((escapable_workspace *)space)->way_out, 1);
}

static bool run_to_the_end(escapable_workspace *room, const known_answer_check *check,
                           findings *found)
{
    if (setjmp(room->way_out))
        return false;
    check->run(&(trial){&room->space, check->variant, found});
    return device_wait(room->space.dev, &room->space.failure);
}

bool trial_run(device *dev, const known_answer_check *check, findings *found, mote_error *err)
{
    escapable_workspace room = {.space = {.dev = dev, .abandon = escape}};
    *found = (findings){0};
    uint64_t launch_groups = device_launch_groups(dev);
    bool ok = run_to_the_end(&room, check, found);
    device_set_launch_groups(dev, launch_groups); /* a check may have lowered it */
    workspace_clear(&room.space);
    if (!ok)
        *err = room.space.failure;
    return ok;
}

const finding *first_wrong_finding(const findings *found)
{
    for (size_t i = 0; i < found->count; i++)
        if (found->all[i].wrong)
            return &found->all[i];
    return NULL;
}
