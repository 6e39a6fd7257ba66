/* What it takes to suit the fixed point of a hash grid's sums to gradients of any size. */
#include "ops/table.h"

/* Floats of one sign are ordered as their bits are. */
KERNEL find_largest(uint count, global const float *table, mlp_place place, uint rows,
                    volatile global uint *largest)
{
    if (get_global_id(0) >= count)
        return;
    global const float *sample = table + sample_start(place.height, get_global_id(0));
    float own = 0;
    for (uint i = 0; i < rows; i++) {
        float size = magnitude(ROW(sample, place.first + i));
        own = is_finite(size) && size > own ? size : own;
    }
    if (as_uint(own) > *largest)
        atomic_max(largest, as_uint(own));
}

/* Towards zero, so that nothing is left of a sum that is too small for the new units. */
KERNEL halve_sums(global long *sums, ulong length, uint times)
{
    if (get_global_id(0) >= length)
        return;
    long sum = sums[get_global_id(0)], size = (sum < 0 ? -sum : sum) >> times;
    sums[get_global_id(0)] = sum < 0 ? -size : size;
}
