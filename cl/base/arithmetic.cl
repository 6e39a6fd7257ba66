/* For the self-test: the operations on whose rounding equal bytes depend. */
#include "base/prelude.h"

KERNEL try_arithmetic(global const float4 *operands, uint count, global float4 *results)
{
    if (get_global_id(0) >= count)
        return;
    float4 given = operands[get_global_id(0)];
    results[get_global_id(0)] =
        (float4)(quotient(given.x, given.y), sqrt(given.x), fma(given.x, given.y, given.z),
                 given.x * given.y + given.z);
}
