/* A run's dataset: checked against its fingerprint, and sampled in shuffled epochs. */
#ifndef MOTE_RUN_DATA_H
#define MOTE_RUN_DATA_H

#include "config/config.h"
#include "dataset/manifest.h"
#include "dataset/photo_cache.h"

typedef struct epoch_order {
    uint64_t key;
    uint32_t *places;
} epoch_order;

/* A zeroed one is closed. */
typedef struct run_data {
    dataset *set;
    photo_cache *photos;
    uint64_t cache_size;
    text_buffer manifest;
    uint32_t downscale;
    uint32_t *training_views;
    uint64_t *training_keys; /* once verified: a hash of each one's name, photo and camera */
    bool *is_on_device;      /* for each, so that it need not be decoded ahead */
    uint32_t training_count;
    epoch_order epochs[2]; /* this one and the next */
    posed_photo *held;
    uint32_t held_count;
} run_data;

/* Opens the dataset that the settings name at a step, as one of so many ranks on this machine. */
bool run_data_open(run_data *data, const config *cfg, int64_t step, uint32_t host_sharers,
                   const mote_log *log, mote_error *err);
void run_data_close(run_data *data);

typedef struct data_check {
    int64_t step;
    const char *known_manifest; /* to name what differs; may be NULL */
    bool accept_changes;
    const mote_log *log;
} data_check;

/* Refuses data other than the settings record, unless changes are accepted; then records it. */
bool run_data_verify(run_data *data, config *cfg, const data_check *check, mote_error *err);
/* The same for its depth maps, which matter only to a training that uses them. */
bool run_data_verify_depths(const run_data *data, config *cfg, const data_check *check,
                            mote_error *err);

/* The photos' greatest width and height, at any downscale. */
void run_data_largest(const run_data *data, uint32_t downscale, uint32_t *width, uint32_t *height);

/* The place in training_views to train on after so many views. */
uint32_t run_data_place(run_data *data, uint64_t seed, uint64_t views_seen);
/* Starts decoding the photos after that one. */
void run_data_look_ahead(run_data *data, uint64_t seed, uint64_t views_seen);
/*
 * Holds up to `wanted` photos in place of those before: all of them if they are no more, or else
 * those that come next in turn. Either way, a step has at most one photo to decode.
 */
bool run_data_hold(run_data *data, uint64_t seed, uint64_t views_seen, uint32_t wanted,
                   mote_error *err);

#endif
