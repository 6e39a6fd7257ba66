#include "viewer/download.h"

#include "base/alloc.h"
#include "edit/editor.h"
#include "edit/levelling.h"
#include "run/config.h"
#include "run/export.h"
#include "run/surface.h"

#include <string.h>

enum {
    MAX_EDITS = 6
};

/* These two lists follow a method's own files. */
static const download_format splat_formats[] = {
    {"ply", DOWNLOAD_SPLATS},         {"compressed.ply", DOWNLOAD_SPLATS},
    {"spz", DOWNLOAD_SPLATS},         {"splat", DOWNLOAD_SPLATS},
    {"glb", DOWNLOAD_SPLATS},
#ifdef HAVE_WEBP
    {"sog", DOWNLOAD_SPLATS},         {"html", DOWNLOAD_PAGE},
#endif
    {"mesh.glb", DOWNLOAD_SURFACE},   {"mesh.ply", DOWNLOAD_SURFACE},
    {"obj", DOWNLOAD_SURFACE},        {"stl", DOWNLOAD_SURFACE},
    {"points.ply", DOWNLOAD_SURFACE},
};

static const download_format field_formats[] = {
    {"glb", DOWNLOAD_SURFACE}, {"ply", DOWNLOAD_SURFACE},        {"obj", DOWNLOAD_SURFACE},
    {"stl", DOWNLOAD_SURFACE}, {"points.ply", DOWNLOAD_SURFACE},
};

download_format download_format_at(const device_scene *scene, size_t index)
{
    const method_type *method = scene->method;
    if (method->own_format && index-- == 0)
        return (download_format){strchr(method->model_file, '.') + 1, DOWNLOAD_OWN_FILE};
    if (method->authors_format && index-- == 0)
        return (download_format){method->authors_format, DOWNLOAD_OWN_FILE};
    if (method->offer_splats)
        return index < COUNT_OF(splat_formats) ? splat_formats[index] : (download_format){0};
    return index < COUNT_OF(field_formats) ? field_formats[index] : (download_format){0};
}

bool download_format_find(const device_scene *scene, const char *ending, download_format *format,
                          mote_error *err)
{
    for (size_t i = 0; (*format = download_format_at(scene, i)).ending; i++)
        if (!ending || strcmp(format->ending, ending) == 0)
            return true;
    return FAIL_USAGE(err, "there is no format \"%s\"; /scene lists them", ending);
}

static bool write_own_file(const viewed_scene *shown, const download_request *wanted,
                           const char *ending, const char *file, mote_error *err)
{
    if (wanted->crop.text || wanted->up.text || wanted->scale.text || wanted->levels.count)
        return FAIL_USAGE(err,
                          "a .%s file holds the whole model, with no crop, up, scale or finest "
                          "level; choose another format",
                          ending);
    return method_export(&shown->scene->host, file, NULL, err);
}

/* A splat file keeps its coordinates, as in "mote convert". */
static bool is_levelled_unasked(const viewed_scene *shown)
{
    return shown->step != BASE_STEP || shown->scene->method->own_format;
}

/* The same edits, in the same order, as the command that the page offers. */
static size_t list_edits(const viewed_scene *shown, const download_request *wanted,
                         edit edits[MAX_EDITS])
{
    size_t count = 0;
    if (wanted->crop.text)
        edits[count++] = wanted->crop;
    /* A cropped frame has no sky, however large its box. */
    if (wanted->crop.text || shown->scene->hides_sky)
        edits[count++] = (edit){EDIT_NO_SKY, .name = "no-sky", .text = ""};
    if (wanted->up.text)
        edits[count++] = wanted->up;
    if (wanted->up.text || !vec3_is_zero(shown->turned_back_to))
        edits[count++] = (edit){EDIT_LEVEL, .name = "level", .vector = {0, -1, 0}};
    if (wanted->scale.text)
        edits[count++] = wanted->scale;
    return count;
}

typedef struct watched_splats {
    splat_source all;
    download_watcher watcher;
} watched_splats;

/* The number of passes is the format's affair, so there is no telling how far the work is. */
static bool fetch_watched(void *user, uint32_t first, splat_cloud *part, mote_error *err)
{
    const watched_splats *self = user;
    return self->watcher.report(self->watcher.user, NAN, err) &&
           self->all.fetch(self->all.user, first, part, err);
}

static web_page page_for(const viewed_scene *shown, const download_request *wanted)
{
    const device_scene *scene = shown->scene;
    web_page page = wanted->page;
    page.usual_view =
        (opening_view){shown->first_eye, scene->viewpoint.focus, scene->field_of_view};
    if (!page.title)
        page.title = "Scene";
    if (!wanted->has_background)
        page.background = run_config_background(&scene->cfg, shown->step);
    return page;
}

static bool write_splats(const viewed_scene *shown, const download_request *wanted,
                         download_watcher watcher, const char *file, mote_error *err)
{
    device_scene *scene = shown->scene;
    splat_write_options options = {0};
    watched_splats watched = {.watcher = watcher};
    bool is_page = names_web_page(file, NULL);
    TRY(splat_format_choose(file, is_page ? "sog" : NULL, &options.format, err) &&
        export_offer_splats(scene, shown->step, &wanted->levels, options.format, &watched.all,
                            err));
    splat_source splats = {watched.all.name, watched.all.header, fetch_watched, &watched};
    edit edits[MAX_EDITS];
    size_t count = list_edits(shown, wanted, edits);
    if (is_levelled_unasked(shown))
        levelling_append(&splats.header, options.format, edits, &count, NULL);
    web_page page = page_for(shown, wanted);
    return is_page ? web_page_save(&page, &splats, 1, edits, count, file, &options, err)
                   : splat_source_save_edited(&splats, 1, edits, count, file, &options, err);
}

/* A download is one file, so only a GLB has a texture. */
static bool write_surface(const viewed_scene *shown, const download_request *wanted,
                          download_watcher watcher, const char *file, mote_error *err)
{
    if (wanted->levels.count)
        return FAIL_USAGE(err, "a surface is made from all levels; leave out the finest level");
    edit edits[MAX_EDITS];
    surface_options options = {.edits = edits, .edit_count = list_edits(shown, wanted, edits)};
    scene_surface subject = {.scene = shown->scene,
                             .step = shown->step,
                             .data = shown->data->set,
                             .is_levelled = is_levelled_unasked(shown),
                             .report = watcher.report,
                             .user = watcher.user};
    TRY(surface_format_choose(file, NULL, &options.format, err));
    options.is_textured = options.format == MESH_FORMAT_GLB;
    return scene_export_surface(&subject, options, file, err);
}

/* A mesh is made from pictures that may be larger than those which training has room for. */
static void free_scratch_for(const viewed_scene *shown, download_kind kind)
{
    if (shown->is_training && kind == DOWNLOAD_SURFACE)
        shown->scene->method->free_scratch(shown->scene->model);
}

bool download_write(const viewed_scene *shown, const download_request *wanted,
                    download_format format, download_watcher watcher, const char *file,
                    mote_error *err)
{
    device_scene *scene = shown->scene;
    TRY(scene_check_levels(scene, wanted->levels, err) && watcher.report(watcher.user, NAN, err));
    free_scratch_for(shown, format.kind);
    bool ok = format.kind == DOWNLOAD_OWN_FILE
                  ? write_own_file(shown, wanted, format.ending, file, err)
              : format.kind == DOWNLOAD_SURFACE ? write_surface(shown, wanted, watcher, file, err)
                                                : write_splats(shown, wanted, watcher, file, err);
    free_scratch_for(shown, format.kind);
    if (scene->method->free_caches)
        scene->method->free_caches(scene->model);
    return ok;
}
