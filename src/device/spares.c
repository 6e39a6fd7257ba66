#include "device/spares.h"

#include "base/alloc.h"
#include "device/internal.h"

enum {
    IDLE_STEPS = 250 /* a few refinements, after which a buffer has been outgrown */
};

static uint64_t unused_bytes(const spare_buffer *spare)
{
    return spare->capacity - spare->used;
}

uint64_t spares_bytes(const device *dev)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < dev->spares.count; i++)
        bytes += unused_bytes(&dev->spares.all[i]);
    return bytes;
}

uint64_t spares_claim(const device *dev)
{
    return MAX(dev->spares.allowance, spares_bytes(dev));
}

/* The queue was drained when it was freed, so its memory goes at once. */
static void release(device *dev, spare_buffer *spare)
{
    device_accept(dev, clReleaseMemObject(spare->memory), "release", "a buffer");
    *spare = dev->spares.all[--dev->spares.count];
}

static spare_buffer *longest_idle(device *dev)
{
    spare_buffer *oldest = NULL;
    for (spare_buffer *spare = dev->spares.all; spare < dev->spares.all + dev->spares.count;
         spare++)
        if (!spare->used && (!oldest || spare->freed_at < oldest->freed_at))
            oldest = spare;
    return oldest;
}

static void trim(device *dev)
{
    spare_buffer *oldest;
    while ((oldest = longest_idle(dev)) && (spares_bytes(dev) > dev->spares.allowance ||
                                            oldest->freed_at + IDLE_STEPS < dev->spares.step))
        release(dev, oldest);
}

void spares_allow(device *dev, uint64_t bytes)
{
    dev->spares.allowance = dev->spares.are_refused ? 0 : bytes;
    dev->spares.step++;
    trim(dev);
}

bool spares_release(device *dev, bool for_good)
{
    bool has_changed = for_good && dev->spares.allowance;
    if (for_good) {
        dev->spares.are_refused = true;
        dev->spares.allowance = 0;
    }
    for (spare_buffer *idle; (idle = longest_idle(dev)); has_changed = true)
        release(dev, idle);
    return has_changed;
}

cl_mem spares_take(device *dev, uint64_t size)
{
    spare_buffer *best = NULL;
    for (spare_buffer *spare = dev->spares.all; spare < dev->spares.all + dev->spares.count;
         spare++)
        if (!spare->used && spare->capacity >= size && spare->capacity <= size + size / 2 &&
            (!best || spare->capacity < best->capacity))
            best = spare;
    if (!best)
        return NULL;
    best->used = size;
    return best->memory;
}

uint64_t spares_capacity_for(const device *dev, uint64_t size)
{
    uint64_t room = round_up(size / 4, sizeof(cl_uint)), spare = spares_bytes(dev) + room;
    bool fits = dev->spares.count < MAX_SPARES && spare <= dev->spares.allowance &&
                dev->usage.memory + size + spare <= dev->budget &&
                size + room <= dev->info.max_buffer;
    return fits ? size + room : size;
}

void spares_add(device *dev, cl_mem memory, uint64_t capacity, uint64_t size)
{
    if (capacity > size)
        dev->spares.all[dev->spares.count++] = (spare_buffer){memory, capacity, .used = size};
}

bool spares_keep(device *dev, cl_mem memory)
{
    for (spare_buffer *spare = dev->spares.all; spare < dev->spares.all + dev->spares.count;
         spare++) {
        if (spare->memory == memory) {
            spare->used = 0;
            spare->freed_at = dev->spares.step;
            trim(dev);
            return true;
        }
    }
    return false;
}
