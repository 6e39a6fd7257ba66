/* Plenoxels in plain C, and the checks of its kernels. */
#ifndef MOTE_METHODS_VOXEL_SELFTEST_REFERENCE_H
#define MOTE_METHODS_VOXEL_SELFTEST_REFERENCE_H

#include "geometry/vec3.h"
#include "methods/voxel/voxel.h"
#include "selftest/checks.h"
#include "selftest/reference_ops.h"
#include "selftest/reference_rays.h"
#include "selftest/workspace.h"

/* A dense lattice of values in plain C: interpolation, total variation and dilation. */

enum {
    LATTICE_CORNERS = 8
};

/* z runs fastest, and the cascade slowest. A point that is not stored holds zeros. */
typedef struct plain_lattice {
    int sides[3], cascades;
    size_t width; /* values at each point, of which the density is the last */
    bool is_ring; /* the last x is followed by the first */
    bool *is_stored;
    double *values;
} plain_lattice;

/* With nothing stored. */
plain_lattice lend_lattice(workspace *space, lattice_shape shape, size_t width);

static inline size_t points_in_cascade(const plain_lattice *lattice)
{
    return (size_t)lattice->sides[0] * (size_t)lattice->sides[1] * (size_t)lattice->sides[2];
}

static inline size_t point_count(const plain_lattice *lattice)
{
    return points_in_cascade(lattice) * (size_t)lattice->cascades;
}

static inline int cascade_of_point(const plain_lattice *lattice, size_t point)
{
    return (int)(point / points_in_cascade(lattice));
}

static inline size_t point_at(const plain_lattice *lattice, int cascade, int x, int y, int z)
{
    const int *sides = lattice->sides;
    int point = ((cascade * sides[0] + x) * sides[1] + y) * sides[2] + z;
    return (size_t)point;
}

static inline double *values_at(const plain_lattice *lattice, size_t point)
{
    return lattice->values + point * lattice->width;
}

vec3 place_of_point(const plain_lattice *lattice, size_t point);
/* The same spot of a box that both lattices fill, with their points at the centres of cells. */
vec3 place_in_other(const plain_lattice *own, vec3 place, const plain_lattice *other);

typedef struct plain_cell {
    size_t points[LATTICE_CORNERS];
    double weights[LATTICE_CORNERS];
    bool is_on_face; /* so nearly that rounding could choose the next cell */
} plain_cell;

/* A place beyond the outermost points is moved onto them. */
plain_cell reference_cell(const plain_lattice *lattice, int cascade, vec3 place);
double reference_value(const plain_lattice *lattice, const plain_cell *cell, size_t column);

/* The terms of a column's total variation that lie within one step of a point. */
double reference_variation_near(const plain_lattice *lattice, size_t point, size_t column);

/* Also stores the 26 points around each that is stored. */
void reference_dilate(workspace *space, plain_lattice *lattice);

/* Plenoxels' rays in plain C, which take every step and read eight points at each. */

enum {
    TEXEL_FLOATS = 4
};

typedef struct plain_voxels {
    workspace *space;
    voxel_settings settings;
    vec3 origin;
    voxel_frame frame;
    plain_lattice grid;
    plain_lattice spheres; /* by longitude, latitude and layer */
    bool has_grid, has_spheres;
} plain_voxels;

/* Where a sample is taken. */
typedef struct voxel_stop {
    const plain_lattice *lattice;
    int cascade;
    vec3 place;
    plain_cell cell;
    double length;
} voxel_stop;

/* With the samples that show, from front to back. */
typedef struct voxel_ray {
    plain_ray line; /* in the frame's axes and unit */
    double basis[MOST_HARMONICS];
    double log_gains[3]; /* of its photo; zero unless the caller sets them */
    voxel_stop *stops;
    plain_sample *samples;
    size_t count;
    double transmittance;
    bool is_doubtful; /* rounding could add or drop a sample */
    bool met_kink;    /* or change a gradient, or the points that get one */
} voxel_ray;

/* The lens and the crop, which may be NULL, are in the world. */
voxel_ray reference_voxel_ray(const plain_voxels *scene, const camera *cam, uint32_t x, uint32_t y,
                              const crop_box *crop, double jitter);

/* Moves the stops in the grid as a translation and a small rotation of the camera carry them. */
void reference_voxel_move(const plain_voxels *scene, voxel_ray *traced, vec3 translation,
                          vec3 rotation);

/* Each times the weight of the ray's pixel. */
typedef struct voxel_ray_loss {
    double error, sparsity, beta, distortion;
} voxel_ray_loss;

/* Shades the ray anew, at the stops that it has. */
voxel_ray_loss reference_voxel_loss(const plain_voxels *scene, voxel_ray *traced, ray_pixel pixel,
                                    uint64_t background_key, uint64_t index);

/* What lies behind the scene, or negative for a random colour. */
double reference_voxel_grey(const voxel_settings *settings);

/* A small random Plenoxels model with its photos, on the device and in plain C. */

/* Unequal sides of several blocks each, so that a mix-up of axes shows. */
#define SMALL_LATTICE ((lattice_shape){8, 12, 16, 1})

typedef struct voxel_sample {
    voxel_model *model;
    plain_voxels scene;
    photo_set *set;
    posed_photo photos[RAY_PHOTOS];
    training_step step; /* on those photos, partway through the warm-up of the density's rate */
} voxel_sample;

/*
 * A block has voxels by that chance, and then in most of its cells. The settings are as for
 * lend_method(), and no default of the method's matters. Without them the scene is an object, and
 * the loss is the error alone. They also give the lattice its cascades.
 */
voxel_sample *sample_voxels(workspace *space, const char *const *settings, lattice_shape lattice,
                            double block_chance);
/* Gives the model what the plain scene now holds, and mean squares of zero. */
void send_voxels(workspace *space, voxel_sample *sample);

/* The point that has a cell's number. */
size_t point_of_cell(const plain_lattice *lattice, uint32_t cell);

/* What the checks of Plenoxels are made of, for tests to put to further cases. */

/* picture.c */
void check_voxel_leaps(trial *test);
void check_voxel_picture(trial *test);
void expect_voxel_picture(trial *test, const voxel_sample *sample, const render_request *request);
/* Returns the widest. */
int expect_clearances(trial *test, const voxel_sample *sample);

/* step.c */
/* Settings that put both corrections to work in the sample's step. */
#define VOXEL_CORRECTIONS \
    "voxel.camera_optimizer", "SO3xR3", "voxel.camera_opt_from", "0", "voxel.learn_exposure", "true"

typedef struct voxel_step_case {
    const char *const *settings;
    uint32_t rays; /* at most 64 */
    size_t stride; /* one in so many of the colours' gradients is compared */
} voxel_step_case;

void expect_voxel_step(trial *test, const voxel_step_case *wanted);

/* cells.c */
void check_voxel_cells(trial *test);

typedef struct voxel_pruning_case {
    const char *const *settings;
    lattice_shape lattice; /* the new one; the greater of x and y is a power of two */
    uint32_t pixels;       /* across each picture in which weights are found */
} voxel_pruning_case;

void expect_first_voxels(trial *test, const char *const *settings, lattice_shape lattice);
/* Returns the sample, on its new lattice. */
voxel_sample *expect_pruning(trial *test, const voxel_pruning_case *wanted);

#endif
