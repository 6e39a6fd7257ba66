/* Edits that drop splats, against their plain definitions. */
#include "edit/fixture.h"

#include <string.h>

typedef bool definition(const splat_cloud *model, size_t row);

/* The result must be exactly the model's splats that fit, in order; and some must not fit. */
static void expect_kept(const splat_cloud *model, const splat_cloud *result, definition *fits,
                        bool wanted)
{
    size_t kept = 0;
    for (size_t row = 0; row < model->header.count; row++)
        if (fits(model, row) == wanted)
            assert_ok(kept < result->header.count && same_splat(model, row, result, kept++));
    assert_int_equal(kept, result->header.count);
    assert_in_range(kept, 1, model->header.count - 1);
}

static bool in_box(const splat_cloud *model, size_t row)
{
    vec3 p = cloud_mean(model, row);
    return fabs(p.x) <= 0.5 && p.y >= 0.25 && p.z <= 0;
}

static bool in_sphere(const splat_cloud *model, size_t row)
{
    return vec3_length(vec3_sub(cloud_mean(model, row), POINT(1, 0, 0.5))) <= 0.125;
}

static bool half_opaque(const splat_cloud *model, size_t row)
{
    return 1 / (1 + exp(-(double)model->opacities[row])) >= 0.6;
}

static bool of_middle_size(const splat_cloud *model, size_t row)
{
    const float *s = model->scales + 3 * row;
    double size = exp((double)fmaxf(s[0], fmaxf(s[1], s[2])));
    return size >= 0.04 && size <= 0.06;
}

static void simple_filters_share_one_pass(void **state)
{
    (void)state;
    uint32_t count = 2 * SOURCE_PART_SIZE + 101;
    splat_cloud *model = random_model(count, 1);
    model->header.origin = POINT(4000000, 0, 0);
    splat_cloud *const *one = MODELS(model);
    const char *box = "4000000.5,0.25,-inf,3999999.5,inf,0";
    const char *ball = "4000001,0,0.5,0.125";
    expect_kept(model, edited(one, EDITS(STEP(CROP_BOX, box))), in_box, true);
    expect_kept(model, edited(one, EDITS(STEP(CUT_BOX, box))), in_box, false);
    expect_kept(model, edited(one, EDITS(STEP(CROP_SPHERE, ball))), in_sphere, true);
    expect_kept(model, edited(one, EDITS(STEP(CUT_SPHERE, ball))), in_sphere, false);
    expect_kept(model, edited(one, EDITS(STEP(MIN_OPACITY, "0.6"))), half_opaque, true);
    expect_kept(model, edited(one, EDITS(STEP(MIN_SIZE, "0.04"), STEP(MAX_SIZE, "0.06"))),
                of_middle_size, true);
    assert_int_equal(fetched_in_advance, count);
}

static void filters_see_the_moves_before_them(void **state)
{
    (void)state;
    splat_cloud *model = random_model(2000, 0);
    splat_cloud *const *one = MODELS(model);
    expect_kept(model,
                edited(one, EDITS(STEP(ROTATE, "0,0,90"), STEP(TRANSLATE, "0,0,8"),
                                  STEP(CROP_BOX, "-9,-0.5,0,-0.25,0.5,8"),
                                  STEP(TRANSLATE, "0,0,-8"), STEP(ROTATE, "0,0,-90"))),
                in_box, true);
    expect_kept(model,
                edited(one, EDITS(STEP(SCALE, "2"), STEP(MIN_SIZE, "0.08"), STEP(SCALE, "0.5"),
                                  STEP(MAX_SIZE, "0.06"))),
                of_middle_size, true);
}

static bool in_turned_box(const splat_cloud *model, size_t row)
{
    vec3 p = vec3_sub(cloud_mean(model, row), POINT(0.25, 0.125, 0));
    return fabs(vec3_dot(p, odd_turn(vec3_axis(0)))) <= 0.5 &&
           vec3_dot(p, odd_turn(vec3_axis(1))) >= 0;
}

static void a_box_turns_about_its_middle(void **state)
{
    (void)state;
    splat_cloud *model = random_model(2000, 0);
    model->header.origin = POINT(4000000, 0, 0);
    const char *box = "3999999.75,0.125,-inf,4000000.75,inf,inf," ODD_TURN;
    expect_kept(model, edited(MODELS(model), EDITS(STEP(CROP_BOX, box))), in_turned_box, true);
    expect_kept(model, edited(MODELS(model), EDITS(STEP(CUT_BOX, box))), in_turned_box, false);
}

static void a_box_holds_its_faces_and_may_not_be_empty(void **state)
{
    (void)state;
    splat_cloud *model = random_model(3, 0);
    place(model, 0, POINT(0.1, 0.7, 0.3));
    place(model, 1, POINT(0.1000001, 0.7, 0.3));
    place(model, 2, POINT(NAN, 0.7, 0.3));
    edited(MODELS(model), EDITS(STEP(CROP_BOX, "0,0.7,0,0.1,1,0.3")));
    assert_string_equal(text_string(&heard),
                        "--CROP_BOX 0,0.7,0,0.1,1,0.3 dropped 2 of 3 splats\n");
    assert_refused(try_edits(MODELS(model), EDITS(STEP(CROP_SPHERE, "9,9,9,1"), STEP(KEEP, "1"))),
                   MOTE_ERROR_DATA, "9,9,9,1 would drop all 3");
}

static bool has_company(const splat_cloud *model, size_t row)
{
    size_t others = 0;
    for (size_t i = 0; i < model->header.count && others < 4; i++)
        others += i != row &&
                  vec3_length(vec3_sub(cloud_mean(model, i), cloud_mean(model, row))) <= 0.125;
    return others >= 4;
}

static void isolation_counts_neighbours_across_inputs(void **state)
{
    (void)state;
    splat_cloud *model = random_model(3000, 0);
    for (size_t i = 0; i < 600; i++) {
        /* A heap in one place, a dense knot, and a lattice with neighbours just on the radius. */
        place(model, 5 * i, POINT(3, 3, 3));
        place(model, 5 * i + 1, vec3_scale(cloud_mean(model, 5 * i + 1), 1e-3));
        place(model, 5 * i + 2, POINT((double)(i % 25) / 8, floor((double)i / 25) / 8, 5));
    }
    place(model, 3, POINT(NAN, 0, 0));
    place(model, 4, POINT(1e30, 0, 0));
    splat_cloud front = splat_cloud_slice(model, 0, 1234);
    splat_cloud back = splat_cloud_slice(model, 1234, 3000 - 1234);
    splat_cloud *result =
        edited(MODELS(&front, &back),
               EDITS(STEP(SCALE, "4"), STEP(DROP_ISOLATED, "0.5,4"), STEP(SCALE, "0.25")));
    expect_kept(model, result, has_company, true);
}

static bool is_of_the_cube(const splat_cloud *model, size_t row)
{
    return cloud_mean(model, row).x < 2;
}

static void pieces_apart_from_the_subject_are_detached(void **state)
{
    (void)state;
    splat_cloud *model = random_model(4000, 0);
    model->header.origin = POINT(4000000, 0, 0);
    memset(model->opacities, 0, 4000 * sizeof(float));
    for (size_t i = 0; i < 4000; i++)
        place(model, i, vec3_scale(cloud_mean(model, i), 0.5));
    /* A dense floater, which no count of neighbours would find, and a trail of haze to it. */
    for (size_t i = 0; i < 500; i++)
        place(model, 3 * i, vec3_add_scaled(POINT(4, 0, 0), cloud_mean(model, 3 * i), 0.1));
    for (size_t i = 0; i < 20; i++) {
        place(model, 3 * i + 1, POINT(2 + 0.1 * (double)i, 0, 0));
        model->opacities[3 * i + 1] = -4;
    }
    place(model, 2, POINT(NAN, 0, 0));
    place(model, 5, POINT(1e30, 0, 0));
    model->opacities[8] = -4;
    splat_cloud *const *one = MODELS(model);
    expect_kept(model, edited(one, EDITS(STEP(DROP_DETACHED, "auto"))), is_of_the_cube, true);
    expect_kept(
        model, edited(one, EDITS(STEP(SCALE, "8"), STEP(DROP_DETACHED, "2"), STEP(SCALE, "0.125"))),
        is_of_the_cube, true);
    assert_int_equal(edited(one, EDITS(STEP(DROP_DETACHED, "4")))->header.count, 3998);

    /* One long splat is a bridge. */
    place(model, 11, POINT(2.25, 0, 0));
    quaternion_store((quaternion){.w = 1}, model->rotations + 44);
    model->scales[33] = logf(1.8F);
    assert_int_equal(edited(one, EDITS(STEP(DROP_DETACHED, "0.25")))->header.count, 3998);
}

static double coverage(const splat_cloud *model, size_t row)
{
    const float *s = model->scales + 3 * row;
    return (exp((double)s[0] + s[1]) + exp((double)s[1] + s[2]) + exp((double)s[2] + s[0])) /
           (1 + exp(-(double)model->opacities[row]));
}

static bool is_in_top_hundred(const splat_cloud *model, size_t row)
{
    size_t better = 0;
    for (size_t i = 0; i < model->header.count; i++)
        better += coverage(model, i) > coverage(model, row);
    return better < 100 && !isnan(coverage(model, row));
}

static void the_most_important_are_kept(void **state)
{
    (void)state;
    splat_cloud *model = random_model(400, 0);
    model->opacities[5] = NAN;
    static const char *const quotas[] = {"100", "0.1k", "25%"};
    for (size_t i = 0; i < COUNT_OF(quotas); i++)
        expect_kept(model, edited(MODELS(model), EDITS(STEP(KEEP, quotas[i]))), is_in_top_hundred,
                    true);
    assert_int_equal(edited(MODELS(model), EDITS(STEP(KEEP, "1M")))->header.count, 400);
    assert_int_equal(fetched_in_advance, 0);

    memset(model->scales, 0, 1200 * sizeof(float));
    memset(model->opacities, 0, 400 * sizeof(float));
    splat_cloud *equals = edited(MODELS(model), EDITS(STEP(KEEP, "7")));
    assert_true(equals->header.count == 7 && same_splat(model, 6, equals, 6));
}

static void only_what_cannot_be_drawn_is_non_finite(void **state)
{
    (void)state;
    splat_cloud *model = random_model(9, 2);
    model->opacities[0] = INFINITY;
    model->scales[2] = -INFINITY;
    model->means[3] = INFINITY;
    model->scales[7] = NAN;
    model->rotations[15] = NAN;
    memset(model->rotations + 16, 0, 4 * sizeof(float));
    model->opacities[5] = NAN;
    model->sh[7 * 27 - 1] = -INFINITY;
    splat_cloud *sound = edited(MODELS(model), EDITS(STEP(DROP_NON_FINITE, "")));
    assert_true(sound->header.count == 3 && same_splat(model, 7, sound, 1));
    assert_true(isfinite(sound->opacities[0]) && sound->opacities[0] > 17);
    assert_true(isfinite(sound->scales[2]) && sound->scales[2] < -30);

    sound = edited(MODELS(model), EDITS(STEP(SH_DEGREE, "1"), STEP(DROP_NON_FINITE, "")));
    assert_true(sound->header.count == 4 && sound->header.sh_degree == 1);
    assert_true(sound->sh[12 + 11] == model->sh[6 * 27 + 21]);

    /* However large they are, the others take no place from these. */
    for (size_t i = 3; i < 21; i++)
        model->scales[i] += 5;
    sound = edited(MODELS(model), EDITS(STEP(KEEP, "3")));
    assert_true(same_splat(model, 7, sound, 1) && same_splat(model, 8, sound, 2));
}

static void a_size_with_nan_on_any_axis_meets_no_limit(void **state)
{
    (void)state;
    splat_cloud *model = random_model(4, 0);
    for (size_t i = 0; i < 3; i++)
        model->scales[3 * i + i] = NAN;
    assert_int_equal(edited(MODELS(model), EDITS(STEP(MAX_SIZE, "1")))->header.count, 1);
    assert_int_equal(edited(MODELS(model), EDITS(STEP(MIN_SIZE, "0")))->header.count, 1);
}

static void no_edit_minds_an_empty_model(void **state)
{
    (void)state;
    splat_cloud *result =
        edited(MODELS(random_model(0, 3)),
               EDITS(STEP(TRANSLATE, "1e9,0,0"), STEP(MIN_OPACITY, "1"), STEP(KEEP, "50%"),
                     STEP(DROP_ISOLATED, "1"), STEP(DROP_DETACHED, "auto"), STEP(RECENTRE, ""),
                     STEP(ROTATE, "1,2,3")));
    assert_int_equal(result->header.count, 0);
}

int test_drops(void)
{
    const struct CMUnitTest tests[] = {
        EDIT_TEST(simple_filters_share_one_pass),
        EDIT_TEST(filters_see_the_moves_before_them),
        EDIT_TEST(a_box_turns_about_its_middle),
        EDIT_TEST(a_box_holds_its_faces_and_may_not_be_empty),
        EDIT_TEST(isolation_counts_neighbours_across_inputs),
        EDIT_TEST(pieces_apart_from_the_subject_are_detached),
        EDIT_TEST(the_most_important_are_kept),
        EDIT_TEST(only_what_cannot_be_drawn_is_non_finite),
        EDIT_TEST(a_size_with_nan_on_any_axis_meets_no_limit),
        EDIT_TEST(no_edit_minds_an_empty_model),
    };
    return cmocka_run_group_tests_name("edit drops", tests, NULL, NULL);
}
