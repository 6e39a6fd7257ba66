/* coordinates.json, which says of the COLMAP model beside it what COLMAP's own files cannot. */
#ifndef MOTE_DATASET_LAYOUTS_COORDINATES_H
#define MOTE_DATASET_LAYOUTS_COORDINATES_H

#include "dataset/capture.h"

#define COORDINATES_FILE "coordinates.json"

/* In all cases z is up. */
typedef struct model_coordinates {
    bool is_metric;
    georeference georeference;
    /* Where one photo was taken, which shows whether another program has since moved the model. */
    const char *photo;
    vec3 position;
} model_coordinates;

bool coordinates_write(const model_coordinates *stated, const char *folder, mote_error *err);
/* Tells a capture, whose frames have been read from the folder, what the file there says. */
bool coordinates_read(raw_capture *capture, const char *folder, mote_error *err);

#endif
