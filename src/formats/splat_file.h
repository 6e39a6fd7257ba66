/*
 * Gaussian splats on the host, and the file operations that training needs. splats/ has the rest.
 */
#ifndef MOTE_FORMATS_SPLAT_FILE_H
#define MOTE_FORMATS_SPLAT_FILE_H

#include "base/error.h"
#include "geometry/placement.h"

enum {
    SPLAT_MAX_SH_DEGREE = 3,      /* that is trained and drawn */
    SPLAT_FILE_MAX_SH_DEGREE = 4, /* that files and clouds hold */
};

static inline uint32_t sh_coefficient_count(uint32_t degree)
{
    return (degree + 1) * (degree + 1);
}

/* gsplat's, for splats that name none. */
#define DEFAULT_NEAR_PLANE 0.01F

/* Variances of the antialiasing filter, in square pixels. */
#define GSPLAT_FILTER_SIZE 0.3F
#define MIP_SPLATTING_FILTER_SIZE 0.1F
#define MIN_FILTER_SIZE 0.01
#define MAX_FILTER_SIZE 10.0

enum {
    MAX_EPSG_CODE = 999999999
};

/* Splats farther than the radius from the centre are the sky. With a radius of zero, none are. */
typedef struct splat_sky {
    vec3 centre; /* in the world, not from the origin */
    double radius;
} splat_sky;

/* The vignette that training took out of the photos; see imaging/exposure.h. Zero if unknown. */
typedef struct splat_lens {
    float zoom, terms[2];
} splat_lens;

/* Zero unless the three numbers, in that order, can be a lens. */
static inline splat_lens splat_lens_of(const double *values)
{
    bool is_sound =
        values[0] > 1e-3 && values[0] < 1e6 && fabs(values[1]) < 1 && fabs(values[2]) < 1;
    return is_sound ? (splat_lens){(float)values[0], {(float)values[1], (float)values[2]}}
                    : (splat_lens){0};
}

/* A file's metadata. */
typedef struct splat_header {
    uint32_t count;
    uint32_t sh_degree;
    vec3 up;          /* a unit vector, or zero when unknown */
    float near_plane; /* the depth below which training drew nothing, or zero when unknown */
    /* The variance of the 2D antialiasing filter, in square pixels; zero for classic rendering. */
    float antialiasing_filter;
    vec3 origin;   /* a splat lies at this plus its mean; zero unless floats would lose precision */
    uint32_t epsg; /* the coordinate reference system of those positions, or zero */
    map_placement place; /* on the map, for positions that are not themselves a map's */
    splat_sky sky;
    splat_lens lens;
    float exposure_drift; /* among its photos, from 0 to 1; see imaging/gain_trend.h */
} splat_header;

static inline bool splat_is_sky(const splat_header *header, const float *mean)
{
    return header->sky.radius > 0 && vec3_distance(vec3_add(header->origin, vec3_load(mean)),
                                                   header->sky.centre) > header->sky.radius;
}

static inline const char *splat_mode_name(const splat_header *header)
{
    return header->antialiasing_filter > 0 ? "antialiased" : "classic";
}

/* Forgets the EPSG code, if there is one, with a notice that gives the cause. */
void splat_header_drop_epsg(splat_header *header, const mote_log *log, const char *name,
                            const char *cause);

static inline bool is_filter_size(double size)
{
    return size >= MIN_FILTER_SIZE && size <= MAX_FILTER_SIZE;
}

typedef struct splat_cloud {
    splat_header header;
    float *means;     /* [count][3] */
    float *scales;    /* [count][3], natural logarithms */
    float *rotations; /* [count][4]: w, x, y, z, of any length */
    float *opacities; /* [count], logits */
    float *sh;        /* [count][3][coefficients]: by channel, the constant term first */
} splat_cloud;

/* Zeroed arrays for header->count splats. */
bool splat_cloud_create(splat_cloud *cloud, const splat_header *header, mote_error *err);
void splat_cloud_free(splat_cloud *cloud);
/* At most `most` splats from `first` on, in the cloud's own memory. */
splat_cloud splat_cloud_slice(const splat_cloud *cloud, uint32_t first, uint32_t most);

/* Fills the harmonics of `to`, dropping the bands that it lacks and zeroing those it adds. */
void splat_cloud_copy_bands(const splat_cloud *from, splat_cloud *to);
/* The same for all of their arrays. If the degrees are equal, `to` may lie earlier in `from`'s. */
void splat_cloud_copy(const splat_cloud *from, splat_cloud *to);

/* The floats of `sh` that one splat takes. */
static inline size_t splat_sh_width(const splat_cloud *cloud)
{
    return 3 * (size_t)sh_coefficient_count(cloud->header.sh_degree);
}

/* Of any format, up to the SH degree that is drawn. Checks that the file is long enough. */
bool splat_file_probe(const char *file, splat_header *header, mote_error *err);

/* Fills the arrays of `part` with part->header.count splats, starting at splat `first`. */
typedef bool splat_fetch(void *user, uint32_t first, splat_cloud *part, mote_error *err);
/* One whose `user` is a cloud. */
splat_fetch splat_cloud_fetch;

/* Writes a PLY in bounded memory, fetching the splats in parts. */
bool splat_file_write(const char *file, const splat_header *header, splat_fetch *fetch, void *user,
                      mote_error *err);

#endif
