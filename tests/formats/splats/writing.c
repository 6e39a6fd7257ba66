/* What is written comes back within the format's steps, and what cannot is reported. */
#include "base/file.h"
#include "base/folder.h"
#include "formats/splats/codebook.h"
#include "formats/splats/codec.h"
#include "formats/splats/harness.h"

#include <zlib.h>

#define EXACT 1e-5

/* A uniform error is 0.29 of a step; the limits leave a little room above that. */
static const struct {
    splat_write_options options;
    uint32_t max_degree;
    splat_errors limits;
} kinds[] = {
    {{.format = SPLAT_FORMAT_PLY}, 4, {0, 0, EXACT, 0, 0, 0}},
    {{.format = SPLAT_FORMAT_COMPRESSED_PLY}, 4, {0.03, 0.002, 0.11, 0.0014, 0.0012, 0.011}},
    {{.format = SPLAT_FORMAT_SPLAT}, 0, {0, EXACT, 0.55, 0.0014, 0.006, 0}},
    {{SPLAT_FORMAT_SPZ, .spz_version = 2}, 4, {0.0001, 0.023, 2, 0.0014, 0.003, 0.0095}},
    {{.format = SPLAT_FORMAT_SPZ}, 4, {0.0001, 0.023, 0.11, 0.0014, 0.003, 0.0095}},
    {{SPLAT_FORMAT_SPZ, .spz_version = 4, .spz_sh_bits = 8},
     4,
     {0.0001, 0.023, 0.11, 0.0014, 0.003, 0.004}},
    {{.format = SPLAT_FORMAT_SOG}, 3, {0.0005, 0.009, 0.45, 0.0014, 0.0012, 0.03}},
    {{.format = SPLAT_FORMAT_LOOSE_SOG}, 3, {0.0005, 0.009, 0.45, 0.0014, 0.0012, 0.03}},
    {{.format = SPLAT_FORMAT_GLB}, 3, {0, EXACT, 0.001, EXACT, 0, 0}},
};

/* The first from there on that this build can write. */
static size_t kind_from(size_t k)
{
    while (k < COUNT_OF(kinds) && !is_built(kinds[k].options))
        k++;
    return k;
}

static void every_format_degree_and_count_comes_back(void **state)
{
    (void)state;
    static const uint32_t counts[] = {1025, 257, 0, 1500, 700, 1};
    for (uint32_t i = 0; i < COUNT_OF(counts); i++) {
        splat_cloud cloud = sample_cloud((splat_header){.count = counts[i], .sh_degree = i % 5});
        for (size_t k = 0; k < COUNT_OF(kinds); k = kind_from(k + 1)) {
            splat_write_options options = kinds[k].options;
            options.axes = (splat_axes)(3 * i);
            if (!counts[i] && options.format == SPLAT_FORMAT_SPLAT) {
                assert_refused(try_save("none", options, &cloud), MOTE_ERROR_DATA, "no splats");
                continue;
            }
            splat_cloud copy = saved_and_loaded(options, &cloud);
            if (counts[i])
                assert_int_equal(copy.header.sh_degree, MIN(i % 5, kinds[k].max_degree));
            assert_int_equal(strstr(text_string(&heard), "bands above") != NULL,
                             i % 5 > kinds[k].max_degree);
            splat_errors limits = kinds[k].limits;
            if (options.axes >= SPLAT_AXES_LFD) /* a quarter turn mixes harmonics */
                limits.bands = fmax(limits.bands, 1e-7);
            if (counts[i] == 1) /* one error can be half a step */
                limits = (splat_errors){2 * limits.position, 2 * limits.scale,  2 * limits.degrees,
                                        2 * limits.alpha,    2 * limits.colour, 0};
            assert_alike(&cloud, &copy, limits);
            splat_cloud_free(&copy);
        }
        splat_cloud_free(&cloud);
    }
}

static unsigned processors = 2;

/* NOLINTBEGIN(clang-diagnostic-reserved-identifier): the linker's --wrap chooses the name. */
unsigned __wrap_system_processor_count(void);
unsigned __wrap_system_processor_count(void)
{
    return processors;
}
/* NOLINTEND(clang-diagnostic-reserved-identifier) */

static void several_parts_give_the_same_bytes_on_any_number_of_processors(void **state)
{
    (void)state;
    splat_cloud cloud =
        sample_cloud((splat_header){.count = SPLAT_PART_SIZE + 1300, .sh_degree = 1});
    for (size_t k = 0; k < COUNT_OF(kinds); k = kind_from(k + 1)) {
        splat_write_options options = kinds[k].options;
        options.sog_palette = 500;
        if (options.format == SPLAT_FORMAT_LOOSE_SOG || options.spz_version == 2)
            continue;
        processors = 1;
        assert_ok(try_save("alone", options, &cloud));
        processors = 5;
        splat_cloud copy = saved_and_loaded(options, &cloud);
        text_buffer alone = bytes_of("alone"), shared = bytes_of(splat_format_name(options.format));
        assert_true(alone.length == shared.length &&
                    !memcmp(alone.data, shared.data, alone.length));
        splat_errors limits = kinds[k].limits;
        limits.scale += options.format == SPLAT_FORMAT_SOG ? 0.002 : 0;
        assert_alike(&cloud, &copy, limits);
        splat_cloud_free(&copy);
        text_free(&alone);
        text_free(&shared);
    }
    processors = 2;
    splat_cloud_free(&cloud);
}

static void facts_are_kept_or_their_loss_is_reported(void **state)
{
    (void)state;
    splat_header header = {
        9, 0, {0.6, 0, -0.8}, 0.25F, 0.1F, {412345.678901, 5500001, -0.1}, .epsg = 25832};
    splat_cloud cloud = sample_cloud(header);
    for (size_t k = 0; k < COUNT_OF(kinds); k = kind_from(k + 1)) {
        splat_cloud copy = saved_and_loaded(kinds[k].options, &cloud);
        splat_format format = kinds[k].options.format;
        if (format == SPLAT_FORMAT_SPLAT) {
            assert_heard("antialiased");
            assert_heard("EPSG:25832");
            assert_heard("up axis");
            assert_heard("near plane, 0.25");
            assert_heard("412345.678901 5500001 -0.1");
        } else {
            assert_close(vec3_length(vec3_sub(copy.header.up, header.up)), 0, 1e-7);
            assert_close(vec3_length(vec3_sub(copy.header.origin, header.origin)), 0, 0);
            assert_close(copy.header.near_plane, 0.25, 0);
            assert_true(copy.header.antialiasing_filter == 0.1F && copy.header.epsg == 25832);
        }
        splat_cloud_free(&copy);
    }
    splat_cloud_free(&cloud);
}

static void what_is_not_finite_spoils_no_other_splat(void **state)
{
    (void)state;
    splat_cloud cloud = sample_cloud((splat_header){.count = 40, .sh_degree = 1});
    cloud.means[1] = NAN;
    cloud.scales[3] = INFINITY;
    cloud.sh[2 * 12 + 7] = -INFINITY;
    cloud.opacities[3] = NAN;
    memset(&cloud.rotations[16], 0, 4 * sizeof(float));
    for (size_t i = 5; i < 40; i++)
        cloud.opacities[i] = INFINITY;
    cloud.scales[20] = -INFINITY;
    for (size_t k = 0; k < COUNT_OF(kinds); k = kind_from(k + 1)) {
        if (kinds[k].options.format == SPLAT_FORMAT_PLY)
            continue;
        splat_cloud copy = saved_and_loaded(kinds[k].options, &cloud);
        assert_heard("not finite in 5 of 40 splats");
        size_t opaque = 0;
        for (size_t i = 0; i < 40; i++) {
            assert_true(
                isfinite(copy.means[3 * i + 1] + copy.scales[3 * i] + copy.scales[3 * i + 2]));
            assert_close(fabsf(copy.opacities[i]), 16.6, 0.1);
            opaque += copy.opacities[i] > 0;
        }
        assert_int_equal(opaque, 35);
        splat_cloud_free(&copy);
    }
    splat_cloud_free(&cloud);
}

/* Whole numbers from 5,400,000 on, after a splat without a place. */
static void survey_coordinates_in_floats_keep_their_precision(void **state)
{
    (void)state;
    splat_cloud cloud = sample_cloud((splat_header){.count = 100});
    for (size_t i = 0; i < 100; i++)
        cloud.means[3 * i] = i ? 5400000 + (float)i : NAN;
    for (size_t k = 1; k < COUNT_OF(kinds); k = kind_from(k + 1)) {
        splat_cloud copy = saved_and_loaded(kinds[k].options, &cloud);
        bool is_seen[100] = {true};
        for (size_t i = 0; i < 100; i++) {
            assert_close(copy.means[3 * i], 5400050, 49);
            is_seen[(size_t)copy.means[3 * i] - 5400000] = true;
        }
        assert_null(memchr(is_seen, false, sizeof is_seen));
        splat_cloud_free(&copy);
    }
    splat_cloud_free(&cloud);
}

static void steps_that_scatter_the_splats_are_reported(void **state)
{
    (void)state;
    splat_cloud cloud = sample_cloud((splat_header){.count = 3});
    const float means[] = {0, 0, 0, 1000.3F, 0, 0, 8e6F, 0, 0};
    const float scales[] = {0, 0, 0, -9, -9, -9, 0, 0, 0};
    memcpy(cloud.means, means, sizeof means);
    memcpy(cloud.scales, scales, sizeof scales);
    memset(cloud.opacities, 0, sizeof(float[3]));
    for (size_t k = 0; k < COUNT_OF(kinds); k = kind_from(k + 1)) {
        assert_ok(try_save(splat_format_name(kinds[k].options.format), kinds[k].options, &cloud));
        assert_int_equal(strstr(text_string(&heard), "positions in 1 of 3") != NULL,
                         kinds[k].limits.position > 0);
    }
    splat_cloud_free(&cloud);
}

static void spz_clamps_and_coarsens_but_never_wraps(void **state)
{
    (void)state;
    splat_write_options spz = {.format = SPLAT_FORMAT_SPZ};
    splat_cloud cloud = sample_cloud((splat_header){.count = 3, .sh_degree = 1});
    cloud.means[0] = 2048;
    cloud.means[4] = -5000.25F;
    cloud.scales[0] = 9;
    cloud.scales[1] = -12;
    cloud.sh[0] = 7;
    cloud.sh[1] = 3;
    cloud.sh[2] = -3;
    splat_cloud copy = saved_and_loaded(spz, &cloud);
    assert_true(copy.means[0] == 2048 && copy.means[4] == -5000.25F);
    assert_true(copy.scales[0] == 5.9375F && copy.scales[1] == -10);
    assert_close(copy.sh[0], 0.5 / 0.15, 1e-6);
    assert_close(copy.sh[1], 1, 0.01);
    assert_close(copy.sh[2], -1, 0.01);
    static const char *const reports[] = {"steps of 1/1024", "colours in 1 of 3",
                                          "SH coefficients in 1 of 3", "thinnest axes in 1",
                                          "widest axes in 1"};
    for (size_t i = 0; i < COUNT_OF(reports); i++)
        assert_heard(reports[i]);
    cloud.means[8] = 9e6F;
    assert_refused(try_save("far.spz", spz, &cloud), MOTE_ERROR_DATA, "far.spz", "recentre");
    assert_false(path_exists(scratch_path("far.spz").text));
    splat_cloud_free(&cloud);
    splat_cloud_free(&copy);
}

/* The lists follow from the basis functions' polynomials. */
static void half_turns_negate_the_right_terms(void **state)
{
    (void)state;
    static const struct {
        splat_axes axes;
        const char *signs;
    } turns[] = {{SPLAT_AXES_RUB, "+--+-++-+-+--+-+-+-++-+-+"},
                 {SPLAT_AXES_LUF, "+-+-+-+-+-+-+-+-+-+-+-+-+"}};
    for (size_t k = 0; k < COUNT_OF(turns); k++) {
        splat_header header = {.count = 1, .sh_degree = 4};
        splat_cloud cloud = sample_cloud(header), turned = sample_cloud(header);
        splats_into_axes(turns[k].axes, &turned);
        for (size_t i = 0; i < 75; i++)
            assert_close(turned.sh[i], turns[k].signs[i % 25] == '+' ? cloud.sh[i] : -cloud.sh[i],
                         0);
        assert_close(turned.means[0], k ? -cloud.means[0] : cloud.means[0], 0);
        assert_close(turned.rotations[2], -cloud.rotations[2], 0);
        splat_cloud_free(&cloud);
        splat_cloud_free(&turned);
    }
}

static void a_tiny_model_gets_finer_steps_in_spz(void **state)
{
    (void)state;
    splat_cloud cloud = sample_cloud((splat_header){.count = 50});
    for (size_t i = 0; i < 150; i++) {
        cloud.means[i] *= 0.001F;
        cloud.scales[i] = -9.5F;
    }
    splat_cloud copy = saved_and_loaded((splat_write_options){.format = SPLAT_FORMAT_SPZ}, &cloud);
    for (size_t i = 0; i < 150; i++)
        assert_close(copy.means[i], cloud.means[i], 0x1p-17);
    splat_cloud_free(&cloud);
    splat_cloud_free(&copy);
}

/* three.js, for one, refuses a gzip stream with anything after the splats. */
static void an_spzs_notes_are_outside_its_gzip_stream(void **state)
{
    (void)state;
    splat_cloud cloud =
        sample_cloud((splat_header){3, 0, {0, 0, 1}, .near_plane = 1, .epsg = 2056});
    assert_ok(try_save("noted.spz", (splat_write_options){.format = SPLAT_FORMAT_SPZ}, &cloud));
    uint8_t bytes[256];
    gzFile file = gzopen(scratch_path("noted.spz").text, "rb");
    assert_int_equal(gzread(file, bytes, sizeof bytes), 16 + 3 * 20);
    assert_true(gzclose(file) == Z_OK && bytes[14] == 0);
    splat_cloud_free(&cloud);
}

static bool fail_in_time(void *user, uint32_t first, splat_cloud *part, mote_error *err)
{
    return (*(int *)user)-- ? sample_splats(NULL, first, part, err) : FAIL_DATA(err, "it is gone");
}

static void a_failure_in_any_pass_leaves_nothing(void **state)
{
    (void)state;
    splat_header header = {.count = 10, .sh_degree = 1};
    for (size_t k = 0; k < COUNT_OF(kinds); k = kind_from(k + 1)) {
        char folder[] = "failing_", name[] = "failing_/model";
        folder[7] = name[7] = (char)('a' + k);
        file_path path = scratch_path(name);
        int failures = 0;
        for (int left = 0; !splat_file_save(path.text, &kinds[k].options, &header, fail_in_time,
                                            &left, &test_error);
             left = ++failures) {
            assert_string_equal(test_error.message, "it is gone");
            assert_int_equal(entries_of(folder), 0);
        }
        assert_true(failures > 0 && entries_of(folder) == 1);
    }
}

static void a_loose_sog_is_written_whole_or_not_at_all(void **state)
{
    (void)state;
    splat_write_options loose = {.format = SPLAT_FORMAT_LOOSE_SOG};
    if (!is_built(loose))
        skip();
    splat_cloud cloud = sample_cloud((splat_header){.count = 10});
    scratch_text("blocked/sh0.webp/in the way", "");
    assert_refused(try_save("blocked/meta.json", loose, &cloud), MOTE_ERROR_DATA, "sh0.webp");
    assert_int_equal(entries_of("blocked"), 1);
    splat_cloud_free(&cloud);
}

static void endings_and_names_choose_the_format(void **state)
{
    (void)state;
    static const char *const cases[][3] = {
        {"a.PLY", NULL, "ply"},
        {"a.compressed.ply", NULL, "compressed-ply"},
        {"a.splat", NULL, "splat"},
        {"a.ply", "SPZ", "spz"},
        {"-", NULL, "ply"},
        {"-", "compressed.ply", "compressed-ply"},
        {"a.glb", NULL, "glb"},
#ifdef HAVE_WEBP
        {"a.sog", NULL, "sog"},
        {"a/meta.json", NULL, "loose-sog"},
        {"meta.json", "sog", "loose-sog"},
        {"a/lod-meta.json", NULL, "streamed-sog"},
#endif
    };
    splat_format format;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_ok(splat_format_choose(cases[i][0], cases[i][1], &format, &test_error));
        assert_string_equal(splat_format_name(format), cases[i][2]);
    }
    assert_refused(splat_format_choose("a.obj", NULL, &format, &test_error), MOTE_ERROR_USAGE,
                   "a.obj");
    assert_refused(splat_format_choose("a.ksplat", NULL, &format, &test_error), MOTE_ERROR_USAGE,
                   "a.ksplat");
    assert_refused(splat_format_choose("a", "gltf", &format, &test_error), MOTE_ERROR_USAGE, "glb");
    assert_refused(splat_format_choose("a", "obj", &format, &test_error), MOTE_ERROR_USAGE, "spz");
    assert_refused(splat_format_choose("-", "loose-sog", &format, &test_error), MOTE_ERROR_USAGE,
                   "several");
}

static void a_codebook_is_exact_for_few_values_and_ignores_no_outlier(void **state)
{
    (void)state;
    float values[3000];
    for (size_t i = 0; i < COUNT_OF(values); i++)
        values[i] = i ? (float)(i * i % 251) / 7 : -900;
    codebook book;
    assert_ok(codebook_fit(&book, values, COUNT_OF(values), &test_error));
    for (size_t i = 0; i < COUNT_OF(values); i++)
        assert_close(book.codes[codebook_nearest(&book, values[i])], values[i], 0);
}

int run_writing_tests(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_format_degree_and_count_comes_back),
        cmocka_unit_test(several_parts_give_the_same_bytes_on_any_number_of_processors),
        cmocka_unit_test(facts_are_kept_or_their_loss_is_reported),
        cmocka_unit_test(what_is_not_finite_spoils_no_other_splat),
        cmocka_unit_test(survey_coordinates_in_floats_keep_their_precision),
        cmocka_unit_test(steps_that_scatter_the_splats_are_reported),
        cmocka_unit_test(spz_clamps_and_coarsens_but_never_wraps),
        cmocka_unit_test(half_turns_negate_the_right_terms),
        cmocka_unit_test(a_tiny_model_gets_finer_steps_in_spz),
        cmocka_unit_test(an_spzs_notes_are_outside_its_gzip_stream),
        cmocka_unit_test(a_failure_in_any_pass_leaves_nothing),
        cmocka_unit_test(a_loose_sog_is_written_whole_or_not_at_all),
        cmocka_unit_test(endings_and_names_choose_the_format),
        cmocka_unit_test(a_codebook_is_exact_for_few_values_and_ignores_no_outlier),
    };
    return cmocka_run_group_tests_name("writing", tests, NULL, NULL);
}
