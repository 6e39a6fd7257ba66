/* Evaluates each visible splat's spherical harmonics towards the camera. */
#include "methods/splat/harmonics.h"

KERNEL shade(global const float *restrict means, global const float *restrict sh,
             global const float *restrict radii, uint count, sh_params params,
             global float *restrict colours)
{
    lane_rows rows = rows_of_item(count);
    if (!has_rows(rows) || !any_lane(load_column(radii, rows, 1, 0) > 0.0f))
        return;
    float16 bases[LANES];
    find_bases(bases, sight_line_of(means, rows, params), params);
    float8 products[3][LANES];
    UNROLL
    for (uint lane = 0; lane < LANES; lane++) {
        UNROLL
        for (uint channel = 0; channel < 3; channel++)
            products[channel][lane] =
                halved_product(bases[lane], load_channel(sh, row_of_lane(rows, lane), channel));
    }
    vfloat colour[3];
    UNROLL
    for (uint channel = 0; channel < 3; channel++)
        colour[channel] = at_least(sum_eights(products[channel]) + 0.5f, 0.0f);
    store_vec3(make_vec3(colour[0], colour[1], colour[2]), colours, rows);
}
