/*
 * A refinement frees most buffers and asks for them again, a little larger, and a GPU's driver is
 * slow at both. Within an allowance, buffers are therefore made with room to grow, and kept for a
 * while after they are freed. Their users see no difference.
 */
#ifndef MOTE_DEVICE_SPARES_H
#define MOTE_DEVICE_SPARES_H

#include "device/device.h"

/*
 * Called at each step, with a part of the budget that nothing will need. It starts as zero, and
 * stays so once the device has run out of memory.
 */
void spares_allow(device *dev, uint64_t bytes);
/* What spares may take at present, or still take of an earlier allowance. */
uint64_t spares_claim(const device *dev);

#endif
