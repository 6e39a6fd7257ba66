#!/bin/sh
# What is made of the errors that real drivers give.
# shellcheck source=tests/cli/lib.sh
. "$MOTE_SOURCE_DIR/tests/cli/lib.sh"

CL_OUT_OF_RESOURCES=-5
CL_BUILD_PROGRAM_FAILURE=-11
NVIDIA_FAULT=-9999

# is_explained CALLS STATUS PATTERN
is_explained() {
    export SHIM_MATCH="$1" SHIM_AT=1- SHIM_FAULT="$2" MOTE_SELFTEST=0
    attempt train "$scene" -c "$small" -o run -s device.retries=0
    [ "$status" -eq 3 ]
    says "$3"
}

silent_compiler_is_explained() {
    export MOTE_KERNEL_CACHE=0 SHIM_VENDOR=1002
    is_explained clBuildProgram $CL_BUILD_PROGRAM_FAILURE 'update the driver'
    rm -rf run
    SHIM_VENDOR=10de
    is_explained clBuildProgram $CL_BUILD_PROGRAM_FAILURE 'lacks libnvidia-nvvm.so.4; install'
}

start_quickly
prepare make_scene "$scene"
check "NVIDIA's own error, without a context" is_explained clCreateContext $NVIDIA_FAULT \
    '-9999.*nvidia_uvm'
check 'and from a kernel' is_explained clEnqueueReadBuffer $NVIDIA_FAULT '-9999.*Xid'
check 'a buffer that Mesa refuses is a lack of memory' is_explained clCreateBuffer \
    $CL_OUT_OF_RESOURCES 'ran out of memory'
check 'but not where the queue is dead too' is_explained '@(clCreateBuffer|clFinish)' \
    $CL_OUT_OF_RESOURCES 'failed to create a buffer'
check "an empty log from NVIDIA's compiler" silent_compiler_is_explained
