#include "ops/draw.h"

#include "base/alloc.h"
#include "base/random.h"

#include <math.h>

enum {
    PIECE = 1 << 16
};

bool draw_uniform(device *dev, buffer *values, uint64_t first, uint64_t count, double size,
                  uint64_t key, mote_error *err)
{
    float *piece = allocate(MIN(count, PIECE), sizeof *piece, err);
    bool ok = piece;
    for (uint64_t at = first; ok && at < first + count; at += PIECE) {
        uint64_t length = MIN(first + count - at, PIECE);
        for (size_t i = 0; i < length; i++)
            piece[i] = (float)((2 * random_uniform(key, at + i) - 1) * size);
        ok = buffer_write(dev, values, at * sizeof *piece, piece, length * sizeof *piece, err);
    }
    free(piece);
    return ok;
}

bool draw_glorot(device *dev, buffer *weights, mlp_shape shape, uint64_t key, mote_error *err)
{
    for (uint32_t index = 0; index <= shape.hidden_layers; index++) {
        mlp_layer layer = mlp_layer_at(shape, index);
        TRY(draw_uniform(dev, weights, layer.first_weight, layer.first_bias - layer.first_weight,
                         sqrt(6.0 / (layer.inputs + layer.outputs)), key, err));
    }
    return true;
}
