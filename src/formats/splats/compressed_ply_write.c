/*
 * The first pass holds all but the higher SH bands, sorts the splats and writes them. That memory
 * is then free for a second pass, which puts each splat's bands in its new row.
 */
#include "base/thread.h"
#include "formats/splats/compressed_ply.h"
#include "geometry/kd_tree.h"

#define MAX_LOG_SCALE 20.0F
#define MAX_BAND_VALUE 4.0F

enum {
    CHUNK_SIZE = BOUND_COUNT * sizeof(float),
    ROW_SIZE = WORD_COUNT * sizeof(uint32_t),
};

typedef struct attributes {
    float scales[3], colour[3];
    uint32_t rotation, alpha;
} attributes;

typedef struct packer {
    splat_output *out;
    kd_point *order;        /* each becomes a row of the file, in place */
    attributes *attributes; /* in the source's order */
    uint32_t *rows;         /* the row in the file of each source splat */
    uint8_t *chunks, *bands;
    uint16_t *misplaced; /* in each chunk */
} packer;

_Static_assert(sizeof(kd_point) == ROW_SIZE, "a row replaces its splat");

static void hold_block(void *user, uint32_t first, const splat_cloud *block, loss_counts *losses)
{
    const packer *job = user;
    size_t terms = splat_sh_width(block) / 3;
    for (size_t splat = 0; splat < block->header.count; splat++) {
        const float *mean = block->means + 3 * splat;
        uint32_t index = first + (uint32_t)splat;
        job->order[index] = (kd_point){{mean[0], mean[1], mean[2]}, index};
        attributes *held = &job->attributes[index];
        fit_scales(block->scales + 3 * splat, -MAX_LOG_SCALE, MAX_LOG_SCALE, held->scales, losses);
        smallest_three rotation = drop_largest(block->rotations + 4 * splat);
        uint32_t word = rotation.largest;
        for (size_t i = 0; i < 3; i++) {
            held->colour[i] = colour_of_sh(block->sh[(3 * splat + i) * terms]);
            word = word << 10 | nearest_level((rotation.rest[i] + 1) * 511.5F, 1023);
        }
        held->rotation = word;
        held->alpha = alpha_byte(block->opacities[splat]);
    }
}

static inline void widen(float *bounds, const float *values, bool is_first)
{
    for (size_t i = 0; i < 3; i++) {
        bounds[i] = is_first ? values[i] : MIN(bounds[i], values[i]);
        bounds[3 + i] = is_first ? values[i] : MAX(bounds[3 + i], values[i]);
    }
}

static inline uint32_t pack_between(const float *values, bit_fields fields, const float *bounds)
{
    uint32_t word = 0;
    for (size_t i = 0; i < 3; i++) {
        double span = (double)bounds[3 + i] - bounds[i];
        double share = span > 0 ? ((double)values[i] - bounds[i]) / span : 0;
        word |= (uint32_t)(share * fields.most[i] + 0.5) << fields.shift[i];
    }
    return word;
}

/* One far splat coarsens the steps of its whole chunk. */
static double rounding_error(const float *position, uint32_t word, const float *bounds)
{
    bit_fields fields = VECTOR_FIELDS;
    double error = 0;
    for (size_t i = 0; i < 3; i++) {
        double step = ((double)bounds[3 + i] - bounds[i]) / fields.most[i];
        double stored = bounds[i] + step * (word >> fields.shift[i] & fields.most[i]);
        error = MAX(error, fabs(stored - position[i]));
    }
    return error;
}

static bool pack_chunk(void *user, size_t chunk, mote_error *err)
{
    (void)err;
    const packer *job = user;
    size_t first = chunk * CHUNK_SPLATS, count = MIN(job->out->header.count - first, CHUNK_SPLATS);
    kd_point *splats = job->order + first;
    attributes members[CHUNK_SPLATS];
    for (size_t i = 0; i < count; i++) {
        members[i] = job->attributes[splats[i].index];
        job->rows[splats[i].index] = (uint32_t)(first + i);
    }
    float bounds[BOUND_COUNT] = {0};
    for (size_t i = 0; i < count; i++) {
        widen(bounds + POSITION_BOUNDS, splats[i].position, i == 0);
        widen(bounds + SCALE_BOUNDS, members[i].scales, i == 0);
        widen(bounds + COLOUR_BOUNDS, members[i].colour, i == 0);
    }
    store_floats(job->chunks + chunk * CHUNK_SIZE, bounds, BOUND_COUNT);
    for (size_t i = 0; i < count; i++) {
        const attributes *held = &members[i];
        uint32_t position =
            pack_between(splats[i].position, VECTOR_FIELDS, bounds + POSITION_BOUNDS);
        double error = rounding_error(splats[i].position, position, bounds + POSITION_BOUNDS);
        job->misplaced[chunk] += is_misplaced(error, held->scales, held->alpha);
        uint8_t *at = store_u32(store_u32((uint8_t *)&splats[i], position), held->rotation);
        at = store_u32(at, pack_between(held->scales, VECTOR_FIELDS, bounds + SCALE_BOUNDS));
        store_u32(at,
                  pack_between(held->colour, COLOUR_FIELDS, bounds + COLOUR_BOUNDS) | held->alpha);
    }
    return true;
}

static void place_bands(void *user, uint32_t first, const splat_cloud *block, loss_counts *losses)
{
    const packer *job = user;
    size_t rest = splat_sh_width(block) / 3 - 1;
    const float *sh = block->sh;
    for (size_t splat = 0; splat < block->header.count; splat++) {
        uint8_t *row = job->bands + job->rows[first + splat] * (3 * rest);
        bool is_clamped = false;
        for (size_t channel = 0; channel < 3; channel++, sh += rest + 1) {
            for (size_t i = 1; i <= rest; i++) {
                *row++ = (uint8_t)limit_to(sh[i] * 32 + 128, 0, 255);
                is_clamped |= fabsf(sh[i]) > MAX_BAND_VALUE;
            }
        }
        losses->splats[LOSS_SH] += is_clamped;
    }
}

static bool write_header(splat_output *out, size_t chunk_count, mote_error *err)
{
    text_buffer text = {0};
    ply_header_begin(&text, &out->header);
    text_add(&text, "element chunk %zu\n", chunk_count);
    for (size_t i = 0; i < BOUND_COUNT; i++)
        ply_header_add(&text, "float", compressed_ply_bounds[i]);
    text_add(&text, "element vertex %u\n", out->header.count);
    for (size_t i = 0; i < WORD_COUNT; i++)
        ply_header_add(&text, "uint", compressed_ply_words[i]);
    if (out->header.sh_degree)
        text_add(&text, "element sh %u\n", out->header.count);
    ply_header_add_bands(&text, "uchar", out->header.sh_degree);
    text_add(&text, "end_header\n");
    bool ok = text_check(&text, err) && output_write(&out->file, text.data, text.length, err);
    text_free(&text);
    return ok;
}

/* The sky comes first. A dome fills whole chunks, so none of them holds any of the scene. */
static bool sort_splats(kd_point *order, const splat_header *header, mote_error *err)
{
    size_t sky = 0;
    for (size_t i = 0; i < header->count; i++) {
        kd_point point = order[i];
        if (splat_is_sky(header, point.position)) {
            order[i] = order[sky];
            order[sky++] = point;
        }
    }
    return kd_sort(order, sky, CHUNK_SPLATS, err) &&
           kd_sort(order + sky, header->count - sky, CHUNK_SPLATS, err);
}

static bool write_splats(packer *job, mote_error *err)
{
    splat_output *out = job->out;
    size_t count = out->header.count, chunk_count = divide_up(count, CHUNK_SPLATS);
    job->order = allocate(count, sizeof *job->order, err);
    job->attributes = allocate(count, sizeof *job->attributes, err);
    job->chunks = allocate(chunk_count, CHUNK_SIZE, err);
    job->misplaced = allocate(chunk_count, sizeof *job->misplaced, err);
    bool ok = job->order && job->attributes && job->chunks && job->misplaced &&
              splat_output_pass(out, (splat_pass){.encode = hold_block}, job, err) &&
              sort_splats(job->order, &out->header, err) &&
              parallel_for(chunk_count, pack_chunk, job, err) &&
              write_header(out, chunk_count, err) &&
              output_write(&out->file, job->chunks, chunk_count * CHUNK_SIZE, err) &&
              output_write(&out->file, job->order, count * ROW_SIZE, err);
    for (size_t i = 0; ok && i < chunk_count; i++)
        out->losses.splats[LOSS_PLACE] += job->misplaced[i];
    free(job->misplaced);
    free(job->order);
    free(job->attributes);
    free(job->chunks);
    return ok;
}

static bool write_bands(packer *job, mote_error *err)
{
    splat_output *out = job->out;
    size_t row_size = splat_sh_width(&out->part) - 3;
    job->bands = allocate(out->header.count, row_size, err);
    bool ok = job->bands && splat_output_pass(out, (splat_pass){.encode = place_bands}, job, err) &&
              output_write(&out->file, job->bands, out->header.count * row_size, err);
    free(job->bands);
    return ok;
}

bool compressed_ply_write(splat_output *out, mote_error *err)
{
    packer job = {.out = out, .rows = allocate(out->header.count, sizeof *job.rows, err)};
    bool ok =
        job.rows && write_splats(&job, err) && (!out->header.sh_degree || write_bands(&job, err));
    free(job.rows);
    return ok;
}
