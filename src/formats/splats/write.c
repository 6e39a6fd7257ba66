#include "formats/splats/write.h"

#include "base/number.h"
#include "base/stream.h"
#include "base/thread.h"
#include "formats/splats/codec.h"
#include "formats/splats/sog.h"

enum {
    BLOCKS_IN_PART = SPLAT_PART_SIZE / SPLAT_BLOCK_SIZE
};

void fit_scales(const float *scales, float low, float high, float *fitted, loss_counts *losses)
{
    losses->splats[LOSS_THIN] += (scales[0] < low) | (scales[1] < low) | (scales[2] < low);
    losses->splats[LOSS_WIDE] += (scales[0] > high) | (scales[1] > high) | (scales[2] > high);
    for (size_t i = 0; i < 3; i++)
        fitted[i] = limit_to(scales[i], low, high);
}

/* Without a branch: only an exponent of all ones carries into the sign bit. */
static bool are_finite(const float *values, size_t count)
{
    uint32_t carries = 0;
    for (size_t i = 0; i < count; i++)
        carries |= (float_bits(values[i]) & 0x7f800000) + 0x00800000;
    return carries >> 31 == 0;
}

/*
 * Normalises rotations, and makes a splat invisible if it has a meaningless value. An infinite
 * logit and a size of zero are valid.
 */
static void sanitise(splat_cloud *block, const float *fallback, loss_counts *losses)
{
    size_t width = splat_sh_width(block);
    for (size_t splat = 0; splat < block->header.count; splat++) {
        float *mean = block->means + 3 * splat, *scales = block->scales + 3 * splat;
        float *rotation = block->rotations + 4 * splat, *sh = block->sh + width * splat;
        double squares = 0;
        for (size_t i = 0; i < 4; i++)
            squares += (double)rotation[i] * rotation[i];
        bool has_place = are_finite(mean, 3);
        bool is_valid = has_place && squares > 0 && isfinite(squares) && scales[0] < INFINITY &&
                        scales[1] < INFINITY && scales[2] < INFINITY &&
                        !isnan(block->opacities[splat]) && are_finite(sh, width);
        double shrink = is_valid ? 1 / sqrt(squares) : 0;
        for (size_t i = 0; i < 4; i++)
            rotation[i] = is_valid ? (float)(rotation[i] * shrink) : (float)(i == 0);
        if (is_valid)
            continue;
        losses->splats[LOSS_NOT_FINITE]++;
        block->opacities[splat] = -INFINITY;
        memset(sh, 0, width * sizeof *sh);
        for (size_t i = 0; i < 3; i++) {
            mean[i] = has_place ? mean[i] : fallback[i];
            scales[i] = -9;
        }
    }
}

typedef struct pass_job {
    splat_output *out;
    splat_pass pass;
    void *user;
    uint32_t first;
    loss_counts losses[BLOCKS_IN_PART];
    bool has_fallback;
    float fallback[3];
} pass_job;

/*
 * A splat without a finite mean takes another's, since zero could stretch the bounds of
 * quantisation.
 */
static void find_fallback(pass_job *job, const splat_cloud *part)
{
    for (size_t splat = 0; !job->has_fallback && splat < part->header.count; splat++) {
        job->has_fallback = are_finite(part->means + 3 * splat, 3);
        if (job->has_fallback)
            memcpy(job->fallback, part->means + 3 * splat, sizeof job->fallback);
    }
}

static bool encode_block(void *user, size_t index, mote_error *err)
{
    (void)err;
    pass_job *job = user;
    uint32_t start = (uint32_t)index * SPLAT_BLOCK_SIZE;
    splat_cloud block = splat_cloud_slice(&job->out->part, start, SPLAT_BLOCK_SIZE);
    loss_counts losses = job->losses[index]; /* neighbours share a cache line */
    if (!splat_format_codec(job->out->options.format)->is_exact)
        sanitise(&block, job->fallback, &losses);
    splats_into_axes(job->out->options.axes, &block);
    if (job->pass.encode)
        job->pass.encode(job->user, job->first + start, &block, &losses);
    job->losses[index] = losses;
    return true;
}

bool splat_output_pass(splat_output *out, splat_pass pass, void *user, mote_error *err)
{
    pass_job job = {.out = out, .pass = pass, .user = user};
    do {
        uint32_t count = MIN(out->header.count - job.first, SPLAT_PART_SIZE);
        out->part.header.count = count;
        TRY(!count || out->fetch(out->user, job.first, &out->part, err));
        find_fallback(&job, &out->part);
        TRY(parallel_for(divide_up(count, SPLAT_BLOCK_SIZE), encode_block, &job, err));
        TRY(!pass.finish_part || pass.finish_part(user, job.first, count, err));
        job.first += count;
    } while (job.first < out->header.count);

    for (size_t kind = 0; kind < LOSS_KINDS; kind++) {
        uint32_t total = 0;
        for (size_t i = 0; i < BLOCKS_IN_PART; i++)
            total += job.losses[i].splats[kind];
        out->losses.splats[kind] = MAX(out->losses.splats[kind], total);
    }
    return true;
}

typedef struct row_job {
    splat_output *out;
    const void *preamble;
    size_t preamble_size, row_size;
    void (*encode)(const splat_output *out, const splat_cloud *block, uint8_t *rows);
    uint8_t *rows;
} row_job;

static void encode_rows(void *user, uint32_t first, const splat_cloud *block, loss_counts *losses)
{
    (void)losses;
    const row_job *job = user;
    job->encode(job->out, block, job->rows + first % SPLAT_PART_SIZE * job->row_size);
}

static bool write_rows(void *user, uint32_t first, uint32_t count, mote_error *err)
{
    const row_job *job = user;
    return (first || output_write(&job->out->file, job->preamble, job->preamble_size, err)) &&
           output_write(&job->out->file, job->rows, count * job->row_size, err);
}

bool splat_output_rows(splat_output *out, const void *preamble, size_t preamble_size,
                       size_t row_size,
                       void (*encode)(const splat_output *out, const splat_cloud *block,
                                      uint8_t *rows),
                       mote_error *err)
{
    uint8_t *rows = allocate(MIN(out->header.count, SPLAT_PART_SIZE), row_size, err);
    row_job job = {out, preamble, preamble_size, row_size, encode, rows};
    bool ok = rows && splat_output_pass(out, (splat_pass){encode_rows, write_rows}, &job, err);
    free(rows);
    return ok;
}

static void report_splat_losses(const splat_output *out, const splat_codec *codec)
{
    static const char *const fates[LOSS_KINDS][2] = {
        [LOSS_NOT_FINITE] = {"values that are not finite", "made invisible"},
        [LOSS_PLACE] = {"positions", "moved by over ten times their size"},
        [LOSS_COLOUR] = {"colours", "clamped"},
        [LOSS_SH] = {"SH coefficients", "clamped"},
        [LOSS_THIN] = {"thinnest axes", "widened"},
        [LOSS_WIDE] = {"widest axes", "narrowed"},
    };
    for (size_t kind = 0; kind < LOSS_KINDS; kind++)
        if (out->losses.splats[kind])
            notice(out->options.log, "%s: %s cannot hold the %s in %u of %u splats, which were %s",
                   out->name, codec->title, fates[kind][0], out->losses.splats[kind],
                   out->header.count, fates[kind][1]);
}

static void report_header_losses(const splat_output *out, const splat_codec *codec,
                                 const splat_header *given)
{
    const mote_log *log = out->options.log;
    if (given->sh_degree > out->header.sh_degree)
        notice(log, "%s: %s holds SH up to degree %u, so the bands above were left out", out->name,
               codec->title, out->header.sh_degree);
    if (codec->holds_header)
        return;
    if (given->antialiasing_filter > 0)
        notice(log, "%s: %s cannot mark a model as antialiased, so fine detail will look thicker",
               out->name, codec->title);
    if (given->epsg)
        notice(log, "%s: %s cannot hold the code of the map, EPSG:%u", out->name, codec->title,
               given->epsg);
    /* Viewers assume that -y is up, so that axis is no loss. */
    if (vec3_length(given->up) > 0 && given->up.y > -0.9999)
        notice(log, "%s: %s cannot hold the up axis; level the model for it to open upright",
               out->name, codec->title);
    if (given->near_plane > 0)
        notice(log, "%s: %s cannot hold the near plane, %s", out->name, codec->title,
               format_float(given->near_plane).text);
    if (vec3_length(given->origin) > 0)
        notice(log, "%s: %s cannot hold the origin; positions are relative to %s %s %s", out->name,
               codec->title, format_real(given->origin.x).text, format_real(given->origin.y).text,
               format_real(given->origin.z).text);
}

static bool check_options(const splat_write_options *options, mote_error *err)
{
    if (options->spz_version == 1 || options->spz_version > 4)
        return FAIL_USAGE(err, "SPZ version %u cannot be written; choose 2, 3 or 4",
                          options->spz_version);
    if (options->spz_sh_bits > 8)
        return FAIL_USAGE(err, "SPZ cannot hold %u bits of SH; choose 1 to 8",
                          options->spz_sh_bits);
    if (options->lod_levels > MAX_LOD_LEVELS)
        return FAIL_USAGE(err, "a streamed SOG cannot have %u levels; choose 1 to %d",
                          options->lod_levels, MAX_LOD_LEVELS);
    return options->sog_palette <= SOG_MAX_PALETTE ||
           FAIL_USAGE(err, "a SOG's palette cannot have %u entries; choose 1 to %d",
                      options->sog_palette, SOG_MAX_PALETTE);
}

static bool write_file(splat_output *out, const splat_codec *codec, mote_error *err)
{
    if (splat_format_is_folder(out->options.format))
        return codec->write(out, err);
    return stream_open_output(&out->file, out->path, err) &&
           output_finish(&out->file, codec->write(out, err), err);
}

bool splat_file_save(const char *file, const splat_write_options *options,
                     const splat_header *header, splat_fetch *fetch, void *user, mote_error *err)
{
    splat_output out = {.path = file,
                        .name = stream_is_standard(file) ? "standard output" : file,
                        .options = *options,
                        .header = *header,
                        .fetch = fetch,
                        .user = user};
    TRY(check_options(options, err) && splat_format_check_built(options->format, out.name, err));
    const splat_codec *codec = splat_format_codec(options->format);
    if (!options->axes)
        out.options.axes = codec->axes;
    out.header.sh_degree = MIN(header->sh_degree, codec->max_sh_degree);
    header_change_axes(&out.header, vector_into_axes, out.options.axes);
    if (out.options.axes != codec->axes && codec->holds_header && !codec->holds_axes)
        splat_header_drop_epsg(&out.header, options->log, out.name, "its axes are overruled");

    splat_header part = *header;
    part.count = MIN(header->count, SPLAT_PART_SIZE);
    bool ok = splat_cloud_create(&out.part, &part, err) && write_file(&out, codec, err);
    splat_cloud_free(&out.part);
    if (ok) {
        report_splat_losses(&out, codec);
        report_header_losses(&out, codec, header);
    }
    return ok;
}
