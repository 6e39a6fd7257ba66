/* A generated capture, and splats like those that training would make of it. */
#ifndef MOTE_BENCH_SCENE_H
#define MOTE_BENCH_SCENE_H

#include "formats/splat_file.h"

/* A transforms.json with its photos and points, directly in a folder that exists. */
bool bench_scene_write_capture(const char *folder, uint32_t width, uint32_t height, uint32_t points,
                               mote_error *err);

/* The more splats, the smaller, so that about as many overlap on a pixel. */
bool bench_scene_write_splats(const char *file, const splat_header *header, mote_error *err);

#endif
