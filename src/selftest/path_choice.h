/*
 * Checks each optional path that a device offers against the plain one. The checks run in a context
 * of their own, opened by `selector`, so a path that cannot even be built leaves `dev` usable.
 */
#ifndef MOTE_SELFTEST_PATH_CHOICE_H
#define MOTE_SELFTEST_PATH_CHOICE_H

#include "device/optional_paths.h"

/*
 * Remembers its verdicts, and gives a notice for each path that it drops. If memory is short or the
 * plain path fails, which other work will report, the paths that are left get no verdict.
 */
path_verdicts paths_check(const device *dev, const char *selector, const mote_log *log);

/* Uses those that have passed, checking first if need be. With MOTE_SELFTEST=0, it uses none. */
void paths_choose(device *dev, const char *selector, const mote_log *log);

#endif
