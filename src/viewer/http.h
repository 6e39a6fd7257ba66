/* HTTP requests and replies, independent of the server library. */
#ifndef MOTE_VIEWER_HTTP_H
#define MOTE_VIEWER_HTTP_H

#include "base/text.h"

#include <jansson.h>

enum {
    HTTP_OK = 200,
    HTTP_ACCEPTED = 202,
    HTTP_NO_CONTENT = 204,
    HTTP_BAD_REQUEST = 400,
    HTTP_FORBIDDEN = 403,
    HTTP_NOT_FOUND = 404,
    HTTP_WRONG_METHOD = 405,
    HTTP_CONFLICT = 409,
    HTTP_TOO_LARGE = 413,
    HTTP_TOO_MANY = 429,
    HTTP_FAILED = 500,
    HTTP_UNAVAILABLE = 503,

    HTTP_MAX_PARAMETERS = 16,
    HTTP_MAX_HEADERS = 2,
};

typedef struct http_parameter {
    const char *name, *value;
} http_parameter;

/* Headers that were not sent are NULL. */
typedef struct http_request {
    const char *method, *path;
    const char *host, *origin, *fetch_site;
    http_parameter parameters[HTTP_MAX_PARAMETERS];
    size_t parameter_count;
    int connection; /* its socket, which stays open until the request is answered */
} http_request;

/* A body too large to hold. `close` is called once, when it has been sent or given up. */
typedef struct http_stream {
    uint64_t size;
    bool (*read)(void *user, uint64_t offset, void *data, size_t size);
    void (*close)(void *user);
    void *user;
} http_stream;

typedef struct http_header {
    const char *name;
    char value[96];
} http_header;

/* A zeroed one is ready to be filled. The server frees the body. */
typedef struct http_reply {
    unsigned status;
    const char *type;
    text_buffer body;
    http_stream stream; /* in place of the body, if it can be read */
    http_header headers[HTTP_MAX_HEADERS];
    size_t header_count;
} http_reply;

/* The last value given, or NULL. */
const char *http_parameter_value(const http_request *request, const char *name);

void reply_header(http_reply *reply, const char *name, const char *format, ...) PRINTF_LIKE(3);
/* A line of plain text that gives the cause and the remedy. It returns false. */
bool reply_refusal(http_reply *reply, unsigned status, const char *message);
/* The same, with the status that suits the error. */
bool reply_error(http_reply *reply, const mote_error *err);
/* Consumes the value. NULL stands for a failure to build it. */
void reply_json(http_reply *reply, json_t *value);

#endif
