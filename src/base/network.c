#include "base/network.h"

#include "base/alloc.h"

#include <arpa/inet.h>
#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

typedef union endpoint {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} endpoint;

/* Returns its size, or zero if the text is no address. */
static socklen_t make_endpoint(endpoint *place, const char *address, uint16_t port)
{
    memset(place, 0, sizeof *place);
    if (strchr(address, ':')) {
        place->v6.sin6_family = AF_INET6;
        place->v6.sin6_port = htons(port);
        return inet_pton(AF_INET6, address, &place->v6.sin6_addr) == 1 ? sizeof place->v6 : 0;
    }
    place->v4.sin_family = AF_INET;
    place->v4.sin_port = htons(port);
    return inet_pton(AF_INET, address, &place->v4.sin_addr) == 1 ? sizeof place->v4 : 0;
}

bool network_is_address(const char *text)
{
    endpoint place;
    return make_endpoint(&place, text, 0);
}

bool listener_open(listener *out, const char *address, uint16_t port, bool *is_busy,
                   mote_error *err)
{
    endpoint place;
    socklen_t size = make_endpoint(&place, address, port);
    int descriptor = socket(place.any.sa_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    /* Without this, the port stays busy for a minute after its last server has ended. */
    const int reuse = 1;
    if (descriptor >= 0 &&
        setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &reuse, sizeof reuse) == 0 &&
        bind(descriptor, &place.any, size) == 0 && listen(descriptor, SOMAXCONN) == 0 &&
        getsockname(descriptor, &place.any, &size) == 0) {
        bool is_v4 = place.any.sa_family == AF_INET;
        *out = (listener){descriptor, ntohs(is_v4 ? place.v4.sin_port : place.v6.sin6_port)};
        return true;
    }
    int code = errno;
    if (descriptor >= 0)
        close(descriptor);
    *is_busy = code == EADDRINUSE || (code == EACCES && port);
    return FAIL_DATA(err, "cannot listen on port %u of %s: %s; %s", port, address, strerror(code),
                     *is_busy ? "choose another --port, or 0 for any that is free"
                              : "give --listen an address of this machine");
}

void listener_close(listener *socket)
{
    close(socket->descriptor);
}

bool network_peer_has_left(int socket)
{
    return poll(&(struct pollfd){socket, .events = POLLRDHUP}, 1, 0) > 0;
}

unsigned network_connection_room(void)
{
    struct rlimit files;
    return getrlimit(RLIMIT_NOFILE, &files) == 0 ? (unsigned)MIN(files.rlim_cur / 4, UINT_MAX)
                                                 : UINT_MAX;
}

void network_host_name(char *name, size_t size)
{
    if (gethostname(name, size) != 0 || !name[0])
        snprintf(name, size, "localhost");
    name[size - 1] = '\0';
}

bool network_secret(void *bytes, size_t count, mote_error *err)
{
    return getentropy(bytes, count) == 0 ||
           FAIL_DATA(err, "the system gives no random numbers: %s; use a newer kernel",
                     strerror(errno));
}
