/* Adam for a hash grid, most of whose entries have no gradient in any one step. */
#include "ops/adam.h"
#include "ops/encoding_layout.h"

#ifdef FAMILY_CPU
typedef float8 gradient_sums;
typedef ushort8 update_counts;
#define convert_counts convert_ushort8
#else
typedef long gradient_sums;
typedef ushort update_counts;
#define convert_counts convert_ushort
#endif

/* One minus a beta to that power. */
INLINE vfloat bias_correction(vfloat updates, float log2_beta)
{
    return 1.0f - scaled_exp2(at_least(updates * log2_beta, -100.0f), 0);
}

/*
 * A value without a gradient stays as it is, and so does its own count of updates. The sums are
 * left zero for the next step. The table's length is a multiple of the lanes.
 */
KERNEL update_entries(global vfloat *restrict values, global vfloat *restrict first_moments,
                      global vfloat *restrict second_moments, global update_counts *restrict counts,
                      global gradient_sums *restrict sums, global vfloat *restrict averages,
                      ulong length, entry_update update, adam_rates rates)
{
    size_t at = get_global_id(0);
    if (at * LANES >= length)
        return;
    vfloat sum = convert_vfloat(sums[at]);
    if (any_lane(sum != 0.0f)) {
        vint applies = sum != 0.0f && is_finite(sum);
        vfloat first = first_moments[at], second = second_moments[at];
        vint before = convert_vint(counts[at]), after = before < 65535 ? before + 1 : before;
        vfloat size = adam_observe(&first, &second, sum * update.gradient_scale, rates);
        vfloat updates = convert_vfloat(after);
        vfloat move = quotient(first * sqrt(bias_correction(updates, update.log2_beta2)),
                               size * bias_correction(updates, update.log2_beta1));
        values[at] = applies ? fused(move, -update.rate, values[at]) : values[at];
        first_moments[at] = applies ? first : first_moments[at];
        second_moments[at] = applies ? second : second_moments[at];
        counts[at] = convert_counts(applies ? after : before);
        sums[at] = 0;
    }
    if (update.average_blend > 0)
        averages[at] = fused(values[at] - averages[at], update.average_blend, averages[at]);
}
