/*
 * Each descriptor's two nearest on the other side, as a tiled product of matrices. A work-group
 * takes a block of one side's, the queries. Floats hold the sums exactly, so no tiling changes
 * them.
 */
#include "base/prelude.h"
#include "sfm/layout.h"

/* An item has a square of sums. The items stand in rows that share their queries. */
#define SQUARE 8
#define ACROSS (GROUP_SIZE < 16 ? GROUP_SIZE : 16)
#define DOWN (GROUP_SIZE / ACROSS)
#define QUERIES (SQUARE * DOWN)
#define OTHERS (SQUARE * ACROSS)
#define DEPTH 16 /* the bytes of each descriptor that are in local memory at once */

/* Starting from this leaves a whole number in a sum's low bits. */
#define WHOLE_BIAS 0x1p23f

/* Those past the end of the run are zero. */
INLINE void stage(global const uchar16 *descriptors, descriptor_run run, uint index, uint part,
                  local float *column, uint stride)
{
    uint4 words = 0;
    if (index < run.count)
        words =
            as_uint4(descriptors[(size_t)(run.first + index) * (DESCRIPTOR_SIZE / DEPTH) + part]);
    UNROLL
    for (uint k = 0; k < 4; k++, words >>= 8) {
        column[(size_t)k * stride] = (float)(words.x & 0xff);
        column[(size_t)(k + 4) * stride] = (float)(words.y & 0xff);
        column[(size_t)(k + 8) * stride] = (float)(words.z & 0xff);
        column[(size_t)(k + 12) * stride] = (float)(words.w & 0xff);
    }
}

/* An item's descriptors are two runs of four, half a tile apart, which spreads its reads. */
INLINE uint place_in_tile(uint item, uint i, uint items)
{
    return 4 * (item + i / 4 * items) + i % 4;
}

INLINE void read_square(local const float4 *row, uint item, uint items, float *values)
{
    float4 low = row[item], high = row[item + items];
    values[0] = low.x, values[1] = low.y, values[2] = low.z, values[3] = low.w;
    values[4] = high.x, values[5] = high.y, values[6] = high.z, values[7] = high.w;
}

INLINE void multiply(local const float4 *queries, local const float4 *others, float *sums)
{
    for (uint k = 0; k < DEPTH; k++) {
        float a[SQUARE], b[SQUARE];
        read_square(&queries[k * QUERIES / 4], get_local_id(0) / ACROSS, DOWN, a);
        read_square(&others[k * OTHERS / 4], get_local_id(0) % ACROSS, ACROSS, b);
        UNROLL
        for (uint i = 0; i < SQUARE * SQUARE; i++)
            sums[i] = fma(a[i / SQUARE], b[i % SQUARE], sums[i]);
    }
}

/* In any order, these leave the two greatest keys. Few pass the bar, once some tiles are done. */
INLINE void offer_row(local nearest_two *found, uint bar, const float *sums, uint left)
{
    uint best = 0, second = 0;
    UNROLL
    for (uint i = 0; i < SQUARE; i++) {
        uint key = NEAREST_KEY(as_uint(sums[i]),
                               left + place_in_tile(get_local_id(0) % ACROSS, i, ACROSS));
        second = max(second, min(best, key));
        best = max(best, key);
    }
    if (best > bar)
        atomic_max(&found->second, max(second, min(best, atomic_max(&found->best, best))));
}

KERNEL find_nearest(global const uchar16 *descriptors, global const comparison *comparisons,
                    uint blocks, global nearest_two *results)
{
    local float4 query_tile[DEPTH * QUERIES / 4], other_tile[DEPTH * OTHERS / 4];
    local nearest_two found[QUERIES];
    local uint bars[QUERIES];
    uint task = get_group_id(0) / blocks, block = get_group_id(0) % blocks * GPU_NEAREST_QUERIES;
    descriptor_run own = comparisons[task / 2].sides[task % 2];
    descriptor_run other = comparisons[task / 2].sides[1 - task % 2];

    for (uint top = block; top < min(block + GPU_NEAREST_QUERIES, own.count); top += QUERIES) {
        FOR_EACH_LANE (i, QUERIES)
            found[i].best = found[i].second = 0;
        for (uint left = 0; left < other.count; left += OTHERS) {
            float sums[SQUARE * SQUARE];
            UNROLL
            for (uint i = 0; i < SQUARE * SQUARE; i++)
                sums[i] = WHOLE_BIAS;
            for (uint part = 0; part < DESCRIPTOR_SIZE / DEPTH; part++) {
                FOR_EACH_LANE (i, QUERIES + OTHERS) {
                    if (i < QUERIES)
                        stage(descriptors, own, top + i, part, (local float *)query_tile + i,
                              QUERIES);
                    else
                        stage(descriptors, other, left + i - QUERIES, part,
                              (local float *)other_tile + (i - QUERIES), OTHERS);
                }
                local_barrier();
                FOR_EACH_LANE (i, part ? 0 : QUERIES)
                    bars[i] = found[i].second;
                multiply(query_tile, other_tile, sums);
                local_barrier();
            }
            UNROLL
            for (uint i = 0; i < SQUARE; i++) {
                uint query = place_in_tile(get_local_id(0) / ACROSS, i, DOWN);
                offer_row(&found[query], bars[query], &sums[i * SQUARE], left);
            }
        }
        local_barrier();
        FOR_EACH_LANE (i, min((uint)QUERIES, own.count - top)) {
            nearest_two two = {found[i].best, found[i].second & 0xffff0000U};
            results[own.results + top + i] = two;
        }
    }
}
