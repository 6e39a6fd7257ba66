/*
 * CLBlast is loaded on first use. Linked in, it would slow every start, and its C++ library can
 * hide a driver that brings a newer one.
 */
#include "device/gemm.h"

#include "base/alloc.h"
#include "base/system.h"
#include "device/internal.h"
#include "device/program.h"

#include <clblast_c.h>
#include <math.h>

#define LIBRARY "libclblast.so.1"
#define FIND(dev, function) \
    ((__typeof__(function) *)library_find(LIBRARY, #function, &(dev)->failure))

static const program_spec gemm_program = {"device/gemm", .gpu_group_size = 128,
                                          .cpu_group_size = 64};

/* CLBlast's indirect kernel allocates outside the budget, and had wrong results before 1.6.3. */
static CLBlastStatusCode keep_to_direct_kernel(device *dev)
{
    __typeof__(CLBlastOverrideParameters) *override = FIND(dev, CLBlastOverrideParameters);
    const char *name = "XGEMM_MIN_INDIRECT_SIZE";
    const size_t never = 1 << 20;
    return override
               ? override(dev->info.id, "GemmRoutine", CLBlastPrecisionSingle, 1, &name, &never)
               : CLBlastSuccess;
}

static bool accept(device *dev, CLBlastStatusCode status)
{
    /* Its own codes lie far below OpenCL's. */
    if (status < -1000)
        return FAIL(&dev->failure, MOTE_ERROR_DEVICE,
                    "CLBlast cannot multiply on %s (its error %d); update it, or use a narrower "
                    "network with the fused kernels",
                    dev->info.name, status);
    return device_accept(dev, status, "launch", "CLBlast's product");
}

static void gemm_release(device *dev)
{
    /* Its programs would keep the context alive. */
    __typeof__(CLBlastClearCache) *clear = FIND(dev, CLBlastClearCache);
    if (clear)
        clear();
}

static bool load(device *dev)
{
    if (dev->gemm)
        return true;
    dev->gemm = library_find(LIBRARY, "CLBlastSgemmStridedBatched", &dev->failure);
    if (!dev->gemm)
        return FAIL_DATA(&dev->failure,
                         "CLBlast cannot be loaded: %s; install it (on Debian, libclblast1)",
                         dev->failure.message);
    dev->release_gemm = gemm_release;
    return accept(dev, keep_to_direct_kernel(dev)) && !device_has_failed(dev);
}

static CLBlastTranspose transposition(matrices factor)
{
    return factor.is_transposed ? CLBlastTransposeYes : CLBlastTransposeNo;
}

static matrix_strides strides_of(matrices all)
{
    uint32_t pitch = (uint32_t)all.pitch;
    return (matrix_strides){(uint32_t)all.first, (uint32_t)all.step, all.is_transposed ? 1 : pitch,
                            all.is_transposed ? pitch : 1};
}

void gemm_own(device *dev, gemm_size size, matrices left, matrices right, matrices product,
              bool adds)
{
    const matrix_strides strides[] = {strides_of(left), strides_of(right), strides_of(product)};
    LAUNCH(program_get(dev, &gemm_program), "gemm",
           size_mul(size_mul(size.rows, size.columns), size.count), ARG_STRUCT(&size),
           ARG_BUFFER(left.data), ARG_STRUCT(&strides[0]), ARG_BUFFER(right.data),
           ARG_STRUCT(&strides[1]), ARG_BUFFER(product.data), ARG_STRUCT(&strides[2]),
           ARG_UINT(adds));
}

static bool promises_equal_bytes(const device *dev)
{
    return dev->family == FAMILY_GPU && dev->arithmetic == ARITHMETIC_EXACT;
}

static bool multiplies_itself(const device *dev)
{
    return promises_equal_bytes(dev) && (dev->wants_own_routines || dev->gemm_rounds_otherwise);
}

void gemm(device *dev, gemm_size size, matrices left, matrices right, matrices product, bool adds)
{
    if (device_has_failed(dev) || size.count == 0)
        return;
    if (MAX(MAX(left.data->size, right.data->size), product.data->size) / sizeof(float) >
        INT32_MAX) {
        error_set(&dev->failure, MOTE_ERROR_DEVICE_MEMORY,
                  "CLBlast cannot reach all of a buffer of over 8 GiB; use a smaller model");
        return;
    }
    if (multiplies_itself(dev)) {
        gemm_own(dev, size, left, right, product, adds);
        return;
    }
    if (!load(dev))
        return;
    dev->idle = false;
    dev->usage.launches++;
    __typeof__(CLBlastSgemmStridedBatched) *multiply = (__typeof__(multiply))dev->gemm;
    accept(dev,
           multiply(CLBlastLayoutRowMajor, transposition(left), transposition(right), size.rows,
                    size.columns, size.terms, 1, left.data->memory, left.first, left.pitch,
                    left.step, right.data->memory, right.first, right.pitch, right.step,
                    adds ? 1 : 0, product.data->memory, product.first, product.pitch, product.step,
                    size.count, &dev->queue, profile_next_event(dev, "(CLBlast)", NULL)));
}

/* Their products need rounding. */
static float sample_entry(uint64_t index)
{
    return ((float)(index * index % 101) - 40) / 61;
}

static float entry_of(matrices factor, uint64_t which, uint64_t row, uint64_t column)
{
    return sample_entry(
        factor.first + which * factor.step +
        (factor.is_transposed ? column * factor.pitch + row : row * factor.pitch + column));
}

/* How far what was found is from twice the product. NaN counts as infinite. */
static double largest_error(gemm_size size, matrices left, matrices right, const float *found)
{
    double largest = 0;
    for (uint64_t which = 0; which < size.count; which++) {
        for (uint64_t i = 0; i < (uint64_t)size.rows * size.columns; i++) {
            float sum = 0;
            for (uint64_t term = 0; term < size.terms; term++)
                sum = fmaf(entry_of(left, which, i / size.columns, term),
                           entry_of(right, which, term, i % size.columns), sum);
            double error = fabs(*found++ - 2.0 * sum);
            largest = isnan(error) ? INFINITY : MAX(largest, error);
        }
    }
    return largest;
}

static bool check_forms(device *dev, gemm_size size, const buffer *factors, buffer *result,
                        float *found, mote_error *err)
{
    matrices product = {result, 0, size.columns, (uint64_t)size.rows * size.columns, false};
    /* Neither factor transposed, then the left, then the right. */
    for (int form = 0; form < 3; form++) {
        matrices left = {factors, 0, form == 1 ? size.rows : size.terms, form == 2, form == 1};
        matrices right = {factors, (uint64_t)size.rows * size.terms,
                          form == 2 ? size.terms : size.columns, 1, form == 2};
        gemm(dev, size, left, right, product, false);
        gemm(dev, size, left, right, product, true);
        TRY(buffer_read(dev, result, 0, found, result->size, err));
        double error = largest_error(size, left, right, found);
        dev->gemm_rounds_otherwise |= error > 0;
        if (error > 1e-5 * size.terms)
            return FAIL(err, MOTE_ERROR_DEVICE,
                        "CLBlast multiplies wrongly on %s; update it or the driver, or use a "
                        "narrower network with the fused kernels",
                        dev->info.name);
    }
    return true;
}

static bool check_size(device *dev, gemm_size size, mote_error *err)
{
    uint64_t entries = size_mul(size.terms, (uint64_t)size.rows + size.columns) + size.count;
    uint64_t results = size_mul(size_mul(size.rows, size.columns), size.count);
    float *values = allocate(MAX(entries, results), sizeof *values, err);
    TRY(values);
    for (uint64_t i = 0; i < entries; i++)
        values[i] = sample_entry(i);
    buffer factors = {0}, result = {0};
    buffer_reserve(dev, &factors, entries * sizeof *values);
    buffer_reserve(dev, &result, results * sizeof *values);
    bool ok = buffer_write(dev, &factors, 0, values, entries * sizeof *values, err) &&
              check_forms(dev, size, &factors, &result, values, err);
    buffer_free(dev, &factors);
    buffer_free(dev, &result);
    free(values);
    return ok;
}

bool gemm_check(device *dev, gemm_size size, mote_error *err)
{
    /* CLBlast has one piece of code for whole tiles of up to 64, and another for the rest. */
    const gemm_size with_both = {65, 65, 65, 1};
    return check_size(dev, size, err) && (!promises_equal_bytes(dev) || multiplies_itself(dev) ||
                                          check_size(dev, with_both, err));
}
