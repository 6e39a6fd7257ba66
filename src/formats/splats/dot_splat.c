/* antimatter15's .splat: no header, 32 bytes a splat, sorted by falling volume times opacity. */
#include "base/portable_math.h"
#include "formats/splats/codec.h"
#include "geometry/quantile.h"

#include <inttypes.h>

enum {
    SCALES_AT = 12,
    COLOUR_AT = 24,
    ALPHA_AT = 27,
    ROTATION_AT = 28,
    ROW_SIZE = 32,
    CHECKED_ROWS = 128,
};

/* Sizes are stored as floats, without their logarithm. */
#define MAX_LOG_SCALE 80.0F

static bool row_is_plausible(const uint8_t *row)
{
    int squares = 0;
    for (size_t i = 0; i < 3; i++) {
        float size = load_f32(row + SCALES_AT + 4 * i);
        TRY(isfinite(load_f32(row + 4 * i)) && size >= 0 && isfinite(size));
    }
    for (size_t i = 0; i < 4; i++)
        squares += (row[ROTATION_AT + i] - 128) * (row[ROTATION_AT + i] - 128);
    return squares > 124 * 124 && squares < 132 * 132;
}

bool dot_splat_is_plausible(const uint8_t *start, size_t size)
{
    size_t rows = size / ROW_SIZE, plausible = 0;
    for (size_t i = 0; i < rows; i++)
        plausible += row_is_plausible(start + i * ROW_SIZE);
    return 4 * plausible > 3 * rows;
}

static bool open_splat(splat_input *in, mote_error *err)
{
    uint64_t count = in->file.size / ROW_SIZE;
    size_t size = MIN(count, CHECKED_ROWS) * ROW_SIZE;
    uint8_t *start = splat_input_bytes(in, 0, size, err);
    TRY(start);
    bool is_plausible = !count || dot_splat_is_plausible(start, size);
    free(start);
    if (!is_plausible)
        return FAIL_WRONG_FORMAT(in, err, ".splat");
    if (count > UINT32_MAX)
        return FAIL_UNSUPPORTED(in, err, "it has more than %u splats", UINT32_MAX);
    in->header.count = (uint32_t)count;
    return in->file.size % ROW_SIZE == 0 ||
           FAIL_DAMAGED(in, err,
                        "it is truncated: its %" PRIu64 " bytes are not a whole number of splats",
                        in->file.size);
}

static bool decode_splat(splat_input *in, uint32_t first, splat_cloud *block, mote_error *err)
{
    size_t count = block->header.count;
    uint8_t *rows = splat_input_bytes(in, (uint64_t)first * ROW_SIZE, count * ROW_SIZE, err);
    TRY(rows);
    for (size_t splat = 0; splat < count; splat++) {
        const uint8_t *row = rows + splat * ROW_SIZE;
        for (size_t i = 0; i < 3; i++) {
            block->means[3 * splat + i] = load_f32(row + 4 * i);
            block->scales[3 * splat + i] = log_of_size(load_f32(row + SCALES_AT + 4 * i));
            block->sh[3 * splat + i] = sh_of_colour((float)row[COLOUR_AT + i] / 255);
        }
        block->opacities[splat] = logit_of_alpha((float)row[ALPHA_AT] / 255);
        for (size_t i = 0; i < 4; i++)
            block->rotations[4 * splat + i] = (float)row[ROTATION_AT + i] / 128 - 1;
    }
    free(rows);
    return true;
}

typedef struct sorter {
    uint8_t *rows;
    uint64_t *keys; /* falling importance, then the row's index */
} sorter;

static void hold_rows(void *user, uint32_t first, const splat_cloud *block, loss_counts *losses)
{
    const sorter *job = user;
    size_t terms = splat_sh_width(block) / 3;
    for (size_t splat = 0; splat < block->header.count; splat++) {
        uint8_t *row = job->rows + (first + splat) * ROW_SIZE;
        float scales[3];
        fit_scales(block->scales + 3 * splat, -INFINITY, MAX_LOG_SCALE, scales, losses);
        store_floats(row, block->means + 3 * splat, 3);
        float importance = portable_logf(alpha_of_logit(block->opacities[splat]));
        bool is_clamped = false;
        for (size_t i = 0; i < 3; i++) {
            float level = 255 * colour_of_sh(block->sh[(3 * splat + i) * terms]);
            store_f32(row + SCALES_AT + 4 * i, portable_expf(scales[i]));
            row[COLOUR_AT + i] = (uint8_t)nearest_level(level, 255);
            is_clamped |= level < -0.5F || level > 255.5F;
            importance += scales[i];
        }
        losses->splats[LOSS_COLOUR] += is_clamped;
        row[ALPHA_AT] = alpha_byte(block->opacities[splat]);
        for (size_t i = 0; i < 4; i++)
            row[ROTATION_AT + i] =
                (uint8_t)nearest_level(block->rotations[4 * splat + i] * 128 + 128, 255);
        job->keys[first + splat] = (uint64_t)~float_sort_key(importance) << 32 | (first + splat);
    }
}

static int compare_keys(const void *a, const void *b)
{
    return (*(const uint64_t *)a > *(const uint64_t *)b) -
           (*(const uint64_t *)a < *(const uint64_t *)b);
}

static bool write_sorted(splat_output *out, const sorter *job, mote_error *err)
{
    size_t count = out->header.count;
    qsort(job->keys, count, sizeof *job->keys, compare_keys);
    for (size_t first = 0; first < count; first += SPLAT_BLOCK_SIZE) {
        uint8_t rows[SPLAT_BLOCK_SIZE][ROW_SIZE];
        size_t filled = MIN(count - first, SPLAT_BLOCK_SIZE);
        for (size_t i = 0; i < filled; i++)
            memcpy(rows[i], job->rows + (job->keys[first + i] & UINT32_MAX) * ROW_SIZE, ROW_SIZE);
        TRY(output_write(&out->file, rows, filled * ROW_SIZE, err));
    }
    return true;
}

static bool write_splat(splat_output *out, mote_error *err)
{
    if (!out->header.count)
        return FAIL_DATA(err,
                         "%s would be an empty file, as there are no splats; keep some, or choose "
                         "another format",
                         out->name);
    sorter job = {allocate(out->header.count, ROW_SIZE, err),
                  allocate(out->header.count, sizeof *job.keys, err)};
    bool ok = job.rows && job.keys &&
              splat_output_pass(out, (splat_pass){.encode = hold_rows}, &job, err) &&
              write_sorted(out, &job, err);
    free(job.rows);
    free(job.keys);
    return ok;
}

const splat_codec dot_splat_codec = {
    .title = ".splat",
    .axes = SPLAT_AXES_RDF,
    .open = open_splat,
    .decode = decode_splat,
    .write = write_splat,
};
