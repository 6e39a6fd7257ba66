/* The private half of device.h: what device.c offers to the rest of this folder. */
#ifndef MOTE_DEVICE_INTERNAL_H
#define MOTE_DEVICE_INTERNAL_H

#include "config/assignments.h"
#include "device/device.h"
#include "device/kernel_source.h"
#include "device/optional_paths.h"
#include "device/status.h"

enum {
    MAX_KERNELS = 32,
    MAX_KERNEL_NAME = 64,
    MAX_SPARES = 256,
};

typedef struct program program;

struct program {
    device *dev;
    const program_spec *spec;
    uint32_t variant;
    kernel_family family;
    const char *arithmetic_option;
    uint32_t wanted_group_size, group_size;
    path_set known_paths, paths; /* those that its source names, and is built with */
    cl_program handle;
    cl_uint kernel_count;
    cl_kernel kernels[MAX_KERNELS];
    char names[MAX_KERNELS][MAX_KERNEL_NAME];
    bool launched[MAX_KERNELS];
    double seconds; /* of its kernels, when profiling */
    program *next;
};

typedef struct timed_launch {
    cl_event event;
    const char *name;
    program *code; /* NULL for a transfer */
} timed_launch;

/* A buffer that was made with room to grow; see spares.h. */
typedef struct spare_buffer {
    cl_mem memory;
    uint64_t capacity, used; /* none is used once it has been freed */
    uint64_t freed_at;       /* a step */
} spare_buffer;

typedef struct spare_buffers {
    spare_buffer all[MAX_SPARES];
    size_t count;
    uint64_t allowance, step;
    bool are_refused;
} spare_buffers;

struct device {
    device_info info;
    mote_log log;
    cl_context context;
    cl_command_queue queue;
    kernel_family family;
    arithmetic_form arithmetic;
    bool wants_own_routines;
    const char *arithmetic_option; /* for the compiler */
    uint32_t max_group_size;
    path_set paths;
    bool has_read_tuning, is_tuning;
    int candidate;         /* see tuning_try() */
    assignment_list tuned; /* the valid lines of tuning.ini */
    uint64_t max_launch_groups, unflushed_groups;
    uint64_t budget;
    memory_reclaimer *reclaim;
    void *reclaim_user;
    device_usage usage; /* without the spares */
    spare_buffers spares;
    cl_event upload;    /* the latest of buffer_upload(), until it is known to be done */
    bool idle;          /* nothing was queued since the last wait */
    cl_event request;   /* see buffer_request() */
    mote_error failure; /* the first one */
    kernel_sources sources;
    struct program *programs;
    void (*gemm)(void); /* CLBlast's, once it is loaded */
    void (*release_gemm)(device *dev);
    bool gemm_rounds_otherwise;

    bool profiling;
    timed_launch *pending;
    size_t pending_count, pending_capacity;
    kernel_time *times;
    size_t time_count, time_capacity;
};

static inline bool device_has_failed(const device *dev)
{
    return dev->failure.status != MOTE_OK;
}

/* Keeps a failed status as the device's failure, unless it has one. True on success. */
bool device_accept(device *dev, cl_int status, const char *action, const char *subject);
void device_fail_for_memory(device *dev, cl_int status, const char *action, const char *subject);
/* Bookkeeping after any call that blocked until the queue was empty. */
void device_note_wait(device *dev);
/* Waits unless the queue is known to be empty, and even after a failure. */
void device_drain(device *dev);
void device_forget_request(device *dev);

/* The most work-groups in one launch that a display's watchdog will not interrupt. */
uint64_t launch_default_limit(const device_info *info);
/* The bytes that are held beyond those in use. */
uint64_t spares_bytes(const device *dev);
/* A freed buffer that suits the size, or NULL. */
cl_mem spares_take(device *dev, uint64_t size);
/* How large to make a new buffer, which is then added. */
uint64_t spares_capacity_for(const device *dev, uint64_t size);
void spares_add(device *dev, cl_mem memory, uint64_t capacity, uint64_t size);
/* Takes over a buffer that is being freed, if it is one of them. */
bool spares_keep(device *dev, cl_mem memory);
/* Releases those that are free. True if an allocation may now go better. */
bool spares_release(device *dev, bool for_good);

/* Releases its OpenCL objects. */
void program_unload(program *code);

/* Where a launch should put its event, or NULL when not profiling. */
cl_event *profile_next_event(device *dev, const char *name, program *code);

#endif
