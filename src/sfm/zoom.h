/*
 * Photos that were taken to share a camera, and do not share its focal length. A step forward looks
 * much like a zoom, so one focal length would fit them quite well, with cameras in the wrong
 * places.
 */
#ifndef MOTE_SFM_ZOOM_H
#define MOTE_SFM_ZOOM_H

#include "sfm/reconstruction.h"

/*
 * Among placed photos, gives a camera of its own to each that needs one. If any does, they all need
 * placing anew.
 */
bool zoom_find_in_tracks(reconstruction *scene, bool *is_found, mote_error *err);
/* For a zoom too strong to be placed so: gives every photo its own camera, and calibrates it. */
bool zoom_guess_from_pairs(reconstruction *scene, const pair_list *pairs, mote_error *err);

#endif
