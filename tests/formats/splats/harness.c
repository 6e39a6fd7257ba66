#include "formats/splats/harness.h"
#include "base/vfs.h"

#include <string.h>

text_buffer heard;

static void hear(void *user, mote_log_level level, const char *message)
{
    (void)user, (void)level;
    text_add(&heard, "%s\n", message);
}

static const mote_log listener = {hear, NULL};

bool is_built(splat_write_options options)
{
#ifndef HAVE_ZSTD
    TRY(options.spz_version != 4);
#endif
    splat_format format;
    return splat_format_choose("x", splat_format_name(options.format), &format, &test_error);
}

splat_cloud sample_cloud(splat_header header)
{
    splat_cloud cloud;
    assert_ok(splat_cloud_create(&cloud, &header, &test_error) &&
              sample_splats(NULL, 0, &cloud, &test_error));
    return cloud;
}

static bool copy_part(void *user, uint32_t first, splat_cloud *part, mote_error *err)
{
    (void)err;
    splat_cloud from = splat_cloud_slice(user, first, part->header.count);
    size_t size = part->header.count * sizeof(float);
    memcpy(part->means, from.means, 3 * size);
    memcpy(part->scales, from.scales, 3 * size);
    memcpy(part->rotations, from.rotations, 4 * size);
    memcpy(part->opacities, from.opacities, size);
    memcpy(part->sh, from.sh, splat_sh_width(part) * size);
    return true;
}

bool try_save(const char *name, splat_write_options options, const splat_cloud *cloud)
{
    splat_cloud source = *cloud;
    text_free(&heard);
    options.log = &listener;
    return splat_file_save(scratch_path(name).text, &options, &cloud->header, copy_part, &source,
                           &test_error);
}

bool try_load(const char *name, splat_cloud *cloud)
{
    text_free(&heard);
    return splat_file_load(scratch_path(name).text, &(splat_read_options){.log = &listener},
                           SPLAT_FILE_MAX_SH_DEGREE, cloud, &test_error);
}

text_buffer bytes_of(const char *name)
{
    text_buffer bytes = {0};
    bytes.data = file_read_all(scratch_path(name).text, 1 << 26, &bytes.length, &test_error);
    assert_ok(bytes.data);
    bytes.capacity = bytes.length + 1;
    return bytes;
}

/* The name has no ending, so the content must tell the format. */
splat_cloud saved_and_loaded(splat_write_options options, const splat_cloud *cloud)
{
    const char *name = splat_format_name(options.format);
    splat_cloud copy;
    assert_ok(try_save(name, options, cloud));
    assert_true(splat_file_is_recognised(scratch_path(name).text));
    splat_read_options reading = {
        options.format == SPLAT_FORMAT_SPZ ? SPLAT_AXES_DEFAULT : options.axes, NULL};
    assert_ok(splat_file_load(scratch_path(name).text, &reading, SPLAT_FILE_MAX_SH_DEGREE, &copy,
                              &test_error));
    return copy;
}

void write_text_ply(const char *comments, const char *type, const char *names, int count,
                    const char *rows)
{
    text_buffer text = {0};
    text_add(&text, "ply\nformat ascii 1.0\n%selement vertex %d\n", comments, count);
    for (int length; (length = (int)strcspn(names, " ")); names += length + (names[length] == ' '))
        text_add(&text, "property %s %.*s\n", strncmp(names, "red", 3) ? type : "uchar", length,
                 names);
    text_add(&text, "end_header\n%s", rows);
    scratch_text("text.ply", text_string(&text));
    text_free(&text);
}

void replace_in(const char *name, const char *old, const char *new)
{
    text_buffer bytes = bytes_of(name), changed = {0};
    const char *at = memmem(bytes.data, bytes.length, old, strlen(old));
    assert_ok(at);
    size_t before = (size_t)(at - bytes.data);
    text_add_bytes(&changed, bytes.data, before);
    text_add(&changed, "%s", new);
    text_add_bytes(&changed, at + strlen(old), bytes.length - before - strlen(old));
    scratch_file(name, changed.data, changed.length);
    text_free(&bytes);
    text_free(&changed);
}

void assert_unsupported(bool is_read, const char *cause)
{
    assert_refused(is_read, MOTE_ERROR_DATA, cause, "another program");
    assert_true(!strstr(test_error.message, "copy") && !strstr(test_error.message, "export"));
}

static void covariance_of(const splat_cloud *cloud, size_t splat, double covariance[3][3])
{
    const float *q = cloud->rotations + 4 * splat;
    double w = q[0], x = q[1], y = q[2], z = q[3], s = 2 / (w * w + x * x + y * y + z * z);
    const double rotation[3][3] = {
        {1 - s * (y * y + z * z), s * (x * y - w * z), s * (x * z + w * y)},
        {s * (x * y + w * z), 1 - s * (x * x + z * z), s * (y * z - w * x)},
        {s * (x * z - w * y), s * (y * z + w * x), 1 - s * (x * x + y * y)}};
    for (size_t i = 0; i < 3; i++) {
        for (size_t j = 0; j < 3; j++) {
            covariance[i][j] = 0;
            for (size_t k = 0; k < 3; k++)
                covariance[i][j] +=
                    rotation[i][k] * rotation[j][k] * exp(2.0 * cloud->scales[3 * splat + k]);
        }
    }
}

double colour_towards(const splat_cloud *cloud, size_t splat, size_t channel, vec3 d)
{
    double x = d.x, y = d.y, z = d.z, colour = 0.5;
    const double basis[] = {0.2820948,
                            -0.4886025 * y,
                            0.4886025 * z,
                            -0.4886025 * x,
                            1.0925484 * x * y,
                            -1.0925484 * y * z,
                            0.3153916 * (3 * z * z - 1),
                            -1.0925484 * x * z,
                            0.5462742 * (x * x - y * y)};
    size_t terms = splat_sh_width(cloud) / 3;
    assert_true(terms <= COUNT_OF(basis));
    for (size_t term = 0; term < MIN(terms, COUNT_OF(basis)); term++)
        colour += basis[term] * cloud->sh[(3 * splat + channel) * terms + term];
    return colour;
}

void assert_mapped(const splat_cloud *original, const splat_cloud *mapped, const double map[3][3],
                   double tolerance)
{
    assert_int_equal(mapped->header.count, original->header.count);
    for (size_t splat = 0; splat < original->header.count; splat++) {
        double before[3][3], after[3][3];
        covariance_of(original, splat, before);
        covariance_of(mapped, splat, after);
        for (size_t i = 0; i < 3; i++) {
            const float *mean = original->means + 3 * splat;
            assert_close(mapped->means[3 * splat + i],
                         map[i][0] * mean[0] + map[i][1] * mean[1] + map[i][2] * mean[2],
                         10 * tolerance);
            for (size_t j = 0; j < 3; j++) {
                double expected = 0;
                for (size_t k = 0; k < 9; k++)
                    expected += map[i][k / 3] * before[k / 3][k % 3] * map[j][k % 3];
                assert_close(after[i][j], expected,
                             tolerance * (after[0][0] + after[1][1] + after[2][2]));
            }
        }
    }
}

void assert_colours_turned(const splat_cloud *original, const splat_cloud *turned,
                           const double rotation[3][3], double tolerance)
{
    vec3 d = vec3_unit((vec3){0.3, -0.5, 0.8});
    double to[3];
    for (size_t i = 0; i < 3; i++)
        to[i] = rotation[i][0] * d.x + rotation[i][1] * d.y + rotation[i][2] * d.z;
    for (size_t i = 0; i < 3 * (size_t)original->header.count; i++)
        assert_close(colour_towards(turned, i / 3, i % 3, (vec3){to[0], to[1], to[2]}),
                     colour_towards(original, i / 3, i % 3, d), tolerance);
}

void assert_alike(const splat_cloud *original, const splat_cloud *copy, splat_errors limits)
{
    splat_errors errors;
    assert_ok(measure_errors(original, copy, &errors, &test_error));
    assert_close(errors.position, 0, limits.position);
    assert_close(errors.scale, 0, limits.scale);
    assert_close(errors.degrees, 0, limits.degrees);
    assert_close(errors.alpha, 0, limits.alpha);
    assert_close(errors.colour, 0, limits.colour);
    assert_close(errors.bands, 0, limits.bands);
}

size_t entries_of(const char *folder)
{
    folder_listing listing;
    assert_ok(folder_list(scratch_path(folder).text, &listing, &test_error));
    size_t count = listing.count;
    folder_listing_free(&listing);
    return count;
}

int main(void)
{
    int failures = run_writing_tests() + run_reading_tests() + run_statement_tests() +
                   run_gltf_tests() + run_streaming_tests();
    text_free(&heard);
    return failures != 0;
}
