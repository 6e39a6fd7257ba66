/* What it takes to suit the fixed point of a hash grid's sums to gradients of any size. */
#include "ops/table.h"

/* Floats of one sign are ordered as their bits are. */
KERNEL find_largest(uint count, global const float *table, mlp_place place, uint rows,
                    volatile global uint *largest)
{
    local uint largest_in_group;
    if (get_local_id(0) == 0)
        largest_in_group = 0;
    local_barrier();
    global const float *sample =
        table + sample_start(place.height, min((uint)get_global_id(0), count - 1));
    float own = 0;
    for (uint i = 0; i < rows; i++) {
        float size = magnitude(ROW(sample, place.first + i));
        own = is_finite(size) && size > own ? size : own;
    }
    atomic_max(&largest_in_group, as_uint(own));
    local_barrier();
    if (get_local_id(0) == 0)
        atomic_max(largest, largest_in_group);
}

/* Towards zero, so that nothing is left of a sum that is too small for the new units. */
KERNEL halve_sums(global long *sums, ulong length, uint times)
{
    if (get_global_id(0) >= length)
        return;
    long sum = sums[get_global_id(0)], size = (sum < 0 ? -sum : sum) >> times;
    sums[get_global_id(0)] = sum < 0 ? -size : size;
}
