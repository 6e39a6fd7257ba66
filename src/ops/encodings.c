#include "ops/encodings.h"

#include "base/alloc.h"
#include "cl/ops/layout.h"
#include "device/program.h"

static const program_spec encodings_program = {"ops/encodings", .gpu_group_size = 128,
                                               .cpu_group_size = 64};

void frequency_encoding(device *dev, encoding_pass pass, uint32_t inputs, uint32_t frequencies,
                        uint32_t samples, const buffer *table, encoding_rows rows)
{
    uint64_t padded = round_up(samples, MLP_BLOCK);
    LAUNCH(program_get(dev, &encodings_program),
           pass == ENCODE ? "encode_frequencies" : "frequencies_backward", lane_items(dev, padded),
           ARG_UINT(inputs), ARG_UINT(frequencies), ARG_UINT(padded), ARG_BUFFER(table),
           ARG_STRUCT(&rows));
}

void harmonics_encoding(device *dev, encoding_pass pass, uint32_t terms, uint32_t samples,
                        const buffer *table, encoding_rows rows)
{
    uint64_t padded = round_up(samples, MLP_BLOCK);
    LAUNCH(program_get(dev, &encodings_program),
           pass == ENCODE ? "encode_harmonics" : "harmonics_backward", padded, ARG_UINT(terms),
           ARG_UINT(padded), ARG_BUFFER(table), ARG_STRUCT(&rows));
}
