/* What the tests of reading and of writing share. */
#ifndef MOTE_TESTS_FORMATS_SPLATS_HARNESS_H
#define MOTE_TESTS_FORMATS_SPLATS_HARNESS_H

#include "formats/splats/read.h"
#include "formats/splats/sample.h"
#include "formats/splats/write.h"
#include "support/support.h"

/* The notices of the last save or load. */
extern text_buffer heard;

#define assert_heard(words) assert_non_null(strstr(text_string(&heard), words))

/* Whether this build has the libraries for it. */
bool is_built(splat_write_options options);
splat_cloud sample_cloud(splat_header header);
bool try_save(const char *name, splat_write_options options, const splat_cloud *cloud);
/* These take names in the scratch folder. */
bool try_load(const char *name, splat_cloud *cloud);
text_buffer bytes_of(const char *name);
size_t entries_of(const char *folder);
splat_cloud saved_and_loaded(splat_write_options options, const splat_cloud *cloud);

#define SHAPE "opacity scale_0 scale_1 scale_2 rot_0 rot_1 rot_2 rot_3"
/* "text.ply", with properties of one type but for red, which is a uchar. */
void write_text_ply(const char *comments, const char *type, const char *names, int count,
                    const char *rows);
/* The first occurrence. */
void replace_in(const char *name, const char *old, const char *new);
/* A refusal that gives the cause, and does not blame the copy. */
void assert_unsupported(bool is_read, const char *cause);

/* Seen along a unit vector, for SH degrees up to 2. */
double colour_towards(const splat_cloud *cloud, size_t splat, size_t channel, vec3 d);
/* Positions and covariances must have followed the matrix. */
void assert_mapped(const splat_cloud *original, const splat_cloud *mapped, const double map[3][3],
                   double tolerance);
void assert_colours_turned(const splat_cloud *original, const splat_cloud *turned,
                           const double rotation[3][3], double tolerance);
/* Each error must be at most its limit. */
void assert_alike(const splat_cloud *original, const splat_cloud *copy, splat_errors limits);

int run_gltf_tests(void);
int run_reading_tests(void);
int run_statement_tests(void);
int run_streaming_tests(void);
int run_writing_tests(void);

#endif
