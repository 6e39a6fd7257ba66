/*
 * Exchanging values among 32 neighbouring items without local memory. It is an optional path: see
 * src/device/optional_paths.h. Where it is defined, SHUFFLE_XOR(value, mask) is the float of the
 * item whose number differs by that literal mask. All items of the group must reach it.
 */
#ifndef MOTE_CL_BASE_SHUFFLE_H
#define MOTE_CL_BASE_SHUFFLE_H

#include "base/prelude.h"

#if GROUP_SIZE < 32
/* Too few items to shuffle among. */
#elif defined(USE_NVIDIA_SHUFFLES)
#define SHUFFLE_XOR(value, mask) butterfly(value, mask)
INLINE float butterfly(float value, uint mask)
{
    float other;
    __asm__ volatile("shfl.sync.bfly.b32 %0, %1, %2, 31, 0xffffffff;"
                     : "=f"(other)
                     : "f"(value), "r"(mask));
    return other;
}
#elif defined(USE_AMD_SHUFFLES)
/* The pattern holds three masks of five bits: for "and", "or" and "xor". */
#define SHUFFLE_XOR(value, mask) \
    as_float(__builtin_amdgcn_ds_swizzle(as_int(value), (mask) << 10 | 31))
#elif defined(USE_KHR_SHUFFLES)
/* Compilers declare it only from OpenCL C 2.0 on. Sub-groups narrower than 32 fail the check. */
float __attribute__((overloadable)) sub_group_shuffle_xor(float value, uint mask);
#define SHUFFLE_XOR(value, mask) sub_group_shuffle_xor(value, (uint)(mask))
#endif

#endif
