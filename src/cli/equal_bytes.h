/* The part of "mote selftest" that says whether a device keeps the promise of equal bytes. */
#ifndef MOTE_CLI_EQUAL_BYTES_H
#define MOTE_CLI_EQUAL_BYTES_H

#include "api/recorded.h"
#include "selftest/selftest.h"

#include <jansson.h>

/* The outcome is empty if no training was run. */
void equal_bytes_print(const selftest_report *report, const recorded_outcome *outcome);
json_t *equal_bytes_describe(const selftest_report *report, const recorded_outcome *outcome);

#endif
