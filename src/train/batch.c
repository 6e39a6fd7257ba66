#include "train/batch.h"

#include "base/alloc.h"
#include "train/step.h"

#include <string.h>

/* The weights of a step's times in the balancer's running averages. */
#define USUAL_BLEND 0.2
#define VIEW_BLEND 0.5

void batch_free(view_batch *batch)
{
    free(batch->views);
    free(batch->owners);
    free(batch->rows);
    free(batch->own.bytes);
    free(batch->received.bytes);
    free(batch->per_photo.bytes);
    *batch = (view_batch){0};
}

static bool make_room(byte_store *store, uint64_t size, mote_error *err)
{
    char *bytes = grow_array(store->bytes, &store->capacity, MAX(size, 1), 1, err);
    TRY(bytes);
    store->bytes = bytes;
    return true;
}

bool batch_begin(view_batch *batch, method_host *host, communicator *comm, uint32_t count,
                 mote_error *err)
{
    free(batch->views);
    free(batch->owners);
    free(batch->rows);
    batch->views = allocate(count, sizeof *batch->views, err);
    batch->owners = allocate(count, sizeof *batch->owners, err);
    batch->rows = allocate(count, 2 * sizeof *batch->rows, err);
    TRY(batch->views && batch->owners && batch->rows);
    batch->times = batch->rows + count;
    batch->host = host;
    batch->comm = comm;
    batch->count = count;
    batch->own.size = batch->per_photo.size = 0;
    return true;
}

bool batch_is_own(const view_batch *batch, uint32_t slot)
{
    return !batch->comm || batch->owners[slot] == batch->comm->rank;
}

/* The method's, and then the loss and the gradients by the photo's corrections. */
static sparse_gradients gradients_of(const view_batch *batch, uint32_t slot)
{
    method_host *host = batch->host;
    bilateral_grids *grids = &host->imaging.grids;
    sparse_gradients list =
        host->method->batches->list(host->model, &batch->views[slot], (uint32_t)batch->rows[slot]);
    gradients_append(&list, &host->loss.view_totals, LOSS_TOTALS_BYTES, true);
    if (host->settings.corrections.use_bilateral_grid)
        gradients_append(&list, &grids->gradient, grid_floats(grids->shape) * sizeof(float), true);
    if (imaging_learns_exposure(&host->imaging))
        gradients_append(&list, &host->imaging.fit_on_device, sizeof host->imaging.fit, true);
    if (imaging_refines_poses(&host->imaging))
        gradients_append(&list, host->d_camera, sizeof((photo_gradients){0}.d_camera), true);
    return list;
}

static uint64_t bytes_of(const sparse_gradients *list, bool only_per_photo)
{
    uint64_t size = 0;
    for (size_t i = 0; i < list->count; i++)
        size += !only_per_photo || list->parts[i].is_per_photo ? list->parts[i].size : 0;
    return size;
}

static void add(const view_batch *batch, uint32_t slot)
{
    const method_host *host = batch->host;
    host->method->batches->add(host->model, &batch->views[slot], (uint32_t)batch->rows[slot]);
}

/* On its own, a process adds each view at once, and the rows never leave the device. */
bool batch_collect(view_batch *batch, uint32_t slot, mote_error *err)
{
    const method_host *host = batch->host;
    uint32_t rows;
    TRY(host->method->batches->pack(host->model, &batch->views[slot], &rows, err));
    batch->rows[slot] = rows;
    sparse_gradients list = gradients_of(batch, slot);
    byte_store *store = batch->comm ? &batch->own : &batch->per_photo;
    TRY(make_room(store, store->size + bytes_of(&list, !batch->comm), err));
    for (const struct gradient_part *part = list.parts; part < list.parts + list.count; part++) {
        if (!batch->comm && !part->is_per_photo)
            continue;
        TRY(buffer_read(host->dev, part->data, 0, store->bytes + store->size, part->size, err));
        store->size += part->size;
    }
    if (!batch->comm)
        add(batch, slot);
    return true;
}

static bool make_room_to_receive(view_batch *batch, mote_error *err)
{
    uint64_t largest = 0;
    uint64_t per_photo = 0;
    for (uint32_t slot = 0; slot < batch->count; slot++) {
        sparse_gradients list = gradients_of(batch, slot);
        largest = MAX(largest, bytes_of(&list, false));
        per_photo += bytes_of(&list, true);
    }
    return make_room(&batch->received, largest, err) &&
           make_room(&batch->per_photo, per_photo, err);
}

/* A failure stays with the device until the next barrier. */
static void unpack(view_batch *batch, const sparse_gradients *list, const char *bytes)
{
    device *dev = batch->host->dev;
    byte_store *kept = &batch->per_photo;
    for (size_t i = 0; i < list->count; bytes += list->parts[i++].size) {
        const struct gradient_part *part = &list->parts[i];
        buffer_reserve(dev, part->data, part->size);
        buffer_send(dev, part->data, 0, bytes, part->size);
        if (part->is_per_photo) {
            memcpy(kept->bytes + kept->size, bytes, part->size);
            kept->size += part->size;
        }
    }
    mote_error kept_by_device;
    device_wait(dev, &kept_by_device);
}

bool batch_allgather(view_batch *batch, mote_error *err)
{
    TRY(comm_barrier(batch->comm, true, NULL, err));
    TRY(comm_allreduce_max(batch->comm, batch->rows, 2 * (size_t)batch->count, err));
    TRY(comm_barrier(batch->comm, make_room_to_receive(batch, err), NULL, err));
    char *own = batch->own.bytes;
    for (uint32_t slot = 0; slot < batch->count; slot++) {
        sparse_gradients list = gradients_of(batch, slot);
        uint64_t size = bytes_of(&list, false);
        char *bytes = batch_is_own(batch, slot) ? own : batch->received.bytes;
        own += batch_is_own(batch, slot) ? size : 0;
        TRY(comm_broadcast(batch->comm, bytes, size, batch->owners[slot], err));
        unpack(batch, &list, bytes);
        add(batch, slot);
        /* The device adds this one while the next arrives. */
        device_flush(batch->host->dev);
        batch->bytes_shared += size;
    }
    batch->steps_shared++;
    return true;
}

/* What is learnt of a photo alone is updated as if each view were a step of its own. */
void batch_update(const view_batch *batch)
{
    method_host *host = batch->host;
    const char *kept = batch->per_photo.bytes;
    host->method->update(host->model, &batch->views[0]);
    for (uint32_t slot = 0; slot < batch->count; slot++) {
        sparse_gradients list = gradients_of(batch, slot);
        for (const struct gradient_part *part = list.parts; part < list.parts + list.count; part++)
            if (part->is_per_photo) {
                buffer_send(host->dev, part->data, 0, kept, part->size);
                kept += part->size;
            }
        training_step alone = batch->views[slot];
        alone.index += slot;
        alone.batch = 1;
        alone.slot = 0;
        loss_add_view(&host->loss, slot, batch->count);
        if (host->method->batches->update_photo)
            host->method->batches->update_photo(host->model, &alone);
        if (host->settings.corrections.use_bilateral_grid)
            bilateral_choose(host->dev, &host->imaging.grids, alone.view);
        if (imaging_learns_exposure(&host->imaging))
            imaging_read_fit(&host->imaging);
        step_update_corrections(host, &alone);
    }
}

typedef struct timed_view {
    double cost;
    uint32_t slot;
} timed_view;

static int slower_first(const void *first, const void *second)
{
    const timed_view *a = first, *b = second;
    int order = (a->cost < b->cost) - (a->cost > b->cost);
    return order ? order : (a->slot > b->slot) - (a->slot < b->slot);
}

/* Longest processing time first (Graham 1969). */
bool balancer_assign(load_balancer *balancer, const uint32_t *views, uint32_t count, uint32_t ranks,
                     uint32_t *owners, mote_error *err)
{
    for (size_t i = 0; i < count; i++) {
        float *known = grow_array(balancer->costs, &balancer->capacity, (size_t)views[i] + 1,
                                  sizeof *known, err);
        TRY(known);
        balancer->costs = known;
    }
    timed_view *order = allocate(count, sizeof *order, err);
    double *loads = allocate(ranks, sizeof *loads, err);
    bool ok = order && loads;
    for (uint32_t slot = 0; ok && slot < count; slot++) {
        float cost = balancer->costs[views[slot]];
        order[slot] = (timed_view){cost > 0 ? cost : 1, slot};
    }
    if (ok)
        qsort(order, count, sizeof *order, slower_first);
    for (size_t i = 0; ok && i < count; i++) {
        uint32_t idlest = 0;
        for (uint32_t rank = 1; rank < ranks; rank++)
            idlest = loads[rank] < loads[idlest] ? rank : idlest;
        owners[order[i].slot] = idlest;
        loads[idlest] += order[i].cost;
    }
    free(order);
    free(loads);
    return ok;
}

void balancer_record(load_balancer *balancer, const uint32_t *views, const int64_t *microseconds,
                     uint32_t count)
{
    double mean = 1, usual = balancer->usual;
    for (size_t i = 0; i < count; i++)
        mean += (double)microseconds[i] / count;
    /* A jump, as from compiling a kernel or from larger pictures, says nothing of the views. */
    bool has_jumped = mean > 2 * usual || mean < usual / 2;
    balancer->usual = has_jumped ? mean : usual + USUAL_BLEND * (mean - usual);
    for (size_t i = 0; !has_jumped && i < count; i++) {
        float *own = &balancer->costs[views[i]];
        double now = (double)(microseconds[i] + 1) / balancer->usual;
        *own = (float)(*own > 0 ? *own + VIEW_BLEND * (now - *own) : now);
    }
}
