/* Lowers every opacity. */
#include "base/maths.h"

/* What is left of an opacity that would fall below zero; such a splat is not drawn. */
#define FADED 1e-4f

KERNEL limit_opacity(global float *logits, uint count, float limit)
{
    lane_rows rows = rows_of_item(count);
    if (has_rows(rows))
        store_column(at_most(load_column(logits, rows, 1, 0), limit), logits, rows, 1, 0);
}

KERNEL decay_opacity(global float *logits, uint count, float decay)
{
    lane_rows rows = rows_of_item(count);
    if (!has_rows(rows))
        return;
    vfloat opacity = sigmoid(load_column(logits, rows, 1, 0));
    store_column(logit(within(opacity - decay, FADED, 1 - FADED)), logits, rows, 1, 0);
}
