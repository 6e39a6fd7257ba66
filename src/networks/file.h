/* A network as a safetensors file; see mote_network(3). */
#ifndef MOTE_NETWORKS_FILE_H
#define MOTE_NETWORKS_FILE_H

#include "networks/network.h"

bool network_write(network *net, const char *file, bool with_adam, mote_error *err);

/* Checks the whole file and finds its shape, for which no device is needed. Close it either way. */
bool network_file_open(tensor_file *opened, const char *file, mote_network_shape *shape,
                       mote_error *err);
/* Into a network that has been set up with that shape. */
bool network_file_load(tensor_file *opened, network *net, mote_error *err);

#endif
