/* Writing GeoTIFF, a tile at a time, through libtiff and libgeotiff. */
#ifndef MOTE_FORMATS_GEOTIFF_H
#define MOTE_FORMATS_GEOTIFF_H

#include "base/error.h"

/* It follows the header of these files, and tells them from photos. */
#define GEOTIFF_SIGNATURE "mote map"

enum {
    GEOTIFF_MAX_EPSG_CODE = 32766
};

/* Square pixels, in rows from north to south. */
typedef struct geotiff_grid {
    uint32_t width, height;
    uint32_t tile; /* a side, which is a multiple of 16 */
    double west, north, pixel;
    uint32_t epsg; /* of a projection, or zero */
} geotiff_grid;

/* Either takes four bytes a pixel. */
typedef enum geotiff_content {
    GEOTIFF_RGBA,    /* not multiplied by alpha */
    GEOTIFF_HEIGHTS, /* floats, with NaN for no data */
} geotiff_content;

typedef struct geotiff geotiff;

/* Fails without the libraries, so ask before any long work. */
bool geotiff_check_built(mote_error *err);

geotiff *geotiff_create(const char *file, const geotiff_grid *grid, geotiff_content content,
                        mote_error *err);
/* Takes a whole tile, even at an edge, and spoils it. x and y are those of its first pixel. */
bool geotiff_write_tile(geotiff *map, uint32_t x, uint32_t y, void *pixels, mote_error *err);
/* As output_finish(). Accepts an empty handle, and clears it. */
bool geotiff_finish(geotiff **handle, bool ok, mote_error *err);

#endif
