/* One HTML file that holds splats and draws them; see docs/web-page.md. */
#ifndef MOTE_EXPORT_WEB_PAGE_H
#define MOTE_EXPORT_WEB_PAGE_H

#include "edit/editor.h"
#include "geometry/camera.h"
#include "ops/planes.h"

/* Far beyond any scene, and small enough for a float to hold its square. */
#define PAGE_LARGEST_NUMBER 1e15
/* Of a field of view. */
#define PAGE_MIN_DEGREES 0.01
#define PAGE_MAX_DEGREES 179

typedef struct opening_view {
    vec3 eye, focus;
    double field_of_view; /* across the picture's shorter side, in radians; zero for no view */
} opening_view;

/* The eye, the focus and degrees. `what` is the option or parameter that was given the text. */
bool opening_view_parse(const char *text, const char *what, opening_view *view, mote_error *err);

/* The camera passes through them at equal intervals. With fewer than two, nothing is played. */
typedef struct keyframe_path {
    const camera *keyframes;
    size_t count;
    double seconds;
    bool is_cycle;
} keyframe_path;

/* Positions are those of the splats before any edit. */
typedef struct web_page {
    const char *title;
    colour background;
    keyframe_path path;
    /* It opens at the first there is of: the chosen view, the path's start, and the usual view. */
    opening_view chosen_view, usual_view;
} web_page;

/* A NULL format goes by the file's ending. */
bool names_web_page(const char *file, const char *format);

/* As splat_source_save_edited(), with the options of a SOG. */
bool web_page_save(const web_page *page, const splat_source *inputs, size_t count,
                   const edit *edits, size_t edit_count, const char *file,
                   const splat_write_options *options, mote_error *err);

#endif
