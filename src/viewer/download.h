/* The model as the page shows it, written to a file. */
#ifndef MOTE_VIEWER_DOWNLOAD_H
#define MOTE_VIEWER_DOWNLOAD_H

#include "viewer/query.h"
#include "viewer/tasks.h"

typedef enum download_kind {
    DOWNLOAD_OWN_FILE, /* the whole model, as it takes no edits */
    DOWNLOAD_SPLATS,
    DOWNLOAD_PAGE,
    DOWNLOAD_SURFACE,
} download_kind;

typedef struct download_format {
    const char *ending; /* without its first dot */
    download_kind kind;
} download_format;

/* The formats that a scene offers, the usual one first. After the last, the ending is NULL. */
download_format download_format_at(const device_scene *scene, size_t index);
/* NULL for an ending asks for the usual one. */
bool download_format_find(const device_scene *scene, const char *ending, download_format *format,
                          mote_error *err);

/* Told often how far the work is, from 0 to 1 or NaN. It cancels by failing. */
typedef struct download_watcher {
    bool (*report)(void *user, double share, mote_error *err);
    void *user;
} download_watcher;

/* Whatever the format cannot honour is refused, so that no file holds more than was shown. */
bool download_write(const viewed_scene *shown, const download_request *wanted,
                    download_format format, download_watcher watcher, const char *file,
                    mote_error *err);

#endif
