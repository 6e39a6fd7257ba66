/*
 * The register: every array that training changes, named once. Checkpoints, resume, growth,
 * compaction and the memory budget all walk it, so none of them can forget an array.
 */
#ifndef MOTE_STATE_STATE_H
#define MOTE_STATE_STATE_H

#include "device/buffer.h"
#include "formats/tensor_file.h"

enum {
    STATE_MODEL_ROWS = 0, /* as `rows`: one for each splat, or whatever the model is made of */
    STATE_MAX_ROWS = 1 << 30,
    STATE_PHOTO_ROWS, /* as `rows`: one for each training photo */
};

typedef struct state_array {
    const char *name; /* static; also its name in checkpoints */
    tensor_type type;
    uint32_t rows, width;
    /* Moments and statistics: zero in a new row, and not loaded for rendering. */
    bool training_only;
    /* One of these, in the owner's struct. The register allocates and frees the buffer. */
    buffer *on_device;
    /* A fixed number of rows; or, for photo rows, a `void *` that the register keeps allocated. */
    void *on_host;
} state_array;

typedef struct state_register {
    device *dev;
    bool for_training; /* if not, the training_only arrays take no memory */
    uint32_t rows, photos;
    uint64_t gathers; /* how often the model's rows have been rebuilt */
    void *photo_keys; /* uint64_t; an array of the register once any other has photo rows */
    state_array *arrays;
    size_t count, capacity;
} state_register;

bool state_add(state_register *registry, const state_array *arrays, size_t count, mote_error *err);
void state_free(state_register *registry);

/* Gives the device arrays `rows` rows of zeros. */
void state_allocate(state_register *registry, uint32_t rows);
/* Rebuilds every array of model rows from a map; see rows_gather(). */
void state_gather(state_register *registry, const buffer *sources, uint32_t rows);

/*
 * Names the training photos, by a key for each. A photo that was there before keeps its rows, and
 * any other gets zeros. Call it before state_allocate(), and again after state_load(). A
 * failure leaves the register fit only to be freed.
 */
bool state_set_photos(state_register *registry, const uint64_t *keys, uint32_t count,
                      mote_error *err);

/* Device bytes in one model row: of all arrays, and of the widest. */
uint64_t state_row_bytes(const state_register *registry);
uint64_t state_widest_row(const state_register *registry);

tensor state_tensor(const state_register *registry, size_t index);
/* A tensor_transfer for saving. It refuses to hand over a float that is not finite. */
bool state_fetch(void *user, size_t index, uint64_t offset, void *data, size_t size,
                 mote_error *err);
bool state_store(const state_register *registry, size_t index, uint64_t offset, const void *data,
                 size_t size, mote_error *err);
/* Writes what a register loads that is, or is not, for training. */
bool state_write(state_register *registry, bool for_training, const char *file,
                 const tensor_metadata *metadata, mote_error *err);
bool state_load(state_register *registry, tensor_file *file, uint32_t rows, mote_error *err);

#endif
