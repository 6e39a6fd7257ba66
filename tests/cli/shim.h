/*
 * A library for LD_PRELOAD that makes chosen calls go wrong. Each call has a description: an
 * OpenCL function's name, or an operation and a path, such as "fsync /run/config.ini.7.partial".
 *
 *     SHIM_MATCH    a pattern, as in ksh; the calls whose descriptions match are numbered from 1
 *     SHIM_LOG      a file that gets those descriptions, one a line
 *     SHIM_AT       the call that goes wrong: "N", or "N-" for that one and all after it
 *     SHIM_FAULT    "kill" for SIGKILL, "abort", or else the OpenCL status or errno to fail with
 *     SHIM_THEN     a NAME=VALUE for the environment of a program that runs itself again
 *     SHIM_GROUPS   a file that gets the kernel and work-group size of every launch
 *     SHIM_DEVICE, SHIM_DRIVER    the name and version that every device reports
 *     SHIM_VENDOR   its maker's PCI id, in hexadecimal
 *     SHIM_DISCRETE if set, it claims to have memory of its own
 */
#ifndef MOTE_TESTS_CLI_SHIM_H
#define MOTE_TESTS_CLI_SHIM_H

/* Counts a call, and returns what it is to fail with, or zero. `path` may be NULL. */
int shim_fault(const char *call, const char *path);
/* Appends a line to the file that the variable names, if it is set. */
void shim_log(const char *variable, const char *line);

#endif
