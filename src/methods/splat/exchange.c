/* Splats between the device, the host and model files. */
#include "base/alloc.h"
#include "base/file.h"
#include "base/number.h"
#include "methods/splat/splat.h"

#include <math.h>
#include <string.h>
#include <strings.h>

/* gsplat's, for a file that names none. */
#define DEFAULT_NEAR_PLANE 0.01F

enum {
    ATTRIBUTES = 5,
    FRAMING_SAMPLES = 4096,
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

static bool download(void *user, uint32_t first, splat_cloud *part, mote_error *err)
{
    splat_model *model = user;
    attribute list[ATTRIBUTES];
    list_attributes(model, part, list);
    for (size_t i = 0; i < ATTRIBUTES; i++)
        TRY(buffer_read(model->host->dev, list[i].on_device, first * list[i].row_bytes,
                        list[i].on_host, part->header.count * list[i].row_bytes, err));
    return true;
}

bool splat_export_file(void *self, const char *file, const char *format, mote_error *err)
{
    splat_model *model = self;
    if (format && strcasecmp(format, "ply") != 0)
        return FAIL_USAGE(err, "splats cannot be written as \"%s\"; use the format ply", format);
    if (!format && (!path_has_ending(file, ".ply") || path_has_ending(file, ".compressed.ply")))
        return FAIL_USAGE(err,
                          "the ending of %s names no format that mote writes; end it in .ply, or "
                          "pass --format ply",
                          file);
    splat_header header = {.count = model->host->registry.rows,
                           .sh_degree = (uint32_t)model->settings.sh_degree,
                           .up = model->up,
                           .near_plane = model->near_plane,
                           .is_antialiased = splat_is_antialiased(model)};
    return splat_file_write(file, &header, download, model, err);
}

bool splat_recognises_file(const char *file)
{
    /* The ending counts too, so that a damaged PLY is diagnosed by its reader. */
    char magic[3];
    input_file input;
    mote_error ignored;
    bool has_magic = input_open(&input, file, &ignored) &&
                     input_read(&input, 0, magic, sizeof magic, &ignored) &&
                     memcmp(magic, "ply", sizeof magic) == 0;
    input_close(&input);
    return has_magic || path_has_ending(file, ".ply");
}

bool splat_describe_file(const char *file, uint64_t *size, assignment_list *settings,
                         mote_error *err)
{
    splat_header header;
    TRY(splat_file_probe(file, &header, err));
    *size = header.count;
    return assignments_add(settings, BASE_STEP, "splat.sh_degree",
                           format_integer(header.sh_degree).text, file, err) &&
           assignments_add(settings, BASE_STEP, "splat.rasterize_mode",
                           header.is_antialiased ? "antialiased" : "classic", file, err);
}

static int compare_doubles(const void *a, const void *b)
{
    double x = *(const double *)a;
    double y = *(const double *)b;
    return (x > y) - (x < y);
}

static double quantile(double *values, size_t count, double share)
{
    qsort(values, count, sizeof *values, compare_doubles);
    return count ? values[(size_t)(share * (double)count)] : 0;
}

static size_t sample_means(const splat_cloud *cloud, vec3 *samples)
{
    size_t count = 0;
    size_t stride = divide_up(cloud->header.count, FRAMING_SAMPLES);
    for (size_t i = 0; i < cloud->header.count; i += stride) {
        const float *mean = cloud->means + 3 * i;
        samples[count] = (vec3){mean[0], mean[1], mean[2]};
        count += isfinite(vec3_length(samples[count])) != 0;
    }
    return count;
}

/* Frames the bulk of the splats: medians ignore the far ones that stand in for a background. */
static viewpoint frame_subject(const splat_cloud *cloud)
{
    vec3 samples[FRAMING_SAMPLES];
    double values[FRAMING_SAMPLES];
    size_t count = sample_means(cloud, samples);
    static const vec3 axes[] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
    viewpoint view = {.up =
                          vec3_length(cloud->header.up) > 0 ? cloud->header.up : (vec3){0, -1, 0}};
    for (size_t axis = 0; axis < 3; axis++) {
        for (size_t i = 0; i < count; i++)
            values[i] = vec3_dot(samples[i], axes[axis]);
        view.focus = vec3_add(view.focus, vec3_scale(axes[axis], quantile(values, count, 0.5)));
    }
    for (size_t i = 0; i < count; i++)
        values[i] = vec3_length(vec3_sub(samples[i], view.focus));
    /* The first suits a lone object; the second, a dense subject in wide surroundings. */
    double whole = 3.5 * quantile(values, count, 0.6);
    double core = 5 * quantile(values, count, 0.15);
    double distance = core > 0 ? MIN(whole, core) : 1;
    vec3 level = vec3_unit(vec3_cross(view.up, axes[fabs(view.up.x) > 0.9]));
    view.eye = vec3_add(view.focus,
                        vec3_scale(vec3_unit(vec3_add(level, vec3_scale(view.up, 0.6))), distance));
    return view;
}

bool splat_import_file(void *self, const char *file, viewpoint *view, mote_error *err)
{
    splat_model *model = self;
    splat_cloud cloud;
    TRY(splat_file_read(file, &cloud, err));
    model->sh_degree_in_use = cloud.header.sh_degree;
    model->up = cloud.header.up;
    model->near_plane = cloud.header.near_plane > 0 ? cloud.header.near_plane : DEFAULT_NEAR_PLANE;
    *view = frame_subject(&cloud);
    bool ok = (cloud.header.sh_degree == model->settings.sh_degree ||
               FAIL_USAGE(err, "%s has degree %u; leave splat.sh_degree unset", file,
                          cloud.header.sh_degree)) &&
              splat_upload(model, &cloud, err);
    splat_cloud_free(&cloud);
    return ok;
}
