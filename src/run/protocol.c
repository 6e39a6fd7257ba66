#include "run/protocol.h"

#include "base/alloc.h"
#include "dataset/holdout.h"
#include "run/colour_text.h"
#include "run/config.h"

static const protocol protocols[] = {
    [PROTOCOL_MOTE] = {"mote", .opaque_background = "black"},
    [PROTOCOL_INRIA] = {"inria", .uses_supplied_photos = true, .opaque_background = "black",
                        .padding = SSIM_ZERO_PADDED, .rounds_to_bytes = true},
    [PROTOCOL_NERFSTUDIO] = {"nerfstudio", .transforms_holdout = "fraction 0.9",
                             .uses_supplied_photos = true, .opaque_background = "splatfacto"},
};

const protocol *protocol_named(const config *cfg)
{
    return &protocols[SETTINGS(cfg, BASE_STEP, eval).protocol];
}

static bool is_on(int choice, bool by_protocol)
{
    return choice == OVERRIDE_NONE ? by_protocol : choice == OVERRIDE_ON;
}

protocol protocol_in_force(const config *cfg, int64_t step)
{
    data_settings data = SETTINGS(cfg, step, data);
    eval_settings eval = SETTINGS(cfg, step, eval);
    protocol rules = *protocol_named(cfg);
    rules.uses_supplied_photos = is_on(data.reduction, rules.uses_supplied_photos);
    rules.padding = is_on(eval.ssim_padding, rules.padding == SSIM_ZERO_PADDED) ? SSIM_ZERO_PADDED
                                                                                : SSIM_UNPADDED;
    rules.rounds_to_bytes = is_on(eval.rounding, rules.rounds_to_bytes);
    rules.corrects_colour = eval.color_corrected_metrics;
    return rules;
}

const char *protocol_background(const protocol *rules, const dataset *data, const char *trained_on)
{
    return trained_on ? trained_on : data->has_alpha ? "white" : rules->opaque_background;
}

bool protocol_restore(config *cfg, int64_t step, mote_error *err)
{
    config_drop_setting_after(cfg, BASE_STEP, SETTING_NAME(data, holdout));
    return config_set(cfg, BASE_STEP, SETTING_NAME(data, holdout), SETTING_AUTO_TEXT, err) &&
           config_set(cfg, BASE_STEP, SETTING_NAME(data, max_size), SETTING_AUTO_TEXT, err) &&
           config_set(cfg, BASE_STEP, SETTING_NAME(data, reduction), "protocol", err) &&
           config_set(cfg, step, SETTING_NAME(eval, background), SETTING_AUTO_TEXT, err) &&
           config_set(cfg, step, SETTING_NAME(eval, ssim_padding), "protocol", err) &&
           config_set(cfg, step, SETTING_NAME(eval, rounding), "protocol", err);
}

bool protocol_list_settings(const config *cfg, int64_t step, const dataset *data,
                            const char *trained_on, protocol_setting list[PROTOCOL_SETTINGS],
                            mote_error *err)
{
    const protocol *named = protocol_named(cfg);
    protocol used = protocol_in_force(cfg, step);
    colour behind = run_config_background(cfg, step);
    colour usual;
    bool has_usual_split;
    TRY(colour_parse(protocol_background(named, data, trained_on), "the background", &usual, err) &&
        holdout_is_automatic(data, named->transforms_holdout, &has_usual_split, err));
    *list++ = (protocol_setting){SETTING_NAME(data, holdout), dataset_holdout_rule(data),
                                 !has_usual_split};
    *list++ = (protocol_setting){
        SETTING_NAME(data, reduction), data->has_supplied_photos ? "supplied" : "box",
        data->downscale > 1 && data->has_supplied_photos != named->uses_supplied_photos};
    *list++ = (protocol_setting){SETTING_NAME(eval, background),
                                 config_find(cfg, step, SETTING_NAME(eval, background))->value,
                                 behind.red != usual.red || behind.green != usual.green ||
                                     behind.blue != usual.blue};
    *list++ = (protocol_setting){SETTING_NAME(eval, ssim_padding),
                                 used.padding == SSIM_ZERO_PADDED ? "zeros" : "none",
                                 used.padding != named->padding};
    *list =
        (protocol_setting){SETTING_NAME(eval, rounding), used.rounds_to_bytes ? "8-bit" : "none",
                           used.rounds_to_bytes != named->rounds_to_bytes};
    return true;
}
