#include "edit/merge.h"

#include "base/alloc.h"
#include "base/number.h"
#include "base/portable_math.h"
#include "edit/source.h"

#include <float.h>

/* Up axes that are within about two degrees agree. */
#define AGREEING_COSINE 0.9994
/* An origin this many radii from a model costs four bits of precision, which is acceptable. */
#define NEARBY_RADII 16
/* The rounding error in a position that starts to show, in splat sizes. */
#define VISIBLE_ROUNDING 0.01

bool check_same_epsg(const splat_source *inputs, size_t count, mote_error *err)
{
    const splat_source *first = NULL;
    for (const splat_source *it = inputs; it < inputs + count; it++) {
        if (!it->header.epsg)
            continue;
        if (first && it->header.epsg != first->header.epsg)
            return FAIL_DATA(err,
                             "%s is in EPSG:%u and %s in EPSG:%u, and mote cannot reproject; bring "
                             "them onto one map first, or merge their coordinates as they are with "
                             "--epsg CODE or --epsg none",
                             first->name, first->header.epsg, it->name, it->header.epsg);
        first = first ? first : it;
    }
    return true;
}

/* Counts the splats of one render mode; with `filter`, only those with that filter size. */
static uint64_t count_drawn(const splat_source *inputs, size_t count, bool is_antialiased,
                            const float *filter)
{
    uint64_t total = 0;
    for (const splat_source *it = inputs; it < inputs + count; it++)
        if ((it->header.antialiasing_filter > 0) == is_antialiased &&
            (!filter || it->header.antialiasing_filter == *filter))
            total += it->header.count;
    return total;
}

/* The mode of most splats, and then the filter of most of those. The earlier input wins a tie. */
static float commonest_filter(const splat_source *inputs, size_t count)
{
    float best = inputs[0].header.antialiasing_filter;
    uint64_t by_mode[2] = {count_drawn(inputs, count, false, NULL),
                           count_drawn(inputs, count, true, NULL)};
    for (size_t i = 1; i < count; i++) {
        float filter = inputs[i].header.antialiasing_filter;
        if (filter == best)
            continue;
        if ((filter > 0) != (best > 0) ? by_mode[filter > 0] > by_mode[best > 0]
                                       : count_drawn(inputs, count, true, &filter) >
                                             count_drawn(inputs, count, true, &best))
            best = filter;
    }
    return best;
}

bool merge_headers(const splat_source *inputs, size_t count, splat_header *merged,
                   header_conflicts *overruled, mote_error *err)
{
    *merged = (splat_header){0};
    *overruled = (header_conflicts){0};
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        const splat_header *header = &inputs[i].header;
        total += header->count;
        merged->epsg = merged->epsg ? merged->epsg : header->epsg;
        if (!overruled->unmapped && header->count && !header->epsg)
            overruled->unmapped = inputs[i].name;
        if (!placement_is_known(&merged->place))
            merged->place = header->place;
        if (placement_is_known(&header->place) && !placement_equals(&header->place, &merged->place))
            overruled->place = inputs[i].name;
        merged->sh_degree = MAX(merged->sh_degree, header->sh_degree);
        if (header->near_plane > 0 &&
            (merged->near_plane == 0 || header->near_plane < merged->near_plane))
            merged->near_plane = header->near_plane;
        if (header->sky.radius > merged->sky.radius)
            merged->sky = header->sky;
        merged->exposure_drift = MAX(merged->exposure_drift, header->exposure_drift);
        if (merged->lens.zoom == 0)
            merged->lens = header->lens;
        if (vec3_is_zero(merged->up))
            merged->up = header->up;
        if (!overruled->up && !vec3_is_zero(header->up) &&
            vec3_dot(header->up, merged->up) < AGREEING_COSINE)
            overruled->up = inputs[i].name;
    }
    if (total > INT32_MAX)
        return FAIL_DATA(err, "the inputs hold %llu splats, over the limit of %d; merge fewer",
                         (unsigned long long)total, INT32_MAX);
    merged->count = (uint32_t)total;
    merged->antialiasing_filter = commonest_filter(inputs, count);
    for (size_t i = 0; i < count && !overruled->mode; i++) {
        overruled->filter = inputs[i].header.antialiasing_filter;
        if (inputs[i].header.count && overruled->filter != merged->antialiasing_filter)
            overruled->mode = inputs[i].name;
    }
    return true;
}

void report_conflicts(const header_conflicts *overruled, const splat_header *merged,
                      const mote_log *log)
{
    if (overruled->up)
        notice(
            log,
            "%s has another up axis than an earlier input, whose axis the result takes; to stand "
            "them all upright, --level each before merging",
            overruled->up);
    if (overruled->place && placement_is_known(&merged->place))
        notice(log,
               "%s has another georeference than an earlier input, which the result takes; "
               "--translate it to lie where it belongs",
               overruled->place);
    bool is_antialiased = merged->antialiasing_filter > 0;
    if (overruled->mode && is_antialiased && overruled->filter > 0)
        notice(log,
               "%s was trained with a filter of %s square pixels, and the result has one of %s; "
               "--filter-size chooses the result's",
               overruled->mode, format_float(overruled->filter).text,
               format_float(merged->antialiasing_filter).text);
    else if (overruled->mode)
        notice(log,
               "%s was trained in %s mode, unlike the result, so its smallest splats will "
               "look %s; --render-mode chooses the result's mode",
               overruled->mode, is_antialiased ? "classic" : "antialiased",
               is_antialiased ? "fainter" : "bolder");
    if (overruled->unmapped && merged->epsg)
        notice(log, "%s has no EPSG code, and is taken to be in EPSG:%u like the rest",
               overruled->unmapped, merged->epsg);
}

selection *largest_input(selection *inputs, size_t count)
{
    selection *largest = inputs;
    for (size_t i = 1; i < count; i++)
        if (inputs[i].count > largest->count)
            largest = &inputs[i];
    return largest;
}

/* An input's medians, in the coordinates of the result. */
static bool locate(selection *input, const similarity *transform, splat_medians *medians,
                   mote_error *err)
{
    splat_source left = selection_source(input);
    TRY(measure_medians(&left, medians, err));
    *medians = (splat_medians){
        similarity_point(transform, vec3_add(left.header.origin, medians->middle)),
        transform->scale * fmax(medians->radius, medians->size), transform->scale * medians->size};
    return true;
}

static bool is_nearby(const splat_medians *medians, vec3 origin)
{
    return vec3_distance(medians->middle, origin) <= NEARBY_RADII * medians->radius;
}

static double rounding_from(const splat_medians *medians, vec3 origin)
{
    return vec3_distance(medians->middle, origin) * FLT_EPSILON / 2;
}

static bool floats_hold(const splat_medians *medians, vec3 origin)
{
    return is_nearby(medians, origin) ||
           rounding_from(medians, origin) <= VISIBLE_ROUNDING * medians->size;
}

/*
 * Other programs ignore origins, so a model gets one only if it needs it. An existing origin is
 * transformed with the model, so a translation changes no mean.
 */
static vec3 origin_for(const splat_medians *medians, vec3 old_origin, const similarity *transform)
{
    vec3 zero = {0};
    if (vec3_is_zero(old_origin) ? floats_hold(medians, zero) : is_nearby(medians, zero))
        return zero;
    vec3 carried = similarity_point(transform, old_origin);
    if (floats_hold(medians, carried))
        return carried;
    double unit = portable_pow(10, floor(portable_log10(fmax(medians->radius, FLT_MIN))));
    vec3 steps = vec3_scale(medians->middle, 1 / unit);
    return vec3_scale((vec3){round(steps.x), round(steps.y), round(steps.z)}, unit);
}

/* Whether the inputs share an origin that the transform leaves in place. */
static bool origin_stays(const selection *inputs, size_t count, const similarity *transform,
                         vec3 origin)
{
    for (size_t i = 0; i < count; i++)
        TRY(!inputs[i].count || vec3_is_zero(vec3_sub(inputs[i].all.header.origin, origin)));
    return vec3_is_zero(vec3_sub(similarity_point(transform, origin), origin));
}

bool choose_origin(selection *inputs, size_t count, const similarity *transform, const vec3 *wanted,
                   const mote_log *log, vec3 *origin, mote_error *err)
{
    selection *largest = largest_input(inputs, count);
    *origin = wanted ? *wanted : largest->all.header.origin;
    if (origin_stays(inputs, count, transform, *origin))
        return true;
    splat_medians medians;
    if (!wanted) {
        TRY(locate(largest, transform, &medians, err));
        *origin = origin_for(&medians, *origin, transform);
    }
    for (size_t i = 0; i < count; i++) {
        TRY(locate(&inputs[i], transform, &medians, err));
        if (inputs[i].count && !floats_hold(&medians, *origin))
            notice(log,
                   "%s lies so far from the origin of the result that its splats, of size %.2g, "
                   "move by up to %.2g in rounding",
                   inputs[i].all.name, medians.size, rounding_from(&medians, *origin));
    }
    return true;
}
