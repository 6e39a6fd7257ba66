/* Version 2, which the most viewers read. Splats lie in spatial order, which packs best. */
#include "base/portable_math.h"
#include "base/thread.h"
#include "formats/splats/sog.h"
#include "geometry/kd_tree.h"

#define MAX_LOG_SCALE 20.0F
#define MAX_CONSTANT_TERM 1000.0F
#define OPAQUE 0xff000000U

enum {
    MAX_SIDE = 16380, /* of a WebP, in steps of four */
    LEAF_SIZE = 2,
    MAX_LEVEL = 65535,
};

typedef struct sog_job {
    splat_output *out;
    output_group *chunk_files; /* only for a chunk */
    sog_bands bands;
    kd_point *order; /* at the positions, and then at their signed logarithms less `lows` */
    float *scales, *colours;
    uint32_t *rotations;
    uint8_t *alphas;
    double lows[3], highs[3];
    codebook scale_book, colour_book;
    size_t width, height, picture_count;
    sog_member members[SOG_PICTURE_COUNT + 1];
} sog_job;

const char *const sog_picture_names[SOG_PICTURE_COUNT] = {
    "means_l.webp", "means_u.webp",       "quats.webp",      "scales.webp",
    "sh0.webp",     "shN_centroids.webp", "shN_labels.webp",
};

static void hold_block(void *user, uint32_t first, const splat_cloud *block, loss_counts *losses)
{
    const sog_job *job = user;
    size_t terms = splat_sh_width(block) / 3;
    for (size_t splat = 0, index = first; splat < block->header.count; splat++, index++) {
        fit_scales(block->scales + 3 * splat, -MAX_LOG_SCALE, MAX_LOG_SCALE,
                   job->scales + 3 * index, losses);
        smallest_three rotation = drop_largest(block->rotations + 4 * splat);
        uint32_t texel = SOG_FIRST_ROTATION_TAG + rotation.largest;
        bool is_clamped = false;
        for (size_t i = 0; i < 3; i++) {
            float colour = block->sh[(3 * splat + i) * terms];
            job->order[index].position[i] = block->means[3 * splat + i];
            job->colours[3 * index + i] = limit_to(colour, -MAX_CONSTANT_TERM, MAX_CONSTANT_TERM);
            is_clamped |= fabsf(colour) > MAX_CONSTANT_TERM;
            texel = texel << 8 | nearest_level((rotation.rest[i] + 1) * 127.5F, 255);
        }
        losses->splats[LOSS_COLOUR] += is_clamped;
        job->order[index].index = (uint32_t)index;
        job->rotations[index] = texel;
        job->alphas[index] = alpha_byte(block->opacities[splat]);
    }
}

/* In doubles: a float's logarithm is metres off at a survey coordinate. */
static double signed_log(double value)
{
    return copysign(portable_log1p(fabs(value)), value);
}

static void find_bounds(sog_job *job)
{
    for (size_t i = 0; i < 3; i++) {
        float low = job->out->header.count ? job->order[0].position[i] : 0, high = low;
        for (size_t splat = 0; splat < job->out->header.count; splat++) {
            low = MIN(low, job->order[splat].position[i]);
            high = MAX(high, job->order[splat].position[i]);
        }
        job->lows[i] = signed_log(low);
        job->highs[i] = signed_log(high);
    }
}

static uint32_t position_level(const sog_job *job, const kd_point *splat, size_t axis)
{
    double span = job->highs[axis] - job->lows[axis];
    return nearest_level(span > 0 ? (float)(splat->position[axis] / span * MAX_LEVEL) : 0,
                         MAX_LEVEL);
}

static void take_logarithms(sog_job *job)
{
    for (size_t index = 0; index < job->out->header.count; index++) {
        kd_point *splat = &job->order[index];
        double error = 0;
        for (size_t i = 0; i < 3; i++) {
            double slope = 1 + fabsf(splat->position[i]),
                   step = (job->highs[i] - job->lows[i]) / MAX_LEVEL;
            splat->position[i] = (float)(signed_log(splat->position[i]) - job->lows[i]);
            double rounding = fabs(step * position_level(job, splat, i) - splat->position[i]);
            error = MAX(error, slope * rounding);
        }
        job->out->losses.splats[LOSS_PLACE] +=
            is_misplaced(error, job->scales + 3 * index, job->alphas[index]);
    }
}

static uint32_t position_texel(const sog_job *job, const kd_point *splat, int shift)
{
    uint32_t texel = 0;
    for (size_t i = 0; i < 3; i++)
        texel = texel << 8 | (position_level(job, splat, i) >> shift & 255);
    return OPAQUE | texel;
}

static uint32_t coded(const codebook *book, const float *values)
{
    return codebook_nearest(book, values[0]) << 16 | codebook_nearest(book, values[1]) << 8 |
           codebook_nearest(book, values[2]);
}

static uint32_t texel_of(const sog_job *job, sog_picture picture, const kd_point *splat)
{
    size_t i = splat->index;
    switch (picture) {
    case SOG_MEANS_LOW:
        return position_texel(job, splat, 0);
    case SOG_MEANS_HIGH:
        return position_texel(job, splat, 8);
    case SOG_ROTATIONS:
        return job->rotations[i];
    case SOG_SCALES:
        return OPAQUE | coded(&job->scale_book, job->scales + 3 * i);
    case SOG_COLOURS:
        return (uint32_t)job->alphas[i] << 24 | coded(&job->colour_book, job->colours + 3 * i);
    default:
        return OPAQUE | (job->bands.labels[i] & 255U) << 16 | (job->bands.labels[i] & 0xff00U);
    }
}

static bool make_picture(void *user, size_t picture, mote_error *err)
{
    sog_job *job = user;
    sog_member *member = &job->members[picture];
    member->name = sog_picture_names[picture];
    if (picture == SOG_PALETTE)
        return sog_encode_picture(job->bands.pixels, job->bands.width, job->bands.height,
                                  &member->bytes, err);
    uint32_t *pixels = allocate(job->width * job->height, sizeof *pixels, err);
    TRY(pixels);
    /* Spare texels hold no valid rotation, so a reader can detect a count that is too high. */
    uint32_t spare = picture == SOG_ROTATIONS ? 0 : OPAQUE;
    for (size_t i = 0; i < job->width * job->height; i++)
        pixels[i] = i < job->out->header.count ? texel_of(job, (sog_picture)picture, &job->order[i])
                                               : spare;
    bool ok = sog_encode_picture(pixels, job->width, job->height, &member->bytes, err);
    free(pixels);
    return ok;
}

static void add_coded_group(text_buffer *json, const char *start, const codebook *book,
                            sog_picture picture)
{
    text_add(json, "%s", start);
    splat_json_add_floats(json, "codebook", book->codes, CODEBOOK_SIZE);
    text_add(json, ",\"files\":[\"%s\"", sog_picture_names[picture]);
}

static bool make_meta(sog_job *job, mote_error *err)
{
    const splat_header *header = &job->out->header;
    job->members[job->picture_count].name = SOG_META_NAME;
    text_buffer *json = &job->members[job->picture_count].bytes;
    text_add(json, "{\"version\":2,\"asset\":{\"generator\":\"mote\"},\"count\":%u,%s",
             header->count, header->antialiasing_filter > 0 ? "\"model\":\"antialiased\"," : "");
    extras_write(json, header);
    text_add(json, ",\n\"means\":{\"files\":[\"%s\",\"%s\"]", sog_picture_names[SOG_MEANS_LOW],
             sog_picture_names[SOG_MEANS_HIGH]);
    splat_json_add_triple(json, "mins", job->lows[0], job->lows[1], job->lows[2]);
    splat_json_add_triple(json, "maxs", job->highs[0], job->highs[1], job->highs[2]);
    text_add(json, "},\n\"quats\":{\"files\":[\"%s\"", sog_picture_names[SOG_ROTATIONS]);
    add_coded_group(json, "]},\n\"scales\":{", &job->scale_book, SOG_SCALES);
    add_coded_group(json, "]},\n\"sh0\":{", &job->colour_book, SOG_COLOURS);
    if (header->sh_degree) {
        text_add(json, "]},\n\"shN\":{\"count\":%zu,\"bands\":%u", job->bands.size,
                 header->sh_degree);
        add_coded_group(json, ",", &job->bands.book, SOG_PALETTE);
        text_add(json, ",\"%s\"", sog_picture_names[SOG_LABELS]);
    }
    text_add(json, "]}}\n");
    return text_check(json, err);
}

static bool hold_splats(sog_job *job, mote_error *err)
{
    size_t count = job->out->header.count;
    job->order = allocate(count, sizeof *job->order, err);
    job->scales = allocate(count, 3 * sizeof *job->scales, err);
    job->colours = allocate(count, 3 * sizeof *job->colours, err);
    job->rotations = allocate(count, sizeof *job->rotations, err);
    job->alphas = allocate(count, sizeof *job->alphas, err);
    TRY(job->order && job->scales && job->colours && job->rotations && job->alphas &&
        splat_output_pass(job->out, (splat_pass){.encode = hold_block}, job, err));
    find_bounds(job);
    take_logarithms(job);
    return (job->chunk_files || kd_sort(job->order, count, LEAF_SIZE, err)) &&
           codebook_fit(&job->scale_book, job->scales, 3 * count, err) &&
           codebook_fit(&job->colour_book, job->colours, 3 * count, err);
}

static bool store(const sog_job *job, mote_error *err)
{
    size_t count = job->picture_count + 1;
    return job->chunk_files
               ? sog_store_in_group(job->chunk_files, job->out->path, job->members, count, err)
               : sog_store(job->out, job->members, count, err);
}

static bool write_sog(splat_output *out, output_group *chunk_files, mote_error *err)
{
    size_t count = MAX(out->header.count, 1);
    sog_job job = {.out = out,
                   .chunk_files = chunk_files,
                   .width = round_up((uint64_t)ceil(sqrt((double)count)), 4),
                   .picture_count = out->header.sh_degree ? SOG_PICTURE_COUNT : SOG_PALETTE};
    job.height = round_up(divide_up(count, job.width), 4);
    if (job.width > MAX_SIDE)
        return FAIL_DATA(err, "%s: SOG holds at most %d splats; keep fewer, or choose SPZ",
                         out->name, MAX_SIDE * MAX_SIDE);
    bool ok = (!out->header.sh_degree || sog_bands_fit(&job.bands, out, err)) &&
              hold_splats(&job, err) && parallel_for(job.picture_count, make_picture, &job, err) &&
              make_meta(&job, err) && store(&job, err);
    sog_bands_free(&job.bands);
    free(job.order);
    free(job.scales);
    free(job.colours);
    free(job.rotations);
    free(job.alphas);
    for (size_t i = 0; i < COUNT_OF(job.members); i++)
        text_free(&job.members[i].bytes);
    return ok;
}

bool sog_write(splat_output *out, mote_error *err)
{
    return write_sog(out, NULL, err);
}

bool sog_write_chunk(splat_output *out, output_group *files, mote_error *err)
{
    return write_sog(out, files, err);
}
