/*
 * What the built-in solver keeps of its stages, for this machine alone. Each file ends with a hash
 * of its contents and its stage's key, so one that is stale or damaged is as good as absent.
 */
#ifndef MOTE_PREPARE_STAGE_FILES_H
#define MOTE_PREPARE_STAGE_FILES_H

#include "sfm/features.h"

bool stage_save_features(const char *file, uint64_t key, const feature_set *sets, size_t count,
                         mote_error *err);
bool stage_save_matches(const char *file, uint64_t key, const pair_list *list, mote_error *err);
bool stage_save_bytes(const char *file, uint64_t key, const void *data, size_t size,
                      mote_error *err);

/* These fill what is empty, and return whether they did. If not, it is empty again. */
bool stage_load_features(const char *file, uint64_t key, feature_set *sets, size_t count);
bool stage_load_matches(const char *file, uint64_t key, const feature_set *sets, size_t count,
                        pair_list *list);
bool stage_load_bytes(const char *file, uint64_t key, void *data, size_t size);

#endif
