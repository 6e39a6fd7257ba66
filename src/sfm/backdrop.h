/* What moves with the camera: a caption, a bonnet, or the room around a turntable. */
#ifndef MOTE_SFM_BACKDROP_H
#define MOTE_SFM_BACKDROP_H

#include "sfm/reconstruction.h"

/*
 * Sets aside the matches that lie at the same place in both photos. With `allows_wobble`, also
 * those of a backdrop that shifts a little from photo to photo, as it does on most tripods. It
 * first takes back any that were set aside before.
 */
bool backdrop_set_aside(const reconstruction *scene, pair_list *pairs, bool allows_wobble,
                        mote_error *err);
/*
 * Whether what was set aside for its wobble fits the poses after all, as a subject does that is
 * kept in the middle of the picture. It also holds if too few photos are placed to tell.
 */
bool backdrop_is_scenery(const reconstruction *scene, const pair_list *pairs);

#endif
