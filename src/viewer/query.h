/* The parameters of a request, as docs/viewer.md lists them. */
#ifndef MOTE_VIEWER_QUERY_H
#define MOTE_VIEWER_QUERY_H

#include "export/web_page.h"
#include "methods/method.h"
#include "viewer/http.h"

enum {
    FRAME_MAX_SIDE = 4096,
    FRAME_MAX_PIXELS = 3840 * 2160,
    MAX_KEYFRAMES = 100, /* which fit in a request's line */
};

typedef enum frame_mode {
    FRAME_COLOUR,
    FRAME_DEPTH,
    FRAME_ALPHA,
    FRAME_NORMAL,
    FRAME_LEVEL,
} frame_mode;

typedef struct frame_request {
    camera cam; /* its size is always set; the rest only as these two say */
    bool has_pose, has_focal_lengths;
    frame_mode mode;
    bool has_crop, has_background;
    crop_box crop;
    colour background;
    int64_t quality;
    int64_t median;    /* 1 for the median depth of splats, in place of the mean */
    int64_t max_level; /* negative for all */
    int64_t client;    /* zero for none */
} frame_request;

/* `known` holds the names that a route takes, between spaces. */
bool query_check_names(const http_request *request, const char *known, mote_error *err);
/* Leaves *value alone when the parameter was not given. */
bool query_integer(const http_request *request, const char *name, int64_t least, int64_t most,
                   int64_t *value, mote_error *err);

#define FRAME_PARAMETERS \
    " width height pose fov lens mode max_level crop background quality median client "

bool query_frame(const http_request *request, frame_request *wanted, mote_error *err);

/* It points into the request, and must not move. An edit that was not asked for has no text. */
typedef struct download_request {
    const char *ending; /* NULL for the usual format */
    edit crop, up, scale;
    level_choice levels;
    web_page page; /* without the usual view; its title may be NULL */
    bool has_background;
    camera keyframes[MAX_KEYFRAMES];
} download_request;

#define DOWNLOAD_PARAMETERS \
    " format crop up scale max_level title background viewpoint keyframes seconds cycle "

bool query_download(const http_request *request, download_request *wanted, mote_error *err);

#endif
