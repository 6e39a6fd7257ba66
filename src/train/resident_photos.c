#include "train/resident_photos.h"

#include "base/alloc.h"

/* Of what the model is expected to leave. Drivers round buffers up, and need memory themselves. */
#define SHARE_OF_SPARE_MEMORY 0.75

static void evict(resident_photos *residents, uint32_t place)
{
    device_photo *photo = &residents->photos[place];
    residents->bytes -= photo->pixels.size + photo->mask.size;
    residents->data->is_on_device[place] = false;
    device_photo_free(residents->host->dev, photo);
}

/* Each photo is needed once an epoch, so any is as good to lose as another. */
static bool evict_any(resident_photos *residents)
{
    for (uint32_t place = residents->data->training_count; place-- > 0;) {
        if (residents->data->is_on_device[place] &&
            &residents->photos[place] != residents->in_use) {
            evict(residents, place);
            return true;
        }
    }
    return false;
}

static bool give_way(void *user, bool is_exhausted)
{
    resident_photos *residents = user;
    residents->has_exhausted_device |= is_exhausted;
    TRY(evict_any(residents));
    while (is_exhausted && evict_any(residents))
        continue;
    return true;
}

/* A budget that was chosen or recorded may be more than other programs leave. */
static uint64_t room_for_photos(const resident_photos *residents)
{
    const method_host *host = residents->host;
    const device_info *info = device_facts(host->dev);
    uint64_t usual = budget_for_device(info);
    uint64_t budget = MIN(host->memory.budget, usual);
    uint64_t expected = budget_expected(&host->costs, host->registry.rows) + host->index_bytes;
    uint64_t present = device_usage_so_far(host->dev).memory - residents->bytes;
    uint64_t needed = MAX(expected, present);
    if (residents->has_exhausted_device || needed >= budget)
        return 0;
    return (uint64_t)(SHARE_OF_SPARE_MEMORY * (double)(budget - needed));
}

static bool upload(resident_photos *residents, uint32_t place, mote_error *err)
{
    run_data *data = residents->data;
    device *dev = residents->host->dev;
    device_photo *kept = &residents->photos[place];
    TRY(device_check(dev, err));
    const image *photo = photo_cache_acquire(data->photos, data->training_views[place], err);
    TRY(photo);
    bool is_reserved = device_photo_reserve(dev, kept, photo);
    residents->bytes += kept->pixels.size + kept->mask.size;
    if (is_reserved && !residents->has_exhausted_device) {
        device_photo_upload(dev, kept, photo);
        data->is_on_device[place] = true;
    } else {
        /* The step has no need of this memory, so the lack of it is no failure. */
        residents->has_exhausted_device = true;
        evict(residents, place);
        if (!is_reserved)
            device_clear_memory_error(dev);
    }
    buffer_finish_uploads(dev);
    photo_cache_release(data->photos, data->training_views[place]);
    return device_check(dev, err);
}

static bool set_up(resident_photos *residents, method_host *host, run_data *data, mote_error *err)
{
    device_photo *photos = allocate(data->training_count, sizeof *photos, err);
    TRY(photos);
    *residents = (resident_photos){host, data, .photos = photos};
    device_set_reclaimer(host->dev, give_way, residents);
    return true;
}

bool resident_photos_acquire(resident_photos *residents, method_host *host, run_data *data,
                             uint32_t place, const device_photo **photo, mote_error *err)
{
    *photo = NULL;
    /* There, a copy would only take the memory twice. */
    if (device_facts(host->dev)->shares_host_memory)
        return true;
    TRY(residents->photos || set_up(residents, host, data, err));
    uint64_t room = room_for_photos(residents);
    while (residents->bytes > room && evict_any(residents))
        continue;
    uint64_t size = photo_cache_bytes_for(&data->set->views[data->training_views[place]]);
    if (!data->is_on_device[place] && residents->bytes + size <= room)
        TRY(upload(residents, place, err));
    if (data->is_on_device[place])
        *photo = residents->in_use = &residents->photos[place];
    return true;
}

void resident_photos_release(resident_photos *residents)
{
    residents->in_use = NULL;
}

void resident_photos_free(resident_photos *residents)
{
    if (!residents->photos)
        return;
    device_set_reclaimer(residents->host->dev, NULL, NULL);
    for (uint32_t place = 0; place < residents->data->training_count; place++)
        evict(residents, place);
    free(residents->photos);
    *residents = (resident_photos){0};
}
