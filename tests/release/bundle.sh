#!/bin/sh
# "make bundle", unpacked and moved, on a machine that mock_icd.c stands in for.
# shellcheck source=tests/device/mock.sh
. "$MOTE_SOURCE_DIR/tests/device/mock.sh"
unset MAKEFLAGS MOTE_KERNEL_DIR LD_LIBRARY_PATH
bundle="$work/moved here"
program=$work/link

unpack() {
    make -s -C "$MOTE_BUILD_DIR" bundle BUNDLE="$work/bundle.tar.gz" &&
        tar -C "$work" -xf "$work/bundle.tar.gz" && mv "$work"/mote-* "$bundle" &&
        ln -s "$bundle/bin/mote" "$program"
}

is_whole() {
    [ "$(wc -c <"$work/bundle.tar.gz")" -lt $((45 << 20)) ]
    diff -r -x local.mk -x '.*' "$MOTE_SOURCE_DIR/cl" "$bundle/share/mote/cl"
    cmp "$MOTE_SOURCE_DIR/man/mote.1" "$bundle/share/man/man1/mote.1"
    cmp "$MOTE_SOURCE_DIR/LICENSE" "$bundle/share/doc/mote/LICENSE"
    "$bundle/bin/mote-device-report" -h
    "$bundle/libexec/mote/demo-scene" --help
    cd "$bundle/share/doc/mote/licences"
    grep '^libclblast1 clblast=' SOURCES
    grep -i apache libclblast1
}

# Only what the bundle has a fallback for, and glibc, may come from the system.
finds_its_libraries() {
    for file in bin/mote libexec/mote/demo-scene lib/mote/libclblast.so.1; do
        ldd "$bundle/$file"
    done >loaded
    grep -F "libOpenCL.so.1 => $bundle/" loaded
    grep -F '=>' loaded | grep -vF "=> $bundle/" | while read -r name _; do
        case $name in libc.so.* | libm.so.*) ;; *) [ -f "$bundle/lib/mote/fallback/$name" ] ;; esac
    done
}

has_what_mote_loads() {
    grep -aoE 'lib(tiff|heif|geotiff)\.so\.[0-9]+' "$bundle/bin/mote" | sort -u >names
    while read -r name; do ldd "$bundle/lib/mote/$name"; done <names >loaded
    not grep -E 'lib(tiff|proj)\.so.* => /(usr/)?lib' loaded
}

leaves_drivers_their_libraries() {
    ldd "$bundle/bin/mote" "$bundle/lib/mote/libclblast.so.1" >loaded
    grep -E 'libz\.so\.1 => /(usr/)?lib' loaded
    grep -E 'libstdc\+\+\.so\.6 => /(usr/)?lib' loaded
    not grep /fallback/ loaded
}

finds_its_kernels() {
    machine "$geforce"
    mv "$bundle/share/mote/cl/base" .
    attempt selftest
    mv base "$bundle/share/mote/cl"
    says 'moved here/.*share/mote/cl/base/prelude.h is missing'
}

finds_nvidia_without_an_icd_file() {
    machine "$geforce"
    mkdir -p driver etc/OpenCL/vendors
    cp "$(cat vendors/mock.icd)" driver/libnvidia-opencl.so.1
    export LD_LIBRARY_PATH="$PWD/driver" MOTE_SYSROOT="$PWD"
    # A choice of drivers stands, whether the user's or the system's.
    OCL_ICD_VENDORS=$PWD/driver attempt devices
    not prints GeForce
    unset OCL_ICD_VENDORS
    mote devices
    prints '^0: GeForce RTX 4090'
    export MOCK_DEVICES='NVIDIA CUDA|Unlisted|discrete|10de|128|24'
    touch etc/OpenCL/vendors/other.icd
    [ -e /etc/OpenCL/vendors/nvidia.icd ] || { attempt devices && not prints Unlisted; }
}

if ! command -v patchelf >/dev/null || ! command -v dpkg-query >/dev/null; then
    skip 'the bundle' 'it takes patchelf and dpkg to make'
    exit
fi
prepare unpack
check 'the bundle is under 45 MiB, with kernels, manual and licences' is_whole
check 'moved, it finds its own libraries' finds_its_libraries
check 'it has those for photos and maps, which are loaded on first use' has_what_mote_loads
check "it does not shadow the system's zlib and libstdc++" leaves_drivers_their_libraries
check 'it looks for its own kernels' finds_its_kernels
check "it finds NVIDIA's library without an .icd file" finds_nvidia_without_an_icd_file
