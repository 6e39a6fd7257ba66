/* Telling masks that cut a subject out from masks over things to ignore. */
#ifndef MOTE_DATASET_CUT_OUTS_H
#define MOTE_DATASET_CUT_OUTS_H

#include "dataset/dataset.h"

/*
 * Settles data->masks if it is MASKS_AUTO, with a notice, gives alpha to the views that are cut
 * out, and sets data->is_cut_out. Call it once the scene's frame is known.
 */
bool cut_outs_apply(dataset *data, const mote_log *log, mote_error *err);

#endif
