/* Shared by host and device. */
#ifndef MOTE_CL_BASE_LANE_COUNT_H
#define MOTE_CL_BASE_LANE_COUNT_H

/* The width of the cpu family's explicit vectors. */
#define CPU_LANES 8

#endif
