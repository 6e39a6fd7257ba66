#include "edit/levelling.h"

#include "base/alloc.h"
#include "edit/transform.h"
#include "formats/splats/packing.h"

enum {
    SPLAT_SAMPLES = 1 << 14,
    PHOTO_SAMPLES = 6,
};

/* How much better the rotated model must match the photos, in standard deviations of chance. */
#define MIN_GAIN 2.0

static const vec3 level_up = {0, -1, 0};

static bool chooses_coordinates(const edit *change)
{
    return change->kind == EDIT_LEVEL || change->kind == EDIT_LEVEL_TO ||
           change->kind == EDIT_ROTATE || change->kind == EDIT_ORIGIN ||
           (change->kind == EDIT_EPSG && change->count);
}

void levelling_append(const splat_header *header, splat_format format, edit *edits, size_t *count,
                      const mote_log *log)
{
    vec3 up = header->up;
    for (size_t i = 0; i < *count; i++) {
        if (chooses_coordinates(&edits[i]))
            return;
        up = edits[i].kind == EDIT_UP ? edits[i].vector : up;
    }
    if (format == SPLAT_FORMAT_PLY || header->epsg || vec3_is_zero(up) ||
        vec3_distance(up, level_up) == 0)
        return;
    announce(log, "levelling the model; --keep-coordinates leaves it in the dataset's");
    edits[(*count)++] = (edit){.kind = EDIT_LEVEL, .name = "level", .vector = level_up};
}

/* Sums over the colours of splats, and of the pixels that they fall on. */
typedef struct moments {
    double count, splat, pixel, splat_squared, pixel_squared, product;
} moments;

/* The correlation as a z-score: times the root of the number of samples. */
static double significance(const moments *sums)
{
    double covariance = sums->count * sums->product - sums->splat * sums->pixel;
    double variances = (sums->count * sums->splat_squared - sums->splat * sums->splat) *
                       (sums->count * sums->pixel_squared - sums->pixel * sums->pixel);
    return variances > 0 ? covariance * sqrt(sums->count / variances) : 0;
}

/* How well the splats' base colours correlate with the pixels that they project to. */
static double colour_match(const splat_cloud *cloud, const similarity *map, const camera *cam,
                           const image *photo)
{
    moments channels[3] = {0};
    size_t tried = MIN(cloud->header.count, SPLAT_SAMPLES), width = splat_sh_width(cloud);
    for (size_t i = 0; i < tried; i++) {
        size_t row = (uint64_t)i * cloud->header.count / tried;
        vec3 point = similarity_point(map, vec3_add(cloud->header.origin, cloud_mean(cloud, row)));
        if (!camera_sees(cam, point))
            continue;
        vec3 projected = camera_project(cam, point);
        size_t x = MIN((size_t)projected.x, photo->width - 1),
               y = MIN((size_t)projected.y, photo->height - 1);
        const uint8_t *rgba = photo->pixels + 4 * (y * photo->width + x);
        for (size_t c = 0; c < 3; c++) {
            double splat =
                sample_clamped(0.5F + SH_CONSTANT_BASIS * cloud->sh[row * width + c * width / 3]);
            double pixel = rgba[c] * rgba[3];
            moments *sums = &channels[c];
            *sums = (moments){sums->count + 1,
                              sums->splat + splat,
                              sums->pixel + pixel,
                              sums->splat_squared + splat * splat,
                              sums->pixel_squared + pixel * pixel,
                              sums->product + splat * pixel};
        }
    }
    return (significance(&channels[0]) + significance(&channels[1]) + significance(&channels[2])) /
           3;
}

static similarity turn_back_to(vec3 up)
{
    return similarity_inverse_rotation(similarity_between(vec3_unit(up), level_up));
}

/*
 * Finds the up that the cloud was levelled from, or level_up if it was not. It is decided from the
 * photos, because some formats cannot record that a model was levelled, and none from where.
 */
static bool find_former_up(const splat_cloud *cloud, const dataset *data, vec3 *up, mote_error *err)
{
    /* The run may have had an axis as its data.up. */
    const vec3 ups[] = {*up, {1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 0, -1}};
    size_t candidates = vec3_is_zero(cloud->header.up) ? 1 : COUNT_OF(ups);
    double gains[COUNT_OF(ups)] = {0};
    similarity identity = similarity_of_scale(1);
    size_t training = data->view_count - data->held_out_count;
    size_t wanted = MIN(training, PHOTO_SAMPLES), tried = 0;
    for (size_t i = 0, passed = 0; i < data->view_count; i++) {
        if (data->views[i].held_out || passed++ * wanted < tried * training)
            continue;
        image photo;
        TRY(dataset_load_photo(data, i, &photo, err));
        const camera *cam = &data->views[i].camera;
        double as_it_is = colour_match(cloud, &identity, cam, &photo);
        for (size_t k = 0; k < candidates; k++) {
            similarity turn = turn_back_to(ups[k]);
            gains[k] += colour_match(cloud, &turn, cam, &photo) - as_it_is;
        }
        image_free(&photo);
        tried++;
    }
    /* Another axis must beat the dataset's own up by as much as that must beat no turn. */
    double margin = MIN_GAIN * sqrt((double)tried), best = fmax(gains[0], 0) + margin;
    *up = gains[0] > margin ? ups[0] : level_up;
    for (size_t k = 1; k < candidates; k++) {
        if (gains[k] > best) {
            best = gains[k];
            *up = ups[k];
        }
    }
    return true;
}

bool levelling_undo(splat_cloud *cloud, const char *name, const dataset *data, vec3 up,
                    const mote_log *log, bool *is_turned, mote_error *err)
{
    splat_header *header = &cloud->header;
    similarity turn = turn_back_to(up);
    *is_turned = false;
    if (vec3_is_zero(header->up) ? !similarity_rotates(&turn)
                                 : vec3_distance(header->up, level_up) > 1e-6)
        return true;
    TRY(find_former_up(cloud, data, &up, err));
    turn = turn_back_to(up);
    *is_turned = similarity_rotates(&turn);
    if (!*is_turned)
        return true;
    announce(log, "%s has been levelled; turning it back into the dataset's coordinates", name);
    splat_transform move;
    splat_transform_prepare(&move, &turn);
    vec3 old_origin = header->origin;
    header->origin = similarity_point(&turn, old_origin);
    header->sky.centre = similarity_point(&turn, header->sky.centre);
    header->place = placement_moved(header->place, &turn);
    header->up = up;
    return splat_transform_apply(&move, old_origin, header->origin, cloud, err);
}
