/*
 * Access control. Other users and any web page can send requests to the port, and must get nothing.
 */
#ifndef MOTE_VIEWER_ACCESS_H
#define MOTE_VIEWER_ACCESS_H

#include "viewer/http.h"
#include "viewer/viewer.h"

#define DEFAULT_ADDRESS "127.0.0.1"

enum {
    HOST_NAME_SIZE = 256,
};

typedef struct access_rules {
    char token[2 * TOKEN_BYTES + 1]; /* the first part of every path */
    char machine[HOST_NAME_SIZE];
    bool is_local; /* it listens on the default address */
} access_rules;

bool access_rules_create(access_rules *rules, const char *address, mote_error *err);

/* Strips the token from the request's path, or else fills the reply with a refusal. */
bool access_check(const access_rules *rules, http_request *request, http_reply *reply);

#endif
