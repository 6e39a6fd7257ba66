#include "selftest/checks.h"

#include "base/system.h"

#include <string.h>

static bool cuts_launches(const method_host *host)
{
    return device_launch_groups(host->dev) != UINT64_MAX;
}

static bool blends_in_slices(const method_host *host)
{
    return cuts_launches(host) && !host->method->rays;
}

bool trains_surface(const method_host *host)
{
    return surface_terms_apply(method_surface_terms(host));
}

static const known_answer_check shared_checks[] = {
    {"arithmetic", .run = check_arithmetic},
    {"scan", .run = check_scan},
    {"sort", .run = check_sort},
    {"rows", .run = check_rows},
    {"adam", .run = check_adam},
    {"photo", .run = check_photo},
    {"mask", .run = check_mask},
    {"pieces", .run = check_pieces, .is_needed = cuts_launches},
    {"loss", .run = check_loss},
    {"gemm", .run = check_gemm},
    {"robust", .run = check_robust},
    {"surface", .run = check_surface, .is_needed = trains_surface},
    {"mlp-fused", check_mlp, .variant = MLP_FUSED},
    {"mlp-clblast", check_mlp, .variant = MLP_CLBLAST},
    {"network", .run = check_network},
    {"compose", .run = check_compose},
    {"grid-picture", .run = check_grid_picture},
    {"grid-updates", .run = check_grid_updates},
    {"raster-in-bands", .run = check_raster_in_bands},
    {"raster-deep-tile", .run = check_raster_deep_tile},
    {"raster-in-slices", .run = check_raster_in_slices, .is_needed = blends_in_slices},
    {"raster-narrow-filter", .run = check_raster_narrow_filter},
    {"raster-channels", .run = check_raster_channels},
    {"rays-cast", .run = check_rays_cast},
    {"rays-composite", .run = check_rays_composite},
    {"sfm-features", .run = check_sift},
    {"sfm-nearest", .run = check_nearest},
};

const known_answer_check *check_at(size_t index)
{
    if (index < COUNT_OF(shared_checks))
        return &shared_checks[index];
    size_t seen = COUNT_OF(shared_checks);
    for (const method_type *const *method = all_methods; *method; method++)
        for (const known_answer_check *check = (*method)->selftest->checks; check->run; check++)
            if (seen++ == index)
                return check;
    return NULL;
}

bool check_is_needed(const known_answer_check *check, const method_host *host, const config *cfg,
                     int64_t step)
{
    const method_type *method = host->method;
    if (check->is_needed)
        return check->is_needed(host);
    for (const check_need *need = method->selftest->needs; need->run; need++)
        if (need->run == check->run && need->variant == check->variant &&
            (!need->setting || (strcmp(config_find(cfg, step, need->setting)->value, need->value) !=
                                0) == need->is_negated))
            return true;
    return false;
}

bool checks_are_waived(void)
{
    const char *wish = system_variable("MOTE_SELFTEST");
    return wish && strcmp(wish, "0") == 0;
}
