# shellcheck shell=sh disable=SC2034 # the lines are for the scripts that read this one
# Machines made of the devices that mock_icd.c describes.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"
unset MOTE_DEVICE

geforce='NVIDIA CUDA|GeForce RTX 4090|discrete|10de|128|24'
arc='Intel(R) OpenCL Graphics|Arc A380|discrete|8086|128|32'
iris='Intel(R) OpenCL Graphics|Iris Xe|integrated|8086|96|64'
radeon='AMD Accelerated Parallel Processing|gfx1030|discrete|1002|36|16'
mesa_radeon='rusticl|Navi 21|discrete|1002|72|17'
clover='Clover|Tahiti|old|1002|32|3'
pocl='Portable Computing Language|pthread|cpu|0|8|16'
intel_cpu='Intel(R) OpenCL|Xeon|cpu|8086|8|128'
llvmpipe='rusticl|llvmpipe (LLVM 15)|cpu|0|64|256'
fpga='Intel(R) FPGA Emulation|Emulator|accelerator|1172|8|128'

# machine LINE...
machine() {
    mkdir -p vendors
    echo "$MOTE_BUILD_DIR/tests/device/.libs/mock_icd.so" >vendors/mock.icd
    MOCK_DEVICES=$(printf '%s\n' "$@")
    export MOCK_DEVICES OCL_ICD_VENDORS="$PWD/vendors"
}
