/* Placing a dataset on the map, by the positions that its photos record. */
#ifndef MOTE_DATASET_GPS_FIT_H
#define MOTE_DATASET_GPS_FIT_H

#include "dataset/dataset.h"
#include "geometry/placement.h"

typedef struct gps_fit {
    size_t fix_count; /* photos that record a position */
    /* Unknown if those are too few, or too far out to give a scale and a heading. */
    map_placement place;
    double spread;            /* metres from the middle of the positions to a typical one */
    double across, in_height; /* the median distance of a camera from its position, in metres */
    bool gives_tilt;          /* they are good enough to level it, in place of data->frame.up */
} gps_fit;

/* Photos without a position, and a minority of wrong ones, do no harm. */
bool gps_fit_dataset(const dataset *data, gps_fit *fit, mote_error *err);

typedef struct gps_fix {
    vec3 camera; /* in the dataset's coordinates */
    geodetic_position recorded;
} gps_fix;

/* The same, given the dataset's up. */
bool gps_fit_positions(const gps_fix *fixes, size_t count, vec3 up, gps_fit *fit, mote_error *err);

#endif
