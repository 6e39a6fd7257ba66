#include "viewer/server.h"

#include "base/alloc.h"
#include "base/number.h"

#ifdef HAVE_MICROHTTPD

#include <microhttpd.h>

enum {
    MAX_CONNECTIONS = 256,
    IDLE_SECONDS = 30,
    CONNECTION_BYTES = 32 << 10, /* which bounds a request's line and headers */
    MAX_BODY_BYTES = 1024,       /* no route reads one, but some clients always send a little */
    STREAM_BLOCK_BYTES = 256 << 10,
};

struct server {
    struct MHD_Daemon *daemon;
    request_handler *handle;
    void *user;
};

static const char *const common_headers[][2] = {
    {"Cache-Control", "no-store"},
    {"Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'none'; "
                                "frame-ancestors 'none'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "same-origin"},
    {"X-Content-Type-Options", "nosniff"},
};

static ssize_t read_stream(void *user, uint64_t offset, char *data, size_t room)
{
    const http_stream *stream = user;
    size_t size = (size_t)MIN(room, stream->size - offset);
    return stream->read(stream->user, offset, data, size) ? (ssize_t)size
                                                          : MHD_CONTENT_READER_END_WITH_ERROR;
}

static void close_stream(void *user)
{
    http_stream *stream = user;
    stream->close(stream->user);
    free(stream);
}

static struct MHD_Response *respond_with_stream(const http_stream *stream)
{
    http_stream *kept = malloc(sizeof *kept);
    struct MHD_Response *response = NULL;
    if (kept) {
        *kept = *stream;
        response = MHD_create_response_from_callback(stream->size, STREAM_BLOCK_BYTES, read_stream,
                                                     kept, close_stream);
    }
    if (!response) {
        stream->close(stream->user);
        free(kept);
    }
    return response;
}

static struct MHD_Response *respond_with_body(text_buffer *body)
{
    struct MHD_Response *response =
        body->failed
            ? NULL
            : MHD_create_response_from_buffer(body->length, body->data, MHD_RESPMEM_MUST_FREE);
    if (!response)
        text_free(body);
    return response;
}

/* Without the memory for a reply, the connection is closed. */
static enum MHD_Result send_reply(struct MHD_Connection *connection, http_reply *reply)
{
    struct MHD_Response *response =
        reply->stream.read ? respond_with_stream(&reply->stream) : respond_with_body(&reply->body);
    if (!response)
        return MHD_NO;
    if (reply->type)
        MHD_add_response_header(response, "Content-Type", reply->type);
    for (size_t i = 0; i < COUNT_OF(common_headers); i++)
        MHD_add_response_header(response, common_headers[i][0], common_headers[i][1]);
    for (size_t i = 0; i < reply->header_count; i++)
        MHD_add_response_header(response, reply->headers[i].name, reply->headers[i].value);
    enum MHD_Result result = MHD_queue_response(connection, reply->status, response);
    MHD_destroy_response(response);
    return result;
}

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static bool has_small_body(struct MHD_Connection *connection)
{
    const char *length = header(connection, "Content-Length");
    int64_t bytes;
    return !header(connection, "Transfer-Encoding") &&
           (!length || (parse_integer(length, &bytes) && bytes <= MAX_BODY_BYTES));
}

static enum MHD_Result add_parameter(void *user, enum MHD_ValueKind kind, const char *name,
                                     const char *value)
{
    (void)kind;
    http_request *request = user;
    if (request->parameter_count < HTTP_MAX_PARAMETERS)
        request->parameters[request->parameter_count++] =
            (http_parameter){name, value ? value : ""};
    return MHD_YES;
}

/* Called for the headers, for each piece of a body, and at the end. */
static enum MHD_Result receive(void *user, struct MHD_Connection *connection, const char *path,
                               const char *verb, const char *version, const char *piece,
                               size_t *piece_size, void **has_begun)
{
    (void)version, (void)piece;
    server *self = user;
    http_reply reply = {0};
    if (!has_small_body(connection)) {
        reply_refusal(&reply, HTTP_TOO_LARGE,
                      "no route takes a body; send the request without one");
        return send_reply(connection, &reply);
    }
    if (!*has_begun || *piece_size) {
        *has_begun = self;
        *piece_size = 0;
        return MHD_YES;
    }
    http_request request = {
        verb,
        path,
        header(connection, "Host"),
        header(connection, "Origin"),
        .fetch_site = header(connection, "Sec-Fetch-Site"),
        .connection =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd};
    if (MHD_get_connection_values(connection, MHD_GET_ARGUMENT_KIND, add_parameter, &request) >
        HTTP_MAX_PARAMETERS)
        reply_refusal(&reply, HTTP_BAD_REQUEST, "there are too many parameters; give each once");
    else
        self->handle(self->user, &request, &reply);
    return send_reply(connection, &reply);
}

bool server_is_built(mote_error *err)
{
    (void)err;
    return true;
}

server *server_start(listener *socket, request_handler *handle, void *user, mote_error *err)
{
    server *self = allocate(1, sizeof *self, err);
    if (!self) {
        listener_close(socket);
        return NULL;
    }
    *self = (server){.handle = handle, .user = user};
    unsigned connections = MIN(network_connection_room(), MAX_CONNECTIONS);
    self->daemon =
        MHD_start_daemon(MHD_USE_THREAD_PER_CONNECTION | MHD_USE_INTERNAL_POLLING_THREAD |
                             MHD_USE_AUTO | MHD_USE_ITC,
                         0, NULL, NULL, receive, self, MHD_OPTION_LISTEN_SOCKET, socket->descriptor,
                         MHD_OPTION_CONNECTION_LIMIT, connections, MHD_OPTION_CONNECTION_TIMEOUT,
                         (unsigned)IDLE_SECONDS, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
                         (size_t)CONNECTION_BYTES, MHD_OPTION_END);
    if (self->daemon)
        return self;
    free(self);
    error_set(err, MOTE_ERROR_DATA,
              "the viewer's server cannot start; raise the limits on files and processes (ulimit)");
    return NULL;
}

void server_stop(server **handle)
{
    if (*handle)
        MHD_stop_daemon((*handle)->daemon);
    free(*handle);
    *handle = NULL;
}

#else

bool server_is_built(mote_error *err)
{
    return FAIL_USAGE(err, "this mote was built without the viewer; install libmicrohttpd "
                           "(libmicrohttpd-dev in Debian), and configure and build it again");
}

server *server_start(listener *socket, request_handler *handle, void *user, mote_error *err)
{
    (void)handle, (void)user;
    listener_close(socket);
    server_is_built(err);
    return NULL;
}

void server_stop(server **handle)
{
    (void)handle;
}

#endif
