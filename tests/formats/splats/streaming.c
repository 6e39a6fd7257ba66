/* Streamed SOG, against its specification, and the merging that makes its levels. */
#include "base/vfs.h"
#include "formats/json.h"
#include "formats/splats/decimate.h"
#include "formats/splats/harness.h"
#include "formats/splats/packing.h"
#include "geometry/quaternion.h"

enum {
    MAX_CHUNKS = 32
};

static const splat_write_options streamed = {.format = SPLAT_FORMAT_STREAMED_SOG,
                                             .lod_chunk = 2500};

/* Round, grey and half opaque, along the x axis. */
static splat_cloud beads(const float *places, uint32_t count, float size)
{
    splat_cloud cloud;
    assert_ok(splat_cloud_create(&cloud, &(splat_header){.count = count}, &test_error));
    for (size_t i = 0; i < count; i++) {
        cloud.means[3 * i] = places[i];
        cloud.rotations[4 * i] = 1;
        vec3_store((vec3){logf(size), logf(size), logf(size)}, cloud.scales + 3 * i);
    }
    return cloud;
}

static void a_merge_has_the_moments_of_its_pair(void **state)
{
    (void)state;
    splat_cloud cloud = beads((const float[]){-9, 1, 1.5F, 9}, 4, 0.25F);
    cloud.sh[3] = 0.5F;
    assert_ok(splats_decimate(&cloud, 3, &test_error));
    assert_true(cloud.header.count == 3 && cloud.means[0] == -9 && cloud.means[6] == 9);
    assert_true(cloud.scales[6] == logf(0.25F) && cloud.opacities[2] == 0);
    assert_close(cloud.means[3], 1.25, 1e-6);
    assert_close(cloud.sh[3], 0.25, 1e-6);
    vec3 sides = splat_deviations(&cloud, 1);
    assert_close(sides.x, 0.25, 1e-5);
    assert_close(sides.z, 0.25 * sqrt(2), 1e-5);
    assert_close(fabs(quaternion_rotate(quaternion_load(cloud.rotations + 4), vec3_axis(2)).x), 1,
                 1e-6);
    splat_cloud_free(&cloud);
}

static void like_colours_merge_first_and_hide_one_another(void **state)
{
    (void)state;
    splat_cloud cloud = beads((const float[]){0, 0, 0}, 3, 1);
    cloud.sh[3] = 1;
    assert_ok(splats_decimate(&cloud, 2, &test_error));
    size_t grey = cloud.sh[0] != 0;
    assert_true(cloud.sh[3 * grey] == 0 && cloud.sh[3 - 3 * grey] == 1);
    assert_close(alpha_of_logit(cloud.opacities[grey]), 0.75, 0.03);
    splat_cloud_free(&cloud);
}

static void any_cloud_comes_down_to_one_sound_splat(void **state)
{
    (void)state;
    /* Heaps that are no neighbours of one another, of flat, vast and invisible splats. */
    float places[60];
    for (size_t i = 0; i < COUNT_OF(places); i++)
        places[i] = 1e37F * (float)(i % 3);
    splat_cloud cloud = beads(places, COUNT_OF(places), 1);
    for (size_t i = 0; i < 20; i++) {
        cloud.scales[9 * i] = i % 2 ? -INFINITY : 1e30F;
        cloud.opacities[3 * i + 1] = i % 2 ? -INFINITY : INFINITY;
    }
    assert_ok(splats_decimate(&cloud, 1, &test_error));
    assert_int_equal(cloud.header.count, 1);
    for (size_t i = 0; i < 3; i++)
        assert_true(
            isfinite(cloud.means[i] + cloud.scales[i] + cloud.rotations[i] + cloud.opacities[0]));
    splat_cloud_free(&cloud);
}

typedef struct loaded_stream {
    json_t *index;
    splat_cloud chunks[MAX_CHUNKS];
    uint32_t filled[MAX_CHUNKS];
    double counts[MAX_LOD_LEVELS];
    size_t leaves;
} loaded_stream;

static double number(const json_t *object, const char *key)
{
    assert_true(json_is_number(json_object_get(object, key)));
    return json_number_value(json_object_get(object, key));
}

static vec3 corner(const json_t *node, const char *key)
{
    double xyz[3];
    assert_true(json_to_finite_reals(json_object_get(json_object_get(node, "bound"), key), xyz, 3));
    return vec3_of(xyz);
}

static void check_leaf(loaded_stream *read, const json_t *node)
{
    const char *level;
    json_t *run;
    read->leaves++;
    json_object_foreach (json_object_get(node, "lods"), level, run) {
        size_t file = (size_t)number(run, "file");
        assert_ok(file < MAX_CHUNKS && read->chunks[file].means);
        assert_close(number(run, "offset"), read->filled[file], 0);
        read->counts[level[0] - '0'] += number(run, "count");
        for (size_t left = (size_t)number(run, "count"); left > 0; left--) {
            vec3 centre = vec3_load(read->chunks[file].means + (size_t)3 * read->filled[file]++);
            vec3 nearest = vec3_min(vec3_max(centre, corner(node, "min")), corner(node, "max"));
            assert_close(vec3_distance(centre, nearest), 0, 0.01);
        }
    }
}

static void check_node(loaded_stream *read, const json_t *node)
{
    const json_t *children = json_object_get(node, "children");
    const json_t *first = json_array_get(children, 0), *second = json_array_get(children, 1);
    if (!children) {
        check_leaf(read, node);
        return;
    }
    assert_int_equal(json_array_size(children), 2);
    check_node(read, first);
    check_node(read, second);
    assert_close(
        vec3_distance(corner(node, "min"), vec3_min(corner(first, "min"), corner(second, "min"))),
        0, 0);
    assert_close(
        vec3_distance(corner(node, "max"), vec3_max(corner(first, "max"), corner(second, "max"))),
        0, 0);
}

static splat_cloud load_chunk(const char *folder, const json_t *name)
{
    file_path path;
    splat_cloud chunk;
    assert_ok(path_join(&path, folder, json_string_value(name), &test_error) &&
              try_load(path.text, &chunk));
    return chunk;
}

/* Checks every rule of the format, and gathers the finest level and the sky. */
static size_t check_stream(const char *folder, splat_cloud *finest)
{
    file_path path;
    assert_ok(path_join(&path, scratch_path(folder).text, "lod-meta.json", &test_error));
    loaded_stream read = {.index = json_file_load(path.text, &test_error)};
    const json_t *names = json_object_get(read.index, "filenames");
    const json_t *sky = json_object_get(read.index, "environment");
    assert_ok(read.index && json_array_size(names) < MAX_CHUNKS);
    size_t count = json_array_size(names);
    for (size_t i = 0; i < count + (sky != NULL); i++)
        read.chunks[i] = load_chunk(folder, i < count ? json_array_get(names, i) : sky);
    check_node(&read, json_object_get(read.index, "tree"));
    double total = 0;
    for (size_t level = 0; level < (size_t)number(read.index, "lodLevels"); level++) {
        const json_t *stated = json_array_get(json_object_get(read.index, "counts"), level);
        assert_close(json_number_value(stated), read.counts[level], 0);
        assert_close(read.counts[level], ldexp(read.counts[0], -(int)level), (double)read.leaves);
        total += read.counts[level];
    }
    assert_close(number(read.index, "count"), total, 0);
    uint32_t gathered = 0;
    for (size_t i = 0; i < count + (sky != NULL); i++) {
        uint32_t size = read.chunks[i].header.count;
        assert_true(i == count || read.filled[i] == size);
        if (i == count || json_string_value(json_array_get(names, i))[0] == '0') {
            assert_true(size <= 1.1 * streamed.lod_chunk &&
                        gathered + size <= finest->header.count);
            splat_cloud rows = splat_cloud_slice(finest, gathered, size);
            splat_cloud_copy(&read.chunks[i], &rows);
            gathered += size;
        }
        splat_cloud_free(&read.chunks[i]);
    }
    assert_int_equal(gathered, finest->header.count);
    json_decref(read.index);
    return read.leaves;
}

static void levels_and_leaves_follow_the_specification(void **state)
{
    (void)state;
    if (!is_built(streamed))
        skip();
    splat_header header = {.count = 7000, .sh_degree = 1, .sky = {{0, 0, 0}, 50}};
    splat_cloud cloud = sample_cloud(header), finest = sample_cloud(header);
    for (size_t i = 0; i < 10; i++)
        cloud.means[300 * i] = 60 + (float)i;
    assert_ok(try_save("three/lod-meta.json", streamed, &cloud));
    assert_int_equal(check_stream("three", &finest), 6);
    assert_alike(&cloud, &finest, (splat_errors){0.002, 0.009, 0.45, 0.0014, 0.0012, 0.06});
    splat_cloud sky;
    assert_ok(try_load("three/env", &sky));
    size_t far = 0;
    for (size_t i = 0; i < header.count; i++)
        far += splat_is_sky(&header, cloud.means + 3 * i);
    assert_int_equal(sky.header.count, far);
    splat_cloud_free(&sky);
    splat_cloud_free(&cloud);
    splat_cloud_free(&finest);
}

static void no_splat_one_or_a_heap_can_be_streamed(void **state)
{
    (void)state;
    if (!is_built(streamed))
        skip();
    static const uint32_t counts[] = {0, 1, 4000};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        splat_cloud cloud = sample_cloud((splat_header){.count = counts[i]});
        memset(cloud.means, 0, counts[i] * sizeof(float[3]));
        assert_ok(try_save("heap", streamed, &cloud));
        check_stream("heap", &cloud);
        splat_cloud_free(&cloud);
    }
}

static void an_earlier_stream_stays_whole_or_goes_wholly(void **state)
{
    (void)state;
    if (!is_built(streamed))
        skip();
    splat_cloud large = sample_cloud((splat_header){.count = 2600, .sh_degree = 1});
    splat_cloud small = sample_cloud((splat_header){.count = 100});
    assert_ok(try_save("site", streamed, &large));
    scratch_text("site/1_1/notes.txt", "mine");
    file_path obstacle = scratch_text("site/4_0", "in the way");
    splat_write_options deeper = {.format = SPLAT_FORMAT_STREAMED_SOG, .lod_levels = 5};
    assert_refused(try_save("site", deeper, &small), MOTE_ERROR_DATA, "4_0");
    assert_int_equal(entries_of("site/0_0"), 8);
    check_stream("site", &large);

    assert_ok(file_remove(obstacle.text, &test_error) && try_save("site", deeper, &small));
    check_stream("site", &small);
    assert_int_equal(entries_of("site"), 7);
    assert_int_equal(entries_of("site/0_0"), 6);
    assert_int_equal(entries_of("site/1_1"), 1);
    splat_cloud_free(&large);
    splat_cloud_free(&small);
}

static void what_no_index_lists_is_not_replaced(void **state)
{
    (void)state;
    if (!is_built(streamed))
        skip();
    splat_cloud large = sample_cloud((splat_header){.count = 2600});
    splat_cloud small = sample_cloud((splat_header){.count = 100});
    assert_ok(try_save("shared", streamed, &small));
    assert_ok(folder_create(scratch_path("shared/0_1").text, &test_error));
    scratch_text("shared/0_1/meta.json", "mine");
    assert_refused(try_save("shared", streamed, &large), MOTE_ERROR_USAGE, "0_1/meta.json");
    assert_int_equal(entries_of("shared/0_1"), 1);
    check_stream("shared", &small);

    /* The chunks of the larger one would stay beside the new index. */
    assert_ok(try_save("damaged", streamed, &large));
    scratch_text("damaged/lod-meta.json", "{");
    assert_refused(try_save("damaged", streamed, &small), MOTE_ERROR_USAGE, "an empty folder");
    splat_cloud_free(&large);
    splat_cloud_free(&small);
}

int run_streaming_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_merge_has_the_moments_of_its_pair),
        cmocka_unit_test(like_colours_merge_first_and_hide_one_another),
        cmocka_unit_test(any_cloud_comes_down_to_one_sound_splat),
        cmocka_unit_test(levels_and_leaves_follow_the_specification),
        cmocka_unit_test(no_splat_one_or_a_heap_can_be_streamed),
        cmocka_unit_test(an_earlier_stream_stays_whole_or_goes_wholly),
        cmocka_unit_test(what_no_index_lists_is_not_replaced),
    };
    return cmocka_run_group_tests_name("streamed SOG", tests, NULL, NULL);
}
