/* Finding the splats that hang together with a model's subject. */
#ifndef MOTE_EDIT_DETACHED_H
#define MOTE_EDIT_DETACHED_H

#include "edit/source.h"

/*
 * Marks the splats in or beside the piece that has the most. Pieces are parted by gaps of about
 * this length. If *gap is zero, it is chosen from the splats' size. Takes two passes.
 */
bool mark_attached(const splat_source *splats, double *gap, bool *stays, mote_error *err);

#endif
