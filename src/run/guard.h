/*
 * What mote must never write over, whatever it is told: a dataset's files, a run's own, photos and
 * videos, and what an output of its kind cannot stand in for. output_check() asks it about every
 * output.
 */
#ifndef MOTE_RUN_GUARD_H
#define MOTE_RUN_GUARD_H

#include "base/words.h"

typedef struct guard guard;

typedef enum guard_scope {
    GUARD_PROCESS, /* as the command does */
    GUARD_THREAD,  /* as the library does, which must check what other threads are to write */
} guard_scope;

/*
 * Guards outputs until it is ended. Datasets are found in the folders above an output. The inputs,
 * which it takes over, lead to those whose photos lie elsewhere. Nothing is read until it is
 * needed.
 */
guard *guard_begin(guard_scope scope, word_list inputs, mote_error *err);
/* Accepts an empty handle, and clears it. */
void guard_end(guard **handle);

#endif
