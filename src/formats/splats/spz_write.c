/*
 * One pass quantises and packs the splats. A second is needed if the default precision does not
 * suit.
 */
#include "base/number.h"
#include "base/portable_math.h"
#include "formats/splats/extras.h"
#include "formats/splats/spz.h"

enum {
    DEFAULT_VERSION = 3,
    DEFAULT_FRACTION_BITS = 12,
    MAX_FRACTION_BITS = 16, /* a third of the least size */
    MAX_FIXED = (1 << 23) - 1,
    /* The format's authors keep 5 and 4, which can cost a trained model 2 dB. */
    DEFAULT_SH_BITS = 6,
};

#define MIN_LOG_SCALE (-10.0F)
#define MAX_LOG_SCALE (255.0F / 16 + MIN_LOG_SCALE)

typedef struct spz_job {
    splat_output *out;
    uint32_t version, fraction_bits;
    uint8_t *arrays[SPZ_ARRAY_COUNT]; /* of one part */
    spz_packer *packer;
    float reach[SPLAT_PART_SIZE / SPLAT_BLOCK_SIZE]; /* the greatest coordinate so far, by block */
    uint32_t
        tiny_splats[SPLAT_PART_SIZE / SPLAT_BLOCK_SIZE]; /* splats smaller than a step, likewise */
} spz_job;

static void encode_rotation(const float *wxyz, uint32_t version, uint8_t *bytes)
{
    const float xyzw[4] = {wxyz[1], wxyz[2], wxyz[3], wxyz[0]};
    if (version < 3) {
        for (size_t i = 0; i < 3; i++)
            bytes[i] = (uint8_t)nearest_level(xyzw[i] * copysignf(127.5F, xyzw[3]) + 127.5F, 255);
        return;
    }
    smallest_three packed = drop_largest(xyzw);
    uint32_t word = packed.largest;
    for (size_t i = 0; i < 3; i++)
        word = word << 10 | (uint32_t)(packed.rest[i] < 0) << 9 |
               nearest_level(fabsf(packed.rest[i]) * 511, 511);
    store_u32(bytes, word);
}

/* Each coefficient takes a byte, but fewer levels pack smaller. */
static void encode_bands(const spz_job *job, const splat_cloud *block, uint8_t *bytes,
                         loss_counts *losses)
{
    size_t rest = splat_sh_width(block) / 3 - 1;
    uint32_t bits = job->out->options.spz_sh_bits ? job->out->options.spz_sh_bits : DEFAULT_SH_BITS;
    float half = (float)(1U << (bits - 1));
    for (size_t splat = 0; splat < block->header.count; splat++) {
        const float *sh = block->sh + 3 * splat * (rest + 1) + 1;
        bool is_clamped = false;
        for (size_t term = 0; term < rest; term++) {
#pragma GCC unroll 3
            for (size_t channel = 0; channel < 3; channel++) {
                float value = sh[channel * (rest + 1) + term];
                uint32_t level = nearest_level((value + 1) * half, 256) << (8 - bits);
                *bytes++ = (uint8_t)MIN(level, 255);
                is_clamped |= fabsf(value) > 1;
            }
        }
        losses->splats[LOSS_SH] += is_clamped;
    }
}

static void encode_spz(void *user, uint32_t first, const splat_cloud *block, loss_counts *losses)
{
    spz_job *job = user;
    size_t start = first % SPLAT_PART_SIZE, terms = splat_sh_width(block) / 3;
    uint8_t *const *arrays = job->arrays;
    float steps = ldexpf(1, (int)job->fraction_bits), reach = job->reach[start / SPLAT_BLOCK_SIZE];
    float log_step = -portable_logf(steps);
    uint32_t tiny_splats = 0;
    size_t rotation_size = spz_width(SPZ_ROTATIONS, job->version, 0);
    for (size_t splat = 0, row = start; splat < block->header.count; splat++, row++) {
        float scales[3];
        fit_scales(block->scales + 3 * splat, MIN_LOG_SCALE, MAX_LOG_SCALE, scales, losses);
        tiny_splats += MAX(MAX(scales[0], scales[1]), scales[2]) < log_step;
        bool is_clamped = false;
        float error = 0; /* in steps */
        for (size_t i = 0; i < 3; i++) {
            float position = block->means[3 * splat + i];
            reach = MAX(reach, fabsf(position));
            float exact = limit_to(position * steps, -MAX_FIXED, MAX_FIXED);
            long rounded = lrintf(exact);
            error = MAX(error, fabsf(exact - (float)rounded));
            uint32_t fixed = (uint32_t)rounded;
            *store_u16(arrays[SPZ_POSITIONS] + 9 * row + 3 * i, fixed) = (uint8_t)(fixed >> 16);
            arrays[SPZ_SCALES][3 * row + i] =
                (uint8_t)nearest_level((scales[i] - MIN_LOG_SCALE) * 16, 255);
            float level = (block->sh[(3 * splat + i) * terms] * SPZ_COLOUR_SCALE + 0.5F) * 255;
            arrays[SPZ_COLOURS][3 * row + i] = (uint8_t)nearest_level(level, 255);
            is_clamped |= level < -0.5F || level > 255.5F;
        }
        losses->splats[LOSS_COLOUR] += is_clamped;
        arrays[SPZ_ALPHAS][row] = alpha_byte(block->opacities[splat]);
        losses->splats[LOSS_PLACE] +=
            is_misplaced(error / steps, block->scales + 3 * splat, arrays[SPZ_ALPHAS][row]);
        encode_rotation(block->rotations + 4 * splat, job->version,
                        arrays[SPZ_ROTATIONS] + rotation_size * row);
    }
    job->reach[start / SPLAT_BLOCK_SIZE] = reach;
    job->tiny_splats[start / SPLAT_BLOCK_SIZE] += tiny_splats;
    encode_bands(job, block, arrays[SPZ_BANDS] + start * 3 * (terms - 1), losses);
}

static float reach_so_far(const spz_job *job)
{
    float reach = 0;
    for (size_t i = 0; i < COUNT_OF(job->reach); i++)
        reach = MAX(reach, job->reach[i]);
    return reach;
}

static bool positions_fit(const spz_job *job)
{
    return ldexpf(reach_so_far(job), (int)job->fraction_bits) <= MAX_FIXED;
}

static bool pack_part(void *user, uint32_t first, uint32_t count, mote_error *err)
{
    (void)first;
    spz_job *job = user;
    return !positions_fit(job) || spz_packer_add(job->packer, job->arrays, count, err);
}

static bool pack_all(spz_job *job, mote_error *err)
{
    spz_packer_destroy(&job->packer);
    job->packer = spz_packer_create(job->version, &job->out->header, err);
    return job->packer &&
           splat_output_pass(job->out, (splat_pass){encode_spz, pack_part}, job, err);
}

static bool pack_coarser(spz_job *job, mote_error *err)
{
    while (job->fraction_bits && !positions_fit(job))
        job->fraction_bits--;
    number_text reach = format_float(reach_so_far(job));
    if (!positions_fit(job))
        return FAIL_DATA(err,
                         "%s: SPZ cannot hold a coordinate of %s; crop, recentre or scale the "
                         "model, or choose another format",
                         job->out->name, reach.text);
    notice(job->out->options.log,
           "%s: to reach a coordinate of %s, SPZ holds positions in steps of 1/%u, not 1/%u; crop "
           "or recentre the model to keep its detail",
           job->out->name, reach.text, 1U << job->fraction_bits, 1U << DEFAULT_FRACTION_BITS);
    return pack_all(job, err);
}

/* For a model in large units, where over a tenth of the splats are smaller than a step. */
static bool pack_finer_if_needed(spz_job *job, mote_error *err)
{
    uint64_t tiny_splats = 0;
    for (size_t i = 0; i < COUNT_OF(job->tiny_splats); i++)
        tiny_splats += job->tiny_splats[i];
    if (10 * tiny_splats <= job->out->header.count)
        return true;
    job->fraction_bits = MAX_FRACTION_BITS;
    while (!positions_fit(job))
        job->fraction_bits--;
    if (job->fraction_bits == DEFAULT_FRACTION_BITS)
        return true;
    job->out->losses = (loss_counts){0};
    return pack_all(job, err);
}

static void add_extension(text_buffer *extensions, uint32_t type, const void *bytes, size_t size)
{
    uint8_t start[8];
    store_u32(store_u32(start, type), (uint32_t)size);
    text_add_bytes(extensions, start, sizeof start);
    text_add_bytes(extensions, bytes, size);
}

/* Without extras, a reader takes an antialiased model to have gsplat's filter. */
static bool needs_extras(const splat_header *header)
{
    float filter = header->antialiasing_filter;
    return vec3_length(header->up) > 0 || header->near_plane > 0 ||
           vec3_length(header->origin) > 0 || header->epsg || header->sky.radius > 0 ||
           placement_is_known(&header->place) || header->lens.zoom > 0 ||
           header->exposure_drift > 0 || (filter > 0 && filter != GSPLAT_FILTER_SIZE);
}

static bool make_frame(const spz_job *job, spz_frame *frame, mote_error *err)
{
    const splat_header *header = &job->out->header;
    uint8_t code[4];
    store_u32(code, job->out->options.axes);
    /* The default axes are left out, which spares old readers an extension. */
    if (job->out->options.axes != SPLAT_AXES_RUB)
        add_extension(&frame->extensions, SPZ_AXES_EXTENSION, code, sizeof code);
    text_buffer *extras = &frame->comment;
    if (needs_extras(header)) {
        text_add(extras, "{");
        extras_write(extras, header);
        text_add(extras, "}");
        if (job->version >= SPZ_ZSTD_VERSION)
            add_extension(&frame->extensions, SPZ_EXTRAS_EXTENSION, text_string(extras),
                          extras->length);
    }
    uint8_t *at = store_u32(store_u32(frame->header + 4, job->version), header->count);
    at[0] = (uint8_t)header->sh_degree;
    at[1] = (uint8_t)job->fraction_bits;
    at[2] = (header->antialiasing_filter > 0 ? SPZ_IS_ANTIALIASED : 0) |
            (frame->extensions.length ? SPZ_HAS_EXTENSIONS : 0);
    return text_check(extras, err) && text_check(&frame->extensions, err);
}

bool spz_write(splat_output *out, mote_error *err)
{
    spz_job job = {.out = out,
                   .version = out->options.spz_version ? out->options.spz_version : DEFAULT_VERSION,
                   .fraction_bits = DEFAULT_FRACTION_BITS};
    bool ok = spz_check_built(job.version, out->name, err);
    for (spz_array i = 0; ok && i < SPZ_ARRAY_COUNT; i++) {
        job.arrays[i] = allocate(MIN(out->header.count, SPLAT_PART_SIZE),
                                 spz_width(i, job.version, out->header.sh_degree), err);
        ok = job.arrays[i] != NULL;
    }
    spz_frame frame = {.header = SPZ_MAGIC};
    ok = ok && pack_all(&job, err) &&
         (positions_fit(&job) ? pack_finer_if_needed : pack_coarser)(&job, err) &&
         make_frame(&job, &frame, err) && spz_packer_write(job.packer, &frame, &out->file, err);
    text_free(&frame.extensions);
    text_free(&frame.comment);
    spz_packer_destroy(&job.packer);
    for (spz_array i = 0; i < SPZ_ARRAY_COUNT; i++)
        free(job.arrays[i]);
    return ok;
}
