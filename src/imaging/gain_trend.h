/*
 * A scene whose colours depend on the view can trade brightness with the photos' gains: seen from
 * one side it darkens, and the photos from there gain as much. No training photo shows that, but
 * every other view does. So the gains are held to no mean, and no trend with their cameras' poses.
 */
#ifndef MOTE_IMAGING_GAIN_TREND_H
#define MOTE_IMAGING_GAIN_TREND_H

#include "dataset/dataset.h"
#include "imaging/poses.h"

/* A photo's row. All doubles, and zero at first. */
typedef struct photo_record {
    double visits, pose_visits;
    pose_delta pose_gradient; /* for rays: summed since the pose last moved */
    double log_gains[3], gain_moments[2 * 3];
} photo_record;

enum {
    TREND_TERMS = 7
};

/* One, the camera's direction, and its position in scene radii. */
typedef struct trend_terms {
    double values[TREND_TERMS];
} trend_terms;

/* For each training photo. The caller frees them. */
trend_terms *gain_trend_terms(const dataset *data, mote_error *err);
/* Of the photos that have been visited. */
void gains_remove_trend(photo_record *records, const trend_terms *terms, size_t count);

/*
 * From 0 to 1: the share of its two neighbours' mean gain that predicts a photo's own. It is zero
 * unless they agree by more than chance.
 */
double gains_drift(const photo_record *records, size_t count);

#endif
