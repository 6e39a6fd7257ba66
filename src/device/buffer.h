/* Device memory, counted against the budget. See device.h for how failures are reported. */
#ifndef MOTE_DEVICE_BUFFER_H
#define MOTE_DEVICE_BUFFER_H

#include "device/device.h"

/* A zeroed buffer is empty, and reaches a kernel as a null pointer. */
typedef struct buffer {
    void *memory;
    uint64_t size;
} buffer;

/* Refuses a size that the device cannot take: "`what` needs a buffer of ...; lower `remedy`". */
bool buffer_expect_size(const device *dev, uint64_t size, const char *what, const char *remedy,
                        mote_error *err);

/* Makes it hold at least `size` bytes. If it has to grow, it is replaced by one full of zeros. */
void buffer_reserve(device *dev, buffer *target, uint64_t size);
/* The same, for what will not grow, and so has no use for spares.h. */
void buffer_reserve_exactly(device *dev, buffer *target, uint64_t size);
void buffer_free(device *dev, buffer *target);

void buffer_clear(device *dev, buffer *target, uint64_t size);
/* Queues a copy: the data must stay as it is until the device is next waited for. */
void buffer_send(device *dev, buffer *target, uint64_t offset, const void *data, uint64_t size);
/* The same, but the data may also go after buffer_finish_uploads(). */
void buffer_upload(device *dev, buffer *target, const void *data, uint64_t size);
/* Waits for those copies, but not for later work. After a failure too, the data is free to go. */
void buffer_finish_uploads(device *dev);

/* These two wait. */
bool buffer_write(device *dev, buffer *target, uint64_t offset, const void *data, uint64_t size,
                  mote_error *err);
bool buffer_read(device *dev, const buffer *source, uint64_t offset, void *data, uint64_t size,
                 mote_error *err);

/*
 * A read in two halves, one at a time. The second waits for the first and for what came before it,
 * while the device goes on with what was queued between them.
 */
void buffer_request(device *dev, const buffer *source, uint64_t offset, void *data, uint64_t size);
bool buffer_await(device *dev, mote_error *err);

static inline void buffer_swap(buffer *a, buffer *b)
{
    buffer other = *a;
    *a = *b;
    *b = other;
}

#endif
