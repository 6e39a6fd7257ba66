/* The settings tables and their INI form. */
#include "support/support.h"

#include "base/random.h"
#include "methods/splat/settings.h"
#include "run/config.h"

#include <string.h>

static config parse(const char *text)
{
    config cfg = {0};
    assert_ok(run_config_parse(&cfg, text, "test.ini", &test_error));
    return cfg;
}

static bool is_accepted(const char *text)
{
    config cfg = {0};
    bool ok = run_config_parse(&cfg, text, "test.ini", &test_error);
    config_free(&cfg);
    return ok;
}

static void every_setting_is_explained(void **unused)
{
    (void)unused;
    config cfg = parse("");
    assert_true(cfg.base_count > 0);
    for (size_t i = 0; i < cfg.base_count; i++) {
        const char *help = cfg.entries[i].setting->help;
        assert_true(help && strlen(help) > 10 && help[strlen(help) - 1] == '.');
        assert_ptr_equal(config_find(&cfg, BASE_STEP, cfg.entries[i].name), &cfg.entries[i]);
    }
    config_free(&cfg);
}

/* A test of a setting that does not exist, or of a value that it cannot take, would never hold. */
static void check_needs(const config *cfg, const config_entry *entry)
{
    file_path needs, name;
    char *rest;
    assert_ok(path_format(&needs, &test_error, "%s", entry->setting->needs));
    for (char *test = strtok_r(needs.text, " |", &rest); test; test = strtok_r(NULL, " |", &rest)) {
        assert_ok(path_format(&name, &test_error, "%s.%.*s", entry->section->name,
                              (int)strcspn(test, "!="), test));
        const config_entry *other = config_find(cfg, BASE_STEP, name.text);
        const char *value = strchr(test, '=') + 1;
        text_buffer normal = {0};
        assert_true(other && setting_normalise(other->setting, value, &normal));
        assert_string_equal(text_string(&normal), value);
        text_free(&normal);
    }
}

static void what_settings_need_exists(void **unused)
{
    (void)unused;
    for (const method_type *const *method = all_methods; *method; method++) {
        file_path line;
        assert_ok(path_format(&line, &test_error, "train.method = %s", (*method)->name));
        config cfg = parse(line.text);
        for (size_t i = 0; i < cfg.base_count; i++)
            if (cfg.entries[i].setting->needs)
                check_needs(&cfg, &cfg.entries[i]);
        config_free(&cfg);
    }
}

static void a_long_history_in_any_order(void **unused)
{
    (void)unused;
    const int count = 10000;
    text_buffer text = {0};
    for (int i = 0; i < count; i++) {
        int step = i * 7919 % count;
        text_add(&text, "[at %d]\ntrain.%s = %d\n", 2 * step, step % 2 ? "seed" : "log_every",
                 step + 1);
    }
    config cfg = parse(text_string(&text));
    for (int64_t step = 1; step < count - 1; step++) {
        assert_int_equal(SETTINGS(&cfg, 2 * step + 1, train).seed, step + step % 2);
        assert_int_equal(config_next_change(&cfg, 2 * step), 2 * step + 2);
    }
    config_drop_setting_after(&cfg, 10, "train.seed");
    assert_int_equal(SETTINGS(&cfg, LAST_STEP, train).seed, 6);
    assert_int_equal(SETTINGS(&cfg, LAST_STEP, train).log_every, count - 1);
    config_free(&cfg);
    text_free(&text);
}

static void splatfacto_has_nerfstudios_values(void **unused)
{
    (void)unused;
    config cfg = parse("train.preset = splatfacto");
    splat_settings s;
    config_read(&cfg, &splat_section, BASE_STEP, &s);
    assert_true(!s.common.scale_schedule && s.common.schedule_steps == 30000);
    assert_true(s.warmup_length == 500 && s.common.refine_every == 100 && s.stop_split_at == 15000);
    assert_true(s.common.num_downscales == 2 && s.common.resolution_schedule == 3000);
    assert_true(s.sh_degree == 3 && s.sh_degree_interval == 1000);
    assert_true(s.common.background_color == BACKGROUND_RANDOM && s.common.ssim_lambda == 0.2);
    assert_true(s.common.use_absgrad && s.densify_grad_thresh == 0.0008 &&
                s.densify_size_thresh == 0.01);
    assert_true(s.cull_alpha_thresh == 0.1 && s.cull_scale_thresh == 0.5 &&
                s.reset_alpha_every == 30);
    assert_true(s.split_screen_size == 0.05 && s.cull_screen_size == 0.15 &&
                s.stop_screen_size_at == 4000);
    assert_true(!s.random_init && s.common.num_random == 50000 && s.random_scale == 10 &&
                s.init_opacity == 0.1);
    assert_true(s.means_lr == 1.6e-4 && s.means_lr_final == 1.6e-6 && s.features_dc_lr == 2.5e-3);
    assert_true(s.features_rest_lr == 1.25e-4 && s.opacities_lr == 0.05 && s.scales_lr == 5e-3);
    assert_true(s.quats_lr == 1e-3 && s.common.adam_eps == 1e-15);
    config_free(&cfg);
}

static void files_as_people_write_them(void **unused)
{
    (void)unused;
    config cfg = parse(
        "\xef\xbb\xbf; notes\r\n[ Train ]\r\n  Steps: 1e3 # enough\r\n\tseed=\"5\" ; why not\r"
        "[splat]\nuse_absgrad = OFF\nbackground_color = White\n"
        "\u00a0sh_degree\u00a0=\u00a0 2\u00a0\u00a0# from a web page\n"
        "[AT 20]\nmemory.budget = 1.5 GB");
    assert_string_equal(config_find(&cfg, 0, "train.steps")->value, "1000");
    assert_string_equal(config_find(&cfg, 0, "train.seed")->value, "5");
    assert_string_equal(config_find(&cfg, 0, "splat.use_absgrad")->value, "false");
    assert_string_equal(config_find(&cfg, 0, "splat.background_color")->value, "white");
    assert_string_equal(config_find(&cfg, 0, "splat.sh_degree")->value, "2");
    assert_string_equal(config_find(&cfg, 19, "memory.budget")->value, "auto");
    assert_string_equal(config_find(&cfg, 20, "memory.budget")->value, "1536MiB");
    config_free(&cfg);
}

static void mistakes_are_named_with_their_line(void **unused)
{
    (void)unused;
    assert_refused(is_accepted("[train]\nstep = 5"), MOTE_ERROR_USAGE, "test.ini:2",
                   "did you mean train.steps");
    assert_refused(is_accepted("[splat]\n\nssim_lambda = 0,2"), MOTE_ERROR_USAGE, "test.ini:3",
                   "from 0 to 1");
    assert_refused(is_accepted("splat.sh_degree = 4"), MOTE_ERROR_USAGE, "from 0 to 3");
    assert_refused(is_accepted("device.kernels = tpu"), MOTE_ERROR_USAGE, "gpu or cpu");
    assert_refused(is_accepted("[train]\nsteps"), MOTE_ERROR_USAGE, "test.ini:2", "key = value");
    assert_refused(is_accepted("data.path = \"open"), MOTE_ERROR_USAGE, "test.ini:1", "quoted");
    assert_refused(is_accepted("[at dawn]\ntrain.seed = 1"), MOTE_ERROR_USAGE, "names no step");
    assert_refused(is_accepted("[at 5]\nsplat.sh_degree = 1"), MOTE_ERROR_USAGE,
                   "splat.sh_degree is fixed");
}

/* inih itself holds about 200 bytes of a line, and takes " ;" for a comment even within quotes. */
static void values_and_comments_of_any_length(void **unused)
{
    (void)unused;
    static const char *const forms[][2] = {{"a%*sb#c;d ; e", "a%*sb#c;d"},
                                           {"\"a%*s ; b #c \" # d", "a%*s ; b #c "}};
    for (int length = 170; length < 210; length++) {
        for (size_t i = 0; i < 2; i++) {
            text_buffer line = {0}, value = {0};
            text_add(&line, "; %0300d\ndata.path = ", 0);
            text_add(&line, forms[i][0], length, "z");
            text_add(&value, forms[i][1], length, "z");
            config cfg = parse(text_string(&line));
            assert_string_equal(SETTINGS(&cfg, 0, data).path, text_string(&value));
            config_free(&cfg);
            text_free(&line);
            text_free(&value);
        }
    }
}

static void any_text_survives(void **unused)
{
    (void)unused;
    static const char awkward[] = " \t\r\n\"\\;#=:[]%x4a/\xc3\xa9\xff";
    config cfg = parse("");
    for (uint64_t round = 0; round < 300; round++) {
        char value[4000] = "";
        size_t length = round % 10 ? round % 12 : sizeof value - 1;
        for (size_t i = 0; i < length; i++)
            value[i] = awkward[random_below(round, i, sizeof awkward - 1)];
        text_buffer text = {0};
        assert_ok(config_set(&cfg, 3, "data.path", value, &test_error));
        assert_ok(run_config_format(&cfg, &text, &test_error));
        config read_back = parse(text_string(&text));
        assert_string_equal(config_find(&read_back, 3, "data.path")->value, value);
        config_free(&read_back);
        text_free(&text);
    }
    config_free(&cfg);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_setting_is_explained),
        cmocka_unit_test(what_settings_need_exists),
        cmocka_unit_test(a_long_history_in_any_order),
        cmocka_unit_test(splatfacto_has_nerfstudios_values),
        cmocka_unit_test(files_as_people_write_them),
        cmocka_unit_test(mistakes_are_named_with_their_line),
        cmocka_unit_test(values_and_comments_of_any_length),
        cmocka_unit_test(any_text_survives),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
