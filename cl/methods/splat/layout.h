/* Shared by host and device: the splat method's constants and kernel arguments. */
#ifndef MOTE_CL_METHODS_SPLAT_LAYOUT_H
#define MOTE_CL_METHODS_SPLAT_LAYOUT_H

/* The first spherical harmonic. A splat's base colour is 0.5 + SH_CONSTANT * its coefficient. */
#define SH_CONSTANT 0.282094792f

/* Splats that one work-group updates. */
#define SH_ADAM_BLOCK 64

/* What is noted of each splat between refinements, over the views that showed it. */
#define GROWTH_GRADIENT_SUM 0
#define GROWTH_VIEWS 1
#define GROWTH_SCREEN_SIZE 2
#define GROWTH_WIDTH 3

#define NEED_KEY_BITS 31

typedef struct shading {
    float eye_x, eye_y, eye_z;
    unsigned int coefficients; /* in use; the rest count as zero */
} shading;

/* A rule that does not apply has an infinite threshold. */
typedef struct refine_rules {
    float grow_gradient, split_size, split_screen_size, shrink;
    float cull_opacity, cull_size, cull_screen_size;
} refine_rules;

#endif
