#include "state/state.h"

#include "base/alloc.h"
#include "ops/rows.h"

#include <string.h>

bool state_add(state_register *registry, const state_array *arrays, size_t count, mote_error *err)
{
    state_array *all = grow_array(registry->arrays, &registry->capacity, registry->count + count,
                                  sizeof *all, err);
    TRY(all);
    memcpy(all + registry->count, arrays, count * sizeof *all);
    registry->arrays = all;
    registry->count += count;
    return true;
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
    free(registry->arrays);
    *registry = (state_register){0};
}

tensor state_tensor(const state_register *registry, size_t index)
{
    const state_array *array = &registry->arrays[index];
    uint32_t rows = array->rows == STATE_MODEL_ROWS ? registry->rows : array->rows;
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

/* Zero for an array that does not grow with the model. */
static uint32_t model_row_bytes(const state_array *array)
{
    return array->rows == STATE_MODEL_ROWS ? array->width * tensor_type_size(array->type) : 0;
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
        memcpy(data, (const char *)array->on_host + offset, size);
    else
        TRY(buffer_read(registry->dev, array->on_device, offset, data, size, err));
    return all_finite(array->type, data, size) ||
           FAIL_DATA(err,
                     "training has diverged: %s holds values that are not finite, so it was not "
                     "saved; lower the learning rates",
                     array->name);
}

static bool store_piece(void *user, size_t index, uint64_t offset, void *data, size_t size,
                        mote_error *err)
{
    const state_register *registry = user;
    const state_array *array = &registry->arrays[index];
    if (array->on_device)
        return buffer_write(registry->dev, array->on_device, offset, data, size, err);
    memcpy((char *)array->on_host + offset, data, size);
    return true;
}

bool state_load(state_register *registry, tensor_file *file, uint32_t rows, mote_error *err)
{
    registry->rows = rows;
    for (size_t i = 0; i < registry->count; i++) {
        tensor wanted = state_tensor(registry, i);
        tensor found;
        TRY(tensor_file_shape(file, wanted.name, &found, err));
        if (found.type != wanted.type || found.rows != wanted.rows || found.width != wanted.width)
            return FAIL_DATA(err, "%s: %s does not fit the run's settings; use another checkpoint",
                             file->input.name.text, wanted.name);
    }
    state_allocate(registry, rows);
    for (size_t i = 0; i < registry->count; i++)
        if (is_needed(registry, i))
            TRY(tensor_file_read(file, registry->arrays[i].name, store_piece, registry, i, err));
    return device_check(registry->dev, err);
}
