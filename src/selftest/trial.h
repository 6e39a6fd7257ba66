/* One check being run on a device, and what it finds. */
#ifndef MOTE_SELFTEST_TRIAL_H
#define MOTE_SELFTEST_TRIAL_H

#include "selftest/workspace.h"

enum {
    MAX_FINDINGS = 24
};

/* Of all the values of one quantity, the worst for its tolerance. */
typedef struct finding {
    const char *quantity;
    size_t compared, wrong;
    size_t index;
    double actual, expected, tolerance;
} finding;

typedef struct findings {
    finding all[MAX_FINDINGS];
    size_t count;
} findings;

typedef struct trial {
    workspace *space;
    uint32_t variant;
    findings *found;
} trial;

struct method_host;

typedef struct known_answer_check {
    const char *name;
    void (*run)(trial *test);
    uint32_t variant;
    /* If given, this decides which runs need the check, in place of their method's list. */
    bool (*is_needed)(const struct method_host *host);
} known_answer_check;

/* Whether the value is within the tolerance, which NaN never is. The name must be static. */
bool expect_near(trial *test, const char *quantity, size_t index, double actual, double expected,
                 double tolerance);

static inline bool expect_equal(trial *test, const char *quantity, size_t index, double actual,
                                double expected)
{
    return expect_near(test, quantity, index, actual, expected, 0);
}

static inline bool expect_between(trial *test, const char *quantity, size_t index, double actual,
                                  double low, double high)
{
    return expect_equal(test, quantity, index, actual, MIN(MAX(actual, low), high));
}

/* Fails when the check could not be finished. Wrong answers are only recorded. */
bool trial_run(device *dev, const known_answer_check *check, findings *found, mote_error *err);

/* Its error over its tolerance. */
double finding_badness(const finding *value);
/* NULL if every answer was right. */
const finding *first_wrong_finding(const findings *found);

#endif
