/* Edits that move splats, merging, and models in survey coordinates. */
#include "edit/fixture.h"

#include <string.h>

static const vec3 survey = {512000, 4210000, 300};

#define assert_heard(words) assert_non_null(strstr(text_string(&heard), words))

/* From the printed tables, unlike the recurrence under test. */
static double colour_towards(const float *terms, uint32_t degree, vec3 d)
{
    double x = d.x, y = d.y, z = d.z, xx = x * x, yy = y * y, zz = z * z;
    const double basis[] = {
        0.282094792,
        -0.488602512 * y,
        0.488602512 * z,
        -0.488602512 * x,
        1.092548431 * x * y,
        -1.092548431 * y * z,
        0.315391565 * (2 * zz - xx - yy),
        -1.092548431 * x * z,
        0.546274215 * (xx - yy),
        -0.590043590 * y * (3 * xx - yy),
        2.890611443 * x * y * z,
        -0.457045799 * y * (4 * zz - xx - yy),
        0.373176333 * z * (2 * zz - 3 * xx - 3 * yy),
        -0.457045799 * x * (4 * zz - xx - yy),
        1.445305721 * z * (xx - yy),
        -0.590043590 * x * (xx - 3 * yy),
        2.503342942 * x * y * (xx - yy),
        -1.770130770 * y * z * (3 * xx - yy),
        0.946174696 * x * y * (7 * zz - 1),
        -0.669046544 * y * z * (7 * zz - 3),
        0.105785547 * (zz * (35 * zz - 30) + 3),
        -0.669046544 * x * z * (7 * zz - 3),
        0.473087348 * (xx - yy) * (7 * zz - 1),
        -1.770130770 * x * z * (xx - 3 * yy),
        0.625835735 * (xx * (xx - 3 * yy) - yy * (3 * xx - yy)),
    };
    double sum = 0;
    for (size_t k = 0; k < sh_coefficient_count(degree); k++)
        sum += basis[k] * terms[k];
    return sum;
}

static void every_degree_shows_a_turned_eye_the_same_colour(void **state)
{
    (void)state;
    for (uint32_t degree = 0; degree <= 4; degree++) {
        splat_cloud *model = random_model(50, degree);
        splat_cloud *turned = edited(MODELS(model), EDITS(STEP(ROTATE, ODD_TURN)));
        for (size_t channel = 0; channel < 150; channel++) {
            size_t at = channel * sh_coefficient_count(degree);
            vec3 d = vec3_unit(cloud_mean(model, channel % 50));
            assert_close(colour_towards(turned->sh + at, degree, odd_turn(d)),
                         colour_towards(model->sh + at, degree, d), 3e-7);
        }
    }
}

static void moves_apply_in_order_and_the_header_follows(void **state)
{
    (void)state;
    splat_cloud *model = random_model(100, 1);
    model->header.up = POINT(1, 0, 0);
    model->header.near_plane = 0.25F;
    splat_cloud *moved =
        edited(MODELS(model), EDITS(STEP(TRANSLATE, "1,2,3"), STEP(ROTATE, "0,0,90"),
                                    STEP(SCALE, "2"), STEP(TRANSLATE, "0, 0, -1")));
    for (size_t i = 0; i < 100; i++) {
        vec3 p = position_of(model, i);
        assert_near(position_of(moved, i), POINT(-2 * (p.y + 2), 2 * (p.x + 1), 2 * p.z + 5), 1e-6);
        assert_close(moved->scales[3 * i + 1], model->scales[3 * i + 1] + M_LN2, 1e-6);
    }
    assert_near(moved->header.up, POINT(0, 1, 0), 0);
    assert_near(moved->header.origin, POINT(0, 0, 0), 0);
    assert_close(moved->header.near_plane, 0.5, 0);
}

static void moves_that_cancel_change_nothing(void **state)
{
    (void)state;
    splat_cloud *model = random_model(100, 4);
    splat_cloud *same = edited(MODELS(model), EDITS(STEP(ROTATE, "0,33,0"), STEP(SCALE, "4"),
                                                    STEP(ROTATE, "0,327,0"), STEP(SCALE, "0.25")));
    for (size_t i = 0; i < 100; i++)
        assert_true(same_splat(model, i, same, i));
    assert_int_equal(fetched_in_advance, 0);
}

static void levelling_stands_any_up_axis_upright(void **state)
{
    (void)state;
    const vec3 ups[] = {{0, -1, 0}, {0, 1, 0}, {0, 0, 1}, {-1, 0, 0}, {0.36, 0.48, -0.8}};
    for (size_t i = 0; i < COUNT_OF(ups); i++) {
        splat_cloud *model = random_model(1, 0);
        assert_refused(try_edits(MODELS(model), EDITS(STEP(LEVEL, ""))), MOTE_ERROR_USAGE,
                       "first.ply records no up axis", "--up");
        model->header.up = ups[i];
        place(model, 0, ups[i]);
        splat_cloud *level = edited(MODELS(model), EDITS(STEP(LEVEL, "")));
        assert_near(position_of(level, 0), POINT(0, -1, 0), 1e-6);
        assert_near(level->header.up, POINT(0, -1, 0), 0);
        level = edited(MODELS(model), EDITS(STEP(LEVEL_TO, "x")));
        assert_near(position_of(level, 0), POINT(1, 0, 0), 1e-6);
    }
}

static void recentring_ignores_far_and_broken_splats(void **state)
{
    (void)state;
    splat_cloud *model = random_model(4, 0);
    place(model, 0, POINT(1, 20, -3));
    place(model, 1, POINT(2, 10, -5));
    place(model, 2, POINT(9000, -9000, -4));
    place(model, 3, POINT(NAN, -INFINITY, INFINITY));
    splat_cloud *centred = edited(MODELS(model), EDITS(STEP(SCALE, "2"), STEP(RECENTRE, "")));
    assert_near(position_of(centred, 0), POINT(-2, 20, 2), 0);
    assert_heard("moved the model by -4,-20,8");
}

static void a_model_goes_to_survey_coordinates_and_back_without_loss(void **state)
{
    (void)state;
    splat_cloud *model = random_model(500, 2);
    splat_cloud *far = edited(MODELS(model), EDITS(STEP(TRANSLATE, "512000,4210000,300")));
    splat_cloud *back = edited(MODELS(far), EDITS(STEP(TRANSLATE, "-512000,-4210000,-300")));
    assert_near(far->header.origin, survey, 0);
    assert_near(back->header.origin, POINT(0, 0, 0), 0);
    for (size_t i = 0; i < 500; i++)
        assert_true(same_splat(model, i, far, i) && same_splat(model, i, back, i));

    splat_cloud *turned = edited(MODELS(far), EDITS(STEP(ROTATE, ODD_TURN), STEP(SCALE, "3")));
    for (size_t i = 0; i < 500; i++)
        assert_near(position_of(turned, i), vec3_scale(odd_turn(position_of(far, i)), 3), 1e-6);
    assert_near(edited(MODELS(far), EDITS(STEP(RECENTRE, "")))->header.origin, POINT(0, 0, 0), 0);

    splat_cloud *baked = edited(MODELS(far), EDITS(STEP(ORIGIN, "0,0,0")));
    assert_near(cloud_mean(baked, 7), position_of(far, 7), 0.3);
    assert_heard("in rounding");
}

static void far_floats_lose_no_more_when_turned(void **state)
{
    (void)state;
    splat_cloud *model = random_model(100, 0);
    for (size_t i = 0; i < 100; i++)
        place(model, i, vec3_add(survey, cloud_mean(model, i)));
    splat_cloud *turned =
        edited(MODELS(model), EDITS(STEP(ROTATE, ODD_TURN), STEP(TRANSLATE, "0.1,0,0")));
    for (size_t i = 0; i < 100; i++)
        assert_near(position_of(turned, i),
                    vec3_add(odd_turn(position_of(model, i)), POINT(0.1, 0, 0)), 1e-6);
}

static void merged_splats_keep_their_places_and_colours(void **state)
{
    (void)state;
    splat_cloud *first = random_model(1000, 1);
    splat_cloud *second = random_model(1500, 3);
    first->header = (splat_header){1000, 1, {0, 0, 1}, 0.5F, .origin = survey};
    second->header =
        (splat_header){1500, 3, {0, 1, 0}, 0.25F, 0.3F, .origin = {512003, 4210000, 301}};
    splat_cloud *both = edited(MODELS(first, second, random_model(0, 0)), NO_EDITS);
    assert_true(both->header.count == 2500 && both->header.sh_degree == 3);
    assert_true(both->header.antialiasing_filter == 0.3F && both->header.near_plane == 0.25F);
    assert_near(both->header.up, first->header.up, 0);
    assert_heard("second.ply has another up axis");
    assert_heard("first.ply was trained in classic mode");
    for (size_t i = 0; i < 1000; i++) {
        assert_near(position_of(both, i), position_of(first, i), 1e-6);
        assert_true(both->sh[48 * i + 19] == first->sh[12 * i + 7] && both->sh[48 * i + 20] == 0);
        assert_true(same_splat(both, 1000 + i, second, i));
    }
    both = edited(MODELS(first, second), EDITS(STEP(UP, "-x"), STEP(RENDER_MODE, "classic")));
    assert_near(both->header.up, POINT(-1, 0, 0), 0);
    assert_true(both->header.antialiasing_filter == 0 && heard.length == 0);
}

static void the_filter_of_most_splats_is_kept(void **state)
{
    (void)state;
    splat_cloud *classic = random_model(4, 0), *wide = random_model(2, 0),
                *narrow = random_model(3, 0);
    wide->header.antialiasing_filter = 0.3F;
    narrow->header.antialiasing_filter = 0.1F;
    assert_true(edited(MODELS(classic, wide, narrow), NO_EDITS)->header.antialiasing_filter ==
                0.1F);
    assert_true(edited(MODELS(wide, narrow), NO_EDITS)->header.antialiasing_filter == 0.1F);
    assert_heard("first.ply was trained with a filter of 0.3");
    assert_true(edited(MODELS(narrow), EDITS(STEP(RENDER_MODE, "antialiased")))
                    ->header.antialiasing_filter == 0.1F);
    assert_true(edited(MODELS(classic), EDITS(STEP(RENDER_MODE, "antialiased")))
                    ->header.antialiasing_filter == 0.3F);
    assert_true(edited(MODELS(wide, narrow), EDITS(STEP(FILTER_SIZE, "0.25")))
                    ->header.antialiasing_filter == 0.25F);
    assert_int_equal(heard.length, 0);
}

static void an_epsg_code_lasts_while_it_is_true(void **state)
{
    (void)state;
    splat_cloud *tile = random_model(20, 0), *other = random_model(20, 0);
    tile->header = other->header = (splat_header){20, 0, {0, 0, 1}, .origin = survey};
    tile->header.epsg = 32633;
    const edit *const keeping[] = {
        EDITS(STEP(KEEP, "5"), STEP(ORIGIN, "512001,4210001,300"), STEP(LEVEL_TO, "z")),
        EDITS(STEP(TRANSLATE, "0.1,0,0"), STEP(TRANSLATE, "-0.1,0,0")),
        EDITS(STEP(TRANSLATE, "0.1,0,0"), STEP(EPSG, "EPSG:32633"))};
    const edit *const losing[] = {EDITS(STEP(TRANSLATE, "0.1,0,0")), EDITS(STEP(LEVEL, "")),
                                  EDITS(STEP(RECENTRE, "")),
                                  EDITS(STEP(EPSG, "32633"), STEP(SCALE, "2"))};
    for (size_t i = 0; i < COUNT_OF(keeping); i++)
        assert_int_equal(edited(MODELS(tile), keeping[i])->header.epsg, 32633);
    for (size_t i = 0; i < COUNT_OF(losing); i++) {
        assert_int_equal(edited(MODELS(tile), losing[i])->header.epsg, 0);
        assert_heard("no longer those of EPSG:32633");
    }
    assert_int_equal(edited(MODELS(other, tile), NO_EDITS)->header.epsg, 32633);
    assert_heard("first.ply has no EPSG code");
    other->header.epsg = 32634;
    assert_refused(try_edits(MODELS(other, tile), NO_EDITS), MOTE_ERROR_DATA,
                   "first.ply is in EPSG:32634", "second.ply in EPSG:32633");
    assert_int_equal(edited(MODELS(other, tile), EDITS(STEP(EPSG, "none")))->header.epsg, 0);
}

static void bad_values_are_refused(void **state)
{
    (void)state;
    static const edit bad[] = {
        STEP(TRANSLATE, "1,2"),
        STEP(TRANSLATE, "1,2,3,"),
        STEP(TRANSLATE, "1,nan,3"),
        STEP(TRANSLATE, "inf,0,0"),
        STEP(ROTATE, "90"),
        STEP(SCALE, "0"),
        STEP(SCALE, "-1"),
        STEP(EPSG, "32633.5"),
        STEP(FILTER_SIZE, "0"),
        STEP(SCALE, "1,5"),
        STEP(CROP_BOX, "0,0,0,1,1"),
        STEP(CROP_BOX, "0,0,0,1,1,1,30"),
        STEP(CROP_BOX, "0,0,0,1,1,1,0,0,inf"),
        STEP(CUT_SPHERE, "0,0,0,-1"),
        STEP(MIN_OPACITY, "128"),
        STEP(MAX_SIZE, "1m"),
        STEP(DROP_ISOLATED, "1,0"),
        STEP(DROP_ISOLATED, "0,.5"),
        STEP(KEEP, "0"),
        STEP(KEEP, "1.5"),
        STEP(KEEP, "1,000"),
        STEP(KEEP, "101%"),
        STEP(KEEP, "9999M"),
        STEP(SH_DEGREE, "5"),
        STEP(UP, "0,0,0"),
        STEP(UP, "w"),
        STEP(LEVEL_TO, "none"),
        STEP(RENDER_MODE, "mip"),
    };
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_refused(edit_parse(bad[i].kind, bad[i].name, bad[i].text, &(edit){0}, &test_error),
                       MOTE_ERROR_USAGE, bad[i].name, bad[i].text, "; give ");
}

int test_moves(void)
{
    const struct CMUnitTest tests[] = {
        EDIT_TEST(every_degree_shows_a_turned_eye_the_same_colour),
        EDIT_TEST(moves_apply_in_order_and_the_header_follows),
        EDIT_TEST(moves_that_cancel_change_nothing),
        EDIT_TEST(levelling_stands_any_up_axis_upright),
        EDIT_TEST(recentring_ignores_far_and_broken_splats),
        EDIT_TEST(a_model_goes_to_survey_coordinates_and_back_without_loss),
        EDIT_TEST(far_floats_lose_no_more_when_turned),
        EDIT_TEST(merged_splats_keep_their_places_and_colours),
        EDIT_TEST(the_filter_of_most_splats_is_kept),
        EDIT_TEST(an_epsg_code_lasts_while_it_is_true),
        EDIT_TEST(bad_values_are_refused),
    };
    return cmocka_run_group_tests_name("edit moves", tests, NULL, NULL);
}
