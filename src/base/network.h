/* What a server needs of the operating system. */
#ifndef MOTE_BASE_NETWORK_H
#define MOTE_BASE_NETWORK_H

#include "base/error.h"

/* An IPv4 or IPv6 address in figures, without brackets. Nothing here ever looks up a name. */
bool network_is_address(const char *text);

typedef struct listener {
    int descriptor;
    uint16_t port;
} listener;

/* Port 0 takes any that is free. *is_busy says whether another port might have done. */
bool listener_open(listener *out, const char *address, uint16_t port, bool *is_busy,
                   mote_error *err);
void listener_close(listener *socket);

/* Whether the other end has closed a connected socket. It neither waits nor reads. */
bool network_peer_has_left(int socket);

/* How many connections leave the process most of its file descriptors. */
unsigned network_connection_room(void);
/* "localhost" if the system does not tell. */
void network_host_name(char *name, size_t size);
/* At most 256 bytes that nobody can predict. */
bool network_secret(void *bytes, size_t count, mote_error *err);

#endif
