/* Shows that an approximate division and root would be seen. */
kernel void inexact(global float *data)
{
#ifdef __NVPTX__ /* where clang rounds both correctly, whatever it is told */
    data[0] = __nvvm_div_approx_f(data[1], data[2]);
    data[3] = __nvvm_sqrt_approx_f(data[4]);
#else
    data[0] = data[1] / data[2];
    data[3] = sqrt(data[4]);
#endif
}
