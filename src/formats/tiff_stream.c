#include "base/alloc.h"

#if defined(HAVE_TIFF) || defined(HAVE_GEOTIFF)
#include "formats/tiff_stream.h"

#include <stdio.h>
#include <string.h>

#define FUNCTIONS(X)                       \
    X(TIFFClientOpenExt)                   \
    X(TIFFOpenOptionsAlloc)                \
    X(TIFFOpenOptionsFree)                 \
    X(TIFFOpenOptionsSetErrorHandlerExtR)  \
    X(TIFFOpenOptionsSetMaxSingleMemAlloc) \
    X(TIFFOpenOptionsSetWarningHandlerExtR)

typedef struct opening_functions {
    FUNCTIONS(LIBRARY_POINTER)
} opening_functions;

/* An output of one picture is never read back. */
static tmsize_t on_read(thandle_t user, void *data, tmsize_t size)
{
    tiff_stream *stream = user;
    uint64_t left = stream->input ? stream->size - MIN(stream->position, stream->size) : 0;
    size_t count = MIN((uint64_t)size, left);
    stream->is_truncated |= count < (size_t)size;
    if (count && !input_read(stream->input, stream->position, data, count, &stream->failure)) {
        stream->has_failed = true;
        return -1;
    }
    stream->position += count;
    return (tmsize_t)count;
}

static bool write_here(tiff_stream *stream, const void *data, size_t size)
{
    TRY(stream->output && !stream->has_failed);
    stream->has_failed =
        !output_patch(stream->output, stream->position, data, size, &stream->failure);
    stream->position += size;
    stream->size = MAX(stream->size, stream->position);
    return !stream->has_failed;
}

bool tiff_stream_append(tiff_stream *stream, const void *data, size_t size)
{
    stream->position = stream->size;
    return write_here(stream, data, size);
}

static tmsize_t on_write(thandle_t user, void *data, tmsize_t size)
{
    return write_here(user, data, (size_t)size) ? size : -1;
}

static toff_t on_size(thandle_t user)
{
    return ((const tiff_stream *)user)->size;
}

static toff_t on_seek(thandle_t user, toff_t offset, int origin)
{
    tiff_stream *stream = user;
    stream->position = offset + (origin == SEEK_CUR   ? stream->position
                                 : origin == SEEK_END ? stream->size
                                                      : 0);
    return stream->position;
}

static int on_close(thandle_t user)
{
    (void)user;
    return 0;
}

__attribute__((format(printf, 4, 0))) static int
on_error(TIFF *tiff, void *user, const char *module, const char *format, va_list values)
{
    (void)tiff, (void)module;
    tiff_stream *stream = user;
    if (!stream->complaint[0])
        vsnprintf(stream->complaint, sizeof stream->complaint, format, values);
    stream->complaint[strcspn(stream->complaint, "\r\n")] = '\0';
    return 1;
}

/* Most warnings are about private tags. But libjpeg only warns when it invents pixels. */
__attribute__((format(printf, 4, 0))) static int
on_warning(TIFF *tiff, void *user, const char *module, const char *format, va_list values)
{
    const tiff_stream *stream = user;
    bool is_damage = stream->is_decoding && module && strcmp(module, "JPEGLib") == 0;
    return is_damage ? on_error(tiff, user, module, format, values) : 1;
}

TIFF *tiff_stream_open(tiff_stream *stream, const char *mode, uint64_t max_allocation)
{
#define IMPORT(function) LIBRARY_IMPORT(opening_functions, function)
    static const library_import imports[] = {FUNCTIONS(IMPORT)};
    opening_functions lib;
    TIFFOpenOptions *options = NULL;
    stream->has_failed =
        !library_import_all(TIFF_LIBRARY, imports, COUNT_OF(imports), &lib, &stream->failure) ||
        !((options = lib.TIFFOpenOptionsAlloc()) || FAIL_MEMORY(&stream->failure));
    if (stream->has_failed)
        return NULL;
    stream->size = stream->input ? stream->input->size : 0;
    lib.TIFFOpenOptionsSetErrorHandlerExtR(options, on_error, stream);
    lib.TIFFOpenOptionsSetWarningHandlerExtR(options, on_warning, stream);
    lib.TIFFOpenOptionsSetMaxSingleMemAlloc(options, (tmsize_t)max_allocation);
    TIFF *tiff = lib.TIFFClientOpenExt("TIFF", mode, stream, on_read, on_write, on_seek, on_close,
                                       on_size, NULL, NULL, options);
    lib.TIFFOpenOptionsFree(options);
    return tiff;
}
#endif
