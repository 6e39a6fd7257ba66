/* The options of an output that is a web page. */
#ifndef MOTE_EXPORT_PAGE_OUTPUT_H
#define MOTE_EXPORT_PAGE_OUTPUT_H

#include "export/web_page.h"
#include "film/trajectory.h"
#include "model/options.h"
#include "run/scene.h"

extern const option title_option, page_background_option, viewpoint_option, page_cameras_option;

#define PAGE_OPTIONS &title_option, &page_background_option, &viewpoint_option, &page_cameras_option

/* It must not move once planned. */
typedef struct page_output {
    bool is_wanted;
    web_page page;
    bool has_background;
    trajectory path;
    file_path default_title;
} page_output;

/* If no page is wanted, it refuses these options. Free the plan either way. */
bool page_output_plan(page_output *plan, const arguments *args, const char *format,
                      const mote_log *log, mote_error *err);
void page_output_free(page_output *plan);

/* Gives the crop that was saved with the path, if there is one. */
bool page_output_crop(const page_output *plan, edit *crop);
/* Takes a trained model's view and background, where the options give none. */
void page_output_follow_model(page_output *plan, const device_scene *scene, int64_t step);

#endif
