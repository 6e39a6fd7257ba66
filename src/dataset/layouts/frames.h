/* From the frames that a dataset lists to those that can be used. */
#ifndef MOTE_DATASET_LAYOUTS_FRAMES_H
#define MOTE_DATASET_LAYOUTS_FRAMES_H

#include "dataset/capture.h"

/* By name. */
void frames_sort(raw_capture *capture);

/* Drops the frames that have a fault, and names them in a notice. Fails if all have one. */
bool frames_drop_failed(raw_capture *capture, mote_error *err);

/*
 * Sorts the frames, drops those that are failed, repeated, unused or without a photo, and fits
 * each camera to its photo. At least one frame remains.
 */
bool frames_match_photos(raw_capture *capture, mote_error *err);

/* Keeps every frame, and fits cameras to the stated size, else the photo's, else the given one. */
bool frames_fit_stated(raw_capture *capture, uint32_t width, uint32_t height, mote_error *err);

#endif
