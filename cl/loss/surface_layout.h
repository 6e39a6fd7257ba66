/* Shared by host and device: the constants and kernel arguments of the surface's loss. */
#ifndef MOTE_CL_LOSS_SURFACE_LAYOUT_H
#define MOTE_CL_LOSS_SURFACE_LAYOUT_H

/* A view's guide has two planes: its planar depth, which is zero where it is unsure, and its grey.
 */
#define GUIDE_DEPTH 0
#define GUIDE_GREY 1
#define GUIDE_PLANES 2
/* A depth needs this much alpha, and this cosine between its ray and its blended normal. */
#define SURE_ALPHA 0.5f
#define SURE_FACING 0.05f

/* A pixel's pulls: the gradients of its normal's term by the depths left, right, above and below.
 */
#define PULL_PLANES 4
/* The step in grey, across two pixels, at which a normal counts half. */
#define EDGE_CONTRAST 0.15f

/* Each |x| is sqrt(x^2 + rounding^2), so that it has a gradient at zero. */
#define NORMAL_ROUNDING 0.05f
#define DEPTH_ROUNDING 0.002f
#define PARALLAX_ROUNDING 0.05f

/* The relative error of depth at which its pull is halved, and the widest spread of four pixels. */
#define DEPTH_OUTLIER 0.1f

/* One pixel in a square of this side is compared with the other view. */
#define MATCH_STRIDE 2
/* A patch is every other pixel within this reach, like the black squares of a chessboard. */
#define PATCH_REACH 3
#define PATCH_PIXELS 25
/* What is added to the product of two patches' variances, so that plain ones say nothing. */
#define PATCH_PLAINNESS 1e-8f
#define WORST_MATCH 0.9f
/* In pixels of parallax. Two depths that are further apart are of different surfaces. */
#define WIDEST_ROUND_TRIP 2.0f

typedef struct surface_view {
    unsigned int width, height, stride;
    float fx, fy, cx, cy;
} surface_view;

/* From one camera's frame to another's: three rows of a rotation, and a translation. */
typedef struct surface_motion {
    float right[3], down[3], forward[3], shift[3];
} surface_motion;

#endif
