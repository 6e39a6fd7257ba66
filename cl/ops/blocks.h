/* Shared by host and device: how much of an array or picture one work-group takes. */
#ifndef MOTE_CL_OPS_BLOCKS_H
#define MOTE_CL_OPS_BLOCKS_H

#define GPU_SCAN_BLOCK 2048
/* With no more blocks than this, each adds up the sums before its own, which saves a launch. */
#define GPU_SCAN_FEW_BLOCKS 2048
#define CPU_SCAN_BLOCK 16384

#define GPU_SORT_BLOCK 2048
#define GPU_SORT_DIGIT_BITS 8
#define CPU_SORT_BLOCK 32768
#define CPU_SORT_DIGIT_BITS 11

#define GPU_LOSS_BLOCK_WIDTH 32
#define GPU_LOSS_BLOCK_HEIGHT 16
#define CPU_LOSS_BLOCK_WIDTH 64
#define CPU_LOSS_BLOCK_HEIGHT 64

/* Rows that one work-item adds in a column sum. */
#define COLUMN_SUM_BLOCK 64

/* In the map of a row gather: the row is new, and only derives from its source. */
#define ROW_IS_NEW 0x80000000U

#endif
