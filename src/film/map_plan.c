#include "film/map_plan.h"

#include "base/alloc.h"
#include "geometry/quantile.h"
#include "geometry/utm.h"

#define FAINT_LOGIT (-4.0F)
/* This share of the splats at each end of an axis may be strays. */
#define STRAY_SHARE 0.001
/* Tukey's fences, in interquartile ranges. A distant background lies outside them. */
#define FENCE 1.5
/* Around the centres, as a share of the longer side, for the splats' own width. */
#define MARGIN 0.02
/* Training leaves the typical splat about this many of its photos' pixels in size. */
#define PIXELS_IN_A_SPLAT 3.0
/* Within this cosine, a view is along the vertical. */
#define VERTICAL 0.99999

enum {
    MOST_SPLATS_MEASURED = 1 << 20,
    MOST_SAMPLES = 8,
    LARGEST_DRAWING = 2048,
    USUAL_TILE = 512,
    LONGEST_SIDE = 1 << 20,
};

/* The frame. */

/* The rotation from the model's axes to those of a viewer on a side, whose right is `right`. */
static similarity viewer_axes(vec3 side, vec3 right)
{
    right = vec3_unit(vec3_reject(right, side));
    return similarity_inverse_rotation(
        similarity_of_axes(right, vec3_cross(side, right), side, 1, (vec3){0}));
}

/* Along the vertical, x is to the right if it can be. Otherwise the picture is upright. */
static similarity view_from(vec3 side, vec3 up)
{
    if (fabs(vec3_dot(side, up)) < VERTICAL)
        return viewer_axes(side, vec3_cross(up, side));
    return viewer_axes(side, vec3_axis(fabs(side.x) > 0.9));
}

/* Over a site, a conformal projection is a turn and a scale, to a centimetre in a kilometre. */
static void project_to_utm(map_frame *frame, const georeference *tangent_plane)
{
    const double step = 100;
    geodetic_position origin = georeference_position(tangent_plane, (vec3){0});
    frame->epsg = utm_zone_of(origin);
    frame->offset = utm_project(frame->epsg, origin);
    vec3 east =
        vec3_sub(utm_project(frame->epsg, georeference_position(tangent_plane, (vec3){step, 0, 0})),
                 frame->offset);
    frame->grid_scale = hypot(east.x, east.y) / step;
    frame->to_local = similarity_then(
        frame->to_local, similarity_of_rotation(vec3_axis(2), atan2(east.y, east.x) * 180 / M_PI));
}

static map_frame frame_from_above(const splat_header *header)
{
    const georeference *earth = &header->place.frame;
    vec3 up = vec3_is_zero(header->up) ? (vec3){0, -1, 0} : vec3_unit(header->up);
    if (header->epsg)
        return (map_frame){similarity_of_scale(1), 1, .epsg = header->epsg};
    if (!placement_is_known(&header->place))
        return (map_frame){view_from(up, up), 1, .epsg = 0};
    map_frame frame = {placement_to_frame(&header->place), 1, earth->offset, .epsg = earth->epsg};
    if (earth->kind == GEOREFERENCE_TOPOCENTRIC)
        project_to_utm(&frame, earth);
    return frame;
}

/* A view from any other side keeps the map's unit of length, but is no longer on the map. */
static map_frame choose_frame(const splat_header *header, const map_wishes *wishes)
{
    map_frame above = frame_from_above(header);
    vec3 up = vec3_axis(2);
    vec3 side = wishes->is_compass_side ? wishes->side
                                        : similarity_direction(&above.to_local, wishes->side);
    if (vec3_is_zero(side) || side.z > 1 - 1e-12)
        return above;
    map_frame frame = {similarity_then(above.to_local, view_from(side, up)), 1,
                       .is_upright = fabs(side.z) < VERTICAL};
    if (fabs(side.z) < 1e-12)
        frame.offset.y = above.offset.z;
    return frame;
}

/* The bounds. */

typedef struct splat_survey {
    const map_frame *frame;
    const splat_header *header;
    crop_slabs crop;
    uint32_t stride, count;
    float (*items)[4]; /* a centre's local offset from the model's origin, and a log size */
} splat_survey;

static bool is_in_slabs(const crop_slabs *slabs, vec3 point)
{
    for (size_t i = 0; i < 3; i++) {
        double along = vec3_dot((vec3){slabs->x[i], slabs->y[i], slabs->z[i]}, point);
        TRY(along >= slabs->low[i] && along <= slabs->high[i]);
    }
    return true;
}

static void survey_part(void *user, uint32_t first, const splat_cloud *part)
{
    splat_survey *survey = user;
    for (size_t row = round_up(first, survey->stride) - first; row < part->header.count;
         row += survey->stride) {
        vec3 mean = cloud_mean(part, row);
        if (!(part->opacities[row] >= FAINT_LOGIT) || !is_in_slabs(&survey->crop, mean) ||
            splat_is_sky(survey->header, part->means + 3 * row))
            continue;
        float *item = survey->items[survey->count++];
        vec3_store(similarity_offset(&survey->frame->to_local, mean), item);
        item[3] = cloud_log_size(part, row);
    }
}

static double survey_quantile(const splat_survey *survey, size_t column, double share)
{
    return quantile_of_floats(&survey->items[0][column], 4, survey->count, share);
}

static double interquartile_range(const splat_survey *survey, size_t axis)
{
    return survey_quantile(survey, axis, 0.75) - survey_quantile(survey, axis, 0.25);
}

/*
 * In local coordinates. The fences are only level ones, since a tower would lie beyond any other.
 * But nothing is taken to reach further towards the viewer than the map is wide.
 */
static world_box measure_box(const splat_survey *survey, bool has_fences, double splat_size)
{
    double spread = 0, width = 0, low[3], high[3];
    for (size_t axis = 0; axis < 3; axis++)
        spread = fmax(spread, has_fences ? interquartile_range(survey, axis) : INFINITY);
    for (size_t axis = 0; axis < 2; axis++) {
        double reach = axis == 1 && survey->frame->is_upright ? INFINITY : FENCE * spread;
        low[axis] = fmax(survey_quantile(survey, axis, STRAY_SHARE),
                         survey_quantile(survey, axis, 0.25) - reach);
        high[axis] = fmin(survey_quantile(survey, axis, 1 - STRAY_SHARE),
                          survey_quantile(survey, axis, 0.75) + reach);
        width = fmax(width, high[axis] - low[axis]);
    }
    low[2] = -INFINITY;
    high[2] = fmin(survey_quantile(survey, 2, 1),
                   survey_quantile(survey, 2, 0.75) + fmax(width, FENCE * spread));
    double side = MARGIN * width + 3 * splat_size;
    vec3 margin = {side, side, side};
    vec3 origin = similarity_point(&survey->frame->to_local, survey->header->origin);
    return (world_box){vec3_add(origin, vec3_sub(vec3_of(low), margin)),
                       vec3_add(origin, vec3_add(vec3_of(high), margin))};
}

/* The size is a typical splat's, in local units. */
static bool measure_splats(const splat_source *splats, const map_frame *frame, const crop_box *crop,
                           world_box *box, double *size, mote_error *err)
{
    uint32_t count = splats->header.count;
    splat_survey survey = {
        frame, &splats->header, crop_slabs_of(crop, splats->header.origin),
        .stride = count / MOST_SPLATS_MEASURED + 1,
        .items = allocate(MIN(count, MOST_SPLATS_MEASURED), sizeof *survey.items, err)};
    bool ok =
        survey.items && splat_source_visit(splats, 0, survey_part, &survey, err) &&
        (survey.count ||
         FAIL_DATA(err, "%s has no visible splat%s; see \"mote info\" for what it holds, and where",
                   splats->name, crop ? " in the box" : ""));
    if (ok) {
        *size = exp(survey_quantile(&survey, 3, 0.5)) * frame->to_local.scale;
        *box = measure_box(&survey, !crop, *size);
    }
    free(survey.items);
    return ok;
}

/* Leaves out what hangs far above the site, and what is left of a sky. */
static crop_box crop_to_height(const map_frame *frame, const splat_header *header, double top)
{
    similarity back = similarity_inverse_rotation(frame->to_local);
    double zero = frame->to_local.translation.z, scale = frame->to_local.scale;
    double bottom = header->sky.radius > 0
                        ? vec3_dot(back.columns[2], header->sky.centre) - header->sky.radius / 2
                        : -INFINITY;
    return (crop_box){{-INFINITY, -INFINITY, bottom},
                      {INFINITY, INFINITY, (top - zero) / scale},
                      {back.columns[0], back.columns[1], back.columns[2]}};
}

/* The grid. */

/* The nearest of 1, 2 and 5 times a power of ten. */
static double round_length(double length)
{
    double exponent = floor(log10(length)), power = pow(10, fabs(exponent));
    double digits = length / pow(10, exponent);
    double nearest = digits < sqrt(2) ? 1 : digits < sqrt(10) ? 2 : digits < sqrt(50) ? 5 : 10;
    return exponent < 0 ? nearest / power : nearest * power;
}

/* On whole multiples of the pixel, so that maps of one site line up. */
static map_area area_around(const map_frame *frame, const world_box *box, double pixel)
{
    vec3 low = vec3_add_scaled(frame->offset, box->low, frame->grid_scale);
    vec3 high = vec3_add_scaled(frame->offset, box->high, frame->grid_scale);
    return (map_area){floor(low.x / pixel) * pixel, floor(low.y / pixel) * pixel,
                      ceil(high.x / pixel) * pixel, ceil(high.y / pixel) * pixel};
}

static bool lay_grid(map_plan *plan, const map_area *area, double pixel, mote_error *err)
{
    const double rounding = 1e-3;
    double width = ceil((area->east - area->west) / pixel - rounding);
    double height = ceil((area->north - area->south) / pixel - rounding);
    if (!(width <= LONGEST_SIDE && height <= LONGEST_SIDE))
        return FAIL_USAGE(
            err,
            "a map of %.0f by %.0f pixels is too large; raise --pixel, or give a smaller --area",
            width, height);
    uint32_t tile =
        plan->samples * USUAL_TILE > LARGEST_DRAWING ? LARGEST_DRAWING / MOST_SAMPLES : USUAL_TILE;
    plan->grid = (geotiff_grid){
        (uint32_t)fmax(width, 1), (uint32_t)fmax(height, 1), tile, area->west, area->north, pixel,
        plan->frame.epsg};
    return true;
}

static bool overlaps(const map_area *a, const map_area *b)
{
    return a->west < b->east && b->west < a->east && a->south < b->north && b->south < a->north;
}

bool map_plan_make(map_plan *plan, const splat_source *splats, const map_wishes *wishes,
                   const mote_log *log, mote_error *err)
{
    const splat_header *header = &splats->header;
    map_frame *frame = &plan->frame;
    *frame = choose_frame(header, wishes);
    if (frame->epsg > GEOTIFF_MAX_EPSG_CODE) {
        notice(log, "GeoTIFF cannot hold the code %u; assign it in the program that opens the map",
               frame->epsg);
        frame->epsg = 0;
    }
    world_box box;
    double splat_size;
    TRY(measure_splats(splats, frame, wishes->crop, &box, &splat_size, err));
    plan->top = box.high.z + 2 * header->near_plane * frame->to_local.scale;
    plan->crop = wishes->crop ? *wishes->crop : crop_to_height(frame, header, box.high.z);

    /* Drawn coarser than they were trained, splats would swell to a pixel each. */
    double finest = splat_size / PIXELS_IN_A_SPLAT;
    double pixel = wishes->pixel > 0 ? wishes->pixel : round_length(finest);
    plan->samples = (uint32_t)fmin(fmax(round(pixel / finest), 1), MOST_SAMPLES);
    map_area filled = area_around(frame, &box, pixel);
    if (wishes->area && !overlaps(wishes->area, &filled))
        notice(log,
               "the area lies apart from most of the model, which is in %.10g,%.10g,%.10g,%.10g",
               filled.west, filled.south, filled.east, filled.north);
    return lay_grid(plan, wishes->area ? wishes->area : &filled, pixel, err);
}

camera map_tile_camera(const map_plan *plan, uint32_t x, uint32_t y)
{
    const map_frame *frame = &plan->frame;
    const geotiff_grid *grid = &plan->grid;
    similarity back = similarity_inverse_rotation(frame->to_local);
    vec3 corner = {(grid->west + x * grid->pixel - frame->offset.x) / frame->grid_scale,
                   (grid->north - y * grid->pixel - frame->offset.y) / frame->grid_scale,
                   plan->top};
    vec3 offset =
        vec3_scale(vec3_sub(corner, frame->to_local.translation), 1 / frame->to_local.scale);
    double focal = plan->samples * frame->to_local.scale * frame->grid_scale / grid->pixel;
    return (camera){plan->samples * MIN(grid->tile, grid->width - x),
                    plan->samples * MIN(grid->tile, grid->height - y),
                    .fx = focal,
                    .fy = focal,
                    .right = back.columns[0],
                    .down = vec3_scale(back.columns[1], -1),
                    .forward = vec3_scale(back.columns[2], -1),
                    .position = similarity_direction(&back, offset)};
}

double map_height(const map_plan *plan, double depth)
{
    return plan->frame.offset.z + plan->top - depth * plan->frame.to_local.scale;
}
