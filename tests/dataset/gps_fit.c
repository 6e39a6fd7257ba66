/* Placing cameras on the map by good, bad and useless positions. */
#include "dataset/gps_fit.h"
#include "base/random.h"
#include "dataset/open.h"
#include "geometry/utm.h"
#include "support/support.h"

enum {
    SIDE = 8,
    FIXES = SIDE * SIDE,
};

static const georeference site = {GEOREFERENCE_TOPOCENTRIC, -33.9, 179.9999, .altitude = 40};

static similarity to_model(void)
{
    return similarity_then(
        similarity_of_rotation(vec3_unit((vec3){1, 2, 3}), 130),
        similarity_of_axes(vec3_axis(0), vec3_axis(1), vec3_axis(2), 0.03, (vec3){5, -2, 1}));
}

static vec3 flown(size_t i, double spacing)
{
    size_t strip = i / SIDE;
    return (vec3){spacing * (double)(i % SIDE), spacing * (double)strip, 50};
}

/* A grid of photos, whose positions have noise, and heights that drift by so much a photo. */
static void fly(gps_fix *fixes, double spacing, double noise, double drift)
{
    similarity turn = to_model();
    for (size_t i = 0; i < FIXES; i++) {
        vec3 error = {random_normal(1, i), random_normal(2, i), random_normal(3, i)};
        vec3 measured = vec3_add_scaled(flown(i, spacing), error, noise);
        measured.z += drift * (double)i;
        fixes[i] = (gps_fix){similarity_point(&turn, flown(i, spacing)),
                             georeference_position(&site, measured)};
    }
}

/* With an up direction that is so many degrees out. */
static gps_fit fit_flight(const gps_fix *fixes, size_t count, double degrees)
{
    similarity turn = similarity_then(similarity_of_rotation(vec3_axis(0), degrees), to_model());
    gps_fit fit;
    assert_ok(gps_fit_positions(fixes, count, turn.columns[2], &fit, &test_error));
    return fit;
}

static double degrees_from(const gps_fit *fit, vec3 up)
{
    vec3 found = vec3_unit(vec3_cross(fit->place.east, fit->place.north));
    return atan2(vec3_length(vec3_cross(found, up)), vec3_dot(found, up)) * 180 / M_PI;
}

static void good_positions_give_scale_place_and_tilt(void **state)
{
    (void)state;
    gps_fix fixes[FIXES];
    fly(fixes, 20, 0.3, 0);
    for (size_t i = 0; i < FIXES; i += 5)
        fixes[i].recorded.latitude += 0.01 * (double)i;
    gps_fit fit = fit_flight(fixes, FIXES, 4);
    assert_true(fit.gives_tilt);
    assert_close(degrees_from(&fit, to_model().columns[2]), 0, 0.2);
    assert_close(vec3_length(fit.place.east), 0.03, 1e-4);
    similarity to_map = placement_to_frame(&fit.place);
    vec3 geocentric = georeference_geocentric(
        georeference_position(&fit.place.frame, similarity_point(&to_map, fixes[9].camera)));
    assert_close(vec3_distance(georeference_point(&site, geocentric), flown(9, 20)), 0, 0.3);
}

static void drifting_heights_tilt_nothing(void **state)
{
    (void)state;
    gps_fix fixes[FIXES];
    fly(fixes, 20, 0.3, 1.5);
    gps_fit fit = fit_flight(fixes, FIXES, 0);
    assert_false(fit.gives_tilt);
    assert_close(degrees_from(&fit, to_model().columns[2]), 0, 1e-6);
    assert_close(vec3_length(fit.place.east), 0.03, 1e-4);
    assert_close(fit.in_height, 24, 2);
}

static void useless_positions_place_nothing(void **state)
{
    (void)state;
    gps_fix fixes[FIXES];
    static const double spacings_and_noises[][2] = {{0.2, 8}, {0.2, 0}, {0, 0}, {0, 20}};
    for (size_t i = 0; i < COUNT_OF(spacings_and_noises); i++) {
        fly(fixes, spacings_and_noises[i][0], spacings_and_noises[i][1], 0);
        gps_fit fit = fit_flight(fixes, FIXES, 0);
        assert_false(placement_is_known(&fit.place));
    }
    fly(fixes, 20, 0, 0);
    gps_fit fit = fit_flight(fixes, 2, 0);
    assert_false(placement_is_known(&fit.place));
}

static void a_georeference_survives_as_text(void **state)
{
    (void)state;
    georeference read;
    assert_true(georeference_parse(georeference_format(&site).text, &read));
    assert_string_equal(georeference_format(&read).text, "WGS84 -33.9 179.9999 40");
    assert_true(georeference_parse(" epsg:32615  576000.5, 5188001, 0 ", &read));
    assert_string_equal(georeference_format(&read).text, "EPSG:32615 576000.5 5188001 0");
    static const char *const wrong[] = {"",
                                        "WGS84 91 0 0",
                                        "WGS84 1 2",
                                        "WGS84 1 2 3 4",
                                        "WGS84 1 2 nan",
                                        "EPSG:0 1 2 3",
                                        "EPSG:1.5 1 2 3"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(georeference_parse(wrong[i], &read));
}

static gps_fit fit_capture(const char *name)
{
    dataset *data = dataset_open(&(dataset_params){.path = real_data(name).text}, &test_error);
    assert_ok(data);
    gps_fit fit;
    assert_ok(gps_fit_dataset(data, &fit, &test_error));
    dataset_close(&data);
    assert_true(placement_is_known(&fit.place));
    print_message("%s: spread %.1f m, off by %.2f m across and %.2f m in height\n", name,
                  fit.spread, fit.across, fit.in_height);
    return fit;
}

static void real_flights_are_placed(void **state)
{
    (void)state;
    gps_fit fit = fit_capture("brighton");
    assert_true(fit.across < 1 && fit.in_height < 1);
    assert_close(fit.place.frame.longitude, -91.994, 0.001);
    fit = fit_capture("caliterra");
    assert_close(degrees_from(&fit, vec3_unit((vec3){0.07, 0.2, -0.98})), 0, 5);
}

/* The right values are PROJ's. */
static void positions_are_projected_to_utm(void **state)
{
    (void)state;
    static const struct {
        geodetic_position position;
        uint32_t zone;
        vec3 projected;
    } cases[] = {{{-34, 150.1, 7}, 32756, {232148.1086, 6234051.5359, 7}},
                 {{46.8427, -91.9942, 0}, 32615, {576690.4064, 5188175.2326, 0}},
                 {{80, 179.99, 0}, 32660, {557938.6067, 8883074.9802, 0}}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_int_equal(utm_zone_of(cases[i].position), cases[i].zone);
        assert_close(
            vec3_distance(utm_project(cases[i].zone, cases[i].position), cases[i].projected), 0,
            1e-3);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(positions_are_projected_to_utm),
        cmocka_unit_test(good_positions_give_scale_place_and_tilt),
        cmocka_unit_test(drifting_heights_tilt_nothing),
        cmocka_unit_test(useless_positions_place_nothing),
        cmocka_unit_test(a_georeference_survives_as_text),
        cmocka_unit_test(real_flights_are_placed),
    };
    return cmocka_run_group_tests_name("gps_fit", tests, NULL, NULL);
}
