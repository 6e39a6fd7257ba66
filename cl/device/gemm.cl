/* Products of matrices, an item to an entry. It stands in for a CLBlast that rounds otherwise. */
#include "base/prelude.h"
#include "device/layout.h"

KERNEL gemm(gemm_size size, global const float *left, matrix_strides left_strides,
            global const float *right, matrix_strides right_strides, global float *product,
            matrix_strides product_strides, uint adds)
{
    size_t line = get_global_id(0) / size.columns, column = get_global_id(0) % size.columns;
    size_t which = line / size.rows, row = line % size.rows;
    if (which >= size.count)
        return;
    left += left_strides.first + which * left_strides.matrix + row * left_strides.row;
    right += right_strides.first + which * right_strides.matrix + column * right_strides.column;
    product += product_strides.first + which * product_strides.matrix + row * product_strides.row;
    float sum = 0;
    for (size_t term = 0; term < size.terms; term++)
        sum = fma(left[term * left_strides.column], right[term * right_strides.row], sum);
    product[column] = adds ? sum + product[column] : sum;
}
