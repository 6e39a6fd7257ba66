/*
 * PlayCanvas's streamed SOG, version 1. Its index is a k-d tree, and a viewer draws one level of
 * detail for each leaf. Here each region of the scene is a subtree, with one chunk for each level,
 * so only one region is ever in memory.
 */
#include "base/number.h"
#include "base/thread.h"
#include "formats/splats/decimate.h"
#include "formats/splats/regions.h"
#include "formats/splats/sog.h"
#include "geometry/box.h"
#include "geometry/quaternion.h"

#include <inttypes.h>

#define SKY_FOLDER "env"
/* A viewer chooses a leaf's level by its distance, so a leaf should be short: this much of a span.
 */
#define LONGEST_LEAF 0.125

enum {
    USUAL_CHUNK = 1 << 19,
    USUAL_LEVELS = 4,
    COARSEST_COUNT = 1 << 20, /* further levels bring the whole scene within a phone's budget */
    LARGEST_LEAF = 1 << 15,
    SMALLEST_CUT = 1 << 11, /* fewer splats are not cut, however far they spread */
    SORTED_RUN = 2,
};

typedef struct splat_run {
    uint32_t offset, count;
} splat_run;

typedef struct leaf {
    splat_run runs[MAX_LOD_LEVELS];
    world_box box; /* of all levels */
    uint32_t depth;
} leaf;

typedef struct region {
    splat_cloud splats; /* of the present level, leaf by leaf */
    uint32_t level;
    leaf *leaves;
    size_t leaf_count, leaf_capacity;
    size_t first_file; /* among the index's names; the coarser levels follow it */
} region;

typedef struct stream {
    splat_output *out;
    file_path folder;
    json_t *old_index; /* of the streamed SOG that was in the folder, if any */
    region_store store;
    uint32_t levels;
    uint64_t counts[MAX_LOD_LEVELS];
    output_group files;
    folder_listing chunks; /* their folders, with the sky's last */
    size_t chunk_capacity;
    bool has_sky;
    text_buffer tree;
} stream;

/* Cutting a region into leaves. */

static bool cut_leaves(region *part, kd_point *centres, splat_run run, uint32_t depth,
                       double longest, mote_error *err)
{
    kd_point *points = centres + run.offset;
    float length;
    size_t axis = kd_longest_side(points, run.count, &length);
    if (run.count > LARGEST_LEAF || (run.count > SMALLEST_CUT && length > longest)) {
        splat_run front = {run.offset, run.count / 2};
        splat_run back = {run.offset + front.count, run.count - front.count};
        kd_select(points, run.count, axis, front.count);
        return cut_leaves(part, centres, front, depth + 1, longest, err) &&
               cut_leaves(part, centres, back, depth + 1, longest, err);
    }
    leaf *leaves =
        grow_array(part->leaves, &part->leaf_capacity, part->leaf_count + 1, sizeof *leaves, err);
    TRY(leaves);
    part->leaves = leaves;
    leaves[part->leaf_count++] = (leaf){{run}, EMPTY_BOX, depth};
    return kd_sort(points, run.count, SORTED_RUN, err);
}

/* Free the region either way. */
static bool load_region(stream *job, uint32_t index, region *part, mote_error *err)
{
    uint32_t count;
    kd_point *centres = region_store_centres(&job->store, index, &count, err);
    bool ok =
        centres &&
        cut_leaves(part, centres, (splat_run){0, count}, 0, LONGEST_LEAF * job->store.span, err) &&
        region_store_load(&job->store, index, centres, &part->splats, err);
    free(centres);
    return ok;
}

static void free_region(region *part)
{
    splat_cloud_free(&part->splats);
    free(part->leaves);
}

/* Its levels. */

static world_box box_union(world_box a, world_box b)
{
    return (world_box){vec3_min(a.low, b.low), vec3_max(a.high, b.high)};
}

/* The format takes a splat for a turned box, with half-sides of one standard deviation. */
static world_box splat_bound(const splat_cloud *splats, size_t row)
{
    vec3 rows[3], sides = splat_deviations(splats, row),
                  centre = vec3_load(splats->means + 3 * row);
    quaternion_to_rows(quaternion_load(splats->rotations + 4 * row), rows);
    for (size_t i = 0; i < 3; i++)
        rows[i] = (vec3){fabs(rows[i].x), fabs(rows[i].y), fabs(rows[i].z)};
    vec3 reach = vec3_dots(rows, sides);
    return (world_box){vec3_sub(centre, reach), vec3_add(centre, reach)};
}

/* Makes the region's level of a leaf, at the start of the run of its previous one. */
static bool make_leaf_level(void *user, size_t index, mote_error *err)
{
    const region *part = user;
    leaf *own = &part->leaves[index];
    splat_run finer = own->runs[part->level ? part->level - 1 : 0];
    splat_cloud splats = splat_cloud_slice(&part->splats, finer.offset, finer.count);
    TRY(!part->level || splats_decimate(&splats, finer.count - finer.count / 2, err));
    own->runs[part->level] = (splat_run){finer.offset, splats.header.count};
    for (size_t row = 0; row < splats.header.count; row++)
        own->box = box_union(own->box, splat_bound(&splats, row));
    return true;
}

/* The runs that name a chunk must fill it. */
static void close_gaps(region *part)
{
    uint32_t count = 0;
    for (size_t i = 0; i < part->leaf_count; i++) {
        splat_run *run = &part->leaves[i].runs[part->level];
        splat_cloud from = splat_cloud_slice(&part->splats, run->offset, run->count);
        splat_cloud to = splat_cloud_slice(&part->splats, count, run->count);
        splat_cloud_copy(&from, &to);
        run->offset = count;
        count += run->count;
    }
    part->splats.header.count = count;
}

/* The files that an index lists, and then its sky's. NULL where there is none. */
static const char *listed_chunk(const json_t *index, size_t place)
{
    const json_t *name = json_array_get(json_object_get(index, "filenames"), place);
    return json_string_value(name ? name : json_object_get(index, "environment"));
}

static size_t listed_places(const json_t *index)
{
    return json_array_size(json_object_get(index, "filenames")) + 1;
}

/* An unlisted one is someone else's, or has lost its index, without which its fellows would stay.
 */
static bool check_replaceable(const stream *job, const char *name, mote_error *err)
{
    file_path meta, file;
    TRY(path_join(&meta, name, SOG_META_NAME, err) &&
        path_join(&file, job->folder.text, meta.text, err));
    for (size_t i = 0; i < listed_places(job->old_index); i++) {
        const char *listed = listed_chunk(job->old_index, i);
        if (listed && strcmp(listed, meta.text) == 0)
            return true;
    }
    return !path_exists(file.text) || FAIL_USAGE(err,
                                                 "%s would be lost, and no readable " SOG_INDEX_NAME
                                                 " lists it as a chunk; write to an empty folder",
                                                 file.text);
}

static bool write_chunk(stream *job, region *part, const char *name, mote_error *err)
{
    file_path folder;
    TRY(check_replaceable(job, name, err) && path_join(&folder, job->folder.text, name, err) &&
        folder_listing_add(&job->chunks, &job->chunk_capacity, name, err));
    splat_output chunk = *job->out;
    chunk.path = folder.text;
    chunk.options.axes = SPLAT_AXES_RDF; /* the splats have been turned already */
    chunk.header.count = part->splats.header.count;
    chunk.losses = (loss_counts){0};
    chunk.fetch = splat_cloud_fetch;
    chunk.user = &part->splats;
    TRY(sog_write_chunk(&chunk, &job->files, err));
    for (size_t kind = 0; !part->level && kind < LOSS_KINDS; kind++)
        job->out->losses.splats[kind] += chunk.losses.splats[kind];
    return true;
}

static bool write_levels(stream *job, region *part, uint32_t index, mote_error *err)
{
    part->first_file = job->chunks.count;
    for (; part->splats.header.count && part->level < job->levels; part->level++) {
        file_path name;
        TRY(parallel_for(part->leaf_count, make_leaf_level, part, err));
        close_gaps(part);
        job->counts[part->level] += part->splats.header.count;
        TRY(path_format(&name, err, "%u_%u", part->level, index) &&
            write_chunk(job, part, name.text, err));
    }
    return true;
}

static bool write_sky(stream *job, mote_error *err)
{
    region sky = {0};
    bool ok = load_region(job, job->store.count, &sky, err);
    job->has_sky = sky.splats.header.count > 0;
    ok = ok && (!job->has_sky || write_chunk(job, &sky, SKY_FOLDER, err));
    free_region(&sky);
    return ok;
}

/* The index. */

static void add_corner(text_buffer *json, const char *start, vec3 corner)
{
    text_add(json, "%s[%s,%s,%s]", start, format_float((float)corner.x).text,
             format_float((float)corner.y).text, format_float((float)corner.z).text);
}

/* A node's bound comes last in its text, since it follows from what the node holds. */
static world_box close_node(text_buffer *json, const char *end_of_content, world_box box)
{
    bool is_empty = box.low.x > box.high.x;
    text_add(json, "%s", end_of_content);
    add_corner(json, ",\"bound\":{\"min\":", is_empty ? (vec3){0} : box.low);
    add_corner(json, ",\"max\":", is_empty ? (vec3){0} : box.high);
    text_add(json, "}}");
    return box;
}

/* Adds the node of this depth that starts with the leaf *next, and passes all its leaves. */
static world_box add_leaves(text_buffer *json, const region *part, uint32_t depth,
                            const leaf **next)
{
    if ((*next)->depth > depth) {
        text_add(json, "{\"children\":[");
        world_box first = add_leaves(json, part, depth + 1, next);
        text_add(json, ",");
        return close_node(json, "]", box_union(first, add_leaves(json, part, depth + 1, next)));
    }
    const leaf *own = (*next)++;
    text_add(json, "\n{\"lods\":{");
    for (uint32_t level = 0; level < part->level; level++)
        text_add(json, "%s\"%u\":{\"file\":%zu,\"offset\":%u,\"count\":%u}", level ? "," : "",
                 level, part->first_file + level, own->runs[level].offset, own->runs[level].count);
    return close_node(json, "}", own->box);
}

/* Writes the chunks of a run of regions, and adds their node to the tree. */
static bool write_regions(stream *job, uint32_t first, uint32_t count, world_box *box,
                          mote_error *err)
{
    if (count > 1) {
        world_box halves[2];
        text_add(&job->tree, "{\"children\":[");
        TRY(write_regions(job, first, count / 2, &halves[0], err));
        text_add(&job->tree, ",");
        TRY(write_regions(job, first + count / 2, count - count / 2, &halves[1], err));
        *box = close_node(&job->tree, "]", box_union(halves[0], halves[1]));
        return true;
    }
    region part = {0};
    if (job->store.count > 1)
        announce(job->out->options.log, "writing region %u of %u", first + 1, job->store.count);
    bool ok = load_region(job, first, &part, err) && write_levels(job, &part, first, err);
    if (ok)
        *box = add_leaves(&job->tree, &part, 0, &(const leaf *){part.leaves});
    free_region(&part);
    return ok;
}

static bool write_index(stream *job, const char *file, mote_error *err)
{
    const splat_header *header = &job->out->header;
    text_buffer json = {0};
    uint64_t total = 0;
    text_add(&json,
             "{\"version\":1,\"asset\":{\"generator\":\"mote\"},\"lodLevels\":%u,\"counts\":[",
             job->levels);
    for (size_t level = 0; level < job->levels; level++) {
        text_add(&json, "%s%" PRIu64, level ? "," : "", job->counts[level]);
        total += job->counts[level];
    }
    text_add(&json, "],\"count\":%" PRIu64 ",%s%s", total,
             header->antialiasing_filter > 0 ? "\"model\":\"antialiased\"," : "",
             job->has_sky ? "\"environment\":\"" SKY_FOLDER "/" SOG_META_NAME "\"," : "");
    extras_write(&json, header);
    text_add(&json, ",\n\"filenames\":[");
    for (size_t i = 0; i + job->has_sky < job->chunks.count; i++)
        text_add(&json, "%s\"%s/" SOG_META_NAME "\"", i ? "," : "", job->chunks.names[i]);
    text_add(&json, "],\n\"tree\":%s}\n", text_string(&job->tree));
    bool ok = text_check(&job->tree, err) && text_check(&json, err) &&
              output_group_add(&job->files, file, json.data, json.length, err);
    text_free(&json);
    return ok;
}

/* Replacing an earlier streamed SOG. */

/* Only a chunk in a folder of the usual kind is trusted to be one, and only its own files go. */
static void remove_stale_files(const stream *job, const char *meta)
{
    int length = meta ? (int)strspn(meta, "0123456789_" SKY_FOLDER) : 0;
    file_path folder, file;
    mote_error ignored;
    if (!length || strcmp(meta + length, "/" SOG_META_NAME) != 0 ||
        !path_format(&folder, &ignored, "%s/%.*s", job->folder.text, length, meta))
        return;
    size_t renewed = 0;
    if (folder_listing_find(&job->chunks, path_base_name(folder.text)))
        renewed = 1 + (job->out->header.sh_degree ? SOG_PICTURE_COUNT : SOG_PALETTE);
    for (size_t i = renewed; i <= SOG_PICTURE_COUNT; i++)
        if (path_join(&file, folder.text, i ? sog_picture_names[i - 1] : SOG_META_NAME, &ignored) &&
            output_check(file.text, &ignored))
            file_remove(file.text, &ignored);
    folder_remove_if_empty(folder.text);
}

/* Left there, chunks would be published with the folder, though they may hold what was cropped. */
static void remove_stale_chunks(stream *job)
{
    folder_listing_sort(&job->chunks);
    for (size_t i = 0; i < listed_places(job->old_index); i++)
        remove_stale_files(job, listed_chunk(job->old_index, i));
}

static void remove_empty_chunks(const stream *job)
{
    file_path folder;
    mote_error ignored;
    for (size_t i = 0; i < job->chunks.count; i++)
        if (path_join(&folder, job->folder.text, job->chunks.names[i], &ignored))
            folder_remove_if_empty(folder.text);
}

static uint32_t usual_levels(uint32_t count)
{
    uint32_t levels = USUAL_LEVELS;
    while (count >> (levels - 1) > COARSEST_COUNT)
        levels++;
    return levels;
}

static bool write_streamed_sog(splat_output *out, mote_error *err)
{
    const splat_write_options *options = &out->options;
    stream job = {out, .levels = options->lod_levels ? options->lod_levels
                                                     : usual_levels(out->header.count)};
    file_path index;
    TRY(sog_output_folder(out->path, SOG_INDEX_NAME, &job.folder, err) &&
        path_join(&index, job.folder.text, SOG_INDEX_NAME, err) && output_check(index.text, err));
    bool existed = path_exists(job.folder.text);
    job.old_index = path_is_file(index.text) ? json_file_load(index.text, &(mote_error){0}) : NULL;
    bool ok = folder_create(job.folder.text, err) &&
              region_store_fill(&job.store, out,
                                options->lod_chunk ? options->lod_chunk : USUAL_CHUNK, err) &&
              write_regions(&job, 0, job.store.count, &(world_box){0}, err) &&
              write_sky(&job, err) && write_index(&job, index.text, err);
    ok = output_group_finish(&job.files, ok, err);
    if (ok)
        remove_stale_chunks(&job);
    else
        remove_empty_chunks(&job);
    if (!ok && !existed)
        folder_remove_if_empty(job.folder.text);
    json_decref(job.old_index);
    region_store_close(&job.store);
    folder_listing_free(&job.chunks);
    text_free(&job.tree);
    return ok;
}

const splat_codec streamed_sog_codec = {
    .title = "SOG",
    .axes = SPLAT_AXES_RDF,
    .max_sh_degree = 3,
    .holds_header = true,
    .write = write_streamed_sog,
};
