/* The first include of every program. */
#ifndef MOTE_CL_BASE_PRELUDE_H
#define MOTE_CL_BASE_PRELUDE_H

/*
 * Left free, a compiler fuses a * b + c in one copy of a function and not in another. Passes that
 * must reach the same decisions, and builds for different group sizes, would then disagree.
 * Hot code says fma() where it wants it.
 */
#pragma OPENCL FP_CONTRACT OFF

#define KERNEL kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
#define INLINE static inline __attribute__((always_inline))
#define UNROLL _Pragma("unroll")

#include "base/arithmetic.h"

/*
 * The host may cut a launch into pieces. An offset moves only get_global_id(), so a piece carries
 * its first group and the number of all groups as the offsets of the two unused dimensions, and
 * these three are made to describe the whole launch.
 */
INLINE size_t whole_launch_group_id(void)
{
    return get_global_id(1) + get_group_id(0);
}

INLINE size_t whole_launch_group_count(void)
{
    return get_global_id(2) ? get_global_id(2) : get_num_groups(0);
}

#undef get_group_id
#undef get_num_groups
#undef get_global_size
#define get_group_id(dimension) whole_launch_group_id()
#define get_num_groups(dimension) whole_launch_group_count()
#define get_global_size(dimension) (whole_launch_group_count() * GROUP_SIZE)

/*
 * Shares `count` logical lanes among the group's items. What a lane computes does not depend on
 * which item runs it, so results are the same for every group size.
 */
#define FOR_EACH_LANE(lane, count) \
    for (uint lane = get_local_id(0); lane < (count); lane += GROUP_SIZE)

/* Eight floats at any address. PoCL's vload8() and vstore8() move them two at a time. */
typedef struct __attribute__((packed, aligned(4))) {
    float8 lanes;
} loose_float8;

#define GLOBAL8(pointer) (((global loose_float8 *)(pointer))->lanes)
#define PRIVATE8(pointer) (((private loose_float8 *)(pointer))->lanes)

/* A hint, harmless at any address. OpenCL's own prefetch() does nothing on PoCL. */
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
/* NOLINTNEXTLINE(performance-no-int-to-ptr): only an integer can leave an address space */
#define PREFETCH(pointer) __builtin_prefetch((const void *)(size_t)(pointer))
#else
#define PREFETCH(pointer) ((void)0)
#endif

INLINE void local_barrier(void)
{
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE uint divide_up(uint value, uint divisor)
{
    return value / divisor + (value % divisor != 0);
}

#endif
