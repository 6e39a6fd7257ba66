/*
 * Running this program again in place of itself. The process keeps its id, its standard streams and
 * its pending signals, and loses its threads and all that a driver holds for it.
 */
#ifndef MOTE_BASE_REEXEC_H
#define MOTE_BASE_REEXEC_H

#include <stdbool.h>
#include <stddef.h>

/* Call it while there is one thread. False if the system cannot do this. */
bool reexec_prepare(char *const *argv);

/*
 * Passes on some plain data, and the descriptors that are not negative. It returns only if it has
 * failed, and is safe in a signal handler.
 */
void reexec_now(const void *data, size_t size, const int *descriptors, size_t count);

/* Before preparing: fills in that data, if this is such a second run. */
bool reexec_receive(void *data, size_t size);
/* Keeps a descriptor that was passed on from other programs that this one starts. */
void reexec_reclaim(int descriptor);

#endif
