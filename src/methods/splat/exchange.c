/* Splats between the device, the host and model files. */
#include "base/alloc.h"
#include "base/number.h"
#include "edit/editor.h"
#include "edit/framing.h"
#include "edit/levelling.h"
#include "edit/transform.h"
#include "formats/splats/read.h"
#include "methods/origin.h"
#include "methods/splat/splat.h"

#include <math.h>

enum {
    ATTRIBUTES = 5
};

typedef struct attribute {
    buffer *on_device;
    float *on_host;
    uint64_t row_bytes;
} attribute;

static void list_attributes(splat_model *model, const splat_cloud *cloud, attribute *list)
{
    list[0] = (attribute){&model->means.values, cloud->means, 3 * sizeof(float)};
    list[1] = (attribute){&model->scales.values, cloud->scales, 3 * sizeof(float)};
    list[2] = (attribute){&model->rotations.values, cloud->rotations, 4 * sizeof(float)};
    list[3] = (attribute){&model->opacities.values, cloud->opacities, sizeof(float)};
    list[4] =
        (attribute){&model->sh.values, cloud->sh, 3 * sizeof(float) * splat_coefficients(model)};
}

bool splat_upload(splat_model *model, const splat_cloud *cloud, mote_error *err)
{
    attribute list[ATTRIBUTES];
    list_attributes(model, cloud, list);
    state_allocate(&model->host->registry, cloud->header.count);
    for (size_t i = 0; i < ATTRIBUTES; i++)
        buffer_send(model->host->dev, list[i].on_device, 0, list[i].on_host,
                    cloud->header.count * list[i].row_bytes);
    return device_wait(model->host->dev, err);
}

static vec3 recorded_origin(const splat_model *model)
{
    return origin_for_export(model->host->origin, model->scene_radius);
}

/* Into a part of the model's own degree. */
static bool download(splat_model *model, uint32_t first, splat_cloud *part, mote_error *err)
{
    attribute list[ATTRIBUTES];
    list_attributes(model, part, list);
    for (size_t i = 0; i < ATTRIBUTES; i++)
        TRY(buffer_read(model->host->dev, list[i].on_device, first * list[i].row_bytes,
                        list[i].on_host, part->header.count * list[i].row_bytes, err));
    return splat_transform_apply(&(splat_transform){.similarity = similarity_of_scale(1)},
                                 model->host->origin, recorded_origin(model), part, err);
}

static bool fetch_from_device(void *user, uint32_t first, splat_cloud *part, mote_error *err)
{
    splat_model *model = user;
    size_t stored = splat_coefficients(model);
    size_t wanted = sh_coefficient_count(part->header.sh_degree);
    if (wanted == stored)
        return download(model, first, part, err);
    size_t channels = (size_t)3 * part->header.count;
    splat_cloud whole = *part;
    whole.sh = allocate(channels, stored * sizeof(float), err);
    bool ok = whole.sh && download(model, first, &whole, err);
    for (size_t i = 0; ok && i < channels; i++)
        for (size_t term = 0; term < wanted; term++)
            part->sh[i * wanted + term] = term < stored ? whole.sh[i * stored + term] : 0;
    free(whole.sh);
    return ok;
}

static splat_source source_of(splat_model *model)
{
    splat_header header = {.count = model->host->registry.rows,
                           .sh_degree = (uint32_t)model->settings.sh_degree,
                           .up = up_for_export(model->up),
                           .near_plane = model->near_plane,
                           .antialiasing_filter = splat_antialiasing_filter(model),
                           .origin = recorded_origin(model),
                           .epsg = model->epsg};
    return (splat_source){"the model", header, fetch_from_device, model};
}

bool splat_offer(void *self, const level_choice *levels, splat_source *splats, mote_error *err)
{
    (void)levels, (void)err;
    *splats = source_of(self);
    return true;
}

bool splat_describe(const splat_header *header, const char *name, assignment_list *settings,
                    mote_error *err)
{
    return assignments_add(settings, BASE_STEP, SETTING_NAME(splat, sh_degree),
                           format_integer(header->sh_degree).text, name, err) &&
           assignments_add(settings, BASE_STEP, SETTING_NAME(splat, rasterize_mode),
                           splat_mode_name(header), name, err) &&
           (header->antialiasing_filter == 0 ||
            assignments_add(settings, BASE_STEP, SETTING_NAME(splat, filter_size),
                            format_float(header->antialiasing_filter).text, name, err));
}

bool splat_describe_file(const char *file, uint64_t *size, assignment_list *settings,
                         mote_error *err)
{
    splat_header header;
    TRY(splat_file_probe(file, &header, err));
    *size = header.count;
    return splat_describe(&header, file, settings, err);
}

/* A dome that edits have left with holes stays as it is, among the other splats. */
static bool adopt_sky(sky_model *sky, splat_cloud *cloud, mote_error *err)
{
    sky_free(sky);
    if (cloud->header.sky.radius == 0)
        return true;
    splat_source splats = splat_source_of_cloud("the model", cloud);
    bool is_whole;
    TRY(sky_create(sky, err) && sky_dome_read(&splats, sky->map, &is_whole, err));
    if (is_whole)
        sky_dome_remove(cloud);
    else
        sky_free(sky);
    return true;
}

static bool adopt(splat_model *model, splat_cloud *cloud, viewpoint *view, mote_error *err)
{
    const splat_header *header = &cloud->header;
    framing found;
    TRY(adopt_sky(&model->host->imaging.sky, cloud, err) && frame_subject(cloud, &found, err));
    *view = (viewpoint){found.eye, found.focus, found.up};
    model->host->origin = header->origin;
    model->sh_degree_in_use = header->sh_degree;
    model->up = header->up;
    model->epsg = header->epsg;
    model->host->place = header->place;
    model->host->imaging.drift = header->exposure_drift;
    model->host->imaging.lenses[0] =
        (lens_record){header->lens.zoom, .terms = {header->lens.terms[0], header->lens.terms[1]}};
    /* The usual plane would hide a model that is measured in a large unit. */
    double near_plane =
        fmin(DEFAULT_NEAR_PLANE, vec3_length(vec3_sub(found.eye, found.focus)) / 20);
    model->near_plane = header->near_plane > 0 ? header->near_plane : (float)near_plane;
    return splat_upload(model, cloud, err);
}

bool splat_import(splat_model *model, const char *name, splat_cloud *cloud, viewpoint *view,
                  mote_error *err)
{
    return (cloud->header.sh_degree == model->settings.sh_degree ||
            FAIL_USAGE(err, "%s has degree %u; leave splat.sh_degree unset", name,
                       cloud->header.sh_degree)) &&
           adopt(model, cloud, view, err);
}

bool splat_replace(splat_model *model, const splat_cloud *cloud, mote_error *err)
{
    splat_header header = cloud->header;
    if (header.sh_degree > model->settings.sh_degree)
        return FAIL_USAGE(err,
                          "the model holds harmonics up to degree %d, not %u; create a new one",
                          (int)model->settings.sh_degree, header.sh_degree);
    if (header.antialiasing_filter != splat_antialiasing_filter(model))
        return FAIL_USAGE(err, "the model's filter_size is %g, not %g; create a new one",
                          splat_antialiasing_filter(model), header.antialiasing_filter);
    header.sh_degree = (uint32_t)model->settings.sh_degree;
    splat_cloud own;
    TRY(splat_cloud_create(&own, &header, err));
    splat_cloud_copy(cloud, &own);
    bool ok = splat_transform_apply(&(splat_transform){.similarity = similarity_of_scale(1)},
                                    header.origin, model->host->origin, &own, err) &&
              splat_upload(model, &own, err);
    splat_cloud_free(&own);
    model->sh_degree_in_use = header.sh_degree;
    if (header.near_plane > 0)
        model->near_plane = header.near_plane;
    return ok;
}

bool splat_import_file(void *self, const char *file, viewpoint *view, mote_error *err)
{
    splat_model *model = self;
    splat_cloud cloud;
    TRY(splat_file_load(file, &(splat_read_options){.log = model->host->log}, SPLAT_MAX_SH_DEGREE,
                        &cloud, err));
    bool ok = splat_import(model, file, &cloud, view, err);
    splat_cloud_free(&cloud);
    return ok;
}

bool splat_align_to_dataset(void *self, const dataset *data, viewpoint *view, mote_error *err)
{
    splat_model *model = self;
    splat_source splats;
    splat_cloud cloud;
    TRY(method_offer_splats(model->host, &(level_choice){0}, &splats, err) &&
        splat_cloud_create(&cloud, &splats.header, err));
    bool is_turned;
    bool ok = splats.fetch(splats.user, 0, &cloud, err) &&
              levelling_undo(&cloud, splats.name, data, up_for_export(data->frame.up),
                             model->host->log, &is_turned, err) &&
              (!is_turned || adopt(model, &cloud, view, err));
    splat_cloud_free(&cloud);
    return ok;
}
