#include "device/buffer.h"

#include "base/alloc.h"
#include "base/number.h"
#include "device/internal.h"

#include <sys/mman.h>

/* Drivers clear with a kernel of their own, which the watchdog times like any other. */
#define MAX_CLEAR_SIZE (UINT64_C(256) << 20)
#define HUGE_PAGE (UINT64_C(2) << 20)

bool buffer_expect_size(const device *dev, uint64_t size, const char *what, const char *remedy,
                        mote_error *err)
{
    return size <= dev->info.max_buffer ||
           FAIL_USAGE(err, "%s needs a buffer of %s, but %s allows %s in one; lower %s", what,
                      format_size_roughly(size).text, dev->info.name,
                      format_size_roughly(dev->info.max_buffer).text, remedy);
}

static bool reclaim(device *dev, bool is_exhausted)
{
    bool has_released = spares_release(dev, is_exhausted);
    if (has_released && !is_exhausted)
        return true;
    return (dev->reclaim && dev->reclaim(dev->reclaim_user, is_exhausted)) || has_released;
}

static bool has_room_for(device *dev, uint64_t size)
{
    if (size > dev->info.max_buffer)
        return FAIL(&dev->failure, MOTE_ERROR_DEVICE_MEMORY,
                    "a buffer of %s is needed, but %s allows %s in one; use smaller pictures "
                    "(--downscale) or a smaller model",
                    format_size_roughly(size).text, dev->info.name,
                    format_size_roughly(dev->info.max_buffer).text);
    while (size_add(dev->usage.memory + spares_bytes(dev), size) > dev->budget &&
           reclaim(dev, false))
        continue;
    if (size_add(dev->usage.memory, size) > dev->budget)
        return FAIL(&dev->failure, MOTE_ERROR_DEVICE_MEMORY,
                    "%s of device memory is needed, but the budget is %s; raise --max-memory if "
                    "the device has more, or use smaller pictures (--downscale) or a smaller model",
                    format_size_roughly(size_add(dev->usage.memory, size)).text,
                    format_size_roughly(dev->budget).text);
    return !device_has_failed(dev);
}

static void CL_CALLBACK free_pages(cl_mem memory, void *pages)
{
    (void)memory;
    free(pages);
}

/* A CPU reads a large buffer at random faster from huge pages, which must be asked for. */
static cl_mem create(const device *dev, uint64_t size, cl_int *status)
{
    void *pages;
    if (dev->info.family != FAMILY_CPU || dev->info.is_mesa || size < HUGE_PAGE ||
        posix_memalign(&pages, HUGE_PAGE, size) != 0)
        return clCreateBuffer(dev->context, CL_MEM_READ_WRITE, size, NULL, status);
#ifdef MADV_HUGEPAGE
    madvise(pages, size / HUGE_PAGE * HUGE_PAGE, MADV_HUGEPAGE);
#endif
    cl_mem memory =
        clCreateBuffer(dev->context, CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, size, pages, status);
    if (*status == CL_SUCCESS) {
        *status = clSetMemObjectDestructorCallback(memory, free_pages, pages);
        if (*status == CL_SUCCESS)
            return memory;
        clReleaseMemObject(memory);
    }
    free(pages);
    return NULL;
}

static void hand_over(device *dev, buffer *target, cl_mem memory, uint64_t size)
{
    *target = (buffer){memory, size};
    dev->usage.memory += size;
    dev->usage.peak_memory = MAX(dev->usage.peak_memory, dev->usage.memory);
    /* Drivers allocate on first use; this brings a shortage to light now. */
    buffer_clear(dev, target, size);
}

static void allocate_on_device(device *dev, buffer *target, uint64_t size, uint64_t capacity)
{
    cl_int status;
    cl_mem memory = create(dev, capacity, &status);
    /* That is Mesa's word for no memory, and others' for a lost device, whose queue is dead. */
    if (status == CL_OUT_OF_RESOURCES && clFinish(dev->queue) == CL_SUCCESS)
        device_fail_for_memory(dev, status, "create", "a buffer");
    if (!device_accept(dev, status, "create", "a buffer"))
        return;
    spares_add(dev, memory, capacity, size);
    hand_over(dev, target, memory, size);
}

static void reserve(device *dev, buffer *target, uint64_t size, bool may_grow)
{
    if (size <= target->size)
        return;
    buffer_free(dev, target);
    size = round_up(size, sizeof(cl_uint));
    if (device_has_failed(dev))
        return;
    cl_mem spare = may_grow ? spares_take(dev, size) : NULL;
    if (spare)
        hand_over(dev, target, spare, size);
    if (spare || !has_room_for(dev, size))
        return;
    allocate_on_device(dev, target, size, may_grow ? spares_capacity_for(dev, size) : size);
    if (dev->failure.status != MOTE_ERROR_DEVICE_MEMORY || !reclaim(dev, true) ||
        !device_clear_memory_error(dev))
        return;
    buffer_free(dev, target);
    allocate_on_device(dev, target, size, size);
}

void buffer_reserve(device *dev, buffer *target, uint64_t size)
{
    reserve(dev, target, size, true);
}

void buffer_reserve_exactly(device *dev, buffer *target, uint64_t size)
{
    reserve(dev, target, size, false);
}

void buffer_free(device *dev, buffer *target)
{
    if (!target->memory)
        return;
    /* Queued work would keep the memory alive, and the count would understate the truth. */
    device_drain(dev);
    if (!spares_keep(dev, target->memory))
        device_accept(dev, clReleaseMemObject(target->memory), "release", "a buffer");
    dev->usage.memory -= target->size;
    *target = (buffer){0};
}

/* Whether a transfer should be queued at all. */
static bool begin_transfer(device *dev, uint64_t size)
{
    if (device_has_failed(dev) || size == 0)
        return false;
    dev->idle = false;
    return true;
}

void buffer_clear(device *dev, buffer *target, uint64_t size)
{
    static const cl_uint zero = 0;
    size = round_up(size, sizeof zero);
    for (uint64_t done = 0; done < size && begin_transfer(dev, size); done += MAX_CLEAR_SIZE) {
        if (done)
            device_flush(dev);
        device_accept(dev,
                      clEnqueueFillBuffer(dev->queue, target->memory, &zero, sizeof zero, done,
                                          MIN(size - done, MAX_CLEAR_SIZE), 0, NULL,
                                          profile_next_event(dev, "(clear)", NULL)),
                      "clear", "a buffer");
    }
}

void buffer_send(device *dev, buffer *target, uint64_t offset, const void *data, uint64_t size)
{
    if (begin_transfer(dev, size))
        device_accept(dev,
                      clEnqueueWriteBuffer(dev->queue, target->memory, CL_FALSE, offset, size, data,
                                           0, NULL, profile_next_event(dev, "(upload)", NULL)),
                      "write", "a buffer");
}

static void forget_upload(device *dev)
{
    if (dev->upload)
        clReleaseEvent(dev->upload);
    dev->upload = NULL;
}

void buffer_upload(device *dev, buffer *target, const void *data, uint64_t size)
{
    cl_event done;
    if (!begin_transfer(dev, size) ||
        !device_accept(dev,
                       clEnqueueWriteBuffer(dev->queue, target->memory, CL_FALSE, 0, size, data, 0,
                                            NULL, &done),
                       "write", "a buffer"))
        return;
    /* The queue is in order, so the latest stands for all. */
    forget_upload(dev);
    dev->upload = done;
    cl_event *timed = profile_next_event(dev, "(upload)", NULL);
    if (timed && device_accept(dev, clRetainEvent(done), "time", "an upload"))
        *timed = done;
}

void buffer_finish_uploads(device *dev)
{
    if (dev->upload && !device_accept(dev, clWaitForEvents(1, &dev->upload), "write", "a buffer"))
        device_drain(dev);
    forget_upload(dev);
}

bool buffer_write(device *dev, buffer *target, uint64_t offset, const void *data, uint64_t size,
                  mote_error *err)
{
    buffer_send(dev, target, offset, data, size);
    return device_wait(dev, err);
}

bool buffer_read(device *dev, const buffer *source, uint64_t offset, void *data, uint64_t size,
                 mote_error *err)
{
    if (begin_transfer(dev, size) &&
        device_accept(dev,
                      clEnqueueReadBuffer(dev->queue, source->memory, CL_TRUE, offset, size, data,
                                          0, NULL, NULL),
                      "read", "a buffer"))
        device_note_wait(dev);
    /* After a failure too, no queued work may be left holding the caller's pointers. */
    return device_wait(dev, err);
}

void buffer_request(device *dev, const buffer *source, uint64_t offset, void *data, uint64_t size)
{
    device_forget_request(dev);
    if (begin_transfer(dev, size) &&
        device_accept(dev,
                      clEnqueueReadBuffer(dev->queue, source->memory, CL_FALSE, offset, size, data,
                                          0, NULL, &dev->request),
                      "read", "a buffer"))
        device_flush(dev);
}

bool buffer_await(device *dev, mote_error *err)
{
    if (dev->request && !dev->idle && !device_has_failed(dev)) {
        device_flush(dev);
        device_accept(dev, clWaitForEvents(1, &dev->request), "finish", "its work");
        dev->usage.waits++;
    }
    device_forget_request(dev);
    /* After a failure, no queued work may be left holding the caller's pointers. */
    return !device_has_failed(dev) || device_wait(dev, err);
}
