/* Keeps more values alive than any GPU has registers, to show that a spill would be seen. */
#define VALUES 300

kernel void spills(global float *data, uint rounds)
{
    float values[VALUES];
#pragma unroll
    for (uint i = 0; i < VALUES; i++)
        values[i] = data[i * get_global_size(0) + get_global_id(0)];
    for (uint round = 0; round < rounds; round++) {
#pragma unroll
        for (uint i = 0; i < VALUES; i++)
            values[i] *= values[(i + 1) % VALUES];
    }
#pragma unroll
    for (uint i = 0; i < VALUES; i++)
        data[i * get_global_size(0) + get_global_id(0)] = values[i];
}
