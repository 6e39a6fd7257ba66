/* The OpenCL devices of this machine, and the choice among them. */
#ifndef MOTE_DEVICE_LIST_H
#define MOTE_DEVICE_LIST_H

#include "device/info.h"

/* A machine without any device is an error that says how to get a driver. */
bool device_list_read(device_list *list, mote_error *err);
void device_list_free(device_list *list);

/*
 * The selector is an index, a type or part of a name. Without one, MOTE_DEVICE decides; without
 * that, the best GPU is taken, or else a CPU, with a notice. A device with a loop limit is
 * taken only by its index or name.
 */
const device_info *device_list_choose(const device_list *list, const char *selector,
                                      const mote_log *log, mote_error *err);

/*
 * Assigns the chosen device and its peers to a host's ranks, round-robin. A peer matches the
 * selector, and is of the same kind and driver. Gives the index.
 */
size_t device_list_assign(const device_list *list, const device_info *chosen, const char *selector,
                          uint32_t local_rank);

/* What other programs leave of its memory. Zero if the system does not tell. In free_memory.c. */
uint64_t device_free_memory(const device_info *info);

#endif
