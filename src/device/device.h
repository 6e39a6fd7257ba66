/*
 * An open OpenCL device with one in-order queue, for one thread at a time.
 *
 * Work is queued by functions that return nothing. The first failure is kept, all later work is
 * skipped, and every function that waits reports it. So no step continues after an error, and no
 * result can be read past one.
 */
#ifndef MOTE_DEVICE_DEVICE_H
#define MOTE_DEVICE_DEVICE_H

#include "config/setting.h"
#include "device/list.h"

typedef struct device device;

/* A kernel program, declared statically beside the code that launches it. */
typedef struct program_spec {
    const char *name; /* below cl/, without family or ending: "ops/scan" */
    /* The largest that it is written for. Any smaller power of two must give the same bytes. */
    uint32_t gpu_group_size, cpu_group_size;
} program_spec;

typedef struct device_settings {
    int kernels;    /* a kernel_family, or FAMILY_OF_DEVICE */
    int arithmetic; /* an arithmetic_form, or ARITHMETIC_OF_DEVICE */
    bool own_routines;
    int64_t max_group_size;
    int64_t retries;
    int64_t max_launch_groups; /* or 0, for the device to decide */
} device_settings;

enum {
    FAMILY_OF_DEVICE = -1,
    ARITHMETIC_OF_DEVICE = -1,
};

extern const setting_section device_section;

/* From "device.key=value" strings ended by NULL, or from NULL. A message names the `reader`. */
bool device_settings_parse(const char *const *pairs, const char *reader, device_settings *settings,
                           mote_error *err);

/* What other devices that hold the same model can take. Zeros set no limit. */
typedef struct device_limits {
    uint64_t memory, max_buffer;
    uint32_t host_sharers; /* the most that use one host's memory */
    uint64_t free_memory;
} device_limits;

typedef struct device_params {
    const char *selector; /* see device_list_choose() */
    bool profile;         /* time every launch */
    const mote_log *log;
    device_limits limits; /* device_facts() gives no more than these */
} device_params;

device *device_open(const device_params *params, mote_error *err);
/* Waits for queued work. Free buffers first; programs go with the device. */
void device_close(device **handle);

/* Programs asked for afterwards follow these settings. */
void device_configure(device *dev, const device_settings *settings);
/* Buffers may not total more than this. The default is the device's whole memory. */
void device_set_budget(device *dev, uint64_t bytes);
/* In place of what the settings gave. */
void device_set_launch_groups(device *dev, uint64_t groups);

/*
 * Frees some buffers that only save time, and returns false if there are none. It is called when a
 * new buffer would exceed the budget or, with `is_exhausted`, the device has refused it.
 */
typedef bool memory_reclaimer(void *user, bool is_exhausted);
void device_set_reclaimer(device *dev, memory_reclaimer *reclaim, void *user);

const device_info *device_facts(const device *dev);
kernel_family device_family(const device *dev);
arithmetic_form device_arithmetic(const device *dev);
/* The most groups in one launch. UINT64_MAX where there is no watchdog. */
uint64_t device_launch_groups(const device *dev);

typedef struct device_usage {
    uint64_t memory, peak_memory; /* in buffers */
    uint64_t launches, waits;
} device_usage;

device_usage device_usage_so_far(const device *dev);

/* Hands what is queued to the device as a job of its own, without waiting. */
void device_flush(device *dev);
/* Reports a kept failure without waiting. */
bool device_check(const device *dev, mote_error *err);
bool device_wait(device *dev, mote_error *err);
/* Clears an out-of-memory failure, after work that left no lasting change. True if now usable. */
bool device_clear_memory_error(device *dev);

typedef struct kernel_time {
    const char *name;
    uint64_t launches;
    double seconds;
} kernel_time;

/* On a device opened with `profile`: the work that has been waited for, by first launch. */
const kernel_time *profile_times(const device *dev, size_t *count);
void profile_reset(device *dev);

#endif
