#include "api/splats.h"

#include "state/state.h"

mote_splats public_splats_of(const splat_cloud *cloud)
{
    const splat_header *header = &cloud->header;
    return (mote_splats){header->count,      header->sh_degree,
                         cloud->means,       cloud->scales,
                         cloud->rotations,   cloud->opacities,
                         cloud->sh,          {header->origin.x, header->origin.y, header->origin.z},
                         header->near_plane, .filter_size = header->antialiasing_filter};
}

bool public_splats_read(const mote_splats *given, splat_cloud *cloud, mote_error *err)
{
    *cloud =
        (splat_cloud){{given->count, given->sh_degree, .near_plane = given->near_plane,
                       .antialiasing_filter = given->filter_size, .origin = vec3_of(given->origin)},
                      given->means,
                      given->scales,
                      given->rotations,
                      given->opacities,
                      given->sh};
    if (given->count > STATE_MAX_ROWS)
        return FAIL_USAGE(err, "%u splats are too many; give at most %u", given->count,
                          (unsigned)STATE_MAX_ROWS);
    if (given->sh_degree > SPLAT_MAX_SH_DEGREE)
        return FAIL_USAGE(err, "the splats' sh_degree cannot be %u; use 0 to %d", given->sh_degree,
                          SPLAT_MAX_SH_DEGREE);
    if (given->count &&
        !(given->means && given->scales && given->rotations && given->opacities && given->sh))
        return FAIL_USAGE(err, "the splats lack an array; give means, scales, rotations, opacities "
                               "and sh");
    if (given->filter_size != 0 && !is_filter_size(given->filter_size))
        return FAIL_USAGE(err, "the splats' filter_size cannot be %g; use 0, or %g to %g",
                          given->filter_size, MIN_FILTER_SIZE, MAX_FILTER_SIZE);
    return (given->near_plane >= 0 &&
            isfinite(given->near_plane + vec3_length(cloud->header.origin))) ||
           FAIL_USAGE(err,
                      "the splats' origin or near_plane is not valid; give finite numbers, and "
                      "no negative plane");
}
