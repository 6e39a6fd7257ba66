/* Shared by host and device: the splat method's constants and kernel arguments. */
#ifndef MOTE_CL_METHODS_SPLAT_LAYOUT_H
#define MOTE_CL_METHODS_SPLAT_LAYOUT_H

/* The first spherical harmonic. A splat's base colour is 0.5 + SH_CONSTANT * its coefficient. */
#define SH_CONSTANT 0.282094792f

/* A program that reads the screen sums adds this to its variant if the splats' planes were drawn.
 */
#define VARIANT_WITH_PLANES 32
#ifdef VARIANT
#define PLANES \
    (VARIANT & VARIANT_WITH_PLANES ? FIRST_EXTRA_PLANE + PLANE_CHANNELS : COLOUR_CHANNELS)
#endif

/* Splats that one work-group updates. */
#define COLOUR_STEP_BLOCK 64

/* A splat's densification statistics, over the views that showed it since the last refinement. */
#define STAT_GRADIENT_SUM 0
#define STAT_VIEWS 1
#define STAT_SCREEN_SIZE 2
#define STATS_WIDTH 3

/* The gradients by a splat's stored shape. */
#define D_MEAN 0
#define D_LOG_SCALE 3
#define D_ROTATION 6
#define D_LOG_OPACITY 10
#define SHAPE_GRADIENTS 11

/*
 * One of a batch's views packs a row for each splat that it touched: those gradients, the one by
 * its colour, its index, and while statistics are gathered, two of those. The harmonics' gradient
 * is four times as long, so it is rebuilt from the colour's where the row is added.
 */
#define PACKED_COLOUR SHAPE_GRADIENTS
#define PACKED_SPLAT 14
#define PACKED_SCREEN_GRADIENT 15
#define PACKED_SCREEN_SIZE 16
#define PACKED_WIDTH 15
#define PACKED_WIDTH_WITH_STATS 17
/* A flag in the index, for a splat that is in the view but got no gradient. */
#define PACKED_IS_HIDDEN 0x80000000U

/* Over a batch's views: the shape's gradients, how many views gave any, the statistics, and the
 * greatest sampling rate. */
#define SUMMED_VIEWS SHAPE_GRADIENTS
#define SUMMED_STATS 12
#define SUMMED_SAMPLING_RATE 15
#define SUMMED_WIDTH 16

#define GRADIENT_KEY_BITS 31
#define MORTON_KEY_BITS 30

typedef struct sh_params {
    float eye_x, eye_y, eye_z;
    unsigned int coefficients; /* in use; the rest count as zero */
} sh_params;

typedef struct colour_update {
    float constant_rate, higher_rate;
    /* With shared moments: what an update leaves of a higher harmonic, and the bounds on all. */
    float higher_keep, max_constant, max_higher;
    unsigned int is_sparse;
    unsigned int shares_moments; /* see advance_shared_moments() */
} colour_update;

typedef struct shape_update {
    float means_rate, scales_rate, rotations_rate, opacities_rate;
    /* What the loss gains for each unit of opacity, of size, and of size ratio above the limit. */
    float opacity_penalty, size_penalty, ratio_penalty, ratio_limit;
    /* The bounds on a size, in pixels at the splat's sampling rate, as logarithms. */
    float log_min_size, log_max_size, log_max_thickness;
    float log_local_size; /* in the world; above it, the greatest size is half as large */
    float focal_length;   /* of the whole photo */
    /* If not zero, the sampling rate at which means_rate holds. It is higher in proportion beyond.
     */
    float usual_rate;
    unsigned int is_sparse;
    unsigned int gathers_stats;
} shape_update;

/* The straight way from one camera to the next. */
typedef struct camera_leg {
    float start[3], direction[3]; /* the second is a unit vector, or zero */
    float length, focal_length;
} camera_leg;

/* A rule that does not apply has an infinite threshold. */
typedef struct refine_rules {
    float grow_gradient, split_size, split_screen_size, shrink;
    float cull_opacity, cull_size, cull_screen_size;
    float cull_saliency; /* see densify_decide(); zero if that rule does not apply */
    float few_views;     /* at this many, growth needs twice the gradient */
    unsigned int splits_along_axis;
} refine_rules;

/* Where the Morton curve is finest. */
typedef struct morton_frame {
    float x, y, z, radius;
} morton_frame;

#endif
