/* Between the splats of mote.h and the library's own. Both sides share their arrays. */
#ifndef MOTE_API_SPLATS_H
#define MOTE_API_SPLATS_H

#include "formats/splat_file.h"

mote_splats public_splats_of(const splat_cloud *cloud);
/* Checks all but the values in the arrays. */
bool public_splats_read(const mote_splats *given, splat_cloud *cloud, mote_error *err);

#endif
