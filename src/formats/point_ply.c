#include "formats/point_ply.h"

#include <string.h>

void point_ply_begin(text_buffer *bytes, size_t count)
{
    text_add(bytes,
             "ply\nformat binary_little_endian 1.0\nelement vertex %zu\n"
             "property double x\nproperty double y\nproperty double z\n"
             "property uchar red\nproperty uchar green\nproperty uchar blue\nend_header\n",
             count);
}

/* Doubles, since floats are half a metre apart at a northing of five million. */
void point_ply_add(text_buffer *bytes, vec3 position, const uint8_t colour[3])
{
    uint64_t bits[3];
    uint8_t ordered[sizeof bits];
    memcpy(bits, (double[]){position.x, position.y, position.z}, sizeof bits);
    for (size_t i = 0; i < sizeof ordered; i++)
        ordered[i] = (uint8_t)(bits[i / 8] >> i % 8 * 8);
    text_add_bytes(bytes, ordered, sizeof ordered);
    text_add_bytes(bytes, colour, 3);
}
