#include "formats/splats/read.h"

#include "base/number.h"
#include "base/stream.h"
#include "base/thread.h"
#include "formats/splats/codec.h"
#include "formats/splats/sog.h"

#include <stdarg.h>
#include <stdio.h>

enum {
    /* The most that deflate can reach. Real models pack to between a half and a tenth. */
    MAX_RATIO = 1032,
    HARMLESS_SIZE = 64 << 20,
};

/* A 2DGS disc gets about a thousandth of its lesser radius as thickness. */
#define LOG_FLATNESS 7

void splat_input_describe(const splat_input *in, mote_error *err, const char *ending,
                          const char *format, ...)
{
    char cause[512];
    va_list values;
    va_start(values, format);
    vsnprintf(cause, sizeof cause, format, values);
    va_end(values);
    error_set(err, MOTE_ERROR_DATA, "%s: %s%s", in->file.name.text, cause, ending);
}

void splat_input_notice_ignored(const splat_input *in, const char *format, ...)
{
    char statement[512];
    va_list values;
    va_start(values, format);
    vsnprintf(statement, sizeof statement, format, values);
    va_end(values);
    notice(in->log, "%s: mote cannot apply %s, and leaves it out", in->file.name.text, statement);
}

bool splat_input_check_ratio(const splat_input *in, uint64_t packed, uint64_t unpacked,
                             mote_error *err)
{
    return unpacked <= size_add(HARMLESS_SIZE, size_mul(packed, MAX_RATIO)) ||
           FAIL_DATA(err,
                     "%s: its %s claim to unpack to %s, which no real model does; check where it "
                     "came from",
                     in->file.name.text, format_size_roughly(packed).text,
                     format_size_roughly(unpacked).text);
}

bool byte_range_read(const byte_range *range, uint64_t offset, void *data, size_t size,
                     mote_error *err)
{
    if (range->file)
        return input_read(range->file, range->offset + offset, data, size, err);
    if (size)
        memcpy(data, range->memory + range->offset + offset, size);
    return true;
}

uint8_t *byte_range_load(const splat_input *in, const byte_range *range, uint64_t offset,
                         size_t size, mote_error *err)
{
    bool is_within =
        size_add(offset, size) <= range->size || FAIL_DAMAGED(in, err, "the file is truncated");
    uint8_t *bytes = is_within ? allocate(size, 1, err) : NULL;
    if (bytes && !byte_range_read(range, offset, bytes, size, err)) {
        free(bytes);
        return NULL;
    }
    return bytes;
}

uint8_t *splat_input_bytes(splat_input *in, uint64_t offset, size_t size, mote_error *err)
{
    byte_range whole = byte_range_of_file(&in->file);
    return byte_range_load(in, &whole, offset, size, err);
}

static bool open_input(splat_input *in, const char *file, mote_error *err)
{
    file_path path;
    TRY(sog_resolve_folder(file, &path, err) &&
        stream_open_input(&in->file, path.text, &in->is_nameless, err) &&
        splat_format_detect(&in->file, &in->format, err));
    const splat_codec *codec = splat_format_codec(in->format);
    in->axes = codec->axes;
    in->state = allocate(1, codec->state_size, err);
    TRY(in->state && codec->open(in, err));
    if (in->holds_discs)
        notice(in->log, "%s holds the discs of 2DGS, which become thin splats", in->file.name.text);
    if (splat_input_axes(in) != in->axes)
        splat_header_drop_epsg(&in->header, in->log, in->file.name.text, "its axes are overruled");
    return true;
}

splat_reader *splat_reader_open(const char *file, const splat_read_options *options,
                                mote_error *err)
{
    splat_reader *reader = allocate(1, sizeof *reader, err);
    if (!reader)
        return NULL;
    splat_input *in = reader->input = allocate(1, sizeof *in, err);
    if (in && options) {
        in->chosen_axes = options->axes;
        in->log = options->log;
    }
    if (!in || !open_input(in, file, err)) {
        splat_reader_close(&reader);
        return NULL;
    }
    *reader = (splat_reader){in->header, in->format, in->file.name.text, in};
    header_change_axes(&reader->header, vector_from_axes, splat_input_axes(in));
    return reader;
}

void splat_reader_close(splat_reader **handle)
{
    splat_input *in = *handle ? (*handle)->input : NULL;
    if (in) {
        if (in->state && splat_format_codec(in->format)->close)
            splat_format_codec(in->format)->close(in);
        free(in->state);
        input_close(&in->file);
    }
    free(in);
    free(*handle);
    *handle = NULL;
}

typedef struct fetch_job {
    splat_input *in;
    uint32_t first;
    splat_cloud *part;
} fetch_job;

static void flatten(splat_cloud *block)
{
    for (size_t splat = 0; splat < block->header.count; splat++) {
        float *scales = block->scales + 3 * splat;
        scales[2] = MIN(scales[0], scales[1]) - LOG_FLATNESS;
    }
}

static bool decode_block(void *user, size_t index, mote_error *err)
{
    const fetch_job *job = user;
    splat_input *in = job->in;
    uint32_t start = (uint32_t)index * SPLAT_BLOCK_SIZE;
    splat_cloud wanted = splat_cloud_slice(job->part, start, SPLAT_BLOCK_SIZE);
    splat_cloud block = wanted;
    block.header.sh_degree = in->header.sh_degree;
    bool degrees_differ = block.header.sh_degree != wanted.header.sh_degree;
    if (degrees_differ)
        block.sh = allocate(block.header.count, splat_sh_width(&block) * sizeof(float), err);
    bool ok =
        block.sh && splat_format_codec(in->format)->decode(in, job->first + start, &block, err);
    if (ok && in->holds_discs)
        flatten(&block);
    if (ok)
        colour_space_to_srgb(in->colours, &block);
    if (ok && degrees_differ)
        splat_cloud_copy_bands(&block, &wanted);
    if (ok)
        splats_from_axes(splat_input_axes(in), &wanted);
    if (degrees_differ)
        free(block.sh);
    return ok;
}

bool splat_reader_fetch(void *reader, uint32_t first, splat_cloud *part, mote_error *err)
{
    splat_input *in = ((splat_reader *)reader)->input;
    const splat_codec *codec = splat_format_codec(in->format);
    if ((uint64_t)first + part->header.count > in->header.count)
        return FAIL_USAGE(err, "%s has only %u splats; ask for no more", in->file.name.text,
                          in->header.count);
    if (in->load_failed)
        return FAIL_DAMAGED(in, err, "it could not be unpacked");
    in->load_failed = !in->is_loaded && codec->load && !codec->load(in, err);
    in->is_loaded = true;
    TRY(!in->load_failed);

    fetch_job job = {in, first, part};
    size_t blocks = divide_up(part->header.count, SPLAT_BLOCK_SIZE);
    if (!in->is_sequential)
        return parallel_for(blocks, decode_block, &job, err);
    for (size_t i = 0; i < blocks; i++)
        TRY(decode_block(&job, i, err));
    return true;
}

bool splat_file_load(const char *file, const splat_read_options *options, uint32_t max_sh_degree,
                     splat_cloud *cloud, mote_error *err)
{
    *cloud = (splat_cloud){0};
    splat_reader *reader = splat_reader_open(file, options, err);
    TRY(reader);
    splat_header header = reader->header;
    header.sh_degree = MIN(header.sh_degree, max_sh_degree);
    bool ok = splat_cloud_create(cloud, &header, err) && splat_reader_fetch(reader, 0, cloud, err);
    if (!ok)
        splat_cloud_free(cloud);
    else if (header.sh_degree < reader->header.sh_degree)
        notice(reader->input->log, "%s has SH degree %u; the bands above %u are left out",
               reader->name, reader->header.sh_degree, header.sh_degree);
    splat_reader_close(&reader);
    return ok;
}
