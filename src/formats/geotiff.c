/* Both libraries are loaded on first use, since linking them slows every start. */
#include "formats/geotiff.h"

#include "base/alloc.h"

#ifdef HAVE_GEOTIFF
#include "formats/tiff_stream.h"

#include <geotiffio.h>
#include <string.h>
#include <xtiffio.h>

#define TIFF_FUNCTIONS(X) \
    X(TIFFCleanup)        \
    X(TIFFFlush)          \
    X(TIFFMergeFieldInfo) \
    X(TIFFSetField)       \
    X(TIFFWriteTile)
#define GEOTIFF_FUNCTIONS(X) \
    X(GTIFFree) X(GTIFKeySet) X(GTIFNew) X(GTIFWriteKeys) X(XTIFFInitialize)

/* Classic TIFF ends at 4 GiB, and deflating noise makes it a little larger. */
#define MOST_CLASSIC_PIXELS 1000000000

typedef struct libraries {
    TIFF_FUNCTIONS(LIBRARY_POINTER)
    GEOTIFF_FUNCTIONS(LIBRARY_POINTER)
} libraries;

struct geotiff {
    libraries lib;
    output_file file;
    TIFF *tiff;
    tiff_stream stream;
};

static bool load_libraries(libraries *lib, mote_error *err)
{
#define IMPORT(function) LIBRARY_IMPORT(libraries, function)
    static const library_import plain[] = {TIFF_FUNCTIONS(IMPORT)},
                                geo[] = {GEOTIFF_FUNCTIONS(IMPORT)};
    return (library_import_all(TIFF_LIBRARY, plain, COUNT_OF(plain), lib, err) &&
            library_import_all("libgeotiff.so.5", geo, COUNT_OF(geo), lib, err)) ||
           FAIL_DATA(err, "%s; maps need libtiff and libgeotiff, so install them", err->message);
}

bool geotiff_check_built(mote_error *err)
{
    libraries lib;
    return load_libraries(&lib, err);
}

/* For the result of calls to the libraries. */
static bool check(const geotiff *map, bool ok, mote_error *err)
{
    const tiff_stream *stream = &map->stream;
    if (stream->has_failed) {
        *err = stream->failure;
        return false;
    }
    if (stream->complaint[0])
        return FAIL_DATA(err, "cannot write %s: %s; free some memory or space", map->file.name.text,
                         stream->complaint);
    return ok || FAIL_MEMORY(err);
}

static bool open_tiff(geotiff *map, const geotiff_grid *grid)
{
    uint64_t pixels = round_up(grid->width, grid->tile) * round_up(grid->height, grid->tile);
    map->lib.XTIFFInitialize();
    map->stream.output = &map->file;
    map->tiff = tiff_stream_open(&map->stream, pixels > MOST_CLASSIC_PIXELS ? "wl8" : "wl", 0);
    return map->tiff &&
           tiff_stream_append(&map->stream, GEOTIFF_SIGNATURE, strlen(GEOTIFF_SIGNATURE));
}

#define SET(tag, ...) map->lib.TIFFSetField(map->tiff, TIFFTAG_##tag, __VA_ARGS__)

static bool describe_pixels(const geotiff *map, geotiff_content content)
{
    static const uint16_t alpha = EXTRASAMPLE_UNASSALPHA;
    static const TIFFFieldInfo no_data = {
        TIFFTAG_GDAL_NODATA, TIFF_VARIABLE, TIFF_VARIABLE, TIFF_ASCII,
        FIELD_CUSTOM,        true,          false,         "GDALNoDataValue"};
    if (content == GEOTIFF_RGBA)
        return SET(SAMPLESPERPIXEL, 4) && SET(BITSPERSAMPLE, 8) && SET(EXTRASAMPLES, 1, &alpha) &&
               SET(PHOTOMETRIC, PHOTOMETRIC_RGB) && SET(PREDICTOR, PREDICTOR_HORIZONTAL);
    return SET(SAMPLESPERPIXEL, 1) && SET(BITSPERSAMPLE, 32) &&
           SET(SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP) && SET(PHOTOMETRIC, PHOTOMETRIC_MINISBLACK) &&
           SET(PREDICTOR, PREDICTOR_FLOATINGPOINT) &&
           map->lib.TIFFMergeFieldInfo(map->tiff, &no_data, 1) == 0 && SET(GDAL_NODATA, "nan");
}

static bool describe_grid(const geotiff *map, const geotiff_grid *grid)
{
    const double scale[] = {grid->pixel, grid->pixel, 0},
                 corner[] = {0, 0, 0, grid->west, grid->north, 0};
    return SET(IMAGEWIDTH, grid->width) && SET(IMAGELENGTH, grid->height) &&
           SET(TILEWIDTH, grid->tile) && SET(TILELENGTH, grid->tile) &&
           SET(PLANARCONFIG, PLANARCONFIG_CONTIG) && SET(COMPRESSION, COMPRESSION_ADOBE_DEFLATE) &&
           SET(SOFTWARE, "mote") && SET(GEOPIXELSCALE, 3, scale) && SET(GEOTIEPOINTS, 6, corner);
}

static bool name_projection(const geotiff *map, uint32_t epsg)
{
    const libraries *lib = &map->lib;
    GTIF *keys = lib->GTIFNew(map->tiff);
    TRY(keys);
    bool ok = lib->GTIFKeySet(keys, GTModelTypeGeoKey, TYPE_SHORT, 1, ModelTypeProjected) &&
              lib->GTIFKeySet(keys, GTRasterTypeGeoKey, TYPE_SHORT, 1, RasterPixelIsArea) &&
              lib->GTIFKeySet(keys, ProjectedCSTypeGeoKey, TYPE_SHORT, 1, (int)epsg) &&
              lib->GTIFWriteKeys(keys);
    lib->GTIFFree(keys);
    return ok;
}

geotiff *geotiff_create(const char *file, const geotiff_grid *grid, geotiff_content content,
                        mote_error *err)
{
    geotiff *map = allocate(1, sizeof *map, err);
    if (!map || !load_libraries(&map->lib, err) || !output_open(&map->file, file, err)) {
        free(map);
        return NULL;
    }
    bool ok = open_tiff(map, grid) && describe_grid(map, grid) && describe_pixels(map, content) &&
              (!grid->epsg || name_projection(map, grid->epsg));
    if (!check(map, ok, err))
        geotiff_finish(&map, false, err);
    return map;
}

bool geotiff_write_tile(geotiff *map, uint32_t x, uint32_t y, void *pixels, mote_error *err)
{
    return check(map, map->lib.TIFFWriteTile(map->tiff, pixels, x, y, 0, 0) > 0, err);
}

bool geotiff_finish(geotiff **handle, bool ok, mote_error *err)
{
    geotiff *map = *handle;
    TRY(map);
    ok = ok && check(map, map->lib.TIFFFlush(map->tiff), err);
    if (map->tiff)
        map->lib.TIFFCleanup(map->tiff);
    ok = output_finish(&map->file, ok, err);
    free(map);
    *handle = NULL;
    return ok;
}
#else
bool geotiff_check_built(mote_error *err)
{
    return FAIL_DATA(err, "maps need libtiff and libgeotiff; install them and build mote again");
}

geotiff *geotiff_create(const char *file, const geotiff_grid *grid, geotiff_content content,
                        mote_error *err)
{
    (void)file, (void)grid, (void)content;
    geotiff_check_built(err);
    return NULL;
}

bool geotiff_write_tile(geotiff *map, uint32_t x, uint32_t y, void *pixels, mote_error *err)
{
    (void)map, (void)x, (void)y, (void)pixels;
    return geotiff_check_built(err);
}

bool geotiff_finish(geotiff **handle, bool ok, mote_error *err)
{
    (void)handle, (void)ok, (void)err;
    return false;
}
#endif
