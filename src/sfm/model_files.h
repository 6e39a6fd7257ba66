/* COLMAP's binary model: cameras.bin, images.bin and points3D.bin. */
#ifndef MOTE_SFM_MODEL_FILES_H
#define MOTE_SFM_MODEL_FILES_H

#include "geometry/similarity.h"
#include "sfm/reconstruction.h"

/* Of the placed photos. A photo lists only those of its features that show a point. */
bool model_files_write(const reconstruction *scene, const char *folder, mote_error *err);

bool model_files_are_in(const char *folder);
/* Copies them in other coordinates. COLMAP makes its files of rigs and frames anew from these. */
bool model_files_move(const char *from, const char *to, const similarity *transform,
                      mote_error *err);

#endif
