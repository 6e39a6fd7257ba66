/* Measuring where the training cameras stand and look. No measure rests on one camera or point. */
#ifndef MOTE_DATASET_SCENE_FRAME_H
#define MOTE_DATASET_SCENE_FRAME_H

#include "dataset/dataset.h"

enum {
    OUTLYING_SPREADS = 4 /* from the middle */
};

typedef struct camera_spread {
    vec3 middle;   /* by medians */
    double spread; /* most cameras, as a rule three in four, lie within this; may be zero */
} camera_spread;

camera_spread camera_spread_of(position_list positions);
/* Whether they are too close together to tell depth. `depth` is the scene's, or zero. */
bool cameras_stand_in_one_place(camera_spread cameras, double depth);

/*
 * Marks the outlying views, and measures data->frame, whose up is as yet the cameras' mean. At
 * least one view must be a training view.
 */
bool scene_frame_measure(dataset *data, mote_error *err);

/*
 * Sets frame.up and up_source, once the frame is measured. `given` is a unit vector, or zero.
 * docs/checks.md lists the evidence, in order of precedence.
 */
bool up_find(dataset *data, vec3 given, mote_error *err);
/* Photos of one flat surface may be of a floor or a wall. Gives the up not chosen, or else zero. */
bool up_find_alternative(const dataset *data, vec3 *other, mote_error *err);

#endif
