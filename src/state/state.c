#include "state/state.h"

#include "base/alloc.h"
#include "cl/ops/layout.h"
#include "ops/rows.h"

#include <string.h>

#define PHOTO_KEYS_NAME "photo_keys"

static bool append(state_register *registry, const state_array *arrays, size_t count,
                   mote_error *err)
{
    state_array *all = grow_array(registry->arrays, &registry->capacity, registry->count + count,
                                  sizeof *all, err);
    TRY(all);
    memcpy(all + registry->count, arrays, count * sizeof *all);
    registry->arrays = all;
    registry->count += count;
    return true;
}

static bool has_photo_rows(const state_array *arrays, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (arrays[i].rows == STATE_PHOTO_ROWS)
            return true;
    return false;
}

bool state_add(state_register *registry, const state_array *arrays, size_t count, mote_error *err)
{
    const state_array keys = {PHOTO_KEYS_NAME,       TENSOR_I64,
                              STATE_PHOTO_ROWS,      1,
                              .training_only = true, .on_host = (void *)&registry->photo_keys};
    if (has_photo_rows(arrays, count) && !has_photo_rows(registry->arrays, registry->count))
        TRY(append(registry, &keys, 1, err));
    return append(registry, arrays, count, err);
}

/* NULL unless the register allocates the array on the host. */
static void **heap_place(const state_array *array)
{
    return array->rows == STATE_PHOTO_ROWS ? (void **)array->on_host : NULL;
}

static char *host_bytes(const state_array *array)
{
    return heap_place(array) ? *heap_place(array) : array->on_host;
}

static void replace_on_heap(const state_array *array, void *rows)
{
    free(*heap_place(array));
    *heap_place(array) = rows;
}

static void free_buffers(state_register *registry)
{
    for (size_t i = 0; i < registry->count; i++)
        if (registry->arrays[i].on_device)
            buffer_free(registry->dev, registry->arrays[i].on_device);
}

void state_free(state_register *registry)
{
    free_buffers(registry);
    for (size_t i = 0; i < registry->count; i++)
        if (heap_place(&registry->arrays[i]))
            replace_on_heap(&registry->arrays[i], NULL);
    free(registry->arrays);
    *registry = (state_register){0};
}

tensor state_tensor(const state_register *registry, size_t index)
{
    const state_array *array = &registry->arrays[index];
    uint32_t rows = array->rows == STATE_MODEL_ROWS ? registry->rows : array->rows;
    if (array->rows == STATE_PHOTO_ROWS)
        rows = registry->photos;
    return (tensor){array->name, array->type, rows, array->width};
}

static bool is_needed(const state_register *registry, size_t index)
{
    return registry->for_training || !registry->arrays[index].training_only;
}

void state_allocate(state_register *registry, uint32_t rows)
{
    free_buffers(registry);
    registry->rows = rows;
    for (size_t i = 0; i < registry->count; i++) {
        const state_array *array = &registry->arrays[i];
        tensor shape = state_tensor(registry, i);
        if (array->on_device && is_needed(registry, i))
            buffer_reserve(registry->dev, array->on_device, tensor_bytes(&shape));
    }
}

static uint32_t row_bytes(const state_array *array)
{
    return array->width * tensor_type_size(array->type);
}

/* Zero for an array that does not grow with the model. */
static uint32_t model_row_bytes(const state_array *array)
{
    return array->rows == STATE_MODEL_ROWS ? row_bytes(array) : 0;
}

void state_gather(state_register *registry, const buffer *sources, uint32_t rows)
{
    for (size_t i = 0; i < registry->count; i++) {
        const state_array *array = &registry->arrays[i];
        if (model_row_bytes(array))
            rows_gather(registry->dev, array->on_device, model_row_bytes(array), sources, rows,
                        array->training_only);
    }
    registry->rows = rows;
    registry->gathers++;
}

/* Photos keep their order, so each search starts where the last one ended. */
static void match_photos(const state_register *registry, const uint64_t *keys, uint32_t count,
                         uint32_t *sources)
{
    const uint64_t *known = registry->photo_keys;
    uint32_t next = 0;
    for (uint32_t photo = 0; photo < count; photo++) {
        uint32_t row = next;
        while (row < registry->photos && known[row] != keys[photo])
            row++;
        sources[photo] = row < registry->photos ? row : ROW_IS_NEW;
        if (row < registry->photos)
            next = row + 1;
    }
}

static bool gather_on_heap(const state_array *array, const uint32_t *sources, uint32_t count,
                           mote_error *err)
{
    size_t size = row_bytes(array);
    char *rows = allocate(count, size, err);
    TRY(rows);
    for (size_t i = 0; i < count; i++)
        if (sources[i] != ROW_IS_NEW)
            memcpy(rows + i * size, host_bytes(array) + sources[i] * size, size);
    replace_on_heap(array, rows);
    return true;
}

static bool gather_photos(state_register *registry, const uint32_t *sources, uint32_t count,
                          mote_error *err)
{
    device *dev = registry->dev;
    buffer map = {0};
    buffer_reserve(dev, &map, count * sizeof *sources);
    bool ok = buffer_write(dev, &map, 0, sources, count * sizeof *sources, err);
    for (size_t i = 0; ok && i < registry->count; i++) {
        const state_array *array = &registry->arrays[i];
        if (heap_place(array))
            ok = gather_on_heap(array, sources, count, err);
        else if (array->rows == STATE_PHOTO_ROWS && array->on_device->size)
            rows_gather(dev, array->on_device, row_bytes(array), &map, count, true);
    }
    buffer_free(dev, &map);
    return ok && device_check(dev, err);
}

bool state_set_photos(state_register *registry, const uint64_t *keys, uint32_t count,
                      mote_error *err)
{
    size_t size = count * sizeof *keys;
    if (!has_photo_rows(registry->arrays, registry->count) ||
        (count == registry->photos && memcmp(keys, registry->photo_keys, size) == 0))
        return true;
    uint32_t *sources = allocate(count, sizeof *sources, err);
    TRY(sources);
    match_photos(registry, keys, count, sources);
    bool ok = gather_photos(registry, sources, count, err);
    free(sources);
    TRY(ok);
    registry->photos = count;
    memcpy(registry->photo_keys, keys, size);
    return true;
}

uint64_t state_row_bytes(const state_register *registry)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < registry->count; i++)
        bytes += is_needed(registry, i) ? model_row_bytes(&registry->arrays[i]) : 0;
    return bytes;
}

uint64_t state_widest_row(const state_register *registry)
{
    uint64_t bytes = 0;
    for (size_t i = 0; i < registry->count; i++)
        bytes = MAX(bytes, model_row_bytes(&registry->arrays[i]));
    return bytes;
}

static bool all_finite(tensor_type type, const void *data, size_t size)
{
    /* The exponent's bits, within the top 16 of an element. */
    static const uint16_t exponents[TENSOR_U8 + 1] = {[TENSOR_F32] = 0x7f80,
                                                      [TENSOR_F16] = 0x7c00,
                                                      [TENSOR_BF16] = 0x7f80,
                                                      [TENSOR_F64] = 0x7ff0};
    uint16_t exponent = exponents[type];
    size_t step = tensor_type_size(type);
    for (size_t end = step; exponent && end <= size; end += step) {
        uint16_t top;
        memcpy(&top, (const char *)data + end - sizeof top, sizeof top);
        if ((top & exponent) == exponent)
            return false;
    }
    return true;
}

bool state_fetch(void *user, size_t index, uint64_t offset, void *data, size_t size,
                 mote_error *err)
{
    const state_register *registry = user;
    const state_array *array = &registry->arrays[index];
    if (array->on_host)
        memcpy(data, host_bytes(array) + offset, size);
    else
        TRY(buffer_read(registry->dev, array->on_device, offset, data, size, err));
    return all_finite(array->type, data, size) ||
           FAIL_DATA(err,
                     "training has diverged: %s holds values that are not finite, so it was not "
                     "saved; lower the learning rates",
                     array->name);
}

bool state_store(const state_register *registry, size_t index, uint64_t offset, const void *data,
                 size_t size, mote_error *err)
{
    const state_array *array = &registry->arrays[index];
    if (array->on_device)
        return buffer_write(registry->dev, array->on_device, offset, data, size, err);
    memcpy(host_bytes(array) + offset, data, size);
    return true;
}

typedef struct loading {
    const state_register *registry;
    const char *file;
} loading;

static bool store_piece(void *user, size_t index, uint64_t offset, void *data, size_t size,
                        mote_error *err)
{
    const loading *job = user;
    const state_register *registry = job->registry;
    const state_array *array = &registry->arrays[index];
    /* mote writes none, but another program can put the checksums right. */
    if (!all_finite(array->type, data, size))
        return FAIL_DATA(err,
                         "%s: %s holds values that are not finite; use another checkpoint or model",
                         job->file, array->name);
    return state_store(registry, index, offset, data, size, err);
}

/* Makes room on the host for as many photos as the file has. */
static bool expect_photos(state_register *registry, tensor_file *file, mote_error *err)
{
    size_t counted = 0;
    while (counted < registry->count &&
           !(registry->arrays[counted].rows == STATE_PHOTO_ROWS && is_needed(registry, counted)))
        counted++;
    if (counted == registry->count)
        return true;
    tensor shape;
    TRY(tensor_file_shape(file, registry->arrays[counted].name, &shape, err));
    /* Rows of no width take no room in a file, so it could claim any number. */
    registry->photos = shape.width ? (uint32_t)MIN(shape.rows, STATE_MAX_ROWS) : 0;
    for (size_t i = 0; i < registry->count; i++) {
        const state_array *array = &registry->arrays[i];
        if (heap_place(array) && is_needed(registry, i)) {
            replace_on_heap(array, allocate(registry->photos, row_bytes(array), err));
            TRY(host_bytes(array));
        }
    }
    return true;
}

bool state_load(state_register *registry, tensor_file *file, uint32_t rows, mote_error *err)
{
    registry->rows = rows;
    TRY(expect_photos(registry, file, err));
    for (size_t i = 0; i < registry->count; i++) {
        if (!is_needed(registry, i))
            continue;
        tensor wanted = state_tensor(registry, i);
        tensor found;
        TRY(tensor_file_shape(file, wanted.name, &found, err));
        if (found.type != wanted.type || found.rows != wanted.rows || found.width != wanted.width)
            return FAIL_DATA(err,
                             "%s: %s does not fit the settings; use another checkpoint or model",
                             file->input.name.text, wanted.name);
    }
    state_allocate(registry, rows);
    loading job = {registry, file->input.name.text};
    for (size_t i = 0; i < registry->count; i++)
        if (is_needed(registry, i))
            TRY(tensor_file_read(file, registry->arrays[i].name, store_piece, &job, i, err));
    return device_check(registry->dev, err);
}

typedef struct model_arrays {
    state_register *registry;
    size_t *indices;
} model_arrays;

static bool fetch_for_model(void *user, size_t index, uint64_t offset, void *data, size_t size,
                            mote_error *err)
{
    const model_arrays *kept = user;
    return state_fetch(kept->registry, kept->indices[index], offset, data, size, err);
}

bool state_write(state_register *registry, bool for_training, const char *file,
                 const tensor_metadata *metadata, mote_error *err)
{
    model_arrays kept = {registry, allocate(registry->count, sizeof(size_t), err)};
    tensor *tensors = allocate(registry->count, sizeof *tensors, err);
    tensor_contents contents = {tensors, 0, metadata, fetch_for_model, &kept};
    bool ok = kept.indices && tensors;
    for (size_t i = 0; ok && i < registry->count; i++) {
        kept.indices[contents.count] = i;
        tensors[contents.count] = state_tensor(registry, i);
        contents.count += for_training || !registry->arrays[i].training_only;
    }
    ok = ok && tensor_file_write(file, &contents, err);
    free(kept.indices);
    free(tensors);
    return ok;
}
