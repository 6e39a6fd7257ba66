/*
 * The checks. Each compares the device with plain C, a closed form or an invariant, at the least
 * size that crosses its kernels' block boundaries. Tolerances are some times wider than the test
 * suite's, for devices with fast arithmetic.
 */
#ifndef MOTE_SELFTEST_CHECKS_H
#define MOTE_SELFTEST_CHECKS_H

#include "cl/rays/layout.h"
#include "config/config.h"
#include "methods/method.h"
#include "ops/mlp.h"
#include "selftest/reference_ops.h"
#include "selftest/reference_raster.h"
#include "selftest/trial.h"

/* Training relies on a check: always, or while a setting has (or, negated, lacks) a value. */
typedef struct check_need {
    void (*run)(trial *test);
    uint32_t variant;
    bool is_negated;
    const char *setting, *value;
} check_need;

/* What a method adds to the self-test. Each list ends with a NULL function. */
typedef struct check_suite {
    const known_answer_check *checks;
    /* Run before training, so they should build few programs that training would not. */
    const check_need *needs;
} check_suite;

#define WHEN(name, text) .setting = (name), .value = (text)
#define UNLESS(name, text) WHEN(name, text), .is_negated = true

/* The shared checks, then each method's; NULL past the last. Later ones build on earlier ones. */
const known_answer_check *check_at(size_t index);

/* Whether a run on this device, with these settings, relies on what the check covers. */
bool check_is_needed(const known_answer_check *check, const method_host *host, const config *cfg,
                     int64_t step);
bool trains_surface(const method_host *host);
/* Whether MOTE_SELFTEST asks for training without checks. */
bool checks_are_waived(void);

/* check_arithmetic.c */
void check_arithmetic(trial *test);
void check_gemm(trial *test);

typedef struct arithmetic_operands {
    float a, b, c, unused;
} arithmetic_operands;

typedef struct arithmetic_results {
    float quotient, root, fused, separate; /* a / b, that of a, and a * b + c in two ways */
} arithmetic_results;

const arithmetic_results *try_arithmetic(workspace *space, const arithmetic_operands *operands,
                                         size_t count);

/* check_ops.c */
void check_scan(trial *test);
void check_sort(trial *test);
void check_rows(trial *test);
void check_adam(trial *test);
void check_photo(trial *test);
void check_mask(trial *test);
void check_pieces(trial *test);
void check_loss(trial *test);

/* One element after an update, against the reference's account of it. */
void expect_adam(trial *test, size_t index, adam_element actual, adam_element old, double gradient,
                 int64_t update, const adam_params *recipe);

/* check_mlp.c; the variant is the path. */
void check_mlp(trial *test);

void expect_mlp(trial *test, mlp_shape shape, mlp_path path, uint32_t samples, bool adds);

/* check_network.c */
void check_network(trial *test);

/* check_robust.c */
void check_robust(trial *test);

/* check_surface.c */
void check_surface(trial *test);

/* check_compose.c */
void check_compose(trial *test);

/* check_grid.c */
void check_grid_picture(trial *test);
void check_grid_updates(trial *test);

/* check_raster.c */
void check_raster_in_bands(trial *test);
void check_raster_deep_tile(trial *test);
void check_raster_in_slices(trial *test);
void check_raster_narrow_filter(trial *test);
void check_raster_channels(trial *test);

void expect_picture(trial *test, const float *pixels, const traced_picture *traced);
void expect_radius(trial *test, size_t splat, double actual, const projected_splat *seen);
void expect_camera_gradient(trial *test, const float *actual, const splat_gradient *expected,
                            size_t count);

/* check_sfm.c */
void check_sift(trial *test);
void check_nearest(trial *test);

/* check_rays_cast.c */
void check_rays_cast(trial *test);

/* check_rays_composite.c */
void check_rays_composite(trial *test);

void expect_compositing(trial *test, culling rules, ray_loss loss);

#endif
