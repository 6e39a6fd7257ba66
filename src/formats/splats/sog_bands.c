#include "formats/splats/sog.h"

#include "base/portable_math.h"
#include "formats/splats/palette.h"

enum {
    SPLATS_PER_ENTRY = 4, /* unless the size is given */
    SMALL_PALETTE = 256,
    SAMPLES_PER_ENTRY = 8,
    MIN_SAMPLES = 1 << 16,
};

typedef struct band_job {
    sog_bands *bands;
    size_t rest;   /* coefficients of a channel */
    size_t stride; /* between the splats that are samples */
    palette_sample *samples;
    palette trained;
    palette_sum *sums;
} band_job;

/*
 * An error shows in proportion to a splat's opacity, and grows with its size, though less than its
 * area.
 */
static float importance(const splat_cloud *block, size_t splat)
{
    const float *scales = block->scales + 3 * splat;
    float size = portable_expf(limit_to(MAX(MAX(scales[0], scales[1]), scales[2]), -20, 20) / 2);
    return (alpha_of_logit(block->opacities[splat]) + 0.01F) * size;
}

/* In the order of the palette's texels. Returns whether a value had to be clamped. */
static bool take_sample(const splat_cloud *block, size_t splat, size_t rest, palette_sample *sample)
{
    size_t terms = splat_sh_width(block) / 3;
    bool is_clamped = false;
    for (size_t channel = 0; channel < 3; channel++) {
        const float *sh = block->sh + (3 * splat + channel) * terms + 1;
        for (size_t term = 0; term < rest; term++) {
            float level = sh[term] * PALETTE_UNIT;
            sample->vector.values[3 * term + channel] =
                (int16_t)((int32_t)nearest_level(level + PALETTE_REACH, 2 * PALETTE_REACH) -
                          PALETTE_REACH);
            is_clamped |= fabsf(level) > PALETTE_REACH;
        }
    }
    sample->weight = importance(block, splat);
    return is_clamped;
}

static void draw_samples(void *user, uint32_t first, const splat_cloud *block, loss_counts *losses)
{
    (void)losses;
    const band_job *job = user;
    for (size_t i = divide_up(first, job->stride); i * job->stride < first + block->header.count;
         i++)
        take_sample(block, i * job->stride - first, job->rest, &job->samples[i]);
}

static void label_block(void *user, uint32_t first, const splat_cloud *block, loss_counts *losses)
{
    const band_job *job = user;
    for (size_t splat = 0; splat < block->header.count; splat++) {
        palette_sample *sample = &job->samples[first % SPLAT_PART_SIZE + splat];
        losses->splats[LOSS_SH] += take_sample(block, splat, job->rest, sample);
        job->bands->labels[first + splat] = (uint16_t)palette_find(&job->trained, &sample->vector);
    }
}

/* On one thread, so that the sums have one order. */
static bool sum_part(void *user, uint32_t first, uint32_t count, mote_error *err)
{
    (void)err;
    const band_job *job = user;
    for (size_t i = 0; i < count; i++)
        palette_sum_add(&job->sums[job->bands->labels[first + i]], &job->samples[i]);
    return true;
}

/* Each entry becomes the mean of all its splats, not only of the samples that it was trained on. */
static bool paint_palette(const band_job *job, mote_error *err)
{
    sog_bands *bands = job->bands;
    size_t width = 3 * job->rest;
    bands->width = SOG_PALETTE_COLUMNS * job->rest;
    bands->height = divide_up(bands->size, SOG_PALETTE_COLUMNS);
    bands->pixels = allocate(bands->width * bands->height, sizeof *bands->pixels, err);
    float *means = bands->pixels ? allocate(bands->size * width, sizeof *means, err) : NULL;
    TRY(means);
    for (size_t i = 0; i < bands->size * width; i++) {
        const palette_sum *sum = &job->sums[i / width];
        means[i] =
            sum->weight > 0 ? (float)(sum->values[i % width] / sum->weight / PALETTE_UNIT) : 0;
    }
    bool ok = codebook_fit(&bands->book, means, bands->size * width, err);
    for (size_t i = 0; i < bands->width * bands->height; i++)
        bands->pixels[i] = 0xff000000;
    for (size_t i = 0; ok && i < bands->size * width; i++)
        bands->pixels[i / 3] |= codebook_nearest(&bands->book, means[i]) << (16 - 8 * (i % 3));
    free(means);
    return ok;
}

bool sog_bands_fit(sog_bands *bands, splat_output *out, mote_error *err)
{
    size_t count = out->header.count, size = out->options.sog_palette;
    if (!size)
        size = MIN(MAX(count / SPLATS_PER_ENTRY, SMALL_PALETTE), SOG_MAX_PALETTE);
    band_job job = {.bands = bands,
                    .rest = sh_coefficient_count(out->header.sh_degree) - 1,
                    .stride = MAX(count / MAX(size * SAMPLES_PER_ENTRY, MIN_SAMPLES), 1)};
    /*
     * There are enough samples for the second pass to reuse their memory for a part. A model
     * without splats gets one sample of zeros.
     */
    size_t sample_count = MAX(divide_up(count, job.stride), 1);
    *bands = (sog_bands){.labels = allocate(count, sizeof *bands->labels, err)};
    job.samples = allocate(sample_count, sizeof *job.samples, err);
    bool ok = bands->labels && job.samples &&
              splat_output_pass(out, (splat_pass){.encode = draw_samples}, &job, err) &&
              palette_train(&job.trained, job.samples, sample_count, size, err);
    bands->size = job.trained.entries.count;
    job.sums = ok ? allocate(bands->size, sizeof *job.sums, err) : NULL;
    ok = job.sums && splat_output_pass(out, (splat_pass){label_block, sum_part}, &job, err) &&
         paint_palette(&job, err);
    free(job.sums);
    free(job.samples);
    palette_free(&job.trained);
    return ok;
}

void sog_bands_free(sog_bands *bands)
{
    free(bands->labels);
    free(bands->pixels);
    *bands = (sog_bands){0};
}
