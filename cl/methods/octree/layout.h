/* Shared by host and device: the octree method's constants and kernel arguments. */
#ifndef MOTE_CL_METHODS_OCTREE_LAYOUT_H
#define MOTE_CL_METHODS_OCTREE_LAYOUT_H

/* An anchor's place, which Adam does not train: its position, its level and the level's bias. */
#define PLACE_LEVEL 3
#define PLACE_BIAS 4
#define PLACE_WIDTH 5

/* An anchor's logarithmic scales: three for its offsets, and three that bound its splats' sizes. */
#define ANCHOR_SCALES 6
/* What the shape network gives for each splat: three sizes and a quaternion. */
#define SHAPE_OUTPUTS 7
/* The feature bank mixes a feature at full, half and quarter resolution. */
#define BANK_OUTPUTS 3

/* An anchor's statistics between refinements. Each splat then has a sum of gradients and a count of
 * views. */
#define STAT_VISITS 0
#define STAT_OPACITY 1
#define STAT_SPLATS 2

/* Of a view's splats: those with any opacity, and those that reach the picture. */
#define COUNT_KEPT 0
#define COUNT_DRAWN 1
#define SPLAT_COUNTS 2

/*
 * The first row of each quantity in a view's table, which is laid out for the networks and has a
 * sample for each chosen anchor. Its rows start as an anchor's trained floats do: offsets, scales
 * and feature. The table of gradients has the same rows up to `position`, and then the statistics.
 */
typedef struct anchor_rows {
    unsigned int splats, feature_size; /* of an anchor */
    unsigned int scales, feature, trained;
    /* The feature, or its mixture; then as many of the next three as are used. */
    unsigned int inputs;
    unsigned int level, direction, distance;
    unsigned int position, fade;
    unsigned int opacities, shapes, colours, bank; /* outputs, and later their gradients */
    unsigned int height;
    unsigned int stats, gradient_height;
} anchor_rows;

/* An anchor is drawn at level zero, or at up to `top` and up to `shift` above due_level(). */
typedef struct level_rule {
    float eye_x, eye_y, eye_z;
    float log2_far;     /* of the distance at which level zero is due */
    float per_doubling; /* levels gained by halving the distance */
    float shift, top;
    unsigned int fades; /* the finest level that is drawn comes in gradually */
} level_rule;

#define FRUSTUM_PLANES 5

/* Unit normals that point into the view, and the eye's height above each plane. */
typedef struct frustum {
    float x[FRUSTUM_PLANES], y[FRUSTUM_PLANES], z[FRUSTUM_PLANES], height[FRUSTUM_PLANES];
} frustum;

typedef struct splat_penalties {
    float volume, opacity; /* the loss gains these times the means over the splats that are kept */
} splat_penalties;

typedef struct anchor_update {
    float offsets_rate, scales_rate, feature_rate;
    unsigned int is_sparse, gathers_stats;
    unsigned int parts; /* work-items that share an anchor */
} anchor_update;

/* A splat is at most `angle` times as large as its distance, or as least_distance. */
typedef struct size_bound {
    float eye_x, eye_y, eye_z;
    float angle, least_distance;
} size_bound;

/* The appearance code adds to the biases of the colour network's first layer. */
typedef struct appearance_layout {
    unsigned int size, width;
    unsigned int first_bias, weight_count;
} appearance_layout;

#endif
