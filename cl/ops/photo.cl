/* Turns an 8-bit photo into the float planes that a render is compared with. */
#include "base/prelude.h"

/* Laid over the background, then box-filtered by `factor`. */
KERNEL photo_to_planes(global const uchar4 *restrict photo, uint photo_width, uint factor,
                       float4 background, uint width, uint height, uint stride,
                       global float *restrict planes)
{
    uint y = (uint)get_global_id(0) / width;
    uint x = (uint)get_global_id(0) - y * width;
    if (y >= height)
        return;
    float4 sum = 0;
    for (uint row = y * factor; row < (y + 1) * factor; row++) {
        for (uint column = x * factor; column < (x + 1) * factor; column++) {
            uchar4 bytes = photo[row * photo_width + column];
            float4 pixel = (float4)(bytes.x, bytes.y, bytes.z, bytes.w);
            sum += pixel * pixel.w + background * (255 * (255 - pixel.w));
        }
    }
    sum /= 255.0f * 255.0f * factor * factor;
    size_t plane = (size_t)stride * height;
    global float *out = planes + y * stride + x;
    out[0] = sum.x;
    out[plane] = sum.y;
    out[2 * plane] = sum.z;
}
